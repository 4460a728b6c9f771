//! The distinct items of one call, numbered in the order in which they were first read.

use super::Reason;
use crate::error::{Result, fail};
use crate::index::short_word;
use crate::list::Filters;
use ahash::AHashMap;
use hashbrown::HashTable;

pub type ItemNumber = u32;

const MOST_ENTRIES: usize = 250_000;
const USUAL_LIST_LEN: usize = 32;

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
    numbers: HashTable<ItemNumber>,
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

impl<'a> Items<'a> {
    pub fn new(filters: &'a Filters<'a>, lists: usize, explain: bool) -> Self {
        let expected = (lists * USUAL_LIST_LEN).min(8192);
        Self {
            items: Vec::with_capacity(expected),
            long_ids: Vec::new(),
            verdicts: Vec::new(),
            numbers: HashTable::with_capacity(expected),
            hasher: ahash::RandomState::new(),
            filters,
            lists_read: 0,
            entries_read: 0,
            reasons: explain.then(Vec::new),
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

    #[inline(always)]
    fn number(&mut self, id: &[u8]) -> ItemNumber {
        let Self { items, long_ids, numbers, hasher, .. } = self;
        let hash_of =
            |id: &[u8]| short_word(id).map_or_else(|| hasher.hash_one(id), |word| hasher.hash_one(word));
        let word = short_word(id).map(u64::to_le_bytes);
        let is_it = |&number: &u32| match (word, &items[number as usize]) {
            (Some(word), item) => item.word == word,
            (None, item) => id_of(item, long_ids) == id,
        };
        let slot =
            numbers.entry(hash_of(id), is_it, |&number| hash_of(id_of(&items[number as usize], long_ids)));
        let number = *slot.or_insert(items.len() as u32).get();
        if number as usize == items.len() {
            let word = word.unwrap_or_else(|| {
                long_ids.push(id.into());
                (long_ids.len() as u64 - 1).to_le_bytes()
            });
            items.push(Item { word, last_list: 0, candidate: 0 });
        }
        number
    }

    #[inline]
    fn verdict(&mut self, item: ItemNumber) -> &mut Verdict {
        if self.verdicts.len() <= item as usize {
            self.verdicts.resize(self.items.len(), Verdict::NotProbed);
        }
        &mut self.verdicts[item as usize]
    }

    pub fn ban(&mut self, id: &[u8]) {
        let item = self.number(id);
        *self.verdict(item) = Verdict::Dropped;
    }

    /// The number that the next list will have.
    pub fn next_list(&self) -> u32 {
        self.lists_read + 1
    }

    pub fn start_list(&mut self) {
        self.lists_read += 1;
    }

    /// Notes an entry of the current list, whose source began with list `first_list` and has
    /// `candidates` so far.
    #[inline(always)]
    pub fn sight(
        &mut self,
        id: &[u8],
        reason: Reason,
        first_list: u32,
        candidates: usize,
    ) -> Result<(ItemNumber, Sighting)> {
        self.entries_read += 1;
        if self.entries_read > MOST_ENTRIES {
            fail!("one call may read at most {MOST_ENTRIES} entries; use fewer seeds or a smaller DEPTH");
        }
        let number = self.number(id);
        let item = &mut self.items[number as usize];
        let sighting = match std::mem::replace(&mut item.last_list, self.lists_read) {
            list if list == self.lists_read => return Ok((number, Sighting::RepeatInList)),
            list if list >= first_list => Sighting::Again(item.candidate as usize),
            _ => {
                item.candidate = candidates as u32;
                Sighting::First
            }
        };
        if let Some(reasons) = &mut self.reasons {
            reasons.push((number, reason));
        }
        Ok((number, sighting))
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
        if self.has_filters() {
            let fresh: Vec<_> = items.filter(|&item| *self.verdict(item) == Verdict::NotProbed).collect();
            let passing =
                self.filters.passing(&fresh.iter().map(|&item| self.id(item)).collect::<Vec<_>>())?;
            fresh.iter().for_each(|&item| *self.verdict(item) = Verdict::Dropped);
            passing.into_iter().for_each(|at| *self.verdict(fresh[at]) = Verdict::Passes);
        }
        Ok(())
    }

    /// True once for each item that passes.
    pub fn take(&mut self, item: ItemNumber) -> Result<bool> {
        Ok(self.passes(item)? && std::mem::replace(self.verdict(item), Verdict::Taken) == Verdict::Passes)
    }

    pub fn is_dropped(&mut self, item: ItemNumber) -> bool {
        *self.verdict(item) == Verdict::Dropped
    }

    pub fn reasons_for(&self, wanted: impl Iterator<Item = ItemNumber>) -> AHashMap<ItemNumber, Vec<Reason>> {
        let Some(reasons) = &self.reasons else { return AHashMap::new() };
        let mut found: AHashMap<_, _> = wanted.map(|item| (item, Vec::new())).collect();
        for (item, reason) in reasons {
            found.entry(*item).and_modify(|from| from.push(*reason));
        }
        found
    }
}
