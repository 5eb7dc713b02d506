//! Starting the device's one histogram, reading it, and leaving it stopped.

use doca_hil_ffi::Status;

use super::{Limits, Retx, Shape};
use crate::steps::load::Stimulus;
use crate::steps::reader::soak::{Mover, expect_reads_to_last};
use crate::steps::reader::{Reading, Turn};
use crate::steps::soak::Soak;
use crate::{Dut, Outcome, Stop, expect, expect_that, helper, legal};

/// More than a port can send packets in a second.
const FASTEST_RISE: f64 = 2e9;

/// Leave to start contexts.
pub struct Histogram<'a> {
    pub limits: Limits,
    pub(super) dut: &'a Dut,
}

/// Runs `measure`. If that does not end well, the supervisor stops the device. The case needs `Need::Reserved`.
pub fn with_histogram(dut: &Dut, measure: impl FnOnce(&Histogram) -> Outcome) -> Outcome {
    let limits = Limits::of(dut)?;
    let armed = dut.about_to_arm(&END_RETX_RECORDING, "")?;
    measure(&Histogram { limits, dut })?;
    armed.undone()
}

helper!(END_RETX_RECORDING = end_recording);

/// Only a started context can stop the device.
fn end_recording(dut: &Dut, _: &str) -> Outcome<String> {
    let retx = Limits::of(dut)?.usual().context(dut)?;
    legal(retx.start())?;
    legal(retx.stop())?;
    Ok(String::new())
}

impl Histogram<'_> {
    /// A context in the usual shape, ready to start.
    pub fn ready(&self) -> Outcome<Retx> {
        self.limits.usual().context(self.dut)
    }

    pub fn record(&self, shape: Shape) -> Outcome<Recording<'_>> {
        let retx = shape.context(self.dut)?;
        expect(retx.start()).succeeds()?;
        Ok(Recording {
            retx,
            shape,
            most: self.limits.bins,
            dut: self.dut,
        })
    }
}

/// A started context. Dropping it stops the device.
pub struct Recording<'a> {
    pub retx: Retx,
    shape: Shape,
    most: u16,
    pub(crate) dut: &'a Dut,
}

impl Recording<'_> {
    /// The configured bins. Nobody owns the histogram, so each read is void if its settings changed.
    pub fn expect_bins(&self) -> Outcome<Vec<u64>> {
        self.vetted(expect(self.retx.read_hist_bins(self.most)).succeeds())
    }

    fn vetted(&self, read: Outcome<Vec<u64>>) -> Outcome<Vec<u64>> {
        let reconfigured = || {
            Stop::inconclusive("another program reconfigured the histogram during the measurement")
                .next_step("rerun when nobody else is changing the card")
        };
        let detection = self.retx.detect_hist_conf_change();
        let can_detect = detection.status != Status::Missing;
        if can_detect && legal(detection)? {
            return Err(reconfigured());
        }
        let (mut bins, configured) = (read?, usize::from(self.shape.bins));
        expect_that(bins.len() >= configured, || match can_detect {
            true => Stop::broken("the read lacks some of the configured bins")
                .values(configured, bins.len()),
            false => reconfigured(),
        })?;
        bins.truncate(configured);
        Ok(bins)
    }

    pub fn expect_to_last(&self, soak: Soak) -> Outcome {
        let bins = [(
            "retransmission bin",
            Mover::Stimulus(Stimulus::Retransmissions),
        )];
        expect_reads_to_last(soak, "adp_retx.histogram", &bins, |turn| self.reading(turn))
    }

    pub fn reading(&self, turn: &Turn) -> Outcome<Reading> {
        let bins = self.vetted(turn.call(|| self.retx.read_hist_bins(self.most)))?;
        let mut reading = Reading::default();
        for (index, count) in bins.into_iter().enumerate() {
            reading.counter(
                format!("retransmission bin {index}"),
                count,
                64,
                FASTEST_RISE,
            );
        }
        Ok(reading)
    }
}
