mod on_each_port;

use doca_hil_harness::check::samples;
use doca_hil_harness::ffi::Library::{self, Exporter, Telemetry};
use doca_hil_harness::install::{BUILD_TOOLS, LIBRARY_FILES};
use doca_hil_harness::prelude::*;

const BOTH: [Library; 2] = [Telemetry, Exporter];

/// The telemetry samples that are installed with DOCA build against it.
#[case(
    clause = "INSTALL-012",
    standing = Advised,
    source = Source::Workflow("doca-programming-guide"),
    needs = [LIBRARY_FILES, BUILD_TOOLS, Need::Provided(|lab| samples::installed(lab, &BOTH).map(drop))],
    catches = ["install-sample-does-not-build"],
)]
fn samples_build(dut: &Dut) -> Outcome {
    samples::expect_each(dut, &BOTH, |sample| sample.expect_to_build(dut).map(drop))
}

/// DOCA's own exporter samples succeed, and what they publish arrives.
#[case(
    clause = "INSTALL-013",
    standing = Advised,
    source = Source::Workflow("doca-telemetry-exporter"),
    needs = [LIBRARY_FILES, BUILD_TOOLS, Need::Provided(|lab| samples::installed(lab, &[Exporter]).map(drop))],
    catches = ["install-exporter-sample-fails"],
)]
fn exporter_samples_pass(dut: &Dut) -> Outcome {
    samples::expect_each(dut, &[Exporter], |sample| sample.expect_to_pass_check(dut))
}
