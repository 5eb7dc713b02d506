//! The PCI structs with their rules, what must hold between the reads, and their soak.

use doca_hil_ffi::reader::Fill;
use doca_hil_reports::Side;

use super::{Feature, GATED_FIELDS, Link, PciReader, buckets, counters_reading};
use crate::steps::load::Stimulus;
use crate::steps::reader::Reading;
use crate::steps::reader::fields::{Struct, rules};
use crate::steps::reader::soak::{Mover, expect_reads_to_last};
use crate::steps::soak::Soak;
use crate::{Dut, Outcome, expect};

/// The port's address differs between machines, and a snapshot must not.
fn name_of(link: &Link) -> String {
    match link {
        Link::Triple { .. } => link.to_string(),
        _ => "the port's link".into(),
    }
}

impl PciReader {
    /// Each struct that the device has, of each link.
    pub fn structs(&self, dut: &Dut) -> Vec<Struct<'_>> {
        let lacking = GATED_FIELDS.iter().filter(|it| !self.has(it.1));
        let meaningless =
            Vec::from_iter(lacking.flat_map(|it| it.2).map(|path| format!(".{path}$")));
        let mut structs = Vec::new();
        for (index, link) in self.links.iter().enumerate() {
            for (feature, rules) in [
                (Feature::Management, &rules::PCI_MANAGEMENT),
                (Feature::Counters, &rules::PCI_COUNTERS),
            ] {
                let read = move |fill| match feature {
                    Feature::Management => {
                        expect(self.pci.read_management_info(link, fill)).succeeds()
                    }
                    _ => expect(self.pci.read_perf_counters_1(link, fill)).succeeds(),
                };
                let mut one = Struct::new(format!("{}:", name_of(link)), rules, read);
                (one.link, one.meaningless) = (Some(link), meaningless.clone());
                // The last is the port's address, where the release takes one.
                one.is_the_kernels =
                    index + 1 == self.links.len() && dut.setup.platform.side() == Side::Host;
                structs.extend(self.has(feature).then_some(one));
            }
        }
        structs
    }

    /// Records the histogram's dimensions, and whether the port's address reads as a triple does.
    pub fn observe_relations(&self, dut: &Dut) -> Outcome {
        for link in self.links.iter().filter(|_| self.has(Feature::Latency)) {
            let (count, width_ns) =
                expect(self.pci.get_latency_histogram_dimensions(link)).succeeds()?;
            dut.observe_constant(
                format_args!("{}: latency buckets", name_of(link)),
                format_args!("{count} of {width_ns} ns"),
            );
        }
        let Some((address, triples)) = self
            .links
            .split_last()
            .filter(|it| !matches!(it.0, Link::Triple { .. }))
        else {
            return Ok(());
        };
        if self.has(Feature::Management) {
            let own = expect(self.pci.read_management_info(address, Fill::Usual))
                .succeeds()?
                .get("bdf0")?;
            dut.observe_whether(
                "the high byte of bdf0 is the port's bus",
                dut.port()?
                    .to_string()
                    .contains(&format!(":{:02x}:", own >> 8)),
            );
        }
        for feature in [Feature::Management, Feature::Counters, Feature::Latency] {
            for triple in triples.iter().filter(|_| self.has(feature)) {
                let name = format!("the port's link and {triple} have the same {feature:?}");
                dut.observe_whether(name, self.read_alike(feature, address, triple)?);
            }
        }
        Ok(())
    }

    /// Whether, at one of a few tries, each value of `link` lies between two of `other`.
    fn read_alike(&self, feature: Feature, link: &Link, other: &Link) -> Outcome<bool> {
        let read = |link| -> Outcome<Vec<u64>> {
            let record = match feature {
                Feature::Management => self.pci.read_management_info(link, Fill::Usual),
                Feature::Counters => self.pci.read_perf_counters_1(link, Fill::Usual),
                _ => {
                    return expect(self.pci.read_latency_histogram(link, buckets(self, link)?))
                        .succeeds();
                }
            };
            let record = expect(record).succeeds()?;
            Ok(record
                .layout()
                .fields
                .iter()
                .map(|it| record.get(&it.path).unwrap_or_default())
                .collect())
        };
        for _ in 0..5 {
            let (before, own, after) = (read(other)?, read(link)?, read(other)?);
            let mut values = own.iter().zip(before).zip(after);
            if values
                .all(|((own, before), after)| (before.min(after)..=before.max(after)).contains(own))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Soaks each read that the device has, on each link.
    pub fn expect_to_last(&self, soak: Soak) -> Outcome {
        let names = Vec::from_iter(
            self.links
                .iter()
                .map(|link| ["link errors", "latency"].map(|it| format!("{it} of {link}"))),
        );
        let families = names.iter().flat_map(|[errors, latency]| {
            [
                (errors.as_str(), Mover::Stimulus(Stimulus::PcieErrors)),
                (latency.as_str(), Mover::Traffic),
            ]
        });
        let (mut earlier, mut clears) = (Vec::new(), false);
        expect_reads_to_last(soak, "pci", &Vec::from_iter(families), |turn| {
            let mut reading = Reading::default();
            let mut gauge = |name: &str, value: f64| _ = reading.gauge(name, value, 0.0..=f64::MAX);
            let (mut counters, mut sums) = (Reading::default(), Vec::new());
            for (link, [errors, _]) in self.links.iter().zip(&names) {
                if self.has(Feature::Management) {
                    turn.call(|| self.pci.read_management_info(link, Fill::Usual))?;
                }
                if self.has(Feature::Counters) {
                    let record = turn.call(|| self.pci.read_perf_counters_1(link, Fill::Usual))?;
                    gauge(
                        errors,
                        (record.get("rx_errors")? + record.get("tx_errors")?) as f64,
                    );
                    counters = counters_reading(self, &record)?;
                }
                if self.has(Feature::Latency) {
                    let count = buckets(self, link)?;
                    let histogram = turn.call(|| self.pci.read_latency_histogram(link, count))?;
                    sums.push(histogram.into_iter().map(|it| it as f64).sum::<f64>());
                }
            }
            // If a read clears the histogram, one link's read may take the counts of another that shares it.
            clears |= sums.iter().zip(&earlier).any(|(now, before)| now < before);
            for ([_, latency], own) in names.iter().zip(&sums) {
                gauge(latency, if clears { sums.iter().sum() } else { *own });
            }
            earlier = sums;
            reading.add(counters);
            Ok(reading)
        })
    }
}
