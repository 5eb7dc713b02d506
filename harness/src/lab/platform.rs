//! What the target turned out to be: its release, its libraries and its cards.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use doca_hil_ffi::Release;
use doca_hil_reports::{CardFacts, Side};
use serde::{Deserialize, Serialize};

use crate::lab::outside::{kernel_file, kernel_text, trimmed};
use crate::lab::rig::{CardAddress, PciAddress};

/// The simulator's word on the side that it plays.
pub(crate) const SIDE_FACT: &str = "side";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Platform {
    pub doca_version: Option<String>,
    /// The simulator's description of itself, however it was loaded.
    pub simulator: Option<String>,
    pub libraries: Vec<PathBuf>,
    /// Physical functions only.
    pub ports: BTreeMap<PciAddress, FoundPort>,
    /// Whether the list of devices was read to its end.
    pub listed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FoundPort {
    pub interface: Option<String>,
    pub rdma_device: Option<String>,
    /// What a simulated kernel said of the port, since only a worker can ask it.
    pub simulated_facts: BTreeMap<String, String>,
}

impl Platform {
    pub fn is_simulated(&self) -> bool {
        self.simulator.is_some()
    }

    pub fn release(&self) -> Option<Release> {
        Release::parse(self.doca_version.as_deref()?)
    }

    /// An Arm server with a card in it is a host: only the BlueField image has this file.
    pub fn side(&self) -> Side {
        let on_bluefield = cfg!(target_arch = "aarch64") && Path::new("/etc/mlnx-release").exists();
        let plays_arm = |port: &FoundPort| {
            port.simulated_facts
                .get(SIDE_FACT)
                .is_some_and(|it| it == Side::Arm.name())
        };
        if (on_bluefield && !self.is_simulated()) || self.ports.values().any(plays_arm) {
            Side::Arm
        } else {
            Side::Host
        }
    }

    pub fn cards(&self) -> Vec<CardFacts> {
        let cards: BTreeSet<CardAddress> = self.ports.keys().map(|port| port.card()).collect();
        let facts = cards.into_iter().map(|card| self.card_facts(card));
        facts.flatten().collect()
    }

    /// The addresses of each card that has several, in order. A socket-direct card has one for each socket.
    pub(crate) fn socket_direct_cards(&self) -> Vec<Vec<CardAddress>> {
        let addresses = BTreeSet::from_iter(self.ports.keys().map(|port| port.card()));
        let mut by_serial: BTreeMap<String, Vec<CardAddress>> = BTreeMap::new();
        for &address in addresses.iter().filter(|_| addresses.len() > 1) {
            if let Some(serial) = self.card_facts(address).and_then(|it| it.identity()) {
                by_serial.entry(serial).or_default().push(address);
            }
        }
        by_serial.into_values().filter(|it| it.len() > 1).collect()
    }

    pub fn card_facts(&self, card: CardAddress) -> Option<CardFacts> {
        let ports = self.ports.iter().filter(|(port, _)| port.card() == card);
        let fact = |(address, port): (&PciAddress, &FoundPort), key: &str| {
            if self.is_simulated() {
                port.simulated_facts.get(key).cloned()
            } else {
                sysfs_fact(&|path| kernel_file(None, path), *address, port, key)
            }
        };
        let first = ports.clone().next()?;
        Some(CardFacts {
            address: card.to_string(),
            ports: ports.clone().map(|(port, _)| port.to_string()).collect(),
            part: fact(first, "part"),
            serial: fact(first, "serial"),
            mode: fact(first, "mode"),
            firmware: fact(first, "firmware"),
            driver: fact(first, "driver"),
            links: ports
                .map(|port| (port.0.to_string(), fact(port, "link")))
                .collect(),
        })
    }
}

/// A small file's text without the white space around it, if it can be read and says anything.
pub fn sysfs_text(file: impl AsRef<Path>) -> Option<String> {
    kernel_text(None, file)
}

pub(crate) fn sysfs_fact(
    read: &dyn Fn(&Path) -> Option<Vec<u8>>,
    address: PciAddress,
    port: &FoundPort,
    key: &str,
) -> Option<String> {
    let device = address.sysfs();
    let text = |path: PathBuf| trimmed(&read(&path)?);
    let rdma_devices = Path::new("/sys/class/infiniband");
    let rdma = |file| text(rdma_devices.join(port.rdma_device.as_ref()?).join(file));
    let vpd = |keyword| vpd_field(&read(&device.join("vpd"))?, keyword);
    match key {
        // Only root may read the VPD. Falling back would give one card two names.
        "part" => rdma("board_id"),
        "serial" => vpd(b"SN"),
        "mode" => rdma("ports/1/link_layer"),
        "firmware" => rdma("fw_ver"),
        "driver" => {
            let event = text(device.join("uevent"))?;
            let name = event.lines().find_map(|it| it.strip_prefix("DRIVER="))?;
            let version = text(device.join("driver/module/version"));
            Some(format!(
                "{name} {}",
                version.as_deref().unwrap_or("in-tree")
            ))
        }
        "link" => Some(format!(
            "{}, {}",
            rdma("ports/1/state")?,
            rdma("ports/1/rate")?
        )),
        _ => None,
    }
}

/// A keyword's value in the read-only part of a PCI Vital Product Data block.
pub(crate) fn vpd_field(mut vpd: &[u8], keyword: &[u8; 2]) -> Option<String> {
    const READ_ONLY: u8 = 0x90;
    let mut fields = loop {
        let (&[tag, low, high], rest) = vpd.split_first_chunk()?;
        let (body, next) = rest.split_at_checked(u16::from_le_bytes([low, high]).into())?;
        if tag == READ_ONLY {
            break body;
        }
        vpd = next;
    };
    loop {
        let (&[first, second, length], rest) = fields.split_first_chunk()?;
        let (value, next) = rest.split_at_checked(length.into())?;
        if [first, second] == *keyword {
            return Some(String::from_utf8_lossy(value).trim().to_owned());
        }
        fields = next;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VPD: &[u8] = b"\x82\x04\x00card\x90\x10\x00PN\x03900SN\x07MT0001 \x78";

    #[test]
    fn facts_come_from_sysfs_and_are_unknown_where_it_is_silent() {
        let read = |path: &Path| match path.to_str().unwrap() {
            "/sys/bus/pci/devices/0000:03:00.0/vpd" => Some(VPD.to_vec()),
            "/sys/class/infiniband/mlx5_0/fw_ver" => Some(b"32.43.1014\n".to_vec()),
            _ => None,
        };
        let port = FoundPort {
            rdma_device: Some("mlx5_0".into()),
            ..FoundPort::default()
        };
        let fact = |key| sysfs_fact(&read, "03:00.0".parse().unwrap(), &port, key);
        assert_eq!(fact("serial").unwrap(), "MT0001");
        assert_eq!(fact("firmware").unwrap(), "32.43.1014");
        assert_eq!(
            [fact("part"), fact("driver"), fact("link")],
            [None, None, None]
        );
    }

    #[test]
    fn a_cut_vpd_gives_no_serial() {
        for length in 0..VPD.len() - 1 {
            assert_eq!(vpd_field(&VPD[..length], b"SN"), None);
        }
    }
}
