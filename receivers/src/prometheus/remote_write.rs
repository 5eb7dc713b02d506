use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use http::StatusCode;
use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use url::Url;

use super::server::Prometheus;
use super::{Api, CONTROL, Labels, Sample, Value, write_request};
use crate::FindingKind::{Malformed, Unreadable};
use crate::findings::Findings;
use crate::inbox::Inbox;
use crate::net::client::{self, Answer};
use crate::net::http::{
    Request, Response, header, read_body, refuse, response, serve, with_retry_after,
};
use crate::net::{Port, Server};
use crate::receiver::{CONTROL_DEADLINE, control_lost, nonce, not_running};
use crate::runtime::{block_on, poll};
use crate::script::{Payload, REFUSAL, Script};
use crate::settings::parse_url;
use crate::{
    Attempt, Encoding, Finding, Inspector, Kind, Mode, Receiver, Reply, Result, Scripted, Settings,
    Streaming,
};

const PATH: &str = "/api/v1/write";

/// Receives Prometheus remote writes. Our listener always has the port. With a real Prometheus
/// it passes on what it accepts, and `take` gives what Prometheus then holds for those samples.
pub struct RemoteWrite {
    settings: Settings,
    listener: Option<Server>,
    port: Port,
    container: Option<Prometheus>,
    store: Option<Api>,
    intake: Intake,
    /// Accepted, and not yet looked up in the store.
    accepted: Vec<Sample>,
    arrived: Vec<Sample>,
}

#[derive(Clone)]
struct Intake {
    inbox: Inbox<Sample>,
    findings: Findings,
    script: Script,
    onward: Option<Url>,
    not_passed_on: Arc<AtomicU64>,
}

impl RemoteWrite {
    pub fn bind(settings: &Settings) -> Result<Self> {
        Ok(Self {
            settings: settings.checked_for(Kind::RemoteWrite)?,
            listener: None,
            port: Port::reserve()?,
            container: None,
            store: None,
            intake: Intake {
                inbox: Inbox::new(),
                findings: Findings::default(),
                script: Script::default(),
                onward: None,
                not_passed_on: Arc::default(),
            },
            accepted: Vec::new(),
            arrived: Vec::new(),
        })
    }

    /// For a program that has chosen a loopback address itself. Any path there takes writes.
    pub fn bind_at(settings: &Settings, address: std::net::SocketAddr) -> Result<Self> {
        Ok(Self {
            port: Port::fixed(address)?,
            ..Self::bind(settings)?
        })
    }

    /// Where the exporter must write.
    pub fn url(&self) -> Url {
        self.port.url(PATH)
    }

    /// The body of a request with these samples.
    pub fn encode(samples: &[Sample]) -> std::io::Result<Vec<u8>> {
        Ok(write_request::encode(samples)?.into())
    }

    fn open_store(&mut self) -> Result<()> {
        match self.settings.prometheus.mode {
            Mode::Embedded => {}
            Mode::Container => {
                let prometheus = Prometheus::start(self.settings.image(Kind::RemoteWrite)?, &[])?;
                self.intake.onward = Some(prometheus.port.url(PATH));
                self.store = Some(prometheus.api.clone());
                self.container = Some(prometheus);
            }
            Mode::Service | Mode::Attach => {
                let url = self
                    .settings
                    .prometheus
                    .write_url
                    .as_deref()
                    .unwrap_or_default();
                let api = Api::of_service(&self.settings)?;
                api.version()?;
                self.intake.onward = Some(parse_url(Kind::RemoteWrite, "write_url", url)?);
                self.store = Some(api);
            }
        }
        Ok(())
    }

    fn collect(&mut self) -> Result<()> {
        self.accepted.extend(self.intake.inbox.take());
        let Some(store) = &self.store else {
            self.arrived.append(&mut self.accepted);
            return Ok(());
        };
        let mut stored = HashMap::new();
        for name in self
            .accepted
            .iter()
            .map(|sample| &sample.name)
            .collect::<BTreeSet<_>>()
        {
            let times = self
                .accepted
                .iter()
                .filter(|sample| sample.name == *name)
                .filter_map(|sample| sample.timestamp_ms);
            if let Some((first, last)) = times.clone().min().zip(times.max()) {
                stored.extend(
                    store
                        .stored(name, first, last)?
                        .into_iter()
                        .map(|sample| (identity(&sample), sample)),
                );
            }
        }
        // A store may be slow to show a sample, so what it lacks is looked up again next time.
        self.accepted.retain(|sample| {
            let found = stored.get(&identity(sample));
            self.arrived.extend(found.cloned());
            found.is_none()
        });
        Ok(())
    }

    fn set_paused(&mut self, paused: bool) -> Result<()> {
        self.listener
            .as_mut()
            .ok_or_else(|| not_running(Kind::RemoteWrite))?
            .set_paused(paused);
        Ok(())
    }
}

/// Prometheus does not store a label that is empty.
fn identity(sample: &Sample) -> (String, Labels, Option<i64>) {
    let mut labels = sample.labels.clone();
    labels.retain(|_, value| !value.is_empty());
    (sample.name.clone(), labels, sample.timestamp_ms)
}

impl Receiver for RemoteWrite {
    type Item = Sample;

    fn kind(&self) -> Kind {
        Kind::RemoteWrite
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn start(&mut self) -> Result<()> {
        if self.store.is_none() {
            self.open_store()?;
        }
        if self.listener.is_none() {
            let (listener, intake) = (self.port.listen()?, self.intake.clone());
            self.listener = Some(Server::start(|| {
                serve(listener, intake.findings.clone(), move |request| {
                    intake.clone().handle(request)
                })
            })?);
        }
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        self.listener = None;
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.set_paused(true)
    }

    fn resume(&mut self) -> Result<()> {
        self.set_paused(false)
    }

    fn take(&mut self) -> Result<Vec<Sample>> {
        self.collect()?;
        self.arrived.retain(|sample| sample.name != CONTROL);
        Ok(std::mem::take(&mut self.arrived))
    }

    fn findings(&self) -> Vec<Finding> {
        self.intake.findings.all()
    }

    fn drops(&self) -> Result<u64> {
        Ok(self.intake.inbox.dropped() + self.intake.not_passed_on.load(Ordering::SeqCst))
    }

    fn control(&mut self) -> Result<()> {
        let lost = |why: String| control_lost(Kind::RemoteWrite, why);
        if self.listener.as_ref().is_none_or(Server::is_paused) {
            return Err(lost("it is stopped or paused".into()));
        }
        if let Some(prometheus) = &self.container {
            prometheus.container.check_running()?;
        }
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let marked = Sample {
            name: CONTROL.into(),
            labels: [("marker".into(), format!("{:016x}", nonce()))].into(),
            value: Value::Float(1.0),
            timestamp_ms: now.as_millis().try_into().ok(),
            declared_type: None,
        };
        let answer = block_on(write(&self.url(), std::slice::from_ref(&marked)))?.map_err(lost)?;
        if !answer.status.is_success() {
            return Err(lost(format!("it answered {answer}")));
        }
        let arrived = poll(CONTROL_DEADLINE, || {
            self.collect()?;
            Ok(self.arrived.contains(&marked).then_some(()))
        })?;
        arrived.ok_or_else(|| lost("the marked sample was accepted and did not come out".into()))
    }
}

impl Streaming for RemoteWrite {
    type Record = Sample;

    fn stream(&mut self, inspect: Inspector<Sample>) {
        self.intake.inbox.divert(Some(inspect));
    }

    fn end_stream(&mut self) {
        self.intake.inbox.divert(None);
    }

    fn processor_time(&self) -> Duration {
        self.listener
            .as_ref()
            .map(Server::processor_time)
            .unwrap_or_default()
    }
}

impl Scripted for RemoteWrite {
    fn script(&mut self, first: &[Reply], then: Reply) -> Result<()> {
        self.intake.script.set(first, then);
        Ok(())
    }

    fn take_attempts(&mut self) -> Result<Vec<Attempt>> {
        Ok(self.intake.script.take_attempts())
    }
}

impl Intake {
    async fn handle(self, request: Request) -> Response {
        self.accept(request)
            .await
            .unwrap_or_else(|finding| refuse(&self.findings, finding))
    }

    async fn accept(&self, request: Request) -> Result<Response, Finding> {
        let content_type = header(request.headers(), CONTENT_TYPE);
        let compression = header(request.headers(), CONTENT_ENCODING);
        let body = read_body(request.into_body()).await?;
        if content_type.contains("io.prometheus.write.v2") {
            return Err(Unreadable.because("remote write 2.0 is not supported"));
        }
        if !content_type.starts_with("application/x-protobuf") || compression != "snappy" {
            let detail =
                format!("remote write: content type {content_type:?}, encoding {compression:?}");
            self.findings.add(Malformed.because(detail));
        }
        let bytes = write_request::inflate(&body)?;
        let payload = Payload {
            bytes,
            encoding: Encoding::HttpProtobuf,
            compressed: true,
        };
        let (mut samples, size) = write_request::decode(&payload.bytes, &self.findings)?;
        let reply = match &samples[..] {
            [only] if only.name == CONTROL => Reply::Accept,
            // The script keeps something of each request, and a stream must keep nothing.
            _ if self.inbox.is_diverted() => Reply::Accept,
            _ => self.script.answer(&payload, samples.len()),
        };
        samples.truncate(reply.keeps(samples.len()));
        let store_refusal = self.keep(samples, size).await;
        Ok(match reply {
            Reply::Accept => {
                store_refusal.unwrap_or_else(|| response(StatusCode::NO_CONTENT, "text/plain", ""))
            }
            Reply::Partial { .. } => response(StatusCode::BAD_REQUEST, "text/plain", REFUSAL),
            Reply::Refuse {
                http, retry_after, ..
            } => with_retry_after(response(http, "text/plain", REFUSAL), retry_after),
            Reply::Withhold => std::future::pending().await,
        })
    }

    /// Gives the answer for the sender if the real Prometheus did not take the samples.
    async fn keep(&self, samples: Vec<Sample>, size: usize) -> Option<Response> {
        if let Some(onward) = self.onward.as_ref().filter(|_| !samples.is_empty()) {
            let refusal = match write(onward, &samples).await {
                Ok(answer) if answer.status.is_success() => None,
                // A sample out of order, say, which the case may have asked for.
                Ok(answer) if answer.status == StatusCode::BAD_REQUEST => {
                    self.findings
                        .add(Unreadable.because(format!("Prometheus answered {answer}")));
                    return Some(response(answer.status, "text/plain", answer.body));
                }
                Ok(answer) => Some(format!("{onward} answered {answer}")),
                Err(why) => Some(format!("{onward}: {why}")),
            };
            if let Some(why) = refusal {
                self.not_passed_on.fetch_add(1, Ordering::SeqCst);
                return Some(response(StatusCode::BAD_GATEWAY, "text/plain", why));
            }
        }
        self.inbox.push(samples, size);
        None
    }
}

async fn write(url: &Url, samples: &[Sample]) -> Result<Answer, String> {
    let body = write_request::encode(samples).map_err(|error| error.to_string())?;
    client::request(url, &write_request::HEADERS, Some(body))
        .await
        .map_err(|why| why.to_string())
}
