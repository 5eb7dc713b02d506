//! Samples as they travel in pages, and typed events as samples.

use super::quirks;
use super::stream::Origin;
use super::types::{Class, Column, EventType};

/// Also remote write's label, field for field.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, prost::Message)]
pub struct Label {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub value: String,
}

impl Label {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            value: value.into(),
        }
    }
}

/// Adds each label of `extra` whose name is still free.
pub fn add_labels(labels: &mut Vec<Label>, extra: impl IntoIterator<Item = Label>) {
    for label in extra {
        if labels.iter().all(|other| other.name != label.name) {
            labels.push(label);
        }
    }
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Buckets {
    #[prost(double, repeated, tag = "1")]
    pub bounds: Vec<f64>,
    /// Disjoint, with one more for what lies above the last bound.
    #[prost(uint64, repeated, tag = "2")]
    pub counts: Vec<u64>,
    #[prost(double, tag = "3")]
    pub sum: f64,
}

impl Buckets {
    pub fn cumulative(&self) -> impl Iterator<Item = u64> {
        self.counts.iter().scan(0_u64, |total, count| {
            *total = total.wrapping_add(*count);
            Some(*total)
        })
    }

    pub fn count(&self) -> u64 {
        self.cumulative().last().unwrap_or(0)
    }
}

#[derive(Clone, PartialEq, prost::Oneof)]
pub enum Reading {
    #[prost(uint64, tag = "5")]
    Counter(u64),
    #[prost(double, tag = "6")]
    Gauge(f64),
    #[prost(uint64, tag = "7")]
    UnsignedGauge(u64),
    #[prost(sint64, tag = "8")]
    SignedGauge(i64),
    #[prost(message, tag = "9")]
    Histogram(Buckets),
    /// An 8-bit field of a typed event, signed or not.
    #[prost(sint32, tag = "10")]
    Byte(i32),
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Point {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, repeated, tag = "2")]
    pub labels: Vec<Label>,
    #[prost(uint64, tag = "3")]
    pub time_us: u64,
    /// When a counter or a histogram began to count.
    #[prost(uint64, tag = "4")]
    pub start_us: u64,
    #[prost(oneof = "Reading", tags = "5, 6, 7, 8, 9, 10")]
    pub reading: Option<Reading>,
    /// The labels that do not tell series apart in a scrape: a later point replaces their values.
    #[prost(string, repeated, tag = "11")]
    pub unindexed: Vec<String>,
}

/// Makes a gauge of each number in a record. Text and index fields become their labels, and a
/// field named `timestamp` their time. `indexes` names index fields beside those of the schema.
pub fn from_event(
    event_type: &EventType,
    origin: &Origin,
    indexes: &[String],
    record: &[u8],
    mut time_us: u64,
) -> Vec<Point> {
    let mut labels = Vec::new();
    let mut unindexed = Vec::new();
    let mut readings = Vec::new();
    for column in event_type.fields.iter().filter(|column| column.width > 0) {
        let Some(bytes) = record.get(column.span()) else {
            continue;
        };
        let is_index = column.is_index
            || (indexes.contains(&column.name) && !quirks::PROMETHEUS_INDEXES_IGNORED.active());
        if column.class == Class::Char {
            let text = bytes.split(|byte| *byte == 0).next().unwrap_or_default();
            if is_index || !quirks::EVENTS_WITHOUT_TEXT.active() {
                labels.push(Label::new(&column.name, String::from_utf8_lossy(text)));
            }
            unindexed.extend((!is_index).then(|| column.name.clone()));
            continue;
        }
        for (position, element) in bytes.chunks(column.width).enumerate() {
            let name = if column.elements == 1 {
                column.name.clone()
            } else {
                format!("{}_{position}", column.name)
            };
            match number(column, element) {
                Some(Reading::UnsignedGauge(stamp)) if name == "timestamp" && stamp > 0 => {
                    time_us = stamp
                }
                Some(Reading::UnsignedGauge(value)) if is_index => {
                    labels.push(Label::new(name, value.to_string()))
                }
                Some(Reading::SignedGauge(value)) if is_index => {
                    labels.push(Label::new(name, value.to_string()))
                }
                Some(Reading::Byte(value)) if is_index => {
                    labels.push(Label::new(name, value.to_string()))
                }
                Some(reading) => readings.push((name, reading)),
                None => {}
            }
        }
    }
    add_labels(&mut labels, [Label::new("source", &origin.id)]);
    let point = |(field, reading)| Point {
        name: if quirks::EVENTS_BY_TYPE_NAME.active() && !quirks::EVENTS_BY_FIELD_NAME.active() {
            format!("{}_{field}", event_type.name)
        } else {
            field
        },
        labels: labels.clone(),
        time_us,
        start_us: 0,
        reading: Some(reading),
        unindexed: unindexed.clone(),
    };
    readings.into_iter().map(point).collect()
}

fn number(column: &Column, bytes: &[u8]) -> Option<Reading> {
    let bits = match *bytes {
        [a] => u64::from(a),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    };
    let unused = 64 - 8 * bytes.len();
    match column.class {
        Class::Unsigned if bytes.len() == 1 => Some(Reading::Byte(bits as i32)),
        Class::Signed if bytes.len() == 1 => Some(Reading::Byte((bits as i8).into())),
        Class::Unsigned => Some(Reading::UnsignedGauge(bits)),
        Class::Signed => Some(Reading::SignedGauge((bits << unused) as i64 >> unused)),
        Class::Float if bytes.len() == 4 => {
            Some(Reading::Gauge(f32::from_bits(bits as u32).into()))
        }
        Class::Float => Some(Reading::Gauge(f64::from_bits(bits))),
        Class::Char | Class::Nested => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exporter::types::tests::draft;

    #[test]
    fn numbers_become_gauges_and_text_becomes_labels() {
        let fields = draft(&[
            ("timestamp", "uint64_t", 1),
            ("port", "char", 4),
            ("t", "int16_t", 2),
            ("r", "float", 1),
        ]);
        let event_type = EventType::new("e", &fields, &[]).unwrap();
        let record = [
            &77_u64.to_ne_bytes()[..],
            b"p0\0x",
            &(-2_i16).to_ne_bytes(),
            &3_i16.to_ne_bytes(),
            &0.5_f32.to_ne_bytes(),
        ];
        let origin = Origin {
            id: "host".into(),
            tag: String::new(),
        };
        let points = from_event(&event_type, &origin, &[], &record.concat(), 1);
        let seen: Vec<_> = points
            .iter()
            .map(|point| (point.name.as_str(), point.reading.clone().unwrap()))
            .collect();
        assert_eq!(
            seen,
            [
                ("t_0", Reading::SignedGauge(-2)),
                ("t_1", Reading::SignedGauge(3)),
                ("r", Reading::Gauge(0.5))
            ]
        );
        assert_eq!(
            points[0].labels,
            [Label::new("port", "p0"), Label::new("source", "host")]
        );
        assert_eq!(points[0].time_us, 77);
        assert_eq!(points[0].unindexed, ["port"]);
        let indexed = from_event(&event_type, &origin, &["port".into()], &record.concat(), 1);
        assert_eq!(indexed[0].unindexed, [""; 0]);
    }
}
