//! The wording of the acceptance policy that the outputs share.

use crate::report::acceptance::{Gap, Item};
use crate::{Report, Weight};

impl Item {
    pub(super) fn state(&self) -> &'static str {
        match (self.met, self.gaps.is_empty()) {
            (true, true) => "met",
            (true, false) => "allowed",
            (false, _) => "not met",
        }
    }
}

impl Gap {
    /// With what allows it, if anything does.
    pub(super) fn line(&self) -> String {
        match &self.allowed {
            Some(it) => format!(
                "{} ({} until {}: {})",
                self.text, it.ticket, it.expires, it.reason
            ),
            None => self.text.clone(),
        }
    }
}

/// What stands against the cards' health. Every output leads with it.
pub(super) fn sickness(report: &Report) -> impl Iterator<Item = &Gap> {
    let gaps = report.items.iter().flat_map(Item::open_gaps);
    gaps.filter(|gap| gap.is_sickness)
}

/// The first words of a list of gaps that alone keep the report from an acceptance.
pub(super) fn verdict_on_gaps(report: &Report) -> Option<&'static str> {
    report.reasons_of(Weight::Scope).next()?;
    Some(match report.simulated {
        true => "On real cards this would be no acceptance",
        false => "This is no acceptance",
    })
}
