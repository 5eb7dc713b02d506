//! The parts of a rig file that [`Rig`] has no room for: the acceptance policy, the lab's own checks and its stimuli.

use std::path::PathBuf;

use doca_hil_reports::{Acceptance, Exclusion, Terms};
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::de::{DeTable, DeValue};

use super::check::SiteCheck;
use super::stimulus::CardRules;
use super::{PciAddress, RigError, RigFile};
use crate::lab::Platform;

/// It names the keys of [`Rig`](super::Rig) too, so that a misspelt key gets the nearest of them all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rules {
    format: IgnoredAny,
    layouts: IgnoredAny,
    events: IgnoredAny,
    soak_seconds: IgnoredAny,
    expect: IgnoredAny,
    deadlines: IgnoredAny,
    receivers: IgnoredAny,
    pub(super) card: Vec<CardRules>,
    exclude: Vec<Exclusion>,
    pub acceptance: Acceptance,
    pub check: Vec<SiteCheck>,
}

impl Rules {
    /// Leaves what `Rig` takes.
    pub fn remove_from(table: &mut DeTable) {
        table.remove("acceptance");
        table.remove("check");
        for exclusion in tables_in(table, "exclude") {
            exclusion.remove("ticket");
            exclusion.remove("expires");
        }
        for port in tables_in(table, "card").flat_map(|card| tables_in(card, "port")) {
            port.remove("stimuli");
        }
    }
}

fn tables_in<'a, 't>(
    table: &'a mut DeTable<'t>,
    key: &str,
) -> impl Iterator<Item = &'a mut DeTable<'t>> + use<'a, 't> {
    let array = match table.get_mut(key).map(|it| it.get_mut()) {
        Some(DeValue::Array(array)) => Some(array.iter_mut()),
        _ => None,
    };
    let values = array.into_iter().flatten();
    values.filter_map(|value| match value.get_mut() {
        DeValue::Table(keys) => Some(keys),
        _ => None,
    })
}

impl RigFile {
    /// The rig's policy. What a run has to test is left for its plan to fill in.
    pub fn terms(&self) -> Terms {
        let name = self.path.file_name().unwrap_or_default().display();
        let mut terms = Terms::default();
        terms.source = Some(format!("{name} (SHA-256 {:.12})", self.sha256()));
        terms.acceptance = self.rules.acceptance.clone();
        terms.exclusions.clone_from(&self.rules.exclude);
        terms
    }

    /// The case id and the words of each command that the rig's own checks run.
    pub fn check_commands(&self) -> impl Iterator<Item = (String, &[String])> {
        let checks = self.rules.check.iter();
        checks.filter_map(|check| Some((check.id(), check.command.as_deref()?)))
    }

    /// Checks the rules, and spells their addresses as a record does.
    pub(super) fn settle_rules(&mut self) -> Result<(), RigError> {
        let mut rules = self.rules.clone();
        let checked = rules.acceptance.check();
        checked.map_err(|(key, problem)| self.error(&format!("acceptance.{key}"), problem))?;
        for (index, allowance) in rules.acceptance.allow.iter_mut().enumerate() {
            let port = allowance.device.as_deref().map(str::parse::<PciAddress>);
            let at = format!("acceptance.allow.{index}.device");
            let port = port
                .transpose()
                .map_err(|it| self.error(&at, it.to_string()))?;
            allowance.device = port.map(String::from);
        }
        for (exclusion, read) in rules.exclude.iter_mut().zip(&self.rig.exclusions) {
            exclusion.device = read.device.map(String::from);
        }
        for (index, check) in rules.check.iter().enumerate() {
            let is_repeated = rules.check[..index].iter().any(|it| it.name == check.name);
            let problem = (
                "name",
                "an earlier check has this name; choose another".into(),
            );
            let is_unused = check.device.is_some_and(|port| !self.rig.includes(port));
            let checked = match (is_repeated, is_unused) {
                (true, _) => Err(problem),
                (_, true) => Err((
                    "device",
                    "no [[card]] of the rig has this port; add it there".into(),
                )),
                _ => check.check(),
            };
            checked
                .map_err(|(key, problem)| self.error(&format!("check.{index}.{key}"), problem))?;
        }
        self.rules = rules;
        self.check_stimuli()
    }

    fn check_stimuli(&self) -> Result<(), RigError> {
        for (index, (card, rules)) in self.rig.cards.iter().zip(&self.rules.card).enumerate() {
            for (number, (port, rules)) in card.ports.iter().zip(&rules.port).enumerate() {
                for (kind, method) in &rules.stimuli {
                    let table = format!("card.{index}.port.{number}.stimuli.{}", kind.name());
                    let located = |(key, problem)| self.error(&format!("{table}.{key}"), problem);
                    method.check(*kind, port).map_err(located)?;
                }
            }
        }
        Ok(())
    }

    /// Where the rig's checks and stimuli run.
    pub(crate) fn folder(&self) -> PathBuf {
        let path = std::path::absolute(&self.path).unwrap_or_default();
        path.parent().unwrap_or(&path).into()
    }

    /// Each port that a rule names, by its dotted key.
    pub(super) fn ports_in_rules(&self) -> impl Iterator<Item = (String, PciAddress)> {
        let allowances = self.rules.acceptance.allow.iter().enumerate();
        let allowed = allowances.filter_map(|(index, it)| {
            Some((
                format!("acceptance.allow.{index}.device"),
                it.device.as_ref()?.parse().ok()?,
            ))
        });
        let checks = self.rules.check.iter().enumerate();
        let checked =
            checks.filter_map(|(index, it)| Some((format!("check.{index}.device"), it.device?)));
        let exclusions = self.rig.exclusions.iter().enumerate();
        let excluded = exclusions
            .filter_map(|(index, it)| Some((format!("exclude.{index}.device"), it.device?)));
        excluded.chain(allowed).chain(checked)
    }

    /// A misspelt model would leave its cards without limits, and nobody would notice.
    pub(super) fn check_models(&self, platform: &Platform) -> Result<(), RigError> {
        let limits = &self.rules.acceptance.limits;
        let Some(named) = limits.iter().position(|it| it.model.is_some()) else {
            return Ok(());
        };
        let ports = platform
            .ports
            .keys()
            .filter(|port| self.rig.includes(**port));
        for card in ports.filter_map(|port| platform.card_facts(port.card())) {
            if !limits
                .iter()
                .any(|it| it.model.is_some() && it.model == card.part)
            {
                let problem = format!(
                    "no limits are for the model of card {}; add a table with model = {:?}, even an empty one",
                    card.address,
                    card.part.unwrap_or_default()
                );
                return Err(self.error(&format!("acceptance.limits.{named}.model"), problem));
            }
        }
        Ok(())
    }
}
