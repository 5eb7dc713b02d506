//! Other cases again, as other programs would make their calls: with a real exit, from other
//! threads, and many times over.

use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
};
use doca_hil_harness::reader::adp_retx::RETX;

const PLAIN: &[&str] = &[
    "reader::adp_retx::lifecycle::settings_read_back",
    "reader::adp_retx::cap::settings_agree_with_the_answers",
];

/// Whether the library leaves the signals, the umask and the working folder of a program that has used
/// adp_retx. Its exit must be clean.
#[case(
    clause = "ADP-RETX-LIFECYCLE-021",
    standing = Unspecified,
    source = Source::Silent,
    needs = [RETX],
    catches = ["adp-retx-crashes-at-exit"],
)]
fn exit_after_reads(dut: &Dut) -> Outcome {
    observe_exit_after(dut, PLAIN)
}

/// Whether adp_retx works when each call is made by another thread, one at a time.
#[case(
    clause = "ADP-RETX-LIFECYCLE-022",
    standing = Unspecified,
    source = Source::Silent,
    needs = [RETX],
)]
fn calls_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, PLAIN)
}

/// The adp_retx calls that a program makes only when it sets itself up leak no descriptor and no
/// thread.
#[case(
    clause = "ADP-RETX-LIFECYCLE-023",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [RETX],
    catches = ["adp-retx-cap-leaks"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::adp_retx::cap::domain_is_supported",
            "reader::adp_retx::cap::answers_are_stable",
            "reader::adp_retx::lifecycle::settings_read_back",
            "reader::adp_retx::cap::settings_agree_with_the_answers",
        ],
    )
}
