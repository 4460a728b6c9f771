//! Turns an event into evidence for pairs.
//!
//! For each seed, the item gains evidence in the seed's row, and the seed gains a little less in the item's row. The
//! amount is the event's weight, reduced by how long ago the seed was viewed, and corrected for popularity.
//!
//! The constants here and in `borrowing` were tuned on held-out browsing sessions. Their optima are broad, so a small
//! change to any of them makes little difference.

use super::event::{Event, SEEDS_LEARNED};
use super::index::LiveIndex;
use super::pair::ItemNumber;
use super::row::MOST_CORRECTION;
use crate::decay::Moment;
use reco_base::prefetch::{prefetch, prefetch_one};
use smallvec::SmallVec;

/// How much each seed of an event counts, newest first. The seed that was viewed d steps ago counts d^-0.75.
pub(super) const BY_DISTANCE: [f32; SEEDS_LEARNED] =
    [1.0, 0.59, 0.44, 0.35, 0.30, 0.26, 0.23, 0.21, 0.19, 0.18];
/// How much a seed gains in the item's row, as a share of what the item gains in the seed's row.
pub(super) const BACKWARDS: f32 = 0.6;
/// The share of its weight that an event keeps if it is only a revisit. Going back to an item says little that is new.
pub(super) const REVISIT: f32 = 0.25;
/// The most pairs of a row that are prefetched before it is searched. The processor fetches the rest of a longer row by
/// itself, as the search goes along.
const PAIRS_FETCHED_AHEAD: usize = 128;

/// One seed of an event, with its number in the index.
struct Seed {
    item: ItemNumber,
    /// How many of the event's seeds are newer than this one.
    distance: usize,
}

/// The factor that corrects new evidence for popularity. `own_views` are the views of the row's item, and `other_views`
/// those of the item that gains in the row.
///
/// A less viewed item gains more and a more viewed one less, or the best sellers would head every row. The views of all
/// items grow over time, so their ratio means the same in a young index as in an old one.
#[inline]
pub(super) fn correction_for(own_views: f32, other_views: f32) -> f32 {
    libm::cbrtf(own_views / other_views).clamp(1.0 / MOST_CORRECTION, MOST_CORRECTION)
}

impl LiveIndex {
    /// Learns from one event, and gives the number of pairs that it strengthened, which is at most two for each seed.
    /// The event's time matters only under a half-life, and must not be negative.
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

    /// Gives the numbers of the event's item and of its other seeds, adding any that are new to the index. All of them
    /// become the most recently used.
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
        // The known items are renewed first, so that a full index does not drop one of them to make room for a new one.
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

    /// Counts a view of the item, and adds evidence both ways between the item and each seed. Gives the number of pairs
    /// that took the evidence.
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
