//! Lengths of time and sizes, as people write and read them.

use reco_protocol::options::is_percentage;

const UNITS: [(char, u64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// Reads `90`, `90s`, `15m`, `26h` or `7d` as seconds.
pub fn parse_seconds(text: &str) -> Result<u64, &'static str> {
    let with_unit = UNITS.iter().find_map(|&(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
    let (digits, unit) = with_unit.unwrap_or((text, 1));
    let seconds = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    seconds.ok_or("expected a whole number of seconds, or one with a unit: 15m, 26h, 7d")
}

pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok();
    percent.filter(|&percent| is_percentage(percent)).ok_or("expected a percentage from 0 to 100")
}

/// Whole seconds from `earlier` to `later`, in Unix milliseconds; 0 if clocks disagree about their order.
fn seconds_between(earlier: i64, later: i64) -> u64 {
    (later.saturating_sub(earlier) / 1000).max(0).unsigned_abs()
}

pub fn seconds_since(unix_millis: i64) -> u64 {
    seconds_between(unix_millis, jiff::Timestamp::now().as_millisecond())
}

pub fn seconds_until(unix_millis: i64) -> u64 {
    seconds_between(jiff::Timestamp::now().as_millisecond(), unix_millis)
}

/// The largest unit and the one after it, rounded down: `6d 23h`.
pub fn duration(seconds: u64) -> String {
    let first = UNITS.iter().position(|&(_, length)| seconds >= length).unwrap_or(UNITS.len() - 1);
    let (unit, length) = UNITS[first];
    match UNITS.get(first + 1).map(|&(unit, shorter)| (unit, seconds % length / shorter)) {
        Some((next, rest @ 1..)) => format!("{}{unit} {rest}{next}", seconds / length),
        _ => format!("{}{unit}", seconds / length),
    }
}

pub fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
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
}
