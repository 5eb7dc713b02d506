//! Decides which machines must not run at once, and in which order they go.

use std::collections::{BTreeMap, BTreeSet};

use doca_hil_reports::Side;
use serde::{Deserialize, Serialize};

use super::messages::{Peer, Wiring};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// None for a machine that has nothing left to run.
    pub turn: Option<usize>,
    /// Those that share a card with it, or may do so.
    pub other_sides: BTreeSet<String>,
    /// These, and those that it loads or is loaded by.
    pub rivals: BTreeSet<String>,
}

/// `running` are the machines that have cases left.
pub fn arrange(
    machines: &BTreeMap<String, Wiring>,
    running: &BTreeSet<String>,
) -> BTreeMap<String, Place> {
    let others = |name: &String, test: &dyn Fn(&Wiring) -> bool| -> BTreeSet<String> {
        machines
            .iter()
            .filter(|it| it.0 != name && test(it.1))
            .map(|it| it.0.clone())
            .collect()
    };
    let mut places = BTreeMap::new();
    for (name, wiring) in machines {
        let other_sides = others(name, &|other| may_share_a_card(wiring, other));
        places.insert(
            name.clone(),
            Place {
                turn: None,
                rivals: other_sides.clone(),
                other_sides,
            },
        );
    }
    for (name, wiring) in machines {
        for peer in &wiring.peers {
            // Direct cables often have the same addresses all over a lab, so a name counts first.
            let mut loaded = others(name, &|other| is_named(peer, other));
            if loaded.is_empty() {
                loaded = others(name, &|other| {
                    peer.address
                        .as_ref()
                        .is_some_and(|it| other.addresses.contains(it) || other.names.contains(it))
                });
            }
            let their_other_sides =
                Vec::from_iter(loaded.iter().flat_map(|it| places[it].other_sides.clone()));
            let with_the_same_peer = others(name, &|other| {
                peer.address.is_some() && other.peers.contains(peer)
            });
            for rival in loaded
                .into_iter()
                .chain(their_other_sides)
                .chain(with_the_same_peer)
                .filter(|it| it != name)
            {
                places
                    .entry(rival.clone())
                    .or_default()
                    .rivals
                    .insert(name.clone());
                places.entry(name.clone()).or_default().rivals.insert(rival);
            }
        }
    }
    let mut order = Vec::from_iter(machines.iter().filter(|it| running.contains(it.0)));
    order.sort_by_key(|(_, wiring)| wiring.side != Side::Host);
    for (name, _) in order {
        let taken =
            BTreeSet::from_iter(places[name].rivals.iter().filter_map(|it| places[it].turn));
        places.entry(name.clone()).or_default().turn = (0..).find(|turn| !taken.contains(turn));
    }
    places
}

fn is_named(peer: &Peer, machine: &Wiring) -> bool {
    !peer.words.is_disjoint(&machine.names) || !peer.words.is_disjoint(&machine.addresses)
}

/// A card of unknown serial could be any card of the other side.
fn may_share_a_card(one: &Wiring, other: &Wiring) -> bool {
    let is_unsure =
        |one: &Wiring, other: &Wiring| one.serials.contains(&None) && !other.serials.is_empty();
    share_a_card(one, other)
        || (one.side != other.side && (is_unsure(one, other) || is_unsure(other, one)))
}

/// Several hosts can share a real card. Simulated hosts all have the same serials unless they are told otherwise.
pub fn share_a_card(one: &Wiring, other: &Wiring) -> bool {
    (one.side != other.side || !one.simulated)
        && one
            .serials
            .iter()
            .any(|serial| serial.is_some() && other.serials.contains(serial))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    /// `NAME SERIAL [>PEER] [@PEER_ADDRESS] [=ADDRESS]`. A name that starts with `a` is an Arm side, and `?` is an unknown serial.
    fn machine(line: &str) -> (String, Wiring) {
        let words = Vec::from_iter(line.split_whitespace());
        let marked = |mark| {
            BTreeSet::from_iter(
                words
                    .iter()
                    .filter_map(|it| it.strip_prefix(mark))
                    .map(String::from),
            )
        };
        let peer = Peer {
            words: marked('>'),
            address: marked('@').pop_first(),
        };
        let wiring = Wiring {
            side: if line.starts_with('a') {
                Side::Arm
            } else {
                Side::Host
            },
            simulated: false,
            serials: words[1]
                .split('+')
                .map(|it| (it != "?").then(|| it.into()))
                .collect(),
            names: [words[0].into()].into(),
            addresses: marked('='),
            peers: (peer != Peer::default())
                .then_some(peer)
                .into_iter()
                .collect(),
        };
        (words[0].into(), wiring)
    }

    #[rstest]
    #[case::unrelated("h1 A; h2 B; a3 C", "a3:0 h1:0 h2:0")]
    #[case::two_sides("h1 A; a1 A; h2 B; a2 B", "a1:1 a2:1 h1:0 h2:0")]
    #[case::two_cards_in_a_host("h1 A+B; a1 A; a2 B", "a1:1 a2:1 h1:0")]
    #[case::two_hosts_on_a_card("h1 A; h2 A; a1 A", "a1:2 h1:0 h2:1")]
    #[case::unknown_serials("h1 ?; h2 ?; a1 ?; a2 B", "a1:1 a2:1 h1:0 h2:0")]
    #[case::load_by_name("h1 A >h2; h2 B; h3 C", "h1:0 h2:1 h3:0")]
    #[case::load_by_address("h1 A @x; h2 B =x; h3 C", "h1:0 h2:1 h3:0")]
    #[case::addresses_that_repeat("h1 A >h2 @x; h2 B =x; h3 C =x", "h1:0 h2:1 h3:0")]
    #[case::load_reaches_the_other_side("h1 A >h2; h2 B; a2 B", "a2:2 h1:0 h2:1")]
    #[case::one_peer_outside("h1 A >p @x; h2 B >p @x", "h1:0 h2:1")]
    fn rivals_never_share_a_turn(#[case] rack: &str, #[case] expected: &str) {
        let machines = BTreeMap::from_iter(rack.split("; ").map(machine));
        let places = arrange(&machines, &machines.keys().cloned().collect());
        let turns = places
            .iter()
            .map(|(name, it)| format!("{name}:{}", it.turn.unwrap()));
        assert_eq!(Vec::from_iter(turns).join(" "), expected);
    }

    #[test]
    fn a_finished_machine_takes_no_turn_and_stays_a_rival() {
        let places = arrange(&["h1 A", "a1 A"].map(machine).into(), &["a1".into()].into());
        assert_eq!((places["h1"].turn, places["a1"].turn), (None, Some(0)));
        assert!(places["h1"].rivals.contains("a1"));
    }
}
