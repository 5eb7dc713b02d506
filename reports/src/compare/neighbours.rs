//! Cards that differ from others of the same model, side and DOCA release.

use std::collections::BTreeMap;

use serde::Serialize;

use super::diff::is_answer;
use crate::results::Unit;
use crate::snapshot::Slot;

#[derive(Clone, Debug, Serialize)]
pub struct Outlier {
    pub site: String,
    /// The card's PCI address.
    pub card: String,
    /// Each thing in which it differs, with what is usual.
    pub differences: Vec<String>,
}

/// A fact of a card, or of a case on one of its ports. The empty name is the verdict.
type Question<'a> = (Option<&'a Slot>, &'a str);

pub fn outliers(units: &[Unit]) -> Vec<Outlier> {
    let mut models: BTreeMap<_, Vec<&Unit>> = BTreeMap::new();
    for unit in units
        .iter()
        .filter(|unit| unit.card.is_some_and(|card| card.part.is_some()))
    {
        let platform = &unit.section.platform;
        models
            .entry((&platform.card, platform.side, &platform.doca))
            .or_default()
            .push(unit);
    }
    models
        .values()
        .filter(|cards| cards.len() > 1)
        .flat_map(|cards| among(cards))
        .collect()
}

fn among(cards: &[&Unit]) -> Vec<Outlier> {
    let mut asked: BTreeMap<Question, BTreeMap<&str, Vec<usize>>> = BTreeMap::new();
    for (index, unit) in cards.iter().enumerate() {
        for (question, answer) in answers(unit) {
            asked
                .entry(question)
                .or_default()
                .entry(answer)
                .or_default()
                .push(index);
        }
    }
    let mut differences: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for ((slot, name), given) in &asked {
        // In a tie, the card that lacks something is the one to look at.
        let usual = given
            .iter()
            .max_by_key(|(answer, cards)| (cards.len(), matches!(**answer, "pass" | "yes")));
        let Some((usual, agreeing)) = usual else {
            continue;
        };
        let total: usize = given.values().map(Vec::len).sum();
        for (answer, odd) in given.iter().filter(|(answer, _)| *answer != usual) {
            for &index in odd {
                let case = slot
                    .map(|slot| cards[index].key(slot).to_string())
                    .unwrap_or_default();
                let subject = format!("{case} {name}");
                let text = format!(
                    "{}: {answer}, against {usual} on {} of {total} cards",
                    subject.trim(),
                    agreeing.len()
                );
                differences.entry(index).or_default().push(text);
            }
        }
    }
    let outlier = |(index, differences): (usize, _)| {
        Some(Outlier {
            site: cards[index].site.name(),
            card: cards[index].card?.address.clone(),
            differences,
        })
    };
    differences.into_iter().filter_map(outlier).collect()
}

fn answers<'a>(unit: &'a Unit) -> Vec<(Question<'a>, &'a str)> {
    let mut answers = Vec::new();
    if let Some(card) = unit.card {
        for (name, fact) in [
            ("firmware", &card.firmware),
            ("driver", &card.driver),
            ("mode", &card.mode),
        ] {
            answers.extend(fact.as_deref().map(|fact| ((None, name), fact)));
        }
    }
    for (slot, entry) in unit
        .section
        .entries
        .iter()
        .filter(|(slot, _)| slot.port.is_some())
    {
        let Some(verdict) = entry.verdict.filter(is_answer) else {
            continue;
        };
        answers.push(((Some(slot), ""), verdict.name()));
        let facts = entry.capabilities.iter().chain(&entry.observations);
        answers.extend(facts.map(|(name, value)| ((Some(slot), name.as_str()), value.as_str())));
    }
    answers
}
