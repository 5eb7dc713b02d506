//! What `check` finds, and what it lets pass.

use std::net::TcpListener;

use rstest::rstest;

use super::{PROGRAMS, built, built_with, free_port, place_of};

#[rstest]
#[case("right", "", "CollectX reads 100 of 100 typed events")]
#[case("right", "--quirk file-split-records", "100 of 100 typed events")]
#[case("right_metrics", "", "7 of 7 series arrived, and the last value of 7")]
#[case("right_metrics", "--quirk prometheus-lagging-values", "7 of 7 series")]
#[case("right_logs", "", "20 of 20 log records arrived unchanged")]
#[case(
    "right_netflow",
    "--quirk netflow-short-sends",
    "100 of 100 flows arrived unchanged"
)]
#[case("right_reader", "", "11 pass")]
fn a_right_example_passes_strictly(
    #[case] example: &str,
    #[case] flags: &str,
    #[case] account: &str,
) {
    let ran = built(example).check(&format!("--strict --redirect {flags} -- ./app"));
    ran.exits(0).finds(&[]).says(account);
}

#[rstest]
#[case("unpacked_struct", "source_report", &["fail records_match_the_schema"])]
#[case("report_before_start", "source_report", &["fail calls_are_in_order"])]
#[case("error_ignored", "schema_add_type", &["fail calls_succeed"])]
#[case("no_destination", "source_report", &["fail a_destination_is_enabled"])]
#[case("never_flushed", "source_report", &["fail files_are_written"])]
#[case("histogram_not_flushed", "histogram_observe", &["fail every_record_arrives", "deviation histograms_are_flushed"])]
#[case("counter_goes_down", "add_counter", &["fail counters_never_fall"])]
#[case("short_send", "netflow_send", &["fail short_sends_are_followed_up"])]
#[case("diag_by_force", "diag_create", &["deviation diag_is_not_forced"])]
#[case("spin_on_again", "diag_restart", &["deviation again_is_waited_out"])]
fn each_mistake_is_found_with_its_call_and_its_line(
    #[case] example: &str,
    #[case] call: &str,
    #[case] findings: &[&str],
) {
    let ran = built(example).check("--redirect --quirk netflow-short-sends -- ./app");
    let ran = ran
        .exits(findings[0].starts_with("fail").into())
        .finds(findings);
    let case = &ran.cases(findings[0].split_once(' ').unwrap().1)[0];
    assert!(case["call"].as_str().unwrap().ends_with(call), "{case}");
    assert!(
        case["message"]
            .as_str()
            .unwrap()
            .contains(&place_of(example, call)),
        "{case}"
    );
    assert_eq!(case["layer"], "program");
    assert!(
        case["rerun"]
            .as_str()
            .unwrap()
            .starts_with("doca-hil check --sim"),
        "{case}"
    );
    assert!(ran.file("junit.xml").contains(case["id"].as_str().unwrap()));
    assert!(ran.file("report.html").contains(&place_of(example, call)));
    ran.says("\n  rule ").says("\n  fix ");
}

#[rstest]
#[case("destroy-only", "deviation records_are_flushed")]
#[case("late-setting", "deviation order_follows_the_guide")]
fn a_rule_of_the_guide_alone_fails_only_a_strict_check(
    #[case] program: &str,
    #[case] finding: &str,
) {
    built(PROGRAMS)
        .check(&format!("./app {program}"))
        .exits(0)
        .finds(&[finding]);
    built(PROGRAMS)
        .check(&format!("--strict ./app {program}"))
        .exits(1)
        .finds(&[finding]);
}

#[rstest]
#[case("./app bad-root", 1, &["fail files_are_written"], "cannot write the data root /dev/null/data")]
#[case("--quirk file-slow-flush ./app race", 1, &["fail one_thread_at_a_time"], "another thread")]
#[case("./app nothing", 3, &["inconclusive one_event_arrives"], "published nothing")]
#[case("./app ipc nowhere", 3, &["blocked dts_receives"], "--redirect")]
#[case("./app fail", 1, &["fail program_succeeds"], "the program itself exited with status 7")]
#[case("./app crash", 1, &["fail program_succeeds"], "the program itself crashed (SIGABRT)")]
#[case("--fault install-runtime-older ./app five", 0, &["deviation versions_agree"], "the loaded library is")]
fn other_troubles_are_named(
    #[case] arguments: &str,
    #[case] code: i32,
    #[case] findings: &[&str],
    #[case] words: &str,
) {
    built(PROGRAMS)
        .check(arguments)
        .exits(code)
        .finds(findings)
        .says(words);
}

#[test]
fn it_stops_at_the_first_step_at_fault_and_says_what_lies_beyond() {
    let ran = built("never_flushed").check("./app").exits(1);
    ran.says("Not tested: app::records_are_flushed: the step \"file write\" comes first, and is at fault; it would say");
}

#[test]
fn a_crash_in_a_misplaced_call_names_the_call_and_the_mistake() {
    let ran = built("report_before_start")
        .check("--sim-release 3.3 ./app")
        .exits(1);
    let ran = ran.finds(&["fail calls_are_in_order", "fail program_succeeds"]);
    ran.says("source_report had not returned when the program crashed (SIGSEGV)");
}

#[test]
fn the_first_records_are_shown_as_doca_reads_them() {
    let ran = built("right").check("./app").exits(0);
    ran.says("1       bytes  uint64_t  1500      3000      4500");
}

#[rstest]
#[case(
    "unpacked_struct",
    "-O2 -g",
    "./app",
    1,
    "struct padded_sample has it at 8"
)]
#[case("right", "-O2 -g", "./app", 0, "struct port_sample has the layout")]
#[case(
    "right",
    "-O2",
    "./app",
    0,
    "would have it at 8, after padding; build it with -g"
)]
#[case(
    PROGRAMS,
    "-g",
    "./app copy",
    0,
    "does not show which struct was passed"
)]
#[case(
    PROGRAMS,
    "-O0",
    "./app zeroed-padding",
    3,
    "the first records look padded"
)]
fn padding_is_judged_as_surely_as_the_program_allows(
    #[case] source: &str,
    #[case] flags: &str,
    #[case] command: &str,
    #[case] code: i32,
    #[case] words: &str,
) {
    let bench = built_with(source, &format!("{flags} -ldoca_telemetry_exporter"));
    bench.check(command).exits(code).says(words);
}

/// The program is right, and the library is not.
#[rstest]
#[case("right", "file-nothing-written", "./app", "fail files_are_written")]
#[case(
    "right",
    "file-first-record-lost",
    "./app",
    "inconclusive every_record_arrives"
)]
#[case(
    PROGRAMS,
    "file-drops-rare-record",
    "./app many 60000",
    "fail every_record_arrives"
)]
#[case(
    PROGRAMS,
    "file-repeats-record-at-full-buffer",
    "./app many 60000",
    "inconclusive every_record_arrives"
)]
#[case(
    PROGRAMS,
    "file-opaque-odd-size-rounded",
    "./app opaque",
    "fail every_record_arrives"
)]
#[case(
    "right_metrics",
    "prometheus-increment-replaces",
    "./app",
    "fail every_record_arrives"
)]
#[case(
    "right_netflow",
    "netflow-drops-record-at-split",
    "./app",
    "fail every_record_arrives"
)]
#[case(
    "right_netflow",
    "netflow-swaps-words",
    "./app",
    "fail every_record_arrives"
)]
#[case(
    "right_logs",
    "otlp-grpc-drops-last",
    "env CLX_OPEN_TELEMETRY_TRANSPORT=grpc ./app",
    "fail every_record_arrives"
)]
#[case(PROGRAMS, "dts-drops-opaque", "./app ipc", "fail dts_receives")]
fn what_the_library_loses_or_changes_is_no_pass(
    #[case] source: &str,
    #[case] fault: &str,
    #[case] command: &str,
    #[case] finding: &str,
) {
    let ran = built(source).check(&format!(
        "--redirect --delivery-timeout 1 --fault {fault} {command}"
    ));
    assert_ne!(ran.code, Some(0), "{}", ran.text);
    ran.finds(&[finding]);
}

#[rstest]
#[case(
    "right_metrics",
    "PROMETHEUS_ENDPOINT",
    "127.0.0.1:PORT",
    "prometheus_receives"
)]
#[case(
    "right_metrics",
    "CLX_REMOTE_WRITE_RECEIVER",
    "http://localhost:PORT/push",
    "remote_write_receives"
)]
#[case(
    "right_metrics",
    "CLX_OPEN_TELEMETRY_RECEIVER",
    "http://127.0.0.1:PORT/v1/metrics",
    "otlp_receives"
)]
#[case(
    "right_logs",
    "CLX_OPEN_TELEMETRY_RECEIVER",
    "http://127.0.0.1:PORT/v1/logs",
    "otlp_receives"
)]
#[case(
    "no_destination",
    "PROMETHEUS_ENDPOINT",
    "http://127.0.0.1:PORT",
    "prometheus_receives"
)]
fn a_receiver_is_started_where_the_program_sends(
    #[case] example: &str,
    #[case] variable: &str,
    #[case] address: &str,
    #[case] rule: &str,
) {
    let address = address.replace("PORT", &free_port().to_string());
    let ran = built(example).check_with(
        "./app",
        &[("PROMETHEUS_ENDPOINT", ""), (variable, &address)],
    );
    let ran = ran.exits(0).finds(&[]).says(&address);
    assert_eq!(ran.cases(rule)[0]["verdict"], "pass");
    assert!(!ran.text.contains("redirected"), "{}", ran.text);
}

#[test]
fn a_destination_that_is_not_ours_is_blocked_until_it_is_redirected() {
    let theirs = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", theirs.local_addr().unwrap());
    let variables = [("PROMETHEUS_ENDPOINT", &*endpoint)];
    let ran = built("right_metrics")
        .check_with("./app", &variables)
        .exits(3);
    ran.finds(&["blocked one_event_arrives", "blocked prometheus_receives"])
        .says("--redirect");
    let ran = built("right_metrics")
        .check_with("--redirect ./app", &variables)
        .exits(0);
    ran.says(&format!("redirected the scrape endpoint {endpoint} to "));
}

#[test]
fn files_are_added_only_when_asked_for() {
    let ran = built("no_destination").check("--add-files ./app").exits(0);
    ran.says("added file write").says("100 of 100 typed events");
}

#[test]
fn a_dts_serves_the_programs_own_socket_folder_and_leaves_it_empty() {
    // A socket's path must be short.
    let folder = tempfile::tempdir_in("/dev/shm").unwrap();
    let ran = built(PROGRAMS)
        .check(&format!("./app ipc {}", folder.path().display()))
        .exits(0);
    let through = format!("DTS through {}: CollectX reads", folder.path().display());
    ran.says(&format!("{through} 20 of 20 typed"))
        .says(&format!("{through} 50 of 50 opaque"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[rstest]
#[case("right_metrics", "./app", "7 of 7 series")]
#[case("right_logs", "./app", "20 of 20 log records")]
#[case("right_netflow", "./app", "100 of 100 flows")]
#[case(PROGRAMS, "./app ipc", "ipc_sockets: CollectX reads 20 of 20")]
#[ignore = "needs Docker and the images of ci/images"]
fn docker_the_real_receivers_serve_a_program(
    #[case] source: &str,
    #[case] command: &str,
    #[case] account: &str,
) {
    built(source)
        .check(&format!("--containers --redirect {command}"))
        .exits(0)
        .says(account);
}
