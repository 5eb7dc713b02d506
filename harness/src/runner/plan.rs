//! Decides which cases a run executes on which ports, and why the others are left out.

use doca_hil_reports::{CaseKey, PlannedCase, Profile, Untested};

use super::{RunError, Setup};
use crate::lab::rig::file::suggest;
use crate::lab::rig::{PciAddress, RigError, RigFile};
use crate::{Case, Catalogue, Lab};

#[derive(Clone, Debug)]
pub struct Selection {
    /// Parts of `ID@DEVICE`. With none, every case.
    pub filters: Vec<String>,
    pub profile: Profile,
}

impl Selection {
    fn matches(&self, key: &CaseKey) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| matches(filter, key))
    }

    /// The cases that the filters pick, before any device is known.
    pub fn pick<'a>(
        &self,
        catalogue: &'a Catalogue,
    ) -> Result<Vec<(&'a str, &'static Case)>, RunError> {
        let parts: Vec<&str> = self.filters.iter().map(|filter| id_part(filter)).collect();
        for (filter, part) in self.filters.iter().zip(&parts) {
            let hits = catalogue.iter().filter(|(id, _)| id.contains(part));
            let remedy = match hits.map(|(_, case)| case.profile).min() {
                Some(profile) if profile <= self.profile => continue,
                Some(profile) => format!("add --profile {profile}"),
                None => format!(
                    "did you mean {:?}? `doca-hil list` shows all",
                    catalogue.nearest(part).unwrap_or_default()
                ),
            };
            let filter = filter.clone();
            return Err(RunError::NoMatch { filter, remedy });
        }
        let picked = catalogue.iter().filter(|(id, case)| {
            case.profile <= self.profile
                && (parts.is_empty() || parts.iter().any(|part| id.contains(part)))
        });
        Ok(picked.collect())
    }
}

fn id_part(filter: &str) -> &str {
    filter.split_once('@').map_or(filter, |(id, _)| id)
}

fn matches(filter: &str, key: &CaseKey) -> bool {
    let Some((id, device)) = filter.split_once('@') else {
        return key.id.contains(filter);
    };
    let device = device
        .parse::<PciAddress>()
        .map_or(device.to_lowercase(), String::from);
    key.id.contains(id)
        && key
            .device
            .as_ref()
            .is_some_and(|port| port.contains(&device))
}

pub fn plan(
    catalogue: &Catalogue,
    setup: &Setup,
    selection: &Selection,
) -> Result<(Vec<PlannedCase>, Vec<Untested>), RunError> {
    let ports: Vec<Option<PciAddress>> = setup.ports().into_iter().map(Some).collect();
    let (mut planned, mut untested) = (Vec::new(), Vec::new());
    for (id, case) in selection.pick(catalogue)? {
        // With no port a reader case is still planned, and blocked: a missing card is no pass.
        let per_port = case.runs_per_port() && !ports.is_empty();
        for &port in if per_port { &ports[..] } else { &[None] } {
            let key = CaseKey {
                id: id.into(),
                device: port.map(String::from),
            };
            if !selection.matches(&key) {
                continue;
            }
            match reason_to_leave_out(id, case, &Lab { setup, port }) {
                Some(reason) => untested.push(Untested { key, reason }),
                None => {
                    let clause = case.clause_on(setup.platform.release());
                    planned.push(PlannedCase { key, clause });
                }
            }
        }
    }
    let keys = planned
        .iter()
        .map(|it| &it.key)
        .chain(untested.iter().map(|it| &it.key));
    let unmatched = |filter: &&String| !keys.clone().any(|key| matches(filter, key));
    if let Some(filter) = selection.filters.iter().find(unmatched) {
        let ports: Vec<String> = ports.into_iter().flatten().map(String::from).collect();
        return Err(RunError::NoMatch {
            filter: filter.clone(),
            remedy: format!(
                "only reader cases have a device, one of [{}]",
                ports.join(", ")
            ),
        });
    }
    Ok((planned, untested))
}

impl RigFile {
    /// An exclusion that matches nothing is a slip, and its case would run after all.
    pub fn check_exclusions(&self, catalogue: &Catalogue) -> Result<(), RigError> {
        for (index, exclusion) in self.rig.exclusions.iter().enumerate() {
            let part = &exclusion.case;
            if part.is_empty() || !catalogue.iter().any(|(id, _)| id.contains(part)) {
                let problem = format!("no case id contains {part:?}");
                let problem = suggest(problem, catalogue.nearest(part));
                return Err(self.error(&format!("exclude.{index}.case"), problem));
            }
            if exclusion.reason.trim().is_empty() {
                let problem = "say why the case is excluded: every report shows it".into();
                return Err(self.error(&format!("exclude.{index}.reason"), problem));
            }
        }
        Ok(())
    }
}

fn reason_to_leave_out(id: &str, case: &Case, lab: &Lab) -> Option<String> {
    match lab.rig().exclusion(id, lab.port) {
        Some(exclusion) => Some(format!("the rig excludes it: {}", exclusion.reason)),
        None => case
            .needs
            .iter()
            .find_map(|need| need.planned_in(lab).err()),
    }
}
