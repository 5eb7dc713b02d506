//! Why a record, a policy or a set of runs cannot be used. Each message names the cause and the remedy.

use std::io;
use std::path::{Path, PathBuf};

use crate::abridged;

/// A parser quotes the line at fault, and a line may fill its file.
const LONGEST_PROBLEM: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("cannot read {path}: {cause}; check the path and its permissions")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}; {}", write_remedy(.cause))]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error(
        "{0} already holds a run; choose another folder with --out, or finish that run with --resume"
    )]
    HoldsRun(PathBuf),
    #[error(
        "{0} is in the way and would be overwritten; move it, or choose another place with --out"
    )]
    InTheWay(PathBuf),
    #[error(
        "{0} is not a run directory: it has no plan.json; name the folder that `doca-hil run` wrote"
    )]
    NotARun(PathBuf),
    #[error("{path} is larger than the limit of {limit_mib} MiB; check that it is the right file")]
    TooLarge { path: PathBuf, limit_mib: u64 },
    #[error(
        "{path} has format {found}, and this build reads up to format {known}; use a newer doca-hil"
    )]
    NewerFormat {
        path: PathBuf,
        found: u64,
        known: u32,
    },
    #[error("{path}: {problem}")]
    Malformed { path: PathBuf, problem: String },
    /// Each input is sound, but what was asked of them is not.
    #[error("{0}")]
    Refused(String),
}

impl RecordError {
    pub(crate) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unreadable {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unwritable {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn malformed(path: &Path, problem: impl Into<String>) -> Self {
        Self::Malformed {
            path: path.into(),
            problem: abridged(&problem.into(), LONGEST_PROBLEM).into(),
        }
    }

    pub(crate) fn check_format(path: &Path, found: u64, known: u32) -> Result<(), Self> {
        if found > u64::from(known) {
            return Err(Self::NewerFormat {
                path: path.into(),
                found,
                known,
            });
        }
        Ok(())
    }
}

fn write_remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "free some space on that disk; what was recorded before is kept"
        }
        _ => "choose a folder that you can write to",
    }
}
