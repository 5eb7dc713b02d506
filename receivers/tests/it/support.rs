use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use doca_hil_receivers::{ErrorKind, FindingKind, Receiver, Settings};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const DEADLINE: Duration = Duration::from_secs(60);

/// Every receiver in the container that `ci/images` builds.
pub fn local_containers() -> Settings {
    let mut settings = Settings::default();
    settings.use_containers();
    settings.otlp.image = Some("doca-hil/otelcol:local".into());
    settings.prometheus.image = Some("doca-hil/prometheus:local".into());
    settings
}

pub fn started<R: Receiver>(bound: doca_hil_receivers::Result<R>) -> R {
    let mut receiver = bound.unwrap();
    receiver.start().unwrap();
    receiver
}

pub fn eventually<T>(mut answer: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = answer() {
            return answer;
        }
        assert!(began.elapsed() < DEADLINE, "the condition never held");
        thread::sleep(Duration::from_millis(10));
    }
}

/// All that arrives before a control record.
pub fn take_after_a_control<R: Receiver>(receiver: &mut R) -> Vec<R::Item> {
    receiver.control().unwrap();
    receiver.take().unwrap()
}

pub fn finding_kinds(receiver: &impl Receiver) -> Vec<FindingKind> {
    receiver
        .findings()
        .iter()
        .map(|finding| finding.kind)
        .collect()
}

/// The control passes exactly when the receiver is up, and leaves nothing behind.
pub fn control_follows_the_state(mut receiver: impl Receiver) {
    let assert_lost = |result: doca_hil_receivers::Result<()>| {
        assert_eq!(result.unwrap_err().kind, ErrorKind::ControlLost)
    };
    assert_lost(receiver.control());
    receiver.start().unwrap();
    receiver.control().unwrap();
    receiver.pause().unwrap();
    assert_lost(receiver.control());
    receiver.resume().unwrap();
    receiver.control().unwrap();
    receiver.pause().unwrap();
    receiver.stop().unwrap();
    assert_lost(receiver.control());
    receiver.start().unwrap();
    assert!(take_after_a_control(&mut receiver).is_empty());
    assert_eq!(
        (receiver.findings(), receiver.drops().unwrap()),
        (vec![], 0)
    );
    assert!(receiver.identity().unwrap().version.is_some());
}

pub fn seeded(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}

pub fn request(path: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "POST {path} HTTP/1.1\r\nhost: test\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub fn open(address: SocketAddr, bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    stream.write_all(bytes).unwrap();
    stream
}

/// All that the peer says before it closes or resets the connection.
pub fn answer(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let _ = stream.read_to_end(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn send_and_hang_up(address: SocketAddr, bytes: &[u8]) {
    let stream = open(address, bytes);
    let _ = stream.shutdown(Shutdown::Write);
    answer(stream);
}

pub fn status(answer: &str) -> u16 {
    answer
        .split(' ')
        .nth(1)
        .and_then(|code| code.parse().ok())
        .unwrap_or_else(|| panic!("{answer:?}"))
}

/// Answers each request with what a function makes of its first line.
pub struct FakeServer {
    pub address: SocketAddr,
    stopping: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl FakeServer {
    pub fn start(address: SocketAddr, respond: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind(address).unwrap();
        let (address, stopping) = (
            listener.local_addr().unwrap(),
            Arc::new(AtomicBool::new(false)),
        );
        let stop = Arc::clone(&stopping);
        let thread = thread::spawn(move || {
            for mut stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stop.load(Ordering::SeqCst))
            {
                let mut head = [0; 4096];
                let length = stream.read(&mut head).unwrap_or(0);
                let head = String::from_utf8_lossy(&head[..length]);
                let _ = stream.write_all(&respond(head.lines().next().unwrap_or_default()));
            }
        });
        Self {
            address,
            stopping,
            thread: Some(thread),
        }
    }

    pub fn page(address: SocketAddr, text: &'static str) -> Self {
        Self::start(address, move |_| ok(text))
    }
}

impl Drop for FakeServer {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(self.address);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

pub fn any_port() -> SocketAddr {
    ([127, 0, 0, 1], 0).into()
}

pub fn ok(text: &str) -> Vec<u8> {
    format!("HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{text}", text.len()).into()
}
