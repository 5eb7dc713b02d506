//! What the kernel and other tools say of a port.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::witness::{output_of, rdma_port, statistics};
use crate::case::pause;
use crate::lab::mlxlink::{self, COUNTERS, OPERATION};
use crate::lab::outside::{Outside, Place};
use crate::steps::reader::advance;
use crate::{Dut, Outcome, Stop};

/// The kernel serves an RDMA device's `hw_counters` from a copy, for 10 ms unless that was changed.
const RDMA_COUNTERS_AGE: Duration = Duration::from_millis(20);

enum Source {
    /// A file, and how to read it.
    Kernel(Option<PathBuf>, fn(&str) -> Option<u64>),
    Mlxlink(&'static str, &'static str),
    Ethtool(&'static str),
}

fn source_of(dut: &Dut, quantity: &str) -> Outcome<Option<Source>> {
    let (lab, port) = (dut.lab(), dut.port()?);
    let number = |text: &str| text.parse().ok();
    let net = |file| {
        let path = |name| format!("/sys/class/net/{name}/{file}").into();
        Source::Kernel(lab.interface().map(path), number)
    };
    let pci = |file, read| Source::Kernel(Some(port.sysfs().join(file)), read);
    Ok(Some(match quantity {
        "link_up" => net("carrier"),
        "link_speed_mbps" => net("speed"),
        "link_lanes" => Source::Mlxlink(OPERATION, "Width"),
        "phy_link_down" => Source::Mlxlink(COUNTERS, "Link Down Counter"),
        "phy_effective_errors" => Source::Mlxlink(COUNTERS, "Effective Physical Errors"),
        "phy_raw_errors_of_all_lanes" => Source::Mlxlink(COUNTERS, "Raw Physical Errors Per Lane"),
        "pci_link_width" => pci("current_link_width", number),
        "pci_max_link_width" => pci("max_link_width", number),
        "pci_link_generation" => pci("current_link_speed", generation),
        "pci_max_link_generation" => pci("max_link_speed", generation),
        "pci_rx_errors" => Source::Ethtool("rx_pci_signal_integrity"),
        "pci_tx_errors" => Source::Ethtool("tx_pci_signal_integrity"),
        "retransmissions" => {
            pause(RDMA_COUNTERS_AGE)?;
            let path = |name| rdma_port(name).join("hw_counters/roce_adp_retrans");
            Source::Kernel(lab.rdma_device().map(path), number)
        }
        _ => return Ok(None),
    }))
}

/// What [`read_elsewhere`] asks for this quantity.
pub(crate) fn tool_for(dut: &Dut, quantity: &str) -> String {
    match source_of(dut, quantity) {
        Ok(Some(Source::Kernel(Some(file), _))) => file.display().to_string(),
        Ok(Some(Source::Mlxlink(_, label))) => format!("mlxlink's {label}"),
        Ok(Some(Source::Ethtool(name))) => format!("ethtool's {name}"),
        _ => "another tool".into(),
    }
}

/// A quantity of the port under test from a tool other than DOCA, or else why there is none.
///
/// The manual's page on the readers lists the names.
pub fn read_elsewhere(dut: &Dut, quantity: &str) -> Outcome<Result<u64, String>> {
    Ok(match source_of(dut, quantity)? {
        None => Err(format!("no tool reads {quantity}")),
        Some(Source::Kernel(None, _)) => Err("DOCA names no such device for the port".into()),
        Some(Source::Kernel(Some(file), read)) => {
            let value = dut.kernel_text(&file)?.as_deref().and_then(read);
            value.ok_or_else(|| format!("{} does not give it", file.display()))
        }
        Some(Source::Mlxlink(section, label)) => {
            let started = Instant::now();
            let report = mlxlink::report(&dut.outside()?, dut.port()?, false);
            // It takes seconds, which are not the library's.
            dut.extend_deadline(started.elapsed());
            report.and_then(|report| {
                let number = mlxlink::number(&report, section, label);
                number.ok_or_else(|| format!("mlxlink shows no {label}"))
            })
        }
        Some(Source::Ethtool(name)) => ethtool(dut, &dut.outside()?).and_then(|all| {
            let count = all.get(name).copied();
            count.ok_or_else(|| format!("`ethtool -S` shows no {name}"))
        }),
    })
}

/// The statistics of the port's interface.
pub(crate) fn ethtool(dut: &Dut, outside: &Outside) -> Result<BTreeMap<String, u64>, String> {
    let interface = dut.lab().interface().unwrap_or_default();
    let text = output_of(outside, &Place::Here.runs(["ethtool", "-S", interface]))?;
    Ok(statistics(&text)
        .into_iter()
        .map(|(name, count)| (name.into(), count))
        .collect())
}

/// Two reads of DOCA's, and how far another tool saw a count rise between them.
#[non_exhaustive]
pub struct Rise<T> {
    pub before: T,
    pub after: T,
    /// The least and the most, since no two reads happen at once. Or else why no tool can tell.
    pub witnessed: Result<RangeInclusive<u64>, String>,
}

impl<T> Rise<T> {
    /// `quantity` is one of [`read_elsewhere`], with so many `bits`.
    pub fn across(
        dut: &Dut,
        (quantity, bits): (&str, u32),
        mut read: impl FnMut() -> Outcome<T>,
        act: impl FnOnce() -> Outcome,
    ) -> Outcome<Self> {
        let witness = || read_elsewhere(dut, quantity);
        let (first, before, second) = (witness()?, read()?, witness()?);
        act()?;
        let (third, after, last) = (witness()?, read()?, witness()?);
        let witnessed = (|| Ok(advance(second?, third?, bits)..=advance(first?, last?, bits)))();
        let fell = |rise: &RangeInclusive<u64>| rise.is_empty() || rise.end() >> (bits - 1) != 0;
        if witnessed.as_ref().is_ok_and(fell) {
            return Err(Stop::inconclusive("another program cleared the counters"));
        }
        Ok(Self {
            before,
            after,
            witnessed,
        })
    }
}

/// From sysfs's `16.0 GT/s PCIe`.
pub(crate) fn generation(speed: &str) -> Option<u64> {
    let rate: f64 = speed.split_whitespace().next()?.parse().ok()?;
    let rates = [2.5, 5.0, 8.0, 16.0, 32.0, 64.0];
    (1..)
        .zip(rates)
        .find_map(|(generation, known)| (known == rate).then_some(generation))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_rates_become_generations() {
        let speeds = ["2.5 GT/s PCIe", "16 GT/s", "32.0 GT/s PCIe", "Unknown"];
        assert_eq!(speeds.map(generation), [Some(1), Some(4), Some(5), None]);
    }
}
