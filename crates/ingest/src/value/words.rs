//! Small tests of what a piece of a line looks like, such as a number, an entry or the start of a list.

use reco_base::number;

/// Removes the white space around the bytes. That includes Unicode spaces, which come with text from web pages, and
/// byte order marks, which remain where files were joined.
#[inline(always)]
pub fn trim(bytes: &[u8]) -> &[u8] {
    let has_plain_ends =
        bytes.first().is_none_or(u8::is_ascii_graphic) && bytes.last().is_none_or(u8::is_ascii_graphic);
    if has_plain_ends { bytes } else { trim_slowly(bytes) }
}

fn trim_slowly(bytes: &[u8]) -> &[u8] {
    let trimmed = bytes.trim_ascii();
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

/// Returns true for a number with a decimal point or a negative exponent, such as `0.9` or `1e-3`. Such a number is
/// more likely to be a score than an id.
pub fn is_fraction(text: &[u8]) -> bool {
    let has_point = text.contains(&b'.') || text.iter().skip(1).any(|&byte| byte == b'-');
    has_point && number::parse(text).is_some()
}

/// Returns true for a fraction that is not whole. `21.0` and `2.1e+01` are not such fractions: they are how pandas and
/// NumPy write an integer in a column of floats.
pub fn is_proper_fraction(text: &[u8]) -> bool {
    is_fraction(text) && number::parse(text).is_some_and(|value| value.fract() != 0.0)
}

pub fn is_number(text: &[u8]) -> bool {
    number::parse(text).is_some()
}

/// Rewrites a number with a decimal comma, such as `0,9`, as `0.9`. Spreadsheets in much of Europe save numbers that
/// way. Returns `None` if the text is not such a number.
pub fn with_decimal_point(text: &[u8]) -> Option<Vec<u8>> {
    let comma = memchr::memchr(b',', text)?;
    let whole = &text[..comma];
    let mut pointed = text.to_vec();
    pointed[comma] = b'.';
    (is_digits(whole.strip_prefix(b"-").unwrap_or(whole)) && is_number(&pointed)).then_some(pointed)
}

/// Returns true if the text looks like a *code*: an id with a digit and no space, such as `21` or `85123A`. `Mug 2`, a
/// date and a time are not codes.
pub fn is_code(text: &[u8]) -> bool {
    let is_date_or_time = text.split(|byte| b"-/:".contains(byte)).all(is_digits) && !is_digits(text);
    has_digit(text) && !text.contains(&b' ') && !is_date_or_time
}

/// Returns true if the key is a *dimension*: a name and a value with a colon between them, such as `platform:pc`. A
/// title such as `Exported: today` is none, because of its space, and nor are `21:0.9` and `12:30`.
pub fn is_dimension(key: &[u8]) -> bool {
    let Some(colon) = memchr::memchr(b':', key) else { return false };
    !starts_with_digit(key)
        && !key[..colon].contains(&b' ')
        && !matches!(key.get(colon + 1), None | Some(b' '))
}

/// Returns the pieces of the text between runs of white space.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Returns true if the text has the form `id:score`, with something before its first colon and a number after it.
pub fn is_scored_entry(text: &[u8]) -> bool {
    match memchr::memchr(b':', text) {
        None | Some(0) => false,
        Some(colon) => number::parse(trim(&text[colon + 1..])).is_some(),
    }
}

/// Returns true if the cell is one `id:score` and has no spaces. A name or a timestamp that ends in the same way, such
/// as `2026-01-31 12:30`, has a space.
pub fn is_lone_entry(cell: &[u8]) -> bool {
    is_scored_entry(cell) && !cell.contains(&b' ')
}

/// Returns true if the key has several words, and the last is more likely to be a list's first entry than a part of the
/// key, as in `platform:pc 12345`.
pub fn ends_like_a_list(key: &[u8]) -> bool {
    let Some(space) = memchr::memrchr(b' ', key) else { return false };
    let word = &key[space + 1..];
    starts_with_digit(word) || (has_digit(word) && word.contains(&b':'))
}

pub fn contains_any(text: &[u8], marks: &[u8]) -> bool {
    text.iter().any(|byte| marks.contains(byte))
}

/// Returns true if the text has two or more spaces in a row, other than at its ends.
pub fn has_wide_gap(text: &[u8]) -> bool {
    memchr::memmem::find(trim(text), b"  ").is_some()
}

/// Returns true if more than half of the items pass the test. It is false if there are no items.
pub fn most<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> bool) -> bool {
    items.into_iter().map(|item| if test(item) { 1 } else { -1 }).sum::<i64>() > 0
}

/// The number of bytes in `rest` before the first `one` or `other`, or its whole length if it has neither.
#[inline(always)]
pub fn len_before(one: u8, other: u8, rest: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    if let Some(&word) = rest.first_chunk() {
        // Eight bytes at once, which is quicker than a call for so short a search. The lowest set bit
        // marks the first byte that is equal.
        let equal = |byte: u8| {
            let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(byte));
            differences.wrapping_sub(ONES) & !differences & (ONES << 7)
        };
        let found = equal(one) | equal(other);
        if found != 0 {
            return found.trailing_zeros() as usize / 8;
        }
    }
    if rest.len() < 8 {
        return rest.iter().take_while(|&&byte| byte != one && byte != other).count();
    }
    memchr::memchr2(one, other, rest).unwrap_or(rest.len())
}

/// Returns true for a set of texts as Python or R prints it, such as `frozenset({'tea'})`, `('tea',)` or `{tea}`. Other
/// brackets may belong to an id, as in `(500)`, and so may braces around a UUID.
#[inline]
pub fn is_set(cell: &[u8]) -> bool {
    match cell {
        [b'(' | b'[', b'\'', .., b')' | b']'] => true,
        [b'{', inside @ .., b'}'] => inside.len() != 36 || inside[8] != b'-',
        _ => cell.starts_with(b"frozenset("),
    }
}
