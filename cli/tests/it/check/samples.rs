//! The install cases that run DOCA's samples.

use std::fs;

use crate::sources::root;
use crate::support::Bench;

fn installed() -> Bench {
    let bench = Bench::new();
    bench.doca_hil("sim install doca").exits(0);
    bench
}

#[test]
fn a_sample_that_passes_where_a_case_fails_is_named_beside_it() {
    let filters = "install::exporter_samples exporter::file_write::batches_are_stored";
    let ran = installed().run(
        "out",
        &format!("--doca-prefix doca --delivery-timeout 1 --fault file-batch-drops-last {filters}"),
    );
    let ran = ran
        .exits(1)
        .says("DOCA's sample simulated_export passes here, and all its records arrive");
    assert_eq!(ran.cases("install::")[0]["verdict"], "pass");
}

#[test]
fn a_sample_that_the_library_fails_is_a_failure_of_the_library() {
    let ran = installed().run(
        "out",
        "--doca-prefix doca --fault file-nothing-written install::exporter_samples",
    );
    let case = &ran
        .exits(1)
        .says("the sample simulated_export: ")
        .cases("install::")[0];
    assert_eq!(
        (&case["verdict"], &case["layer"]),
        (&"fail".into(), &"library".into())
    );
}

#[test]
fn a_sample_is_ended_before_it_forces_anything_and_an_unknown_reader_is_not_run() {
    let bench = installed();
    let folder = bench.path("doca/samples/doca_telemetry/simulated_phy");
    fs::copy(
        root().join("examples/check/diag_by_force.c"),
        folder.join("main.c"),
    )
    .unwrap();
    let run = |out| {
        bench
            .run(
                out,
                "--doca-prefix doca install::reader_samples install::samples_build",
            )
            .exits(0)
    };
    run("forcing")
        .says("ended before doca_telemetry_diag_create, which would have changed the card");
    fs::rename(&folder, folder.with_file_name("telemetry_new")).unwrap();
    run("unknown").says("it is not run");
}
