//! Where a program's set-up sends its records, and the changes to that which the user asked for.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use doca_hil_ffi::sys::DOCA_NETFLOW_DEFAULT_PORT;
use doca_hil_receivers::probe::Transport;
use doca_hil_watch::event::{Event, Request, SetUp};

use super::fate::{Fate, Omission, Reception, Share};
use super::published::{Owed, Published, Surface};
use super::receiving::Receiving;
use super::{Map, Scene, series};
use crate::Stop;
use crate::steps::delivery::signals::{OTLP_RECEIVER, PROMETHEUS_ENDPOINT, REMOTE_WRITE_RECEIVER};

const DEFAULT_DATA_ROOT: &str = "/opt/mellanox/doca/services/telemetry/data/";
const DEFAULT_SOCKETS: &str = "/opt/mellanox/doca/services/telemetry/ipc_sockets";
const POLL: Duration = Duration::from_millis(25);
/// A file's time comes from a coarser clock.
const CLOCK_TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Files,
    Dts,
    Prometheus,
    RemoteWrite,
    Otlp,
    Netflow,
    /// One that no receiver of ours serves, such as Fluent Bit.
    Other,
}

impl Kind {
    /// The exporter's suite that tests it.
    pub fn suite(self) -> &'static str {
        match self {
            Self::Files => "file_write",
            Self::Dts => "dts",
            Self::Prometheus | Self::RemoteWrite => "prometheus",
            Self::Otlp => "otlp",
            Self::Netflow => "netflow",
            Self::Other => "",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Files => "the data files under",
            Self::Dts => "DTS through",
            Self::Prometheus => "the scrape endpoint",
            Self::RemoteWrite => "the remote-write receiver",
            Self::Otlp => "the OTLP receiver",
            Self::Netflow => "the NetFlow collector",
            Self::Other => "the exporter",
        })
    }
}

/// A destination as a program names it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Wanted {
    pub kind: Kind,
    /// A folder, a URL or an address.
    pub address: OsString,
    pub transport: Transport,
    /// The option or the variable that holds it.
    pub setting: Option<Setting>,
    /// Ours is to take its place.
    pub is_replaced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Setting {
    Option(&'static str),
    Variable(&'static str),
}

impl Wanted {
    fn new(kind: Kind, address: impl Into<OsString>) -> Self {
        Self {
            kind,
            address: address.into(),
            transport: Transport::Http,
            setting: None,
            is_replaced: false,
        }
    }

    pub fn text(&self) -> String {
        self.address.to_string_lossy().into_owned()
    }

    fn carries(&self, surface: Surface) -> bool {
        let is_for = |signal: &str| self.text().trim_end_matches('/').ends_with(signal);
        match (self.kind, surface) {
            (Kind::Files | Kind::Dts | Kind::Other, _) | (Kind::Netflow, Surface::Flows) => true,
            (Kind::Prometheus | Kind::RemoteWrite, Surface::Typed | Surface::Metrics) => true,
            (Kind::Otlp, Surface::Typed | Surface::Metrics) => !is_for("/v1/logs"),
            (Kind::Otlp, Surface::Logs) => !is_for("/v1/metrics"),
            _ => false,
        }
    }
}

/// An option beats its variable, and once a plug-in is named no other is loaded.
fn wanted_by(set_up: &SetUp) -> Vec<Wanted> {
    let folder = |chosen: &Option<OsString>, default: &str| {
        Path::new(&set_up.working_folder).join(chosen.clone().unwrap_or(default.into()))
    };
    let mut wanted = Vec::new();
    wanted.extend(
        set_up
            .file_write
            .then(|| Wanted::new(Kind::Files, folder(&set_up.data_root, DEFAULT_DATA_ROOT))),
    );
    wanted.extend(
        set_up
            .ipc
            .then(|| Wanted::new(Kind::Dts, folder(&set_up.sockets_dir, DEFAULT_SOCKETS))),
    );
    if set_up.is_netflow {
        let port = set_up
            .collector_port
            .unwrap_or(DOCA_NETFLOW_DEFAULT_PORT as u16);
        wanted.extend(
            set_up
                .collector_address
                .as_ref()
                .map(|host| match host.contains(':') {
                    true => Wanted::new(Kind::Netflow, format!("[{host}]:{port}")),
                    false => Wanted::new(Kind::Netflow, format!("{host}:{port}")),
                }),
        );
        return wanted;
    }

    let last = |pairs: &[(String, String)], key: &str| {
        pairs
            .iter()
            .rfind(|it| it.0 == key && !it.1.is_empty())
            .map(|it| it.1.clone())
    };
    let setting = |option: &'static str, variable: &'static str| {
        let of_option = last(&set_up.options, option).map(|it| (it, Setting::Option(option)));
        of_option.or_else(|| {
            Some((
                last(&set_up.variables, variable)?,
                Setting::Variable(variable),
            ))
        })
    };
    let is_enabled = |name: &str| set_up.exporters.iter().any(|it| it == name);
    let plugins = Vec::from_iter(
        set_up
            .exporters
            .iter()
            .filter(|it| it.ends_with("_exporter")),
    );
    let has_plugins =
        last(&set_up.variables, "CLX_API_ENABLE_EXPORT_MANAGER").is_none_or(|it| it != "false");
    let loads = |plugin: &str| has_plugins && (plugins.is_empty() || is_enabled(plugin));
    let serves = is_enabled("prometheus") || last(&set_up.variables, PROMETHEUS_ENDPOINT).is_some();
    let transport = match setting("open-telemetry-transport", "CLX_OPEN_TELEMETRY_TRANSPORT") {
        Some((name, _)) if name == "grpc" => Transport::Grpc,
        _ => Transport::Http,
    };
    for (kind, is_on, option, variable) in [
        (
            Kind::Prometheus,
            serves,
            "prometheus-endpoint",
            PROMETHEUS_ENDPOINT,
        ),
        (
            Kind::RemoteWrite,
            loads("remote_write_exporter"),
            "remote-write-receiver",
            REMOTE_WRITE_RECEIVER,
        ),
        (
            Kind::Otlp,
            loads("open_telemetry_exporter"),
            "open-telemetry-receiver",
            OTLP_RECEIVER,
        ),
    ] {
        let named = setting(option, variable).filter(|_| is_on);
        wanted.extend(named.map(|(address, setting)| Wanted {
            transport,
            setting: Some(setting),
            ..Wanted::new(kind, address)
        }));
    }
    let known = [
        "prometheus",
        "remote_write_exporter",
        "open_telemetry_exporter",
    ];
    let others = set_up
        .exporters
        .iter()
        .map(String::as_str)
        .filter(|it| !known.contains(it));
    let fluent_bit = last(&set_up.variables, "FLUENT_BIT_EXPORT_ENABLE").filter(|it| it != "0");
    wanted.extend(
        others
            .chain(fluent_bit.map(|_| "fluentbit"))
            .map(|name| Wanted::new(Kind::Other, name)),
    );
    wanted
}

struct Route {
    wanted: Wanted,
    /// Its place among the receivers.
    to: usize,
}

pub(super) struct Destinations<'a> {
    scene: &'a Scene<'a>,
    began: SystemTime,
    receivers: Vec<Receiving>,
    /// By set-up, with the answer that its process got.
    routes: Map<u64, (Vec<Route>, Vec<Request>)>,
    pub changes: Vec<String>,
}

impl<'a> Destinations<'a> {
    pub fn new(scene: &'a Scene<'a>) -> Self {
        let began = SystemTime::now() - CLOCK_TICK;
        Self {
            scene,
            began,
            receivers: Vec::new(),
            routes: Map::default(),
            changes: Vec::new(),
        }
    }

    /// Starts the receivers that a set-up needs, and gives the changes to it.
    pub fn prepare(&mut self, id: u64, set_up: &SetUp) -> Vec<Request> {
        if let Some((_, requests)) = self.routes.get(&id) {
            return requests.clone();
        }
        let (check, is_simulated) = (self.scene.check, self.scene.setup.platform.is_simulated());
        let (mut wanted, mut requests) = (wanted_by(set_up), Vec::new());
        let adds_files = check.adds_files && !set_up.file_write;
        // The simulator has no folders under /opt, and a real DOCA's there are not its to use.
        let moves_root =
            check.redirects || adds_files || (is_simulated && set_up.data_root.is_none());
        if moves_root {
            let root = self.own_root();
            let _ = fs_err::create_dir_all(&root);
            requests.push(Request::SetDataRoot(root.into()));
        }
        if adds_files {
            requests.push(Request::EnableFileWrite);
            wanted.insert(0, Wanted::new(Kind::Files, self.own_root()));
            self.say(format!(
                "added file write, to {}",
                self.own_root().display()
            ));
        }
        let mut routes = Vec::new();
        for mut wanted in wanted {
            wanted.is_replaced = match wanted.kind {
                Kind::Files => moves_root,
                Kind::Dts => check.redirects || (is_simulated && set_up.sockets_dir.is_none()),
                Kind::Other => false,
                _ => check.redirects,
            };
            let to = self.receiver_for(&wanted);
            let (change, address) = self.receivers[to].redirection(&wanted).unzip();
            requests.extend(change.flatten());
            if let Some(address) = address.filter(|it| *it != wanted.text()) {
                let why = if check.redirects {
                    ""
                } else {
                    ", since the simulator does not use DOCA's own folders"
                };
                self.say(format!(
                    "redirected {} {} to {address}{why}",
                    wanted.kind,
                    wanted.text()
                ));
            }
            requests.extend((wanted.kind == Kind::Prometheus).then_some(Request::AnnounceClosing));
            routes.push(Route { wanted, to });
        }
        self.routes.insert(id, (routes, requests.clone()));
        requests
    }

    fn own_root(&self) -> PathBuf {
        self.scene.folder.join("data")
    }

    fn receiver_for(&mut self, wanted: &Wanted) -> usize {
        self.receivers
            .iter()
            .position(|it| it.serves(wanted))
            .unwrap_or_else(|| {
                self.receivers.push(Receiving::start(
                    self.scene,
                    wanted,
                    self.own_root(),
                    self.began,
                ));
                self.receivers.len() - 1
            })
    }

    fn say(&mut self, change: String) {
        if !self.changes.contains(&change) {
            (self.scene.say)(&change);
            self.changes.push(change);
        }
    }

    pub fn unwritable_root(&self) -> Option<PathBuf> {
        let roots = self.receivers.iter().filter(|it| it.kind == Kind::Files);
        roots.map(|it| PathBuf::from(&it.address)).find(|root| {
            let nearest = root.ancestors().find(|it| it.exists());
            nearest.is_none_or(|it| {
                !it.is_dir() || rustix::fs::access(it, rustix::fs::Access::WRITE_OK).is_err()
            })
        })
    }

    pub fn collect(&mut self) {
        self.receivers
            .iter_mut()
            .for_each(Receiving::collect_if_due);
    }

    pub fn book_arrivals(&mut self, published: &Published) {
        self.receivers
            .iter_mut()
            .for_each(|it| it.book_arrivals(published));
    }

    /// Call it before `published` takes the event.
    pub fn book_sending(&mut self, published: &Published, event: &Event) {
        let (key, surface) = match event {
            Event::Records { source, kind, .. } => (source, Surface::of(*kind)),
            Event::Log { source, .. } => (source, Surface::Logs),
            _ => return,
        };
        let Some(source) = published.sources.get(key) else {
            return;
        };
        let routes = self
            .routes
            .get(&source.set_up)
            .into_iter()
            .flat_map(|it| &it.0);
        for route in routes.filter(|it| matches!(it.wanted.kind, Kind::Otlp | Kind::Netflow)) {
            if surface != Surface::Typed && route.wanted.carries(surface) {
                self.receivers[route.to].records.send(
                    published,
                    event,
                    source.buffer(surface).published,
                );
            }
        }
    }

    fn shares<'p>(&self, to: usize, published: &'p Published, owing: Owed) -> Vec<Share<'p>> {
        let share = |surface| {
            let leads_there = |routes: &[Route]| {
                routes
                    .iter()
                    .any(|it| it.to == to && it.wanted.carries(surface))
            };
            let set_ups = self
                .routes
                .iter()
                .filter(|(_, (routes, _))| leads_there(routes));
            Share {
                published,
                set_ups: set_ups.map(|it| *it.0).collect(),
                surface,
                owing,
            }
        };
        let has_any = |share: &Share| share.count() > 0 || series::withheld(share).is_some();
        Surface::ALL
            .into_iter()
            .map(share)
            .filter(has_any)
            .collect()
    }

    /// Waits until what was flushed has come out of one receiver, or its time has passed once.
    fn await_flushed(&mut self, to: usize, published: &Published) {
        let (shares, began) = (self.shares(to, published, Owed::Flushed), Instant::now());
        let receiver = &mut self.receivers[to];
        loop {
            receiver.collect();
            receiver.book_arrivals(published);
            if receiver.has_timed_out
                || !shares
                    .iter()
                    .any(|it| receiver.fate(self.scene, it).is_wanting())
            {
                return;
            }
            receiver.has_timed_out = began.elapsed() > receiver.patience(self.scene);
            sleep(POLL);
        }
    }

    /// A scrape endpoint goes with its program, which is held until then.
    pub fn await_scrapes(&mut self, published: &Published) {
        for to in 0..self.receivers.len() {
            if self.receivers[to].kind == Kind::Prometheus {
                self.await_flushed(to, published);
            }
        }
    }

    /// For a program that has ended.
    pub fn reconcile(&mut self, published: &Published) -> Vec<Reception> {
        let mut receptions = Vec::new();
        for to in 0..self.receivers.len() {
            if !matches!(self.receivers[to].kind, Kind::Prometheus | Kind::Files) {
                self.await_flushed(to, published);
            }
            for share in self.shares(to, published, Owed::AtTheEnd) {
                let receiver = &mut self.receivers[to];
                let (fate, omission) = (receiver.fate(self.scene, &share), omission(&share));
                receptions.push(Reception {
                    fate: receiver.unless_at_fault(self.scene, fate, omission.is_some()),
                    destination: Some((receiver.kind, receiver.address.clone())),
                    ..reception(&share, omission)
                });
            }
        }
        for surface in Surface::ALL {
            let has_none = |routes: &[Route]| !routes.iter().any(|it| it.wanted.carries(surface));
            let set_ups = self
                .routes
                .iter()
                .filter(|(_, (routes, _))| has_none(routes));
            let share = Share {
                published,
                set_ups: set_ups.map(|it| *it.0).collect(),
                surface,
                owing: Owed::AtTheEnd,
            };
            receptions.extend((share.count() > 0).then(|| reception(&share, None)));
        }
        receptions
    }
}

/// As it is without a destination.
fn reception(share: &Share, omission: Option<Omission>) -> Reception {
    let (count, surface) = (share.count(), share.surface);
    Reception {
        destination: None,
        fate: Fate::Nothing(Stop::broken(format!(
            "published {count} {surface}, and no destination that takes {surface} is enabled"
        ))),
        place: share
            .sources()
            .next()
            .map(|it| it.buffer(surface).place)
            .unwrap_or_default(),
        surface,
        omission,
    }
}

fn omission(share: &Share) -> Option<Omission> {
    let surface = share.surface;
    let mut buffers = share
        .sources()
        .filter(|it| !it.is_cut_short)
        .map(|it| it.buffer(surface));
    let unflushed = buffers
        .find(|it| it.unflushed() > 0)
        .map(|buffer| Omission {
            place: buffer.place,
            what: format!(
                "the program ended with {surface} that it had neither flushed nor left to a destroy"
            ),
            fix: format!(
                "call doca_telemetry_exporter_{} and destroy the source before the program ends",
                surface.flush()
            ),
        });
    unflushed.or_else(|| {
        series::withheld(share).map(|place| Omission {
            place,
            what: "a histogram was not flushed, and metrics_flush does not do that".into(),
            fix: "call doca_telemetry_exporter_metrics_histogram_flush for each histogram, and then metrics_flush".into(),
        })
    })
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case::variable(&[], &[], &[("PROMETHEUS_ENDPOINT", "a:1")], &[(Kind::Prometheus, "a:1")])]
    #[case::empty_variable(&[], &[], &[("PROMETHEUS_ENDPOINT", "")], &[])]
    #[case::option_alone(&[("prometheus-endpoint", "a:1")], &[], &[], &[])]
    #[case::option_wins(&[("open-telemetry-receiver", "a:1")], &[], &[("CLX_OPEN_TELEMETRY_RECEIVER", "b:2")], &[(Kind::Otlp, "a:1")])]
    #[case::other_plugin(&[("open-telemetry-receiver", "a:1")], &["influx_db_exporter"], &[], &[(Kind::Other, "influx_db_exporter")])]
    #[case::no_manager(&[], &[], &[("CLX_OPEN_TELEMETRY_RECEIVER", "b:2"), ("CLX_API_ENABLE_EXPORT_MANAGER", "false")], &[])]
    fn options_and_variables_name_the_destinations(
        #[case] options: &[(&str, &str)],
        #[case] exporters: &[&str],
        #[case] variables: &[(&str, &str)],
        #[case] expected: &[(Kind, &str)],
    ) {
        let owned =
            |pairs: &[(&str, &str)]| pairs.iter().map(|it| (it.0.into(), it.1.into())).collect();
        let set_up = SetUp {
            options: owned(options),
            exporters: exporters.iter().map(|it| it.to_string()).collect(),
            variables: owned(variables),
            ..SetUp::default()
        };
        let found = Vec::from_iter(wanted_by(&set_up).iter().map(|it| (it.kind, it.text())));
        assert_eq!(
            found,
            Vec::from_iter(expected.iter().map(|it| (it.0, it.1.to_owned())))
        );
    }
}
