//! Attaching to a DTS that already runs.

use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rstest::rstest;
use tempfile::TempDir;

use super::{FEW_SERIES, assert_blames};
use crate::support::{Bench, Ran};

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
    /// Holds a link to the socket folder, whose own path is as long as `TMPDIR` makes it.
    short: TempDir,
}

impl Resident {
    fn start() -> Self {
        Self::with(&[])
    }

    fn with(variables: &[(&str, &str)]) -> Self {
        let bench = Bench::new();
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let root = bench.path("dts");
        bench.doca_hil("sim dts init --root dts").exits(0);
        bench.write(
            "dts/config/dts_config.ini",
            format!("prometheus=http://{address}\n"),
        );
        let mut command = bench.command("sim dts run --root");
        command.arg(root).env(SHARED_MEMORY, bench.path("shm"));
        command.envs(variables.iter().copied());
        let resident = Self {
            process: command.stdout(Stdio::null()).spawn().unwrap(),
            address,
            bench,
            short: tempfile::tempdir_in("/dev/shm").unwrap(),
        };
        let sockets = resident.short.path().join("sockets");
        std::os::unix::fs::symlink(resident.bench.path("dts/ipc_sockets"), &sockets).unwrap();
        resident.write_rig(&sockets);
        wait_for("endpoint", || TcpStream::connect(address).is_ok());
        resident
    }

    fn write_rig(&self, sockets: &Path) {
        let address = self.address;
        let rig = format!(
            "[receivers.dts]\nmode = \"attach\"\nurl = \"http://{address}\"\nsockets_dir = {sockets:?}\n"
        );
        self.bench.write("rig.toml", rig);
    }

    fn doctor(&self) -> Ran {
        let mut command = self.bench.command("doctor --sim --rig rig.toml");
        command.env(SHARED_MEMORY, self.bench.path("shm"));
        self.bench.finished(command.output().unwrap(), "")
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

#[rstest]
fn typed_events_reach_a_resident_that_has_no_index(
    #[values("", "exporter-events-without-text")] quirk: &str,
) {
    let dts = Resident::with(&[("DOCA_SIM_QUIRKS", quirk)]);
    for _ in 0..2 {
        let run = dts.run("exporter::dts --sim-release 3.0").spawn().unwrap();
        let ran = dts.outcome(run).exits(0);
        assert_eq!(ran.cases(FEW_SERIES)[0]["verdict"], "pass");
        fs::remove_dir_all(&ran.out).unwrap();
    }
}

#[test]
fn doctor_approves_a_resident_that_has_our_memory_and_publishes_nothing() {
    let dts = Resident::start();
    dts.doctor().exits(0).says("DTS has our /dev/shm");
    assert!(!dts.read("dts/log/clx.log").contains("has attached"));
}

#[test]
fn a_resident_with_a_folder_of_our_memory_blocks_until_we_take_that_folder() {
    let dts = Resident::with(&[("DOCA_SIM_CONDITIONS", "dts-private-shm")]);
    let remedy = "mount --bind /dev/shm/telemetry /dev/shm";
    dts.doctor().exits(1).says(remedy).says("hostIPC: true");
    let ran = dts.outcome(dts.run(FEW_SERIES).spawn().unwrap()).exits(3);
    assert_blames(&ran.cases(FEW_SERIES)[0], "blocked", "receiver", remedy);

    fs::remove_dir_all(&ran.out).unwrap();
    let mut run = dts.run(FEW_SERIES);
    run.env(SHARED_MEMORY, dts.bench.path("shm/telemetry"));
    dts.outcome(run.spawn().unwrap()).exits(0);
}

#[test]
fn a_rigs_long_socket_folder_is_the_labs_trouble() {
    let dts = Resident::start();
    let long = dts.bench.path(&"s".repeat(64));
    std::os::unix::fs::symlink(dts.bench.path("dts/ipc_sockets"), &long).unwrap();
    dts.write_rig(&long);
    dts.doctor().exits(1).says("the library can use 63");
    let ran = dts.outcome(dts.run(FEW_SERIES).spawn().unwrap()).exits(3);
    assert_blames(
        &ran.cases(FEW_SERIES)[0],
        "blocked",
        "receiver",
        "sockets_dir",
    );
}

#[test]
fn a_collector_without_port_0_says_where_a_real_one_would_listen() {
    let dts = Resident::start();
    wait_for("notice", || {
        dts.read("dts/log/clx.log").contains("0.0.0.0:27500")
    });
}

#[test]
fn a_link_that_fails_to_a_resident_whose_mounts_are_hidden_blocks() {
    let dts = Resident::with(&[("DOCA_SIM_CONDITIONS", "dts-private-shm")]);
    fs::remove_file(dts.bench.path("dts/ipc_sockets/doca_hil_sim_dts.json")).unwrap();
    dts.doctor().exits(0).says("may not be ours");
    let mut run = dts.run(&format!("{FEW_SERIES} --delivery-timeout 2"));
    let ran = dts.outcome(run.spawn().unwrap()).exits(3);
    assert_blames(
        &ran.cases(FEW_SERIES)[0],
        "blocked",
        "receiver",
        "--ipc=host",
    );
}
