//! A server that answers with exactly the bytes that a test gives it, legal or not.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, Request, Response};
use http_body_util::{BodyExt, Either, Empty, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;
use tokio_stream::StreamExt;
use tower::BoxError;

use crate::probe::{Client, Export, Options, SendReport, Transport};

/// Long enough for a loaded machine. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    #[default]
    Prompt,
    /// No response until [`Server::release`].
    Held,
    /// The body never ends.
    Stalled,
    /// The request is read, and then dropped.
    HangUp,
}

#[derive(Clone, Default)]
pub struct Script {
    status: u16,
    headers: HeaderMap,
    body: Bytes,
    trailers: HeaderMap,
    manner: Manner,
}

impl Script {
    pub fn http(status: u16) -> Self {
        Self {
            status,
            ..Self::default()
        }
    }

    pub fn protobuf(status: u16, body: impl Into<Bytes>) -> Self {
        Self::http(status)
            .header("content-type", "application/x-protobuf")
            .body(body)
    }

    /// A gRPC response that is only headers.
    pub fn grpc_status(code: i32) -> Self {
        Self::http(200)
            .header("content-type", "application/grpc")
            .header("grpc-status", &code.to_string())
    }

    /// A successful gRPC call with this raw body.
    pub fn grpc_body(body: impl Into<Bytes>) -> Self {
        Self::http(200)
            .header("content-type", "application/grpc")
            .body(body)
            .trailer("grpc-status", "0")
    }

    pub fn success(transport: Transport, message: &[u8]) -> Self {
        match transport {
            Transport::Http => Self::protobuf(200, message.to_vec()),
            Transport::Grpc => Self::grpc_body(framed(0, message)),
        }
    }

    pub fn gzipped_success(transport: Transport, message: &[u8]) -> Self {
        let message = gzip(message);
        match transport {
            Transport::Http => Self::protobuf(200, message).header("content-encoding", "gzip"),
            Transport::Grpc => Self::grpc_body(framed(1, &message)).header("grpc-encoding", "gzip"),
        }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.parse().unwrap());
        self
    }

    pub fn trailer(mut self, name: &'static str, value: &str) -> Self {
        self.trailers
            .insert(HeaderName::from_static(name), value.parse().unwrap());
        self
    }

    pub fn body(self, body: impl Into<Bytes>) -> Self {
        Self {
            body: body.into(),
            ..self
        }
    }

    pub fn manner(self, manner: Manner) -> Self {
        Self { manner, ..self }
    }
}

#[derive(Default)]
pub struct Seen {
    pub requests: Vec<Request<Bytes>>,
    pub opened: usize,
    pub closed: usize,
    released: bool,
}

pub struct Server {
    pub address: SocketAddr,
    pub options: Options,
    seen: watch::Sender<Seen>,
}

impl Server {
    pub async fn start(transport: Transport, script: Script) -> Self {
        Self::start_with(transport, script, None).await
    }

    pub async fn start_with(
        transport: Transport,
        script: Script,
        tls: Option<TlsAcceptor>,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let seen = watch::Sender::default();
        let responder = Arc::new(Responder {
            transport,
            script,
            seen: seen.clone(),
        });
        tokio::spawn(async move {
            while let Ok((tcp, _)) = listener.accept().await {
                let (responder, tls) = (responder.clone(), tls.clone());
                responder.seen.send_modify(|seen| seen.opened += 1);
                tokio::spawn(async move {
                    match tls {
                        None => responder.serve(tcp).await,
                        Some(tls) => {
                            if let Ok(stream) = tls.accept(tcp).await {
                                responder.serve(stream).await;
                            }
                        }
                    }
                    responder.seen.send_modify(|seen| seen.closed += 1);
                });
            }
        });
        let mut options = Options::new(format!("{scheme}://{address}"), transport);
        (options.connect_timeout, options.export_timeout) = (PATIENCE, PATIENCE);
        Self {
            address,
            options,
            seen,
        }
    }

    pub fn client(&self) -> Client {
        Client::new(&self.options).unwrap()
    }

    pub async fn export(&self, export: &Export) -> SendReport {
        self.client().export(export).await
    }

    pub fn seen(&self) -> watch::Ref<'_, Seen> {
        self.seen.borrow()
    }

    pub async fn until(&self, condition: impl FnMut(&Seen) -> bool) {
        let mut changes = self.seen.subscribe();
        let waited = tokio::time::timeout(PATIENCE, changes.wait_for(condition)).await;
        assert!(
            waited.is_ok(),
            "the server never reached the expected state"
        );
    }

    pub fn release(&self) {
        self.seen.send_modify(|seen| seen.released = true);
    }
}

struct Responder {
    transport: Transport,
    script: Script,
    seen: watch::Sender<Seen>,
}

impl Responder {
    async fn serve(self: &Arc<Self>, stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        let service = hyper::service::service_fn(|request| self.clone().respond(request));
        let io = TokioIo::new(stream);
        // Many tests make the client hang up, so a broken connection is no error here.
        let _ = match self.transport {
            Transport::Http => http1::Builder::new().serve_connection(io, service).await,
            Transport::Grpc => {
                http2::Builder::new(TokioExecutor::new())
                    .serve_connection(io, service)
                    .await
            }
        };
    }

    async fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
    ) -> io::Result<Response<impl hyper::body::Body<Data = Bytes, Error = BoxError>>> {
        let (head, body) = request.into_parts();
        let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
        self.seen
            .send_modify(|seen| seen.requests.push(Request::from_parts(head, body)));
        let script = self.script.clone();
        match script.manner {
            Manner::HangUp => return Err(io::Error::other("scripted")),
            Manner::Held => drop(self.seen.subscribe().wait_for(|seen| seen.released).await),
            Manner::Prompt | Manner::Stalled => {}
        }
        let stalls = script.manner == Manner::Stalled;
        let only_headers = script.body.is_empty() && script.trailers.is_empty() && !stalls;
        let frames = [
            (!script.body.is_empty()).then(|| Frame::data(script.body)),
            (!script.trailers.is_empty() && !stalls).then(|| Frame::trailers(script.trailers)),
        ];
        let ending = tokio_stream::pending().take(stalls.into());
        let frames =
            tokio_stream::iter(frames.into_iter().flatten().map(io::Result::Ok)).chain(ending);
        // gRPC wants a lone status to end the stream with its headers, which only a known-empty body does.
        let mut response = Response::new(if only_headers {
            Either::Left(Empty::new())
        } else {
            Either::Right(StreamBody::new(frames))
        });
        *response.status_mut() = script.status.try_into().unwrap();
        *response.headers_mut() = script.headers;
        Ok(response)
    }
}

pub fn framed(flag: u8, message: &[u8]) -> Vec<u8> {
    let length = u32::try_from(message.len()).unwrap().to_be_bytes();
    [&[flag], &length[..], message].concat()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
