//! The `diag` domain: counters that the device samples by itself, for one owner at a time.

mod cadence;
mod cap;
mod lifecycle;
mod load;
mod read;

use doca_hil_harness::Source;

const GUIDE: Source = Source::Guide("doca-telemetry-diag");
const WORKFLOW: Source = Source::Workflow("doca-telemetry");
