//! The process that holds a machine's leases and runs its cases, apart from any connection.
//!
//! It is told what to do by files in its folder, listens on nothing, and ends when the controller falls silent.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::ensure;
use doca_hil_harness::rig::CardAddress;
use doca_hil_harness::runner::lease::Lease;
use doca_hil_reports::abridged;
use fs_err as fs;
use rustix::process::{Pid, Signal, kill_process, setsid};
use serde::{Deserialize, Serialize};

use super::Folder;
use crate::launch::new_run_id;
use crate::rack::arguments::RunArgs;
use crate::rack::messages::{Answer, PROGRAM, RECORD, STOP_SECONDS};
use crate::rack::{read_json, write_json};

pub const CARDS: &str = "cards.json";
/// The job has it locked while it lives.
const ALIVE: &str = "alive";
const HEARTBEAT: &str = "heartbeat";
const HELD: &str = "held.json";
const GO: &str = "go";
const STOP: &str = "stop";
const QUIT: &str = "quit";
/// Empty, since the disk may be full. What the run said is in `ERRORS`.
const ENDED: &str = "ended";
const KILLED: &str = "killed";
const ERRORS: &str = "errors.txt";

const GLANCE: Duration = Duration::from_millis(100);
const LONGEST_POLL: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub struct Cards {
    pub addresses: Vec<CardAddress>,
    pub lock_dir: PathBuf,
    pub patience: Duration,
}

pub struct Job<'a>(pub &'a Folder);

fn within(patience: Duration, mut has_happened: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    loop {
        match has_happened() {
            false if began.elapsed() < patience => std::thread::sleep(GLANCE),
            happened => return happened,
        }
    }
}

/// What a poll does.
impl Job<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.file(name).exists()
    }

    fn mark(&self, name: &str) {
        // If even an empty file cannot be made, the silence ends the job.
        let _ = File::create(self.0.file(name));
    }

    pub fn note_heartbeat(&self) {
        self.mark(HEARTBEAT);
    }

    fn is_alive(&self) -> bool {
        File::open(self.0.file(ALIVE)).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    /// After a reboot, this takes the leases again.
    pub fn hold(&self) -> anyhow::Result<Answer> {
        if !self.is_alive() {
            let _ = fs::remove_file(self.0.file(HELD));
            let mut command = self.0.doca_hil("rack");
            command.arg("on").arg(&self.0.0).arg("job");
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?;
            ensure!(
                within(LONGEST_POLL * 2, || self.is_alive()),
                "the process that runs its cases did not start; check the room in its folder"
            );
        }
        within(LONGEST_POLL, || self.has(HELD));
        Ok(read_json(&self.0.file(HELD))
            .map_or(Answer::Taking, |refused| Answer::Holding { refused }))
    }

    /// Nothing while the run goes.
    pub fn run(&self) -> anyhow::Result<Option<Answer>> {
        if !self.has(GO) {
            if self.hold()? == Answer::Taking {
                return Ok(Some(Answer::Taking));
            }
            fs::write(self.0.file(GO), "")?;
        }
        let has_ended = within(LONGEST_POLL, || self.has(ENDED) || !self.is_alive());
        let errors = fs::read_to_string(self.0.file(ERRORS)).unwrap_or_default();
        let trouble = match errors.lines().next_back() {
            _ if !self.has(ENDED) => Some("its run was cut off, as by a reboot".into()),
            _ if self.has(KILLED) => Some("its run was killed".into()),
            last => last.map(|line| abridged(line.trim_start_matches("error: "), 1000).into()),
        };
        Ok(has_ended.then_some(Answer::Ended { trouble }))
    }

    /// Whether it has stopped.
    pub fn stop_the_run(&self) -> bool {
        self.mark(STOP);
        within(LONGEST_POLL, || {
            !self.has(GO) || self.has(ENDED) || !self.is_alive()
        })
    }

    pub fn end(&self) -> anyhow::Result<()> {
        self.mark(QUIT);
        ensure!(
            within(Duration::from_secs(2 * STOP_SECONDS), || !self.is_alive()),
            "an earlier run there does not end; restart the machine"
        );
        Ok(())
    }
}

/// What the job itself does.
impl Job<'_> {
    pub fn work(&self) -> anyhow::Result<()> {
        // The end of the connection must not reach it.
        setsid()?;
        let (request, cards): (_, Cards) = (self.0.request()?, read_json(&self.0.file(CARDS))?);
        // A run that a reboot cut off is for `--resume`, since the machine may have changed.
        let mut may_run = !self.has(GO);
        let alive = File::create(self.0.file(ALIVE))?;
        ensure!(
            within(LONGEST_POLL, || alive.try_lock().is_ok()),
            "a job is already at work here"
        );

        let mut heartbeat = (None, Instant::now());
        let mut must_quit = || {
            let last: Option<SystemTime> = self
                .0
                .file(HEARTBEAT)
                .metadata()
                .and_then(|it| it.modified())
                .ok();
            if last != heartbeat.0 {
                heartbeat = (last, Instant::now());
            }
            self.has(QUIT)
                || last.is_none()
                || heartbeat.1.elapsed().as_secs() >= request.silence_seconds
        };
        let _leases = self.take_leases(&cards, &mut must_quit)?;
        while !must_quit() {
            if may_run && self.has(GO) {
                may_run = false;
                let status = see_through(self.start_run(&request.arguments)?, || {
                    self.has(STOP) || must_quit()
                })?;
                if status.signal().is_some() {
                    self.mark(KILLED);
                }
                self.mark(ENDED);
            }
            std::thread::sleep(GLANCE);
        }
        Ok(())
    }

    fn take_leases(
        &self,
        cards: &Cards,
        must_quit: &mut impl FnMut() -> bool,
    ) -> anyhow::Result<Vec<Lease>> {
        let (mut leases, mut refused, began) = (Vec::new(), Vec::new(), Instant::now());
        for &card in &cards.addresses {
            loop {
                match Lease::take_for_rack(&cards.lock_dir, card, &new_run_id(), GLANCE) {
                    Ok(lease) => leases.push(lease),
                    Err(_)
                        if Lease::holder(&cards.lock_dir, card).is_some()
                            && began.elapsed() < cards.patience
                            && !must_quit() =>
                    {
                        continue;
                    }
                    Err(why) => refused.push(why),
                }
                break;
            }
        }
        write_json(&self.0.file(HELD), &refused)?;
        Ok(leases)
    }

    fn start_run(&self, arguments: &[String]) -> anyhow::Result<Child> {
        // The run must not outlive the leases.
        let mut command = self.0.doca_hil("rack");
        command
            .args(["apart", &std::process::id().to_string(), "--"])
            .arg(self.0.file(PROGRAM))
            .arg("run");
        command.args(["--quiet", "--out"]).arg(self.0.file(RECORD));
        if self.0.has_record() {
            let RunArgs { jobs, plan, .. } = RunArgs::of(arguments)?;
            command
                .arg("--resume")
                .args(jobs.map(|it| format!("--jobs={it}")));
            if let Some(waivers) = plan.policy().waivers {
                command.arg("--waivers").arg(waivers);
            }
        } else {
            command.args(arguments);
        }
        let errors = File::create(self.0.file(ERRORS))?;
        Ok(command.stdout(Stdio::null()).stderr(errors).spawn()?)
    }
}

/// A run that must stop gets time to put its card back.
fn see_through(mut run: Child, mut must_stop: impl FnMut() -> bool) -> anyhow::Result<ExitStatus> {
    let has_ended = |run: &mut Child| !matches!(run.try_wait(), Ok(None));
    within(Duration::MAX, || has_ended(&mut run) || must_stop());
    if !has_ended(&mut run) {
        kill_process(Pid::from_child(&run), Signal::TERM)?;
        if !within(Duration::from_secs(STOP_SECONDS), || has_ended(&mut run)) {
            run.kill()?;
        }
    }
    Ok(run.wait()?)
}
