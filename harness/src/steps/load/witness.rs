//! A second reading of the traffic through one physical port.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use doca_hil_ffi::Simulator;
use doca_hil_reports::Layer;

use super::commands::on_peer;
use super::{Bracket, Quantity, Totals};
use crate::lab::rig::{PciAddress, WitnessKind};
use crate::lab::{sysfs_text, tool};
use crate::{Dut, Lab, Outcome, Stop};

pub struct Witness(Kind);

enum Kind {
    Simulator(Simulator, String),
    Sysfs(PathBuf),
    Ethtool { command: Vec<String>, at_peer: bool },
}

impl Witness {
    pub fn of(dut: &Dut, port: PciAddress) -> Outcome<Self> {
        let lab = Lab {
            port: Some(port),
            ..dut.lab()
        };
        let named = lab.rig_port();
        let chosen = named.and_then(|port| port.witness);
        if let (None, Some(simulator)) = (chosen, dut.doca()?.simulator()) {
            return Ok(Self(Kind::Simulator(simulator, port.to_string())));
        }
        let statistics = |interface: &str| ["ethtool", "-S", interface].map(String::from).to_vec();
        let peer = named.and_then(|port| port.peer.as_ref());
        Ok(Self(match (chosen, peer) {
            (Some(WitnessKind::Peer), Some(peer)) => Kind::Ethtool {
                command: on_peer(
                    peer,
                    statistics(peer.interface.as_deref().unwrap_or_default()),
                ),
                at_peer: true,
            },
            (Some(WitnessKind::Sysfs), _) => {
                Kind::Sysfs(format!("/sys/class/net/{}/statistics", interface(&lab)?).into())
            }
            _ => Kind::Ethtool {
                command: statistics(&interface(&lab)?),
                at_peer: false,
            },
        }))
    }

    /// Cumulative counts. Only their differences mean anything.
    pub fn read(&self) -> Outcome<Totals> {
        let totals = match &self.0 {
            Kind::Simulator(simulator, port) => Totals::try_from_fn(|quantity| {
                simulator
                    .witness(port, quantity.name())
                    .map_err(|error| error.to_string())
            }),
            Kind::Sysfs(dir) => Totals::try_from_fn(|quantity| {
                let file = dir.join(quantity.name());
                let count = sysfs_text(&file).and_then(|text| text.parse().ok());
                count.ok_or_else(|| format!("cannot read {}", file.display()))
            }),
            Kind::Ethtool { command, at_peer } => {
                output_of(command).and_then(|text| physical_totals(&text, *at_peer))
            }
        };
        totals.map_err(|cause| {
            Stop::blocked(
                Layer::Rig,
                format!("the port has no witness: {cause}"),
                "install ethtool, or set the port's `interface` or `witness` in the rig",
            )
        })
    }

    /// Reads the witness on both sides of `edge`.
    pub fn bracket<T>(&self, edge: impl FnOnce() -> Outcome<T>) -> Outcome<(Bracket, T)> {
        let (before, value, after) = (self.read()?, edge()?, self.read()?);
        Ok((Bracket { before, after }, value))
    }
}

pub(super) fn interface(lab: &Lab) -> Outcome<String> {
    lab.interface().map(String::from).ok_or_else(|| {
        Stop::blocked(
            Layer::Rig,
            "DOCA names no network interface for the port",
            "set the port's `interface` in the rig",
        )
    })
}

/// The standard output of a tool that must succeed.
pub(super) fn output_of(command: &[String]) -> Result<String, String> {
    let (program, arguments) = command.split_first().ok_or("the command is empty")?;
    tool::output_of(Command::new(program).args(arguments))
        .map_err(|error| format!("cannot run {program}: {error}"))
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
