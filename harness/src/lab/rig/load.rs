//! A port in the rig file: its peer, and the traffic that a run may send through it.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::PciAddress;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    pub pci: PciAddress,
    /// With none, the one that DOCA names.
    pub interface: Option<String>,
    /// With none, `ethtool`.
    pub witness: Option<WitnessKind>,
    pub peer: Option<Peer>,
    pub load: Option<Load>,
}

/// Where the second reading of a port's traffic comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WitnessKind {
    /// The `*_phy` counters of `ethtool -S`, which see all that crosses the physical port.
    Ethtool,
    /// The interface's statistics, which miss RDMA and the traffic of other functions.
    Sysfs,
    /// `ethtool -S` at the other end of a direct cable.
    Peer,
}

/// The machine at the other end of the cable.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Peer {
    /// Its address on this link.
    pub address: String,
    /// What starts a command there, such as `["ssh", "peer"]`. With none, its servers already run.
    #[serde(default)]
    pub via: Vec<String>,
    pub interface: Option<String>,
    pub rdma_device: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Load {
    pub generator: Generator,
    /// The cap on both directions together, in Mbit/s.
    pub max_mbps: Option<NonZeroU32>,
    /// The first port that the peer's servers listen on.
    pub server_port: Option<u16>,
    /// For `command`, what runs here. For a preset, further arguments.
    #[serde(default)]
    pub command: Vec<String>,
    /// The same, for the peer.
    #[serde(default)]
    pub peer_command: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Generator {
    Iperf3,
    IbWriteBw,
    Command,
}

type Problem = (&'static str, String);

impl Port {
    /// The key at fault and the reason, if the port's settings cannot be used on this card.
    pub(super) fn check(&self, reserved: bool) -> Result<(), Problem> {
        let peer = self.peer.as_ref();
        for (key, name) in [
            ("interface", self.interface.as_ref()),
            ("peer.address", peer.map(|peer| &peer.address)),
            (
                "peer.interface",
                peer.and_then(|peer| peer.interface.as_ref()),
            ),
            (
                "peer.rdma_device",
                peer.and_then(|peer| peer.rdma_device.as_ref()),
            ),
        ] {
            // These become arguments and path components.
            if let Some(name) = name.filter(|name| !is_plain_name(name)) {
                return Err((key, format!("{name:?} is not a plain name or address")));
            }
        }
        let reachable = peer.is_some_and(|peer| !peer.via.is_empty());
        let readable = reachable && peer.is_some_and(|peer| peer.interface.is_some());
        if self.witness == Some(WitnessKind::Peer) && !readable {
            return Err((
                "witness",
                "this witness needs `via` and `interface` in `peer`".into(),
            ));
        }
        let Some(load) = &self.load else {
            return Ok(());
        };
        let problem = match load.generator {
            _ if !reserved && load.max_mbps.is_none() => {
                "load on a card that is not reserved needs a rate cap; set `max_mbps`"
            }
            Generator::Command if load.command.is_empty() => "name the program in `command`",
            Generator::Iperf3 | Generator::IbWriteBw if peer.is_none() => {
                "this generator needs a `peer` with an `address`"
            }
            _ if !load.peer_command.is_empty() && !reachable => {
                "`peer_command` needs `via` in `peer`"
            }
            Generator::IbWriteBw if self.witness == Some(WitnessKind::Sysfs) => {
                "sysfs does not see RDMA traffic; use the `ethtool` or `peer` witness"
            }
            _ => return Ok(()),
        };
        Err(("load.generator", problem.into()))
    }
}

fn is_plain_name(name: &str) -> bool {
    let plain = |character: char| character.is_alphanumeric() || "-_.:%@".contains(character);
    name.starts_with(|first: char| first.is_alphanumeric() || first == ':')
        && name.chars().all(plain)
}
