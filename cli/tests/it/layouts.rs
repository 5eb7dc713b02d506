//! Headers that differ from ours, are stale or are absent give right values or `blocked`.

use std::fs;

use rstest::rstest;

use crate::install::{assert_mentions, edit, installed, only_case};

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
