//! `netflow_rate`: the highest rate at which a collector loses no flow.

use std::fs::{self, File};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::Command;

use anyhow::{Context, Result};
use doca_hil_harness::delivery::netflow::FLOWS_PER_PACKET;
use doca_hil_harness::receivers::UDP_BUFFER;

use crate::Bench;
use crate::process::{Running, number_after, output, wait_for};
use crate::ratio::{Ratio, in_turns};
use crate::receiver::Ours;
use crate::traffic::{Kind, send_datagrams};
use crate::trial::{Trial, compare};

const MOST_FLOWS: u64 = 4_500_000;
/// Long enough that the socket's buffer hides little.
const SECONDS: f64 = 0.6;
const RATES: (f64, f64) = (1e5, 2.56e7);
/// They narrow the range to under 5%.
const HALVINGS: usize = 7;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let datagrams = Kind::Netflow.messages(0..MOST_FLOWS)?;
    let peer = || highest(&datagrams, |datagrams, rate| nfcapd(bench, datagrams, rate));
    let trials = in_turns(bench.rounds, || highest(&datagrams, ours), peer)?;
    let most = number_after("", &fs::read_to_string("/proc/sys/net/core/rmem_max")?)?;
    let buffer = most.min(UDP_BUFFER as f64);
    Ok(compare("nfcapd", &trials).noting(format_args!("each socket's buffer has {buffer} bytes")))
}

fn highest(
    datagrams: &[Vec<u8>],
    trial: impl Fn(&[Vec<u8>], f64) -> Result<Trial>,
) -> Result<Trial> {
    let ((mut held, mut lost), mut best) = (RATES, None);
    for _ in 0..HALVINGS {
        let rate = f64::sqrt(held * lost);
        let count = (rate * SECONDS) as usize / FLOWS_PER_PACKET;
        let attempt = || trial(&datagrams[..count.min(datagrams.len())], rate);
        // One loss may be a stall of the machine, while a limit repeats.
        match attempt().and_then(|it| if it.is_whole { Ok(it) } else { attempt() })? {
            whole if whole.is_whole => (held, best) = (rate, Some(whole)),
            _ => lost = rate,
        }
    }
    best.context("flows were lost at every rate; is the machine idle?")
}

fn ours(datagrams: &[Vec<u8>], rate: f64) -> Result<Trial> {
    let flows = (datagrams.len() * FLOWS_PER_PACKET) as u64;
    let (mut receiver, address) = Ours::start(Kind::Netflow, flows)?;
    let idle = receiver.process.processor_time()?;
    let sent = send_datagrams(datagrams, address, rate)?;
    Ok(Trial {
        records: flows as f64,
        sent,
        is_whole: receiver.intact()? == flows,
        processor_time: receiver.process.processor_time()? - idle,
    })
}

fn nfcapd(bench: &Bench, datagrams: &[Vec<u8>], rate: f64) -> Result<Trial> {
    let (scratch, address) = (
        bench.scratch()?,
        UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?,
    );
    let log = scratch.path().join("log");
    let mut command = Command::new(bench.work.join("nfcapd"));
    command.args(["-b", "127.0.0.1", "-p", &address.port().to_string()]);
    command
        .args(["-B", &UDP_BUFFER.to_string(), "-w"])
        .arg(scratch.path());
    let file = File::create(&log)?;
    let mut process = Running::start(command.stdout(file.try_clone()?).stderr(file))?;
    let said = || fs::read_to_string(&log).unwrap_or_default();
    wait_for("nfcapd to start", || said().contains("Startup"))?;
    let idle = process.processor_time()?;
    let sent = send_datagrams(datagrams, address, rate)?;
    wait_for("nfcapd to empty its socket", || is_drained(address))?;
    let processor_time = process.processor_time()? - idle;
    output(Command::new("kill").arg(process.0.id().to_string()))?;
    process.0.wait()?;
    // It logs a count at each rotation, and at its end.
    let (said, records) = (said(), (datagrams.len() * FLOWS_PER_PACKET) as f64);
    let counts = said
        .lines()
        .filter_map(|line| number_after("Flows:", line).ok());
    Ok(Trial {
        records,
        sent,
        processor_time,
        is_whole: counts.sum::<f64>() == records,
    })
}

fn is_drained(address: SocketAddr) -> bool {
    let table = fs::read_to_string("/proc/net/udp").unwrap_or_default();
    let port = format!(":{:04X}", address.port());
    table.lines().any(|row| {
        let columns = Vec::from_iter(row.split_whitespace());
        matches!(columns[..], [_, local, _, _, queues, ..] if local.ends_with(&port) && queues.ends_with(":00000000"))
    })
}
