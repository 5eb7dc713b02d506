//! A struct as offsets and bytes. PHY layouts change between releases, and writing them from the
//! documented offsets keeps the simulator independent of the declarations that decode them.

use std::ops::Range;

use super::quirks;
use crate::abi::{Answer, Out};

pub struct Fields {
    size: usize,
    unwritten: Range<usize>,
    values: Vec<(usize, Vec<u8>)>,
}

impl Fields {
    pub fn new(size: usize) -> Self {
        Self {
            size,
            unwritten: 0..0,
            values: Vec::new(),
        }
    }

    /// A struct whose fields are public only up to `known` bytes, and which may run to `whole`.
    pub fn with_unknown_tail(known: usize, whole: usize) -> Self {
        let mut fields = Self::new(known);
        if quirks::UNKNOWN_TAILS_WRITTEN.active() {
            fields.bytes(known, &vec![1; whole - known]);
        }
        fields
    }

    pub fn bytes(&mut self, offset: usize, bytes: &[u8]) {
        self.values.push((offset, bytes.to_vec()));
    }

    pub fn u32(&mut self, offset: usize, value: u32) {
        self.bytes(offset, &value.to_ne_bytes());
    }

    pub fn u64(&mut self, offset: usize, value: u64) {
        self.bytes(offset, &value.to_ne_bytes());
    }

    pub fn leave_unwritten(&mut self, bytes: Range<usize>) {
        self.values.retain(|value| !bytes.contains(&value.0));
        self.unwritten = bytes;
    }

    pub fn write(&self, out: &Out<u8>) -> Answer {
        if !quirks::ONLY_VALID_ENTRIES.active() {
            out.set_all(&vec![0; self.unwritten.start])?;
            out.set_at(self.unwritten.end, &vec![0; self.size - self.unwritten.end])?;
        }
        self.values
            .iter()
            .try_for_each(|(offset, bytes)| out.set_at(*offset, bytes))
    }
}
