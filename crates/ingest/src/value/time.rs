//! Parses the times of events and the dates of products, in the many forms in which files have them. A time that names
//! no zone is taken as UTC.

use super::words::{is_digits, starts_with_digit, with_decimal_point};
use jiff::civil::{DateTime, Time};
use reco_base::error::{Result, error, quoted};
use reco_base::number;
use reco_core::expression::{UNIX_EPOCH, parse_iso_time, unix_micros};

/// The form in which a file writes its times.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeForm {
    /// ISO 8601, or a Unix time in seconds, milliseconds, microseconds or nanoseconds.
    Standard,
    /// Digits without separators, such as `20260131` or `20260131235959`.
    Compact,
    /// A date as a spreadsheet shows it, in this `strptime` pattern, and perhaps a time of day after it.
    Local(&'static str),
}

/// The forms that are tried. If two read a file equally well, the earlier one wins, unless both are local forms.
const FORMS: [TimeForm; 13] = [
    TimeForm::Compact,
    TimeForm::Standard,
    TimeForm::Local("%Y/%m/%d"),
    TimeForm::Local("%Y-%m-%d"),
    TimeForm::Local("%d.%m.%Y"),
    TimeForm::Local("%d-%m-%Y"),
    TimeForm::Local("%d %b %Y"),
    TimeForm::Local("%d-%b-%Y"),
    TimeForm::Local("%d-%b-%y"),
    TimeForm::Local("%m/%d/%Y"),
    TimeForm::Local("%d/%m/%Y"),
    TimeForm::Local("%m/%d/%y"),
    TimeForm::Local("%d/%m/%y"),
];
/// The patterns that may follow the date in a local form.
const TIMES_OF_DAY: [&str; 5] = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""];

impl TimeForm {
    /// Returns the form that reads the most of these times, or the standard form if none reads any of the first few.
    /// Fails if two local forms read equally many, since the day and the month then cannot be told apart.
    pub fn of(sample: &[&[u8]]) -> Result<Self> {
        Self::among(sample, |_| true).ok_or_else(|| {
            error!(
                "the time {} may have its day or its month first; write dates as 2026-01-31, or name only the \
                 session and the item with COLUMNS if the lines are in order",
                quoted(sample[0])
            )
        })
    }

    /// Does what [`Self::of`] does, among the forms that are allowed. Gives `None` where that fails.
    pub fn among(sample: &[&[u8]], is_allowed: impl Fn(Self) -> bool) -> Option<Self> {
        const FIRST_FEW: usize = 20;
        let reads =
            |form: Self, texts: &[&[u8]]| texts.iter().filter(|text| form.read(text).is_some()).count();
        let first_few = &sample[..sample.len().min(FIRST_FEW)];
        let likely = FORMS.into_iter().filter(|&form| is_allowed(form) && reads(form, first_few) > 0);
        let counts: Vec<_> = likely.map(|form| (form, reads(form, sample))).collect();
        let most = counts.iter().map(|&(_, count)| count).max();
        let mut best = counts.iter().filter(|&&(_, count)| Some(count) == most).map(|&(form, _)| form);
        let Some(form) = best.next() else { return Some(Self::Standard) };
        // This fails even if the two forms agree on every date so far, as on 01/01, because they will differ on later
        // dates.
        (!matches!((form, best.next()), (Self::Local(_), Some(Self::Local(_))))).then_some(form)
    }

    /// Whether the form has the day before the month. `None` if it starts with neither.
    pub fn is_day_first(self) -> Option<bool> {
        let Self::Local(pattern) = self else { return None };
        (!pattern.starts_with("%Y")).then(|| pattern.starts_with("%d"))
    }

    /// Parses a time in this form into Unix microseconds. Returns `None` if the text is in another form, or if the time
    /// is before 1970.
    pub fn read(self, text: &[u8]) -> Option<i64> {
        self.read_any_year(text).filter(|&micros| micros >= 0)
    }

    /// Does what [`Self::read`] does, and also takes times before 1970.
    pub fn read_any_year(self, text: &[u8]) -> Option<i64> {
        match self {
            Self::Standard => unix_time(text).or_else(|| Some(parse_iso_time(text)?.0)),
            Self::Compact => match text {
                [b'1', b'9', b'9', ..] | [b'2', b'0', ..] if text.len() == 8 => patterned("%Y%m%d", text),
                [b'1', b'9', b'9', ..] | [b'2', b'0', ..] if text.len() == 14 => {
                    patterned("%Y%m%d%H%M%S", text)
                }
                _ => None,
            },
            Self::Local(date) => {
                TIMES_OF_DAY.iter().find_map(|time| patterned(&format!("{date}{time}"), text))
            }
        }
    }
}

/// Parses a Unix time in any unit, and returns it in microseconds.
fn unix_time(text: &[u8]) -> Option<i64> {
    let pointed = if is_digits(text) { None } else { with_decimal_point(text) };
    let text = pointed.as_deref().unwrap_or(text);
    // An exponent is refused, because a spreadsheet's `1.7E+12` has lost the digits that tell events apart.
    if !text.splitn(2, |&byte| byte == b'.').all(is_digits) {
        return None;
    }
    unix_micros(number::parse_likely_decimal(text)?)
}

/// Parses a time in UTC by a `strptime` pattern, and returns it in Unix microseconds.
fn patterned(pattern: &str, text: &[u8]) -> Option<i64> {
    let time = DateTime::strptime(pattern, text).ok()?;
    i64::try_from(time.duration_since(UNIX_EPOCH).as_micros()).ok()
}

/// Parses a time of day, such as `9:05`, `23:59:59.5` or `1:30 PM`, into microseconds since midnight.
pub fn time_of_day(text: &[u8]) -> Option<i64> {
    // An entry such as `21:5` would parse too, but a clock shows two digits of minutes.
    text.split(|&byte| byte == b':').nth(1).filter(|minutes| minutes.len() > 1)?;
    let time = TIMES_OF_DAY.iter().find_map(|pattern| Time::strptime(pattern.trim_start(), text).ok())?;
    i64::try_from(time.duration_since(Time::midnight()).as_micros()).ok()
}

/// Returns true if the text is a date, with or without a time of day, in any known form except a bare number.
pub fn is_date(text: &[u8]) -> bool {
    starts_with_digit(text) && unix_time(text).is_none() && FORMS.iter().any(|form| form.read(text).is_some())
}

/// Returns true if the text is a number that stands for a time from 1990 to 2100, and so is unlikely to be a count or a
/// rating.
pub fn is_likely_time(text: &[u8]) -> bool {
    const LIKELY: std::ops::Range<i64> = 631_152_000_000_000..4_102_444_800_000_000;
    TimeForm::Compact.read(text).or_else(|| unix_time(text)).is_some_and(|micros| LIKELY.contains(&micros))
}
