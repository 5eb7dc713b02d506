//! A buffer's content: entries back to back, each a kind, a type index, a length and a payload.
//!
//! As in CollectX, the data of an opaque event takes a slot, whose end it may leave unused.

use std::ops::Range;

use super::quirks;

pub const ENTRY_HEADER: usize = 6;
/// The application id and the two user values that begin an opaque payload.
pub const OPAQUE_HEADER: usize = 32;
const SLOTS: [usize; 12] = [8, 16, 32, 64, 128, 256, 512, 1024, 4096, 8192, 16384, 32768];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A record of the type with this index.
    Event(u8),
    Opaque,
    Point,
    Log,
}

impl Kind {
    /// The room that a payload of this length takes.
    pub fn room(self, length: usize) -> usize {
        self.slot(length)
            .map_or(length, |slot| OPAQUE_HEADER + slot)
    }

    fn slot(self, length: usize) -> Option<usize> {
        if self != Self::Opaque || quirks::FILE_NO_SLOTS.active() {
            return None;
        }
        SLOTS
            .into_iter()
            .find(|slot| OPAQUE_HEADER + slot >= length)
    }
}

/// The most data that an opaque event can have, if its payload has this much room.
pub fn max_opaque_size(room: usize) -> usize {
    let room = room.saturating_sub(OPAQUE_HEADER);
    if quirks::FILE_NO_SLOTS.active() {
        return room;
    }
    SLOTS.into_iter().rfind(|slot| *slot <= room).unwrap_or(0)
}

/// Appends one entry, whose payload is `parts` joined, and returns the stored payload.
pub fn append<'a>(page: &'a mut Vec<u8>, kind: Kind, parts: &[&[u8]]) -> &'a mut [u8] {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    page.extend_from_slice(&match kind {
        Kind::Event(index) => [b'E', index],
        Kind::Opaque => [b'O', kind.slot(length).map_or(0, usize::ilog2) as u8],
        Kind::Point => [b'P', 0],
        Kind::Log => [b'L', 0],
    });
    page.extend_from_slice(&(length as u32).to_le_bytes());
    let start = page.len();
    for part in parts {
        page.extend_from_slice(part);
    }
    page.resize(start + kind.room(length), 0);
    &mut page[start..start + length]
}

/// The entries of a page, up to the first that is malformed.
pub fn entries(page: &[u8]) -> impl Iterator<Item = (Kind, &[u8])> {
    places(page).map(|(kind, payload, _)| (kind, &page[payload]))
}

/// Puts `page` over the start of `memory`, which must be no shorter. The unused end of each slot
/// keeps what was there.
pub fn lay_over(page: &[u8], memory: &mut [u8]) {
    let mut from = 0;
    for (_, payload, end) in places(page).filter(|(_, payload, end)| payload.end < *end) {
        memory[from..payload.end].copy_from_slice(&page[from..payload.end]);
        from = end;
    }
    memory[from..page.len()].copy_from_slice(&page[from..]);
}

/// Each entry's kind, the place of its payload, and its end.
fn places(page: &[u8]) -> impl Iterator<Item = (Kind, Range<usize>, usize)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let &[letter, index, length @ ..] = page.get(next..)?.first_chunk::<ENTRY_HEADER>()?;
        let length = u32::from_le_bytes(length) as usize;
        let (kind, room) = match (letter, index) {
            (b'E', _) => (Kind::Event(index), length),
            (b'O', 0) => (Kind::Opaque, length),
            (b'O', ..16) => (Kind::Opaque, length.max(OPAQUE_HEADER + (1 << index))),
            (b'P', _) => (Kind::Point, length),
            (b'L', _) => (Kind::Log, length),
            _ => return None,
        };
        let start = next + ENTRY_HEADER;
        next = start + room;
        (next <= page.len()).then_some((kind, start..start + length, next))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_back_until_the_page_is_cut() {
        let mut page = Vec::new();
        append(&mut page, Kind::Event(7), &[b"ab", b"c"]);
        append(&mut page, Kind::Log, &[b"defg"]);
        let all: Vec<_> = entries(&page).collect();
        assert_eq!(all, [(Kind::Event(7), &b"abc"[..]), (Kind::Log, b"defg")]);
        assert_eq!(entries(&page[..page.len() - 1]).count(), 1);
    }

    #[test]
    fn opaque_data_takes_the_smallest_slot_that_holds_it() {
        let slot = |size| Kind::Opaque.room(OPAQUE_HEADER + size) - OPAQUE_HEADER;
        assert_eq!(
            [1, 8, 9, 520, 1024, 1025, 32768].map(slot),
            [8, 8, 16, 1024, 1024, 4096, 32768]
        );
    }

    #[test]
    fn the_unused_end_of_a_slot_keeps_its_old_bytes() {
        let mut page = Vec::new();
        append(&mut page, Kind::Opaque, &[&[0; OPAQUE_HEADER], b"fresh"]);
        append(&mut page, Kind::Log, &[b"next"]);
        let mut memory = vec![b'#'; page.len() + 2];
        lay_over(&page, &mut memory);
        assert!(memory.ends_with(b"fresh###L\0\x04\0\0\0next##"));
        assert!(entries(&memory).eq(entries(&page)));
    }
}
