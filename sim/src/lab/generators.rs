//! `iperf3`, `ib_write_bw` and the commands that provoke events. A generator runs until it is told to end.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Ending, Failure, not_found, option, stimulate};
use crate::card::traffic::{self, Direction, Rate};
use crate::card::{Port, Process, Shared};

const TICK: Duration = Duration::from_millis(4);
const LONGEST_IPERF3_TEST: u64 = 86_400;
/// The payload and the whole length of a full frame.
const TCP_FRAME: (u64, u32) = (1448, 1518);
const RDMA_FRAME: (u64, u32) = (1024, 1086);

/// Calls `tick` over and over, until SIGTERM comes or `tick` fails.
fn until_terminated(mut tick: impl FnMut() -> Ending) -> Ending {
    let terminated = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(libc::SIGTERM, Arc::clone(&terminated))
        .map_err(|error| Failure(1, error.to_string()))?;
    while !terminated.load(Ordering::Relaxed) {
        tick()?;
        std::thread::sleep(TICK);
    }
    Ok(())
}

/// Gives the bytes of payload that it moved. No more than the line's rate gets through.
fn send(
    port: &Port,
    direction: Direction,
    bits_per_s: f64,
    (payload, frame_bytes): (u64, u32),
    mut tick: impl FnMut() -> Ending,
) -> Result<u64, Failure> {
    let line = port.speed_mbps() * 1_000_000 / 8 / u64::from(frame_bytes + 20);
    let rate = Rate {
        packets_per_s: ((bits_per_s / 8.0) as u64 / payload).clamp(1, line.max(1)),
        frame_bytes,
    };
    let mut began = None;
    let ending = until_terminated(|| {
        if began.is_none() {
            traffic::set(port, direction, rate)?;
            began = Some(Instant::now());
        }
        tick()
    });
    let seconds = began.map_or(0.0, |it| it.elapsed().as_secs_f64());
    traffic::set(port, direction, Rate::default())?;
    ending.and(Ok((seconds * rate.packets_per_s as f64) as u64 * payload))
}

fn number(arguments: &[&str], names: &[&str]) -> Option<f64> {
    option(arguments, names)?.parse().ok()
}

pub fn iperf3(port: &Port, arguments: &[&str]) -> Ending {
    if number(arguments, &["--time", "-t"]) > Some(LONGEST_IPERF3_TEST as f64) {
        let complaint =
            "iperf3: parameter error - test duration too long (maximum = 86400 seconds)";
        return Err(Failure(1, complaint.into()));
    }
    if !port.has_cable() {
        let error = "unable to connect to server: No route to host";
        println!("{:#}", json!({ "end": {}, "error": error }));
        return Ok(());
    }
    let (direction, sum) = match arguments.contains(&"--reverse") {
        true => (Direction::Rx, "sum_received"),
        false => (Direction::Tx, "sum_sent"),
    };
    // The limit is for each stream, and 0 is none.
    let limit = number(arguments, &["--bitrate", "-b"]).filter(|limit| *limit > 0.0);
    let streams = number(arguments, &["--parallel", "-P"]).unwrap_or(1.0);
    let rate = limit.unwrap_or(f64::INFINITY) * streams;
    let bytes = send(port, direction, rate, TCP_FRAME, || Ok(()))?;
    let error = "interrupt - the client has terminated";
    println!(
        "{:#}",
        json!({ "end": { sum: { "bytes": bytes } }, "error": error })
    );
    Ok(())
}

/// The last server that was started on each of the peer's ports. With none, the peer's own always answers.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Servers(BTreeMap<String, Process>);

impl Shared for Servers {
    const NAME: &str = "servers";
}

fn server_port<'a>(arguments: &[&'a str]) -> &'a str {
    option(arguments, &["--port", "-p"]).unwrap_or_default()
}

pub fn server(port: &Port, arguments: &[&str]) -> Ending {
    port.shared(|servers: &mut Servers, _| {
        servers
            .0
            .insert(server_port(arguments).into(), Process::current());
        Ok(())
    })?;
    until_terminated(|| Ok(()))
}

pub fn ib_write_bw(port: &Port, arguments: &[&str]) -> Ending {
    let limit = number(arguments, &["--rate_limit"]).unwrap_or(f64::INFINITY);
    let mut answering = None;
    let tick = || {
        let server =
            port.shared(|all: &mut Servers, _| Ok(all.0.get(server_port(arguments)).copied()))?;
        answering = answering.or(server.filter(|it| it.is_alive()));
        if answering.is_some_and(|server| !server.is_alive()) {
            provoke(port, "retransmissions")?;
            return Err(Failure(1, " Completion with error at client".into()));
        }
        Ok(stimulate(port, "pcc_events", 1)?)
    };
    send(port, Direction::Tx, limit * 1e9, RDMA_FRAME, tick).map(drop)
}

/// As in a lab, nobody knows how many events it will cause.
pub fn provoke(port: &Port, name: &str) -> Ending {
    let some = |least: u64| fastrand::u64(least..2 * least);
    let (stimulus, amount) = match name {
        "dpa_work" => {
            stimulate(port, "dpa_process", 0)?;
            return until_terminated(|| Ok(()));
        }
        "congestion" => ("pcc_events", some(70_000)),
        "retransmissions" => ("retransmissions", some(70)),
        "link_errors" => ("phy_errors", some(1_000_000)),
        "pcie_errors" => ("pci_errors", some(100)),
        _ => return Err(not_found(name)),
    };
    Ok(stimulate(port, stimulus, amount)?)
}
