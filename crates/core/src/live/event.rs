//! Checks and tidies one event, such as a view or a purchase, before a live index learns from it.

use crate::list::{QuickId, require_valid_id};
use reco_base::error::Result;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// The most seeds of one event that are learned from. Older ones are ignored.
pub const SEEDS_LEARNED: usize = 10;
/// The weights that an event may have. Within this range, no sum of evidence can overflow.
pub const WEIGHTS: RangeInclusive<f64> = 1e-9..=1e9;

/// One thing that a shopper did: they came to an item after some other items, which are the *seeds*.
pub struct Event<'a> {
    pub(super) item: &'a [u8],
    /// The items that the shopper saw before, and that this event links to `item`. They are distinct and newest first.
    /// The item itself may be one of them.
    pub(super) seeds: SmallVec<[&'a [u8]; SEEDS_LEARNED]>,
    /// The item's position in `seeds`, if the shopper has come back to an item that they saw before.
    pub(super) own_place: Option<usize>,
    pub(super) weight: f32,
    /// True if the shopper has only come back to the item, so that the event counts less. An event with a weight above
    /// 1 is never a revisit, since a purchase normally follows a view of the same item.
    pub(super) is_revisit: bool,
    /// True if one of the given seeds was dropped, because it has been removed from the index and is kept out.
    pub has_left_a_seed_out: bool,
}

impl<'a> Event<'a> {
    /// Makes an event from the first [`SEEDS_LEARNED`] distinct seeds. A seed for which `is_kept_out` is true is
    /// skipped, unless it is the item itself. `weight` must be within [`WEIGHTS`]. It fails if any id is empty or too
    /// long.
    pub fn new(
        item: &'a [u8],
        seeds: impl IntoIterator<Item = &'a [u8]>,
        weight: f64,
        is_kept_out: impl Fn(&[u8]) -> bool,
    ) -> Result<Self> {
        require_valid_id(item)?;
        let mut distinct = SmallVec::new();
        let mut seen = SmallVec::<[QuickId; SEEDS_LEARNED]>::new();
        let mut has_left_a_seed_out = false;
        for seed in seeds {
            require_valid_id(seed)?;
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

    pub fn item(&self) -> &'a [u8] {
        self.item
    }

    pub fn seeds(&self) -> &[&'a [u8]] {
        &self.seeds
    }

    /// Whether the event has a seed other than its own item. If it has none, there is nothing to learn from it.
    pub fn has_pairs(&self) -> bool {
        self.seeds.len() > usize::from(self.own_place.is_some())
    }
}
