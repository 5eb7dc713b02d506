//! Keeps text from a device or a library from acting on a terminal or a page.

use std::borrow::Cow;

/// Spells out control characters, and those that reorder text or that XML forbids.
pub fn printable(text: &str) -> Cow<'_, str> {
    // Without an early exit, the compiler checks many bytes at once.
    let is_plain = text
        .bytes()
        .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain || !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// As [`printable`], for text whose line breaks are wanted.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Of a text of over `most` bytes, the start and the end, and how much lay between.
pub fn abridged(text: &str, most: usize) -> Cow<'_, str> {
    if text.len() <= most {
        return Cow::Borrowed(text);
    }
    let start = &text[..text.floor_char_boundary(most / 2)];
    let end = &text[text.ceil_char_boundary(text.len() - most / 2)..];
    let dropped = text.len() - start.len() - end.len();
    Cow::Owned(format!("{start} [{dropped} bytes dropped] {end}"))
}

pub fn or_unknown(fact: &Option<String>) -> &str {
    fact.as_deref().unwrap_or("unknown")
}

/// `1 case`, `2 cases`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// About four significant digits, without an exponent or needless zeros.
pub fn number(value: f64) -> String {
    let decimals = if value == 0.0 {
        0.0
    } else {
        (3.0 - value.abs().log10().floor()).clamp(0.0, 9.0)
    };
    let text = format!("{value:.*}", decimals as usize);
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        text
    }
}

/// The first few names, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(most)).join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
