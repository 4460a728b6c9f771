//! Reads a column of dates, in any of the forms that the times of events may have.

use crate::value::{TimeForm, is_date, is_digits, is_likely_time, is_number, most};
use reco_core::expression::{DAY_MILLIS, Date};

/// How many of a column's distinct cells show whether it holds dates, and in which form.
const SAMPLE: usize = 1000;

/// Some of these cells, from all over the column.
fn sample_of<'a>(cells: &[&'a [u8]], len: usize) -> Vec<&'a [u8]> {
    cells.iter().copied().step_by(cells.len().div_ceil(len).max(1)).collect()
}

/// Whether most of a column's distinct cells are dates. Bare numbers count only if the column's name suggests times.
pub fn are_dates(cells: &[&[u8]], is_named_like_times: bool) -> bool {
    let is_one = |cell| {
        Date::spelled_by(cell).is_some()
            || is_date(cell)
            || (is_named_like_times && (is_likely_time(cell) || serial(cell).is_some()))
    };
    most(sample_of(cells, 30), is_one)
}

/// The form of a column's dates, or `None` if their day and their month cannot be told apart. `is_day_first` settles
/// that, if the user has said it.
pub fn form_of(cells: &[&[u8]], is_day_first: Option<bool>) -> Option<TimeForm> {
    if most(sample_of(cells, 30), |cell| Date::spelled_by(cell).is_some()) {
        return Some(TimeForm::Standard);
    }
    let is_allowed = |form: TimeForm| {
        is_day_first.is_none() || form.is_day_first().is_none_or(|own| Some(own) == is_day_first)
    };
    TimeForm::among(&sample_of(cells, SAMPLE), is_allowed)
}

pub fn read(form: TimeForm, cell: &[u8]) -> Option<Date> {
    /// The start of the year 1000, in Unix microseconds. An earlier year is one that was written with two digits.
    const EARLIEST: i64 = -30_610_224_000_000_000;
    Date::spelled_by(cell).or_else(|| serial(cell)).or_else(|| {
        let micros = form.read_any_year(cell).filter(|&micros| micros >= EARLIEST)?;
        let is_day = if is_number(cell) {
            form == TimeForm::Compact && cell.len() == 8
        } else {
            !cell.contains(&b':')
        };
        // A small number among dates is a mistake, and not a second of 1970.
        (!is_digits(cell) || is_likely_time(cell)).then_some(())?;
        Date::new(micros.div_euclid(1000), !is_day)
    })
}

/// Reads a spreadsheet's number for a date from 1990 to 2099, which counts the days since 30 December 1899.
fn serial(cell: &[u8]) -> Option<Date> {
    const UNIX_EPOCH: f64 = 25_569.0;
    let days =
        reco_base::number::parse_likely_decimal(cell).filter(|days| (32_874.0..73_051.0).contains(days))?;
    let seconds = ((days - UNIX_EPOCH) * (DAY_MILLIS / 1000) as f64).round();
    Date::new(1000 * seconds as i64, !is_digits(cell))
}
