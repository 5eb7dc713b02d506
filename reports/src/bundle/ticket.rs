//! The text of a vendor ticket for one cause.

use std::collections::BTreeMap;

use crate::render::changes::brief;
use crate::report::causes::Cause;
use crate::text::{or_unknown, printable_lines};
use crate::{CaseResult, History, Report, Site};

const MAX_CASES: usize = 60;
const MAX_FRAMES: usize = 16;
/// The ticket says these in its own sections, or they mean nothing outside the lab.
const LEFT_OUT: [&str; 10] = [
    "simplest",
    "finding",
    "clause",
    "on",
    "signature",
    "also",
    "last good",
    "next step",
    "rerun",
    "how often",
];

pub(super) struct Ticket<'a> {
    pub report: &'a Report,
    pub cause: &'a Cause,
    pub site: &'a Site,
    pub case: &'a CaseResult,
    pub history: Option<&'a History>,
    pub files: &'a [(String, Vec<u8>)],
}

impl Ticket<'_> {
    pub fn text(&self) -> String {
        let Self {
            report,
            cause,
            site,
            case,
            ..
        } = *self;
        let mut text = format!(
            "Subject: DOCA {} telemetry. {}\n",
            or_unknown(&site.environment.doca_version),
            cause.title
        );
        if report.simulated {
            text += "\nThis run is simulated. It says nothing of DOCA or of any card, so do not send it.\n";
        }
        let details = cause
            .lines(&report.sites)
            .into_iter()
            .filter(|(label, _)| !LEFT_OUT.contains(&&**label));
        let found = [("found".into(), cause.message.clone())]
            .into_iter()
            .chain(details);
        let clause = &case.clause;
        let promise = [
            format!("{} ({})", clause.statement, clause.standing),
            clause.source.clone(),
        ];
        let mut cases = Vec::from_iter(cause.members.iter().map(|it| it.key.to_string()));
        cases.dedup();
        for (heading, lines) in [
            ("What happens", labelled(found)),
            ("What should happen", promise.into()),
            (
                "When it began, and how often it happens",
                labelled(self.occurrence()),
            ),
            ("How to reproduce it", self.reproduction()),
            (
                "Where it crashed",
                self.start_of("backtrace.txt", MAX_FRAMES),
            ),
            (
                "The kernel's messages during the case",
                self.start_of("kernel.log", MAX_FRAMES),
            ),
            ("System", labelled(self.system())),
            (
                "The cases of doca-hil that show it, the simplest first",
                cases.into_iter().take(MAX_CASES).collect(),
            ),
        ] {
            if !lines.is_empty() {
                text += &format!("\n{heading}\n");
                text.extend(
                    lines
                        .iter()
                        .map(|line| format!("  {}\n", crate::printable(line))),
                );
            }
        }
        printable_lines(&text) + "\n"
    }

    fn occurrence(&self) -> Vec<(String, String)> {
        let Self {
            cause, site, case, ..
        } = *self;
        let origin = &case.origin.plan;
        let onset = self
            .history
            .and_then(|it| it.onset(&origin.environment, &case.key, origin.started));
        let now = format!("DOCA {}", or_unknown(&site.environment.doca_version));
        let last_good = onset
            .as_ref()
            .and_then(|it| it.last_good.clone())
            .or(cause.last_good.clone());
        let mut lines = vec![
            (
                "last good",
                last_good.unwrap_or("unknown: no earlier run in which it held was given".into()),
            ),
            (
                "first bad",
                onset
                    .as_ref()
                    .map_or(format!("{now}, or earlier"), |it| it.first_bad.clone()),
            ),
        ];
        let changed = onset.iter().flat_map(|it| &it.changed);
        lines.extend(changed.map(|it| {
            (
                "changed",
                format!("{}: {} → {}", it.name, brief(&it.before), brief(&it.after)),
            )
        }));
        lines.push((
            "how often",
            case.frequency().unwrap_or("1 of 1 attempts".into()),
        ));
        lines.extend(onset.map(|it| ("since then", it.frequency)));
        lines.push(("extent", cause.extent.clone()));
        lines
            .into_iter()
            .map(|(label, value)| (label.into(), value))
            .collect()
    }

    fn reproduction(&self) -> Vec<String> {
        match self.files.iter().find(|(name, _)| name.ends_with("reproducer.c")) {
            Some((name, _)) => vec![
                format!("Build and run {name}; its first lines say how."),
                "It needs only DOCA, and exits with 1 while the bug is there.".into(),
            ],
            None => vec!["There is no C program for this failure. trace.txt in the evidence has the case's DOCA calls.".into()],
        }
    }

    fn start_of(&self, file: &str, most: usize) -> Vec<String> {
        let found = self.files.iter().find(|(name, _)| name.ends_with(file));
        let text = found
            .map(|(_, bytes)| String::from_utf8_lossy(bytes))
            .unwrap_or_default();
        let more = (text.lines().count() > most).then(|| format!("({file} has more)"));
        text.lines()
            .take(most)
            .map(String::from)
            .chain(more)
            .collect()
    }

    fn system(&self) -> Vec<(String, String)> {
        let environment = &self.site.environment;
        let mut lines = vec![
            ("DOCA", or_unknown(&environment.doca_version).to_owned()),
            (
                "kernel",
                format!(
                    "{}, {}, {} side",
                    or_unknown(&environment.kernel),
                    environment.architecture,
                    environment.side
                ),
            ),
        ];
        let own = self.site.card_of(&self.case.key);
        for card in environment
            .cards
            .iter()
            .filter(|card| own.is_none_or(|own| own == *card))
        {
            lines.push(("card", card.address.clone()));
            let facts = [
                ("PSID", &card.part),
                ("firmware", &card.firmware),
                ("driver", &card.driver),
                ("mode", &card.mode),
            ];
            lines.extend(facts.map(|(label, fact)| (label, or_unknown(fact).into())));
        }
        lines.push((
            "more",
            "versions.json, and capabilities.txt if the run asked for any".into(),
        ));
        lines
            .into_iter()
            .map(|(label, value)| (label.into(), value))
            .collect()
    }
}

fn labelled(lines: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    lines
        .into_iter()
        .map(|(label, value)| format!("{label:<10} {value}"))
        .collect()
}

/// Every answer that the run got, by port.
pub(super) fn capabilities(site: &Site) -> String {
    let mut answers: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for case in &site.cases {
        for (name, answer) in case.evidence().iter().flat_map(|it| &it.capabilities) {
            answers
                .entry(case.key.device.as_deref().unwrap_or("exporter"))
                .or_default()
                .insert(name, answer);
        }
    }
    let lines = answers.iter().flat_map(|(place, answers)| {
        [(*place).to_owned()].into_iter().chain(
            answers
                .iter()
                .map(|(name, answer)| format!("  {name} = {answer}")),
        )
    });
    lines
        .map(|line| format!("{}\n", crate::printable(&line)))
        .collect()
}
