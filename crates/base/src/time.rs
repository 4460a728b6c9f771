//! The limits on the times and TTLs that commands accept. Times are in Unix milliseconds.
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
