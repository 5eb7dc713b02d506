//! The PCIe link of a card, as it truly is.

use serde::{Deserialize, Serialize};

use super::quirks;
use crate::abi::Answer;
use crate::card::{Port, Shared, clock, traffic};
use crate::catalogue::conditions;
use crate::reader::{Stimulus, Witness};

pub const MAX_WIDTH: u32 = 16;
pub const MAX_GENERATION: u32 = 5;
pub const MAX_PAYLOAD: u32 = 512;
pub const MAX_READ_REQUEST: u32 = 4096;
pub const BUCKETS: usize = 12;
pub const BUCKET_NS: u32 = 250;
/// The bucket of each read in turn.
const LATENCIES: [usize; 8] = [2, 3, 2, 4, 2, 3, 5, BUCKETS - 1];
/// What the driver read while it loaded.
pub const READS_AT_BOOT: u64 = 5000;

pub static STIMULI: &[Stimulus] = &[
    ("pci_errors", |port, amount| {
        with(port, |link, _| {
            link.errors = link.errors.wrapping_add(amount as u32)
        })
    }),
    ("pci_reads", |port, amount| {
        with(port, |link, _| link.reads = link.reads.wrapping_add(amount))
    }),
];

pub static WITNESSES: &[Witness] = &[
    ("pci_link_width", |_| Ok(width().into())),
    ("pci_link_generation", |_| Ok(generation().into())),
    ("pci_max_link_width", |_| Ok(MAX_WIDTH.into())),
    ("pci_max_link_generation", |_| Ok(MAX_GENERATION.into())),
    ("pci_max_payload", |_| Ok(MAX_PAYLOAD.into())),
    ("pci_max_read_request", |_| Ok(MAX_READ_REQUEST.into())),
    ("pci_rx_errors", |port| Ok(errors(port)?.rx.into())),
    ("pci_tx_errors", |port| Ok(errors(port)?.tx.into())),
    ("pci_crc_error_dllp", |port| Ok(errors(port)?.dllp.into())),
    ("pci_crc_error_tlp", |port| Ok(errors(port)?.tlp.into())),
    ("pci_reads", reads),
];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Link {
    errors: u32,
    reads: u64,
    /// The reads there had been when the histogram was last cleared.
    cleared_reads: u64,
}

impl Shared for Link {
    const NAME: &str = "pci";
}

fn with<R>(port: &Port, change: impl FnOnce(&mut Link, u64) -> R) -> Answer<R> {
    port.card()
        .shared(|link: &mut Link, now| Ok(change(link, now)))
}

pub fn width() -> u32 {
    if quirks::DEGRADED_LINK.active() {
        MAX_WIDTH / 2
    } else {
        MAX_WIDTH
    }
}

pub fn generation() -> u32 {
    if quirks::DEGRADED_LINK.active() {
        MAX_GENERATION - 1
    } else {
        MAX_GENERATION
    }
}

#[derive(Clone, Copy, Default)]
pub struct Errors {
    pub rx: u32,
    pub tx: u32,
    pub dllp: u32,
    pub tlp: u32,
    pub recoveries: u32,
}

/// What the counters held before this run. Two of them are about to wrap.
pub fn old_errors() -> Errors {
    if conditions::QUIET_CARD.active() {
        return Errors::default();
    }
    Errors {
        rx: u32::MAX - 40,
        tx: 7,
        dllp: 3,
        tlp: 11,
        recoveries: u32::MAX - 2,
    }
}

pub fn errors(port: &Port) -> Answer<Errors> {
    let per_second = if quirks::RECOVERING_LINK.active() && !conditions::QUIET_CARD.active() {
        10
    } else {
        0
    };
    let new = with(port, |link, now| {
        link.errors
            .wrapping_add(clock::events(per_second, now) as u32)
    })?;
    let old = old_errors();
    Ok(Errors {
        rx: old.rx.wrapping_add(new),
        recoveries: old.recoveries.wrapping_add(new),
        ..old
    })
}

/// The card fetches each packet that it sends.
pub fn reads(port: &Port) -> Answer<u64> {
    let stimulated = with(port, |link, _| link.reads.wrapping_add(READS_AT_BOOT))?;
    port.card().ports.iter().try_fold(stimulated, |sum, port| {
        Ok(sum.wrapping_add(traffic::totals(port)?.tx.packets))
    })
}

/// The histogram after so many reads in all.
pub fn latency_histogram(port: &Port, reads: u64) -> Answer<Vec<u64>> {
    let clears = quirks::HISTOGRAM_CLEARS.active();
    let cleared = if clears {
        with(port, |link, _| {
            std::mem::replace(&mut link.cleared_reads, reads)
        })?
    } else {
        0
    };
    let mut buckets = vec![0; BUCKETS];
    for (turn, bucket) in (0..).zip(LATENCIES) {
        buckets[bucket] += reads
            .saturating_sub(cleared)
            .saturating_sub(turn)
            .div_ceil(LATENCIES.len() as u64);
    }
    Ok(buckets)
}
