//! The fields of the lists against each other. No source gives these relations, so they are recorded.

use std::time::Instant;

use doca_hil_harness::load::DPA_WORK;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::dpa::{CUMULATIVE, DPA, NO_WORK, TRACER, Totals, Trace, profile};

use super::MAX_EVENTS;

/// A BlueField-3's DPA has 1.8 GHz. This is a little over a factor of three on either side.
fn observe_pace(dut: &Dut, microseconds: f64, cycles: f64, instructions: f64) {
    dut.observe_whether(
        "the clock has 0.5 to 6 GHz",
        (500.0..=6000.0).contains(&(cycles / microseconds)),
    );
    dut.observe_whether(
        "a cycle has up to 2 instructions",
        (1e-4..=2.0).contains(&(instructions / cycles)),
    );
}

/// Whether the totals of a working process fit its time, and whether each process has a name.
#[case(
    clause = "DPA-READ-009",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA, DPA_WORK, Need::Reserved],
)]
fn totals_fit_each_other(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        let khz = legal(profile.reader.dpa.get_dpa_timer_freq())?;
        profile.counter_start()?;
        let (before, worker) = (profile.totals()?, profile.let_work()?);
        let is_own = |process| Some(process) == worker;
        let rises = |after: &[Totals]| {
            let counts = |it: &Totals| [it.ticks, it.cycles, it.instructions, it.executions];
            let own = before.iter().zip(after).filter(|it| is_own(it.0.process));
            own.fold([0.0; 4], |sums, (old, new)| {
                [0, 1, 2, 3]
                    .map(|at| sums[at] + counts(new)[at].wrapping_sub(counts(old)[at]) as f64)
            })
        };
        let [ticks, cycles, instructions, executions] =
            rises(&profile.fresh_totals(|it| rises(it)[3] > 0.0)?);
        observe_pace(dut, ticks * 1000.0 / f64::from(khz), cycles, instructions);
        dut.observe_whether(
            "an execution has some instructions",
            (1.0..=instructions).contains(&executions),
        );
        let processes = profile.reader.processes(profile.reader.all)?;
        // Other processes come and go, and the stimulus is the lab's own.
        for process in processes.iter().filter(|it| is_own(it.id)) {
            dut.observe_whether("the process has a name", !process.name.is_empty());
        }
        let mut threads = profile.threads.iter().filter(|it| is_own(it.process));
        dut.observe_whether(
            "its threads have names",
            threads.all(|it| !it.name.is_empty()),
        );
        Ok(())
    })
}

/// Whether the events of a working process are stamped in microseconds, fit their cycles and
/// instructions, are numbered in turn, and are new in the next trace.
#[case(
    clause = "DPA-READ-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA, DPA_WORK, Need::Reserved],
)]
fn events_fit_each_other(dut: &Dut) -> Outcome {
    profile(dut, TRACER, MAX_EVENTS, |profile| {
        let began = Instant::now();
        profile.counter_start()?;
        let worker = profile.let_work()?.ok_or_else(|| Stop::untested(NO_WORK))?;
        profile.counter_stop()?;
        let (passed, trace) = (began.elapsed(), Trace::expect_readable(profile, worker)?);
        let executions = trace.executions();
        dut.observe_whether("some events pair up", !executions.is_empty());
        let [time, cycles, instructions] =
            [0, 1, 2].map(|at| executions.iter().map(|it| it[at] as f64).sum());
        dut.observe_whether(
            "the events lie within the time of the trace",
            u128::from(trace.span()) <= passed.as_micros(),
        );
        observe_pace(dut, time, cycles, instructions);
        trace.observe_numbering(dut);

        profile.counter_restart()?;
        profile.counter_start()?;
        profile.let_work()?;
        profile.counter_stop()?;
        Trace::expect_readable(profile, worker)?.observe_as_newer_than(dut, &trace);
        Ok(())
    })
}
