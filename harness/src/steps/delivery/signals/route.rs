//! The ways from the library to a receiver, and how each is switched on.

use doca_hil_ffi::Release;
use doca_hil_receivers::Url;
use doca_hil_receivers::dts::Outputs;
use doca_hil_receivers::probe::Transport;

use super::Delivery;
use super::published::Format;
use super::publisher::Publisher;
use super::sink::Sink;
use super::typed::{EventTypes, INDEX_FIELD};
use super::{Surface, dts};
use crate::steps::delivery::receiver;
use crate::steps::exporter::PrivateSchema;
use crate::{Dut, Outcome, expect, legal};

pub const PROMETHEUS_ENDPOINT: &str = "PROMETHEUS_ENDPOINT";
pub const OTLP_RECEIVER: &str = "CLX_OPEN_TELEMETRY_RECEIVER";
/// No source names it. It follows the pattern of the OTLP option and its variable.
pub(crate) const REMOTE_WRITE_RECEIVER: &str = "CLX_REMOTE_WRITE_RECEIVER";

/// The first release with the logs API, and whose DTS takes metrics and logs over IPC.
pub(super) const WITH_LOGS: Release = Release::new(3, 3, 0);
const WITH_OPTIONS: Release = Release::new(3, 6, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// The scrape endpoint inside the publishing process.
    Endpoint,
    RemoteWrite,
    OtlpHttp,
    OtlpGrpc,
    DtsScrape,
    DtsRemoteWrite,
    DtsOtlpHttp,
    DtsOtlpGrpc,
}

/// A route, and how a case wants it set up.
#[derive(Clone, Copy)]
pub struct Plan {
    pub(super) route: Route,
    pub(super) signal: Signal,
    /// The case reports typed events of its own beside the signal.
    has_own_events: bool,
    takes_any_signal: bool,
    by_option: bool,
    starts_receiver: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    /// On a release without that API, typed events.
    Metrics,
    Logs,
    Events,
}

/// Options for `schema_set_exporter_option`, and the exporter that they are for.
type Options = (&'static str, Vec<(&'static str, String)>);

impl Route {
    pub fn metrics(self) -> Plan {
        Plan {
            route: self,
            signal: Signal::Metrics,
            has_own_events: false,
            takes_any_signal: false,
            by_option: false,
            starts_receiver: true,
        }
    }

    pub fn logs(self) -> Plan {
        Plan {
            signal: Signal::Logs,
            ..self.metrics()
        }
    }

    /// Typed events play the series, on any release.
    pub fn typed_events(self) -> Plan {
        Plan {
            signal: Signal::Events,
            ..self.metrics()
        }
    }

    /// For a case that reports typed events of its own, and checks arrival with something else.
    pub fn beside_events(self) -> Plan {
        Plan {
            has_own_events: true,
            ..self.metrics().or_older_signal()
        }
    }

    /// Opens it for metrics.
    pub fn open(self, dut: &Dut) -> Outcome<Delivery<'_>> {
        self.metrics().open(dut)
    }

    /// Whether the receiver asks for the data, and so sees only the latest value of a series.
    pub fn is_scraped(self) -> bool {
        self.format() == Format::Scrape
    }

    pub(super) fn passes_dts(self) -> bool {
        !matches!(
            self,
            Self::Endpoint | Self::RemoteWrite | Self::OtlpHttp | Self::OtlpGrpc
        )
    }

    pub(super) fn format(self) -> Format {
        match self {
            Self::Endpoint | Self::DtsScrape => Format::Scrape,
            Self::RemoteWrite | Self::DtsRemoteWrite => Format::RemoteWrite,
            Self::OtlpHttp | Self::OtlpGrpc | Self::DtsOtlpHttp | Self::DtsOtlpGrpc => Format::Otlp,
        }
    }

    fn has_no_known_variable(self) -> bool {
        matches!(self, Self::RemoteWrite | Self::OtlpGrpc)
    }

    fn transport(self) -> Transport {
        match self {
            Self::OtlpGrpc | Self::DtsOtlpGrpc => Transport::Grpc,
            _ => Transport::Http,
        }
    }
}

impl Plan {
    /// Names the receiver in a schema option, and not in a variable.
    pub fn by_option(self) -> Self {
        Self {
            by_option: true,
            ..self
        }
    }

    /// For a case that is about the route, and not about what it carries. Before DOCA 3.3, metrics
    /// take the place of logs, and on the way through DTS typed events take the place of both.
    pub fn or_older_signal(self) -> Self {
        Self {
            takes_any_signal: true,
            ..self
        }
    }

    pub(super) fn carries_logs(self) -> bool {
        self.signal == Signal::Logs
    }

    /// No source confirms the variable that switches the route on.
    pub(super) fn is_guessed(self) -> bool {
        self.route.has_no_known_variable() && !self.by_option
    }

    /// Variables are set before DOCA is loaded, so these choices go by its version.
    fn fitted_to(mut self, dut: &Dut) -> Self {
        let release = dut.setup.platform.release();
        let is_before = |first| release.is_some_and(|release| release < first);
        if self.takes_any_signal && is_before(WITH_LOGS) {
            self.signal = match self.route.passes_dts() {
                true => Signal::Events,
                false => Signal::Metrics,
            };
        }
        self.by_option |= self.route.has_no_known_variable() && !is_before(WITH_OPTIONS);
        self
    }

    /// Leaves the receiver's endpoint closed.
    pub fn without_receiver(self) -> Self {
        Self {
            starts_receiver: false,
            ..self
        }
    }

    /// It sets variables, so nothing may have loaded DOCA or started a receiver.
    pub fn open(self, dut: &Dut) -> Outcome<Delivery<'_>> {
        Ok(self.open_with(dut, |_| Ok(()))?.0)
    }

    /// `prepare` gets the schema just before it is started.
    pub fn open_with<T>(
        mut self,
        dut: &Dut,
        prepare: impl FnOnce(&PrivateSchema) -> Outcome<T>,
    ) -> Outcome<(Delivery<'_>, T)> {
        self = self.fitted_to(dut);
        let (mut sink, mut relay, (plugin, options)) = self.bind(dut)?;
        if self.starts_receiver {
            sink.start()?;
        }
        relay.iter_mut().try_for_each(|dts| dts.start())?;

        let schema = PrivateSchema::new(dut)?;
        if self.by_option {
            for (key, value) in &options {
                legal(schema.set_exporter_option(key, value))?;
            }
            legal(schema.set_exporter_enabled(plugin))?;
        }
        if let Some(dts) = relay.as_ref().or(sink.as_dts()) {
            dts::connect(dut, &schema, dts)?;
        }
        if self.carries_logs() {
            legal(schema.set_opaque_events_enabled())?;
        }
        if self.signal == Signal::Metrics && !Surface::Counter.is_in(dut)? {
            self.signal = Signal::Events;
        }
        let carries_events = self.signal == Signal::Events;
        let prepared = prepare(&schema)?;
        // IPC on a schema with no type has crashed the real library.
        let event_types = (carries_events || self.route.passes_dts())
            .then(|| EventTypes::register(dut, &schema))
            .transpose()?;
        if self.is_guessed() || (carries_events && self.route.format() != Format::Scrape) {
            dut.leave_sources();
        }
        match self.is_guessed() {
            true => expect(schema.start()).succeeds()?,
            false => legal(schema.start())?,
        }
        // In NVIDIA's samples only typed events have a tag.
        let is_tagged = carries_events || self.has_own_events;
        let source = schema.started_source(if is_tagged { PrivateSchema::TAG } else { "" })?;
        if self.route.passes_dts() && self.starts_receiver {
            dts::allow_time_to_attach(dut, &source)?;
        }
        let mut publisher = Publisher::new(dut, source, self.route.format())?;
        publisher.events = event_types.filter(|_| carries_events);
        let delivery = Delivery {
            publisher,
            event_types,
            schema,
            relay,
            sink,
            dut,
            plan: self,
            rests_on_a_smoke: false,
        };
        Ok((delivery, prepared))
    }

    /// Gives the last receiver, and the DTS before it if there is one.
    fn bind(self, dut: &Dut) -> Outcome<(Sink<'_>, Option<dts::CaseDts<'_>>, Options)> {
        let mut outputs = dts::with_files_if_ours(dut);
        if outputs.files {
            outputs
                .keys
                .push(("prometheus-fset-indexes".into(), INDEX_FIELD.into()));
        }
        let (sink, options): (Sink, Options) = match self.route.format() {
            Format::Scrape if self.route.passes_dts() => {
                return Ok((
                    Sink::Dts(receiver::dts(dut, outputs)?.into()),
                    None,
                    Options::default(),
                ));
            }
            Format::Scrape => {
                let scraper = receiver::scraper(dut)?;
                let url = format!("http://{}", scraper.address());
                dut.set_variable("PROMETHEUS_FSET_INDEXES", INDEX_FIELD)?;
                if !self.by_option {
                    dut.set_variable(PROMETHEUS_ENDPOINT, &url)?;
                }
                (
                    Sink::Scraper(scraper.into()),
                    ("prometheus", vec![("prometheus-endpoint", url)]),
                )
            }
            Format::RemoteWrite => {
                let receiver = receiver::remote_write(dut)?;
                outputs.remote_write = Some(receiver.url());
                if !self.by_option && !self.route.passes_dts() {
                    dut.set_variable(REMOTE_WRITE_RECEIVER, receiver.url().as_str())?;
                }
                let options = vec![("remote-write-receiver", receiver.url().into())];
                (
                    Sink::RemoteWrite(receiver.into()),
                    ("remote_write_exporter", options),
                )
            }
            Format::Otlp => {
                let receiver = receiver::otlp(dut)?;
                let options =
                    self.point_at_otlp(dut, receiver.url(self.route.transport()), &mut outputs)?;
                (Sink::Otlp(receiver.into()), options)
            }
        };
        let relay = self.route.passes_dts().then(|| receiver::dts(dut, outputs));
        Ok((sink, relay.transpose()?, options))
    }

    /// Uses the settings of the real programs that publish each signal.
    fn point_at_otlp(self, dut: &Dut, mut url: Url, outputs: &mut Outputs) -> Outcome<Options> {
        let (path, switches): (_, &[&str]) = match self.carries_logs() {
            true => ("/v1/logs", &["FAST_SERIALIZER"]),
            false => (
                "/v1/metrics",
                &[
                    "WITH_DATA_POINT_ATTRIBUTES",
                    "TYPE_AS_LABEL",
                    "TAG_AS_LABEL",
                ],
            ),
        };
        let transport = match self.route.transport() {
            Transport::Grpc => "grpc",
            Transport::Http => {
                url.set_path(path);
                "http"
            }
        };
        let address = url.as_str().trim_end_matches('/').to_owned();
        let mut settings: Vec<_> = switches.iter().map(|&name| (name, "true")).collect();
        settings.push(("SERVICE_NAME", "doca-hil"));
        if !self.by_option {
            settings.extend([("RECEIVER", address.as_str()), ("TRANSPORT", transport)]);
        }
        for (name, value) in settings {
            let name = format!("CLX_OPEN_TELEMETRY_{name}");
            match self.route.passes_dts() {
                true => outputs.env.push((name, value.into())),
                false => dut.set_variable(&name, value)?,
            }
        }
        outputs.otlp = Some(url);
        let options = vec![
            ("open-telemetry-receiver", address),
            ("open-telemetry-transport", transport.into()),
        ];
        Ok(("open_telemetry_exporter", options))
    }
}
