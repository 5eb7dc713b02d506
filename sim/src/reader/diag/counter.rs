//! Data IDs, and what each of them counts.

use doca_hil_ffi::sys::{DOCA_ERROR_BAD_CONFIG, DOCA_ERROR_NOT_SUPPORTED};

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
    /// The card's own housekeeping, which goes on with no traffic.
    Steady {
        per_second: u64,
    },
    /// Received packets that found no buffer. A simulated port always has one.
    Discards,
    /// Pauses, congestion marks and stalls, of which a simulated link has none.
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

/// By the high half of the ID.
const KNOWN: &[(u32, Parameters, Kind)] = &[
    (0x1020_0001, Parameters::Port, Kind::Bytes(Direction::Rx)),
    (0x1020_0003, Parameters::Port, Kind::Packets(Direction::Rx)),
    (0x1140_0001, Parameters::Port, Kind::Bytes(Direction::Tx)),
    (0x1140_0003, Parameters::Port, Kind::Packets(Direction::Tx)),
    (
        0x1180_0001,
        Parameters::None,
        Kind::Steady { per_second: 2000 },
    ), // ICMC requests
    (
        0x1180_0002,
        Parameters::None,
        Kind::Steady { per_second: 1900 },
    ), // hits
    (
        0x1180_0003,
        Parameters::None,
        Kind::Steady { per_second: 100 },
    ), // misses
    (
        0x1020_0002,
        Parameters::PortAndPriority,
        Kind::Bytes(Direction::Rx),
    ),
    (
        0x1020_0004,
        Parameters::PortAndPriority,
        Kind::Packets(Direction::Rx),
    ),
    (
        0x1140_0002,
        Parameters::PortAndPriority,
        Kind::Bytes(Direction::Tx),
    ),
    (
        0x1140_0004,
        Parameters::PortAndPriority,
        Kind::Packets(Direction::Tx),
    ),
    (0x1020_0006, Parameters::PortAndPriority, Kind::Still), // rx pauses
    (0x1140_0005, Parameters::PortAndPriority, Kind::Still), // tx pauses
    (0x1020_0005, Parameters::Port, Kind::Discards),
    (0x1080_0004, Parameters::Port, Kind::Still), // rx ECN
    (0x1080_0005, Parameters::Port, Kind::Still), // rx CNP
    (0x1100_0001, Parameters::Port, Kind::Still), // tx CNP
    (0x1160_0006, Parameters::PcieLink, Kind::Still), // write stalls
];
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
        let port = if per_port {
            physical_port(function, (low & 0xff) as usize)
        } else {
            Some(0)
        };
        let Some(port) = port.filter(|_| low & !used_bits == 0) else {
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

    /// How far below its wrap the counter starts, so that the first traffic takes it across.
    pub fn headroom(&self) -> Option<u64> {
        match self.kind {
            Kind::Bytes(_) => Some(1_000_000),
            Kind::Packets(_) => Some(1_000),
            Kind::Steady { .. } | Kind::Discards | Kind::Still => None,
        }
    }

    /// The count since power-on, given the history of each port of the card.
    pub fn at(&self, ports: &[History], time: u64) -> u64 {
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
            Kind::Steady { per_second } => clock::events(per_second, time),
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

fn physical_port(function: &Port, number: usize) -> Option<usize> {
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
