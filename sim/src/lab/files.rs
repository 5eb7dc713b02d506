//! What Linux has in `/sys` about an mlx5 port, and in `/proc` about the user.

use serde::{Deserialize, Serialize};

use super::{unknown, witness};
use crate::abi::Answer;
use crate::card::traffic::{self, Totals};
use crate::card::{self, Port, Shared};
use crate::reader::is_root;

const LINK_RATES: [&str; 6] = ["2.5", "5.0", "8.0", "16.0", "32.0", "64.0"];

pub fn read_file(path: &str) -> Answer<Vec<u8>> {
    let port_where = |is_it: &dyn Fn(&Port) -> bool| {
        let mut ports = card::all().iter().flat_map(|card| &card.ports);
        ports
            .find(|port| is_it(port))
            .map_or_else(|| unknown("file", path), Ok)
    };
    let text = match Vec::from_iter(path.split('/').skip(1))[..] {
        ["proc", "self", "status"] => match is_root() {
            true => "Uid:\t0\t0\t0\t0\nCapEff:\t000001ffffffffff".into(),
            false => "Uid:\t1000\t1000\t1000\t1000\nCapEff:\t0000000000000000".into(),
        },
        ["proc", "self", "uid_map"] => "         0          0 4294967295".into(),
        ["sys", "bus", "pci", "devices", address, ref file @ ..] => {
            let port = port_where(&|port| port.address.to_string() == address)?;
            if file == ["vpd"] && is_root() {
                return Ok(vpd(port));
            }
            of_pci(port, &file.join("/"))?
        }
        ["sys", "class", "net", name, ref file @ ..] => {
            of_interface(port_where(&|port| port.interface_name() == name)?, file)?
        }
        ["sys", "class", "infiniband", name, ref file @ ..] => {
            let port = port_where(&|port| format!("mlx5_{}", port.number()) == name)?;
            of_rdma_device(port, &file.join("/"))?
        }
        _ => return unknown("file", path),
    };
    Ok((text + "\n").into_bytes())
}

/// An identifier, then the read-only part with the serial, then the end.
fn vpd(port: &Port) -> Vec<u8> {
    let serial = port.card().serial();
    let length = serial.len() as u8;
    let fields = [0x90, length + 3, 0, b'S', b'N', length];
    [b"\x82\x03\x00sim", &fields[..], serial.as_bytes(), b"\x78"].concat()
}

fn of_pci(port: &Port, file: &str) -> Answer<String> {
    let rate = |quantity| -> Answer<String> {
        let generation = witness(port, quantity)? as usize;
        Ok(format!("{} GT/s PCIe", LINK_RATES[generation - 1]))
    };
    Ok(match file {
        "current_link_width" => witness(port, "pci_link_width")?.to_string(),
        "max_link_width" => witness(port, "pci_max_link_width")?.to_string(),
        "current_link_speed" => rate("pci_link_generation")?,
        "max_link_speed" => rate("pci_max_link_generation")?,
        "uevent" => format!("DRIVER=mlx5_core\nPCI_SLOT_NAME={}", port.address),
        "driver/module/version" => "simulated".into(),
        _ => return unknown("file", file),
    })
}

/// What the last read of an uplink's statistics asked the driver to fetch.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Fetched(Totals);

impl Shared for Fetched {
    const NAME: &str = "statistics";
}

fn of_interface(port: &Port, file: &[&str]) -> Answer<String> {
    Ok(match file {
        ["carrier"] => u8::from(port.has_cable()).to_string(),
        ["speed"] if port.has_cable() => port.speed_mbps().to_string(),
        ["speed"] => "-1".into(),
        // As on a switchdev uplink, each read gives what the one before it fetched.
        ["statistics", name] => {
            let now = traffic::totals(port)?;
            let Totals { rx, tx } =
                port.shared(|last: &mut Fetched, _| Ok(std::mem::replace(&mut last.0, now)))?;
            match *name {
                "rx_bytes" => rx.bytes.to_string(),
                "rx_packets" => rx.packets.to_string(),
                "tx_bytes" => tx.bytes.to_string(),
                "tx_packets" => tx.packets.to_string(),
                _ => return unknown("statistic", name),
            }
        }
        _ => return unknown("file", &file.join("/")),
    })
}

fn of_rdma_device(port: &Port, file: &str) -> Answer<String> {
    let model = port.model();
    let count = |quantity, unit: u64| witness(port, quantity).map(|it| (it / unit).to_string());
    Ok(match file {
        "board_id" => format!("{} (simulated)", model.part),
        "fw_ver" => port.card().firmware().to_string(),
        "ports/1/link_layer" if model.infiniband => "InfiniBand".into(),
        "ports/1/link_layer" => "Ethernet".into(),
        "ports/1/state" if port.has_cable() => "4: ACTIVE".into(),
        "ports/1/state" => "1: DOWN".into(),
        "ports/1/rate" => match port.speed_mbps() / 1000 {
            100 => "100 Gb/sec (4X EDR)".into(),
            200 => "200 Gb/sec (4X HDR)".into(),
            400 => "400 Gb/sec (4X NDR)".into(),
            _ => "40 Gb/sec (4X QDR)".into(),
        },
        // InfiniBand counts data in units of four bytes.
        "ports/1/counters/port_rcv_data" => count("rx_bytes", 4)?,
        "ports/1/counters/port_xmit_data" => count("tx_bytes", 4)?,
        "ports/1/counters/port_rcv_packets" => count("rx_packets", 1)?,
        "ports/1/counters/port_xmit_packets" => count("tx_packets", 1)?,
        "ports/1/hw_counters/roce_adp_retrans" => {
            (witness(port, "retransmissions")? as u32).to_string()
        }
        _ => return unknown("file", file),
    })
}
