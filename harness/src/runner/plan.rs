//! Decides which cases a run executes on which ports, and why the others are left out.

use doca_hil_reports::{CaseKey, PlannedCase, Profile, Standing, Terms, Untested};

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
    let ports = setup.ports();
    let (mut planned, mut untested) = (Vec::new(), Vec::new());
    for (_, case) in selection.pick(catalogue)? {
        for (key, port) in places(catalogue, case, &ports) {
            if !selection.matches(&key) {
                continue;
            }
            match case.reason_to_leave_out(&Lab { setup, port }) {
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
        let ports: Vec<String> = ports.into_iter().map(String::from).collect();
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

fn places(
    catalogue: &Catalogue,
    case: &Case,
    ports: &[PciAddress],
) -> Vec<(CaseKey, Option<PciAddress>)> {
    let id = case.id();
    let on = |port: Option<PciAddress>| {
        let (id, device) = (id.clone(), port.map(String::from));
        (CaseKey { id, device }, port)
    };
    // With no port a reader case is still planned, and blocked: a missing card is no pass.
    if !case.runs_per_port() || ports.is_empty() {
        return vec![on(None)];
    }
    let ports = ports.iter().filter(|port| catalogue.is_for(&id, **port));
    ports.map(|port| on(Some(*port))).collect()
}

/// What a run is held to, whatever it selects: the rig's policy, and each required clause on each port.
pub fn terms(catalogue: &Catalogue, setup: &Setup, rig: Option<&RigFile>) -> Terms {
    let (ports, release) = (setup.ports(), setup.platform.release());
    let cases = catalogue.iter().map(|(_, case)| case);
    let required = cases.filter(|case| case.standing_on(release) == Standing::Required);
    let required = required.flat_map(|case| places(catalogue, case, &ports));
    let mut terms = rig.map(RigFile::terms).unwrap_or_default();
    terms.required = required.map(|(key, _)| key).collect();
    terms.soak_seconds = setup.options.soak().as_secs();
    terms
}

impl RigFile {
    /// An exclusion or an allowance that matches nothing is a slip.
    pub fn check_exclusions(&self, catalogue: &Catalogue) -> Result<(), RigError> {
        let names_a_case = |key: String, part: &str| {
            if !part.is_empty() && catalogue.iter().any(|(id, _)| id.contains(part)) {
                return Ok(());
            }
            let problem = format!("no case id contains {part:?}");
            Err(self.error(&key, suggest(problem, catalogue.nearest(part))))
        };
        for (index, allowance) in self.rules.acceptance.allow.iter().enumerate() {
            if let Some(part) = &allowance.case {
                names_a_case(format!("acceptance.allow.{index}.case"), part)?;
            }
        }
        for (index, exclusion) in self.rig.exclusions.iter().enumerate() {
            names_a_case(format!("exclude.{index}.case"), &exclusion.case)?;
            if exclusion.reason.trim().is_empty() {
                let problem = "say why the case is excluded: every report shows it".into();
                return Err(self.error(&format!("exclude.{index}.reason"), problem));
            }
        }
        Ok(())
    }
}
