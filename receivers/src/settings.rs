//! The `[receivers]` table of a rig file, and what each choice in it can do.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

/// Set to `local` for the images that `ci/images` builds.
pub const IMAGES_VARIABLE: &str = "DOCA_HIL_IMAGES";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub netflow: ListenerSettings,
    pub otlp: ListenerSettings,
    pub prometheus: PrometheusSettings,
    pub dts: DtsSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListenerSettings {
    pub mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PrometheusSettings {
    pub mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The lab's Prometheus, without `/api/v1`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// An address of this machine that it scrapes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<SocketAddr>,
    /// The `instance` label that it gives that target, when that is not the address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scrape_interval_secs: Option<u16>,
    /// Where it takes remote writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_url: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DtsSettings {
    pub mode: Mode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The resident service's Prometheus endpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The resident service's socket folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sockets_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Embedded,
    Container,
    /// One that the lab already runs. For DTS this is the same as `Attach`.
    Service,
    /// The DTS that already runs on this machine.
    Attach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Netflow,
    Otlp,
    /// A scraper of the exporter's own endpoint.
    Prometheus,
    RemoteWrite,
    Dts,
}

/// What a case may need of a receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ability {
    /// Work at all.
    Receive,
    /// Be absent, start late, stop and restart.
    Stop,
    /// Pause and resume.
    Pause,
    /// Give scripted replies, and record the sender's attempts.
    Script,
    /// See the bytes as they were sent, so that having no findings means something.
    Inspect,
    /// Have `promtool` check a scrape.
    Lint,
    /// Take outputs and settings of the case's choosing (DTS).
    Configure,
    /// Keep integers above 2^53 exact.
    ExactIntegers,
    /// Keep the sender's timestamps.
    Timestamps,
    /// Keep a family's declared type, and labels whose value is empty.
    Metadata,
}

impl Kind {
    pub const ALL: [Self; 5] = [
        Self::Netflow,
        Self::Otlp,
        Self::Prometheus,
        Self::RemoteWrite,
        Self::Dts,
    ];

    pub(crate) fn table(self) -> &'static str {
        match self {
            Self::Netflow => "[receivers.netflow]",
            Self::Otlp => "[receivers.otlp]",
            Self::Prometheus | Self::RemoteWrite => "[receivers.prometheus]",
            Self::Dts => "[receivers.dts]",
        }
    }

    fn abilities(self, mode: Mode) -> &'static [Ability] {
        use Ability::*;
        match (self, mode) {
            (Self::Netflow, Mode::Embedded | Mode::Container) => {
                &[Receive, Stop, Pause, Inspect, ExactIntegers, Timestamps]
            }
            (Self::Otlp, Mode::Embedded) => &[
                Receive,
                Stop,
                Pause,
                Script,
                Inspect,
                ExactIntegers,
                Timestamps,
                Metadata,
            ],
            (Self::Otlp, Mode::Container) => {
                &[Receive, Stop, Pause, ExactIntegers, Timestamps, Metadata]
            }
            (Self::Prometheus, Mode::Embedded) => &[
                Receive,
                Stop,
                Pause,
                Inspect,
                ExactIntegers,
                Timestamps,
                Metadata,
            ],
            (Self::Prometheus, Mode::Container) => &[Receive, Stop, Pause, Inspect, Lint],
            (Self::Prometheus, Mode::Service) => &[Receive, Inspect],
            (Self::RemoteWrite, Mode::Embedded | Mode::Container | Mode::Service) => {
                &[Receive, Stop, Pause, Script, Inspect, Timestamps]
            }
            (Self::Dts, Mode::Embedded | Mode::Container) => &[
                Receive,
                Stop,
                Pause,
                Inspect,
                Configure,
                ExactIntegers,
                Timestamps,
                Metadata,
            ],
            (Self::Dts, Mode::Service | Mode::Attach) => {
                &[Receive, Inspect, ExactIntegers, Timestamps, Metadata]
            }
            _ => &[],
        }
    }
}

impl Settings {
    pub fn mode(&self, kind: Kind) -> Mode {
        match kind {
            Kind::Netflow => self.netflow.mode,
            Kind::Otlp => self.otlp.mode,
            Kind::Prometheus | Kind::RemoteWrite => self.prometheus.mode,
            Kind::Dts if self.dts.mode == Mode::Service => Mode::Attach,
            Kind::Dts => self.dts.mode,
        }
    }

    /// Switches every receiver to its container.
    pub fn use_containers(&mut self) {
        self.netflow.mode = Mode::Container;
        self.otlp.mode = Mode::Container;
        self.prometheus.mode = Mode::Container;
        self.dts.mode = Mode::Container;
    }

    pub fn uses_containers(&self) -> bool {
        Kind::ALL
            .iter()
            .any(|&kind| self.mode(kind) == Mode::Container)
    }

    /// Refuses a table that no run could use. It touches neither Docker nor the network.
    pub fn validate(&self) -> Result<()> {
        let invalid = |kind: Kind, cause: String, remedy: &str| {
            Err(Error::new(
                ErrorKind::Settings,
                format!("{}: {cause}", kind.table()),
                remedy,
            ))
        };
        for kind in Kind::ALL {
            let mode = self.mode(kind);
            if kind.abilities(mode).is_empty() {
                let remedy = match kind {
                    Kind::Prometheus => "use \"embedded\", \"container\" or \"service\"",
                    _ => "use \"embedded\" or \"container\", which can be read back",
                };
                return invalid(
                    kind,
                    format!("this receiver has no mode \"{mode}\""),
                    remedy,
                );
            }
            if let Some(image) = self.named_image(kind)
                && crate::containers::split_reference(image).is_none()
            {
                let cause = format!("image {image:?} is not a name with a tag");
                return invalid(kind, cause, "write NAME:TAG or NAME@sha256:DIGEST");
            }
        }
        let prometheus = &self.prometheus;
        for (kind, key, url) in [
            (Kind::Prometheus, "url", &prometheus.url),
            (Kind::Prometheus, "write_url", &prometheus.write_url),
            (Kind::Dts, "url", &self.dts.url),
        ] {
            if let Some(url) = url {
                parse_url(kind, key, url)?;
            }
        }
        if prometheus.mode == Mode::Service
            && (prometheus.url.is_none()
                || prometheus.target.is_none() && prometheus.write_url.is_none())
        {
            let cause = "a service needs a way in and a way out".to_owned();
            return invalid(
                Kind::Prometheus,
                cause,
                "set `url`, and `target` or `write_url`",
            );
        }
        Ok(())
    }

    /// Whether the chosen backend can do something, and if not, why. It starts nothing.
    pub fn supports(&self, kind: Kind, ability: Ability) -> Result<()> {
        let (mode, table) = (self.mode(kind), kind.table());
        let missing_key = match (kind, mode) {
            (Kind::Prometheus, Mode::Service) if self.prometheus.target.is_none() => Some("target"),
            (Kind::RemoteWrite, Mode::Service) if self.prometheus.write_url.is_none() => {
                Some("write_url")
            }
            _ => None,
        };
        if let Some(key) = missing_key {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("the rig declares no {kind} receiver"),
                format!("set `{key}` in {table}"),
            ));
        }
        if kind.abilities(mode).contains(&ability) {
            return Ok(());
        }
        let remedy = [Mode::Embedded, Mode::Container]
            .into_iter()
            .find(|&other| kind.abilities(other).contains(&ability))
            .map_or_else(
                || "no mode of this receiver can".to_owned(),
                |other| format!("set mode = \"{other}\" in {table}"),
            );
        let cause = format!("the {kind} receiver cannot {ability} in mode \"{mode}\"");
        Err(Error::new(ErrorKind::Unsupported, cause, remedy))
    }

    pub(crate) fn named_image(&self, kind: Kind) -> Option<&str> {
        match kind {
            Kind::Netflow => &self.netflow.image,
            Kind::Otlp => &self.otlp.image,
            Kind::Prometheus | Kind::RemoteWrite => &self.prometheus.image,
            Kind::Dts => &self.dts.image,
        }
        .as_deref()
    }

    /// The image for a receiver's container: the rig's, else a local or a pinned upstream one.
    /// DTS has no upstream default, since its tag cannot be derived from DOCA's version.
    pub fn image(&self, kind: Kind) -> Result<String> {
        if let Some(image) = self.named_image(kind) {
            return Ok(image.to_owned());
        }
        let local = match std::env::var_os(IMAGES_VARIABLE) {
            None => false,
            Some(value) if value.is_empty() || value == "upstream" => false,
            Some(value) if value == "local" => true,
            Some(value) => {
                return Err(Error::new(
                    ErrorKind::Settings,
                    format!("{IMAGES_VARIABLE} is {value:?}"),
                    "set it to \"local\" or \"upstream\"",
                ));
            }
        };
        let image = match (kind, local) {
            (Kind::Netflow, _) => "doca-hil/nfdump:local",
            (Kind::Dts, _) => "doca-hil/dts:local",
            (Kind::Otlp, true) => "doca-hil/otelcol:local",
            (Kind::Otlp, false) => "otel/opentelemetry-collector:0.141.0",
            (Kind::Prometheus | Kind::RemoteWrite, true) => "doca-hil/prometheus:local",
            (Kind::Prometheus | Kind::RemoteWrite, false) => "prom/prometheus:v2.53.3",
        };
        Ok(image.to_owned())
    }
}

pub(crate) fn parse_url(kind: Kind, key: &str, text: &str) -> Result<url::Url> {
    let invalid = |why: &str| {
        Error::new(
            ErrorKind::Settings,
            format!("{}: `{key}` {why}", kind.table()),
            "write it like \"http://HOST:PORT\"",
        )
    };
    match url::Url::parse(text) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err(invalid("holds credentials, which are not supported"))
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err(invalid(&format!(
            "is {text:?}, which is not an http or https URL"
        ))),
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Embedded => "embedded",
            Self::Container => "container",
            Self::Service => "service",
            Self::Attach => "attach",
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Netflow => "NetFlow",
            Self::Otlp => "OTLP",
            Self::Prometheus => "Prometheus",
            Self::RemoteWrite => "remote-write",
            Self::Dts => "DTS",
        })
    }
}

impl fmt::Display for Ability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Receive => "be read back",
            Self::Stop => "be stopped",
            Self::Pause => "be paused",
            Self::Script => "give scripted replies",
            Self::Inspect => "see the bytes as they were sent",
            Self::Lint => "run promtool",
            Self::Configure => "be configured",
            Self::ExactIntegers => "keep large integers exact",
            Self::Timestamps => "keep the sender's timestamps",
            Self::Metadata => "keep declared types and empty labels",
        })
    }
}
