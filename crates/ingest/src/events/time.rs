//! Events' times. A time that names no zone is UTC.

use crate::line::{is_digits, with_decimal_point};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use reco_base::error::{Result, fail, quoted};
use reco_base::number;

/// How a file writes its times.
#[derive(Clone, Copy, PartialEq)]
pub enum TimeForm {
    /// ISO 8601, or a Unix time in any unit.
    Standard,
    /// `20260131` or `20260131235959`.
    Compact,
    /// As a spreadsheet shows them, with this pattern for the date.
    Local(&'static str),
}

/// Of two that read a file equally well, the earlier counts.
const FORMS: [TimeForm; 11] = [
    TimeForm::Compact,
    TimeForm::Standard,
    TimeForm::Local("%Y/%m/%d"),
    TimeForm::Local("%Y-%m-%d"),
    TimeForm::Local("%d.%m.%Y"),
    TimeForm::Local("%d-%m-%Y"),
    TimeForm::Local("%d %b %Y"),
    TimeForm::Local("%m/%d/%Y"),
    TimeForm::Local("%d/%m/%Y"),
    TimeForm::Local("%m/%d/%y"),
    TimeForm::Local("%d/%m/%y"),
];
const TIMES_OF_DAY: [&str; 5] = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""];

impl TimeForm {
    /// The form that reads most of these. Fails if they can be read in two ways.
    pub fn of(sample: &[&[u8]]) -> Result<Self> {
        const FIRST_FEW: usize = 20;
        let reads =
            |form: Self, texts: &[&[u8]]| texts.iter().filter(|text| form.read(text).is_some()).count();
        let first_few = &sample[..sample.len().min(FIRST_FEW)];
        let likely = FORMS.into_iter().filter(|&form| reads(form, first_few) > 0);
        let counts: Vec<_> = likely.map(|form| (form, reads(form, sample))).collect();
        let most = counts.iter().map(|&(_, count)| count).max();
        let mut best = counts.iter().filter(|&&(_, count)| Some(count) == most).map(|&(form, _)| form);
        let Some(form) = best.next() else { return Ok(Self::Standard) };
        // They are rivals even if every date so far is like 01/01, since later ones will not be.
        if let (Self::Local(_), Some(Self::Local(_))) = (form, best.next()) {
            fail!(
                "the time {} may have its day or its month first; write dates as 2026-01-31, or name only the \
                 session and the item with COLUMNS if the lines are in order",
                quoted(sample[0])
            );
        }
        Ok(form)
    }

    /// Unix microseconds, from 1970 on.
    pub fn read(self, text: &[u8]) -> Option<i64> {
        let micros = match self {
            Self::Standard => unix_time(text).or_else(|| iso_time(str::from_utf8(text).ok()?)),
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
        };
        micros.filter(|&micros| micros >= 0)
    }
}

/// Seconds, milliseconds, microseconds or nanoseconds. From 1973 to 5138, the size tells which.
fn unix_time(text: &[u8]) -> Option<i64> {
    let pointed = with_decimal_point(text);
    let text = pointed.as_deref().unwrap_or(text);
    // A spreadsheet's 1.7E+12 has lost the digits that tell events apart.
    if !text.splitn(2, |&byte| byte == b'.').all(is_digits) {
        return None;
    }
    let micros = match number::parse(text)? {
        seconds @ ..1e11 => seconds * 1e6,
        millis @ ..1e14 => millis * 1e3,
        micros @ ..1e17 => micros,
        nanos @ ..1e20 => nanos / 1e3,
        _ => return None,
    };
    Some(micros.round() as i64)
}

/// Databases write ` UTC` or ` +00:00` for what the standard writes without a space.
fn iso_time(text: &str) -> Option<i64> {
    let text = text.strip_suffix(" UTC").unwrap_or(text).replace(" +", "+").replace(" -", "-");
    match text.parse::<Timestamp>() {
        Ok(time) => Some(time.as_microsecond()),
        Err(_) => in_utc(text.parse().ok()?),
    }
}

fn patterned(pattern: &str, text: &[u8]) -> Option<i64> {
    in_utc(DateTime::strptime(pattern, text).ok()?)
}

fn in_utc(time: DateTime) -> Option<i64> {
    Some(Offset::UTC.to_timestamp(time).ok()?.as_microsecond())
}

/// True for a date in any form but that of a bare number.
pub fn is_date(text: &[u8]) -> bool {
    unix_time(text).is_none() && FORMS.iter().any(|form| form.read(text).is_some())
}

/// True for a number that is a time from 1990 to 2100, and so is unlikely to be a count or a rating.
pub fn is_likely_time(text: &[u8]) -> bool {
    const LIKELY: std::ops::Range<i64> = 631_152_000_000_000..4_102_444_800_000_000;
    TimeForm::Compact.read(text).or_else(|| unix_time(text)).is_some_and(|micros| LIKELY.contains(&micros))
}
