//! What a piece of a line looks like.

use reco_base::number;

/// Without the spaces around it, including those that web pages and joined files leave.
#[inline]
pub fn trim(bytes: &[u8]) -> &[u8] {
    let trimmed = bytes.trim_ascii();
    let has_ascii_ends = trimmed.first().is_none_or(u8::is_ascii) && trimmed.last().is_none_or(u8::is_ascii);
    if has_ascii_ends {
        return trimmed;
    }
    let Ok(text) = str::from_utf8(trimmed) else { return trimmed };
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').as_bytes()
}

pub fn starts_with_digit(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_digit)
}

pub fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

#[inline]
pub fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// True for `0.9` and `1e-3`, which are more likely scores than ids.
pub fn is_fraction(text: &[u8]) -> bool {
    let has_point = text.contains(&b'.') || text.iter().skip(1).any(|&byte| byte == b'-');
    has_point && number::parse(text).is_some()
}

/// The pieces between runs of white space.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// True for `id:score`.
pub fn is_scored_entry(text: &[u8]) -> bool {
    match memchr::memchr(b':', text) {
        None | Some(0) => false,
        Some(colon) => number::parse(trim(&text[colon + 1..])).is_some(),
    }
}

/// Unlike a name or a timestamp that ends the same way.
pub fn is_lone_entry(cell: &[u8]) -> bool {
    is_scored_entry(cell) && !cell.contains(&b' ')
}

/// True for `platform:pc 12345`, whose last word is more likely an id than part of a key.
pub fn ends_like_a_list(key: &[u8]) -> bool {
    let Some(space) = memchr::memrchr(b' ', key) else { return false };
    let word = &key[space + 1..];
    starts_with_digit(word) || (has_digit(word) && word.contains(&b':'))
}

pub fn contains_any(text: &[u8], marks: &[u8]) -> bool {
    text.iter().any(|byte| marks.contains(byte))
}

/// True if two or more spaces stand within the text.
pub fn has_wide_gap(text: &[u8]) -> bool {
    memchr::memmem::find(trim(text), b"  ").is_some()
}
