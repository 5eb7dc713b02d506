//! Starts a worker, and sees it end within its deadline.

use std::env;
use std::ffi::OsString;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use doca_hil_ffi::TraceLog;
use doca_hil_receivers::scratch;
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::{Account, Job, Task, WorkDir, appending};
use crate::lab::{Setup, interrupt};

const TICK: Duration = Duration::from_millis(100);
/// A process that is stuck in a driver ignores even SIGKILL, and must not stop the run.
const DYING_TIME: Duration = Duration::from_secs(5);
/// For a worker that is asked to end. CI systems and nextest kill a job about 10 s after they ask.
const LEAVING_TIME: Duration = Duration::from_secs(5);
/// Inherited values would send a case's records to the lab's own collectors.
pub(crate) const EXPORTER_VARIABLES: [&str; 4] = ["CLX_", "PROMETHEUS_", "FLUENT_BIT_", "OTEL_"];

pub(crate) const COLLECTX_LOG_LEVEL: &str = "CLX_API_LOG_LEVEL";

/// The arguments that start this program again, behind `DOCA_HIL_EMULATOR` if that is set.
pub fn own_command() -> io::Result<Vec<OsString>> {
    let emulator = env::var("DOCA_HIL_EMULATOR").unwrap_or_default();
    let words = shlex::split(&emulator)
        .ok_or_else(|| io::Error::other("DOCA_HIL_EMULATOR has an unclosed quote"))?;
    let mut command: Vec<OsString> = words.into_iter().map(OsString::from).collect();
    command.push(env::current_exe()?.into());
    Ok(command)
}

pub(crate) struct Worker {
    child: Child,
    /// Disconnects when the process has ended. It stays unreaped, so its id is still ours to kill.
    alive: Receiver<()>,
    leads_group: bool,
    reaped: bool,
    full_folder: Option<PathBuf>,
    dir: WorkDir,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
    /// One call was in flight for this long.
    Hung(Duration),
    /// The deadline passed while calls were still returning.
    OutOfTime(Duration),
    Interrupted,
}

pub(crate) struct Ended {
    pub exit: Exit,
    pub account: Account,
    pub trace: Option<TraceLog>,
    /// A folder for the receivers' files that was full at some time.
    pub full_folder: Option<PathBuf>,
    pub dir: WorkDir,
}

impl Worker {
    pub fn start(setup: &Setup, job: Job) -> io::Result<Self> {
        // A helper stays in the group of its case, and so ends with it.
        let leads_group = !super::state::is_worker();
        let own = own_command()?;
        let output = appending(&job.dir.output())?;
        let mut command = Command::new(&own[0]);
        command
            .args(&own[1..])
            .args(["worker", &std::process::id().to_string()])
            .arg(serde_json::to_string(&job)?)
            .stdin(match job.task {
                Task::Case(..) | Task::Helper(..) => Stdio::piped(),
                _ => Stdio::null(),
            })
            .stdout(output.try_clone()?)
            .stderr(output);
        if leads_group {
            command.process_group(0);
            set_environment(&mut command, setup)?;
        }
        let child = command.spawn()?;
        let pid = Pid::from_child(&child);
        let (sender, alive) = mpsc::channel();
        std::thread::Builder::new().spawn(move || {
            let ended = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
            let _ = rustix::io::retry_on_intr(|| waitid(WaitId::Pid(pid), ended));
            drop(sender);
        })?;
        Ok(Self {
            child,
            alive,
            leads_group,
            reaped: false,
            full_folder: None,
            dir: job.dir,
        })
    }

    pub fn dir(&self) -> &WorkDir {
        &self.dir
    }

    pub fn has_ended(&self) -> bool {
        self.ends_within(Duration::ZERO)
    }

    fn ends_within(&self, time: Duration) -> bool {
        self.alive.recv_timeout(time) == Err(RecvTimeoutError::Disconnected)
    }

    pub fn finish(self, limit: Duration) -> io::Result<Ended> {
        self.finish_unless(limit, &mut interrupt::requested)
    }

    /// As [`Self::finish`], and calls `when_overdue` once the worker says that its records are.
    pub fn finish_smoke(self, limit: Duration, when_overdue: impl FnOnce()) -> io::Result<Ended> {
        let (dir, mut when_overdue) = (self.dir.clone(), Some(when_overdue));
        self.finish_unless(limit, &mut || {
            if let Some(tell) = when_overdue.take_if(|_| dir.account().is_overdue) {
                tell();
            }
            interrupt::requested()
        })
    }

    /// For clean-up, which an interruption must not cut short.
    pub fn finish_regardless(self, limit: Duration) -> io::Result<Ended> {
        self.finish_unless(limit, &mut || false)
    }

    fn finish_unless(
        mut self,
        limit: Duration,
        interrupted: &mut dyn FnMut() -> bool,
    ) -> io::Result<Ended> {
        drop(self.child.stdin.take());
        let cut_short = self.watch(limit, interrupted);
        if matches!(cut_short, Some(Exit::Interrupted | Exit::OutOfTime(_))) {
            self.ask_to_end();
        }
        let exit = match (self.stop()?, cut_short) {
            (_, Some(reason)) => reason,
            (Some(exit), None) => exit,
            (None, None) => Exit::OutOfTime(limit),
        };
        Ok(Ended {
            exit,
            account: self.dir.account(),
            trace: TraceLog::read(self.dir.trace_ring()).ok(),
            full_folder: self.full_folder.take().or_else(scratch::full_parent),
            dir: self.dir.clone(),
        })
    }

    /// Waits for the end, or gives the reason to force it.
    ///
    /// Only a call that has been in flight for half of `limit` counts as hung. One that merely
    /// happens to be running at the deadline gets that long to return.
    fn watch(&mut self, limit: Duration, interrupted: &mut dyn FnMut() -> bool) -> Option<Exit> {
        let started = Instant::now();
        let mut in_flight = None;
        let mut since = started;
        let mut deadline = limit;
        while !self.ends_within(TICK) {
            if interrupted() {
                return Some(Exit::Interrupted);
            }
            self.dir.bound_logs();
            // Not only at the end: a case that filled one frees it as it leaves.
            self.full_folder = self.full_folder.take().or_else(scratch::full_parent);
            let now_in_flight = TraceLog::peek(self.dir.trace_ring()).ok().flatten();
            let moved_on = now_in_flight != in_flight;
            if moved_on {
                (in_flight, since) = (now_in_flight, Instant::now());
            }
            if in_flight.is_some() && since.elapsed() >= limit {
                return Some(Exit::Hung(since.elapsed()));
            }
            if started.elapsed() >= deadline {
                deadline = limit.saturating_add(self.dir.account().more_time);
            }
            if started.elapsed() < deadline {
                continue;
            }
            if in_flight.is_none() || moved_on {
                return Some(Exit::OutOfTime(deadline));
            }
            if since.elapsed() >= limit / 2 {
                return Some(Exit::Hung(since.elapsed()));
            }
        }
        None
    }

    /// Lets the worker give back what it holds: a card may not notice that an owner has died.
    fn ask_to_end(&mut self) {
        let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
        drop(self.child.stdin.take());
        self.ends_within(LEAVING_TIME);
    }

    /// Kills whatever is left of the worker and its children.
    fn stop(&mut self) -> io::Result<Option<Exit>> {
        self.reaped = true;
        if self.leads_group {
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        if !self.ends_within(DYING_TIME) {
            return Ok(None);
        }
        let status = self.child.wait()?;
        let signal = status.signal().map(Exit::Signal);
        Ok(signal.or(status.code().map(Exit::Code)))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.reaped {
            return;
        }
        if interrupt::requested() {
            self.ask_to_end();
        }
        let _ = self.stop();
    }
}

fn set_environment(command: &mut Command, setup: &Setup) -> io::Result<()> {
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if EXPORTER_VARIABLES
            .iter()
            .any(|start| text.starts_with(start))
        {
            command.env_remove(&name);
        }
    }
    let target = &setup.options.target;
    command
        .envs(target.variables.iter().cloned())
        .env(COLLECTX_LOG_LEVEL, "7")
        // A proxy would stand between the library and our loopback listeners.
        .env("no_proxy", "*")
        .env("NO_PROXY", "*");
    if !target.linked {
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let inherited = env::split_paths(&inherited).filter(|dir| !dir.as_os_str().is_empty());
        let dirs = target
            .install
            .library_search_path()
            .into_iter()
            .chain(inherited);
        command.env(
            "LD_LIBRARY_PATH",
            env::join_paths(dirs).map_err(io::Error::other)?,
        );
    }
    Ok(())
}
