//! A generator or a stimulus, which ends when we say so, when we die, and when the connection to it breaks.
//!
//! No signal of ours reaches a peer, so a small script runs beside the command and watches its input.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::tool;
use super::worker::{appending, log};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// Longer than the script waits before it kills.
const STOPPING: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(1);

/// `timeout` leads a process group, and passes a signal on to all of it. Where no first line
/// comes, the `via` passes no input, and only the time limit holds.
const SCRIPT: &str = concat!(
    r#"exec 3<&0; timeout -k 2 "$@" </dev/null 3<&- & job=$!; "#,
    r#"{ read -r line || exit; "#,
    r#"while [ "$(timeout --foreground 10 head -n 1)" ]; do :; done; "#,
    r#"kill "$job"; } <&3 >/dev/null 2>&1 & guard=$!; "#,
    r#"wait "$job"; status=$?; "#,
    r#"kill "$guard" 2>/dev/null; kill -s KILL -- "-$job" 2>/dev/null; exit "$status""#,
);

/// The words that go before a command.
pub(super) fn prefix(seconds: u64) -> Vec<String> {
    let words = ["sh", "-c", SCRIPT, "doca-hil", &seconds.to_string()];
    words.map(String::from).to_vec()
}

/// Dropping it ends the command, with all that it started.
pub(crate) struct Guarded {
    /// The command as its user knows it.
    name: String,
    child: Child,
    /// The input stays open as long as this does.
    heartbeat: Option<(Sender<()>, JoinHandle<()>)>,
    log: PathBuf,
    pub started: Instant,
}

impl Guarded {
    /// `command` must end with its input, as one does that begins with the [`prefix`].
    pub fn start(mut command: Command, name: String, log: &Path) -> io::Result<Self> {
        let output = appending(log)?;
        // In our group, the script would be killed with us, and leave its command running.
        command.process_group(0);
        let (own_end, mut input) = io::pipe()?;
        // At once, so that the script is on guard even if we die in the next moment.
        input.write_all(b".\n")?;
        command.stdin(own_end.try_clone()?);
        let child = command.stdout(output.try_clone()?).stderr(output).spawn()?;
        let (heartbeat, alive) = mpsc::channel();
        // Where nothing reads it, the pipe fills after some hours.
        fcntl_setfl(&input, OFlags::NONBLOCK)?;
        let beating = std::thread::Builder::new().spawn(move || {
            // A write with no reader left would end a worker with SIGPIPE.
            let _reader = own_end;
            while alive.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = input.write_all(b".\n");
            }
        })?;
        Ok(Self {
            name,
            child,
            heartbeat: Some((heartbeat, beating)),
            log: log.into(),
            started: Instant::now(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok()?
    }

    /// Why it has ended, if it has and should not have. With `--json`, iperf3 exits 0 on an error.
    pub fn failure(&mut self) -> Option<String> {
        let status = self.status()?;
        let report = self.report().unwrap_or_default();
        let error = report["error"].as_str();
        if status.success() && error.is_none() {
            return None;
        }
        let said = tool::gist(error.unwrap_or(&self.output()));
        Some(match status.code() {
            Some(126 | tool::NOT_FOUND) => format!("cannot start `{}`: {said}", self.name),
            _ => format!("`{}` ended with {status}: {said}", self.name),
        })
    }

    fn output(&self) -> String {
        log::read(&self.log).unwrap_or_default()
    }

    /// What it has printed as JSON.
    pub fn report(&self) -> Option<Value> {
        tool::json_in(&self.output())
    }

    /// Returns at once, so that several can end together.
    pub fn ask_to_stop(&mut self) {
        if let Some((heartbeat, beating)) = self.heartbeat.take() {
            drop(heartbeat);
            // Its descriptors would otherwise linger, and blur a count of the library's.
            let _ = beating.join();
        }
    }

    pub fn stop(&mut self) {
        self.ask_to_stop();
        let asked = Instant::now();
        while self.status().is_none() && asked.elapsed() < STOPPING {
            std::thread::sleep(POLL);
        }
        if self.status().is_none() {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            let _ = self.child.wait();
        }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use rstest::rstest;

    use super::*;

    fn start(script: &str, dir: &Path) -> Guarded {
        let words = prefix(60);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(["sh", "-c", script]);
        command.current_dir(dir);
        Guarded::start(command, "it".into(), &dir.join("log")).unwrap()
    }

    #[rstest]
    #[case::a_child("flock held sh -c 'echo >ready; sleep 60' & wait")]
    #[case::one_that_ignores_signals("trap '' TERM; flock held sh -c 'echo >ready; sleep 60'")]
    fn all_that_it_started_ends_with_it(#[case] script: &str) {
        let dir = tempfile::tempdir().unwrap();
        let mut guarded = start(script, dir.path());
        while !dir.path().join("ready").exists() {
            assert_eq!(guarded.status(), None, "{}", guarded.output());
            std::thread::sleep(POLL);
        }
        let held = File::open(dir.path().join("held")).unwrap();
        assert!(held.try_lock().is_err());
        drop(guarded);
        let mut tries = (0..5000).inspect(|_| std::thread::sleep(POLL));
        assert!(tries.any(|_| held.try_lock().is_ok()));
    }

    #[rstest]
    #[case("true", None)]
    #[case(
        "echo no route >&2; exit 3",
        Some("`it` ended with exit status: 3: no route")
    )]
    #[case(
        r#"echo 'warning: {odd}' >&2; printf '{\n"error": "refused"\n}\n'"#,
        Some("`it` ended with exit status: 0: refused")
    )]
    fn a_failure_is_quoted(#[case] script: &str, #[case] expected: Option<&str>) {
        let dir = tempfile::tempdir().unwrap();
        let mut guarded = start(script, dir.path());
        while guarded.status().is_none() {
            std::thread::sleep(POLL);
        }
        assert_eq!(guarded.failure().as_deref(), expected);
    }
}
