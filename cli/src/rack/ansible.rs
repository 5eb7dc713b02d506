//! Carries the role, and plays it with the lab's own Ansible.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use doca_hil_harness::runner::interrupt;
use doca_hil_reports::printable;
use fs_err as fs;
use rustix::process::{Pid, Signal, kill_process_group, setsid};

use super::folder::Rack;
use super::messages::STOP_SECONDS;
use super::session::{Phase, Session, Status};
use crate::launch::scratch_dir;
use crate::progress::{complain, say};

/// Marks a play that is not one of a lab's playbook.
pub const OWN_PLAY: &str = "own-play";
pub const ROLE: &str = "doca_hil";
const LOG: &str = "ansible.log";

macro_rules! role_files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../ansible/roles/doca_hil/", $name)))),*]
    };
}

const ROLE_FILES: [(&str, &str); 11] = role_files![
    "defaults/main.yml",
    "vars/main.yml",
    "tasks/main.yml",
    "tasks/expect.yml",
    "tasks/machine.yml",
    "tasks/examine.yml",
    "tasks/turn.yml",
    "tasks/run.yml",
    "tasks/fetch.yml",
    "tasks/follow.yml",
    "tasks/reconnect.yml"
];

/// Each holds unless the caller's environment sets it.
const DEFAULTS: [(&str, &str); 6] = [
    // Ansible would leave its own folder in the home of each machine's user.
    ("ANSIBLE_REMOTE_TMP", "/tmp"),
    ("ANSIBLE_SSH_RETRIES", "2"),
    ("ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED", "true"),
    ("ANSIBLE_HOST_PATTERN_MISMATCH", "error"),
    ("ANSIBLE_NOCOLOR", "true"),
    ("ANSIBLE_DISPLAY_SKIPPED_HOSTS", "false"),
];

/// Every machine needs a fork for as long as it runs. Ansible starts no more than it has hosts.
const FORKS: &str = "--forks=10000";

pub fn write_role(roles: &Path) -> io::Result<()> {
    for (name, text) in ROLE_FILES {
        let path = roles.join(ROLE).join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, text)?;
    }
    Ok(())
}

pub fn find() -> anyhow::Result<PathBuf> {
    which::which("ansible-playbook").ok().context(
        "ansible-playbook is not on the PATH; install it with `sudo apt-get install ansible-core` or `pipx install ansible-core`",
    )
}

pub struct Play<'a> {
    pub inventories: &'a [PathBuf],
    pub limit: Option<&'a str>,
    pub is_quiet: bool,
}

impl Play<'_> {
    /// Fails only if Ansible never got as far as the machines.
    pub fn run(&self, rack: &Rack, session: &Session) -> anyhow::Result<()> {
        // Ansible takes a playbook's path for a template, so it does not lie where the user says.
        let scratch = scratch_dir()?;
        let playbook = scratch.path().join("rack.yml");
        write_role(&scratch.path().join("roles"))?;
        fs::write(session.file(OWN_PLAY), "")?;
        fs::write(&playbook, include_str!("../../../ansible/rack.yml"))?;
        interrupt::listen()?;
        let log = rack.dir.join(LOG);
        let mut ansible = self.start(&playbook, session, &log)?;
        let watched = self.watch(&mut ansible, session);
        // What is left of its group are the ssh clients of machines that hang.
        let _ = kill_process_group(Pid::from_child(&ansible), Signal::KILL);
        let status = ansible.wait()?;
        watched?;
        if session.playing().is_empty() && !interrupt::requested() {
            let said = fs::read_to_string(&log)?;
            let last = Vec::from_iter(
                said.lines()
                    .filter(|it| !it.trim().is_empty())
                    .rev()
                    .take(12)
                    .map(printable),
            );
            bail!(
                "Ansible found no machine to test; check the inventory and --limit. It said:\n{}",
                Vec::from_iter(last.into_iter().rev()).join("\n")
            );
        }
        if !status.success() && !interrupt::requested() {
            complain(&format!(
                "warning: Ansible ended with {status}; see {}",
                log.display()
            ));
        }
        Ok(())
    }

    fn start(&self, playbook: &Path, session: &Session, log: &Path) -> anyhow::Result<Child> {
        let program = std::env::current_exe()?;
        let log = fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(log)?
            .into_file();
        let mut command = Command::new(&program);
        command
            .args(["rack", "apart", &std::process::id().to_string(), "--"])
            .arg(find()?);
        command.arg(playbook).arg(FORKS);
        for inventory in self.inventories {
            command.arg("--inventory").arg(inventory);
        }
        // A path that comes through a lookup is never taken for a template.
        let lookup = |name| format!("{{{{ lookup('ansible.builtin.env', '{name}') }}}}");
        let variables = serde_json::json!({ "doca_hil_program": lookup("DOCA_HIL_RACK_PROGRAM"), "doca_hil_session": lookup("DOCA_HIL_RACK_SESSION") });
        command
            .args(self.limit.map(|it| format!("--limit={it}")))
            .arg(format!("--extra-vars={variables}"))
            .env("DOCA_HIL_RACK_PROGRAM", program)
            .env("DOCA_HIL_RACK_SESSION", &session.dir)
            .envs(
                DEFAULTS
                    .into_iter()
                    .filter(|(name, _)| std::env::var_os(name).is_none()),
            );
        Ok(command
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()?)
    }

    fn watch(&self, ansible: &mut Child, session: &Session) -> anyhow::Result<()> {
        let (mut shown, mut stopped): (Shown, Option<Instant>) = Default::default();
        loop {
            let has_ended = ansible.try_wait()?.is_some();
            if !self.is_quiet {
                shown.update(session);
            }
            if interrupt::requested() && stopped.is_none() {
                say("Stopping every machine, and fetching what they have.");
                session.stop()?;
                stopped = Some(Instant::now());
            }
            // A machine that does not answer stops by itself.
            if has_ended || stopped.is_some_and(|it| it.elapsed().as_secs() > 3 * STOP_SECONDS) {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}

/// The last line of each machine.
#[derive(Default)]
struct Shown(HashMap<String, (Status, Instant)>);

impl Shown {
    fn update(&mut self, session: &Session) {
        let pause = Duration::from_secs(if io::stdout().is_terminal() { 10 } else { 60 });
        let names = session.playing();
        let width = names.iter().map(|it| it.chars().count()).max().unwrap_or(0);
        for name in names {
            let status = session.status(&name);
            let is_count =
                |it: &Status| it.phase == Phase::Running && it.text.starts_with("running");
            let is_news = self.0.get(&name).is_none_or(|(old, at)| {
                old.text != status.text
                    && (!is_count(old) || !is_count(&status) || at.elapsed() > pause)
            });
            if is_news && !status.text.is_empty() {
                say(&printable(&format!("{name:<width$}  {}", status.text)));
                self.0.insert(name, (status, Instant::now()));
            }
        }
    }
}

/// Becomes `words`, in a session of its own that ends with `parent`. Ctrl-C must not end Ansible
/// before it has fetched the records, and ssh must not ask the terminal.
pub fn become_apart(parent: u32, words: &[OsString]) -> anyhow::Result<Infallible> {
    let (program, arguments) = words
        .split_first()
        .context("there is no program to start")?;
    setsid()?;
    interrupt::when_parent_dies(parent)?;
    Err(Command::new(program).args(arguments).exec().into())
}
