//! Recognises a file of lists whose tabs have been turned into spaces, such as `11 Green tea 21:0.9,22:0.8`. Its lines
//! cannot be cut into columns, because keys, names and ids hold spaces too. So they are parsed on trial.

use super::decided::Layout;
use super::sheet::Sheet;
use super::syntax::{scoring_of, syntax_of};
use crate::line::{Format, Line, RowParser, Scoring, Spaced, Syntax};
use crate::table::{Headings, Row, find_header};
use crate::value::{
    Colon, Fault, Form, ListSyntax, contains_any, ends_like_a_list, has_digit, has_wide_gap, is_code,
    is_dimension, is_scored_entry, most, trim,
};
use reco_core::index::{Batch, Interner};
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// Returns the layout of a file with spaces between its keys and its lists, and `None` for any other file.
pub fn spaced_layout(sheet: &Sheet) -> Option<Layout> {
    let records = sheet.sample.records();
    let trial = Trial {
        sheet,
        has_dimensions: most(&records, |record| is_dimension(first_word(record))),
        has_brackets: most(&records, |record| matches!(trim(record), [.., b']' | b'}'])),
        records,
    };
    let kinds = match sheet.options.preset {
        Some(kind) => vec![kind],
        None if trial.has_dimensions => vec![Kind::Interest, Kind::I2i],
        None => vec![Kind::I2i, Kind::Interest],
    };
    // Nearly any line can be split at some space, so that it parses proves little. It must also be unlike a row of columns.
    let is_plausible = |&kind: &Kind| match sheet.delimiter() {
        Some(b' ') => trial.has_no_columns_between_spaces(kind),
        Some(b',') => trial.has_commas_only_in_lists(kind),
        _ => false,
    };
    kinds.into_iter().filter(is_plausible).find_map(|kind| trial.layout(kind))
}

/// The sample's lines, including any headings, and what most of them look like.
struct Trial<'a> {
    sheet: &'a Sheet<'a>,
    records: Vec<&'a [u8]>,
    /// Whether the lines start with keys such as `platform:pc`.
    has_dimensions: bool,
    /// Whether the lines end with a bracket.
    has_brackets: bool,
}

impl Trial<'_> {
    fn has_scores_third(&self) -> bool {
        self.sheet.usual_width() > 2 && self.sheet.profile(2).has_fractions
    }

    fn is_like_an_interest_file(&self) -> bool {
        self.has_dimensions || self.sheet.options.preset == Some(Kind::Interest)
    }

    /// Returns true unless the words of a line seem to be pairs, a wide row, or lists of ids and of scores.
    fn has_no_columns_between_spaces(&self, kind: Kind) -> bool {
        let sheet = self.sheet;
        let has_an_entry_in_each = |row: &Row| is_scored_entry(&row[1]) && is_scored_entry(&row[2]);
        let is_spread = most(sheet.rows.iter().filter(|row| row.len() > 2), has_an_entry_in_each);
        let has_lists = self.has_brackets || sheet.records.iter().any(|record| record.contains(&b','));
        let may_be_interest = !self.has_scores_third()
            && (has_lists || self.is_like_an_interest_file() || sheet.usual_width() <= 2);
        !is_spread && sheet.parallel_lists(1, 2).is_none() && (kind == Kind::I2i || may_be_interest)
    }

    /// Returns true if the text before a line's first comma seems to be a key, a space and the start of a list.
    fn has_commas_only_in_lists(&self, kind: Kind) -> bool {
        let sheet = self.sheet;
        let has_quotes =
            |record: &&[u8]| record.starts_with(b"\"") || record.windows(2).any(|pair| pair == b",\"");
        let is_header_cut = sheet.has_header && !sheet.name_of(0).contains(' ');
        if is_header_cut
            || !most(&sheet.records, |record| !has_quotes(record))
            || !sheet.mostly(0, |cell| cell.contains(&b' '))
        {
            return false;
        }
        // `EU mug,tray,cup` is a key and a list. But in `Blue Mug,21,22` and `Blue Mug,Red Mug,Tray`, the word before the
        // first comma is unlike the next cell, and `Blue Mug,Tray` is a pair.
        let ends_with_a_code = sheet.mostly(0, |cell| has_digit(last_word(cell)));
        let is_unlike = |next: &[u8]| next.contains(&b' ') || (is_code(next) && !ends_with_a_code);
        let has_lists_of_words = sheet.rows.iter().any(|row| row.len() != 2)
            && (self.is_like_an_interest_file() || !sheet.mostly(1, is_unlike))
            && !sheet.has_repeats(0);
        let may_be_interest = !self.has_scores_third();
        sheet.mostly(0, |cell| match kind {
            _ if self.has_brackets => cell.windows(2).any(|pair| matches!(pair, b" [" | b" {")),
            Kind::I2i => is_scored_entry(last_word(cell)) || is_code(first_word(cell)),
            Kind::Interest => {
                may_be_interest && (has_lists_of_words || ends_like_a_list(cell) || has_wide_gap(cell))
            }
        })
    }

    /// Makes the layout for this kind of file, if it reads most of the lines.
    fn layout(&self, kind: Kind) -> Option<Layout> {
        let Self { sheet, records, .. } = self;
        let syntax = ListSyntax {
            form: if self.has_brackets { Form::Literal } else { Form::COMMAS },
            colon: Colon::First,
        };
        let has_wide_gaps = most(records, |record| has_wide_gap(record));
        let mut spaced = Spaced { kind, syntax, scoring: Scoring::of_preset(kind), has_wide_gaps };
        let rows: Vec<_> = records.iter().map(|record| self.row_of(record, &spaced)).collect();
        let lists: Vec<_> = rows.iter().filter_map(|row| row.get(1)).collect();
        spaced.syntax.colon = syntax_of(&lists, sheet.options).colon;
        if kind == Kind::Interest && sheet.options.preset.is_none() {
            spaced.scoring = scoring_of(&lists, spaced.syntax);
        }

        let (count, header) = find_header(&rows, &[]);
        let has_coded_keys = most(&rows[count..], |row| has_digit(&row[0]));
        let format = Format {
            syntax: Syntax::Spaced(spaced),
            has_coded_keys,
            has_coded_ids: most(lists, |list| has_digit(list)),
        };
        self.reads_most(&records[count..], &format).then(|| Layout {
            format,
            name: LayoutName::Lists,
            columns: vec!["1".into(), if kind == Kind::I2i { "last" } else { "2" }.into()],
            headings: Headings::new(records, (count, header), sheet.sample.dialect),
            proviso: None,
            first_record: records[count].into(),
        })
    }

    /// Returns a line's key and list as a row, by which headings are told from data. A line that has no list, or seems to be
    /// a title such as `Report of Jan 1, 2026`, gives only its first word.
    fn row_of<'r>(&self, record: &'r [u8], spaced: &Spaced) -> Row<'r> {
        let most_spaces = if self.has_dimensions { 0 } else { 1 };
        let is_a_key =
            |key: &[u8]| is_dimension(key) || memchr::memchr_iter(b' ', key).count() <= most_spaces;
        match spaced.split(record) {
            Ok([key, list]) if !list.is_empty() && (is_a_key(&key) || contains_any(&list, b":[{")) => {
                vec![key, list]
            }
            _ => vec![first_word(record).into()],
        }
    }

    /// Returns true if this format reads more records as rows than as bad lines, and not nearly all as empty lists. Ids are
    /// checked as under `IDS TEXT`, so that a file with wrong ids still gets its layout, and later an error that names them.
    fn reads_most(&self, records: &[&[u8]], format: &Format) -> bool {
        let interner = Interner::default();
        let mut parser = RowParser::new(format, self.sheet.options, IdMode::Text, &interner);
        let (mut rows, mut bad) = (0, 0);
        for record in records {
            match parser.parse(record, &mut Batch::default()) {
                Ok(Line { entries: 0, .. }) => {}
                Err(Fault::Bad(_)) => bad += 1,
                _ => rows += 1,
            }
        }
        rows > bad && (rows + bad) * 4 >= records.len()
    }
}

fn first_word(text: &[u8]) -> &[u8] {
    trim(text).split(|byte| b" ,".contains(byte)).next().unwrap_or_default()
}

fn last_word(text: &[u8]) -> &[u8] {
    text.rsplit(|&byte| byte == b' ').next().unwrap_or_default()
}
