//! Reconciles flows and log records, which carry no marker and may repeat, by their content.
//!
//! Only what is on its way is held: an arrival cancels a sending.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use doca_hil_receivers::otlp::Item;
use doca_hil_receivers::otlp::proto::common::v1::any_value::Value;
use doca_hil_watch::digest;
use doca_hil_watch::event::{Attribute, Event};

use super::Map;
use super::fate::{Fate, Share};
use super::published::{self, Published};
use crate::steps::delivery::signals::Places;
use crate::steps::ledger::Balance;

/// With more than this on their way, only the numbers are compared.
const MOST_OPEN: usize = 400_000;

#[derive(Default)]
pub(super) struct Unmarked {
    open: Map<u64, Open>,
    arrived: u64,
    has_overflowed: bool,
}

/// One content that was sent more often than it was seen, or less often.
#[derive(Default)]
struct Open {
    surplus_sent: i64,
    /// Of its last sending: the source, and the number in its buffer.
    last: (u64, u64),
}

impl Unmarked {
    /// `first` is the number in its buffer of the event's first record.
    pub fn send(&mut self, published: &Published, event: &Event, first: u64) {
        match event {
            Event::Records {
                source,
                count,
                bytes,
                ..
            } => {
                for (flow, number) in published::records(bytes, *count).zip(first..) {
                    self.book(digest(flow), Some((*source, number)));
                }
            }
            Event::Log {
                source,
                scope,
                values,
                ..
            } => {
                let keys = published.scopes.get(scope).map(|it| &it.1);
                self.book(digest((keys, values)), Some((*source, first)));
            }
            _ => {}
        }
    }

    pub fn see_flow(&mut self, bytes: &[u8]) {
        self.book(digest(bytes), None);
    }

    /// No source says where a record's attributes land, so they are looked for everywhere.
    pub fn see_log(&mut self, published: &Published, item: &Item) {
        let places = Places::of(item);
        let value = |key: &String| {
            Some(match places.of_key(key).next()?.1 {
                Value::StringValue(text) => Attribute::Text(Cow::Borrowed(text)),
                Value::IntValue(number) => Attribute::Integer(*number),
                Value::DoubleValue(number) => Attribute::Double(number.to_bits()),
                Value::BoolValue(flag) => Attribute::Flag(*flag),
                _ => return None,
            })
        };
        let fitting = published.scopes.values().filter_map(|(name, keys)| {
            let values: Vec<Attribute> = keys.iter().map(value).collect::<Option<_>>()?;
            Some((
                (places.texts().any(|it| it == name), keys.len()),
                digest((Some(keys), &values)),
            ))
        });
        self.book(fitting.max().map_or(0, |it| it.1), None);
    }

    fn book(&mut self, content: u64, sending: Option<(u64, u64)>) {
        self.arrived += u64::from(sending.is_none());
        self.has_overflowed |= self.open.len() >= MOST_OPEN;
        if self.has_overflowed {
            return;
        }
        let change = if sending.is_some() { 1 } else { -1 };
        match self.open.entry(content) {
            Entry::Occupied(open) if open.get().surplus_sent + change == 0 => _ = open.remove(),
            entry => {
                let open = entry.or_default();
                (open.surplus_sent, open.last) =
                    (open.surplus_sent + change, sending.unwrap_or(open.last));
            }
        }
    }

    pub fn fate(&self, share: &Share) -> Fate {
        let (surface, sent, owed) = (share.surface, share.count(), share.owed());
        let mut balance = Balance::new(surface.noun(), sent);
        let mut strangers = self.arrived.saturating_sub(sent);
        if !self.has_overflowed {
            let is_owed = |(source, number): (u64, u64)| {
                share
                    .published
                    .sources
                    .get(&source)
                    .is_none_or(|it| number < share.owed_by(it))
            };
            let mut missing = Vec::from_iter(
                self.open
                    .values()
                    .filter(|it| it.surplus_sent > 0 && is_owed(it.last)),
            );
            missing.sort_by_key(|it| it.last.1);
            for open in missing {
                balance.missing.add(format_args!("#{}", open.last.1));
                balance.missing.count += open.surplus_sent.unsigned_abs() - 1;
            }
            strangers = self
                .open
                .values()
                .map(|it| it.surplus_sent.min(0).unsigned_abs())
                .sum();
        }
        balance.intact = self.arrived - strangers;
        balance.missing.count = balance
            .missing
            .count
            .max(owed.saturating_sub(balance.intact));
        if balance.missing.count > 0 {
            balance.foreign.count = strangers;
        }
        // A process that is cut short may not live to tell of its last call.
        let is_all_known = share.sources().all(|it| !it.is_cut_short);
        match balance.missing.count {
            1.. if self.arrived == 0 => Fate::Nothing(balance.finding()),
            1.. => Fate::Partly(balance.finding()),
            0 if balance.intact == 0 => Fate::not_yet_flushed(surface),
            0 if strangers > 0 && is_all_known => Fate::surplus(strangers, surface),
            0 if self.has_overflowed => Fate::Sampled(format!(
                "{} of {sent} {surface} arrived; so many were under way at once that they were only counted",
                balance.intact
            )),
            0 => Fate::Whole(format!(
                "{} of {sent} {surface} arrived unchanged",
                balance.intact
            )),
        }
    }
}
