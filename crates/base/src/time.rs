//! The limits of a time in Unix milliseconds. A replica must accept whatever its primary has.

/// A time further ahead than this is usually in the wrong unit.
pub const MOST_MILLIS_AHEAD: i64 = 60_000;

/// Times are below this, so that no arithmetic on them overflows.
pub const END_OF_TIME: i64 = 1 << 53;

/// A hundred years, in seconds.
pub const LONGEST_TTL: u64 = 3_153_600_000;
