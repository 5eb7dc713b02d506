//! Judges a night by what arrived and by what should have.

use std::io;
use std::path::{Path, PathBuf};

use doca_hil_reports::{
    History, Merged, Policy, PolicyFiles, Report, RunDir, printable, read_plans,
};
use fs_err as fs;

use super::table::{self, Row};
use crate::merge;
use crate::progress::{say, show};
use crate::rack::archive;

const INCOMPLETE: u8 = 3;

#[derive(clap::Args)]
pub struct Night {
    /// The lab's folder
    lab: PathBuf,
    /// The folder that holds what the jobs delivered
    #[arg(long, value_name = "DIR")]
    deliveries: PathBuf,
    /// What the name of each of this night's deliveries starts with
    #[arg(long)]
    stamp: String,
    /// Where the plans and journals of all nights are kept
    #[arg(long, value_name = "DIR")]
    history: PathBuf,
    /// Where the reports go
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.map(|it| it.file_name().to_string_lossy().into_owned()));
    names.sort();
    names
}

/// A stamp is the night's id, and a number that each attempt at the night draws.
fn night_of(name: &str) -> Option<&str> {
    Some(name.split('.').next()?.rsplit_once('-')?.0)
}

impl Night {
    pub fn merge(&self) -> anyhow::Result<u8> {
        let rows = table::read(&self.lab)?;
        let mut delivered = Vec::new();
        for file in names_in(&self.deliveries) {
            match file.strip_prefix(&format!("{}.", self.stamp)) {
                Some(name) => delivered.push(name.to_owned()),
                None => say(&format!(
                    "Ignored, since it is not of this night: {}",
                    printable(&file)
                )),
            }
        }
        let in_lab = |name| Some(self.lab.join(name)).filter(|it| it.exists());
        let mut sources = Merged::default();
        sources.policy = PolicyFiles {
            waivers: in_lab("waivers.toml"),
            baseline: in_lab("golden"),
        };
        let policy = sources.policy.load()?;
        for folder in ["plans", "records"] {
            fs::create_dir_all(self.out.join(folder))?;
        }
        for row in &rows {
            self.gather(row, &delivered, &mut sources)?;
            sources
                .missing
                .extend(self.forgotten_failures(row, &delivered, &policy));
        }
        if sources.runs.is_empty() && sources.plans.is_empty() {
            let rigs = Vec::from_iter(rows.iter().map(|it| it.rig.as_str())).join(" ");
            let text = format!("Incomplete: no plan and no result arrived from {rigs}.\n");
            fs::write(self.out.join("summary.md"), &text)?;
            return Ok(show(&text).map(|()| INCOMPLETE)?);
        }
        if sources.policy.baseline.is_none() {
            say(
                "The lab has no golden folder, so nothing is compared; 'doca-hil golden accept' makes one.",
            );
        }
        let report = merge::judge(&sources, &policy, None)?
            .requiring_acceptance(rows.iter().any(Row::is_a_qualification));
        show(&merge::write(&report, &sources, &self.out)?)?;
        rows.iter().for_each(|row| self.publish_history(row));
        Ok(report.exit_code())
    }

    fn delivery(&self, name: &str) -> PathBuf {
        self.deliveries.join(format!("{}.{name}", self.stamp))
    }

    /// One ruined delivery must not cost the other rigs their report.
    fn gather(&self, row: &Row, delivered: &[String], sources: &mut Merged) -> io::Result<()> {
        let Row { rig, shards, .. } = row;
        let mut lacks = |what: String| sources.missing.push(format!("never arrived: {what}"));
        let (plan, copy) = (
            self.delivery(&format!("{rig}.plan.json")),
            self.out.join(format!("plans/{rig}.json")),
        );
        if read_plans(&plan).is_ok() {
            fs::copy(plan, &copy)?;
            sources.plans.push(copy);
        } else {
            lacks(format!("the plan of {rig}"));
        }
        for shard in 1..=*shards {
            let of_shard = delivered
                .iter()
                .filter(|it| it.starts_with(&format!("{rig}.{shard}.")));
            let records = Vec::from_iter(
                of_shard.filter_map(|file| Some((file, file.strip_suffix(".tar.gz")?))),
            );
            if records.is_empty() {
                lacks(format!("the results of {rig}, shard {shard} of {shards}"));
            }
            for (file, name) in records {
                fs::copy(self.delivery(file), self.out.join("records").join(file))?;
                let run = self.out.join("runs").join(name);
                if archive::unpack(&self.delivery(file), &self.out.join("runs")).is_err()
                    || !run.join("plan.json").is_file()
                {
                    lacks(format!("a readable copy of the record {name}"));
                    continue;
                }
                if self.keep(row, name, &run).is_err() {
                    say(&format!(
                        "Warning: {name} is not kept; name a writable folder in DOCA_HIL_HISTORY."
                    ));
                }
                sources.runs.push(run);
            }
        }
        Ok(())
    }

    fn nights_of(&self, row: &Row) -> PathBuf {
        self.history
            .join(if row.is_simulated() {
                "simulated"
            } else {
                "real"
            })
            .join(&row.rig)
    }

    /// Without its evidence.
    fn keep(&self, row: &Row, name: &str, run: &Path) -> io::Result<()> {
        let kept = self.nights_of(row).join(format!("{}.{name}", self.stamp));
        fs::create_dir_all(&kept)?;
        ["plan.json", "journal.jsonl"]
            .into_iter()
            .try_for_each(|file| fs::copy(run.join(file), kept.join(file)).map(drop))
    }

    /// A service drops the deliveries of a job that is run again. What an earlier merge saw of them must not turn green.
    fn forgotten_failures(&self, row: &Row, delivered: &[String], policy: &Policy) -> Vec<String> {
        let is_tonights = |kept: &str| {
            delivered
                .iter()
                .any(|file| format!("{}.{file}", self.stamp) == format!("{kept}.tar.gz"))
        };
        let mut earlier = names_in(&self.nights_of(row));
        earlier.retain(|kept| night_of(kept) == night_of(&self.stamp) && !is_tonights(kept));
        let failed = |kept: String| {
            let dir = self.nights_of(row).join(kept);
            let report = Report::new(vec![RunDir::open(&dir).ok()?.load().ok()?], policy).ok()?;
            (report.exit_code() == 1).then(|| {
                format!(
                    "an earlier attempt at this night failed on {}, as {} shows; start a new night",
                    row.rig,
                    dir.display()
                )
            })
        };
        earlier.into_iter().filter_map(failed).collect()
    }

    /// Whatever goes wrong here leaves the night's verdict alone.
    fn publish_history(&self, row: &Row) {
        let (dir, rig) = (self.nights_of(row), &row.rig);
        let nights = Vec::from_iter(
            names_in(&dir)
                .into_iter()
                .map(|name| dir.join(name))
                .filter(|it| it.is_dir()),
        );
        if nights.is_empty() {
            return;
        }
        let written = History::read(&nights)
            .and_then(|history| Ok((history.write(&self.out.join("history").join(rig))?, history)));
        say(&match written {
            Ok((page, history)) => format!(
                "\nThe history of {rig}:\n{}Page: {}",
                history.terminal_summary(),
                page.display()
            ),
            Err(error) => format!("\nWarning: {rig} has no history tonight: {error}"),
        });
    }
}
