//! Decides how much each kind of event teaches, such as a view or a purchase, and counts the events of each kind.

use super::numbering::Numbering;
use crate::names::{is_among, words};
use reco_base::error::{Result, fail, quoted};
use serde::Serialize;

/// Words for kinds that undo something, or that only show an item and are not the shopper's choice.
const SILENT_WORDS: &str = "remove removed delete deleted refund refunded return returns returned cancel canceled \
                            cancelled dislike unlike unfavorite unfavourite unbookmark unsave impression impressions exposure shown";
/// Phrases for such kinds, without their spaces.
const SILENT_PHRASES: &str =
    "removefrom viewitemlist listviewed viewpromotion promotionviewed viewcart cartviewed viewsearchresults";
/// Words for other usual kinds.
const USUAL_WORDS: &str = "view views viewed pv pageview click clicks clicked cart carts addtocart added purchase buy order \
                           orders checkout transaction fav favorite wishlist like";

/// The weights that the user has given to kinds of event. Kinds that have none are left out.
#[derive(Clone, Debug)]
pub struct Weights {
    of_kinds: Vec<(String, f64)>,
    /// True if the kinds are a shop's events. The file need not have them, nor any kinds at all.
    pub(super) are_a_shops: bool,
}

impl Weights {
    /// Reads a text such as `view=1,purchase=5`. A kind without a number weighs 1, and 0 leaves a kind out.
    pub fn parse(text: &str) -> Result<Self> {
        let mut weights: Vec<(String, f64)> = Vec::new();
        for given in text.split(',') {
            let (kind, weight) = given.rsplit_once('=').unwrap_or((given, "1"));
            let is_new = !kind.trim().is_empty()
                && !weights.iter().any(|(own, _)| own.eq_ignore_ascii_case(kind.trim()));
            match weight.trim().parse() {
                Ok(weight @ (0.0 | 1e-9..=1e9)) if is_new => weights.push((kind.trim().into(), weight)),
                _ => fail!(
                    "expected each kind once, with 0 or a weight from 1e-9 to 1e9, not {}",
                    quoted(given)
                ),
            }
        }
        Ok(Self { of_kinds: weights, are_a_shops: false })
    }

    /// Takes these kinds, each with the weight 1, since a shop's definition does the weighing.
    pub fn of_shop<'k>(kinds: impl Iterator<Item = &'k str>) -> Self {
        Self { of_kinds: kinds.map(|kind| (kind.into(), 1.0)).collect(), are_a_shops: true }
    }

    /// Returns the weight that the user has given to a kind, whose letter case does not matter.
    pub(super) fn of(&self, kind: &[u8]) -> Option<f64> {
        self.of_kinds
            .iter()
            .find(|(own, _)| own.as_bytes().eq_ignore_ascii_case(kind))
            .map(|&(_, weight)| weight)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.of_kinds.iter().map(|(kind, _)| &kind[..])
    }
}

/// One kind of event that a file has.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KindCount {
    pub kind: String,
    /// How many events of this kind have an item.
    pub events: usize,
    /// How much each of them teaches. With 0, they were left out.
    pub weight: f64,
}

impl KindCount {
    /// Whether the kind only undoes or shows something, so that nobody would miss it.
    pub fn teaches_nothing_by_default(&self) -> bool {
        is_silent(self.kind.as_bytes())
    }
}

fn is_silent(kind: &[u8]) -> bool {
    let words = words(&String::from_utf8_lossy(kind));
    words.iter().any(|word| is_among(word, SILENT_WORDS))
        || SILENT_PHRASES.split(' ').any(|phrase| words.concat().contains(phrase))
}

/// Returns true for a usual name of a kind of event, such as `view`, `pv` or `remove_from_cart`.
pub fn is_usual_kind(kind: &[u8]) -> bool {
    is_silent(kind) || words(&String::from_utf8_lossy(kind)).iter().any(|word| is_among(word, USUAL_WORDS))
}

/// The kinds that a file has had so far, each with a number.
pub struct Kinds<'a> {
    weights: Option<&'a Weights>,
    numbers: Numbering,
    pub counts: Vec<KindCount>,
}

impl<'a> Kinds<'a> {
    pub fn new(weights: Option<&'a Weights>) -> Self {
        Self { weights, numbers: Numbering::default(), counts: Vec::new() }
    }

    /// Whether the kinds that are wanted are a shop's events.
    pub fn are_a_shops(&self) -> bool {
        self.weights.is_some_and(|weights| weights.are_a_shops)
    }

    /// Counts an event of this kind. Returns the kind's number, or `None` if the kind teaches nothing.
    pub fn count(&mut self, kind: &[u8]) -> Option<u32> {
        let number = self.numbers.number_of(kind);
        if number as usize == self.counts.len() {
            let weight = match self.weights {
                Some(weights) => weights.of(kind).unwrap_or(0.0),
                None if is_silent(kind) => 0.0,
                None => 1.0,
            };
            self.counts.push(KindCount { kind: String::from_utf8_lossy(kind).into(), events: 0, weight });
        }
        let count = &mut self.counts[number as usize];
        count.events += 1;
        (count.weight > 0.0).then_some(number)
    }
}
