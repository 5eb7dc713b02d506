//! Accepting a run as the baseline of its platforms.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::Utc;

use crate::results::Unit;
use crate::snapshot::{Platform, Section, Snapshot};
use crate::{RecordError, Report, Site, files};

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
        let platforms = sections_by_platform(&self.sites);
        if !force {
            let known = if dir.exists() {
                Snapshot::read(dir)?
            } else {
                Snapshot::default()
            };
            if let Some(objection) = self.objection(&platforms, &known) {
                return Err(RecordError::Refused(format!(
                    "this run should not be a baseline: {objection}; accept another run, or add --force"
                )));
            }
        }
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
        platforms: &BTreeMap<Platform, Vec<Section>>,
        known: &Snapshot,
    ) -> Option<String> {
        if self.exit_code() != 0 {
            return Some(crate::printable(&self.exit_reason()).into());
        }
        if self.sites.iter().any(Site::filtered) {
            return Some("it is filtered, so later runs would be guarded only in part".into());
        }
        if let Some((_, case)) = self.cases().find(|(_, case)| case.flaky) {
            return Some(format!(
                "{} is flaky",
                crate::printable(&case.key.to_string())
            ));
        }
        platforms.values().flatten().find_map(|new| {
            let wider = known
                .sections
                .iter()
                .find(|old| old.platform.is_like(&new.platform) && old.profile > new.profile)?;
            Some(format!(
                "its profile is {}, and it would take the place of a {} baseline",
                new.profile, wider.profile
            ))
        })
    }
}

/// Cards with equal results share a section, which has the timings of the first of them.
fn sections_by_platform(sites: &[Site]) -> BTreeMap<Platform, Vec<Section>> {
    let accepted = Some(Utc::now());
    let mut by_results: BTreeMap<String, Section> = BTreeMap::new();
    for Unit { section, .. } in sites.iter().flat_map(Unit::of_site) {
        by_results
            .entry(section.clone().without_what_varies().to_string())
            .and_modify(|known| known.cards.extend(section.cards.iter().cloned()))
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
