//! Data IDs, and what each of them counts.

use doca_hil_ffi::sys::{self, DOCA_ERROR_BAD_CONFIG, DOCA_ERROR_NOT_SUPPORTED};

use super::{faults, quirks};
use crate::abi::{Answer, refuse, require};
use crate::card::traffic::{Flow, History};
use crate::card::{Port, clock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Direction {
    Rx,
    Tx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Bytes(Direction),
    Packets(Direction),
    /// The card's own housekeeping, which goes on with no traffic, so often in a second.
    Steady(u64),
    /// Received packets that found no buffer. A simulated port always has one.
    Discards,
    /// Whatever the simulator does not model, such as pauses, congestion marks and PCIe traffic.
    Still,
}

/// What the low half of an ID holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Parameters {
    None,
    Port,
    PortAndPriority,
    PcieLink,
}

/// The card's cache of contexts is asked this often in a second, and misses one time in twenty.
const ICMC_REQUESTS: u64 = 2000;
const ICMC_HITS: u32 = 0x1180_0002;
const ICMC_MISSES: u32 = 0x1180_0003;

/// By the high half of the ID. Together they are what a BlueField-3 has been reported to offer.
const KNOWN: &[(u32, Parameters, Kind)] = {
    use Direction::{Rx, Tx};
    use Kind::{Bytes, Discards, Packets, Steady, Still};
    use Parameters::{None, PcieLink, Port, PortAndPriority};
    &[
        (0x1020_0001, Port, Bytes(Rx)),
        (0x1020_0003, Port, Packets(Rx)),
        (0x1140_0001, Port, Bytes(Tx)),
        (0x1140_0003, Port, Packets(Tx)),
        (0x1180_0001, None, Steady(ICMC_REQUESTS)),
        (ICMC_HITS, None, Steady(ICMC_REQUESTS / 20 * 19)),
        (ICMC_MISSES, None, Steady(ICMC_REQUESTS / 20)),
        (0x1020_0002, PortAndPriority, Bytes(Rx)),
        (0x1020_0004, PortAndPriority, Packets(Rx)),
        (0x1140_0002, PortAndPriority, Bytes(Tx)),
        (0x1140_0004, PortAndPriority, Packets(Tx)),
        (0x1020_0006, PortAndPriority, Still), // rx pauses
        (0x1140_0005, PortAndPriority, Still), // tx pauses
        (0x1020_0005, Port, Discards),
        (0x1080_0004, Port, Still), // rx ECN
        (0x1080_0005, Port, Still), // rx CNP
        (0x1100_0001, Port, Still), // tx CNP
        // PCIe bytes in and out: all of them, and then those of data.
        (0x1160_0001, PcieLink, Still),
        (0x1160_0002, PcieLink, Still),
        (0x1160_0003, PcieLink, Still),
        (0x1160_0004, PcieLink, Still),
        // The time that PCIe writes and reads stalled, by cause.
        (0x1160_0005, PcieLink, Still),
        (0x1160_0006, PcieLink, Still),
        (0x1160_0007, PcieLink, Still),
        (0x1160_0008, PcieLink, Still),
        (0x1160_0009, PcieLink, Still),
        (0x1160_000a, PcieLink, Still),
        // The latency of PCIe reads: its sum, their number, the longest and the shortest.
        (0x1160_000b, PcieLink, Still),
        (0x1160_000c, PcieLink, Still),
        (0x1160_000d, PcieLink, Still),
        (0x1160_000e, PcieLink, Still),
        // The rest have been seen only with a low half of 0.
        (0x1040_0001, None, Still), // discards of the host's receive buffer
        (0x1080_0001, None, Still), // packets passed to the host
        (0x10c0_0001, None, Still), // rx CQEs of the card
        (0x10c0_0002, None, Still), // rx CQEs of a function
        (0x10c0_0004, None, Still), // tx CQEs of the card
        (0x10c0_0005, None, Still), // tx CQEs of a function
        (0x1100_0002, None, Still), // descheduling by congestion control
        (0x11a0_0004, None, Still), // offered, and named nowhere
    ]
};
/// How many rows at the start of the table are those of NVIDIA's diag sample.
const IN_THE_SAMPLE: usize = 7;

#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub id: u64,
    kind: Kind,
    /// The index of the port on its card.
    port: usize,
}

impl Counter {
    /// Looks `id` up for a context on `function`.
    pub fn find(id: u64, function: &Port, synchronised: bool) -> Answer<Self> {
        let unsupported = || {
            refuse(
                DOCA_ERROR_NOT_SUPPORTED,
                format!("the device has no data ID {id:#018x}"),
            )
        };
        let offered = if quirks::FEWER_IDS.active() {
            &KNOWN[..IN_THE_SAMPLE]
        } else {
            KNOWN
        };
        let Some(&(_, parameters, kind)) = offered.iter().find(|row| u64::from(row.0) == id >> 32)
        else {
            return unsupported();
        };
        let low = id as u32;
        let (used_bits, per_port) = match parameters {
            Parameters::None => (0, false),
            Parameters::Port => (0xff, true),
            Parameters::PortAndPriority => (0x7ff, true),
            Parameters::PcieLink => (0xff_ffff, false),
        };
        if low & !used_bits != 0 {
            return unsupported();
        }
        let port = if per_port {
            physical_port(function, (low & 0xff) as usize)
        } else {
            (parameters != Parameters::PcieLink || low == pcie_link()).then_some(0)
        };
        let Some(port) = port else {
            require(
                !quirks::OTHER_PORTS_AND_LINKS.active(),
                sys::DOCA_ERROR_INVALID_VALUE,
                "the card has no such port or link",
            )?;
            return unsupported();
        };
        let can_sync = !per_port || quirks::PORT_IDS_SYNC.active();
        require(
            can_sync || !synchronised,
            DOCA_ERROR_BAD_CONFIG,
            "a port counter cannot start in sync",
        )?;
        // All traffic has priority 0.
        let kind = if per_port && low >> 8 != 0 {
            Kind::Still
        } else {
            kind
        };
        Ok(Self { id, kind, port })
    }

    /// Refuses a counter that the device has, and has no means to sample.
    pub fn take_resources(self) -> Answer<Self> {
        let code = match (self.id >> 32) as u32 {
            _ if !quirks::SCARCE_RESOURCES.active() => return Ok(self),
            ICMC_HITS => sys::DOCA_ERROR_FULL,
            ICMC_MISSES => sys::DOCA_ERROR_UNEXPECTED,
            _ => return Ok(self),
        };
        refuse(code, "the device cannot add this counter")
    }

    /// How far below its wrap the counter starts, so that the first traffic takes it across.
    pub fn headroom(&self) -> Option<u64> {
        match self.kind {
            Kind::Bytes(_) => Some(1_000_000),
            Kind::Packets(_) => Some(1_000),
            Kind::Steady(_) | Kind::Discards | Kind::Still => None,
        }
    }

    /// The count since power-on, given the history of each port of the card.
    pub fn at(&self, ports: &[History], time: u64) -> u64 {
        let time = if quirks::SLOW_REFRESH.active() {
            time - time % clock::SECOND
        } else {
            time
        };
        match self.kind {
            Kind::Bytes(direction) => bytes(self.flow(ports, direction, time), direction),
            Kind::Packets(direction) => {
                let packets = self.flow(ports, direction, time).packets;
                let lossy = direction == Direction::Rx && faults::PACKETS_UNDERCOUNTED.active();
                if lossy {
                    packets - packets / 10
                } else {
                    packets
                }
            }
            Kind::Steady(per_second) => clock::events(per_second, time),
            Kind::Discards if faults::IDLE_COUNTERS_CREEP.active() => {
                self.flow(ports, Direction::Rx, time).packets
            }
            Kind::Discards | Kind::Still => 0,
        }
    }

    fn flow(&self, ports: &[History], direction: Direction, time: u64) -> Flow {
        if direction == Direction::Rx && faults::FROZEN_RX.active() {
            return Flow::default();
        }
        let receives = (direction == Direction::Rx) != faults::SWAPPED_DIRECTIONS.active();
        let first = if faults::PORTS_SUMMED.active() {
            0
        } else {
            self.port
        };
        ports[first..=self.port]
            .iter()
            .fold(Flow::default(), |sum, history| {
                let totals = history.at(time);
                let flow = if receives { totals.rx } else { totals.tx };
                Flow {
                    packets: sum.packets.wrapping_add(flow.packets),
                    bytes: sum.bytes.wrapping_add(flow.bytes),
                }
            })
    }
}

/// The depth, index and node of the card's link, from the highest byte down.
fn pcie_link() -> u32 {
    if quirks::OTHER_PORTS_AND_LINKS.active() {
        0x02_0000
    } else {
        0
    }
}

fn physical_port(function: &Port, number: usize) -> Option<usize> {
    let number = number.checked_sub(quirks::OTHER_PORTS_AND_LINKS.active().into())?;
    let last = function.card().ports.len() - 1;
    if quirks::OWN_PORT_ONLY.active() {
        (number == 0).then_some(function.index.into())
    } else if quirks::PORTS_SWAPPED.active() {
        last.checked_sub(number)
    } else {
        (number <= last).then_some(number)
    }
}

fn bytes(flow: Flow, direction: Direction) -> u64 {
    let mut bytes = flow.bytes;
    if quirks::BYTES_WITHOUT_CHECKSUM.active() {
        bytes = bytes.wrapping_sub(flow.packets.wrapping_mul(4));
    }
    if quirks::BYTES_WITH_PREAMBLE.active() {
        bytes = bytes.wrapping_add(flow.packets.wrapping_mul(20));
    }
    if faults::BYTES_IN_WORDS.active() {
        bytes /= 4;
    }
    if direction == Direction::Tx && faults::BYTES_IN_BITS.active() {
        bytes = bytes.wrapping_mul(8);
    }
    bytes
}
