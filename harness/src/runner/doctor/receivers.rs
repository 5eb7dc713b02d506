//! Docker, its images, the lab's Prometheus, and the way to a DTS.

use doca_hil_ffi::Release;
use doca_hil_receivers::dts::{Dts, Outputs, SHARED_MEMORY, sign_of_life};
use doca_hil_receivers::{Kind, Mode, Receiver, Settings};

use super::Checks;
use super::machine::Machine;
use crate::Outcome;
use crate::lab::Setup;
use crate::steps::delivery::receiver::dts_client;
use crate::steps::delivery::signals::{NEWER_DTS, takes_metrics};

const WITH_METRICS: Release = Release::new(3, 2, 1);

pub(super) fn docker(checks: &mut Checks, settings: &Settings, simulated: bool) {
    if !settings.uses_containers() {
        return checks.ok(
            "docker",
            "no receiver runs in a container, so Docker is not needed",
        );
    }
    // A real library with no DTS image of the rig's choosing has its DTS cases left out.
    let is_used = |kind: &Kind| {
        settings.mode(*kind) == Mode::Container
            && (*kind != Kind::Dts || simulated || settings.dts.image.is_some())
    };
    for kind in Kind::ALL.into_iter().filter(is_used) {
        match settings.identify(kind) {
            Ok(image) => checks.ok("docker", format!("Docker has the image {}", image.name)),
            Err(error) => checks.problem("docker", error.cause, error.remedy),
        }
    }
}

pub(super) fn prometheus_service(checks: &mut Checks, settings: &Settings) {
    if settings.mode(Kind::Prometheus) == Mode::Service {
        match settings.identify(Kind::Prometheus) {
            Ok(service) => checks.ok("prometheus", format!("{} answers", service.name)),
            Err(error) => checks.problem("prometheus", error.cause, error.remedy),
        }
    }
}

pub(super) fn dts(
    checks: &mut Checks,
    settings: &Settings,
    setup: Option<&Setup>,
    machine: &Machine,
) {
    if let Err(stop) = examine_dts(checks, settings, setup, machine) {
        checks.stopped("dts", &stop);
    }
}

fn examine_dts(
    checks: &mut Checks,
    settings: &Settings,
    setup: Option<&Setup>,
    machine: &Machine,
) -> Outcome {
    let simulated = setup.is_some_and(|setup| setup.platform.is_simulated());
    let client = dts_client(simulated)?;
    if let Err(error) = client.can_use(settings) {
        let message = format!("{}, so the DTS cases are left out", error.cause);
        checks.advice("dts", message, error.remedy);
        return Ok(());
    }
    let image = match settings.mode(Kind::Dts) {
        Mode::Container if simulated => {
            checks.ok("dts", "the simulator publishes to its stand-in DTS");
            return Ok(());
        }
        Mode::Container => {
            room_for_a_container(checks, machine);
            settings.dts.image.clone()
        }
        Mode::Embedded => {
            let env = setup.map(|setup| setup.options.target.variables.clone());
            let outputs = Outputs {
                env: env.unwrap_or_default(),
                ..Outputs::default()
            };
            let mut stand_in = Dts::bind(settings, client, outputs)?;
            stand_in.start()?;
            running(checks, &mut stand_in)
        }
        Mode::Attach | Mode::Service => running(
            checks,
            &mut Dts::bind(settings, client, Outputs::default())?,
        ),
    };
    let release = setup.and_then(|setup| setup.platform.release());
    if release.is_some_and(|release| release >= WITH_METRICS) {
        age(checks, image.as_deref());
    }
    Ok(())
}

fn room_for_a_container(checks: &mut Checks, machine: &Machine) {
    match sign_of_life(machine.root) {
        Some(sign) => checks.problem(
            "dts",
            format!("another DTS may be using {SHARED_MEMORY}: {sign}"),
            "set mode = \"attach\" in [receivers.dts], or stop that service and empty /dev/shm/telemetry",
        ),
        None => checks.ok("dts", format!("no other DTS is using {SHARED_MEMORY}")),
    }
}

/// Scrapes it and publishes nothing. Gives its image.
fn running(checks: &mut Checks, dts: &mut Dts) -> Option<String> {
    let obstacles = dts.obstacles();
    if obstacles.is_empty() {
        checks.ok(
            "dts",
            "this user may write to DTS's socket folder, and its endpoint answers",
        );
    }
    for error in obstacles {
        checks.problem("dts", error.cause, error.remedy);
    }
    match dts.shares_memory() {
        Some(true) => checks.ok("dts", format!("DTS has our {SHARED_MEMORY}")),
        Some(false) => {}
        None => checks.advice(
            "dts",
            format!(
                "DTS's process cannot be seen from here, so its {SHARED_MEMORY} may not be ours"
            ),
            "run on the host itself, or in a container with --ipc=host and --pid=host",
        ),
    }
    dts.image()
}

/// For a library that has the metrics API.
fn age(checks: &mut Checks, image: Option<&str>) {
    match image.and_then(|image| Some((image, takes_metrics(image)?))) {
        Some((image, true)) => checks.ok("dts", format!("{image} takes metrics and logs over IPC")),
        Some((image, false)) => checks.problem(
            "dts",
            format!("{image} is probably too old for metrics and logs over IPC"),
            NEWER_DTS,
        ),
        None => checks.advice(
            "dts",
            "DTS's release cannot be told, and an old one may not take metrics and logs over IPC",
            NEWER_DTS,
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Level::{self, Advice, Ok, Problem};
    use super::super::machine::fake;
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(Mode::Embedded, &[], Advice)]
    #[case(Mode::Container, &[], Ok)]
    #[case(Mode::Container, &[("proc/41/comm", "clx")], Problem)]
    fn a_real_library_needs_a_real_dts(
        #[case] mode: Mode,
        #[case] files: &[(&str, &str)],
        #[case] level: Level,
    ) {
        let mut settings = Settings::default();
        settings.dts.mode = mode;
        settings.dts.image = Some("dts:1".into());
        let mut checks = Checks::default();
        dts(
            &mut checks,
            &settings,
            None,
            &Machine::at(fake(files).path()),
        );
        assert_eq!(checks.levels(), [("dts", level)]);
    }
}
