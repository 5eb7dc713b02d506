//! The simulator's stand-in for DTS, as a child process.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::runtime::{block_on, poll};
use crate::{Error, ErrorKind, Result};

const READY_DEADLINE: Duration = Duration::from_secs(60);

/// Killed on drop.
pub(super) struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    /// Runs `COMMAND STEP --root ROOT`.
    pub(super) fn spawn(
        command: &[OsString],
        step: &str,
        root: &Path,
        env: &[(String, String)],
        has_own_group: bool,
    ) -> Result<Self> {
        let log = root.join(format!("log/{step}.out"));
        let cannot =
            |why: String| broken(format!("cannot run the stand-in DTS {command:?}: {why}"));
        let (program, args) = command
            .split_first()
            .ok_or_else(|| cannot("no program".into()))?;
        let output = File::create(&log).map_err(|error| cannot(error.to_string()))?;
        let mut command = Command::new(program);
        command.args(args).args([step, "--root"]).arg(root);
        if has_own_group {
            command.process_group(0);
        }
        // The case's exporter variables and faults are meant for the library, not for the service.
        for (name, _) in std::env::vars_os() {
            if ["CLX_", "PROMETHEUS_", "DOCA_SIM_FAULTS"]
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command
            .envs(env.iter().cloned())
            .env("DOCA_HIL_DIES_WITH", std::process::id().to_string())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(output);
        // The stand-in dies with the thread that spawned it, and the runtime's lasts as long as we do.
        let spawned = block_on(async { tokio::spawn(async move { command.spawn() }).await })?;
        let child = spawned.unwrap_or_else(|error| Err(error.into()));
        Ok(Self {
            child: child.map_err(|error| cannot(error.to_string()))?,
            log,
        })
    }

    pub(super) fn finish(mut self) -> Result<()> {
        match poll(READY_DEADLINE, || Ok(self.child.try_wait().ok().flatten()))? {
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(self.failed(&format!("ended with {status}"))),
            None => Err(self.failed(&format!("did not end in {READY_DEADLINE:?}"))),
        }
    }

    pub(super) fn wait_until(&mut self, mut ready: impl FnMut() -> Result<bool>) -> Result<()> {
        poll(READY_DEADLINE, || {
            if ready()? {
                Ok(Some(()))
            } else {
                self.check_running().map(|()| None)
            }
        })?
        .ok_or_else(|| self.failed(&format!("was not ready in {READY_DEADLINE:?}")))
    }

    pub(super) fn check_running(&mut self) -> Result<()> {
        match self.child.try_wait() {
            Ok(Some(status)) => Err(self.failed(&format!("ended with {status}"))),
            _ => Ok(()),
        }
    }

    pub(super) fn set_paused(&mut self, paused: bool) -> Result<()> {
        // Once it has been reaped, its id may be another process's.
        self.check_running()?;
        let signal = if paused { Signal::STOP } else { Signal::CONT };
        kill_process(Pid::from_child(&self.child), signal)
            .map_err(|error| self.failed(&format!("took no signal ({error})")))?;
        let status = format!("/proc/{}/status", self.child.id());
        self.wait_until(|| {
            Ok(fs::read_to_string(&status).is_ok_and(|text| text.contains("(stopped)") == paused))
        })
    }

    fn failed(&self, what: &str) -> Error {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        broken(format!(
            "the stand-in DTS {what}; it said {:?}",
            format!("{:.2000}", log.trim())
        ))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn broken(cause: String) -> Error {
    Error::new(
        ErrorKind::Broken,
        cause,
        "check that doca-hil is installed whole, and that TMPDIR has free space",
    )
}
