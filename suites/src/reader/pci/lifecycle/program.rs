//! Other cases again, as other programs would make their calls: with a real exit, from other
//! threads, and many times over.

use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
    observe_in_two_threads,
};
use doca_hil_harness::reader::pci::PCI;

const PLAIN: &[&str] = &[
    "reader::pci::read::management_info_is_whole",
    "reader::pci::read::counters_are_plausible",
];

/// Whether the library leaves the signals, the umask and the working folder of a program that has used
/// pci. Its exit must be clean.
#[case(
    clause = "PCI-LIFECYCLE-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCI],
    catches = ["pci-crashes-at-exit"],
)]
fn exit_after_reads(dut: &Dut) -> Outcome {
    observe_exit_after(dut, PLAIN)
}

/// Whether pci works when each call is made by another thread, one at a time.
#[case(
    clause = "PCI-LIFECYCLE-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCI],
)]
fn calls_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, PLAIN)
}

/// The pci calls that a program makes only when it sets itself up leak no descriptor and no thread.
#[case(
    clause = "PCI-LIFECYCLE-011",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCI],
    catches = ["pci-cap-leaks"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::pci::cap::domain_is_supported",
            "reader::pci::cap::answers_are_stable",
            "reader::pci::cap::reads_agree_with_the_answers",
        ],
    )
}

/// Whether two threads can read at once, each through a context of its own.
#[case(
    clause = "PCI-LIFECYCLE-012",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCI],
)]
fn reads_from_two_threads_at_once(dut: &Dut) -> Outcome {
    observe_in_two_threads(dut, "reader::pci::read::link_is_plausible")
}
