//! Measures the grouping into causes: one fault should be one cause, and two unrelated ones never are.

use std::collections::BTreeSet;
use std::fmt;

use doca_hil_sim::Fault;
use serde::Serialize;

use super::trial::{self, Results, Trial};
use super::{IMPATIENT, Settings, WITH_SOAKS};

const LEAST_SHARE: f64 = 0.9;

#[derive(Default, Serialize)]
pub struct Grouping {
    faults: usize,
    /// How many faults gave exactly one cause.
    one_cause: usize,
    /// These only break an advised clause, which is a cause only with `--strict` or a baseline.
    no_cause: Vec<&'static str>,
    several_causes: Vec<&'static str>,
    /// How many pairs each failed a case that the other did not.
    pairs: usize,
    merged_pairs: Vec<[&'static str; 2]>,
    #[serde(skip)]
    is_of_all_faults: bool,
}

impl Grouping {
    /// `runs` has the result of each fault alone, and `cases_of` gives the filters that it ran with.
    pub fn measure(
        faults: &[&'static Fault],
        runs: &[Results],
        cases_of: impl Fn(&Fault) -> Vec<String> + Sync,
        settings: &Settings,
    ) -> anyhow::Result<Self> {
        let tried = Vec::from_iter(
            faults
                .iter()
                .copied()
                .zip(runs)
                .filter(|(_, run)| !run.cases.is_empty()),
        );
        let with = |causes: fn(usize) -> bool| {
            Vec::from_iter(
                tried
                    .iter()
                    .filter(|(_, run)| causes(run.causes.len()))
                    .map(|(fault, _)| *fault),
            )
        };
        let names = |faults: Vec<&Fault>| faults.iter().map(|it| it.name).collect();
        let pairs = unrelated_pairs(&with(|causes| causes > 0), settings);
        let merged = trial::run_all(&pairs, settings.jobs, |pair| {
            are_merged(*pair, &cases_of, settings.seed)
        })?;
        let merged_pairs = pairs
            .iter()
            .zip(&merged)
            .filter(|(_, it)| **it == Some(true));
        Ok(Self {
            faults: tried.len(),
            one_cause: with(|causes| causes == 1).len(),
            no_cause: names(with(|causes| causes == 0)),
            several_causes: names(with(|causes| causes > 1)),
            pairs: merged.iter().flatten().count(),
            merged_pairs: merged_pairs
                .map(|(pair, _)| pair.map(|it| it.name))
                .collect(),
            is_of_all_faults: settings.filters.is_empty(),
        })
    }

    /// One suite has too few faults for a share to be held against it.
    pub fn problems(&self) -> impl Iterator<Item = String> {
        let falls_short =
            self.is_of_all_faults && (self.one_cause as f64) < LEAST_SHARE * self.faults as f64;
        let scattered = falls_short.then(|| {
            format!(
                "scattered: only {} of {} faults are one cause",
                self.one_cause, self.faults
            )
        });
        let merged = self
            .merged_pairs
            .iter()
            .map(|[one, other]| format!("merged: {one} and {other} are one cause"));
        scattered.into_iter().chain(merged)
    }
}

/// Faults are unrelated if they are of different suites.
fn unrelated_pairs(faults: &[&'static Fault], settings: &Settings) -> Vec<[&'static Fault; 2]> {
    let linked = Vec::from_iter(
        faults
            .iter()
            .copied()
            .filter(|it| !it.needs_library_files()),
    );
    let all = linked
        .iter()
        .enumerate()
        .flat_map(|(index, one)| linked[..index].iter().map(move |other| [*one, *other]));
    let unrelated = all.filter(|[one, other]| {
        !one.suite.starts_with(other.suite) && !other.suite.starts_with(one.suite)
    });
    // Two exporter suites share most of their path, so every other pair is drawn from those.
    let (near, far): (Vec<_>, Vec<_>) =
        unrelated.partition(|pair| pair.iter().all(|it| it.suite.starts_with("exporter")));
    let mut random = fastrand::Rng::with_seed(settings.seed);
    let mut pairs = random.choose_multiple(near, settings.pairs.div_ceil(2));
    pairs.extend(random.choose_multiple(far, settings.pairs - pairs.len()));
    pairs
}

/// None if one of the two fails no case of its own, so that no record could tell them apart.
fn are_merged(
    pair: [&Fault; 2],
    cases_of: impl Fn(&Fault) -> Vec<String>,
    seed: u64,
) -> anyhow::Result<Option<bool>> {
    let filters = pair.map(cases_of).concat();
    let causes_with = |faults: &[&Fault]| -> anyhow::Result<Vec<BTreeSet<String>>> {
        let flags = faults.iter().flat_map(|it| ["--fault", it.name]);
        let run = Trial::new(
            IMPATIENT.into_iter().chain(WITH_SOAKS).chain(flags),
            filters.clone(),
        )
        .run(seed)?;
        Ok(run.causes.into_iter().map(|it| it.cases).collect())
    };
    let [one, other] = [causes_with(&pair[..1])?, causes_with(&pair[1..])?]
        .map(|it| BTreeSet::from_iter(it.into_iter().flatten()));
    let own = [&one - &other, &other - &one];
    if own.iter().any(BTreeSet::is_empty) {
        return Ok(None);
    }
    Ok(Some(causes_with(&pair)?.iter().any(|cause| {
        own.iter().all(|own| !own.is_disjoint(cause))
    })))
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.faults == 0 {
            return Ok(());
        }
        writeln!(
            f,
            "Causes: {} of {} faults are one cause ({:.1}%), {} are several, and {} only deviate; {} of {} unrelated pairs are one cause",
            self.one_cause,
            self.faults,
            100.0 * self.one_cause as f64 / self.faults as f64,
            self.several_causes.len(),
            self.no_cause.len(),
            self.merged_pairs.len(),
            self.pairs,
        )
    }
}
