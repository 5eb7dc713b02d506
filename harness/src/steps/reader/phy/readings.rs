//! The PHY structs as named values.

use doca_hil_ffi::Record;

use crate::steps::load::Quantity;
use crate::steps::reader::Reading;
use crate::steps::reader::fields::{error_rate, expect_at_most, optional};
use crate::{Dut, Outcome};

const MOST_LANES: u64 = 8;
const MOST_BINS: u64 = 16;
/// No counter can outrun the bits of the fastest link that DOCA knows.
const BITS_PER_SECOND: f64 = 1.6e12;
const ERROR_COUNTERS: [&str; 2] = [
    "effective_errors.effective_errors_counter",
    "corrected_bits",
];
const LINK_EVENTS: [&str; 2] = ["link_down_counter", "link_down_recovery_counter"];
/// Where 3.6 keeps the link's events. Only that release's headers give its offset.
const LINK_INFO: &str = "link_info.";

pub(super) fn is(dut: &Dut, record: &Record, path: &str, enumerator: &str) -> Outcome<bool> {
    let value = dut
        .layouts()?
        .enum_value(&format!("DOCA_TELEMETRY_PHY_{enumerator}"))?;
    Ok(record.view().signed(path)? == value)
}

pub fn is_ethernet(dut: &Dut, record: &Record) -> Outcome<bool> {
    is(dut, record, "active_protocol", "PROTOCOL_ETH")
}

pub fn is_up(dut: &Dut, operation: &Record) -> Outcome<bool> {
    is(dut, operation, "state", "STATE_ACTIVE")
}

/// The rate of an Ethernet link, from the name of its speed, such as `…_SPEED_200G`.
pub fn speed_mbps(dut: &Dut, operation: &Record) -> Outcome<Option<u64>> {
    let speed = operation
        .view()
        .signed("link_speed_active.link_speed_eth")?;
    let name = dut
        .layouts()?
        .enumerator("doca_telemetry_phy_eth_link_speed", speed);
    Ok(name.and_then(|name| {
        let rate = name.split_once("_SPEED_")?.1.split('_').next()?;
        let gigabits = || {
            Some(
                rate.strip_suffix('G')?
                    .parse::<u64>()
                    .ok()?
                    .saturating_mul(1000),
            )
        };
        gigabits().or_else(|| rate.strip_suffix('M')?.parse().ok())
    }))
}

/// Turns successive counter-and-BER structs into readings, and notices when someone clears them.
#[derive(Default)]
pub struct Counters {
    age_ms: u64,
    clears: u32,
}

impl Counters {
    pub fn reading(&mut self, dut: &Dut, record: &Record) -> Outcome<Reading> {
        let mut reading = Reading::default();
        let age_ms = record.get("time_since_last_clear")?;
        self.clears += u32::from(age_ms < self.age_ms);
        self.age_ms = age_ms;
        let lanes = expect_at_most(record, "number_of_lanes", MOST_LANES)?;
        reading
            .premise("the number of clears", self.clears)
            .premise("the number of lanes", lanes);

        let is_ethernet = is_ethernet(dut, record)?;
        for (name, path, bits, per_second) in optional_counters(is_ethernet, lanes) {
            if let Some(count) = optional(record, &path)? {
                reading.counter(name, count, bits, per_second);
            }
        }
        let mut rates = vec![
            "raw_errors.raw_ber".to_owned(),
            "effective_errors.effective_ber".into(),
        ];
        rates.extend((0..lanes).map(|lane| format!("raw_errors.raw_ber_per_lane[{lane}]")));
        rates.extend((!is_ethernet).then(|| "symbol_errors.symbol_ber".into()));
        for path in rates {
            let part = |part| record.get(&format!("{path}.{part}"));
            let rate = error_rate(part("ber_coef")?, part("ber_magnitude")?);
            reading.gauge(path, rate, 0.0..=1.0);
        }
        Ok(reading)
    }
}

/// The name, the field, the width and the greatest rate of each counter. A release may lack any.
fn optional_counters(is_ethernet: bool, lanes: u64) -> Vec<(String, String, u32, f64)> {
    let mut errors: Vec<String> = ERROR_COUNTERS.map(String::from).into();
    errors.extend((0..lanes).map(|lane| format!("raw_errors.raw_errors_per_lane[{lane}]")));
    let mut counters = Vec::new();
    if is_ethernet {
        counters.extend(Quantity::ALL.map(|quantity| {
            let path = format!("ethernet_counter_info.{quantity}");
            (quantity.to_string(), path, 64, BITS_PER_SECOND / 8.0)
        }));
    } else {
        errors.push("symbol_errors.symbol_errors_counter".into());
    }
    counters.extend(
        errors
            .into_iter()
            .map(|path| (path.clone(), path, 64, BITS_PER_SECOND)),
    );
    for within in ["", LINK_INFO] {
        counters.extend(LINK_EVENTS.map(|name| (name.into(), format!("{within}{name}"), 32, 1e3)));
    }
    counters
}

pub fn histogram_reading(record: &Record) -> Outcome<Reading> {
    let mut reading = Reading::default();
    for bin in 0..expect_at_most(record, "num_of_bins", MOST_BINS)? {
        let high = record.get(&format!("bin_range[{bin}].high_val"))?;
        let low = expect_at_most(record, &format!("bin_range[{bin}].low_val"), high)?;
        let count = record.get(&format!("bin_errors[{bin}]"))?;
        reading.constant(
            format!("the range of FEC bin {bin}"),
            format!("{low} to {high}"),
        );
        reading.counter(format!("FEC bin {bin}"), count, 64, BITS_PER_SECOND);
    }
    Ok(reading)
}

#[cfg(test)]
mod tests {
    use doca_hil_ffi::{Layouts, Release};
    use rstest::rstest;

    use super::*;

    /// A run passes over a field that it does not find, so it would never show a typo.
    #[rstest]
    fn each_optional_field_is_in_a_known_layout(#[values(true, false)] is_ethernet: bool) {
        let known = [4, 6].map(|minor| Layouts::built_in(Release::new(3, minor, 0)).unwrap());
        for (_, path, bits, _) in optional_counters(is_ethernet, MOST_LANES) {
            let path = path.trim_start_matches(LINK_INFO);
            let size = known.iter().find_map(|layouts| {
                let layout = layouts.layout("doca_telemetry_phy_counter_and_ber_info");
                Some(layout.unwrap().locate(path).ok()?.field.size)
            });
            assert_eq!(size, Some(bits as usize / 8), "{path}");
        }
    }
}
