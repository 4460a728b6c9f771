//! One entry of a list, as text.

use crate::line::fault::{Fault, bad};
use crate::line::words::trim;
use reco_base::error::quoted;
use reco_base::number;

pub struct Entry<'a> {
    pub id: &'a [u8],
    pub score: Option<&'a [u8]>,
    /// Quotes or brackets show where the id ends, so it may be any text.
    pub is_enclosed: bool,
}

pub type Visit<'v> = &'v mut dyn FnMut(Entry) -> Result<(), Fault>;

/// Which colon of an entry comes before its score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Colon {
    First,
    /// If a number follows it.
    Last,
    /// Ids are like `sku:123`.
    None,
}

/// An id, and a score if there is one.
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
