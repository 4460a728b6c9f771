//! The limits on the times and TTLs that commands accept, and the units of a length of time.
//! Times are in Unix milliseconds.
//!
//! The checks for a time in the wrong unit apply only to clients, because a replica must accept whatever its primary
//! did.

use crate::args::Args;
use crate::error::{Error, Result, error, fail, quoted};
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

/// The present as a command sees it, by which the times in its arguments are judged. In each method, `what` names the
/// argument for an error.
pub trait Clock {
    /// The present, in Unix milliseconds.
    fn now(&self) -> i64;

    /// True for a command from the primary or the AOF. Another clock has judged its times, so they all pass.
    fn has_judged_before(&self) -> bool {
        false
    }

    /// Takes the next argument as a time, without checking whether it is far ahead or looks like seconds.
    fn take_any_time(&self, args: &mut Args<impl AsRef<[u8]>>, what: &str) -> Result<i64> {
        match args.parsed(what)? {
            (_, Some(time @ 0..END_OF_TIME)) => Ok(time),
            (bytes, _) => Err(bad_time(what, bytes, self.now())),
        }
    }

    /// Takes the next argument as a time, and fails if it is far ahead or looks like seconds.
    fn take_time(&self, args: &mut Args<impl AsRef<[u8]>>, what: &str) -> Result<i64> {
        let time = self.take_any_time(args, what)?;
        self.require_not_far_ahead(what, time)?;
        self.require_not_in_seconds(what, time)?;
        Ok(time)
    }

    /// Fails for a time that is so far ahead that its unit is likely to be wrong.
    fn require_not_far_ahead(&self, what: &str, time: i64) -> Result<()> {
        let now = self.now();
        if time > now + MOST_MILLIS_AHEAD && !self.has_judged_before() {
            return Err(bad_time(what, time.to_string().as_bytes(), now));
        }
        Ok(())
    }

    /// Fails for a time that looks like Unix seconds.
    fn require_not_in_seconds(&self, what: &str, time: i64) -> Result<()> {
        if SURELY_SECONDS.contains(&time) && !self.has_judged_before() {
            fail!("{what} is in Unix milliseconds, and {time} looks like seconds; multiply it by 1000");
        }
        Ok(())
    }
}

/// A time in Unix milliseconds serves as a clock that stands at that time.
impl Clock for i64 {
    fn now(&self) -> i64 {
        *self
    }
}

fn bad_time(what: &str, given: &[u8], now: i64) -> Error {
    let latest = now + MOST_MILLIS_AHEAD;
    error!(
        "{what}, in Unix milliseconds and at most 60 s ahead, must be an integer from 0 to {latest}, not {}",
        quoted(given)
    )
}
