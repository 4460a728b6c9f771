//! What a live index is told.

use crate::list::{LONGEST_ID, QuickId};
use reco_base::error::{Result, fail, quoted};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

pub const SEEDS_LEARNED: usize = 10;
/// Within these, no sum of evidence can overflow.
pub const WEIGHTS: RangeInclusive<f64> = 1e-9..=1e9;

/// An item came after some seeds.
pub struct Event<'a> {
    pub(super) item: &'a [u8],
    /// Distinct, and newest first.
    pub(super) seeds: SmallVec<[&'a [u8]; SEEDS_LEARNED]>,
    /// The item's own place among them, if the shopper has come back to it.
    pub(super) own_place: Option<usize>,
    pub(super) weight: f32,
    /// The shopper has only come back to the item. A heavier event, such as a purchase, follows a view too.
    pub(super) is_revisit: bool,
    /// One of the seeds that it was given is kept out of the index.
    pub has_left_a_seed_out: bool,
}

fn check_id(id: &[u8]) -> Result<()> {
    if !(1..=LONGEST_ID).contains(&id.len()) {
        fail!("an id must have 1 to {LONGEST_ID} bytes, and {} has {}", quoted(id), id.len());
    }
    Ok(())
}

impl<'a> Event<'a> {
    /// Takes the first distinct seeds, as if those that are kept out were not there. `weight` is within [`WEIGHTS`].
    pub fn new(
        item: &'a [u8],
        seeds: impl IntoIterator<Item = &'a [u8]>,
        weight: f64,
        is_kept_out: impl Fn(&[u8]) -> bool,
    ) -> Result<Self> {
        check_id(item)?;
        let mut distinct = SmallVec::new();
        let mut seen = SmallVec::<[QuickId; SEEDS_LEARNED]>::new();
        let mut has_left_a_seed_out = false;
        for seed in seeds {
            check_id(seed)?;
            if seen.len() == SEEDS_LEARNED || seen.contains(&QuickId::new(seed)) {
                continue;
            }
            if is_kept_out(seed) && seed != item {
                has_left_a_seed_out = true;
            } else {
                seen.push(QuickId::new(seed));
                distinct.push(seed);
            }
        }
        let own_place = seen.iter().position(|&seed| seed == QuickId::new(item));
        Ok(Self {
            item,
            seeds: distinct,
            own_place,
            weight: weight as f32,
            is_revisit: own_place.is_some() && weight <= 1.0,
            has_left_a_seed_out,
        })
    }

    pub fn seeds(&self) -> &[&'a [u8]] {
        &self.seeds
    }

    /// If not, there is nothing to learn from it.
    pub fn has_pairs(&self) -> bool {
        self.seeds.len() > usize::from(self.own_place.is_some())
    }
}
