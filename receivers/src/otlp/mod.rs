//! The OTLP receiver: logs, metrics and traces, over gRPC and HTTP. In container mode the real
//! Collector has the two ports, and forwards to our listener.

mod collector;
#[cfg(any(test, fuzzing))]
pub(crate) mod fuzzing;
mod grpc;
mod http;
mod intake;
mod item;
mod json;
mod log_stream;
mod size;

use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

pub use opentelemetry_proto::tonic as proto;
use url::Url;

use crate::containers::Container;
use crate::net::http::serve;
use crate::net::{Port, Server};
use crate::probe::{self, Transport};
use crate::receiver::{CONTROL_DEADLINE, control_lost, not_running};
use crate::{
    Ability, Attempt, Finding, Inspector, Kind, Mode, Receiver, Reply, Result, Scripted, Settings,
    Streaming,
};
use intake::Intake;
pub use item::{Item, Record, attribute};

pub struct Otlp {
    settings: Settings,
    running: Option<Running>,
    grpc: Port,
    http: Port,
    intake: Intake,
    controls_sent: u64,
}

enum Running {
    Embedded(Server),
    Collector {
        container: Box<Container>,
        listener: Server,
        _port: Port,
    },
}

impl Otlp {
    pub fn bind(settings: &Settings) -> Result<Self> {
        Ok(Self {
            settings: settings.checked_for(Kind::Otlp)?,
            running: None,
            grpc: Port::reserve()?,
            http: Port::reserve()?,
            intake: Intake::new(),
            controls_sent: 0,
        })
    }

    /// For a program that has chosen the loopback address of one transport itself.
    pub fn bind_at(settings: &Settings, transport: Transport, address: SocketAddr) -> Result<Self> {
        let (mut receiver, port) = (Self::bind(settings)?, Port::fixed(address)?);
        match transport {
            Transport::Grpc => receiver.grpc = port,
            Transport::Http => receiver.http = port,
        }
        Ok(receiver)
    }

    pub fn address(&self, transport: Transport) -> SocketAddr {
        self.port(transport).address
    }

    /// The cleartext URL of a transport's root. HTTP exports go to `v1/logs` and so on below it.
    pub fn url(&self, transport: Transport) -> Url {
        self.port(transport).url("/")
    }

    fn port(&self, transport: Transport) -> &Port {
        match transport {
            Transport::Grpc => &self.grpc,
            Transport::Http => &self.http,
        }
    }

    fn listen(&self, grpc: Option<&Port>, http: &Port) -> Result<Server> {
        let (grpc, http) = (grpc.map(Port::listen).transpose()?, http.listen()?);
        let (for_grpc, for_http) = (self.intake.clone(), self.intake.clone());
        let findings = &self.intake.findings;
        Server::start(|| {
            if let Some(grpc) = grpc {
                serve(grpc, findings.clone(), move |request| {
                    grpc::handle(for_grpc.clone(), request)
                })?;
            }
            serve(http, findings.clone(), move |request| {
                http::handle(for_http.clone(), request)
            })
        })
    }

    fn set_paused(&mut self, paused: bool) -> Result<()> {
        match self
            .running
            .as_mut()
            .ok_or_else(|| not_running(Kind::Otlp))?
        {
            Running::Embedded(listener) => listener.set_paused(paused),
            Running::Collector { container, .. } => container.set_paused(paused)?,
        }
        Ok(())
    }

    fn control_over(&mut self, transport: Transport) -> Result<()> {
        let lost = |why: String| control_lost(Kind::Otlp, format!("over {transport:?}, {why}"));
        self.controls_sent += 1;
        let mut options =
            probe::Options::new(format!("http://{}", self.address(transport)), transport);
        options.connect_timeout = CONTROL_DEADLINE;
        options.export_timeout = CONTROL_DEADLINE;
        let outcome =
            probe::Export::log(&self.intake.control_name, &self.controls_sent.to_string())
                .and_then(|export| probe::send(&options, &export))
                .map_err(|error| lost(error.to_string()))?;
        if !outcome.is_accepted() {
            return Err(lost(outcome.message));
        }
        if self.intake.last_control.load(Ordering::SeqCst) != self.controls_sent {
            return Err(lost(
                "the marked record was accepted and did not come out".into(),
            ));
        }
        Ok(())
    }
}

impl Receiver for Otlp {
    type Item = Item;

    fn kind(&self) -> Kind {
        Kind::Otlp
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn start(&mut self) -> Result<()> {
        if self.running.is_some() {
            return Ok(());
        }
        self.running = Some(if self.settings.otlp.mode == Mode::Container {
            let (image, port) = (self.settings.image(Kind::Otlp)?, Port::reserve()?);
            let listener = self.listen(None, &port)?;
            let container = collector::start(image, &self.grpc, &self.http, &port)?;
            Running::Collector {
                container: container.into(),
                listener,
                _port: port,
            }
        } else {
            Running::Embedded(self.listen(Some(&self.grpc), &self.http)?)
        });
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        self.running = None;
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.set_paused(true)
    }

    fn resume(&mut self) -> Result<()> {
        self.set_paused(false)
    }

    fn take(&mut self) -> Result<Vec<Item>> {
        Ok(self.intake.inbox.take())
    }

    fn findings(&self) -> Vec<Finding> {
        self.intake.findings.all()
    }

    fn drops(&self) -> Result<u64> {
        Ok(self.intake.inbox.dropped())
    }

    fn control(&mut self) -> Result<()> {
        let answers = match &self.running {
            None => false,
            Some(Running::Embedded(listener)) => !listener.is_paused(),
            Some(Running::Collector { container, .. }) => {
                container.check_running()?;
                !container.is_paused()
            }
        };
        if !answers {
            return Err(control_lost(Kind::Otlp, "it is stopped or paused"));
        }
        self.control_over(Transport::Grpc)?;
        self.control_over(Transport::Http)
    }
}

impl Streaming for Otlp {
    type Record = Item;

    fn stream(&mut self, inspect: Inspector<Item>) {
        self.intake.inbox.divert(Some(inspect));
    }

    fn end_stream(&mut self) {
        self.intake.inbox.divert(None);
    }

    fn processor_time(&self) -> Duration {
        match &self.running {
            Some(Running::Embedded(listener) | Running::Collector { listener, .. }) => {
                listener.processor_time()
                    + Duration::from_nanos(self.intake.decoding_ns.load(Ordering::Relaxed))
            }
            None => Duration::ZERO,
        }
    }
}

impl Scripted for Otlp {
    fn script(&mut self, first: &[Reply], then: Reply) -> Result<()> {
        self.supports(Ability::Script)?;
        self.intake.script.set(first, then);
        Ok(())
    }

    fn take_attempts(&mut self) -> Result<Vec<Attempt>> {
        self.supports(Ability::Script)?;
        Ok(self.intake.script.take_attempts())
    }
}
