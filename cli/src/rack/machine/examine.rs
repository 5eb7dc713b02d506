//! What a machine says of itself before any case runs.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::process::Output;

use doca_hil_harness::rig::{CardAddress, Port};
use doca_hil_harness::runner::Setup;

use super::Folder;
use super::job::{CARDS, Cards};
use crate::launch::new_run_id;
use crate::rack::arguments::RunArgs;
use crate::rack::messages::{Findings, Peer, Purpose, Wiring};
use crate::rack::write_json;

pub fn findings(folder: &Folder) -> anyhow::Result<Findings> {
    let request = folder.request()?;
    let arguments = RunArgs::of(&request.arguments)?.plan;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let target = arguments.target.to_flags();

    let mut doctor = folder.doca_hil("doctor");
    doctor
        .args(&target)
        .args(arguments.containers.then_some("--containers"));
    if let Some(rig) = &arguments.rig {
        doctor.arg("--rig").arg(rig);
    }
    let doctor = doctor.output()?;

    let init = (request.purpose == Purpose::Init)
        .then(|| folder.doca_hil("init").arg("-").args(&target).output());
    let rig = init.transpose()?.filter(|it| it.status.success());

    let launch = arguments
        .prepare(new_run_id())
        .map_err(|error| format!("{error:#}"));
    if let Ok(launch) = &launch {
        write_json(&folder.file(CARDS), &cards(&launch.setup))?;
    }
    Ok(Findings {
        doctor: text(&doctor.stdout) + &text(&doctor.stderr),
        is_healthy: doctor.status.success(),
        wiring: launch
            .as_ref()
            .map(|it| wiring(&it.setup))
            .unwrap_or_default(),
        plan: launch.map(|it| it.plan),
        rig: rig.map(|Output { stdout, stderr, .. }| (text(&stdout), text(&stderr))),
    })
}

fn used_cards(setup: &Setup) -> BTreeSet<CardAddress> {
    setup.ports().into_iter().map(|port| port.card()).collect()
}

fn cards(setup: &Setup) -> Cards {
    // Simulated cards belong to their run, unless the lab names a folder for the locks.
    let is_private = setup.lock_dir() == setup.options.target.simulated_cards;
    Cards {
        addresses: used_cards(setup)
            .into_iter()
            .filter(|_| !is_private)
            .collect(),
        lock_dir: setup.lock_dir(),
        patience: setup.options.rig.deadlines.lease(),
    }
}

pub fn node_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

fn wiring(setup: &Setup) -> Wiring {
    let ports = setup.options.rig.cards.iter().flat_map(|card| &card.ports);
    let node = node_name().to_lowercase();
    let names = [node.as_str(), node.split('.').next().unwrap_or_default()];
    Wiring {
        side: setup.platform.side(),
        simulated: setup.platform.is_simulated(),
        serials: used_cards(setup)
            .into_iter()
            .map(|card| setup.platform.card_facts(card)?.identity())
            .collect(),
        names: names
            .into_iter()
            .filter(|it| *it != "localhost")
            .map(String::from)
            .collect(),
        addresses: addresses(),
        peers: ports.filter_map(peer).collect(),
    }
}

fn addresses() -> BTreeSet<String> {
    let all = nix::ifaddrs::getifaddrs()
        .into_iter()
        .flatten()
        .filter_map(|interface| {
            let address = interface.address?;
            let v4 = address.as_sockaddr_in().map(|it| IpAddr::from(it.ip()));
            v4.or(address.as_sockaddr_in6().map(|it| it.ip().into()))
        });
    all.filter(|it| !it.is_loopback())
        .map(|it| it.to_string())
        .collect()
}

/// Any word of a command might name the peer. Too many only make a machine wait.
fn peer(port: &Port) -> Option<Peer> {
    let via = port.peer.iter().flat_map(|peer| &peer.via);
    let command = port.load.iter().flat_map(|load| &load.command);
    let words = via
        .chain(command)
        .filter_map(|word| word.rsplit('@').next())
        .map(str::to_lowercase);
    let with_short_names = words
        .flat_map(|word| [word.split('.').next().map(String::from), Some(word)])
        .flatten();
    let peer = Peer {
        words: with_short_names.collect(),
        address: port.peer.as_ref().map(|peer| peer.address.to_lowercase()),
    };
    (peer != Peer::default()).then_some(peer)
}
