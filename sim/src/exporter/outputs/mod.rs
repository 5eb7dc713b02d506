//! The network destinations. Each gets a thread only when it is configured.

mod destinations;
mod endpoint;
mod exposition;
mod otlp;
mod push;
mod remote_write;
#[cfg(test)]
mod tests;
mod transport;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::Arc;

use opentelemetry_proto::tonic::logs::v1::ResourceLogs;
use prost::Message;

pub use self::destinations::{Destinations, Options, names};
use self::endpoint::Endpoint;
use self::push::Pusher;
use super::page::{self, Kind, OPAQUE_HEADER};
use super::points::{self, Label, Point, add_labels};
use super::schema::Description;
use super::stream::Origin;
use super::{netflow, now_us, quirks, warn};

/// What pages held, in order.
#[derive(Default)]
struct Batch {
    points: Vec<Point>,
    /// One record each.
    logs: Vec<ResourceLogs>,
}

impl Batch {
    fn len(&self) -> usize {
        self.points.len() + self.logs.len()
    }

    /// Typed events are left out unless there are `indexes` for them, even none.
    fn decode(
        description: &Description,
        origin: &Origin,
        indexes: Option<&[String]>,
        page: &[u8],
    ) -> Self {
        let mut batch = Self::default();
        for (kind, payload) in page::entries(page) {
            match kind {
                Kind::Event(index) => {
                    if let Some((event_type, indexes)) =
                        description.types.get(usize::from(index)).zip(indexes)
                    {
                        batch.points.extend(points::from_event(
                            event_type,
                            origin,
                            indexes,
                            payload,
                            now_us(),
                        ));
                    }
                }
                Kind::Point => batch.points.extend(Point::decode(payload)),
                Kind::Log => batch.logs.extend(ResourceLogs::decode(payload)),
                Kind::Opaque => {}
            }
        }
        if quirks::PROMETHEUS_EXTRA_LABELS.active() {
            for point in &mut batch.points {
                add_labels(
                    &mut point.labels,
                    [
                        Label::new("source", &origin.id),
                        Label::new("tag", &origin.tag),
                    ],
                );
            }
        }
        batch
    }
}

#[derive(Default)]
pub struct Outputs {
    endpoint: Option<Arc<Endpoint>>,
    pushers: Vec<Pusher>,
    indexes: Vec<String>,
    collector: Option<(UdpSocket, SocketAddr)>,
}

impl Outputs {
    /// Opens what it can, and says what it could not.
    pub fn open(destinations: &Destinations) -> (Self, Vec<String>) {
        let mut outputs = Self {
            indexes: destinations.indexes.clone(),
            ..Self::default()
        };
        let mut problems = Vec::new();
        let mut note = |what: &str, address: &str, result: io::Result<()>| {
            problems.extend(
                result
                    .err()
                    .map(|error| format!("cannot use `{address}` for {what}: {error}")),
            );
        };
        if let Some(address) = &destinations.prometheus {
            let endpoint = Endpoint::shared(address, &destinations.constant_labels);
            note(
                "the Prometheus endpoint",
                address,
                endpoint.map(|endpoint| outputs.endpoint = Some(endpoint)),
            );
        }
        if let Some(url) = &destinations.remote_write {
            let pusher = remote_write::Writer::new(url).and_then(Pusher::start);
            note(
                "remote write",
                url,
                pusher.map(|pusher| outputs.pushers.push(pusher)),
            );
        }
        if let Some(receiver) = &destinations.otlp {
            let pusher = otlp::Exporter::new(receiver).and_then(Pusher::start);
            note(
                "OTLP",
                &receiver.url,
                pusher.map(|pusher| outputs.pushers.push(pusher)),
            );
        }
        if let Some((host, port)) = &destinations.netflow {
            note(
                "NetFlow",
                host,
                collector(host, *port).map(|socket| outputs.collector = Some(socket)),
            );
        }
        (outputs, problems)
    }

    pub fn has_endpoint(&self) -> bool {
        self.endpoint.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.endpoint.is_none() && self.pushers.is_empty() && self.collector.is_none()
    }

    /// Never waits for a receiver.
    pub fn publish(&self, description: &Description, origin: &Origin, page: &[u8]) {
        if let Some((socket, address)) = &self.collector {
            let flows = page::entries(page).filter(|(kind, payload)| {
                *kind == Kind::Opaque && payload.starts_with(&netflow::APP_ID)
            });
            for packet in flows.filter_map(|(_, payload)| payload.get(OPAQUE_HEADER..)) {
                if let Err(error) = socket.send_to(packet, address) {
                    warn(format_args!(
                        "a NetFlow packet for {address} is lost: {error}"
                    ));
                }
            }
        }
        let batch = |has_events: bool| {
            Batch::decode(
                description,
                origin,
                has_events.then_some(&self.indexes),
                page,
            )
        };
        let exports_events = !quirks::EVENTS_NOT_EXPORTED.active();
        for pusher in &self.pushers {
            pusher.enqueue(batch(exports_events));
        }
        if let Some(endpoint) = &self.endpoint {
            // Without the metrics API, typed events are all that an endpoint can serve.
            let has_no_metrics = !crate::settings::at_least(3, 2);
            endpoint.update(batch(exports_events || has_no_metrics).points);
        }
    }
}

fn collector(host: &str, port: u16) -> io::Result<(UdpSocket, SocketAddr)> {
    let address = (host, port)
        .to_socket_addrs()?
        .next()
        .ok_or(io::ErrorKind::AddrNotAvailable)?;
    let local = match (address.is_ipv4(), address.ip().is_loopback()) {
        (true, true) => "127.0.0.1:0",
        (true, false) => "0.0.0.0:0",
        (false, true) => "[::1]:0",
        (false, false) => "[::]:0",
    };
    Ok((UdpSocket::bind(local)?, address))
}

fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}
