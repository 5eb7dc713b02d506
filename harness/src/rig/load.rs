//! A port in the rig file: its peer, and the traffic that a run may send through it.

use serde::{Deserialize, Serialize};

use super::PciAddress;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    pub pci: PciAddress,
    /// With none, the one that DOCA names.
    pub interface: Option<String>,
}

impl Port {
    /// The key at fault and the reason, if the port's settings cannot be used on this card.
    pub(super) fn check(&self, _reserved: bool) -> Result<(), (&'static str, String)> {
        match &self.interface {
            Some(name) if name.contains('/') => {
                Err(("interface", format!("{name:?} is not an interface name")))
            }
            _ => Ok(()),
        }
    }
}
