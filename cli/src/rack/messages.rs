//! What the controller and a machine tell each other.

use std::collections::BTreeSet;

use doca_hil_reports::{Plan, Side};
use serde::{Deserialize, Serialize};

/// The files in a machine's folder that cross the connection.
pub const PROGRAM: &str = "doca-hil";
pub const REQUEST_ARCHIVE: &str = "request.tar.gz";
pub const FINDINGS: &str = "findings.json";
pub const RECORD_ARCHIVE: &str = "record.tar.gz";

/// Within the request's archive.
pub const REQUEST: &str = "request.json";
pub const RECORD: &str = "run";
pub const JOURNAL: &str = "journal.jsonl";

/// A login may print anything, so an answer is the last line that starts with this.
const MARK: &str = "doca-hil says ";

/// How long a run may take to put its card back, before it is killed.
pub const STOP_SECONDS: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Run,
    Doctor,
    Init,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub purpose: Purpose,
    /// Of `doca-hil run`.
    pub arguments: Vec<String>,
    /// If the controller does not ask for this long, the machine stops and gives its cards back.
    pub silence_seconds: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Stage {
    /// Take the leases
    Hold,
    /// Wait for the machine's turn
    Wait,
    Run,
    /// End the run if it still goes, and pack its record
    Pack,
    /// Keep the leases for the other sides
    Keep,
}

#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub doctor: String,
    /// `doctor` found nothing that would block a run.
    pub is_healthy: bool,
    /// Or why there is none.
    pub plan: Result<Plan, String>,
    pub wiring: Wiring,
    /// What `init` printed, and its warnings.
    pub rig: Option<(String, String)>,
}

/// All that decides which machines may run at once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wiring {
    pub side: Side,
    pub simulated: bool,
    /// One for each card.
    pub serials: Vec<Option<String>>,
    /// In lower case.
    pub names: BTreeSet<String>,
    pub addresses: BTreeSet<String>,
    pub peers: Vec<Peer>,
}

/// The far end of a port's cable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Peer {
    /// The words of the commands that reach it, in lower case.
    pub words: BTreeSet<String>,
    pub address: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Taking,
    /// With the reason for each card that another run did not give up.
    Holding {
        refused: Vec<String>,
    },
    Running {
        done: usize,
        planned: usize,
        failed: usize,
    },
    Ended {
        trouble: Option<String>,
    },
    Packed,
}

impl Answer {
    pub fn line(&self) -> serde_json::Result<String> {
        Ok(format!("\n{MARK}{}", serde_json::to_string(self)?))
    }

    pub fn find_in(output: &str) -> Option<Self> {
        serde_json::from_str(
            output
                .lines()
                .rev()
                .find_map(|line| line.strip_prefix(MARK))?,
        )
        .ok()
    }
}
