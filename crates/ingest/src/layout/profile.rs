//! Tells what the values of one column look like: numbers, single entries or whole lists.

use super::syntax::{facts_of, syntax_of};
use crate::line::reads_as_list;
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::{Row, Table};
use crate::value::{
    Colon, Form, HIVE_ELEMENTS, HIVE_VALUES, ListSyntax, contains_any, is_date, is_fraction, is_lone_entry,
    is_number, is_proper_fraction, looks_like_a_list, most, split_at_colon, time_of_day, with_decimal_point,
};
use reco_protocol::options::IdMode;

/// A rating of how clearly a column holds lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// No cell has more than a single id without a score.
    None,
    /// Some cell has several entries or a score, but could also be one value, as `Mug, blue` and `mug:5` could.
    Some,
    /// The cells can only be lists, as `[21, 22]` and `21:0.9,22:0.8` can.
    Certain,
}

/// Returns true if a column holds mostly numbers. A cell such as `21,22` may also be two ids, so decimal commas need a
/// further sign: a name for scores, a value such as `0,9`, or keys that repeat as those of pairs do.
pub fn holds_numbers(table: &Table, column: usize) -> bool {
    let may_have_commas = || {
        table.role(column).is_some_and(Role::is_measure)
            || table.values(column).iter().any(|cell| cell.starts_with(b"0,"))
            || (table.delimiter() != Some(b',') && table.has_repeats(0))
    };
    table.mostly(column, is_number)
        || (table.mostly(column, |cell| is_number(cell) || with_decimal_point(cell).is_some())
            && may_have_commas())
}

/// Returns true if a column holds numbers, of which some are written with a point, or as `0,9`.
pub fn has_fractions(table: &Table, column: usize) -> bool {
    holds_numbers(table, column)
        && table.values(column).into_iter().any(|cell| is_fraction(cell) || cell.starts_with(b"0,"))
}

/// Returns true if a column has fractions, and not just whole numbers such as `21.0`, which may be ids.
pub fn has_proper_fractions(table: &Table, column: usize) -> bool {
    let is_proper = |cell: &[u8]| is_proper_fraction(cell) || cell.starts_with(b"0,");
    holds_numbers(table, column) && table.values(column).into_iter().any(is_proper)
}

/// Returns true if most of a column's cells are surely lists or entries with scores, even malformed ones.
pub fn holds_lists(table: &Table, column: usize) -> bool {
    let cells = table.cells(column);
    let is_time = |cell: &&[u8]| is_date(cell) || time_of_day(cell).is_some();
    table.columns.get(column).is_some_and(|column| column.is_list)
        || (most(&cells, |cell| looks_like_a_list(cell)) && !cells.iter().all(is_time))
}

/// Rates a column by its most convincing list.
pub fn evidence_of_lists(table: &Table, column: usize, options: &ReadOptions) -> Evidence {
    if holds_lists(table, column) {
        return Evidence::Certain;
    }
    let cells = table.cells(column);
    let syntax = syntax_of(&cells, options);
    let is_a_list = |cell: &&[u8]| reads_as_list(cell, syntax, IdMode::Text) && !is_date(cell);
    let of_list = |list: &&[u8]| {
        let facts = facts_of(list, syntax);
        let is_codes = !facts.has_words && !facts.has_fractions_as_ids;
        // `mug,tray` and `mug, tray, cup` are lists, but `Mug, blue` may be one id.
        let is_words =
            !facts.has_phrases && (facts.entries > 2 || (list.contains(&b',') && !list.contains(&b' ')));
        match facts.entries > 1 {
            true if facts.is_scored || is_codes || is_words => Evidence::Certain,
            is_long if is_long || facts.is_scored => Evidence::Some,
            _ => Evidence::None,
        }
    };
    let best = cells.iter().filter(|cell| is_a_list(cell)).map(of_list).max();
    best.filter(|_| most(&cells, is_a_list)).unwrap_or(Evidence::None)
}

/// Returns true if a column of ids holds lists, although a column of single numbers stands beside it. Those numbers are
/// then no scores. But beside them, `12:345` is more likely an id than an entry. And if the keys look like lists too, both
/// are the sets of association rules, such as `frozenset({'mug'})`.
pub fn holds_lists_beside_numbers(
    table: &Table,
    key: Option<usize>,
    ids: usize,
    options: &ReadOptions,
) -> bool {
    let are_sets = key.is_some_and(|key| table.mostly(key, is_a_set));
    let is_one_id = |cell: &[u8]| are_sets || (is_lone_entry(cell) && !cell.contains(&b'.'));
    let has_some_lists = || {
        table
            .cells(ids)
            .into_iter()
            .any(|cell| (looks_like_a_list(cell) || contains_any(cell, b",;|")) && !is_one_id(cell))
            && evidence_of_lists(table, ids, options) == Evidence::Certain
    };
    (holds_lists(table, ids) && !most(table.cells(ids), is_one_id))
        || (has_some_lists() && key.is_some_and(|key| !table.has_repeats(key)))
}

/// Returns the byte between the id and the score, if most of a column's cells are one entry such as `21:0.9` or `21,0.9`.
/// Ids with a shared prefix, such as `sku:1` and `sku:2`, do not count.
pub fn mark_of_entries(table: &Table, column: usize, options: &ReadOptions) -> Option<u8> {
    let cells = table.cells(column);
    let has_a_colon = |cell: &&[u8]| {
        let (id, score) = split_at_colon(cell, Colon::Last);
        score.is_some() && !looks_like_a_list(id) && !contains_any(id, b",[{")
    };
    let has_a_comma = |cell: &&[u8]| matches!(cell.split(|&byte| byte == b',').collect::<Vec<_>>()[..], [id, score] if !is_fraction(id) && !id.contains(&b':') && is_fraction(score));
    if most(&cells, has_a_colon) && syntax_of(&cells, options).colon != Colon::None {
        return Some(b':');
    }
    most(&cells, has_a_comma).then_some(b',')
}

/// Returns the syntaxes of a column of lists of ids, and of a column of lists of their scores. Returns `None` unless both
/// do hold lists, and the two are equally long in most rows.
pub fn parallel_lists(
    table: &Table,
    ids: usize,
    scores: usize,
    options: &ReadOptions,
) -> Option<[ListSyntax; 2]> {
    if table.mostly(scores, |cell| cell.starts_with(b"0,") && with_decimal_point(cell).is_some()) {
        return None;
    }
    let as_text = ReadOptions { ids: IdMode::Text, ..options.clone() };
    let mut of_ids = ListSyntax { colon: Colon::None, ..syntax_of(&table.cells(ids), &as_text) };
    if table.columns.get(ids).is_some_and(|column| column.is_list) {
        of_ids.form = Form::Flat { separator: HIVE_ELEMENTS, mark: HIVE_VALUES };
    }
    // Judged alone, a list such as `0.9,0.8` could be taken for an id and its score. So the ids' syntax is tried first.
    let own = syntax_of(&table.cells(scores), &as_text);
    let are_parallel = |of_scores: &ListSyntax| {
        let facts =
            |row: &Row| Some((facts_of(row.get(ids)?, of_ids), facts_of(row.get(scores)?, *of_scores)));
        let facts: Vec<_> = table.rows.iter().filter_map(facts).filter(|(ids, _)| ids.entries > 0).collect();
        let is_enclosed =
            own.form == Form::Literal || table.columns.get(scores).is_some_and(|column| column.is_list);
        let are_lists = facts.iter().any(|(ids, scores)| ids.entries > 1 && scores.entries == ids.entries)
            || (is_enclosed && facts.iter().all(|(_, scores)| scores.entries <= 1));
        are_lists
            && most(&facts, |(ids, scores)| ids.entries == scores.entries && !scores.has_other_than_numbers)
    };
    let syntaxes = if own.form == Form::Literal {
        vec![own]
    } else {
        vec![ListSyntax { colon: Colon::First, ..of_ids }, own]
    };
    syntaxes.into_iter().find(are_parallel).map(|of_scores| [of_ids, of_scores])
}

/// Returns true for a set or a tuple as Python prints it.
pub fn is_a_set(cell: &[u8]) -> bool {
    cell.starts_with(b"frozenset(") || matches!(cell, [b'(' | b'{', b'\'', ..])
}
