//! The receiver's URL, and the request target of each signal.

use http::{HeaderValue, Uri};
use url::{Host, Position, Url};

use super::{InputError, Signal, Transport, shorten};

pub struct Endpoint {
    /// A name or an address; IPv6 without its brackets.
    pub host: String,
    pub port: u16,
    pub secure: bool,
    pub authority: HeaderValue,
    traces: Uri,
    logs: Uri,
    metrics: Uri,
    /// The target that the URL names as it stands. gRPC has none.
    exact: Option<Uri>,
}

impl Endpoint {
    pub fn parse(text: &str, transport: Transport) -> Result<Self, InputError> {
        let url = Url::parse(text)
            .map_err(|error| error.to_string())
            .and_then(|url| match url.scheme() {
                "http" | "https" => Ok(url),
                _ => Err("unknown scheme".to_owned()),
            })
            .map_err(|cause| {
                wrong(format!(
                    "{:?} is not a usable URL ({cause}); write https://HOST:PORT, \
                     or http://HOST:PORT for cleartext",
                    shorten(text, 200)
                ))
            })?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(wrong(
                "holds a user name or password; pass an authorization header instead",
            ));
        }
        if transport == Transport::Grpc && &url[Position::BeforePath..] != "/" {
            return Err(wrong(
                "has a path, which gRPC does not use; remove it, or use the http transport",
            ));
        }
        let (Some(host), Some(port @ 1..)) = (url.host(), url.port_or_known_default()) else {
            return Err(wrong("needs a host, and a port from 1 to 65535"));
        };
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        Ok(Self {
            host: match host {
                Host::Ipv6(address) => address.to_string(),
                other => other.to_string(),
            },
            port,
            secure: url.scheme() == "https",
            authority: authority.parse().map_err(unusable)?,
            traces: target(&url, transport, Signal::Traces)?,
            logs: target(&url, transport, Signal::Logs)?,
            metrics: target(&url, transport, Signal::Metrics)?,
            exact: (transport == Transport::Http)
                .then(|| url[Position::BeforePath..Position::AfterQuery].parse())
                .transpose()
                .map_err(unusable)?,
        })
    }

    /// From now on, no signal's path is added to the URL.
    pub fn use_as_it_stands(&mut self) {
        if let Some(exact) = &self.exact {
            [self.traces, self.logs, self.metrics] = [exact; 3].map(Uri::clone);
        }
    }

    pub fn target(&self, signal: Signal) -> Uri {
        match signal {
            Signal::Traces => self.traces.clone(),
            Signal::Logs => self.logs.clone(),
            Signal::Metrics => self.metrics.clone(),
        }
    }
}

fn target(url: &Url, transport: Transport, signal: Signal) -> Result<Uri, InputError> {
    let text = match transport {
        Transport::Grpc => format!("{}{}", &url[..Position::BeforePath], grpc_method(signal)),
        Transport::Http => {
            // People paste a signal's full URL as often as the base.
            let path = url.path().trim_end_matches('/');
            let base = [Signal::Traces, Signal::Logs, Signal::Metrics]
                .into_iter()
                .find_map(|any| path.strip_suffix(http_path(any)))
                .unwrap_or(path);
            let query = &url[Position::AfterPath..Position::AfterQuery];
            format!("{base}{}{query}", http_path(signal))
        }
    };
    text.parse().map_err(unusable)
}

fn http_path(signal: Signal) -> &'static str {
    match signal {
        Signal::Traces => "/v1/traces",
        Signal::Logs => "/v1/logs",
        Signal::Metrics => "/v1/metrics",
    }
}

fn grpc_method(signal: Signal) -> &'static str {
    match signal {
        Signal::Traces => "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
        Signal::Logs => "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
        Signal::Metrics => "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
    }
}

fn wrong(problem: impl Into<String>) -> InputError {
    InputError::new("endpoint", problem)
}

fn unusable(cause: impl std::error::Error) -> InputError {
    wrong(format!("cannot be used in a request: {cause}"))
}
