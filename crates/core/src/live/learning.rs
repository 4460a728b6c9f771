//! From an event to evidence for pairs.
//!
//! The numbers here and in `borrowing` lie on broad optima for held-out browsing sessions.

use super::event::{Event, SEEDS_LEARNED};
use super::index::LiveIndex;
use super::pair::ItemNumber;
use super::row::MOST_CORRECTION;
use crate::decay::Moment;
use reco_base::prefetch::{prefetch, prefetch_one};
use smallvec::SmallVec;

/// The seed at distance d counts d^-0.75.
pub(super) const BY_DISTANCE: [f32; SEEDS_LEARNED] =
    [1.0, 0.59, 0.44, 0.35, 0.30, 0.26, 0.23, 0.21, 0.19, 0.18];
/// What a pair counts in the item's row, beside its weight in the seed's.
pub(super) const BACKWARDS: f32 = 0.6;
/// What an event counts if it is only a revisit. Going back to an item says little that is new.
pub(super) const REVISIT: f32 = 0.25;
/// More of a long row is fetched by the processor itself, as the search goes along.
const PAIRS_FETCHED_AHEAD: usize = 128;

struct Seed {
    item: ItemNumber,
    /// From 0.
    distance: usize,
}

/// A pair with a less viewed item than the row's own counts more, and one with a more viewed item less, or the
/// best sellers would head every row. Views grow alike, so the ratio means the same at any age.
#[inline]
pub(super) fn correction_for(own_views: f32, other_views: f32) -> f32 {
    libm::cbrtf(own_views / other_views).clamp(1.0 / MOST_CORRECTION, MOST_CORRECTION)
}

impl LiveIndex {
    /// Gives the number of pairs strengthened: at most two for each seed. The time matters only under a
    /// half-life, and is not negative.
    pub fn learn(&mut self, event: &Event, unix_millis: i64) -> usize {
        self.kept_out.let_in(event.item);
        if !event.has_pairs() {
            return 0;
        }
        let moment = self.settings.moment(unix_millis);
        let (item, seeds) = self.admit(event);
        let weight = if event.is_revisit { REVISIT * event.weight } else { event.weight };
        let strengthened = self.strengthen_pairs(item, &seeds, weight, moment);
        self.borrow_if_due(item, moment);
        if seeds[0].distance == 0 {
            self.borrow_if_due(seeds[0].item, moment);
        }
        self.sweep(1);
        strengthened
    }

    /// Numbers the item and its other seeds, and makes them the newest.
    fn admit(&mut self, event: &Event) -> (ItemNumber, SmallVec<[Seed; SEEDS_LEARNED]>) {
        let others =
            event.seeds.iter().copied().enumerate().filter(|&(place, _)| Some(place) != event.own_place);
        let mut named: SmallVec<[_; SEEDS_LEARNED + 1]> = others.take(self.settings.max_rows - 1).collect();
        named.push((0, event.item));

        let found: SmallVec<[_; SEEDS_LEARNED + 1]> =
            self.ids.find_all(named.iter().map(|&(_, id)| id)).collect();
        for &item in found.iter().flatten() {
            prefetch_one(&self.rows[item]);
        }
        // The known ones come first, so that none of them gives way to a new one.
        for &item in found.iter().flatten() {
            self.recency.renew(item);
            let pairs = &self.rows[item].pairs;
            prefetch(&pairs[..pairs.len().min(PAIRS_FETCHED_AHEAD)]);
        }
        let mut number = |at: usize| found[at].unwrap_or_else(|| self.add_item(named[at].1));
        let last = named.len() - 1;
        let seeds = (0..last).map(|at| Seed { item: number(at), distance: named[at].0 }).collect();
        (number(last), seeds)
    }

    fn strengthen_pairs(&mut self, item: ItemNumber, seeds: &[Seed], weight: f32, moment: Moment) -> usize {
        let keep = self.settings.keep;
        let (item_unit, item_views) = self.edit_row(item, |row| {
            let unit = row.advance_to(moment);
            row.views += unit;
            (unit, row.views_at(moment))
        });
        let mut strengthened = 0;
        let mut corrections = [1.0; SEEDS_LEARNED];
        for (seed, correction) in seeds.iter().zip(&mut corrections) {
            self.edit_row(seed.item, |row| {
                let amount = row.advance_to(moment) * weight * BY_DISTANCE[seed.distance];
                *correction = correction_for(row.views_at(moment), item_views);
                strengthened += usize::from(row.strengthen(item, amount, *correction, keep));
            });
        }
        self.edit_row(item, |row| {
            for (seed, correction) in seeds.iter().zip(corrections) {
                let amount = item_unit * weight * BY_DISTANCE[seed.distance] * BACKWARDS;
                strengthened += usize::from(row.strengthen(seed.item, amount, 1.0 / correction, keep));
            }
        });
        strengthened
    }
}
