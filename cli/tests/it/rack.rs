//! `doca-hil rack` with real Ansible, on machines that are all this one. `ci/checks/rack` has real ssh.

use std::fs;
use std::process::{Child, Command, Stdio};

use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process};

use crate::support::{BINARY, Bench, Ran};

const CASES: &str = "--sim reader::phy::read::speed site::";
const PAIR: &str = "host doca_hil_arguments='--sim-serial A'\ndpu doca_hil_arguments='--sim-serial A --sim-side arm'";

/// Each machine's last case logs its name, and lasts while the file `hold` exists.
fn lab(machines: &str) -> Bench {
    let bench = Bench::new();
    let dir = bench.path("").display().to_string();
    let variables = format!(
        "ansible_connection=local\nansible_python_interpreter=/usr/bin/python3\ndoca_hil_folder={dir}there\ndoca_hil_rig=rig.toml"
    );
    bench.write(
        "inventory",
        format!("{machines}\n[all:vars]\n{variables}\n"),
    );
    fs::create_dir(bench.path("there")).unwrap();
    let script =
        format!("echo $DOCA_HIL_RACK_HOST >>{dir}log; while [ -e {dir}hold ]; do sleep 0.1; done");
    bench.write("rig.toml", format!("[[check]]\nname = 'last'\nclause = 'It ends.'\nalone = true\ncommand = ['sh', '-c', '{script}']\n"));
    bench
}

fn with_ansible(bench: &Bench, mut command: Command) -> Child {
    command
        .env("ANSIBLE_HOME", bench.path("ansible"))
        .env("LC_ALL", "C.UTF-8");
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn start(bench: &Bench, arguments: &str) -> Child {
    with_ansible(
        bench,
        bench.command(&format!(
            "rack run -i inventory --out 'o {{{{ut' {arguments}"
        )),
    )
}

fn end(bench: &Bench, child: Child) -> Ran {
    bench.finished(child.wait_with_output().unwrap(), "o {{ut")
}

fn log(bench: &Bench) -> String {
    fs::read_to_string(bench.path("log")).unwrap_or_default()
}

fn left_there(bench: &Bench) -> usize {
    fs::read_dir(bench.path("there")).unwrap().count()
}

#[test]
fn heavy_ctrl_c_stops_every_machine_and_resume_keeps_the_first_attempts() {
    let bench = lab(PAIR);
    bench.write("hold", "");
    let rack = start(&bench, &format!("{CASES} --fault phy-wrong-speed"));
    while log(&bench).is_empty() {
        assert!(
            fs::read_to_string(format!("/proc/{}/stat", rack.id()))
                .is_ok_and(|it| !it.contains(") Z")),
            "it ended early"
        );
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    end(&bench, start(&bench, "--resume"))
        .exits(2)
        .says("still going");
    kill_process(Pid::from_child(&rack), Signal::INT).unwrap();
    let stopped = end(&bench, rack)
        .exits(1)
        .says("dpu did not finish")
        .says("--resume");
    assert_eq!((log(&bench).as_str(), left_there(&bench)), ("host\n", 0));
    let first = stopped.file("machines/host/run/journal.jsonl");

    fs::remove_file(bench.path("hold")).unwrap();
    end(&bench, start(&bench, "--resume --strict"))
        .exits(2)
        .says("cannot resume");
    let limited = end(&bench, start(&bench, "--limit host"))
        .exits(1)
        .says("dpu did not finish");
    let journal = limited.file("machines/host/run/journal.jsonl");
    assert!(journal.starts_with(&first) && !journal[first.len()..].contains("speed"));
    let resumed = end(&bench, start(&bench, "--resume")).exits(1);
    assert_eq!(
        (
            resumed.with_verdict("not-run").len(),
            resumed.with_verdict("fail").len()
        ),
        (0, 2)
    );
    assert_eq!(
        (log(&bench).as_str(), left_there(&bench)),
        ("host\nhost\ndpu\n", 0)
    );
}

#[test]
fn heavy_a_card_that_is_in_use_on_one_side_is_left_alone_on_the_other() {
    let bench = lab("");
    let locks = format!(
        "doca_hil_environment=\"{{'DOCA_HIL_LOCK_DIR': '{}'}}\"",
        bench.path("locks").display()
    );
    let machines = format!(
        "{PAIR} {locks}\nodd doca_hil_arguments=--nonsense\nfar doca_hil_arguments='--sim-release 1.0'"
    );
    let inventory = fs::read_to_string(bench.path("inventory")).unwrap();
    bench.write("inventory", machines + &inventory);
    bench.write(
        "rig.toml",
        fs::read_to_string(bench.path("rig.toml")).unwrap() + "[deadlines]\nlease_seconds = 0",
    );
    let lock =
        fs::File::open(bench.write("locks/0000:03:00.lock", "a {{ 6 * 7 }} colleague")).unwrap();
    lock.lock().unwrap();
    let ran = end(&bench, start(&bench, CASES)).exits(3);
    let ran = ran.says(
        "host did not finish: on its other side, dpu, card 0000:03:00 is held by a {{ 6 * 7 }} colleague",
    );
    let ran = ran
        .says("odd did not finish: doca_hil_arguments: unexpected argument")
        .says("far did not finish: it could make no plan");
    let not_run = ran.with_verdict("not-run");
    for name in ["host", "odd", "far"] {
        assert!(not_run.iter().any(|it| it["host"] == name), "{name}");
    }
    assert_eq!((log(&bench).as_str(), left_there(&bench)), ("dpu\n", 0));
}

#[test]
fn heavy_the_role_works_in_a_labs_own_playbook() {
    let bench = lab(&format!("{PAIR}\nbroken"));
    bench.doca_hil("rack role").exits(0);
    let options = Vec::from_iter(CASES.split(' '));
    bench.write(
        "upgrade.yml",
        format!(
            "
- hosts: all
  gather_facts: false
  tasks:
    - name: Upgrade
      fail:
      when: inventory_hostname == 'broken'
    - include_role: {{ name: doca_hil }}
      vars: {{ doca_hil_program: {BINARY:?}, doca_hil_out: out, doca_hil_options: {options:?} }}
"
        ),
    );
    let mut playbook = bench.program("ansible-playbook");
    playbook.args(["-i", "inventory", "--forks=1", "upgrade.yml"]);
    let ran = bench.finished(
        with_ansible(&bench, playbook).wait_with_output().unwrap(),
        "out",
    );
    let ran = ran
        .exits(2)
        .says("broken did not finish: it was not run")
        .says("Exit code 3");
    assert_eq!(ran.with_verdict("pass").len(), 6);
    assert_eq!(
        (log(&bench).as_str(), left_there(&bench)),
        ("host\ndpu\n", 0)
    );
}

#[test]
fn heavy_a_pattern_that_matches_nothing_is_refused_and_leaves_no_folder() {
    let bench = lab(PAIR);
    let ran = end(&bench, start(&bench, "--sim --limit hots"))
        .exits(2)
        .says("check the inventory");
    assert!(!ran.out.exists());
}

#[rstest]
#[case("-i inventory", "apt-get install ansible-core")]
#[case("-i nowhere", "there is no inventory nowhere")]
fn what_is_lacking_is_named(#[case] arguments: &str, #[case] remedy: &str) {
    let bench = lab(PAIR);
    let output = bench
        .command(&format!("rack run --sim {arguments}"))
        .env("PATH", "")
        .output();
    bench.finished(output.unwrap(), "").exits(2).says(remedy);
}

#[test]
fn the_steps_for_a_machine_touch_no_other_folder() {
    let bench = lab(PAIR);
    bench
        .doca_hil("rack on . leave 0")
        .exits(2)
        .says("only the role");
    assert!(bench.path("inventory").exists());
}

#[test]
fn heavy_each_machine_knows_the_waivers() {
    let bench = lab("host");
    let broken = "--sim --jobs 1 --delivery-timeout 1 --fault otlp-logs-flush-does-nothing";
    let cases =
        format!("{broken} one_log_arrives_over_http otlp::logs_last many_logs_arrive_over_http");
    bench.run("first", &cases).exits(1);
    bench
        .doca_hil("waive first 1 --ticket T-1 --until 2999-01-01")
        .exits(0);
    let ran = end(
        &bench,
        start(&bench, &format!("{cases} --waivers waivers.toml")),
    );
    assert_eq!(ran.with_verdict("waived").len(), 3, "{}", ran.text);
    assert!(!ran.file("results.json").contains("rests on"));
}
