//! Sums up what each column of a table holds, as far as that matters to an index file: numbers, single entries or lists.

use super::syntax::{ListFacts, facts_of, scoring_of, syntax_of};
use crate::line::{Scoring, reads_as_list};
use crate::names::Role;
use crate::options::ReadOptions;
use crate::table::Table;
use crate::value::{
    Colon, Form, HIVE_ELEMENTS, HIVE_VALUES, ListSyntax, contains_any, is_date, is_fraction, is_likely_time,
    is_lone_entry, is_number, is_proper_fraction, is_set, looks_like_a_list, most, split_at_colon,
    time_of_day, with_decimal_point,
};
use reco_protocol::options::IdMode;
use std::cell::OnceCell;
use std::ops::{Deref, Range};

/// The most columns that are examined for their values. A very wide file is judged by its first ones.
pub const MOST_EXAMINED: usize = 32;

/// A rating of how clearly a column holds lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// No cell has more than a single id without a score.
    None,
    /// Some cell has several entries or a score, but could also be one value, as `Mug, blue` and `mug:5` could.
    Some,
    /// Some cell can only be a list, as `[21, 22]` and `21:0.9,22:0.8` can.
    Certain,
}

/// What the values of one column look like.
pub struct Profile {
    pub holds_numbers: bool,
    /// Whether it holds numbers, of which some are written with a point, or as `0,9`.
    pub has_fractions: bool,
    /// Whether some of those are not whole. A number such as `21.0` may still be an id.
    pub has_proper_fractions: bool,
    /// Whether most cells are surely lists or entries with scores, even malformed ones.
    pub holds_lists: bool,
    pub is_json_list: bool,
    pub evidence: Evidence,
    /// The syntax in which the cells are best read as lists.
    pub syntax: ListSyntax,
    /// Whether most cells have scores if they are read in that syntax.
    pub is_scored: bool,
    /// The byte between the id and the score, if most cells are one entry such as `21:0.9` or `21,0.9`.
    pub mark: Option<u8>,
}

/// The table of an index file, with the user's options and with what has been found out about its columns.
pub struct Sheet<'a> {
    table: &'a Table<'a>,
    pub options: &'a ReadOptions,
    /// The number of columns, counting any that the header does not name.
    pub width: usize,
    /// The profile of each column, and a last one for all the columns that the table lacks.
    profiles: Vec<OnceCell<Profile>>,
    has_two_named_ids: bool,
}

impl<'a> Deref for Sheet<'a> {
    type Target = Table<'a>;

    fn deref(&self) -> &Table<'a> {
        self.table
    }
}

impl<'a> Sheet<'a> {
    pub fn new(table: &'a Table, options: &'a ReadOptions) -> Self {
        let width = table.columns.len().max(table.greatest_width());
        let has_two_named_ids = (0..width).filter(|&at| table.role(at).is_some_and(Role::is_id)).count() > 1;
        Self {
            table,
            options,
            width,
            profiles: (0..=width).map(|_| OnceCell::new()).collect(),
            has_two_named_ids,
        }
    }

    pub fn profile(&self, column: usize) -> &Profile {
        self.profiles[column.min(self.width)].get_or_init(|| profile_of(self.table, column, self.options))
    }

    /// Returns the role of a column in an index file, where some names mean what they do not in a log of events.
    pub fn role(&self, column: usize) -> Option<Role> {
        Some(match self.table.role(column)? {
            Role::Order if column > 0 && self.name_of(column).eq_ignore_ascii_case("order") => Role::Rank,
            Role::RowNumber if column > 0 && self.name_of(column) == "n" => Role::Count,
            Role::Prediction
                if (!self.has_two_named_ids || self.profile(column).holds_lists)
                    && !self.has_points(column) =>
            {
                Role::Entry
            }
            // `also_viewed` and `bought_same_day` are no times.
            Role::Created | Role::Date
                if !self.mostly(column, |cell| is_date(cell) || is_likely_time(cell)) =>
            {
                return None;
            }
            role => role,
        })
    }

    /// Returns true if a column holds numbers, or lists of numbers, of which some have a decimal point or comma.
    pub fn has_points(&self, column: usize) -> bool {
        let profile = self.profile(column);
        let has_a_point = |list: &[u8]| list.split(|byte| b",;| []\x02".contains(byte)).any(is_fraction);
        profile.has_fractions || (!profile.is_scored && self.cells(column).into_iter().any(has_a_point))
    }

    pub fn is_named_as_ids(&self, column: usize) -> bool {
        self.role(column).is_some_and(Role::is_id)
    }

    pub fn is_named_as_measure(&self, column: usize) -> bool {
        self.role(column).is_some_and(Role::is_measure)
    }

    /// Returns the columns that have values from `first` on, but none beyond [`MOST_EXAMINED`].
    pub fn columns_from(&self, first: usize) -> Range<usize> {
        first..self.greatest_width().min(MOST_EXAMINED)
    }

    /// Returns true if a column of ids holds lists, although a column of single numbers stands beside it. Those numbers
    /// are then no scores. But beside them, `12:345` is more likely an id than an entry. And if the keys are sets, the
    /// table holds association rules, whose ids are sets of one.
    pub fn holds_lists_beside_numbers(&self, key: Option<usize>, ids: usize) -> bool {
        let (cells, profile) = (self.cells(ids), self.profile(ids));
        let is_one_id = |cell: &&[u8]| is_lone_entry(cell) && !cell.contains(&b'.');
        let has_some_lists =
            profile.evidence == Evidence::Certain && cells.iter().any(|cell| contains_any(cell, b",;| "));
        let are_lists = (profile.holds_lists && !most(&cells, is_one_id))
            || (has_some_lists && key.is_some_and(|key| !self.has_repeats(key)));
        are_lists && !key.is_some_and(|key| self.profile(key).is_json_list || self.mostly(key, is_set))
    }

    /// Returns the syntaxes of a column of lists of ids, and of a column of lists of their scores. Returns `None` unless
    /// both do hold lists, and the two are equally long in most rows.
    pub fn parallel_lists(&self, ids: usize, scores: usize) -> Option<[ListSyntax; 2]> {
        let longest = self.cells(scores).into_iter().max_by_key(|cell| cell.len())?;
        if self.mostly(scores, |cell| cell.starts_with(b"0,") && with_decimal_point(cell).is_some()) {
            return None;
        }
        let id_syntax = ListSyntax { colon: Colon::None, ..self.profile(ids).syntax };
        let own_syntax = ListSyntax { form: Form::of(longest), colon: Colon::None };
        let is_enclosed = own_syntax.form == Form::Literal || self.profile(scores).is_json_list;
        let fits = |syntax: &ListSyntax| {
            let rows = self.rows.iter().filter(|row| row.len() > ids.max(scores) && !row[ids].is_empty());
            let facts: Vec<_> = rows
                .map(|row| (facts_of(&row[ids], id_syntax).entries, facts_of(&row[scores], *syntax)))
                .collect();
            let is_match =
                |(ids, scores): &(usize, ListFacts)| *ids == scores.entries && !scores.has_other_than_numbers;
            let are_lists = facts.iter().any(|facts| facts.0 > 1 && is_match(facts))
                || (is_enclosed && facts.iter().all(|(_, scores)| scores.entries <= 1));
            are_lists && most(&facts, is_match)
        };
        // Judged alone, a list such as `0.9,0.8` could be taken for an id and its score. So the ids' syntax is tried first.
        [id_syntax, own_syntax].into_iter().find(fits).map(|syntax| [id_syntax, syntax])
    }
}

fn profile_of(table: &Table, column: usize, options: &ReadOptions) -> Profile {
    let (cells, values) = (table.cells(column), table.values(column));
    let is_json_list = table.columns.get(column).is_some_and(|column| column.is_list);

    // `21,22` may be a number with a decimal comma or two ids. A number needs a further sign: a name for scores, a value
    // such as `0,9`, or keys that repeat as those of pairs do.
    let starts_as_fraction = values.iter().any(|cell| cell.starts_with(b"0,"));
    let may_have_commas = || {
        starts_as_fraction
            || table.role(column).is_some_and(Role::is_measure)
            || (table.delimiter() != Some(b',') && table.has_repeats(0))
    };
    let holds_numbers = most(&values, |cell| is_number(cell))
        || (most(&values, |cell| is_number(cell) || with_decimal_point(cell).is_some()) && may_have_commas());
    let has_any = |test: fn(&[u8]) -> bool| {
        holds_numbers && (starts_as_fraction || values.iter().any(|cell| test(cell)))
    };

    let mut syntax = syntax_of(&cells, options);
    if is_json_list {
        syntax.form = Form::Flat { separator: HIVE_ELEMENTS, mark: HIVE_VALUES };
    }
    let are_times = cells.iter().all(|cell| is_date(cell) || time_of_day(cell).is_some());
    let holds_lists = is_json_list || (!are_times && most(&cells, |cell| looks_like_a_list(cell)));
    let evidence = if holds_lists { Evidence::Certain } else { evidence_in(&cells, syntax) };
    Profile {
        holds_numbers,
        has_fractions: has_any(is_fraction),
        has_proper_fractions: has_any(is_proper_fraction),
        holds_lists,
        is_json_list,
        evidence,
        syntax,
        is_scored: evidence > Evidence::None && scoring_of(&cells, syntax) == Scoring::Required,
        mark: mark_in(&cells, syntax),
    }
}

/// Rates a column by its most convincing list, provided that most of its cells can be read as lists at all.
fn evidence_in(cells: &[&[u8]], syntax: ListSyntax) -> Evidence {
    let of_list = |list: &&[u8]| {
        let facts = facts_of(list, syntax);
        let is_codes = !facts.has_words && !facts.has_fractions_as_ids;
        // `mug,tray` and `mug, tray, cup` are lists, but `Mug, blue` may be one id.
        let is_words =
            !facts.has_phrases && (facts.entries > 2 || (list.contains(&b',') && !list.contains(&b' ')));
        match facts.entries {
            2.. if facts.is_scored || is_codes || is_words => Evidence::Certain,
            0 | 1 if !facts.is_scored => Evidence::None,
            _ => Evidence::Some,
        }
    };
    let mut lists = cells.to_vec();
    lists.retain(|cell| reads_as_list(cell, syntax, IdMode::Text) && !is_date(cell));
    lists.iter().map(of_list).max().filter(|_| lists.len() * 2 > cells.len()).unwrap_or(Evidence::None)
}

/// Returns the byte between the id and the score, if most cells are one entry. Ids with a shared prefix, such as `sku:1`
/// and `sku:2`, do not count.
fn mark_in(cells: &[&[u8]], syntax: ListSyntax) -> Option<u8> {
    let has_a_colon = |cell: &&[u8]| {
        let (id, score) = split_at_colon(cell, Colon::Last);
        score.is_some() && !contains_any(id, b",[{") && !looks_like_a_list(id)
    };
    let has_a_comma = |cell: &&[u8]| {
        let (id, score) = cell.split_at(memchr::memchr(b',', cell).unwrap_or(0));
        !id.is_empty() && !is_fraction(id) && !id.contains(&b':') && is_fraction(&score[1..])
    };
    if syntax.colon != Colon::None && most(cells, has_a_colon) {
        return Some(b':');
    }
    most(cells, has_a_comma).then_some(b',')
}
