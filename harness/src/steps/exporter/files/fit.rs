//! Tells a record that a page boundary split from one that was changed or cut.
//!
//! A split only inserts bytes: every byte of the record is still there, in order. A change or a
//! cut removes some, so the rest of the record, from that byte on, is nowhere to be found. The one
//! hard case is a rest so short that it could turn up by chance, which [`Fit::Sliver`] passes on.

use memchr::memmem;

/// No page header is shorter, so fewer inserted bytes are damage.
const SHORTEST_HEADER: usize = 4;
/// No page is shorter, so this much of a record follows a split unbroken.
const SHORTEST_PAGE: usize = 128;
/// This many random bytes do not turn up in a page by chance.
const TELLING: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Fit {
    /// Every byte is there. The record ends at this place.
    Whole { end: usize },
    /// All but the last few bytes are there up to `reached`. They could end at any of `ends`.
    Sliver {
        reached: usize,
        length: usize,
        ends: Vec<usize>,
    },
    /// The record goes on otherwise from this offset of its own, which is that place.
    Broken { offset: usize, place: usize },
}

/// Follows `record` through `region`, which begins with it.
pub(super) fn follow(record: &[u8], region: &[u8]) -> Fit {
    let (mut offset, mut place) = (0, 0);
    loop {
        let pairs = record[offset..].iter().zip(&region[place..]);
        let same = pairs.take_while(|(sent, stored)| sent == stored).count();
        (offset, place) = (offset + same, place + same);
        let rest = &record[offset..];
        if rest.is_empty() {
            return Fit::Whole { end: place };
        }
        let from = place + SHORTEST_HEADER;
        let beyond = region.get(from..).unwrap_or_default();
        let broken = Fit::Broken { offset, place };
        if rest.len() < TELLING {
            let windows = beyond.windows(rest.len()).zip(from + rest.len()..);
            let ends: Vec<usize> = windows
                .filter_map(|(bytes, end)| (bytes == rest).then_some(end))
                .collect();
            if ends.is_empty() {
                return broken;
            }
            return Fit::Sliver {
                reached: place,
                length: rest.len(),
                ends,
            };
        }
        match memmem::find(beyond, &rest[..rest.len().min(SHORTEST_PAGE)]) {
            Some(found) => place = from + found,
            None => return broken,
        }
    }
}

/// Whether `region` holds a payload that is too short for seals, in one piece or in two.
pub(crate) fn holds(payload: &[u8], region: &[u8]) -> bool {
    (1..=payload.len()).any(|split| {
        let (first, second) = payload.split_at(split);
        memmem::find(region, first).is_some_and(|start| {
            let beyond = region
                .get(start + split + SHORTEST_HEADER..)
                .unwrap_or_default();
            second.is_empty() || memmem::find(beyond, second).is_some()
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("abcdefgh..", Fit::Whole { end: 8 })]
    #[case("abcd----efgh", Fit::Whole { end: 12 })]
    #[case("abcd---efgh", Fit::Broken { offset: 4, place: 4 })]
    #[case("abcXefgh....", Fit::Broken { offset: 3, place: 3 })]
    #[case("abcd----fgh", Fit::Broken { offset: 4, place: 4 })]
    #[case("abcdefg", Fit::Broken { offset: 7, place: 7 })]
    #[case("abcdefg----h.h", Fit::Sliver { reached: 7, length: 1, ends: vec![12, 14] })]
    fn a_record_is_followed_only_across_a_header(#[case] region: &str, #[case] fit: Fit) {
        assert_eq!(follow(b"abcdefgh", region.as_bytes()), fit);
    }

    #[rstest]
    #[case("..abc..", true)]
    #[case("..a----bc..", true)]
    #[case("..a-bc..", false)]
    #[case("..ab......", false)]
    fn a_short_payload_may_be_split_once(#[case] region: &str, #[case] is_held: bool) {
        assert_eq!(holds(b"abc", region.as_bytes()), is_held);
    }
}
