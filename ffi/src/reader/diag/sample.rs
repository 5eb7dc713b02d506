//! Decodes the three sample formats through the layouts of the loaded release.

use std::ops::{Range, RangeInclusive};

use super::{Clock, Format};
use crate::{FieldKind, Guarded, LayoutError, Layouts, RecordLayout};

/// No padding explains a sample that is this much larger than its fields.
const MOST_PADDING: usize = 64 << 10;

/// The result of one query.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    pub samples: Vec<Sample>,
    /// Earlier samples were lost.
    pub skipped: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sample {
    pub id: u32,
    /// One for each value in format 0; otherwise the earliest and the latest.
    pub stamps: Vec<Stamp>,
    /// The data ID of each value, in format 0 only.
    pub labels: Vec<u64>,
    pub values: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub high: u32,
    pub low: u32,
}

impl Stamp {
    pub fn nanoseconds(self, clock: Clock) -> u64 {
        let (high, low) = (u64::from(self.high), u64::from(self.low));
        match clock {
            Clock::FreeRunning => high << 32 | low,
            Clock::RealTime => high * 1_000_000_000 + low,
        }
    }

    /// The first stamp from this one on that has the given low word.
    fn followed_by(self, low: u32) -> Self {
        Self {
            high: self.high.wrapping_add((low < self.low).into()),
            low,
        }
    }
}

/// One field of a sample.
#[derive(Clone, Debug)]
struct Slot {
    path: String,
    bytes: Range<usize>,
}

#[derive(Clone, Debug)]
enum Stamps {
    /// The high and the low word of each value.
    Each(Vec<[Slot; 2]>),
    /// The earliest's high and low word, and the latest's low word.
    Span([Slot; 3]),
}

#[derive(Clone, Debug)]
pub struct Decoder {
    id: Slot,
    stamps: Stamps,
    labels: Vec<Slot>,
    values: Vec<Slot>,
    least_size: usize,
    size: usize,
}

impl Decoder {
    /// For samples of `ids` values and no padding.
    pub fn new(layouts: &Layouts, format: Format, ids: usize) -> Result<Self, LayoutError> {
        let layout = layouts.layout(&format!(
            "doca_telemetry_diag_data_sample_format_{}",
            format as u32
        ))?;
        let mut least_size = 0;
        let mut slot = |path: &str| {
            Slot::of(layout, path).inspect(|slot| least_size = least_size.max(slot.bytes.end))
        };
        let id = slot("sample_id")?;
        let mut each = |path: &str| {
            let paths = (0..ids).map(|index| path.replace("[]", &format!("[{index}]")));
            paths.map(|path| slot(&path)).collect::<Result<Vec<_>, _>>()
        };
        let (labels, values, stamps) = if format == Format::Labelled {
            let words = each("value[].timestamp_h")?
                .into_iter()
                .zip(each("value[].timestamp_l")?);
            (
                each("value[].data_id")?,
                each("value[].data_value")?,
                Stamps::Each(words.map(Into::into).collect()),
            )
        } else {
            let values = each("data_value[]")?;
            let span = [
                slot("earliest_data_timestamp_h")?,
                slot("earliest_data_timestamp_l")?,
                slot("latest_data_timestamp_l")?,
            ];
            (Vec::new(), values, Stamps::Span(span))
        };
        Ok(Self {
            id,
            stamps,
            labels,
            values,
            least_size,
            size: least_size,
        })
    }

    /// The sample sizes that a library could rightly report.
    pub fn plausible_sizes(&self) -> RangeInclusive<usize> {
        self.least_size..=self.least_size + MOST_PADDING
    }

    /// Steps through a buffer by the size that the library reported, if that is plausible.
    pub fn with_size(&self, size: usize) -> Option<Self> {
        self.plausible_sizes().contains(&size).then(|| Self {
            size,
            ..self.clone()
        })
    }

    pub fn value_bits(&self) -> u32 {
        self.values
            .first()
            .map_or(64, |slot| 8 * slot.bytes.len() as u32)
    }

    /// Does a query's own work on samples of zeros, so that it can be timed without a library.
    pub fn decode_blank(&self, samples: u16) -> Vec<Sample> {
        let mut buffer = self.buffer(samples);
        buffer.bytes_mut().fill(0);
        self.decode(&buffer, samples.into()).unwrap_or_default()
    }

    pub(crate) fn buffer(&self, samples: u16) -> Guarded {
        Guarded::new(self.size * usize::from(samples))
    }

    pub(crate) fn decode(&self, buffer: &Guarded, count: usize) -> Result<Vec<Sample>, String> {
        let sample = |index| {
            let unwritten = |path| {
                format!(
                    "it left {path} unwritten in sample {} of {count}",
                    index + 1
                )
            };
            self.sample(buffer, index * self.size).map_err(unwritten)
        };
        (0..count).map(sample).collect()
    }

    /// The error is the path of a field that was left unwritten.
    fn sample(&self, buffer: &Guarded, start: usize) -> Result<Sample, &str> {
        let bytes = &buffer.bytes()[start..];
        // A low word passes through the fill's value every few seconds, so it may hold it.
        let low = |slot: &Slot| slot.read(bytes) as u32;
        let written = |slot| Slot::written(slot, buffer, start);
        let id = written(&self.id)? as u32;
        let stamp = |high, low_word| {
            written(high).map(|high| Stamp {
                high: high as u32,
                low: low(low_word),
            })
        };
        let stamps = match &self.stamps {
            Stamps::Each(words) => words
                .iter()
                .map(|[high, low]| stamp(high, low))
                .collect::<Result<_, _>>()?,
            Stamps::Span([high, earliest, latest]) => {
                let earliest = stamp(high, earliest)?;
                vec![earliest, earliest.followed_by(low(latest))]
            }
        };
        Ok(Sample {
            id,
            stamps,
            labels: self.labels.iter().map(written).collect::<Result<_, _>>()?,
            values: self.values.iter().map(written).collect::<Result<_, _>>()?,
        })
    }
}

impl Slot {
    fn of(layout: &RecordLayout, path: &str) -> Result<Self, LayoutError> {
        let place = layout.locate(path)?;
        if place.field.kind != FieldKind::Unsigned || !(4..=8).contains(&place.field.size) {
            let problem = "is not an unsigned integer of 32 or 64 bits".into();
            return Err(LayoutError::Unsuitable {
                record: layout.name.clone(),
                path: path.into(),
                problem,
            });
        }
        Ok(Self {
            path: path.into(),
            bytes: place.offset..place.offset + place.field.size,
        })
    }

    fn read(&self, sample: &[u8]) -> u64 {
        let mut word = [0; 8];
        word[..self.bytes.len()].copy_from_slice(&sample[self.bytes.clone()]);
        u64::from_le_bytes(word)
    }

    fn written(&self, buffer: &Guarded, start: usize) -> Result<u64, &str> {
        match buffer.is_unwritten(start + self.bytes.start..start + self.bytes.end) {
            true => Err(&self.path),
            false => Ok(self.read(&buffer.bytes()[start..])),
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn decoder(format: Format, ids: usize) -> Decoder {
        Decoder::new(
            &Layouts::choose("3.4.0012", Vec::new()).unwrap(),
            format,
            ids,
        )
        .unwrap()
    }

    fn decode(decoder: &Decoder, words: &[u32], count: u16) -> Result<Vec<Sample>, String> {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let mut buffer = decoder.buffer(count);
        buffer.bytes_mut()[..bytes.len()].copy_from_slice(&bytes);
        decoder.decode(&buffer, count.into())
    }

    #[rstest]
    #[case(Format::Labelled, 8 + 24 * 3, 64)]
    #[case(Format::Wide, 16 + 8 * 3, 64)]
    #[case(Format::Narrow, 16 + 4 * 3, 32)]
    fn each_format_has_its_documented_size(
        #[case] format: Format,
        #[case] size: usize,
        #[case] bits: u32,
    ) {
        let decoder = decoder(format, 3);
        assert_eq!(decoder.value_bits(), bits);
        assert!(decoder.with_size(size).is_some() && decoder.with_size(size - 1).is_none());
    }

    #[test]
    fn a_tiny_low_word_is_a_few_nanoseconds() {
        let stamp = Stamp {
            high: 1_700_000_000,
            low: 42,
        };
        assert_eq!(
            stamp.nanoseconds(Clock::RealTime),
            1_700_000_000_000_000_042
        );
        assert_eq!(
            stamp.nanoseconds(Clock::FreeRunning),
            (1_700_000_000 << 32) + 42
        );
    }

    #[test]
    fn padded_samples_are_stepped_over_and_the_latest_stamp_carries() {
        let decoder = decoder(Format::Narrow, 1).with_size(24).unwrap();
        let samples = decode(
            &decoder,
            &[7, 5, 10, 20, 100, 0, 8, 5, 999_999_990, 3, 200],
            2,
        )
        .unwrap();
        assert_eq!((samples[1].id, &samples[1].values[..]), (8, &[200][..]));
        assert_eq!(samples[0].stamps[1], Stamp { high: 5, low: 20 });
        assert_eq!(samples[1].stamps[1], Stamp { high: 6, low: 3 });
    }

    #[test]
    fn format_0_labels_and_stamps_each_value() {
        let samples = decode(&decoder(Format::Labelled, 1), &[7, 0, 2, 1, 5, 10, 9, 1], 1).unwrap();
        let expected = Sample {
            id: 7,
            stamps: vec![Stamp { high: 5, low: 10 }],
            labels: vec![(1 << 32) + 2],
            values: vec![(1 << 32) + 9],
        };
        assert_eq!(samples, [expected]);
    }

    #[test]
    fn an_unwritten_value_is_named() {
        let defect = decode(&decoder(Format::Wide, 2), &[7, 5, 10, 20, 1, 0], 1).unwrap_err();
        assert_eq!(defect, "it left data_value[1] unwritten in sample 1 of 1");
    }
}
