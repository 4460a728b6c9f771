//! The limits on the times and TTLs that commands accept, and the units of a length of time.
//! Times are in Unix milliseconds.
//!
//! The checks for a time in the wrong unit apply only to clients, because a replica must accept whatever its primary
//! did.

use std::ops::RangeInclusive;

/// The times that were surely meant as seconds and not as milliseconds. As Unix seconds, they are the years 2001 to
/// 2286. As milliseconds, they would be in the first months of 1970.
pub const SURELY_SECONDS: RangeInclusive<i64> = 1_000_000_000..=10_000_000_000;

/// How far ahead of the clock a time may be, in milliseconds. A time further ahead is usually in the wrong unit.
pub const MOST_MILLIS_AHEAD: i64 = 60_000;

/// An upper bound on every time in Unix milliseconds, low enough that no arithmetic on times overflows.
pub const END_OF_TIME: i64 = 1 << 53;

/// The longest TTL that a command accepts, in seconds. It is a hundred years.
pub const LONGEST_TTL: u64 = 3_153_600_000;

/// The letter of each unit of time, with its length in seconds. The longest comes first.
pub const UNITS: [(char, u64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// Reads a length of time such as `90`, `90s`, `15m`, `26h` or `7d`, and returns it in seconds.
pub fn parse_seconds(text: &str) -> Result<u64, &'static str> {
    let with_unit = UNITS.iter().find_map(|&(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
    let (digits, unit) = with_unit.unwrap_or((text, 1));
    let seconds = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit));
    seconds.ok_or("expected a whole number of seconds, or one with a unit: 15m, 26h, 7d")
}
