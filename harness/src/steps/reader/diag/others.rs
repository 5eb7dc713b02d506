//! The data IDs that count no traffic. No source gives their widths or zero points, so what they
//! show is only recorded.

use std::collections::BTreeMap;
use std::time::Duration;

use super::ids::{self, DOCUMENTED, Id};
use super::{Config, sample};
use crate::{Dut, Outcome};

/// Those beyond [`DOCUMENTED`] that have been reported of a BlueField-3, by their high half. The names are ours.
const REPORTED: [(&str, u32); 21] = [
    ("pcie_inbound_bytes", 0x1160_0001),
    ("pcie_outbound_bytes", 0x1160_0002),
    ("pcie_inbound_data_bytes", 0x1160_0003),
    ("pcie_outbound_data_bytes", 0x1160_0004),
    ("pcie_stall_time_5", 0x1160_0005),
    ("pcie_stall_time_7", 0x1160_0007),
    ("pcie_stall_time_8", 0x1160_0008),
    ("pcie_stall_time_9", 0x1160_0009),
    ("pcie_stall_time_10", 0x1160_000a),
    ("pcie_read_latency_sum", 0x1160_000b),
    ("pcie_reads", 0x1160_000c),
    ("pcie_longest_read", 0x1160_000d),
    ("pcie_shortest_read", 0x1160_000e),
    ("host_buffer_discards", 0x1040_0001),
    ("packets_to_the_host", 0x1080_0001),
    ("card_rx_cqes", 0x10c0_0001),
    ("function_rx_cqes", 0x10c0_0002),
    ("card_tx_cqes", 0x10c0_0004),
    ("function_tx_cqes", 0x10c0_0005),
    ("congestion_deschedulings", 0x1100_0002),
    ("unnamed_11a00004", 0x11a0_0004),
];
/// Each first one counts a part of what the second does.
const PARTS: [(&str, &str); 6] = [
    ("icmc_hits", "icmc_requests"),
    ("icmc_misses", "icmc_requests"),
    ("pcie_inbound_data_bytes", "pcie_inbound_bytes"),
    ("pcie_outbound_data_bytes", "pcie_outbound_bytes"),
    ("function_rx_cqes", "card_rx_cqes"),
    ("function_tx_cqes", "card_tx_cqes"),
];
/// These two are no counts, and nothing is known of the third.
const MAY_FALL: [&str; 3] = [
    "pcie_longest_read",
    "pcie_shortest_read",
    "unnamed_11a00004",
];
const WATCH: Duration = Duration::from_millis(50);

/// Records which of them the device offers, and each that falls, runs too fast, holds what looks
/// like a marker, or exceeds the count that it is a part of.
pub fn observe_other_ids(dut: &Dut) -> Outcome {
    let reported = REPORTED.map(|(name, high)| (name, Id(u64::from(high) << 32)));
    let documented = DOCUMENTED
        .into_iter()
        .filter(|it| it.1.quantity().is_none());
    let (config, all) = (
        Config::without_ids(dut)?,
        Vec::from_iter(documented.chain(reported)),
    );
    let (mut waiting, mut rises) = (Vec::from_iter(all.iter().map(|it| it.1)), BTreeMap::new());
    // A device may take too few IDs for all at once.
    while let ids @ [_, ..] = &offered(dut, &config, &waiting)?[..] {
        waiting.retain(|it| !ids.contains(it));
        let stream = sample(
            dut,
            &Config {
                ids: ids.into(),
                ..config.clone()
            },
            |sampler| {
                sampler.read_for(WATCH)?;
                sampler.expect_samples(2)?;
                Ok(sampler.take_stream())
            },
        )?;
        for &(name, id) in all.iter().filter(|it| ids.contains(&it.1)) {
            let rate = stream.rise_per_second(id).unwrap_or_default();
            // Nanoseconds of stalls pass no faster than time, and the rest no faster than any link's bytes.
            let fastest = if name.contains("stall_time") {
                2e9
            } else {
                2e11
            };
            if !MAY_FALL.contains(&name)
                && !(0.0..=fastest).contains(&rate)
                && !name.contains("latency")
            {
                dut.observe_loss(
                    format_args!("{name} rises by 0 to {fastest:e} a second"),
                    "no",
                );
            }
            if stream.values_of(id).any(|it| it >> 56 == 0x7f) {
                dut.observe_loss(name, "is just under 2^63");
            }
            rises.insert(name, (rate, ids[0]));
        }
    }
    for (name, _) in reported {
        dut.capability(
            format!("diag.id.{name}"),
            if rises.contains_key(name) {
                "yes"
            } else {
                "no"
            },
        );
    }
    for (part, whole) in PARTS {
        // Only rates of one stream compare, and its counters are not read at the same instant.
        let pair = rises
            .get(part)
            .zip(rises.get(whole))
            .filter(|(one, other)| one.1 == other.1);
        if pair.is_some_and(|(part, whole)| part.0 > 1.5 * whole.0 + 1000.0) {
            dut.observe_loss(format_args!("{part} is a part of {whole}"), "no");
        }
    }
    Ok(())
}

/// An ID that the device lacks may be refused with any code.
fn offered(dut: &Dut, config: &Config, wanted: &[Id]) -> Outcome<Vec<Id>> {
    match ids::offered(dut, config, wanted.iter().copied()) {
        Err(stop) if stop.is_a_refusal() => Ok(Vec::new()),
        offered => offered,
    }
}
