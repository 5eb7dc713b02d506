//! What `doca-hil history` prints.

use std::fmt::{self, Display, Formatter};

use super::changes;
use crate::History;
use crate::history::State;
use crate::text::{abridged, count, printable};

const MAX_EVENTS: usize = 12;
const MAX_ITEMS: usize = 5;
const LONGEST_MESSAGE: usize = 240;

pub struct Summary<'a>(pub &'a History);

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let history = self.0;
        let mut line = |text: &str| writeln!(f, "{}", printable(text));
        let more = |all: usize, most: usize| {
            (all > most).then(|| format!("  … the page and --json have {} more", all - most))
        };
        let tally = history
            .tally()
            .map(|(state, cases)| format!("{cases} {}", state.name()));
        line(&format!(
            "History of {}: {}",
            history.span(),
            tally.join(", ")
        ))?;
        let events = history.events();
        for event in events.iter().take(MAX_EVENTS) {
            line("")?;
            line(&history.heading(event))?;
            match changes(event) {
                Some(facts) if facts.is_empty() => {
                    line("  changed    nothing that the runs record")?
                }
                facts => facts
                    .iter()
                    .flatten()
                    .take(2 * MAX_ITEMS)
                    .try_for_each(|it| line(&format!("  changed    {it}")))?,
            }
            for case in event.iter().take(MAX_ITEMS) {
                let often = format!(" ({} of {})", case.failures, count(case.answers, "run"));
                line(&format!(
                    "  {}{}",
                    history.name(&case.subject),
                    if case.state == State::Flaky {
                        &often
                    } else {
                        ""
                    }
                ))?;
                case.message
                    .iter()
                    .try_for_each(|it| line(&format!("      {}", abridged(it, LONGEST_MESSAGE))))?;
            }
            more(event.len(), MAX_ITEMS)
                .iter()
                .try_for_each(|it| line(it))?;
        }
        more(events.len(), MAX_EVENTS)
            .iter()
            .try_for_each(|it| line(it))?;
        let moved = history.moved();
        line("")?;
        line(&format!(
            "Measurements: {} of {} have a step or a drift",
            moved.len(),
            history.series.len()
        ))?;
        for series in moved.iter().take(MAX_ITEMS) {
            line(&format!(
                "  {} of {}",
                series.name,
                history.name(&series.subject)
            ))?;
            series
                .marks
                .iter()
                .rev()
                .take(2)
                .try_for_each(|mark| line(&format!("      {}", history.describe(series, mark))))?;
        }
        more(moved.len(), MAX_ITEMS)
            .iter()
            .try_for_each(|it| line(it))?;
        history
            .warnings
            .iter()
            .try_for_each(|warning| line(&format!("Warning: {warning}")))
    }
}
