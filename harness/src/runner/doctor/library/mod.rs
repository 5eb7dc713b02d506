//! What only the loaded library can say. It is asked in workers, since it may crash or hang.

mod headers;

use std::io;
use std::path::Path;

use doca_hil_ffi::reader::diag;
use doca_hil_ffi::{DocaError, Library, Release, Status};
use doca_hil_reports::is_release;

use super::Checks;
use crate::lab::rig::PciAddress;
use crate::lab::worker::{Job, Task, WorkDir, Worker};
use crate::lab::{Setup, worker};
use crate::steps::install::Reading;
use crate::{Dut, Helper, Layer, Outcome, helper, legal};

helper!(EXAMINE_INSTALL = examine_install);
helper!(ASK_PORT = ask_port);

pub(crate) fn play(
    setup: &Setup,
    scratch: &Path,
    helper: &Helper,
    port: Option<PciAddress>,
) -> Outcome<String> {
    let job = Job {
        task: Task::Helper(helper.name.into(), String::new()),
        port,
        marker: 0,
        setup_file: setup.write(scratch)?,
        dir: WorkDir::create(scratch, "doctor")?,
    };
    worker::outcome(&Worker::start(setup, job)?.finish(setup.options.case_timeout())?)
}

pub(super) fn install(checks: &mut Checks, setup: &Setup, scratch: &Path) {
    let answer = play(setup, scratch, &EXAMINE_INSTALL, None);
    match answer.and_then(|answer| Ok(serde_json::from_str(&answer).map_err(io::Error::from)?)) {
        Ok(Checks(found)) => checks.0.extend(found),
        Err(stop) => checks.stopped("install", &stop),
    }
}

/// Whether the user can reach each port. False if the library answered for none.
pub(super) fn access(checks: &mut Checks, setup: &Setup, scratch: &Path) -> bool {
    let mut answered = false;
    for port in setup.ports() {
        match play(setup, scratch, &ASK_PORT, Some(port)) {
            Ok(_) => checks.ok(
                "privilege",
                format!("{port} answers this user through fwctl"),
            ),
            Err(stop) => {
                let topic = match stop.finding().layer {
                    Some(Layer::Privilege) => "privilege",
                    Some(Layer::Driver) => "fwctl",
                    // The install has been examined already.
                    Some(Layer::Install) | None => continue,
                    Some(_) => "cards",
                };
                checks.stopped(topic, &stop.during(port));
            }
        }
        answered = true;
    }
    answered
}

/// A card that lacks the domain has still answered.
fn ask_port(dut: &Dut, _: &str) -> Outcome<String> {
    let call = dut.with_device_info(diag::cap_is_supported)?;
    if call.status != Status::Returned(DocaError::NOT_SUPPORTED) {
        legal(call)?;
    }
    Ok(String::new())
}

fn examine_install(dut: &Dut, _: &str) -> Outcome<String> {
    let (doca, install, mut checks) = (dut.doca()?, dut.install(), Checks::default());
    let version = doca
        .runtime_version()
        .unwrap_or_else(|| "of an unknown version".into());
    let kind = if doca.simulator().is_some() {
        "simulated DOCA"
    } else {
        "DOCA"
    };
    let place = match dut.options().target.linked {
        true => "is built in".to_owned(),
        false => format!(
            "is in {}, found by {}",
            install.lib_dir.display(),
            install.found_by
        ),
    };
    checks.ok("install", format!("{kind} {version} {place}"));
    for problem in Library::ALL
        .into_iter()
        .filter_map(|library| doca.load_problem(library))
    {
        checks.problem(
            "install",
            problem,
            "complete the DOCA install, or leave that library's cases out of the run",
        );
    }
    versions(&mut checks, dut, &version)?;
    headers::examine(&mut checks, dut, &version)?;
    Ok(serde_json::to_string(&checks).map_err(io::Error::from)?)
}

fn versions(checks: &mut Checks, dut: &Dut, version: &str) -> Outcome {
    let release = Release::parse(version);
    let mut agreeing = Vec::new();
    for (source, reading) in dut.survey_versions()?.readings {
        match reading {
            Reading::Absent => {}
            Reading::Version(_) if reading.release() == release => agreeing.push(source),
            Reading::Version(other) => checks.advice(
                "versions",
                format!("{source} says {other}, but the loaded library is {version}"),
                "reinstall DOCA so that all its packages are of one release",
            ),
            Reading::Unreadable(reason) => {
                checks.advice(
                    "versions",
                    format!("{source} gives no version: {reason}"),
                    "reinstall its package",
                );
            }
        }
    }
    if !agreeing.is_empty() {
        checks.ok(
            "versions",
            format!("the loaded library agrees with {}", agreeing.join(", ")),
        );
    }
    if let Some(expected) = &dut.rig().expect.doca_release
        && !is_release(version, expected)
    {
        let message =
            format!("the rig expects DOCA {expected}, but the loaded library is {version}");
        checks.problem(
            "versions",
            message,
            "install that release, or change `doca_release` in the rig",
        );
    }
    Ok(())
}
