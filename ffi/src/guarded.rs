//! Output buffers that show what a call left unwritten and what it wrote out of bounds.

use std::marker::PhantomData;
use std::ops::Range;
use std::{ptr, slice};

/// As a count, an enum or a pointer, a run of this byte is absurd.
const FILL: u8 = 0xA5;
const BYTES_BEFORE: usize = 64;
const LEAST_BYTES_AFTER: usize = 4096;
const MOST_BYTES_AFTER: usize = 1 << 20;

/// A type that an out-parameter can receive.
///
/// # Safety
/// Every bit pattern must be a valid value, of at most 8 bytes.
pub unsafe trait Scalar: Copy {}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        // SAFETY: any bits are a number.
        unsafe impl Scalar for $ty {}
    )*};
}
scalars!(u8, u16, u32, u64, usize, i8, i16, i32, i64, f32, f64);
// SAFETY: any bits are a raw pointer.
unsafe impl<T> Scalar for *mut T {}
// SAFETY: any bits are a raw pointer.
unsafe impl<T> Scalar for *const T {}

fn bytes_of(words: &[u64]) -> &[u8] {
    // SAFETY: the same memory, and bytes need no alignment.
    unsafe { slice::from_raw_parts(words.as_ptr().cast(), size_of_val(words)) }
}

fn is_all(bytes: &[u8], fill: u8) -> bool {
    // Comparing slices is a memcmp, which is quick in an unoptimised build too.
    bytes
        .first()
        .is_none_or(|&first| first == fill && bytes[1..] == bytes[..bytes.len() - 1])
}

/// Whether each number of `size` bytes holds the fill in its upper half, as after too narrow a store.
///
/// Fewer than four bytes could do so by chance.
fn lacks_upper_halves(numbers: &[u8], size: usize, fill: u8) -> bool {
    let is_lacking = |number: &[u8]| is_all(&number[size / 2..], fill);
    size >= 4 && numbers.len() >= 8 && numbers.chunks_exact(size).all(is_lacking)
}

fn overrun(promised: usize, after: &[u8], fill: u8) -> Option<String> {
    if is_all(after, fill) {
        return None;
    }
    let reach = after.iter().rposition(|&byte| byte != fill)? + 1;
    Some(format!(
        "it wrote {reach} bytes past the end of an output of {promised} bytes"
    ))
}

/// An 8-byte-aligned, prefilled buffer, with room to spare on both sides of the size that was promised.
#[derive(Clone, Debug)]
pub struct Guarded {
    words: Vec<u64>,
    promised: usize,
    fill: u8,
}

impl Guarded {
    /// The most that a caller should allocate on the word of a size query.
    pub const MAX_BYTES: usize = 1 << 30;

    pub fn new(promised: usize) -> Self {
        Self::with_spare(
            promised,
            promised.clamp(LEAST_BYTES_AFTER, MOST_BYTES_AFTER),
        )
    }

    /// With at least `spare` bytes after the promised end.
    pub fn with_spare(promised: usize, spare: usize) -> Self {
        let words = (BYTES_BEFORE + promised + spare).div_ceil(8);
        let mut buffer = Self {
            words: vec![0; words],
            promised,
            fill: FILL,
        };
        buffer.refill();
        buffer
    }

    /// Room for `count` items of `size` bytes, as a size query gave them; an error beyond [`Self::MAX_BYTES`].
    pub fn for_items(count: usize, size: usize) -> Result<Self, String> {
        match count.checked_mul(size) {
            Some(bytes) if bytes <= Self::MAX_BYTES => Ok(Self::new(bytes)),
            _ => Err(format!(
                "{count} items of {size} bytes are more than the {} bytes that an output may take",
                Self::MAX_BYTES
            )),
        }
    }

    /// Prefills the buffer again, for another call.
    pub fn refill(&mut self) {
        // SAFETY: the count is the vector's own length.
        unsafe { ptr::write_bytes(self.words.as_mut_ptr(), self.fill, self.words.len()) }
    }

    /// Prefills with the opposite bits. A short field can equal one fill by chance, but not both.
    pub fn invert_fill(&mut self) {
        self.fill = !self.fill;
        self.refill();
    }

    pub fn as_mut_ptr<T>(&mut self) -> *mut T {
        self.words
            .as_mut_ptr()
            .wrapping_byte_add(BYTES_BEFORE)
            .cast()
    }

    /// The promised bytes.
    pub fn bytes(&self) -> &[u8] {
        &bytes_of(&self.words)[BYTES_BEFORE..][..self.promised]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the allocation holds `promised` initialised bytes from this pointer on.
        unsafe { slice::from_raw_parts_mut(self.as_mut_ptr(), self.promised) }
    }

    /// Describes a write outside the promised bytes.
    pub fn overrun(&self) -> Option<String> {
        let (before, rest) = bytes_of(&self.words).split_at(BYTES_BEFORE);
        if !is_all(before, self.fill) {
            return Some("it wrote before the start of its output".to_owned());
        }
        overrun(self.promised, &rest[self.promised..], self.fill)
    }

    /// Whether all of these promised bytes still hold the fill. False for an empty range or one out of bounds.
    pub fn is_unwritten(&self, range: Range<usize>) -> bool {
        self.bytes()
            .get(range)
            .is_some_and(|bytes| !bytes.is_empty() && is_all(bytes, self.fill))
    }

    /// Whether these eight bytes are a number whose upper half still holds the fill.
    pub(crate) fn is_half_written(&self, range: Range<usize>) -> bool {
        let number = self.bytes().get(range);
        number.is_some_and(|number| lacks_upper_halves(number, number.len(), self.fill))
    }

    /// Whether the byte at `offset` of the promised ones holds the fill.
    pub fn holds_fill(&self, offset: usize) -> bool {
        self.bytes().get(offset) == Some(&self.fill)
    }

    /// The number of promised bytes up to the last one that was written.
    pub fn written_len(&self) -> usize {
        // Most of a large output is still the fill, which is quicker to pass over in blocks.
        let blocks = self
            .bytes()
            .rchunks(512)
            .take_while(|it| is_all(it, self.fill));
        let rest = &self.bytes()[..self.promised - blocks.map(<[u8]>::len).sum::<usize>()];
        rest.iter()
            .rposition(|&byte| byte != self.fill)
            .map_or(0, |last| last + 1)
    }

    /// The first `count` items, or the defect: they do not fit, or one of them was left unwritten.
    pub fn items<S: Scalar>(&self, count: usize) -> Result<Vec<S>, String> {
        let size = size_of::<S>();
        let room = self.promised / size;
        if count > room {
            return Err(format!(
                "it claims {count} entries in an output with room for {room}"
            ));
        }
        let all = &self.bytes()[..count * size];
        let are_all_halves = lacks_upper_halves(all, size, self.fill);
        let items = all.chunks_exact(size).enumerate();
        items
            .map(|(index, bytes)| {
                // An item of one or two bytes may really equal the fill.
                if size >= 4 && is_all(bytes, self.fill) {
                    return Err(format!("it left entry {index} of {count} unwritten"));
                }
                if are_all_halves || lacks_upper_halves(bytes, size, self.fill) {
                    return Err(format!("it wrote only half of entry {index} of {count}"));
                }
                // SAFETY: `bytes` has the size of `S`, for which any bits are valid.
                Ok(unsafe { bytes.as_ptr().cast::<S>().read_unaligned() })
            })
            .collect()
    }

    /// The text up to the first NUL, or the defect.
    pub fn text(&self) -> Result<String, String> {
        match self.bytes().iter().position(|&byte| byte == 0) {
            Some(end) => Ok(String::from_utf8_lossy(&self.bytes()[..end]).into_owned()),
            None if self.written_len() == 0 => Err("it left its output unwritten".to_owned()),
            None => Err(format!(
                "its text does not end within {} bytes",
                self.promised
            )),
        }
    }
}

/// A guarded out-parameter for one scalar or handle.
#[derive(Debug)]
pub struct Out<S> {
    words: [u64; 8],
    fill: u8,
    scalar: PhantomData<S>,
}

impl<S: Scalar> Out<S> {
    pub fn new() -> Self {
        Self::filled_with(FILL)
    }

    /// For an output of one or two bytes whose right value may be the usual fill: `expected` is never taken for unwritten.
    pub fn expecting(expected: u64) -> Self {
        Self::filled_with(if expected.to_le_bytes()[0] == FILL {
            !FILL
        } else {
            FILL
        })
    }

    fn filled_with(fill: u8) -> Self {
        Self {
            words: [u64::from_ne_bytes([fill; 8]); 8],
            fill,
            scalar: PhantomData,
        }
    }

    pub fn as_mut_ptr(&mut self) -> *mut S {
        self.words.as_mut_ptr().cast()
    }

    /// What it holds now, written or not.
    pub fn get(&self) -> S {
        // SAFETY: the words are aligned and large enough for `S`, for which any bits are valid.
        unsafe { self.words.as_ptr().cast::<S>().read() }
    }

    /// The value, or the defect that it was left unwritten, wholly or by half.
    pub fn written(&self) -> Result<S, String> {
        let bytes = &bytes_of(&self.words)[..size_of::<S>()];
        if is_all(bytes, self.fill) {
            return Err("it left its output unwritten".to_owned());
        }
        if lacks_upper_halves(bytes, bytes.len(), self.fill) {
            return Err("it wrote only half of its output".to_owned());
        }
        Ok(self.get())
    }

    /// Describes a write past the scalar's end.
    pub fn overrun(&self) -> Option<String> {
        overrun(
            size_of::<S>(),
            &bytes_of(&self.words)[size_of::<S>()..],
            self.fill,
        )
    }
}

impl<S: Scalar> Default for Out<S> {
    fn default() -> Self {
        Self::new()
    }
}
