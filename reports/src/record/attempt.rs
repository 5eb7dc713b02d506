//! What one execution of a case found.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{CaseKey, Layer, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    #[serde(flatten)]
    pub key: CaseKey,
    pub started: DateTime<Utc>,
    pub duration_ms: u64,
    pub verdict: Verdict,
    /// The reason for any verdict but `pass`.
    pub finding: Option<Finding>,
    #[serde(default)]
    pub evidence: Evidence,
}

/// Format 1 has no word for it, so such an attempt is stored as `inconclusive` with this prefix.
const NOT_TESTED: &str = "not tested: ";

impl Attempt {
    /// Why the case found nothing to check, if that is how it ended.
    pub fn untested_because(&self) -> Option<&str> {
        let finding = self.finding.as_ref();
        let finding = finding.filter(|_| self.verdict == Verdict::Inconclusive)?;
        finding.message.strip_prefix(NOT_TESTED)
    }

    /// How bad the failure is, and in what unit: as the case measured it, or else how far a number is off.
    pub(crate) fn extent(&self) -> Option<(f64, &str)> {
        let mut measurements = self.evidence.measurements.iter();
        if let Some(extent) = measurements.rfind(|it| it.name == Measurement::EXTENT) {
            return Some((extent.value, &extent.unit));
        }
        let finding = self.finding.as_ref()?;
        let number = |text: &Option<String>| text.as_ref()?.parse::<i128>().ok();
        let off = number(&finding.expected)?.abs_diff(number(&finding.observed)?);
        Some((off as f64, "off the expected number"))
    }
}

impl Evidence {
    /// The measurements, without the extent of a failure that is stored among them.
    pub(crate) fn figures(&self) -> impl Iterator<Item = &Measurement> {
        let all = self.measurements.iter();
        all.filter(|it| it.name != Measurement::EXTENT)
    }
}

impl Finding {
    /// With the verdict `inconclusive`, it moves a case to the list of those not tested.
    pub fn untested(reason: &str) -> Self {
        Self {
            message: format!("{NOT_TESTED}{reason}"),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub message: String,
    pub layer: Option<Layer>,
    /// The DOCA function concerned.
    pub call: Option<String>,
    pub expected: Option<String>,
    pub observed: Option<String>,
    pub next_step: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// How many expectations were evaluated.
    pub checks: u64,
    /// Behaviour that is the same in every run of one platform. The snapshot holds it.
    pub observations: BTreeMap<String, String>,
    /// Capability answers: `yes`, `no` or a limit. The snapshot holds them.
    pub capabilities: BTreeMap<String, String>,
    /// Counters that had no stimulus, so nothing is known of them.
    pub unexercised: Vec<String>,
    /// Text that may differ between runs, such as the arithmetic of a tolerance.
    pub notes: Vec<String>,
    pub measurements: Vec<Measurement>,
    pub plots: Vec<Plot>,
    /// The version or image digest of each receiver that the case used.
    pub receivers: BTreeMap<String, String>,
    pub last_calls: Vec<String>,
    /// Traces, logs and raw data, relative to the run directory.
    pub files: Vec<String>,
}

impl Evidence {
    /// The note of a case that saw its domain's counters move.
    pub const COUNTERS_MOVED: &str = "the counters moved";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub name: String,
    pub value: f64,
    pub unit: String,
    /// The spread within the run, in the same unit. A smaller change means nothing.
    pub noise: f64,
}

impl Measurement {
    /// The name of the best figure that the harness itself would allow.
    pub const CEILING: &str = "harness ceiling";
    /// How bad a failure is. A waiver can bound it.
    pub const EXTENT: &str = "extent of the failure";
    /// How many seconds a soak lasted.
    pub const SOAK: &str = "length of the soak";
    /// The median time of a read on an idle port, in microseconds.
    pub const READ_LATENCY: &str = "read latency p50";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub title: String,
    pub kind: PlotKind,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PlotKind {
    Line,
    /// Each point is a bucket's upper bound and its count.
    Histogram,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}
