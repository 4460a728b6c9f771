//! The distinct items of one call, numbered in the order in which they were first read.

use super::request::Reason;
use crate::list::{Filters, QuickId};
use ahash::AHashMap;
use reco_base::error::{Result, fail};

pub type ItemNumber = u32;

pub const MOST_ENTRIES: usize = 250_000;
pub const USUAL_LIST_LEN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    NotProbed,
    Passes,
    Taken,
    Dropped,
}

struct Item {
    /// A short id itself, or for a long one its place in `long_ids`, with a length byte of 0.
    word: [u8; 8],
    /// The last list that held it, counted from 1 over all sources.
    last_list: u32,
    /// Its place among the candidates of that list's source.
    candidate: u32,
}

pub struct Items<'a> {
    items: Vec<Item>,
    long_ids: Vec<Box<[u8]>>,
    verdicts: Vec<Verdict>,
    /// Linear probing. Each has an item's number plus 1, or 0. Most ids are new, and with
    /// `hashbrown::HashTable` a blend takes a tenth longer.
    buckets: Vec<u32>,
    hasher: ahash::RandomState,
    filters: &'a Filters<'a>,
    lists_read: u32,
    entries_read: usize,
    reasons: Option<Vec<(ItemNumber, Reason)>>,
}

/// What an entry is to the source being read.
pub enum Sighting {
    First,
    /// An earlier list of the source made it this candidate.
    Again(usize),
    RepeatInList,
}

#[inline]
fn id_of<'a>(item: &'a Item, long_ids: &'a [Box<[u8]>]) -> &'a [u8] {
    match item.word[7] {
        0 => &long_ids[u64::from_le_bytes(item.word) as usize],
        len => &item.word[..len.into()],
    }
}

fn hash_of(hasher: &ahash::RandomState, id: &[u8]) -> u64 {
    match QuickId::new(id) {
        QuickId::Short(word) => hasher.hash_one(word),
        QuickId::Long(id) => hasher.hash_one(id),
    }
}

impl<'a> Items<'a> {
    pub fn new(filters: &'a Filters<'a>, lists: usize, explain: bool) -> Self {
        let expected = (lists * USUAL_LIST_LEN).clamp(16, 8192);
        Self {
            items: Vec::with_capacity(expected),
            long_ids: Vec::new(),
            verdicts: Vec::new(),
            // A sparse table is quicker to search.
            buckets: vec![0; (4 * expected).next_power_of_two()],
            hasher: ahash::RandomState::new(),
            filters,
            lists_read: 0,
            entries_read: 0,
            reasons: if explain { Some(Vec::new()) } else { None },
        }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn id(&self, item: ItemNumber) -> &[u8] {
        id_of(&self.items[item as usize], &self.long_ids)
    }

    /// Counts entries that are about to be read against the limit of a call.
    pub fn count_entries(&mut self, entries: usize) -> Result<()> {
        self.entries_read += entries;
        if self.entries_read > MOST_ENTRIES {
            fail!("one call may read at most {MOST_ENTRIES} entries; use fewer seeds or a smaller DEPTH");
        }
        Ok(())
    }

    pub fn entries_left(&self) -> usize {
        MOST_ENTRIES - self.entries_read
    }

    /// For a reader that keeps to `entries_left` by itself.
    pub fn count_entry_within_limit(&mut self) {
        self.entries_read += 1;
    }

    /// Gives a new id the next number.
    #[inline(always)]
    pub fn number_of(&mut self, id: QuickId) -> ItemNumber {
        match id {
            QuickId::Short(word) => self.number_of_short(word),
            QuickId::Long(id) => self.number_of_long(id),
        }
    }

    #[inline(always)]
    fn number_of_short(&mut self, word: u64) -> ItemNumber {
        match self.search(self.hasher.hash_one(word), |item| item.word == word.to_le_bytes()) {
            Ok(number) => number,
            Err(free) => self.add(free, word),
        }
    }

    fn number_of_long(&mut self, id: &[u8]) -> ItemNumber {
        self.search_for(id).unwrap_or_else(|free| {
            self.long_ids.push(id.into());
            self.add(free, self.long_ids.len() as u64 - 1)
        })
    }

    fn search_for(&self, id: &[u8]) -> Result<ItemNumber, usize> {
        self.search(hash_of(&self.hasher, id), |item| id_of(item, &self.long_ids) == id)
    }

    /// The item's number, or else the free bucket where it belongs.
    #[inline(always)]
    fn search(&self, hash: u64, is_it: impl Fn(&Item) -> bool) -> Result<ItemNumber, usize> {
        let mut at = hash as usize;
        loop {
            at &= self.buckets.len() - 1;
            let Some(number) = self.buckets[at].checked_sub(1) else { return Err(at) };
            if is_it(&self.items[number as usize]) {
                return Ok(number);
            }
            at += 1;
        }
    }

    #[inline(always)]
    fn add(&mut self, bucket: usize, word: u64) -> ItemNumber {
        let number = self.items.len() as ItemNumber;
        self.items.push(Item { word: word.to_le_bytes(), last_list: 0, candidate: 0 });
        self.buckets[bucket] = number + 1;
        if self.items.len() * 2 > self.buckets.len() {
            self.grow();
        }
        number
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![0; 4 * self.buckets.len()];
        for number in 0..self.items.len() as ItemNumber {
            if let Err(free) = self.search_for(self.id(number)) {
                self.buckets[free] = number + 1;
            }
        }
    }

    #[inline]
    fn verdict(&mut self, item: ItemNumber) -> &mut Verdict {
        if self.verdicts.len() <= item as usize {
            self.verdicts.resize(self.items.len(), Verdict::NotProbed);
        }
        &mut self.verdicts[item as usize]
    }

    pub fn ban(&mut self, id: &[u8]) {
        let item = self.number_of(QuickId::new(id));
        *self.verdict(item) = Verdict::Dropped;
    }

    /// Only until the first list is read are the banned ids the only ones that have a number.
    pub fn is_banned(&self, id: &[u8]) -> bool {
        self.search_for(id).is_ok()
    }

    /// Gives the list's number.
    pub fn start_list(&mut self) -> u32 {
        self.lists_read += 1;
        self.lists_read
    }

    /// Notes an entry of the current list, whose source began with list `first_list` and has
    /// `candidates` so far.
    #[inline(always)]
    pub fn sight(
        &mut self,
        number: ItemNumber,
        reason: Reason,
        first_list: u32,
        candidates: usize,
    ) -> Sighting {
        let item = &mut self.items[number as usize];
        let sighting = match std::mem::replace(&mut item.last_list, self.lists_read) {
            list if list == self.lists_read => return Sighting::RepeatInList,
            list if list >= first_list => Sighting::Again(item.candidate as usize),
            _ => {
                item.candidate = candidates as u32;
                Sighting::First
            }
        };
        if let Some(reasons) = &mut self.reasons {
            reasons.push((number, reason));
        }
        sighting
    }

    /// Probes the filters, once for an item.
    #[inline]
    pub fn passes(&mut self, item: ItemNumber) -> Result<bool> {
        if *self.verdict(item) == Verdict::NotProbed {
            *self.verdict(item) =
                if self.filters.passes(self.id(item))? { Verdict::Passes } else { Verdict::Dropped };
        }
        Ok(*self.verdict(item) != Verdict::Dropped)
    }

    /// Probes the filters for items that are all about to be asked for, which is cheaper together.
    pub fn probe_together(&mut self, items: impl Iterator<Item = ItemNumber>) -> Result<()> {
        if !self.has_filters() {
            return Ok(());
        }
        let unprobed: Vec<_> = items.filter(|&item| *self.verdict(item) == Verdict::NotProbed).collect();
        let ids: Vec<_> = unprobed.iter().map(|&item| self.id(item)).collect();
        let passing = self.filters.passing(&ids)?;
        for &item in &unprobed {
            *self.verdict(item) = Verdict::Dropped;
        }
        for at in passing {
            *self.verdict(unprobed[at]) = Verdict::Passes;
        }
        Ok(())
    }

    /// True once for each item that passes.
    pub fn take(&mut self, item: ItemNumber) -> Result<bool> {
        if !self.passes(item)? || *self.verdict(item) == Verdict::Taken {
            return Ok(false);
        }
        *self.verdict(item) = Verdict::Taken;
        Ok(true)
    }

    /// True if it has been taken, or never can be.
    pub fn is_settled(&mut self, item: ItemNumber) -> bool {
        matches!(self.verdict(item), Verdict::Taken | Verdict::Dropped)
    }

    pub fn reasons_for(&self, wanted: impl Iterator<Item = ItemNumber>) -> AHashMap<ItemNumber, Vec<Reason>> {
        let Some(reasons) = &self.reasons else { return AHashMap::new() };
        let mut found: AHashMap<_, _> = wanted.map(|item| (item, Vec::new())).collect();
        for (item, reason) in reasons {
            if let Some(from) = found.get_mut(item) {
                from.push(*reason);
            }
        }
        found
    }
}
