//! What the PCC domain supplies to the reader verbs.

mod clearing;
mod events;
mod image;
mod neighbours;
mod soak;

use doca_hil_ffi::reader::pcc as ask;
pub use doca_hil_ffi::reader::pcc::{Bank, DeviceSize, Feature, List, Number, Pcc, Size, Text};
use doca_hil_ffi::{Representor, RepresentorFilter, Status};

use super::cap::says_yes;
use super::cap::{Limit, Questions};
#[allow(deprecated)]
pub use crate::compat::stimuli::{expect_events_counted, provoke_events};
use crate::lab::rig::Domain;
use crate::{Call, Capability, DocaError, Dut, Layer, Need, Outcome, Stop, legal};
pub use events::Read;
pub(crate) use image::missing_image;
pub use image::{Algorithm, PccReader, on_steady_image};
pub use neighbours::expect_domains_to_coexist;

const DOMAIN: Capability = Capability {
    name: "pcc",
    ask: ask::cap_is_supported,
};

pub const PCC: Need = Need::Capability(DOMAIN);
/// These three say only that the release can be asked. The answer takes a context or a representor.
pub const GROUPS: Need = Need::Symbol("doca_telemetry_pcc_cap_counter_group_is_supported");
pub const HISTOGRAMS: Need = Need::Symbol("doca_telemetry_pcc_cap_histo_is_supported");
pub const REPRESENTORS: Need = Need::Symbol("doca_telemetry_pcc_cap_rep_is_supported");

pub const QUESTIONS: Questions = Questions {
    domain: Domain::Pcc,
    gates: &[DOMAIN],
    features: &[],
    limits: &[
        Limit {
            name: "pcc.max_algo_info_len",
            ask: |info| DeviceSize::AlgorithmText.ask(info).map(u64::from),
        },
        Limit {
            name: "pcc.max_counter_info_len",
            ask: |info| DeviceSize::CounterText.ask(info).map(u64::from),
        },
    ],
};

/// As the snapshot names it.
pub fn feature_name(feature: Feature) -> &'static str {
    match feature {
        Feature::Groups => "pcc.counter_groups",
        Feature::Histograms => "pcc.histograms",
    }
}

/// As the snapshot names it.
pub fn size_name(size: Size) -> &'static str {
    match size {
        Size::Slots => "pcc.max_algo_slots",
        Size::Counters => "pcc.max_num_counters",
        Size::Groups => "pcc.max_counter_groups_per_slot",
        Size::Histograms => "pcc.max_histo_per_slot",
        Size::Bins => "pcc.max_histo_bins",
        Size::Edges => "pcc.max_histo_edges",
        Size::HistogramText => "pcc.max_histo_desc_len",
    }
}

pub fn create(dut: &Dut) -> Outcome<Pcc> {
    legal(Pcc::create(dut.device()?))
}

/// Asks the context, or on a release before 3.4 the device.
pub fn ask_size(dut: &Dut, pcc: &Pcc, size: Size) -> Outcome<Call<u32>> {
    let call = pcc.size(size);
    match (call.status, size) {
        (Status::Missing, Size::Slots) => dut.with_device_info(|info| DeviceSize::Slots.ask(info)),
        (Status::Missing, Size::Counters) => {
            dut.with_device_info(|info| DeviceSize::Counters.ask(info))
        }
        _ => Ok(call),
    }
}

/// `NOT_SUPPORTED` and a function that this release lacks both mean no.
/// Opens the port's first representor that claims PCC. The host side of a card has none.
pub fn representor(dut: &Dut) -> Outcome<Option<Representor>> {
    let (device, filter) = (dut.device()?, RepresentorFilter::Net);
    if !says_yes(device.info().supports_representor_filter(filter))? {
        return Ok(None);
    }
    let listed = device.representors(filter);
    let list = match listed.status {
        Status::Returned(DocaError::NOT_FOUND | DocaError::NOT_SUPPORTED) => return Ok(None),
        Status::Returned(code @ (DocaError::NOT_PERMITTED | DocaError::OPERATING_SYSTEM)) => {
            let reason = format!("this user may not list representors ({code})");
            return Err(Stop::blocked(Layer::Privilege, reason, "run as root"));
        }
        _ => legal(listed)?,
    };
    for info in list.iter() {
        if says_yes(ask::cap_rep_is_supported(&info))? {
            return legal(info.open()).map(Some);
        }
    }
    Ok(None)
}

/// The released name of [`PccReader`].
pub use self::PccReader as Reader;
