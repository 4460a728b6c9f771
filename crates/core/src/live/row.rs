//! One item's pairs, heaviest first.
//!
//! Under a half-life, a row's amounts are in units of its own, which double with each half-life. A write first
//! converts the row to the units of its time. A read only divides one amount by another, so it needs no clock.

use super::pair::{ItemNumber, Pair};
use crate::decay::Moment;

/// A pair that has faded below this is dropped. It is far enough from the least `f32` to be exact.
pub const LEAST_WEIGHT: f32 = 1e-30;
/// A shorter row says too little to be corrected for popularity, or to lend.
pub const SETTLED_LEN: usize = 10;
/// The most by which a correction for popularity multiplies or divides.
pub const MOST_CORRECTION: f32 = 3.0;
/// The share of its weight that a newcomer to a full row takes from a light pair.
pub const WEAR: f32 = 0.25;

#[derive(Clone, Default)]
pub struct Row {
    /// Each item is there once, with a weight above 0.
    pub pairs: Vec<Pair>,
    /// The whole half-lives since 1970 at which the row's amounts count as they are.
    pub doublings: i64,
    /// The events that had this row's item as theirs.
    pub views: f32,
    pub loan_unit: f32,
    /// The evidence for the weakest neighbour that the row has borrowed from, or 0 if it has no loans.
    pub least_lender: f32,
    /// The events that may pass before it borrows again.
    pub loans_last: u8,
    /// Counts the newcomers that found the row full.
    pub crowded: u16,
}

/// The sizes that allocators round up to anyway: four between two powers of two.
fn room_for(pairs: usize) -> usize {
    pairs.next_multiple_of((pairs.next_power_of_two() / 8).max(2))
}

impl Row {
    #[inline]
    pub fn weight(&self, at: usize) -> f32 {
        self.pairs[at].weight(self.loan_unit)
    }

    /// Never less than 1.
    #[inline]
    pub fn views_at(&self, moment: Moment) -> f32 {
        (self.views / moment.factor() as f32).max(1.0)
    }

    /// Converts the row to the units of this moment, unless it has later ones. Gives what an amount of 1 at
    /// that moment is in the row's units.
    #[inline]
    pub fn advance_to(&mut self, moment: Moment) -> f32 {
        if moment.doublings() > self.doublings {
            self.halve(moment.doublings() - self.doublings);
            self.doublings = moment.doublings();
        }
        moment.growth_since(self.doublings) as f32
    }

    fn halve(&mut self, times: i64) {
        let halved = |amount: f32| libm::scalbnf(amount, -times.min(1000) as i32);
        self.views = halved(self.views);
        self.loan_unit = halved(self.loan_unit);
        self.least_lender = halved(self.least_lender);
        self.pairs.retain_mut(|pair| {
            pair.evidence = halved(pair.evidence);
            pair.weight(self.loan_unit) >= LEAST_WEIGHT
        });
        self.sort();
        self.free_unused_room();
    }

    /// Adds `amount`, times the correction if the row has settled. Gives false if it has no place for the item.
    #[inline]
    pub fn strengthen(&mut self, item: ItemNumber, amount: f32, correction: f32, keep: usize) -> bool {
        let is_settled = self.pairs.len() >= SETTLED_LEN;
        let mut evidence = if is_settled { amount * correction } else { amount };
        if evidence < LEAST_WEIGHT {
            return false;
        }
        if let Some(at) = self.place_of(item) {
            self.pairs[at].evidence += evidence;
            self.raise(at);
            return true;
        }
        if self.pairs.len() >= keep {
            self.wear(evidence);
            // Judged by its corrected weight, a popular item could never get past a stream of rare ones.
            let most_replaced = if is_settled { amount * MOST_CORRECTION } else { amount };
            let Some(last) = self.pairs.pop_if(|last| last.evidence <= most_replaced) else { return false };
            evidence = evidence.max(last.evidence);
        }
        if self.pairs.len() == self.pairs.capacity() {
            self.pairs.reserve_exact(room_for(self.pairs.len() + 1) - self.pairs.len());
        }
        self.pairs.push(Pair::new(item, evidence, 0));
        self.raise(self.pairs.len() - 1);
        true
    }

    /// A run of pairs is compared at once, in vector registers.
    #[inline]
    fn place_of(&self, item: ItemNumber) -> Option<usize> {
        const RUN: usize = 16;
        let has_it = |run: &[Pair; RUN]| run.iter().fold(false, |has, pair| has | (pair.item() == item));
        let passed = RUN * self.pairs.as_chunks().0.iter().take_while(|run| !has_it(run)).count();
        Some(passed + self.pairs[passed..].iter().position(|pair| pair.item() == item)?)
    }

    /// Newcomers to a full row wear down its lightest quarter, each pair in turn. If they wore down only the
    /// last, they would for ever replace each other there, and an old row could take in no new favourite.
    fn wear(&mut self, newcomer: f32) {
        let last = self.pairs.len() - 1;
        self.crowded = self.crowded.wrapping_add(1);
        let worn = last - usize::from(self.crowded) % self.pairs.len().div_ceil(4);
        if self.pairs[worn].evidence > newcomer {
            self.pairs[worn].evidence -= WEAR * newcomer;
            self.lower(worn);
        }
    }

    /// Among equals, the one with the newest evidence is first.
    #[inline]
    fn raise(&mut self, from: usize) {
        let (pair, weight) = (self.pairs[from], self.weight(from));
        let to = self.pairs[..from].partition_point(|other| other.weight(self.loan_unit) > weight);
        self.pairs.copy_within(to..from, to + 1);
        self.pairs[to] = pair;
    }

    fn lower(&mut self, mut at: usize) {
        while at + 1 < self.pairs.len() && self.weight(at + 1) > self.weight(at) {
            self.pairs.swap(at, at + 1);
            at += 1;
        }
    }

    fn sort(&mut self) {
        sort_by_weight(&mut self.pairs, self.loan_unit);
    }

    fn free_unused_room(&mut self) {
        if self.pairs.len() <= self.pairs.capacity() / 2 {
            self.pairs.shrink_to(room_for(self.pairs.len()));
        }
    }

    pub fn set_pairs(&mut self, pairs: &[Pair]) {
        self.pairs.clear();
        self.pairs.reserve_exact(room_for(pairs.len()));
        self.pairs.extend_from_slice(pairs);
        self.free_unused_room();
    }

    /// Drops the pairs of removed items. If one of them was a lender, all loans go too, or a bot's item would
    /// live on in what it lent. Forgetting items together or one by one gives the same row.
    pub fn forget(&mut self, is_removed: impl Fn(ItemNumber) -> bool) {
        let Some(first) = self.pairs.iter().position(|pair| is_removed(pair.item())) else { return };
        let mut has_lost_a_lender = false;
        for pair in self.pairs.extract_if(first.., |pair| is_removed(pair.item())) {
            has_lost_a_lender |= self.least_lender > 0.0 && pair.evidence >= self.least_lender;
        }
        if has_lost_a_lender {
            self.pairs.retain(|pair| pair.is_own());
            for pair in &mut self.pairs {
                *pair = Pair::new(pair.item(), pair.evidence, 0);
            }
            (self.loan_unit, self.least_lender, self.loans_last) = (0.0, 0.0, 0);
            self.sort();
        }
        self.free_unused_room();
    }
}

/// Heaviest first. Equals keep their order.
pub fn sort_by_weight(pairs: &mut [Pair], loan_unit: f32) {
    // The bits of a positive float rise with it.
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.weight(loan_unit).to_bits()));
}
