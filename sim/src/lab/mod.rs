//! Stand-ins for the lab around a card: the kernel's files, the tools, the generators and the stimuli.
//!
//! Each speaks the format of what it stands in for, and tells only what that could.

mod files;
mod generators;
mod tools;

use doca_hil_ffi::sys::DOCA_ERROR_NOT_FOUND;
use serde_json::{Value, json};

pub use files::read_file;

use crate::abi::{Answer, Refusal, refuse};
use crate::card::{Feature, Port, traffic};
use crate::catalogue::conditions;
use crate::reader;

const PROVOKE: &str = "doca-sim-provoke";
/// The first word of a command that runs at the other end of the cable.
const PEER: &str = "doca-sim-peer";

/// A program's exit code, and what it says on standard error.
struct Failure(i32, String);

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(1, refusal.why.into())
    }
}

type Ending = Result<(), Failure>;

/// The programs that have a stand-in, and the port's part of a rig, in the rig's own keys.
pub fn description(port: &Port) -> Value {
    let mut programs = vec!["ethtool", "mlxlink", "mstlink", "devlink", PROVOKE];
    let mut lab = json!({});
    // A port that counts a Linux interface needs real traffic.
    if port.interface.is_none() {
        programs.extend(["iperf3", "ib_write_bw", PEER]);
    }
    if port.interface.is_none() && port.has_cable() {
        let generator = match port.model().infiniband {
            true => "ib_write_bw",
            false => "iperf3",
        };
        lab["peer"] = json!({ "address": "192.0.2.2" });
        lab["load"] = json!({ "generator": generator, "max_mbps": port.speed_mbps() });
    }
    if !conditions::QUIET_CARD.active() && !conditions::NO_STIMULI.active() {
        let harmless = |name| json!({ "command": [PROVOKE, name], "harmless": true });
        lab["stimuli"]["congestion"] = harmless("congestion");
        if port.has(Feature::Dpa) {
            lab["stimuli"]["dpa_work"] = harmless("dpa_work");
            lab["stimuli"]["dpa_work"]["hold_seconds"] = json!(0.05);
            lab["stimuli"]["dpa_work"]["deadline_seconds"] = json!(4);
        }
        for name in ["retransmissions", "link_errors", "pcie_errors"] {
            lab["stimuli"][name] = json!({ "command": [PROVOKE, name] });
        }
    }
    lab["stand_ins"] = json!(programs);
    lab
}

/// Gives the exit code.
pub fn run_tool(port: Option<&'static Port>, words: &[String]) -> i32 {
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let ending = port.ok_or_else(|| Failure(1, "the simulator has no such port".into()));
    match ending.and_then(|port| run(port, &words)) {
        Ok(()) => 0,
        Err(Failure(code, complaint)) => {
            eprintln!("{complaint}");
            code
        }
    }
}

fn run(port: &'static Port, words: &[&str]) -> Ending {
    match words {
        ["ethtool", "-S", interface] => tools::ethtool(port, interface, false),
        [PEER, "ethtool", "-S", interface] => tools::ethtool(port, interface, true),
        ["mlxlink", ..] if conditions::ONLY_MSTLINK.active() => Err(not_found("mlxlink")),
        ["mlxlink" | "mstlink", arguments @ ..] => tools::mlxlink(arguments),
        ["devlink", "-j", "health", "show"] => tools::devlink(port),
        ["iperf3", arguments @ ..] => generators::iperf3(port, arguments),
        ["ib_write_bw", arguments @ ..] => generators::ib_write_bw(port, arguments),
        [PEER, "iperf3" | "ib_write_bw", arguments @ ..] => generators::server(port, arguments),
        [PROVOKE, name] => generators::provoke(port, name),
        _ => Err(not_found(&words.join(" "))),
    }
}

fn not_found(command: &str) -> Failure {
    Failure(127, format!("{command}: not found"))
}

/// The value of the last `--name VALUE` or `--name=VALUE`, under any of these names.
fn option<'a>(arguments: &[&'a str], names: &[&str]) -> Option<&'a str> {
    let value = |(index, word): (usize, &&'a str)| match word.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => arguments
            .get(index + 1)
            .copied()
            .filter(|_| names.contains(word)),
    };
    arguments.iter().enumerate().rev().find_map(value)
}

pub fn unknown<T>(kind: &str, name: &str) -> Answer<T> {
    refuse(
        DOCA_ERROR_NOT_FOUND,
        format!("the simulator has no {kind} `{name}`"),
    )
}

pub fn stimulate(port: &Port, name: &str, amount: u64) -> Answer {
    let mut all = reader::STIMULI.iter().copied().flatten();
    match all.find(|row| row.0 == name) {
        Some((_, apply)) => apply(port, amount),
        None => unknown("stimulus", name),
    }
}

pub fn witness(port: &Port, quantity: &str) -> Answer<u64> {
    let mut all = reader::WITNESSES.iter().copied().flatten();
    match quantity {
        "rx_bytes" => Ok(traffic::totals(port)?.rx.bytes),
        "rx_packets" => Ok(traffic::totals(port)?.rx.packets),
        "tx_bytes" => Ok(traffic::totals(port)?.tx.bytes),
        "tx_packets" => Ok(traffic::totals(port)?.tx.packets),
        "link_up" => Ok(port.has_cable().into()),
        "link_speed_mbps" => Ok(port.speed_mbps()),
        _ => match all.find(|row| row.0 == quantity) {
            Some((_, read)) => read(port),
            None => unknown("witness", quantity),
        },
    }
}
