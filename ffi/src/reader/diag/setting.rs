//! The eight settings of a diag context.

use std::fmt;

use super::Diag;
use crate::reader::NullCall;
use crate::{Call, Raw, sys};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Format {
    /// Format 0: each value with its ID and its own timestamp.
    Labelled = sys::DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_0,
    /// Format 1: 64-bit values.
    Wide = sys::DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_1,
    /// Format 2: 32-bit values.
    Narrow = sys::DOCA_TELEMETRY_DIAG_OUTPUT_FORMAT_2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Mode {
    Single = sys::DOCA_TELEMETRY_DIAG_SAMPLE_MODE_SINGLE,
    Repetitive = sys::DOCA_TELEMETRY_DIAG_SAMPLE_MODE_REPETITIVE,
    OnDemand = sys::DOCA_TELEMETRY_DIAG_SAMPLE_MODE_ON_DEMAND,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Clock {
    FreeRunning = sys::DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_FRC,
    RealTime = sys::DOCA_TELEMETRY_DIAG_TIMESTAMP_SOURCE_RTC,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Format,
    /// In nanoseconds.
    Period,
    LogSamples,
    MaxIds,
    /// 1 for a synchronised start.
    SyncMode,
    Mode,
    DataClear,
    Clock,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Labelled, Self::Wide, Self::Narrow];
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Repetitive, Self::Single, Self::OnDemand];
}

impl Clock {
    pub const ALL: [Self; 2] = [Self::FreeRunning, Self::RealTime];
}

impl Setting {
    pub const ALL: [Self; 8] = [
        Self::Format,
        Self::Period,
        Self::LogSamples,
        Self::MaxIds,
        Self::SyncMode,
        Self::Mode,
        Self::DataClear,
        Self::Clock,
    ];
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "format {}", *self as u32)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Single => "single mode",
            Self::Repetitive => "repetitive mode",
            Self::OnDemand => "on-demand mode",
        })
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FreeRunning => "free-running clock",
            Self::RealTime => "real-time clock",
        })
    }
}

/// As its setter and getter name it.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Format => "output_format",
            Self::Period => "sample_period",
            Self::LogSamples => "log_max_num_samples",
            Self::MaxIds => "max_num_data_ids",
            Self::SyncMode => "sync_mode",
            Self::Mode => "sample_mode",
            Self::DataClear => "data_clear",
            Self::Clock => "data_timestamp_source",
        })
    }
}

impl Diag {
    /// A value that is too large for its parameter becomes the largest that fits.
    pub fn set(&self, setting: Setting, value: u64) -> Call<()> {
        let (raw, diag) = (self.raw(), self.as_ptr());
        let (byte, word) = (
            value.try_into().unwrap_or(u8::MAX),
            value.try_into().unwrap_or(u32::MAX),
        );
        // SAFETY: the handle is live or NULL.
        unsafe {
            match setting {
                Setting::Format => raw.doca_telemetry_diag_set_output_format(diag, word),
                Setting::Period => raw.doca_telemetry_diag_set_sample_period(diag, value),
                Setting::LogSamples => raw.doca_telemetry_diag_set_log_max_num_samples(diag, byte),
                Setting::MaxIds => raw.doca_telemetry_diag_set_max_num_data_ids(diag, word),
                Setting::SyncMode => raw.doca_telemetry_diag_set_sync_mode(diag, word),
                Setting::Mode => raw.doca_telemetry_diag_set_sample_mode(diag, word),
                Setting::DataClear => raw.doca_telemetry_diag_set_data_clear(diag, byte),
                Setting::Clock => raw.doca_telemetry_diag_set_data_timestamp_source(diag, word),
            }
        }
    }

    pub fn setting(&self, setting: Setting) -> Call<u64> {
        // SAFETY: each getter checks its context, and writes one value.
        unsafe {
            match setting.getter() {
                Getter::Byte(getter) => self.get(getter).map(u64::from),
                Getter::Word(getter) => self.get(getter).map(u64::from),
                Getter::Long(getter) => self.get(getter),
            }
        }
    }

    pub(super) fn null_setting_calls(&self) -> impl Iterator<Item = NullCall> {
        Setting::ALL.into_iter().flat_map(|setting| {
            // SAFETY: each getter documents its checks, and writes one value.
            let getter_calls = unsafe {
                match setting.getter() {
                    Getter::Byte(getter) => self.null_calls_of(getter),
                    Getter::Word(getter) => self.null_calls_of(getter),
                    Getter::Long(getter) => self.null_calls_of(getter),
                }
            };
            let setter_call = NullCall::new("context", Self::null(self.doca()).set(setting, 0));
            getter_calls.into_iter().chain([setter_call])
        })
    }
}

enum Getter {
    Byte(crate::reader::Getter<sys::doca_telemetry_diag, u8>),
    Word(crate::reader::Getter<sys::doca_telemetry_diag, u32>),
    Long(crate::reader::Getter<sys::doca_telemetry_diag, u64>),
}

impl Setting {
    fn getter(self) -> Getter {
        match self {
            Self::Format => Getter::Word(Raw::doca_telemetry_diag_get_output_format),
            Self::Period => Getter::Long(Raw::doca_telemetry_diag_get_sample_period),
            Self::LogSamples => Getter::Byte(Raw::doca_telemetry_diag_get_log_max_num_samples),
            Self::MaxIds => Getter::Word(Raw::doca_telemetry_diag_get_max_num_data_ids),
            Self::SyncMode => Getter::Word(Raw::doca_telemetry_diag_get_sync_mode),
            Self::Mode => Getter::Word(Raw::doca_telemetry_diag_get_sample_mode),
            Self::DataClear => Getter::Byte(Raw::doca_telemetry_diag_get_data_clear),
            Self::Clock => Getter::Word(Raw::doca_telemetry_diag_get_data_timestamp_source),
        }
    }
}
