//! One run of `doca-hil run` on the simulator, made as a user would make it.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, ensure};
use doca_hil_harness::runner::own_command;
use doca_hil_reports::{Layer, Verdict};
use doca_hil_sim::{Config, DRIFT_VARIABLE, Fault, Identity, MUTANT_VARIABLE, REACH_VARIABLE};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use crate::launch::scratch_dir;

pub struct Trial {
    arguments: Vec<String>,
    /// A fault that takes a simulator install, in place of the linked simulator.
    installed_fault: Option<&'static Fault>,
}

/// What a run found, from its `results.json`.
#[derive(Default, Deserialize)]
pub struct Results {
    #[serde(skip)]
    pub exit_code: i32,
    pub cases: Vec<CaseResult>,
    pub untested: Vec<LeftOut>,
    #[serde(default)]
    pub comparisons: Vec<Comparison>,
    pub causes: Vec<Cause>,
}

#[derive(Deserialize)]
pub struct Cause {
    pub title: String,
    pub cases: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Comparison {
    pub changes: Vec<Change>,
}

#[derive(Deserialize)]
pub struct Change {
    pub id: Option<String>,
    pub regression: bool,
}

#[derive(Deserialize)]
pub struct LeftOut {
    pub reason: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct CaseResult {
    pub id: String,
    pub device: Option<String>,
    pub verdict: Verdict,
    pub layer: Option<Layer>,
    pub message: Option<String>,
    pub signature: Option<String>,
    #[serde(skip_serializing)]
    pub duration_ms: Option<u64>,
}

impl Trial {
    pub fn new<'a>(flags: impl Iterator<Item = &'a str>, filters: Vec<String>) -> Self {
        let arguments = flags.map(String::from).chain(filters).collect();
        Self {
            arguments,
            installed_fault: None,
        }
    }

    pub fn of_fault(self, fault: &'static Fault) -> Self {
        Self {
            installed_fault: fault.needs_library_files().then_some(fault),
            ..self
        }
    }

    pub fn run(&self, seed: u64) -> anyhow::Result<Results> {
        self.run_in(scratch_dir()?.path(), seed, &[])
    }

    /// The run's folder is `out` in `scratch`.
    pub fn run_in(
        &self,
        scratch: &Path,
        seed: u64,
        variables: &[(&str, &str)],
    ) -> anyhow::Result<Results> {
        let own = own_command()?;
        let mut command = Command::new(&own[0]);
        let (out, prefix) = (scratch.join("out"), scratch.join("doca"));
        command
            .args(&own[1..])
            .args(["run", "--jobs", "2", "--seed"]);
        command.arg(seed.to_string()).arg("--out").arg(&out);
        if let Some(fault) = self.installed_fault {
            let config = Config {
                faults: vec![fault.name.into()],
                ..Config::default()
            };
            doca_hil_sim::install_embedded(crate::target::SIMULATOR_LIBRARY, &prefix, &config)?;
            command.arg("--doca-prefix").arg(prefix);
        } else {
            command.arg("--sim");
        }
        for variable in Config::VARIABLES
            .into_iter()
            .chain([DRIFT_VARIABLE, MUTANT_VARIABLE, REACH_VARIABLE])
            .chain(Identity::VARIABLES.iter().copied())
        {
            command.env_remove(variable);
        }
        command.envs(variables.iter().copied());
        // Each trial has cards of its own, and must not queue for those of the others.
        command.env_remove("DOCA_HIL_LOCK_DIR");
        let output = command.args(&self.arguments).output()?;
        let name = format!("`run {}` on the simulator", self.arguments.join(" "));
        let exit_code = output.status.code().unwrap_or(-1);
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            matches!(exit_code, 0 | 1 | 3),
            "{name} ended with {}: {said}",
            output.status
        );
        let results = std::fs::read(out.join("results.json"));
        let results: Results = serde_json::from_slice(&results.with_context(|| name.clone())?)?;
        Ok(Results {
            exit_code,
            ..results
        })
    }
}

/// Makes `jobs` of the trials at once. The results come in their order.
pub fn run_all<T: Sync, R: Send>(
    trials: &[T],
    jobs: usize,
    run: impl Fn(&T) -> anyhow::Result<R> + Sync,
) -> anyhow::Result<Vec<R>> {
    let bar = ProgressBar::new(trials.len() as u64);
    let next = AtomicUsize::new(0);
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let own = indexes.map_while(|index| Some((index, run(trials.get(index)?))));
        own.inspect(|_| bar.inc(1)).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs.min(trials.len()))
            .map(|_| scope.spawn(work))
            .collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined
            .flat_map(|own| own.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    bar.finish_and_clear();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, run)| run).collect()
}
