//! Wrappers for the `dpa` reader: processes, threads and counters of the datapath accelerator.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::{Context, Create, Kind, NullCall, Step, ask};
pub use crate::compat::dpa::*;
use crate::sys::{self, doca_telemetry_dpa};
use crate::{Call, DeviceInfo, Guarded, Out, Raw, RecordLayout, RecordView};

/// A read takes no capacity, so this is the room for threads that begin after the size was asked.
const SPARE_BYTES: usize = 1 << 18;

pub const ACTIVE: u32 = sys::DOCA_TELEMETRY_DPA_COUNTER_STATE_ACTIVE;
pub const INACTIVE: u32 = sys::DOCA_TELEMETRY_DPA_COUNTER_STATE_INACTIVE;
pub const RESET: u32 = sys::DOCA_TELEMETRY_DPA_COUNTER_STATE_RESET;
pub const CUMULATIVE: u32 = sys::DOCA_TELEMETRY_DPA_COUNTER_TYPE_CUMULATIVE_EVENT;
pub const TRACER: u32 = sys::DOCA_TELEMETRY_DPA_COUNTER_TYPE_EVENT_TRACER;

pub type Dpa = Context<doca_telemetry_dpa>;

// SAFETY: these are the domain's functions of the same names.
unsafe impl Kind for doca_telemetry_dpa {
    const CREATE: Create<Self> = Raw::doca_telemetry_dpa_create;
    const START: Step<Self> = Raw::doca_telemetry_dpa_start;
    const STOP: Step<Self> = Raw::doca_telemetry_dpa_stop;
    const DESTROY: Step<Self> = Raw::doca_telemetry_dpa_destroy;
}

pub fn cap_is_supported(info: &DeviceInfo) -> Call<bool> {
    // SAFETY: it is a capability query.
    unsafe { super::is_supported(info, Raw::doca_telemetry_dpa_cap_is_supported) }
}

/// The id that stands for every process.
pub fn get_all_process_id(info: &DeviceInfo) -> Call<u32> {
    // SAFETY: it writes one `u32`.
    unsafe { ask(info, Raw::doca_telemetry_dpa_get_all_process_id) }
}

/// The id that stands for every thread.
pub fn get_all_thread_id(info: &DeviceInfo) -> Call<u32> {
    // SAFETY: it writes one `u32`.
    unsafe { ask(info, Raw::doca_telemetry_dpa_get_all_thread_id) }
}

/// Whom a list is about. The wildcard process needs the wildcard thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub process: u32,
    pub thread: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Processes,
    Threads,
    Totals,
    /// No document says whether reading them empties the trace.
    Events,
}

impl List {
    /// The struct of one row.
    pub fn record(self) -> &'static str {
        match self {
            Self::Processes => "doca_telemetry_dpa_process_info",
            Self::Threads => "doca_telemetry_dpa_thread_info",
            Self::Totals => "doca_telemetry_dpa_cumul_info",
            Self::Events => "doca_telemetry_dpa_event_sample",
        }
    }
}

/// Each changes the counters of a process for everyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Start,
    Stop,
    Restart,
}

/// What a list read wrote.
pub struct Rows {
    buffer: Guarded,
    count: usize,
}

impl Rows {
    /// Each row, or the defect that there are more than the buffer holds.
    pub fn views<'a>(
        &'a self,
        layout: &'a RecordLayout,
        stride: usize,
    ) -> Result<Vec<RecordView<'a>>, String> {
        let (count, bytes) = (self.count, self.buffer.bytes().len());
        if count.saturating_mul(stride) > bytes {
            return Err(format!(
                "it claims {count} rows of {stride} bytes in an output of {bytes}"
            ));
        }
        Ok((0..count)
            .map(|row| layout.view(&self.buffer, row * stride))
            .collect())
    }
}

impl Dpa {
    pub fn set_max_perf_event_samples(&self, count: u32) -> Call<()> {
        // SAFETY: the context is live or NULL.
        unsafe {
            self.raw()
                .doca_telemetry_dpa_set_max_perf_event_samples(self.as_ptr(), count)
        }
    }

    pub fn get_max_perf_event_samples(&self) -> Call<u32> {
        // SAFETY: it checks for NULL, and writes one `u32`.
        unsafe { self.get(Raw::doca_telemetry_dpa_get_max_perf_event_samples) }
    }

    /// In kHz.
    pub fn get_dpa_timer_freq(&self) -> Call<u32> {
        // SAFETY: it checks for NULL, and writes one `u32`.
        unsafe { self.get(Raw::doca_telemetry_dpa_get_dpa_timer_freq) }
    }

    pub fn get_counter_state(&self, process: u32) -> Call<u32> {
        let mut out = Out::new();
        // SAFETY: the context is live or NULL, and the output outlives the call.
        unsafe {
            self.raw().doca_telemetry_dpa_get_counter_state(
                self.as_ptr(),
                process,
                out.as_mut_ptr(),
            )
        }
        .out(&out)
    }

    pub fn get_counter_type(&self, process: u32) -> Call<u32> {
        let mut out = Out::new();
        // SAFETY: the context is live or NULL, and the output outlives the call.
        unsafe {
            self.raw()
                .doca_telemetry_dpa_get_counter_type(self.as_ptr(), process, out.as_mut_ptr())
        }
        .out(&out)
    }

    pub fn counter_start(&self, process: u32, kind: u32) -> Call<()> {
        self.control(Control::Start, process, kind)
    }

    pub fn counter_stop(&self, process: u32, kind: u32) -> Call<()> {
        self.control(Control::Stop, process, kind)
    }

    pub fn counter_restart(&self, process: u32, kind: u32) -> Call<()> {
        self.control(Control::Restart, process, kind)
    }

    pub fn control(&self, control: Control, process: u32, kind: u32) -> Call<()> {
        let (raw, dpa) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL.
        unsafe {
            match control {
                Control::Start => raw.doca_telemetry_dpa_counter_start(dpa, process, kind),
                Control::Stop => raw.doca_telemetry_dpa_counter_stop(dpa, process, kind),
                Control::Restart => raw.doca_telemetry_dpa_counter_restart(dpa, process, kind),
            }
        }
    }

    /// In bytes.
    pub fn size(&self, list: List, target: Target) -> Call<u32> {
        let mut out = Out::new();
        // SAFETY: the output outlives the call.
        let call = unsafe { self.fill_size(list, target, out.as_mut_ptr()) };
        call.out(&out)
            .try_map(|bytes| match bytes as usize <= Guarded::MAX_BYTES {
                true => Ok(bytes),
                false => Err(format!("it asks for {bytes} bytes")),
            })
    }

    /// `bytes` is what [`Self::size`] gave.
    pub fn read(&self, list: List, target: Target, bytes: u32) -> Call<Rows> {
        let (mut count, mut buffer) =
            (Out::new(), Guarded::with_spare(bytes as usize, SPARE_BYTES));
        // SAFETY: the buffer has the stated size, and is guarded.
        let call = unsafe { self.fill(list, target, count.as_mut_ptr(), buffer.as_mut_ptr()) };
        call.out(&count)
            .with_defect(buffer.overrun())
            .map(|count| Rows {
                buffer,
                count: count as usize,
            })
    }

    /// Each query, getter and setter with each of its pointers NULL in turn.
    pub fn null_queries(&self, info: &DeviceInfo, process: u32) -> Vec<NullCall> {
        let (raw, dpa, absent) = (self.raw(), self.as_ptr(), Self::null(self.doca()));
        let mut calls = vec![
            NullCall::new("context", absent.set_max_perf_event_samples(1)),
            NullCall::new("context", absent.get_counter_state(process).map(drop)),
            NullCall::new("context", absent.get_counter_type(process).map(drop)),
        ];
        // SAFETY: all of them document the check, and the other pointer of each call is valid.
        unsafe {
            calls.extend([
                NullCall::of_support(self.doca(), Raw::doca_telemetry_dpa_cap_is_supported),
                NullCall::new(
                    "output",
                    raw.doca_telemetry_dpa_get_counter_state(dpa, process, null_mut()),
                ),
                NullCall::new(
                    "output",
                    raw.doca_telemetry_dpa_get_counter_type(dpa, process, null_mut()),
                ),
            ]);
            calls.extend(NullCall::of_query::<u32>(
                info,
                Raw::doca_telemetry_dpa_get_all_process_id,
            ));
            calls.extend(NullCall::of_query::<u32>(
                info,
                Raw::doca_telemetry_dpa_get_all_thread_id,
            ));
            calls.extend(
                self.null_calls_of::<u32>(Raw::doca_telemetry_dpa_get_max_perf_event_samples),
            );
            calls.extend(self.null_calls_of::<u32>(Raw::doca_telemetry_dpa_get_dpa_timer_freq));
        }
        calls
    }

    /// The size and the read of a list with each of their pointers NULL in turn.
    pub fn null_lists(&self, list: List, target: Target) -> Vec<NullCall> {
        // A library may fill the array before it looks at the count.
        let bytes = self.size(list, target).value.unwrap_or_default();
        let (absent, mut count, mut spare) = (
            Self::null(self.doca()),
            Out::new(),
            Guarded::with_spare(bytes as usize, SPARE_BYTES),
        );
        let (count, spare) = (count.as_mut_ptr(), spare.as_mut_ptr());
        // SAFETY: all of them document the check, and the other pointers of each call are valid.
        unsafe {
            vec![
                NullCall::new("context", absent.fill_size(list, target, count)),
                NullCall::new("output", self.fill_size(list, target, null_mut())),
                NullCall::new("context", absent.fill(list, target, count, spare)),
                NullCall::new("count", self.fill(list, target, null_mut(), spare)),
                NullCall::new("array", self.fill(list, target, count, null_mut())),
            ]
        }
    }

    /// # Safety
    /// `out` must be NULL or valid.
    unsafe fn fill_size(&self, list: List, target: Target, out: *mut u32) -> Call<()> {
        let (raw, dpa, Target { process, thread }) = (self.raw(), self.as_ptr(), target);
        // SAFETY: the context is live or NULL, and the caller guarantees the output.
        unsafe {
            match list {
                List::Processes => raw.doca_telemetry_dpa_get_process_list_size(dpa, process, out),
                List::Threads => {
                    raw.doca_telemetry_dpa_get_thread_list_size(dpa, process, thread, out)
                }
                List::Totals => {
                    raw.doca_telemetry_dpa_get_cumul_samples_size(dpa, process, thread, out)
                }
                List::Events => raw.doca_telemetry_dpa_get_perf_event_samples_size(dpa, out),
            }
        }
    }

    /// # Safety
    /// Each output must be NULL, or have room for what the read writes.
    unsafe fn fill(
        &self,
        list: List,
        target: Target,
        count: *mut u32,
        rows: *mut c_void,
    ) -> Call<()> {
        let (raw, dpa, Target { process, thread }) = (self.raw(), self.as_ptr(), target);
        // SAFETY: the context is live or NULL, and the caller guarantees the outputs.
        unsafe {
            match list {
                List::Processes => {
                    raw.doca_telemetry_dpa_read_processes_list(dpa, process, count, rows.cast())
                }
                List::Threads => raw.doca_telemetry_dpa_read_thread_list(
                    dpa,
                    process,
                    thread,
                    count,
                    rows.cast(),
                ),
                List::Totals => raw.doca_telemetry_dpa_read_cumul_info_list(
                    dpa,
                    process,
                    thread,
                    count,
                    rows.cast(),
                ),
                List::Events => raw.doca_telemetry_dpa_read_perf_event_list(
                    dpa,
                    process,
                    thread,
                    count,
                    rows.cast(),
                ),
            }
        }
    }
}
