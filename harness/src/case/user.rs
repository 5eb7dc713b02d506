//! Who the worker runs as, and whether that is enough to configure the sampler.

use std::{fs, io};

use doca_hil_ffi::Doca;
use rustix::thread::{CapabilitySet, capabilities};

use super::{Outcome, Stop, devices};

/// What `/proc/self/uid_map` holds outside any user namespace.
const EVERY_ID_IS_ITSELF: [&str; 3] = ["0", "0", "4294967295"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct User {
    pub id: u64,
    /// `CAP_SYS_RAWIO`, without which Linux's fwctl refuses its most powerful commands.
    pub has_raw_io: bool,
}

impl User {
    pub const REMEDY: &str =
        "run as root, in a container with `--cap-add SYS_RAWIO` and no user namespace";

    /// A simulated lab stands in for the kernel, so that anybody can run the simulator.
    pub fn of(doca: &'static Doca) -> Outcome<Self> {
        let Some(simulator) = doca.simulator() else {
            return Ok(Self::of_this_process()?);
        };
        let devices = devices::list_devices(doca)?;
        let mut entries = devices.iter().flat_map(|list| list.iter());
        let port = entries.find_map(|info| devices::physical_function(&info));
        let port = port.map(|port| port.to_string()).unwrap_or_default();
        let ask = |quantity| {
            simulator
                .witness(&port, quantity)
                .map_err(Stop::inconclusive)
        };
        let held = CapabilitySet::from_bits_retain(ask("user_capabilities")?);
        Ok(Self {
            id: ask("user_id")?,
            has_raw_io: held.contains(CapabilitySet::SYS_RAWIO),
        })
    }

    fn of_this_process() -> io::Result<Self> {
        // A capability within a user namespace gives no power over a device.
        let is_in_a_namespace = fs::read_to_string("/proc/self/uid_map")
            .is_ok_and(|map| !map.split_whitespace().eq(EVERY_ID_IS_ITSELF));
        let held = capabilities(None)?.effective;
        Ok(Self {
            id: rustix::process::geteuid().as_raw().into(),
            has_raw_io: held.contains(CapabilitySet::SYS_RAWIO) && !is_in_a_namespace,
        })
    }

    /// What the user lacks of a root with its usual powers, as in "is not root".
    pub fn shortfall(self) -> Option<&'static str> {
        match (self.id, self.has_raw_io) {
            (0, true) => None,
            (0, false) => Some("is root without CAP_SYS_RAWIO"),
            (_, true) => Some("has CAP_SYS_RAWIO but is not root"),
            (_, false) => Some("is not root"),
        }
    }
}
