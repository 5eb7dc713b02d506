//! `memory_at_10x`: whether a receiver's peak memory grows with the number of records.

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::Bench;
use crate::ratio::{Ratio, in_turns};
use crate::receiver::Ours;
use crate::traffic::{Kind, send_datagrams, send_requests};

const MILLION: u64 = 1_000_000;
/// Whole datagrams and requests, made a part at a time so that the sender stays small.
const PART: u64 = 30_000;
const FLOWS_PER_SECOND: f64 = 2e6;
/// Peak memory hardly varies, and these rounds are long.
const MOST_ROUNDS: u16 = 3;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let mut ratios = Vec::new();
    for &kind in Kind::value_variants() {
        let rounds = bench.rounds.min(MOST_ROUNDS);
        let pairs = in_turns(rounds, || peak(kind, 10 * MILLION), || peak(kind, MILLION))?;
        ratios.push((
            kind.name(),
            Ratio::new(["10 million", "1 million"], "MiB", &pairs),
        ));
    }
    Ratio::worst(ratios)
}

/// A stall of the machine can cost datagrams, and that run is then made again.
fn peak(kind: Kind, records: u64) -> Result<f64> {
    for _ in 0..3 {
        let (mut receiver, address) = Ours::start(kind, records)?;
        for first in (0..records).step_by(PART as usize) {
            let messages = kind.messages(first..records.min(first + PART))?;
            match kind {
                Kind::Netflow => send_datagrams(&messages, address, FLOWS_PER_SECOND)?,
                Kind::Otlp | Kind::RemoteWrite => send_requests(&messages, address, 1)?,
            };
        }
        if receiver.intact()? == records {
            return receiver.process.peak_mebibytes();
        }
    }
    bail!(
        "the {} receiver lost records three times; is the machine idle?",
        kind.name()
    )
}
