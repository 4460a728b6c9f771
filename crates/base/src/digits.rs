//! Counts and reads decimal digits eight bytes at a time, with arithmetic on one 64-bit word.
//!
//! A plain loop over the bytes is slower, because the processor mispredicts its end wherever numbers vary in length.

/// A word in which every byte is 1. Multiplying it by a byte gives a word of eight such bytes.
const ONES: u64 = u64::MAX / 255;
/// A word in which every byte is the character `0`.
const ZEROS: u64 = ONES * b'0' as u64;

/// Counts the ASCII digits at the start of eight bytes of text, which are given as a little-endian word.
#[inline(always)]
pub fn count_in_word(word: u64) -> usize {
    let values = word ^ ZEROS;
    let over_nine = (values | values.wrapping_add(ONES * (0x80 - 10))) & (ONES * 0x80);
    over_nine.trailing_zeros() as usize / 8
}

/// Returns the number that the first `count` bytes of a little-endian word spell. Those bytes must be ASCII digits.
#[inline(always)]
pub fn value_in_word(word: u64, count: usize) -> u64 {
    // The shift pads the number with leading zeros to eight digits. Neighbouring digits are then joined into numbers of
    // two digits, then of four, and then of all eight.
    let ones = (word ^ ZEROS).unbounded_shl(64 - 8 * count as u32);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    (fours & 0xffff) * 10_000 + (fours >> 32)
}

/// Counts the ASCII digits at the start of `bytes`.
#[inline(always)]
pub fn count(bytes: &[u8]) -> usize {
    match bytes.first_chunk().map(|&word| count_in_word(u64::from_le_bytes(word))) {
        Some(count @ ..8) => count,
        _ => bytes.iter().take_while(|byte| byte.is_ascii_digit()).count(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_ends_at_any_byte_that_is_no_digit() {
        for (len, end) in (0..8).flat_map(|len| (0..=u8::MAX).map(move |end| (len, end))) {
            let mut bytes = *b"90817263";
            bytes[len] = end;
            let expected = if end.is_ascii_digit() { 8 } else { len };
            assert_eq!(count(&bytes), expected);
            let value = str::from_utf8(&bytes[..expected]).unwrap().parse().unwrap_or(0);
            assert_eq!(value_in_word(u64::from_le_bytes(bytes), expected), value);
        }
    }
}
