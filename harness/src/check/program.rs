//! Starts the program under the watcher, and sees it and its children end.

use std::ffi::{OsStr, OsString};
use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, io};

use doca_hil_watch::channel::{self, Listener};
use fs_err as fs;
use memchr::memmem;
use rustix::fs::StatVfsMountFlags;
use rustix::process::{Pid, Signal, getpgrp, kill_process};
use tempfile::TempDir;

use super::{Check, Scene};
use crate::lab::{interrupt, os, tool};

static WATCHER: &[u8] = doca_hil_macros::shared_library!(doca_hil_preload);

/// How a program is asked to end, and how long it then has.
const SIGNALS: [(Signal, Duration); 3] = [
    (Signal::INT, Duration::from_secs(10)),
    (Signal::TERM, Duration::from_secs(5)),
    (Signal::KILL, Duration::from_secs(5)),
];
/// For a process that the program has left behind to load DOCA.
const TIME_TO_LOAD: Duration = Duration::from_secs(2);
const LOOK_FOR_CHILDREN: Duration = Duration::from_millis(50);

/// Why a program is not even started.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unwatchable {
    #[error(
        "{0:?} is no program that this user can run; check its path and its mode, and write ./NAME for one in this folder"
    )]
    NotFound(OsString),
    #[error(
        "{0} is linked statically, so no library can be preloaded into it to watch its calls; link it dynamically, or name the program that it starts"
    )]
    Static(PathBuf),
    #[error(
        "{0} {1}, so the loader would not preload the library that watches its calls; check a copy that is an ordinary file, as a user who has the rights that it needs"
    )]
    Privileged(PathBuf, &'static str),
}

impl Check {
    /// Refuses a program that would run unwatched.
    pub fn ensure_watchable(&self) -> Result<(), Unwatchable> {
        let name = self.command.first().cloned().unwrap_or_default();
        let path = tool::on_path(&name).ok_or(Unwatchable::NotFound(name))?;
        let mode = path.metadata().map_or(0, |it| it.permissions().mode());
        let has_capabilities =
            rustix::fs::getxattr(&path, "security.capability", &mut [0_u8; 64]).is_ok();
        if mode & (libc::S_ISUID | libc::S_ISGID) != 0 {
            Err(Unwatchable::Privileged(path, "is setuid or setgid"))
        } else if has_capabilities && !rustix::process::geteuid().is_root() {
            Err(Unwatchable::Privileged(path, "has file capabilities"))
        } else if doca_hil_ffi::program::is_static(&path) {
            Err(Unwatchable::Static(path))
        } else {
            Ok(())
        }
    }
}

/// The watcher's library and its channel. A program may change its user, so any user who is told their names can use them.
pub(super) struct Kit {
    library: PathBuf,
    channel: PathBuf,
    _folder: TempDir,
}

impl Kit {
    pub fn unpack() -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("doca-hil-watch-")
            .tempdir()?;
        let path = std::path::absolute(folder.path())?;
        let problem = if WATCHER.is_empty() {
            Some("this doca-hil was built without its watcher; build it with cargo".to_owned())
        } else if path
            .as_os_str()
            .as_bytes()
            .iter()
            .any(|it| b" :$".contains(it))
        {
            Some(format!(
                "the loader cannot preload from {path:?}; set TMPDIR to a folder without a space, `:` or `$` in its path"
            ))
        } else if rustix::fs::statvfs(&path)?
            .f_flag
            .contains(StatVfsMountFlags::NOEXEC)
        {
            Some(format!(
                "{} is mounted noexec; set TMPDIR to a folder that may hold libraries",
                env::temp_dir().display()
            ))
        } else {
            None
        };
        problem.map_or(Ok(()), |it| Err(io::Error::other(it)))?;
        let library = path.join("libdoca_hil_watch.so");
        fs::write(&library, WATCHER)?;
        fs::set_permissions(&library, Permissions::from_mode(0o755))?;
        fs::set_permissions(&path, Permissions::from_mode(0o711))?;
        Ok(Self {
            library,
            channel: path.join(format!("{:032x}", fastrand::u128(..))),
            _folder: folder,
        })
    }

    pub fn listen(&self) -> io::Result<Listener> {
        let listener = Listener::create(&self.channel)?;
        fs::set_permissions(&self.channel, Permissions::from_mode(0o666))?;
        Ok(listener)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ending {
    pub status: ExitStatus,
    /// By Ctrl-C or by the time limit.
    pub was_stopped: bool,
}

impl Ending {
    /// The signal that ended it, or that a shell says ended its command.
    pub fn signal(self) -> Option<i32> {
        let of_a_shell = || {
            self.status
                .code()
                .map(|it| it - 128)
                .filter(|it| (1..32).contains(it))
        };
        self.status.signal().or_else(of_a_shell)
    }

    pub fn is_cut_short(self) -> bool {
        self.was_stopped || self.signal().is_some()
    }
}

pub(super) struct Program<'a> {
    scene: &'a Scene<'a>,
    child: Child,
    /// As `NAME=VALUE`, which each of its processes has in its environment.
    mark: Vec<u8>,
    ended: Option<(ExitStatus, Instant)>,
    next_signal: Option<Instant>,
    signals_sent: usize,
    was_stopped: bool,
    has_said_it_waits: bool,
}

impl<'a> Program<'a> {
    pub fn start(scene: &'a Scene<'a>, kit: &Kit) -> io::Result<Self> {
        let (program, arguments) = scene
            .check
            .command
            .split_first()
            .ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command.args(arguments).env(channel::VARIABLE, &kit.channel);
        prepend(&mut command, "LD_PRELOAD", kit.library.as_os_str());
        // AddressSanitizer would refuse to come second.
        prepend(
            &mut command,
            "ASAN_OPTIONS",
            "verify_asan_link_order=0".as_ref(),
        );
        let target = &scene.setup.options.target;
        if scene.setup.platform.is_simulated() {
            command.envs(target.variables.iter().cloned());
        }
        // Without a flag, the program finds DOCA as it always does.
        if target.install.found_by.starts_with("--") {
            let folders =
                env::join_paths(target.install.library_search_path()).map_err(io::Error::other)?;
            prepend(&mut command, "LD_LIBRARY_PATH", &folders);
        }
        if let Some(output) = scene.unattended {
            command.current_dir(scene.folder).stdin(Stdio::null());
            command
                .stdout(output.try_clone()?)
                .stderr(output.try_clone()?);
        }
        let child = os::dies_with_parent(&mut command).spawn();
        Ok(Self {
            child: child.map_err(|it| {
                io::Error::new(it.kind(), format!("cannot start {program:?}: {it}"))
            })?,
            mark: [
                channel::VARIABLE.as_bytes(),
                b"=",
                kit.channel.as_os_str().as_bytes(),
            ]
            .concat(),
            ended: None,
            next_signal: scene
                .check
                .time_limit
                .and_then(|limit| Instant::now().checked_add(limit)),
            signals_sent: 0,
            was_stopped: false,
            has_said_it_waits: false,
            scene,
        })
    }

    /// Whether the time limit has come, and the program has not been told yet.
    pub fn is_due_to_stop(&self) -> bool {
        !self.was_stopped && self.next_signal.is_some_and(|time| time <= Instant::now())
    }

    /// Gives the ending once no process is left that could still call DOCA.
    pub fn supervise(&mut self) -> io::Result<Option<Ending>> {
        if self.ended.is_none() {
            self.ended = self
                .child
                .try_wait()?
                .map(|status| (status, Instant::now()));
        }
        if interrupt::requested() && !self.was_stopped {
            // A terminal has told the program too, and a second Ctrl-C often means "do not clean up".
            let patience = if is_in_the_foreground() {
                SIGNALS[0].1
            } else {
                SIGNALS[0].1 / 20
            };
            (self.was_stopped, self.next_signal) = (true, Some(Instant::now() + patience));
        }
        if self.next_signal.is_some_and(|time| time <= Instant::now()) {
            self.signal_all()?;
        }
        let Some((status, since)) = self.ended else {
            return Ok(None);
        };
        let left = self.processes();
        let has_doca = |process: &&Pid| has_in_proc(**process, "maps", b"/libdoca_");
        match left.iter().find(has_doca) {
            Some(process) if !self.has_said_it_waits && since.elapsed() > TIME_TO_LOAD => {
                self.has_said_it_waits = true;
                let id = process.as_raw_nonzero();
                (self.scene.say)(&format!(
                    "the program has ended, and its process {id} still has DOCA loaded; waiting for that, or for Ctrl-C"
                ));
            }
            None if left.is_empty() || since.elapsed() > TIME_TO_LOAD => {
                return Ok(Some(Ending {
                    status,
                    was_stopped: self.was_stopped,
                }));
            }
            _ => std::thread::sleep(LOOK_FOR_CHILDREN),
        }
        Ok(None)
    }

    /// As a terminal does, it signals every process of the program.
    fn signal_all(&mut self) -> io::Result<()> {
        let Some((signal, patience)) = SIGNALS.get(self.signals_sent) else {
            return Err(io::Error::other(
                "a process of the program does not end, even on SIGKILL; look for it in a driver's call",
            ));
        };
        let mut processes = self.processes();
        let own = Pid::from_child(&self.child);
        processes.retain(|it| *it != own);
        for process in self
            .ended
            .is_none()
            .then_some(own)
            .into_iter()
            .chain(processes)
        {
            let _ = kill_process(process, *signal);
        }
        self.signals_sent += 1;
        (self.was_stopped, self.next_signal) = (true, Some(Instant::now() + *patience));
        Ok(())
    }

    /// Those that the program has started, wherever they are in the tree of processes by now.
    fn processes(&self) -> Vec<Pid> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let all =
            entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
        all.filter(|process| has_in_proc(*process, "environ", &self.mark))
            .collect()
    }
}

fn has_in_proc(process: Pid, file: &str, bytes: &[u8]) -> bool {
    let path = Path::new("/proc")
        .join(process.as_raw_nonzero().to_string())
        .join(file);
    std::fs::read(path).is_ok_and(|content| memmem::find(&content, bytes).is_some())
}

fn is_in_the_foreground() -> bool {
    std::fs::File::open("/dev/tty")
        .is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
}

fn prepend(command: &mut Command, variable: &str, value: &OsStr) {
    let inherited = env::var_os(variable).filter(|it| !it.is_empty());
    let parts = Vec::from_iter([value.to_owned()].into_iter().chain(inherited));
    command.env(variable, parts.join(OsStr::new(":")));
}
