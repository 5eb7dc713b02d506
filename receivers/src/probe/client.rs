//! Deadlines, cancellation and the reuse of connections.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use http::{HeaderMap, Method, Request};
use http_body_util::Full;
use tokio::sync::{Semaphore, oneshot, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::connection::Connection;
use super::endpoint::Endpoint;
use super::outcome::{Answer, Fault, MAX_MESSAGE_BYTES, Progress};
use super::tls::Tls;
use super::{
    Acknowledgement, Export, Failure, InputError, Options, SendReport, Transport, grpc,
    http_protobuf, shorten,
};

/// Further exports wait for a turn, under their own deadline.
const MAX_CONCURRENT_EXPORTS: usize = 16;

/// Stops a [`Client`] for good, from any thread.
#[derive(Debug, Clone, Default)]
pub struct CancelHandle(watch::Sender<bool>);

impl CancelHandle {
    /// Ends the running, waiting and future exports as [`Failure::Cancelled`], and closes every connection.
    pub fn cancel(&self) {
        self.0.send_replace(true);
    }

    async fn cancelled(&self) {
        // The channel cannot close while `self` holds a sender.
        let _ = self.0.subscribe().wait_for(|&cancelled| cancelled).await;
    }
}

/// A claim on an unused connection: send it a channel, and the connection comes back unless it was closed.
type Parked = oneshot::Sender<oneshot::Sender<Connection>>;

/// Sends exports to one receiver, on a tokio runtime. It connects when an export needs it to.
pub struct Client {
    options: Options,
    endpoint: Endpoint,
    headers: HeaderMap,
    tls: Option<Tls>,
    turns: Semaphore,
    parked: Mutex<Vec<Parked>>,
    cancel: CancelHandle,
}

impl Client {
    /// Checks the options and reads the certificates, without touching the network.
    pub fn new(options: &Options) -> Result<Self, InputError> {
        options.check_timeouts()?;
        let endpoint = Endpoint::parse(&options.endpoint, options.transport)?;
        Ok(Self {
            headers: options.header_map()?,
            tls: Tls::new(&endpoint, options.transport, &options.tls)?,
            endpoint,
            options: options.clone(),
            turns: Semaphore::new(MAX_CONCURRENT_EXPORTS),
            parked: Mutex::default(),
            cancel: CancelHandle::default(),
        })
    }

    /// Takes the endpoint for the signal's own URL, so that no `/v1/…` is added to its path.
    pub fn with_exact_url(mut self) -> Self {
        self.endpoint.use_as_it_stands();
        self
    }

    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    /// Sends `export` at most once. Dropping the future abandons it and closes its connection.
    pub async fn export(&self, export: &Export) -> SendReport {
        let limit = self.options.export_timeout;
        let deadline = Instant::now() + limit;
        let mut progress = Progress::default();
        let answer = tokio::select! {
            biased;
            () = self.cancel.cancelled() => {
                Err(Failure::Cancelled.because("the export was cancelled before an answer came"))
            }
            ended = timeout_at(deadline, self.deliver(export, deadline, &mut progress)) => {
                ended.unwrap_or_else(|_| {
                    let cause = format!("no answer within the export deadline of {limit:?}");
                    Err(Failure::ExportDeadline.because(cause))
                })
            }
        };
        self.outcome(export, answer.unwrap_or_else(Answer::from), progress)
    }

    async fn deliver(
        &self,
        export: &Export,
        deadline: Instant,
        progress: &mut Progress,
    ) -> Result<Answer, Fault> {
        let _turn = self.turns.acquire().await;
        let mut connection = match self.unpark().await {
            Some(connection) => connection,
            None => self.connect(progress).await?,
        };
        let request = self.request(export, deadline);
        let reply = connection
            .exchange(request, self.options.idle_timeout, progress)
            .await
            .map_err(|fault| match fault.failure {
                // A gRPC receiver knows our deadline, and may reset the call just as it passes.
                Failure::ConnectionLost if Instant::now() >= deadline => {
                    Failure::ExportDeadline.because(fault.cause)
                }
                _ => fault,
            })?;
        self.park(connection);
        match self.options.transport {
            Transport::Grpc => grpc::judge(export, &reply),
            Transport::Http => http_protobuf::judge(export, &reply),
        }
    }

    async fn connect(&self, progress: &mut Progress) -> Result<Connection, Fault> {
        let limit = self.options.connect_timeout;
        let transport = self.options.transport;
        let opening = Connection::open(&self.endpoint, transport, self.tls.as_ref(), progress);
        timeout(limit, opening).await.map_err(|_| {
            Failure::ConnectDeadline.because(format!(
                "no connection within the connect deadline of {limit:?}"
            ))
        })?
    }

    fn request(&self, export: &Export, deadline: Instant) -> Request<Full<Bytes>> {
        let is_gzip = self.options.gzip;
        let message = if is_gzip {
            gzip(export.protobuf())
        } else {
            export.protobuf().clone()
        };
        let mut headers = self.headers.clone();
        let body = match self.options.transport {
            Transport::Grpc => {
                grpc::add_headers(&mut headers, deadline - Instant::now(), is_gzip);
                grpc::frame(&message, is_gzip)
            }
            Transport::Http => {
                http_protobuf::add_headers(&mut headers, self.endpoint.authority.clone(), is_gzip);
                message
            }
        };
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.endpoint.target(export.signal());
        *request.headers_mut() = headers;
        request
    }

    /// Keeps a connection until it is claimed, it idles out, or the client is cancelled or dropped.
    fn park(&self, connection: Connection) {
        let (parked, claim): (Parked, _) = oneshot::channel();
        let (cancel, idle_timeout) = (self.cancel.clone(), self.options.idle_timeout);
        tokio::spawn(async move {
            tokio::select! {
                claim = claim => drop(claim.map(|claimant| claimant.send(connection))),
                () = sleep(idle_timeout) => {}
                () = cancel.cancelled() => {}
            }
        });
        self.parked().push(parked);
    }

    async fn unpark(&self) -> Option<Connection> {
        loop {
            let parked = self.parked().pop()?;
            let (claimant, handed_over) = oneshot::channel();
            if parked.send(claimant).is_ok()
                && let Ok(mut connection) = handed_over.await
                && connection.is_usable().await
            {
                return Some(connection);
            }
        }
    }

    fn parked(&self) -> MutexGuard<'_, Vec<Parked>> {
        self.parked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn outcome(
        &self,
        export: &Export,
        answer: Answer,
        progress: Progress,
    ) -> SendReport {
        let transport = self.options.transport;
        let grpc_code = answer.grpc_code.or(answer.failure.map(Failure::grpc_code));
        SendReport {
            result: answer.result,
            rejected: match answer.result {
                Acknowledgement::Rejected => export.items() as u64,
                _ => answer.partly_rejected,
            },
            retryable: answer.retryable,
            retry_after_secs: answer.retry_after_secs,
            http_status: progress
                .http_status
                .filter(|_| transport == Transport::Http),
            grpc_code: grpc_code
                .filter(|_| transport == Transport::Grpc)
                .map(i32::from),
            message: shorten(&answer.message, MAX_MESSAGE_BYTES),
            failure: answer.failure,
            signal: export.signal(),
            transport,
            service_name: export.service_name().to_owned(),
            items: export.items(),
            remote_addr: progress.remote_addr,
            tls_verified: progress.verified_name.is_some(),
            server_name: progress.verified_name,
        }
    }
}

fn gzip(bytes: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let compressed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    compressed.expect("writing to a Vec cannot fail").into()
}
