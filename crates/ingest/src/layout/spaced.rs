//! Recognises a file of lists whose tabs have been turned into spaces, such as `11 Green tea 21:0.9,22:0.8`. Its lines
//! cannot be cut into columns, because keys, names and ids hold spaces too. So they are parsed on trial.

use super::decided::Layout;
use super::profile::{has_fractions, parallel_lists};
use super::syntax::{scoring_of, syntax_of};
use crate::line::{Format, Line, RowParser, Scoring, Spaced, Syntax};
use crate::options::ReadOptions;
use crate::table::{Headings, Row, Table, find_header};
use crate::value::{
    Colon, Fault, Form, ListSyntax, contains_any, ends_like_a_list, has_digit, has_wide_gap, is_code,
    is_dimension, is_scored_entry, most, trim,
};
use reco_core::index::{Batch, Interner};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// Returns the layout of a file with spaces between its keys and its lists, and `None` for any other file.
pub fn spaced_layout(table: &Table, options: &ReadOptions) -> Option<Layout> {
    let records = table.sample.records();
    let has_dimensions = most(&records, |record| is_dimension(first_word(record)));
    let kinds = match options.preset {
        Some(kind) => vec![kind],
        None if has_dimensions => vec![Kind::Interest, Kind::I2i],
        None => vec![Kind::I2i, Kind::Interest],
    };
    let has_brackets = most(&records, |record| matches!(trim(record), [.., b']' | b'}']));
    let has_wide_gaps = most(&records, |record| has_wide_gap(record));
    let is_plausible = |&kind: &Kind| is_plausible(kind, has_brackets, has_dimensions, table, options);
    let formats = kinds.into_iter().filter(is_plausible).map(|kind| {
        let form = if has_brackets { Form::Literal } else { Form::COMMAS };
        let mut spaced = Spaced {
            kind,
            syntax: ListSyntax { form, colon: Colon::First },
            scoring: Scoring::Required,
            has_wide_gaps,
        };
        let lists: Vec<_> =
            records.iter().filter_map(|record| spaced.split(record).ok()).map(|[_, list]| list).collect();
        spaced.syntax.colon = syntax_of(&lists, options).colon;
        if kind == Kind::Interest {
            spaced.scoring = scoring_of(&lists, spaced.syntax, options.preset);
        }
        spaced
    });

    formats.into_iter().find_map(|spaced| {
        // A line such as `Report of Jan 1, 2026` is a title, and so is `Hot list 20260101` among keys such as `platform:pc`.
        let is_a_title = |key: &[u8]| {
            !is_dimension(key) && key.split(|&byte| byte == b' ').count() > if has_dimensions { 1 } else { 2 }
        };
        let row_of = |record| match spaced.split(record) {
            Ok([key, list]) if !list.is_empty() && (!is_a_title(&key) || contains_any(&list, b":[{")) => {
                vec![key, list]
            }
            _ => vec![first_word(record).into()],
        };
        let rows: Vec<Row> = records.iter().copied().map(row_of).collect();
        let (count, header) = find_header(&rows, &[]);
        let is_coded =
            |column: usize| most(&rows[count..], |row| row.get(column).is_some_and(|cell| has_digit(cell)));
        let format = Format {
            syntax: Syntax::Spaced(spaced),
            has_coded_keys: is_coded(0),
            has_coded_ids: is_coded(1),
        };
        reads_most(&records[count..], &format, options).then(|| Layout {
            format,
            name: LayoutName::Lists,
            columns: vec!["1".into(), if spaced.kind == Kind::I2i { "last" } else { "2" }.into()],
            headings: Headings::new(&records, (count, header), table.sample.dialect),
            proviso: None,
            first_record: records[count].into(),
        })
    })
}

fn first_word(record: &[u8]) -> &[u8] {
    trim(record).split(|byte| b" ,".contains(byte)).next().unwrap_or_default()
}

/// Returns true if reading the lines as this kind of file is more likely to be right than cutting them into the table's
/// columns. Nearly any line can be split at some space, so that it parses proves little.
fn is_plausible(
    kind: Kind,
    has_brackets: bool,
    has_dimensions: bool,
    table: &Table,
    options: &ReadOptions,
) -> bool {
    let has_scores_third = table.usual_width() > 2 && has_fractions(table, 2);
    let is_interest = options.preset == Some(Kind::Interest);
    let is_spread =
        |row: &Row| matches!(&row[..], [_, one, other, ..] if is_scored_entry(one) && is_scored_entry(other));
    let has_spread_lists = || {
        most(table.rows.iter().filter(|row| row.len() > 2), is_spread)
            || parallel_lists(table, 1, 2, options).is_some()
    };
    match (table.delimiter(), kind) {
        (Some(b' '), _) if has_spread_lists() => false,
        (Some(b' '), Kind::I2i) => true,
        (Some(b' '), Kind::Interest) => {
            let has_commas = table.records.iter().any(|record| record.contains(&b','));
            !has_scores_third
                && (has_brackets || has_commas || has_dimensions || is_interest || table.usual_width() <= 2)
        }
        // The commas may be those of the lists, if a space comes before the first of them and no cell has quotes.
        (Some(b','), _) if !table.has_header || table.columns[0].name.contains(' ') => {
            let is_unquoted = most(&table.records, |record| {
                !record.starts_with(b"\"") && !record.windows(2).any(|pair| pair == b",\"")
            });
            let keys_repeat = table.has_repeats(0);
            let last_word =
                |cell: &[u8]| cell.rsplit(|&byte| byte == b' ').next().unwrap_or_default().to_vec();
            let starts_a_list = |cell: &[u8]| match kind {
                _ if has_brackets => cell.windows(2).any(|pair| matches!(pair, b" [" | b" {")),
                Kind::I2i => is_scored_entry(&last_word(cell)) || is_code(first_word(cell)),
                Kind::Interest if has_scores_third => false,
                Kind::Interest if ends_like_a_list(cell) || has_wide_gap(cell) => true,
                Kind::Interest => {
                    // In `Blue Mug,21,22` and `Blue Mug,Red Mug,Tray`, the last word of the first cell is unlike the next cells.
                    let is_unlike =
                        |next: &[u8]| next.contains(&b' ') || (is_code(next) && !has_digit(&last_word(cell)));
                    (table.greatest_width() > 2 || table.rows.iter().any(|row| row.len() < 2))
                        && (has_dimensions || is_interest || !table.mostly(1, is_unlike))
                        && !keys_repeat
                }
            };
            is_unquoted && table.mostly(0, |cell| cell.contains(&b' ') && starts_a_list(cell))
        }
        _ => false,
    }
}

/// Returns true if this format reads most of the records that are not empty lists. Ids are checked as leniently as under
/// `IDS TEXT`, so that a file with wrong ids still gets its layout, and later an error that names the real cause.
fn reads_most(records: &[&[u8]], format: &Format, options: &ReadOptions) -> bool {
    let interner = Interner::default();
    let mut parser = RowParser::new(format, options, IdMode::Text, &interner);
    let outcomes: Vec<_> = records.iter().map(|record| parser.parse(record, &mut Batch::default())).collect();
    let is_empty = |outcome: &&Result<Line, Fault>| matches!(outcome, Ok(Line { entries: 0, .. }));
    // A line without a well-formed entry passes for an empty list, so a good share of the lines must have entries.
    most(outcomes.iter().filter(|outcome| !is_empty(outcome)), |outcome| {
        !matches!(outcome, Err(Fault::Bad(_)))
    }) && outcomes.iter().filter(is_empty).count() * 4 <= outcomes.len() * 3
}
