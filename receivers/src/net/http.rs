//! Serving HTTP/1 and HTTP/2, and reading bodies under a limit.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tonic::body::Body;

use crate::error::chain;
use crate::findings::Findings;
use crate::{Finding, FindingKind};

/// The largest request or scrape, before and after inflation.
pub(crate) const BODY_LIMIT: usize = 64 << 20;

pub(crate) type Request = http::Request<Incoming>;
pub(crate) type Response = http::Response<Body>;

/// Spawns the accept loop on the current runtime.
pub(crate) fn serve<Answer: Future<Output = Response> + Send + 'static>(
    listener: std::net::TcpListener,
    findings: Findings,
    handle: impl Fn(Request) -> Answer + Clone + Send + 'static,
) -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::from_std(listener)?;
    tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of descriptors, most likely: let some connections close.
                tokio::time::sleep(Duration::from_millis(10)).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let (handle, findings) = (handle.clone(), findings.clone());
            let service = service_fn(move |request| {
                let answer = handle(request);
                async { Ok::<_, Infallible>(answer.await) }
            });
            tokio::spawn(async move {
                let server = auto::Builder::new(TokioExecutor::new());
                // A sender may hang up whenever it likes; only bytes that are not HTTP are a finding.
                if let Err(error) = server.serve_connection(TokioIo::new(stream), service).await
                    && error.downcast_ref().is_some_and(hyper::Error::is_parse)
                {
                    findings.add(
                        FindingKind::Malformed.because(format!("a request is not HTTP: {error}")),
                    );
                }
            });
        }
    });
    Ok(())
}

pub(crate) async fn read_body(body: Incoming) -> Result<Bytes, Finding> {
    match Limited::new(body, BODY_LIMIT).collect().await {
        Ok(whole) => Ok(whole.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(error) => {
            Err(FindingKind::Truncated.because(format!("a body ended early: {}", chain(&*error))))
        }
    }
}

pub(crate) fn too_large() -> Finding {
    FindingKind::Oversized.because(format!("a body is larger than {} MiB", BODY_LIMIT >> 20))
}

/// A header's value in lower case, or the empty string.
pub(crate) fn header(headers: &HeaderMap, name: HeaderName) -> String {
    let value = headers.get(name).map_or(&[][..], HeaderValue::as_bytes);
    String::from_utf8_lossy(value).trim().to_ascii_lowercase()
}

pub(crate) fn response(
    status: StatusCode,
    content_type: &'static str,
    body: impl Into<Bytes>,
) -> Response {
    let mut response = Response::new(Body::new(Full::new(body.into())));
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub(crate) fn with_retry_after(mut response: Response, delay: Option<Duration>) -> Response {
    if let Some(delay) = delay {
        let seconds = delay.as_secs_f64().ceil() as u64;
        response.headers_mut().insert(RETRY_AFTER, seconds.into());
    }
    response
}

/// Records a finding, and tells the sender.
pub(crate) fn refuse(findings: &Findings, finding: Finding) -> Response {
    let status = match finding.kind {
        FindingKind::Malformed | FindingKind::Truncated => StatusCode::BAD_REQUEST,
        FindingKind::Oversized => StatusCode::PAYLOAD_TOO_LARGE,
        FindingKind::Unreadable => StatusCode::UNSUPPORTED_MEDIA_TYPE,
    };
    let response = response(status, "text/plain", finding.detail.clone());
    findings.add(finding);
    response
}
