//! Numbers the periods of a board, and tells when each starts.

use jiff::civil::{Date, date};
use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{Timestamp, ToSpan};
use reco_base::error::{Result, error, quoted};
use serde::{Deserialize, Serialize};

/// The number of a period. Period 0 is the one that 1 January 1970 is in.
pub type Period = i64;

const FIRST_DAY: Date = date(1970, 1, 1);
/// The days from the Monday of period 0 to [`FIRST_DAY`], which was a Thursday.
const DAYS_SINCE_MONDAY: i64 = 3;
/// A time in the year 8000, in Unix milliseconds. Later times count as this one, so that no date is out of range.
pub(super) const LAST_TIME: i64 = 190_288_396_800_000;

/// The length of a board's periods.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Every {
    /// This many seconds, counted from the Unix epoch.
    Seconds(u32),
    Day,
    /// From Monday to Sunday.
    Week,
    Month,
}

/// Finds a time zone by its IANA name. The rules are those built into this release and not the host's, so a board that
/// one server has stored opens on any other, and turns there at the same moments.
pub fn zone_named(name: &str) -> Result<TimeZone> {
    let zone = TimeZoneDatabase::bundled().get(name).ok().filter(|zone| !zone.is_unknown());
    zone.ok_or_else(|| {
        error!("ZONE must be the name of a time zone, such as Europe/Berlin, not {}", quoted(name))
    })
}

/// One period with its times, in Unix milliseconds. The end is the first millisecond of the next period.
#[derive(Clone, Copy)]
pub struct Dated {
    pub period: Period,
    pub start: i64,
    pub end: i64,
}

/// A length of period in a time zone.
#[derive(Clone)]
pub struct Calendar {
    pub every: Every,
    pub zone: TimeZone,
}

impl Calendar {
    /// The period that a time in Unix milliseconds is in.
    pub fn period_of(&self, time: i64) -> Period {
        let time = time.clamp(0, LAST_TIME);
        let day = || self.zone.to_datetime(Timestamp::from_millisecond(time).unwrap_or_default()).date();
        let days = || day().duration_since(FIRST_DAY).as_hours() / 24;
        let by_the_clock = match self.every {
            Every::Seconds(seconds) => return time / (1000 * i64::from(seconds)),
            Every::Day => days(),
            Every::Week => (days() + DAYS_SINCE_MONDAY).div_euclid(7),
            Every::Month => 12 * i64::from(day().year() - FIRST_DAY.year()) + i64::from(day().month() - 1),
        };
        // Where clocks are put back across midnight, the old date returns for a while after the new period has begun.
        by_the_clock + i64::from(time >= self.start_of(by_the_clock + 1))
    }

    /// The first millisecond of a period, which must not be far beyond that of [`LAST_TIME`].
    fn start_of(&self, period: Period) -> i64 {
        let since_first_day = match self.every {
            Every::Seconds(seconds) => return period * 1000 * i64::from(seconds),
            Every::Day => period.days(),
            Every::Week => (7 * period - DAYS_SINCE_MONDAY).days(),
            Every::Month => period.months(),
        };
        // Where clocks skip midnight, this gives the first moment that the day has.
        let start = FIRST_DAY.saturating_add(since_first_day).to_zoned_datetime(self.zone.clone());
        start.map_or(i64::MAX, |start| start.timestamp().as_millisecond())
    }

    pub fn dated(&self, period: Period) -> Dated {
        Dated { period, start: self.start_of(period), end: self.start_of(period + 1) }
    }
}
