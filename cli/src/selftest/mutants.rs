//! Tries each mutant as a lab would meet it: in the `full` profile, against the baseline of a healthy run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Mutex, PoisonError};

use anyhow::ensure;
use doca_hil_reports::Verdict;
use doca_hil_sim::Mutant;
use serde::Serialize;

use super::reach::Reach;
use super::trial::{self, Results, Trial};
use super::{IMPATIENT, Settings};

/// The share of the whole set that must be caught.
const WANTED_PERCENT: f64 = 95.0;
/// A mutant does the same on each port.
const FIRST_PORT: &str = "@0000:03:00.0";
/// The flags and the suites of each lab. The later ones have fields or refusals that the first lacks.
const LABS: [(&[&str], &[&str]); 4] = [
    (&[], &["exporter::", "reader::"]),
    (&["--sim-release", "3.4"], &["reader::phy::"]),
    (&["--sim-card", "infiniband"], &["reader::phy::"]),
    (&["--sim-card", "partial"], &["reader::"]),
];

#[derive(Serialize)]
pub struct Score {
    simulated: bool,
    /// Whether every mutant was tried.
    whole: bool,
    /// Those that change nothing on any simulated card. They count neither way.
    without_effect: usize,
    caught: usize,
    percent: f64,
    survivors: BTreeMap<String, Fate>,
    /// For each other mutant, the first case that was found to catch it.
    caught_by: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Fate {
    WithoutEffect,
    /// No case makes the call that it would change.
    Unreached,
    Missed,
    /// The reports differ, but the exit code is not 1.
    Seen,
    Caught,
}

struct Lab {
    flags: &'static [&'static str],
    reach: Reach,
    green: Mutex<BTreeSet<String>>,
}

/// The case that caught each mutant. The counts, by function and by kind of change, decide only the order.
#[derive(Default)]
struct Catches {
    counts: Mutex<BTreeMap<(String, String), u32>>,
    cases: Mutex<BTreeMap<String, String>>,
}

impl Catches {
    fn keys(mutant: &Mutant, case: &str) -> [(String, String); 2] {
        [
            mutant.name.split('/').next(),
            mutant.name.rsplit('/').next(),
        ]
        .map(|it| (it.unwrap_or_default().into(), case.into()))
    }

    fn of(&self, mutant: &Mutant, case: &str) -> [u32; 2] {
        let all = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        Self::keys(mutant, case).map(|key| all.get(&key).copied().unwrap_or_default())
    }

    fn add(&self, mutant: &Mutant, case: &str) {
        self.cases
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(mutant.name.clone(), case.into());
        let mut all = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        Self::keys(mutant, case)
            .into_iter()
            .for_each(|key| *all.entry(key).or_default() += 1);
    }
}

fn on_the_first_port(filter: &str) -> String {
    let port = if filter.starts_with("reader::") {
        FIRST_PORT
    } else {
        ""
    };
    format!("{filter}{port}")
}

impl Lab {
    /// Runs the cases that the mutant reaches, the likeliest first, until one catches it.
    fn fate_of(&self, mutant: &Mutant, catches: &Catches, seed: u64) -> anyhow::Result<Fate> {
        let mut cases = Vec::from_iter(self.reach.cases(&mutant.name));
        let is_a_leak = mutant.name.ends_with("/leaks");
        cases.sort_by_cached_key(|&(id, times)| {
            let [of_function, of_change] = catches.of(mutant, id);
            let cost = 20 + self.reach.milliseconds[id];
            // Few cases look for leaks, and they make a call often.
            let (known, often) = if is_a_leak {
                (of_change, times)
            } else {
                (of_function, 0)
            };
            (
                Reverse(known > 0 && is_a_leak),
                Reverse(often),
                cost / u64::from(1 + 4 * known),
            )
        });
        let (mut fate, mut rest, mut size) = (Fate::WithoutEffect, &cases[..], 1);
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            let run = self.run(Some(mutant), batch.iter().map(|it| it.0), seed)?;
            for case in BTreeSet::from_iter(red_cases(&run)) {
                // A busy machine can turn a case red too, so a catch counts only if it repeats.
                if self.is_green_when_healthy(case, seed)?
                    && self.is_red(Some(mutant), case, seed)?
                {
                    catches.add(mutant, case);
                    return Ok(Fate::Caught);
                }
            }
            let mut changes = run.comparisons.iter().flat_map(|it| &it.changes);
            let differs =
                changes.any(|it| batch.iter().any(|(id, _)| it.id.as_deref() == Some(id)));
            fate = fate.max(if differs || run.exit_code == 3 {
                Fate::Seen
            } else {
                Fate::Missed
            });
            size = (3 * size).min(60);
        }
        Ok(fate)
    }

    fn is_red(&self, mutant: Option<&Mutant>, case: &str, seed: u64) -> anyhow::Result<bool> {
        Ok(red_cases(&self.run(mutant, [case].into_iter(), seed)?)
            .next()
            .is_some())
    }

    /// A case that is red by itself would catch everything.
    fn is_green_when_healthy(&self, case: &str, seed: u64) -> anyhow::Result<bool> {
        let known = || self.green.lock().unwrap_or_else(PoisonError::into_inner);
        let is_known = known().contains(case);
        if !is_known && self.is_red(None, case, seed)? {
            return Ok(false);
        }
        known().insert(case.into());
        Ok(true)
    }

    fn run<'a>(
        &self,
        mutant: Option<&Mutant>,
        cases: impl Iterator<Item = &'a str>,
        seed: u64,
    ) -> anyhow::Result<Results> {
        let baseline = self.reach.snapshot().display().to_string();
        let own = mutant.into_iter().flat_map(|it| ["--mutant", &it.name]);
        let flags = own
            .chain(["--baseline", &baseline])
            .chain(IMPATIENT)
            .chain(self.flags.iter().copied());
        Trial::new(flags, cases.map(on_the_first_port).collect()).run(seed)
    }
}

/// Those that failed or regressed.
fn red_cases(run: &Results) -> impl Iterator<Item = &str> {
    let failed = run.cases.iter().filter(|it| it.verdict == Verdict::Fail);
    let changes = run.comparisons.iter().flat_map(|it| &it.changes);
    let regressed = changes
        .filter(|it| it.regression)
        .filter_map(|it| it.id.as_deref());
    failed.map(|it| it.id.as_str()).chain(regressed)
}

impl Settings {
    /// Those that the filters pick, or a seeded sample of them.
    pub fn mutants(&self, sample: Option<usize>) -> anyhow::Result<Vec<Mutant>> {
        let mut mutants = doca_hil_sim::mutants();
        mutants.retain(|it| self.picks(&[&it.name]));
        ensure!(
            !mutants.is_empty(),
            "no mutant matches; `doca-hil selftest --mutants --list` names all"
        );
        if let Some(size) = sample {
            mutants = fastrand::Rng::with_seed(self.seed)
                .choose_multiple(mutants.iter().cloned(), size.min(mutants.len()));
            mutants.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(mutants)
    }
}

impl Score {
    pub fn measure(settings: &Settings, sample: Option<usize>) -> anyhow::Result<Self> {
        let mutants = settings.mutants(sample)?;
        let is_needed = |suite: &&&str| {
            let of_exporter = |it: &Mutant| it.name.starts_with("exporter_");
            mutants
                .iter()
                .any(|it| of_exporter(it) == suite.starts_with("exporter"))
        };
        let mut labs = Vec::new();
        for (flags, suites) in LABS {
            let filters = Vec::from_iter(
                suites
                    .iter()
                    .filter(is_needed)
                    .map(|it| on_the_first_port(it)),
            );
            if !filters.is_empty() {
                let reach = Reach::survey(&[&IMPATIENT, flags].concat(), filters, settings.seed)?;
                labs.push(Lab {
                    flags,
                    reach,
                    green: Mutex::default(),
                });
            }
        }
        let catches = Catches::default();
        let fates = trial::run_all(&mutants, settings.jobs, |mutant| {
            let mut fate = if mutant.waits_for_a_case() {
                Fate::Unreached
            } else {
                Fate::WithoutEffect
            };
            for lab in &labs {
                if fate != Fate::Caught {
                    fate = fate.max(lab.fate_of(mutant, &catches, settings.seed)?);
                }
            }
            Ok((mutant.name.clone(), fate))
        })?;
        Ok(Self {
            caught_by: catches
                .cases
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner),
            ..Self::of(fates, settings.filters.is_empty() && sample.is_none())
        })
    }

    fn of(fates: Vec<(String, Fate)>, whole: bool) -> Self {
        let count = |fate| fates.iter().filter(|it| it.1 == fate).count();
        let (without_effect, caught) = (count(Fate::WithoutEffect), count(Fate::Caught));
        let percent = 100.0 * caught as f64 / (fates.len() - without_effect).max(1) as f64;
        let survives = |it: &(String, Fate)| !matches!(it.1, Fate::WithoutEffect | Fate::Caught);
        Self {
            simulated: true,
            whole,
            without_effect,
            caught,
            percent,
            survivors: fates.into_iter().filter(survives).collect(),
            caught_by: BTreeMap::new(),
        }
    }

    /// A part of the set says too little of the share.
    pub fn falls_short(&self) -> bool {
        self.whole && self.percent < WANTED_PERCENT
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, fate) in &self.survivors {
            let why = match fate {
                Fate::Unreached => "no case makes a call that it changes",
                Fate::Seen => "the reports differ, but nothing fails or regresses",
                _ => "nothing shows",
            };
            writeln!(f, "survivor {name}: {why}")?;
        }
        let Self {
            caught,
            percent,
            without_effect,
            ..
        } = self;
        let counted = caught + self.survivors.len();
        write!(
            f,
            "Simulated: {caught} of {counted} mutants caught ({percent:.1}%); {without_effect} more change nothing on the simulated cards"
        )?;
        match self.falls_short() {
            true => write!(f, "\nThat is less than {WANTED_PERCENT}%."),
            false => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_red_run_is_a_catch_and_only_what_has_no_effect_is_left_out() {
        use Fate::*;
        let fates = [Caught, Seen, Missed, Unreached, WithoutEffect];
        let score = Score::of((0..).map(|it| format!("m{it}")).zip(fates).collect(), true);
        assert_eq!((score.percent, score.survivors.len()), (25.0, 3));
        assert!(score.falls_short());
    }
}
