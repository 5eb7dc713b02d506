//! One HTTP request on one connection: no proxy, no redirect, no retry.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, HOST};
use http::{Method, StatusCode};
use http_body_util::Full;
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use url::{Position, Url};

use super::http::{header, read_body};
use crate::error::chain;
use crate::{Finding, FindingKind};

const DEADLINE: Duration = Duration::from_secs(10);

pub(crate) struct Answer {
    pub status: StatusCode,
    pub content_type: String,
    pub body: Bytes,
}

pub(crate) enum Failure {
    NoAnswer(String),
    BadAnswer(Finding),
}

/// A GET, or with a body a POST.
pub(crate) async fn request(
    url: &Url,
    headers: &[(&str, &str)],
    body: Option<Bytes>,
) -> Result<Answer, Failure> {
    let mut request = http::Request::builder()
        .method(if body.is_some() {
            Method::POST
        } else {
            Method::GET
        })
        .uri(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort]);
    for &(name, value) in headers {
        request = request.header(name, value);
    }
    let request = request
        .body(Full::new(body.unwrap_or_default()))
        .map_err(no_answer)?;
    let attempt = async {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let port = url.port_or_known_default().unwrap_or_default();
        let stream = TcpStream::connect((host, port)).await.map_err(no_answer)?;
        if url.scheme() == "https" {
            let name = ServerName::try_from(host.to_owned()).map_err(no_answer)?;
            exchange(
                tls().connect(name, stream).await.map_err(no_answer)?,
                request,
            )
            .await
        } else {
            exchange(stream, request).await
        }
    };
    let timed_out = || Failure::NoAnswer(format!("no whole answer in {DEADLINE:?}"));
    tokio::time::timeout(DEADLINE, attempt)
        .await
        .map_err(|_| timed_out())?
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    request: http::Request<Full<Bytes>>,
) -> Result<Answer, Failure> {
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream));
    let (mut sender, connection) = handshake.await.map_err(no_answer)?;
    // Only the runtime's threads may write, since they block SIGPIPE. The connection's own errors
    // reach the answer, and dropping the set ends it.
    let mut driver = tokio::task::JoinSet::new();
    driver.spawn(connection);
    let response = sender.send_request(request).await.map_err(|error| {
        if error.is_parse() {
            Failure::BadAnswer(
                FindingKind::Malformed.because(format!("an answer is not HTTP: {error}")),
            )
        } else {
            no_answer(error)
        }
    })?;
    Ok(Answer {
        status: response.status(),
        content_type: header(response.headers(), CONTENT_TYPE),
        body: read_body(response.into_body())
            .await
            .map_err(Failure::BadAnswer)?,
    })
}

#[expect(deprecated, reason = "ring is the one provider that we build")]
fn tls() -> tokio_rustls::TlsConnector {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = rustls::ClientConfig::builder()
        .with_root_certificates(roots)
        .with_no_client_auth();
    Arc::new(config).into()
}

fn no_answer(error: impl std::error::Error + 'static) -> Failure {
    Failure::NoAnswer(chain(&error))
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(200)]);
        write!(f, "{} {:?}", self.status, start.trim())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAnswer(why) => f.write_str(why),
            Self::BadAnswer(finding) => finding.fmt(f),
        }
    }
}
