//! Other cases again, as other programs would make their calls: with a real exit, from other
//! threads, and many times over.

use doca_hil_harness::prelude::*;
use doca_hil_harness::program::{
    expect_no_leak_in_repeats_of, observe_exit_after, observe_from_other_threads,
};
use doca_hil_harness::reader::dpa::DPA;

const PLAIN: &[&str] = &[
    "reader::dpa::lifecycle::the_event_maximum_reads_back",
    "reader::dpa::read::the_lists_agree",
];

/// Whether the library leaves the signals, the umask and the working folder of a program that has used
/// dpa. Its exit must be clean.
#[case(
    clause = "DPA-LIFECYCLE-022",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA],
    catches = ["dpa-crashes-at-exit"],
)]
fn exit_after_reads(dut: &Dut) -> Outcome {
    observe_exit_after(dut, PLAIN)
}

/// Whether dpa works when each call is made by another thread, one at a time.
#[case(
    clause = "DPA-LIFECYCLE-023",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA],
)]
fn calls_from_other_threads(dut: &Dut) -> Outcome {
    observe_from_other_threads(dut, PLAIN)
}

/// The dpa calls that a program makes only when it sets itself up leak no descriptor and no thread.
#[case(
    clause = "DPA-LIFECYCLE-024",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DPA],
    catches = ["dpa-cap-leaks"],
)]
fn setting_up_does_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::dpa::cap::domain_is_supported",
            "reader::dpa::cap::answers_are_stable",
            "reader::dpa::cap::the_timer_has_a_frequency",
            "reader::dpa::lifecycle::the_event_maximum_reads_back",
        ],
    )
}

/// The calls that start, stop and trace counters leak no descriptor and no thread.
#[case(
    clause = "DPA-LIFECYCLE-025",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-counter-start-leaks"],
)]
fn rare_calls_do_not_leak(dut: &Dut) -> Outcome {
    expect_no_leak_in_repeats_of(
        dut,
        &[
            "reader::dpa::lifecycle::counter_states_follow_the_calls",
            "reader::dpa::read::events_stay_within_the_maximum",
        ],
    )
}
