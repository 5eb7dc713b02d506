//! Proves the harness on the simulator: each fault is caught, and no quirk raises an alarm.

mod matrix;
mod trial;

use anyhow::ensure;
use doca_hil_harness::Catalogue;
use doca_hil_sim::{Fault, Quirk};

pub use matrix::Matrix;
use matrix::{FaultRow, QuirkRow};
use trial::Trial;

pub struct Settings {
    pub filters: Vec<String>,
    pub faults: bool,
    pub quirks: bool,
    pub whole_suites: bool,
    pub combinations: usize,
    pub seed: u64,
    pub jobs: usize,
}

/// Only for faults, where a hang or a loss would otherwise be waited out in full.
const IMPATIENT: [&str; 8] = [
    "--case-timeout",
    "10",
    "--delivery-timeout",
    "3",
    "--soak",
    "3",
    "--profile",
    "qualification",
];

impl Settings {
    fn picks(&self, names: &[&str]) -> bool {
        let hits = |filter: &String| names.iter().any(|name| name.contains(filter));
        self.filters.is_empty() || self.filters.iter().any(hits)
    }

    /// The cases to run a quirk against: its suite, or the filters that name a part of that suite.
    fn scope_of(&self, quirk: &Quirk, catalogue: &Catalogue) -> Vec<String> {
        if self.picks(&[quirk.name, quirk.suite]) {
            return vec![quirk.suite.into()];
        }
        let is_part = |filter: &&String| {
            filter.starts_with(quirk.suite)
                && catalogue
                    .iter()
                    .any(|(id, _)| id.starts_with(filter.as_str()))
        };
        self.filters.iter().filter(is_part).cloned().collect()
    }
}

impl Matrix {
    pub fn measure(settings: &Settings) -> anyhow::Result<Self> {
        let catalogue = Catalogue::collect();
        // A suite's cases may claim the faults of another, as NetFlow's do those of data files.
        let borrowed: Vec<&str> = catalogue
            .iter()
            .filter(|(id, _)| settings.filters.iter().any(|filter| id.starts_with(filter)))
            .flat_map(|(_, case)| case.catches.iter().copied())
            .collect();
        let faults: Vec<&Fault> = doca_hil_sim::faults()
            .filter(|fault| {
                let picked =
                    settings.picks(&[fault.name, fault.suite]) || borrowed.contains(&fault.name);
                settings.faults && picked
            })
            .collect();
        let quirks: Vec<&Quirk> = doca_hil_sim::quirks()
            .filter(|quirk| settings.quirks && !settings.scope_of(quirk, &catalogue).is_empty())
            .collect();
        ensure!(
            !(faults.is_empty() && quirks.is_empty()),
            "no fault or quirk matches; `doca-hil sim list` shows all"
        );
        let mut quirk_sets: Vec<Vec<&Quirk>> = quirks.iter().map(|quirk| vec![*quirk]).collect();
        quirk_sets.extend(combinations(&quirks, settings));

        let claimed = |fault: &Fault| -> Vec<String> {
            let claiming = catalogue
                .iter()
                .filter(|(_, case)| case.catches.contains(&fault.name));
            claiming.map(|(id, _)| id.to_owned()).collect()
        };
        let fault_trials = faults.iter().map(|fault| {
            let mut filters = claimed(fault);
            if filters.is_empty() || settings.whole_suites {
                filters.push(fault.suite.into());
            }
            Trial::new(
                IMPATIENT.into_iter().chain(["--fault", fault.name]),
                filters,
            )
            .of_fault(fault)
        });
        let quirk_trials = quirk_sets.iter().map(|quirks| {
            let flags = quirks.iter().flat_map(|quirk| ["--quirk", quirk.name]);
            Trial::new(
                flags,
                quirks
                    .iter()
                    .flat_map(|quirk| settings.scope_of(quirk, &catalogue))
                    .collect(),
            )
        });
        let trials: Vec<Trial> = fault_trials.chain(quirk_trials).collect();
        let mut results = trial::run_all(&trials, settings.seed, settings.jobs)?.into_iter();

        let fault_rows = faults.iter().zip(&mut results);
        let fault_rows = fault_rows.map(|(fault, run)| FaultRow::new(fault, claimed(fault), &run));
        let fault_rows = fault_rows.collect();
        let quirk_rows = quirk_sets.iter().zip(results);
        let quirk_rows = quirk_rows
            .map(|(quirks, run)| QuirkRow::new(quirks, &run))
            .collect();
        // A case must be able to fail, but only where all the faults of its suite were tried.
        let gating = catalogue.iter().filter(|(id, case)| {
            let whole_suite =
                |fault: &&Fault| id.starts_with(fault.suite) && settings.picks(&[fault.suite]);
            let in_scope = settings.filters.is_empty() || faults.iter().any(whole_suite);
            settings.faults && in_scope && case.standing.gates(true)
        });
        Ok(Self::new(fault_rows, quirk_rows, gating.map(|(id, _)| id)))
    }
}

/// Each takes about a quarter of the quirks.
fn combinations<'a>(quirks: &[&'a Quirk], settings: &Settings) -> Vec<Vec<&'a Quirk>> {
    let mut rng = fastrand::Rng::with_seed(settings.seed);
    let size = quirks.len().div_ceil(4).max(2);
    let combination = |_| rng.choose_multiple(quirks.iter().copied(), size);
    (0..settings.combinations).map(combination).collect()
}
