//! Failures and regressions, grouped by what went wrong. Only the record is asked, never the simulator.

mod joining;
mod trouble;
mod waiver;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ptr;

use serde::{Serialize, Serializer};

use crate::compare::wording::what;
use crate::results::quoted;
use crate::text::{abridged, count};
use crate::{CaseKey, CaseResult, Change, Comparison, Layer, RecordError, Report, Site, Verdict};
pub(crate) use trouble::Rung;
use trouble::Trouble;
pub use waiver::WaiverRequest;

const LONGEST_TITLE: usize = 200;

#[derive(Debug, Serialize)]
pub(crate) struct Cause {
    /// From 1, in the order in which to mend them.
    pub number: usize,
    pub title: String,
    pub rung: Rung,
    pub layer: &'static str,
    /// As in `40 cases, on 4 of 4 cards`.
    pub extent: String,
    /// The simplest comes first.
    #[serde(rename = "cases", serialize_with = "names")]
    pub members: Vec<Member>,
    pub simplest: String,
    /// What the simplest case found, or how it changed.
    pub message: String,
    /// The titles of the failures that seem to follow from it.
    pub other_symptoms: Vec<String>,
    pub last_good: Option<String>,
    pub next_step: String,
}

#[derive(Debug)]
pub(crate) struct Member {
    /// Its place among the report's sites.
    site: Option<usize>,
    pub key: CaseKey,
    /// A regression that is no failure.
    pub change: Option<Change>,
}

fn names<S: Serializer>(members: &[Member], out: S) -> Result<S::Ok, S::Error> {
    let mut known = HashSet::new();
    let distinct = members.iter().filter(|it| known.insert(&it.key));
    out.collect_seq(distinct.map(|it| it.key.to_string()))
}

impl Member {
    pub fn result<'a>(&self, sites: &'a [Site]) -> Option<(&'a Site, &'a CaseResult)> {
        let site = sites.get(self.site?)?;
        Some((site, site.case(&self.key)?))
    }
}

impl Cause {
    /// A comparison numbers its own causes, which `bundle` does not know.
    pub fn of_a_comparison(mut self) -> Self {
        let numbered = self.next_step.strip_suffix(&format!(" {}", self.number));
        if let Some(command) = numbered.filter(|it| it.contains("doca-hil bundle")) {
            self.next_step = format!("{command} {}", quoted(&self.simplest));
        }
        self
    }
}

impl Report {
    pub(crate) fn cause(&self, number: usize) -> Result<&Cause, RecordError> {
        let cause = number.checked_sub(1).and_then(|it| self.causes.get(it));
        cause.ok_or_else(|| {
            RecordError::Refused(format!(
                "there is no cause {number}, since this run has {}; `doca-hil report` numbers them",
                count(self.causes.len(), "cause")
            ))
        })
    }
}

/// A broken install leads even where it only deviates or blocks, since it may explain all else.
pub(crate) fn needs_a_cause(case: &CaseResult) -> bool {
    let is_of_the_install = case
        .finding()
        .is_some_and(|it| it.layer == Some(Layer::Install));
    case.fails()
        || (is_of_the_install && matches!(case.verdict, Verdict::Deviation | Verdict::Blocked))
}

/// Of the regressions, and of the cases that `counts` picks.
pub(crate) fn find(
    sites: &[Site],
    comparisons: &[Comparison],
    counts: fn(&CaseResult) -> bool,
) -> Vec<Cause> {
    let by_name: HashMap<String, &Site> = sites.iter().map(|site| (site.name(), site)).collect();
    let mut troubles = Vec::new();
    for site in sites {
        let cases = site.cases.iter().filter(|case| counts(case));
        troubles.extend(cases.map(|case| Trouble {
            site,
            key: &case.key,
            case: Some(case),
            change: None,
        }));
    }
    for change in comparisons
        .iter()
        .flat_map(|it| &it.changes)
        .filter(|it| it.regression)
    {
        // The cases of a machine that is gone are booked on any other.
        let own = by_name.get(&change.site).copied();
        let case = own.and_then(|site| site.case(&change.key));
        if let Some(site) = own.or(sites.first()).filter(|_| !case.is_some_and(counts)) {
            troubles.push(Trouble {
                site,
                key: &change.key,
                case,
                change: Some(change),
            });
        }
    }
    let mut groups = joining::by_cause(troubles, sites);
    groups
        .iter_mut()
        .for_each(|group| group.sort_by_cached_key(Trouble::complexity));
    groups.sort_by_key(|group| (group[0].rung(), Reverse(group.len()), group[0].key));
    let has_a_bad_install = groups
        .first()
        .is_some_and(|it| it[0].rung() <= Rung::Version);
    let numbered = groups.iter().zip(1..);
    let cause = |(troubles, number): (&Vec<Trouble>, usize)| {
        let simplest = &troubles[0];
        let titles = BTreeSet::from_iter(
            troubles
                .iter()
                .filter(|it| it.kind() != simplest.kind())
                .map(Trouble::title),
        );
        Cause {
            number,
            title: format!(
                "{}: {}",
                areas(troubles),
                abridged(&simplest.title(), LONGEST_TITLE)
            ),
            rung: simplest.rung(),
            layer: simplest
                .finding()
                .and(simplest.case)
                .and_then(CaseResult::layer_name)
                .unwrap_or(simplest.layer().name()),
            extent: extent(troubles, sites),
            members: troubles.iter().map(|it| member(it, sites)).collect(),
            simplest: simplest.key.to_string(),
            message: match (simplest.finding().and(simplest.case), simplest.change) {
                (None, Some(change)) => format!("{}: {}", change.kind.name(), what(change)),
                (case, _) => case.map_or("", CaseResult::message).into(),
            },
            other_symptoms: titles
                .into_iter()
                .filter(|it| *it != simplest.title())
                .collect(),
            last_good: last_good(simplest, sites, comparisons),
            next_step: next_step(simplest, number, has_a_bad_install),
        }
    };
    numbered.map(cause).collect()
}

fn member(trouble: &Trouble, sites: &[Site]) -> Member {
    Member {
        site: sites.iter().position(|site| ptr::eq(site, trouble.site)),
        key: trouble.key.clone(),
        change: trouble.change.filter(|it| !it.kind.is_a_verdict()).cloned(),
    }
}

/// As in `Prometheus, OTLP and DTS`. The lifecycle's cases only repeat those of the other suites.
fn areas(troubles: &[Trouble]) -> String {
    let mut areas = Vec::new();
    for area in troubles.iter().map(Trouble::area) {
        let name = match area {
            "lifecycle" if troubles.iter().any(|it| it.area() != area) => continue,
            "lifecycle" => "Exporter",
            "app" => "Program",
            "install" => "Install",
            "file_write" => "Data files",
            "prometheus" => "Prometheus",
            "netflow" => "NetFlow",
            "otlp" => "OTLP",
            "dts" => "DTS",
            "diag" => "Diag",
            "dpa" => "DPA",
            "pcc" => "PCC",
            "pci" => "PCI",
            "phy" => "PHY",
            other => other,
        };
        if !areas.contains(&name) {
            areas.push(name);
        }
    }
    match areas.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => areas.concat(),
    }
}

/// Out of the cards or the machines on which any of its cases ran.
fn extent(troubles: &[Trouble], sites: &[Site]) -> String {
    let ids = BTreeSet::from_iter(troubles.iter().map(|it| it.key.id.as_str()));
    let on_cards = troubles.iter().all(|it| it.key.device.is_some());
    let place = |site: &Site, key: &CaseKey| {
        let card = key
            .device
            .as_deref()
            .filter(|_| on_cards)
            .map(|it| it.rsplit_once('.').map_or(it, |it| it.0));
        (ptr::from_ref(site), card.map(String::from))
    };
    let hit = HashSet::<_>::from_iter(troubles.iter().map(|it| place(it.site, it.key)));
    let mut tried = hit.clone();
    for site in sites {
        let cases = ids.iter().flat_map(|id| site.outlines_of(id));
        tried.extend(cases.map(|case| place(site, case.key)));
    }
    let noun = if on_cards { "card" } else { "machine" };
    format!(
        "{}, on {} of {} {noun}s",
        count(ids.len(), "case"),
        hit.len(),
        tried.len()
    )
}

/// The baseline in which the case held, or else the newest older DOCA in this report on which it does.
fn last_good(trouble: &Trouble, sites: &[Site], comparisons: &[Comparison]) -> Option<String> {
    let site = trouble.site.name();
    let was_good = |change: &Change| {
        let was_bad = [
            "fail",
            "deviation",
            "blocked",
            "inconclusive",
            "not-run",
            "untested",
            "not recorded",
        ];
        change.regression
            && change.key == *trouble.key
            && change.site == site
            && (!change.subject.is_empty() || !was_bad.contains(&&*change.before))
    };
    let baseline = comparisons
        .iter()
        .find(|it| it.changes.iter().any(was_good));
    baseline.and_then(|it| it.before.clone()).or_else(|| {
        let numbers = |site: &Site| {
            doca_hil_base::version::release_and_build(site.environment.doca_version.as_deref()?)
        };
        let holds = |site: &&Site| {
            let mut results = site.outlines_of(&trouble.key.id);
            results.any(|it| it.key == trouble.key && it.verdict == Verdict::Pass)
        };
        let older = sites
            .iter()
            .filter(holds)
            .filter(|site| numbers(site) < numbers(trouble.site));
        let newest = older.max_by_key(|site| numbers(site))?;
        Some(format!(
            "DOCA {}",
            newest.environment.doca_version.as_deref()?
        ))
    })
}

fn next_step(trouble: &Trouble, number: usize, has_a_bad_install: bool) -> String {
    let own = trouble.finding().and_then(|it| it.next_step.as_deref());
    let folder = trouble.case.map(|it| it.origin.dir.to_string_lossy());
    // The numbers are those of this report, so a merged one names the case.
    let is_alone = trouble.site.runs.len() == 1 && trouble.site.is_alone;
    let subject = if is_alone {
        number.to_string()
    } else {
        trouble.key.to_string()
    };
    let bundle = folder.map(|it| format!("doca-hil bundle {} {}", quoted(&it), quoted(&subject)));
    match (trouble.rung(), own, bundle) {
        (Rung::Install | Rung::Version, own, _) => own.unwrap_or("reinstall DOCA").into(),
        _ if has_a_bad_install => {
            "mend the install (cause 1) and rerun, since it may explain this too".into()
        }
        (_, _, None) => "see why the new run lacks these cases".into(),
        (Rung::Runtime, Some(own), _) => own.into(),
        (_, Some(own), _) if trouble.key.is_of_a_program() => own.into(),
        (_, Some(own), Some(bundle)) if !own.contains("`doca-hil bundle`") => {
            format!("{own}: {bundle}")
        }
        (_, _, Some(bundle)) => bundle,
    }
}
