//! Other cases again, as other programs would make their calls: with a real exit, from other
//! threads, and many times over.

use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
};
use doca_hil_harness::reader::pcc::PCC;

const PLAIN: &[&str] = &[
    "reader::pcc::read::each_algorithm_is_described",
    "reader::pcc::read::counters_are_filled_and_described",
];

/// Whether the library leaves the signals, the umask and the working folder of a program that has used
/// pcc. Its exit must be clean.
#[case(
    clause = "PCC-LIFECYCLE-021",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
    catches = ["pcc-crashes-at-exit"],
)]
fn exit_after_reads(dut: &Dut) -> Outcome {
    observe_exit_after(dut, PLAIN)
}

/// Whether pcc works when each call is made by another thread, one at a time.
#[case(
    clause = "PCC-LIFECYCLE-022",
    standing = Unspecified,
    source = Source::Silent,
    needs = [PCC],
)]
fn calls_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, PLAIN)
}

/// The pcc calls that a program makes only when it sets itself up leak no descriptor and no thread.
#[case(
    clause = "PCC-LIFECYCLE-023",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC],
    catches = ["pcc-cap-leaks"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::pcc::cap::domain_is_supported",
            "reader::pcc::cap::answers_are_stable",
            "reader::pcc::read::algorithms",
            "reader::pcc::cap::a_representor_gives_a_context",
            "reader::pcc::cap::deprecated_sizes",
        ],
    )
}

/// The calls that clear counters leak no descriptor and no thread.
#[case(
    clause = "PCC-LIFECYCLE-024",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [PCC, Need::Reserved],
    catches = ["pcc-clearing-read-leaks"],
)]
fn rare_calls_do_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::pcc::read::clearing_reads_are_filled",
            "reader::pcc::cadence::a_clearing_read_empties_a_histogram",
        ],
    )
}
