//! How `check` runs a program, and which programs it can watch.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

use doca_hil_harness::wait_until;
use rstest::rstest;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{PROGRAMS, built, built_with};
use crate::support::{BINARY, Bench};

#[rstest]
#[case("./app threads", "4000 of 4000 typed events")]
#[case("./app children", "1500 of 1500 typed events")]
#[case("./app daemon", "5 of 5 typed events")]
#[case("./app many 200000", "200000 of 200000 typed events")]
#[case("./app many-sources", "1100 of 1100 typed events")]
#[case("./app opaque", "50 of 50 opaque events")]
#[case("./app ipc", "the simulator does not use DOCA's own folders")]
#[case("sh -c './app five && ./app five'", "10 of 10 typed events")]
#[case("--for 1.5 ./app serve", "typed events there")]
#[case("--for 1.5 ./app serve-and-clean-up", "typed events there")]
#[case("--for 1.5 --redirect ./app serve-metrics", "1 of 1 series arrived")]
fn a_correct_program_passes(#[case] arguments: &str, #[case] account: &str) {
    let ran = built(PROGRAMS).check(&format!("--strict {arguments}"));
    ran.exits(0).finds(&[]).says(account);
}

#[test]
fn files_of_an_earlier_run_do_not_count() {
    let bench = built("right");
    bench.check("./app").exits(0);
    let again = bench.doca_hil("check --sim --fault file-nothing-written ./app");
    again.exits(1).says("no data file was written");
}

#[rstest]
fn ctrl_c_ends_the_program_and_not_the_check(#[values(true, false)] reaches_the_program: bool) {
    let bench = built(PROGRAMS);
    let mut command = bench.command("check --sim --strict --out out ./app serve-and-clean-up");
    let child = command
        .process_group(0)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let is_serving = || Ok(bench.path("is-serving").exists().then_some(()));
    wait_until(Duration::from_secs(60), is_serving)
        .unwrap()
        .unwrap();
    let send = if reaches_the_program {
        kill_process_group
    } else {
        kill_process
    };
    send(Pid::from_child(&child), Signal::INT).unwrap();
    bench
        .finished(child.wait_with_output().unwrap(), "out")
        .exits(0)
        .finds(&[]);
}

#[test]
fn input_output_and_arguments_are_untouched() {
    let bench = built(PROGRAMS);
    let mut command = bench.command("check --sim -- ./app echo --strict 'a b' ''");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"in\xffput").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(0), &b"[--strict][a b][]in\xffput"[..])
    );
}

#[test]
fn a_program_that_takes_its_functions_with_dlsym_is_watched() {
    let ran = built_with("cli/tests/it/check/by_dlsym.c", "-g -ldl")
        .check("./app")
        .exits(1);
    ran.finds(&["fail calls_succeed"])
        .says("by_dlsym.c:")
        .says("give the source an id and a tag");
}

#[test]
fn a_program_with_the_address_sanitizer_is_watched() {
    let bench = built_with("right", "-g -fsanitize=address -ldoca_telemetry_exporter");
    bench
        .check_with("./app", &[("ASAN_OPTIONS", "detect_leaks=0")])
        .exits(0)
        .says("100 of 100");
}

#[rstest]
#[case("true")]
#[case("env -i LD_LIBRARY_PATH=doca/lib ./app")]
fn a_program_whose_calls_are_not_seen_does_not_pass(#[case] command: &str) {
    let ran = built("right").check(command).exits(3);
    ran.finds(&["inconclusive calls_are_watched"])
        .says("made no call");
}

#[test]
fn a_program_that_cannot_be_watched_is_not_started() {
    let bench = built("right");
    fs::set_permissions(bench.path("app"), Permissions::from_mode(0o4755)).unwrap();
    bench.write("main.c", "int main(void) { return 0; }");
    let built = bench
        .program("cc")
        .args(["-static", "main.c", "-o", "static"])
        .status();
    assert!(built.unwrap().success());
    for (program, reason) in [
        ("./app", "is setuid"),
        ("./static", "linked statically"),
        ("./absent", "is no program"),
    ] {
        bench.check(program).exits(2).says(reason);
    }
    assert!(!bench.path("out").exists() && !bench.path("telemetry-data").exists());
}

#[test]
fn another_install_than_the_chosen_one_is_named() {
    let bench = built_with(
        "right",
        "-ldoca_telemetry_exporter -Wl,--disable-new-dtags,-rpath,$ORIGIN/doca/lib",
    );
    bench.doca_hil("sim install other").exits(0);
    bench
        .doca_hil("check --doca-prefix other ./app")
        .exits(3)
        .says("BLOCKED app::libraries_are_the_chosen_ones");
    bench
        .doca_hil("check --doca-prefix doca ./app")
        .exits(0)
        .says("(simulated)");
}

#[test]
fn a_program_that_loads_a_real_doca_under_sim_is_ended_before_its_first_call() {
    let bench = Bench::new();
    bench.write("real.c", "#include <stdio.h>\nint doca_telemetry_phy_start(void *phy) { return !fopen(\"touched\", \"w\"); }");
    bench.write("main.c", "int doca_telemetry_phy_start(void *);\nint main(void) { return doca_telemetry_phy_start(0); }");
    let build = "cc -shared -fPIC real.c -o libdoca_telemetry.so && cc main.c ./libdoca_telemetry.so -o app";
    assert!(
        bench
            .program("sh")
            .args(["-c", build])
            .status()
            .unwrap()
            .success()
    );
    bench
        .check("./app")
        .exits(3)
        .says("was ended before its first call");
    assert!(!bench.path("touched").exists());
}

/// `cargo install` copies the program and nothing else.
#[test]
fn the_program_alone_carries_its_libraries() {
    let bench = built("right");
    // Another process copies it, so that no child of this one can hold the copy open for writing.
    assert!(
        bench
            .program("cp")
            .args([BINARY, "alone"])
            .status()
            .unwrap()
            .success()
    );
    for arguments in ["sim install again", "check --sim ./app"] {
        let output = bench
            .program(bench.path("alone"))
            .args(arguments.split(' '))
            .output();
        bench.finished(output.unwrap(), "").exits(0);
    }
}

#[test]
fn its_record_is_an_ordinary_run_that_accepts_no_release() {
    let bench = built("counter_goes_down");
    bench.check("--redirect ./app").exits(1);
    bench
        .doca_hil("report out")
        .exits(1)
        .says("FAIL app::counters_never_fall");
    bench
        .doca_hil(
            "waive out 1 --ticket APP-1 --reason known --until 2999-01-01 --waivers waivers.toml",
        )
        .exits(0);
    bench
        .doca_hil("check --sim --redirect --waivers waivers.toml --out waived ./app")
        .exits(0)
        .says("WAIVED");
    bench
        .doca_hil("report waived --require-acceptance")
        .exits(3);
}

#[test]
fn the_manual_lists_every_rule() {
    let rules = Bench::new().doca_hil("explain app::").exits(0).text;
    let page = fs::read_to_string(crate::sources::root().join("docs/check.md")).unwrap();
    let names = Vec::from_iter(rules.lines().filter_map(|line| line.strip_prefix("app::")));
    assert!(names.len() > 20);
    assert_eq!(
        Vec::from_iter(
            names
                .iter()
                .filter(|name| !page.contains(&format!("`{name}`")))
        ),
        [] as [&&str; 0]
    );
}
