//! The control record: one flow whose source address is a marker.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::SystemTime;

use bytes::BufMut;

use super::{Datagram, Flow};
use crate::receiver::nonce;

/// Out of reach of DOCA's 16-bit ids, so that no exporter's templates or sequence are disturbed.
const SOURCE_ID: u32 = 0xD0CA_0001;
const TEMPLATE_ID: u16 = 256;
const IPV6_SOURCE: u16 = 27;
const IPV6_DESTINATION: u16 = 28;

pub(super) struct Control {
    marker: u64,
    sent: u32,
    seen: u32,
}

impl Control {
    pub(super) fn new() -> Self {
        Self {
            marker: nonce(),
            sent: 0,
            seen: 0,
        }
    }

    pub(super) fn send(&mut self, to: SocketAddr) -> std::io::Result<()> {
        self.sent += 1;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let mut packet = Vec::new();
        packet.put_u16(9);
        packet.put_u16(2);
        for word in [0, now.as_secs() as u32, self.sent, SOURCE_ID] {
            packet.put_u32(word);
        }
        let template = [0, 16, TEMPLATE_ID, 2, IPV6_SOURCE, 16, IPV6_DESTINATION, 16];
        for word in template.into_iter().chain([TEMPLATE_ID, 36]) {
            packet.put_u16(word);
        }
        packet.put_u128(self.marker.into());
        packet.put_u128(self.sent.into());
        UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?
            .send_to(&packet, to)
            .map(drop)
    }

    pub(super) fn has_arrived(&self) -> bool {
        self.seen == self.sent
    }

    pub(super) fn owns(&self, datagram: &Datagram) -> bool {
        datagram
            .header
            .as_ref()
            .is_some_and(|header| header.source_id == SOURCE_ID)
            && datagram.flows().any(|flow| self.is_marked(flow))
    }

    /// Notes a control flow's arrival; false for any other flow.
    pub(super) fn absorb(&mut self, flow: &Flow) -> bool {
        let marked = flow.source_id.is_none_or(|id| id == SOURCE_ID) && self.is_marked(flow);
        if marked && flow.number(IPV6_DESTINATION) == Some(self.sent.into()) {
            self.seen = self.sent;
        }
        marked
    }

    fn is_marked(&self, flow: &Flow) -> bool {
        flow.number(IPV6_SOURCE) == Some(self.marker.into())
    }
}
