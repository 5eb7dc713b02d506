//! One connection to the receiver, which carries one export at a time.

use std::error::Error;
use std::io;
use std::net::{Shutdown, SocketAddr};
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use socket2::{SockRef, Socket};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::endpoint::Endpoint;
use super::outcome::{Fault, Progress};
use super::reply::{self, MAX_RESPONSE_BYTES, Reply};
use super::tls::{self, LateError, Tls};
use super::{Failure, Transport, grpc};

pub struct Connection {
    sender: Sender,
    remote_addr: SocketAddr,
    verified_name: Option<String>,
    late_tls_error: LateError,
    _closer: Closer,
}

impl Connection {
    pub async fn open(
        endpoint: &Endpoint,
        transport: Transport,
        tls: Option<&Tls>,
        progress: &mut Progress,
    ) -> Result<Self, Fault> {
        let (tcp, remote_addr, closer) = dial(endpoint).await.map_err(|error| {
            let Endpoint { host, port, .. } = endpoint;
            Failure::Connect.because(format!(
                "cannot connect to {host} port {port}: {error}; check that the receiver runs there"
            ))
        })?;
        progress.remote_addr = Some(remote_addr);
        let late_tls_error = LateError::default();
        let sender = match tls {
            None => Sender::start(tcp, transport).await,
            Some(tls) => {
                let stream = tls.handshake(tcp, late_tls_error.clone()).await?;
                progress.verified_name = Some(tls.server_name());
                Sender::start(stream, transport).await
            }
        };
        Ok(Self {
            sender: sender.map_err(|error| broken(&error, &late_tls_error))?,
            remote_addr,
            verified_name: progress.verified_name.clone(),
            late_tls_error,
            _closer: closer,
        })
    }

    /// False if the receiver has closed the connection since its last export.
    pub async fn is_usable(&mut self) -> bool {
        match &mut self.sender {
            Sender::Http(sender) => sender.ready().await.is_ok(),
            Sender::Grpc(sender) => sender.ready().await.is_ok(),
        }
    }

    /// Sends `request` once and reads the whole response.
    pub async fn exchange(
        &mut self,
        request: Request<Full<Bytes>>,
        idle_timeout: Duration,
        progress: &mut Progress,
    ) -> Result<Reply, Fault> {
        progress.remote_addr = Some(self.remote_addr);
        progress.verified_name = self.verified_name.clone();
        let limit = match self.sender {
            Sender::Http(_) => MAX_RESPONSE_BYTES,
            Sender::Grpc(_) => MAX_RESPONSE_BYTES + grpc::PREFIX_BYTES,
        };
        let lost = |error| broken(&error, &self.late_tls_error);

        let response = unless_idle(idle_timeout, self.sender.send(request)).await?;
        let (head, mut incoming) = response.map_err(lost)?.into_parts();
        progress.http_status = Some(head.status.as_u16());

        let (mut body, mut trailers) = (BytesMut::new(), HeaderMap::new());
        while let Some(frame) = unless_idle(idle_timeout, incoming.frame()).await? {
            match frame.map_err(lost)?.into_data() {
                Ok(data) if body.len() + data.len() > limit => {
                    return Err(reply::too_large("on the wire"));
                }
                Ok(data) => body.extend_from_slice(&data),
                Err(frame) => trailers = frame.into_trailers().unwrap_or_default(),
            }
        }
        Ok(Reply {
            status: head.status,
            headers: head.headers,
            body: body.freeze(),
            trailers,
        })
    }
}

enum Sender {
    Http(http1::SendRequest<Full<Bytes>>),
    Grpc(http2::SendRequest<Full<Bytes>>),
}

impl Sender {
    async fn start(
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        transport: Transport,
    ) -> hyper::Result<Self> {
        let io = TokioIo::new(stream);
        Ok(match transport {
            Transport::Http => {
                let (sender, driver) = http1::handshake(io).await?;
                tokio::spawn(driver);
                Self::Http(sender)
            }
            Transport::Grpc => {
                let (sender, driver) = http2::handshake(TokioExecutor::new(), io).await?;
                tokio::spawn(driver);
                Self::Grpc(sender)
            }
        })
    }

    async fn send(&mut self, request: Request<Full<Bytes>>) -> hyper::Result<Response<Incoming>> {
        match self {
            Self::Http(sender) => sender.send_request(request).await,
            Self::Grpc(sender) => sender.send_request(request).await,
        }
    }
}

/// Shuts the socket when dropped. hyper's tasks own the stream, and would keep sending an abandoned export.
struct Closer(Socket);

impl Drop for Closer {
    fn drop(&mut self) {
        // This fails only if the connection is already gone.
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

async fn dial(endpoint: &Endpoint) -> io::Result<(TcpStream, SocketAddr, Closer)> {
    let tcp = TcpStream::connect((endpoint.host.as_str(), endpoint.port)).await?;
    tcp.set_nodelay(true)?;
    let remote_addr = tcp.peer_addr()?;
    let closer = Closer(SockRef::from(&tcp).try_clone()?);
    Ok((tcp, remote_addr, closer))
}

async fn unless_idle<T>(limit: Duration, wait: impl Future<Output = T>) -> Result<T, Fault> {
    tokio::time::timeout(limit, wait).await.map_err(|_| {
        Failure::IdleDeadline.because(format!(
            "the receiver was silent for the idle deadline of {limit:?}"
        ))
    })
}

fn broken(error: &hyper::Error, late_tls_error: &LateError) -> Fault {
    const REMEDY: &str =
        "check the receiver's log, and that the scheme and transport suit this port";
    if let Some(error) = late_tls_error.get() {
        return tls::explain(error);
    }
    let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
    let causes = causes
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(": ");
    if error.is_parse() {
        Failure::BadResponse.because(format!("the response is not HTTP/1.1 ({causes}); {REMEDY}"))
    } else {
        Failure::ConnectionLost.because(format!(
            "the connection ended before a full response ({causes}); {REMEDY}"
        ))
    }
}
