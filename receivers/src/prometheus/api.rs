//! Reading back from a real Prometheus, through its query API.

use std::fmt;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::{Labels, Sample, Value};
use crate::net::client;
use crate::runtime::block_on;
use crate::settings::parse_url;
use crate::{Error, ErrorKind, Kind, Result, Settings};

#[derive(Clone)]
pub(crate) struct Api(pub Url);

#[derive(Deserialize)]
struct Envelope<T> {
    data: T,
}

#[derive(Deserialize)]
struct BuildInfo {
    version: String,
}

#[derive(Deserialize)]
struct Found {
    result: Vec<Series>,
}

/// An instant query fills `value`, and a range fills `values`. Times are in seconds.
#[derive(Deserialize)]
struct Series {
    metric: Labels,
    value: Option<(f64, String)>,
    #[serde(default)]
    values: Vec<(f64, String)>,
}

impl Api {
    pub(crate) fn of_service(settings: &Settings) -> Result<Self> {
        let url = settings.prometheus.url.as_deref().unwrap_or_default();
        parse_url(Kind::Prometheus, "url", url).map(Self)
    }

    pub(crate) fn version(&self) -> Result<String> {
        self.get("status/buildinfo", &[])
            .map(|info: BuildInfo| info.version)
    }

    /// The latest sample of each series that has all these labels, without its time.
    pub(super) fn latest(&self, matchers: &str) -> Result<Vec<Sample>> {
        self.query(&[("query", &format!("{{{matchers}}}"))])
    }

    /// The stored samples of one metric between two times, inclusive.
    pub(super) fn stored(&self, name: &str, first_ms: i64, last_ms: i64) -> Result<Vec<Sample>> {
        let span = last_ms.abs_diff(first_ms).saturating_add(2);
        let query = format!("{{{}}}[{span}ms]", matcher("__name__", name));
        let end = format!("{:.3}", (last_ms as f64 + 1.0) / 1e3);
        self.query(&[("query", &query), ("time", &end)])
    }

    fn query(&self, parameters: &[(&str, &str)]) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        for mut series in self.get::<Found>("query", parameters)?.result {
            let name = series.metric.remove("__name__").unwrap_or_default();
            let stored = series
                .values
                .into_iter()
                .map(|(time, text)| (Some((time * 1e3).round() as i64), text));
            for (timestamp_ms, text) in stored.chain(series.value.map(|(_, text)| (None, text))) {
                let value = text
                    .parse()
                    .map_err(|_| self.unreadable(format!("{text:?} is not a number")))?;
                samples.push(Sample {
                    name: name.clone(),
                    labels: series.metric.clone(),
                    value: Value::Float(value),
                    timestamp_ms,
                    declared_type: None,
                });
            }
        }
        Ok(samples)
    }

    fn get<T: DeserializeOwned>(&self, path: &str, parameters: &[(&str, &str)]) -> Result<T> {
        let mut url = self.0.clone();
        url.set_path(&format!(
            "{}/api/v1/{path}",
            self.0.path().trim_end_matches('/')
        ));
        url.query_pairs_mut().extend_pairs(parameters);
        let answer =
            block_on(client::request(&url, &[], None))?.map_err(|why| self.unreadable(why))?;
        match serde_json::from_slice::<Envelope<T>>(&answer.body) {
            Ok(envelope) if answer.status.is_success() => Ok(envelope.data),
            _ => Err(self.unreadable(format!("it answered {answer}"))),
        }
    }

    fn unreadable(&self, why: impl fmt::Display) -> Error {
        Error::new(
            ErrorKind::Broken,
            format!("cannot query Prometheus at {self}: {why}"),
            "check that it runs, and that [receivers.prometheus] names it",
        )
    }
}

/// `label="value"`. PromQL reads every escape that JSON writes.
pub(super) fn matcher(label: &str, value: &str) -> String {
    format!("{label}={}", serde_json::Value::from(value))
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
