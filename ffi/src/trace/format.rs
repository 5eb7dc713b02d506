//! The trace file, as offsets in 64-bit words: a header, the result codes seen, and one slot per retained call.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::{DocaError, FUNCTIONS, Status};

pub const SIGNATURE: usize = 0;
pub const CALLS_BEGUN: usize = 1;

/// Codes too large for a function's mask, each as `(function + 1) << 32 | code`.
pub const RARE_CODES: Range<usize> = 2..256;
/// One word per function: bit N stands for code N, and the top bit says that it was called.
pub const CODE_MASKS: Range<usize> = 256..1024;
pub const CALLED_BIT: u32 = 63;

/// The first calls keep their slots for good; later ones share the ring.
const HEAD_SLOTS: u64 = 512;
const RING_SLOTS: u64 = 1024;
/// A trace of up to this many calls holds them all.
pub const WHOLE_CALLS: u64 = HEAD_SLOTS + RING_SLOTS;
pub const SLOT_WORDS: usize = 32;
pub const SLOTS: Range<usize> = CODE_MASKS.end..CODE_MASKS.end + WHOLE_CALLS as usize * SLOT_WORDS;
pub const FILE_BYTES: usize = SLOTS.end * 8;

/// The words of a slot.
pub mod slot {
    use std::ops::Range;

    /// The call's sequence number, from 1. It is 0 while the slot is being filled.
    pub const SEQUENCE: usize = 0;
    pub const FUNCTION: usize = 1;
    /// 0 while the call is in flight.
    pub const RESULT: usize = 2;
    pub const ARGUMENTS: Range<usize> = 3..12;
    pub const OUTPUTS: Range<usize> = 12..14;
    /// The string arguments in turn. Each starts on a word and ends at a NUL; one that fills its share was cut.
    pub const TEXT: Range<usize> = 14..super::SLOT_WORDS;
}

/// In a result, the bit for the first output that received a value; the second follows it.
pub const FIRST_OUTPUT_BIT: usize = 40;

/// Slots name a function by its position, so a trace is only read with the list that wrote it.
pub fn signature() -> u64 {
    let mut hasher = DefaultHasher::new();
    for function in FUNCTIONS {
        (function.name, function.parameters.len()).hash(&mut hasher);
    }
    hasher.finish()
}

/// Where the slot of a call starts. `sequence` counts from 1.
pub fn slot_start(sequence: u64) -> usize {
    let position = match sequence <= HEAD_SLOTS {
        true => sequence - 1,
        false => HEAD_SLOTS + (sequence - 1 - HEAD_SLOTS) % RING_SLOTS,
    };
    SLOTS.start + position as usize * SLOT_WORDS
}

/// The words that the next of `texts_left` strings may take.
pub fn text_share(words_left: usize, texts_left: usize) -> usize {
    words_left / texts_left
}

pub fn encode_status(status: Status) -> u64 {
    match status {
        Status::Returned(code) => 1 << 32 | u64::from(code.0),
        Status::Missing => 2 << 32,
        Status::Incompatible => 3 << 32,
    }
}

pub fn decode_status(result: u64) -> Option<Status> {
    match (result >> 32) & 3 {
        1 => Some(Status::Returned(DocaError(result as u32))),
        2 => Some(Status::Missing),
        3 => Some(Status::Incompatible),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_fits() {
        assert!(FUNCTIONS.len() <= CODE_MASKS.len());
        for function in FUNCTIONS {
            let outputs = function
                .parameters
                .iter()
                .filter(|parameter| parameter.is_output);
            assert!(
                function.parameters.len() <= slot::ARGUMENTS.len(),
                "{}",
                function.name
            );
            assert!(outputs.count() <= slot::OUTPUTS.len(), "{}", function.name);
        }
    }
}
