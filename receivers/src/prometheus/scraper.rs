use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use http::StatusCode;

use super::api::matcher;
use super::server::{JOB, Prometheus, SCRAPE_INTERVAL};
use super::{Api, CONTROL, Endpoint, Lint, Sample};
use crate::findings::Findings;
use crate::net::http::{response, serve};
use crate::net::{Port, Server};
use crate::receiver::{CONTROL_DEADLINE, control_lost, not_running};
use crate::runtime::poll;
use crate::{Ability, Error, ErrorKind, Finding, Kind, Mode, Receiver, Result, Settings};

/// Prometheus's own default.
const SERVICE_SCRAPE_INTERVAL_SECS: u16 = 60;

/// The series that Prometheus adds to each target.
const BOOKKEEPING: [&str; 5] = [
    "up",
    "scrape_duration_seconds",
    "scrape_samples_scraped",
    "scrape_samples_post_metric_relabeling",
    "scrape_series_added",
];

/// Scrapes the endpoint that the exporter serves. Every `take` is also a strict scrape of our
/// own, which yields the findings; a real Prometheus, where there is one, yields the samples.
pub struct Scraper {
    settings: Settings,
    backend: Option<Backend>,
    paused: bool,
    target: Port,
    endpoint: Endpoint,
}

enum Backend {
    Embedded(ControlEndpoint),
    Container(Box<Prometheus>, ControlEndpoint),
    Service(Api),
}

/// Serves one series, whose value counts the controls.
struct ControlEndpoint {
    _server: Server,
    port: Port,
    count: Arc<AtomicU64>,
}

impl Scraper {
    pub fn bind(settings: &Settings) -> Result<Self> {
        let settings = settings.checked_for(Kind::Prometheus)?;
        match (settings.prometheus.mode, settings.prometheus.target) {
            (Mode::Service, Some(address)) => Self::of(settings, Port::fixed(address)?),
            _ => Self::of(settings, Port::reserve()?),
        }
    }

    /// For a program that has chosen its address itself. A lab's Prometheus serves only if it scrapes that one.
    pub fn bind_at(settings: &Settings, address: SocketAddr) -> Result<Self> {
        let mut settings = settings.clone();
        let prometheus = &mut settings.prometheus;
        if prometheus.mode == Mode::Service
            && prometheus
                .target
                .is_none_or(|it| it.port() != address.port())
        {
            prometheus.mode = Mode::Embedded;
        }
        let address = prometheus
            .target
            .filter(|_| prometheus.mode == Mode::Service)
            .unwrap_or(address);
        Self::of(
            settings.checked_for(Kind::Prometheus)?,
            Port::fixed(address)?,
        )
    }

    fn of(settings: Settings, target: Port) -> Result<Self> {
        let endpoint = Endpoint::new(target.url("/metrics"));
        Ok(Self {
            settings,
            backend: None,
            paused: false,
            target,
            endpoint,
        })
    }

    /// Where the exporter must serve `/metrics`. We leave it closed.
    pub fn address(&self) -> SocketAddr {
        self.target.address
    }

    /// The text that the last `take` scraped, or why it got none.
    pub fn last_scrape(&self) -> Result<&[u8], &str> {
        self.endpoint.last()
    }

    /// Has `promtool check metrics` judge the text of a scrape.
    pub fn lint(&self, text: &[u8]) -> Result<Lint> {
        self.supports(Ability::Lint)?;
        match &self.backend {
            Some(Backend::Container(prometheus, _)) => prometheus.lint(text),
            _ => Err(not_running(Kind::Prometheus)),
        }
    }

    fn service_instance(&self) -> String {
        let named = self.settings.prometheus.instance.clone();
        matcher(
            "instance",
            &named.unwrap_or_else(|| self.address().to_string()),
        )
    }

    fn set_paused(&mut self, paused: bool) -> Result<()> {
        self.supports(Ability::Pause)?;
        let backend = self
            .backend
            .as_mut()
            .ok_or_else(|| not_running(Kind::Prometheus))?;
        if let Backend::Container(prometheus, _) = backend {
            prometheus.container.set_paused(paused)?;
        }
        self.paused = paused;
        Ok(())
    }

    fn await_control(
        &self,
        control: &ControlEndpoint,
        read: impl Fn() -> Result<Vec<Sample>>,
    ) -> Result<()> {
        let count = control.count.fetch_add(1, Ordering::SeqCst) + 1;
        let is_marked = |sample: &Sample| sample.value.as_integer() == Some(count.into());
        poll(CONTROL_DEADLINE + self.lag(), || {
            Ok(read()?.iter().any(is_marked).then_some(()))
        })?
        .ok_or_else(|| control_lost(Kind::Prometheus, "the marked series was not scraped"))
    }
}

impl Receiver for Scraper {
    type Item = Sample;

    fn kind(&self) -> Kind {
        Kind::Prometheus
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn start(&mut self) -> Result<()> {
        if self.backend.is_some() {
            return Ok(());
        }
        self.backend = Some(match self.settings.prometheus.mode {
            Mode::Embedded => Backend::Embedded(ControlEndpoint::start()?),
            Mode::Container => {
                let (image, control) = (
                    self.settings.image(Kind::Prometheus)?,
                    ControlEndpoint::start()?,
                );
                let prometheus = Prometheus::start(image, &[self.address(), control.port.address])?;
                Backend::Container(prometheus.into(), control)
            }
            Mode::Service | Mode::Attach => {
                let api = Api::of_service(&self.settings)?;
                check_target(&api, &self.service_instance())?;
                Backend::Service(api)
            }
        });
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        self.supports(Ability::Stop)?;
        (self.backend, self.paused) = (None, false);
        Ok(())
    }

    fn pause(&mut self) -> Result<()> {
        self.set_paused(true)
    }

    fn resume(&mut self) -> Result<()> {
        self.set_paused(false)
    }

    fn take(&mut self) -> Result<Vec<Sample>> {
        let Some(backend) = self.backend.as_ref().filter(|_| !self.paused) else {
            return Ok(Vec::new());
        };
        let ours = self.endpoint.scrape()?;
        let mut stored = match backend {
            Backend::Embedded(_) => return Ok(ours),
            Backend::Container(prometheus, _) => prometheus.api.latest("__name__=~\".+\"")?,
            Backend::Service(api) => api.latest(&self.service_instance())?,
        };
        stored.retain(|sample| {
            sample.name != CONTROL && !BOOKKEEPING.contains(&sample.name.as_str())
        });
        let (is_service, instance) = (
            matches!(backend, Backend::Service(_)),
            self.address().to_string(),
        );
        for sample in &mut stored {
            for (label, added) in [("job", JOB), ("instance", &instance)] {
                if is_service || sample.label(label) == Some(added) {
                    sample.labels.remove(label);
                }
            }
        }
        Ok(stored)
    }

    fn findings(&self) -> Vec<Finding> {
        self.endpoint.findings.all()
    }

    /// A scraper asks for what it gets, so it drops nothing.
    fn drops(&self) -> Result<u64> {
        Ok(0)
    }

    fn control(&mut self) -> Result<()> {
        match self.backend.as_ref().filter(|_| !self.paused) {
            None => Err(control_lost(Kind::Prometheus, "it is stopped or paused")),
            Some(Backend::Embedded(control)) => self.await_control(control, || {
                Endpoint::new(control.port.url("/metrics")).scrape()
            }),
            Some(Backend::Container(prometheus, control)) => {
                prometheus.container.check_running()?;
                self.await_control(control, || {
                    prometheus.api.latest(&matcher("__name__", CONTROL))
                })
            }
            // We cannot add a target to a lab's Prometheus. It must reach the exporter if we can.
            Some(Backend::Service(api)) => {
                let instance = self.service_instance();
                self.endpoint.scrape()?;
                let owed = self.endpoint.last.is_ok() && self.findings().is_empty();
                let is_fine = || Ok((check_target(api, &instance)? || !owed).then_some(()));
                poll(self.lag(), is_fine)?.ok_or_else(|| {
                    let why = format!("{api} cannot scrape {}, which answers us", self.address());
                    control_lost(Kind::Prometheus, why)
                })
            }
        }
    }

    fn lag(&self) -> Duration {
        let prometheus = &self.settings.prometheus;
        let seconds = prometheus
            .scrape_interval_secs
            .unwrap_or(SERVICE_SCRAPE_INTERVAL_SECS);
        match prometheus.mode {
            Mode::Embedded => Duration::ZERO,
            Mode::Container => 2 * SCRAPE_INTERVAL,
            Mode::Service | Mode::Attach => 2 * Duration::from_secs(seconds.into()),
        }
    }
}

/// Whether a lab's Prometheus last found the target up; an error if it has no such target.
fn check_target(api: &Api, instance: &str) -> Result<bool> {
    let states = api.latest(&format!("__name__=\"up\",{instance}"))?;
    if states.is_empty() {
        return Err(Error::new(
            ErrorKind::Settings,
            format!("{api} scrapes no target with {instance}"),
            "add the target to its configuration, or correct `target` or `instance` in [receivers.prometheus]",
        ));
    }
    Ok(states
        .iter()
        .any(|state| state.value.as_integer() == Some(1)))
}

impl ControlEndpoint {
    fn start() -> Result<Self> {
        let (port, count) = (Port::reserve()?, Arc::new(AtomicU64::new(0)));
        let (listener, served) = (port.listen()?, Arc::clone(&count));
        let server = Server::start(|| {
            serve(listener, Findings::default(), move |_| {
                let text = format!("{CONTROL} {}\n", served.load(Ordering::SeqCst));
                std::future::ready(response(StatusCode::OK, "text/plain; version=0.0.4", text))
            })
        })?;
        Ok(Self {
            _server: server,
            port,
            count,
        })
    }
}
