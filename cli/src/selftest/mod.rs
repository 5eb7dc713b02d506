//! Proves the harness on the simulator: each fault is caught, and no quirk raises an alarm.

mod causes;
mod matrix;
mod mutants;
mod reach;
mod trial;

use std::collections::BTreeSet;

use anyhow::ensure;
use doca_hil_harness::Catalogue;
use doca_hil_sim::{Fault, Quirk};

use causes::Grouping;
pub use matrix::Matrix;
use matrix::{FaultRow, QuirkRow};
pub use mutants::Score;
use reach::Reach;
use trial::Trial;

pub struct Settings {
    pub filters: Vec<String>,
    pub faults: bool,
    pub quirks: bool,
    pub whole_suites: bool,
    pub combinations: usize,
    pub pairs: usize,
    pub seed: u64,
    pub jobs: usize,
}

/// For faults and mutants, where a hang or a loss would otherwise be waited out in full.
const IMPATIENT: [&str; 4] = ["--case-timeout", "10", "--delivery-timeout", "3"];
const WITH_SOAKS: [&str; 4] = ["--soak", "3", "--profile", "qualification"];

/// The cases that do the least which their suite is about. A fault that turns one of them red would
/// stop any other case at its first step, and so proves nothing of what that case adds.
const SIMPLEST: [&str; 17] = [
    "exporter::file_write::one_record_is_stored",
    "exporter::file_write::one_opaque_event_is_stored",
    "exporter::lifecycle::the_documented_order_is_accepted",
    "exporter::netflow::one_flow_arrives_on_flush",
    "exporter::otlp::one_log_arrives_over_http",
    "exporter::otlp::one_log_arrives_over_grpc",
    "exporter::otlp::one_of_each_metric_arrives_over_http",
    "exporter::otlp::one_of_each_metric_arrives_over_grpc",
    "exporter::prometheus::one_of_each_metric_is_scraped",
    "exporter::prometheus::one_of_each_metric_is_written",
    "exporter::dts::one_of_each_metric_is_scraped",
    "reader::adp_retx::lifecycle::runs_through",
    "reader::diag::lifecycle::applied_ids_are_read_back",
    "reader::dpa::lifecycle::runs_through",
    "reader::pcc::lifecycle::runs_through",
    "reader::pci::lifecycle::runs_through",
    "reader::phy::lifecycle::runs_through",
];

/// The simplest cases of this case's suite, unless it is one of them.
fn simpler_than(id: &str) -> impl Iterator<Item = &'static str> {
    let suite = |id: &str| Vec::from_iter(id.split("::").take(2).map(String::from));
    let own = (!SIMPLEST.contains(&id)).then(|| suite(id));
    SIMPLEST
        .into_iter()
        .filter(move |it| Some(suite(it)) == own)
}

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
        let cases_of = |fault: &Fault| {
            let mut filters = claimed(fault);
            let simpler = BTreeSet::from_iter(filters.iter().flat_map(|id| simpler_than(id)));
            filters.extend(simpler.into_iter().map(String::from));
            if filters.is_empty() || settings.whole_suites {
                filters.push(fault.suite.into());
            }
            filters
        };
        let fault_trials = faults.iter().map(|fault| {
            Trial::new(
                IMPATIENT
                    .into_iter()
                    .chain(WITH_SOAKS)
                    .chain(["--fault", fault.name]),
                cases_of(fault),
            )
            .of_fault(fault)
        });
        // A filter that names a suite keeps its quirks within it.
        let goes_everywhere = |quirk: &Quirk| settings.picks(&[quirk.name]);
        let survey = || Reach::survey(&[], Vec::new(), settings.seed);
        let reach = quirks
            .iter()
            .any(|it| goes_everywhere(it))
            .then(survey)
            .transpose()?;
        let scope_of = |quirk: &Quirk| {
            let reach = reach.iter().filter(|_| goes_everywhere(quirk));
            let met = reach.flat_map(|it| it.cases(quirk.name));
            let mut scope = settings.scope_of(quirk, &catalogue);
            scope.extend(
                met.filter(|it| !it.0.starts_with(quirk.suite))
                    .map(|it| it.0.to_owned()),
            );
            scope
        };
        let quirk_trials = quirk_sets.iter().map(|quirks| {
            let flags = quirks.iter().flat_map(|quirk| ["--quirk", quirk.name]);
            let scope = BTreeSet::from_iter(quirks.iter().flat_map(|quirk| scope_of(quirk)));
            Trial::new(flags, scope.into_iter().collect())
        });
        let trials: Vec<Trial> = fault_trials.chain(quirk_trials).collect();
        let results = trial::run_all(&trials, settings.jobs, |it| it.run(settings.seed))?;
        let grouping = Grouping::measure(&faults, &results, cases_of, settings)?;
        let mut results = results.into_iter();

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
        Ok(Self::new(fault_rows, quirk_rows, gating.map(|(id, _)| id)).with(grouping))
    }
}

/// Each takes about a quarter of the quirks.
fn combinations<'a>(quirks: &[&'a Quirk], settings: &Settings) -> Vec<Vec<&'a Quirk>> {
    let mut rng = fastrand::Rng::with_seed(settings.seed);
    let size = quirks.len().div_ceil(4).max(2);
    let combination = |_| rng.choose_multiple(quirks.iter().copied(), size);
    (0..settings.combinations).map(combination).collect()
}
