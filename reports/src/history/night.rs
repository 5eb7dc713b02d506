//! One run, reduced to the little that a history needs of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::state::Answer;
use crate::compare::{differing, is_answer};
use crate::store::journal;
use crate::text::or_unknown;
use crate::{CaseKey, Environment, FactChange, Measurement, RecordError, RunDir, Side, Verdict};

#[derive(Debug, Serialize)]
pub(crate) struct Night {
    pub run_id: String,
    pub started: DateTime<Utc>,
    pub host: String,
    pub side: Side,
    pub doca_version: Option<String>,
    #[serde(skip)]
    pub simulated: bool,
    #[serde(skip)]
    environment: Environment,
    #[serde(skip)]
    receivers: BTreeMap<String, BTreeSet<String>>,
}

/// What one run found of one case.
pub(super) struct Found {
    pub key: CaseKey,
    pub answer: Answer,
    pub message: Option<String>,
    pub figures: Vec<Measurement>,
}

impl Night {
    /// Also gives the damage that it met.
    pub(super) fn read(dir: &Path) -> Result<(Self, Vec<Found>, Vec<String>), RecordError> {
        let mut run = RunDir::open(dir)?.load_results()?;
        let mut receivers: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let mut found: BTreeMap<CaseKey, Found> = BTreeMap::new();
        for attempt in run.attempts.into_iter().filter(|it| is_answer(&it.verdict)) {
            for (name, version) in &attempt.evidence.receivers {
                receivers
                    .entry(name.clone())
                    .or_default()
                    .insert(version.clone());
            }
            let answer = match attempt.verdict {
                Verdict::Deviation if !run.plan.strict => Answer::Deviated,
                Verdict::Fail | Verdict::Waived | Verdict::Deviation => Answer::Failed,
                Verdict::Unsupported => Answer::Unsupported,
                _ => Answer::Held,
            };
            let message = attempt
                .message()
                .filter(|_| answer != Answer::Held && !journal::is_stand_in(&attempt));
            let figures = attempt
                .evidence
                .figures()
                .filter(|it| it.name != Measurement::SOAK)
                .cloned()
                .collect();
            let mut new = Found {
                key: attempt.key.clone(),
                answer,
                message,
                figures,
            };
            if let Some(earlier) = found.remove(&attempt.key) {
                new.answer = earlier.answer.and(answer);
                new.message = new.message.or(earlier.message);
            }
            found.insert(attempt.key, new);
        }
        let environment = std::mem::take(&mut run.plan.environment);
        let night = Self {
            run_id: run.plan.run_id,
            started: run.plan.started,
            host: environment.host.clone(),
            side: environment.side,
            doca_version: environment.doca_version.clone(),
            simulated: run.plan.simulated,
            environment,
            receivers,
        };
        Ok((night, found.into_values().collect(), run.warnings))
    }

    /// As in `2027-01-04 (run 20270104-011700-3fa9c2)`.
    pub fn name(&self) -> String {
        format!("{} (run {})", self.started.format("%Y-%m-%d"), self.run_id)
    }

    /// As in `DOCA 3.6.0071, firmware 32.47.1026, on 2027-01-04`.
    pub(super) fn versions(&self, key: &CaseKey) -> String {
        let firmware = self
            .facts(key)
            .remove("firmware")
            .map(|it| format!(", firmware {it}"));
        let day = self.started.format("%Y-%m-%d");
        format!(
            "DOCA {}{}, on {day}",
            or_unknown(&self.doca_version),
            firmware.unwrap_or_default()
        )
    }

    fn facts(&self, key: &CaseKey) -> BTreeMap<String, String> {
        let mut cards = self.environment.cards.iter();
        let card = cards.find(|card| {
            key.device
                .as_ref()
                .is_some_and(|it| card.ports.contains(it))
        });
        let mut facts = self.environment.facts(&self.receivers, card);
        let of_the_card = card
            .into_iter()
            .flat_map(|it| [("card", &it.part), ("firmware", &it.firmware)]);
        let more = of_the_card.chain([("DOCA", &self.doca_version)]);
        facts.extend(more.map(|(name, fact)| (name.into(), or_unknown(fact).into())));
        facts
    }

    /// What differs around this case. A receiver that only one of the runs used is no difference.
    pub(super) fn changes_since(&self, earlier: &Self, key: &CaseKey) -> Vec<FactChange> {
        let (before, after) = (earlier.facts(key), self.facts(key));
        let changes = differing(&before, &after).filter_map(|(name, before, after)| {
            let [before, after] = [before, after].map(|it| it.map(String::from));
            let absent = || (!name.starts_with("receiver ")).then(|| "none".into());
            Some(FactChange {
                name: name.into(),
                before: before.or_else(absent)?,
                after: after.or_else(absent)?,
            })
        });
        let mut changes = Vec::from_iter(changes);
        // A source that agrees with DOCA's version says nothing more.
        let versions = [&earlier.doca_version, &self.doca_version].map(or_unknown);
        changes.retain(|it| {
            !it.name.starts_with("version by ") || [&*it.before, &*it.after] != versions
        });
        changes.sort_by_key(|it| !["DOCA", "firmware"].contains(&&*it.name));
        changes
    }

    /// Whether something was upgraded or replaced. The simulator's description is knowledge that no lab has.
    pub(super) fn differs_from(&self, earlier: &Self, key: &CaseKey) -> bool {
        self.changes_since(earlier, key)
            .iter()
            .any(|it| it.name != "simulator")
    }
}
