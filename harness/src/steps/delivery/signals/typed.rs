//! Typed events that play a series, for a release or a case without the metrics API.
//!
//! Each record has a time, a text and one number. The text starts with the stamp, and is the index
//! that keeps records apart in a scrape.

use doca_hil_receivers::prometheus::Value;

use super::Surface;
use crate::steps::exporter::{
    Column, EventSource, EventType, FieldType, PrivateSchema, build_type,
};
use crate::{Call, Dut, Outcome, legal};

pub(super) const INDEX_FIELD: &str = "hil_record";
/// Room for a stamp and the longest awkward text.
const TEXT_BYTES: usize = 160;
const DOUBLE_FIELD: &str = "doca_hil_event_double";
const INTEGER_FIELD: &str = "doca_hil_event_integer";

#[derive(Clone, Copy)]
pub(super) struct EventTypes {
    double: EventType,
    integer: EventType,
}

/// The field that plays a surface. A record adds nothing up, so the others have none.
pub(super) fn field_of(surface: Surface) -> Option<&'static str> {
    match surface {
        Surface::Gauge => Some(DOUBLE_FIELD),
        Surface::Counter | Surface::UnsignedGauge => Some(INTEGER_FIELD),
        Surface::Increment | Surface::Histogram | Surface::BaseHistogram => None,
    }
}

fn add_type(
    dut: &Dut,
    schema: &PrivateSchema,
    name: &str,
    columns: &[Column],
) -> Outcome<EventType> {
    legal(schema.add_type(name, &build_type(dut.exporter()?, columns)?))
}

impl EventTypes {
    pub fn register(dut: &Dut, schema: &PrivateSchema) -> Outcome<Self> {
        let with = |name, field, kind| {
            let columns = [
                Column::new("timestamp", FieldType::UInt64, 1),
                Column::new(INDEX_FIELD, FieldType::Char, TEXT_BYTES as u16),
                Column::new(field, kind, 1),
            ];
            add_type(dut, schema, name, &columns)
        };
        Ok(Self {
            double: with("doca_hil_double", DOUBLE_FIELD, FieldType::Double)?,
            integer: with("doca_hil_integer", INTEGER_FIELD, FieldType::UInt64)?,
        })
    }

    pub fn report(self, source: &EventSource, time_us: u64, text: &str, value: Value) -> Call<()> {
        let (event_type, number) = match value {
            Value::Float(double) => (self.double, double.to_ne_bytes()),
            Value::Integer(integer) => (self.integer, (integer as u64).to_ne_bytes()),
        };
        let mut padded = text.as_bytes().to_vec();
        padded.truncate(TEXT_BYTES - 1);
        padded.resize(TEXT_BYTES, 0);
        source.report(
            event_type,
            &[&time_us.to_ne_bytes()[..], &padded, &number].concat(),
        )
    }
}
