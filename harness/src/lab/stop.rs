//! The ways in which a case ends early.

use std::fmt::Display;
use std::io;

use doca_hil_ffi::{Doca, LayoutError};
use doca_hil_reports::{Family, Finding, Layer, Symptom};
use serde::{Deserialize, Serialize};

use super::reproducer::Demand;

pub type Outcome<T = ()> = Result<T, Stop>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub(crate) cause: Cause,
    pub(crate) finding: Box<Finding>,
    /// How many DOCA calls had been made when the product was found wrong. Clean-up adds more.
    pub(crate) calls_made: Option<u64>,
    /// How bad it is, and in what unit.
    pub(crate) extent: Option<(f64, String)>,
    pub(crate) detail: Box<Detail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Detail {
    /// The finding's message before anything was put around it.
    signed: String,
    /// Its message stands for that part of the finding's.
    symptom: Symptom,
    /// What a reproducer must check.
    pub demand: Option<Demand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// The clause does not hold. Its standing decides the verdict.
    Broken,
    /// A legal call went wrong, which fails a case of any standing.
    Malfunction,
    Unsupported,
    Blocked,
    Inconclusive,
    /// The lab offers nothing that the clause is about.
    Untested,
}

const NEXT_STEP_FOR_A_BUG: &str =
    "rerun the case; if it repeats, `doca-hil bundle` packs the evidence for a vendor ticket";

pub(crate) const PROVIDE_LAYOUTS: &str =
    "provide this release's headers and a C compiler, or use a doca-hil that knows the release";

impl Stop {
    fn new(cause: Cause, message: impl Display) -> Self {
        let finding = Box::new(Finding {
            message: message.to_string(),
            ..Finding::default()
        });
        let detail = Box::new(Detail {
            signed: finding.message.clone(),
            symptom: Symptom::titled(&finding.message),
            demand: None,
        });
        Self {
            cause,
            detail,
            finding,
            calls_made: None,
            extent: None,
        }
    }

    /// The clause does not hold. The layer is the library's until [`Stop::at`] says otherwise.
    pub fn broken(message: impl Display) -> Self {
        let last_call = |doca: &Doca| Some(doca.trace_log().calls.last()?.sequence);
        let stop = Self {
            calls_made: crate::lab::worker::loaded_doca().and_then(last_call),
            ..Self::new(Cause::Broken, message)
        };
        stop.at(Layer::Library).next_step(NEXT_STEP_FOR_A_BUG)
    }

    /// The library did what no reading of its contract allows, whatever the clause's standing.
    pub fn malfunction(message: impl Display) -> Self {
        Self {
            cause: Cause::Malfunction,
            ..Self::broken(message)
        }
    }

    /// Only a `NOT_SUPPORTED` from a capability query, or a missing symbol, earns this.
    pub fn unsupported(reason: impl Display) -> Self {
        Self::new(Cause::Unsupported, reason)
    }

    /// The lab is in the way.
    pub fn blocked(layer: Layer, reason: impl Display, next_step: impl Display) -> Self {
        Self::new(Cause::Blocked, reason)
            .at(layer)
            .next_step(next_step)
    }

    /// The case ran and cannot tell.
    pub fn inconclusive(reason: impl Display) -> Self {
        Self::new(Cause::Inconclusive, reason)
    }

    /// The case found nothing to check. It is listed as not tested, and does not count for an acceptance.
    pub fn untested(reason: impl Display) -> Self {
        Self::new(Cause::Untested, reason)
    }

    /// Says how bad the failure is, so that a waiver can bound it.
    pub fn extent(mut self, value: f64, unit: impl Display) -> Self {
        self.extent = value.is_finite().then(|| (value, unit.to_string()));
        self
    }

    pub fn at(mut self, layer: Layer) -> Self {
        self.finding.layer = Some(layer);
        self
    }

    pub fn next_step(mut self, step: impl Display) -> Self {
        self.finding.next_step = Some(step.to_string());
        self
    }

    pub fn in_call(mut self, function: &str) -> Self {
        self.finding.call = Some(function.into());
        self
    }

    pub fn values(mut self, expected: impl Display, observed: impl Display) -> Self {
        self.finding.expected = Some(expected.to_string());
        self.finding.observed = Some(observed.to_string());
        self
    }

    /// Names what went wrong. Failures with one title are likely to have one cause.
    pub fn titled(mut self, title: impl Display) -> Self {
        self.detail.symptom.title = title.to_string();
        self
    }

    pub(crate) fn of_family(mut self, family: Family) -> Self {
        self.detail.symptom.family = Some(family);
        self
    }

    /// Gives the reports better words. The finding keeps its own, since waivers are signed with them.
    pub(crate) fn reworded(mut self, message: impl Display) -> Self {
        self.detail.symptom.message = Some(message.to_string());
        self
    }

    /// For a message that was completed after the stop was made.
    pub(crate) fn signed_anew(mut self) -> Self {
        self.detail.signed.clone_from(&self.finding.message);
        self.detail.symptom.title.clone_from(&self.finding.message);
        self
    }

    /// Adds a labelled example, such as what was sent.
    pub(crate) fn showing(mut self, label: &str, value: impl Display) -> Self {
        let values = &mut self.detail.symptom.values;
        values.push((label.into(), value.to_string()));
        self
    }

    pub(crate) fn demanding(mut self, demand: Option<Demand>) -> Self {
        self.detail.demand = demand;
        self
    }

    pub(crate) fn symptom(&self) -> Symptom {
        let Detail {
            signed, symptom, ..
        } = &*self.detail;
        let mut symptom = symptom.clone();
        let in_its_place = |plain: String| self.finding.message.replacen(signed, &plain, 1);
        symptom.message = symptom.message.map(in_its_place);
        symptom
    }

    /// Says which step or table row the case was at.
    pub fn during(mut self, step: impl Display) -> Self {
        self.finding.message = format!("{step}: {}", self.finding.message);
        self
    }

    /// Whether the product is at fault, as opposed to the lab or nobody.
    pub fn blames_product(&self) -> bool {
        matches!(self.cause, Cause::Broken | Cause::Malfunction)
    }

    pub fn is_unsupported(&self) -> bool {
        self.cause == Cause::Unsupported
    }

    /// Whether a call that should have worked told its caller that it had not.
    pub(crate) fn is_a_refusal(&self) -> bool {
        self.blames_product() && self.finding.expected.as_deref() == Some("DOCA_SUCCESS")
    }

    pub(crate) fn finds_nothing_to_check(&self) -> bool {
        matches!(self.cause, Cause::Unsupported | Cause::Untested)
    }

    pub fn finding(&self) -> &Finding {
        &self.finding
    }
}

/// The harness's own files and sockets are the lab's business, never DOCA's.
impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::blocked(
            Layer::Rig,
            format!("the harness could not use a file, socket or process: {error}"),
            "check free space, permissions and limits on this machine",
        )
    }
}

/// Nothing is decoded on a guess.
impl From<LayoutError> for Stop {
    fn from(error: LayoutError) -> Self {
        match error {
            LayoutError::Unwritten { .. } => {
                Self::malfunction(format!("a read succeeded, but {error}"))
            }
            _ => Self::blocked(Layer::Install, error, PROVIDE_LAYOUTS),
        }
    }
}
