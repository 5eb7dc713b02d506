//! `ethtool -S`, `mlxlink --json` and `devlink -j health show`.

use serde_json::{Value, json};

use super::{Ending, Failure, option, witness};
use crate::abi::Answer;
use crate::card::{self, Port, traffic};
use crate::catalogue::conditions;
use crate::reader::{health, is_root, pcie_counters};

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
        let (pcie, corrected) = (pcie_counters(port)?, witness(port, "phy_raw_errors")?);
        rows.extend([
            // All traffic is unicast and well formed.
            ("rx_crc_errors_phy", 0),
            ("tx_multicast_phy", 0),
            ("rx_multicast_phy", 0),
            ("tx_broadcast_phy", 0),
            ("rx_broadcast_phy", 0),
            ("rx_corrected_bits_phy", corrected),
            ("outbound_pci_buffer_overflow", pcie.tx_overflow_buffer_pkt),
            (
                "outbound_pci_stalled_rd",
                pcie.outbound_stalled_reads.into(),
            ),
            (
                "outbound_pci_stalled_wr",
                pcie.outbound_stalled_writes.into(),
            ),
            (
                "outbound_pci_stalled_rd_events",
                pcie.outbound_stalled_reads_events.into(),
            ),
            (
                "outbound_pci_stalled_wr_events",
                pcie.outbound_stalled_writes_events.into(),
            ),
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
    let mut report = match option(arguments, &["--port_type"]) {
        Some("PCIE") => of_pcie(port)?,
        _ => health::mlxlink(port)?,
    };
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

fn of_pcie(port: &Port) -> Answer<Value> {
    let it = pcie_counters(port)?;
    Ok(
        json!({ "result": { "output": { "Management PCIe Performance Counters Info": {
        "RX Errors": it.rx_errors.to_string(),
        "TX Errors": it.tx_errors.to_string(),
        "CRC Error dllp": it.crc_error_dllp.to_string(),
        "CRC Error tlp": it.crc_error_tlp.to_string(),
        "FEC Correctable Error count": it.fec_correctable_error_counter.to_string(),
        "FEC Uncorrectable Error count": it.fec_uncorrectable_error_counter.to_string(),
        "Effective ber": format!("{}E-{}", it.effective_ber_coef, it.effective_ber_magnitude),
        "First BER (FBER)": format!("{}E-{}", it.fber_coef, it.fber_magnitude),
    } } } }),
    )
}

pub fn devlink(port: &Port) -> Ending {
    println!("{}", health::devlink(port));
    Ok(())
}
