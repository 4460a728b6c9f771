//! The ways in which lines could split, and the best of them.

use super::keys::{DELIMITERS, has_dimension_keys, key_column};
use crate::line::{Fault, Line, ListParser, Splitter, cells, parse_line, trim};
use crate::options::IdMode;
use crate::presets::Kind;
use reco_base::error::Result;
use reco_core::index::{Batch, Interner};

/// Parses a line as leniently as any option allows.
pub fn try_line(line: &[u8], splitter: &Splitter) -> Result<Line, Fault> {
    let lists = ListParser { kind: splitter.kind, mode: IdMode::Text, interner: &Interner::default() };
    parse_line(line, splitter, &lists, &mut Batch::default())
}

/// The best way to split the sample, and how many rows it reads.
pub fn best_splitter(sample: &[&[u8]], kind: Kind) -> (Splitter, usize) {
    let count_rows = |splitter: &Splitter| {
        let is_row = |line: &&&[u8]| {
            matches!(try_line(line, splitter), Ok(Line::Row { .. }) | Err(Fault::PastLimit(_)))
        };
        sample.iter().filter(is_row).count()
    };
    let has_list_column = |splitter: &Splitter, line: &[u8]| match splitter.delimiter {
        b' ' => line.contains(&b' '),
        delimiter => cells(line, delimiter).nth(splitter.list_column).is_some(),
    };
    let mut best = None;
    let mut most_rows = 0;
    let mut plausible = None;
    for splitter in DELIMITERS.into_iter().flat_map(|delimiter| candidates(sample, kind, delimiter)) {
        let fitting = sample.iter().filter(|line| has_list_column(&splitter, line)).count();
        if plausible.is_none() && fitting * 2 >= sample.len() {
            plausible = Some(splitter);
        }
        // Only a line that fits can be a row, so most splitters need no parsing.
        if fitting <= most_rows {
            continue;
        }
        let rows = count_rows(&splitter);
        if rows > most_rows {
            best = Some(splitter);
            most_rows = rows;
        }
    }
    // With no row to go by, the columns alone give the layout in which to explain the faults.
    let splitter = best.or(plausible).unwrap_or_else(|| candidates(sample, kind, b'\t')[0]);
    (splitter, most_rows)
}

pub fn candidates(sample: &[&[u8]], kind: Kind, delimiter: u8) -> Vec<Splitter> {
    let most_lines =
        |test: &dyn Fn(&[u8]) -> bool| sample.iter().filter(|line| test(line)).count() * 2 > sample.len();
    let key_column = if delimiter == b' ' { 0 } else { key_column(sample, delimiter) };
    let splitter = Splitter {
        kind,
        delimiter,
        key_column,
        list_column: key_column + 1,
        allows_later_columns: kind == Kind::I2i,
        has_wide_gaps: most_lines(&|line| memchr::memmem::find(trim(line), b"  ").is_some()),
    };
    match kind {
        _ if delimiter == b' ' => vec![splitter],
        Kind::I2i => [2, 1, 3].map(|after| Splitter { list_column: key_column + after, ..splitter }).into(),
        Kind::Interest => {
            // Later columns could be the rest of the list, unless lists are seen to stay in theirs.
            let holds_list = |line: &&[u8]| {
                cells(line, delimiter).nth(key_column + 1).is_some_and(|list| list.contains(&b','))
            };
            let has_later_columns =
                most_lines(&|line| cells(line, delimiter).skip(key_column + 2).any(|cell| !cell.is_empty()));
            let allows_later_columns =
                has_later_columns && has_dimension_keys(sample) && sample.iter().any(holds_list);
            vec![Splitter { allows_later_columns, ..splitter }]
        }
    }
}
