//! Applies rules to a single item, whose attributes are given as JSON.

use crate::expression::{Expression, GroupField, JsonFields, JsonObjects, Rule};
use crate::work::Work;

/// Noon on 31 January 2026.
const NOW: i64 = 1_769_860_800_000;

/// A store of attributes that has the same JSON text for every id.
struct OneItem<'a>(&'a [u8]);

impl<'a> JsonObjects for OneItem<'a> {
    type Text = &'a [u8];

    fn object(&self, _id: &[u8]) -> Option<&'a [u8]> {
        Some(self.0)
    }

    fn len(&self) -> usize {
        1
    }
}

impl Expression<'_> {
    pub(super) fn is_true_of(&self, json: &[u8]) -> bool {
        Rule::new("FILTER", self.clone(), &JsonFields::new(OneItem(json), &Work::unlimited(), NOW))
            .unwrap()
            .is_true_of(b"item")
            .unwrap()
    }

    pub(super) fn number_of(&self, json: &[u8]) -> Option<f64> {
        Rule::new("FILTER", self.clone(), &JsonFields::new(OneItem(json), &Work::unlimited(), NOW))
            .unwrap()
            .number_of(b"item")
            .unwrap()
    }
}

pub fn groups_in(json: &[u8], field: &[u8]) -> Vec<Vec<u8>> {
    GroupField::new(field, &JsonFields::new(OneItem(json), &Work::unlimited(), NOW))
        .unwrap()
        .names_of(b"item")
        .unwrap()
        .into_vec()
}
