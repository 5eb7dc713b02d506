use doca_hil_harness::check::samples;
use doca_hil_harness::ffi::Library::Telemetry;
use doca_hil_harness::install::{BUILD_TOOLS, LIBRARY_FILES};
use doca_hil_harness::prelude::*;

/// DOCA's own reader samples succeed on the port, of those that arm, clear and force nothing.
#[case(
    clause = "INSTALL-014",
    standing = Advised,
    source = Source::Workflow("doca-telemetry"),
    needs = [LIBRARY_FILES, BUILD_TOOLS, Need::Provided(|lab| samples::installed(lab, &[Telemetry]).map(drop))],
    catches = ["install-reader-sample-fails"],
)]
fn reader_samples_pass(dut: &Dut) -> Outcome {
    samples::expect_each(dut, &[Telemetry], |sample| sample.expect_to_pass_check(dut))
}
