//! Reads and writes scores and numeric ids as text, and turns doubles into integers that sort in the same order.

use crate::digits;

/// The powers of ten from 10^0 to 10^15, each of which a double holds exactly.
pub const POWERS_OF_TEN: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Reads a plain decimal such as `123` or `0.456` from the start of `bytes`, and returns its value and its length in
/// bytes. It reads no sign, and may return `None` or stop early for any other spelling, which is left to [`parse`].
///
/// The value is the one that a full parser gives: up to 15 digits and a power of ten are both exact as doubles, so the
/// only rounding is in one division. Eight decimals or more, as most models print them, go to the full parser.
#[inline(always)]
pub fn leading_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let mut digits = 0;
    let whole = append_digits(bytes, &mut digits);
    let (decimals, len) = match &bytes[whole..] {
        [b'.', fraction @ ..] => {
            let Some(decimals) = append_decimals(fraction, &mut digits) else {
                return fast_float2::parse_partial(bytes).ok().filter(|&(value, _)| f64::is_finite(value));
            };
            (decimals, whole + 1 + decimals)
        }
        _ => (0, whole),
    };
    if !(1..=15).contains(&(whole + decimals)) {
        return None;
    }
    Some((digits as f64 / POWERS_OF_TEN[decimals], len))
}

/// Reads the digits at the start of `bytes` onto the end of `number`, so that 12 and `34` make 1234. Returns how many
/// digits there were. Too many digits make `number` wrap around.
#[inline(always)]
fn append_digits(bytes: &[u8], number: &mut i64) -> usize {
    let mut count = 0;
    while let Some(digit @ b'0'..=b'9') = bytes.get(count) {
        *number = number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        count += 1;
    }
    count
}

/// Does what [`append_digits`] does, but takes up to seven digits in one step. That is quicker after a decimal point,
/// where there are usually several. Returns `None` if there are more.
#[inline(always)]
fn append_decimals(bytes: &[u8], number: &mut i64) -> Option<usize> {
    const SCALES: [i64; 8] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];
    let Some(&word) = bytes.first_chunk() else { return Some(append_digits(bytes, number)) };
    let word = u64::from_le_bytes(word);
    let count = digits::count_in_word(word);
    *number =
        number.wrapping_mul(*SCALES.get(count)?).wrapping_add(digits::value_in_word(word, count) as i64);
    Some(count)
}

/// Parses the whole of `bytes` as a double in any spelling, including `inf` and `nan`.
#[inline]
pub fn parse(bytes: &[u8]) -> Option<f64> {
    fast_float2::parse(bytes).ok()
}

/// Gives the same result as [`parse`], but is quicker for a plain decimal such as `0.456`.
#[inline(always)]
pub fn parse_likely_decimal(bytes: &[u8]) -> Option<f64> {
    match leading_decimal(bytes) {
        Some((value, len)) if len == bytes.len() => Some(value),
        _ => parse(bytes),
    }
}

/// Returns the shortest text that reads back as the same double, such as `0.8567`, `3` or `inf`.
#[inline]
pub fn shortest(value: f64, buffer: &mut zmij::Buffer) -> &str {
    let text = buffer.format(value);
    text.strip_suffix(".0").unwrap_or(text)
}

/// Returns the double as an integer, if it is a whole number of at most 15 digits and is not -0. Such an integer prints
/// as the same text as [`shortest`] gives, and is much quicker to print.
#[inline]
pub fn as_integer(value: f64) -> Option<i64> {
    let integer = value as i64;
    if (integer as f64).to_bits() == value.to_bits() && value.abs() < 1e15 { Some(integer) } else { None }
}

/// Appends a double as JSON, such as `0.8567` or `3.0`. Infinities and NaN become `null`, since JSON has neither.
#[inline]
pub fn put_json(out: &mut Vec<u8>, value: f64) {
    let mut buffer = zmij::Buffer::new();
    let text = if value.is_finite() { buffer.format_finite(value) } else { "null" };
    out.extend_from_slice(text.as_bytes());
}

const SIGN: u64 = 1 << 63;

/// Turns a double into an unsigned integer that sorts in the same order: a larger double gives a larger integer. -0 and
/// 0 give the same integer, so that they count as one score.
#[inline]
pub fn to_word(value: f64) -> u64 {
    // Adding 0 turns -0 into 0.
    let bits = (value + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

/// Returns the double that [`to_word`] turned into `word`.
#[inline]
pub fn from_word(word: u64) -> f64 {
    f64::from_bits(if word & SIGN == 0 { !word } else { word ^ SIGN })
}

/// Returns true if the id is an integer in its one standard spelling, such as `0` or `-5`, but not `007` or `+5`. Only
/// such an id can be written as a JSON number and keep its text.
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
            let text = format!("{}.{}", digits(12), digits(20));
            match leading_decimal(text.as_bytes()) {
                Some(read) => assert_eq!(read, (text.parse().unwrap(), text.len()), "{text}"),
                None => assert!(text.len() == 1 || text.len() > 16, "{text}"),
            }
        }
    }

    #[test]
    fn every_spelling_is_read_as_the_standard_library_reads_it() {
        let pieces =
            ["", "0", "17", "123456789", ".", "e", "E", "-", "+", "999", "inf", "Infinity", "NaN", " ", "x"];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let text: String = (0..rng.usize(..6)).map(|_| rng.choice(pieces).unwrap()).collect();
            let expected = format!("{:?}", text.parse::<f64>().ok());
            assert_eq!(format!("{:?}", parse_likely_decimal(text.as_bytes())), expected, "{text}");
        }
    }
}
