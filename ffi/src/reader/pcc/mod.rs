//! Wrappers for the `pcc` reader: counters of programmable congestion control.

mod slots;

use std::ptr::{null, null_mut};

use super::{Context, Create, Getter, Kind, NullCall, Query, Step, ask};
pub use crate::compat::pcc::*;
use crate::sys::doca_telemetry_pcc;
use crate::{Call, DeviceInfo, Out, Raw, Representor, RepresentorInfo};
pub use slots::{Bank, List, Number, Text};

pub type Pcc = Context<doca_telemetry_pcc>;

// SAFETY: these are the domain's functions of the same names.
unsafe impl Kind for doca_telemetry_pcc {
    const CREATE: Create<Self> = Raw::doca_telemetry_pcc_create;
    const START: Step<Self> = Raw::doca_telemetry_pcc_start;
    const STOP: Step<Self> = Raw::doca_telemetry_pcc_stop;
    const DESTROY: Step<Self> = Raw::doca_telemetry_pcc_destroy;
}

pub fn cap_is_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it is a capability query.
    unsafe { super::is_supported(info, Raw::doca_telemetry_pcc_cap_is_supported) }
}

pub fn cap_rep_is_supported(representor: &RepresentorInfo) -> Call<bool> {
    let raw = representor.doca().raw();
    // SAFETY: the handle is live.
    unsafe { raw.doca_telemetry_pcc_cap_rep_is_supported(representor.as_ptr()) }.map(|()| true)
}

/// A size that is asked of the device. From 3.4 on, the first two mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceSize {
    Slots,
    Counters,
    AlgorithmText,
    CounterText,
}

impl DeviceSize {
    const ALL: [Self; 4] = [
        Self::Slots,
        Self::Counters,
        Self::AlgorithmText,
        Self::CounterText,
    ];

    fn query(self) -> Query<u32> {
        match self {
            Self::Slots => Raw::doca_telemetry_pcc_cap_get_max_algo_slots,
            Self::Counters => Raw::doca_telemetry_pcc_cap_get_max_num_counters,
            Self::AlgorithmText => Raw::doca_telemetry_pcc_cap_get_max_algo_info_len,
            Self::CounterText => Raw::doca_telemetry_pcc_cap_get_max_counter_info_len,
        }
    }

    pub fn ask(self, info: &DeviceInfo) -> Call<u32> {
        // SAFETY: each writes one `u32`.
        unsafe { ask(info, self.query()) }
    }
}

/// A size that is asked of a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Slots,
    Counters,
    Groups,
    Histograms,
    Bins,
    Edges,
    HistogramText,
}

impl Size {
    fn getter(self) -> Getter<doca_telemetry_pcc, u32> {
        match self {
            Self::Slots => Raw::doca_telemetry_pcc_get_max_algo_slots,
            Self::Counters => Raw::doca_telemetry_pcc_get_max_num_counters,
            Self::Groups => Raw::doca_telemetry_pcc_get_max_counter_groups_per_slot,
            Self::Histograms => Raw::doca_telemetry_pcc_get_max_histo_per_slot,
            Self::Bins => Raw::doca_telemetry_pcc_get_max_histo_bins,
            Self::Edges => Raw::doca_telemetry_pcc_get_max_histo_edges,
            Self::HistogramText => Raw::doca_telemetry_pcc_get_max_histo_desc_len,
        }
    }
}

/// What a context may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Groups,
    Histograms,
}

impl Feature {
    pub const ALL: [Self; 2] = [Self::Groups, Self::Histograms];

    /// The sizes that only a context with this feature gives.
    pub fn sizes(self) -> &'static [Size] {
        match self {
            Self::Groups => &[Size::Groups],
            Self::Histograms => &[
                Size::Histograms,
                Size::Bins,
                Size::Edges,
                Size::HistogramText,
            ],
        }
    }
}

impl Pcc {
    pub fn rep_create(representor: Representor) -> Call<Self> {
        let (doca, handle) = (representor.doca(), representor.as_ptr());
        // SAFETY: the representor is open, and stays so for as long as the context lives.
        unsafe {
            Self::adopt(doca, representor, |out| {
                doca.raw().doca_telemetry_pcc_rep_create(handle, out)
            })
        }
    }

    pub fn supports(&self, feature: Feature) -> Call<bool> {
        let query: Step<doca_telemetry_pcc> = match feature {
            Feature::Groups => Raw::doca_telemetry_pcc_cap_counter_group_is_supported,
            Feature::Histograms => Raw::doca_telemetry_pcc_cap_histo_is_supported,
        };
        // SAFETY: the context is live or NULL.
        unsafe { query(self.raw(), self.as_ptr()) }.map(|()| true)
    }

    pub fn size(&self, size: Size) -> Call<u32> {
        // SAFETY: each checks for NULL, and writes one `u32`.
        unsafe { self.get(size.getter()) }
    }

    /// Each capability query, and each size of the `supported` features, with each pointer NULL in turn.
    pub fn null_queries(&self, info: &DeviceInfo, supported: &[Feature]) -> Vec<NullCall> {
        let (raw, absent, mut out) = (self.raw(), Self::null(self.doca()), Out::new());
        let optional = supported.iter().flat_map(|feature| feature.sizes());
        let sizes = [Size::Slots, Size::Counters].iter().chain(optional);
        let features = Feature::ALL.map(|feature| absent.supports(feature).map(drop));
        let mut calls: Vec<_> = features.map(|call| NullCall::new("context", call)).into();
        // SAFETY: all of them document the check, and the other pointer of each call is valid.
        unsafe {
            calls.extend([
                NullCall::of_support(self.doca(), Raw::doca_telemetry_pcc_cap_is_supported),
                NullCall::new(
                    "representor",
                    raw.doca_telemetry_pcc_cap_rep_is_supported(null()),
                ),
                NullCall::new(
                    "representor",
                    raw.doca_telemetry_pcc_rep_create(null_mut(), out.as_mut_ptr()),
                ),
            ]);
            for size in DeviceSize::ALL {
                calls.extend(NullCall::of_query(info, size.query()));
            }
            for size in sizes {
                calls.extend(self.null_calls_of(size.getter()));
            }
        }
        calls
    }
}
