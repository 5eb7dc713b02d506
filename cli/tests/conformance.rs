//! Shows nextest each conformance case as a test. The binary plans, supervises and records them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let run_dir = run_dir();
    let trials = match &arguments.filter {
        // nextest has listed the run already, and now asks for one case.
        Some(name) if arguments.exact && !arguments.list && run_dir.exists() => {
            vec![trial(&run_dir, name)]
        }
        _ => match list(&run_dir) {
            Some(trials) => trials,
            None => return ExitCode::from(2),
        },
    };
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// Looks beside this program, which also holds where an archive was unpacked.
fn profile_dir() -> PathBuf {
    let own_path = env::current_exe().expect("this program has a path");
    own_path
        .ancestors()
        .nth(2)
        .expect("it lies in deps/")
        .into()
}

fn run_dir() -> PathBuf {
    let parent = env::var_os("DOCA_HIL_OUT").filter(|out| !out.is_empty());
    let parent = parent.map_or_else(|| profile_dir().with_file_name("doca-hil"), PathBuf::from);
    let own_id = || format!("{:016x}", fastrand::u64(..));
    parent.join(env::var("NEXTEST_RUN_ID").unwrap_or_else(|_| own_id()))
}

fn doca_hil(run_dir: &Path) -> Command {
    let mut command = Command::new(profile_dir().join("doca-hil"));
    command
        .arg("nextest")
        .arg(run_dir)
        .arg(std::process::id().to_string());
    // Cargo starts a test in its package's folder, but users give paths from where they stand.
    if let Some(started_in) = env::var_os("PWD").filter(|dir| Path::new(dir).is_dir()) {
        command.current_dir(started_in);
    }
    command
}

fn list(run_dir: &Path) -> Option<Vec<Trial>> {
    let output = doca_hil(run_dir).stderr(Stdio::inherit()).output();
    let output = output
        .inspect_err(|error| eprintln!("cannot start doca-hil: {error}"))
        .ok()?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let trials = listing.lines().filter_map(|line| line.split_once(' '));
    let trials =
        trials.map(|(action, name)| trial(run_dir, name).with_ignored_flag(action == "ignore"));
    output.status.success().then(|| trials.collect())
}

fn trial(run_dir: &Path, name: &str) -> Trial {
    let mut command = doca_hil(run_dir);
    command.arg(name);
    Trial::test(name, move || {
        let output = command.output()?;
        let text = [output.stdout, output.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        if output.status.success() {
            print!("{text}");
            Ok(())
        } else {
            Err(Failed::from(text))
        }
    })
}
