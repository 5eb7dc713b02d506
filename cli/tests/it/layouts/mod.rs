//! Headers that differ from ours, are stale or are absent give right values or `blocked`.

mod releases;

use std::fs;

use rstest::rstest;

use crate::install::{assert_mentions, build_library, edit, installed, only_case};
use crate::support::{Bench, Ran};

const DIAG_HEADER: &str = "doca/include/doca_telemetry_diag.h";

#[rstest]
#[case::prototype(
    "uint32_t *bytes_out",
    "uint64_t *bytes_out",
    "prototypes_match",
    "enums_match",
    "diag_get_sample_size"
)]
#[case::enumerator(
    "SYNC_START = 1",
    "SYNC_START = 4",
    "enums_match",
    "prototypes_match",
    "SYNC_START is 4 there"
)]
fn a_difference_blocks_and_is_named(
    #[case] old: &str,
    #[case] new: &str,
    #[case] blocked: &str,
    #[case] passing: &str,
    #[case] words: &str,
) {
    let bench = installed("");
    edit(&bench, DIAG_HEADER, old, new);
    let ran = bench
        .run("out", "match_the_headers --doca-prefix doca")
        .exits(3);
    assert_mentions(&only_case(&ran, blocked, "blocked"), words);
    only_case(&ran, passing, "pass");
}

#[test]
fn stale_headers_are_compared_with_nothing() {
    let bench = installed("");
    edit(
        &bench,
        "doca/include/doca_version.h",
        "\"3.6.0000\"",
        "\"3.4.0012\"",
    );
    let ran = bench
        .run(
            "out",
            "prototypes_match version_sources_agree --doca-prefix doca",
        )
        .exits(3);
    assert_mentions(
        &only_case(&ran, "prototypes_match", "blocked"),
        "3.4.0012 is the version of the headers",
    );
    assert_mentions(
        &only_case(&ran, "agree", "deviation"),
        "doca_version.h says 3.4.0012",
    );
}

#[test]
fn a_capture_stands_in_for_headers_and_compiler() {
    let bench = installed("--release 3.4");
    bench
        .doca_hil("layouts lab/captured.json --doca-prefix doca")
        .exits(2)
        .says("lab/captured.json");
    bench.write("lab/rig.toml", "layouts = \"captured.json\"\n");
    bench
        .doca_hil("layouts lab/captured.json --doca-prefix doca")
        .exits(0)
        .says("3.4.0012");
    fs::remove_dir_all(bench.path("doca/include")).unwrap();

    let mut command =
        bench.command("run match_the_headers --doca-prefix doca --rig lab/rig.toml --out out");
    let ran = bench
        .finished(
            command.env("CC", "no-such-compiler").output().unwrap(),
            "out",
        )
        .exits(0);
    assert_mentions(
        &only_case(&ran, "prototypes_match", "pass"),
        "compared with the capture",
    );
}

#[test]
fn bad_captures_are_refused_and_nothing_is_overwritten() {
    let bench = installed("");
    bench.write("rig.toml", "layouts = \"notes.txt\"\n");
    let notes = bench.write("notes.txt", "mine");
    bench
        .doca_hil("layouts notes.txt --doca-prefix doca")
        .exits(2);
    bench
        .run("out", "install:: --doca-prefix doca --rig rig.toml")
        .exits(2)
        .says("cannot use the layout capture");
    assert_eq!(fs::read_to_string(notes).unwrap(), "mine");

    fs::remove_dir_all(bench.path("doca/include")).unwrap();
    bench
        .doca_hil("layouts --doca-prefix doca")
        .exits(2)
        .says("has no headers");
}

const PHY_HEADER: &str = "doca/include/doca_telemetry_phy.h";
const OPERATION_CASES: &str =
    "operation_info_is_whole@03:00.0 speed_is_the_ports@03:00.0 --doca-prefix doca";
const FIRST_FIELDS: &str = "    enum doca_telemetry_phy_protocol active_protocol;\n    enum doca_telemetry_phy_mng_state state;\n";
const SWAPPED_FIELDS: &str =
    "enum doca_telemetry_phy_mng_state state; enum doca_telemetry_phy_protocol active_protocol;\n";

/// Makes the 3.4 simulator fill its operation info in the layout that the headers now give.
fn follow_the_headers(bench: &Bench) {
    let mut fields = vec![
        "active_protocol",
        "state",
        "phy_state.eth_phy_state",
        "link_speed_active.link_speed_eth",
    ];
    fields.extend([
        "link_width",
        "fec_mode_active",
        "loopback_mode",
        "auto_negotiation",
    ]);
    let header = fs::read_to_string(bench.path(PHY_HEADER)).unwrap();
    let copies: String = fields
        .iter()
        .enumerate()
        .filter(|(_, field)| header.contains(&format!(" {};", field.rsplit('.').next().unwrap())))
        .map(|(word, field)| {
            format!(
                "info->{field} = words[{word}]{};",
                if *field == "link_width" {
                    " & 0xff"
                } else {
                    ""
                }
            )
        })
        .collect();
    let source = format!(
        r#"#include <dlfcn.h>
        #include <doca_telemetry_phy.h>
        doca_error_t doca_telemetry_phy_get_operation_info(
            struct doca_telemetry_phy *ctx, struct doca_telemetry_phy_operation_info *info) {{
            doca_error_t (*read)(void *, void *) = dlsym(dlopen("libdoca_common.so.2", RTLD_NOW), __func__);
            uint32_t words[8] = {{0}};
            doca_error_t result = read(ctx, words);
            {copies}
            return result;
        }}"#
    );
    build_library(
        bench,
        "libdoca_telemetry",
        &source,
        &["-Wl,--no-as-needed", "-Ldoca/lib", "-ldoca_common", "-ldl"],
    );
}

fn verdicts(ran: &Ran) -> Vec<String> {
    ran.cases("")
        .iter()
        .map(|case| case["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[rstest]
#[case::reordered(FIRST_FIELDS, SWAPPED_FIELDS, ["pass", "pass"])]
#[case::widened("uint8_t link_width;", "uint64_t link_width;", ["pass", "pass"])]
#[case::removed("enum doca_telemetry_phy_eth_link_speed link_speed_eth;", "", ["pass", "blocked"])]
fn a_changed_struct_is_read_rightly_or_blocks_the_cases_that_need_it(
    #[case] old: &str,
    #[case] new: &str,
    #[case] expected: [&str; 2],
) {
    let bench = installed("--release 3.4");
    edit(&bench, PHY_HEADER, old, new);
    follow_the_headers(&bench);
    let ran = bench.run("out", OPERATION_CASES);
    assert_eq!(verdicts(&ran), expected, "{}", ran.text);
}

#[test]
fn stale_headers_give_way_to_the_built_in_layout_or_to_none() {
    let bench = installed("--release 3.4");
    edit(&bench, PHY_HEADER, FIRST_FIELDS, SWAPPED_FIELDS);
    edit(
        &bench,
        "doca/include/doca_version.h",
        "\"3.4.0012\"",
        "\"3.3.0109\"",
    );
    assert_eq!(
        verdicts(&bench.run("known", OPERATION_CASES).exits(0)),
        ["pass", "pass"]
    );

    let unknown = bench.run(
        "unknown",
        &format!("{OPERATION_CASES} --fault install-runtime-other-update"),
    );
    assert_eq!(
        verdicts(&unknown.exits(3).says("no struct layouts are known")),
        ["blocked", "blocked"]
    );
}

fn remove_headers(bench: &Bench, is_removed: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(bench.path("doca/include")).unwrap() {
        let entry = entry.unwrap();
        if is_removed(&entry.file_name().to_string_lossy()) {
            fs::remove_file(entry.path()).unwrap();
        }
    }
}

fn without_headers(release: &str) -> Bench {
    let bench = installed(&format!("--release {release}"));
    remove_headers(&bench, |_| true);
    bench
}

#[test]
fn the_common_headers_alone_block_nothing_and_confirm_nothing() {
    let bench = installed("--release 3.4");
    remove_headers(&bench, |name| name.starts_with("doca_telemetry_"));
    let ran = bench
        .run("out", &format!("match_the_headers {OPERATION_CASES}"))
        .exits(0);
    assert_eq!(verdicts(&ran), ["pass", "pass"]);
    assert_mentions(
        &only_case(&ran, "operation_info_is_whole", "pass"),
        "used this release's built-in layouts of",
    );
    assert!(
        ran.file("results.json")
            .contains("the install has only DOCA's common headers")
    );
    bench
        .doca_hil("doctor --doca-prefix doca")
        .says("doca_telemetry_phy.h: not found in the headers")
        .says("those prototypes are compared with nothing");
}

#[test]
fn a_missing_header_leaves_the_comparison_open() {
    let bench = installed("--release 3.4");
    remove_headers(&bench, |name| name == "doca_telemetry_dpa.h");
    let ran = bench
        .run("out", "match_the_headers --doca-prefix doca")
        .exits(3);
    for case in ["prototypes_match", "enums_match"] {
        assert_mentions(
            &only_case(&ran, case, "inconclusive"),
            "nothing was compared for doca_telemetry_dpa.h:",
        );
    }
}

#[rstest]
#[case::healthy("3.3", "", "pass")]
#[case::wrong_value_in_a_shared_layout("3.3", "--fault pci-width-outside-enum", "inconclusive")]
#[case::wrong_value_in_a_built_in_layout("3.4", "--fault pci-width-outside-enum", "fail")]
fn a_failure_that_rests_on_a_shared_layout_is_inconclusive(
    #[case] release: &str,
    #[case] fault: &str,
    #[case] verdict: &str,
) {
    let arguments = format!("link_is_plausible@03:00.0 --doca-prefix doca {fault}");
    let case = only_case(
        &without_headers(release).run("out", &arguments),
        "",
        verdict,
    );
    let says_so = case
        .to_string()
        .contains("the layouts that the known releases share");
    assert_eq!(says_so, release == "3.3", "{case}");
}

#[test]
fn a_wrong_code_fails_whatever_the_layout() {
    let arguments =
        "every_sample_arrives_once@03:00.0 --doca-prefix doca --fault diag-query-driver-error";
    let case = only_case(&without_headers("3.3").run("out", arguments), "", "fail");
    assert_mentions(&case, "the layouts that the known releases share");
}

#[test]
fn doctor_names_the_shared_and_the_unknown_structs() {
    without_headers("3.3")
        .doca_hil("doctor --doca-prefix doca")
        .says("is inconclusive: diag_data_sample_format_0, ")
        .says("phy_counter_and_ber_info, phy_module_info, phy_operation_info");
}

#[test]
fn the_former_phy_tags_are_read_like_ours() {
    let bench = installed("--release 3.3");
    let tag = "struct doca_telemetry_phy_";
    edit(
        &bench,
        PHY_HEADER,
        &format!("{tag}operation"),
        &format!("{tag}pddr_operation"),
    );
    let ran = bench.run("out", &format!("prototypes_match {OPERATION_CASES}"));
    assert_eq!(verdicts(&ran.exits(0)), ["pass"; 3]);
}

#[test]
fn a_prototype_that_no_source_gives_needs_a_header_that_confirms_it() {
    let bench = installed("");
    let arguments = "empties_a_histogram@03:00.0 prototypes_match --doca-prefix doca";
    assert_eq!(verdicts(&bench.run("same", arguments)), ["pass", "pass"]);

    let (header, start) = ("doca/include/doca_telemetry_pcc.h", "clear_histo_bins(");
    edit(&bench, header, start, &format!("{start}int flags, "));
    let ran = bench.run("other", arguments).exits(0);
    assert_eq!(verdicts(&ran), ["pass"]);
    assert!(
        ran.file("results.json")
            .contains("no header of this release confirms ours")
    );
}
