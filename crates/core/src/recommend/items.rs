//! What one call knows of its distinct items: where each was read, and whether it passes.

use super::numbers::{ItemNumber, ItemNumbers};
use super::request::Reason;
use crate::list::{Filters, QuickId};
use ahash::AHashMap;
use reco_base::error::{Result, fail};

pub const MOST_ENTRIES: usize = 250_000;
pub const USUAL_LIST_LEN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    NotProbed,
    Passes,
    Taken,
    Dropped,
}

#[derive(Clone, Copy, Default)]
pub struct Sighting {
    /// The last list that held the item, counted from 1 over all sources.
    pub list: u32,
    /// Its place among the candidates of that list's source.
    pub candidate: u32,
}

/// How much a call had read at some moment.
pub struct Bookmark {
    entries_read: usize,
    reasons: usize,
}

pub struct Items<'a> {
    pub numbers: ItemNumbers,
    sightings: Vec<Sighting>,
    verdicts: Vec<Verdict>,
    filters: &'a Filters<'a>,
    lists_read: u32,
    entries_read: usize,
    reasons: Option<Vec<(ItemNumber, Reason)>>,
}

impl<'a> Items<'a> {
    pub fn new(filters: &'a Filters<'a>, lists: usize, explain: bool) -> Self {
        let expected = (lists * USUAL_LIST_LEN).clamp(16, 8192);
        Self {
            numbers: ItemNumbers::with_room_for(expected),
            sightings: vec![Sighting::default(); expected],
            verdicts: Vec::with_capacity(expected),
            filters,
            lists_read: 0,
            entries_read: 0,
            reasons: if explain { Some(Vec::new()) } else { None },
        }
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn has_filters(&self) -> bool {
        !self.filters.is_empty()
    }

    pub fn id(&self, item: ItemNumber) -> &[u8] {
        self.numbers.id(item)
    }

    /// Counts entries that are about to be read against the limit of a call.
    pub fn count_entries(&mut self, entries: usize) -> Result<()> {
        self.entries_read += entries;
        if self.entries_read > MOST_ENTRIES {
            fail!(
                Limit,
                "one call may read at most {MOST_ENTRIES} entries; use fewer seeds or a smaller DEPTH"
            );
        }
        Ok(())
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { entries_read: self.entries_read, reasons: self.reasons.as_ref().map_or(0, Vec::len) }
    }

    /// For a reader that is about to read the same entries again. Items keep their numbers.
    pub fn go_back_to(&mut self, bookmark: Bookmark) {
        self.entries_read = bookmark.entries_read;
        if let Some(reasons) = &mut self.reasons {
            reasons.truncate(bookmark.reasons);
        }
    }

    pub fn entries_left(&self) -> usize {
        MOST_ENTRIES - self.entries_read
    }

    /// For a reader that keeps to `entries_left` by itself.
    pub fn count_entry_within_limit(&mut self) {
        self.entries_read += 1;
    }

    #[inline]
    fn verdict(&mut self, item: ItemNumber) -> &mut Verdict {
        if self.verdicts.len() <= item as usize {
            self.verdicts.resize(self.len(), Verdict::NotProbed);
        }
        &mut self.verdicts[item as usize]
    }

    pub fn ban(&mut self, id: &[u8]) {
        let item = self.numbers.number_of(QuickId::new(id));
        *self.verdict(item) = Verdict::Dropped;
    }

    /// Only until the first list is read are the banned ids the only ones that have a number.
    pub fn is_banned(&self, id: &[u8]) -> bool {
        self.numbers.has(id)
    }

    /// Gives the list's number.
    pub fn start_list(&mut self) -> u32 {
        self.lists_read += 1;
        self.lists_read
    }

    /// By item, with the number of the current list.
    #[inline]
    pub fn sightings(&mut self) -> (&mut [Sighting], u32) {
        if self.sightings.len() < self.len() {
            self.sightings.resize(2 * self.len(), Sighting::default());
        }
        (&mut self.sightings, self.lists_read)
    }

    pub fn note_reasons(&mut self, more: impl Iterator<Item = (ItemNumber, Reason)>) {
        if let Some(reasons) = &mut self.reasons {
            reasons.extend(more);
        }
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
