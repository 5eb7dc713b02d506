use doca_hil_harness::ffi::Library;
use doca_hil_harness::install::{
    BUILD_TOOLS, LIBRARY_FILES, build_program, has_module_header, uncalled_exports,
};
use doca_hil_harness::prelude::*;

const TELEMETRY_LIBRARIES: [Library; 2] = [Library::Telemetry, Library::Exporter];

/// The reader and the exporter library both load, with all that they depend on.
#[case(
    clause = "INSTALL-003",
    standing = Required,
    source = Source::Guide("doca-telemetry-exporter"),
    profile = Smoke,
    needs = [LIBRARY_FILES],
    catches = ["install-damaged-reader-library", "install-damaged-exporter-library"],
)]
fn libraries_load(dut: &Dut) -> Outcome {
    let doca = dut.doca()?;
    TELEMETRY_LIBRARIES.into_iter().try_for_each(|library| {
        let problem = doca.load_problem(library).map(ToString::to_string);
        expect_that(problem.is_none(), || {
            Stop::blocked(
                Layer::Install,
                problem.unwrap_or_default(),
                "complete the DOCA install",
            )
        })
    })
}

/// A C program builds and links with nothing but the flags of the `doca-common` module.
#[case(
    clause = "INSTALL-004",
    standing = Advised,
    source = Source::Workflow("doca-programming-guide"),
    needs = [LIBRARY_FILES, BUILD_TOOLS, Need::Provided(|lab| has_module_header(lab, Library::Common))],
    catches = ["install-unlinkable-common-module"],
)]
fn common_module_builds_a_program(dut: &Dut) -> Outcome {
    module_builds_a_program(dut, Library::Common)
}

/// A C program builds and links with nothing but the flags of the `doca-telemetry` module.
#[case(
    clause = "INSTALL-005",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [LIBRARY_FILES, BUILD_TOOLS, Need::Provided(|lab| has_module_header(lab, Library::Telemetry))],
    catches = ["install-unlinkable-telemetry-module"],
)]
fn reader_module_builds_a_program(dut: &Dut) -> Outcome {
    module_builds_a_program(dut, Library::Telemetry)
}

/// A C program builds and links with nothing but the flags of the `doca-telemetry-exporter` module.
#[case(
    clause = "INSTALL-006",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [LIBRARY_FILES, BUILD_TOOLS, Need::Provided(|lab| has_module_header(lab, Library::Exporter))],
    catches = ["install-unlinkable-exporter-module"],
)]
fn exporter_module_builds_a_program(dut: &Dut) -> Outcome {
    module_builds_a_program(dut, Library::Exporter)
}

fn module_builds_a_program(dut: &Dut, library: Library) -> Outcome {
    let problem = build_program(dut, library)?.err();
    expect_that(problem.is_none(), || {
        let module = library.pkg_config_module();
        Stop::broken(format!(
            "no program builds through {module}: {}",
            problem.unwrap_or_default()
        ))
        .at(Layer::Install)
        .next_step(format!(
            "reinstall the development package of {module}, with those that it requires"
        ))
    })
}

/// The libraries may export functions that no case calls, and so are untested.
#[case(clause = "INSTALL-007", standing = Unspecified, source = Source::Silent)]
fn exports_that_no_case_calls(dut: &Dut) -> Outcome {
    for library in TELEMETRY_LIBRARIES {
        let uncalled = match dut.doca()?.load_problem(library) {
            Some(_) => "unknown, as it does not load".to_owned(),
            None => uncalled_exports(dut, library)?.join(" "),
        };
        dut.observe(
            library,
            if uncalled.is_empty() {
                "none"
            } else {
                &uncalled
            },
        );
    }
    Ok(())
}
