//! Packs what a vendor ticket needs for one cause or one case. Nothing leaves the machine.

pub(crate) mod redact;
mod survey;
mod ticket;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::ptr;

use flate2::{Compression, write::GzEncoder};

use crate::compare::wording::what;
use crate::render::bug_lines;
use crate::text::{printable, printable_lines, some_of};
use crate::{Attempt, CaseResult, History, RecordError, Report, Site, files};
use redact::Redactor;

const LIMIT_MIB: u64 = 512;
const ROOT: &str = "doca-hil-bundle";

#[derive(Clone, Debug)]
pub enum Redaction {
    /// Host names, addresses and serials, and these words too.
    Replace {
        also: Vec<String>,
    },
    Keep,
}

#[derive(Debug)]
pub struct Bundle {
    /// The case, as `ID@DEVICE`.
    pub case: String,
    pub files: Vec<(String, Vec<u8>)>,
    /// Evidence that the record names and that could not be packed.
    pub left_out: Vec<String>,
}

impl Bundle {
    /// `wanted` is a case's name, or enough of it to tell it from the others.
    pub fn new(report: &Report, wanted: &str, redaction: &Redaction) -> Result<Self, RecordError> {
        let (site, case) = find(report, wanted)?;
        let mut bundle = Self::of(report, site, case, &[], redaction);
        bundle.redact(report, site, redaction);
        Ok(bundle)
    }

    /// Of the cause with this number, with the text of a ticket. A `history` tells when it began.
    pub fn of_cause(
        report: &Report,
        number: usize,
        history: Option<&History>,
        redaction: &Redaction,
    ) -> Result<Self, RecordError> {
        let cause = report.cause(number)?;
        let results = || {
            cause
                .members
                .iter()
                .filter_map(|it| it.result(&report.sites))
        };
        let (site, case) = results().next().ok_or_else(|| {
            RecordError::Refused(format!(
                "the cases of cause {number} did not run, so there is no evidence; run them"
            ))
        })?;
        let first_with = |file| {
            let mut cases = results()
                .filter(|it| ptr::eq(it.0, site))
                .map(|(_, case)| case);
            cases.find(|case| {
                case.evidence()
                    .is_some_and(|it| it.files.iter().any(|it| it.ends_with(file)))
            })
        };
        let others = ["reproducer.c", "backtrace.txt"]
            .into_iter()
            .filter_map(first_with);
        let mut bundle = Self::of(report, site, case, &Vec::from_iter(others), redaction);
        let files = &bundle.files;
        let ticket = ticket::Ticket {
            report,
            cause,
            site,
            case,
            history,
            files,
        }
        .text();
        bundle
            .files
            .insert(0, ("ticket.txt".into(), ticket.into_bytes()));
        bundle.redact(report, site, redaction);
        Ok(bundle)
    }

    fn redact(&mut self, report: &Report, site: &Site, redaction: &Redaction) {
        if let Redaction::Replace { also } = redaction {
            let mut redactor = Redactor::new(site, also);
            redactor.add_neighbours(site, &report.sites);
            redactor.apply(&mut self.files);
        }
    }

    fn of(
        report: &Report,
        site: &Site,
        case: &CaseResult,
        others: &[&CaseResult],
        redaction: &Redaction,
    ) -> Self {
        let mut bundle = Self {
            case: case.key.to_string(),
            files: Vec::new(),
            left_out: Vec::new(),
        };
        bundle.add_evidence(case);
        others.iter().for_each(|other| bundle.add_evidence(other));
        let capabilities = ticket::capabilities(site);
        if !capabilities.is_empty() {
            bundle
                .files
                .insert(0, ("capabilities.txt".into(), capabilities.into_bytes()));
        }
        let versions = serde_json::json!({
            "simulated": report.simulated,
            "environment": site.environment,
            "receivers": site.receivers,
            "seed": case.origin.plan.seed,
        });
        let attempts = serde_json::json!({
            "format": crate::FORMAT,
            "simulated": report.simulated,
            "clause": case.clause,
            "attempts": Vec::from_iter(case.attempts.iter().map(as_shown)),
        });
        let own = [
            ("README.txt", bundle.readme(report, site, case, redaction)),
            ("versions.json", format!("{versions:#}\n")),
            ("case.json", format!("{attempts:#}\n")),
        ];
        bundle.files.splice(
            0..0,
            own.map(|(name, text)| (name.to_owned(), text.into_bytes())),
        );
        bundle
    }

    fn add_evidence(&mut self, case: &CaseResult) {
        let names: BTreeSet<_> = case
            .attempts
            .iter()
            .flat_map(|attempt| &attempt.evidence.files)
            .collect();
        let mut room = LIMIT_MIB << 20;
        for name in names {
            if self.files.iter().any(|(packed, _)| packed == name) {
                continue;
            }
            match read_inside(&case.origin.dir, name, room) {
                Ok(bytes) => {
                    room -= bytes.len() as u64;
                    self.files.push((name.clone(), bytes));
                }
                Err(why) => self.left_out.push(format!("{}: {why}", printable(name))),
            }
        }
    }

    fn readme(
        &self,
        report: &Report,
        site: &Site,
        case: &CaseResult,
        redaction: &Redaction,
    ) -> String {
        let mut lines = Vec::new();
        if site.simulated() {
            lines.push("This run is simulated. It says nothing of DOCA or of any card.\n".into());
        }
        // A case that has lost a capability still passes.
        let name = site.name();
        let changes = report
            .changes()
            .filter(|it| it.key == case.key && it.site == name);
        let mut changes = changes
            .filter(|it| it.signature.is_some() && !it.kind.is_a_verdict())
            .peekable();
        if changes.peek().is_none() {
            lines.push(format!(
                "{} {}\n{}: {}\n",
                case.unwaived_verdict(),
                case.key,
                case.clause.id,
                case.message()
            ));
        }
        lines.extend(changes.map(|it| {
            format!(
                "regression {}\n{}: {}: {}\n",
                case.key,
                case.clause.id,
                it.kind.name(),
                what(it)
            )
        }));
        lines.push(format!(
            "{:<10} {} ({})",
            "source", case.clause.source, case.clause.standing
        ));
        lines.extend(
            bug_lines(site, case)
                .iter()
                .map(|(label, value)| format!("{label:<10} {value}")),
        );
        let mut section = |heading: &str, items: Vec<&String>| {
            if !items.is_empty() {
                lines.push(format!("\n{heading}"));
                lines.extend(items.iter().map(|item| format!("  {item}")));
            }
        };
        section(
            "Last calls",
            case.evidence()
                .iter()
                .flat_map(|evidence| &evidence.last_calls)
                .collect(),
        );
        section(
            "Evidence",
            self.files.iter().map(|(name, _)| name).collect(),
        );
        section("Left out", self.left_out.iter().collect());
        if matches!(redaction, Redaction::Replace { .. }) {
            lines.push("\nHost names, serials, and IP and MAC addresses are replaced, each by one stand-in in every file.".into());
            lines.push(
                "In binary files a stand-in is cut or padded to the length of what it replaces."
                    .into(),
            );
        }
        printable_lines(&lines.join("\n")) + "\n"
    }

    /// Writes a `.tar.gz`, atomically and never over another file.
    pub fn write(&self, path: &Path) -> Result<(), RecordError> {
        if path.symlink_metadata().is_ok() {
            return Err(RecordError::InTheWay(path.into()));
        }
        files::write_atomically(path, self.archive().map_err(RecordError::unwritable(path))?)
    }

    fn archive(&self) -> io::Result<Vec<u8>> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
        let now = chrono::Utc::now().timestamp().unsigned_abs();
        for (name, bytes) in &self.files {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            header.set_uid(0);
            header.set_gid(0);
            header.set_mtime(now);
            archive.append_data(&mut header, Path::new(ROOT).join(name), bytes.as_slice())?;
        }
        archive.into_inner()?.finish()
    }
}

/// With the words of the reports, in place of those that waivers are signed with.
fn as_shown(attempt: &Attempt) -> Attempt {
    let mut shown = attempt.clone();
    if let Some((finding, message)) = shown.finding.as_mut().zip(attempt.message()) {
        finding.message = message;
    }
    shown
}

/// A run directory may come from anyone, so it cannot make us pack files from elsewhere.
fn read_inside(dir: &Path, name: &str, room: u64) -> Result<Vec<u8>, String> {
    let resolve = |path: &Path| path.canonicalize().map_err(|error| error.to_string());
    let path = resolve(&dir.join(name))?;
    let plain = Path::new(name)
        .components()
        .all(|part| matches!(part, std::path::Component::Normal(_)));
    if !plain || !path.starts_with(resolve(dir)?) {
        return Err("it lies outside the run directory".into());
    }
    if path.metadata().is_ok_and(|metadata| metadata.len() > room) {
        return Err(format!("a bundle holds at most {LIMIT_MIB} MiB"));
    }
    files::read(&path, LIMIT_MIB).map_err(|_| "it is not a readable file".into())
}

fn find<'a>(report: &'a Report, wanted: &str) -> Result<(&'a Site, &'a CaseResult), RecordError> {
    let named = |test: &dyn Fn(&CaseResult) -> bool| -> Vec<_> {
        report.cases().filter(|(_, case)| test(case)).collect()
    };
    let mut found = named(&|case| case.key.id == wanted || case.key.to_string() == wanted);
    if found.is_empty() {
        found = named(&|case| case.key.to_string().contains(wanted));
    }
    // One case on several ports: any port that shows the problem will do.
    if found
        .windows(2)
        .all(|pair| pair[0].1.key.id == pair[1].1.key.id)
    {
        found.sort_by_key(|(_, case)| {
            (
                !case.unwaived_verdict().fails(true),
                !report
                    .changes()
                    .any(|it| it.regression && it.key == case.key),
                case.finding().is_none(),
            )
        });
        found.truncate(1);
    }
    let problem = match found.as_slice() {
        [one] => return Ok(*one),
        [] => {
            let ids = report.cases().map(|(_, case)| &case.key.id);
            let nearest = ids.min_by_key(|id| strsim::levenshtein(id, wanted));
            format!(
                "this run has no case {wanted:?}; the nearest is {}",
                nearest.map_or("none", String::as_str)
            )
        }
        many => format!(
            "{wanted:?} matches {}; name one of them",
            some_of(many.iter().map(|(_, case)| case.key.to_string()), 6)
        ),
    };
    Err(RecordError::Refused(printable(&problem).into()))
}
