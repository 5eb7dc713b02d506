//! The file, lifecycle and NetFlow cases, on a library that behaves as the real one was seen to.

use std::fs;

use rstest::rstest;
use serde_json::Value;

use crate::support::{Bench, Ran};

const SUITES: &str = "exporter::file_write exporter::lifecycle exporter::netflow";
/// For runs in which records are never found, and would be waited for in full.
const IMPATIENT: &str = "--delivery-timeout 1 --case-timeout 10";
/// A typed record, an opaque event and a flow, each in a file.
const STORED: [&str; 3] = [
    "one_record_is_stored",
    "one_opaque_event_is_stored",
    "flows_are_written_to_files",
];

fn case(ran: &Ran, name: &str) -> Value {
    ran.cases(&format!("::{name}")).remove(0)
}

fn names(ran: &Ran, verdict: &str) -> Vec<String> {
    let name = |case: &Value| Some(case["id"].as_str()?.rsplit_once("::")?.1.to_owned());
    let mut names = Vec::from_iter(ran.with_verdict(verdict).iter().filter_map(name));
    names.sort();
    names
}

#[rstest]
fn a_healthy_release_deviates_only_where_the_real_library_did(
    #[values("2.9", "3.0", "3.2.1", "3.3", "3.4", "3.6")] release: &str,
) {
    let arguments = format!("--sim --sim-release {release} {SUITES}");
    let ran = Bench::new().run("out", &arguments).exits(0);
    let advised = [
        "a_source_needs_a_started_schema",
        "an_unwritable_data_root_fails_the_start",
        "netflow_send_needs_a_start",
    ];
    assert_eq!(names(&ran, "deviation"), advised);

    let (accepted, crash) = ("DOCA_SUCCESS", "a crash (SIGSEGV)");
    let before_3_6 = |seen| if release == "3.6" { None } else { Some(seen) };
    let empty_schema = match release {
        "2.9" | "3.0" | "3.2.1" => ("clause", Some(crash)),
        _ => ("start", Some(accepted)),
    };
    #[rustfmt::skip]
    let answers = [
        ("starting_ipc_on_an_empty_schema", empty_schema),
        ("starting_a_source_before_its_schema", ("start", Some(accepted))),
        ("adding_a_type_after_the_start", ("add", Some(accepted))),
        ("starting_a_source_twice", ("second start", Some(accepted))),
        ("starting_a_schema_twice", ("second start", Some("DOCA_ERROR_INITIALIZATION"))),
        ("a_report_of_a_negative_count", ("report", Some(accepted))),
        ("a_report_of_an_unregistered_type", ("clause", Some(crash))),
        ("a_report_of_null_records", ("clause", Some(crash))),
        ("an_opaque_event_over_the_limit", ("report", Some("DOCA_ERROR_NO_MEMORY"))),
        ("a_repeated_field_name_is_refused", ("clause", before_3_6(accepted))),
        ("a_type_without_fields_is_refused", ("clause", before_3_6(crash))),
        ("adding_a_type_refuses_null", ("clause", before_3_6(crash))),
        ("ipc_status_needs_a_started_source", ("clause", before_3_6(accepted))),
        ("template_numbering_and_placement", ("each layout has an id of its own", Some("false"))),
    ];
    for (name, (observation, expected)) in answers {
        let seen = &case(&ran, name)["evidence"]["observations"][observation];
        assert_eq!(seen.as_str(), expected, "{name}");
    }
    let opaque = case(&ran, "opaque_events_up_to_the_limit_are_stored");
    assert_eq!(
        opaque["evidence"]["capabilities"]["opaque.max_data_size"],
        "32768"
    );
}

#[test]
fn a_library_that_follows_the_workflow_guide_passes_a_strict_run() {
    let quirks = "--quirk exporter-misuse-refused --quirk file-unwritable-root-refused";
    Bench::new()
        .run("out", &format!("--sim --strict {quirks} {SUITES}"))
        .exits(0);
}

#[rstest]
#[case(
    "exporter-netflow-flush-before-start-crashes",
    "netflow_flush_needs_a_start",
    "netflow_flush crashed"
)]
#[case(
    "exporter-netflow-second-start-wrong-code",
    "netflow_is_started_once",
    "DOCA_ERROR_INITIALIZATION"
)]
#[case(
    "netflow-file-write-ignored",
    "flows_are_written_to_files",
    "801 missing"
)]
#[case(
    "netflow-buffer-size-ignored",
    "a_full_buffer_is_delivered",
    "the first flow has not arrived"
)]
fn a_real_netflow_defect_fails_its_case(
    #[case] fault: &str,
    #[case] name: &str,
    #[case] words: &str,
) {
    let arguments = format!("--sim {IMPATIENT} --fault {fault} {name} settings_read_back");
    let ran = Bench::new().run("out", &arguments).exits(1).says(words);
    assert_eq!(names(&ran, "fail"), [name]);
}

#[rstest]
fn old_bytes_are_no_finding_even_without_collectx(
    #[values("", "--quirk file-short-pages", "--quirk file-no-slots")] format: &str,
) {
    let arguments = "--sim --sim-condition collectx-reader-fails exporter::file_write";
    Bench::new()
        .run("out", &format!("{arguments} {format}"))
        .exits(0);
}

#[rstest]
#[case("file-flush-keeps-buffer", "repeated")]
#[case("file-opaque-odd-size-rounded", "altered")]
#[case("file-destroy-repeats-last-page", "repeated")]
fn real_damage_among_old_bytes_fails_with_or_without_collectx(
    #[case] fault: &str,
    #[case] words: &str,
    #[values("", "--sim-condition collectx-reader-crashes")] reader: &str,
) {
    let arguments =
        format!("--sim {IMPATIENT} --fault {fault} {reader} many_opaque_events_are_stored");
    let ran = Bench::new().run("out", &arguments).exits(1);
    let message = case(&ran, "many_opaque_events_are_stored")["message"].to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn collectx_clears_only_the_records_that_it_shows_in_full() {
    let cases = STORED.join(" ") + " tiny_opaque_events_are_stored arrays_are_stored";
    let arguments = format!("--sim {IMPATIENT} --quirk file-not-verbatim {cases}");
    let ran = Bench::new().run("out", &arguments).exits(3);
    assert_eq!(names(&ran, "pass").len(), STORED.len() + 1);
    assert_eq!(names(&ran, "inconclusive"), ["arrays_are_stored"]);
}

#[rstest]
#[case("file-double-loses-precision", STORED[0], "another value in field level")]
#[case("file-opaque-odd-size-rounded", STORED[1], "has 100 bytes for 101")]
#[case(
    "file-opaque-odd-size-rounded",
    "tiny_opaque_events",
    "lost or changed"
)]
#[case("file-rotation-loses-page", "netflow::files_rotate_by_size", "missing")]
fn collectx_shows_damage_that_the_bytes_cannot(
    #[case] fault: &str,
    #[case] name: &str,
    #[case] words: &str,
) {
    let arguments = format!("--sim {IMPATIENT} --quirk file-not-verbatim --fault {fault} {name}");
    Bench::new().run("out", &arguments).exits(1).says(words);
}

#[rstest]
#[case("fails", "it cannot open")]
#[case("crashes", "it crashed, or did not finish")]
#[case("hangs", "it crashed, or did not finish")]
fn a_broken_reader_is_never_the_librarys_fault(#[case] trouble: &str, #[case] words: &str) {
    let arguments = format!(
        "--sim {IMPATIENT} --quirk file-not-verbatim --sim-condition collectx-reader-{trouble} {}",
        STORED.join(" ")
    );
    let ran = Bench::new().run("out", &arguments).exits(3).says(words);
    assert_eq!(names(&ran, "inconclusive").len(), STORED.len());
}

#[test]
fn an_installed_reader_is_asked_if_it_can_be_loaded() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let arguments = format!(
        "--doca-prefix doca {IMPATIENT} --quirk file-not-verbatim {}",
        STORED.join(" ")
    );
    bench.run("loaded", &arguments).exits(0);
    fs::remove_file(bench.path("doca/lib/libclx_api.so.1")).unwrap();
    bench.write("doca/lib/libclx_api.so.1", "no library");
    let ran = bench.run("damaged", &arguments).exits(3);
    assert_eq!(names(&ran, "inconclusive").len(), STORED.len());
    ran.says("libclx_api.so.1 cannot be loaded");
}

#[rstest]
fn missing_plugins_block_netflow_and_doctor_says_so_first(
    #[values("--sim --sim-condition no-collectx-plugins", "--doca-prefix doca")] target: &str,
) {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    fs::remove_dir_all(bench.path("doca/lib/exporters")).unwrap();
    let doctor = bench.doca_hil(&format!("doctor {target}")).exits(1);
    doctor.says("has no plug-in").says("collectx-clxapi");

    let arguments = format!("{target} {IMPATIENT} --profile qualification --soak 3");
    let ran = bench.run("out", &format!("{arguments} exporter::netflow"));
    let ran = ran.exits(3).says("collectx-clxapi");
    assert_eq!(names(&ran, "inconclusive"), [""; 0]);
    for name in [
        "one_flow_arrives_on_flush",
        "version_is_nine",
        "a_full_buffer_is_delivered",
        "a_late_collector_gets_later_flows",
        "highest_loss_free_rate",
    ] {
        let case = case(&ran, name);
        assert_eq!([&case["verdict"], &case["layer"]], ["blocked", "install"]);
    }
}

#[test]
fn a_library_that_never_recovers_from_an_outage_is_only_observed() {
    let arguments = format!("--sim --strict {IMPATIENT} --quirk netflow-gives-up");
    let cases = "collector_gets_later_flows one_flow_arrives_on_flush";
    let ran = Bench::new().run("out", &format!("{arguments} {cases}"));
    for case in ran.exits(0).cases("collector_gets_later_flows") {
        assert_eq!(case["evidence"]["observations"]["clause"], "does not hold");
    }
}

#[test]
fn a_flow_that_changes_after_an_outage_still_fails() {
    let arguments = "--fault netflow-swaps-words a_late_collector_gets_later_flows";
    Bench::new()
        .run("out", &format!("--sim {IMPATIENT} {arguments}"))
        .exits(1);
}
