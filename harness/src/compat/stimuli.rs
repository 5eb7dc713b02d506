//! Stimuli and witnesses that ask the simulator directly, and so have never worked on a card.
#![allow(deprecated)]

use std::ops::RangeInclusive;

use crate::steps::load::read_elsewhere;
use crate::steps::reader::adp_retx::Recording;
use crate::steps::reader::advance;
use crate::steps::reader::dpa::Profile;
use crate::steps::reader::pcc::{Bank, PccReader};
use crate::{Dut, Need, Outcome, Stop, expect, expect_eq, expect_that};

/// The case is left out unless [`stimulate`] works, which it does only on the simulator.
#[deprecated = "use the need of one stimulus, such as `load::CONGESTION`"]
pub const STIMULI: Need = Need::Provided(|lab| match lab.setup.platform.is_simulated() {
    true => Ok(()),
    false => Err("this lab has no way to provoke the events that it counts".into()),
});

/// Has the simulator cause so many events. False anywhere else.
#[deprecated = "use `load::Stimulus`, which also works on a card"]
pub fn stimulate(dut: &Dut, stimulus: &str, amount: u64) -> Outcome<bool> {
    let port = dut.port()?.to_string();
    let simulator = dut.doca()?.simulator();
    Ok(simulator.is_some_and(|simulator| simulator.stimulate(&port, stimulus, amount).is_ok()))
}

/// A quantity of the port under test, from the simulator or from a tool other than DOCA.
#[deprecated = "use `read_elsewhere`, which is the same on a card and on the simulator"]
pub fn second_reading(dut: &Dut, quantity: &str) -> Outcome<Option<u64>> {
    Ok(match dut.doca()?.simulator() {
        Some(simulator) => simulator.witness(&dut.port()?.to_string(), quantity).ok(),
        None => read_elsewhere(dut, quantity)?.ok(),
    })
}

/// Whether the simulated device records.
#[deprecated = "no tool tells this of a card"]
pub fn is_recording(dut: &Dut) -> Outcome<Option<bool>> {
    Ok(second_reading(dut, "retx_recording")?.map(|flag| flag != 0))
}

#[deprecated = "use `let_work`"]
impl Profile<'_> {
    /// Has one process execute so many times, and gives its id. Where the lab cannot, it watches for a moment.
    pub fn work(&self, executions: u64) -> Outcome<Option<u32>> {
        let dut = self.reader.dut;
        if stimulate(dut, "dpa_work", executions)? {
            return Ok(second_reading(dut, "dpa_work_process")?.map(|id| id as u32));
        }
        self.let_work().map(|_| None)
    }
}

/// Unequal, so that a piece is never taken for a total, and beyond 16 and 32 bits.
const RETRANSMISSION_BURSTS: [u64; 6] = [1, 300, 0, 70_001, 60_000_000_007, 2];

#[deprecated = "use `gain`, or `Histogram::expect_cleared_pieces_to_add_up`"]
impl Recording<'_> {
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
        for burst in RETRANSMISSION_BURSTS {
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

/// Unequal, so that a piece is never taken for a total, and beyond 16 and 24 bits.
const BURSTS: [u64; 6] = [1, 300, 0, 70_001, 17_000_003, 2];

/// The case needs `load::STIMULI`.
#[deprecated = "use `load::Stimulus`, which also works on a card"]
pub fn provoke_events(dut: &Dut, amount: u64) -> Outcome {
    match stimulate(dut, "pcc_events", amount)? {
        true => Ok(()),
        false => Err(Stop::inconclusive(
            "the lab could not provoke congestion events",
        )),
    }
}

fn events(dut: &Dut) -> Outcome<u64> {
    second_reading(dut, "pcc_events")?
        .ok_or_else(|| Stop::inconclusive("no other tool here counts congestion events"))
}

/// Provokes bursts of events, and expects the rises, or with `clearing` the pieces, to add up to them.
#[deprecated = "use `PccReader::expect_congestion_counted`"]
pub fn expect_events_counted(reader: &PccReader, bank: Bank, clearing: bool) -> Outcome {
    let dut = reader.dut;
    let read = || -> Outcome<_> {
        let before = events(dut)?;
        let counters = match clearing {
            true => reader.take_counters(bank)?,
            false => expect(reader.counters(bank)).succeeds()?,
        };
        Ok((before, counters, events(dut)?))
    };
    let (earliest, mut previous, latest) = read()?;
    let mut totals = vec![0; previous.len().saturating_sub(1)];
    for burst in BURSTS {
        provoke_events(dut, burst)?;
        let (before, counters, after) = read()?;
        for ((total, &old), &new) in totals.iter_mut().zip(&previous).zip(&counters) {
            *total += advance(if clearing { 0 } else { old.into() }, new.into(), 32);
        }
        let witnessed = before.saturating_sub(latest)..=after.saturating_sub(earliest);
        expect_totals(&totals, &witnessed).map_err(|stop| match bank.group {
            Some(group) => stop.during(format!("slot {}, group {group}", bank.slot)),
            None => stop.during(format!("slot {}", bank.slot)),
        })?;
        previous = counters;
    }
    Ok(())
}

/// The simulator's algorithm adds `i + 1` to counter `i` for each event.
fn expect_totals(totals: &[u64], events: &RangeInclusive<u64>) -> Outcome {
    (1_u64..).zip(totals).try_for_each(|(weight, total)| {
        let (least, most) = (weight * events.start(), weight * events.end());
        expect_that((least..=most).contains(total), || {
            Stop::broken(format!(
                "counter {} does not add up to the events",
                weight - 1
            ))
            .values(format!("{least} to {most}"), total)
        })
    })
}
