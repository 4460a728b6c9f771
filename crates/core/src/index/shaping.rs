//! Sorts and cuts each row's entries before they are packed, as a load's `SORT`, `ASCENDING`, `TOP` and `NOSELF` ask.

use super::interner::Interner;
use reco_base::number::to_word;

/// The order in which a load puts the entries of each row.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum EntryOrder {
    /// The order of the file, except that pairs are sorted by falling score.
    #[default]
    AsWritten,
    /// The order of the file, even for pairs.
    Kept,
    /// By falling score.
    HighestFirst,
    /// By rising score, for files of ranks or distances. The scores are then not stored, because readers take a higher
    /// score for a better one.
    LowestFirst,
}

/// The changes that a load makes to the entries of every row.
#[derive(Clone, Copy, Default)]
pub struct Shaping {
    pub order: EntryOrder,
    /// The most entries that a row keeps, counted after sorting. `None` keeps all.
    pub top: Option<usize>,
    /// True if a row's own id is left out of its entries.
    pub drops_self: bool,
}

/// The entries of one row while they are being sorted and cut.
#[derive(Default)]
pub(super) struct Entries {
    /// The dictionary number of each entry's id.
    pub ids: Vec<u32>,
    /// One score for each id, or empty if the row has no scores.
    pub scores: Vec<f64>,
    /// Scratch space for sorting.
    sorted: Vec<u64>,
}

impl Shaping {
    pub(super) fn changes_nothing(&self) -> bool {
        matches!(self.order, EntryOrder::AsWritten | EntryOrder::Kept) && !self.may_drop_entries()
    }

    pub(super) fn may_drop_entries(&self) -> bool {
        self.top.is_some() || self.drops_self
    }

    /// Shapes one row: removes its own id, sorts it, and cuts it to its length, as far as each is asked for.
    pub(super) fn apply(&self, row_id: &[u8], entries: &mut Entries, interner: &Interner) {
        if self.drops_self
            && let Some(own) = interner.find(interner.tag(row_id), row_id)
        {
            entries.remove(own);
        }
        match self.order {
            EntryOrder::AsWritten | EntryOrder::Kept => {}
            EntryOrder::HighestFirst => entries.sort_by(|score| !to_word(score)),
            EntryOrder::LowestFirst => {
                entries.sort_by(to_word);
                entries.scores.clear();
            }
        }
        if let Some(top) = self.top {
            entries.ids.truncate(top);
            entries.scores.truncate(top);
        }
    }
}

impl Entries {
    pub fn clear(&mut self) {
        self.ids.clear();
        self.scores.clear();
    }

    /// Removes every entry whose id has this dictionary number.
    fn remove(&mut self, unwanted: u32) {
        let mut ids = self.ids.iter();
        self.scores.retain(|_| ids.next() != Some(&unwanted));
        self.ids.retain(|&id| id != unwanted);
    }

    /// Sorts the entries so that the `rank` of their scores rises. Entries with equal scores keep their order, and so
    /// do the entries of a row without scores.
    fn sort_by(&mut self, rank: impl Fn(f64) -> u64) {
        if self.scores.is_sorted_by_key(|&score| rank(score)) {
            return;
        }
        // Single words sort several times faster than pairs, so each entry's place replaces the lowest bits of its
        // rank.
        let len = self.scores.len();
        let place_mask = len.next_power_of_two() as u64 - 1;
        let place_of = |word: u64| (word & place_mask) as usize;
        self.sorted.clear();
        self.sorted.extend((0..).zip(&self.scores).map(|(place, &score)| rank(score) & !place_mask | place));
        self.sorted.sort_unstable();
        // This second sort is for scores that differ only in the replaced bits. Usually it finds all in order.
        self.sorted.sort_by_key(|&word| rank(self.scores[place_of(word)]));

        for &word in &self.sorted {
            self.ids.push(self.ids[place_of(word)]);
            self.scores.push(self.scores[place_of(word)]);
        }
        self.ids.drain(..len);
        self.scores.drain(..len);
    }
}
