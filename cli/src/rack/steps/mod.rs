//! The steps that the role takes on the controller. Each prints its answer for Ansible.

mod request;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use doca_hil_reports::RunDir;
use fs_err as fs;
use serde::Deserialize;
use serde_json::json;

use super::folder::{Machine, Rack};
use super::messages::{Answer, FINDINGS, Findings, Purpose, RECORD, RECORD_ARCHIVE, Stage, Wiring};
use super::session::{Cast, Phase, Session, Status};
use super::turns::{self, Place};
use super::{archive, outcome, read_json, write_json};

/// A machine that waits is asked this often, so that it knows that the controller lives.
const HEARTBEAT: Duration = Duration::from_secs(5);
pub(super) const WIRING: &str = "wiring";

/// As the role's `urlencode` wrote it.
#[derive(Clone)]
struct Text(String);

impl From<String> for Text {
    fn from(encoded: String) -> Self {
        Self(
            percent_encoding::percent_decode_str(&encoded)
                .decode_utf8_lossy()
                .into(),
        )
    }
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    session: Text,
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    Expect {
        hosts: Text,
    },
    Machine {
        #[arg(long)]
        name: Text,
        #[command(subcommand)]
        step: MachineStep,
    },
    Report,
}

/// In the order in which the role takes them.
#[derive(clap::Subcommand)]
enum MachineStep {
    Begin {
        settings: Text,
    },
    Files {
        uname: Text,
    },
    Examined,
    Place,
    Heard {
        stage: Stage,
        output: Text,
    },
    Lost,
    MayRun,
    Receive,
    Trouble {
        text: Text,
    },
    Removal,
    Leave {
        #[arg(action = clap::ArgAction::Set)]
        is_removed: bool,
    },
}

pub fn take(args: Args) -> anyhow::Result<String> {
    let session = Session::at(args.session.0.as_ref());
    let mut rack = session.rack()?;
    match args.step {
        Step::Expect { hosts } => {
            #[derive(Deserialize)]
            struct Hosts {
                all: BTreeSet<String>,
                playing: Vec<String>,
            }
            let Hosts { mut all, playing } = serde_json::from_str(&hosts.0)?;
            rack.settings.machines.append(&mut all);
            rack.save()?;
            write_json(&session.file("cast"), &Cast { playing }).map(|()| String::new())
        }
        Step::Machine { name, step } => {
            let steps = Steps {
                machine: rack.machine(&name.0),
                rack,
                session,
            };
            // Ansible keeps only the exit code of a lookup that fails.
            steps.take(step).or_else(|error| {
                steps
                    .machine
                    .note_trouble(&format!("{error:#}"))
                    .and(Err(error))
            })
        }
        Step::Report => {
            session.end()?;
            let (summary, exit_code) = outcome::report(&rack)?;
            Ok(
                json!({ "summary": Vec::from_iter(summary.lines()), "exit_code": exit_code })
                    .to_string(),
            )
        }
    }
}

struct Steps {
    rack: Rack,
    session: Session,
    machine: Machine,
}

impl Steps {
    fn take(&self, step: MachineStep) -> anyhow::Result<String> {
        let quiet = |()| String::new();
        match step {
            MachineStep::Begin { settings } => self.begin(&settings.0),
            MachineStep::Files { uname } => self.files(&uname.0),
            MachineStep::Examined => self.examined().map(quiet),
            MachineStep::Place => self.place(),
            MachineStep::Heard { stage, output } => Ok(self.heard(stage, &output.0)?.to_string()),
            MachineStep::Lost => self
                .update(Phase::Begun, "does not answer; trying again")
                .map(quiet),
            MachineStep::MayRun => Ok(self.may_run()?.to_string()),
            MachineStep::Receive => self.receive().map(quiet),
            MachineStep::Trouble { text } => self.machine.note_trouble(&text.0).map(quiet),
            MachineStep::Removal => self.removal(),
            MachineStep::Leave { is_removed } => self.leave(is_removed).map(quiet),
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.session.file_of(&self.machine.name, name)
    }

    fn update(&self, phase: Phase, text: impl Into<String>) -> anyhow::Result<()> {
        self.session.update(&self.machine.name, phase, text)
    }

    fn examined(&self) -> anyhow::Result<()> {
        let Findings {
            doctor,
            is_healthy,
            plan,
            mut wiring,
            ..
        } = read_json(&self.file(FINDINGS)).context("its plan did not arrive")?;
        fs::write(self.machine.doctor(), doctor)?;
        wiring.names.extend(self.visit()?.names);
        write_json(&self.file(WIRING), &wiring)?;
        let plan = match plan {
            Ok(plan) => plan,
            Err(why) => bail!("it could make no plan: {why}"),
        };
        write_json(&self.machine.plan(), &plan)?;
        let version = plan
            .environment
            .doca_version
            .as_deref()
            .unwrap_or("of unknown version");
        let mut text = format!(
            "{} side, DOCA {version}, {} cases",
            wiring.side,
            plan.cases.len()
        );
        if !is_healthy && self.rack.settings.purpose == Purpose::Run {
            text += &format!(
                "; doctor found problems, see {}",
                self.machine.doctor().display()
            );
        }
        self.update(Phase::Examined, text)
    }

    /// The first machine to get here arranges all of them.
    fn places(&self) -> anyhow::Result<BTreeMap<String, Place>> {
        let file = self.session.file("places");
        if !file.exists() {
            let playing = self.session.playing();
            self.session.wait_for(
                playing.iter().map(|it| (it, Phase::Examined)),
                Duration::MAX,
            )?;
            let _lock = self.session.lock()?;
            if !file.exists() {
                let wiring = |name: String| {
                    read_json::<Wiring>(&self.session.file_of(&name, WIRING))
                        .ok()
                        .map(|it| (name, it))
                };
                let machines = BTreeMap::from_iter(playing.into_iter().filter_map(wiring));
                let runs = |name: &&String| {
                    let machine = self.rack.machine(name);
                    machine.trouble().is_none() && !machine.is_finished()
                };
                write_json(
                    &file,
                    &turns::arrange(&machines, &machines.keys().filter(runs).cloned().collect()),
                )?;
            }
        }
        read_json(&file)
    }

    fn place(&self) -> anyhow::Result<String> {
        let mut places = BTreeMap::new();
        if self.rack.settings.purpose == Purpose::Run {
            places = self.places()?;
        }
        if self.session.is_stopped() {
            places.clear();
        }
        let own = places.get(&self.machine.name).cloned().unwrap_or_default();
        let runs = |name: &String| places.get(name).is_some_and(|it| it.turn.is_some());
        let holds = own.turn.is_some() || own.rivals.iter().any(runs);
        let turns = places
            .values()
            .filter_map(|it| it.turn)
            .max()
            .map_or(0, |last| last + 1);
        Ok(json!({ "turn": own.turn, "turns": turns, "holds": holds, "has_rivals": holds && !own.rivals.is_empty() }).to_string())
    }

    /// Whether the stage is over.
    fn heard(&self, stage: Stage, output: &str) -> anyhow::Result<bool> {
        let answer =
            Answer::find_in(output).with_context(|| format!("it gave no answer but {output:?}"))?;
        let is_over = match (stage, answer) {
            (Stage::Hold, Answer::Holding { refused }) => {
                let status = Status {
                    phase: Phase::Holding,
                    refused,
                    ..self.session.status(&self.machine.name)
                };
                self.session.set(&self.machine.name, &status)?;
                true
            }
            (Stage::Wait | Stage::Keep, _) => self.wait_for_rivals(stage)?,
            (Stage::Hold | Stage::Run, Answer::Taking) => self
                .update(Phase::Begun, "waits for a card that another run holds")
                .map(|()| false)?,
            (
                _,
                Answer::Running {
                    done,
                    planned,
                    failed,
                },
            ) => {
                self.update(
                    Phase::Running,
                    format!("running, {done} of {planned} done, {failed} failed"),
                )?;
                false
            }
            (_, Answer::Ended { trouble }) => trouble
                .map_or(Ok(()), |it| self.machine.note_trouble(&it))
                .map(|()| true)?,
            (_, answer) => answer == Answer::Packed,
        };
        Ok(is_over || (self.session.is_stopped() && stage != Stage::Pack))
    }

    fn wait_for_rivals(&self, stage: Stage) -> anyhow::Result<bool> {
        let places = self.places()?;
        let own = places.get(&self.machine.name).cloned().unwrap_or_default();
        let awaited = Vec::from_iter(own.rivals.iter().map(|rival| {
            match places.get(rival).and_then(|it| it.turn) {
                Some(turn) if stage == Stage::Keep || Some(turn) < own.turn => {
                    (rival, Phase::HasRun)
                }
                _ => (rival, Phase::Holding),
            }
        }));
        let late = awaited.iter().find(|(rival, phase)| {
            *phase == Phase::HasRun && self.session.status(rival).phase < *phase
        });
        if let Some((rival, _)) = late.filter(|_| stage == Stage::Wait) {
            self.update(Phase::Holding, format!("waits for {rival}"))?;
        }
        self.session.wait_for(awaited, HEARTBEAT)
    }

    fn may_run(&self) -> anyhow::Result<bool> {
        let own = self
            .places()?
            .remove(&self.machine.name)
            .unwrap_or_default();
        let refusal = own.other_sides.iter().find_map(|other| {
            Some(format!(
                "on its other side, {other}, {}",
                self.session.status(other).refused.first()?
            ))
        });
        let Some(why) = refusal.or(self
            .session
            .is_stopped()
            .then(|| "the run was interrupted".into()))
        else {
            return self.update(Phase::Running, "running").map(|()| true);
        };
        self.machine.note_trouble(&why)?;
        self.update(Phase::HasRun, why).map(|()| false)
    }

    fn receive(&self) -> anyhow::Result<()> {
        let (packed, unpacked, record) = (
            self.file(RECORD_ARCHIVE),
            self.file("record"),
            self.machine.record(),
        );
        archive::unpack(&packed, &unpacked)
            .context("its record did not arrive whole; --resume fetches it again")?;
        fs::remove_file(packed)?;
        let new = unpacked.join(RECORD);
        if new.exists() {
            ensure!(
                archive::continues(&new, &record),
                "its record lacks attempts that an earlier one has, which is kept"
            );
            RunDir::open(&new)?.load()?;
            if record.exists() {
                fs::rename(&record, unpacked.join("earlier"))?;
            }
            fs::rename(new, record)?;
        }
        if self.session.is_stopped() {
            self.machine.note_trouble("the run was interrupted")?;
        }
        self.update(Phase::HasRun, self.result())
    }

    fn result(&self) -> String {
        match self.machine.trouble() {
            _ if self.machine.is_finished() => "finished".into(),
            Some(trouble) => trouble,
            None => self.session.status(&self.machine.name).text,
        }
    }

    fn leave(&self, is_removed: bool) -> anyhow::Result<()> {
        let mut text = self.result();
        if !is_removed && self.file(request::VISITED).exists() {
            text += &format!("; {} is left there", self.visit()?.folder);
        }
        self.update(Phase::Left, text)
    }
}
