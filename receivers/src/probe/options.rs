//! Where an export goes, and how.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde::Serialize;

use super::InputError;

/// Headers that frame the request. A user's value would contradict what the probe sends.
const RESERVED_HEADERS: [&str; 11] = [
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "grpc-accept-encoding",
    "grpc-encoding",
    "grpc-timeout",
    "host",
    "te",
    "transfer-encoding",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    Grpc,
    /// Binary protobuf over HTTP/1.1.
    Http,
}

impl FromStr for Transport {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "grpc" => Ok(Self::Grpc),
            "http" | "http/protobuf" => Ok(Self::Http),
            _ => Err("the transports are grpc and http"),
        }
    }
}

/// Settings for an `https://` endpoint. Verification cannot be turned off.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TlsOptions {
    /// PEM certificates to trust beside the system's.
    pub ca_cert: Option<PathBuf>,
    /// The name that the receiver's certificate must bear, if not the endpoint's host.
    pub server_name: Option<String>,
    /// A PEM chain to present to the receiver, leaf first.
    pub client_cert: Option<PathBuf>,
    /// The PEM key of `client_cert`.
    pub client_key: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Options {
    /// An `https://` URL, or an `http://` one for cleartext.
    pub endpoint: String,
    pub transport: Transport,
    /// Compress requests. A compressed response is understood either way.
    pub gzip: bool,
    pub tls: TlsOptions,
    /// Extra request headers, such as `authorization`.
    pub headers: Vec<(String, String)>,
    /// For the name lookup, TCP and TLS together: 1 to 60 s.
    pub connect_timeout: Duration,
    /// For a whole export, from the wait for its turn to the end of the response: 1 to 300 s.
    pub export_timeout: Duration,
    /// A connection on which the receiver is silent for this long is closed: 1 to 3600 s.
    pub idle_timeout: Duration,
}

impl Options {
    pub const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
    pub const DEFAULT_EXPORT_TIMEOUT: Duration = Duration::from_secs(30);
    pub const DEFAULT_IDLE_TIMEOUT: Duration = Duration::from_secs(120);

    pub fn new(endpoint: impl Into<String>, transport: Transport) -> Self {
        Self {
            endpoint: endpoint.into(),
            transport,
            gzip: false,
            tls: TlsOptions::default(),
            headers: Vec::new(),
            connect_timeout: Self::DEFAULT_CONNECT_TIMEOUT,
            export_timeout: Self::DEFAULT_EXPORT_TIMEOUT,
            idle_timeout: Self::DEFAULT_IDLE_TIMEOUT,
        }
    }

    pub(super) fn check_timeouts(&self) -> Result<(), InputError> {
        for (name, timeout, most) in [
            ("connect timeout", self.connect_timeout, 60),
            ("export timeout", self.export_timeout, 300),
            ("idle timeout", self.idle_timeout, 3600),
        ] {
            if !(Duration::from_secs(1)..=Duration::from_secs(most)).contains(&timeout) {
                let problem = format!("is {timeout:?}; the limit is 1 to {most} seconds");
                return Err(InputError::new(name, problem));
            }
        }
        Ok(())
    }

    /// The headers that every request carries, whatever its transport.
    pub(super) fn header_map(&self) -> Result<HeaderMap, InputError> {
        const AGENT: &str = concat!("doca-hil/", env!("CARGO_PKG_VERSION"));
        let mut map = HeaderMap::new();
        for (name, value) in &self.headers {
            let wrong = |problem| InputError::new(format!("header {name:?}"), problem);
            let key = HeaderName::from_str(name).map_err(|_| wrong("is not a header name"))?;
            if RESERVED_HEADERS.contains(&key.as_str()) {
                return Err(wrong("is set by the probe; remove it"));
            }
            let value = HeaderValue::from_str(value)
                .map_err(|_| wrong("has a control character in its value"))?;
            map.try_append(key, value)
                .map_err(|_| wrong("is one header too many"))?;
        }
        map.entry(http::header::USER_AGENT)
            .or_insert(HeaderValue::from_static(AGENT));
        Ok(map)
    }
}
