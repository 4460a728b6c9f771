//! Chooses the one syntax in which all of a file's lists are read, and whether they must have scores, from the lists in
//! the sample.

use crate::line::{Scoring, reads_as_list};
use crate::options::ReadOptions;
use crate::value::{
    Colon, Entry, Form, ListSyntax, has_digit, is_digits, is_fraction, is_null, is_number, is_phrase,
    looks_like_a_list, most,
};
use reco_protocol::options::{IdMode, LayoutName};

/// A summary of what one list holds when it is read in some syntax. It helps to judge whether the syntax is right.
#[derive(Default)]
pub struct ListFacts {
    /// The number of entries.
    pub entries: usize,
    /// Whether any entry has a score.
    pub is_scored: bool,
    /// Whether any id is a fraction, which suggests that the reading is wrong.
    pub has_fractions_as_ids: bool,
    /// Whether any id has a space or has no digit, so that the list may be ordinary text.
    pub has_words: bool,
    /// Whether any id has a space.
    pub has_phrases: bool,
    /// Whether any entry is more than a bare number.
    pub has_other_than_numbers: bool,
}

/// Reads a list in this syntax, and sums up what it holds. If the list is malformed, the summary covers the entries
/// before the fault.
pub fn facts_of(list: &[u8], syntax: ListSyntax) -> ListFacts {
    let mut facts = ListFacts::default();
    if !is_null(list) {
        let _ = syntax.for_each_entry(list, &mut |Entry { id, score, .. }| {
            facts.entries += 1;
            // A colon with words after it is no sign of a score, as `Tea: Green` shows.
            facts.is_scored |= score.is_some_and(|score| is_number(score) || is_digits(id));
            facts.has_fractions_as_ids |= is_fraction(id);
            facts.has_other_than_numbers |= score.is_some() || !is_number(id);
            facts.has_phrases |= id.contains(&b' ');
            facts.has_words |= !has_digit(id) || id.contains(&b' ');
            Ok(())
        });
    }
    facts
}

/// Chooses the syntax that suits these lists of the sample, within what the user's options demand.
pub fn syntax_of(lists: &[impl AsRef<[u8]>], options: &ReadOptions) -> ListSyntax {
    let lists: Vec<_> = lists.iter().map(AsRef::as_ref).filter(|list| !is_null(list)).collect();
    let colon = if options.preset.is_none() && have_one_namespace(&lists) {
        Colon::None
    } else if options.ids == IdMode::Text {
        Colon::Last
    } else {
        Colon::First
    };
    let form = match options.layout {
        Some(LayoutName::Spaced) => Form::SPACES,
        _ => best_form(&lists, colon, if options.ids == IdMode::Text { IdMode::Text } else { IdMode::Auto }),
    };
    ListSyntax { form, colon }
}

/// Decides whether a file's entries must have scores: they must if most of these lists have scores, and otherwise they must
/// not.
pub fn scoring_of(lists: &[impl AsRef<[u8]>], syntax: ListSyntax) -> Scoring {
    let facts = lists.iter().map(|list| facts_of(list.as_ref(), syntax)).filter(|facts| facts.entries > 0);
    if most(facts, |facts| facts.is_scored) { Scoring::Required } else { Scoring::Absent }
}

/// Returns true if all the entries are one prefix that ends with a colon, followed by numbers that are not all the
/// same. `sku:1` and `sku:2` are two ids, and not two scores for the id `sku`.
fn have_one_namespace(lists: &[&[u8]]) -> bool {
    let entries = || lists.iter().flat_map(|list| list.split(|&byte| byte == b',')).map(<[u8]>::trim_ascii);
    let Some(first) = entries().next() else { return false };
    let Some(colon) = memchr::memrchr(b':', first) else { return false };
    let namespace = &first[..=colon];
    !has_digit(namespace)
        && entries().all(|entry| entry.strip_prefix(namespace).is_some_and(is_digits))
        && entries().any(|entry| entry != first)
}

/// Chooses the form of the lists. The candidates are the forms that some list clearly has, and the one that can read
/// the most lists wins. Commas win a tie. If there is no candidate, the form is left unsettled.
fn best_form(lists: &[&[u8]], colon: Colon, mode: IdMode) -> Form {
    let reads = |list: &[u8], form| reads_as_list(list, ListSyntax { form, colon }, mode);
    let forms: Vec<_> = lists.iter().map(|list| Form::of(list)).collect();
    let count = |form: Form| forms.iter().filter(|&&other| other == form).count();
    let phrases = lists.iter().filter(|list| is_phrase(list)).count();

    let mut shown = Vec::new();
    for (&list, &form) in lists.iter().zip(&forms) {
        let shows_it = match form {
            Form::COMMAS => list.contains(&b','),
            Form::SPACES => count(form) > phrases,
            // A semicolon or a bar alone proves little, because `Mug; blue` may be one id.
            Form::Flat { separator: b';' | b'|', .. } => {
                looks_like_a_list(list) || count(form) * 2 > lists.len()
            }
            _ => true,
        };
        if shows_it && !shown.contains(&form) && reads(list, form) {
            shown.push(form);
        }
    }
    let merit = |&form: &Form| (lists.iter().filter(|list| reads(list, form)).count(), form == Form::COMMAS);
    match shown[..] {
        [only] => only,
        _ => shown.into_iter().max_by_key(merit).unwrap_or(Form::Unsettled),
    }
}
