//! Holds each port's health against the rig's limits, its own ratings, its baseline and its neighbours.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use crate::results::{Unit, health};
use crate::snapshot::Section;
use crate::{
    Allowance, CardFacts, CaseKey, GapName, Gauge, Layer, Measurement, Reading, Side, Verdict,
};

const LACKING: &str = "the record lacks it";
const NOT_READ: &str = " was not read: ";

/// Something that is wrong with a card, or not known of it.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Ailment {
    pub site: String,
    pub card: String,
    pub port: String,
    pub gauge: Gauge,
    pub against: Against,
    pub layer: Layer,
    pub text: String,
    pub allowed: Option<Allowance>,
}

impl Ailment {
    pub fn why_unread(&self) -> Option<&str> {
        let text = Some(&self.text).filter(|_| self.against == Against::Nothing)?;
        Some(text.split_once(NOT_READ)?.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Against {
    Limit,
    Rating,
    Baseline,
    Neighbours,
    /// There is no reading to compare.
    Nothing,
}

/// Whether a value is so much worse than another that no healthy port's spread explains it.
fn is_worse(gauge: Gauge, value: f64, usual: f64) -> bool {
    match gauge {
        // A link's error rate moves by orders of magnitude each time that it trains.
        Gauge::RawBer => value > (usual * 1e3).max(1e-7),
        Gauge::EffectiveBer => value > (usual * 1e3).max(1e-14),
        Gauge::ModuleCelsius => value > usual + 20.0,
        Gauge::RxPowerDbm | Gauge::TxPowerDbm => value < usual - 5.0,
        Gauge::ReadLatencyUs => usual > 0.0 && value > usual * 10.0,
        _ => value < usual,
    }
}

/// One gauge of one port.
struct Subject<'a> {
    unit: &'a Unit<'a>,
    card: &'a CardFacts,
    port: &'a str,
    gauge: Gauge,
    /// The case that measured a latency.
    case: &'a str,
    /// Of every look.
    readings: Vec<Reading>,
    worst: Option<Reading>,
    in_baseline: Option<Reading>,
}

type Likeness<'a> = (Option<&'a str>, Side, Gauge, &'a str);

/// `baselines` has an entry for each unit.
pub(crate) fn ailments(units: &[Unit], baselines: &[Option<&Section>]) -> Vec<Ailment> {
    let mut subjects = Vec::new();
    let mut baselines = baselines.iter();
    for of_site in units.chunk_by(|a, b| std::ptr::eq(a.site, b.site)) {
        let latencies = of_site[0].site.latencies();
        for (unit, old) in of_site.iter().zip(&mut baselines) {
            subjects.extend(subjects_of(unit, *old, &latencies));
        }
    }
    let usual = usual_values(&subjects);
    let ailment = |subject: &Subject| {
        let (against, text) = subject.examine(usual.get(&subject.likeness()).copied())?;
        let site = subject.unit.site;
        Some(Ailment {
            site: site.name(),
            card: subject.card.address.clone(),
            port: subject.port.into(),
            gauge: subject.gauge,
            layer: match against {
                Against::Nothing => Layer::Rig,
                _ => Layer::Device,
            },
            allowed: site.allowance_for(GapName::Health, Some(subject.port), &text),
            against,
            text,
        })
    };
    subjects.iter().filter_map(ailment).collect()
}

fn subjects_of<'a>(
    unit: &'a Unit<'a>,
    old: Option<&Section>,
    latencies: &BTreeMap<&'a str, Vec<(&'a str, f64)>>,
) -> Vec<Subject<'a>> {
    let (site, mut subjects) = (unit.site, Vec::new());
    let Some(card) = unit.card else {
        return subjects;
    };
    for (number, port) in card.ports.iter().enumerate() {
        let subject = |gauge, case, readings, worst, in_baseline| Subject {
            unit,
            card,
            port,
            gauge,
            case,
            readings,
            worst,
            in_baseline,
        };
        let was_looked_at = site.health.iter().any(|look| look.port == *port);
        for gauge in Gauge::OF_A_LOOK.into_iter().filter(|_| was_looked_at) {
            let readings = site.readings(port, gauge).cloned().collect();
            let worst = site.worst_reading(port, gauge).cloned();
            let before = old.and_then(|old| health::in_baseline(old, card, number, gauge));
            subjects.push(subject(gauge, "", readings, worst, before));
        }
        let before = latencies_in(old, number);
        // A case that gave a latency on another port, or in the baseline, must give one here too.
        let elsewhere = latencies.values().flatten().map(|(case, _)| *case);
        for id in BTreeSet::from_iter(elsewhere.chain(before.keys().copied())) {
            let (id, device) = (id.to_owned(), Some(port.clone()));
            let Some(result) = site.case(&CaseKey { id, device }) else {
                continue;
            };
            let case = result.key.id.as_str();
            let mut own = latencies.get(port.as_str()).into_iter().flatten();
            let now = match own.find(|(own, _)| *own == case) {
                Some((_, latency)) => Reading::number(*latency),
                None if result.verdict == Verdict::Pass => Reading::Unread(LACKING.into()),
                None => continue,
            };
            let before = before.get(case).copied().map(Reading::number);
            subjects.push(subject(
                Gauge::ReadLatencyUs,
                case,
                vec![now.clone()],
                Some(now),
                before,
            ));
        }
    }
    subjects
}

fn latencies_in(baseline: Option<&Section>, port: usize) -> BTreeMap<&str, f64> {
    let entries = baseline.into_iter().flat_map(|section| &section.entries);
    let of_port = entries.filter(|(slot, _)| slot.port == Some(port));
    of_port
        .filter_map(|(slot, entry)| {
            Some((
                &*slot.id,
                entry.timings.get(Measurement::READ_LATENCY)?.value,
            ))
        })
        .collect()
}

/// The median among the ports of two or more like cards. In a tie, it is the better value.
fn usual_values<'a>(subjects: &[Subject<'a>]) -> HashMap<Likeness<'a>, f64> {
    let mut alike: HashMap<_, Vec<(f64, &CardFacts)>> = HashMap::new();
    for subject in subjects.iter().filter(|it| it.card.part.is_some()) {
        let value = subject.value().map(|value| (value, subject.card));
        alike.entry(subject.likeness()).or_default().extend(value);
    }
    alike.retain(|_, ports| {
        ports
            .iter()
            .any(|(_, card)| !std::ptr::eq(*card, ports[0].1))
    });
    let median = |(likeness, mut ports): (Likeness<'a>, Vec<(f64, _)>)| {
        ports.sort_by(|a, b| a.0.total_cmp(&b.0));
        let middle = (ports.len() - usize::from(likeness.2.higher_is_worse())) / 2;
        (likeness, ports[middle].0)
    };
    alike.into_iter().map(median).collect()
}

impl<'a> Subject<'a> {
    fn likeness(&self) -> Likeness<'a> {
        let side = self.unit.site.environment.side;
        (self.card.part.as_deref(), side, self.gauge, self.case)
    }

    fn value(&self) -> Option<f64> {
        self.worst.as_ref()?.worst(self.gauge)
    }

    fn name(&self) -> String {
        match self.case.split("::").nth(1) {
            Some(domain) => format!("the {domain} {}", self.gauge.label()),
            None => format!("the {}", self.gauge.label()),
        }
    }

    /// The gravest thing that is wrong. A limit in the rig takes the place of a rating and of the neighbours.
    fn examine(&self, usual: Option<f64>) -> Option<(Against, String)> {
        let (gauge, name) = (self.gauge, self.name());
        let acceptance = &self.unit.site.terms.acceptance;
        let limit = acceptance.limit(self.card.part.as_deref(), gauge);
        let shown = |value| gauge.show(value);
        let broken = self
            .readings
            .iter()
            .find_map(|reading| match (limit, reading) {
                (Some(limit), _) => {
                    let (found, limit) = (limit.broken_by(gauge, reading)?, limit.show(shown));
                    Some((
                        Against::Limit,
                        format!("{name} is {found}, and the rig demands {limit}"),
                    ))
                }
                (None, Reading::Numbers { rated, .. }) => {
                    let (found, rated) = (rated.broken_by(gauge, reading)?, rated.show(shown));
                    Some((
                        Against::Rating,
                        format!("{name} is {found}, and it should be {rated}"),
                    ))
                }
                (None, Reading::Text(state))
                    if gauge == Gauge::FirmwareState && state != Reading::HEALTHY =>
                {
                    Some((Against::Rating, format!("{name} is {state}")))
                }
                _ => None,
            });
        let unlike_neighbours = || {
            let (value, usual) = self.value().zip(usual).filter(|_| limit.is_none())?;
            let text = format!(
                "{name} is {}, against {} on like cards",
                shown(value),
                shown(usual)
            );
            is_worse(gauge, value, usual).then_some((Against::Neighbours, text))
        };
        broken
            .or_else(|| self.worse_than_before())
            .or_else(unlike_neighbours)
            .or_else(|| self.unknown())
    }

    fn worse_than_before(&self) -> Option<(Against, String)> {
        let (gauge, name, now) = (self.gauge, self.name(), self.worst.as_ref()?);
        let was_up = |reading: &Reading| reading.text() == Some(Reading::UP);
        if gauge == Gauge::Link && !was_up(now) && self.readings.iter().any(was_up) {
            return Some((
                Against::Rating,
                "the link was down for a part of the run".into(),
            ));
        }
        let before = self.in_baseline.as_ref()?;
        let is_worse = match (gauge, now.text()) {
            (Gauge::Link, Some(_)) => was_up(before) && !was_up(now),
            (Gauge::Fec, Some(fec)) => before.text() != Some(fec),
            _ => is_worse(gauge, now.worst(gauge)?, before.worst(gauge)?),
        };
        let (now, before) = (now.show(gauge), before.show(gauge));
        let text = format!("{name} is {now}, and was {before} in the baseline");
        is_worse.then_some((Against::Baseline, text))
    }

    /// What was not read could have been bad, so it is never taken to be good.
    fn unknown(&self) -> Option<(Against, String)> {
        let site = self.unit.site;
        let looks = site.health.iter().filter(|look| look.port == self.port);
        let is_lacking = self.case.is_empty() && self.readings.len() < looks.count();
        let unread = self.readings.iter().find_map(|reading| match reading {
            Reading::Unread(why) => Some(why.as_str()),
            _ => None,
        });
        let why = unread.or(is_lacking.then_some(LACKING))?;
        Some((Against::Nothing, format!("{}{NOT_READ}{why}", self.name())))
    }
}
