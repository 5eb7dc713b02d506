//! Docker, its images, the lab's Prometheus, and the way to a DTS.

use std::path::Path;

use doca_hil_receivers::dts::{Client, SHARED_MEMORY, sign_of_life, sockets_dir};
use doca_hil_receivers::{Kind, Mode, Settings};
use rustix::fs::{Access, access};

use super::Checks;
use super::machine::Machine;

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

pub(super) fn dts(checks: &mut Checks, settings: &Settings, simulated: bool, machine: &Machine) {
    let client = if simulated {
        Client::Simulated {
            stand_in: Vec::new(),
        }
    } else {
        Client::Real
    };
    match (client.can_use(settings), settings.mode(Kind::Dts)) {
        (Err(error), _) => checks.advice(
            "dts",
            format!("{}, so the DTS cases are left out", error.cause),
            error.remedy,
        ),
        _ if simulated => checks.ok("dts", "the simulator publishes to its stand-in DTS"),
        (_, Mode::Container) => match sign_of_life(machine.root) {
            Some(sign) => {
                let remedy = "set mode = \"attach\" in [receivers.dts], or stop that service and empty the folder";
                checks.problem(
                    "dts",
                    format!("another DTS may be using {SHARED_MEMORY}: {sign}"),
                    remedy,
                );
            }
            None => checks.ok("dts", format!("no other DTS is using {SHARED_MEMORY}")),
        },
        _ => {
            resident_folder(checks, machine, &sockets_dir(settings), "socket folder");
            resident_folder(checks, machine, Path::new(SHARED_MEMORY), "shared memory");
        }
    }
}

fn resident_folder(checks: &mut Checks, machine: &Machine, folder: &Path, role: &str) {
    let (path, named) = (
        machine.path(folder),
        format!("DTS's {role} {}", folder.display()),
    );
    if !path.is_dir() {
        checks.problem(
            "dts",
            format!("{named} is absent"),
            "start DTS; in a container, mount that folder from the host",
        );
    } else if access(&path, Access::WRITE_OK | Access::EXEC_OK).is_err() {
        checks.problem(
            "dts",
            format!("this user may not write to {named}"),
            "give this user access to it, or run as root",
        );
    } else {
        checks.ok("dts", format!("this user may write to {named}"));
    }
}

#[cfg(test)]
mod tests {
    use super::super::Level::{self, Advice, Ok, Problem};
    use super::super::machine::fake;
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(Mode::Embedded, &[], &[Advice])]
    #[case(Mode::Attach, &[], &[Problem, Problem])]
    #[case(Mode::Attach, &[("run/dts/socket", ""), ("dev/shm/telemetry/page", "")], &[Ok, Ok])]
    #[case(Mode::Container, &[], &[Ok])]
    #[case(Mode::Container, &[("proc/41/comm", "clx")], &[Problem])]
    fn a_real_library_needs_a_real_dts(
        #[case] mode: Mode,
        #[case] files: &[(&str, &str)],
        #[case] levels: &[Level],
    ) {
        let mut settings = Settings::default();
        settings.dts.mode = mode;
        settings.dts.image = Some("dts:1".into());
        settings.dts.sockets_dir = Some("/run/dts".into());
        let mut checks = Checks::default();
        dts(
            &mut checks,
            &settings,
            false,
            &Machine::at(fake(files).path()),
        );
        let found: Vec<Level> = checks.0.iter().map(|check| check.level).collect();
        assert_eq!(found, levels);
    }
}
