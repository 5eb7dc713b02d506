//! One destination of the program, and our receiver there.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use doca_hil_receivers::dts::{self, Dts, Outputs, SocketFolder};
use doca_hil_receivers::netflow::{Arrival, Netflow};
use doca_hil_receivers::otlp::{Item, Otlp};
use doca_hil_receivers::probe::Transport;
use doca_hil_receivers::prometheus::{RemoteWrite, Scraper};
use doca_hil_receivers::{self as receivers, Mode, Receiver, Url};
use doca_hil_watch::event::Request;

use super::destinations::{Kind, Setting, Wanted};
use super::fate::{Fate, Share};
use super::flows_and_logs::Unmarked;
use super::published::{Published, Surface};
use super::series::Arrived;
use super::{Scene, files};
use crate::steps::delivery::receiver::{dts_client, require_healthy};
use crate::steps::delivery::signals::{Arrivals, Format};
use crate::steps::exporter::Plugin;
use crate::steps::exporter::collectx::{INSTALL_PLUGINS, Plugins};
use crate::{Layer, Outcome, Stop};

const SCRAPE_INTERVAL: Duration = Duration::from_millis(250);
/// A process that has ended sends nothing more, so its last packets need no longer than this.
const LAST_PACKETS: Duration = Duration::from_secs(2);
const REDIRECT: &str = "add --redirect, which puts a receiver of ours in its place";

enum Listener {
    Files(PathBuf),
    Dts(Box<Dts>),
    /// An empty socket folder, where there is no DTS of ours to redirect to.
    NoDts(SocketFolder, Stop),
    Scraper(Box<Scraper>),
    RemoteWrite(Box<RemoteWrite>),
    Otlp(Box<Otlp>),
    Netflow(Box<Netflow>),
}

/// Does the same with whichever receiver a listener has.
macro_rules! with_receiver {
    ($listener:expr, $receiver:ident => $action:expr, $otherwise:expr) => {
        match $listener {
            Ok(Listener::Dts($receiver)) => $action,
            Ok(Listener::Scraper($receiver)) => $action,
            Ok(Listener::RemoteWrite($receiver)) => $action,
            Ok(Listener::Otlp($receiver)) => $action,
            Ok(Listener::Netflow($receiver)) => $action,
            _ => $otherwise,
        }
    };
}

pub(super) struct Receiving {
    pub kind: Kind,
    /// As the user knows it.
    pub address: String,
    pub records: Unmarked,
    pub has_timed_out: bool,
    first_wanted: Wanted,
    listener: Outcome<Listener>,
    /// Files that are older are not the program's.
    began: SystemTime,
    series: Arrived,
    logs: Vec<Item>,
    next_look: Instant,
}

impl Receiving {
    pub fn start(scene: &Scene, wanted: &Wanted, own_root: PathBuf, began: SystemTime) -> Self {
        let mut receiving = Self {
            kind: wanted.kind,
            address: wanted.text(),
            records: Unmarked::default(),
            has_timed_out: false,
            first_wanted: wanted.clone(),
            listener: bind(scene, wanted, own_root),
            began,
            series: Arrived::default(),
            logs: Vec::new(),
            next_look: Instant::now(),
        };
        if let Err(error) = with_receiver!(&mut receiving.listener, it => it.start(), Ok(())) {
            receiving.listener = Err(error.into());
        }
        if let Some((_, address)) = receiving.redirection(wanted) {
            receiving.address = address;
        }
        // A resident DTS or a lab's Prometheus still shows earlier runs.
        receiving.collect();
        receiving.series.mark_as_earlier();
        receiving
    }

    pub fn serves(&self, wanted: &Wanted) -> bool {
        let first = &self.first_wanted;
        let place = |text: &str| {
            parse(text).map(|url| {
                (
                    url.host_str().map(String::from),
                    url.port_or_known_default(),
                )
            })
        };
        let is_at = |text: &str| match self.kind {
            Kind::Files | Kind::Dts | Kind::Other => {
                wanted.is_replaced || Path::new(text) == wanted.address
            }
            _ => {
                text == wanted.text()
                    || place(text).is_some_and(|it| Some(it) == place(&wanted.text()))
            }
        };
        (first.kind, first.transport, first.is_replaced)
            == (wanted.kind, wanted.transport, wanted.is_replaced)
            && (is_at(&first.text()) || is_at(&self.address))
    }

    /// What makes a program use this receiver in place of the one that it wanted, and the new address.
    pub fn redirection(&self, wanted: &Wanted) -> Option<(Option<Request>, String)> {
        let sockets = |folder: &Path| {
            (
                Some(Request::SetSocketsDir(folder.into())),
                folder.display().to_string(),
            )
        };
        let url = match self.listener.as_ref().ok().filter(|_| wanted.is_replaced)? {
            Listener::Files(root) => return Some((None, root.display().to_string())),
            Listener::Dts(dts) => return Some(sockets(&dts.sockets_dir())),
            Listener::NoDts(folder, _) => return Some(sockets(folder.path())),
            Listener::Netflow(collector) => {
                let address = collector.address();
                return Some((
                    Some(Request::SetCollector(
                        address.ip().to_string(),
                        address.port(),
                    )),
                    address.to_string(),
                ));
            }
            Listener::Scraper(scraper) => format!("http://{}", scraper.address()),
            Listener::RemoteWrite(receiver) => receiver.url().into(),
            Listener::Otlp(receiver) => {
                let text = wanted.text();
                let signal = text.rfind("/v1/").map_or("", |at| &text[at..]);
                format!("http://{}{signal}", receiver.address(wanted.transport))
            }
        };
        let request = wanted.setting.map(|setting| match setting {
            Setting::Option(key) => Request::SetOption(key.into(), url.clone()),
            Setting::Variable(name) => Request::SetVariable(name.into(), url.clone()),
        });
        Some((request, url))
    }

    pub fn collect_if_due(&mut self) {
        let now = Instant::now();
        if now >= self.next_look {
            self.collect();
            if matches!(self.kind, Kind::Prometheus | Kind::Dts | Kind::RemoteWrite) {
                // A large scrape must not take the program's time, nor ours.
                self.next_look = now + SCRAPE_INTERVAL.max(20 * now.elapsed());
            }
        }
    }

    pub fn collect(&mut self) {
        let arrivals = match &mut self.listener {
            Ok(Listener::Dts(it)) => it.take().map(Arrivals::from),
            Ok(Listener::Scraper(it)) => it.take().map(Arrivals::from),
            Ok(Listener::RemoteWrite(it)) => it.take().map(Arrivals::from),
            Ok(Listener::Otlp(it)) => it.take().map(Arrivals::from),
            Ok(Listener::Netflow(it)) => {
                // nfcapd gives its own form of a flow, and only the program's bytes can be compared.
                let is_decoded_by_us = it.settings().netflow.mode == Mode::Embedded;
                it.take().map(|arrivals| {
                    for arrival in arrivals {
                        match (arrival, is_decoded_by_us) {
                            (Arrival::Flow(flow), true) => self.records.see_flow(&flow.bytes),
                            (Arrival::Datagram(it), false) => {
                                it.flows().for_each(|it| self.records.see_flow(&it.bytes))
                            }
                            _ => {}
                        }
                    }
                    Arrivals::default()
                })
            }
            _ => return,
        };
        match arrivals {
            Ok(Arrivals { points, logs }) => {
                let is_pushed = self.format() != Format::Scrape;
                points
                    .into_iter()
                    .for_each(|point| self.series.see(point, is_pushed));
                self.logs.extend(logs);
            }
            Err(error) => self.listener = Err(error.into()),
        }
    }

    pub fn book_arrivals(&mut self, published: &Published) {
        self.logs
            .drain(..)
            .for_each(|log| self.records.see_log(published, &log));
    }

    fn format(&self) -> Format {
        match self.kind {
            Kind::Otlp => Format::Otlp,
            Kind::RemoteWrite => Format::RemoteWrite,
            _ => Format::Scrape,
        }
    }

    /// How long a record that was flushed may take to come out.
    pub fn patience(&self, scene: &Scene) -> Duration {
        let deadline = scene.setup.options.rig.deadlines.delivery();
        let is_direct =
            self.kind == Kind::Netflow || !scene.setup.options.rig.receivers.uses_containers();
        with_receiver!(&self.listener, it => it.lag(), Duration::ZERO)
            + match self.kind {
                Kind::Otlp | Kind::RemoteWrite | Kind::Netflow if is_direct => {
                    deadline.min(LAST_PACKETS)
                }
                _ => deadline,
            }
    }

    pub fn fate(&self, scene: &Scene, share: &Share) -> Fate {
        let deadline = scene.setup.options.rig.deadlines.delivery();
        let stored = match &self.listener {
            Err(stop) | Ok(Listener::NoDts(_, stop)) => return Fate::Unknown(stop.clone()),
            Ok(Listener::Files(root)) => Some(root.clone()),
            Ok(Listener::Dts(dts)) => dts.data_dir().filter(|_| share.surface != Surface::Metrics),
            Ok(_) => None,
        };
        match (stored, share.surface) {
            (Some(root), _) => {
                files::fate(scene, &root, self.began, share).unwrap_or_else(Fate::Unknown)
            }
            (None, Surface::Metrics) => self.series.fate_of_metrics(share, self.format(), deadline),
            (None, Surface::Typed) => self.series.fate_of_events(share, self.format()),
            (None, surface) if self.kind == Kind::Dts => Fate::Unknown(Stop::blocked(
                Layer::Receiver,
                format!(
                    "a resident DTS shows no {surface} in its scrape, and its files are not ours to read"
                ),
                "set mode = \"container\" in [receivers.dts], on a machine that has no resident DTS",
            )),
            (None, _) => self.records.fate(share),
        }
    }

    /// Lets a loss stand only if the receiver passes its control, and CollectX has what it takes.
    pub fn unless_at_fault(&mut self, scene: &Scene, fate: Fate, is_explained: bool) -> Fate {
        if !fate.is_wanting() {
            return fate;
        }
        let plugin = match self.kind {
            Kind::Netflow => Some(Plugin::Netflow),
            Kind::Otlp => Some(Plugin::Otlp),
            Kind::RemoteWrite => Some(Plugin::RemoteWrite),
            _ => None,
        };
        if let Some(plugin) = plugin.filter(|_| !fate.has_arrived() && !is_explained)
            && let Some(plugins) =
                Plugins::of(&scene.setup.options.target).filter(|it| !it.has(plugin))
        {
            let reason = format!("nothing arrived, and {}", plugins.absence_of(plugin));
            return Fate::Unknown(Stop::blocked(Layer::Install, reason, INSTALL_PLUGINS));
        }
        match with_receiver!(&mut self.listener, it => require_healthy(&mut **it), Ok(())) {
            Ok(()) => fate,
            Err(stop) if fate.has_arrived() => Fate::Partly(stop),
            Err(stop) => Fate::Unknown(stop),
        }
    }
}

fn bind(scene: &Scene, wanted: &Wanted, own_root: PathBuf) -> Outcome<Listener> {
    let settings = &scene.setup.options.rig.receivers;
    Ok(match (wanted.kind, wanted.is_replaced) {
        (Kind::Files, true) => Listener::Files(own_root),
        (Kind::Files, false) => Listener::Files(wanted.address.clone().into()),
        (Kind::Dts, _) => return bind_dts(scene, wanted),
        (Kind::Prometheus, true) => Listener::Scraper(Scraper::bind(settings)?.into()),
        (Kind::Prometheus, false) => {
            let address = local_address(wanted)?;
            let scraper = Scraper::bind_at(settings, address)?;
            require_free(wanted, address)?;
            Listener::Scraper(scraper.into())
        }
        (Kind::RemoteWrite, true) => Listener::RemoteWrite(RemoteWrite::bind(settings)?.into()),
        (Kind::Otlp, true) => Listener::Otlp(Otlp::bind(settings)?.into()),
        (Kind::Netflow, true) => Listener::Netflow(Netflow::bind(settings)?.into()),
        (Kind::RemoteWrite | Kind::Otlp | Kind::Netflow, false) => {
            let address = local_address(wanted)?;
            let listener = match wanted.kind {
                Kind::RemoteWrite => {
                    Listener::RemoteWrite(RemoteWrite::bind_at(settings, address)?.into())
                }
                Kind::Otlp => {
                    Listener::Otlp(Otlp::bind_at(settings, wanted.transport, address)?.into())
                }
                _ => Listener::Netflow(Netflow::bind_at(settings, address)?.into()),
            };
            require_free(wanted, address)?;
            listener
        }
        (Kind::Other, _) => {
            let next_step = "check that destination yourself, or disable it and add --add-files";
            return Err(Stop::blocked(
                Layer::Receiver,
                "doca-hil has no receiver for it",
                next_step,
            ));
        }
    })
}

fn bind_dts(scene: &Scene, wanted: &Wanted) -> Outcome<Listener> {
    let settings = &scene.setup.options.rig.receivers;
    let client = dts_client(scene.setup.platform.is_simulated())?;
    let is_resident = settings.mode(receivers::Kind::Dts) == Mode::Attach;
    let folder = Path::new(&wanted.address);
    if wanted.is_replaced && (is_resident || client.can_use(settings).is_err()) {
        let stop = Stop::untested(
            "IPC was pointed at an empty folder, since the rig gives no DTS of our own",
        );
        return Ok(Listener::NoDts(SocketFolder::new()?, stop));
    }
    if is_resident && folder.canonicalize().ok() != dts::sockets_dir(settings).canonicalize().ok() {
        let reason = format!(
            "the rig's DTS has its sockets in {}",
            dts::sockets_dir(settings).display()
        );
        return Err(Stop::blocked(
            Layer::Receiver,
            reason,
            "give the program that folder, or correct `sockets_dir` in [receivers.dts]",
        ));
    }
    let outputs = Outputs {
        files: !is_resident,
        ..Outputs::default()
    };
    match Dts::bind_for_program(
        settings,
        client,
        outputs,
        (!wanted.is_replaced).then_some(folder),
    ) {
        Ok(dts) => Ok(Listener::Dts(dts.into())),
        Err(error) => Err(Stop::blocked(
            Layer::Receiver,
            error.cause,
            format!("{}, or add --redirect", error.remedy),
        )),
    }
}

/// NVIDIA's samples write some addresses without a scheme.
fn parse(address: &str) -> Option<Url> {
    Url::parse(&if address.contains("://") {
        address.into()
    } else {
        format!("http://{address}")
    })
    .ok()
}

/// The address, if a receiver of ours can be there. A name is not looked up.
fn local_address(wanted: &Wanted) -> Outcome<SocketAddr> {
    let out_of_reach = |why: &str| Stop::blocked(Layer::Receiver, why, REDIRECT);
    let url = parse(&wanted.text())
        .ok_or_else(|| out_of_reach("that is no address that doca-hil can read"))?;
    if url.scheme() != "http" && wanted.transport == Transport::Http || url.scheme() == "https" {
        return Err(out_of_reach("doca-hil receives only plain HTTP and gRPC"));
    }
    let ip = match url.host_str().unwrap_or_default() {
        "localhost" | "0.0.0.0" | "[::]" => Some(Ipv4Addr::LOCALHOST.into()),
        host => host.trim_matches(['[', ']']).parse::<IpAddr>().ok(),
    };
    // The program serves a scrape itself, on any address that this machine has.
    let is_own = |ip: &IpAddr| wanted.kind == Kind::Prometheus && UdpSocket::bind((*ip, 0)).is_ok();
    let address = ip
        .filter(|ip| ip.is_loopback() || is_own(ip))
        .zip(url.port_or_known_default());
    address.map(Into::into).ok_or_else(|| {
        out_of_reach("it is not on loopback, so doca-hil cannot see what arrives there")
    })
}

fn require_free(wanted: &Wanted, address: SocketAddr) -> Outcome {
    let bound = match wanted.kind {
        Kind::Netflow => UdpSocket::bind(address).map(drop),
        _ => TcpListener::bind(address).map(drop),
    };
    bound.map_err(|error| {
        let reason = match wanted.kind {
            Kind::Prometheus => {
                format!("the program cannot serve it, and the library may not say so: {error}")
            }
            _ => format!("a receiver of ours cannot listen there: {error}"),
        };
        Stop::blocked(
            Layer::Receiver,
            reason,
            format!("end the process that has the port, or {REDIRECT}"),
        )
    })
}
