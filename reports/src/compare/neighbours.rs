//! Cards that differ from others of the same model, side and DOCA release.

use std::collections::BTreeMap;

use serde::Serialize;

use super::diff::is_answer;
use crate::results::Unit;
use crate::snapshot::Slot;
use crate::{CardFacts, Side};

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

/// The cards that gave each answer, by the name of a fact.
type Answers = BTreeMap<String, BTreeMap<String, Vec<u32>>>;

/// The cards of one model, side and DOCA release.
#[derive(Default)]
struct Alike {
    /// Each with the name of its site.
    cards: Vec<(String, CardFacts)>,
    of_cards: Answers,
    of_cases: BTreeMap<Slot, Answers>,
}

#[derive(Default)]
pub struct Neighbours(BTreeMap<(String, Side, String), Alike>);

/// Makes a copy of the key only if it is new, which it seldom is.
fn entry<'m, K: ToOwned<Owned: Ord> + Ord + ?Sized, V: Default>(
    map: &'m mut BTreeMap<K::Owned, V>,
    key: &K,
) -> &'m mut V {
    if !map.contains_key(key) {
        return map.entry(key.to_owned()).or_default();
    }
    map.get_mut(key).expect("it has the key")
}

impl Neighbours {
    pub fn add(&mut self, unit: &Unit) {
        let Some(card) = unit.card.filter(|card| card.part.is_some()) else {
            return;
        };
        let platform = &unit.section.platform;
        let model = (platform.card.clone(), platform.side, platform.doca.clone());
        let alike = self.0.entry(model).or_default();
        for ((slot, name), answer) in answers(unit) {
            let facts = slot.map_or(&mut alike.of_cards, |it| entry(&mut alike.of_cases, it));
            entry(entry(facts, name), answer).push(alike.cards.len() as u32);
        }
        alike.cards.push((unit.site.name(), card.clone()));
    }

    pub fn outliers(&self) -> Vec<Outlier> {
        self.0.values().flat_map(Alike::outliers).collect()
    }
}

impl Alike {
    fn outliers(&self) -> Vec<Outlier> {
        let of_cases = self.of_cases.iter().map(|(slot, it)| (Some(slot), it));
        let asked = [(None, &self.of_cards)].into_iter().chain(of_cases);
        let asked = asked.flat_map(|(slot, facts)| facts.iter().map(move |it| (slot, it)));
        let mut differences: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for (slot, (name, given)) in asked {
            // In a tie, the card that lacks something is the one to look at.
            let usual = given.iter().max_by_key(|(answer, cards)| {
                (cards.len(), matches!(answer.as_str(), "pass" | "yes"))
            });
            let Some((usual, agreeing)) = usual else {
                continue;
            };
            let total: usize = given.values().map(Vec::len).sum();
            for (answer, odd) in given.iter().filter(|(answer, _)| *answer != usual) {
                for index in odd.iter().map(|it| *it as usize) {
                    let case = slot.map(|slot| slot.key_on(Some(&self.cards[index].1)).to_string());
                    let subject = format!("{} {name}", case.unwrap_or_default());
                    let text = format!(
                        "{}: {answer}, against {usual} on {} of {total} cards",
                        subject.trim(),
                        agreeing.len()
                    );
                    differences.entry(index).or_default().push(text);
                }
            }
        }
        let outlier = |(index, differences): (usize, _)| Outlier {
            site: self.cards[index].0.clone(),
            card: self.cards[index].1.address.clone(),
            differences,
        };
        differences.into_iter().map(outlier).collect()
    }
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
