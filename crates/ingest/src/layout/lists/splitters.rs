//! Lists the ways in which the sample's lines could be split into a key and a list, and finds the best by trying them.

use super::keys::{has_dimension_keys, key_column};
use crate::layout::sample::{DELIMITERS, has_list_commas, most};
use crate::layout::syntax::{facts_of, scoring_of, syntax_of};
use crate::layout::trial::count_rows;
use crate::line::{
    Colon, Form, Format, ListSyntax, Scoring, Splitter, cells, ends_like_a_list, has_digit, has_wide_gap,
    looks_like_a_list, trim,
};
use crate::options::ReadOptions;
use reco_protocol::presets::Kind;
use std::borrow::Cow;

/// Returns the splitter that reads the most lines of the sample as rows, and the number of those lines. Of two that
/// read equally many, the one that was tried first wins.
pub fn best_splitter(sample: &[Vec<u8>], options: &ReadOptions) -> (Splitter, usize) {
    let has_list_column = |splitter: &Splitter, line: &[u8]| match splitter.delimiter {
        b' ' => line.contains(&b' '),
        delimiter => cells(line, delimiter).nth(splitter.list_column).is_some(),
    };
    let mut best = None;
    let mut most_rows = 0;
    let mut plausible = None;
    let mut delimiters = DELIMITERS;
    if has_list_commas(sample) {
        delimiters.sort_by_key(|&delimiter| delimiter == b',');
    }
    for splitter in delimiters.into_iter().flat_map(|delimiter| candidates(sample, delimiter, options)) {
        let fitting = sample.iter().filter(|line| has_list_column(&splitter, line)).count();
        // Only a line that has the list's column can be a row. So most splitters cannot beat the best so far, and are
        // dismissed without parsing.
        if fitting <= most_rows {
            continue;
        }
        let Some(splitter) = with_syntax(splitter, sample, options) else { continue };
        if plausible.is_none() && fitting * 2 >= sample.len() {
            plausible = Some(splitter);
        }
        let rows = count_rows(sample, &Format::Lists(splitter), options);
        if rows > most_rows {
            best = Some(splitter);
            most_rows = rows;
        }
    }
    // If no splitter reads any row, take one whose columns at least half of the lines have, or else one for tabs. The
    // lines' faults are then explained in its terms.
    let splitter = best.or(plausible).unwrap_or_else(|| candidates(sample, b'\t', options)[0]);
    (splitter, most_rows)
}

/// Returns the text of the list of each sample line that the splitter can split.
pub fn lists_in<'a>(sample: &'a [Vec<u8>], splitter: &Splitter) -> Vec<Cow<'a, [u8]>> {
    sample.iter().filter_map(|line| Some(splitter.split(line).ok()?.list)).collect()
}

/// Completes a candidate splitter with the list syntax and the rule for scores that the sample's lists show. Returns
/// `None` if the splitter expects a name and a list without scores, but no list has more than one entry.
fn with_syntax(mut splitter: Splitter, sample: &[Vec<u8>], options: &ReadOptions) -> Option<Splitter> {
    let lists = lists_in(sample, &splitter);
    let syntax = syntax_of(&lists, options);
    splitter.syntax.colon = syntax.colon;
    // If spaces separate the fields, a list can be found only by its commas or its brackets, so its form stays as it
    // is.
    if splitter.delimiter != b' ' {
        splitter.syntax.form = syntax.form;
    }
    if splitter.kind == Kind::Interest {
        splitter.scoring = scoring_of(&lists, splitter.syntax, options);
    } else if splitter.scoring == Scoring::Absent {
        // With one id on each line, the three columns need not be a key, a name and a list. Only a longer list shows
        // that.
        lists.iter().find(|list| facts_of(list, splitter.syntax).entries > 1)?;
    }
    Some(splitter)
}

/// Returns the splitters that are worth trying with this delimiter, in order of preference. They differ in the kind of
/// file that they expect, and in which column holds the list.
fn candidates(sample: &[Vec<u8>], delimiter: u8, options: &ReadOptions) -> Vec<Splitter> {
    let key_column = if delimiter == b' ' { 0 } else { key_column(sample, delimiter) };
    let cell = |line, after_key| cells(line, delimiter).nth(key_column + after_key).unwrap_or_default();
    let has_brackets = delimiter == b' ' && most(sample, |line| matches!(trim(line), [.., b']' | b'}']));
    let i2i = Splitter {
        kind: Kind::I2i,
        syntax: ListSyntax {
            form: if has_brackets { Form::Literal } else { Form::COMMAS },
            colon: Colon::First,
        },
        scoring: Scoring::Required,
        delimiter,
        key_column,
        list_column: key_column + 1,
        allows_later_columns: true,
        allows_keys_like_lists: options.preset.is_none()
            && !most(sample, |line| ends_like_a_list(&cell(line, 0))),
        has_wide_gaps: most(sample, |line| has_wide_gap(line)),
    };
    let after_key: &[usize] = if delimiter == b' ' { &[1] } else { &[2, 1, 3] };
    let mut splitters: Vec<_> =
        after_key.iter().map(|after| Splitter { list_column: key_column + after, ..i2i }).collect();

    // In an interest file, cells after the list's column could be the rest of the list, cut at its commas. So they are
    // allowed only if most lines have them, and some line has a whole list in the list's own column.
    let is_dimensional = has_dimension_keys(sample);
    let holds_list = |list: Cow<[u8]>| looks_like_a_list(&list) || (is_dimensional && list.contains(&b','));
    let has_later_columns =
        most(sample, |line| cells(line, delimiter).skip(key_column + 2).any(|cell| !cell.is_empty()));
    let interest = Splitter {
        kind: Kind::Interest,
        scoring: Scoring::Allowed,
        allows_later_columns: has_later_columns && sample.iter().any(|line| holds_list(cell(line, 1))),
        ..i2i
    };

    match options.preset {
        Some(Kind::I2i) => splitters,
        Some(Kind::Interest) => vec![interest],
        None => {
            splitters.insert(if is_dimensional { 0 } else { splitters.len() }, interest);
            let is_name =
                |name: Cow<[u8]>| (!has_digit(&name) || name.contains(&b' ')) && !looks_like_a_list(&name);
            if delimiter != b' ' && most(sample, |line| is_name(cell(line, 1))) {
                splitters.push(Splitter { list_column: key_column + 2, scoring: Scoring::Absent, ..i2i });
            }
            splitters
        }
    }
}
