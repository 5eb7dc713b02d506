use std::net::Ipv4Addr;
use std::time::SystemTime;

use bytes::Bytes;

use super::decoder::Decoder;
use super::{Flow, nfcapd};
use crate::findings::Findings;

/// Two datagrams, with the length of the first in front; and what nfdump prints.
pub fn netflow(data: &[u8]) {
    let read = |flow: &Flow| {
        flow.fields()
            .take(32)
            .for_each(|(id, _)| drop((flow.number(id), flow.value(id))))
    };
    nfcapd::parse(&String::from_utf8_lossy(data))
        .iter()
        .for_each(read);
    let Some((&length, rest)) = data.split_first_chunk() else {
        return;
    };
    let (first, second) = rest.split_at(rest.len().min(u16::from_be_bytes(length).into()));
    let mut decoder = Decoder::new(Findings::default());
    for bytes in [first, second] {
        let sender = (Ipv4Addr::LOCALHOST, 1).into();
        let (datagram, unlocked) = decoder.decode(
            Bytes::copy_from_slice(bytes),
            sender,
            SystemTime::UNIX_EPOCH,
        );
        datagram.record_count();
        datagram.flows().chain(&unlocked).take(64).for_each(read);
    }
}
