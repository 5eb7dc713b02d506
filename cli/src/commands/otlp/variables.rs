//! The `OTEL_EXPORTER_OTLP_*` variables, as OpenTelemetry's exporter specification defines them.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use doca_hil_receivers::probe::{Signal, Transport};
use percent_encoding::percent_decode_str;

const PREFIX: &str = "OTEL_EXPORTER_OTLP_";
/// The probe's own limits on an export's deadline.
const TIMEOUTS_MS: (u64, u64) = (1000, 300_000);

pub struct Endpoint {
    pub url: String,
    /// It is a signal's own, so no path is added to it.
    pub is_exact: bool,
}

/// The variables that apply to one signal.
pub struct Variables {
    own_prefix: String,
}

impl Variables {
    pub fn of(signal: Signal) -> Self {
        let name = match signal {
            Signal::Traces => "TRACES",
            Signal::Logs => "LOGS",
            Signal::Metrics => "METRICS",
        };
        Self {
            own_prefix: format!("{PREFIX}{name}_"),
        }
    }

    /// The name of the signal's own variable if that is set, else that of the common one.
    fn name(&self, setting: &str) -> Option<String> {
        let names = [&self.own_prefix, PREFIX].map(|prefix| format!("{prefix}{setting}"));
        let is_set = |name: &String| env::var_os(name).is_some_and(|value| !value.is_empty());
        names.into_iter().find(is_set)
    }

    /// An error never quotes the value, which may be a secret.
    fn read<T>(
        &self,
        setting: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let read = |name: String| {
            let value = env::var(&name).ok().and_then(|text| parse(text.trim()));
            value.with_context(|| format!("{name} must be {expected}; correct or unset it"))
        };
        self.name(setting).map(read).transpose()
    }

    pub fn transport(&self) -> Result<Option<Transport>> {
        self.read("PROTOCOL", "grpc or http/protobuf", |text| {
            text.to_lowercase().parse().ok()
        })
    }

    pub fn endpoint(&self, transport: Transport) -> Result<Option<Endpoint>> {
        let Some(mut url) = self.read("ENDPOINT", "a URL", |text| Some(text.to_owned()))? else {
            return Ok(None);
        };
        if transport == Transport::Grpc && !url.contains("://") {
            let is_insecure = self.read("INSECURE", "true or false", |text| {
                text.to_lowercase().parse().ok()
            })?;
            let scheme = if is_insecure == Some(true) {
                "http"
            } else {
                "https"
            };
            url = format!("{scheme}://{url}");
        }
        let name = self.name("ENDPOINT");
        let is_exact = name.is_some_and(|name| name.starts_with(&self.own_prefix));
        Ok(Some(Endpoint { url, is_exact }))
    }

    pub fn headers(&self) -> Result<Vec<(String, String)>> {
        let header = |pair: &str| {
            let (name, value) = pair.split_once('=')?;
            let value = percent_decode_str(value.trim()).decode_utf8().ok()?;
            Some((name.trim().to_owned(), value.into_owned()))
        };
        let expected = "NAME=VALUE pairs between commas, with any comma of a value written as %2C";
        let headers = self.read("HEADERS", expected, |text| {
            let pairs = text.split(',').filter(|pair| !pair.trim().is_empty());
            pairs.map(header).collect()
        })?;
        Ok(headers.unwrap_or_default())
    }

    pub fn gzip(&self) -> Result<bool> {
        let is_gzip = |text: &str| match text.to_lowercase().as_str() {
            "gzip" => Some(true),
            "none" => Some(false),
            _ => None,
        };
        Ok(self.read("COMPRESSION", "gzip or none", is_gzip)? == Some(true))
    }

    pub fn timeout(&self) -> Result<Option<Duration>> {
        let (shortest, longest) = TIMEOUTS_MS;
        self.read("TIMEOUT", "a whole number of milliseconds", |text| {
            Some(Duration::from_millis(match text.parse::<u64>().ok()? {
                // To the specification, zero means no limit.
                0 => longest,
                asked => asked.clamp(shortest, longest),
            }))
        })
    }

    pub fn file(&self, setting: &str) -> Option<PathBuf> {
        env::var_os(self.name(setting)?).map(PathBuf::from)
    }
}
