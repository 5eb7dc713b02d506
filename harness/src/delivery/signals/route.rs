//! The ways from the library to a receiver, and how each is switched on.

use doca_hil_receivers::Url;
use doca_hil_receivers::dts::Outputs;
use doca_hil_receivers::probe::Transport;

use super::Delivery;
use super::book::Format;
use super::publisher::Publisher;
use super::sink::Sink;
use crate::delivery::stage;
use crate::exporter::PrivateSchema;
use crate::{Dut, Outcome, legal};

pub const PROMETHEUS_ENDPOINT: &str = "PROMETHEUS_ENDPOINT";
pub const OTLP_RECEIVER: &str = "CLX_OPEN_TELEMETRY_RECEIVER";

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
    pub(super) carries_logs: bool,
    carries_events: bool,
    by_option: bool,
    starts_receiver: bool,
}

/// Options for `schema_set_exporter_option`, and the exporter that they are for.
type Options = (&'static str, Vec<(&'static str, String)>);

impl Route {
    pub fn metrics(self) -> Plan {
        Plan {
            route: self,
            carries_logs: false,
            carries_events: false,
            // No source gives a variable for these two.
            by_option: matches!(self, Self::RemoteWrite | Self::OtlpGrpc),
            starts_receiver: true,
        }
    }

    pub fn logs(self) -> Plan {
        Plan {
            carries_logs: true,
            ..self.metrics()
        }
    }

    pub(super) fn events(self) -> Plan {
        Plan {
            carries_events: true,
            ..self.metrics()
        }
    }

    /// Opens it for metrics.
    pub fn open(self, dut: &Dut) -> Outcome<Delivery<'_>> {
        self.metrics().open(dut)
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
        self,
        dut: &Dut,
        prepare: impl FnOnce(&PrivateSchema) -> Outcome<T>,
    ) -> Outcome<(Delivery<'_>, T)> {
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
            super::dts::connect(dut, &schema, dts)?;
        }
        if self.carries_logs {
            legal(schema.set_opaque_events_enabled())?;
        }
        let prepared = prepare(&schema)?;
        legal(schema.start())?;
        // By convention only events have a tag.
        let is_tagged = self.carries_logs || self.carries_events;
        let source = schema.started_source(if is_tagged { PrivateSchema::TAG } else { "" })?;
        if self.route.passes_dts() && self.starts_receiver {
            super::dts::allow_time_to_attach(dut, &source)?;
        }
        let delivery = Delivery {
            publisher: Publisher::new(dut, source, self.route.format())?,
            schema,
            relay,
            sink,
            dut,
            plan: self,
        };
        Ok((delivery, prepared))
    }

    /// Gives the last receiver, and the DTS before it if there is one.
    fn bind(self, dut: &Dut) -> Outcome<(Sink<'_>, Option<super::dts::DtsStage<'_>>, Options)> {
        let mut outputs = super::dts::with_files_if_ours(dut);
        let (sink, options): (Sink, Options) = match self.route.format() {
            Format::Scrape if self.route.passes_dts() => {
                return Ok((
                    Sink::Dts(stage::dts(dut, outputs)?.into()),
                    None,
                    Options::default(),
                ));
            }
            Format::Scrape => {
                let scraper = stage::scraper(dut)?;
                let url = format!("http://{}", scraper.address());
                if !self.by_option {
                    dut.set_variable(PROMETHEUS_ENDPOINT, &url)?;
                }
                (
                    Sink::Scraper(scraper.into()),
                    ("prometheus", vec![("prometheus-endpoint", url)]),
                )
            }
            Format::RemoteWrite => {
                let receiver = stage::remote_write(dut)?;
                outputs.remote_write = Some(receiver.url());
                let options = vec![("remote-write-receiver", receiver.url().into())];
                (
                    Sink::RemoteWrite(receiver.into()),
                    ("remote_write_exporter", options),
                )
            }
            Format::Otlp => {
                let receiver = stage::otlp(dut)?;
                let options =
                    self.point_at_otlp(dut, receiver.url(self.route.transport()), &mut outputs)?;
                (Sink::Otlp(receiver.into()), options)
            }
        };
        let relay = self.route.passes_dts().then(|| stage::dts(dut, outputs));
        Ok((sink, relay.transpose()?, options))
    }

    /// Uses the settings of the real programs that publish each signal.
    fn point_at_otlp(self, dut: &Dut, mut url: Url, outputs: &mut Outputs) -> Outcome<Options> {
        let (path, switches): (_, &[&str]) = match self.carries_logs {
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
