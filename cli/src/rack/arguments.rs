//! The arguments of `run`, as a rack takes them and hands them on.

use std::num::{NonZeroU16, NonZeroUsize};

use anyhow::anyhow;
use clap::Parser;

use crate::launch::PlanArgs;

#[derive(Clone, Parser)]
#[command(
    name = "doca-hil run",
    no_binary_name = true,
    args_override_self = true
)]
pub struct RunArgs {
    /// How many cases run at once on each machine [default: its number of cores, and at least 4]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Run each case this many times, to learn how often it fails
    #[arg(long, value_name = "N")]
    pub repeat: Option<NonZeroU16>,
    #[command(flatten)]
    pub plan: PlanArgs,
}

impl RunArgs {
    pub fn of(words: &[String]) -> anyhow::Result<Self> {
        Self::try_parse_from(words).map_err(|error| {
            let text = error.to_string();
            anyhow!(
                "{}",
                text.lines()
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
            )
        })
    }

    /// Without the waivers and the baseline, which are the whole rack's.
    pub fn to_words(&self) -> Vec<String> {
        let jobs = self.jobs.map(|it| format!("--jobs={it}"));
        let repeat = self.repeat.map(|it| format!("--repeat={it}"));
        jobs.into_iter()
            .chain(repeat)
            .chain(self.plan.to_words())
            .collect()
    }
}
