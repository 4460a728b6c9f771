//! What a load does to each row's entries before they are packed.

use super::interner::Interner;
use reco_base::number::to_word;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum EntryOrder {
    #[default]
    AsWritten,
    HighestFirst,
    /// For ranks and distances. Readers take a higher score for a better one, so these are not stored.
    LowestFirst,
}

#[derive(Clone, Copy, Default)]
pub struct Shaping {
    pub order: EntryOrder,
    /// How many entries a row keeps at most.
    pub top: Option<usize>,
    /// Leaves a row's own id out of its entries.
    pub drops_self: bool,
}

/// One row's entries, as dictionary numbers. It has a score for each, or none at all.
#[derive(Default)]
pub(super) struct Entries {
    pub ids: Vec<u32>,
    pub scores: Vec<f64>,
    /// Scratch space for sorting.
    sorted: Vec<u64>,
}

impl Shaping {
    pub(super) fn changes_nothing(&self) -> bool {
        self.order == EntryOrder::AsWritten && !self.may_drop_entries()
    }

    pub(super) fn may_drop_entries(&self) -> bool {
        self.top.is_some() || self.drops_self
    }

    pub(super) fn apply(&self, row_id: &[u8], entries: &mut Entries, interner: &Interner) {
        if self.drops_self
            && let Some(own) = interner.find(interner.tag(row_id), row_id)
        {
            entries.remove(own);
        }
        match self.order {
            EntryOrder::AsWritten => {}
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

    fn remove(&mut self, unwanted: u32) {
        let mut ids = self.ids.iter();
        self.scores.retain(|_| ids.next() != Some(&unwanted));
        self.ids.retain(|&id| id != unwanted);
    }

    /// Equal scores keep their order.
    fn sort_by(&mut self, rank: impl Fn(f64) -> u64) {
        if self.scores.is_sorted_by_key(|&score| rank(score)) {
            return;
        }
        // The place takes the rank's last bits, since single words sort several times faster than pairs.
        let len = self.scores.len();
        let place_bits = len.next_power_of_two() as u64 - 1;
        let place_of = |word: u64| (word & place_bits) as usize;
        self.sorted.clear();
        self.sorted.extend((0..).zip(&self.scores).map(|(place, &score)| rank(score) & !place_bits | place));
        self.sorted.sort_unstable();
        // This only looks them over, unless scores differ in nothing but those bits.
        self.sorted.sort_by_key(|&word| rank(self.scores[place_of(word)]));

        for &word in &self.sorted {
            self.ids.push(self.ids[place_of(word)]);
            self.scores.push(self.scores[place_of(word)]);
        }
        self.ids.drain(..len);
        self.scores.drain(..len);
    }
}
