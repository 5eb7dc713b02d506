//! The preflight behind `doca-hil doctor`. It takes no sampler, publishes nothing and changes nothing.

mod cards;
mod collectx;
mod library;
mod load;
mod machine;
mod pcc;
mod privilege;
mod receivers;

use std::fmt::Display;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Stop;
use crate::lab::Setup;
use crate::lab::rig::{Rig, RigFile};
pub(super) use library::play;
use machine::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// A run can be complete in spite of it.
    Advice,
    /// It would stop a run, block planned cases, or reject the target as not the rig's.
    Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub topic: String,
    pub level: Level,
    pub message: String,
    pub remedy: Option<String>,
}

/// What to examine.
pub struct Patient<'a> {
    /// The DOCA that was found and loaded, or why there is none.
    pub setup: Result<&'a Setup, String>,
    pub rig: &'a Rig,
    pub rig_file: Option<&'a RigFile>,
    /// The folder that runs will write to.
    pub out: &'a Path,
    /// Takes the files of the workers that ask the library.
    pub scratch: &'a Path,
}

/// Makes every check that can be made, whatever the earlier ones found.
pub fn examine(patient: &Patient) -> Vec<Check> {
    let rig = patient.rig;
    let machine = Machine::at(Path::new("/"));
    let simulated = patient
        .setup
        .as_ref()
        .is_ok_and(|setup| setup.platform.is_simulated());
    let mut checks = Checks::default();

    let library_answered = match &patient.setup {
        Ok(setup) => {
            library::install(&mut checks, setup, patient.scratch);
            collectx::examine(&mut checks, setup, patient.scratch);
            cards::listed(&mut checks, setup, patient.rig_file);
            privilege::examine(&mut checks, setup, patient.scratch);
            pcc::examine(&mut checks, setup, patient.scratch);
            load::link_tool(&mut checks, setup);
            if let Some(rig) = patient.rig_file {
                load::stimuli(&mut checks, setup, rig);
            }
            library::access(&mut checks, setup, patient.scratch)
        }
        Err(reason) => {
            checks.problem(
                "install",
                reason,
                "repair or name the install, then run doctor again",
            );
            cards::unlisted(&mut checks, &machine);
            false
        }
    };
    if !library_answered && !simulated {
        machine.fwctl(&mut checks);
    }
    load::tools_and_peers(&mut checks, rig, simulated);
    receivers::docker(&mut checks, &rig.receivers, simulated);
    receivers::prometheus_service(&mut checks, &rig.receivers);
    let setup = patient.setup.as_ref().ok().copied();
    receivers::dts(&mut checks, &rig.receivers, setup, &machine);
    machine::disk(&mut checks, patient.out);
    machine::disk(&mut checks, &std::env::temp_dir());
    machine.socket_buffers(&mut checks);
    checks.0
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Checks(Vec<Check>);

impl Checks {
    fn ok(&mut self, topic: &str, message: impl Display) {
        self.add(topic, Level::Ok, message, None);
    }

    fn advice(&mut self, topic: &str, message: impl Display, remedy: impl Display) {
        self.add(topic, Level::Advice, message, Some(remedy.to_string()));
    }

    fn problem(&mut self, topic: &str, message: impl Display, remedy: impl Display) {
        self.add(topic, Level::Problem, message, Some(remedy.to_string()));
    }

    /// What would stop a case is a problem.
    fn stopped(&mut self, topic: &str, stop: &Stop) {
        let finding = stop.finding();
        let remedy = finding.next_step.as_deref().unwrap_or("run doctor again");
        self.problem(topic, &finding.message, remedy);
    }

    fn add(&mut self, topic: &str, level: Level, message: impl Display, remedy: Option<String>) {
        let check = Check {
            topic: topic.into(),
            level,
            message: message.to_string(),
            remedy,
        };
        if !self.0.contains(&check) {
            self.0.push(check);
        }
    }

    #[cfg(test)]
    fn levels(&self) -> Vec<(&str, Level)> {
        self.0
            .iter()
            .map(|check| (check.topic.as_str(), check.level))
            .collect()
    }
}
