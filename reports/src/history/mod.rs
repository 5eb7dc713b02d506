//! Many runs in the order of their starts: what broke when, what is flaky, and which measurements have moved.

mod night;
mod state;
mod trend;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{CaseKey, Environment, FORMAT, FactChange, RecordError, Side};
use night::Found;
pub(crate) use night::Night;
use state::Answer;
pub(crate) use state::State;
pub(crate) use trend::Move;

/// Each holds a whole run in memory while it reads it.
const MOST_READERS: usize = 4;

/// The answer of `doca-hil history`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct History {
    format: u32,
    pub(crate) simulated: bool,
    pub(crate) runs: Vec<Night>,
    pub(crate) cases: Vec<CaseHistory>,
    pub(crate) series: Vec<SeriesHistory>,
    /// Each run that is damaged or left out.
    pub warnings: Vec<String>,
}

/// A case on one port of one machine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Subject {
    #[serde(flatten)]
    pub key: CaseKey,
    pub host: String,
    pub side: Side,
}

#[derive(Debug, Serialize)]
pub(crate) struct CaseHistory {
    #[serde(flatten)]
    pub subject: Subject,
    pub state: State,
    pub since: Option<String>,
    /// How many runs gave an answer, and how many of them a bad one.
    pub answers: usize,
    pub failures: usize,
    /// The latest bad answer's.
    pub message: Option<String>,
    /// How the environment of the run `since` differed from the one before it.
    pub changed: Vec<FactChange>,
    /// The place among the runs of each answer, and whether it was bad.
    #[serde(skip)]
    pub nights: Vec<(u32, bool)>,
    #[serde(skip)]
    pub since_night: Option<usize>,
}

#[derive(Debug, Serialize)]
pub(crate) struct SeriesHistory {
    #[serde(flatten)]
    pub subject: Subject,
    pub name: String,
    pub unit: String,
    pub marks: Vec<Mark>,
    /// The place among the runs, and the value.
    pub points: Vec<(u32, f64)>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Mark {
    pub kind: Move,
    /// The first run after a step, or the first of a drift.
    pub since: String,
    pub before: f64,
    pub after: f64,
    /// What a step coincides with.
    pub changed: Vec<FactChange>,
    #[serde(skip)]
    pub between: [usize; 2],
}

/// When a failure began.
pub(crate) struct Onset {
    pub last_good: Option<String>,
    pub first_bad: String,
    pub changed: Vec<FactChange>,
    pub frequency: String,
}

/// What has been read of one subject. A number is a run's place in the order of reading.
#[derive(Default)]
struct Gathered {
    answers: Vec<(u32, Answer)>,
    message: Option<(DateTime<Utc>, String)>,
    figures: BTreeMap<(String, String), Vec<(u32, f64)>>,
}

#[derive(Default)]
struct Gatherer {
    runs: Vec<Night>,
    subjects: HashMap<Subject, Gathered>,
    warnings: Vec<String>,
}

impl History {
    /// A folder that cannot be read is a warning, unless it does not exist or none can.
    pub fn read(dirs: &[PathBuf]) -> Result<Self, RecordError> {
        for dir in dirs {
            dir.metadata().map_err(RecordError::unreadable(dir))?;
        }
        let dirs = crate::Merged::of(dirs)?.runs;
        let (waiting, mut gatherer, mut errors) =
            (&Mutex::new(dirs.iter()), Gatherer::default(), Vec::new());
        let (sender, read) = mpsc::sync_channel(0);
        thread::scope(|scope| {
            let next = || {
                waiting
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .next()
            };
            for _ in 0..thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MOST_READERS)
            {
                let sender = sender.clone();
                scope.spawn(move || {
                    std::iter::from_fn(next).try_for_each(|dir| sender.send(Night::read(dir)).ok())
                });
            }
            drop(sender);
            for night in read {
                match night {
                    Ok((night, found, damage)) => gatherer.add(night, found, damage),
                    Err(error) => errors.push(error),
                }
            }
        });
        if gatherer.runs.is_empty() {
            let none = || RecordError::Refused("there is no run; name the run directories".into());
            return Err(errors.pop().unwrap_or_else(none));
        }
        gatherer.warnings.extend(
            errors
                .iter()
                .map(|error| format!("a run is left out: {error}")),
        );
        gatherer.finish()
    }

    /// Of the stretch of bad answers that holds the run which started `at`.
    pub(crate) fn onset(
        &self,
        environment: &Environment,
        key: &CaseKey,
        at: DateTime<Utc>,
    ) -> Option<Onset> {
        let is_it = |it: &Subject| {
            (&it.key, &it.host, it.side) == (key, &environment.host, environment.side)
        };
        let case = self.cases.iter().find(|it| is_it(&it.subject))?;
        let night = |place: usize| &self.runs[case.nights[place].0 as usize];
        let own =
            (0..case.nights.len()).rfind(|&it| night(it).started == at && case.nights[it].1)?;
        // A flaky case passes now and then with the bug still there.
        let first = match case.state {
            State::Flaky => case.nights.iter().position(|it| it.1)?,
            _ => case.nights[..own]
                .iter()
                .rposition(|it| !it.1)
                .map_or(0, |good| good + 1),
        };
        let last_good = first.checked_sub(1).map(night);
        let later = &case.nights[first..];
        Some(Onset {
            last_good: last_good.map(|it| it.versions(key)),
            first_bad: night(first).versions(key) + if first == 0 { ", or earlier" } else { "" },
            changed: last_good
                .map(|it| night(first).changes_since(it, key))
                .unwrap_or_default(),
            frequency: format!(
                "{} of {} runs",
                later.iter().filter(|it| it.1).count(),
                later.len()
            ),
        })
    }
}

impl Gatherer {
    fn add(&mut self, night: Night, found: Vec<Found>, damage: Vec<String>) {
        if self
            .runs
            .iter()
            .any(|known| (&known.run_id, known.started) == (&night.run_id, night.started))
        {
            return self.warnings.push(format!(
                "run {} was named twice, and counts once",
                night.run_id
            ));
        }
        let number = self.runs.len() as u32;
        for Found {
            key,
            answer,
            message,
            figures,
        } in found
        {
            let subject = Subject {
                key,
                host: night.host.clone(),
                side: night.side,
            };
            let gathered = self.subjects.entry(subject).or_default();
            gathered.answers.push((number, answer));
            gathered.message = gathered
                .message
                .take()
                .max(message.map(|it| (night.started, it)));
            for figure in figures {
                let points = gathered
                    .figures
                    .entry((figure.name, figure.unit))
                    .or_default();
                // Of a figure that one case measures several times, the last counts.
                points.pop_if(|last| last.0 == number);
                points.push((number, figure.value));
            }
        }
        self.runs.push(night);
        self.warnings.extend(damage);
    }

    fn finish(mut self) -> Result<History, RecordError> {
        let first = |simulated| self.runs.iter().find(|it| it.simulated == simulated);
        if let Some((simulated, real)) = first(true).zip(first(false)) {
            let (simulated, real) = (&simulated.run_id, &real.run_id);
            let why = format!(
                "run {simulated} is simulated and run {real} is real; name runs of one kind"
            );
            return Err(RecordError::Refused(crate::printable(&why).into()));
        }
        let mut numbered = Vec::from_iter(self.runs.into_iter().enumerate());
        numbered.sort_by(|(_, a), (_, b)| (a.started, &a.run_id).cmp(&(b.started, &b.run_id)));
        let mut places = vec![0; numbered.len()];
        (0..)
            .zip(&numbered)
            .for_each(|(place, (number, _))| places[*number] = place);
        let runs = Vec::from_iter(numbered.into_iter().map(|(_, night)| night));
        fn in_order<T>(mut values: Vec<(u32, T)>, places: &[u32]) -> Vec<(u32, T)> {
            values
                .iter_mut()
                .for_each(|it| it.0 = places[it.0 as usize]);
            values.sort_by_key(|it| it.0);
            values
        }
        let (mut cases, mut series) = (Vec::new(), Vec::new());
        for (subject, gathered) in BTreeMap::from_iter(self.subjects) {
            for ((name, unit), points) in gathered.figures {
                let points = in_order(points, &places);
                let marks = marks_of(&points, &subject.key, &runs);
                series.push(SeriesHistory {
                    subject: subject.clone(),
                    name,
                    unit,
                    marks,
                    points,
                });
            }
            let message = gathered.message.map(|(_, message)| message);
            cases.push(case_history(
                subject,
                &in_order(gathered.answers, &places),
                message,
                &runs,
            ));
        }
        cases.sort_by_key(|case| case.state);
        self.warnings.sort();
        Ok(History {
            format: FORMAT,
            simulated: runs[0].simulated,
            runs,
            cases,
            series,
            warnings: self.warnings,
        })
    }
}

fn case_history(
    subject: Subject,
    found: &[(u32, Answer)],
    message: Option<String>,
    runs: &[Night],
) -> CaseHistory {
    let night = |place: usize| &runs[found[place].0 as usize];
    let answers = Vec::from_iter(found.iter().map(|it| it.1));
    let (state, since) = state::state(&answers, |at| {
        night(at).differs_from(night(at - 1), &subject.key)
    });
    let bad = state::badness(answers.into_iter());
    let changed = since
        .filter(|at| *at > 0)
        .map(|at| night(at).changes_since(night(at - 1), &subject.key));
    CaseHistory {
        state,
        since: since.map(|at| night(at).run_id.clone()),
        since_night: since.map(|at| found[at].0 as usize),
        answers: found.len(),
        failures: bad.iter().filter(|it| **it).count(),
        message: message.filter(|_| state != State::Stable),
        changed: changed.unwrap_or_default(),
        nights: found.iter().map(|it| it.0).zip(bad).collect(),
        subject,
    }
}

fn marks_of(points: &[(u32, f64)], key: &CaseKey, runs: &[Night]) -> Vec<Mark> {
    let mark = |mark: trend::Mark| {
        let between @ [first, last] = mark.between.map(|at| points[at].0 as usize);
        let (since, changed) = match mark.kind {
            Move::Step => (last, runs[last].changes_since(&runs[first], key)),
            Move::Drift => (first, Vec::new()),
        };
        let [before, after] = mark.levels;
        Mark {
            kind: mark.kind,
            since: runs[since].run_id.clone(),
            before,
            after,
            changed,
            between,
        }
    };
    trend::marks(&Vec::from_iter(points.iter().map(|it| it.1)))
        .into_iter()
        .map(mark)
        .collect()
}
