//! OTLP log records at speed.

use std::fmt::Write;

use doca_hil_receivers::otlp::proto::common::v1::any_value::Value;
use doca_hil_receivers::otlp::proto::common::v1::{AnyValue, KeyValue};
use doca_hil_receivers::otlp::{Item, Record};

use super::audit::{Audited, Check};
use super::rate_search::{self, Feed};
use crate::steps::delivery::signals::{Route, Sink};
use crate::steps::exporter::{Attribute, AttributeType, Logs, Resource, Scope, ScopeSpec};
use crate::steps::ledger::{Lane, Ledger, Stamp};
use crate::{Dut, Outcome, Stop, legal};

const LETTERS: usize = 64;
/// With one key, no layout of an attribute's value is needed.
const SCOPE: ScopeSpec = ScopeSpec {
    name: "hil.throughput",
    version: "1.0.0",
    event_name: "hil.record_written",
    default_severity: "INFO",
    keys: &[(LogCheck::KEY, AttributeType::String)],
};

/// Measures the highest rate at which the library delivers every log record over that route.
pub fn measure_rate_to_otlp(dut: &Dut, route: Route) -> Outcome {
    super::quiet_backend(dut)?;
    let dut = &dut.with_embedded_listeners();
    let mut run = route.logs().open(dut)?;
    dut.log_only_warnings()?;
    let (source, Sink::Otlp(receiver)) = run.ends() else {
        return Err(Stop::inconclusive(format!("{route:?} carries no logs")));
    };
    let logs = source.logs();
    legal(logs.create_context())?;
    let mut feed = Records {
        logs,
        resource: legal(logs.add_resource())?,
        scope: legal(logs.add_scope(SCOPE))?,
        texts: vec![String::new(); Records::BATCH as usize],
    };
    let name = if route == Route::OtlpGrpc {
        "OTLP/gRPC"
    } else {
        "OTLP/HTTP"
    };
    let measured = rate_search::measure(
        dut,
        name,
        &mut feed,
        &mut Audited::new(dut, &mut ***receiver, LogCheck),
    );
    run.unless_the_lab_explains(measured)
}

struct Records<'a> {
    logs: Logs<'a>,
    resource: Resource,
    scope: Scope,
    texts: Vec<String>,
}

impl Feed for Records<'_> {
    const NOUN: &'static str = "records";
    const BATCH: u64 = 50;

    fn make(&mut self, stamps: impl Iterator<Item = Stamp>) {
        for (text, stamp) in self.texts.iter_mut().zip(stamps) {
            LogCheck::write(stamp, text);
        }
    }

    fn send(&mut self) -> Outcome {
        let write = |text| {
            self.logs
                .write_event(self.resource, &self.scope, &[Attribute::String(text)])
        };
        self.texts.iter().try_for_each(|text| legal(write(text)))
    }

    fn flush(&mut self) -> Outcome {
        legal(self.logs.flush())
    }
}

/// Compares a record's one attribute: its stamp, and 64 letters that follow from that.
pub struct LogCheck;

impl LogCheck {
    pub const KEY: &str = "hil.record";

    /// Replaces `text` with the attribute's value.
    pub fn write(stamp: Stamp, text: &mut String) {
        text.clear();
        let _ = write!(text, "{stamp}_");
        text.push_str(str::from_utf8(letters(stamp).as_flattened()).unwrap_or_default());
    }
}

fn letters(stamp: Stamp) -> [[u8; 8]; LETTERS / 8] {
    let (seed, mut letters) = (stamp.seed(), [[0; 8]; LETTERS / 8]);
    for (lane, letters) in letters.iter_mut().enumerate() {
        *letters = Lane::new(lane as u64).letters(seed).to_le_bytes();
    }
    letters
}

fn value_of(any: &Option<AnyValue>) -> Option<&Value> {
    any.as_ref()?.value.as_ref()
}

fn our_text(pairs: &[KeyValue]) -> Option<&str> {
    match value_of(&pairs.iter().find(|pair| pair.key == LogCheck::KEY)?.value)? {
        Value::StringValue(text) => Some(text),
        _ => None,
    }
}

impl Check for LogCheck {
    type Record = Item;

    fn see(&mut self, item: &Item, ledger: &mut Ledger) {
        let Record::Log(log) = &item.record else {
            return;
        };
        // No source says where OTLP gets an attribute.
        let in_body = || match value_of(&log.body)? {
            Value::KvlistValue(list) => our_text(&list.values),
            _ => None,
        };
        let parts = our_text(&log.attributes).or_else(in_body).and_then(|text| {
            let (stamp, rest) = text.split_at_checked(text.len().checked_sub(LETTERS)?)?;
            let stamp = stamp.strip_suffix('_')?;
            Some((stamp.parse().ok()?, rest))
        });
        match parts {
            Some((stamp, rest)) if rest.as_bytes() == letters(stamp).as_flattened() => {
                ledger.see_intact(stamp);
            }
            Some((stamp, rest)) => ledger.see_altered(stamp, format_args!("has the text {rest:?}")),
            None => ledger.see_foreign("a log record without a stamp"),
        }
    }
}

#[cfg(test)]
mod tests {
    use doca_hil_receivers::otlp::proto::logs::v1::LogRecord;

    use super::*;

    fn is_even(change: impl FnOnce(&mut String)) -> bool {
        let (mut ledger, mut text) = (Ledger::new(7, "records"), String::new());
        LogCheck::write(ledger.issue(), &mut text);
        change(&mut text);
        let value = Some(Value::StringValue(text));
        let attributes = vec![KeyValue {
            key: LogCheck::KEY.into(),
            value: Some(AnyValue { value }),
            ..KeyValue::default()
        }];
        let item = Item {
            resource: Default::default(),
            scope: Default::default(),
            record: Record::Log(LogRecord {
                attributes,
                ..LogRecord::default()
            }),
        };
        LogCheck.see(&item, &mut ledger);
        ledger.balance().is_even()
    }

    #[test]
    fn any_changed_or_missing_letter_shows() {
        assert!(is_even(|_| ()));
        assert!((0..83).all(|place| !is_even(|text| text.replace_range(place..=place, "z"))));
        assert!(!is_even(|text| _ = text.pop()));
    }
}
