//! Lengths of time and sizes, as people write and read them.

use unit_prefix::NumberPrefix;

/// The letter of each unit of time, with its length in seconds. The longest comes first.
const UNITS: [(char, u64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// Reads a length of time such as `90`, `90s`, `15m`, `26h` or `7d`, and returns it in seconds.
pub fn parse_seconds(text: &str) -> Result<u64, &'static str> {
    let with_unit = UNITS.iter().find_map(|&(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
    let (digits, unit) = with_unit.unwrap_or((text, 1));
    let seconds = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    seconds.ok_or("expected a whole number of seconds, or one with a unit: 15m, 26h, 7d")
}

/// Spells a length of time in its largest unit and the next smaller one, rounded down, as in `6d 23h`.
pub fn duration(seconds: u64) -> String {
    let first = UNITS.iter().position(|&(_, length)| seconds >= length).unwrap_or(UNITS.len() - 1);
    let (unit, length) = UNITS[first];
    match UNITS.get(first + 1).map(|&(unit, shorter)| (unit, seconds % length / shorter)) {
        Some((next, rest @ 1..)) => format!("{}{unit} {rest}{next}", seconds / length),
        _ => format!("{}{unit}", seconds / length),
    }
}

/// Spells a number of bytes, as in `428 B` or `1.50 KiB`.
pub fn size(bytes: u64) -> String {
    match NumberPrefix::binary(bytes as f64) {
        NumberPrefix::Standalone(bytes) => format!("{bytes:.0} B"),
        NumberPrefix::Prefixed(prefix, number) => format!("{number:.2} {prefix}B"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_with_a_unit_and_shown_in_two() {
        assert_eq!(["90", "90s", "15m", "2d"].map(parse_seconds), [90, 90, 900, 172_800].map(Ok));
        assert!(["", "d", "-1", "1.5h", "999999999999999999d"].map(parse_seconds).iter().all(Result::is_err));
        assert_eq!([0, 61, 3600, 604_799].map(duration), ["0s", "1m 1s", "1h", "6d 23h"]);
    }

    #[test]
    fn sizes_are_shown_in_binary_units() {
        assert_eq!([0, 1023, 1536, 512 << 20].map(size), ["0 B", "1023 B", "1.50 KiB", "512.00 MiB"]);
    }
}
