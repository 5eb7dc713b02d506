//! The NetFlow 9 receiver. Our listener always has the port and keeps each datagram; in
//! container mode it also passes them to nfcapd, whose decoding then supplies the flows.

mod control;
mod decoder;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod nfcapd;
mod packet;

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
pub use netflow_parser::FieldValue;
pub use netflow_parser::variable_versions::v9::Header;

use socket2::SockRef;

use crate::findings::Findings;
use crate::inbox::Inbox;
use crate::net::{Port, Server};
use crate::receiver::{CONTROL_DEADLINE, control_lost, not_running};
use crate::runtime::poll;
use crate::{Finding, Inspector, Kind, Mode, Receiver, Result, Settings, Streaming};
use control::Control;
use decoder::Decoder;
use nfcapd::Nfcapd;
pub use packet::{Block, Content, Datagram, Field, Flow, Flowset, Template};

#[derive(Clone, Debug)]
pub enum Arrival {
    /// What was on the wire, in order: judge the protocol by these.
    Datagram(Datagram),
    /// What the backend decoded: judge delivery by these. The embedded one holds data until
    /// its template comes; nfcapd drops it.
    Flow(Flow),
}

/// Even at 10 Gbit/s, a roomy buffer holds ten times what comes meanwhile.
const GATHERING: Duration = Duration::from_micros(100);
const ROOMY_BUFFER: usize = 4 << 20;

type Received = (Bytes, SocketAddr, SystemTime);

pub struct Netflow {
    settings: Settings,
    port: Port,
    listener: Option<Server>,
    nfcapd: Option<Nfcapd>,
    inbox: Inbox<Received>,
    decoder: Decoder,
    arrivals: Vec<Arrival>,
    findings: Findings,
    control: Control,
    drops_at_closed_sockets: u64,
}

impl Netflow {
    pub fn bind(settings: &Settings) -> Result<Self> {
        let findings = Findings::default();
        Ok(Self {
            settings: settings.checked_for(Kind::Netflow)?,
            port: Port::reserve()?,
            listener: None,
            nfcapd: None,
            inbox: Inbox::new(),
            decoder: Decoder::new(findings.clone()),
            arrivals: Vec::new(),
            findings,
            control: Control::new(),
            drops_at_closed_sockets: 0,
        })
    }

    /// For a program that has chosen a loopback address itself.
    pub fn bind_at(settings: &Settings, address: SocketAddr) -> Result<Self> {
        Ok(Self {
            port: Port::fixed(address)?,
            ..Self::bind(settings)?
        })
    }

    /// The collector address to give the exporter.
    pub fn address(&self) -> SocketAddr {
        self.port.address
    }

    /// Whether an [`Arrival::Flow`] shows this field's value. Datagrams always show every field.
    ///
    /// nfdump shows no ports or flags for ICMP, may show a zero for a field that was not sent,
    /// and skips a record that has no field it knows.
    pub fn preserves(&self, field: u16) -> bool {
        !self.uses_nfcapd() || nfcapd::keeps(field)
    }

    /// As [`Streaming::stream`], for an inspector that must keep up with the fastest sender.
    pub fn stream_blocks(&mut self, mut inspect: impl FnMut(&Block) + Send + 'static) {
        let mut decoder = Decoder::new(self.findings.clone());
        self.inbox.divert(Some(Box::new(move |datagrams| {
            for datagram in datagrams {
                decoder.show(datagram.clone(), &mut inspect);
            }
        })));
    }

    fn uses_nfcapd(&self) -> bool {
        self.settings.netflow.mode == Mode::Container
    }

    fn collect(&mut self) -> Result<()> {
        let flows = self.nfcapd.as_ref().map(Nfcapd::take).transpose()?;
        for (bytes, sender, received) in self.inbox.take() {
            let (datagram, unlocked) = self.decoder.decode(bytes, sender, received);
            let flows: Vec<_> = if self.uses_nfcapd() {
                Vec::new()
            } else {
                unlocked
                    .into_iter()
                    .chain(datagram.flows().cloned())
                    .collect()
            };
            if !self.control.owns(&datagram) {
                self.arrivals.push(Arrival::Datagram(datagram));
            }
            self.keep(flows);
        }
        self.keep(flows.unwrap_or_default());
        Ok(())
    }

    fn keep(&mut self, flows: Vec<Flow>) {
        let flows = flows.into_iter().filter(|flow| !self.control.absorb(flow));
        self.arrivals.extend(flows.map(Arrival::Flow));
    }

    fn await_control(&mut self, via: SocketAddr) -> Result<()> {
        self.control
            .send(via)
            .map_err(|error| control_lost(Kind::Netflow, error))?;
        let arrived = poll(CONTROL_DEADLINE + self.lag(), || {
            self.collect()?;
            Ok(self.control.has_arrived().then_some(()))
        })?;
        if let (None, Some(nfcapd)) = (arrived, &self.nfcapd) {
            nfcapd.container.check_running()?;
        }
        arrived.ok_or_else(|| control_lost(Kind::Netflow, "the marked flow did not come out"))
    }

    fn drops_at_open_sockets(&self) -> Result<u64> {
        let ours = self.listener.as_ref().map(|_| &self.port);
        let nfcapd = self.nfcapd.as_ref().map(|nfcapd| &nfcapd.port);
        ours.into_iter()
            .chain(nfcapd)
            .map(Port::open_udp_drops)
            .sum()
    }

    fn set_paused(&mut self, paused: bool) -> Result<()> {
        self.listener
            .as_mut()
            .ok_or_else(|| not_running(Kind::Netflow))?
            .set_paused(paused);
        Ok(())
    }
}

impl Receiver for Netflow {
    type Item = Arrival;

    fn kind(&self) -> Kind {
        Kind::Netflow
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn start(&mut self) -> Result<()> {
        if self.listener.is_some() {
            return Ok(());
        }
        if self.uses_nfcapd() {
            self.nfcapd = Some(Nfcapd::start(self.settings.image(Kind::Netflow)?)?);
        }
        let onward = self.nfcapd.as_ref().map(|nfcapd| nfcapd.port.address);
        let (socket, inbox) = (self.port.udp()?, self.inbox.clone());
        self.listener = Some(Server::start(|| {
            let tee = onward.map(connect).transpose()?;
            tokio::spawn(listen(tokio::net::UdpSocket::from_std(socket)?, tee, inbox));
            Ok(())
        })?);
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        let drops = self.drops_at_open_sockets();
        self.listener = None;
        let collected = match &self.nfcapd {
            // Once a control flow is out, so is all that nfcapd had before it.
            Some(nfcapd) => self.await_control(nfcapd.port.address),
            None => self.collect(),
        };
        self.nfcapd = None;
        self.decoder.forget();
        self.drops_at_closed_sockets += drops?;
        collected
    }

    fn pause(&mut self) -> Result<()> {
        self.set_paused(true)
    }

    fn resume(&mut self) -> Result<()> {
        self.set_paused(false)
    }

    fn take(&mut self) -> Result<Vec<Arrival>> {
        self.collect()?;
        Ok(std::mem::take(&mut self.arrivals))
    }

    fn findings(&self) -> Vec<Finding> {
        [self.findings.all(), self.decoder.waiting()].concat()
    }

    fn drops(&self) -> Result<u64> {
        let in_memory = self.inbox.dropped() + self.decoder.dropped;
        Ok(self.drops_at_closed_sockets + self.drops_at_open_sockets()? + in_memory)
    }

    fn control(&mut self) -> Result<()> {
        match &self.listener {
            Some(listener) if !listener.is_paused() => self.await_control(self.address()),
            _ => Err(control_lost(Kind::Netflow, "it is stopped or paused")),
        }
    }

    fn lag(&self) -> Duration {
        if self.uses_nfcapd() {
            2 * nfcapd::ROTATION
        } else {
            Duration::ZERO
        }
    }
}

impl Streaming for Netflow {
    type Record = Flow;

    fn stream(&mut self, mut inspect: Inspector<Flow>) {
        self.stream_blocks(move |block| inspect(&block.flows()));
    }

    fn end_stream(&mut self) {
        self.inbox.divert(None);
    }

    fn processor_time(&self) -> Duration {
        self.listener
            .as_ref()
            .map(Server::processor_time)
            .unwrap_or_default()
    }
}

fn connect(to: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    socket.connect(to)?;
    Ok(socket)
}

/// Unless it streams, it does no decoding, so that the socket is emptied as fast as it can be.
async fn listen(socket: tokio::net::UdpSocket, tee: Option<UdpSocket>, inbox: Inbox<Received>) {
    let mut buffer = vec![0; usize::from(u16::MAX)];
    let has_room = SockRef::from(&socket)
        .recv_buffer_size()
        .is_ok_and(|it| it >= ROOMY_BUFFER);
    loop {
        let (length, sender) = match socket.try_recv_from(&mut buffer) {
            Ok(received) => received,
            Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => {
                // Waking for each datagram of a stream would cost more than checking it.
                if has_room && inbox.is_diverted() {
                    std::thread::sleep(GATHERING);
                }
                let Ok(received) = socket.recv_from(&mut buffer).await else {
                    return;
                };
                received
            }
            Err(_) => return,
        };

        let bytes = Bytes::copy_from_slice(&buffer[..length]);
        inbox.push([(bytes, sender, SystemTime::now())], length);
        if let Some(tee) = &tee {
            // This fails only when nfcapd is gone, which `drops` and `control` report.
            let _ = tee.send(&buffer[..length]);
        }
        tokio::task::coop::consume_budget().await;
    }
}
