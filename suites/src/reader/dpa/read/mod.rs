//! What each list holds. On an idle DPA, they are not tested.

mod fields;

use std::time::Duration;

use doca_hil_harness::load::DPA_WORK;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::dpa::{
    CUMULATIVE, DPA, DpaReader, IDLE, NO_WORK, Profile, TRACER, Target, Totals, Trace, profile,
};

const MAX_EVENTS: u32 = 1024;
/// What the buffer of a process has been reported to hold.
const WHOLE_BUFFER: u32 = 2048;
const EVENT: Source = Source::Struct("doca_telemetry_dpa_event_sample");

/// The lists of processes and of threads fit their sizes and agree, whether asked for all or for one.
#[case(
    clause = "DPA-READ-001",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_read_thread_list"),
    profile = Smoke,
    needs = [DPA],
    catches = [
        "dpa-size-in-elements",
        "dpa-count-in-bytes",
        "dpa-name-unterminated",
        "dpa-process-filter-ignored",
        "dpa-thread-missing",
    ],
)]
fn the_lists_agree(dut: &Dut) -> Outcome {
    const THREADS_ASKED_SINGLY: usize = 8;
    let reader = DpaReader::start(dut)?;
    reader.steadily(|processes| {
        let mut gathered = Vec::new();
        for process in processes {
            let (id, target) = (process.id, reader.of(process.id));
            expect_eq(
                format!("the list of process {id:#x} alone"),
                reader.processes(target)?,
                vec![process.clone()],
            )?;
            let threads = reader.threads(target)?;
            expect_eq(
                format!("the number of threads of process {id:#x}"),
                threads.len() as u64,
                process.threads,
            )?;
            for thread in threads.iter().take(THREADS_ASKED_SINGLY) {
                expect_eq(
                    format!("the process of thread {:#x}", thread.id),
                    thread.process,
                    id,
                )?;
                let alone = reader.threads(Target {
                    thread: thread.id,
                    ..target
                })?;
                expect_eq(
                    format!("the list of thread {:#x} alone", thread.id),
                    alone,
                    vec![thread.clone()],
                )?;
            }
            gathered.extend(threads);
        }
        expect_eq(
            "the list of all threads",
            reader.threads(reader.all)?,
            gathered,
        )?;
        dut.only_if(!processes.is_empty(), IDLE)
    })
}

/// A working process's counters gain executions while they are active, and none once they are stopped.
#[case(
    clause = "DPA-READ-002",
    standing = Required,
    source = Source::MeaningOfData,
    needs = [DPA, DPA_WORK, Need::Reserved],
    catches = ["dpa-frozen-counters", "dpa-stop-ignored"],
)]
fn executions_are_counted(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        let gain = || -> Outcome<u64> {
            let (before, worker) = (profile.totals()?, profile.let_work()?);
            let rise = |after: &[Totals]| {
                let rows = before.iter().zip(after);
                let own = rows.filter(|(row, _)| Some(row.process) == worker);
                own.fold(0, |sum: u64, (old, new)| {
                    sum.wrapping_add(new.executions.wrapping_sub(old.executions))
                })
            };
            Ok(rise(&profile.fresh_totals(|after| rise(after) > 0)?))
        };
        profile.counter_start()?;
        expect_that(gain()? > 0, || {
            Stop::broken("the rise of num_executions while active is wrong").values("> 0", 0)
        })?;
        dut.counters_moved();
        profile.counter_stop()?;
        // The totals may first have to catch up with what ran before the stop.
        let gained = match gain()? {
            0 => 0,
            _ => gain()?,
        };
        expect_eq("the rise of num_executions while stopped", gained, 0)
    })
}

/// No thread runs for more timer ticks than have passed.
#[case(
    clause = "DPA-READ-003",
    standing = Required,
    source = Source::Struct("doca_telemetry_dpa_cumul_info"),
    needs = [DPA, Need::Reserved],
    catches = ["dpa-time-in-wrong-unit"],
)]
fn time_is_in_timer_ticks(dut: &Dut) -> Outcome {
    // Firmware may serve the first reading from a copy that is this old.
    const STALE_MS: u64 = 2000;
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        let (khz, began) = (
            legal(profile.reader.dpa.get_dpa_timer_freq())?,
            std::time::Instant::now(),
        );
        profile.counter_start()?;
        let before = profile.totals()?;
        profile.let_work()?;
        profile.counter_stop()?;
        let after = profile.fresh_totals(|after| after != before)?;
        let most = u64::from(khz) * (began.elapsed().as_millis() as u64 + STALE_MS);
        before.iter().zip(&after).try_for_each(|(old, new)| {
            let ticks = new.ticks.wrapping_sub(old.ticks);
            if ticks == 0 {
                dut.unexercised(format!(
                    "process {:#x} thread {:#x} time",
                    new.process, new.thread
                ));
            }
            expect_that(ticks <= most, || {
                Stop::broken(format!(
                    "thread {:#x} ran for longer than was measured",
                    new.thread
                ))
                .values(format!("at most {most} ticks at {khz} kHz"), ticks)
            })
        })?;
        dut.only_if(after != before, NO_WORK)?;
        dut.counters_moved();
        Ok(())
    })
}

/// Whether a count survives a restart of the counters.
#[case(
    clause = "DPA-READ-004",
    standing = Unspecified,
    source = Source::Silent,
    needs = [DPA, Need::Reserved],
)]
fn counts_after_a_restart(dut: &Dut) -> Outcome {
    profile(dut, CUMULATIVE, MAX_EVENTS, |profile| {
        profile.counter_start()?;
        profile.let_work()?;
        profile.counter_stop()?;
        profile.counter_restart()?;
        dut.leave_contract();
        let survives = profile.totals()?.iter().any(|row| row.executions > 0);
        dut.observe("a count survives", if survives { "yes" } else { "no" });
        Ok(())
    })
}

/// Each traced execution is a schedule-in and a schedule-out of a thread of its process, with one unit and sample id.
#[case(
    clause = "DPA-READ-005",
    standing = Required,
    source = EVENT,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-event-pairs-broken", "dpa-read-hangs"],
)]
fn events_come_in_pairs(dut: &Dut) -> Outcome {
    profile(dut, TRACER, MAX_EVENTS, |profile| {
        profile.counter_start()?;
        profile.let_work()?;
        profile.counter_stop()?;
        let mut judged = false;
        for &process in &profile.processes {
            let trace = Trace::expect_readable(profile, process)?;
            // Empty samples may fill the list up, so its length alone does not show a cut.
            let (ins, outs) = trace.schedulings();
            let is_long = trace.rows >= MAX_EVENTS as usize;
            if trace.is_full || is_long && ins + outs >= u64::from(MAX_EVENTS / 2) {
                dut.unexercised(format!(
                    "the pairs of process {process:#x} (its trace was cut short)"
                ));
            } else {
                trace.expect_paired()?;
                judged |= ins + outs > 0;
            }
        }
        dut.only_if(judged, "no DPA process left a whole trace with events")
    })
}

/// The event list stays within the size that the set maximum gives, however much was traced.
#[case(
    clause = "DPA-READ-006",
    standing = Required,
    source = Source::Function("doca_telemetry_dpa_read_perf_event_list"),
    needs = [DPA, Need::Reserved],
    catches = ["dpa-event-limit-ignored"],
)]
fn events_stay_within_the_maximum(dut: &Dut) -> Outcome {
    const FEW: u32 = 16;
    profile(dut, TRACER, FEW, |profile| {
        profile.counter_start()?;
        profile.let_work()?;
        profile.counter_stop()?;
        let mut executions = 0;
        for &process in &profile.processes {
            executions += Trace::expect_readable(profile, process)?.schedulings().0;
        }
        dut.only_if(executions > 0, NO_WORK)
    })
}

/// Traces whatever the processes do by themselves, as a lab with no stimulus can.
fn trace_for(profile: &Profile, time: Duration) -> Outcome<Vec<(u32, Trace)>> {
    profile.counter_restart()?;
    profile.counter_start()?;
    profile.watch(time)?;
    profile.counter_stop()?;
    let read = |&process| Ok((process, Trace::expect_readable(profile, process)?));
    profile.processes.iter().map(read).collect()
}

/// The events of a process that runs say whether they are a schedule-in or a schedule-out.
#[case(
    clause = "DPA-READ-007",
    standing = Required,
    source = EVENT,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-event-type-unwritten", "dpa-events-untyped"],
)]
fn events_have_a_type(dut: &Dut) -> Outcome {
    profile(dut, TRACER, MAX_EVENTS, |profile| {
        let trace = || trace_for(profile, Duration::from_millis(200));
        let mut ran = false;
        for ((process, earlier), (_, later)) in trace()?.iter().zip(trace()?) {
            let untyped = later.untyped_since(earlier);
            expect_that(untyped == 0 || later.schedulings() != (0, 0), || {
                Stop::broken(format!("no event of process {process:#x} has a type"))
                    .in_call("doca_telemetry_dpa_read_perf_event_list")
                    .values(
                        "SCHEDULE_IN or SCHEDULE_OUT",
                        format!("{untyped} new events whose type is EMPTY_SAMPLE, or unwritten"),
                    )
            })?;
            ran |= later.schedulings() != (0, 0);
        }
        dut.only_if(ran, NO_WORK)
    })
}

/// An event's `eu_id` is the number of an execution unit, so no trace has more of them than a DPA has units.
#[case(
    clause = "DPA-READ-008",
    standing = Required,
    source = EVENT,
    needs = [DPA, Need::Reserved],
    catches = ["dpa-event-unit-is-a-counter", "dpa-events-untyped"],
)]
fn events_name_an_execution_unit(dut: &Dut) -> Outcome {
    // No source says how units are numbered, so they are counted. A BlueField-3 has half as many.
    const MOST_UNITS: usize = 512;
    profile(dut, TRACER, WHOLE_BUFFER, |profile| {
        let mut judged = false;
        for (process, trace) in trace_for(profile, Duration::from_secs(1))? {
            let units = trace.units();
            expect_that(units <= MOST_UNITS, || {
                Stop::broken(format!(
                    "eu_id is no execution unit's number in the events of process {process:#x}"
                ))
                .in_call("doca_telemetry_dpa_read_perf_event_list")
                .values(format!("at most {MOST_UNITS} different values"), units)
            })?;
            // An execution is two rows, so in this trace no unit may have come twice.
            if 2 * units >= trace.rows {
                dut.unexercised(format!(
                    "the units of process {process:#x} (it ran too seldom to tell them from a count)"
                ));
            } else {
                judged |= units > 0;
            }
        }
        dut.only_if(
            judged,
            "no DPA process ran often enough to tell its units from a count",
        )
    })
}
