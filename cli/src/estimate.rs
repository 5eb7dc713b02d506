//! How long a run will take if nothing fails.

use std::collections::HashMap;
use std::num::{NonZeroU16, NonZeroUsize};

use doca_hil_harness::Profile;
use doca_hil_harness::runner::Supervisor;
use doca_hil_reports::{Run, Verdict};
use serde::Serialize;

use crate::launch::Launch;

/// The mean seconds of a case on the simulator, by a part of its id. The first that fits counts.
const TYPICAL: [(&str, f64); 9] = [
    ("::lifecycle::", 0.02),
    ("::cap::", 0.01),
    ("::read::", 0.12),
    ("::cadence::", 0.2),
    ("::load::", 0.33),
    ("::file_write::", 0.05),
    ("::dts::", 0.23),
    ("::otlp::", 0.23),
    ("", 0.14),
];
/// The qualification's cases that last a soak, and those that search for a rate in steps of a 300th of one.
const SOAKS: [&str; 2] = ["soak", "a_long_run"];
const SEARCHES: [&str; 2] = ["_rate", "shortest_period"];
const SHARE_OF_A_SEARCH: f64 = 10.0 / 300.0;
const OTHER_QUALIFICATION_SECONDS: f64 = 10.0;

#[derive(Serialize)]
pub struct Estimate {
    seconds: u64,
    basis: String,
}

impl Estimate {
    pub fn of(
        launch: &Launch,
        jobs: NonZeroUsize,
        repeats: NonZeroU16,
        earlier: Option<&Run>,
    ) -> Self {
        let soak = launch.setup.options.soak().as_secs_f64();
        let attempts = earlier
            .iter()
            .flat_map(|run| &run.attempts)
            .filter(|it| it.verdict != Verdict::NotRun);
        let measured: HashMap<&str, f64> = attempts
            .map(|it| (&*it.key.id, it.duration_ms as f64 / 1e3))
            .collect();
        // A card's cases take turns, and so do those that need the machine to themselves.
        let (mut by_card, mut together, mut alone) = (HashMap::new(), 0.0, 0.0);
        for planned in &launch.plan.cases {
            let (id, case) = (
                planned.key.id.as_str(),
                launch.catalogue.get(&planned.key.id),
            );
            let has = |parts: [&str; 2]| parts.iter().any(|part| id.contains(part));
            let is_long = case.is_some_and(|it| it.profile == Profile::Qualification);
            let seconds = match measured.get(id) {
                _ if is_long && has(SOAKS) => soak,
                Some(seconds) => *seconds,
                None if is_long && has(SEARCHES) => soak * SHARE_OF_A_SEARCH,
                None if is_long => OTHER_QUALIFICATION_SECONDS,
                None => TYPICAL
                    .iter()
                    .find(|(part, _)| id.contains(part))
                    .map_or(0.0, |it| it.1),
            };
            if case.is_some_and(|it| it.runs_alone()) {
                alone += seconds;
            } else {
                together += seconds;
                let lane = Supervisor::card_of(planned).ok_or(id);
                *by_card.entry(lane).or_insert(0.0) += seconds;
            }
        }
        let longest_lane = by_card
            .into_values()
            .fold(together / jobs.get() as f64, f64::max);
        Self {
            seconds: ((longest_lane + alone) * f64::from(repeats.get())).ceil() as u64,
            basis: match earlier {
                Some(run) => format!("the times of run {}", run.plan.run_id),
                None => {
                    "the simulator's times; --like RUN_DIR takes those of an earlier run".into()
                }
            },
        }
    }

    pub fn text(&self) -> String {
        let time = match self.seconds {
            seconds @ ..120 => format!("{seconds} s"),
            seconds @ ..7200 => format!("{} minutes", seconds.div_ceil(60)),
            seconds => format!("{:.1} hours", seconds as f64 / 3600.0),
        };
        format!(
            "Estimated duration: about {time} if nothing fails, by {}.",
            self.basis
        )
    }
}
