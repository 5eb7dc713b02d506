//! The outputs of a history, and the wording that they share.

mod page;
mod terminal;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::changes::brief;
use crate::group::group_by;
use crate::history::{CaseHistory, Mark, Move, SeriesHistory, State, Subject};
use crate::text::{count, number};
use crate::{FactChange, History, RecordError, files};

const PAGE: &str = "history.html";
const JSON: &str = "history.json";

impl History {
    pub fn terminal_summary(&self) -> String {
        terminal::Summary(self).to_string()
    }

    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, self)?;
        writeln!(out)
    }

    /// Writes the page and the JSON, over none but an earlier history's. Gives the page's path.
    pub fn write(&self, dir: &Path) -> Result<PathBuf, RecordError> {
        let (page, json) = (dir.join(PAGE), dir.join(JSON));
        let mut start = String::new();
        let read = files::open(&json, u32::MAX.into())
            .map(|file| file.take(40).read_to_string(&mut start));
        let is_ours = read.is_ok()
            && ["{\"format\":", "\"simulated\":", "\"runs\":"]
                .iter()
                .all(|it| start.contains(it));
        if let Some(path) = [&page, &json]
            .into_iter()
            .find(|path| path.exists() && !is_ours)
        {
            return Err(RecordError::InTheWay(path.clone()));
        }
        files::make_dir(dir)?;
        files::stream_atomically(&json, |out| self.write_json(out))?;
        files::stream_atomically(&page, |out| page::write(self, out))?;
        Ok(page)
    }

    /// As in `30 runs, from 2027-01-01 to 2027-01-30`.
    fn span(&self) -> String {
        let [first, last] = [self.runs.first(), self.runs.last()]
            .map(|it| it.map(|it| it.started.date_naive()).unwrap_or_default());
        let noun = if self.simulated {
            "simulated run"
        } else {
            "run"
        };
        format!("{}, from {first} to {last}", count(self.runs.len(), noun))
    }

    fn tally(&self) -> [(State, usize); 4] {
        State::ALL.map(|state| {
            (
                state,
                self.cases.iter().filter(|it| it.state == state).count(),
            )
        })
    }

    /// The cases that are not stable, by their state and its first run. The newest change comes first.
    fn events(&self) -> Vec<Vec<&CaseHistory>> {
        let unstable = self.cases.iter().filter(|it| it.state != State::Stable);
        let mut events = group_by(unstable, |it| (it.state, it.since_night));
        events.sort_by_key(|cases| (cases[0].state, std::cmp::Reverse(cases[0].since_night)));
        events
    }

    fn heading(&self, event: &[&CaseHistory]) -> String {
        let (first, cases) = (event[0], count(event.len(), "case"));
        let since = first.since_night.map(|it| self.runs[it].name());
        match (first.state, since) {
            (State::Broken, Some(since)) if first.failures == first.answers => {
                format!("Broken since its first run, on {since}: {cases}")
            }
            (State::Broken, Some(since)) => format!("Broken since {since}: {cases}"),
            (_, Some(since)) => format!("Fixed since {since}: {cases}"),
            (_, None) => format!("Flaky: {cases}"),
        }
    }

    /// The machine is named only where there are several.
    fn name(&self, subject: &Subject) -> String {
        match self
            .runs
            .iter()
            .all(|it| (&it.host, it.side) == (&subject.host, subject.side))
        {
            true => subject.key.to_string(),
            false => format!(
                "{} on {} ({} side)",
                subject.key, subject.host, subject.side
            ),
        }
    }

    /// The largest move comes first.
    fn moved(&self) -> Vec<&SeriesHistory> {
        let factor = |mark: &Mark| {
            (mark.after / mark.before)
                .abs()
                .max((mark.before / mark.after).abs())
        };
        let largest = |series: &SeriesHistory| series.marks.iter().map(factor).fold(0.0, f64::max);
        let mut moved = Vec::from_iter(self.series.iter().filter(|it| !it.marks.is_empty()));
        moved.sort_by(|a, b| largest(b).total_cmp(&largest(a)));
        moved
    }

    fn describe(&self, series: &SeriesHistory, mark: &Mark) -> String {
        let levels = format!(
            "from {} to {} {}",
            number(mark.before),
            number(mark.after),
            series.unit
        );
        let [first, last] = mark.between.map(|it| &self.runs[it]);
        let changed = mark
            .changed
            .first()
            .map(|it| format!(", with {}", fact(it)))
            .unwrap_or_default();
        match mark.kind {
            Move::Step => format!("a step {levels} on {}{changed}", last.name()),
            Move::Drift => format!("a drift {levels} since {}", first.name()),
        }
    }
}

fn fact(change: &FactChange) -> String {
    format!(
        "{}: {} → {}",
        change.name,
        brief(&change.before),
        brief(&change.after)
    )
}

/// What changed on the first night of an event. None where no run came before it.
fn changes(event: &[&CaseHistory]) -> Option<Vec<String>> {
    let has_a_start = event
        .iter()
        .any(|it| it.since.is_some() && it.failures < it.answers);
    let distinct = group_by(
        event.iter().flat_map(|it| &it.changed).map(fact),
        String::clone,
    );
    has_a_start.then(|| {
        distinct
            .into_iter()
            .filter_map(|it| it.into_iter().next())
            .collect()
    })
}
