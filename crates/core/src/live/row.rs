//! Keeps the pairs of one item in order, heaviest first, and decides which pairs a full row holds.
//!
//! Under a half-life, old amounts are not reduced all the time. New evidence is scaled up instead, by a factor that
//! doubles with each half-life. To keep that factor small, each row has its own *units*, in which it is 1 at the start
//! of a certain half-life. A write first converts the row to the half-life of its event. A read only divides one amount
//! by another, so it needs no clock.

use super::pair::{ItemNumber, Pair};
use crate::decay::Moment;

/// The least weight that a pair may have. One that has faded below it is dropped. It is far enough above the smallest
/// `f32` that amounts keep all their digits.
pub const LEAST_WEIGHT: f32 = 1e-30;
/// The number of pairs from which a row is *settled*. A shorter row says too little to be corrected for popularity, or
/// to lend to other rows.
pub const SETTLED_LEN: usize = 10;
/// The most by which the correction for popularity multiplies or divides new evidence.
pub const MOST_CORRECTION: f32 = 3.0;
/// The share of a newcomer's evidence that is taken away from one light pair, when the newcomer finds a row full.
pub const WEAR: f32 = 0.25;

/// The pairs of one item, with what is needed to fade them and to renew their loans.
#[derive(Clone, Default)]
pub struct Row {
    /// The pairs, heaviest first. No item is there twice, and every weight is above 0.
    pub pairs: Vec<Pair>,
    /// The row's units, as a number of half-lives since the Unix epoch. At the start of that half-life, the row's
    /// amounts count exactly as they are stored.
    pub doublings: i64,
    /// The number of events that had this row's item as their item. Under a half-life it fades like the evidence.
    pub views: f32,
    /// The weight of a loan of grade 1. A loan of grade g weighs g² times as much.
    pub loan_unit: f32,
    /// The row's evidence for the weakest neighbour that it has borrowed from, or 0 if it has no loans. When a pair
    /// with at least this much evidence is removed, its item is taken to have been a lender.
    pub least_lender: f32,
    /// The number of events after which the row works out its loans again.
    pub events_until_loans: u8,
    /// Counts the newcomers that have found the row full. It picks the pair that the next newcomer wears down.
    pub newcomers_while_full: u16,
}

/// The capacity to allocate for this many pairs. It rounds up to sizes that allocators would round up to anyway, of
/// which there are four between two powers of two.
fn room_for(pairs: usize) -> usize {
    pairs.next_multiple_of((pairs.next_power_of_two() / 8).max(2))
}

impl Row {
    #[inline]
    pub fn weight(&self, at: usize) -> f32 {
        self.pairs[at].weight(self.loan_unit)
    }

    /// The item's views as they count at this moment, but never less than 1. The row must already be in the units of
    /// the moment.
    #[inline]
    pub fn views_at(&self, moment: Moment) -> f32 {
        (self.views / moment.factor() as f32).max(1.0)
    }

    /// Converts the row to the units of this moment's half-life, unless its units are later ones already. Gives what an
    /// amount of 1 at this moment is worth in the row's units.
    #[inline]
    pub fn advance_to(&mut self, moment: Moment) -> f32 {
        if moment.doublings() > self.doublings {
            self.halve(moment.doublings() - self.doublings);
            self.doublings = moment.doublings();
        }
        moment.growth_since(self.doublings) as f32
    }

    /// Halves all the row's amounts this many times, and drops the pairs that have then faded away.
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

    /// Adds `amount` of evidence to the item's pair, multiplied by `correction` if the row is settled. A new item gets
    /// a new pair. If the row already has `keep` pairs, the new one replaces the last, provided that is light enough.
    ///
    /// Gives false if the evidence was not taken: it is too small to count, or the row has no room for the item.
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
            // The last pair is compared with the most that any correction could make of the amount. If a popular item
            // were judged by its own corrected amount, it could never get past a stream of rare ones.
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

    /// Finds the position of an item's pair. It compares runs of 16 pairs at once, in vector registers.
    #[inline]
    fn place_of(&self, item: ItemNumber) -> Option<usize> {
        const RUN: usize = 16;
        let has_it = |run: &[Pair; RUN]| run.iter().fold(false, |has, pair| has | (pair.item() == item));
        let passed = RUN * self.pairs.as_chunks().0.iter().take_while(|run| !has_it(run)).count();
        Some(passed + self.pairs[passed..].iter().position(|pair| pair.item() == item)?)
    }

    /// Takes a little evidence from one pair in the lightest quarter of a full row, because a newcomer has arrived with
    /// this much evidence. The pairs of that quarter take turns.
    ///
    /// If newcomers wore down only the last pair, they would for ever replace each other there, and an old row could
    /// never take in a new favourite.
    fn wear(&mut self, newcomer: f32) {
        let last = self.pairs.len() - 1;
        self.newcomers_while_full = self.newcomers_while_full.wrapping_add(1);
        let worn = last - usize::from(self.newcomers_while_full) % self.pairs.len().div_ceil(4);
        if self.pairs[worn].evidence > newcomer {
            self.pairs[worn].evidence -= WEAR * newcomer;
            self.lower(worn);
        }
    }

    /// Moves a pair that has gained weight up to its place. It goes ahead of any pairs of equal weight.
    #[inline]
    fn raise(&mut self, from: usize) {
        let (pair, weight) = (self.pairs[from], self.weight(from));
        // A pair of popular items has so much evidence that a little more seldom moves it.
        if from == 0 || self.weight(from - 1) > weight {
            return;
        }
        let to = self.pairs[..from].partition_point(|other| other.weight(self.loan_unit) > weight);
        self.pairs.copy_within(to..from, to + 1);
        self.pairs[to] = pair;
    }

    /// Moves a pair that has lost weight down to its place.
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

    /// Drops the pairs of removed items. If one of those items was a lender, all the row's loans go too, or a bot's
    /// item would live on in what it had lent. The result is the same whether items are forgotten together or one by
    /// one.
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
            (self.loan_unit, self.least_lender, self.events_until_loans) = (0.0, 0.0, 0);
            self.sort();
        }
        self.free_unused_room();
    }
}

/// Sorts pairs by falling weight. Pairs of equal weight keep their order.
pub fn sort_by_weight(pairs: &mut [Pair], loan_unit: f32) {
    // The bits of positive floats, read as integers, are in the same order as the floats.
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.weight(loan_unit).to_bits()));
}
