//! The cards: their firmware, their links and who holds them.

use rustix::fs::Access;

use super::Checks;
use super::machine::{Machine, nearest_existing};
use crate::lab::Setup;
use crate::lab::lease::Lease;
use crate::lab::rig::RigFile;

/// The first number of the firmware of ConnectX-7, BlueField-3 and ConnectX-8.
const SUPPORTED_FAMILIES: [u32; 3] = [28, 32, 40];
/// The other two numbers, from the programming guides.
const LEAST_FIRMWARE: (u32, u32) = (43, 1000);

/// The cards that DOCA lists and the run would use.
pub(super) fn listed(checks: &mut Checks, setup: &Setup, rig_file: Option<&RigFile>) {
    let (platform, rig, ports) = (&setup.platform, &setup.options.rig, setup.ports());
    if let Some(Err(error)) = rig_file.map(|file| file.check_cards(platform)) {
        checks.problem(
            "cards",
            error,
            "correct the rig file; `doca-hil init -` prints one for this machine",
        );
    }
    if platform.ports.is_empty() {
        let message = match platform.listed {
            true => "DOCA lists no physical function",
            false => "DOCA failed while it listed the devices",
        };
        checks.problem(
            "cards",
            message,
            "check the card with lspci and load mlx5_ib, or run only `install exporter`",
        );
    }
    let lock_dir = setup.lock_dir();
    if !ports.is_empty()
        && rustix::fs::access(nearest_existing(&lock_dir), Access::WRITE_OK).is_err()
    {
        let remedy =
            "make that folder writable for all users, or set DOCA_HIL_LOCK_DIR for all of them";
        checks.problem(
            "cards",
            format!("cards cannot be locked in {}", lock_dir.display()),
            remedy,
        );
    }
    for port in ports {
        let card = port.card();
        let Some(facts) = platform.card_facts(card) else {
            continue;
        };
        if let Some(holder) = Lease::holder(&lock_dir, card) {
            checks.advice(
                "cards",
                format!("{card} is held by {holder}"),
                "wait for that run to end, as a new one would",
            );
        }
        firmware(checks, &card.to_string(), facts.firmware.as_deref());
        let rig_card = rig.card(card);
        if let Some(expected) = rig_card.and_then(|card| card.firmware.as_deref())
            && facts
                .firmware
                .as_deref()
                .is_some_and(|found| found != expected.trim())
        {
            let message = format!("the rig expects firmware {expected} on {card}");
            checks.problem(
                "firmware",
                message,
                "install that firmware, or change `firmware` in the rig",
            );
        }
        let has_load = rig_card.is_some_and(|card| {
            card.ports
                .iter()
                .any(|named| named.pci == port && named.load.is_some())
        });
        let state = facts
            .links
            .get(&port.to_string())
            .and_then(Option::as_deref);
        link(checks, &port.to_string(), state, has_load);
    }
}

/// Without DOCA, the kernel's RDMA devices stand in for its list.
pub(super) fn unlisted(checks: &mut Checks, machine: &Machine) {
    let devices = machine.entries("sys/class/infiniband");
    if devices.is_empty() {
        checks.problem(
            "cards",
            "the kernel has no RDMA device",
            "check the card with lspci, and run `modprobe mlx5_ib`",
        );
    }
    for name in devices {
        let fact = |file| machine.text(&format!("sys/class/infiniband/{name}/{file}"));
        firmware(checks, &name, fact("fw_ver").as_deref());
        link(checks, &name, fact("ports/1/state").as_deref(), false);
    }
}

fn firmware(checks: &mut Checks, card: &str, version: Option<&str>) {
    let shown = version.unwrap_or("unknown");
    let message = format!("{card} has firmware {shown}");
    let numbers = doca_hil_base::version::numbers(shown);
    let Some(&[family, minor, build]) = numbers.as_deref() else {
        return checks.advice("firmware", message, "check it with `flint -d DEVICE q`");
    };
    let least = format!("{family}.{}.{}", LEAST_FIRMWARE.0, LEAST_FIRMWARE.1);
    if !SUPPORTED_FAMILIES.contains(&family) {
        let message =
            format!("{message}, which is not that of a ConnectX-7, BlueField-3 or ConnectX-8");
        checks.advice(
            "firmware",
            message,
            "expect `unsupported` from the reader cases that its capabilities rule out",
        );
    } else if (minor, build) < LEAST_FIRMWARE {
        checks.problem(
            "firmware",
            format!("{message}, and the readers need {least}"),
            "update the card's firmware",
        );
    } else {
        checks.ok("firmware", message);
    }
}

fn link(checks: &mut Checks, port: &str, state: Option<&str>, has_load: bool) {
    const REMEDY: &str = "check the cable and the other end, and bring the interface up";
    let Some(state) = state else {
        return checks.advice(
            "link",
            format!("the link state of {port} is unknown"),
            "check it with `mlxlink` or `ip link`",
        );
    };
    let message = format!("the link of {port} is {state}");
    match (
        state.starts_with("up") || state.contains("ACTIVE"),
        has_load,
    ) {
        (true, _) => checks.ok("link", message),
        (false, true) => checks.problem(
            "link",
            format!("{message}, and the rig sends load through it"),
            REMEDY,
        ),
        (false, false) => checks.advice("link", message, REMEDY),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Level::{self, Advice, Ok, Problem};
    use super::super::machine::fake;
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("32.43.1000", "4: ACTIVE", Ok, Ok)]
    #[case("28.100.2", "2: INIT", Ok, Advice)]
    #[case("32.42.4000", "1: DOWN", Problem, Advice)]
    #[case("40.43.0999", "4: ACTIVE", Problem, Ok)]
    #[case("22.30.1014", "4: ACTIVE", Advice, Ok)]
    #[case("", "", Advice, Advice)]
    fn judges_firmware_and_link_from_sysfs(
        #[case] version: &str,
        #[case] state: &str,
        #[case] firmware: Level,
        #[case] link: Level,
    ) {
        let root = fake(&[
            ("sys/class/infiniband/mlx5_0/fw_ver", version),
            ("sys/class/infiniband/mlx5_0/ports/1/state", state),
        ]);
        let mut checks = Checks::default();
        unlisted(&mut checks, &Machine::at(root.path()));
        assert_eq!(checks.levels(), [("firmware", firmware), ("link", link)]);
    }
}
