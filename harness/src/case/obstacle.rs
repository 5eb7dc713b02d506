//! Tells a lab that is in the way from a library that is wrong.

use doca_hil_ffi::{Doca, DocaError, FUNCTIONS, Library};
use doca_hil_reports::Layer;

use super::{Stop, User};
use crate::lab::PROVIDE_LAYOUTS;
use crate::lab::worker;

const REINSTALL: &str = "reinstall DOCA; if the function is still missing, `doca-hil bundle` packs the evidence for a vendor ticket";
const LOAD_FWCTL: &str = "run `modprobe mlx5_fwctl`, and check that /dev/fwctl lists each port";

impl Stop {
    /// A function is absent: from this release, from this install of it, or with its whole library.
    pub(crate) fn lacking(function: &str) -> Self {
        let stop = worker::loaded_doca().and_then(|doca| Self::broken_install(doca, function));
        stop.unwrap_or_else(|| Self::unsupported(format!("this release lacks {function}")))
            .in_call(function)
    }

    fn broken_install(doca: &Doca, function: &str) -> Option<Self> {
        if let Some(problem) = doca.load_problem(Library::of(function)?) {
            return Some(Self::blocked(
                Layer::Install,
                problem,
                "complete the DOCA install",
            ));
        }
        // The common headers define some functions inline, which no library exports.
        let domain = function
            .strip_prefix("doca_telemetry_")?
            .split('_')
            .next()?;
        let declares = |name: &str| doca.layouts().is_ok_and(|layouts| layouts.declares(name));
        if declares(function) {
            let stop = Self::malfunction(format!(
                "the library lacks {function}, which its headers declare"
            ));
            return Some(stop.at(Layer::Install).next_step(REINSTALL));
        }
        let prefix = format!("doca_telemetry_{domain}_");
        let has_header = FUNCTIONS
            .iter()
            .any(|it| it.name.starts_with(&prefix) && declares(it.name));
        // Of the releases before 3.0, the sources show too little.
        let release = doca.release().filter(|it| it.major >= 3)?;
        let reason = format!(
            "the library lacks {function}, which public sources show in DOCA {release} or before it"
        );
        let next_step = "install this release's headers: they tell a broken library from a function that was withdrawn";
        (!has_header && !release.lacks(function))
            .then(|| Self::blocked(Layer::Install, reason, next_step))
    }

    pub(crate) fn incompatible(function: &str, reason: &str) -> Self {
        Self::blocked(
            Layer::Install,
            format!("{function} was not called: {reason}"),
            PROVIDE_LAYOUTS,
        )
        .in_call(function)
    }

    /// The lab problem that this answer to a legal call stands for, if it stands for one.
    pub(crate) fn obstacle(function: &str, code: DocaError) -> Option<Self> {
        if may_lack_root(function, code)
            && let Some(shortfall) = worker::loaded_doca()
                .and_then(|doca| User::of(doca).ok())
                .and_then(User::shortfall)
        {
            let reason = format!("{function} was refused ({code}), and this user {shortfall}");
            return Some(Self::blocked(Layer::Privilege, reason, User::REMEDY).in_call(function));
        }
        let reader = Library::of(function) == Some(Library::Telemetry);
        let opens = function == "doca_dev_open";
        let (layer, meaning, next_step) = match code {
            DocaError::OPERATING_SYSTEM if reader && fwctl_is_absent() => {
                (Layer::Driver, "fwctl is not loaded", LOAD_FWCTL)
            }
            DocaError::OPERATING_SYSTEM | DocaError::NOT_PERMITTED if reader || opens => (
                Layer::Privilege,
                "this user may not use the device",
                "give this user read and write access to /dev/fwctl/*, or run as root",
            ),
            DocaError::NOT_FOUND if reader && function.contains("_cap_") => {
                (Layer::Driver, "the device has no fwctl node", LOAD_FWCTL)
            }
            DocaError::IN_USE if function == "doca_telemetry_diag_create" => (
                Layer::Device,
                "another program owns the card's diagnostics",
                "stop the other owner (DTS and Nsight Systems are likely ones), and rerun",
            ),
            DocaError::NOT_CONNECTED if opens => (
                Layer::Driver,
                "the RDMA device could not be opened",
                "load mlx5_ib and ib_uverbs, and check access to /dev/infiniband",
            ),
            // The PHY reads document this code for a value that came from the device, too.
            DocaError::INVALID_VALUE if function.starts_with("doca_telemetry_phy_get_") => {
                let reason =
                    format!("the library refused a value that it read from the device ({code})");
                let stop = Self::inconclusive(reason).at(Layer::Device).next_step(
                    "see whether `mlxlink` reads the port, and whether the firmware is newer than this DOCA",
                );
                return Some(stop.in_call(function));
            }
            _ => return None,
        };
        let reason = format!("{meaning} ({code})");
        Some(Self::blocked(layer, reason, next_step).in_call(function))
    }
}

/// Whether a user who is not root could get this refusal from a healthy card.
///
/// Diag's configuration and the DPA's controls are reported to need privilege, but not with which code.
fn may_lack_root(function: &str, code: DocaError) -> bool {
    function == "doca_telemetry_diag_apply_config"
        || (function.starts_with("doca_telemetry_dpa_counter_") && code == DocaError::DRIVER)
}

/// Without fwctl the library answers as it does without privilege, so look at the machine.
fn fwctl_is_absent() -> bool {
    let real = worker::loaded_doca().is_some_and(|doca| doca.simulator().is_none());
    real && !fs_err::read_dir("/sys/class/fwctl").is_ok_and(|mut nodes| nodes.next().is_some())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("diag_apply_config", DocaError::DRIVER, true)]
    #[case("diag_apply_config", DocaError::INVALID_VALUE, true)]
    #[case("diag_query_counters", DocaError::DRIVER, false)]
    #[case("dpa_counter_start", DocaError::DRIVER, true)]
    #[case("dpa_counter_start", DocaError::BAD_STATE, false)]
    fn only_calls_that_change_the_card_may_need_root(
        #[case] function: &str,
        #[case] code: DocaError,
        #[case] expected: bool,
    ) {
        let function = format!("doca_telemetry_{function}");
        assert_eq!(may_lack_root(&function, code), expected);
    }
}
