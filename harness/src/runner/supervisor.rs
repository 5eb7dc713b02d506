//! Executes one planned case: its lease, its worker, its clean-up and its journal entries.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use chrono::Utc;
use doca_hil_reports::{Attempt, Evidence, Layer, PlannedCase, RunDir, Standing, Verdict, Waiver};

use super::smokes::Tried;
use super::{RunError, Setup, interrupt, judge};
use crate::case::ArmedRecord;
use crate::lab::kernel_log::KernelLog;
use crate::lab::lease::{Lease, Turn, acquired, open_shared};
use crate::lab::losses::Losses;
use crate::lab::reproducer;
use crate::lab::rig::check::SiteChecks;
use crate::lab::rig::{CardAddress, PciAddress, RigFile};
use crate::lab::worker;
use crate::lab::worker::{Ended, Job, Task, Waits, WorkDir, Worker};
use crate::{Catalogue, Outcome, Stop};

const LAST_CALLS: usize = 12;
/// With less room than this, a failure to write is the disk's and says nothing of the library.
const LEAST_FREE_BYTES: u64 = 8 << 20;

pub struct Supervisor {
    pub(super) catalogue: Catalogue,
    pub(super) run_dir: RunDir,
    root: PathBuf,
    setup: Setup,
    socket_direct_cards: OnceLock<Vec<Vec<CardAddress>>>,
    pub(super) waivers: OnceLock<Option<Vec<Waiver>>>,
    pub(super) waits_in_full: bool,
}

impl Supervisor {
    /// The folder of a run that holds the runner's own files.
    pub fn files_in(run_dir: &Path) -> PathBuf {
        run_dir.join("runner")
    }

    pub fn begin(run_dir: RunDir, setup: &Setup) -> Result<Self, RunError> {
        setup.write(&Self::files_in(run_dir.path()))?;
        Self::join(run_dir)
    }

    /// For a plan that was made from [`Catalogue::for_rig`].
    pub fn begin_on(run_dir: RunDir, setup: &Setup, rig: &RigFile) -> Result<Self, RunError> {
        SiteChecks::of(rig).write(&Self::files_in(run_dir.path()))?;
        let mut setup = setup.clone();
        rig.equip(&mut setup.options.target);
        Self::begin(run_dir, &setup)
    }

    /// Takes part in a run that has begun.
    pub fn join(run_dir: RunDir) -> Result<Self, RunError> {
        let root = std::path::absolute(run_dir.path())?;
        let checks = SiteChecks::read(&Self::files_in(&root))?;
        Ok(Self {
            catalogue: Catalogue::collect().with_site_checks(&checks),
            setup: Setup::read(&Setup::file_in(&Self::files_in(&root)))?,
            socket_direct_cards: OnceLock::new(),
            waivers: OnceLock::new(),
            waits_in_full: false,
            run_dir,
            root,
        })
    }

    /// Makes each case wait its whole deadline and run once, whatever a smoke has lost.
    pub fn waiting_in_full(self, waits_in_full: bool) -> Self {
        Self {
            waits_in_full,
            ..self
        }
    }

    pub(super) fn losses(&self) -> Losses {
        Losses::in_run(&Self::files_in(&self.root))
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Keeps a second `doca-hil run` out of this run's folder while the file is open.
    pub fn claim(&self) -> Result<File, RunError> {
        let lock = open_shared(&Self::files_in(&self.root), "run.lock")?;
        match acquired(lock.try_lock())? {
            true => Ok(lock.into_file()),
            false => Err(RunError::Target(format!(
                "the run in {} is still going; wait for it to end",
                self.root.display()
            ))),
        }
    }

    /// Removes the containers and folders of workers that have died. If Docker is down, the cases will say so.
    pub fn sweep(&self) {
        if self.setup.options.rig.receivers.uses_containers() {
            let _ = doca_hil_receivers::containers::sweep();
        }
        doca_hil_receivers::scratch::sweep();
    }

    pub fn lease(&self, card: Option<CardAddress>) -> Outcome<Option<Lease>> {
        let patience = self.setup.options.rig.deadlines.lease();
        let take = |card| {
            Lease::take_all(
                &self.setup.lock_dir(),
                &self.addresses_of(card),
                &self.setup.run_id,
                patience,
            )
        };
        card.map(take).transpose()
    }

    /// Several if the card is socket-direct.
    pub(super) fn addresses_of(&self, card: CardAddress) -> Vec<CardAddress> {
        let cards = self
            .socket_direct_cards
            .get_or_init(|| self.setup.platform.socket_direct_cards());
        cards
            .iter()
            .find(|it| it.contains(&card))
            .cloned()
            .unwrap_or(vec![card])
    }

    /// Runs and records one case. `lease` is the caller's attempt to take the case's card.
    pub fn execute(
        &self,
        planned: &PlannedCase,
        lease: &Outcome<Option<Lease>>,
    ) -> Result<Attempt, RunError> {
        let attempt = self.execute_one_of_many(planned, lease, &|| ())?;
        self.sync().map(|()| attempt)
    }

    pub(super) fn sync(&self) -> Result<(), RunError> {
        Ok(self.run_dir.sync()?)
    }

    /// The verdict reaches the disk with the next case's start, or with [`Self::sync`].
    pub(super) fn execute_one_of_many(
        &self,
        planned: &PlannedCase,
        lease: &Outcome<Option<Lease>>,
        when_overdue: &dyn Fn(),
    ) -> Result<Attempt, RunError> {
        let attempts = match self.waits_of(planned) {
            Waits::AsASmoke => self.try_smoke(planned, lease, when_overdue),
            _ => self
                .attempt(planned, lease, &mut || ())
                .map(|it| vec![it.attempt]),
        };
        let is_clean = |all: &Vec<Attempt>| all.iter().all(|it| it.verdict == Verdict::Pass);
        if !attempts.as_ref().is_ok_and(is_clean) {
            self.check_free_space()?;
        }
        let mut attempts = attempts?;
        self.run_dir.write_attempts(&attempts)?;
        let failed = attempts.iter().position(|it| it.verdict.fails(true));
        Ok(attempts.swap_remove(failed.unwrap_or(0)))
    }

    pub(super) fn attempt(
        &self,
        planned: &PlannedCase,
        lease: &Outcome<Option<Lease>>,
        when_overdue: &mut dyn FnMut(),
    ) -> Result<Tried, RunError> {
        let port = port_of(planned);
        let alone = self
            .catalogue
            .get(&planned.key.id)
            .is_some_and(|it| it.runs_alone());
        let turn = lease.as_ref().map_err(Stop::clone).and_then(|_| {
            let turn = Turn::take(&Self::files_in(&self.root), alone)?;
            self.undo_what_is_armed(port)?;
            Ok(turn)
        });
        let _turn = match turn {
            Ok(turn) if !interrupt::requested() => turn,
            Err(stop) if !interrupt::requested() => {
                return Ok(self.unattempted(planned, stop).into());
            }
            _ => return Ok(self.interrupted(planned).into()),
        };

        self.check_free_space()?;
        let (started, clock) = (Utc::now(), Instant::now());
        let (waits, limit) = (self.waits_of(planned), self.setup.options.case_timeout());
        let (task, kernel_log) = (
            Task::Case(planned.key.id.clone(), waits),
            KernelLog::from_now(),
        );
        // The worker starts up while the disk works, and begins its case only in `finish`.
        let worker = self.start(task, port, &planned.key.to_string())?;
        self.run_dir.record_start(&planned.key)?;
        let ended = match waits {
            Waits::AsASmoke => worker.finish_smoke(limit, when_overdue)?,
            _ => worker.finish(limit)?,
        };
        let duration_ms = clock.elapsed().as_millis() as u64;
        let outcome = worker::outcome(&ended).map(drop);
        reproducer::write(&ended, reproducer::Scene::of(&self.setup, port))?;
        if ended.account.outcome.is_none() {
            self.sweep();
        }
        let undone = self.undo_what_is_armed(port);
        if interrupt::requested() && ended.account.outcome.is_none() {
            ended.dir.discard();
            return Ok(self.interrupted(planned).into());
        }

        let mut evidence = ended.account.evidence.clone();
        evidence.checks = ended.account.checks;
        if let Err(stop) = &undone {
            evidence.notes.push(stop.finding.message.clone());
        }
        let standing = match ended.account.left_sources {
            true => Standing::Unspecified,
            false => planned.clause.standing,
        };
        let outcome = judge::unless_starved(outcome, standing, &ended).and(undone);
        let mut attempt = Attempt {
            started,
            duration_ms,
            ..self.judged(planned, standing, outcome, evidence)
        };
        if let Some(smoke) = &ended.account.rests_on {
            attempt.rest_on(smoke);
        }
        if attempt.verdict.fails(true) {
            fs_err::write(ended.dir.path().join("kernel.log"), kernel_log.text())?;
        }
        // A worker opens this file before it knows whether it will crash.
        let backtrace = ended.dir.backtrace();
        if backtrace.metadata().is_ok_and(|it| it.len() == 0) {
            fs_err::remove_file(backtrace)?;
        }
        self.settle_evidence(&ended, &mut attempt)?;
        Ok(Tried {
            attempt,
            lost: ended.account.lost,
        })
    }

    fn judged(
        &self,
        planned: &PlannedCase,
        standing: Standing,
        outcome: Outcome,
        mut evidence: Evidence,
    ) -> Attempt {
        let declared = self
            .catalogue
            .get(&planned.key.id)
            .map_or(standing, |it| it.standing);
        let (verdict, finding) = judge::verdict(outcome, declared, standing, &mut evidence);
        Attempt {
            key: planned.key.clone(),
            started: Utc::now(),
            duration_ms: 0,
            verdict,
            finding,
            evidence,
        }
    }

    fn unattempted(&self, planned: &PlannedCase, stop: Stop) -> Attempt {
        self.judged(
            planned,
            planned.clause.standing,
            Err(stop),
            Evidence::default(),
        )
    }

    fn interrupted(&self, planned: &PlannedCase) -> Attempt {
        Attempt {
            verdict: Verdict::NotRun,
            ..self.unattempted(planned, interrupt::stop())
        }
    }

    fn settle_evidence(&self, ended: &Ended, attempt: &mut Attempt) -> io::Result<()> {
        let of_interest = match attempt.verdict {
            Verdict::Pass | Verdict::Unsupported => false,
            Verdict::Observed => ended.account.outcome.is_none(),
            _ => attempt.untested_because().is_none(),
        };
        if !of_interest && !self.setup.options.keep_evidence {
            ended.dir.discard();
            return Ok(());
        }
        let calls = ended.trace.as_ref().map_or(&[][..], |trace| &trace.calls);
        let last = &calls[calls.len().saturating_sub(LAST_CALLS)..];
        attempt.evidence.last_calls = last.iter().map(ToString::to_string).collect();
        for file in ended.dir.keep()? {
            let relative = file.strip_prefix(&self.root).unwrap_or(&file);
            attempt.evidence.files.push(relative.display().to_string());
        }
        Ok(())
    }

    pub(super) fn start(
        &self,
        task: Task,
        port: Option<PciAddress>,
        name: &str,
    ) -> io::Result<Worker> {
        let job = Job {
            task,
            port,
            marker: fastrand::u64(..),
            setup_file: Setup::file_in(&Self::files_in(&self.root)),
            dir: WorkDir::create(&self.root.join("evidence"), name)?,
        };
        Worker::start(&self.setup, job)
    }

    /// Undoes what a case of this or an earlier run recorded on the card, and nothing else.
    fn undo_what_is_armed(&self, port: Option<PciAddress>) -> Outcome {
        let Some(card) = port.map(PciAddress::card) else {
            return Ok(());
        };
        let lock_dir = self.setup.lock_dir();
        let still_armed = |cause: String| {
            Stop::blocked(
                Layer::Device,
                format!("a case left card {card} armed, and that cannot be undone: {cause}"),
                format!(
                    "put the card back by hand, then empty {}/{card}.armed",
                    lock_dir.display()
                ),
            )
        };
        let file = ArmedRecord::open(&lock_dir, card)?;
        let records = ArmedRecord::read(&file).map_err(|error| still_armed(error.to_string()))?;
        for record in records.iter().rev() {
            let task = Task::Helper(record.undo.clone(), record.argument.clone());
            let worker = self.start(task, Some(record.port), &format!("undo@{}", record.port))?;
            let ended = worker.finish_regardless(self.setup.options.case_timeout())?;
            if let Err(stop) = worker::outcome(&ended) {
                ended.dir.keep()?;
                return Err(still_armed(format!(
                    "{}: {}",
                    record.undo, stop.finding.message
                )));
            }
            ended.dir.discard();
            record.remove_from(&file)?;
        }
        Ok(())
    }

    /// Records the cases that are certainly unsupported, so that nextest can show them as
    /// ignored. Whatever goes wrong here is left for the cases themselves to meet.
    pub fn screen(&self, cases: &[PlannedCase]) -> Result<(), RunError> {
        let mut by_port: BTreeMap<Option<PciAddress>, Vec<&PlannedCase>> = BTreeMap::new();
        for planned in cases {
            by_port.entry(port_of(planned)).or_default().push(planned);
        }
        let mut attempts = Vec::new();
        for (port, cases) in by_port {
            let (dir, run_id) = (self.setup.lock_dir(), &self.setup.run_id);
            let take = |port: PciAddress| {
                Lease::take_all(
                    &dir,
                    &self.addresses_of(port.card()),
                    run_id,
                    Default::default(),
                )
            };
            let Ok(_lease) = port.map(take).transpose() else {
                continue;
            };
            let ids = cases.iter().map(|planned| planned.key.id.clone()).collect();
            let worker = self.start(Task::Screen(ids), port, "screen")?;
            let ended = worker.finish(self.setup.options.case_timeout())?;
            ended.dir.discard();
            if ended.account.outcome.is_none() {
                continue;
            }
            for (id, stop) in ended.account.unsupported {
                let planned = cases.iter().find(|planned| planned.key.id == id);
                attempts.extend(planned.map(|planned| self.unattempted(planned, stop)));
            }
        }
        Ok(self.run_dir.record_attempts(&attempts)?)
    }

    fn check_free_space(&self) -> Result<(), RunError> {
        match rustix::fs::statvfs(&self.root) {
            Ok(disk)
                if disk.f_blocks > 0
                    && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_FREE_BYTES =>
            {
                Err(RunError::DiskFull(self.root.display().to_string()))
            }
            _ => Ok(()),
        }
    }

    pub fn card_of(planned: &PlannedCase) -> Option<CardAddress> {
        port_of(planned).map(PciAddress::card)
    }
}

pub(super) fn port_of(planned: &PlannedCase) -> Option<PciAddress> {
    planned.key.device.as_ref()?.parse().ok()
}
