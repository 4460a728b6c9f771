//! Fills a row in with *loans* from the rows of its best neighbours.
//!
//! Most items have few views, so their own pairs are few, and the order of those pairs is largely chance. But if A
//! often goes with B, then what goes with B probably suits A too. So A's row borrows from B's, which is then a
//! *lender*. A loan adds weight to a pair that the row has already, or adds a pair that is only borrowed.
//!
//! Loans are worked out when a row is written, every few events, so that a read needs no other row. New loans replace
//! the earlier ones. If loans were added up, the poor ones from a row's first days would stay for ever.

use super::index::LiveIndex;
use super::pair::{ItemNumber, Pair, TOP_GRADE};
use super::row::{LEAST_WEIGHT, Row, SETTLED_LEN, sort_by_weight};
use crate::decay::Moment;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use reco_base::prefetch::{prefetch, prefetch_one};
use smallvec::SmallVec;

/// The most neighbours that a row borrows from.
pub(super) const MOST_LENDERS: usize = 8;
/// The length of a row's *head*. A lender lends only from its head, and a pair that is only borrowed is kept only if it
/// ranks within the head of the borrowing row.
pub(super) const HEAD_LEN: usize = 20;
/// An item with fewer views than this lends nothing, because its own row is still mostly chance.
pub(super) const LEAST_VIEWS_OF_A_LENDER: f32 = 3.0;

/// The total that a row borrows, as a share of its own evidence. The share falls with the square root of the item's
/// views, as the statistical error of that evidence does.
pub(super) fn share_borrowed(views: f32) -> f32 {
    2.5 / (views + 8.0).sqrt()
}

/// How many events a row waits before it works its loans out again. A row with many views changes slowly, so it waits
/// longer.
pub(super) fn events_between_loans(views: f32) -> u8 {
    (views / 8.0).max(3.0) as u8
}

/// The loans that its lenders offer to one row, added up for each item.
struct Loans {
    /// Each offered item with its total amount, in the order of the first offers.
    amounts: Vec<(ItemNumber, f32)>,
    /// A hash table from an item to its position in `amounts`.
    places: HashTable<u8>,
    /// The borrowing row's evidence for the weakest of the lenders, or 0 if there is no lender.
    least_lender: f32,
}

/// Hashes an item's number. The hash needs no secret key, since no client chooses the numbers and the table is small.
#[inline]
fn hash_of(item: ItemNumber) -> u64 {
    u64::from(item).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

impl Loans {
    fn new() -> Self {
        const MOST: usize = MOST_LENDERS * HEAD_LEN;
        Self { amounts: Vec::with_capacity(MOST), places: HashTable::with_capacity(MOST), least_lender: 0.0 }
    }

    #[inline]
    fn offer(&mut self, item: ItemNumber, amount: f32) {
        let item_at = |&place: &u8| self.amounts[usize::from(place)].0;
        match self.places.entry(
            hash_of(item),
            |place| item_at(place) == item,
            |place| hash_of(item_at(place)),
        ) {
            Entry::Occupied(place) => self.amounts[usize::from(*place.get())].1 += amount,
            Entry::Vacant(place) => {
                place.insert(self.amounts.len() as u8);
                self.amounts.push((item, amount));
            }
        }
    }

    /// Gives the amount that is offered for an item, or 0 if there is none. The offer is used up, and 0 takes its
    /// place.
    #[inline]
    fn take(&mut self, item: ItemNumber) -> f32 {
        let place = self.places.find(hash_of(item), |&place| self.amounts[usize::from(place)].0 == item);
        place.map_or(0.0, |&place| std::mem::take(&mut self.amounts[usize::from(place)].1))
    }

    /// Puts these loans in the row, in place of its earlier ones. Each loan is rounded to a grade, with the largest at
    /// the top grade. The row keeps all its own pairs, and pairs that are only borrowed fill what is left of `keep`.
    fn replace_loans_in(mut self, row: &mut Row, keep: usize) {
        let largest = self.amounts.iter().map(|&(_, amount)| amount).fold(LEAST_WEIGHT, f32::max);
        let unit = largest / (TOP_GRADE * TOP_GRADE) as f32;
        let grade = |amount: f32| ((amount / unit).sqrt() + 0.5) as u32;

        let mut pairs = Vec::with_capacity(row.pairs.len() + self.amounts.len());
        for pair in row.pairs.iter().filter(|pair| pair.is_own()) {
            pairs.push(Pair::new(pair.item(), pair.evidence, grade(self.take(pair.item()))));
        }
        sort_by_weight(&mut pairs, unit);
        let own = pairs.len();
        let to_beat = pairs.get(HEAD_LEN - 1).map_or(0.0, |last| last.weight(unit));
        let borrowed = self.amounts.iter().map(|&(item, amount)| Pair::new(item, 0.0, grade(amount)));
        pairs.extend(borrowed.filter(|pair| pair.weight(unit) > to_beat));
        sort_by_weight(&mut pairs, unit);

        // `place` counts the pairs kept so far, and `room` how many more borrowed ones the row can hold.
        let (mut place, mut room) = (0, keep - own);
        pairs.retain(|pair| {
            let is_kept = pair.is_own() || (place < HEAD_LEN && room > 0);
            place += usize::from(is_kept);
            room -= usize::from(is_kept && !pair.is_own());
            is_kept
        });
        row.set_pairs(&pairs);
        (row.loan_unit, row.least_lender) = (unit, self.least_lender);
    }
}

impl LiveIndex {
    /// Counts an event for this item's row, and works the row's loans out afresh if enough events have passed. The row
    /// must already be in the units of `moment`.
    pub(super) fn borrow_if_due(&mut self, item: ItemNumber, moment: Moment) {
        let row = &mut self.rows[item];
        row.events_until_loans = row.events_until_loans.saturating_sub(1);
        if row.events_until_loans > 0 {
            return;
        }
        row.events_until_loans = events_between_loans(row.views_at(moment));
        let (loans, keep) = (self.loans_for(item, moment), self.settings.keep);
        self.edit_row(item, |row| loans.replace_loans_in(row, keep));
    }

    /// Works out what the neighbours lend to this item's row. The total is split among the best neighbours in
    /// proportion to the row's evidence for each. A lender's part is then split among the pairs in its head, in
    /// proportion to its own evidence for each. The part of a neighbour that is too new to lend goes unused.
    fn loans_for(&self, item: ItemNumber, moment: Moment) -> Loans {
        let row = &self.rows[item];
        let own = || row.pairs.iter().copied().filter(|pair| pair.is_own());
        let neighbours = best_by_evidence(own());
        for neighbour in &neighbours {
            prefetch_one(&self.rows[neighbour.item()]);
        }
        let total = share_borrowed(row.views_at(moment)) * evidence_of(own());
        let of_neighbours = evidence_of(neighbours.iter().copied());
        for neighbour in &neighbours {
            prefetch(head_of(&self.rows[neighbour.item()]));
        }

        let mut loans = Loans::new();
        for neighbour in neighbours {
            let lender = self.row(neighbour.item());
            if lender.pairs.len() < SETTLED_LEN || lender.views < LEAST_VIEWS_OF_A_LENDER {
                continue;
            }
            let lent =
                || head_of(&lender).iter().copied().filter(|pair| pair.is_own() && pair.item() != item);
            let part = total * (neighbour.evidence / of_neighbours);
            let of_lent = evidence_of(lent());
            for pair in lent() {
                loans.offer(pair.item(), part * (pair.evidence / of_lent));
            }
            loans.least_lender = neighbour.evidence;
        }
        loans
    }
}

/// Picks the [`MOST_LENDERS`] pairs with the most evidence, best first, with equals in their given order. It ignores
/// their loans, because loans that helped to pick the next lenders would feed on themselves.
fn best_by_evidence(pairs: impl Iterator<Item = Pair>) -> SmallVec<[Pair; MOST_LENDERS]> {
    let mut best = SmallVec::<[Pair; MOST_LENDERS]>::new();
    for pair in pairs {
        if best.get(MOST_LENDERS - 1).is_none_or(|last| pair.evidence > last.evidence) {
            best.truncate(MOST_LENDERS - 1);
            best.insert(best.partition_point(|other| other.evidence >= pair.evidence), pair);
        }
    }
    best
}

fn head_of(row: &Row) -> &[Pair] {
    &row.pairs[..row.pairs.len().min(HEAD_LEN)]
}

fn evidence_of(pairs: impl Iterator<Item = Pair>) -> f32 {
    pairs.map(|pair| pair.evidence).sum()
}
