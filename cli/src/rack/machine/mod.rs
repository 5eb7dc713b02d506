//! The steps on a machine of the rack. All that they write lies in one folder.

mod examine;
mod job;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::ensure;
use doca_hil_harness::runner::Supervisor;
use doca_hil_reports::RunDir;
use fs_err as fs;

use super::archive::{self, Packer};
use super::messages::{
    Answer, FINDINGS, JOURNAL, PROGRAM, RECORD, RECORD_ARCHIVE, REQUEST, REQUEST_ARCHIVE, Request,
    Stage,
};
use super::{NODE_NAME, read_json, write_json};
use job::Job;

/// The record was packed without its evidence.
const PACKED_IN_PART: &str = "packed-in-part";

/// Room for packing the verdicts, should the disk fill.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 4 << 20;

#[derive(clap::Args)]
pub struct Args {
    folder: PathBuf,
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    Examine,
    Poll {
        stage: Stage,
    },
    Job,
    /// With the length of the journal that the controller has
    Leave {
        received: u64,
    },
}

pub fn take(args: Args) -> anyhow::Result<String> {
    let folder = Folder(args.folder);
    ensure!(
        folder.file(PROGRAM).canonicalize().ok() == std::env::current_exe().ok(),
        "only the role runs this, in the folder that it has made"
    );
    match args.step {
        Step::Examine => folder.examine()?,
        Step::Poll { stage } => return Ok(folder.poll(stage)?.line()?),
        Step::Job => Job(&folder).work()?,
        Step::Leave { received } => folder.leave(received)?,
    }
    Ok(String::new())
}

struct Folder(PathBuf);

impl Folder {
    fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn request(&self) -> anyhow::Result<Request> {
        read_json(&self.file("request").join(REQUEST))
    }

    fn has_record(&self) -> bool {
        self.file(RECORD).join("plan.json").exists()
    }

    fn doca_hil(&self, subcommand: &str) -> Command {
        let mut command = Command::new(self.file(PROGRAM));
        command.arg(subcommand).current_dir(&self.0);
        command
    }

    /// An earlier play may have left a job, and a record that the controller never got.
    fn examine(&self) -> anyhow::Result<()> {
        Job(self).end()?;
        self.clear_but(&[PROGRAM, REQUEST_ARCHIVE, RECORD])?;
        archive::unpack(&self.file(REQUEST_ARCHIVE), &self.file("request"))?;
        let (own, sent) = (self.file(RECORD), self.file("request").join(RECORD));
        if own.exists() && !archive::continues(&own, &sent) {
            fs::remove_dir_all(&own)?;
        }
        if sent.exists() && !own.exists() {
            fs::rename(sent, own)?;
        }
        fs::write(self.file(RESERVE), vec![0; RESERVE_BYTES])?;
        write_json(&self.file(FINDINGS), &examine::findings(self)?)
    }

    fn poll(&self, stage: Stage) -> anyhow::Result<Answer> {
        let job = Job(self);
        job.note_heartbeat();
        match stage {
            Stage::Hold | Stage::Wait | Stage::Keep => job.hold(),
            Stage::Run => Ok(job.run()?.unwrap_or_else(|| self.progress())),
            Stage::Pack if !job.stop_the_run() => Ok(self.progress()),
            Stage::Pack => self.pack().map(|()| Answer::Packed),
        }
    }

    fn progress(&self) -> Answer {
        let Ok(run) = RunDir::open(self.file(RECORD)).and_then(|it| it.load()) else {
            return Answer::Running {
                done: 0,
                planned: 0,
                failed: 0,
            };
        };
        Answer::Running {
            done: run
                .plan
                .cases
                .iter()
                .filter(|case| run.finished(&case.key))
                .count(),
            planned: run.plan.cases.len(),
            failed: run
                .attempts
                .iter()
                .filter(|it| it.verdict.fails(run.plan.strict))
                .count(),
        }
    }

    /// On a full disk, the verdicts matter more than their evidence.
    fn pack(&self) -> anyhow::Result<()> {
        let record = self.file(RECORD);
        let pack = |left_out| {
            let mut packer = Packer::create(&self.file(RECORD_ARCHIVE))?;
            if self.has_record() {
                packer.add_folder(Path::new(RECORD), &record, left_out)?;
            }
            packer.finish()
        };
        let _ = fs::remove_file(self.file(RESERVE));
        if self.has_record() {
            fs::write(
                Supervisor::files_in(&record).join(NODE_NAME),
                examine::node_name(),
            )?;
        }
        if pack(None).is_err() {
            pack(Some("evidence"))?;
            fs::write(self.file(PACKED_IN_PART), "")?;
        }
        Ok(())
    }

    /// A record that the controller lacks stays for `--resume`.
    fn leave(&self, received: u64) -> anyhow::Result<()> {
        Job(self).end()?;
        let journal = self
            .file(RECORD)
            .join(JOURNAL)
            .metadata()
            .map_or(0, |it| it.len());
        let is_wanted = journal > received || self.file(PACKED_IN_PART).exists();
        self.clear_but(if is_wanted { &[RECORD] } else { &[] })?;
        Ok(fs::remove_dir(&self.0)?)
    }

    fn clear_but(&self, kept: &[&str]) -> anyhow::Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            match entry.file_type()?.is_dir() {
                _ if kept.iter().any(|name| entry.file_name() == *name) => {}
                true => fs::remove_dir_all(entry.path())?,
                false => fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }
}
