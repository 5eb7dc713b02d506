//! The `install` suite, on simulator installs that are whole, incomplete and mixed.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rstest::rstest;
use serde_json::{Value, json};

use crate::support::{BINARY, Bench, Ran};

/// A simulator install in `doca`.
pub fn installed(flags: &str) -> Bench {
    let bench = Bench::new();
    bench
        .doca_hil(&format!("sim install doca {flags}"))
        .exits(0);
    bench
}

pub fn edit(bench: &Bench, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(bench.path(file)).unwrap();
    assert!(text.contains(old), "{file} does not hold {old:?}");
    bench.write(file, text.replace(old, new));
}

pub fn script(bench: &Bench, file: &str, body: &str) {
    let path = bench.write(file, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// Puts a few lines of C in the place of a library.
pub fn replace_library(bench: &Bench, library: &str, source: &str) {
    build_library(bench, library, source, &[]);
}

pub fn build_library(bench: &Bench, library: &str, source: &str, flags: &[&str]) {
    let path = bench.path(&format!("doca/lib/{library}.so.2"));
    fs::remove_file(&path).unwrap();
    let mut compiler = bench.program("cc");
    compiler
        .args(["-shared", "-fPIC", "-Idoca/include"])
        .arg(bench.write("library.c", source));
    bench
        .finished(
            compiler.args(flags).arg("-o").arg(path).output().unwrap(),
            "",
        )
        .exits(0);
}

#[track_caller]
pub fn only_case(ran: &Ran, name: &str, verdict: &str) -> Value {
    let [case] = ran.cases(name).try_into().unwrap();
    assert_eq!(case["verdict"], verdict, "{case}");
    case
}

#[track_caller]
pub fn assert_mentions(case: &Value, words: &str) {
    assert!(case.to_string().contains(words), "no {words:?} in {case}");
}

#[rstest]
#[case("3.0", 10)]
#[case("3.6", 12)]
fn a_whole_install_passes(#[case] release: &str, #[case] passes: usize) {
    let bench = installed(&format!("--release {release}"));
    let ran = bench
        .run("out", "install:: --doca-prefix doca --strict")
        .exits(0);
    assert_eq!(
        (
            ran.with_verdict("pass").len(),
            ran.with_verdict("observed").len()
        ),
        (passes, 3),
        "{}",
        ran.text
    );
}

#[rstest]
#[case("install-runtime-other-update", "the loaded library is 3.6.1025")]
#[case("install-stale-doca-caps", "doca_caps says 2.10.0087")]
#[case(
    "install-stale-exporter-module",
    "doca-telemetry-exporter.pc says 2.10.0087"
)]
fn a_conflicting_source_is_named(#[case] fault: &str, #[case] words: &str) {
    let bench = Bench::new();
    let ran = bench
        .run(
            "out",
            &format!("version_sources_agree --sim --strict --fault {fault}"),
        )
        .exits(1);
    let case = only_case(&ran, "version_sources_agree", "deviation");
    assert_eq!(case["layer"], "install");
    assert_mentions(&case, words);
}

#[test]
fn an_absent_or_unreadable_source_is_no_conflict() {
    let bench = installed("");
    fs::remove_file(bench.path("doca/applications/VERSION")).unwrap();
    script(&bench, "doca/tools/doca_caps", "echo 2.9.1008; exit 1");
    let ran = bench
        .run("out", "version_sources --doca-prefix doca --strict")
        .exits(0);
    only_case(&ran, "version_sources_agree", "pass");
    let case = only_case(&ran, "version_sources_present", "observed");
    assert_mentions(&case, "applications/VERSION: absent");
    assert_mentions(&case, "doca_caps: unreadable");
    assert_mentions(&case, "as doca-env is absent");
}

#[rstest]
#[case::valid(json!(0), "deviation", "BlueField image says 3.4.0", "through doca-env --json")]
#[case::mistyped(json!("none"), "pass", "hugepages/available_2m", "as doca-env is unusable")]
fn doca_env_counts_only_if_it_is_valid(
    #[case] pages: Value,
    #[case] verdict: &str,
    #[case] words: &str,
    #[case] way: &str,
) {
    let report = json!({
        "version": {
            "pkg_config": "3.6.0000", "applications_version": "3.6.0", "doca_caps": "3.6.0000",
            "bfb": "3.4.0", "consistent": false,
        },
        "devices": [], "libraries": [{ "pkg_config_name": "doca-common", "installed": true, "pc_path": null }],
        "sample_paths": [],
        "drivers": { "mlx5_core_loaded": true, "mlx5_ib_loaded": true, "kernel_version": "6.8" },
        "hugepages": { "available_2m": pages, "available_1g": 0, "mount_point": null },
        "host_kind": "host", "bf_mode": null, "added_later": 1,
    });
    let bench = installed("");
    script(&bench, "doca/tools/doca-env", &format!("echo '{report}'"));
    let case = only_case(
        &bench.run("out", "version_sources_agree --doca-prefix doca"),
        "agree",
        verdict,
    );
    assert_mentions(&case, words);
    assert_mentions(&case, way);
}

#[test]
fn a_module_that_does_not_link_is_named_and_the_others_pass() {
    let bench = installed("");
    edit(
        &bench,
        "doca/lib/pkgconfig/doca-telemetry.pc",
        "-ldoca_telemetry",
        "-ldoca_gone",
    );
    let ran = bench
        .run("out", "module_builds --doca-prefix doca --strict")
        .exits(1);
    assert_mentions(&only_case(&ran, "reader_module", "deviation"), "doca_gone");
    assert_eq!(ran.with_verdict("pass").len(), 2);
}

#[test]
fn a_library_that_does_not_load_blocks_and_is_not_blamed() {
    let bench = installed("");
    let source = "int clx_gone(void); int doca_telemetry_exporter_netflow_start(void) { return clx_gone(); }";
    replace_library(&bench, "libdoca_telemetry_exporter", source);
    let case = only_case(
        &bench
            .run("out", "libraries_load --doca-prefix doca")
            .exits(3),
        "load",
        "blocked",
    );
    assert_eq!(case["layer"], "install");
    assert_mentions(&case, "clx_gone");
}

#[test]
fn an_export_that_we_have_never_heard_of_is_listed() {
    let bench = installed("");
    replace_library(
        &bench,
        "libdoca_telemetry",
        "void doca_telemetry_diag_start(void) {} void doca_telemetry_phy_novel(void) {}",
    );
    let ran = bench.run("out", "exports_that --doca-prefix doca");
    assert_mentions(&only_case(&ran, "exports_that", "observed"), "phy_novel");
}

#[test]
fn a_machine_without_tools_leaves_cases_out_and_exits_0() {
    let bench = installed("");
    let mut command = bench.command("run install:: --doca-prefix doca --strict --out out");
    let ran = bench
        .finished(
            command
                .env("PATH", bench.path("nothing"))
                .env_remove("CC")
                .output()
                .unwrap(),
            "out",
        )
        .exits(0);
    assert_mentions(
        &only_case(&ran, "version_sources_present", "observed"),
        "doca-common.pc: present",
    );
    assert!(
        ran.file("results.json")
            .contains("no C compiler is installed")
    );
}

#[test]
fn pkg_config_finds_an_install_in_a_folder_with_a_space() {
    let bench = Bench::new();
    bench.doca_hil("sim install 'my doca'").exits(0);
    let mut command = bench.command("run install:: --strict --out out");
    command.env("PKG_CONFIG_PATH", bench.path("my doca/lib/pkgconfig"));
    let ran = bench.finished(command.output().unwrap(), "out").exits(0);
    assert_eq!(ran.with_verdict("pass").len(), 12, "{}", ran.text);
}

#[test]
fn a_binary_on_its_own_can_install_the_simulator() {
    let bench = Bench::new();
    let alone = bench.path("doca-hil");
    bench
        .finished(
            bench
                .program("cp")
                .arg(BINARY)
                .arg(&alone)
                .output()
                .unwrap(),
            "",
        )
        .exits(0);
    let output = bench
        .program(alone)
        .args(["selftest", "install-damaged"])
        .output();
    let ran = bench.finished(output.unwrap(), "").exits(0);
    ran.says("2 of 2 faults caught,");
}

#[test]
fn selftest_without_a_compiler_says_what_it_did_not_try() {
    let bench = Bench::new();
    let output = bench
        .command("selftest install-sample")
        .env("PATH", "")
        .output();
    bench
        .finished(output.unwrap(), "")
        .exits(0)
        .says(" not tried)");
}
