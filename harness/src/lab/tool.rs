//! Finds and runs the programs that the install or the machine supplies.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) use doca_hil_ffi::tool::DEADLINE;
use doca_hil_ffi::tool::{self, Ran};

use crate::lab::os;

/// How `env`, `timeout` and shells say that there is no such program.
pub(crate) const NOT_FOUND: i32 = 127;
const LAST_LINES: usize = 4;

pub(crate) fn on_path(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    which::which(program).ok()
}

pub(crate) fn in_folders(
    folders: impl IntoIterator<Item = PathBuf>,
    program: &str,
) -> Option<PathBuf> {
    let mut files = folders.into_iter().map(|folder| folder.join(program));
    files.find_map(|file| which::which(file).ok())
}

/// What a program printed, if it succeeded. Otherwise the error quotes its complaint.
pub(crate) fn output_of(command: &mut Command) -> io::Result<String> {
    output(run(command)?)
}

pub(crate) fn output(ran: Ran) -> io::Result<String> {
    let problem = match (ran.status, ran.stderr.trim()) {
        (status, _) if status.success() => return Ok(ran.stdout),
        (status, "") => format!("it ended with {status}"),
        (status, complaint) => format!("it ended with {status}; {}", gist(complaint)),
    };
    Err(io::Error::other(problem))
}

/// The lines that may say what went wrong. A usage text follows the error, and a login banner precedes it.
pub(crate) fn gist(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
    let error = lines
        .iter()
        .position(|line| line.to_lowercase().contains("error"));
    let is_kept =
        |index: usize| index < 2 || Some(index) == error || index + LAST_LINES >= lines.len();
    let kept = (0..lines.len()).filter(|index| is_kept(*index));
    match Vec::from_iter(kept.map(|index| format!("{:.300}", lines[index]))) {
        kept if kept.is_empty() => "it printed nothing".into(),
        kept => kept.join("; "),
    }
}

/// The first JSON object that begins a line, whatever warnings stand around it.
pub(crate) fn json_in(text: &str) -> Option<serde_json::Value> {
    let after_a_line = text.match_indices("\n{").map(|(at, _)| &text[at + 1..]);
    let starts = text.starts_with('{').then_some(text).into_iter();
    // Each try may read to the end, so their number is bounded.
    starts.chain(after_a_line).take(16).find_map(|rest| {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        values.next()?.ok()
    })
}

/// Running too long is an error of the kind `TimedOut`.
pub(crate) fn run(command: &mut Command) -> io::Result<Ran> {
    tool::run(os::dies_with_parent(command))
}

pub(crate) fn read(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&tool::read(path)?).into_owned())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(8, "sh: ethtool: not found", 0)]
    #[case(0, "iperf3: parameter error - test duration too long", 90)]
    #[case(8, "iperf3: parameter error - test duration too long", 90)]
    fn the_error_is_quoted_wherever_it_stands(
        #[case] banner: usize,
        #[case] error: &str,
        #[case] usage: usize,
    ) {
        let (banner, usage) = ("Authorised use only\n".repeat(banner), "\n-x".repeat(usage));
        let quoted = gist(&format!("{banner}{error}{usage}"));
        assert!(quoted.contains(error) && quoted.len() < 200, "{quoted}");
    }
}
