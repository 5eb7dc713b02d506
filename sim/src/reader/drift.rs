//! A card whose reads have become slower. Raised from night to night, it rehearses a history.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// How many microseconds each read of a card takes beyond its usual time.
pub const DRIFT_VARIABLE: &str = "DOCA_SIM_DRIFT";

pub(super) fn delay_a_read() {
    static DELAY: LazyLock<Option<Duration>> = LazyLock::new(|| {
        let microseconds = std::env::var(DRIFT_VARIABLE).ok()?.parse::<u16>().ok()?;
        Some(Duration::from_micros(microseconds.into()))
    });
    if let Some(delay) = *DELAY {
        // A sleep would overshoot by more than a night's drift.
        let started = Instant::now();
        while started.elapsed() < delay {
            std::hint::spin_loop();
        }
    }
}
