//! Judges a generator by the port's witness: whether its traffic flows, and whether it keeps to the cap.

use std::time::{Duration, Instant};

use super::commands::Asked;
use super::tolerance::TELLING_BYTES;
use super::{Totals, Witness};
use crate::Outcome;

const BYTES_IN_A_MEGABIT: f64 = 125_000.0;
/// Traffic flows once it has this share of the rate that was asked for.
const LEAST_SHARE: f64 = 0.25;
/// A host may be much slower than its link, so this much is always enough.
const ENOUGH_MBPS: f64 = 1000.0;
/// Other programs' traffic may rise by so much before it is taken for ours.
const IDLE_HEADROOM: f64 = 1.5;
const SHORTEST_WINDOW: Duration = Duration::from_millis(20);
const LONGEST_WINDOW: Duration = Duration::from_secs(2);
/// A window holds this much of the slowest stream, so that single packets do not decide.
const WINDOW_BYTES: f64 = 8192.0;
/// A generator may be ahead of the cap by so many seconds of it, and so many bytes.
const BURST: (f64, f64) = (0.25, 65_536.0);
/// It may catch up after a stall, as may a witness that is refreshed now and then.
const CREDIT_SECONDS: f64 = 2.0;

/// A reading of the witness, made between two moments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    asked: Instant,
    pub answered: Instant,
    pub totals: Totals,
}

/// In Mbit/s.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rates {
    pub sent: f64,
    pub received: f64,
}

impl Mark {
    pub fn of(witness: &Witness) -> Outcome<Self> {
        let (asked, totals) = (Instant::now(), witness.read()?);
        Ok(Self {
            asked,
            answered: Instant::now(),
            totals,
        })
    }

    pub fn rates_since(&self, earlier: &Self) -> Rates {
        let moved = self.totals.since(&earlier.totals).unwrap_or_default();
        let time = ((self.asked - earlier.asked) + (self.answered - earlier.answered)) / 2;
        let rate = |bytes: u64| bytes as f64 / BYTES_IN_A_MEGABIT / time.as_secs_f64().max(1e-6);
        Rates {
            sent: rate(moved.tx_bytes),
            received: rate(moved.rx_bytes),
        }
    }
}

impl Rates {
    pub fn above(self, idle: Self) -> Self {
        Self {
            sent: (self.sent - idle.sent).max(0.0),
            received: (self.received - idle.received).max(0.0),
        }
    }

    /// What is left once other programs' traffic has had room to rise.
    pub fn well_above(self, idle: Self) -> Self {
        self.above(Self {
            sent: idle.sent * IDLE_HEADROOM,
            received: idle.received * IDLE_HEADROOM,
        })
    }

    pub fn total(self) -> f64 {
        self.sent + self.received
    }
}

impl Asked {
    /// Each stream's rate as asked, and as seen.
    fn streams(self, seen: Rates) -> impl Iterator<Item = (f64, f64)> {
        let streams = match self {
            Self::Each { sent, received } => [(sent, seen.sent), (received, seen.received)],
            Self::EitherWay(rate) => [(rate, seen.total()), (0.0, 0.0)],
            Self::Unseen => Default::default(),
        };
        streams.into_iter().filter(|(asked, _)| *asked > 0.0)
    }

    fn flowing(self, rise: Rates) -> impl Iterator<Item = bool> {
        let flows = |(asked, seen): (f64, f64)| seen >= (asked * LEAST_SHARE).min(ENOUGH_MBPS);
        self.streams(rise).map(flows)
    }

    pub fn all_flows(self, rise: Rates) -> bool {
        self.flowing(rise).all(|flows| flows)
    }

    pub fn any_flows(self, rise: Rates) -> bool {
        self.flowing(rise).any(|flows| flows)
    }

    /// Whether each stream has moved so much that a wrong count could not pass for a right one.
    pub fn has_moved_enough(self, moved: &Totals) -> bool {
        let (sent, received) = (moved.tx_bytes as f64, moved.rx_bytes as f64);
        let mut streams = self.streams(Rates { sent, received });
        streams.all(|(_, bytes)| bytes >= TELLING_BYTES as f64)
    }

    /// Says how far the traffic falls short.
    pub fn compared_with(self, rise: Rates) -> String {
        let streams = self.streams(rise);
        let pairs = streams.map(|(asked, seen)| format!("{seen:.2} of {asked:.2}"));
        format!("{} Mbit/s", Vec::from_iter(pairs).join(" and "))
    }

    /// How long to watch. It grows with the time `spent`, for a witness that is refreshed seldom.
    pub fn window(self, spent: Duration) -> Duration {
        if self == Self::Unseen {
            return LONGEST_WINDOW / 2;
        }
        let rates = self.streams(Rates::default()).map(|(asked, _)| asked);
        let slowest = rates.fold(f64::INFINITY, f64::min) * BYTES_IN_A_MEGABIT;
        let needed = Duration::try_from_secs_f64(WINDOW_BYTES / slowest).unwrap_or(LONGEST_WINDOW);
        needed.max(spent / 4).clamp(SHORTEST_WINDOW, LONGEST_WINDOW)
    }
}

/// A token bucket that the witness's readings drain.
pub(super) struct Cap {
    mbps: f64,
    idle: Rates,
    last: Mark,
    bytes_ahead: f64,
}

impl Cap {
    pub fn new(mbps: f64, idle: Rates, start: Mark) -> Self {
        // Its counts may be as old as its question.
        let last = Mark {
            answered: start.asked,
            ..start
        };
        Self {
            mbps,
            idle,
            last,
            bytes_ahead: 0.0,
        }
    }

    /// The complaint, if the traffic has now passed the cap.
    pub fn add(&mut self, mark: Mark) -> Option<String> {
        // Two threads read the witness, so a reading may come late.
        let moved = mark.totals.since(&self.last.totals)?;
        let seconds = (mark.answered - self.last.answered).as_secs_f64();
        let allowed = (self.mbps + self.idle.total() * IDLE_HEADROOM) * BYTES_IN_A_MEGABIT;
        let bytes = moved.rx_bytes as f64 + moved.tx_bytes as f64;
        self.bytes_ahead =
            (self.bytes_ahead + bytes - allowed * seconds).max(-allowed * CREDIT_SECONDS);
        let rate = mark.rates_since(&self.last).above(self.idle).total();
        self.last = mark;
        (self.bytes_ahead > allowed * BURST.0 + BURST.1).then(|| {
            format!(
                "the port carried {rate:.0} Mbit/s more than when idle, and the cap is {}",
                self.mbps
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// After how many tenths of a second a cap of 20 Mbit/s is passed.
    fn passed_after(idle: f64, megabits_by: impl Fn(u32) -> f64) -> Option<u32> {
        let start = Instant::now();
        let mark = |tenth: u32| Mark {
            asked: start + tenth * Duration::from_millis(100),
            answered: start + tenth * Duration::from_millis(100),
            totals: Totals {
                tx_bytes: (megabits_by(tenth) * BYTES_IN_A_MEGABIT) as u64,
                ..Totals::default()
            },
        };
        let idle = Rates {
            sent: idle,
            received: 0.0,
        };
        let mut cap = Cap::new(20.0, idle, mark(0));
        (1..1000).find(|tenth| cap.add(mark(*tenth)).is_some())
    }

    #[rstest]
    #[case(0.0, 19.9, None)]
    #[case(0.0, 164.0, Some(1))]
    #[case(0.0, 22.0, Some(28))]
    #[case::on_top_of_other_traffic(100.0, 125.0, None)]
    fn a_steady_rate_passes_the_cap_or_never_does(
        #[case] idle: f64,
        #[case] mbps: f64,
        #[case] expected: Option<u32>,
    ) {
        let passed = passed_after(idle, |tenth| mbps * f64::from(tenth) / 10.0);
        assert_eq!(passed, expected);
    }

    #[test]
    fn a_witness_that_jumps_each_second_is_no_burst_and_a_long_pause_earns_none() {
        assert_eq!(
            passed_after(0.0, |tenth| 19.0 * f64::from(tenth / 10)),
            None
        );
        let late = |tenth: u32| 20.0 * f64::from(tenth.saturating_sub(500));
        assert_eq!(passed_after(0.0, late), Some(503));
    }

    #[rstest]
    #[case(70.0, 25.0, true)]
    #[case(18.0, 7.0, true)]
    #[case::other_traffic_alone(2.0, 2.0, false)]
    #[case::one_way(70.0, 1.0, false)]
    fn each_stream_must_rise_in_proportion(
        #[case] sent: f64,
        #[case] received: f64,
        #[case] flows: bool,
    ) {
        let asked = Asked::Each {
            sent: 70.0,
            received: 25.0,
        };
        assert_eq!(asked.all_flows(Rates { sent, received }), flows);
    }
}
