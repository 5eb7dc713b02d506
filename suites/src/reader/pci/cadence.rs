//! How the values evolve over many reads.

use std::time::Duration;

use doca_hil_harness::ffi::reader::Fill;
use doca_hil_harness::load::{PCIE_ERRORS, Rise, Stimulus};
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::fields::no_witness;
use doca_hil_harness::reader::pci::{self, COUNTERS, PCI, PciReader};
use doca_hil_harness::reader::{Cadence, advance, allowing_for_refresh};
use doca_hil_harness::soak::Soak;
use doca_hil_harness::wait_until;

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

/// Link recoveries show in the counter of their direction as the kernel counts them, also across its wrap.
#[case(
    clause = "PCI-CADENCE-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [COUNTERS, PCIE_ERRORS],
    catches = ["pci-frozen-errors", "pci-errors-swapped"],
)]
fn link_errors_are_counted(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let counted = allowing_for_refresh(dut, |refresh| {
        let mut has_risen = false;
        for path in ["rx_errors", "tx_errors"] {
            let read = || -> Outcome<u64> {
                refresh.wait()?;
                let call = reader.pci.read_perf_counters_1(reader.link(), Fill::Usual);
                Ok(expect(call).succeeds()?.get(path)?)
            };
            let provoke = || Stimulus::PcieErrors.provoke(dut);
            let rise = Rise::across(dut, (&format!("pci_{path}"), 32), read, provoke)?;
            let witnessed = rise.witnessed.map_err(|why| no_witness(&why))?;
            let (least, most) = witnessed.clone().into_inner();
            let counted = advance(rise.before, rise.after, 32);
            expect_that(witnessed.contains(&counted), || {
                Stop::broken(format!("{path} did not count the errors"))
                    .values(format!("{least} to {most}"), counted)
            })?;
            has_risen |= least > 0;
        }
        match has_risen {
            true => Ok(()),
            false => Err(Stimulus::PcieErrors.failed("the kernel counted no error")),
        }
    });
    reader.if_link_is_the_ports(dut, counted)?;
    dut.counters_moved();
    Ok(())
}

/// Whether `l0_to_recovery` rises at least as far as the recoveries that errors cause.
#[case(
    clause = "PCI-CADENCE-003",
    standing = Unspecified,
    source = Source::Silent,
    needs = [COUNTERS, PCIE_ERRORS],
)]
fn recoveries_include_the_errors(dut: &Dut) -> Outcome {
    let reader = PciReader::start(dut)?;
    let read = || -> Outcome<Vec<[u64; 3]>> {
        let of = |link| {
            let counters = expect(reader.pci.read_perf_counters_1(link, Fill::Usual)).succeeds()?;
            Ok([
                counters.get("l0_to_recovery")?,
                counters.get("rx_errors")?,
                counters.get("tx_errors")?,
            ])
        };
        reader.links.iter().map(of).collect()
    };
    let before = read()?;
    Stimulus::PcieErrors.provoke(dut)?;
    let moved = wait_until(Duration::from_secs(2), || {
        Ok((read()? != before).then_some(()))
    })?;
    dut.only_if(moved.is_some(), "the stimulus moved no counter")?;
    for (number, (before, after)) in (1..).zip(before.iter().zip(read()?)) {
        let [all, rx, tx] = [0, 1, 2].map(|at| advance(before[at], after[at], 32));
        dut.observe_whether(
            format_args!("link {number} counts the errors"),
            rx.max(tx) > 0,
        );
        dut.observe_whether(
            format_args!("link {number} has them in l0_to_recovery"),
            (rx.max(tx)..1 << 31).contains(&all),
        );
    }
    Ok(())
}

/// Over thousands of reads of each link, nothing leaks, and the values that moved before still do.
#[case(
    clause = "PCI-CADENCE-004",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCI],
    catches = ["pci-read-leaks-descriptor", "pci-values-freeze"],
)]
fn reads_last(dut: &Dut) -> Outcome {
    PciReader::start(dut)?.expect_to_last(Soak::short(dut))
}

/// Through a long soak of reads of each link, nothing leaks, and the values that moved before still do.
#[case(
    clause = "PCI-CADENCE-005",
    standing = Required,
    source = Source::MeaningOfData,
    profile = Qualification,
    needs = [PCI],
    catches = ["pci-read-leaks-descriptor"],
)]
fn reads_last_a_soak(dut: &Dut) -> Outcome {
    PciReader::start(dut)?.expect_to_last(Soak::long_in_turns(dut))
}
