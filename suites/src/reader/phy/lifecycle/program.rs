//! Other cases again, as other programs would make their calls: with a real exit, from other
//! threads, and many times over.

use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
    observe_in_two_threads,
};
use doca_hil_harness::reader::phy::{MODULE, PHY};

const PLAIN: &[&str] = &[
    "reader::phy::read::operation_info_is_whole",
    "reader::phy::read::counters_are_plausible",
];

/// Whether the library leaves the signals, the umask and the working folder of a program that has used
/// phy. Its exit must be clean.
#[case(
    clause = "PHY-LIFECYCLE-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY],
    catches = ["phy-crashes-at-exit"],
)]
fn exit_after_reads(dut: &Dut) -> Outcome {
    observe_exit_after(dut, PLAIN)
}

/// Whether phy works when each call is made by another thread, one at a time.
#[case(
    clause = "PHY-LIFECYCLE-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY],
)]
fn calls_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, PLAIN)
}

/// The phy calls that a program makes only when it sets itself up leak no descriptor and no thread.
#[case(
    clause = "PHY-LIFECYCLE-011",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY],
    catches = ["phy-cap-leaks"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::phy::cap::domain_is_supported",
            "reader::phy::cap::answers_are_stable",
            "reader::phy::read::sample_reads",
        ],
    )
}

/// The reads of the module and the cable leak no descriptor and no thread.
#[case(
    clause = "PHY-LIFECYCLE-012",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PHY, MODULE, Need::Reserved],
    catches = ["phy-module-read-leaks"],
)]
fn rare_calls_do_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::phy::read::module_info_is_plausible",
            "reader::phy::read::cable_pages_are_the_ones_asked_for",
        ],
    )
}

/// Whether two threads can read at once, each through a context of its own.
#[case(
    clause = "PHY-LIFECYCLE-013",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PHY],
)]
fn reads_from_two_threads_at_once(dut: &Dut) -> Outcome {
    observe_in_two_threads(dut, "reader::phy::read::operation_info_is_whole")
}
