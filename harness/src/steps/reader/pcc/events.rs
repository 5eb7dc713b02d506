//! Counters against congestion that the lab provokes.
//!
//! An algorithm defines what its counters mean, traffic uses only one slot, and nobody knows how many
//! events there were. So only this is judged: some counter moves, and a read clears just when it should.

use super::{Bank, PccReader};
use crate::steps::load::Stimulus;
use crate::steps::reader::Refresh;
use crate::{Outcome, Stop, expect, expect_that, legal};

/// A gauge may fall between two reads by chance, but hardly each time.
const ROUNDS: [Refresh; 3] = [Refresh::AT_ONCE, Refresh::AT_ONCE, Refresh::DELAYED];
/// A smaller count says nothing by halving.
const ENOUGH: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Read {
    Plain,
    Clearing,
    /// A clearing read with a NULL array.
    Blind,
}

/// One counter that moved: what it held, what the read under test gave, and what was left.
#[derive(Clone, Copy, Debug)]
struct Moved {
    bank: Bank,
    index: usize,
    held: u32,
    given: u32,
    left: u32,
}

impl Moved {
    fn is_lost(&self) -> bool {
        self.given < self.held / 2
    }

    fn has_fallen(&self) -> bool {
        self.left < self.held / 2
    }

    fn finding(&self, read: Read) -> Stop {
        let (half, most) = (self.held / 2, u32::MAX);
        let (expected, observed, cause) = match read {
            Read::Blind => {
                return Stop::broken("the counters were not cleared").values("nearly 0", self.left);
            }
            Read::Plain => (
                (half, most),
                self.given.min(self.left),
                "a plain read cleared it",
            ),
            Read::Clearing if self.is_lost() => {
                ((half, most), self.given, "the clearing read lost it")
            }
            Read::Clearing => ((0, half), self.left, "the clearing read left it"),
        };
        let next_step = format!(
            "it held {}, and {cause}; file the evidence bundle",
            self.held
        );
        does_not_add_up(self.bank, self.index, expected, observed).next_step(next_step)
    }
}

fn does_not_add_up(bank: Bank, index: usize, (least, most): (u32, u32), observed: u32) -> Stop {
    let group = bank.group.map(|group| format!(", group {group}"));
    Stop::broken(format!("counter {index} does not add up to the events"))
        .values(format!("{least} to {most}"), observed)
        .during(format!("slot {}{}", bank.slot, group.unwrap_or_default()))
}

/// The counters that this read treated wrongly, of those that had counted enough to tell.
fn wrongly_read(read: Read, counted: &[Moved]) -> Vec<Moved> {
    // A gauge need not fall, so one counter that does shows that its bank was cleared.
    let was_cleared = |bank| counted.iter().any(|it| it.bank == bank && it.has_fallen());
    let is_wrong = |it: &&Moved| match read {
        Read::Plain => it.is_lost() || it.has_fallen(),
        Read::Clearing | Read::Blind => it.is_lost() || !was_cleared(it.bank),
    };
    counted.iter().filter(is_wrong).copied().collect()
}

impl PccReader<'_> {
    /// Provokes congestion, and expects `read` to give what has been counted, and to clear it unless it is plain.
    ///
    /// The case needs `load::CONGESTION`, and `Need::Reserved` unless the read is plain.
    pub fn expect_congestion_counted(&self, banks: &[Bank], read: Read) -> Outcome {
        let mut suspects: Option<Vec<Moved>> = None;
        for refresh in ROUNDS {
            let mut moved = self.across_congestion(banks, read, refresh)?;
            if moved.is_empty() {
                continue;
            }
            self.dut.counters_moved();
            let is_still = |bank: &&Bank| moved.iter().all(|it| it.bank != **bank);
            for bank in banks.iter().filter(is_still) {
                self.dut
                    .unexercised(format!("the counters of slot {}", bank.slot));
            }
            moved.retain(|it| it.held >= ENOUGH);
            self.dut.only_if(
                !moved.is_empty(),
                "the PCC counters moved too little to judge a read by",
            )?;
            let mut wrong = wrongly_read(read, &moved);
            if let Some(earlier) = &suspects {
                wrong.retain(|it| {
                    earlier
                        .iter()
                        .any(|old| (old.bank, old.index) == (it.bank, it.index))
                });
            }
            if suspects.insert(wrong).is_empty() {
                break;
            }
        }
        match (suspects, banks.first()) {
            (Some(wrong), _) => expect_that(wrong.is_empty(), || wrong[0].finding(read)),
            // Frozen counters cost one case, and not each that needs them to move.
            (None, Some(&first)) if read == Read::Plain && first.group.is_none() => {
                Err(does_not_add_up(first, 0, (1, u32::MAX), 0).next_step(
                    "no counter of any slot moved; if the `congestion` stimulus does reach this algorithm, file the evidence bundle",
                ))
            }
            (None, _) => Err(Stop::untested("congestion moved no PCC counter")),
        }
    }

    fn across_congestion(
        &self,
        banks: &[Bank],
        read: Read,
        refresh: Refresh,
    ) -> Outcome<Vec<Moved>> {
        let plain = |bank| expect(self.counters(bank)).succeeds();
        let start = |&bank: &Bank| {
            if read != Read::Plain {
                self.take_counters(bank)?;
            }
            plain(bank)
        };
        let before = banks.iter().map(start).collect::<Outcome<Vec<_>>>()?;
        Stimulus::Congestion.provoke(self.dut)?;
        refresh.wait()?;
        let mut moved = Vec::new();
        for (&bank, before) in banks.iter().zip(before) {
            let held = plain(bank)?;
            let given = match read {
                Read::Plain => plain(bank)?,
                Read::Clearing => self.take_counters(bank)?,
                Read::Blind => {
                    expect(self.pcc.clear(bank))
                        .called("with a NULL array")
                        .succeeds()?;
                    held.clone()
                }
            };
            let left = legal(self.counters(bank))?;
            let rows = before
                .into_iter()
                .zip(held)
                .zip(given)
                .zip(left)
                .enumerate();
            moved.extend(rows.filter_map(|(index, (((before, held), given), left))| {
                (held != before).then_some(Moved {
                    bank,
                    index,
                    held,
                    given,
                    left,
                })
            }));
        }
        Ok(moved)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    const GAUGE: [u32; 3] = [4000, 4100, 3900];

    #[rstest]
    #[case(Read::Plain, [100, 101, 102], vec![])]
    #[case(Read::Plain, [100, 1, 0], vec![0])]
    #[case(Read::Clearing, [100, 101, 1], vec![])]
    #[case(Read::Clearing, [100, 0, 0], vec![0])]
    #[case(Read::Clearing, [100, 101, 102], vec![0, 1])]
    #[case(Read::Blind, [100, 100, 102], vec![0, 1])]
    fn a_gauge_neither_hides_a_wrong_read_nor_makes_one(
        #[case] read: Read,
        #[case] counter: [u32; 3],
        #[case] wrong: Vec<usize>,
    ) {
        let bank = Bank {
            slot: 0,
            group: None,
        };
        let moved = [(0, counter), (1, GAUGE)].map(|(index, [held, given, left])| Moved {
            bank,
            index,
            held,
            given,
            left,
        });
        let found = wrongly_read(read, &moved);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.index)), wrong);
    }
}
