//! Dates, and the two ways in which programs write them: in ISO 8601, and as Unix times.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use jiff::fmt::temporal::Pieces;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

pub const DAY_MILLIS: i64 = 86_400_000;
pub const UNIX_EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);
/// The years 0 to 9999, which ISO 8601 writes with four digits, in Unix milliseconds.
const KNOWN_TIMES: Range<i64> = -62_167_219_200_000..253_402_300_800_000;

/// A day, or a millisecond in UTC. In an expression it means what its ISO 8601 text means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    /// The Unix time. For a day, it is that of the day's start.
    millis: i64,
    has_time: bool,
}

impl Date {
    /// How many of the integers from [`Self::to_integer`] there are in a millisecond.
    pub const INTEGERS_A_MILLISECOND: i64 = 2;

    /// Gives `None` outside the years 0 to 9999, and for a day that does not start at this time.
    pub fn new(millis: i64, has_time: bool) -> Option<Self> {
        let is_valid = KNOWN_TIMES.contains(&millis) && (has_time || millis % DAY_MILLIS == 0);
        is_valid.then_some(Self { millis, has_time })
    }

    /// Parses a text that starts like `2026-01-31`, as [`parse_iso_time`] does.
    pub fn spelled_by(text: &[u8]) -> Option<Self> {
        let (micros, has_time) = Self::may_be(text).then(|| parse_iso_time(text))??;
        Self::new(micros.div_euclid(1000), has_time)
    }

    /// A quick test that fails for nearly every text that is no date.
    #[inline]
    pub fn may_be(text: &[u8]) -> bool {
        matches!(text, [b'0'..=b'9', _, _, _, b'-', _, _, b'-', ..])
    }

    /// Orders two texts by their times, if both spell dates.
    #[inline]
    pub(super) fn compare_texts(left: &[u8], right: &[u8]) -> Option<Ordering> {
        (Self::may_be(left) && Self::may_be(right)).then_some(())?;
        Some(Self::spelled_by(left)?.to_integer().cmp(&Self::spelled_by(right)?.to_integer()))
    }

    pub fn unix_millis(self) -> i64 {
        self.millis
    }

    /// One integer that holds the whole date, and rises with it. A day comes just before its first millisecond.
    pub fn to_integer(self) -> i64 {
        Self::INTEGERS_A_MILLISECOND * self.millis + i64::from(self.has_time)
    }

    /// The date that [`Self::to_integer`] turns into this integer, if there is one.
    pub fn from_integer(integer: i64) -> Option<Self> {
        Self::new(integer >> 1, integer & 1 == 1)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let time = UNIX_EPOCH.saturating_add(SignedDuration::from_millis(self.millis));
        if self.has_time { write!(out, "{time}Z") } else { time.date().fmt(out) }
    }
}

/// Parses an ISO 8601 date or time into Unix microseconds, and tells whether it has a time of day. A time without an
/// offset is in UTC. It also accepts ` UTC`, and a space before the offset as in ` +00:00`, which databases write.
pub fn parse_iso_time(text: &[u8]) -> Option<(i64, bool)> {
    let text = text.strip_suffix(b" UTC").unwrap_or(text);
    let joined;
    let pieces = match text.windows(2).position(|pair| matches!(pair, [b' ', b'+' | b'-'])) {
        Some(space) => {
            joined = [&text[..space], &text[space + 1..]].concat();
            Pieces::parse(&joined)
        }
        None => Pieces::parse(text),
    };
    let pieces = pieces.ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let offset =
        SignedDuration::from_secs(pieces.to_numeric_offset().map_or(0, |offset| offset.seconds().into()));
    let micros = (local.duration_since(UNIX_EPOCH) - offset).as_micros();
    Some((i64::try_from(micros).ok()?, pieces.time().is_some()))
}

/// Turns a Unix time in seconds, milliseconds, microseconds or nanoseconds into microseconds. The size of the number
/// tells its unit, which works for all times from 1973 to the year 5138.
pub fn unix_micros(number: f64) -> Option<i64> {
    let micros = match number {
        seconds @ 0.0..1e11 => seconds * 1e6,
        millis @ 1e11..1e14 => millis * 1e3,
        micros @ 1e14..1e17 => micros,
        nanos @ 1e17..1e20 => nanos / 1e3,
        _ => return None,
    };
    Some(micros.round() as i64)
}

/// The days from the time `then` to the time `now`, which are both in Unix milliseconds.
pub fn days_between(then: f64, now: i64) -> f64 {
    (now as f64 - then) / DAY_MILLIS as f64
}
