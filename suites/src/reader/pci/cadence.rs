//! How the values evolve over many reads.

use doca_hil_harness::ffi::reader::Fill;
use doca_hil_harness::load::{STIMULI, second_reading, stimulate};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::pci::{self, COUNTERS, PciReader};
use doca_hil_harness::reader::{Cadence, advance, allowing_for_refresh};

/// Every read of the counters succeeds, and no counter falls except by wrapping.
#[case(
    clause = "PCI-CADENCE-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [COUNTERS, Need::Alone],
    catches = ["pci-counters-step-back", "pci-read-driver-error"],
)]
fn counters_never_fall(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let cadence = Cadence {
        reads: 200,
        ..Cadence::of("pci.perf_counters_1")
    };
    reader.links.iter().try_for_each(|link| {
        let run = cadence.expect_consistent_reads(dut, |turn| {
            pci::counters_reading(
                &reader,
                &turn.call(|| reader.pci.read_perf_counters_1(link, Fill::Usual))?,
            )
        });
        run.map(drop).map_err(|stop| stop.during(link))
    })
}

/// Link recoveries show in their own counter, across its wrap, and not in its neighbour.
#[case(
    clause = "PCI-CADENCE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [COUNTERS, STIMULI],
    catches = ["pci-frozen-errors", "pci-errors-swapped"],
)]
fn link_errors_are_counted(dut: &Dut) -> Outcome {
    const ERRORS: u64 = 1000;
    let reader = PciReader::start(dut)?;
    let truth = || -> Outcome<u64> { Ok(second_reading(dut, "pci_rx_errors")?.unwrap_or(0)) };
    let counted = allowing_for_refresh(dut, |refresh| {
        let read = || {
            refresh.wait()?;
            expect(reader.pci.read_perf_counters_1(reader.link(), Fill::Usual)).succeeds()
        };
        let (first, before) = (truth()?, read()?);
        stimulate(dut, "pci_errors", ERRORS)?;
        let (after, last) = (read()?, truth()?);
        let rise = |path| -> Outcome<u64> { Ok(advance(before.get(path)?, after.get(path)?, 32)) };
        let (counted, most) = (rise("rx_errors")?, advance(first, last, 32));
        expect_that((ERRORS..=most).contains(&counted), || {
            Stop::broken("rx_errors did not count the errors")
                .values(format!("{ERRORS} to {most}"), counted)
        })?;
        expect_eq("the rise of tx_errors", rise("tx_errors")?, 0)
    });
    reader.if_link_is_the_ports(dut, counted)
}
