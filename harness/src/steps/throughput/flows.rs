//! NetFlow records at speed.

use std::sync::Arc;

use doca_hil_receivers::netflow::{Flow, Template as Announced};

use super::audit::{Audit, Audited, Check};
use super::rate_search::{self, Feed};
use crate::steps::delivery::netflow::{FLOWS_PER_PACKET, FlowRun, Layout, read_stamp, send_all};
use crate::steps::exporter::{Netflow, Plugin, Template};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{Dut, Outcome, legal};

/// Measures the highest rate at which the library delivers every flow to our collector.
pub fn measure_rate_to_netflow(dut: &Dut) -> Outcome {
    super::quiet_backend(dut)?;
    let dut = &dut.with_embedded_listeners();
    let (mut run, layout) = (FlowRun::direct(dut)?, Layout::sample());
    dut.log_only_warnings()?;
    run.start()?;
    let mut feed = Flows {
        library: run.library,
        template: layout.template(run.library)?,
        layout: layout.clone(),
        bytes: Vec::new(),
    };
    let audit = Audit::of_flows(&mut run.collector, dut.marker(), FlowCheck::new(layout));
    let mut collector = Audited::under(dut, audit, &mut *run.collector);
    let measured = rate_search::measure(dut, "NetFlow", &mut feed, &mut collector);
    // The library may use a template until it is destroyed itself.
    let _ = run.destroy();
    // Only a search in which no rate held names no layer.
    if matches!(&measured, Err(stop) if stop.finding().layer.is_none()) {
        Plugin::Netflow.require(dut)?;
    }
    measured
}

struct Flows {
    library: Netflow,
    template: Template,
    layout: Layout,
    bytes: Vec<u8>,
}

impl Feed for Flows {
    const NOUN: &str = "flows";
    const BATCH: u64 = FLOWS_PER_PACKET as u64;

    fn make(&mut self, stamps: impl Iterator<Item = Stamp>) {
        self.bytes.clear();
        stamps.for_each(|stamp| self.layout.write(stamp, &mut self.bytes));
    }

    fn send(&mut self) -> Outcome {
        let records = self.bytes.chunks(self.bytes.len() / FLOWS_PER_PACKET);
        send_all(self.library, &self.template, &Vec::from_iter(records))
    }

    fn flush(&mut self) -> Outcome {
        legal(self.library.flush())
    }
}

/// Compares a flow's template and all its bytes with those that were sent.
pub struct FlowCheck {
    layout: Layout,
    stamp_offset: usize,
    /// The last template that was found right.
    known: Option<Arc<Announced>>,
    expected: Vec<u8>,
}

impl FlowCheck {
    pub fn new(layout: Layout) -> Self {
        Self {
            stamp_offset: layout.stamp_offset(),
            layout,
            known: None,
            expected: Vec::new(),
        }
    }

    fn is_ours(&mut self, template: &Arc<Announced>) -> bool {
        if !self
            .known
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, template))
        {
            let is_ours = template.fields == self.layout.fields();
            self.known = is_ours.then(|| Arc::clone(template));
        }
        self.known.is_some()
    }

    pub(super) fn see_record(
        &mut self,
        template: &Arc<Announced>,
        record: &[u8],
        ledger: &mut Ledger,
    ) {
        let Some(stamp) = record.get(self.stamp_offset..).and_then(read_stamp) else {
            return ledger.see_foreign("a flow too short for a stamp");
        };
        self.expected.clear();
        self.layout.write(stamp, &mut self.expected);
        if self.is_ours(template) && record == self.expected {
            return ledger.see_intact(stamp);
        }
        let flow = Flow {
            source_id: None,
            template: Arc::clone(template),
            bytes: record.to_vec().into(),
        };
        let how = self.layout.difference(stamp, &flow, |_| true);
        ledger.see_altered(
            stamp,
            how.as_deref().unwrap_or("came under another template"),
        );
    }
}

impl Check for FlowCheck {
    type Record = Flow;

    fn see(&mut self, flow: &Flow, ledger: &mut Ledger) {
        self.see_record(&flow.template, &flow.bytes, ledger);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_even(announced: &Layout, change: impl FnOnce(&mut Vec<u8>)) -> bool {
        let (mut ledger, mut bytes) = (Ledger::new(0x0123_4567_89ab_cdef, "flows"), Vec::new());
        Layout::sample().write(ledger.issue(), &mut bytes);
        change(&mut bytes);
        let template = Arc::new(Announced {
            id: 256,
            fields: announced.fields().into(),
            scope_fields: None,
        });
        let flow = Flow {
            source_id: None,
            template,
            bytes: bytes.into(),
        };
        FlowCheck::new(Layout::sample()).see(&flow, &mut ledger);
        ledger.balance().is_even()
    }

    #[test]
    fn any_changed_byte_or_another_template_shows() {
        assert!(is_even(&Layout::sample(), |_| ()));
        assert!((0..165).all(|place| !is_even(&Layout::sample(), |bytes| bytes[place] ^= 1)));
        assert!(!is_even(&Layout::around([(96, 133)]), |_| ()));
    }
}
