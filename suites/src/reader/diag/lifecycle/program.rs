//! Other cases again, as other programs would make their calls: with a real exit, from other
//! threads, and many times over.

use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
};
use doca_hil_harness::reader::diag::{DIAG, SINGLE};

const PLAIN: &[&str] = &[
    "reader::diag::lifecycle::applied_ids_are_read_back",
    "reader::diag::read::on_demand_takes_one_sample_a_query",
];

/// Whether the library leaves the signals, the umask and the working folder of a program that has used
/// diag. Its exit must be clean.
#[case(
    clause = "DIAG-LIFECYCLE-091",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DIAG],
    catches = ["diag-crashes-at-exit"],
)]
fn exit_after_reads(dut: &Dut) -> Outcome {
    observe_exit_after(dut, PLAIN)
}

/// Whether diag works when each call is made by another thread, one at a time.
#[case(
    clause = "DIAG-LIFECYCLE-092",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DIAG, Need::Reserved],
)]
fn calls_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, PLAIN)
}

/// The diag calls that a program makes only when it sets itself up leak no descriptor and no thread.
#[case(
    clause = "DIAG-LIFECYCLE-093",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG],
    catches = ["diag-cap-leaks"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::diag::cap::domain_is_supported",
            "reader::diag::cap::answers_are_stable",
            "reader::diag::lifecycle::settings_are_read_back",
            "reader::diag::lifecycle::applied_ids_are_read_back",
        ],
    )
}

/// The calls that restart sampling or change its period leak no descriptor and no thread.
#[case(
    clause = "DIAG-LIFECYCLE-094",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DIAG, SINGLE],
    catches = ["diag-restart-leaks"],
)]
fn rare_calls_do_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::diag::read::restart_takes_new_samples",
            "reader::diag::cadence::a_new_period_takes_effect",
        ],
    )
}
