//! Reads the time of an event, which may be spread over several columns, as in `date,hour`.

use crate::names::Role;
use crate::table::{Cut, Cutter, Table};
use crate::value::{Fault, TimeForm, bad, is_date, is_likely_time, is_number, time_of_day};
use reco_base::error::{Result, quoted};
use reco_base::number;

const SECOND: f64 = 1e6;

/// The columns that give an event's time, and the forms of their values.
pub struct Clock {
    /// The column of the whole time, or of the date if there are `parts`.
    pub main: usize,
    form: TimeForm,
    /// The columns that give the time within the day, each with the microseconds that 1 in it stands for.
    pub parts: Vec<(usize, f64)>,
    /// Whether a part is a number of an unknown unit, which orders the events but does not tell how far apart they are.
    pub has_unknown_unit: bool,
}

/// Returns true if a column holds dates, or Unix times of our age.
pub fn holds_times(table: &Table, column: usize) -> bool {
    table.mostly(column, |cell| is_date(cell) || is_likely_time(cell))
}

impl Clock {
    /// Works out how to read the times in the column `main` and in the columns that refine it. Fails if the dates could have
    /// their day or their month first.
    pub fn new(table: &Table, main: usize, parts: &[usize]) -> Result<Self> {
        // Only a day above the 12th shows which number is the month, so all the records that have been read are examined.
        let (cutter, mut cut, mut times) = (Cutter::new(table, &[main]), Cut::default(), Vec::new());
        for record in table.sample.more_records(usize::MAX).skip(table.headings.lines.len()) {
            if cutter.cut(record, &mut cut).is_ok() {
                times.push(cut.elements.first().map_or(cut.cell(main), |(_, _, time)| time).to_vec());
            }
        }
        // A number in any other column counts as milliseconds. It need not be a time at all, as long as it rises.
        let with_unit = |&column: &usize| match table.role(column) {
            Some(Role::Hour) => (column, 3600.0 * SECOND),
            Some(Role::Minute) => (column, 60.0 * SECOND),
            Some(Role::Second) => (column, SECOND),
            _ => (column, SECOND / 1000.0),
        };
        let form = TimeForm::of(&times.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let has_unknown_unit = parts
            .iter()
            .any(|&at| matches!(table.role(at), None | Some(Role::Time)) && table.mostly(at, is_number));
        Ok(Self { main, form, has_unknown_unit, parts: parts.iter().map(with_unit).collect() })
    }

    /// Returns the time of an event in Unix microseconds.
    pub fn read(&self, cut: &Cut, record: &[u8]) -> Result<i64, Fault> {
        const LAST_NUMBERED_DAY: i64 = 100_000 * SECOND as i64;
        let Some(mut micros) = self.form.read(cut.cell(self.main)) else {
            bad!(
                "the time {} is neither a Unix time in full nor like 2026-01-31 23:59:59, in {}",
                quoted(cut.cell(self.main)),
                quoted(record)
            );
        };
        // Beside an hour, a small number is that of a day and not of a second.
        if !self.parts.is_empty() && micros < LAST_NUMBERED_DAY {
            micros *= 24 * 3600;
        }
        for &(column, unit) in &self.parts {
            let count = number::parse(cut.cell(column)).filter(|count| (0.0..1e18).contains(&(count * unit)));
            match count.map(|count| (count * unit) as i64).or_else(|| time_of_day(cut.cell(column))) {
                Some(part) => micros = micros.saturating_add(part),
                None => bad!(
                    "the time {} is neither a number nor like 23:59:59, in {}",
                    quoted(cut.cell(column)),
                    quoted(record)
                ),
            }
        }
        Ok(micros)
    }
}
