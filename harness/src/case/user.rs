//! Who the worker runs as, and whether that is enough to configure the sampler.

use doca_hil_ffi::Doca;
use rustix::thread::CapabilitySet;

use super::{Outcome, Stop};
use crate::lab::outside::kernel_text;

/// What `/proc/self/uid_map` holds outside any user namespace.
const EVERY_ID_IS_ITSELF: [&str; 3] = ["0", "0", "4294967295"];
/// The place of the effective id, after the real one.
const EFFECTIVE: usize = 1;

#[derive(Clone, Copy, Debug)]
pub(crate) struct User {
    pub id: u64,
    /// `CAP_SYS_RAWIO`, without which Linux's fwctl refuses its most powerful commands.
    pub has_raw_io: bool,
}

impl User {
    pub const REMEDY: &str =
        "run as root, in a container with `--cap-add SYS_RAWIO` and no user namespace";

    pub fn of(doca: &'static Doca) -> Outcome<Self> {
        let read = |file| kernel_text(doca.simulator(), file);
        let status = read("/proc/self/status").unwrap_or_default();
        let field = |name, index| {
            let line = status.lines().find_map(|line| line.strip_prefix(name))?;
            line.split_whitespace().nth(index)
        };
        let id = field("Uid:", EFFECTIVE).and_then(|id| id.parse().ok());
        let held = field("CapEff:", 0).and_then(|mask| u64::from_str_radix(mask, 16).ok());
        let unknown = || Stop::inconclusive("/proc/self/status does not say who the user is");
        let (id, held) = id.zip(held).ok_or_else(unknown)?;
        // A capability within a user namespace gives no power over a device.
        let is_in_a_namespace = read("/proc/self/uid_map")
            .is_some_and(|map| !map.split_whitespace().eq(EVERY_ID_IS_ITSELF));
        let held = CapabilitySet::from_bits_retain(held);
        Ok(Self {
            id,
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
