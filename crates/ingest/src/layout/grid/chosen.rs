//! Makes the layout of a delimited file whose columns the user has named with `COLUMNS`.

use super::cell::Row;
use super::header::Headings;
use super::sheet::{Grid, row_of};
use crate::layout::decided::Layout;
use crate::layout::sample::{DELIMITERS, MOST_HEADINGS, Sample, most};
use crate::layout::syntax::{facts_of, scoring_of, syntax_of};
use crate::line::{Colon, Content, Form, ListSyntax, Scoring};
use crate::options::ReadOptions;
use reco_base::error::{Result, error, fail, quoted};
use reco_protocol::options::{ChosenColumns, IdMode, LayoutName};

/// Reads a column's number as the user gives it, counted from 1, and returns it counted from 0. Returns `None` if the
/// text is not such a number.
fn column_by_number(column: &str) -> Option<usize> {
    column.parse::<usize>().ok()?.checked_sub(1)
}

/// Returns the index of the column that has this name in the header `names`. An exact match is preferred to one that
/// ignores case.
fn column_by_name(column: &str, names: &Row) -> Option<usize> {
    let exact = names.iter().position(|name| **name == *column.as_bytes());
    exact.or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(column.as_bytes())))
}

/// Makes a grid whose header is the first line that has all these column names, under any delimiter. The line need not
/// look like a header otherwise. Returns `None` if there is no such line, or no data below it.
fn grid_under_header<'a>(names: &[&str], sample: &'a Sample) -> Option<Grid<'a>> {
    for (at, line) in sample.lines.iter().enumerate().take(MOST_HEADINGS) {
        for delimiter in DELIMITERS {
            let row = row_of(line, delimiter);
            if row.len() > 1 && names.iter().all(|name| column_by_name(name, &row).is_some()) {
                return Grid::with_headings(sample, delimiter, Headings { count: at + 1, header: Some(at) });
            }
        }
    }
    None
}

/// Finds the columns that `COLUMNS` names, and works out from the sample whether they hold single values or lists.
/// Fails if the file lacks one of the columns, or if one is named twice.
pub fn chosen_layout(chosen: &ChosenColumns, sample: &Sample, options: &ReadOptions) -> Result<Layout> {
    let mut names = chosen.all();
    names.retain(|name| column_by_number(name).is_none());
    let by_names = if names.is_empty() { None } else { grid_under_header(&names, sample) };
    let Some(grid) = by_names.or_else(|| Grid::of(sample)) else {
        fail!(
            "it has no line of data in several columns, as COLUMNS needs; it starts with {}",
            quoted(&sample.lines[0])
        );
    };
    let find = |column: &str| match column_by_number(column) {
        Some(number) if number < grid.greatest_width().max(grid.names.len()) => Ok(number),
        Some(_) => fail!("COLUMNS names column {column}, which {} lacks", grid.first_data_line()),
        None => column_by_name(column, &grid.names).ok_or_else(|| {
            let names: Vec<_> = grid.names.iter().map(|name| String::from_utf8_lossy(name)).collect();
            match names.join(",") {
                names if names.is_empty() => {
                    error!("COLUMNS names {}, but it has no header; give numbers from 1", quoted(column))
                }
                names => error!("COLUMNS names {}, but its header has {}", quoted(column), quoted(names)),
            }
        }),
    };
    let (key, ids) = (find(&chosen.key)?, find(&chosen.ids)?);
    let scores = chosen.scores.as_deref().map(find).transpose()?;
    if key == ids || scores.is_some_and(|scores| scores == key || scores == ids) {
        fail!("COLUMNS names one column twice");
    }

    let lists = grid.column(ids);
    let syntax = syntax_of(&lists, options);
    let content = match (options.layout, scores) {
        (Some(LayoutName::Wide), Some(_)) => {
            fail!("with LAYOUT WIDE, COLUMNS names only the key and the first id")
        }
        (Some(LayoutName::Wide), None) => Content::Wide { is_scored: grid.holds_entries(ids, options) },
        (Some(LayoutName::Pairs), None) => grid.single_content(ids, options),
        (Some(LayoutName::Pairs), Some(scores)) => grid.with_scores_in(scores),
        (_, Some(scores)) => {
            grid.with_score_lists_in(ids, scores, options).unwrap_or(grid.with_scores_in(scores))
        }
        (_, None) => Content::List(syntax, scoring_of(&lists, syntax, options)),
    };
    let layout = grid.layout(key, ids, content, options)?;
    Ok(match content {
        Content::List(_, Scoring::Absent | Scoring::Allowed) => {
            layout.with_proviso_for_words(syntax, options)
        }
        _ => layout,
    })
}

impl Grid<'_> {
    /// Returns the content for a file in which the column `ids` holds lists of ids, and `column` holds lists of their
    /// scores. Returns `None` unless both do hold lists, and the two are equally long on most lines.
    pub(super) fn with_score_lists_in(
        &self,
        ids: usize,
        column: usize,
        options: &ReadOptions,
    ) -> Option<Content> {
        let as_text = ReadOptions { ids: IdMode::Text, ..options.clone() };
        let of_ids = ListSyntax { colon: Colon::None, ..syntax_of(&self.column(ids), &as_text) };
        // Unless the scores are in brackets or between spaces, they are read in the syntax of the ids. Judged alone, a
        // list such as `0.9,0.8` could be taken for an id and its score.
        let of_scores = match syntax_of(&self.column(column), &as_text) {
            syntax @ ListSyntax { form: Form::Literal | Form::SPACES, .. } => syntax,
            _ => of_ids,
        };
        let lengths = |row: &Row| {
            Some((facts_of(row.get(ids)?, of_ids).entries, facts_of(row.get(column)?, of_scores).entries))
        };
        let lengths: Vec<_> = self.rows.iter().filter_map(lengths).collect();
        let are_lists =
            of_scores.form == Form::Literal || lengths.iter().any(|&(ids, scores)| ids > 1 && scores == ids);
        let content = Content::ListWithScoresIn { column, ids: of_ids, scores: of_scores };
        if are_lists && most(lengths, |(ids, scores)| ids == scores) { Some(content) } else { None }
    }
}
