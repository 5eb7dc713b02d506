//! The PHY reader: link state, bit errors and the cable.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{Context, Create, Fill, Kind, NullCall, Step, Support, is_supported};
use crate::sys::doca_telemetry_phy;
use crate::{Call, DeviceInfo, Guarded, Raw, Record};

/// No source gives the size of a samples struct. The largest known PHY struct has 66 KB.
const SAMPLES_BYTES: usize = 1 << 20;

pub type Phy = Context<doca_telemetry_phy>;

// SAFETY: these are the domain's functions of the same names.
unsafe impl Kind for doca_telemetry_phy {
    const CREATE: Create<Self> = Raw::doca_telemetry_phy_create;
    const START: Step<Self> = Raw::doca_telemetry_phy_start;
    const STOP: Step<Self> = Raw::doca_telemetry_phy_stop;
    const DESTROY: Step<Self> = Raw::doca_telemetry_phy_destroy;
}

/// What a capability query asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Domain,
    Operation,
    Module,
    Counters,
    Supported,
    Troubleshooting,
    FecHistogram,
    Cable,
    PreFecSamples,
}

impl Feature {
    pub const ALL: [Self; 9] = [
        Self::Domain,
        Self::Operation,
        Self::Module,
        Self::Counters,
        Self::Supported,
        Self::Troubleshooting,
        Self::FecHistogram,
        Self::Cable,
        Self::PreFecSamples,
    ];

    fn query(self) -> Support {
        match self {
            Self::Domain => Raw::doca_telemetry_phy_cap_is_supported,
            Self::Operation => Raw::doca_telemetry_phy_cap_operation_info_is_supported,
            Self::Module => Raw::doca_telemetry_phy_cap_module_info_is_supported,
            Self::Counters => Raw::doca_telemetry_phy_cap_counter_and_ber_info_is_supported,
            Self::Supported => Raw::doca_telemetry_phy_cap_supported_info_is_supported,
            Self::Troubleshooting => Raw::doca_telemetry_phy_cap_troubleshooting_info_is_supported,
            Self::FecHistogram => Raw::doca_telemetry_phy_cap_fec_histogram_info_is_supported,
            Self::Cable => Raw::doca_telemetry_phy_cap_management_cable_is_supported,
            Self::PreFecSamples => {
                Raw::doca_telemetry_phy_cap_pre_fec_ber_samples_info_is_supported
            }
        }
    }

    pub fn ask(self, info: &DeviceInfo) -> Call<bool> {
        // SAFETY: each is a capability query.
        unsafe { is_supported(info, self.query()) }
    }
}

/// A read whose struct has a known layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Operation,
    Module,
    Counters,
    Supported,
    Troubleshooting,
    FecHistogram,
    CablePage(u8),
    CableDump,
    CableMonitoring,
}

impl Area {
    pub const ALL: [Self; 9] = [
        Self::Operation,
        Self::Module,
        Self::Counters,
        Self::Supported,
        Self::Troubleshooting,
        Self::FecHistogram,
        Self::CablePage(0),
        Self::CableDump,
        Self::CableMonitoring,
    ];

    fn function(self) -> &'static str {
        match self {
            Self::Operation => "doca_telemetry_phy_get_operation_info",
            Self::Module => "doca_telemetry_phy_get_module_info",
            Self::Counters => "doca_telemetry_phy_get_counter_and_ber_info",
            Self::Supported => "doca_telemetry_phy_get_supported_info",
            Self::Troubleshooting => "doca_telemetry_phy_get_troubleshooting_info",
            Self::FecHistogram => "doca_telemetry_phy_get_fec_histogram_info",
            Self::CablePage(_) => "doca_telemetry_phy_get_management_cable_single_page_info",
            Self::CableDump => "doca_telemetry_phy_get_management_cable_dump_info",
            Self::CableMonitoring => "doca_telemetry_phy_get_management_cable_ddm_info",
        }
    }

    fn record(self) -> String {
        match self {
            Self::CablePage(_) | Self::CableDump => {
                "doca_telemetry_phy_management_cable_raw_info".into()
            }
            _ => self.function().replace("_get_", "_"),
        }
    }
}

/// A read of 3.6 whose struct no source describes. None is ever asked to clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Samples {
    PreFecBer,
    Ferc,
    SewMax,
    Snr,
    Pam4LevelTransition,
    LaserMonitors,
}

impl Samples {
    pub const ALL: [Self; 6] = [
        Self::PreFecBer,
        Self::Ferc,
        Self::SewMax,
        Self::Snr,
        Self::Pam4LevelTransition,
        Self::LaserMonitors,
    ];
}

impl Phy {
    pub fn get_operation_info(&self) -> Call<Record<'static>> {
        self.read(Area::Operation)
    }

    pub fn get_counter_and_ber_info(&self) -> Call<Record<'static>> {
        self.read(Area::Counters)
    }

    pub fn get_supported_info(&self) -> Call<Record<'static>> {
        self.read(Area::Supported)
    }

    pub fn get_troubleshooting_info(&self) -> Call<Record<'static>> {
        self.read(Area::Troubleshooting)
    }

    pub fn get_fec_histogram_info(&self) -> Call<Record<'static>> {
        self.read(Area::FecHistogram)
    }

    pub fn read(&self, area: Area) -> Call<Record<'static>> {
        self.read_over(area, Fill::Usual)
    }

    pub fn read_over(&self, area: Area, fill: Fill) -> Call<Record<'static>> {
        // SAFETY: the buffer has room for this release's struct.
        let read = |out| unsafe { self.fill(area, out) };
        self.read_record(area.function(), &area.record(), fill, read)
    }

    /// Gives how many bytes the library wrote.
    pub fn read_samples(&self, samples: Samples) -> Call<usize> {
        let mut buffer = Guarded::new(SAMPLES_BYTES);
        // SAFETY: the buffer is far larger than any PHY struct, and is guarded.
        let call = unsafe { self.fill_samples(samples, buffer.as_mut_ptr()) };
        call.with_defect(buffer.overrun())
            .map(|()| buffer.written_len())
    }

    /// Each query and each read, with each of its pointers NULL in turn.
    pub fn null_calls(&self, supported: &[Area]) -> Vec<NullCall> {
        let (null, mut spare) = (Self::null(self.doca()), Guarded::new(SAMPLES_BYTES));
        let mut calls = Vec::new();
        // SAFETY: all of them document the check, and the other pointer of each call is valid.
        unsafe {
            calls.extend(
                Feature::ALL.map(|feature| NullCall::of_support(self.doca(), feature.query())),
            );
            for area in Area::ALL {
                calls.push(NullCall::new(
                    "context",
                    null.fill(area, spare.as_mut_ptr()),
                ));
            }
            for samples in Samples::ALL {
                calls.push(NullCall::new(
                    "context",
                    null.fill_samples(samples, spare.as_mut_ptr()),
                ));
            }
            for &area in supported {
                calls.push(NullCall::new("output", self.fill(area, null_mut())));
            }
        }
        calls
    }

    /// # Safety
    /// `out` must be NULL, or have room for the area's struct.
    unsafe fn fill(&self, area: Area, out: *mut c_void) -> Call<()> {
        let (raw, phy) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL, and the caller guarantees the output.
        unsafe {
            match area {
                Area::Operation => raw.doca_telemetry_phy_get_operation_info(phy, out.cast()),
                Area::Module => raw.doca_telemetry_phy_get_module_info(phy, out.cast()),
                Area::Counters => raw.doca_telemetry_phy_get_counter_and_ber_info(phy, out.cast()),
                Area::Supported => raw.doca_telemetry_phy_get_supported_info(phy, out.cast()),
                Area::Troubleshooting => {
                    raw.doca_telemetry_phy_get_troubleshooting_info(phy, out.cast())
                }
                Area::FecHistogram => {
                    raw.doca_telemetry_phy_get_fec_histogram_info(phy, out.cast())
                }
                Area::CablePage(page) => raw
                    .doca_telemetry_phy_get_management_cable_single_page_info(
                        phy,
                        page,
                        out.cast(),
                    ),
                Area::CableDump => {
                    raw.doca_telemetry_phy_get_management_cable_dump_info(phy, out.cast())
                }
                Area::CableMonitoring => {
                    raw.doca_telemetry_phy_get_management_cable_ddm_info(phy, out.cast())
                }
            }
        }
    }

    /// # Safety
    /// `out` must have room for [`SAMPLES_BYTES`].
    unsafe fn fill_samples(&self, samples: Samples, out: *mut c_void) -> Call<()> {
        let (raw, phy) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL, and the caller guarantees the output.
        unsafe {
            match samples {
                Samples::PreFecBer => {
                    raw.doca_telemetry_phy_get_pre_fec_ber_samples_info(phy, 0, out.cast())
                }
                Samples::Ferc => raw.doca_telemetry_phy_get_ferc_samples_info(phy, 0, out.cast()),
                Samples::SewMax => {
                    raw.doca_telemetry_phy_get_sew_max_samples_info(phy, 0, out.cast())
                }
                Samples::Snr => raw.doca_telemetry_phy_get_snr_samples_info(phy, out.cast()),
                Samples::Pam4LevelTransition => {
                    raw.doca_telemetry_phy_get_pam4_level_transition_samples_info(phy, out.cast())
                }
                Samples::LaserMonitors => {
                    raw.doca_telemetry_phy_get_laser_monitors_samples_info(phy, out.cast())
                }
            }
        }
    }
}
