//! The Prometheus endpoint inside the publishing process.

use std::collections::{BTreeMap, VecDeque};
use std::convert::Infallible;
use std::io;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use http::{Request, Response, StatusCode, header};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use super::exposition::{Registry, Sample};
use crate::exporter::faults::prometheus as fault;
use crate::exporter::os::Thread;
use crate::exporter::points::{Label, Point};
use crate::exporter::{lock, quirks, warn};

const LAG: Duration = Duration::from_secs(1);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Values {
    shown: Registry,
    /// Updates since the last scrape.
    unscraped: u64,
    is_stalled: bool,
    waiting: VecDeque<(Instant, Vec<Sample>)>,
}

impl Values {
    fn catch_up(&mut self) -> &Registry {
        while let Some((_, samples)) = self.waiting.pop_front_if(|(due, _)| *due <= Instant::now())
        {
            samples
                .into_iter()
                .for_each(|sample| self.shown.insert(sample));
        }
        &self.shown
    }
}

pub struct Endpoint {
    constant_labels: Vec<Label>,
    values: Arc<Mutex<Values>>,
    /// Dropped before the thread, which it ends.
    _stop: oneshot::Sender<()>,
    _thread: Thread,
}

impl Endpoint {
    /// Schemas that name one address share its endpoint. `address` is `[http://]host:port`.
    pub fn shared(address: &str, constant_labels: &[Label]) -> io::Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<String, Weak<Endpoint>>> = Mutex::new(BTreeMap::new());
        let address = address.strip_prefix("http://").unwrap_or(address);
        let address = address
            .split_once('/')
            .map_or(address, |(authority, _)| authority);
        let mut open = lock(&OPEN);
        if let Some(endpoint) = open.get(address).and_then(Weak::upgrade) {
            return Ok(endpoint);
        }
        let endpoint = Arc::new(Self::open(address.to_owned(), constant_labels)?);
        open.insert(address.to_owned(), Arc::downgrade(&endpoint));
        Ok(endpoint)
    }

    fn open(address: String, constant_labels: &[Label]) -> io::Result<Self> {
        let early = (!quirks::PROMETHEUS_LATE_LISTENER.active())
            .then(|| std::net::TcpListener::bind(&address))
            .transpose()?;
        let values = Arc::<Mutex<Values>>::default();
        let (stop, stopped) = oneshot::channel();
        let served = values.clone();
        let work = async move {
            tokio::select! {
                result = serve(early, &address, served) => result.map(drop),
                _ = stopped => Ok(()),
            }
        };
        let thread = Thread::spawn("sim-prometheus", || {
            if let Err(error) = super::runtime().and_then(|runtime| runtime.block_on(work)) {
                warn(format_args!("the Prometheus endpoint has ended: {error}"));
            }
        })?;
        Ok(Self {
            constant_labels: constant_labels.to_vec(),
            values,
            _stop: stop,
            _thread: thread,
        })
    }

    pub fn update(&self, points: Vec<Point>) {
        let samples = points
            .into_iter()
            .filter_map(|point| Sample::new(point, &self.constant_labels))
            .collect();
        let lag = if quirks::PROMETHEUS_LAGGING_VALUES.active() {
            LAG
        } else {
            Duration::ZERO
        };
        let mut values = lock(&self.values);
        values.unscraped += 1;
        values.is_stalled |= values.unscraped > 1 && fault::STALLS_WITHOUT_SCRAPER.active();
        if values.is_stalled {
            return;
        }
        values.waiting.push_back((Instant::now() + lag, samples));
        values.catch_up();
    }
}

async fn serve(
    early: Option<std::net::TcpListener>,
    address: &str,
    values: Arc<Mutex<Values>>,
) -> io::Result<Infallible> {
    let listener = if let Some(listener) = early {
        listener.set_nonblocking(true)?;
        TcpListener::from_std(listener)?
    } else {
        tokio::time::sleep(LAG).await;
        TcpListener::bind(address).await?
    };
    loop {
        let Ok((connection, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let values = values.clone();
        let service = service_fn(move |request| std::future::ready(answer(&request, &values)));
        tokio::spawn(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(connection), service),
        );
    }
}

fn answer(request: &Request<Incoming>, values: &Mutex<Values>) -> http::Result<Response<String>> {
    if request.uri().path() != "/metrics" {
        return Response::builder()
            .status(StatusCode::NOT_FOUND)
            .body(String::new());
    }
    let mut values = lock(values);
    values.unscraped = 0;
    let text = values.catch_up().to_string();
    Response::builder()
        .header(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )
        .body(text)
}
