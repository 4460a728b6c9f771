//! Keeps what one blend knows about each distinct item: in which list it was last read, whether it passes the filters,
//! and whether it has been offered to the page.

use super::numbers::{ItemNumber, ItemNumbers};
use super::request::Reason;
use crate::list::{Filters, QuickId};
use ahash::AHashMap;
use reco_base::error::{Result, fail};

/// About how many entries a list has, for reserving memory.
pub const USUAL_LIST_LEN: usize = 32;

/// Whether an item may still go on the page.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// The filters have not been asked about the item.
    NotProbed,
    /// The item passes the filters, and has not been offered to the page.
    Passes,
    /// The item passes, and has been offered to the page. It is not offered again, even if a cap refused it.
    Taken,
    /// The item fails a filter, or is a seed that must not be recommended.
    Dropped,
}

/// Where an item was last read. It tells whether the item is new to a source, and whether it repeats within a list.
#[derive(Clone, Copy, Default)]
pub struct Sighting {
    /// The number of the last list that held the item, or 0 if none has. Lists are numbered from 1 in the order of
    /// reading, across all sources.
    pub list: u32,
    /// The item's position among the candidates of that list's source.
    pub candidate: u32,
}

/// A note of how much a blend had read at some moment, to which [`Items::go_back_to`] can return.
pub struct Bookmark {
    entries_read: usize,
    reasons: usize,
}

/// The distinct items that one blend has met, each under a number, with what is known about them.
pub struct Items<'a> {
    pub numbers: ItemNumbers,
    /// Where each item was last read, by the item's number.
    sightings: Vec<Sighting>,
    /// The verdict on each item, by the item's number. Items beyond its end have not been probed.
    verdicts: Vec<Verdict>,
    pub filters: &'a Filters<'a>,
    /// The number of the list that is being read.
    lists_read: u32,
    /// The entries that count against `Work::most_entries` so far.
    entries_read: usize,
    /// Every entry that has counted for an item, if the call asks for an explanation.
    reasons: Option<Vec<(ItemNumber, Reason)>>,
}

impl<'a> Items<'a> {
    /// Starts without items, and with memory for those of about `lists` lists.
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

    /// Counts entries that are about to be read, and fails if they take the call over its limit.
    pub fn count_entries(&mut self, entries: usize) -> Result<()> {
        self.entries_read += entries;
        let most = self.filters.work().most_entries();
        if self.entries_read > most {
            fail!(Limit, "one call may read at most {most} entries; use fewer seeds or a smaller DEPTH");
        }
        Ok(())
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { entries_read: self.entries_read, reasons: self.reasons.as_ref().map_or(0, Vec::len) }
    }

    /// Forgets the count of entries and the reasons since the bookmark, because the same entries are about to be read
    /// again. Items keep their numbers.
    pub fn go_back_to(&mut self, bookmark: Bookmark) {
        self.entries_read = bookmark.entries_read;
        if let Some(reasons) = &mut self.reasons {
            reasons.truncate(bookmark.reasons);
        }
    }

    #[inline]
    fn verdict(&mut self, item: ItemNumber) -> &mut Verdict {
        if self.verdicts.len() <= item as usize {
            self.verdicts.resize(self.len(), Verdict::NotProbed);
        }
        &mut self.verdicts[item as usize]
    }

    /// Makes sure that this id is never offered to the page. A blend bans its seeds and its resting items.
    pub fn ban(&mut self, id: &[u8]) {
        let item = self.numbers.number_of(QuickId::new(id));
        *self.verdict(item) = Verdict::Dropped;
    }

    /// Whether this id has been banned. It may be asked only before the first list is read, because it takes every id
    /// that has a number for a banned one.
    pub fn is_banned(&self, id: &[u8]) -> bool {
        self.numbers.has(id)
    }

    /// Notes that another list is about to be read, and gives that list's number.
    pub fn start_list(&mut self) -> u32 {
        self.lists_read += 1;
        self.lists_read
    }

    /// Gives the sighting of each item, indexed by the item's number, and the number of the list that is being read.
    #[inline]
    pub fn sightings(&mut self) -> (&mut [Sighting], u32) {
        if self.sightings.len() < self.len() {
            self.sightings.resize(2 * self.len(), Sighting::default());
        }
        (&mut self.sightings, self.lists_read)
    }

    /// Records entries that have counted for items, if the call asks for an explanation.
    pub fn note_reasons(&mut self, more: impl Iterator<Item = (ItemNumber, Reason)>) {
        if let Some(reasons) = &mut self.reasons {
            reasons.extend(more);
        }
    }

    /// Whether the item passes the filters and is not banned. The filters are asked only the first time.
    #[inline]
    pub fn passes(&mut self, item: ItemNumber) -> Result<bool> {
        if *self.verdict(item) == Verdict::NotProbed {
            *self.verdict(item) =
                if self.filters.passes(self.id(item))? { Verdict::Passes } else { Verdict::Dropped };
        }
        Ok(*self.verdict(item) != Verdict::Dropped)
    }

    /// Asks the filters about several items at once, which is cheaper than one by one. [`Self::passes`] then has the
    /// answers for them.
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

    /// Claims an item for an offer to the page. Gives true if the item passes and has not been claimed before.
    pub fn take(&mut self, item: ItemNumber) -> Result<bool> {
        if !self.passes(item)? || *self.verdict(item) == Verdict::Taken {
            return Ok(false);
        }
        *self.verdict(item) = Verdict::Taken;
        Ok(true)
    }

    /// True if the item need not be considered again: it has been offered to the page, or is known not to pass.
    pub fn is_settled(&mut self, item: ItemNumber) -> bool {
        matches!(self.verdict(item), Verdict::Taken | Verdict::Dropped)
    }

    /// Gives the entries that have counted for each of the wanted items. It is empty unless the call asks for an
    /// explanation.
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
