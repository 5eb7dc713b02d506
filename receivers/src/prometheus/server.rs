//! The real Prometheus, in a container.

use std::net::SocketAddr;
use std::time::Duration;

use serde_json::json;

use super::{Api, CONTROL};
use crate::Result;
use crate::containers::{Container, Spec};
use crate::net::Port;

pub(super) const SCRAPE_INTERVAL: Duration = Duration::from_secs(1);
pub(super) const JOB: &str = "doca-hil";
const CONFIG: &str = "/doca-hil-prometheus.yml";

/// What `promtool check metrics` says of a scrape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lint {
    Clean,
    /// It parses, but breaks conventions such as having help text.
    Advice(String),
    Unparsable(String),
}

pub(super) struct Prometheus {
    pub container: Container,
    pub api: Api,
    pub port: Port,
}

impl Prometheus {
    pub(super) fn start(image: String, targets: &[SocketAddr]) -> Result<Self> {
        let port = Port::reserve()?;
        let interval = format!("{}s", SCRAPE_INTERVAL.as_secs());
        // JSON is YAML. With the sender's times, a new value under an old time would be dropped.
        let config = json!({ "scrape_configs": [{
            "job_name": JOB,
            "scrape_interval": interval,
            "scrape_timeout": interval,
            "honor_labels": true,
            "honor_timestamps": false,
            "static_configs": [{ "targets": targets }],
        }] });
        let container = Container::start(Spec {
            image,
            args: vec![
                format!("--config.file={CONFIG}"),
                format!("--web.listen-address={}", port.address),
                "--web.enable-remote-write-receiver".into(),
                // Otherwise the first scrape comes after five seconds.
                "--scrape.discovery-reload-interval=100ms".into(),
            ],
            files: vec![(CONFIG, config.to_string())],
            ..Spec::default()
        })?;
        let api = Api(port.url("/"));
        container.wait_until(|| {
            Ok(api
                .latest(&super::api::matcher("__name__", CONTROL))
                .is_ok())
        })?;
        Ok(Self {
            container,
            api,
            port,
        })
    }

    pub(super) fn lint(&self, text: &[u8]) -> Result<Lint> {
        let output = self
            .container
            .run(&["promtool", "check", "metrics"], text)?;
        let said = format!("{}{}", output.stdout, output.stderr)
            .trim()
            .to_owned();
        match output.code {
            0 => Ok(Lint::Clean),
            1 => Ok(Lint::Unparsable(said)),
            3 => Ok(Lint::Advice(said)),
            code => Err(self
                .container
                .broken(&format!("cannot run promtool (status {code}: {said:.300})"))),
        }
    }
}
