//! Judges a run as it was asked to be judged, whichever process comes to do so.

use std::io;
use std::path::PathBuf;

use doca_hil_harness::runner::Supervisor;
use doca_hil_reports::{Policy, Record, RecordError, Report, RunDir};

fn marker(run_dir: &RunDir) -> PathBuf {
    Supervisor::files_in(run_dir.path()).join("require-acceptance")
}

/// It then holds for `--resume` and for each of nextest's processes too.
pub fn require_acceptance(run_dir: &RunDir) -> io::Result<()> {
    fs_err::write(marker(run_dir), "")
}

pub fn judge(run_dir: &RunDir) -> Result<Report, RecordError> {
    let report = Report::new(vec![run_dir.load()?], &Policy::default())?;
    Ok(report.requiring_acceptance(marker(run_dir).exists()))
}

/// What stands against the run even if every case that is left passes.
pub fn forecast(run_dir: &RunDir) -> Result<Report, RecordError> {
    let report = Report::forecast(Record::of(run_dir.load()?)?, &Policy::default())?;
    Ok(report.requiring_acceptance(marker(run_dir).exists()))
}

/// Nothing if the forecast's exit code is 0.
pub fn warning(forecast: &Report) -> Option<String> {
    const MOST: usize = 12;
    let (code, objections) = (forecast.exit_code(), forecast.objections());
    let mut text = format!("Even if every case passes, the exit code will be {code}:");
    text.extend(
        objections
            .iter()
            .take(MOST)
            .map(|line| format!("\n  {line}")),
    );
    if objections.len() > MOST {
        text += &format!("\n  … and {} more", objections.len() - MOST);
    }
    (code != 0).then_some(text)
}
