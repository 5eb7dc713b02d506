//! Writes the one waiver that covers a cause.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use chrono::NaiveDate;
use toml::Value;

use super::Cause;
use crate::policy::waiver;
use crate::text::printable;
use crate::{CaseResult, Family, RecordError, Report, Site, VersionRange, files};

/// How many records a loss takes depends on timing, so a bound leaves this much room.
const HEADROOM: f64 = 2.0;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WaiverRequest {
    pub ticket: String,
    /// The last day on which it holds.
    pub until: NaiveDate,
    /// With none, the cause's title.
    pub reason: Option<String>,
    /// With none, the build of DOCA that the run tested.
    pub versions: Option<VersionRange>,
}

impl WaiverRequest {
    pub fn new(ticket: String, until: NaiveDate) -> Self {
        Self {
            ticket,
            until,
            reason: None,
            versions: None,
        }
    }
}

impl Report {
    /// Adds a waiver for the cause with this number to a file, which it makes if need be. Gives the entry.
    pub fn waive(
        &self,
        cause: usize,
        request: &WaiverRequest,
        file: &Path,
    ) -> Result<String, RecordError> {
        let entry = self.waiver_for(self.cause(cause)?, request)?;
        let known = match file.exists() {
            true => files::read_text(file, crate::policy::WAIVERS_LIMIT_MIB)?,
            false => String::new(),
        };
        let known = match known.trim_end() {
            "" => format!("format = {}", waiver::FORMAT),
            text => text.into(),
        };
        let (before, text) = (waiver::parse(file, &known)?, format!("{known}\n\n{entry}"));
        let after = waiver::parse(file, &text)?;
        if !after.iter().all(|it| before.contains(it)) {
            // A link leads to the lab's one file, and must stay.
            files::write_atomically(&file.canonicalize().unwrap_or(file.into()), text)?;
        }
        Ok(entry)
    }

    fn waiver_for(&self, cause: &Cause, request: &WaiverRequest) -> Result<String, RecordError> {
        let refuse = |why: String| Err(RecordError::Refused(why));
        if request.until < self.judged_on {
            return refuse(format!(
                "{} is past, so the waiver would cover nothing; name a later day",
                request.until
            ));
        }
        if request.ticket.trim().is_empty()
            || request
                .reason
                .as_ref()
                .is_some_and(|it| it.trim().is_empty())
        {
            return refuse("a waiver needs a ticket and a reason; fill them in".into());
        }
        let covered = covered(cause, &self.sites);
        if covered.is_empty() {
            return refuse(format!(
                "cause {} only blocks cases, which no waiver covers; {}",
                cause.number,
                printable(&cause.next_step)
            ));
        }
        let tested = cause.members[0]
            .site
            .and_then(|it| self.sites[it].environment.doca_version.clone());
        let Some(versions) = request.versions.clone().or_else(|| tested?.try_into().ok()) else {
            return refuse(
                "the run does not say which DOCA it tested; name the versions with --versions"
                    .into(),
            );
        };
        let text = |text: &str| Value::from(printable(text).as_ref());
        let mut entry = format!(
            "[[waiver]]\nreason = {}\nticket = {}\nversions = {}\nexpires = {}\ncovers = [\n",
            text(request.reason.as_ref().unwrap_or(&cause.title)),
            text(&request.ticket),
            text(&versions.to_string()),
            request.until,
        );
        for ((case, signature), most) in covered {
            let bound = most
                .map(|most| format!(", at_most = {:?}", most.ceil().max(1.0)))
                .unwrap_or_default();
            entry += &format!(
                "    {{ case = {}, signature = {}{bound} }},\n",
                text(&case),
                text(&signature)
            );
        }
        Ok(entry + "]\n")
    }
}

/// The bound of each case and signature. A case is named with its port unless all its ports have the cause.
fn covered(cause: &Cause, sites: &[Site]) -> BTreeMap<(String, String), Option<f64>> {
    let keys = BTreeSet::from_iter(cause.members.iter().map(|it| &it.key));
    let results = || cause.members.iter().filter_map(|it| it.result(sites));
    let mut largest: HashMap<&str, f64> = HashMap::new();
    for (extent, unit) in results().filter_map(|(_, case)| case.extent()) {
        largest
            .entry(unit)
            .and_modify(|most| *most = most.max(extent))
            .or_insert(extent);
    }
    let bound = |case: &CaseResult| {
        let (extent, unit) = case.extent()?;
        // A case stops waiting at the first changed or repeated record, so its count of them is chance.
        let family = case.symptom.as_ref().and_then(|it| it.family);
        let is_chance = family.is_some_and(|it| it != Family::Loss)
            && case.evidence().is_some_and(|it| !it.receivers.is_empty());
        Some(HEADROOM * if is_chance { largest[unit] } else { extent })
    };
    let mut covered = BTreeMap::new();
    for member in &cause.members {
        let case = member.result(sites).map(|(_, case)| case);
        let (signature, most) = match &member.change {
            Some(change) => (change.signature.clone(), None),
            None => (
                case.and_then(CaseResult::signature_for_a_waiver),
                case.and_then(bound),
            ),
        };
        let mut namesakes = sites
            .iter()
            .flat_map(|site| site.outlines_of(&member.key.id));
        let is_everywhere = namesakes.all(|it| keys.contains(it.key));
        let name = if is_everywhere {
            member.key.id.clone()
        } else {
            member.key.to_string()
        };
        if let Some(signature) = signature {
            let known = covered.entry((name, signature)).or_insert(most);
            *known = known
                .zip(most)
                .map(|(one, other): (f64, f64)| one.max(other));
        }
    }
    covered
}
