//! Decides which troubles have one cause. `docs/causes.md` gives the rules in words.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::trouble::{Kind, Trouble};
use crate::group::group_by;
use crate::{ChangeKind, Family, Site};

/// The receivers that the library sends series to by itself.
const DIRECT_RECEIVERS: [&str; 3] = ["Prometheus", "remote-write", "OTLP"];
/// The parts of a NetFlow datagram that its flows cannot be read without.
const NEEDED_TO_DECODE: [&str; 5] = [
    "template",
    "flowset",
    "header's count",
    "version",
    "reserved id",
];
/// A driver's code in so many domains is the driver's alone.
const MANY_DOMAINS: usize = 3;

/// The troubles of one kind in one area.
struct Group<'a> {
    area: &'a str,
    kind: Kind<'a>,
    troubles: Vec<Trouble<'a>>,
    titles: BTreeSet<String>,
}

/// Each list is one cause.
pub(super) fn by_cause<'a>(troubles: Vec<Trouble<'a>>, sites: &[Site]) -> Vec<Vec<Trouble<'a>>> {
    let group = |troubles: Vec<Trouble<'a>>| Group {
        area: troubles[0].area(),
        kind: troubles[0].kind(),
        titles: troubles.iter().map(Trouble::title).collect(),
        troubles,
    };
    let mut groups = Vec::from_iter(
        group_by(troubles, |it| (it.area(), it.kind()))
            .into_iter()
            .map(group),
    );
    groups.sort_by_key(|group| Reverse(group.troubles.len()));
    let evidence = sites
        .iter()
        .flat_map(|site| &site.cases)
        .filter_map(|case| case.evidence());
    let alone = evidence
        .filter(|it| it.receivers.len() == 1)
        .flat_map(|it| it.receivers.keys());
    let tried = BTreeSet::from_iter(
        alone
            .map(String::as_str)
            .filter(|it| DIRECT_RECEIVERS.contains(it)),
    );

    let mut causes = Vec::from_iter(0..groups.len());
    let mut join = |one: usize, other: usize| {
        let (from, to) = (causes[one], causes[other]);
        causes
            .iter_mut()
            .filter(|it| **it == from)
            .for_each(|it| *it = to);
    };
    // Typed events that go wrong in the files and on unlike routes did so before the routes part.
    let loses_events = |area| {
        groups
            .iter()
            .any(|it| it.area == area && it.is_about_events_only())
    };
    let stored = groups
        .iter()
        .position(|it| it.area == "file_write" && it.is_about_data() && it.fails_a_smoke());
    if let Some(stored) = stored.filter(|_| loses_events("prometheus") && loses_events("otlp")) {
        let routed = (0..groups.len()).filter(|it| groups[*it].is_about_events_only());
        routed.for_each(|index| join(index, stored));
    }
    let mut by_subject = HashMap::new();
    for (index, group) in groups.iter().enumerate() {
        let others = || {
            groups
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != index)
        };
        let mut explaining = others().filter(|(_, other)| group.follows_from(other));
        match group.kind {
            // Findings that name one thing, such as a field, are about one bug.
            Kind::Worded(_) | Kind::Changed(..) => {
                for subject in group.troubles[0].subjects() {
                    join(
                        index,
                        *by_subject.entry((group.area, subject)).or_insert(index),
                    );
                }
            }
            Kind::Below(_)
                if others().filter(|(_, it)| it.kind == group.kind).count() + 1 >= MANY_DOMAINS =>
            {
                others()
                    .filter(|(_, it)| it.kind == group.kind)
                    .for_each(|(other, _)| join(index, other));
            }
            _ => {}
        }
        if let Some((other, _)) = explaining.next() {
            join(index, other);
        }
        if group.family().is_some() {
            let alike = others().filter(|(_, other)| group.is_on_every_route_with(other, &tried));
            alike.for_each(|(other, _)| join(index, other));
        }
    }
    let joined = group_by(groups.into_iter().zip(causes), |(_, cause)| *cause);
    joined
        .into_iter()
        .map(|groups| groups.into_iter().flat_map(|(it, _)| it.troubles).collect())
        .collect()
}

impl Group<'_> {
    fn family(&self) -> Option<Family> {
        match self.kind {
            Kind::Of(family, _) => Some(family),
            _ => None,
        }
    }

    /// Whether it is about what became of published records, or of samples.
    fn is_about_data(&self) -> bool {
        self.family().is_some_and(|it| it != Family::Leak)
    }

    fn is_about_logs(&self) -> bool {
        self.area != "dts" && self.titles.iter().any(|it| it.contains("log records"))
    }

    fn is_about_events_only(&self) -> bool {
        ["prometheus", "otlp", "dts"].contains(&self.area)
            && self.troubles.iter().all(|it| it.name().contains("event"))
    }

    fn fails_a_smoke(&self) -> bool {
        self.troubles.iter().any(Trouble::is_smoke)
    }

    fn follows_from(&self, other: &Self) -> bool {
        match self.area == other.area {
            true => self.follows_in_its_area(other),
            false => self.follows_from_another_area(other),
        }
    }

    fn follows_in_its_area(&self, other: &Self) -> bool {
        let same_signal = other.is_about_data() && self.is_about_logs() == other.is_about_logs();
        let rests_on_a_smoke = other.fails_a_smoke() && !self.fails_a_smoke();
        match (&self.kind, &other.kind) {
            // A generated sequence meets the mistake that a simpler case names.
            (Kind::Accepted(call, _), Kind::Accepted(same, situation)) => {
                call == same
                    && situation != "NULL"
                    && self.troubles[0].name().starts_with("generated_")
            }
            (Kind::Death(Some(_), death), Kind::Death(None, same)) => {
                death == same && self.calls().is_subset(&other.calls())
            }
            (Kind::Changed(ChangeKind::Behaviour | ChangeKind::Limit, _), _) => rests_on_a_smoke,
            (Kind::Worded(_), Kind::Of(..)) if !self.titles.is_disjoint(&other.titles) => true,
            // What does not decode also breaks the checks of its form.
            (Kind::Of(Family::Format, _), Kind::Of(Family::Format, _)) => true,
            (Kind::Worded(_), Kind::Of(Family::Format, _)) => {
                let is_about_the_form =
                    |title: &String| NEEDED_TO_DECODE.iter().any(|it| title.contains(it));
                self.titles.iter().any(is_about_the_form)
            }
            _ if !self.is_about_data() => false,
            (Kind::Of(Family::LossOrChange, _), Kind::Of(family, _)) => {
                (same_signal || self.titles.iter().all(|it| it.starts_with("delivery")))
                    && other.is_about_data()
                    && *family != Family::Repetition
            }
            (Kind::Of(Family::LossOrChange, _), Kind::Worded(_)) => other.troubles[0]
                .finding()
                .is_some_and(|it| it.call.is_some()),
            // A series is known by its labels.
            (Kind::Of(Family::Loss, _), Kind::Of(Family::Labels, _))
                if self.troubles.len() <= other.troubles.len() =>
            {
                same_signal
            }
            _ => same_signal && rests_on_a_smoke,
        }
    }

    /// The cases of DTS and of the lifecycle pass through what other suites test by itself.
    fn follows_from_another_area(&self, other: &Self) -> bool {
        let receiver = match other.area {
            "otlp" => Some("OTLP"),
            "netflow" => Some("NetFlow"),
            "prometheus" => Some("remote-write"),
            _ => None,
        };
        let passes_through = |it: &Trouble| it.receivers().any(|it| Some(it) == receiver);
        let is_exporters = |group: &Self| group.troubles[0].key.id.starts_with("exporter::");
        let looks_alike = self.is_about_data()
            && other.is_about_data()
            && !self.titles.is_disjoint(&other.titles);
        match (self.area, &self.kind) {
            _ if !is_exporters(self) || !is_exporters(other) => false,
            (_, Kind::Code(..)) => {
                self.kind == other.kind
                    && self.refuses_a_legal_call()
                    && other.refuses_a_legal_call()
            }
            ("lifecycle", Kind::Death(None, _)) => {
                self.kind == other.kind && !self.calls().is_disjoint(&other.calls())
            }
            ("lifecycle", Kind::Worded(_)) => self.kind == other.kind,
            ("lifecycle", _) => looks_alike,
            ("dts", Kind::Worded(_)) => {
                self.kind == other.kind && self.troubles.iter().all(passes_through)
            }
            ("dts", _) if other.area == "file_write" => {
                looks_alike && !self.fails_a_smoke() && other.fails_a_smoke()
            }
            ("dts", _) => looks_alike && self.troubles.iter().all(passes_through),
            _ => false,
        }
    }

    /// A symptom that shows at every receiver which was tried arose before the routes part.
    fn is_on_every_route_with(&self, other: &Self, tried: &BTreeSet<&str>) -> bool {
        let is_pair = matches!((self.area, other.area), ("prometheus", "otlp" | "dts"));
        let both = self
            .troubles
            .iter()
            .chain(&other.troubles)
            .filter(|it| it.area() != "dts");
        let reached = BTreeSet::from_iter(both.flat_map(Trouble::receivers));
        let is_everywhere = match other.area {
            "dts" => {
                other.troubles.iter().any(|it| it.receivers().count() == 1) && reached.len() == 2
            }
            _ => reached.is_superset(tried),
        };
        is_pair && self.is_about_data() && !self.titles.is_disjoint(&other.titles) && is_everywhere
    }

    fn refuses_a_legal_call(&self) -> bool {
        let mut findings = self.troubles.iter().filter_map(Trouble::finding);
        findings.any(|it| it.expected.as_deref() == Some("DOCA_SUCCESS"))
    }

    fn calls(&self) -> BTreeSet<&str> {
        self.troubles
            .iter()
            .filter_map(|it| it.finding()?.call.as_deref())
            .collect()
    }
}
