use std::net::UdpSocket;

use doca_hil_receivers::netflow::{Arrival, Content, Datagram, Flow, Netflow};
use doca_hil_receivers::{Receiver, Settings};
use proptest::prelude::*;

use crate::support::*;

/// Every field that nfdump keeps, and some that it does not.
const FIELDS: [(u16, u16); 28] = [
    (1, 8),
    (2, 4),
    (4, 1),
    (5, 1),
    (6, 1),
    (7, 2),
    (8, 4),
    (9, 1),
    (10, 2),
    (11, 2),
    (12, 4),
    (13, 1),
    (14, 2),
    (15, 4),
    (16, 2),
    (17, 2),
    (27, 16),
    (28, 16),
    (56, 6),
    (57, 6),
    (61, 1),
    (62, 16),
    (80, 6),
    (81, 6),
    (58, 2),
    (148, 8),
    (96, 5),
    (40000, 8),
];

fn field(number: u8, (id, length): (u16, u16)) -> Vec<u8> {
    match id {
        4 => vec![6],
        9 | 13 => vec![id as u8],
        _ => (0..length)
            .map(|place| ((id % 251 * 3 + place * 37) as u8 ^ 0x80).wrapping_add(number))
            .collect(),
    }
}

fn send(receiver: &Netflow, with_template: bool, number: u8) {
    let words = |words: &[u16]| {
        words
            .iter()
            .flat_map(|word| word.to_be_bytes())
            .collect::<Vec<_>>()
    };
    let mut packet = words(&[
        9,
        1 + u16::from(with_template),
        0,
        1,
        0x6500,
        0,
        0,
        number.into(),
        0,
        7,
    ]);
    if with_template {
        packet.extend(words(&[
            0,
            8 + 4 * FIELDS.len() as u16,
            256,
            FIELDS.len() as u16,
        ]));
        packet.extend(FIELDS.iter().flat_map(|&(id, length)| words(&[id, length])));
    }
    let record: Vec<_> = FIELDS
        .iter()
        .flat_map(|&spec| field(number, spec))
        .collect();
    packet.extend(words(&[256, 4 + record.len() as u16]));
    packet.extend(record);
    UdpSocket::bind(any_port())
        .unwrap()
        .send_to(&packet, receiver.address())
        .unwrap();
}

fn arrivals(receiver: &mut Netflow) -> (Vec<Datagram>, Vec<Flow>) {
    let (mut datagrams, mut flows) = (Vec::new(), Vec::new());
    for arrival in take_after_a_control(receiver) {
        match arrival {
            Arrival::Datagram(datagram) => datagrams.push(datagram),
            Arrival::Flow(flow) => flows.push(flow),
        }
    }
    (datagrams, flows)
}

fn flows_arrive_whole(settings: &Settings, preserved: usize) {
    let mut receiver = started(Netflow::bind(settings));
    for number in 0..50 {
        send(&receiver, number == 0, number);
    }
    let (datagrams, flows) = arrivals(&mut receiver);
    assert_eq!((datagrams.len(), flows.len()), (50, 50));
    let kept: Vec<_> = FIELDS
        .into_iter()
        .filter(|&(id, _)| receiver.preserves(id))
        .collect();
    assert_eq!(kept.len(), preserved);
    for (number, (datagram, flow)) in (0..).zip(datagrams.iter().zip(&flows)) {
        let raw = datagram.flows().next().unwrap();
        for spec in FIELDS {
            assert_eq!(raw.field(spec.0), Some(&field(number, spec)[..]));
        }
        for &(id, _) in &kept {
            assert_eq!(
                flow.number(id),
                raw.number(id),
                "field {id} of flow {number}"
            );
        }
    }

    // What arrived before a restart is kept, and the templates are not.
    send(&receiver, false, 50);
    receiver.control().unwrap();
    receiver.restart().unwrap();
    send(&receiver, false, 51);
    let (datagrams, flows) = arrivals(&mut receiver);
    assert!(matches!(
        datagrams[1].flowsets[0].content,
        Content::NoTemplate(_)
    ));
    assert_eq!(flows.len(), 1);
}

#[test]
fn every_field_arrives() {
    flows_arrive_whole(&Settings::default(), FIELDS.len());
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_nfcapd_reads_back_every_field_that_it_claims() {
    flows_arrive_whole(&local_containers(), 24);
}

#[test]
fn the_control_follows_the_state() {
    control_follows_the_state(Netflow::bind(&Settings::default()).unwrap());
}

#[test]
#[ignore = "needs Docker and ci/images"]
fn docker_nfcapd_control_follows_the_state() {
    control_follows_the_state(Netflow::bind(&local_containers()).unwrap());
}

#[test]
fn what_a_paused_socket_drops_is_counted() {
    let mut receiver = started(Netflow::bind(&Settings::default()));
    receiver.pause().unwrap();
    let sender = UdpSocket::bind(any_port()).unwrap();
    for _ in 0..1000 {
        sender.send_to(&[0; 60_000], receiver.address()).unwrap();
    }
    assert!(receiver.take().unwrap().is_empty());
    receiver.resume().unwrap();
    let mut arrived = 0;
    eventually(|| {
        arrived += receiver.take().unwrap().len() as u64;
        (arrived + receiver.drops().unwrap() == 1000).then_some(())
    });
    receiver.restart().unwrap();
    assert!(arrived < 1000 && receiver.drops().unwrap() == 1000 - arrived);
}

#[test]
fn no_datagram_stops_it() {
    let receiver = std::cell::RefCell::new(started(Netflow::bind(&Settings::default())));
    let sender = UdpSocket::bind(any_port()).unwrap();
    let noise = prop::collection::vec(
        prop_oneof![3 => Just(0u8), 1 => 0..16u8, 1 => any::<u8>()],
        0..200,
    );
    let check = |noise: Vec<u8>| {
        let (receiver, packet) = (&mut *receiver.borrow_mut(), [&[0, 9], &noise[..]].concat());
        sender.send_to(&packet, receiver.address()).unwrap();
        prop_assert_eq!(&arrivals(receiver).0[0].bytes, &packet);
        Ok(())
    };
    seeded(200).run(&noise, check).unwrap();
}
