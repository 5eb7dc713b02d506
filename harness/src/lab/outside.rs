//! The one way to what is around a port: the kernel's files, the tools, the peer and the stimuli.
//!
//! The simulator supplies stand-ins for these, and only this file knows of them. All else reads
//! the same formats from a simulated lab as from a real one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use doca_hil_ffi::tool::Ran;
use doca_hil_ffi::{Doca, Install, Linked, Simulator, Trace};
use rustix::process::{Signal, getpid, kill_process};
use serde::{Deserialize, Serialize};

use super::rig::stimulus::{Method, Stimuli};
use super::rig::{Load, PciAddress, Peer, Stimulus};
use super::worker::own_command;
use super::{Setup, guarded, tool, via};

/// The key under which a simulated port describes its lab.
pub(crate) const LAB_FACT: &str = "lab";
/// Stands in for a peer's `via`.
const SIMULATED_PEER: &str = "doca-sim-peer";

/// A file under `/sys` or `/proc`.
pub(crate) fn kernel_file(simulator: Option<Simulator>, path: &Path) -> Option<Vec<u8>> {
    match simulator {
        Some(simulator) => simulator.read_file(path.to_str()?),
        None => std::fs::read(path).ok(),
    }
}

/// Its text without the white space around it, if it can be read and says anything.
pub(crate) fn kernel_text(simulator: Option<Simulator>, path: impl AsRef<Path>) -> Option<String> {
    trimmed(&kernel_file(simulator, path.as_ref())?)
}

pub(super) fn trimmed(bytes: &[u8]) -> Option<String> {
    Some(String::from_utf8_lossy(bytes).trim().to_owned()).filter(|text| !text.is_empty())
}

/// What a simulated lab has where the rig is silent.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Simulated {
    peer: Option<Peer>,
    load: Option<Load>,
    stimuli: BTreeMap<Stimulus, Method>,
    stand_ins: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Here,
    Peer,
}

/// A command, and the end of the cable at which it runs.
#[derive(Clone, Debug)]
pub(crate) struct Errand {
    pub place: Place,
    pub words: Vec<String>,
}

impl Place {
    pub fn runs(self, words: impl IntoIterator<Item = impl Into<String>>) -> Errand {
        let words = words.into_iter().map(Into::into).collect();
        Errand { place: self, words }
    }
}

#[derive(Clone)]
pub(crate) struct Outside {
    pub peer: Option<Peer>,
    pub load: Option<Load>,
    /// The rig's own stimuli, and where they run.
    pub stimuli: BTreeMap<Stimulus, Method>,
    pub folder: Option<PathBuf>,
    /// These act on nothing but the simulated card.
    pub simulated_stimuli: BTreeMap<Stimulus, Method>,
    stand_ins: Vec<String>,
    port: PciAddress,
    install: Option<Install>,
    variables: Vec<(String, String)>,
    /// A private folder for the socket of a shared ssh connection.
    sockets: Option<PathBuf>,
}

/// What a process needs to play one program of the simulated lab.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StandIn {
    port: PciAddress,
    words: Vec<String>,
    /// With none, the linked simulator.
    install: Option<Install>,
    /// It is its own guard, so that a simulated run needs no shell.
    ends_with_its_input: bool,
}

impl StandIn {
    /// Gives the exit code.
    pub fn play(self, linked: Linked) -> io::Result<i32> {
        if self.ends_with_its_input {
            std::thread::Builder::new().spawn(|| {
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                kill_process(getpid(), Signal::TERM)
            })?;
        }
        let simulator = match &self.install {
            Some(install) => Doca::open(install, Trace::in_memory())
                .map_err(io::Error::other)?
                .simulator(),
            None => Simulator::linked(linked),
        };
        let words = serde_json::to_string(&self.words)?;
        let code = simulator.and_then(|it| it.run_tool(&self.port.to_string(), &words));
        code.ok_or_else(|| io::Error::other("this library has no stand-ins"))
    }
}

impl Outside {
    pub fn of(setup: &Setup, port: PciAddress) -> Self {
        let found = setup.platform.ports.get(&port);
        let described = found.and_then(|found| found.simulated_facts.get(LAB_FACT));
        let simulated: Option<Simulated> = described.and_then(|it| serde_json::from_str(it).ok());
        let simulated = simulated.unwrap_or_default();
        let card = setup.options.rig.card(port.card());
        let named = card.and_then(|card| card.ports.iter().find(|it| it.pci == port));
        let target = &setup.options.target;
        let Stimuli { folder, mut ports } = Stimuli::of(target);
        Self {
            peer: named.and_then(|it| it.peer.clone()).or(simulated.peer),
            load: named.and_then(|it| it.load.clone()).or(simulated.load),
            stimuli: ports.remove(&port).unwrap_or_default(),
            folder,
            simulated_stimuli: simulated.stimuli,
            stand_ins: simulated.stand_ins,
            port,
            install: (!target.linked).then(|| target.install.clone()),
            variables: target.variables.clone(),
            sockets: None,
        }
    }

    /// From here on, this process logs in to the peer only once.
    pub fn sharing_ssh(mut self, folder: &Path) -> Self {
        self.sockets = Some(folder.into());
        self
    }

    pub fn is_stand_in(&self, errand: &Errand) -> bool {
        let has = |name: &str| self.stand_ins.iter().any(|it| it == name);
        errand.words.first().is_some_and(|program| has(program))
            && (errand.place == Place::Here || has(SIMULATED_PEER))
    }

    /// Runs a tool to its end.
    pub fn run(&self, errand: &Errand) -> io::Result<Ran> {
        tool::run(&mut self.command(errand, Vec::new())?)
    }

    /// A command that ends with its input, and after `seconds` at the latest.
    pub fn guarded(&self, errand: &Errand, seconds: u64) -> io::Result<Command> {
        self.command(errand, guarded::prefix(seconds))
    }

    fn command(&self, errand: &Errand, prefix: Vec<String>) -> io::Result<Command> {
        let as_arguments = |words: Vec<String>| words.into_iter().map(OsString::from);
        let is_stand_in = self.is_stand_in(errand);
        let words: Vec<OsString> = match errand.place {
            _ if is_stand_in => self.stand_in(errand, !prefix.is_empty())?,
            Place::Here => as_arguments([prefix, errand.words.clone()].concat()).collect(),
            Place::Peer => {
                let via = self.peer.as_ref().map_or(&[][..], |peer| &peer.via);
                if via.is_empty() {
                    return Err(io::Error::other("the peer has no `via`"));
                }
                let via = match &self.sockets {
                    Some(folder) => via::shared(via, folder),
                    None => via.to_vec(),
                };
                let prefix = via::quoted_for_further_shells(&via, prefix);
                as_arguments(via::through(&via, [prefix, errand.words.clone()].concat())).collect()
            }
        };
        let (program, arguments) = words
            .split_first()
            .ok_or_else(|| io::Error::other("the command is empty"))?;
        let mut command = Command::new(program);
        command.args(arguments);
        if is_stand_in {
            command.envs(self.variables.iter().cloned());
        }
        Ok(command)
    }

    fn stand_in(&self, errand: &Errand, ends_with_its_input: bool) -> io::Result<Vec<OsString>> {
        let at_peer = (errand.place == Place::Peer).then(|| SIMULATED_PEER.to_owned());
        let job = StandIn {
            port: self.port,
            words: at_peer.into_iter().chain(errand.words.clone()).collect(),
            install: self.install.clone(),
            ends_with_its_input,
        };
        let mut words = own_command()?;
        words.extend(["worker".into(), "0".into()]);
        words.push(serde_json::to_string(&job)?.into());
        Ok(words)
    }

    /// What the first of `programs` that works prints as JSON. It may do so and still fail.
    pub fn json_of(
        &self,
        programs: &[&str],
        arguments: &[&str],
        is_an_answer: impl Fn(&serde_json::Value) -> bool,
    ) -> Result<serde_json::Value, String> {
        let mut failures = Vec::new();
        for program in programs {
            let errand = Place::Here.runs([program].into_iter().chain(arguments).copied());
            let failure = match self.run(&errand) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Ok(ran) if ran.status.code() == Some(tool::NOT_FOUND) => continue,
                Err(error) => error.to_string(),
                Ok(Ran { stdout, stderr, .. }) => match tool::json_in(&stdout) {
                    Some(report) if is_an_answer(&report) => return Ok(report),
                    Some(report) => tool::gist(&format!("{stderr}\n{report}")),
                    None => tool::gist(&format!("{stderr}\n{stdout}")),
                },
            };
            failures.push(format!("{program} failed: {failure}"));
        }
        Err(match failures.is_empty() {
            true => format!("{} is not installed", programs.first().unwrap_or(&"it")),
            false => failures.join("; "),
        })
    }
}
