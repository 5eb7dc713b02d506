//! Tells a lab that is in the way from a library that is wrong.

use doca_hil_ffi::{DocaError, Library};
use doca_hil_reports::Layer;

use super::Stop;
use super::stop::PROVIDE_LAYOUTS;
use crate::worker;

const LOAD_FWCTL: &str = "run `modprobe mlx5_fwctl`, and check that /dev/fwctl lists each port";

impl Stop {
    /// A function is absent: from this release, or because its whole library did not load.
    pub(crate) fn lacking(function: &str) -> Self {
        let problem = worker::loaded_doca()
            .zip(Library::of(function))
            .and_then(|(doca, library)| doca.load_problem(library));
        match problem {
            Some(problem) => Self::blocked(Layer::Install, problem, "complete the DOCA install"),
            None => Self::unsupported(format!("this release lacks {function}")),
        }
        .in_call(function)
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
            _ => return None,
        };
        let reason = format!("{meaning} ({code})");
        Some(Self::blocked(layer, reason, next_step).in_call(function))
    }
}

/// Without fwctl the library answers as it does without privilege, so look at the machine.
fn fwctl_is_absent() -> bool {
    let real = worker::loaded_doca().is_some_and(|doca| doca.simulator().is_none());
    real && !std::fs::read_dir("/sys/class/fwctl").is_ok_and(|mut nodes| nodes.next().is_some())
}
