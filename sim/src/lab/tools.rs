//! `ethtool -S`, `mlxlink --json` and `devlink -j health show`.

use serde_json::json;

use super::{Ending, Failure, option, witness};
use crate::card::{self, Port, traffic};
use crate::catalogue::conditions;
use crate::reader::{health, is_root};

/// An interface that no simulated port has is the rig's name for `port`'s, or for its peer's.
pub fn ethtool(port: &'static Port, interface: &str, at_peer: bool) -> Ending {
    let mut ports = card::all().iter().flat_map(|card| &card.ports);
    let named = ports.find(|port| !at_peer && port.interface_name() == interface);
    let port = named.unwrap_or(port);
    let totals = traffic::totals(port)?;
    let (rx, tx) = match at_peer {
        true => (totals.tx, totals.rx),
        false => (totals.rx, totals.tx),
    };
    // The IP interface of an InfiniBand port has only software counters, and they miss RDMA.
    let mut rows = vec![("rx_packets", 0), ("tx_packets", 0)];
    if !port.model().infiniband {
        rows.extend([
            ("tx_packets_phy", tx.packets),
            ("rx_packets_phy", rx.packets),
            ("tx_bytes_phy", tx.bytes),
            ("rx_bytes_phy", rx.bytes),
            ("rx_pci_signal_integrity", witness(port, "pci_rx_errors")?),
            ("tx_pci_signal_integrity", witness(port, "pci_tx_errors")?),
        ]);
    }
    println!("NIC statistics:");
    for (name, count) in rows {
        println!("     {name}: {count}");
    }
    Ok(())
}

pub fn mlxlink(arguments: &[&str]) -> Ending {
    let device = option(arguments, &["-d", "--device"]).unwrap_or_default();
    let refusal = |why| Failure(1, format!("-E- Failed to open device: \"{device}\", {why}"));
    let mut ports = card::all().iter().flat_map(|card| &card.ports);
    let port = ports.find(|port| port.address.to_string() == device);
    let port = port.ok_or_else(|| refusal("No such file or directory"))?;
    if !is_root() {
        return Err(refusal("Permission denied"));
    }
    let mut report = health::mlxlink(port)?;
    for (flag, section) in [
        ("--show_counters", "Physical Counters and BER Info"),
        ("--show_module", "Module Info"),
    ] {
        let sections = report["result"]["output"].as_object_mut();
        sections
            .filter(|_| !arguments.contains(&flag))
            .map(|it| it.remove(section));
    }
    let complains = conditions::MLXLINK_COMPLAINS.active();
    report["status"] = match complains {
        true => json!({ "code": 1, "message": "Failed to send access register" }),
        false => json!({ "code": 0, "message": "success" }),
    };
    println!("{report:#}");
    match complains {
        true => Err(Failure(1, String::new())),
        false => Ok(()),
    }
}

pub fn devlink(port: &Port) -> Ending {
    println!("{}", health::devlink(port));
    Ok(())
}
