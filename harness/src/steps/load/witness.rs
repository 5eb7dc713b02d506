//! A second reading of the traffic through one physical port.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use doca_hil_ffi::Simulator;
use doca_hil_reports::Layer;

use super::{Bracket, Quantity, Totals};
use crate::lab::outside::{Errand, Outside, Place, kernel_text};
use crate::lab::rig::{PciAddress, WitnessKind};
use crate::lab::tool;
use crate::{Dut, Lab, Outcome, Stop};

/// An uplink's statistics are a copy, which a read only asks the driver to renew.
const RENEWAL: Duration = Duration::from_millis(10);
/// InfiniBand counts data in units of so many bytes.
const DATA_UNIT: u64 = 4;

#[derive(Clone)]
pub struct Witness(Kind);

#[derive(Clone)]
enum Kind {
    Interface(Kernel),
    InfiniBand(Kernel),
    Ethtool(Box<Outside>, Errand),
}

/// A folder of counts.
#[derive(Clone)]
struct Kernel(Option<Simulator>, PathBuf);

impl Kernel {
    fn count(&self, name: &str) -> Result<u64, String> {
        let file = self.1.join(name);
        let count = kernel_text(self.0, &file).and_then(|text| text.parse().ok());
        count.ok_or_else(|| format!("cannot read {}", file.display()))
    }
}

impl Witness {
    pub fn of(dut: &Dut, port: PciAddress) -> Outcome<Self> {
        let lab = Lab {
            port: Some(port),
            ..dut.lab()
        };
        let (simulator, outside) = (dut.doca()?.simulator(), dut.outside_of(port));
        let rdma_port = lab.rdma_device().map(rdma_port);
        let infiniband = rdma_port.filter(|dir| {
            kernel_text(simulator, dir.join("link_layer")).is_some_and(|it| it == "InfiniBand")
        });
        let ethtool = |place: Place, interface: &str| {
            let errand = place.runs(["ethtool", "-S", interface]);
            Kind::Ethtool(Box::new(outside.clone()), errand)
        };
        let chosen = lab.rig_port().and_then(|port| port.witness);
        Ok(Self(match (chosen, infiniband) {
            (Some(WitnessKind::Peer), _) => {
                let named = outside.peer.as_ref().and_then(|it| it.interface.as_deref());
                ethtool(Place::Peer, named.unwrap_or_default())
            }
            // Its IP interface does not see RDMA.
            (None | Some(WitnessKind::Sysfs), Some(dir)) => {
                Kind::InfiniBand(Kernel(simulator, dir.join("counters")))
            }
            (Some(WitnessKind::Sysfs), None) => {
                let dir = format!("/sys/class/net/{}/statistics", interface(&lab)?);
                Kind::Interface(Kernel(simulator, dir.into()))
            }
            _ => ethtool(Place::Here, interface(&lab)?),
        }))
    }

    /// Cumulative counts. Only their differences mean anything.
    pub fn read(&self) -> Outcome<Totals> {
        let totals = match &self.0 {
            Kind::Interface(kernel) => kernel.count("rx_bytes").and_then(|_| {
                std::thread::sleep(RENEWAL);
                Totals::try_from_fn(|quantity| kernel.count(quantity.name()))
            }),
            Kind::InfiniBand(kernel) => Totals::try_from_fn(|quantity| {
                let (file, unit) = match quantity {
                    Quantity::RxBytes => ("port_rcv_data", DATA_UNIT),
                    Quantity::RxPackets => ("port_rcv_packets", 1),
                    Quantity::TxBytes => ("port_xmit_data", DATA_UNIT),
                    Quantity::TxPackets => ("port_xmit_packets", 1),
                };
                Ok(kernel.count(file)?.wrapping_mul(unit))
            }),
            Kind::Ethtool(outside, errand) => output_of(outside, errand)
                .and_then(|text| physical_totals(&text, errand.place == Place::Peer)),
        };
        totals.map_err(|cause| {
            Stop::blocked(
                Layer::Rig,
                format!("the port has no witness: {cause}"),
                "install ethtool, or set the port's `interface` or `witness` in the rig",
            )
        })
    }

    /// The interface, if this is `ethtool -S` on this machine.
    pub(super) fn interface_here(&self) -> Option<&str> {
        match &self.0 {
            Kind::Ethtool(_, errand) if errand.place == Place::Here => {
                errand.words.last().map(|it| &**it)
            }
            _ => None,
        }
    }

    /// Reads the witness on both sides of `edge`.
    pub fn bracket<T>(&self, edge: impl FnOnce() -> Outcome<T>) -> Outcome<(Bracket, T)> {
        let (before, value, after) = (self.read()?, edge()?, self.read()?);
        Ok((Bracket { before, after }, value))
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Interface(Kernel(_, folder)) | Kind::InfiniBand(Kernel(_, folder)) => {
                folder.display().fmt(f)
            }
            Kind::Ethtool(
                _,
                Errand {
                    place: Place::Here,
                    words,
                },
            ) => f.write_str(&words.join(" ")),
            Kind::Ethtool(_, errand) => write!(f, "{} at the peer", errand.words.join(" ")),
        }
    }
}

/// An mlx5 function has one port.
pub(super) fn rdma_port(device: &str) -> PathBuf {
    Path::new("/sys/class/infiniband")
        .join(device)
        .join("ports/1")
}

fn interface<'a>(lab: &Lab<'a>) -> Outcome<&'a str> {
    lab.interface().ok_or_else(|| {
        Stop::blocked(
            Layer::Rig,
            "DOCA names no network interface for the port",
            "set the port's `interface` in the rig",
        )
    })
}

/// The standard output of a tool that must succeed.
pub(super) fn output_of(outside: &Outside, errand: &Errand) -> Result<String, String> {
    let output = outside.run(errand).and_then(tool::output);
    output.map_err(|error| format!("cannot run `{}`: {error}", errand.words.join(" ")))
}

/// The `name: number` lines of `ethtool -S`.
pub(super) fn statistics(text: &str) -> BTreeMap<&str, u64> {
    let pairs = text.lines().filter_map(|line| line.rsplit_once(':'));
    pairs
        .filter_map(|(name, count)| Some((name.trim(), count.trim().parse().ok()?)))
        .collect()
}

pub(crate) fn physical_totals(text: &str, at_peer: bool) -> Result<Totals, String> {
    let statistics = statistics(text);
    Totals::try_from_fn(|quantity: Quantity| {
        let name = format!(
            "{}_phy",
            if at_peer {
                quantity.opposite()
            } else {
                quantity
            }
        );
        let count = statistics.get(name.as_str()).copied();
        count.ok_or_else(|| format!("`ethtool -S` shows no {name}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &str = "NIC statistics:\n     rx_bytes: 9\n     rx_bytes_phy: 100\n     \
        rx_packets_phy: 1\n     tx_bytes_phy: 18446744073709551615\n     tx_packets_phy: 2\n";

    #[test]
    fn physical_counters_are_read_and_mirrored_at_the_peer() {
        let here = physical_totals(OUTPUT, false).unwrap();
        assert_eq!(Quantity::ALL.map(|it| here[it]), [100, 1, u64::MAX, 2]);
        let there = physical_totals(OUTPUT, true).unwrap();
        assert_eq!(Quantity::ALL.map(|it| there[it]), [u64::MAX, 2, 100, 1]);
    }

    #[test]
    fn an_interface_without_physical_counters_is_no_witness() {
        let error = physical_totals("NIC statistics:\n     rx_bytes: 9\n", false).unwrap_err();
        assert_eq!(error, "`ethtool -S` shows no rx_bytes_phy");
    }
}
