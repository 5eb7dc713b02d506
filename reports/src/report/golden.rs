//! Accepting a run as the baseline of its platforms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::Utc;

use crate::compare::{self, Against};
use crate::results::Unit;
use crate::snapshot::{Platform, Section, Snapshot};
use crate::text::{count, printable};
use crate::{Change, ChangeKind, RecordError, Report, Site, Verdict, files};

/// A baseline that was written.
#[derive(Debug)]
pub struct Stored {
    pub path: PathBuf,
    pub platform: String,
    pub replaced: bool,
}

impl Report {
    /// Stores one file for each platform in `dir`. Without `force`, a run that would be a poor baseline is refused.
    pub fn accept_as_baseline(&self, dir: &Path, force: bool) -> Result<Vec<Stored>, RecordError> {
        let known = match dir.exists().then(|| Snapshot::read(dir)).transpose() {
            Err(_) if force => None,
            known => known?,
        };
        let known = known.unwrap_or_default();
        let units = Unit::all(&self.sites);
        let given = units.iter().zip(compare::baselines(&units));
        let before = Vec::from_iter(
            given.map(|(unit, given)| compare::baseline_for(unit, &known.sections).or(given)),
        );
        if !force && let Some(objection) = self.objection(&units, &before, &known) {
            return Err(RecordError::Refused(format!(
                "this run should not be a baseline: {}; accept another run, or add --force",
                printable(&objection)
            )));
        }
        let platforms = by_platform(
            units
                .iter()
                .zip(before)
                .map(|(unit, old)| guarded(unit, old)),
        );
        files::make_dir(dir)?;
        let store = |(platform, sections): (Platform, Vec<_>)| {
            let sections = sections.into_iter().map(Arc::new).collect();
            let path = dir.join(file_name(&platform));
            let replaced = path.exists();
            files::write_atomically(&path, Snapshot { sections }.to_string())?;
            Ok(Stored {
                path,
                platform: platform.to_string(),
                replaced,
            })
        };
        platforms.into_iter().map(store).collect()
    }

    fn objection(
        &self,
        units: &[Unit],
        before: &[Option<&Section>],
        known: &Snapshot,
    ) -> Option<String> {
        if self.exit_code() != 0 {
            return Some(self.exit_reason());
        }
        if self.sites.iter().any(Site::filtered) {
            return Some("it is filtered, so later runs would be guarded only in part".into());
        }
        if let Some((_, case)) = self.cases().find(|(_, case)| case.flaky) {
            return Some(format!("{} is flaky", case.key));
        }
        let lesser_profile = units.iter().find_map(|Unit { section: new, .. }| {
            let wider = known
                .sections
                .iter()
                .find(|old| old.platform.is_like(&new.platform) && old.profile > new.profile)?;
            Some(format!(
                "its profile is {}, and it would take the place of a {} baseline",
                new.profile, wider.profile
            ))
        });
        let sickness = || {
            let mut ailments = compare::ailments(units, before).into_iter();
            let sick =
                ailments.find(|it| it.allowed.is_none() && it.against != Against::Nothing)?;
            Some(format!(
                "on port {} of {}, {}",
                sick.port, sick.site, sick.text
            ))
        };
        let mut compared = units.iter().zip(before);
        lesser_profile
            .or_else(sickness)
            .or_else(|| compared.find_map(|(unit, old)| loss((*old)?, unit)))
    }
}

/// What the old baseline guards, and one made from this unit would not.
fn loss(old: &Section, new: &Unit) -> Option<String> {
    let is_loss = |change: &Change| {
        let is_unanswered = matches!(change.kind, ChangeKind::LeftOut | ChangeKind::Unanswered);
        let was_guarded =
            !["untested", "not recorded", Verdict::Unsupported.name()].contains(&&*change.before);
        change.regression || (is_unanswered && was_guarded)
    };
    let changes = compare::changes(old, new).into_iter().map(|(_, it)| it);
    let losses = Vec::from_iter(changes.filter(is_loss));
    let first = losses.first()?;
    Some(format!(
        "it would shrink the baseline by {}, such as {} ({})",
        count(losses.len(), "result"),
        first.key,
        first.kind.name()
    ))
}

/// A waived change leaves the old answer in the baseline, so that it counts again once the waiver has expired.
fn guarded(unit: &Unit, old: Option<&Section>) -> Section {
    let mut section = unit.section.clone();
    let Some(old) = old else { return section };
    for (slot, change) in compare::changes(old, unit) {
        // A failure needs no baseline to count.
        if change.waiver.is_some() && change.kind != compare::ChangeKind::NewFailure {
            let entry = old
                .entries
                .get(slot)
                .map(|it| (slot.clone(), Arc::clone(it)));
            section.entries.extend(entry);
        }
    }
    // So does a gap in the health that the rig allows.
    let alone = std::slice::from_ref(unit);
    let ailments = compare::ailments(alone, &[Some(old)]);
    if ailments
        .iter()
        .any(|it| it.allowed.is_some() && it.against == Against::Baseline)
    {
        for (name, value) in &mut section.health {
            value.clone_from(old.health.get(name).unwrap_or(&value.clone()));
        }
        for (slot, entry) in &mut section.entries {
            let timings = old.entries.get(slot).map(|it| it.timings.clone());
            Arc::make_mut(entry)
                .timings
                .extend(timings.unwrap_or_default());
        }
    }
    section
}

/// Cards with equal results share a section, which has the health of each and the timings of the first.
fn by_platform(sections: impl Iterator<Item = Section>) -> BTreeMap<Platform, Vec<Section>> {
    let accepted = Some(Utc::now());
    let mut by_results: BTreeMap<String, Section> = BTreeMap::new();
    for section in sections {
        by_results
            .entry(section.clone().without_what_varies().to_string())
            .and_modify(|known| {
                known.cards.extend(section.cards.iter().cloned());
                known.health.extend(section.health.clone());
            })
            .or_insert(Section {
                accepted,
                ..section
            });
    }
    let mut platforms: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for section in by_results.into_values() {
        platforms
            .entry(section.platform.clone())
            .or_default()
            .push(section);
    }
    platforms
}

fn file_name(platform: &Platform) -> String {
    let slug = |text: &str| {
        let words = text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
            .filter(|word| !word.is_empty());
        Vec::from_iter(words)
            .join("-")
            .trim_start_matches('.')
            .chars()
            .take(64)
            .collect::<String>()
    };
    let Platform {
        simulated,
        doca,
        card,
        firmware,
        side,
    } = platform;
    let simulated = if *simulated { "simulated_" } else { "" };
    format!(
        "{simulated}{}_{side}_doca-{}_fw-{}.txt",
        slug(card),
        slug(doca),
        slug(firmware)
    )
}
