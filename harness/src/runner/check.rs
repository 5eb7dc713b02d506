//! Checks a program, and records that as an ordinary run.

use std::io;
use std::time::Instant;

use chrono::Utc;
use doca_hil_reports::{
    Attempt, CaseKey, Evidence, FORMAT, Plan, PlannedCase, Profile, RunDir, Verdict,
};

use super::{RunError, Setup, Supervisor, describe_environment, judge};
use crate::check::{self, Check, Judged, Scene};

const LAST_CALLS: usize = 12;
const FOLDER: &str = "evidence/app";

/// How a check was asked for, for its record.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Invocation {
    /// The arguments of `doca-hil check` that repeat it.
    pub arguments: Vec<String>,
    pub revision: String,
    pub rig_sha256: Option<String>,
}

/// `say` tells the user at once of a change to the program's set-up.
pub fn check_program(
    check: &Check,
    setup: &Setup,
    invocation: Invocation,
    run_dir: &RunDir,
    say: &dyn Fn(&str),
) -> Result<(), RunError> {
    let cannot = |error: io::Error| RunError::Target(error.to_string());
    let root = std::path::absolute(run_dir.path()).map_err(cannot)?;
    let (folder, setup_file) = (
        root.join(FOLDER),
        setup.write(&Supervisor::files_in(&root)).map_err(cannot)?,
    );
    fs_err::create_dir_all(&folder).map_err(cannot)?;
    let scene = Scene {
        check,
        setup,
        setup_file: &setup_file,
        folder: &folder,
        unattended: None,
        say,
    };
    let (started, clock) = (Utc::now(), Instant::now());
    let watched = check::watch(&scene).map_err(cannot)?;
    let mut duration_ms = clock.elapsed().as_millis() as u64;

    let trace = watched.calls.trace();
    fs_err::write(
        folder.join("trace.txt"),
        String::from_iter(trace.iter().map(|it| format!("{it}\n"))),
    )
    .map_err(cannot)?;
    let (mut cases, mut attempts) = (Vec::new(), Vec::new());
    for Judged {
        rule,
        outcome,
        notes,
    } in check::judge(&scene, &watched)
    {
        let key = CaseKey {
            id: rule.id(),
            device: None,
        };
        let mut evidence = Evidence {
            checks: 1,
            notes,
            ..Evidence::default()
        };
        let (verdict, finding) =
            judge::verdict(outcome, rule.standing, rule.standing, &mut evidence);
        if matches!(verdict, Verdict::Fail | Verdict::Deviation) {
            evidence.last_calls = trace[trace.len().saturating_sub(LAST_CALLS)..].into();
            evidence.files.push(format!("{FOLDER}/trace.txt"));
        }
        cases.push(PlannedCase {
            key: key.clone(),
            clause: rule.clause(),
        });
        // The program ran once, so the first result has all the time.
        let duration_ms = std::mem::take(&mut duration_ms);
        attempts.push(Attempt {
            key,
            started,
            duration_ms,
            verdict,
            finding,
            evidence,
        });
    }

    // The record is of the DOCA that the program loaded, and of no card: which one it used is not known.
    let mut used = setup.clone();
    used.platform.ports.clear();
    if let Some(loaded) = watched.calls.loaded.first() {
        used.platform.doca_version.clone_from(&loaded.version);
        used.platform.simulator = loaded.simulator.clone().or(used.platform.simulator);
        used.platform.libraries = watched.calls.libraries().into_iter().collect();
    }
    run_dir.write_plan(&Plan {
        format: FORMAT,
        run_id: setup.run_id.clone(),
        started,
        simulated: used.platform.is_simulated(),
        profile: Profile::default(),
        filters: Vec::new(),
        strict: check.strict,
        seed: 0,
        target_args: invocation.arguments,
        environment: describe_environment(&used, &invocation.revision, invocation.rig_sha256),
        expected: Default::default(),
        cases,
        untested: Vec::new(),
    })?;
    attempts
        .iter()
        .try_for_each(|it| run_dir.record_start(&it.key))?;
    Ok(run_dir.record_attempts(&attempts)?)
}
