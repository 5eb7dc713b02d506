//! How long calls take.

use std::thread::sleep;
use std::time::Duration;

use doca_hil_ffi::sys::DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND as ON_DEMAND;

use super::quirks;

const QUERY_ON_DEMAND: Duration = Duration::from_micros(2075);
const QUERY_OF_THE_RING: Duration = Duration::from_micros(64);

pub fn start() {
    if quirks::SLOW_CALLS.active() {
        sleep(Duration::from_millis(20));
    }
}

pub fn query(sample_mode: u32) {
    if quirks::SLOW_CALLS.active() {
        sleep(Duration::from_millis(1));
    }
    if quirks::FIRMWARE_PACED.active() {
        sleep(match sample_mode {
            ON_DEMAND => QUERY_ON_DEMAND,
            _ => QUERY_OF_THE_RING,
        });
    }
}
