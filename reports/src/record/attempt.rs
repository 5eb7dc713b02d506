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
