//! When the harness itself runs short, the library is not blamed.

use rstest::rstest;

use crate::support::{BINARY, Bench};

/// Each folder is a tmpfs in a mount namespace, and fills once a stand-in DTS has begun to use one.
#[rstest]
#[ignore = "needs root"]
fn netns_a_temporary_folder_that_fills_fails_no_case(#[values("tmp", "/dev/shm")] folder: &str) {
    const SCRIPT: &str = r#"
        mkdir tmp && mount -t tmpfs -o size=32m tmpfs tmp || exit 99
        mount -t tmpfs -o size=32m tmpfs /dev/shm || exit 99
        case="a_few_marked_series --fault dts-drops-first-page --delivery-timeout 5"
        TMPDIR=$PWD/tmp "$1" run --sim $case --out out &
        until grep -qs Receiver out/evidence/*/events.jsonl; do kill -0 $! && sleep 0.01 || exit 98; done
        cat /dev/zero > "$2/filler" 2>/dev/null
        wait $!"#;
    let bench = Bench::new();
    let mut command = bench.program("unshare");
    command.args(["--mount", "bash", "-c", SCRIPT, "-", BINARY, folder]);
    let ran = bench.finished(command.output().unwrap(), "out").exits(3);
    assert_eq!(ran.with_verdict("fail").len(), 0);
    ran.says("was full during the case");
}
