//! One entry of a list as text, and the functions that split it at its colon and parse its score.

use crate::value::fault::{Fault, bad};
use crate::value::words::trim;
use reco_base::error::quoted;
use reco_base::number;

/// One entry of a list: an id and perhaps a score, both as text that has not been checked yet.
pub struct Entry<'a> {
    pub id: &'a [u8],
    pub score: Option<&'a [u8]>,
    /// Whether quotes, brackets or the edges of a cell show where the id ends. Such an id may hold separators and
    /// spaces.
    pub is_enclosed: bool,
}

/// A function that is called with each entry of a list. If it returns a fault, the list is read no further.
pub type Visit<'v> = &'v mut dyn FnMut(Entry) -> Result<(), Fault>;

/// The rule for which colon of an entry, if any, separates the id from the score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colon {
    /// The first colon does, so an id cannot hold one.
    First,
    /// The last colon does, provided that a number follows it. An id may then hold colons.
    Last,
    /// No colon does, because the ids themselves look like `sku:123`.
    None,
}

/// Splits an entry into its id and its score by the rule `colon`, and trims both. The score is `None` if the rule finds
/// no colon to split at.
pub fn split_at_colon(entry: &[u8], colon: Colon) -> (&[u8], Option<&[u8]>) {
    let is_before_a_number = |&at: &usize| number::parse(trim(&entry[at + 1..])).is_some();
    let place = match colon {
        Colon::First => memchr::memchr(b':', entry),
        Colon::Last => memchr::memrchr(b':', entry).filter(is_before_a_number),
        Colon::None => None,
    };
    match place {
        Some(at) => (trim(&entry[..at]), Some(trim(&entry[at + 1..]))),
        None => (trim(entry), None),
    }
}

#[inline]
pub fn parse_score(text: &[u8]) -> Result<f64, Fault> {
    match number::parse_likely_decimal(text) {
        Some(score) if score.is_finite() => Ok(score),
        _ => bad!("score {} is not a finite number", quoted(text)),
    }
}
