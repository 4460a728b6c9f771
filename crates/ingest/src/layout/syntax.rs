//! The one syntax of a file's lists, from those of its sample.

use super::sample::most;
use crate::line::{
    Colon, Entry, Form, ListSyntax, Scoring, has_digit, is_digits, is_fraction, is_null, is_phrase,
    looks_like_a_list, reads_as_list,
};
use crate::options::ReadOptions;
use reco_protocol::options::{IdMode, LayoutName};
use reco_protocol::presets::Kind;

/// What one list holds.
#[derive(Default)]
pub struct ListFacts {
    pub entries: usize,
    pub is_scored: bool,
    pub has_fractions_as_scores: bool,
    pub has_fractions_as_ids: bool,
    /// Some id has a space, or no digit.
    pub has_words: bool,
}

/// A list with a fault gives the facts of what comes before the fault.
pub fn facts_of(list: &[u8], syntax: ListSyntax) -> ListFacts {
    let mut facts = ListFacts::default();
    if !is_null(list) {
        let _ = syntax.for_each_entry(list, &mut |Entry { id, score, .. }| {
            facts.entries += 1;
            facts.is_scored |= score.is_some();
            facts.has_fractions_as_scores |= score.is_some_and(is_fraction);
            facts.has_fractions_as_ids |= is_fraction(id);
            facts.has_words |= !has_digit(id) || id.contains(&b' ');
            Ok(())
        });
    }
    facts
}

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

/// As the preset demands, or else as most lists have it.
pub fn scoring_of(lists: &[impl AsRef<[u8]>], syntax: ListSyntax, options: &ReadOptions) -> Scoring {
    let facts = lists.iter().map(|list| facts_of(list.as_ref(), syntax)).filter(|facts| facts.entries > 0);
    match options.preset {
        Some(Kind::I2i) => Scoring::Required,
        Some(Kind::Interest) => Scoring::Allowed,
        None if most(facts, |facts| facts.is_scored) => Scoring::Required,
        None => Scoring::Absent,
    }
}

/// True for `sku:1` and `sku:2`, which are two ids, and not two scores of `sku`.
fn have_one_namespace(lists: &[&[u8]]) -> bool {
    let entries = || lists.iter().flat_map(|list| list.split(|&byte| byte == b',')).map(<[u8]>::trim_ascii);
    let Some(first) = entries().next() else { return false };
    let Some(colon) = memchr::memrchr(b':', first) else { return false };
    let namespace = &first[..=colon];
    !has_digit(namespace)
        && entries().all(|entry| entry.strip_prefix(namespace).is_some_and(is_digits))
        && entries().any(|entry| entry != first)
}

/// Of the forms that some list shows, the one that reads the most lists. Commas win a tie.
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
            // `Mug; blue` may be one id.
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
