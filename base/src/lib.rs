//! Plumbing that several of our crates share. It is no part of the promised API.

pub mod version;

use std::borrow::Cow;
use std::io::{self, Read};

use sha2::{Digest, Sha256};

/// The text of a file as an editor saved it: UTF-8, or UTF-16 with a byte order mark.
pub fn text_of(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed).then_some(text)
}

/// The SHA-256 of all that it gives, in hex.
pub fn sha256(mut input: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut input, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}
