//! Judges how far a counter moved against a witness of the same port over the same window.

use std::fmt;

use super::symptom::{Miscount, UNIT_FACTORS};
use super::{Quantity, Totals, Witness};
use crate::lab::reproducer::{Counter, Demand};
use crate::lab::rig::PciAddress;
use crate::{Dut, Outcome, Stop, expect_that};

/// Checksum, preamble and gap: no source says which of them a byte counter includes.
const FRAMING_BYTES: u64 = 24;
/// Two readers of one port may see its counters updated at slightly different moments.
const SLACK_PER_MILLE: u64 = 2;
/// Link-level frames, such as pauses, that only one of the two may count.
const STRAY_PACKETS: u64 = 8;
const LONGEST_FRAME: u64 = 9216;
/// Well beyond the slack. With less load, a counter that stands still would be admitted.
pub(super) const TELLING_BYTES: u64 = 4 * STRAY_PACKETS * LONGEST_FRAME;
/// A port with no more packets than this is idle. Asking the peer over the same cable takes some.
const IDLE_PACKETS: u64 = 128;
/// A reproducer's own check is coarser, and would not show a smaller error.
const PERCENT_TO_REPRODUCE: f64 = 7.0;

/// Witness readings taken just before and just after one edge of a measurement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bracket {
    pub before: Totals,
    pub after: Totals,
}

/// The true movement lies between the witness's inner and outer window.
struct Allowance {
    inner: u64,
    outer: u64,
    framing: u64,
    slack: u64,
    is_idle: bool,
}

impl Allowance {
    fn of(quantity: Quantity, start: &Bracket, end: &Bracket) -> Option<Self> {
        let outer = end.after.since(&start.before)?;
        let inner = end.before.since(&start.after)?;
        let (framing, stray) = match quantity.is_bytes() {
            true => (
                FRAMING_BYTES.saturating_mul(outer[quantity.packets()]),
                STRAY_PACKETS * LONGEST_FRAME,
            ),
            false => (0, STRAY_PACKETS),
        };
        Some(Self {
            inner: inner[quantity],
            outer: outer[quantity],
            framing,
            slack: outer[quantity] / 1000 * SLACK_PER_MILLE + stray,
            is_idle: outer.rx_packets.saturating_add(outer.tx_packets) <= IDLE_PACKETS,
        })
    }

    fn least(&self) -> u64 {
        self.inner
            .saturating_sub(self.framing)
            .saturating_sub(self.slack)
    }

    fn most(&self) -> u64 {
        self.outer
            .saturating_add(self.framing)
            .saturating_add(self.slack)
    }

    fn admits(&self, counted: u64) -> bool {
        (self.least()..=self.most()).contains(&counted)
    }

    fn percent_outside(&self, counted: u64) -> f64 {
        let outside = counted.abs_diff(counted.max(self.least()).min(self.most()));
        100.0 * outside as f64 / self.outer.max(1) as f64
    }

    /// Edges this vague would admit a counter that is off by a large part.
    fn is_vague(&self) -> bool {
        !self.is_idle && self.outer.saturating_sub(self.inner) > self.inner / 4 + self.slack
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} to {} (the witness saw {} to {}, ± {} for framing, ± {} for slack)",
            self.least(),
            self.most(),
            self.inner,
            self.outer,
            self.framing,
            self.slack
        )
    }
}

/// Whether the edges are sharp enough to judge by. If not, measure again over a longer window.
pub fn is_tight(start: &Bracket, end: &Bracket) -> bool {
    let sharp = |quantity| Allowance::of(quantity, start, end).is_some_and(|it| !it.is_vague());
    Quantity::ALL.into_iter().all(sharp)
}

/// Only asks, as when finding which port a counter belongs to.
pub fn follows(quantity: Quantity, counted: u64, start: &Bracket, end: &Bracket) -> bool {
    Allowance::of(quantity, start, end).is_some_and(|allowance| allowance.admits(counted))
}

/// Expects that the counter named `label` moved as the witness's `quantity` did.
pub fn expect_follows(
    dut: &Dut,
    label: &str,
    quantity: Quantity,
    counted: u64,
    start: &Bracket,
    end: &Bracket,
) -> Outcome {
    expect_port_follows(
        dut,
        (dut.port, None),
        label,
        quantity,
        counted,
        [start, end],
    )
}

/// The same for any port. With a `counter` that a program can read again, a failure gets a reproducer.
pub(crate) fn expect_port_follows(
    dut: &Dut,
    (port, counter): (Option<PciAddress>, Option<Counter>),
    label: &str,
    quantity: Quantity,
    counted: u64,
    edges @ [start, end]: [&Bracket; 2],
) -> Outcome {
    let allowance = Allowance::of(quantity, start, end).ok_or_else(|| {
        Stop::inconclusive("the witness's counters fell during the measurement, as after a reset")
    })?;
    dut.note(format!(
        "{label} moved by {counted}; allowed for {quantity}: {allowance}"
    ));
    expect_that(allowance.admits(counted), || {
        let hint = likely_cause(quantity, counted, start, end).unwrap_or_default();
        let witness = port.and_then(|port| Witness::of(dut, port).ok());
        let is_plain =
            allowance.percent_outside(counted) > PERCENT_TO_REPRODUCE && !allowance.is_idle;
        let interface = witness.as_ref().and_then(Witness::interface_here);
        let demand = counter
            .zip(interface)
            .filter(|_| is_plain)
            .map(|(counter, interface)| Demand::Traffic {
                counter,
                quantity: quantity.name().into(),
                amount: allowance.outer,
                interface: interface.into(),
            });
        let witness = &witness.map_or("unnamed".into(), |it| it.to_string());
        let stop = Stop::broken(format!(
            "{label} does not follow the port's {quantity}{hint}"
        ))
        .values(&allowance, counted)
        .extent(
            allowance.percent_outside(counted),
            "percent beyond the tolerance",
        )
        .next_step("confirm with another `witness` in the rig, then file the evidence bundle");
        Miscount {
            label,
            witness,
            quantity,
            counted,
            edges,
        }
        .describe(stop.demanding(demand))
    })?;
    if allowance.is_vague() {
        let reason = format!(
            "the port carried too much traffic between two readings of its witness to judge {label}: {allowance}"
        );
        return Err(
            Stop::inconclusive(reason).next_step("rerun on a quieter port, or a less busy machine")
        );
    }
    if allowance.least() > 0 {
        dut.counters_moved();
    }
    Ok(())
}

/// Waivers are signed with these words. The reports show those of [`Miscount`].
fn likely_cause(
    quantity: Quantity,
    counted: u64,
    start: &Bracket,
    end: &Bracket,
) -> Option<String> {
    let fits = |quantity, counted| follows(quantity, counted, start, end);
    if counted == 0 {
        return Some(": it did not move".into());
    }
    if fits(quantity.opposite(), counted) {
        return Some(": it follows the other direction".into());
    }
    UNIT_FACTORS.into_iter().find_map(|(factor, _)| {
        let too = match () {
            () if fits(quantity, counted.saturating_mul(factor)) => "small",
            () if fits(quantity, counted / factor) => "large",
            () => return None,
        };
        Some(format!(
            ": it is {factor} times too {too}, as in a wrong unit"
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    /// A port that receives 1000-byte frames, and sends a third as many. It wraps on the way.
    fn after(frames: u64) -> Totals {
        let from_near_the_wrap = |moved: u64| (u64::MAX - 5000).wrapping_add(moved);
        Totals {
            rx_bytes: from_near_the_wrap(frames * 1000),
            rx_packets: from_near_the_wrap(frames),
            tx_bytes: frames * 1000 / 3,
            tx_packets: frames / 3,
        }
    }

    fn edge(first: u64, second: u64) -> Bracket {
        Bracket {
            before: after(first),
            after: after(second),
        }
    }

    #[rstest]
    #[case(Quantity::RxBytes, 300_000_000, None)]
    #[case::without_checksums(Quantity::RxBytes, 298_800_000, None)]
    #[case::with_all_framing(Quantity::RxBytes, 307_200_000, None)]
    #[case(Quantity::RxPackets, 300_050, None)]
    #[case(Quantity::RxBytes, 285_000_000, Some(""))]
    #[case(Quantity::RxPackets, 297_000, Some(""))]
    #[case(Quantity::RxPackets, 303_000, Some(""))]
    #[case(Quantity::RxBytes, 0, Some("did not move"))]
    #[case(Quantity::RxBytes, 100_000_000, Some("other direction"))]
    #[case(Quantity::RxBytes, 75_000_000, Some("4 times too small"))]
    #[case(Quantity::RxBytes, 2_400_000_000, Some("8 times too large"))]
    fn a_count_is_admitted_or_explained(
        #[case] quantity: Quantity,
        #[case] counted: u64,
        #[case] cause: Option<&str>,
    ) {
        let (start, end) = (edge(0, 100), edge(300_000, 300_100));
        assert!(is_tight(&start, &end));
        assert_eq!(follows(quantity, counted, &start, &end), cause.is_none());
        let explained = likely_cause(quantity, counted, &start, &end).unwrap_or_default();
        assert!(explained.contains(cause.unwrap_or_default()), "{explained}");
    }

    #[test]
    fn slow_edges_and_a_reset_witness_are_nothing_to_judge_by() {
        assert!(!is_tight(&edge(0, 100_000), &edge(300_000, 300_100)));
        assert!(!is_tight(&edge(300_000, 300_100), &edge(0, 100)));
        assert!(
            is_tight(&edge(0, 16), &edge(24, 40)),
            "an idle port is sharp enough"
        );
    }
}
