//! Reads of one algorithm slot, or of one of its histograms.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use super::Pcc;
use crate::reader::NullCall;
use crate::{Call, Guarded, Out};

/// Room for any output of a call that is to be refused.
const SPARE_BYTES: usize = 1 << 16;

/// One number about a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Id,
    Major,
    Minor,
    Counters,
}

/// The counters of a slot, or one of its groups of counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bank {
    pub slot: u8,
    pub group: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    Algorithm { slot: u8 },
    Counter { slot: u8, index: u8 },
    Histogram { id: u32 },
}

/// A read that gives a count and an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Counters(Bank),
    /// Zeroes the counters on the device.
    ClearedCounters(Bank),
    Groups {
        slot: u8,
    },
    Histograms {
        slot: u8,
    },
    Edges {
        id: u32,
    },
    Bins {
        id: u32,
    },
}

impl Pcc {
    pub fn get_algo_id(&self, slot: u8) -> Call<u32> {
        self.number(slot, Number::Id)
    }

    pub fn get_algo_major_version(&self, slot: u8) -> Call<u32> {
        self.number(slot, Number::Major)
    }

    pub fn get_algo_minor_version(&self, slot: u8) -> Call<u32> {
        self.number(slot, Number::Minor)
    }

    pub fn get_num_counters(&self, slot: u8) -> Call<u32> {
        self.number(slot, Number::Counters)
    }

    pub fn get_algo_info(&self, slot: u8, bytes: usize) -> Call<String> {
        self.text(Text::Algorithm { slot }, bytes)
    }

    pub fn get_histo_desc(&self, id: u32, bytes: usize) -> Call<String> {
        self.text(Text::Histogram { id }, bytes)
    }

    pub fn get_counter_groups_per_slot(&self, slot: u8, most: usize) -> Call<Vec<u32>> {
        self.list(List::Groups { slot }, most)
    }

    pub fn get_histo_ids_per_slot(&self, slot: u8, most: usize) -> Call<Vec<u32>> {
        self.list(List::Histograms { slot }, most)
    }

    pub fn get_histo_edges(&self, id: u32, most: usize) -> Call<Vec<u32>> {
        self.list(List::Edges { id }, most)
    }

    pub fn get_histo_bins(&self, id: u32, most: usize) -> Call<Vec<u32>> {
        self.list(List::Bins { id }, most)
    }

    pub fn number(&self, slot: u8, number: Number) -> Call<u32> {
        let mut out = Out::new();
        // SAFETY: the output outlives the call.
        unsafe { self.fill_number(slot, number, out.as_mut_ptr()) }.out(&out)
    }

    /// The flags of the algorithm and of its counters.
    pub fn get_algo_enable_status(&self, slot: u8) -> Call<(u8, u8)> {
        let (mut enabled, mut counting) = (Out::new(), Out::new());
        // SAFETY: the context is live or NULL, and the outputs outlive the call.
        let call = unsafe {
            self.raw().doca_telemetry_pcc_get_algo_enable_status(
                self.as_ptr(),
                slot,
                enabled.as_mut_ptr(),
                counting.as_mut_ptr(),
            )
        };
        call.out(&enabled).and_out(&counting)
    }

    pub fn get_histo_enable_status(&self, id: u32) -> Call<u8> {
        let mut out = Out::new();
        // SAFETY: the context is live or NULL, and the output outlives the call.
        unsafe {
            self.raw().doca_telemetry_pcc_get_histo_enable_status(
                self.as_ptr(),
                id,
                out.as_mut_ptr(),
            )
        }
        .out(&out)
    }

    /// The number of edges, and their mode.
    pub fn get_histo_edge_info(&self, id: u32) -> Call<(u32, u16)> {
        let (mut count, mut mode) = (Out::new(), Out::new());
        // SAFETY: the context is live or NULL, and the outputs outlive the call.
        let call = unsafe {
            self.raw().doca_telemetry_pcc_get_histo_edge_info(
                self.as_ptr(),
                id,
                count.as_mut_ptr(),
                mode.as_mut_ptr(),
            )
        };
        call.out(&count).and_out(&mode)
    }

    /// `bytes` is the size that the library states for such a text.
    pub fn text(&self, text: Text, bytes: usize) -> Call<String> {
        let mut buffer = Guarded::new(bytes);
        // SAFETY: the buffer has the stated size, and is guarded.
        unsafe { self.fill_text(text, buffer.as_mut_ptr()) }.text(&buffer)
    }

    /// `most` is the number of entries that the library states for such a list.
    pub fn list(&self, list: List, most: usize) -> Call<Vec<u32>> {
        // SAFETY: the buffer has the stated size, and is guarded.
        guarded_list(most, |count, array| unsafe {
            self.fill_list(list, count, array)
        })
    }

    /// Zeroes a histogram's bins on the device. It is refused unless the release's headers confirm its prototype.
    pub fn get_and_clear_histo_bins(&self, id: u32, most: usize) -> Call<Vec<u32>> {
        // The refusal is made when the layouts are chosen.
        let _ = self.doca().layouts();
        // SAFETY: the context is live or NULL, and the buffer has the stated size and is guarded.
        guarded_list(most, |count, bins| unsafe {
            self.raw()
                .doca_telemetry_pcc_get_and_clear_histo_bins(self.as_ptr(), id, count, bins)
        })
    }

    /// Zeroes the counters on the device, with a NULL array.
    pub fn clear(&self, bank: Bank) -> Call<()> {
        let mut count = Out::new();
        // SAFETY: the clearing reads take a NULL array, and the count outlives the call.
        unsafe { self.fill_list(List::ClearedCounters(bank), count.as_mut_ptr(), null_mut()) }
    }

    /// The reads of a slot with a NULL context, and if it is `counting` with each output NULL in turn.
    pub fn null_reads(&self, slot: u8, counting: bool) -> Vec<NullCall> {
        let mut calls = Vec::new();
        // SAFETY: all of them document the check, and each output is NULL or has room to spare.
        unsafe {
            for number in [Number::Id, Number::Major, Number::Minor, Number::Counters] {
                calls.extend(self.with_nulls(counting.into(), |pcc, out, _| {
                    pcc.fill_number(slot, number, out.cast())
                }));
            }
            for text in [Text::Algorithm { slot }, Text::Counter { slot, index: 0 }] {
                calls.extend(self.with_nulls(counting.into(), |pcc, out, _| {
                    pcc.fill_text(text, out.cast())
                }));
            }
            calls.extend(
                self.with_nulls(2 * usize::from(counting), |pcc, first, second| {
                    pcc.raw().doca_telemetry_pcc_get_algo_enable_status(
                        pcc.as_ptr(),
                        slot,
                        first.cast(),
                        second.cast(),
                    )
                }),
            );
        }
        calls
    }

    /// A list with a NULL context, and with each output NULL that may not be.
    pub fn null_lists(&self, list: List) -> Vec<NullCall> {
        let outputs = match list {
            List::ClearedCounters(_) => 1,
            _ => 2,
        };
        // SAFETY: all of them document the check, and each output is NULL or has room to spare.
        self.with_nulls(outputs, |pcc, count, array| unsafe {
            pcc.fill_list(list, count.cast(), array.cast())
        })
    }

    /// Makes `call` with a NULL context, and then with each of its first `outputs` NULL.
    fn with_nulls(
        &self,
        outputs: usize,
        call: impl Fn(&Self, *mut c_void, *mut c_void) -> Call<()>,
    ) -> Vec<NullCall> {
        let (mut first, mut second) = (Guarded::new(SPARE_BYTES), Guarded::new(SPARE_BYTES));
        let (first, second) = (first.as_mut_ptr(), second.as_mut_ptr());
        let absent = Self::null(self.doca());
        let attempts = [
            ("context", &absent, first, second),
            ("output", self, null_mut(), second),
            ("second output", self, first, null_mut()),
        ];
        let attempts = attempts.into_iter().take(1 + outputs);
        attempts
            .map(|(argument, pcc, first, second)| NullCall::new(argument, call(pcc, first, second)))
            .collect()
    }

    /// # Safety
    /// `out` must be NULL or valid.
    unsafe fn fill_number(&self, slot: u8, number: Number, out: *mut u32) -> Call<()> {
        let (raw, pcc) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL, and the caller guarantees the output.
        unsafe {
            match number {
                Number::Id => raw.doca_telemetry_pcc_get_algo_id(pcc, slot, out),
                Number::Major => raw.doca_telemetry_pcc_get_algo_major_version(pcc, slot, out),
                Number::Minor => raw.doca_telemetry_pcc_get_algo_minor_version(pcc, slot, out),
                Number::Counters => raw.doca_telemetry_pcc_get_num_counters(pcc, slot, out),
            }
        }
    }

    /// # Safety
    /// `out` must be NULL, or have room for the text.
    unsafe fn fill_text(&self, text: Text, out: *mut c_char) -> Call<()> {
        let (raw, pcc) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL, and the caller guarantees the output.
        unsafe {
            match text {
                Text::Algorithm { slot } => raw.doca_telemetry_pcc_get_algo_info(pcc, slot, out),
                Text::Counter { slot, index } => {
                    raw.doca_telemetry_pcc_get_counter_info(pcc, slot, index, out)
                }
                Text::Histogram { id } => raw.doca_telemetry_pcc_get_histo_desc(pcc, id, out),
            }
        }
    }

    /// # Safety
    /// Each output must be NULL, or have room for what the read writes.
    unsafe fn fill_list(&self, list: List, count: *mut u32, array: *mut u32) -> Call<()> {
        let (raw, pcc) = (self.raw(), self.as_ptr());
        // SAFETY: the context is live or NULL, and the caller guarantees the outputs.
        unsafe {
            match list {
                List::Counters(Bank { slot, group }) => match group {
                    None => raw.doca_telemetry_pcc_get_counters(pcc, slot, count, array),
                    Some(group) => {
                        raw.doca_telemetry_pcc_get_counter_group(pcc, slot, group, count, array)
                    }
                },
                List::ClearedCounters(Bank { slot, group }) => match group {
                    None => raw.doca_telemetry_pcc_get_and_clear_counters(pcc, slot, count, array),
                    Some(group) => raw.doca_telemetry_pcc_get_and_clear_counter_group(
                        pcc, slot, group, count, array,
                    ),
                },
                List::Groups { slot } => {
                    raw.doca_telemetry_pcc_get_counter_groups_per_slot(pcc, slot, count, array)
                }
                List::Histograms { slot } => {
                    raw.doca_telemetry_pcc_get_histo_ids_per_slot(pcc, slot, count, array)
                }
                List::Edges { id } => raw.doca_telemetry_pcc_get_histo_edges(pcc, id, count, array),
                List::Bins { id } => raw.doca_telemetry_pcc_get_histo_bins(pcc, id, count, array),
            }
        }
    }
}

/// Gives `read` a count and a guarded array of `most` entries.
fn guarded_list(most: usize, read: impl FnOnce(*mut u32, *mut u32) -> Call<()>) -> Call<Vec<u32>> {
    let (mut count, mut buffer) = (Out::new(), Guarded::new(most * size_of::<u32>()));
    read(count.as_mut_ptr(), buffer.as_mut_ptr())
        .out(&count)
        .with_defect(buffer.overrun())
        .try_map(|count| buffer.items(count as usize))
}
