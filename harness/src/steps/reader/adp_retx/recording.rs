//! Starting the device's one histogram, reading it, and leaving it stopped.

use doca_hil_ffi::Status;

use super::{Limits, Retx, Shape};
use crate::steps::load::{second_reading, stimulate};
use crate::steps::reader::{Reading, Turn, advance};
use crate::{Dut, Layer, Outcome, Stop, expect, expect_eq, expect_that, helper, legal};

/// More than a port can send packets in a second.
const FASTEST_RISE: f64 = 2e9;
/// Unequal, so that a piece is never taken for a total, and beyond 16 and 32 bits.
const BURSTS: [u64; 6] = [1, 300, 0, 70_001, 60_000_000_007, 2];

/// Whether the device records, where a tool other than DOCA can tell.
pub fn is_recording(dut: &Dut) -> Outcome<Option<bool>> {
    Ok(second_reading(dut, "retx_recording")?.map(|flag| flag != 0))
}

/// Leave to start contexts.
pub struct Histogram<'a> {
    pub limits: Limits,
    dut: &'a Dut,
}

/// Runs `measure`, and sees that the device no longer records afterwards. The case needs `Need::Reserved`.
pub fn with_histogram(dut: &Dut, measure: impl FnOnce(&Histogram) -> Outcome) -> Outcome {
    if is_recording(dut)? == Some(true) {
        return Err(Stop::blocked(
            Layer::Device,
            "another program is recording retransmissions",
            "stop that program, and rerun",
        ));
    }
    let limits = Limits::of(dut)?;
    let armed = dut.about_to_arm(&END_RETX_RECORDING, "")?;
    measure(&Histogram { limits, dut })?;
    if is_recording(dut)? == Some(true) {
        return Err(Stop::inconclusive(
            "the histogram still records after the case stopped it",
        ));
    }
    armed.undone()
}

helper!(END_RETX_RECORDING = end_recording);

/// Only a started context can stop the device.
fn end_recording(dut: &Dut, _: &str) -> Outcome<String> {
    if is_recording(dut)? != Some(false) {
        let retx = Limits::of(dut)?.usual().context(dut)?;
        legal(retx.start())?;
        legal(retx.stop())?;
    }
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
    dut: &'a Dut,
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

    /// Provokes a few retransmissions first, where the lab can.
    pub fn reading(&self, turn: &Turn) -> Outcome<Reading> {
        stimulate(self.dut, "retransmissions", 3)?;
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

    /// What each bin gains from so many retransmissions. The case needs `load::STIMULI`.
    ///
    /// Without a timeout they are spread over many.
    pub fn gains(&self, amount: u64, timeout_ns: Option<u64>) -> Outcome<Vec<u64>> {
        let before = self.expect_bins()?;
        self.provoke(amount, timeout_ns)?;
        let pairs = before.into_iter().zip(self.expect_bins()?);
        Ok(pairs.map(|(old, new)| advance(old, new, 64)).collect())
    }

    /// Expects the pieces that clear-on-read gives to add up to the retransmissions. The case needs `load::STIMULI`.
    pub fn expect_pieces_to_add_up(&self) -> Outcome {
        let witness = || -> Outcome<u64> {
            let total = second_reading(self.dut, "retransmissions")?;
            total.ok_or_else(|| Stop::inconclusive("no other tool here counts retransmissions"))
        };
        self.expect_bins()?;
        let (first, mut sum) = (witness()?, 0);
        for burst in BURSTS {
            self.provoke(burst, None)?;
            sum = self
                .expect_bins()?
                .into_iter()
                .fold(sum, u64::saturating_add);
            expect_eq(
                "the sum of the cleared pieces",
                sum,
                advance(first, witness()?, 64),
            )?;
        }
        Ok(())
    }

    fn provoke(&self, amount: u64, timeout_ns: Option<u64>) -> Outcome {
        let provoked = stimulate(
            self.dut,
            "retransmission_timeout_ns",
            timeout_ns.unwrap_or(0),
        )? && stimulate(self.dut, "retransmissions", amount)?;
        match provoked {
            true => Ok(()),
            false => Err(Stop::inconclusive(
                "the lab could not provoke retransmissions",
            )),
        }
    }
}
