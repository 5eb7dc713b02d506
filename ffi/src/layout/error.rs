//! Why a struct cannot be decoded.

use std::path::PathBuf;

use super::Origin;

const CAPTURE_ADVICE: &str = "Install this release's headers and a C compiler, or bring a layout capture from a machine that has both";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    #[error("the DOCA install has no headers. Install its development packages")]
    NoHeaders,

    #[error("cannot run the C compiler `{compiler}`: {problem}. Install one, or name it in CC")]
    NoCompiler { compiler: String, problem: String },

    #[error("cannot read the headers in {}: {problem}", .folder.display())]
    Probe { folder: PathBuf, problem: String },

    #[error("cannot use the layout capture {}: {problem}. Capture it again with this version of doca-hil", .path.display())]
    BadCapture { path: PathBuf, problem: String },

    #[error("cannot write the layout capture {}: {problem}", .path.display())]
    Unsaved { path: PathBuf, problem: String },

    #[error("no struct layouts are known for DOCA {runtime_version} but those that all known releases share{}. {CAPTURE_ADVICE}", stale(.passed_over))]
    UnknownRelease {
        runtime_version: String,
        passed_over: Vec<String>,
    },

    #[error("{record} is not in {origin}{}", advice(.origin))]
    NoRecord { record: String, origin: Origin },

    #[error("{name} is not in {origin}{}", advice(.origin))]
    NoEnumerator { name: String, origin: Origin },

    #[error("the layout of {record} for this release has no field {path}")]
    NoField { record: String, path: String },

    #[error("in this release, {path} of {record} {problem}")]
    Unsuitable {
        record: String,
        path: String,
        problem: String,
    },

    /// The one error that is the library's doing.
    #[error("it left {path} of {record} unwritten")]
    Unwritten { record: String, path: String },
}

fn stale(passed_over: &[String]) -> String {
    passed_over
        .iter()
        .map(|candidate| format!("; passed over {candidate}, of another version"))
        .collect()
}

fn advice(origin: &Origin) -> String {
    match origin {
        Origin::BuiltIn => format!(". {CAPTURE_ADVICE}"),
        _ => String::new(),
    }
}
