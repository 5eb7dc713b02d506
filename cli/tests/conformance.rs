//! Shows nextest each conformance case as a test. The binary plans, supervises and records them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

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
    // Before 0.9.138, nextest gives its run's id to the tests but not to the listing.
    let of_process = nextest_process().map(|id| parent.join(format!("{id:016x}")));
    match (of_process, env::var_os("NEXTEST_RUN_ID")) {
        (Some(listed), Some(_)) if listed.exists() => listed,
        (_, Some(id)) => parent.join(id),
        (Some(of_process), None) => of_process,
        (None, None) => parent.join(format!("{:016x}", fastrand::u64(..))),
    }
}

/// Tells the nextest that started this program from any other, on any machine.
fn nextest_process() -> Option<u64> {
    const START_TIME_AFTER_NAME: usize = 19;
    env::var_os("NEXTEST")?;
    let process = std::os::unix::process::parent_id();
    let status = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = status.rsplit_once(')')?.1.split_whitespace();
    let started = fields.nth(START_TIME_AFTER_NAME)?;
    let boot = fs::read("/proc/sys/kernel/random/boot_id").ok()?;
    let container = fs::read_link("/proc/self/ns/pid").ok();
    let mut hasher = DefaultHasher::new();
    (boot, container, process, started).hash(&mut hasher);
    Some(hasher.finish())
}

fn doca_hil(run_dir: &Path) -> Command {
    let emulator = env::var("DOCA_HIL_EMULATOR").unwrap_or_default();
    // The binary reports a malformed value.
    let emulator = shlex::split(&emulator).unwrap_or_default();
    let mut words: Vec<PathBuf> = emulator.into_iter().map(PathBuf::from).collect();
    words.push(profile_dir().join("doca-hil"));
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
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
