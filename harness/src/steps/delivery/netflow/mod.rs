//! Sending flows through the library's NetFlow API, and following them to a collector.
//!
//! ```
//! # use doca_hil_harness::prelude::*;
//! # use doca_hil_harness::delivery::netflow::{FlowRun, Layout};
//! # fn case(dut: &Dut) -> Outcome {
//! let mut run = FlowRun::direct(dut)?;    // a running collector, and NetFlow initialised for it
//! run.start()?;
//! run.send(&Layout::sample(), 100)?;
//! run.destroy()?;                         // which must deliver what is left
//! run.expect_delivery()
//! # }
//! ```

mod files;
mod layout;
mod run;
mod seen;
mod soak;

use std::time::{Duration, Instant, SystemTime};

pub use doca_hil_receivers::netflow::{Content, Datagram, Flowset, Header};
pub use layout::Layout;
pub(crate) use layout::read_stamp;
pub use run::FlowRun;
pub(crate) use run::send_all;

use crate::{Dut, Outcome, Stop, wait_until};

/// The API reference allows no more flows in a packet.
pub const FLOWS_PER_PACKET: usize = 30;

/// The datagrams of a mixed load: records of each length modulo four, in batches that fill a
/// packet, fall short of one and run over, between flushes. None was lost on our side.
pub fn survey(dut: &Dut) -> Outcome<Vec<Datagram>> {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    for _ in 0..4 {
        for (layout, batch) in Layout::assortment().iter().zip([1, 31, 7, 30, 95, 2]) {
            run.send(layout, batch)?;
        }
        run.flush()?;
    }
    run.destroy()?;
    Ok(run.datagrams()?.to_vec())
}

/// A datagram's header, and the times between which the library must have made it.
pub struct Timed {
    pub header: Header,
    pub not_before: Instant,
    pub not_after: Instant,
    pub wall_clock: [SystemTime; 2],
}

/// Two headers made at least `gap` apart.
pub fn headers_apart(dut: &Dut, gap: Duration) -> Outcome<[Timed; 2]> {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    let mut next = || {
        let (not_before, earliest) = (Instant::now(), SystemTime::now());
        let known = run.latest_datagram().map(|datagram| datagram.bytes.clone());
        run.send(&Layout::sample(), 1)?;
        run.flush()?;
        let fresh = run
            .latest_datagram()
            .filter(|datagram| Some(&datagram.bytes) != known.as_ref());
        match fresh.and_then(|datagram| datagram.header) {
            Some(header) => Ok(Timed {
                header,
                not_before,
                not_after: Instant::now(),
                wall_clock: [earliest, SystemTime::now()],
            }),
            None => run.collector.require_healthy().and(Err(nothing_to_judge())),
        }
    };
    let first = next()?;
    wait_until(gap, || Ok((first.not_after.elapsed() >= gap).then_some(())))?;
    Ok([first, next()?])
}

/// Judges the clause that each datagram's sequence number is one more than the one before.
pub fn expect_consecutive<'a>(headers: impl IntoIterator<Item = &'a Header>) -> Outcome {
    let numbers: Vec<u32> = headers
        .into_iter()
        .map(|header| header.sequence_number)
        .collect();
    for (pair, place) in numbers.windows(2).zip(2..) {
        let what = format_args!("the sequence number of datagram {place}");
        crate::expect_eq(what, pair[1], pair[0].wrapping_add(1))?;
    }
    Ok(())
}

pub fn headers(datagrams: &[Datagram]) -> impl Iterator<Item = &Header> {
    datagrams
        .iter()
        .filter_map(|datagram| datagram.header.as_ref())
}

pub fn flowsets(datagrams: &[Datagram]) -> impl Iterator<Item = &Flowset> {
    datagrams.iter().flat_map(|datagram| &datagram.flowsets)
}

/// Whether a header's 32 bits hold this 16-bit id. No source says in which half.
pub fn names_source(header: &Header, id: u16) -> bool {
    [u32::from(id), u32::from(id) << 16].contains(&header.source_id)
}

fn nothing_to_judge() -> Stop {
    Stop::inconclusive("no datagram arrived, so there is none to judge")
        .next_step("see exporter::netflow::one_flow_arrives_on_flush")
}
