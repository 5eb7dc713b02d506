//! Remote-write samples at speed.

use doca_hil_receivers::prometheus::Sample;

use super::audit::{Audited, Check};
use super::rate_search::{self, Feed};
use crate::steps::delivery::signals::{Route, Sink};
use crate::steps::exporter::{Exporter, LabelSet, Metrics};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{Dut, Outcome, Stop, legal};

const NAME: &str = "hil_throughput";

/// Measures the highest rate at which the library writes every sample to our receiver.
pub fn measure_rate_to_remote_write(dut: &Dut) -> Outcome {
    super::quiet_backend(dut)?;
    let dut = &dut.with_embedded_listeners();
    let mut run = Route::RemoteWrite.open(dut)?;
    dut.log_only_warnings()?;
    let (source, Sink::RemoteWrite(receiver)) = run.ends() else {
        return Err(Stop::inconclusive("the route has no remote-write receiver"));
    };
    let metrics = source.metrics();
    legal(metrics.create_context())?;
    let mut feed = Gauges {
        exporter: dut.exporter()?,
        metrics,
        labels: legal(metrics.add_label_names(&[SampleCheck::LABEL]))?,
        points: Vec::new(),
        last_time_us: 0,
    };
    let measured = rate_search::measure(
        dut,
        "remote write",
        &mut feed,
        &mut Audited::new(dut, &mut ***receiver, SampleCheck),
    );
    run.unless_the_lab_explains(measured)
}

struct Gauges<'a> {
    exporter: Exporter,
    metrics: Metrics<'a>,
    labels: LabelSet,
    points: Vec<(String, f64)>,
    last_time_us: u64,
}

impl Feed for Gauges<'_> {
    const NOUN: &'static str = "samples";
    const BATCH: u64 = SampleCheck::SERIES;

    fn make(&mut self, stamps: impl Iterator<Item = Stamp>) {
        self.points.clear();
        self.points.extend(stamps.map(SampleCheck::label_and_value));
    }

    /// A library may keep only the last value of a series, so each gets one between two flushes.
    fn send(&mut self) -> Outcome {
        // Remote write counts milliseconds, and has no place for two values of a series in one.
        let time = legal(self.exporter.timestamp())?.max(self.last_time_us.saturating_add(1000));
        self.last_time_us = time;
        for (label, value) in &self.points {
            legal(
                self.metrics
                    .add_gauge(time, NAME, *value, self.labels, &[label]),
            )?;
        }
        legal(self.metrics.flush())
    }

    fn flush(&mut self) -> Outcome {
        Ok(())
    }
}

/// A sample's value is its sequence number and a fraction that follows from that. Its label names
/// the run and one of a few series.
pub struct SampleCheck;

impl SampleCheck {
    pub const LABEL: &str = "hil_series";
    const SERIES: u64 = 250;

    pub fn label_and_value(stamp: Stamp) -> (String, f64) {
        (series_of(stamp).to_string(), value_of(stamp))
    }
}

fn series_of(stamp: Stamp) -> Stamp {
    Stamp {
        sequence: stamp.sequence % SampleCheck::SERIES,
        ..stamp
    }
}

/// A double holds both parts exactly.
fn value_of(stamp: Stamp) -> f64 {
    stamp.sequence as f64 + f64::from(stamp.word(0) as u16) / 65536.0
}

impl Check for SampleCheck {
    type Record = Sample;

    fn see(&mut self, sample: &Sample, ledger: &mut Ledger) {
        let Some(series) = sample
            .label(Self::LABEL)
            .and_then(|it| it.parse::<Stamp>().ok())
        else {
            return ledger.see_foreign(&sample.name);
        };
        let value = sample.value.as_f64();
        let stamp = Stamp {
            sequence: value as u64,
            ..series
        };
        ledger.see(stamp, (series, value), (series_of(stamp), value_of(stamp)));
    }
}

#[cfg(test)]
mod tests {
    use doca_hil_receivers::prometheus::Value;

    use super::*;

    /// The label of one sample, with the value of another and an error.
    fn intact(label_of: u64, value_of: u64, error: f64) -> u64 {
        let mut ledger = Ledger::new(7, "samples");
        let _ = ledger.issue_many(1000);
        let parts = |sequence| SampleCheck::label_and_value(ledger.stamp(sequence));
        let sample = Sample {
            name: NAME.into(),
            labels: [(SampleCheck::LABEL.into(), parts(label_of).0)].into(),
            value: Value::Float(parts(value_of).1 + error),
            timestamp_ms: None,
            declared_type: None,
        };
        SampleCheck.see(&sample, &mut ledger);
        ledger.balance().intact
    }

    #[test]
    fn a_changed_value_or_another_series_shows() {
        assert_eq!(intact(600, 600, 0.0), 1);
        assert_eq!(intact(601, 600, 0.0), 0);
        assert_eq!(intact(600, 600, 1e-6), 0);
        assert_eq!(intact(600, 600, 250.0), 0);
    }
}
