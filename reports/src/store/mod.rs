//! The run directory: a plan, a journal, and the policy that the run was judged by.

pub(crate) mod checksums;
pub(crate) mod journal;
mod merged;
mod record;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use merged::Merged;
pub use record::Record;

use crate::policy::{KEPT_BASELINE, KEPT_WAIVERS};
use crate::{
    Attempt, CaseKey, FORMAT, Plan, Policy, PolicyFiles, RecordError, Verdict, Waiver, files,
};

const PLAN: &str = "plan.json";
const JOURNAL: &str = "journal.jsonl";
const POLICY: &str = "policy";
const HARNESS_FOLDERS: [&str; 2] = ["evidence", "runner"];
const PLAN_LIMIT_MIB: u64 = 128;

#[derive(Clone, Debug)]
pub struct RunDir {
    path: PathBuf,
}

/// A run as it was recorded, before any judgement.
#[derive(Clone, Debug)]
pub struct Run {
    pub dir: PathBuf,
    pub plan: Plan,
    /// In the order in which they ended.
    pub attempts: Vec<Attempt>,
    /// Each start, whether or not it came to an end.
    pub starts: Vec<CaseKey>,
    /// Damage that was found, each naming its file.
    pub warnings: Vec<String>,
    /// Whether the damage could hide a failure.
    pub damaged: bool,
    /// The waivers and the baseline that the run was given.
    pub policy: Policy,
}

impl Run {
    pub fn new(dir: impl Into<PathBuf>, plan: Plan, attempts: Vec<Attempt>) -> Self {
        Self {
            dir: dir.into(),
            plan,
            starts: attempts.iter().map(|attempt| attempt.key.clone()).collect(),
            attempts,
            warnings: Vec::new(),
            damaged: false,
            policy: Policy::default(),
        }
    }

    /// Whether a resumed run may leave this case alone.
    pub fn finished(&self, key: &CaseKey) -> bool {
        self.times_finished(key) > 0
    }

    pub fn times_finished(&self, key: &CaseKey) -> usize {
        let is_whole = |attempt: &&Attempt| {
            attempt.key == *key
                && attempt.verdict != Verdict::NotRun
                && !journal::is_stand_in(attempt)
        };
        self.attempts.iter().filter(is_whole).count()
    }
}

impl RunDir {
    /// Makes the folder and claims it. Of two runs that race for one folder, one is refused.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, RecordError> {
        let path = path.as_ref();
        files::make_dir(path)?;
        let taken = |name: &str| path.join(name).symlink_metadata().is_ok();
        if taken(PLAN) || taken(JOURNAL) {
            return Err(RecordError::HoldsRun(path.into()));
        }
        let mut ours = files::FILE_NAMES.into_iter().chain(HARNESS_FOLDERS).chain([
            POLICY,
            record::TERMS,
            record::HEALTH,
            checksums::NAME,
        ]);
        if let Some(name) = ours.find(|name| taken(name)) {
            return Err(RecordError::InTheWay(path.join(name)));
        }
        match File::create_new(path.join(JOURNAL)) {
            Ok(_) => Ok(Self { path: path.into() }),
            Err(e) if e.kind() == io::ErrorKind::AlreadyExists => {
                Err(RecordError::HoldsRun(path.into()))
            }
            Err(e) => Err(RecordError::unwritable(path)(e)),
        }
    }

    /// Opens a folder that a run has claimed, even if its plan is not written yet.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, RecordError> {
        let path = path.as_ref();
        path.metadata().map_err(RecordError::unreadable(path))?;
        if !path.join(PLAN).exists() && !path.join(JOURNAL).exists() {
            return Err(RecordError::NotARun(path.into()));
        }
        Ok(Self { path: path.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write_plan(&self, plan: &Plan) -> Result<(), RecordError> {
        self.write_json(PLAN, plan)
    }

    fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), RecordError> {
        let path = self.path.join(name);
        let json = serde_json::to_vec_pretty(value)
            .map_err(|e| RecordError::unwritable(&path)(e.into()))?;
        files::write_atomically(&path, json)?;
        checksums::renew(&self.path, name)
    }

    pub fn read_plan(&self) -> Result<Plan, RecordError> {
        let path = self.path.join(PLAN);
        if !path.exists() {
            return Err(RecordError::NotARun(self.path.clone()));
        }
        read_plan(&path)
    }

    pub fn record_start(&self, key: &CaseKey) -> Result<(), RecordError> {
        journal::append_start(&self.path.join(JOURNAL), key)
    }

    pub fn record_attempt(&self, attempt: &Attempt) -> Result<(), RecordError> {
        self.record_attempts(std::slice::from_ref(attempt))
    }

    pub fn record_attempts(&self, attempts: &[Attempt]) -> Result<(), RecordError> {
        self.write_attempts(attempts)?;
        self.sync()
    }

    /// They outlive this process at once, and the machine after the next start or [`Self::sync`].
    pub fn write_attempts(&self, attempts: &[Attempt]) -> Result<(), RecordError> {
        journal::append_attempts(&self.path.join(JOURNAL), attempts)
    }

    pub fn sync(&self) -> Result<(), RecordError> {
        journal::sync(&self.path.join(JOURNAL))
    }

    /// Copies the waivers and the baseline in, so that a later report judges by the same ones.
    pub fn keep_policy(&self, policy: &PolicyFiles) -> Result<(), RecordError> {
        policy.copy_to(&self.path.join(POLICY))?;
        let given = kept_policy_names().into_iter();
        let mut given = given.zip([&policy.waivers, &policy.baseline]);
        given.try_for_each(|(name, path)| match path {
            Some(_) => checksums::renew(&self.path, &name),
            None => Ok(()),
        })
    }

    /// Those that the run was given.
    pub fn waivers(&self) -> Result<Vec<Waiver>, RecordError> {
        let files = PolicyFiles {
            baseline: None,
            ..PolicyFiles::kept_in(&self.path.join(POLICY))
        };
        Ok(files.load()?.waivers.unwrap_or_default())
    }

    /// Without the policy that the run was given.
    pub(crate) fn load_results(&self) -> Result<Run, RecordError> {
        let mut run = Run::new(&self.path, self.read_plan()?, Vec::new());
        journal::read_into(&self.path.join(JOURNAL), &mut run)?;
        Ok(run)
    }

    pub fn load(&self) -> Result<Run, RecordError> {
        let mut run = self.load_results()?;
        match PolicyFiles::kept_in(&self.path.join(POLICY)).load() {
            Ok(policy) => run.policy = policy,
            Err(newer @ RecordError::NewerFormat { .. }) => return Err(newer),
            Err(error) => {
                run.warnings.push(error.to_string());
                run.damaged = true;
            }
        }
        Ok(run)
    }
}

fn kept_policy_names() -> [String; 2] {
    [KEPT_WAIVERS, KEPT_BASELINE].map(|name| format!("{POLICY}/{name}"))
}

/// Reads a plan file, a run directory's plan, or every plan in a folder of those.
pub fn read_plans(path: &Path) -> Result<Vec<Plan>, RecordError> {
    if !path.is_dir() {
        return Ok(vec![read_plan(path)?]);
    }
    if path.join(PLAN).exists() {
        return Ok(vec![read_plan(&path.join(PLAN))?]);
    }
    let plans: Vec<Plan> = files::list(path)?
        .into_iter()
        .filter(|entry| entry.join(PLAN).exists() || entry.extension().is_some_and(|e| e == "json"))
        .map(|entry| {
            read_plan(&if entry.is_dir() {
                entry.join(PLAN)
            } else {
                entry
            })
        })
        .collect::<Result<_, _>>()?;
    if plans.is_empty() {
        return Err(RecordError::NotARun(path.into()));
    }
    Ok(plans)
}

fn read_plan(path: &Path) -> Result<Plan, RecordError> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let bytes = files::read(path, PLAN_LIMIT_MIB)?;
    let damaged = |e| {
        RecordError::malformed(
            path,
            format!("this is not a whole plan ({e}); restore it from a copy, or run again"),
        )
    };
    let plan = serde_json::from_slice::<Plan>(&bytes);
    let format = match &plan {
        Ok(plan) => plan.format.into(),
        // A newer format need not read as a plan at all.
        Err(_) => {
            serde_json::from_slice::<Header>(&bytes)
                .map_err(damaged)?
                .format
        }
    };
    RecordError::check_format(path, format, FORMAT)?;
    plan.map_err(damaged)
}
