//! Chooses a file's layout, by weighing the possible readings of its first lines against each other.

use super::decided::Layout;
use super::foreign::require_no_document;
use super::grid::{Grid, Guess, chosen_layout};
use super::json::{is_json_lines, json_layout};
use super::lists::{Evidence, ListReading, has_dimension_keys};
use super::sample::{Sample, most};
use crate::line::{Form, Format, cells, is_lone_entry, looks_like_a_list};
use crate::options::ReadOptions;
use crate::text::Block;
use reco_base::error::{Result, fail, quoted};
use reco_protocol::options::LayoutName;
use reco_protocol::presets::Kind;

/// Works out a file's layout from its first blocks. Returns `None` if they hold only blank lines and comments. Fails if
/// the file is in no known layout, or could be read in two ways.
pub fn detect(blocks: &[Block], file_name: &str, options: &ReadOptions) -> Result<Option<Layout>> {
    let sample = Sample::of(blocks);
    let Some(first_line) = sample.lines.first() else { return Ok(None) };
    let is_json = match options.layout {
        // `LAYOUT LISTS` and `LAYOUT PAIRS` do not rule out JSON. They may only say whether a key's later line replaces
        // its earlier one or adds to it.
        None | Some(LayoutName::Lists | LayoutName::Pairs) => is_json_lines(&sample.lines),
        Some(layout) => layout == LayoutName::Json,
    };
    if is_json {
        return json_layout(&sample.lines, options).map(Some);
    }
    require_no_document(first_line)?;
    if let Some(chosen) = &options.columns {
        return chosen_layout(chosen, &sample, options).map(Some);
    }
    let layout = delimited_layout(&sample, file_name, options)?;
    // Keys that look like lists suggest that the columns are the other way round. A preset needs no such check, because
    // it has its own rules for keys.
    if options.preset.is_none()
        && most(&sample.lines[layout.headings.len()..], |line| has_a_list_as_key(line, &layout.format))
    {
        fail!(
            "the key in {} looks like a list; if the list comes first, add COLUMNS 2,1, and otherwise put a tab \
             after the key",
            quoted(&layout.first_data_line)
        );
    }
    Ok(Some(layout))
}

/// Returns true if the text that this format takes for the line's key looks like a list. A single `id:score` does not
/// count, since a key such as `age:30` looks the same.
fn has_a_list_as_key(line: &[u8], format: &Format) -> bool {
    let key = match format {
        Format::Lists(splitter) => splitter.split(line).ok().map(|fields| fields.key),
        Format::Columns(columns) => cells(line, columns.delimiter).nth(columns.key),
        Format::Json(_) => None,
    };
    key.is_some_and(|key| looks_like_a_list(&key) && !is_lone_entry(&key))
}

/// Works out the layout of a file that is not JSON, and whose columns the user has not named. The sample is read both
/// as columns and as a key and a list, and the reading that fits is chosen.
fn delimited_layout(sample: &Sample, file_name: &str, options: &ReadOptions) -> Result<Layout> {
    let as_lists = || ListReading::of(&sample.lines, options);
    let Some(guess) = Grid::of(sample).map(|grid| Guess::new(grid, options)) else {
        if let Some(layout @ (LayoutName::Pairs | LayoutName::Wide)) = options.layout {
            fail!("{} is not in columns, as LAYOUT {} needs", quoted(&sample.lines[0]), layout.word());
        }
        return as_lists().into_layout(file_name);
    };
    match options.layout {
        Some(LayoutName::Pairs) => return guess.pairs(),
        Some(LayoutName::Wide) => return guess.wide(),
        Some(LayoutName::Spaced) if guess.grid.delimiter == b' ' => return guess.wide(),
        _ => {}
    }
    if let Some(layout) = guess.of_spread_lists()? {
        return Ok(layout);
    }
    let mut lists = as_lists();
    // Check whether the supposed lists may be something else, such as the ids of pairs. That is needless if the user
    // gave a layout, or a preset, which knows where its list is and that commas separate its ids.
    if options.preset.is_none() && options.layout.is_none() {
        let are_lists_read = lists.rows * 2 > guess.grid.data_lines();
        if !are_lists_read && !guess.may_be_scored_pairs() && guess.has_unscored_lists_later() {
            return Err(guess.undecided());
        }
        let is_cut_alike = lists.splitter.delimiter == guess.grid.delimiter;
        if is_cut_alike && lists.evidence() == Evidence::Some && guess.has_phrases_among_pairs() {
            return guess.pairs();
        }
        if is_cut_alike && lists.splitter.syntax.form == Form::Unsettled && guess.keys_repeat() {
            lists.splitter.syntax.form = Form::UnsettledPairs;
        }
    }
    if options.layout.is_some() || holds_lists(sample, &lists, &guess, options) {
        lists.into_layout(file_name)
    } else {
        guess.pairs_or_wide()
    }
}

/// Returns true if the lines are better read as a key and a list than as columns of single values. `lists` and `guess`
/// are these two readings of the sample.
fn holds_lists(sample: &Sample, lists: &ListReading, guess: &Guess, options: &ReadOptions) -> bool {
    if lists.rows * 2 <= guess.grid.data_lines() {
        // Most lines fail as lists. If they look like lists all the same, they are read as lists, so that the error
        // names their faults.
        return guess.cuts_through_lists();
    }
    let evidence = lists.evidence();
    if evidence == Evidence::Certain {
        return true;
    }
    if lists.splitter.delimiter == b' ' {
        return holds_lists_between_spaces(sample, evidence, guess, options);
    }
    let is_cut_alike = lists.splitter.delimiter == guess.grid.delimiter;
    if !is_cut_alike {
        return evidence == Evidence::Some && !guess.may_be_scored_pairs();
    }
    if evidence == Evidence::None {
        return !guess.has_third_column() && !guess.is_wide();
    }
    // A number after the list need not be a pair's score, because an interest file may have further columns.
    let may_have_later_columns = lists.splitter.kind == Kind::Interest && !guess.keys_repeat();
    may_have_later_columns || !guess.may_be_scored_pairs()
}

/// Makes the choice of [`holds_lists`] where the reading as lists splits the lines at spaces. That reading proves
/// little: the spaces may once have been tabs, but they may also be inside the names and keys of a file that has
/// another delimiter.
fn holds_lists_between_spaces(
    sample: &Sample,
    evidence: Evidence,
    guess: &Guess,
    options: &ReadOptions,
) -> bool {
    if guess.has_evident_scores() && guess.may_be_scored_pairs() {
        return false;
    }
    if has_dimension_keys(&sample.lines) {
        return true;
    }
    let is_interest = options.preset == Some(Kind::Interest);
    if guess.grid.delimiter == b' ' {
        return evidence == Evidence::Some || is_interest || !guess.has_third_column();
    }
    let is_like_pairs = guess.keys_repeat() || guess.may_be_scored_pairs() || !guess.has_third_column();
    !guess.has_spaces_in_fields() || (is_interest && !is_like_pairs)
}
