//! Trying a length or a count at each size where a buffer or an integer is likely to end.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Instant;

use crate::steps::ledger::Stamp;
use crate::{Dut, Outcome};

/// The ends of `range`, and each power of two within it with its two neighbours, rising.
pub fn sizes(range: RangeInclusive<u64>) -> impl Iterator<Item = u64> {
    let around_powers = (0..u64::BITS).flat_map(|power| (1 << power) - 1..=(1 << power) + 1);
    let all = around_powers.chain([*range.start(), *range.end()]);
    BTreeSet::from_iter(all.filter(|size| range.contains(size))).into_iter()
}

/// That many lower-case letters. No text is the start of a longer one, except by chance.
pub fn text(length: u64) -> String {
    let mut bytes = vec![0; length as usize];
    let stamp = Stamp {
        marker: 0,
        sequence: length,
    };
    stamp.fill(0, &mut bytes);
    bytes.iter().map(|it| char::from(b'a' + it % 26)).collect()
}

/// Makes `attempt` with each of the [`sizes`], and records the largest that was taken as `limit`.
///
/// Any call may refuse a size, which ends the climb once a smaller one was taken. Whatever else
/// goes wrong in an attempt stops the case, as does a refusal of every size.
pub fn expect_intact_or_refused(
    dut: &Dut,
    limit: &str,
    range: RangeInclusive<u64>,
    mut attempt: impl FnMut(u64) -> Outcome,
) -> Outcome {
    let (mut largest, mut refusal) = (None, Ok(()));
    for size in sizes(range) {
        let started = Instant::now();
        let outcome = attempt(size).map_err(|stop| stop.during(format!("{limit}, at {size}")));
        dut.extend_deadline(started.elapsed());
        match outcome {
            Ok(()) => largest = Some(size),
            Err(stop) if !stop.is_a_refusal() => return Err(stop),
            Err(stop) if largest.is_some() => {
                dut.note(&stop.finding().message);
                break;
            }
            Err(stop) => {
                dut.observe_loss(format_args!("{limit}, at {size}"), "refused");
                refusal = Err(stop);
            }
        }
    }
    largest.map_or(refusal, |largest| {
        dut.found_limit(limit, largest);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_surround_each_power_of_two_and_end_with_the_range() {
        let expected = [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 20];
        assert_eq!(Vec::from_iter(sizes(0..=20)), expected);
        assert_eq!(sizes(1 << 63..=u64::MAX).count(), 3);
    }

    #[test]
    fn a_text_that_is_cut_is_none_of_the_shorter_ones() {
        assert_eq!(text(128).len(), 128);
        assert_ne!(text(128)[..127], text(127));
    }
}
