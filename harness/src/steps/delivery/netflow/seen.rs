//! What was sent, and the three views of what arrived: bytes, our decoding, and the collector's.

use doca_hil_receivers::netflow::{Arrival, Datagram, Flow};
use memchr::memmem;

use doca_hil_reports::Family;

use super::Layout;
use super::layout::{read_stamp, stamp_of};
use crate::Outcome;
use crate::steps::ledger::{Ledger, Stamp};

const UNDECODABLE: &str = "flows arrive, and do not decode to what was sent";

pub(super) struct Seen {
    /// Records found in datagrams by their bytes, which needs no template and no sound framing.
    pub carried: Ledger,
    pub datagrams: Vec<Datagram>,
    flows: Vec<Flow>,
    /// By sequence number.
    layouts: Vec<Layout>,
}

impl Seen {
    pub(super) fn new(marker: u64) -> Self {
        Self {
            carried: Ledger::new(marker, "flows"),
            datagrams: Vec::new(),
            flows: Vec::new(),
            layouts: Vec::new(),
        }
    }

    /// Makes the next records, and counts them as sent.
    pub(super) fn issue(&mut self, layout: &Layout, count: u64) -> Vec<Vec<u8>> {
        let records: Vec<_> = self
            .carried
            .issue_many(count)
            .map(|stamp| layout.record(stamp))
            .collect();
        self.layouts.extend(records.iter().map(|_| layout.clone()));
        records
    }

    pub(super) fn note(&mut self, arrivals: Vec<Arrival>) {
        for arrival in arrivals {
            match arrival {
                Arrival::Flow(flow) => self.flows.push(flow),
                Arrival::Datagram(datagram) => {
                    let layout_of = |stamp: Stamp| self.layouts.get(stamp.sequence as usize);
                    find_records(&datagram.bytes, &mut self.carried, layout_of);
                    self.datagrams.push(datagram);
                }
            }
        }
    }

    fn layout_of(&self, stamp: Stamp) -> Option<&Layout> {
        self.layouts.get(usize::try_from(stamp.sequence).ok()?)
    }

    /// Judges the clause that each flow arrived once, and decodes to what was sent.
    ///
    /// Layouts may share a template id. One lost or repeated datagram then makes sound flows decode
    /// by the wrong template, so a plain loss or repeat is reported as that.
    pub(super) fn expect_delivery(&self) -> Outcome {
        let carried = self.carried.balance();
        if carried.altered.count == 0 {
            carried.expect_even()?;
        }
        self.on_the_wire()
            .expect_even()
            .map_err(|stop| match carried.is_even() {
                true => {
                    let account = &stop.finding().message;
                    let words = format!("{UNDECODABLE}: {account}");
                    stop.reworded(words)
                        .titled(UNDECODABLE)
                        .of_family(Family::Format)
                }
                false => stop,
            })?;
        carried.expect_even()
    }

    /// The first flow whose bytes no datagram holds.
    pub(super) fn flow_to_reproduce(&self) -> Option<Vec<u8>> {
        let stamp = self.carried.first_to_reproduce()?;
        Some(self.layout_of(stamp)?.record(stamp))
    }

    /// Our own decoding of the datagrams, with the templates that they brought.
    fn on_the_wire(&self) -> Ledger {
        self.reconcile(
            self.datagrams.iter().flat_map(Datagram::flows),
            |layout, stamp, flow| {
                let other_template = || "came under another template than its own".to_owned();
                let difference = layout.difference(stamp, flow, |_| true);
                difference
                    .or_else(|| (flow.template.fields != layout.fields()).then(other_template))
            },
        )
    }

    /// The collector's decoding, as far as it keeps the fields.
    pub(super) fn at_the_collector(&self, kept: impl Fn(u16) -> bool) -> Ledger {
        self.reconcile(self.flows.iter(), |layout, stamp, flow| {
            layout.difference(stamp, flow, &kept)
        })
    }

    fn reconcile<'a>(
        &self,
        flows: impl Iterator<Item = &'a Flow>,
        difference: impl Fn(&Layout, Stamp, &Flow) -> Option<String>,
    ) -> Ledger {
        let mut ledger = self.carried.unseen();
        for flow in flows {
            let Some(stamp) = stamp_of(flow) else {
                ledger.see_foreign(hex::encode(&flow.bytes));
                continue;
            };
            match self
                .layout_of(stamp)
                .and_then(|layout| difference(layout, stamp, flow))
            {
                Some(how) => ledger.see_altered(stamp, how),
                None => ledger.see_intact(stamp),
            }
        }
        ledger
    }
}

/// Notes the flows in one packet by their bytes.
pub(super) fn find_records<'a>(
    packet: &[u8],
    ledger: &mut Ledger,
    layout_of: impl Fn(Stamp) -> Option<&'a Layout>,
) {
    for at in memmem::find_iter(packet, &ledger.marker().to_be_bytes()) {
        let Some(stamp) = read_stamp(&packet[at..]) else {
            continue;
        };
        let is_whole = layout_of(stamp).is_some_and(|layout| {
            at.checked_sub(layout.stamp_offset())
                .is_some_and(|start| packet[start..].starts_with(&layout.record(stamp)))
        });
        if is_whole {
            ledger.see_intact(stamp);
        } else {
            ledger.see_altered(stamp, "has other bytes than were sent");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::SystemTime;

    use doca_hil_receivers::netflow::{Content, Flowset, Template};

    use super::*;

    /// What arrives when these records are announced with that layout.
    fn arrivals(announced: &Layout, records: &[Vec<u8>]) -> Vec<Arrival> {
        let template = Arc::new(Template {
            id: 256,
            fields: announced.fields().into(),
            scope_fields: None,
        });
        let flow = |record: &Vec<u8>| Flow {
            source_id: None,
            template: template.clone(),
            bytes: record.clone().into(),
        };
        let flows: Vec<_> = records.iter().map(flow).collect();
        let datagram = Datagram {
            bytes: records.concat().into(),
            sender: ([127, 0, 0, 1], 1).into(),
            received: SystemTime::now(),
            header: None,
            flowsets: vec![Flowset {
                id: 256,
                length: 0,
                content: Content::Records(flows.clone()),
                padding: Default::default(),
            }],
            trailing: Default::default(),
        };
        flows
            .into_iter()
            .map(Arrival::Flow)
            .chain([Arrival::Datagram(datagram)])
            .collect()
    }

    fn evenness(seen: &Seen) -> [bool; 3] {
        let views = [
            seen.carried.clone(),
            seen.on_the_wire(),
            seen.at_the_collector(|_| true),
        ];
        views.map(|ledger| ledger.balance().is_even())
    }

    #[test]
    fn a_flipped_bit_in_any_byte_shows_in_every_view() {
        let layout = Layout::sample();
        for place in 0..=165 {
            let mut seen = Seen::new(0x0123_4567_89ab_cdef);
            let mut records = seen.issue(&layout, 2);
            records[1]
                .iter_mut()
                .skip(place)
                .take(1)
                .for_each(|byte| *byte ^= 0x10);
            seen.note(arrivals(&layout, &records));
            assert_eq!(evenness(&seen), [place == 165; 3], "byte {place}");
        }
    }

    #[test]
    fn flows_that_a_lost_template_garbles_are_not_called_altered() {
        let [_, first, second, ..] = Layout::assortment();
        let mut seen = Seen::new(0x0123_4567_89ab_cdef);
        seen.issue(&second, 1);
        let records = seen.issue(&second, 4);
        seen.note(arrivals(&first, &records));
        assert_eq!(
            seen.expect_delivery().unwrap_err().finding().message,
            "of 5 flows sent, 4 arrived intact; 1 missing (first: #0)"
        );
    }

    #[test]
    fn a_wrong_template_shows_only_in_the_decodings() {
        let [_, sent, reordered, ..] = Layout::assortment();
        let mut seen = Seen::new(0x0123_4567_89ab_cdef);
        let records = seen.issue(&sent, 4);
        seen.note(arrivals(&reordered, &records));
        assert_eq!(evenness(&seen), [true, false, false]);
    }
}
