//! Whether this user may configure diag's sampler.
//!
//! Only `apply_config` would tell for sure, but that takes the sampler from everyone else. So the
//! user is judged by its id and its capabilities.

use std::io;
use std::path::Path;

use doca_hil_ffi::reader::diag;

use super::Checks;
use super::library::play;
use crate::case::User;
use crate::lab::Setup;
use crate::lab::rig::PciAddress;
use crate::{Dut, Outcome, helper};

const TOPIC: &str = "privilege";

helper!(EXAMINE_USER = examine_user);

pub(super) fn examine(checks: &mut Checks, setup: &Setup, scratch: &Path) {
    let runs_diag = |port: &PciAddress| {
        let exclusion = setup.options.rig.exclusion("reader::diag::", Some(*port));
        exclusion.is_none()
    };
    for port in setup.ports().into_iter().filter(runs_diag) {
        // Other checks report a port or a library that does not answer.
        let answer = play(setup, scratch, &EXAMINE_USER, Some(port)).unwrap_or_default();
        if let Ok(Checks(found)) = serde_json::from_str(&answer)
            && !found.is_empty()
        {
            return checks.0.extend(found);
        }
    }
}

fn examine_user(dut: &Dut, _: &str) -> Outcome<String> {
    let mut checks = Checks::default();
    if dut.with_device_info(diag::cap_is_supported)?.succeeded() {
        judge(&mut checks, User::of(dut.doca()?)?);
    }
    Ok(serde_json::to_string(&checks).map_err(io::Error::from)?)
}

fn judge(checks: &mut Checks, user: User) {
    let remedy = format!("{}; or exclude `reader::diag` in the rig", User::REMEDY);
    let message = |shortfall, verb| {
        format!(
            "this user {shortfall}, so the diag cases that configure the sampler {verb} be blocked"
        )
    };
    match user.shortfall() {
        None => checks.ok(TOPIC, "this user is root, as diag needs"),
        // No source says which of the two the firmware's commands need.
        Some(shortfall) if user.id == 0 || user.has_raw_io => {
            checks.advice(TOPIC, message(shortfall, "may"), remedy);
        }
        Some(shortfall) => checks.problem(TOPIC, message(shortfall, "will"), remedy),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::super::Level;
    use super::*;

    #[rstest]
    #[case(0, true, Level::Ok, "is root, as")]
    #[case(0, false, Level::Advice, "without CAP_SYS_RAWIO")]
    #[case(1000, true, Level::Advice, "has CAP_SYS_RAWIO")]
    #[case(1000, false, Level::Problem, "is not root")]
    fn a_user_is_judged_by_id_and_capability(
        #[case] id: u64,
        #[case] has_raw_io: bool,
        #[case] level: Level,
        #[case] words: &str,
    ) {
        let mut checks = Checks::default();
        judge(&mut checks, User { id, has_raw_io });
        assert_eq!(checks.levels(), [(TOPIC, level)]);
        assert!(checks.0[0].message.contains(words), "{checks:?}");
    }
}
