//! Wrappers for the `diag` reader: counters that the device samples by itself.

mod capability;
mod sample;
mod setting;

use std::ptr::{null, null_mut};
use std::rc::Rc;

use super::{Context, Create, Kind, NullCall, Step};
pub use crate::compat::diag::*;
use crate::sys::doca_telemetry_diag;
use crate::{Call, Device, DocaError, Guarded, Out, Raw, Status};
pub use capability::{
    cap_get_log_max_num_samples, cap_get_max_num_data_ids, cap_is_data_clear_supported,
    cap_is_data_timestamp_source_supported, cap_is_sample_mode_supported, cap_is_supported,
    cap_is_sync_start_supported,
};
pub use sample::{Batch, Decoder, Sample, Stamp};
pub use setting::{Clock, Format, Mode, Setting};

/// Its plain `create` does not force ownership.
pub type Diag = Context<doca_telemetry_diag>;

// SAFETY: these are diag's lifecycle functions.
unsafe impl Kind for doca_telemetry_diag {
    const CREATE: Create<Self> = |raw, device, out| {
        // SAFETY: the caller's pointers are passed on as they are.
        unsafe { raw.doca_telemetry_diag_create(device, 0, out) }
    };
    const START: Step<Self> = Raw::doca_telemetry_diag_start;
    const STOP: Step<Self> = Raw::doca_telemetry_diag_stop;
    const DESTROY: Step<Self> = Raw::doca_telemetry_diag_destroy;
}

impl Diag {
    /// Takes ownership from whoever has it.
    pub fn create_by_force(device: impl Into<Rc<Device>>) -> Call<Self> {
        let device = device.into();
        let (doca, handle) = (device.doca(), device.as_ptr());
        // SAFETY: the device is open, and stays so for as long as the context lives.
        unsafe {
            Self::adopt(doca, device, |out| {
                doca.raw().doca_telemetry_diag_create(handle, 1, out)
            })
        }
    }

    /// The context then needs a `stop`, even if it never starts.
    pub fn apply_config(&self) -> Call<()> {
        // SAFETY: the handle is live or NULL.
        self.stop_later(unsafe { self.raw().doca_telemetry_diag_apply_config(self.as_ptr()) })
    }

    pub fn check_data_id(&self, id: u64) -> Call<()> {
        // SAFETY: the handle is live or NULL.
        unsafe {
            self.raw()
                .doca_telemetry_diag_check_data_id(self.as_ptr(), id)
        }
    }

    pub fn apply_counters_list_by_id(&self, ids: &[u64]) -> Call<()> {
        self.apply_counters_list_by_id_with_blame(ids).0
    }

    /// Also gives the ID that the call blames, if it wrote one.
    pub fn apply_counters_list_by_id_with_blame(&self, ids: &[u64]) -> (Call<()>, Option<u64>) {
        let (count, mut blamed) = (u32::try_from(ids.len()).unwrap_or(u32::MAX), Out::new());
        // SAFETY: the handle is live or NULL, the list has `count` entries, and the output outlives the call.
        let call = unsafe {
            self.raw().doca_telemetry_diag_apply_counters_list_by_id(
                self.as_ptr(),
                ids.as_ptr(),
                count,
                blamed.as_mut_ptr(),
            )
        };
        (call.with_defect(blamed.overrun()), blamed.written().ok())
    }

    pub fn get_num_applied_counters(&self) -> Call<u32> {
        // SAFETY: it checks its context, and writes one count.
        unsafe { self.get(Raw::doca_telemetry_diag_get_num_applied_counters) }
    }

    /// Reads the `count` applied IDs into an array that has `spare` entries more.
    pub fn get_applied_counters_list_by_id(&self, count: u16, spare: u16) -> Call<Vec<u64>> {
        let capacity = u32::from(count) + u32::from(spare);
        let mut ids = Guarded::new(capacity as usize * size_of::<u64>());
        // SAFETY: the handle is live or NULL, and the array has the stated capacity.
        let call = unsafe {
            self.raw()
                .doca_telemetry_diag_get_applied_counters_list_by_id(
                    self.as_ptr(),
                    capacity,
                    ids.as_mut_ptr(),
                )
        };
        call.with_defect(ids.overrun())
            .try_map(|()| ids.items(count.into()))
    }

    pub fn get_sample_size(&self) -> Call<u32> {
        self.unless_null("doca_telemetry_diag_get_sample_size", || {
            // SAFETY: the handle is live, and it writes one size.
            unsafe { self.get(Raw::doca_telemetry_diag_get_sample_size) }
        })
    }

    /// Asks for up to `most` samples. The decoder must be of the applied format and IDs.
    pub fn query_counters(&self, decoder: &Decoder, most: u16) -> Call<Batch> {
        self.unless_null("doca_telemetry_diag_query_counters", || {
            let (mut buffer, mut count) = (decoder.buffer(most), Out::new());
            // SAFETY: the handle is live, and the buffer has room for `most` samples.
            let call = unsafe {
                self.raw().doca_telemetry_diag_query_counters(
                    self.as_ptr(),
                    buffer.as_mut_ptr(),
                    most.into(),
                    count.as_mut_ptr(),
                )
            };
            let skipped = call.status == Status::Returned(DocaError::SKIPPED);
            call.with_defect(buffer.overrun())
                .out(&count)
                .try_map(|count| {
                    if count > most.into() {
                        return Err(format!(
                            "it claims {count} samples where {most} were asked for"
                        ));
                    }
                    Ok(Batch {
                        samples: decoder.decode(&buffer, count as usize)?,
                        skipped,
                    })
                })
        })
    }

    pub fn restart(&self) -> Call<()> {
        // SAFETY: the handle is live or NULL.
        unsafe { self.raw().doca_telemetry_diag_restart(self.as_ptr()) }
    }

    pub fn reconfig_sample_period(&self, nanoseconds: u64) -> Call<()> {
        // SAFETY: the handle is live or NULL.
        unsafe {
            self.raw()
                .doca_telemetry_diag_reconfig_sample_period(self.as_ptr(), nanoseconds)
        }
    }

    /// For the two functions that document no NULL check.
    fn unless_null<T>(&self, function: &'static str, call: impl FnOnce() -> Call<T>) -> Call<T> {
        if self.as_ptr().is_null() {
            return Call::incompatible(function, "it may not be given a NULL context");
        }
        call()
    }

    /// Every documented NULL check beyond the lifecycle's. The context should be configured, and offer `id`.
    pub fn null_calls(&self, device: &Device, id: u64) -> Vec<NullCall> {
        let (raw, handle, nothing) = (self.raw(), self.as_ptr(), Self::null(self.doca()));
        let without_context = [
            nothing.apply_config(),
            nothing.check_data_id(id),
            nothing.apply_counters_list_by_id(&[id]),
            nothing.get_applied_counters_list_by_id(1, 0).map(drop),
            nothing.restart(),
            nothing.reconfig_sample_period(1_000_000),
        ];
        let mut calls = capability::null_calls(&device.info());
        calls.extend(without_context.map(|call| NullCall::new("context", call)));
        calls.extend(self.null_setting_calls());
        let mut blamed = Out::new();
        // SAFETY: each function documents the check, and its other pointers are valid.
        unsafe {
            calls.extend(self.null_calls_of(Raw::doca_telemetry_diag_get_num_applied_counters));
            calls.extend([
                NullCall::new(
                    "list",
                    raw.doca_telemetry_diag_apply_counters_list_by_id(
                        handle,
                        null(),
                        1,
                        blamed.as_mut_ptr(),
                    ),
                ),
                NullCall::new(
                    "output",
                    raw.doca_telemetry_diag_apply_counters_list_by_id(handle, &id, 1, null_mut()),
                ),
                NullCall::new(
                    "output",
                    raw.doca_telemetry_diag_get_applied_counters_list_by_id(handle, 1, null_mut()),
                ),
            ]);
        }
        calls
    }
}
