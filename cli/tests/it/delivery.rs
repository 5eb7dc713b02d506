//! Who is blamed when data do not arrive, and attaching to a DTS that already runs.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rstest::rstest;
use serde_json::Value;

use crate::support::{Bench, Ran};

const FEW_SERIES: &str = "exporter::dts::a_few_marked_series_are_scraped";
const SHARED_MEMORY: &str = "DOCA_SIM_DTS_SHM";

fn wait_for(what: &str, mut is_there: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_there() {
        assert!(started.elapsed() < Duration::from_secs(120), "no {what}");
        sleep(Duration::from_millis(10));
    }
}

/// The stand-in DTS, run by the test as a BlueField runs its own.
struct Resident {
    process: Child,
    address: SocketAddr,
    bench: Bench,
}

impl Resident {
    fn start() -> Self {
        let bench = Bench::new();
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let (root, sockets) = (bench.path("dts"), bench.path("dts/ipc_sockets"));
        bench.doca_hil("sim dts init --root dts").exits(0);
        bench.write(
            "dts/config/dts_config.ini",
            format!("prometheus=http://{address}\n"),
        );
        let rig = format!(
            "[receivers.dts]\nmode = \"attach\"\nurl = \"http://{address}\"\nsockets_dir = {sockets:?}\n"
        );
        bench.write("rig.toml", rig);
        let mut command = bench.command("sim dts run --root");
        command.arg(root).env(SHARED_MEMORY, bench.path("shm"));
        let resident = Self {
            process: command.stdout(Stdio::null()).spawn().unwrap(),
            address,
            bench,
        };
        wait_for("endpoint", || TcpStream::connect(address).is_ok());
        resident
    }

    fn run(&self, arguments: &str) -> Command {
        let mut command = self
            .bench
            .command(&format!("run --sim --rig rig.toml --out out {arguments}"));
        command.env(SHARED_MEMORY, self.bench.path("shm"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn outcome(&self, run: Child) -> Ran {
        self.bench.finished(run.wait_with_output().unwrap(), "out")
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.bench.path(name)).unwrap()
    }

    fn stop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        self.stop();
    }
}

#[track_caller]
fn assert_blames(case: &Value, verdict: &str, layer: &str, words: &str) {
    assert_eq!(
        (&case["verdict"], &case["layer"]),
        (&verdict.into(), &layer.into()),
        "{case}"
    );
    assert!(case.to_string().contains(words), "no {words:?} in {case}");
}

#[rstest]
#[case(
    "exporter::otlp::many_logs_arrive_over_http",
    "otlp-drops-rare-log",
    "last seen in the library's calls"
)]
#[case(
    "exporter::prometheus::one_of_each_metric_is_scraped",
    "prometheus-flush-does-nothing",
    "passed its control"
)]
#[case(
    FEW_SERIES,
    "dts-drops-first-page",
    "last seen at another output of the library"
)]
fn a_dropping_exporter_is_blamed(#[case] id: &str, #[case] fault: &str, #[case] hop: &str) {
    let bench = Bench::new();
    let ran = bench.run(
        "out",
        &format!("--sim {id} --fault {fault} --delivery-timeout 3"),
    );
    assert_blames(&ran.exits(1).cases(id)[0], "fail", "library", hop);
}

#[test]
fn a_receiver_that_stops_in_mid_case_is_blamed() {
    let mut dts = Resident::start();
    // The fault keeps the case waiting. With the receiver up, the same loss is the library's.
    let arguments = format!("{FEW_SERIES} --fault dts-drops-first-page --delivery-timeout 8");
    let run = dts.run(&arguments).spawn().unwrap();
    wait_for("client", || {
        dts.read("dts/log/clx.log").contains("has attached")
    });
    dts.stop();
    let ran = dts.outcome(run).exits(3);
    assert_blames(
        &ran.cases(FEW_SERIES)[0],
        "blocked",
        "receiver",
        &dts.address.to_string(),
    );
}

#[test]
fn attaching_publishes_a_few_series_and_changes_nothing() {
    let mut dts = Resident::start();
    let config = dts.read("dts/config/dts_config.ini");
    let ran = dts
        .outcome(dts.run("exporter::dts").spawn().unwrap())
        .exits(0);
    assert_eq!(ran.cases(FEW_SERIES)[0]["verdict"], "pass");

    let mut endpoint = TcpStream::connect(dts.address).unwrap();
    std::io::Write::write_all(&mut endpoint, b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let scrape = std::io::read_to_string(endpoint).unwrap();
    let ours = scrape.lines().filter(|line| line.starts_with("doca_hil_"));
    assert!((4..=8).contains(&ours.count()), "{scrape}");
    assert!(scrape.is_ascii() && !scrape.contains('\\'), "{scrape}");
    assert_eq!(dts.read("dts/config/dts_config.ini"), config);
    assert_eq!(dts.process.try_wait().unwrap(), None);
}

#[test]
fn no_docker_blocks_with_the_remedy() {
    let (bench, id) = (Bench::new(), "exporter::otlp::one_log_arrives_over_http");
    let mut command = bench.command(&format!("run --sim --containers {id} --out out"));
    command.env(
        "DOCKER_HOST",
        format!("unix://{}", bench.path("no.sock").display()),
    );
    let ran = bench.finished(command.output().unwrap(), "out").exits(3);
    assert_blames(&ran.cases(id)[0], "blocked", "receiver", "Docker");
    assert!(
        ran.cases(id)[0]["next_step"]
            .as_str()
            .unwrap()
            .contains("Docker")
    );
}

#[test]
#[ignore = "needs Docker"]
fn docker_no_image_blocks_with_the_remedy() {
    let bench = Bench::new();
    bench.write(
        "rig.toml",
        "[receivers.dts]\nmode = \"container\"\nimage = \"doca-hil/absent:local\"\n",
    );
    let ran = bench
        .run("out", &format!("--sim --rig rig.toml {FEW_SERIES}"))
        .exits(3);
    assert_blames(
        &ran.cases(FEW_SERIES)[0],
        "blocked",
        "receiver",
        "doca-hil/absent:local",
    );
    assert!(ran.cases(FEW_SERIES)[0]["next_step"].is_string());
}
