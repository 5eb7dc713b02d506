//! NetFlow version 9 packets, as RFC 3954 lays them out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bytes::BufMut;

use crate::exporter::faults::netflow as fault;
use crate::exporter::{now_us, os, quirks};

const HEADER: usize = 20;
const SET_HEADER: usize = 4;
const MAX_RECORDS: usize = 30;
const MAX_DATAGRAM: usize = 65_507;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FlowField {
    pub id: u16,
    pub length: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Template {
    pub fields: Vec<FlowField>,
}

impl Template {
    pub fn record_size(&self) -> usize {
        self.fields
            .iter()
            .map(|field| usize::from(field.length))
            .sum()
    }

    pub fn fits_a_datagram(&self) -> bool {
        self.record_size() > 0
            && HEADER + self.set_size().max(self.data_set_size(1)) <= MAX_DATAGRAM
    }

    fn set_size(&self) -> usize {
        SET_HEADER + 4 + 4 * self.fields.len()
    }

    fn data_set_size(&self, records: usize) -> usize {
        let size = SET_HEADER + records * self.record_size();
        let padded = size.next_multiple_of(4);
        // A collector would read padding that is as long as a record as one more record.
        if quirks::NETFLOW_UNPADDED.active() || padded - size >= self.record_size() {
            size
        } else {
            padded
        }
    }

    fn write_set(&self, id: u16, out: &mut Vec<u8>) {
        for word in [0, self.set_size() as u16, id, self.fields.len() as u16] {
            out.put_u16(word);
        }
        for field in &self.fields {
            out.put_u16(field.id);
            out.put_u16(
                if field.length == 2 && fault::TEMPLATE_WIDENS_FIELD.active() {
                    4
                } else if fault::FIELD_LENGTH_IN_8_BITS.active() {
                    field.length & 0xff
                } else {
                    field.length
                },
            );
        }
    }

    fn write_data_set(&self, id: u16, records: &[&[u8]], out: &mut Vec<u8>) {
        let size = self.data_set_size(records.len())
            + if fault::SPARE_BYTES_IN_SET.active() {
                24
            } else {
                0
            };
        let end = out.len() + size;
        out.put_u16(id);
        out.put_u16(
            (size
                - if fault::SET_LENGTH_OMITS_HEADER.active() {
                    SET_HEADER
                } else {
                    0
                }) as u16,
        );
        for record in records {
            let mut at = out.len();
            out.put_slice(record);
            for field in self.fields.iter().filter(|_| fault::SWAPS_WORDS.active()) {
                if field.length == 4 {
                    out[at..at + 4].reverse();
                }
                at += usize::from(field.length);
            }
        }
        out.resize(end, 0);
    }
}

/// A layout that has been given an id.
struct Announced {
    template: Template,
    /// Data packets that may follow before the template is due again.
    packets_left: usize,
}

pub struct Encoder {
    source_id: u16,
    max_size: usize,
    started: Instant,
    sequence: u32,
    layouts: Vec<Announced>,
    first_layout: Option<Template>,
    is_first_session: bool,
}

impl Encoder {
    pub fn new(source_id: u16, max_packet_size: Option<u16>) -> Self {
        static HAD_A_SESSION: AtomicBool = AtomicBool::new(false);
        let default = if quirks::NETFLOW_SMALL_PACKETS.active() {
            1400
        } else {
            MAX_DATAGRAM
        };
        let chosen = max_packet_size.filter(|_| !fault::MAX_PACKET_SIZE_IGNORED.active());
        Self {
            source_id: if fault::SOURCE_ID_SWAPPED.active() {
                source_id.swap_bytes()
            } else {
                source_id
            },
            max_size: chosen.map_or(default, usize::from).min(MAX_DATAGRAM),
            started: Instant::now(),
            sequence: if quirks::NETFLOW_SEQUENCE_NEAR_WRAP.active() {
                u32::MAX - 2
            } else {
                0
            },
            layouts: Vec::new(),
            first_layout: None,
            is_first_session: !HAD_A_SESSION.swap(true, Ordering::Relaxed),
        }
    }

    /// Templates are repeated after each flush, for a collector that came late.
    pub fn flushed(&mut self) {
        if !quirks::NETFLOW_TEMPLATE_SELDOM.active() && !fault::SECOND_LAYOUT_UNANNOUNCED.active() {
            self.layouts
                .iter_mut()
                .for_each(|layout| layout.packets_left = 0);
        }
        if fault::SEQUENCE_RESTARTS_ON_FLUSH.active() {
            self.sequence = 0;
        }
    }

    pub fn encode(&mut self, template: &Template, batch: &[&[u8]]) -> Vec<Vec<u8>> {
        let (slot, mut id) = self.register(template);
        let is_later = self.first_layout.get_or_insert_with(|| template.clone()) != template;
        if is_later && fault::LATER_TEMPLATE_ID_RESERVED.active() {
            id = 2;
        }
        let mut packets = Vec::new();
        let mut rest = batch;
        while !rest.is_empty() {
            let (mut sets, mut templates) = (Vec::new(), 0);
            if self.template_is_due(slot) {
                let mut announced = template.clone();
                if is_later && fault::LATER_TEMPLATE_REVERSED.active() {
                    announced.fields.reverse();
                }
                announced.write_set(id, &mut sets);
                templates = 1;
                if quirks::NETFLOW_TEMPLATE_ALONE.active() || self.room(template, sets.len()) == 0 {
                    packets.push(self.packet(&sets, 1, 1));
                    (sets, templates) = (Vec::new(), 0);
                }
            }
            let is_first = rest.len() == batch.len();
            let (taken, later) =
                rest.split_at(self.room(template, sets.len()).clamp(1, rest.len()));
            rest = later;
            let lost = usize::from(!is_first && fault::DROPS_RECORD_AT_SPLIT.active());
            let pick = |record| {
                if fault::REPEATS_RARE_RECORD.rarely() {
                    batch[0]
                } else {
                    record
                }
            };
            let records: Vec<_> = taken[lost..].iter().copied().map(pick).collect();
            let unknown = u16::from(is_later && fault::LATER_TEMPLATE_NEVER_SENT.active()) << 12;
            template.write_data_set(id | unknown, &records, &mut sets);
            packets.push(self.packet(&sets, templates + 1, templates + records.len()));
        }
        packets
    }

    fn register(&mut self, template: &Template) -> (usize, u16) {
        let is_same = |layout: &Announced| {
            layout.template == *template || fault::SECOND_LAYOUT_UNANNOUNCED.active()
        };
        if !quirks::NETFLOW_OWN_TEMPLATE_IDS.active() {
            // The one id passes to each new layout, which is therefore announced.
            self.layouts.retain(is_same);
        }
        let slot = self.layouts.iter().position(is_same).unwrap_or_else(|| {
            self.layouts.push(Announced {
                template: template.clone(),
                packets_left: 0,
            });
            self.layouts.len() - 1
        });
        let first: u16 = match (
            fault::TEMPLATE_ID_RESERVED.active(),
            quirks::NETFLOW_HIGH_TEMPLATE_IDS.active(),
        ) {
            (true, _) => 2,
            (_, true) => 1024,
            _ => 256,
        };
        (slot, first.saturating_add(slot as u16))
    }

    /// Counts one data packet, and says whether its template must go first.
    fn template_is_due(&mut self, slot: usize) -> bool {
        let left = &mut self.layouts[slot].packets_left;
        let due = *left == 0 || quirks::NETFLOW_TEMPLATE_IN_EVERY_PACKET.active();
        if due {
            *left = if quirks::NETFLOW_TEMPLATE_SELDOM.active() {
                100
            } else {
                20
            };
        }
        *left -= 1;
        let is_skipped = !self.is_first_session && fault::NEW_SESSION_SKIPS_TEMPLATE.active();
        due && !is_skipped && !fault::TEMPLATE_NEVER_SENT.active()
    }

    /// How many records fit after `used` bytes of flowsets.
    fn room(&self, template: &Template, used: usize) -> usize {
        let most = MAX_RECORDS + usize::from(fault::OVERFULL_PACKETS.active());
        (1..=most)
            .take_while(|records| HEADER + used + template.data_set_size(*records) <= self.max_size)
            .count()
    }

    fn packet(&mut self, sets: &[u8], set_count: usize, record_count: usize) -> Vec<u8> {
        let uptime: Duration = if quirks::NETFLOW_UPTIME_FROM_BOOT.active() {
            os::since_boot()
        } else {
            self.started.elapsed()
        };
        let mut packet = Vec::with_capacity(HEADER + sets.len());
        let is_wrong = fault::WRONG_VERSION.active()
            || (self.sequence > 0 && fault::LATER_VERSION_WRONG.active());
        packet.put_u16(if is_wrong { 10 } else { 9 });
        packet.put_u16(if fault::COUNT_HOLDS_SETS.active() {
            set_count
        } else {
            record_count
        } as u16);
        packet.put_u32(if fault::UPTIME_IN_SECONDS.active() {
            uptime.as_secs() as u32
        } else {
            uptime.as_millis() as u32
        });
        packet.put_u32(if fault::SECONDS_HOLD_UPTIME.active() {
            uptime.as_secs()
        } else {
            now_us() / 1_000_000
        } as u32);
        packet.put_u32(self.sequence);
        packet.put_u32(self.source_id.into());
        packet.put_slice(sets);
        if fault::ZEROS_AFTER_LAST_SET.active() {
            packet.resize(packet.len().next_multiple_of(512), 0);
        }
        let step = if fault::SEQUENCE_COUNTS_RECORDS.active() {
            record_count as u32
        } else {
            1
        };
        self.sequence = self.sequence.wrapping_add(step);
        if fault::SEQUENCE_WRAPS_AT_16_BITS.active() {
            self.sequence &= 0xffff;
        }
        packet
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn template(lengths: &[u16]) -> Template {
        Template {
            fields: lengths
                .iter()
                .zip(1..)
                .map(|(&length, id)| FlowField { id, length })
                .collect(),
        }
    }

    #[test]
    fn a_packet_has_the_bytes_of_the_rfc() {
        let packets = Encoder::new(0x0102, None).encode(&template(&[4, 1]), &[b"abcde"]);
        let [packet] = &packets[..] else {
            panic!("{packets:?}")
        };
        assert_eq!(packet[..4], [0, 9, 0, 2]);
        assert_eq!(packet[12..20], [0, 0, 0, 0, 0, 0, 1, 2]);
        assert_eq!(
            packet[20..36],
            [0, 0, 0, 16, 1, 0, 0, 2, 0, 1, 0, 4, 0, 2, 0, 1]
        );
        assert_eq!(packet[36..], *b"\x01\0\0\x0cabcde\0\0\0");
    }

    #[rstest]
    #[case::by_count(None, 61, &[31, 30, 1])]
    #[case::by_size(Some(60), 8, &[4, 4, 1])]
    #[case::template_alone(Some(32), 2, &[1, 1, 1])]
    fn batches_are_split(
        #[case] max_size: Option<u16>,
        #[case] records: usize,
        #[case] counts: &[u8],
    ) {
        let packets =
            Encoder::new(1, max_size).encode(&template(&[8]), &vec![&[7; 8][..]; records]);
        assert_eq!(
            packets.iter().map(|packet| packet[3]).collect::<Vec<_>>(),
            counts
        );
        assert_eq!(
            packets.iter().map(|packet| packet[15]).collect::<Vec<_>>(),
            [0, 1, 2]
        );
        assert!(
            packets
                .iter()
                .all(|packet| packet.len() <= max_size.unwrap_or(u16::MAX).into())
        );
    }

    #[test]
    fn padding_is_never_as_long_as_a_record() {
        assert_eq!(
            [1, 2, 3].map(|length| template(&[length]).data_set_size(1)),
            [5, 6, 8]
        );
    }

    #[test]
    fn layouts_share_an_id_and_each_change_is_announced() {
        let mut encoder = Encoder::new(1, None);
        let first_set_and_id = [4, 4, 8, 4].map(|length| {
            let record = vec![0; length.into()];
            let packets = encoder.encode(&template(&[length]), &[&record]);
            let first_set = u16::from_be_bytes([packets[0][20], packets[0][21]]);
            (first_set, encoder.register(&template(&[length])).1)
        });
        assert_eq!(first_set_and_id, [(0, 256), (256, 256), (0, 256), (0, 256)]);
    }
}
