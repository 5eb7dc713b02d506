//! The generators, witnesses and peers that the rig's load needs, and the tools that read a link.

use std::collections::BTreeSet;
use std::process::Command;

use super::Checks;
use crate::lab::outside::{Outside, Place};
use crate::lab::rig::{Generator, Peer, Port, Rig, RigFile, WitnessKind};
use crate::lab::{Setup, mlxlink, tool};

/// Only a trial shows whether it is installed, may open the card, and knows it.
pub(super) fn link_tool(checks: &mut Checks, setup: &Setup) {
    for port in setup.ports() {
        match mlxlink::report(&Outside::of(setup, port), port, false) {
            Ok(_) => checks.ok("mlxlink", format!("it reads the link of {port}")),
            Err(why) => {
                let message = format!("{why}, so the link of {port} has no second reading");
                checks.advice("mlxlink", message, mlxlink::REMEDY);
            }
        }
    }
}

/// A stimulus could do anything, so its programs are only looked for.
pub(super) fn stimuli(checks: &mut Checks, setup: &Setup, rig: &RigFile) {
    for port in setup.ports() {
        let outside = Outside::of(setup, port);
        let commands = rig.stimulus_commands(port);
        for program in BTreeSet::from_iter(commands.iter().filter_map(|words| words.first())) {
            let file = match program.contains('/') {
                true => rig.folder().join(program),
                false => program.into(),
            };
            if tool::on_path(file).is_none() && !outside.is_stand_in(&Place::Here.runs([program])) {
                let remedy = "install it, or correct the rig; a path is relative to the rig file";
                checks.problem("stimuli", format!("{program} is not installed"), remedy);
            }
        }
    }
}

pub(super) fn tools_and_peers(checks: &mut Checks, rig: &Rig, simulated: bool) {
    let loaded: Vec<&Port> = rig
        .cards
        .iter()
        .flat_map(|card| &card.ports)
        .filter(|port| port.load.is_some())
        .collect();
    if loaded.is_empty() && !simulated {
        let remedy =
            "give a port a `peer` and a `load` in the rig file; `doca-hil init` writes one";
        checks.advice(
            "load",
            "no port has load, so the load cases are left out",
            remedy,
        );
    }
    for port in loaded {
        port_tools(checks, port, simulated);
    }
}

fn port_tools(checks: &mut Checks, port: &Port, simulated: bool) {
    let Some(load) = &port.load else { return };
    let preset = match load.generator {
        Generator::Iperf3 => Some("iperf3"),
        Generator::IbWriteBw => Some("ib_write_bw"),
        Generator::Command => None,
    };
    let witness = port.witness.unwrap_or(WitnessKind::Ethtool);
    let ethtool_if = |kind| (witness == kind && !simulated).then_some("ethtool");
    let generator = preset.or(load.command.first().map(String::as_str));
    for program in generator
        .into_iter()
        .chain(ethtool_if(WitnessKind::Ethtool))
    {
        match tool::on_path(program) {
            Some(_) => checks.ok("load", format!("{program} is installed")),
            None => checks.problem(
                "load",
                format!("{program} is not installed"),
                "install it, or add its folder to PATH",
            ),
        }
    }
    match &port.peer {
        Some(peer) if peer.via.is_empty() => {
            let message = format!("peer {} has no `via`, so it was not checked", peer.address);
            checks.advice("peer", message, "keep its servers running, or set `via`");
        }
        // A command of the user's own could do anything, so only the presets are tried there.
        Some(peer) => peer_tools(
            checks,
            peer,
            [preset, ethtool_if(WitnessKind::Peer), Some("timeout")]
                .into_iter()
                .flatten(),
        ),
        None => {}
    }
}

fn peer_tools<'a>(checks: &mut Checks, peer: &Peer, programs: impl Iterator<Item = &'a str>) {
    let on_peer = |words: &[&str]| {
        let mut command = Command::new(&peer.via[0]);
        command.args(&peer.via[1..]).args(words);
        command
    };
    let (address, via) = (&peer.address, peer.via.join(" "));
    if let Err(error) = tool::output_of(&mut on_peer(&["true"])) {
        let remedy = "make that command work without a prompt, for instance with an SSH key";
        return checks.problem(
            "peer",
            format!("peer {address} cannot be reached through `{via}`: {error}"),
            remedy,
        );
    }
    checks.ok(
        "peer",
        format!("peer {address} runs commands through `{via}`"),
    );
    for program in programs {
        // Some of these exit with a failure after printing their version.
        if tool::run(&mut on_peer(&["env", program, "--version"]))
            .is_ok_and(|ran| ran.status.code() == Some(tool::NOT_FOUND))
        {
            checks.problem(
                "peer",
                format!("peer {address} lacks {program}"),
                "install it there",
            );
        }
    }
}
