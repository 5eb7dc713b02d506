//! The report call itself, with file write on.

use std::hint::black_box;
use std::time::{Duration, Instant};

use super::{Figure, Rate, step_length};
use crate::lab::Cause;
use crate::steps::exporter::{EventSource, Recording, Records, Typed};
use crate::steps::reader::timing::Durations;
use crate::{Dut, Outcome, Plot, PlotKind, Series, legal};

const ROUNDS: usize = 5;
const BATCH: u64 = 100;
/// About 45 MB of files in a round.
const MOST_RECORDS: u64 = 500_000;
const TIMED_CALLS: usize = 20_000;

/// Measures the rate of batched reports and the latency of single ones. Every record is then found
/// in the files, so that a library gains nothing by dropping some.
pub fn measure_rate_to_files(dut: &Dut) -> Outcome {
    super::quiet_backend(dut)?;
    let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
    dut.log_only_warnings()?;
    let (mut rates, mut ceilings) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        dut.extend_deadline(step_length(dut) + dut.delivery_deadline());
        let began = Instant::now();
        while recording.ledger.sent() < MOST_RECORDS && began.elapsed() < step_length(dut) {
            typed.publish_batch(&source, &mut recording.ledger, BATCH)?;
        }
        legal(source.flush())?;
        let sent = recording.ledger.sent();
        rates.push(sent as f64 / began.elapsed().as_secs_f64());
        ceilings.push(sent as f64 / time_to_make(&recording, &typed).as_secs_f64());
        verify(dut, &mut recording, &typed)?;
    }
    time_calls(dut, &mut recording, &typed, &source)?;
    dut.plot(Plot {
        title: "Report rate".into(),
        kind: PlotKind::Line,
        x_label: "round".into(),
        y_label: "records per second".into(),
        series: vec![Series {
            name: format!("batches of {BATCH}"),
            points: (1..).map(f64::from).zip(rates.iter().copied()).collect(),
        }],
    });
    let rate = Rate {
        figure: Figure::median_of(rates),
        ceiling: Figure::median_of(ceilings),
        lost_by_us: false,
    };
    rate.record(dut, "report rate", "records")
}

/// The same batches, without the library.
fn time_to_make(recording: &Recording, typed: &Typed) -> Duration {
    let began = Instant::now();
    for first in (0..recording.ledger.sent()).step_by(BATCH as usize) {
        let stamps = (first..first + BATCH).map(|sequence| recording.ledger.stamp(sequence));
        typed.lend(stamps, |records| _ = black_box(records));
    }
    began.elapsed()
}

fn time_calls(
    dut: &Dut,
    recording: &mut Recording,
    typed: &Typed,
    source: &EventSource,
) -> Outcome {
    let (mut latency, mut clock) = (Durations::default(), Durations::default());
    let began = Instant::now();
    for _ in (0..TIMED_CALLS).take_while(|_| began.elapsed() < step_length(dut)) {
        let record = typed.bytes(recording.ledger.issue());
        let started = Instant::now();
        let call = source.report(typed.event_type, &record);
        latency.record(started.elapsed());
        legal(call)?;
        clock.record(Instant::now().elapsed());
    }
    legal(source.flush())?;
    latency.report(dut, "call latency", "calls");
    dut.note(format!(
        "each latency includes {:?} of reading the clock",
        clock.quantile(0.5)
    ));
    verify(dut, recording, typed)
}

/// A record that a successful report and flush left out of the files is lost at any standing.
fn verify(dut: &Dut, recording: &mut Recording, typed: &Typed) -> Outcome {
    let judged = recording.files().expect_all(dut, &recording.ledger, typed);
    judged.map_err(|mut stop| {
        if stop.blames_product() {
            stop.cause = Cause::Malfunction;
        }
        stop
    })?;
    recording.start_over()
}
