//! Sending flows for the length of a soak, until the header's counters have passed their likely wraps.

use std::time::{Duration, Instant};

use super::{FlowRun, Header, Layout, headers};
use crate::steps::soak::Soak;
use crate::{Outcome, Stop, expect_eq, expect_that};

/// An exporter may read its uptime in whole seconds.
const GRAIN: Duration = Duration::from_millis(1020);
/// How far two clocks of one machine may drift apart.
const DRIFT: f64 = 0.002;

/// The last header of a burst, and the times between which it was made.
#[derive(Clone, Copy)]
struct Last {
    header: Header,
    made: [Instant; 2],
}

impl FlowRun<'_> {
    /// Ends a case: keeps sending single flows, more than 65,536 of them. Expects each to arrive under
    /// a header that follows the one before, and the process to stop growing.
    pub fn expect_to_last(mut self, soak: Soak) -> Outcome {
        let layout = Layout::around([(1, 4)]);
        let (mut first, mut previous) = (None::<Last>, None::<Header>);
        soak.of_at_least(1 << 16)
            .expect_level("sends of a flow", |turns| {
                let began = Instant::now();
                (0..turns).try_for_each(|_| self.send(&layout, 1))?;
                self.flush()?;
                let datagrams = self.start_over()?;
                let judged =
                    headers(&datagrams).try_for_each(|&header| match previous.replace(header) {
                        Some(before) => expect_eq(
                            "the next sequence number",
                            header.sequence_number,
                            before.sequence_number.wrapping_add(1),
                        ),
                        None => Ok(()),
                    });
                self.collector
                    .judge(judged, crate::steps::delivery::Hop::Call)?;
                let Some(header) = previous else {
                    return Ok(());
                };
                let last = Last {
                    header,
                    made: [began, Instant::now()],
                };
                expect_uptime_to_follow(*first.get_or_insert(last), last)
            })?;
        self.destroy()
    }
}

fn expect_uptime_to_follow(first: Last, last: Last) -> Outcome {
    let least = last.made[0]
        .saturating_duration_since(first.made[1])
        .mul_f64(1.0 - DRIFT)
        .saturating_sub(GRAIN);
    let most = (last.made[1] - first.made[0]).mul_f64(1.0 + DRIFT) + GRAIN;
    let step = Duration::from_millis(
        last.header
            .sys_up_time
            .wrapping_sub(first.header.sys_up_time)
            .into(),
    );
    expect_that((least..=most).contains(&step), || {
        Stop::broken("the uptime has left the clock")
            .values(format!("{least:.0?} to {most:.0?}"), format!("{step:?}"))
    })
}
