//! A run that is stopped, killed or out of disk keeps what it finished, and can be resumed.

use std::ffi::OsString;
use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use doca_hil_ffi::TraceLog;
use doca_hil_harness::wait_until;
use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::supervision::case_that_catches;
use crate::support::{BINARY, Bench, Ran};

const PATIENCE: Duration = Duration::from_secs(120);

fn start(bench: &Bench, arguments: &str) -> Child {
    let mut command = bench.command(arguments);
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let held = wait_until(PATIENCE, || Ok(holds().then_some(()))).unwrap();
    assert!(held.is_some(), "never: {what}");
}

fn journal_lines(bench: &Bench, out: &str) -> usize {
    let journal = fs::read(bench.path(out).join("journal.jsonl")).unwrap_or_default();
    journal.iter().filter(|byte| **byte == b'\n').count()
}

/// Whatever a run starts inherits its working folder.
fn processes_in(bench: &Bench) -> usize {
    let dir = bench.path("").canonicalize().unwrap();
    let processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter(|it| fs::read_link(it.path().join("cwd")).is_ok_and(|cwd| cwd == dir))
        .count()
}

fn finished(ran: &Ran) -> Vec<(Value, Value, Value)> {
    let cases = ran
        .cases("")
        .into_iter()
        .filter(|case| case["verdict"] != "not-run");
    cases
        .map(|case| {
            (
                case["id"].clone(),
                case["device"].clone(),
                case["verdict"].clone(),
            )
        })
        .collect()
}

#[rstest]
fn a_signal_ends_even_a_hung_case_and_leaves_no_process(
    #[values(Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL)] signal: Signal,
) {
    let bench = Bench::new();
    let hung = case_that_catches("diag-stop-hangs");
    let run = start(
        &bench,
        &format!("run --sim --fault diag-stop-hangs {hung} --out out"),
    );
    eventually("the worker starts", || {
        journal_lines(&bench, "out") > 0 && processes_in(&bench) > 1
    });
    kill_process(Pid::from_child(&run), signal).unwrap();
    let ran = bench.finished(run.wait_with_output().unwrap(), "out");
    eventually("the worker ends", || processes_in(&bench) == 0);
    let ran = match signal {
        Signal::KILL => bench.finished(bench.command("report out").output().unwrap(), "out"),
        _ => ran.says("--resume"),
    };
    assert_eq!(ran.exits(3).with_verdict("not-run").len(), 1);
}

/// Starts a long measurement, and returns once its worker holds the sampler.
fn sampling(bench: &Bench) -> Child {
    let soak = "--sim --profile qualification --soak 600 survives_a_soak --out out";
    let mut command = bench.command(&format!("run --rig rig.toml {soak}"));
    let child = command.envs(one_card(bench)).stdout(Stdio::piped());
    let child = child.stderr(Stdio::piped()).spawn().unwrap();
    eventually("sampling starts", || {
        let mut cases = fs::read_dir(bench.path("out/evidence"))
            .into_iter()
            .flatten();
        cases.any(|case| {
            let trace = TraceLog::read(case.unwrap().path().join("trace.ring"));
            trace.is_ok_and(|it| {
                it.calls
                    .iter()
                    .any(|it| it.function.ends_with("query_counters"))
            })
        })
    });
    child
}

/// Gives all runs of a test the same card, which does not notice that an owner has died.
fn one_card(bench: &Bench) -> [(&'static str, OsString); 2] {
    [
        ("DOCA_SIM_STATE", bench.path("cards").into()),
        ("DOCA_SIM_QUIRKS", "diag-owner-outlives-process".into()),
    ]
}

/// The next run may not take the sampler by force, so it passes only if that was given back.
#[rstest]
#[case(Signal::INT, 0)]
#[case(Signal::TERM, 0)]
#[case(Signal::HUP, 0)]
#[case(Signal::KILL, 3)]
fn an_interrupted_run_gives_the_sampler_back(#[case] signal: Signal, #[case] next_code: i32) {
    let bench = Bench::new();
    bench.write("rig.toml", "[[card]]\npci = \"03:00\"\nreserved = false\n");
    let mut run = sampling(&bench);
    // As when the terminal has gone.
    drop((run.stdout.take(), run.stderr.take()));
    kill_process(Pid::from_child(&run), signal).unwrap();
    let ran = bench.finished(run.wait_with_output().unwrap(), "out");
    eventually("the worker ends", || processes_in(&bench) == 0);
    if signal != Signal::KILL {
        assert_eq!(ran.exits(3).with_verdict("not-run").len(), 2);
    }
    let mut next =
        bench.command("run --sim --rig rig.toml --profile smoke reader::diag --out next");
    let next = next.envs(one_card(&bench)).output().unwrap();
    bench.finished(next, "next").exits(next_code);
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let bench = Bench::new();
    let mut command = bench.program("nohup");
    command
        .arg(BINARY)
        .args("run --sim --jobs 1 exporter::lifecycle --out out".split(' '));
    let run = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let run = run.spawn().unwrap();
    eventually("a case starts", || journal_lines(&bench, "out") > 0);
    kill_process(Pid::from_child(&run), Signal::HUP).unwrap();
    let ran = bench.finished(run.wait_with_output().unwrap(), "out");
    assert_eq!(ran.exits(0).with_verdict("not-run").len(), 0);
}

const WAITING_FOR_DTS: &str =
    "run --sim a_few_marked_series --fault dts-drops-first-page --delivery-timeout 600 --out out";

fn worker_with_a_stand_in(bench: &Bench) -> Pid {
    let dir = bench.path("").canonicalize().unwrap();
    let parent_of_stand_in = || {
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        let stand_in = processes.find(|it| {
            let command = fs::read_to_string(it.path().join("cmdline")).unwrap_or_default();
            command.contains("\0dts\0run\0")
                && fs::read_link(it.path().join("cwd")).is_ok_and(|cwd| cwd == dir)
        })?;
        let status = fs::read_to_string(stand_in.path().join("status")).ok()?;
        let parent = status.lines().find_map(|it| it.strip_prefix("PPid:"))?;
        Pid::from_raw(parent.trim().parse().ok()?)
    };
    let worker = wait_until(PATIENCE, || Ok(parent_of_stand_in()));
    worker.unwrap().expect("the case starts a DTS")
}

/// A stopped worker cannot leave by itself, as one that hangs in the library cannot.
#[rstest]
fn an_interrupted_run_removes_its_receivers_folders(#[values(false, true)] stopped: bool) {
    let bench = Bench::new();
    let run = start(&bench, WAITING_FOR_DTS);
    let worker = worker_with_a_stand_in(&bench);
    let folders = || {
        let entries = [bench.path(""), "/dev/shm".into()].map(|it| fs::read_dir(it).unwrap());
        let entries = entries.into_iter().flatten().flatten();
        let owners = entries.filter_map(|it| fs::read_to_string(it.path().join("owner")).ok());
        let process = worker.as_raw_nonzero().to_string();
        owners
            .filter(|it| it.split('/').nth(2) == Some(&process))
            .count()
    };
    assert_ne!(folders(), 0);
    if stopped {
        kill_process(worker, Signal::STOP).unwrap();
    }
    kill_process(Pid::from_child(&run), Signal::HUP).unwrap();
    bench
        .finished(run.wait_with_output().unwrap(), "out")
        .exits(3);
    assert_eq!(folders(), 0);
}

/// With the run stopped and the worker killed, nobody is left to end their process group.
#[test]
fn the_stand_in_dts_dies_with_a_killed_worker() {
    let bench = Bench::new();
    let mut run = start(&bench, WAITING_FOR_DTS);
    let worker = worker_with_a_stand_in(&bench);
    kill_process(Pid::from_child(&run), Signal::STOP).unwrap();
    kill_process(worker, Signal::KILL).unwrap();
    let only_the_run = wait_until(PATIENCE, || Ok((processes_in(&bench) == 1).then_some(())));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(only_the_run.unwrap().is_some(), "the stand-in lives on");
}

fn killed_runs_resume(selection: &str, kills: usize) {
    let bench = Bench::new();
    let whole = bench.run("whole", selection).exits(0);
    let lines = journal_lines(&bench, "whole");
    let mut rng = fastrand::Rng::with_seed(7);
    for kill in 0..kills {
        let out = format!("killed-{kill}");
        let mut run = start(&bench, &format!("run {selection} --out {out}"));
        let moment = rng.usize(1..lines - 1);
        eventually("the moment comes", || journal_lines(&bench, &out) >= moment);
        run.kill().unwrap();
        let killed = bench.finished(run.wait_with_output().unwrap(), &out);
        eventually("the workers end", || processes_in(&bench) == 0);

        assert!(matches!(
            bench.doca_hil(&format!("report {out}")).code,
            Some(0 | 3)
        ));
        let kept = finished(&killed);
        let announced = killed.text.lines().filter(|line| line.starts_with("pass "));
        assert!(kept.iter().filter(|case| case.2 == "pass").count() >= announced.count());

        let resumed = bench.run(&out, "--resume").exits(0);
        assert!(kept.iter().all(|case| finished(&resumed).contains(case)));
        assert_eq!(resumed.file("snapshot.txt"), whole.file("snapshot.txt"));
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_snapshot() {
    killed_runs_resume("--sim --profile smoke exporter::file_write reader::diag", 2);
}

#[test]
#[ignore = "needs a minute"]
fn heavy_a_run_killed_at_20_moments_resumes_to_the_same_snapshot() {
    killed_runs_resume("--sim --profile smoke", 20);
}

#[test]
#[ignore = "needs Docker"]
fn docker_the_next_start_sweeps_the_containers_of_a_killed_run() {
    let bench = Bench::new();
    let mut run = start(
        &bench,
        "run --sim --containers --profile smoke exporter::netflow --out out",
    );
    let mounting_from = |folder: &str| {
        let listing = ["ps", "--all", "--no-trunc", "--format", "{{.Mounts}}"];
        let mounts = bench
            .program("docker")
            .args(listing)
            .output()
            .unwrap()
            .stdout;
        String::from_utf8_lossy(&mounts).contains(folder)
    };
    let ours = bench.path("").display().to_string();
    eventually("a container starts", || mounting_from(&ours));
    run.kill().unwrap();
    run.wait().unwrap();
    eventually("the workers end", || processes_in(&bench) == 0);
    bench.run("out", "--resume").exits(0);
    assert!(!mounting_from(&ours));
}

#[test]
fn a_changed_target_is_not_resumed() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca --release 3.4").exits(0);
    let before = bench
        .run("out", "--doca-prefix doca reader::diag::cap")
        .exits(0);
    let journal = before.file("journal.jsonl");
    bench.run("out", "--resume").exits(0);
    bench.doca_hil("sim install doca --release 3.6").exits(0);
    let after = bench
        .run("out", "--resume")
        .exits(2)
        .says("the DOCA version has changed");
    assert_eq!(after.file("journal.jsonl"), journal);
}

/// The disk is a tmpfs in a mount namespace, and fills once the first cases have finished.
#[test]
#[ignore = "needs root"]
fn netns_a_full_disk_ends_the_run_with_a_readable_record() {
    const SCRIPT: &str = r#"
        mkdir disk && mount -t tmpfs -o size=48m tmpfs disk || exit 99
        "$1" run --sim --jobs 1 exporter --out disk/out |
            { read -r _; read -r _; cat /dev/zero > disk/filler 2>/dev/null; cat > /dev/null; }
        echo "the run exited with ${PIPESTATUS[0]}"
        "$1" report disk/out --out out"#;
    let bench = Bench::new();
    let mut command = bench.program("unshare");
    let output = command
        .args(["--mount", "bash", "-c", SCRIPT, "-", BINARY])
        .output();
    let ran = bench.finished(output.unwrap(), "out").exits(3);
    let ran = ran.says("the run exited with 3").says("is full");
    assert!(!finished(&ran).is_empty() && !ran.with_verdict("not-run").is_empty());
}
