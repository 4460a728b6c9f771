//! The limits of a time in Unix milliseconds. A replica must accept whatever its primary has.

use std::ops::RangeInclusive;

/// As Unix seconds, these times are the years 2001 to 2286. As milliseconds, they are the first months of 1970.
pub const SURELY_SECONDS: RangeInclusive<i64> = 1_000_000_000..=10_000_000_000;

/// A time further ahead than this is usually in the wrong unit.
pub const MOST_MILLIS_AHEAD: i64 = 60_000;

/// Times are below this, so that no arithmetic on them overflows.
pub const END_OF_TIME: i64 = 1 << 53;

/// A hundred years, in seconds.
pub const LONGEST_TTL: u64 = 3_153_600_000;
