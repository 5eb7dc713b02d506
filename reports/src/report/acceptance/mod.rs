//! Holds the evidence against the acceptance policy, item by item.
//!
//! An item is met by what the record shows, never by what it lacks.

mod coverage;
mod evidence;
mod target;

use std::collections::HashSet;

use serde::Serialize;

pub(crate) use coverage::Share;

use super::{Reason, Report, Weight};
use crate::group::group_by;
use crate::results::Sides;
use crate::text::number;
use crate::{Allowance, CaseResult, GapName, Site, Verdict};

/// In the order of the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Topic {
    Results,
    Health,
    Target,
    Profile,
    Coverage,
    Exclusions,
    Traffic,
    Soak,
    Baseline,
    Records,
}

impl Topic {
    const ALL: [Self; 10] = [
        Self::Results,
        Self::Health,
        Self::Target,
        Self::Profile,
        Self::Coverage,
        Self::Exclusions,
        Self::Traffic,
        Self::Soak,
        Self::Baseline,
        Self::Records,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Results => "results",
            Self::Health => "health",
            Self::Target => "target",
            Self::Profile => "profile",
            Self::Coverage => "coverage",
            Self::Exclusions => "exclusions",
            Self::Traffic => "traffic",
            Self::Soak => "soak",
            Self::Baseline => "baseline",
            Self::Records => "records",
        }
    }

    fn demand(self, site: &Site) -> String {
        let policy = &site.terms.acceptance;
        match self {
            Self::Results => "Nothing failed or regressed, and every planned case answered.".into(),
            Self::Health => {
                let limits: usize = policy.limits.iter().map(|it| it.gauges.len()).sum();
                let limits = match limits {
                    0 => "its own ratings; the rig sets no limits".into(),
                    _ => format!("its ratings or the rig's limits ({limits})"),
                };
                format!(
                    "Each port is as well as in the baseline and as its neighbours, and within {limits}."
                )
            }
            Self::Target => {
                "The release, cards, firmware and sides are those that the rig names.".into()
            }
            Self::Profile => "The whole qualification profile ran, unfiltered.".into(),
            Self::Coverage => format!(
                "{}% of the required clauses were checked, in each suite, on each card and side.",
                number(policy.least_share)
            ),
            Self::Exclusions => "Each exclusion has a reason, a ticket and an end date.".into(),
            Self::Traffic => "Each cabled port carried traffic in a load case.".into(),
            Self::Soak => format!("Each soak lasted at least {} s.", policy.least_soak_seconds),
            Self::Baseline => match &policy.first_baseline {
                Some(first) => format!(
                    "Each card was compared with a baseline, unless this is DOCA {first}, the declared first one."
                ),
                None => "Each card was compared with a baseline.".into(),
            },
            Self::Records => "The records are whole, and as the runs wrote them.".into(),
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Item {
    pub topic: Topic,
    /// Several when the rigs differ.
    pub demands: Vec<String>,
    pub met: bool,
    /// Those that nothing allows come first.
    pub gaps: Vec<Gap>,
}

impl Item {
    pub fn open_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(|gap| gap.allowed.is_none())
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Gap {
    #[serde(skip)]
    topic: Topic,
    /// A card was read, and is not well.
    #[serde(skip)]
    pub is_sickness: bool,
    pub weight: Weight,
    pub text: String,
    /// The name by which a rig could allow it.
    #[serde(rename = "gap")]
    pub name: Option<GapName>,
    pub allowed: Option<Allowance>,
}

impl Gap {
    fn new(topic: Topic, weight: Weight, text: impl Into<String>) -> Self {
        Self {
            topic,
            is_sickness: false,
            weight,
            text: text.into(),
            name: None,
            allowed: None,
        }
    }
}

/// Gathers the gaps of one site.
struct Check<'a> {
    /// The cases that have not run are taken to pass.
    is_forecast: bool,
    site: &'a Site,
    gaps: Vec<Gap>,
}

impl Check<'_> {
    /// A gap that no rig can allow.
    fn add(&mut self, topic: Topic, weight: Weight, text: impl Into<String>) {
        self.gaps.push(Gap::new(topic, weight, text));
    }

    fn add_named(
        &mut self,
        topic: Topic,
        name: GapName,
        device: Option<&str>,
        text: impl Into<String>,
    ) {
        let gap = Gap::new(topic, Weight::Scope, text);
        self.gaps.push(Gap {
            name: Some(name),
            allowed: self.site.allowance_for(name, device, &gap.text),
            ..gap
        });
    }

    /// Whether the case held its clause against the product, or in a forecast still may.
    fn was_checked(&self, case: &CaseResult) -> bool {
        match case.verdict {
            Verdict::Pass | Verdict::Fail | Verdict::Deviation | Verdict::Waived => true,
            Verdict::NotRun => self.is_forecast,
            _ => false,
        }
    }
}

/// What one site shows by itself.
#[derive(Default)]
pub(super) struct OfASite {
    gaps: Vec<Gap>,
    shares: Vec<Share>,
}

impl OfASite {
    /// `unguarded` says how its baseline fails to guard its cards.
    pub fn judge(site: &Site, unguarded: &[String], is_forecast: bool) -> Self {
        // A machine that was never examined is named among the records that are missing.
        if site.is_unreached() {
            return Self::default();
        }
        let mut check = Check {
            is_forecast,
            site,
            gaps: Vec::new(),
        };
        check.target();
        let shares = check.coverage();
        check.evidence(unguarded);
        Self {
            gaps: check.gaps,
            shares,
        }
    }
}

/// `results` is what the verdicts and the regressions alone have against an acceptance.
pub(super) fn judge(
    report: &Report,
    of_sites: Vec<OfASite>,
    results: Vec<Reason>,
) -> (Vec<Item>, Vec<Share>) {
    let of_results = |reason: Reason| Gap::new(Topic::Results, reason.weight, reason.text);
    let mut gaps = Vec::from_iter(results.into_iter().map(of_results));
    gaps.extend(evidence::of_the_report(report));
    let (mut placed, mut shares) = (Vec::new(), Vec::new());
    let sides = Sides::of(&report.sites);
    for (site, own) in report
        .sites
        .iter()
        .zip(of_sites)
        .filter(|(site, _)| !site.is_unreached())
    {
        let mut check = Check {
            is_forecast: report.is_forecast,
            site,
            gaps: own.gaps,
        };
        check.sides(&report.sites, &sides);
        shares.extend(own.shares);
        let mut seen = HashSet::new();
        check.gaps.retain(|gap| seen.insert(gap.text.clone()));
        placed.extend(check.gaps.into_iter().map(|gap| (site, gap)));
    }
    let alike = group_by(placed, |(_, gap)| (gap.text.clone(), gap.allowed.clone()));
    gaps.extend(alike.into_iter().map(|group| {
        let (site, gap) = &group[0];
        let text = match group.len() {
            n if n == report.sites.len() => gap.text.clone(),
            1 => format!("on {}, {}", site.name(), gap.text),
            n => format!("on {} and {} more, {}", site.name(), n - 1, gap.text),
        };
        Gap {
            text,
            ..gap.clone()
        }
    }));
    gaps.sort_by_key(|gap| (gap.allowed.is_some(), gap.weight));
    let item = |topic: Topic| {
        let demands = group_by(
            report.sites.iter().map(|site| topic.demand(site)),
            String::clone,
        );
        let gaps = Vec::from_iter(gaps.iter().filter(|gap| gap.topic == topic).cloned());
        Item {
            topic,
            demands: demands
                .into_iter()
                .flat_map(|same| same.into_iter().next())
                .collect(),
            met: gaps.iter().all(|gap| gap.allowed.is_some()),
            gaps,
        }
    };
    (Topic::ALL.map(item).into(), shares)
}
