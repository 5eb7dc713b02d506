//! A buffer's content: entries back to back, each a kind, a type index, a length and a payload.

pub const ENTRY_HEADER: usize = 6;
/// The application id and the two user values that begin an opaque payload.
pub const OPAQUE_HEADER: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A record of the type with this index.
    Event(u8),
    Opaque,
    Point,
    Log,
}

/// Appends one entry, whose payload is `parts` joined, and returns the stored payload.
pub fn append<'a>(page: &'a mut Vec<u8>, kind: Kind, parts: &[&[u8]]) -> &'a mut [u8] {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    page.extend_from_slice(&match kind {
        Kind::Event(index) => [b'E', index],
        Kind::Opaque => [b'O', 0],
        Kind::Point => [b'P', 0],
        Kind::Log => [b'L', 0],
    });
    page.extend_from_slice(&(length as u32).to_le_bytes());
    let start = page.len();
    for part in parts {
        page.extend_from_slice(part);
    }
    &mut page[start..]
}

/// The entries of a page, up to the first that is malformed.
pub fn entries(mut page: &[u8]) -> impl Iterator<Item = (Kind, &[u8])> {
    std::iter::from_fn(move || {
        let (&[letter, index, length @ ..], rest) = page.split_first_chunk::<ENTRY_HEADER>()?;
        let (payload, rest) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        page = rest;
        let kind = match letter {
            b'E' => Kind::Event(index),
            b'O' => Kind::Opaque,
            b'P' => Kind::Point,
            b'L' => Kind::Log,
            _ => return None,
        };
        Some((kind, payload))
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
}
