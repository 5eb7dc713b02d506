//! Wrappers for the `adp_retx` reader: the histogram of retransmission timeouts.

use std::ptr::null_mut;

use super::{Context, Create, Getter, Kind, NullCall, Step, ask};
pub use crate::compat::adp_retx::*;
use crate::sys::{self, doca_telemetry_adp_retx};
use crate::{Call, DeviceInfo, Guarded, Out, Raw};

pub const FIXED: u32 = sys::DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_FIXED;
pub const DOUBLE: u32 = sys::DOCA_TELEMETRY_ADP_RETX_HIST_BIN_WIDTH_MODE_DOUBLE;
/// Each time unit with its length in nanoseconds, the longest first.
pub const UNITS: [(u32, u64); 4] = [
    (sys::DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_MSEC, 1_000_000),
    (
        sys::DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC_100,
        100_000,
    ),
    (sys::DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_USEC, 1000),
    (sys::DOCA_TELEMETRY_ADP_RETX_HIST_TIME_UNIT_NSEC, 1),
];

/// Starting one replaces the device's histogram settings, for everyone.
pub type Retx = Context<doca_telemetry_adp_retx>;

// SAFETY: these are the domain's functions of the same names.
unsafe impl Kind for doca_telemetry_adp_retx {
    const CREATE: Create<Self> = Raw::doca_telemetry_adp_retx_create;
    const START: Step<Self> = Raw::doca_telemetry_adp_retx_start;
    const STOP: Step<Self> = Raw::doca_telemetry_adp_retx_stop;
    const DESTROY: Step<Self> = Raw::doca_telemetry_adp_retx_destroy;
}

pub fn cap_is_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it is a capability query.
    unsafe { super::is_supported(info, Raw::doca_telemetry_adp_retx_cap_is_supported) }
}

pub fn cap_histogram_is_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it is a capability query.
    unsafe {
        super::is_supported(
            info,
            Raw::doca_telemetry_adp_retx_cap_histogram_is_supported,
        )
    }
}

pub fn cap_get_hist_max_bins(info: &DeviceInfo) -> Call<u32> {
    // SAFETY: it writes one `u32`.
    unsafe { ask(info, Raw::doca_telemetry_adp_retx_cap_get_hist_max_bins) }
}

/// A mask of [`UNITS`].
pub fn cap_get_hist_time_units(info: &DeviceInfo) -> Call<u32> {
    // SAFETY: it writes one `u32`.
    unsafe { ask(info, Raw::doca_telemetry_adp_retx_cap_get_hist_time_units) }
}

/// A setting with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Bins(u32),
    FirstWidth(u16),
    SecondWidth(u16),
    WidthMode(u32),
    Unit(u32),
    /// `None` is the whole physical function.
    Function(Option<u16>),
    /// With 1, each read of a started context zeroes the device's bins.
    ClearOnRead(u8),
    Counting(u8),
}

type Get<S> = Getter<doca_telemetry_adp_retx, S>;

const BINS: Get<u32> = Raw::doca_telemetry_adp_retx_get_hist_num_bins;
const FIRST_WIDTH: Get<u16> = Raw::doca_telemetry_adp_retx_get_hist_bin0_width;
const SECOND_WIDTH: Get<u16> = Raw::doca_telemetry_adp_retx_get_hist_bin1_width;
const WIDTH_MODE: Get<u32> = Raw::doca_telemetry_adp_retx_get_hist_bin_width_mode;
const UNIT: Get<u32> = Raw::doca_telemetry_adp_retx_get_hist_time_unit;
const CLEAR_ON_READ: Get<u8> = Raw::doca_telemetry_adp_retx_get_hist_clear_on_read;
const COUNTING: Get<u8> = Raw::doca_telemetry_adp_retx_get_hist_count_enable;
const CHANGED: Get<u8> = Raw::doca_telemetry_adp_retx_detect_hist_conf_change;

impl Retx {
    pub fn set(&self, setting: Setting) -> Call<()> {
        let (raw, retx) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL.
        unsafe {
            match setting {
                Setting::Bins(count) => raw.doca_telemetry_adp_retx_set_hist_num_bins(retx, count),
                Setting::FirstWidth(width) => {
                    raw.doca_telemetry_adp_retx_set_hist_bin0_width(retx, width)
                }
                Setting::SecondWidth(width) => {
                    raw.doca_telemetry_adp_retx_set_hist_bin1_width(retx, width)
                }
                Setting::WidthMode(mode) => {
                    raw.doca_telemetry_adp_retx_set_hist_bin_width_mode(retx, mode)
                }
                Setting::Unit(unit) => raw.doca_telemetry_adp_retx_set_hist_time_unit(retx, unit),
                Setting::Function(Some(id)) => {
                    raw.doca_telemetry_adp_retx_set_hist_vhca_id(retx, id)
                }
                Setting::Function(None) => raw.doca_telemetry_adp_retx_unset_hist_vhca_id(retx),
                Setting::ClearOnRead(flag) => {
                    raw.doca_telemetry_adp_retx_set_hist_clear_on_read(retx, flag)
                }
                Setting::Counting(flag) => {
                    raw.doca_telemetry_adp_retx_set_hist_count_enable(retx, flag)
                }
            }
        }
    }

    /// The context's value of the setting that `like` is a value of.
    pub fn current(&self, like: Setting) -> Call<Setting> {
        // SAFETY: each getter checks for NULL, and writes one value of its type.
        unsafe {
            match like {
                Setting::Bins(_) => self.get(BINS).map(Setting::Bins),
                Setting::FirstWidth(_) => self.get(FIRST_WIDTH).map(Setting::FirstWidth),
                Setting::SecondWidth(_) => self.get(SECOND_WIDTH).map(Setting::SecondWidth),
                Setting::WidthMode(_) => self.get(WIDTH_MODE).map(Setting::WidthMode),
                Setting::Unit(_) => self.get(UNIT).map(Setting::Unit),
                Setting::Function(_) => self.function().map(Setting::Function),
                Setting::ClearOnRead(_) => self.get(CLEAR_ON_READ).map(Setting::ClearOnRead),
                Setting::Counting(_) => self.get(COUNTING).map(Setting::Counting),
            }
        }
    }

    fn function(&self) -> Call<Option<u16>> {
        let (mut is_set, mut id) = (Out::<u8>::new(), Out::<u16>::new());
        // SAFETY: the context is live or NULL, and the outputs outlive the call.
        let call = unsafe {
            self.raw().doca_telemetry_adp_retx_get_hist_vhca_id(
                self.as_ptr(),
                is_set.as_mut_ptr(),
                id.as_mut_ptr(),
            )
        };
        call.out(&is_set)
            .with_defect(id.overrun())
            .try_map(|is_set| (is_set != 0).then(|| id.written()).transpose())
    }

    /// Whether the device's settings differ from the context's, which then take them over.
    pub fn detect_hist_conf_change(&self) -> Call<bool> {
        // SAFETY: it checks for NULL, and writes one byte.
        unsafe { self.get(CHANGED) }.map(|changed| changed != 0)
    }

    /// `most` is what [`cap_get_hist_max_bins`] gave, however few are configured.
    pub fn read_hist_bins(&self, most: u16) -> Call<Vec<u64>> {
        let (mut count, mut buffer) = (
            Out::<u32>::new(),
            Guarded::new(usize::from(most) * size_of::<u64>()),
        );
        // SAFETY: the context is live or NULL, and the buffer has the stated size and is guarded.
        let call = unsafe {
            self.raw().doca_telemetry_adp_retx_read_hist_bins(
                self.as_ptr(),
                count.as_mut_ptr(),
                buffer.as_mut_ptr(),
            )
        };
        call.out(&count)
            .with_defect(buffer.overrun())
            .try_map(|count| buffer.items(count as usize))
    }

    /// Each capability query and getter with each of its pointers NULL in turn.
    pub fn null_queries(&self, info: &DeviceInfo) -> Vec<NullCall> {
        let (raw, retx, doca) = (self.raw(), self.as_ptr(), self.doca());
        let (mut is_set, mut id) = (Out::new(), Out::new());
        let mut calls = vec![NullCall::new(
            "context",
            Self::null(doca).function().map(drop),
        )];
        // SAFETY: all of them document the check, and the other pointers of each call are valid.
        unsafe {
            calls.extend([
                NullCall::of_support(doca, Raw::doca_telemetry_adp_retx_cap_is_supported),
                NullCall::of_support(
                    doca,
                    Raw::doca_telemetry_adp_retx_cap_histogram_is_supported,
                ),
                NullCall::new(
                    "flag",
                    raw.doca_telemetry_adp_retx_get_hist_vhca_id(retx, null_mut(), id.as_mut_ptr()),
                ),
                NullCall::new(
                    "id",
                    raw.doca_telemetry_adp_retx_get_hist_vhca_id(
                        retx,
                        is_set.as_mut_ptr(),
                        null_mut(),
                    ),
                ),
            ]);
            let pairs = [
                NullCall::of_query::<u32>(info, Raw::doca_telemetry_adp_retx_cap_get_hist_max_bins),
                NullCall::of_query::<u32>(
                    info,
                    Raw::doca_telemetry_adp_retx_cap_get_hist_time_units,
                ),
                self.null_calls_of(BINS),
                self.null_calls_of(FIRST_WIDTH),
                self.null_calls_of(SECOND_WIDTH),
                self.null_calls_of(WIDTH_MODE),
                self.null_calls_of(UNIT),
                self.null_calls_of(CLEAR_ON_READ),
                self.null_calls_of(COUNTING),
            ];
            calls.extend(pairs.into_iter().flatten());
        }
        calls
    }

    /// The two reads of the device with each of their pointers NULL in turn.
    pub fn null_reads(&self, most: u16) -> Vec<NullCall> {
        let (raw, retx) = (self.raw(), self.as_ptr());
        let (mut count, mut spare) = (
            Out::new(),
            Guarded::new(usize::from(most) * size_of::<u64>()),
        );
        let mut calls = vec![NullCall::new(
            "context",
            Self::null(self.doca()).read_hist_bins(most).map(drop),
        )];
        // SAFETY: both document the check, and the other pointers of each call are valid.
        unsafe {
            calls.extend([
                NullCall::new(
                    "count",
                    raw.doca_telemetry_adp_retx_read_hist_bins(
                        retx,
                        null_mut(),
                        spare.as_mut_ptr(),
                    ),
                ),
                NullCall::new(
                    "array",
                    raw.doca_telemetry_adp_retx_read_hist_bins(
                        retx,
                        count.as_mut_ptr(),
                        null_mut(),
                    ),
                ),
            ]);
            calls.extend(self.null_calls_of(CHANGED));
        }
        calls
    }
}
