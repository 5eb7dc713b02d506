//! Shortens the period step by step, until samples are lost or the device goes no faster.

use std::hint::black_box;
use std::thread::sleep;
use std::time::{Duration, Instant};

use doca_hil_reports::Measurement;

use super::{Config, Sampler, decoder, sample};
use crate::steps::throughput::{TELLING_SHARE, harness_came_first, step_length};
use crate::{Dut, Outcome, Plot, PlotKind, Series, Stop};

const PERIODS_US: [u64; 10] = [1000, 500, 200, 100, 50, 20, 10, 5, 2, 1];
const SAMPLES_PER_QUERY: u16 = 128;
/// A reader that ends a step further behind would overflow the ring later.
const KEPT_UP: f64 = 0.9;

struct Step {
    /// As it was read back.
    period: Duration,
    /// The share of the samples due that were read.
    share: f64,
    holds: bool,
    /// The shortest period that the harness could have followed.
    ceiling: Duration,
}

/// Measures the shortest period at which a reader gets every sample.
pub fn measure_shortest_period(dut: &Dut) -> Outcome {
    dut.log_only_warnings()?;
    let steps = descend(dut, &Config::usual(dut)?)?;
    let micros = |time: Duration| time.as_secs_f64() * 1e6;
    let points = steps
        .iter()
        .rev()
        .map(|it| (micros(it.period), 100.0 * it.share));
    dut.plot(Plot {
        title: "Samples read at each period".into(),
        kind: PlotKind::Line,
        x_label: "period in microseconds".into(),
        y_label: "per cent of those due".into(),
        series: vec![Series {
            name: "read".into(),
            points: points.collect(),
        }],
    });
    let (Some(best), Some(last)) = (steps.iter().rfind(|step| step.holds), steps.last()) else {
        return Err(
            Stop::inconclusive("samples were lost even at the longest period")
                .next_step("see the other reader::diag::cadence cases"),
        );
    };
    let spread = micros(last.ceiling.abs_diff(best.ceiling));
    dut.measure(Measurement::CEILING, micros(last.ceiling), "us", spread);
    if !last.holds && last.period.mul_f64(TELLING_SHARE) <= last.ceiling {
        return Err(harness_came_first(format_args!(
            "a period of {:?} holds, and the harness could follow only {:?}",
            best.period, last.ceiling
        )));
    }
    let uncertainty = micros(best.period.saturating_sub(last.period));
    dut.measure("shortest period", micros(best.period), "us", uncertainty);
    Ok(())
}

fn descend(dut: &Dut, usual: &Config) -> Outcome<Vec<Step>> {
    let mut steps: Vec<Step> = Vec::new();
    for period in PERIODS_US.map(Duration::from_micros) {
        let config = Config {
            period,
            ..usual.clone()
        };
        // One loss may be a stall of the machine, while a limit repeats.
        let attempt = || sample(dut, &config, |sampler| follow(dut, sampler));
        let step = match attempt().and_then(|step| if step.holds { Ok(step) } else { attempt() }) {
            // No source gives the least period, or the code with which a shorter one is refused.
            Err(stop) if !steps.is_empty() && (stop.blames_product() || stop.is_unsupported()) => {
                dut.note(format!("at {period:?}: {}", stop.finding().message));
                break;
            }
            step => step?,
        };
        let is_last = !step.holds || steps.last().is_some_and(|it| it.period <= step.period);
        steps.push(step);
        if is_last {
            break;
        }
    }
    Ok(steps)
}

fn follow(dut: &Dut, sampler: &mut Sampler) -> Outcome<Step> {
    let (period, capacity) = (sampler.stream.period, sampler.stream.config.capacity());
    let length = step_length(dut).max(sampler.periods(100));
    dut.extend_deadline(length);
    let rest = (sampler.periods(capacity) / 16).min(Duration::from_millis(1));
    let (mut judging, mut longest_absence) = (Duration::ZERO, Duration::ZERO);
    let (mut samples, mut is_unbroken) = (0, true);
    // A device may be slow to start, so the count begins at its first sample.
    sampler.expect_samples(1)?;
    let (began, mut due) = (Instant::now(), 0.0);
    while began.elapsed() < length {
        due = began.elapsed().div_duration_f64(period);
        let count = sampler.query(SAMPLES_PER_QUERY)?;
        let returned = Instant::now();
        samples += count;
        is_unbroken &= sampler.stream.expect_sequence().is_ok();
        sampler.stream.forget();
        judging += returned.elapsed();
        if count < SAMPLES_PER_QUERY.into() {
            sleep(rest);
        }
        longest_absence = longest_absence.max(returned.elapsed());
    }
    let share = (samples as f64 / due.max(1.0)).min(1.0);
    let work =
        time_to_decode(dut, &sampler.stream.config)? + judging.div_f64(samples.max(1) as f64);
    Ok(Step {
        period,
        share,
        holds: is_unbroken && sampler.stream.skips() == 0 && share >= KEPT_UP,
        ceiling: work.max(longest_absence.div_f64(capacity as f64)),
    })
}

/// For one sample, without the library.
fn time_to_decode(dut: &Dut, config: &Config) -> Outcome<Duration> {
    const QUERIES: u32 = 16;
    let (decoder, began) = (decoder(dut, config)?, Instant::now());
    (0..QUERIES).for_each(|_| drop(black_box(decoder.decode_blank(SAMPLES_PER_QUERY))));
    Ok(began.elapsed() / (QUERIES * u32::from(SAMPLES_PER_QUERY)))
}
