//! Counters against congestion events that the lab provokes.
//!
//! The lab's algorithm adds `i + 1` to counter `i` for each event. Its last counter may be a gauge.

use std::ops::RangeInclusive;

use super::{Bank, PccReader};
use crate::steps::load::{second_reading, stimulate};
use crate::steps::reader::advance;
use crate::{Dut, Outcome, Stop, expect, expect_that};

/// Unequal, so that a piece is never taken for a total, and beyond 16 and 24 bits.
const BURSTS: [u64; 6] = [1, 300, 0, 70_001, 17_000_003, 2];

/// The case needs `load::STIMULI`.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_counter_is_held_to_its_own_weight() {
        assert!(expect_totals(&[10, 22, 30], &(10..=11)).is_ok());
        assert!(expect_totals(&[20, 10, 30], &(10..=11)).is_err());
        assert!(expect_totals(&[9], &(10..=11)).is_err());
    }
}
