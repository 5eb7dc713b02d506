//! What the DPA domain supplies to the reader verbs.

mod events;
mod lists;
mod profile;
mod workload;

use doca_hil_ffi::reader::dpa as ask;
pub use doca_hil_ffi::reader::dpa::{
    ACTIVE, CUMULATIVE, Control, Dpa, INACTIVE, List, RESET, TRACER, Target,
};

use super::cap::{Limit, Questions};
use crate::lab::rig::Domain;
use crate::{Capability, Dut, Need, Outcome, legal};
pub use events::Trace;
pub use lists::{DpaReader, Process, Thread, Totals, or_nothing};
pub use profile::{Profile, profile, state_name};

const DOMAIN: Capability = Capability {
    name: "dpa",
    ask: ask::cap_is_supported,
};

pub const DPA: Need = Need::Capability(DOMAIN);

/// Reasons for [`Dut::only_if`].
pub const IDLE: &str = "the DPA is idle";
pub const NO_WORK: &str = "no DPA thread ran meanwhile";

pub const QUESTIONS: Questions = Questions {
    domain: Domain::Dpa,
    gates: &[DOMAIN],
    features: &[],
    limits: &[
        Limit {
            name: "dpa.all_process_id",
            ask: |info| ask::get_all_process_id(info).map(u64::from),
        },
        Limit {
            name: "dpa.all_thread_id",
            ask: |info| ask::get_all_thread_id(info).map(u64::from),
        },
    ],
};

pub fn create(dut: &Dut) -> Outcome<Dpa> {
    legal(Dpa::create(dut.device()?))
}

/// The target that stands for every thread of every process.
pub fn everyone(dut: &Dut) -> Outcome<Target> {
    Ok(Target {
        process: legal(dut.with_device_info(ask::get_all_process_id)?)?,
        thread: legal(dut.with_device_info(ask::get_all_thread_id)?)?,
    })
}

/// The released name of [`DpaReader`].
pub use self::DpaReader as Reader;
