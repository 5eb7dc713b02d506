//! The data IDs that NVIDIA's samples and tools name, and which of them a device offers.

use std::fmt;

use doca_hil_ffi::Status;

use super::{Config, Owner, Setting, limit};
use crate::steps::load::Quantity;
use crate::{Call, DocaError, Dut, Outcome, expect, legal};

/// The high half chooses the counter. The low half holds its port and priority, or its PCIe link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub u64);

const fn counter(high: u32) -> Id {
    Id((high as u64) << 32)
}

/// In the order of [`Quantity::ALL`].
const PORT_TRAFFIC: [Id; 4] = [
    counter(0x1020_0001),
    counter(0x1020_0003),
    counter(0x1140_0001),
    counter(0x1140_0003),
];
const PRIORITY_TRAFFIC: [Id; 4] = [
    counter(0x1020_0002),
    counter(0x1020_0004),
    counter(0x1140_0002),
    counter(0x1140_0004),
];
/// Pauses, discards and congestion signals.
pub const PORT_EVENTS: [Id; 6] = [
    counter(0x1020_0006),
    counter(0x1140_0005),
    counter(0x1020_0005),
    counter(0x1080_0004),
    counter(0x1080_0005),
    counter(0x1100_0001),
];
/// These belong to the whole card, and can start in sync.
const CONTEXT_CACHE: [Id; 3] = [
    counter(0x1180_0001),
    counter(0x1180_0002),
    counter(0x1180_0003),
];
/// Of the link at depth 0, index 0 and node 0, for which a BlueField-3 has been reported to offer it.
const PCIE_WRITE_STALLS: Id = counter(0x1160_0006);

/// A counter number far beyond those of the receive unit.
pub const MADE_UP: Id = counter(0x1020_7fff);
pub const PRIORITIES: u8 = 8;
/// No source says whether port numbers begin at 0 or at 1.
pub(super) const PORT_NUMBERS: u8 = 3;

pub const DOCUMENTED: [(&str, Id); 18] = [
    ("rx_bytes", PORT_TRAFFIC[0]),
    ("rx_packets", PORT_TRAFFIC[1]),
    ("tx_bytes", PORT_TRAFFIC[2]),
    ("tx_packets", PORT_TRAFFIC[3]),
    ("priority_rx_bytes", PRIORITY_TRAFFIC[0]),
    ("priority_rx_packets", PRIORITY_TRAFFIC[1]),
    ("priority_tx_bytes", PRIORITY_TRAFFIC[2]),
    ("priority_tx_packets", PRIORITY_TRAFFIC[3]),
    ("priority_rx_pauses", PORT_EVENTS[0]),
    ("priority_tx_pauses", PORT_EVENTS[1]),
    ("rx_buffer_discards", PORT_EVENTS[2]),
    ("rx_ecn_packets", PORT_EVENTS[3]),
    ("rx_cnp_packets", PORT_EVENTS[4]),
    ("tx_cnp_packets", PORT_EVENTS[5]),
    ("icmc_requests", CONTEXT_CACHE[0]),
    ("icmc_hits", CONTEXT_CACHE[1]),
    ("icmc_misses", CONTEXT_CACHE[2]),
    ("pcie_write_stall_time", PCIE_WRITE_STALLS),
];

impl Id {
    pub fn traffic(quantity: Quantity, port: u8) -> Self {
        PORT_TRAFFIC[quantity as usize].on_port(port)
    }

    pub fn priority_traffic(quantity: Quantity, port: u8, priority: u8) -> Self {
        Self(PRIORITY_TRAFFIC[quantity as usize].on_port(port).0 | u64::from(priority) << 8)
    }

    pub fn on_port(self, port: u8) -> Self {
        Self(self.0 & !0xff | u64::from(port))
    }

    /// Whether its low half names a PCIe link.
    pub fn names_a_link(self) -> bool {
        self.0 >> 48 == PCIE_WRITE_STALLS.0 >> 48
    }

    /// Whether its low half names a port.
    pub fn names_a_port(self) -> bool {
        let is_its_counter = |id: &Id| id.0 >> 32 == self.0 >> 32;
        self.quantity().is_some() || PORT_EVENTS.iter().any(is_its_counter)
    }

    /// What it counts, if that is a port's traffic. No source gives the width or the rate of the others.
    pub fn quantity(self) -> Option<Quantity> {
        let kind = counter((self.0 >> 32) as u32);
        let counts = |quantity: &Quantity| {
            [PORT_TRAFFIC, PRIORITY_TRAFFIC]
                .iter()
                .any(|ids| ids[*quantity as usize] == kind)
        };
        Quantity::ALL.into_iter().find(counts)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match DOCUMENTED.iter().find(|(_, id)| id.0 >> 32 == self.0 >> 32) {
            Some((name, _)) => write!(f, "{name} ({:#018x})", self.0),
            None => write!(f, "{:#018x}", self.0),
        }
    }
}

pub fn numbers(ids: &[Id]) -> Vec<u64> {
    ids.iter().map(|id| id.0).collect()
}

/// The IDs of NVIDIA's diag sample.
pub(super) fn usual() -> Vec<Id> {
    PORT_TRAFFIC.into_iter().chain(CONTEXT_CACHE).collect()
}

/// Those of `wanted` that the device samples together under `config`, as many as it takes.
///
/// A port or a link that the card lacks may be refused with any code, so any refusal of an ID
/// passes it over. Only where none is left does an odd code stop the case.
pub fn offered(
    dut: &Dut,
    config: &Config,
    wanted: impl IntoIterator<Item = Id>,
) -> Outcome<Vec<Id>> {
    let mut ids: Vec<Id> = wanted.into_iter().collect();
    let most = limit(dut, Setting::MaxIds)? as usize;
    let mut odd_refusal = None;
    let mut is_accepted = |id: Id, call: Call<()>| -> Outcome<bool> {
        match expect(call.clone()).code()? {
            DocaError::SUCCESS => return Ok(true),
            DocaError::NOT_SUPPORTED | DocaError::BAD_CONFIG | DocaError::NO_MEMORY => {}
            code => {
                dut.note(format!("{id} is left out: {} gave {code}", call.function));
                odd_refusal = odd_refusal.take().or(legal(call).err());
            }
        }
        Ok(false)
    };
    loop {
        let diag = Owner::create(dut)?;
        config.configure_for(&diag, ids.len().clamp(1, most.max(1)))?;
        let mut accepted = Vec::new();
        for id in ids {
            let check = diag.check_data_id(id.0);
            // Releases before 3.0 have no check.
            if check.status == Status::Missing || is_accepted(id, check)? {
                accepted.push(id);
            }
        }
        let fitting = &accepted[..accepted.len().min(most)];
        if fitting.is_empty() {
            return odd_refusal.map_or(Ok(Vec::new()), Err);
        }
        // A check promises no resources.
        let (applied, blamed) = diag.apply_counters_list_by_id_with_blame(&numbers(fitting));
        let lacks_resources = matches!(
            applied.status,
            Status::Returned(DocaError::FULL | DocaError::NO_MEMORY)
        );
        let culprit = fitting.iter().position(|id| Some(id.0) == blamed);
        match culprit.or(lacks_resources.then_some(fitting.len() - 1)) {
            Some(position) if !is_accepted(fitting[position], applied.clone())? => {
                accepted.remove(position);
            }
            _ => return legal(applied).map(|()| fitting.to_vec()),
        }
        ids = accepted;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn port_and_priority_go_into_the_low_half() {
        let id = Id::priority_traffic(Quantity::TxPackets, 1, 3);
        assert_eq!(id.to_string(), "priority_tx_packets (0x1140000400000301)");
        assert_eq!(id.quantity(), Some(Quantity::TxPackets));
        assert_eq!(
            Id::traffic(Quantity::RxPackets, 0),
            Id(0x1020_0003_0000_0000)
        );
        assert_eq!(PORT_EVENTS[2].quantity(), None);
    }
}
