//! What became of each waiver.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Report, Site};
use crate::{Verdict, Waiver};

/// Of several states on several machines, the first one here is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WaiverState {
    Applied,
    Expired,
    OtherFailure,
    NowPasses,
    OtherVersion,
    Unused,
}

impl WaiverState {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Expired => "expired, so it waives nothing",
            Self::OtherFailure => {
                "not applied: the case fails in another way, or worse than it allows"
            }
            Self::NowPasses => "the case now passes; remove the waiver",
            Self::OtherVersion => "not applied: it is for other DOCA versions",
            Self::Unused => "not used: this run has no such failure",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct WaiverUse {
    #[serde(flatten)]
    pub waiver: Waiver,
    pub state: WaiverState,
}

pub(super) fn uses(report: &Report) -> Vec<WaiverUse> {
    let on_changes: HashSet<_> = report
        .changes()
        .filter_map(|change| change.waiver.as_ref())
        .collect();
    let mut uses: Vec<WaiverUse> = Vec::new();
    let mut places = HashMap::new();
    for site in &report.sites {
        for waiver in site.policy.waivers.iter().flatten() {
            let state = if on_changes.contains(&waiver) {
                WaiverState::Applied
            } else {
                state_on(site, waiver)
            };
            let place = *places.entry(waiver).or_insert(uses.len());
            match uses.get_mut(place) {
                Some(known) => known.state = known.state.min(state),
                None => uses.push(WaiverUse {
                    waiver: waiver.clone(),
                    state,
                }),
            }
        }
    }
    uses.sort_by_key(|used| used.state);
    uses
}

fn state_on(site: &Site, waiver: &Waiver) -> WaiverState {
    let id = waiver.case.split('@').next().unwrap_or_default();
    let cases: Vec<_> = site
        .cases_under(id)
        .iter()
        .filter(|case| waiver.names(&case.key))
        .collect();
    if cases
        .iter()
        .any(|case| case.waiver.as_ref() == Some(waiver))
    {
        WaiverState::Applied
    } else if waiver.expires < site.policy.today {
        WaiverState::Expired
    } else if !cases.is_empty() && cases.iter().all(|case| case.verdict == Verdict::Pass) {
        WaiverState::NowPasses
    } else if !waiver.covers_version(site.environment.doca_version.as_deref()) {
        WaiverState::OtherVersion
    } else if cases.iter().any(|case| case.verdict.fails(true)) {
        WaiverState::OtherFailure
    } else {
        WaiverState::Unused
    }
}
