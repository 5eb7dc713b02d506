//! The counters while traffic flows.

use doca_hil_harness::ffi::reader::Fill;
use doca_hil_harness::load::{TRAFFIC, Traffic};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::Cadence;
use doca_hil_harness::reader::pci::{self, COUNTERS, HOST_SIDE, LATENCY, PciReader};
use doca_hil_harness::wait_until;

/// Under load every read of the counters succeeds and gives lawful values.
#[case(
    clause = "PCI-LOAD-001",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [COUNTERS, TRAFFIC, Need::Alone],
    catches = ["reader-fails-under-load"],
)]
fn cadence_holds(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let cadence = Cadence {
        reads: 200,
        ..Cadence::of("pci.perf_counters_1")
    };
    cadence.expect_consistent_reads_under_load(dut, |turn| {
        let counters = turn.call(|| reader.pci.read_perf_counters_1(reader.link(), Fill::Usual))?;
        pci::counters_reading(&reader, &counters)
    })
}

/// The card fetches what it sends over PCIe, so traffic changes the latency histogram of some link.
///
/// No source says whether a read clears it, so any change will do.
#[case(
    clause = "PCI-LOAD-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [LATENCY, TRAFFIC, HOST_SIDE],
    catches = ["pci-frozen-histogram"],
)]
fn traffic_shows_in_the_latency_histogram(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let histograms = || -> Outcome<Vec<_>> {
        let read = |link| {
            expect(
                reader
                    .pci
                    .read_latency_histogram(link, pci::buckets(&reader, link)?),
            )
            .succeeds()
        };
        reader.links.iter().map(read).collect()
    };
    // The first read may clear what came before.
    histograms()?;
    let idle = histograms()?;
    let traffic = Traffic::start(dut)?;
    let changed = wait_until(dut.delivery_deadline(), || {
        Ok((histograms()? != idle).then_some(()))
    })?;
    traffic.stop()?;
    for (number, (idle, now)) in (1..).zip(idle.iter().zip(histograms()?)) {
        // One that a read clears may be empty again, unlike one that stands still.
        let is_stuck = *idle == now && now.iter().any(|count| *count > 0);
        dut.observe_whether(
            format_args!("the histogram of link {number} moves"),
            !is_stuck,
        );
    }
    let moved = expect_that(changed.is_some(), || {
        Stop::broken("the latency histogram stood still under traffic")
            .next_step("check that `pcie_link` in the rig lists the link that carries the traffic")
    });
    reader.if_link_is_the_ports(dut, moved)?;
    dut.counters_moved();
    Ok(())
}
