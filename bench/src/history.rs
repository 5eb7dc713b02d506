//! `history_year`: the time and the memory of a year of one rig's nights, to what they may take.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use chrono::{Days, Utc};
use serde_json::Value;

use crate::ratio::Ratio;
use crate::{Bench, process};

const NIGHTS: u64 = 365;
const MOST_SECONDS: f64 = 10.0;
const MOST_MEBIBYTES: f64 = 200.0;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let scratch = bench.scratch()?;
    let [night, page, peak] = ["night", "page", "peak"].map(|it| scratch.path().join(it));
    let program = crate::program()?;
    process::output(
        Command::new(&program)
            .args(["run", "--sim", "--out"])
            .arg(&night),
    )?;
    let nights = a_year_of(&night, scratch.path())?;

    let (mut times, mut peaks) = (Vec::new(), Vec::new());
    for _ in 0..bench.rounds {
        let mut history = Command::new("time");
        history
            .args(["--format=%M", "--output"])
            .args([&peak, &program]);
        history.args(["history", "--out"]).arg(&page).args(&nights);
        let (summary, seconds) = process::timed(&mut history)?;
        let is_whole =
            summary.contains(&format!("{NIGHTS} simulated runs")) && !summary.contains("Warning");
        ensure!(
            is_whole,
            "the history is not that of {NIGHTS} sound nights:\n{summary}"
        );
        times.push((seconds, MOST_SECONDS));
        peaks.push((
            process::number_after("", &fs::read_to_string(&peak)?)? / 1024.0,
            MOST_MEBIBYTES,
        ));
    }
    let names = ["a year", "the limit"];
    let mut both = [
        Ratio::new(names, "s", &times),
        Ratio::new(names, "MiB", &peaks),
    ];
    both.sort_by(|a, b| a.value().total_cmp(&b.value()));
    let [better, worse] = both;
    Ok(worse.noting(better))
}

/// Copies of its record, each with a day and a name of its own.
fn a_year_of(night: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut plan: Value = serde_json::from_slice(&fs::read(night.join("plan.json"))?)?;
    let copy = |number: u64| {
        let name = format!("night-{number}");
        let dir = folder.join(&name);
        plan["run_id"] = name.into();
        plan["started"] = (Utc::now() - Days::new(NIGHTS - number))
            .to_rfc3339()
            .into();
        fs::create_dir(&dir)?;
        fs::write(dir.join("plan.json"), serde_json::to_vec_pretty(&plan)?)?;
        fs::copy(night.join("journal.jsonl"), dir.join("journal.jsonl"))?;
        Ok(dir)
    };
    (0..NIGHTS).map(copy).collect()
}
