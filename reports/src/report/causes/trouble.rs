//! One failure or regression, as the facts that causes are told apart by.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::policy::signature::stable_words;
use crate::{CaseKey, CaseResult, Change, ChangeKind, Family, Finding, Layer, Site, Verdict};

/// Words that findings about anything have.
const COMMON_WORDS: &str = "a after all an and another are as at be before by can changed counter data datagram did do \
    doe each error far file first flow for from ha had have i in it limit list no not number of on one or other read \
    record sample serie than that the thi to wa went were which with wrong behaviour now false";

/// The steps of the debug ladder in NVIDIA's workflow guides, in the order in which to mend things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rung {
    Install,
    Version,
    Runtime,
    Program,
    Driver,
}

/// What went wrong. Troubles of one kind in one area have one cause.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind<'a> {
    MixedVersions,
    /// The driver or the firmware refused with this code, whichever call had asked.
    Below(&'a str),
    /// A call gave this code, where it should have given another.
    Code(&'a str, &'a str),
    /// A call that must be refused was not, in the situation that the words describe.
    Accepted(&'a str, String),
    /// A crash or a hang. It names the call only if that was a misuse, since legal calls share their code.
    Death(Option<&'a str>, &'a str),
    /// With the title's words, unless all of the family are one.
    Of(Family, String),
    Changed(ChangeKind, String),
    Worded(String),
}

pub(super) struct Trouble<'a> {
    pub site: &'a Site,
    pub key: &'a CaseKey,
    /// None for a case that has gone missing.
    pub case: Option<&'a CaseResult>,
    /// What makes it a regression.
    pub change: Option<&'a Change>,
}

impl<'a> Trouble<'a> {
    /// A change in a case that holds has none.
    pub fn finding(&self) -> Option<&'a Finding> {
        let case = self.case?;
        let is_about_the_clause =
            |change: &Change| change.subject == "clause" && case.symptom.is_some();
        let is_its_own = self
            .change
            .is_none_or(|it| it.kind.is_a_verdict() || is_about_the_clause(it));
        case.finding().filter(|_| is_its_own)
    }

    pub fn title(&self) -> String {
        match (self.finding(), self.change) {
            (Some(_), _) if self.rung() == Rung::Version => {
                "the parts of DOCA are of different versions".into()
            }
            (Some(finding), _) => self
                .symptom()
                .map_or(&finding.message, |it| &it.title)
                .clone(),
            (_, Some(change)) => match (change.kind, change.subject.as_str()) {
                (ChangeKind::CapabilityLost, _) => "capabilities are lost".into(),
                (ChangeKind::Missing, _) => "cases have gone missing".into(),
                (ChangeKind::Limit, subject) => format!("a limit is worse: {subject}"),
                (_, "" | "clause") => "behaviour is worse".into(),
                (_, subject) if change.after == "false" => format!("this is now false: {subject}"),
                (_, subject) => format!("behaviour is worse: {subject}"),
            },
            (None, None) => String::new(),
        }
    }

    pub fn symptom(&self) -> Option<&'a crate::Symptom> {
        self.finding().and(self.case?.symptom.as_deref())
    }

    pub fn layer(&self) -> Layer {
        self.finding()
            .and_then(|it| it.layer)
            .unwrap_or(Layer::Library)
    }

    pub fn rung(&self) -> Rung {
        // A finding about versions says which one is loaded.
        let loaded = self.site.environment.doca_version.as_deref();
        let is_about_versions = self.finding().zip(loaded).is_some_and(|(finding, loaded)| {
            let others = self.site.environment.version_sources.values().flatten();
            finding.message.contains(loaded) && others.into_iter().any(|it| it != loaded)
        });
        match self.layer() {
            Layer::Install if is_about_versions => Rung::Version,
            Layer::Install => Rung::Install,
            Layer::Transport | Layer::Receiver | Layer::Privilege | Layer::Rig => Rung::Runtime,
            Layer::Library => Rung::Program,
            Layer::Driver | Layer::Device => Rung::Driver,
        }
    }

    /// A reader's domain, an exporter's suite, or `install`.
    pub fn area(&self) -> &'a str {
        let mut parts = self.key.id.split("::");
        match (parts.next().unwrap_or_default(), parts.next()) {
            _ if self.layer() == Layer::Install => "install",
            ("reader" | "exporter", Some(suite)) => suite,
            (first, _) => first,
        }
    }

    pub fn name(&self) -> &'a str {
        self.key.id.rsplit("::").next().unwrap_or_default()
    }

    /// Whether the case publishes one record, or one of each kind, and does nothing more.
    pub fn is_smoke(&self) -> bool {
        self.key.id.starts_with("exporter::") && self.name().starts_with("one_")
    }

    pub fn receivers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let evidence = self.case.and_then(CaseResult::evidence);
        evidence
            .into_iter()
            .flat_map(|it| it.receivers.keys().map(String::as_str))
    }

    pub fn kind(&self) -> Kind<'a> {
        let words = stable_words(&self.title());
        let Some(finding) = self.finding() else {
            return Kind::Changed(
                self.change.map_or(ChangeKind::Behaviour, |it| it.kind),
                words,
            );
        };
        let call = finding
            .call
            .as_deref()
            .map(|it| it.trim_end_matches("_by_pci_addr"));
        let is_misuse = ["null", "needs", "sequences", "before"]
            .iter()
            .any(|it| self.name().contains(it));
        match (call, finding.observed.as_deref().unwrap_or_default()) {
            _ if self.rung() == Rung::Version => Kind::MixedVersions,
            (Some(call), "DOCA_SUCCESS") if words.contains("NULL") => {
                Kind::Accepted(call, "NULL".into())
            }
            (Some(call), "DOCA_SUCCESS") => Kind::Accepted(call, words),
            (Some(_), code) if code.starts_with("DOCA_") && self.rung() == Rung::Driver => {
                Kind::Below(code)
            }
            (Some(call), code) if code.starts_with("DOCA_") => Kind::Code(call, code),
            (Some(call), death) if death.starts_with("a crash") || death == "a hang" => {
                Kind::Death(is_misuse.then_some(call), death)
            }
            _ => match self.symptom().and_then(|it| it.family) {
                Some(Family::Leak) => Kind::Of(Family::Leak, String::new()),
                // A page on the way to DTS carries records of every kind.
                Some(family) if self.area() == "dts" && family != Family::Labels => {
                    Kind::Of(family, String::new())
                }
                Some(Family::Loss) if words.starts_with("event") => {
                    Kind::Of(Family::Loss, stable_words("series are lost"))
                }
                Some(family) => Kind::Of(family, words),
                None => Kind::Worded(words),
            },
        }
    }

    /// What the title is about, such as a field, a header's part or what a call reads.
    pub fn subjects(&self) -> BTreeSet<String> {
        let title = self.title().to_lowercase();
        let words = match title.split_once(" misused an output") {
            Some((call, _)) => {
                let call = call
                    .split(' ')
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches("_by_pci_addr");
                let read = call
                    .split('_')
                    .skip(3)
                    .filter(|it| !["get", "read", "and", "clear", "info"].contains(it));
                return read
                    .map(|it| format!("output {}", it.trim_end_matches('s')))
                    .collect();
            }
            None => stable_words(&title.replace("differs from another tool's reading", "")),
        };
        let is_telling =
            |word: &&str| !COMMON_WORDS.split(' ').any(|common| common == *word) && word.len() > 2;
        words
            .split(' ')
            .filter(is_telling)
            .filter(|it| *it != "worse")
            .map(String::from)
            .collect()
    }

    /// Less is simpler: a failure before a change, a smoke, a case with a reproducer, then the fewest DOCA calls.
    pub fn complexity(&self) -> impl Ord + use<'a> {
        let evidence = self.case.and_then(CaseResult::evidence);
        let calls = evidence.and_then(|it| {
            let number = it.last_calls.last()?.strip_prefix('#')?.split(' ').next()?;
            number.parse::<u64>().ok()
        });
        let has_reproducer =
            evidence.is_some_and(|it| it.files.iter().any(|it| it.ends_with("reproducer.c")));
        let is_broken = self
            .case
            .is_some_and(|it| matches!(it.verdict, Verdict::Fail | Verdict::Deviation));
        (
            !is_broken,
            !self.is_smoke(),
            !has_reproducer,
            calls.unwrap_or(u64::MAX),
            self.key,
        )
    }
}
