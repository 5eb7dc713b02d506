//! A port's health over all the looks at it, and the form in which a baseline keeps that.

use std::collections::BTreeMap;

use super::unit::{clean, tag};
use crate::policy::terms::key_of;
use crate::snapshot::Section;
use crate::{CardFacts, Gauge, Measurement, Reading, Site};

impl Site {
    /// Oldest first.
    pub(crate) fn readings(&self, port: &str, gauge: Gauge) -> impl Iterator<Item = &Reading> {
        let looks = self.health.iter().filter(move |look| look.port == port);
        looks.filter_map(move |look| look.readings.get(&gauge))
    }

    /// A value counts before the lack of one, and the newest before its equals.
    pub(crate) fn worst_reading(&self, port: &str, gauge: Gauge) -> Option<&Reading> {
        let badness = |reading: &Reading| match (reading, reading.worst(gauge)) {
            (_, Some(value)) if gauge.higher_is_worse() => (2, value),
            (_, Some(value)) => (2, -value),
            (Reading::Text(text), _) if [Reading::UP, Reading::HEALTHY].contains(&&**text) => {
                (2, 0.0)
            }
            (Reading::Text(_), _) => (2, 1.0),
            (Reading::Absent(_), _) => (1, 0.0),
            _ => (0, 0.0),
        };
        self.readings(port, gauge).max_by(|a, b| {
            let (a, b) = (badness(a), badness(b));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        })
    }

    /// The median read of each cadence case in microseconds, by port and then by the case's id.
    pub(crate) fn latencies(&self) -> BTreeMap<&str, Vec<(&str, f64)>> {
        let mut by_port: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for case in self.cases_under("reader::") {
            let mut measured = case.evidence().into_iter().flat_map(|it| &it.measurements);
            let latency = measured.rfind(|it| it.name == Measurement::READ_LATENCY);
            if let (Some(port), Some(latency)) = (&case.key.device, latency) {
                let of_port = by_port.entry(port.as_str()).or_default();
                of_port.push((case.key.id.as_str(), latency.value));
            }
        }
        by_port
    }
}

pub(super) fn stored(site: &Site, card: &CardFacts) -> BTreeMap<String, String> {
    let mut stored = BTreeMap::new();
    for (number, port) in card.ports.iter().enumerate() {
        for gauge in Gauge::OF_A_LOOK {
            let value = site.worst_reading(port, gauge).and_then(|reading| {
                let number = reading.worst(gauge).map(|value| format!("{value:?}"));
                number.or(reading.text().map(clean))
            });
            stored.extend(value.map(|value| (name(&tag(card), number, gauge), value)));
        }
    }
    stored
}

fn name(tag: &str, port: usize, gauge: Gauge) -> String {
    format!("{tag} port {port} {}", key_of(gauge))
}

/// What the baseline read on this port.
///
/// If it has only other cards, they speak for how a port is connected, and not for its module or its errors.
pub(crate) fn in_baseline(
    old: &Section,
    card: &CardFacts,
    port: usize,
    gauge: Gauge,
) -> Option<Reading> {
    use Gauge::{Fec, Link, PcieGeneration, PcieWidth, SpeedMbps};
    let is_shared = matches!(gauge, Link | SpeedMbps | Fec | PcieWidth | PcieGeneration);
    let another = old.cards.first().filter(|_| is_shared);
    let tag = old.cards.get(&tag(card)).or(another);
    match tag.and_then(|tag| old.health.get(&name(tag, port, gauge))) {
        Some(text) if gauge.is_text() => Some(Reading::Text(text.clone())),
        Some(number) => number.parse().ok().map(Reading::number),
        // A baseline of an earlier doca-hil knows this much.
        None if gauge == Link => {
            let fact = old.environment.get(&format!("link of port {port}"));
            fact.map(|fact| Reading::of_link(fact))
        }
        None => None,
    }
}
