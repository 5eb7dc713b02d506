//! A failure shrinks, and its C program fails on the faulty simulator and passes on the healthy one.

use std::fs;

use rstest::rstest;

use crate::sources::root;
use crate::support::{Bench, Ran};

#[rstest]
#[case(
    "phy-stop-wrong-code",
    "phy::lifecycle::generated_sequences@03:00.0",
    "[Create, Stop]"
)]
#[case(
    "diag-destroy-accepted-while-running",
    "diag::lifecycle::generated_sequences@03:00.0",
    "[Create, Configure, ApplyIds, Start, Destroy]"
)]
#[case(
    "exporter-netflow-init-after-destroy-refused",
    "generated_netflow_sequences",
    "[Init, Destroy, Init]"
)]
#[case(
    "exporter-opaque-before-start-crashes",
    "exporter::lifecycle::generated_sequences",
    "observed: a crash"
)]
#[case(
    "phy-null-accepted",
    "phy::lifecycle::null_arguments@03:00.0",
    "observed: DOCA_SUCCESS"
)]
#[case(
    "phy-read-driver-error",
    "phy::cadence::counters_never_fall@03:00.0",
    "observed: DOCA_ERROR_DRIVER"
)]
#[case(
    "pci-counters-overrun",
    "pci::read::counters_are_plausible@03:00.0",
    "8 bytes written past"
)]
#[case(
    "file-default-buffer-size-wrong",
    "documented_defaults",
    "expected: the output 60000"
)]
#[case(
    "file-first-record-lost",
    "file_write::one_record_is_stored",
    "in the data files"
)]
#[case(
    "prometheus-label-values-reversed",
    "prometheus::one_of_each_metric_is_scraped",
    "in a scrape"
)]
#[case(
    "prometheus-label-values-reversed",
    "prometheus::one_of_each_metric_is_written",
    "in a request"
)]
#[case(
    "otlp-drops-label",
    "otlp::one_of_each_metric_arrives_over_http",
    "in a request"
)]
#[case("netflow-swaps-words", "one_flow_arrives_on_flush", "in a datagram")]
#[case("phy-wrong-speed", "speed_is_the_ports@03:00.1", "speed")]
#[case(
    "diag-bytes-in-words",
    "on_demand_samples_follow_the_traffic@03:00.0",
    "rx_bytes"
)]
#[case(
    "phy-module-lanes-unwritten",
    "module_info_is_plausible@03:00.0",
    "number_of_lanes"
)]
fn a_reproducer_fails_while_the_bug_is_there(
    #[case] fault: &str,
    #[case] case: &str,
    #[case] shown: &str,
) {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let ran = bench
        .run(
            "out",
            &format!("--doca-prefix doca --seed 1 --delivery-timeout 1 --fault {fault} {case}"),
        )
        .exits(1);
    let failure = ran.with_verdict("fail").remove(0).to_string();
    let file = failure
        .split('"')
        .find(|text| text.ends_with("/reproducer.c"))
        .expect(&failure);
    bench.write("reproducer.c", ran.file(file));
    build_and_run(&bench, fault)
        .exits(1)
        .says("expected: ")
        .says(shown);
    build_and_run(&bench, "").exits(0);
}

/// On a card the program asks `ethtool`. No run on the simulator writes that form, so this swaps it in.
#[test]
fn a_reproducer_for_a_card_cannot_tell_without_its_witness() {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    let arguments = "--doca-prefix doca --fault diag-bytes-in-words on_demand_samples_follow_the_traffic@03:00.0";
    let ran = bench.run("out", arguments).exits(1);
    let source = ran.file(
        "evidence/reader.diag.load.on_demand_samples_follow_the_traffic@0000-03-00.0/reproducer.c",
    );
    let [simulated, real] = ["simulated_lab.c", "lab.c"].map(|name| {
        fs::read_to_string(root().join("harness/src/lab/reproducer/c").join(name)).unwrap()
    });
    assert!(source.contains(&simulated));
    bench.write("reproducer.c", source.replace(&simulated, &real));
    build_and_run(&bench, "")
        .exits(2)
        .says("cannot tell: `ethtool -S");
}

/// The program's own first line says how.
fn build_and_run(bench: &Bench, faults: &str) -> Ran {
    let source = fs::read_to_string(bench.path("reproducer.c")).unwrap();
    let command = source.lines().nth(1).unwrap().trim_start_matches(" * ");
    let mut shell = bench.program("sh");
    shell.args(["-c", &command.replace("cc ", "cc -Wall -Werror ")]);
    shell.env("PKG_CONFIG_PATH", bench.path("doca/lib/pkgconfig"));
    bench.finished(shell.env("DOCA_SIM_FAULTS", faults).output().unwrap(), "")
}
