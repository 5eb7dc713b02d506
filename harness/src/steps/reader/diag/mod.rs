//! What the `diag` cases may say: own the sampler, configure it, and judge its stream of samples.

mod config;
mod drift;
pub mod ids;
mod load;
mod loaded;
mod others;
mod owner;
mod sampler;
mod shortest_period;
mod soak;
mod stamps;
mod stream;

use doca_hil_ffi::reader::diag as ask;
pub use doca_hil_ffi::reader::diag::{Clock, Diag, Format, Mode, Setting};

use super::cap::{Limit, Questions};
use crate::lab::rig::Domain;
use crate::{Capability, Need};
pub use config::{Config, State, choices, limit};
pub use load::{TrafficLength, measure_load};
pub use loaded::Loaded;
pub use others::observe_other_ids;
pub use owner::{Claim, Owner, SIBLING};
pub use sampler::{Sampler, decoder, sample};
pub use shortest_period::measure_shortest_period;
pub use stream::Stream;

const DOMAIN: Capability = Capability {
    name: "diag",
    ask: ask::cap_is_supported,
};
const HAS_DATA_CLEAR: Capability = Capability {
    name: "diag.data_clear",
    ask: ask::cap_is_data_clear_supported,
};
const HAS_SYNC_START: Capability = Capability {
    name: "diag.sync_start",
    ask: ask::cap_is_sync_start_supported,
};

const fn has_mode(mode: Mode) -> Capability {
    match mode {
        Mode::Single => Capability {
            name: "diag.mode.single",
            ask: |info| ask::cap_is_sample_mode_supported(info, Mode::Single),
        },
        Mode::Repetitive => Capability {
            name: "diag.mode.repetitive",
            ask: |info| ask::cap_is_sample_mode_supported(info, Mode::Repetitive),
        },
        Mode::OnDemand => Capability {
            name: "diag.mode.on_demand",
            ask: |info| ask::cap_is_sample_mode_supported(info, Mode::OnDemand),
        },
    }
}

const fn has_clock(clock: Clock) -> Capability {
    match clock {
        Clock::FreeRunning => Capability {
            name: "diag.clock.free_running",
            ask: |info| ask::cap_is_data_timestamp_source_supported(info, Clock::FreeRunning),
        },
        Clock::RealTime => Capability {
            name: "diag.clock.real_time",
            ask: |info| ask::cap_is_data_timestamp_source_supported(info, Clock::RealTime),
        },
    }
}

pub const DIAG: Need = Need::Capability(DOMAIN);
pub const DATA_CLEAR: Need = Need::Capability(HAS_DATA_CLEAR);
pub const SYNC_START: Need = Need::Capability(HAS_SYNC_START);
pub const SINGLE: Need = Need::Capability(has_mode(Mode::Single));
pub const REPETITIVE: Need = Need::Capability(has_mode(Mode::Repetitive));
pub const ON_DEMAND: Need = Need::Capability(has_mode(Mode::OnDemand));
pub const FREE_RUNNING: Need = Need::Capability(has_clock(Clock::FreeRunning));
pub const REAL_TIME: Need = Need::Capability(has_clock(Clock::RealTime));

const MAX_IDS: Limit = Limit {
    name: "diag.max_data_ids",
    ask: |info| ask::cap_get_max_num_data_ids(info).map(u64::from),
};
const LOG_MAX_SAMPLES: Limit = Limit {
    name: "diag.log_max_samples",
    ask: |info| ask::cap_get_log_max_num_samples(info).map(u64::from),
};

pub const QUESTIONS: Questions = Questions {
    domain: Domain::Diag,
    gates: &[DOMAIN],
    features: &[
        HAS_DATA_CLEAR,
        HAS_SYNC_START,
        has_mode(Mode::Single),
        has_mode(Mode::Repetitive),
        has_mode(Mode::OnDemand),
        has_clock(Clock::FreeRunning),
        has_clock(Clock::RealTime),
    ],
    limits: &[MAX_IDS, LOG_MAX_SAMPLES],
};
