//! The differences between two sections of snapshots.

use std::collections::BTreeMap;

use super::{ChangeKind, FactChange};
use crate::Measurement;
use crate::Verdict::{
    self, Blocked, Deviation, Fail, Inconclusive, NotRun, Observed, Pass, Unsupported,
};
use crate::snapshot::{Entry, Section, Slot, Timing};
use crate::text::number;

pub const PLATFORM_FACTS: [&str; 4] = ["DOCA", "card", "firmware", "side"];
pub const ABSENT: &str = "not recorded";
/// Two runs differ by more than one run's spread, so a move must also be this share of the value.
const LEAST_MOVE: f64 = 0.1;

pub struct Found<'a> {
    pub kind: ChangeKind,
    pub slot: &'a Slot,
    pub subject: String,
    pub before: String,
    pub after: String,
}

pub fn environment(old: &Section, new: &Section) -> Vec<FactChange> {
    let facts = |section: &Section, with_environment: bool| {
        let p = &section.platform;
        let values = [
            p.doca.clone(),
            p.card.clone(),
            p.firmware.clone(),
            p.side.to_string(),
        ];
        let mut facts =
            BTreeMap::from_iter(PLATFORM_FACTS.map(String::from).into_iter().zip(values));
        if with_environment {
            facts.extend(section.environment.clone());
        }
        facts
    };
    // A plain snapshot.txt knows its platform and no more.
    let known = !old.environment.is_empty();
    let (old, new) = (facts(old, known), facts(new, known));
    let changes = differing(&old, &new).map(|(name, before, after)| FactChange {
        name: name.into(),
        before: before.unwrap_or(ABSENT).into(),
        after: after.unwrap_or(ABSENT).into(),
    });
    changes.collect()
}

pub fn results<'a>(old: &'a Section, new: &'a Section) -> Vec<Found<'a>> {
    let mut found = Vec::new();
    for (slot, old, new) in side_by_side(old, new) {
        let mut add = |kind, subject: &str, before: &str, after: &str| {
            found.push(Found {
                kind,
                slot,
                subject: subject.into(),
                before: before.into(),
                after: after.into(),
            });
        };
        if let Some(kind) = verdict_change(old.and_then(|entry| entry.verdict), new) {
            let name = |entry: Option<&Entry>| {
                entry.map_or(ABSENT, |e| e.verdict.map_or("untested", Verdict::name))
            };
            let kind = if old.zip(new).is_some_and(met_the_ceiling) {
                ChangeKind::Timing
            } else {
                kind
            };
            add(kind, "", name(old), name(new));
        }
        if let (Some(old), Some(new)) = (old, new) {
            compare_facts(old, new, &mut add);
        }
    }
    found
}

/// Each slot of either section, in order, with its entry in each.
fn side_by_side<'a>(
    old: &'a Section,
    new: &'a Section,
) -> impl Iterator<Item = (&'a Slot, Option<&'a Entry>, Option<&'a Entry>)> {
    let mut sides = [old, new].map(|section| section.entries.iter().peekable());
    std::iter::from_fn(move || {
        let slot = sides
            .iter_mut()
            .filter_map(|side| Some(side.peek()?.0))
            .min()?;
        let [old, new] = sides.each_mut().map(|side| {
            side.next_if(|(next, _)| *next == slot)
                .map(|(_, entry)| &**entry)
        });
        Some((slot, old, new))
    })
}

/// A measurement that ran through, and this time found the harness slower than the library.
fn met_the_ceiling((old, new): (&Entry, &Entry)) -> bool {
    (old.verdict, new.verdict) == (Some(Observed), Some(Inconclusive))
        && new.timings.contains_key(Measurement::CEILING)
}

pub fn is_answer(verdict: &Verdict) -> bool {
    !matches!(verdict, Blocked | Inconclusive | NotRun)
}

fn verdict_change(old: Option<Verdict>, new: Option<&Entry>) -> Option<ChangeKind> {
    let old = old.filter(is_answer);
    let Some(new) = new else {
        return old.map(|_| ChangeKind::Missing);
    };
    Some(match (old, new.verdict) {
        (old, new) if old == new => return None,
        (_, Some(Fail)) => ChangeKind::NewFailure,
        (Some(Unsupported), None) => return None,
        (_, None) => ChangeKind::LeftOut,
        (old, Some(new)) if !is_answer(&new) => return old.map(|_| ChangeKind::Unanswered),
        (Some(Fail), Some(Deviation)) => ChangeKind::Behaviour,
        (_, Some(Deviation)) => ChangeKind::NewDeviation,
        // A clause that only the newer release documents is judged for the first time.
        (None, _) | (Some(Observed), Some(Pass)) => ChangeKind::NewCase,
        (_, Some(Unsupported)) => ChangeKind::CapabilityLost,
        (Some(Unsupported), _) => ChangeKind::CapabilityGained,
        (Some(Fail | Deviation), Some(Pass)) => ChangeKind::Fixed,
        _ => ChangeKind::Behaviour,
    })
}

fn compare_facts(old: &Entry, new: &Entry, add: &mut impl FnMut(ChangeKind, &str, &str, &str)) {
    // A case that stopped early, or is judged in another way, lacks facts. That is no change.
    let ran_through = |entry: &Entry| matches!(entry.verdict, Some(Pass | Observed));
    let whole = ran_through(old) && ran_through(new);
    let in_both = |(_, before, after): &Difference| before.is_some() && after.is_some();
    // Capabilities tend to go together, and one waiver should then do.
    let mut alike: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for (name, before, after) in
        differing(&old.capabilities, &new.capabilities).filter(|found| whole || in_both(found))
    {
        alike.entry((before, after)).or_default().push(name);
    }
    for ((before, after), names) in alike {
        let has =
            |answer: Option<&str>| answer.is_some_and(|answer| answer != "no" && answer != "0");
        let kind = match (has(before), has(after)) {
            (true, false) => ChangeKind::CapabilityLost,
            (false, true) => ChangeKind::CapabilityGained,
            _ => ChangeKind::Limit,
        };
        add(
            kind,
            &names.join(", "),
            before.unwrap_or(ABSENT),
            after.unwrap_or(ABSENT),
        );
    }
    let comparable = |found: &Difference| in_both(found) || (whole && old.verdict == new.verdict);
    for (name, before, after) in differing(&old.observations, &new.observations).filter(comparable)
    {
        add(
            ChangeKind::Behaviour,
            name,
            before.unwrap_or(ABSENT),
            after.unwrap_or(ABSENT),
        );
    }
    for (name, before) in &old.timings {
        if let Some(after) = new.timings.get(name).filter(|after| moved(before, after)) {
            let show = |t: &Timing| format!("{} ± {} {}", number(t.value), number(t.noise), t.unit);
            add(ChangeKind::Timing, name, &show(before), &show(after));
        }
    }
}

fn moved(old: &Timing, new: &Timing) -> bool {
    let step = (new.value - old.value).abs();
    old.unit == new.unit && step > old.noise + new.noise && step > old.value.abs() * LEAST_MOVE
}

type Difference<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

pub fn differing<'a>(
    old: &'a BTreeMap<String, String>,
    new: &'a BTreeMap<String, String>,
) -> impl Iterator<Item = Difference<'a>> {
    let names = old
        .keys()
        .chain(new.keys().filter(|name| !old.contains_key(*name)));
    names
        .map(|name| {
            (
                name.as_str(),
                old.get(name).map(String::as_str),
                new.get(name).map(String::as_str),
            )
        })
        .filter(|(_, before, after)| before != after)
}
