//! Reads that fill one struct.

use std::ffi::c_void;

use super::{Context, Kind};
use crate::{Call, Record, Status};

/// What a buffer holds before the call. A short field can equal one fill by chance, but not both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Usual,
    Inverted,
}

impl<K: Kind> Context<K> {
    /// Gives `read` a guarded buffer for the struct `record`, as the loaded release lays it out.
    pub(super) fn read_record(
        &self,
        function: &'static str,
        record: &str,
        fill: Fill,
        read: impl FnOnce(*mut c_void) -> Call<()>,
    ) -> Call<Record<'static>> {
        match self
            .doca()
            .layouts()
            .and_then(|layouts| layouts.record(record))
        {
            Ok(mut record) => {
                if fill == Fill::Inverted {
                    record.buffer_mut().invert_fill();
                }
                read(record.as_mut_ptr()).record(record)
            }
            Err(unknown) if self.doca().has(function) => Call::incompatible(function, unknown),
            Err(_) => Call {
                function,
                status: Status::Missing,
                value: None,
                defect: None,
            },
        }
    }
}
