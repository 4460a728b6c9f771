//! Lengths of time, sizes and rates, as people write and read them.

use reco_base::time::UNITS;
pub use reco_base::time::parse_seconds;
use unit_prefix::NumberPrefix;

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

/// Spells a rate from 0 to 1 as a percentage, as in `3.25%`, and an unknown one as `-`.
pub fn percent(rate: Option<f64>) -> String {
    rate.map_or_else(|| "-".into(), |rate| format!("{:.2}%", 100.0 * rate))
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
