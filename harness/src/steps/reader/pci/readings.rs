//! The PCI structs as named values.

use doca_hil_ffi::Record;

use super::{Feature, Link, PciReader};
use crate::steps::reader::Reading;
use crate::steps::reader::fields::error_rate;
use crate::{Outcome, Stop, expect, expect_that};

/// Link recoveries and stalls each take microseconds; packets and corrected flits far less.
const SLOW: f64 = 1e7;
const FAST: f64 = 1e9;

/// The fields of the management info that are 0 or 1.
pub const FLAGS: [&str; 10] = [
    "precode_sup",
    "precode_active",
    "flit_sup",
    "flit_active",
    "correctable_error_detected",
    "non_fatal_error_detected",
    "fatal_error_detected",
    "unsupported_request_detected",
    "aux_power_detected",
    "transaction_pending",
];

/// The read, a sub-capability of it, and the fields that read 0 without that.
pub const GATED_FIELDS: [(Feature, Feature, &[&str]); 6] = [
    (
        Feature::Management,
        Feature::Power,
        &["pwr_status", "pci_power"],
    ),
    (
        Feature::Management,
        Feature::PeerSpeed,
        &["link_peer_max_speed"],
    ),
    (
        Feature::Counters,
        Feature::TxOverflow,
        &["tx_overflow_buffer_pkt", "tx_overflow_buffer_marked_pkt"],
    ),
    (
        Feature::Counters,
        Feature::Stalls,
        &[
            "outbound_stalled_reads",
            "outbound_stalled_writes",
            "outbound_stalled_reads_events",
            "outbound_stalled_writes_events",
        ],
    ),
    (
        Feature::Counters,
        Feature::FecErrors,
        &[
            "fec_correctable_error_counter",
            "fec_uncorrectable_error_counter",
        ],
    ),
    (
        Feature::Counters,
        Feature::FirstBer,
        &["fber_magnitude", "fber_coef"],
    ),
];

/// Each counter, with the capability that it needs, its width and its greatest rate.
const COUNTERS: [(&str, Feature, u32, f64); 11] = [
    ("tx_overflow_buffer_pkt", Feature::TxOverflow, 64, FAST),
    (
        "tx_overflow_buffer_marked_pkt",
        Feature::TxOverflow,
        64,
        FAST,
    ),
    ("rx_errors", Feature::Counters, 32, SLOW),
    ("tx_errors", Feature::Counters, 32, SLOW),
    ("crc_error_dllp", Feature::Counters, 32, SLOW),
    ("crc_error_tlp", Feature::Counters, 32, SLOW),
    ("l0_to_recovery", Feature::Counters, 32, SLOW),
    ("outbound_stalled_reads_events", Feature::Stalls, 32, SLOW),
    ("outbound_stalled_writes_events", Feature::Stalls, 32, SLOW),
    (
        "fec_correctable_error_counter",
        Feature::FecErrors,
        32,
        FAST,
    ),
    (
        "fec_uncorrectable_error_counter",
        Feature::FecErrors,
        32,
        SLOW,
    ),
];
const PERCENTAGES: [&str; 2] = ["outbound_stalled_reads", "outbound_stalled_writes"];
const RATES: [(&str, &str, Feature); 2] = [
    (
        "effective_ber_coef",
        "effective_ber_magnitude",
        Feature::Counters,
    ),
    ("fber_coef", "fber_magnitude", Feature::FirstBer),
];

/// Every field of the counters' struct.
pub fn counter_fields() -> Vec<&'static str> {
    let rates = RATES
        .into_iter()
        .flat_map(|(coefficient, magnitude, _)| [coefficient, magnitude]);
    COUNTERS
        .map(|counter| counter.0)
        .into_iter()
        .chain(PERCENTAGES)
        .chain(rates)
        .collect()
}

/// A field whose capability is missing means nothing, and is left out. One that the layout lacks
/// blocks the case.
pub fn counters_reading(reader: &PciReader, record: &Record) -> Outcome<Reading> {
    let mut reading = Reading::default();
    for (path, _, bits, per_second) in COUNTERS.into_iter().filter(|counter| reader.has(counter.1))
    {
        reading.counter(path, record.get(path)?, bits, per_second);
    }
    for path in PERCENTAGES
        .into_iter()
        .filter(|_| reader.has(Feature::Stalls))
    {
        reading.gauge(path, record.get(path)? as f64, 0.0..=100.0);
    }
    for (coefficient, magnitude, _) in RATES.into_iter().filter(|rate| reader.has(rate.2)) {
        let rate = error_rate(record.get(coefficient)?, record.get(magnitude)?);
        reading.gauge(coefficient.trim_end_matches("_coef"), rate, 0.0..=1.0);
    }
    Ok(reading)
}

/// Expects usable dimensions of the latency histogram, and gives the number of buckets.
pub fn buckets(reader: &PciReader, link: &Link) -> Outcome<u16> {
    let (count, width_ns) = expect(reader.pci.get_latency_histogram_dimensions(link)).succeeds()?;
    let buckets = u16::try_from(count).unwrap_or(0);
    expect_that(buckets > 0 && width_ns > 0, || {
        Stop::broken("the latency histogram has no usable dimensions").values(
            "1 to 65535 buckets of some width",
            format!("{count} of {width_ns} ns"),
        )
    })?;
    Ok(buckets)
}
