//! What goes to a machine, and the commands that the role runs there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use doca_hil_reports::{Plan, PolicyFiles};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Steps;
use crate::launch::read_rig;
use crate::rack::archive::Packer;
use crate::rack::arguments::RunArgs;
use crate::rack::folder::file_name;
use crate::rack::messages::{
    FINDINGS, PROGRAM, Purpose, RECORD, RECORD_ARCHIVE, REQUEST, REQUEST_ARCHIVE, Request,
    STOP_SECONDS,
};
use crate::rack::session::Phase;
use crate::rack::{HOST_VARIABLE, RUN_VARIABLE, ansible, bundles, read_json, write_json};

/// Marks a machine on which a folder was made.
pub const VISITED: &str = "visited";
const WAIVERS: &str = "waivers.toml";
const ARCHITECTURE: &str = "doca-hil-architecture=";
/// Under the linear strategy, a machine is not asked while the play waits for another.
const SILENCE_IN_A_PLAYBOOK: u64 = 12 * 3600;
/// Several heartbeats.
const LEAST_PATIENCE: u64 = 15;

/// The role's variables for one machine. An inventory gives most things as text.
#[derive(Deserialize)]
struct Variables {
    address: String,
    base: PathBuf,
    arguments: Value,
    rig: PathBuf,
    environment: BTreeMap<String, Value>,
    folder: String,
    patience: Value,
}

#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub folder: String,
    /// By which a rig might name it as a peer.
    pub names: BTreeSet<String>,
    command: String,
}

fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), String::from)
}

impl Steps {
    pub(super) fn visit(&self) -> anyhow::Result<Visit> {
        read_json(&self.file("visit"))
    }

    pub(super) fn begin(&self, variables: &str) -> anyhow::Result<String> {
        let (name, id) = (&self.machine.name, &self.rack.settings.id);
        self.machine.begin_anew()?;
        self.update(Phase::Begun, "")?;
        let variables: Variables = serde_json::from_str(variables)
            .context("one of its doca_hil_ variables has the wrong type")?;
        let patience = text_of(&variables.patience)
            .parse::<u32>()
            .ok()
            .map(u64::from)
            .filter(|it| *it >= LEAST_PATIENCE);
        let patience = patience.with_context(|| {
            format!("doca_hil_patience is a number of seconds, and at least {LEAST_PATIENCE}")
        })?;
        ensure!(
            variables.folder.starts_with('/'),
            "doca_hil_folder must be an absolute path"
        );
        let folder = format!(
            "{}/doca-hil-rack-{id}-{}",
            variables.folder.trim_end_matches('/'),
            file_name(name)
        );
        let is_ours = self.session.file(ansible::OWN_PLAY).exists();
        self.pack_request(
            &variables,
            &folder,
            if is_ours {
                patience
            } else {
                SILENCE_IN_A_PLAYBOOK
            },
        )?;

        let mut words = Vec::from_iter(
            variables
                .environment
                .iter()
                .map(|(name, value)| format!("{name}={}", text_of(value))),
        );
        words.push(format!("{HOST_VARIABLE}={name}"));
        words.push(format!(
            "{RUN_VARIABLE}={}",
            Plan::rack_run_id(id, &file_name(name))
        ));
        words.extend([&format!("{folder}/{PROGRAM}"), "rack", "on", &folder].map(String::from));
        let command = format!("env {}", shlex::try_join(words.iter().map(String::as_str))?);
        let quoted = shlex::try_quote(&folder)?;
        let fetched = |file| json!({ "from": format!("{folder}/{file}"), "to": self.file(file) });
        let answer = json!({
            // Everyone may write in /var/tmp, so the folder must be our own.
            "make_folder": format!("mkdir -p -m 755 {quoted} && test -O {quoted} && test ! -L {quoted} && echo {ARCHITECTURE}$(uname -m)"),
            "command": command,
            "findings": fetched(FINDINGS),
            "record": fetched(RECORD_ARCHIVE),
            // By then a machine that cannot be reached has stopped, and its other side may run.
            "wait_seconds": patience + STOP_SECONDS,
        });
        let names = [name, &variables.address]
            .map(|it| it.to_lowercase())
            .into();
        write_json(
            &self.file("visit"),
            &Visit {
                folder,
                names,
                command,
            },
        )?;
        Ok(answer.to_string())
    }

    fn arguments(&self, variables: &Variables) -> anyhow::Result<RunArgs> {
        let own = match &variables.arguments {
            Value::Array(words) => words.iter().map(text_of).collect(),
            text => shlex::split(&text_of(text)).context("doca_hil_arguments has an open quote")?,
        };
        let mut arguments = RunArgs::of(&[self.rack.settings.arguments.as_slice(), &own].concat())
            .context("doca_hil_arguments")?;
        ensure!(
            arguments.plan.policy() == PolicyFiles::default(),
            "waivers and a baseline are the whole rack's; take them out of doca_hil_arguments"
        );
        let (rig, settings) = (&mut arguments.plan.rig, &self.rack.settings);
        let in_rigs = settings
            .rigs
            .as_ref()
            .map(|dir| dir.join(format!("{}.toml", file_name(&self.machine.name))));
        *rig = match () {
            () if settings.purpose == Purpose::Init => None,
            () if !variables.rig.as_os_str().is_empty() => Some(variables.rig.clone()),
            () => rig.take().or(in_rigs),
        }
        .map(|path| variables.base.join(path));
        Ok(arguments)
    }

    fn pack_request(
        &self,
        variables: &Variables,
        folder: &str,
        silence_seconds: u64,
    ) -> anyhow::Result<()> {
        let (mut arguments, mut packer) = (
            self.arguments(variables)?,
            Packer::create(&self.file(REQUEST_ARCHIVE))?,
        );
        if let (Some(rig), _) = read_rig(arguments.plan.rig.as_deref())? {
            let place = Path::new("rig").join(rig.path.file_name().unwrap_or_default());
            packer.add_file(&place, &rig.path)?;
            // A capture that lies with the rig goes with it. Any other is the machine's own.
            let beside = rig
                .rig
                .layouts
                .as_ref()
                .and_then(|it| Some((it.strip_prefix(rig.path.parent()?).ok()?, it)));
            if let Some((name, path)) = beside {
                packer
                    .add_file(&Path::new("rig").join(name), path)
                    .context("keep the rig's `layouts` in the rig's folder, or below it")?;
            }
            arguments.plan.rig = Some(Path::new(folder).join("request").join(place));
        }
        let mut words = arguments.to_words();
        // A case that has a waiver must wait in full, so the machine needs to know them.
        if let Some(waivers) = &self.rack.settings.policy.waivers {
            packer.add_file(Path::new(WAIVERS), waivers)?;
            words.insert(0, format!("--waivers={folder}/request/{WAIVERS}"));
        }
        let request = Request {
            purpose: self.rack.settings.purpose,
            arguments: words,
            silence_seconds,
        };
        write_json(&self.file(REQUEST), &request)?;
        packer.add_file(Path::new(REQUEST), &self.file(REQUEST))?;
        if self.machine.record().exists() && !self.machine.is_finished() {
            packer.add_folder(Path::new(RECORD), &self.machine.record(), None)?;
        }
        Ok(packer.finish()?)
    }

    pub(super) fn files(&self, uname: &str) -> anyhow::Result<String> {
        fs_err::write(self.file(VISITED), "")?;
        let arch = uname
            .lines()
            .rev()
            .find_map(|line| line.split_once(ARCHITECTURE))
            .map_or("unknown", |it| it.1.trim());
        let program = {
            let _lock = self.session.lock()?;
            bundles::program_for(
                arch,
                self.rack.settings.bundles.as_deref(),
                &self.session.dir,
            )?
        };
        let folder = self.visit()?.folder;
        let file = |from: PathBuf, name, mode| json!({ "from": from, "to": format!("{folder}/{name}"), "mode": mode });
        Ok(json!([
            file(program, PROGRAM, "0755"),
            file(self.file(REQUEST_ARCHIVE), REQUEST_ARCHIVE, "0600")
        ])
        .to_string())
    }

    /// The program may not have arrived, or may not start there.
    pub(super) fn removal(&self) -> anyhow::Result<String> {
        let Visit {
            folder, command, ..
        } = self.visit()?;
        let (folder, received) = (shlex::try_quote(&folder)?, self.machine.received());
        Ok(format!(
            "{command} leave {received} || {{ rm -f {folder}/{PROGRAM} {folder}/{REQUEST_ARCHIVE} && rmdir {folder}; }}"
        ))
    }
}
