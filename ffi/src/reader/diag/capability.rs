//! What a device says of its diag support.

use std::ptr::{null, null_mut};

use super::{Clock, Mode};
use crate::reader::{self, NullCall, ask};
use crate::sys::doca_devinfo;
use crate::{Call, DeviceInfo, Out, Raw};

/// A query about one value of an enum.
type EnumQuery = unsafe fn(&Raw, *const doca_devinfo, u32, *mut u8) -> Call<()>;
const HAS_MODE: EnumQuery = Raw::doca_telemetry_diag_cap_is_sample_mode_supported;
const HAS_CLOCK: EnumQuery = Raw::doca_telemetry_diag_cap_is_data_timestamp_source_supported;

pub fn cap_is_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it is a capability query.
    unsafe { reader::is_supported(info, Raw::doca_telemetry_diag_cap_is_supported) }
}

pub fn cap_get_max_num_data_ids(info: &DeviceInfo) -> Call<u32> {
    // SAFETY: it writes one count.
    unsafe { ask(info, Raw::doca_telemetry_diag_cap_get_max_num_data_ids) }
}

pub fn cap_get_log_max_num_samples(info: &DeviceInfo) -> Call<u8> {
    // SAFETY: it writes one byte.
    unsafe { ask(info, Raw::doca_telemetry_diag_cap_get_log_max_num_samples) }
}

pub fn cap_is_data_clear_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it writes one byte.
    flag(unsafe { ask(info, Raw::doca_telemetry_diag_cap_is_data_clear_supported) })
}

pub fn cap_is_sync_start_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it writes one byte.
    flag(unsafe { ask(info, Raw::doca_telemetry_diag_cap_is_sync_start_supported) })
}

pub fn cap_is_sample_mode_supported(info: &DeviceInfo, mode: Mode) -> Call<bool> {
    has_value(info, HAS_MODE, mode as u32)
}

pub fn cap_is_data_timestamp_source_supported(info: &DeviceInfo, clock: Clock) -> Call<bool> {
    has_value(info, HAS_CLOCK, clock as u32)
}

fn has_value(info: &DeviceInfo, query: EnumQuery, value: u32) -> Call<bool> {
    let mut out = Out::new();
    // SAFETY: the handle is live, and the output outlives the call.
    flag(unsafe { query(info.doca().raw(), info.as_ptr(), value, out.as_mut_ptr()) }.out(&out))
}

fn flag(call: Call<u8>) -> Call<bool> {
    call.try_map(|answer| match answer {
        0 | 1 => Ok(answer == 1),
        _ => Err(format!("it answered {answer}, which is neither 0 nor 1")),
    })
}

pub(super) fn null_calls(info: &DeviceInfo) -> Vec<NullCall> {
    let (raw, mut out) = (info.doca().raw(), Out::new());
    // SAFETY: each query documents its checks, and the other pointer of each call is valid.
    unsafe {
        let mut calls = vec![NullCall::of_support(
            info.doca(),
            Raw::doca_telemetry_diag_cap_is_supported,
        )];
        calls.extend(NullCall::of_query(
            info,
            Raw::doca_telemetry_diag_cap_get_max_num_data_ids,
        ));
        calls.extend(NullCall::of_query(
            info,
            Raw::doca_telemetry_diag_cap_get_log_max_num_samples,
        ));
        calls.extend(NullCall::of_query(
            info,
            Raw::doca_telemetry_diag_cap_is_data_clear_supported,
        ));
        calls.extend(NullCall::of_query(
            info,
            Raw::doca_telemetry_diag_cap_is_sync_start_supported,
        ));
        for query in [HAS_MODE, HAS_CLOCK] {
            calls.push(NullCall::new(
                "device info",
                query(raw, null(), 0, out.as_mut_ptr()),
            ));
            calls.push(NullCall::new(
                "output",
                query(raw, info.as_ptr(), 0, null_mut()),
            ));
        }
        calls
    }
}
