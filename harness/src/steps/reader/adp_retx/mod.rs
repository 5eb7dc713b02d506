//! What the adaptive-retransmission domain supplies to the reader verbs.

mod provoked;
mod recording;
mod shape;

use doca_hil_ffi::reader::adp_retx as ask;
pub use doca_hil_ffi::reader::adp_retx::{DOUBLE, FIXED, Retx, Setting, UNITS};

use super::cap::{Limit, Questions};
#[allow(deprecated)]
pub use crate::compat::stimuli::is_recording;
use crate::lab::rig::Domain;
use crate::{Capability, Dut, Need, Outcome, legal};
pub use provoked::Gain;
pub use recording::{Histogram, Recording, with_histogram};
pub use shape::{Limits, Shape};

const DOMAIN: Capability = Capability {
    name: "adp_retx",
    ask: ask::cap_is_supported,
};
pub const HAS_HISTOGRAM: Capability = Capability {
    name: "adp_retx.histogram",
    ask: ask::cap_histogram_is_supported,
};

pub const RETX: Need = Need::Capability(DOMAIN);
pub const HISTOGRAM: Need = Need::Capability(HAS_HISTOGRAM);
pub const GETTERS: Need = Need::Symbol("doca_telemetry_adp_retx_get_hist_num_bins");
pub const DETECTOR: Need = Need::Symbol("doca_telemetry_adp_retx_detect_hist_conf_change");

pub const QUESTIONS: Questions = Questions {
    domain: Domain::AdpRetx,
    gates: &[DOMAIN],
    features: &[HAS_HISTOGRAM],
    limits: &[
        Limit {
            name: "adp_retx.max_bins",
            ask: |info| ask::cap_get_hist_max_bins(info).map(u64::from),
        },
        Limit {
            name: "adp_retx.time_units",
            ask: |info| ask::cap_get_hist_time_units(info).map(u64::from),
        },
    ],
};

/// Only [`with_histogram`] may start one.
pub fn create(dut: &Dut) -> Outcome<Retx> {
    legal(Retx::create(dut.device()?))
}

/// The vHCA of the port under test.
pub fn own_function(dut: &Dut) -> Outcome<u16> {
    legal(dut.with_device_info(|info| info.vhca_id())?)
}
