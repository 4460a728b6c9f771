//! Lets the rules over items' attributes serve a read as its `FILTER`, its `FACTOR` and its `PERFIELD`.

use crate::expression::{GroupField, Rule};
use crate::list::Membership;
use crate::recommend::{Factor, GroupNames, Groups};
use reco_base::error::Result;
use std::ops::RangeInclusive;

/// The factor of an item for which the expression gives no number. It leaves the item's score as it is.
const NEUTRAL_FACTOR: f64 = 1.0;

impl Membership for Rule<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.is_true_of(id)
    }

    fn least_price(&self, probes: usize) -> usize {
        probes.saturating_mul(self.least_price_of_an_item())
    }
}

impl Factor for Rule<'_> {
    fn of(&self, id: &[u8]) -> Result<f64> {
        Ok(self.number_of(id)?.unwrap_or(NEUTRAL_FACTOR))
    }

    fn bounds(&self) -> Option<RangeInclusive<f64>> {
        let bounds = self.range()?;
        Some(bounds.start().min(NEUTRAL_FACTOR)..=bounds.end().max(NEUTRAL_FACTOR))
    }

    fn prefetch(&self, ids: &[&[u8]]) {
        Rule::prefetch(self, ids);
    }
}

impl Groups for GroupField<'_> {
    fn groups_of(&self, id: &[u8]) -> Result<GroupNames> {
        self.names_of(id)
    }
}
