use doca_hil_harness::ffi::Release;
use doca_hil_harness::install::Reading;
use doca_hil_harness::prelude::*;

/// Each version source that is present names the release of the library that loads.
#[case(
    clause = "INSTALL-001",
    standing = Advised,
    source = Source::Workflow("doca-version"),
    profile = Smoke,
    needs = [Need::Symbol("doca_version_runtime")],
    catches = [
        "install-runtime-older",
        "install-runtime-other-update",
        "install-stale-version-file",
        "install-stale-doca-caps",
        "install-stale-common-module",
        "install-stale-telemetry-module",
        "install-stale-exporter-module",
    ],
)]
fn version_sources_agree(dut: &Dut) -> Outcome {
    let survey = dut.survey_versions()?;
    let loaded = dut.doca()?.runtime_version().unwrap_or_default();
    let Some(release) = Release::parse(&loaded) else {
        return Err(Stop::broken("the library names no release")
            .in_call("doca_version_runtime")
            .values("a version", format!("{loaded:?}")));
    };

    let stated: Vec<_> = survey
        .readings
        .iter()
        .filter(|(_, reading)| reading.release().is_some())
        .collect();
    if stated.is_empty() {
        return Err(Stop::inconclusive(
            "no source but the library states a version",
        ));
    }
    // Whether one release means one build number is unknown, so only releases are compared.
    let conflicts: Vec<String> = stated
        .iter()
        .filter(|(_, reading)| reading.release() != Some(release))
        .map(|(source, reading)| format!("{source} says {reading}"))
        .collect();
    expect_that(conflicts.is_empty(), || {
        Stop::broken(format!(
            "the loaded library is {loaded}, but {}",
            conflicts.join(", ")
        ))
        .at(Layer::Install)
        .values(
            format!("release {release} everywhere"),
            conflicts.join(", "),
        )
        .next_step("reinstall DOCA so that all its packages are of one release")
    })
}

/// Which version sources exist depends on the packages that are installed.
#[case(
    clause = "INSTALL-002",
    standing = Unspecified,
    source = Source::Silent,
    profile = Smoke,
)]
fn version_sources_present(dut: &Dut) -> Outcome {
    for (source, reading) in dut.survey_versions()?.readings {
        let state = match reading {
            Reading::Version(_) => "present",
            Reading::Absent => "absent",
            Reading::Unreadable(_) => "unreadable",
        };
        dut.observe(source, state);
    }
    Ok(())
}
