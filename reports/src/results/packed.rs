//! Routine results that a large report keeps compressed, and unpacks one machine at a time.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufWriter, Read};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use super::case::Tried;
use crate::{Attempt, CaseKey, CaseResult, Clause, Evidence, Site, Verdict};

/// Of one case's routine results with one verdict, a report lists this many one by one.
pub(crate) const LISTED: usize = 16;

/// What a report asks of every result.
#[derive(Clone, Copy)]
pub(crate) struct Outline<'a> {
    pub key: &'a CaseKey,
    pub verdict: Verdict,
    /// Empty for a packed result, unless it is `unsupported`.
    pub message: &'a str,
}

#[derive(Debug, Default)]
pub(crate) struct Packed {
    outlines: Vec<(Arc<CaseKey>, Verdict, Arc<str>)>,
    /// A [`Stored`] in JSON for each.
    bytes: Vec<u8>,
}

/// The clause, whether it is strict, the place of its run among the site's, and its one attempt.
type Stored = (Clause, bool, usize, Attempt);

/// Goes through the sites of one report, in their order.
#[derive(Default)]
pub(crate) struct Packer {
    listed: HashMap<(String, Verdict), usize>,
    /// What the results that were kept have shown, by the case's id.
    shown: HashMap<String, HashSet<String>>,
    keys: HashSet<Arc<CaseKey>>,
    messages: HashSet<Arc<str>>,
}

impl CaseResult {
    /// Nobody need read it: it was tried once, and found nothing wrong.
    pub(crate) fn is_routine(&self) -> bool {
        self.attempts.len() == 1
            && matches!(
                self.verdict,
                Verdict::Pass | Verdict::Observed | Verdict::Unsupported
            )
    }

    pub(crate) fn outline(&self) -> Outline<'_> {
        Outline {
            key: &self.key,
            verdict: self.verdict,
            message: self.message(),
        }
    }
}

impl Packer {
    /// Moves the results that the page will not list out of `site.cases`, unless they are `needed`.
    pub fn pack(&mut self, site: &mut Site, needed: impl Fn(&CaseKey) -> bool) -> io::Result<()> {
        let mut out = BufWriter::new(DeflateEncoder::new(Vec::new(), Compression::fast()));
        for mut case in std::mem::take(&mut site.cases) {
            if self.keeps(&case) || needed(&case.key) {
                site.cases.push(case);
                continue;
            }
            let reason = if case.verdict == Verdict::Unsupported {
                case.message()
            } else {
                ""
            };
            let key = shared(&mut self.keys, &case.key, |it| Arc::new(it.clone()));
            let reason = shared(&mut self.messages, reason, |it| it.into());
            site.packed.outlines.push((key, case.verdict, reason));
            let run = site
                .runs
                .iter()
                .position(|it| Arc::ptr_eq(it, &case.origin));
            let mut attempt = case.attempts.remove(0);
            attempt.evidence.plots.clear();
            let stored: Stored = (case.clause, case.strict, run.unwrap_or(0), attempt);
            serde_json::to_writer(&mut out, &stored)?;
        }
        site.packed.bytes = out.into_inner()?.finish()?;
        site.packed.bytes.shrink_to_fit();
        site.packed.outlines.shrink_to_fit();
        site.cases.shrink_to_fit();
        Ok(())
    }

    fn keeps(&mut self, case: &CaseResult) -> bool {
        let Some(evidence) = case.evidence().filter(|_| case.is_routine()) else {
            return true;
        };
        let listed = self
            .listed
            .entry((case.key.id.clone(), case.verdict))
            .or_default();
        *listed += 1;
        let is_listed = *listed <= LISTED;
        self.shows_more(&case.key.id, evidence) || is_listed
    }

    /// A report names each idle counter, each kind of plot and each receiver once.
    fn shows_more(&mut self, id: &str, evidence: &Evidence) -> bool {
        let plots = evidence.plots.iter().map(|it| &it.title);
        let names = evidence
            .unexercised
            .iter()
            .chain(plots)
            .chain(evidence.receivers.keys());
        let shown = self.shown.entry(id.into()).or_default();
        let new = Vec::from_iter(names.filter(|it| !shown.contains(*it)).cloned());
        let shows_more = !new.is_empty();
        shown.extend(new);
        shows_more
    }
}

/// The one copy of a value that many machines have.
fn shared<T: Eq + std::hash::Hash + ?Sized>(
    known: &mut HashSet<Arc<T>>,
    value: &T,
    copy: fn(&T) -> Arc<T>,
) -> Arc<T> {
    known.get(value).cloned().unwrap_or_else(|| {
        let new = copy(value);
        known.insert(Arc::clone(&new));
        new
    })
}

impl Site {
    /// Every result, packed or not.
    pub(crate) fn outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        self.cases
            .iter()
            .map(CaseResult::outline)
            .chain(self.packed_outlines())
    }

    pub(crate) fn packed_outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        let outlines = self.packed.outlines.iter();
        outlines.map(|(key, verdict, message)| Outline {
            key,
            verdict: *verdict,
            message,
        })
    }

    /// The results of the case with this id, packed or not.
    pub(crate) fn outlines_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = Outline<'a>> {
        let first = self
            .packed
            .outlines
            .partition_point(|it| it.0.id.as_str() < id);
        let packed = self
            .packed_outlines()
            .skip(first)
            .take_while(move |it| it.key.id == id);
        let kept = self
            .cases_under(id)
            .iter()
            .filter(move |it| it.key.id == id);
        kept.map(CaseResult::outline).chain(packed)
    }

    /// Lends every result in full, in order of id and device. Those that were packed lack their plots.
    pub(crate) fn with_all_cases<T>(
        &self,
        read: impl FnOnce(&[&CaseResult]) -> T,
    ) -> io::Result<T> {
        let mut json = Vec::new();
        if !self.packed.outlines.is_empty() {
            DeflateDecoder::new(&self.packed.bytes[..]).read_to_end(&mut json)?;
        }
        let stored = serde_json::Deserializer::from_slice(&json).into_iter::<Stored>();
        let unpack = |stored: serde_json::Result<Stored>| {
            let (clause, strict, run, attempt) = stored?;
            let (key, origin) = (attempt.key.clone(), &self.runs[run]);
            let tried = Tried {
                clause,
                planned_by: Arc::clone(origin),
                strict,
                started: true,
                attempts: vec![(attempt, Arc::clone(origin))],
            };
            Ok(CaseResult::judge(key, tried, &self.policy))
        };
        let unpacked = stored.map(unpack).collect::<io::Result<Vec<_>>>()?;
        let mut all = Vec::from_iter(self.cases.iter().chain(&unpacked));
        all.sort_by_key(|case| &case.key);
        Ok(read(&all))
    }
}
