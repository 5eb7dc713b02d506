//! A port's `stimuli` table: how the lab provokes what a counter counts.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::{PciAddress, Port, RigFile};
use crate::lab::Target;

/// [`Target`] has no field for the stimuli, so they travel among its variables.
const VARIABLE: &str = "DOCA_HIL_STIMULI";
const DEADLINE_SECONDS: u32 = 30;

/// Something other than traffic that moves a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stimulus {
    DpaWork,
    Congestion,
    Retransmissions,
    LinkErrors,
    PcieErrors,
}

impl Stimulus {
    /// Its key in the rig.
    pub fn name(self) -> &'static str {
        match self {
            Self::DpaWork => "dpa_work",
            Self::Congestion => "congestion",
            Self::Retransmissions => "retransmissions",
            Self::LinkErrors => "link_errors",
            Self::PcieErrors => "pcie_errors",
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Method {
    pub command: Vec<String>,
    pub peer_command: Vec<String>,
    pub undo: Vec<String>,
    pub peer_undo: Vec<String>,
    pub recipe: Option<Recipe>,
    pub with_load: bool,
    pub harmless: bool,
    pub hold_seconds: Option<f64>,
    pub deadline_seconds: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Recipe {
    /// RDMA writes that the peer stops answering.
    SilentPeer,
}

impl Method {
    pub fn deadline(&self) -> Duration {
        let seconds = self.deadline_seconds.map(NonZeroU32::get);
        Duration::from_secs(seconds.unwrap_or(DEADLINE_SECONDS).into())
    }

    pub fn hold(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.hold_seconds?).ok()
    }

    pub fn has_undo(&self) -> bool {
        !(self.undo.is_empty() && self.peer_undo.is_empty())
    }

    /// The key at fault and the reason, if it cannot run as it is written.
    pub(super) fn check(&self, kind: Stimulus, port: &Port) -> Result<(), (&'static str, String)> {
        let commands = [
            ("command", &self.command),
            ("peer_command", &self.peer_command),
            ("undo", &self.undo),
            ("peer_undo", &self.peer_undo),
        ];
        let is_nameless = |words: &[String]| words.first().is_some_and(String::is_empty);
        if let Some((key, _)) = commands.iter().find(|(_, words)| is_nameless(words)) {
            return Err((key, "name the program first".into()));
        }
        let has_command = !(self.command.is_empty() && self.peer_command.is_empty());
        let needs_the_peer =
            self.recipe.is_some() || !(self.peer_command.is_empty() && self.peer_undo.is_empty());
        let has_a_way_there = port.peer.as_ref().is_some_and(|it| !it.via.is_empty());
        let is_held_in_time = self.hold().is_some_and(|hold| hold <= self.deadline());
        let (key, problem) = match kind {
            _ if !has_command && !self.with_load && self.recipe.is_none() => (
                "command",
                "this stimulus does nothing; give it a `command`, a `peer_command` or a `recipe`",
            ),
            _ if self.recipe.is_some() && kind != Stimulus::Retransmissions => {
                ("recipe", "this recipe is for `retransmissions`")
            }
            _ if self.recipe.is_some() && (has_command || self.with_load) => (
                "recipe",
                "a recipe brings its own commands and traffic; remove the others",
            ),
            _ if needs_the_peer && !has_a_way_there => (
                "peer_command",
                "this stimulus acts on the peer; give the port a `peer` with `via`",
            ),
            _ if self.with_load && port.load.is_none() => {
                ("with_load", "give the port a `load`, or remove this")
            }
            _ if self.hold_seconds.is_some() && !is_held_in_time => (
                "hold_seconds",
                "write a time from 0 up to `deadline_seconds`, which is 30 unless you set it",
            ),
            Stimulus::DpaWork if self.command.is_empty() => {
                ("command", "name a program that starts a DPA process")
            }
            Stimulus::LinkErrors | Stimulus::PcieErrors if self.harmless => (
                "harmless",
                "errors on a link disturb all who use it; remove this, and reserve the card",
            ),
            _ => return Ok(()),
        };
        Err((key, problem.into()))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct CardRules {
    pub port: Vec<PortRules>,
}

/// It names the keys of [`Port`] too, so that a misspelt key gets the nearest of them all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PortRules {
    pci: IgnoredAny,
    interface: IgnoredAny,
    witness: IgnoredAny,
    peer: IgnoredAny,
    load: IgnoredAny,
    pub stimuli: BTreeMap<Stimulus, Method>,
}

/// The stimuli of a run.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stimuli {
    /// The rig's folder, in which their commands run.
    pub folder: Option<PathBuf>,
    pub ports: BTreeMap<PciAddress, BTreeMap<Stimulus, Method>>,
}

impl Stimuli {
    pub fn of(target: &Target) -> Self {
        let given = target.variables.iter().find(|(name, _)| name == VARIABLE);
        let stimuli = given.and_then(|(_, text)| serde_json::from_str(text).ok());
        stimuli.unwrap_or_default()
    }
}

impl RigFile {
    fn ports_with_rules(&self) -> impl Iterator<Item = (&Port, &PortRules)> {
        let ports = self.rig.cards.iter().flat_map(|card| &card.ports);
        ports.zip(self.rules.card.iter().flat_map(|card| &card.port))
    }

    /// Gives the runs on `target` this rig's stimuli. Call it before planning.
    pub fn equip(&self, target: &mut Target) {
        target.variables.retain(|(name, _)| name != VARIABLE);
        let equipped = self
            .ports_with_rules()
            .filter(|(_, it)| !it.stimuli.is_empty());
        let ports = BTreeMap::from_iter(equipped.map(|(port, it)| (port.pci, it.stimuli.clone())));
        if !ports.is_empty() {
            let folder = Some(self.folder());
            let text = serde_json::to_string(&Stimuli { folder, ports });
            let variable = text.ok().map(|text| (VARIABLE.into(), text));
            target.variables.extend(variable);
        }
    }

    /// Each stimulus command of a port, as the rig has it. One that runs on the peer follows its `via`.
    pub fn stimulus_commands(&self, port: PciAddress) -> Vec<Vec<String>> {
        let mut commands = Vec::new();
        for (named, rules) in self.ports_with_rules().filter(|(it, _)| it.pci == port) {
            let via = named.peer.as_ref().map_or(&[][..], |peer| &peer.via);
            for it in rules.stimuli.values() {
                let all = [
                    (via, &it.peer_command),
                    (&[], &it.command),
                    (&[], &it.undo),
                    (via, &it.peer_undo),
                ];
                let given = all.into_iter().filter(|(_, words)| !words.is_empty());
                commands.extend(given.map(|(via, words)| [via, words].concat()));
            }
        }
        commands
    }
}
