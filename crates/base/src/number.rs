//! Scores and numeric ids as text.

use crate::digits;

/// Every one is an exact double.
pub const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Reads a leading `123` or `0.456` of at most 15 digits, giving its value and its length.
/// One division of two exact doubles rounds just as a full parser does.
#[inline(always)]
pub fn leading_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let mut digits = 0;
    let whole = append_digits(bytes, &mut digits);
    let (decimals, len) = match &bytes[whole..] {
        [b'.', fraction @ ..] => {
            let decimals = append_decimals(fraction, &mut digits);
            (decimals, whole + 1 + decimals)
        }
        _ => (0, whole),
    };
    if !(1..=15).contains(&(whole + decimals)) {
        return None;
    }
    Some((digits as f64 / POWERS_OF_TEN[decimals], len))
}

/// Appends the digits that start `bytes` to a number, and gives how many there are.
#[inline(always)]
fn append_digits(bytes: &[u8], number: &mut i64) -> usize {
    let mut count = 0;
    while let Some(digit @ b'0'..=b'9') = bytes.get(count) {
        *number = number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        count += 1;
    }
    count
}

/// The same, where there are likely to be several.
#[inline(always)]
fn append_decimals(bytes: &[u8], number: &mut i64) -> usize {
    const SCALES: [i64; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
    if let Some(word) = bytes.first_chunk().map(|&word| u64::from_le_bytes(word))
        && let count @ ..8 = digits::count_in_word(word)
    {
        *number = number.wrapping_mul(SCALES[count]).wrapping_add(digits::value_in_word(word, count) as i64);
        return count;
    }
    append_digits(bytes, number)
}

/// Any spelling of a double, `inf` and `nan` included.
#[inline]
pub fn parse(bytes: &[u8]) -> Option<f64> {
    str::from_utf8(bytes).ok()?.parse().ok()
}

/// As [`parse`], and quicker for a number that [`leading_decimal`] reads.
#[inline(always)]
pub fn parse_likely_decimal(bytes: &[u8]) -> Option<f64> {
    match leading_decimal(bytes) {
        Some((value, len)) if len == bytes.len() => Some(value),
        _ => parse(bytes),
    }
}

/// The shortest text that reads back as the same double: `0.8567`, `3`, `inf`.
#[inline]
pub fn shortest(value: f64, buffer: &mut zmij::Buffer) -> &str {
    let text = buffer.format(value);
    text.strip_suffix(".0").unwrap_or(text)
}

/// The integer whose digits are the double's shortest text, if there is one. Those are much quicker to write.
#[inline]
pub fn as_integer(value: f64) -> Option<i64> {
    let integer = value as i64;
    if (integer as f64).to_bits() == value.to_bits() && value.abs() < 1e15 { Some(integer) } else { None }
}

/// Appends a double as JSON, which has no infinity: `0.8567`, `3.0`, `null`.
#[inline]
pub fn put_json(out: &mut Vec<u8>, value: f64) {
    let mut buffer = zmij::Buffer::new();
    let text = if value.is_finite() { buffer.format_finite(value) } else { "null" };
    out.extend_from_slice(text.as_bytes());
}

const SIGN: u64 = 1 << 63;

/// A word that rises with the value. Adding 0 makes -0 and 0 one score.
#[inline]
pub fn to_word(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

#[inline]
pub fn from_word(word: u64) -> f64 {
    f64::from_bits(if word & SIGN == 0 { !word } else { word ^ SIGN })
}

/// True if a JSON reader would give the same text back: `0`, `-5`, but not `007` or `+5`.
#[inline]
pub fn is_plain_integer(id: &[u8]) -> bool {
    match id {
        b"0" => true,
        [b'1'..=b'9', rest @ ..] | [b'-', b'1'..=b'9', rest @ ..] => rest.iter().all(u8::is_ascii_digit),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_reader_agrees_with_the_full_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let mut digits = |most| (0..rng.usize(0..=most)).map(|_| rng.digit(10)).collect::<String>();
            let text = format!("{}.{}", digits(6), digits(12));
            match leading_decimal(text.as_bytes()) {
                Some(read) => assert_eq!(read, (text.parse().unwrap(), text.len()), "{text}"),
                None => assert!(text.len() == 1 || text.len() > 16, "{text}"),
            }
        }
    }
}
