//! Measures the harness beside its peers. `ci/bench` gets the peers and runs this;
//! `docs/performance.md` has the method.

mod cadence;
mod check;
mod files;
mod history;
mod memory;
mod netflow;
mod otlp;
mod overhead;
mod process;
mod rack;
mod ratio;
mod receiver;
mod released;
mod report;
mod runs;
mod traffic;
mod trial;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use serde_json::Value;

use ratio::Target::{AtLeast, AtMost};
use ratio::{Ratio, Target};

type Measure = fn(&Bench) -> Result<Ratio>;

const ROWS: [(&str, Target, Measure); 17] = [
    ("failing_run", AtMost(2.5), runs::measure_failing),
    ("sim_run", AtMost(0.5), runs::measure_healthy),
    ("events_memory_at_10x", AtMost(2.0), runs::measure_memory),
    ("report_memory_at_10x", AtMost(3.0), report::measure_memory),
    ("report_page_at_10x", AtMost(3.0), report::measure_page),
    ("case_overhead", AtMost(0.5), overhead::measure),
    ("publish_rate", AtLeast(0.95), files::measure_publishing),
    ("cadence_p99", AtMost(1.05), cadence::measure),
    ("netflow_rate", AtLeast(2.5), netflow::measure),
    ("otlp_rate", AtLeast(4.0), otlp::measure),
    ("file_scan_rate", AtLeast(1.2), files::measure_scanning),
    ("memory_at_10x", AtMost(1.1), memory::measure),
    ("history_year", AtMost(1.0), history::measure),
    ("check_rate", AtLeast(0.8), check::measure),
    ("rack_overhead", AtMost(1.5), rack::measure),
    ("cold_build", AtMost(0.7), released::measure_first_command),
    ("first_test", AtMost(0.5), released::measure_first_test),
];
/// These build everything anew, twice.
const ONLY_BY_KEY: [&str; 2] = ["cold_build", "first_test"];

/// Measures the harness beside its peers. Medians and spreads go to standard error.
#[derive(Parser)]
#[command(name = "ci/bench", bin_name = "ci/bench")]
struct Bench {
    /// Only these ratios [default: all but cold_build and first_test]
    #[arg(value_parser = PossibleValuesParser::new(ROWS.map(|row| row.0)))]
    keys: Vec<String>,
    /// Print the ratios as one JSON object
    #[arg(long)]
    json: bool,
    /// How often each side is measured
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// The folder in which ci/bench has put the peers
    #[arg(long, hide = true, default_value = ".")]
    work: PathBuf,
    /// Be one of our receivers, in a process of its own
    #[arg(long, hide = true)]
    receive: Option<traffic::Kind>,
}

fn main() -> Result<()> {
    let bench = Bench::parse();
    if let Some(kind) = bench.receive {
        return receiver::serve(kind);
    }
    let mut ratios = serde_json::Map::new();
    for (key, target, measure) in ROWS {
        let is_usual = bench.keys.is_empty() && !ONLY_BY_KEY.contains(&key);
        if is_usual || bench.keys.iter().any(|it| it == key) {
            let ratio = measure(&bench).with_context(|| format!("cannot measure {key}"))?;
            eprintln!("{}", ratio.describe(key, target));
            ratios.insert(key.into(), ((ratio.value() * 1e3).round() / 1e3).into());
        }
    }
    if bench.json {
        println!("{}", Value::from(ratios));
    }
    Ok(())
}

impl Bench {
    fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(&self.work)?)
    }

    fn run(&self, filter: &str, out: &Path) -> Result<Command> {
        let mut command = self.doca_hil("run", out)?;
        command.arg(filter);
        Ok(command)
    }

    /// A subcommand, on the simulator's shared libraries.
    fn doca_hil(&self, subcommand: &str, out: &Path) -> Result<Command> {
        let program = std::env::current_exe()?.with_file_name("doca-hil-with-bench-cases");
        let mut command = Command::new(program);
        command.args([subcommand, "--out"]).arg(out);
        command.arg("--doca-prefix").arg(self.work.join("doca"));
        Ok(command)
    }

    /// Runs one case, and gives the figure of that name.
    fn figure(&self, case: &str, name: &str, settings: &[(&str, String)]) -> Result<f64> {
        let scratch = self.scratch()?;
        let out = scratch.path().join("run");
        process::output(self.run(case, &out)?.envs(settings.iter().cloned()))?;
        let results: Value = serde_json::from_slice(&std::fs::read(out.join("results.json"))?)?;
        let case = &results["cases"][0];
        let mut figures = case["evidence"]["measurements"]
            .as_array()
            .into_iter()
            .flatten();
        let figure = figures.find(|figure| figure["name"] == name);
        figure
            .and_then(|figure| figure["value"].as_f64())
            .with_context(|| format!("{} measured no {name}: {}", case["id"], case["message"]))
    }
}

fn program() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("doca-hil"))
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
