//! The ids that a blank such as `@view` stands for, in each role that a key can have: seeds, a source and a filter.

use super::shopper::{Id, Shopper};
use crate::list::{End, Entry, IdList, Listing, Membership, RankedList, ReadList, Score, Spelling, Visit};
use crate::recommend::LazyList;
use crate::work::Work;
use reco_base::error::Result;
use std::cell::OnceCell;
use xxhash_rust::xxh3::xxh3_64;

/// A list of ids that a call has at hand, newest or most important first.
pub struct ListedIds<'a> {
    /// The blank that stands for the list, such as `@view`. `EXPLAIN` gives it in place of a key.
    pub name: &'a str,
    /// The shopper whose history the list is, and how many of its items the recipe reads. `None` if the call gave the
    /// ids.
    history: Option<(&'a Shopper, usize)>,
    /// The ids as bytes. A history is spelled out only if it is needed so, which as a filter it is not.
    ids: OnceCell<IdList>,
}

impl<'a> ListedIds<'a> {
    pub(super) fn given(name: &'a str, ids: IdList) -> Self {
        Self { name, history: None, ids: ids.into() }
    }

    pub(super) fn of_history(name: &'a str, shopper: &'a Shopper, most: usize) -> Self {
        Self { name, history: Some((shopper, most)), ids: OnceCell::new() }
    }

    fn event(&self) -> &[u8] {
        &self.name.as_bytes()["@".len()..]
    }

    pub fn ids(&self) -> &IdList {
        self.ids.get_or_init(|| {
            self.history.map(|(shopper, most)| shopper.items_of(self.event(), most)).unwrap_or_default()
        })
    }

    /// The ids as a set that pays for its probes from `work`, or `None` if there are none.
    pub fn as_set<'s>(&'s self, work: &'s Work) -> Option<impl Membership + 's> {
        let mut words = Vec::with_capacity(self.history.map_or(0, |(shopper, _)| shopper.usual_entries()));
        match self.history {
            Some((shopper, most)) => shopper.each_item(self.event(), most, |id| words.push(word_of(id))),
            None => words.extend(self.ids().iter().map(Id::new).map(word_of)),
        }
        (!words.is_empty()).then_some(Members { list: self, words, work })
    }
}

impl RankedList for ListedIds<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.ids().len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        let ids = self.ids();
        for step in skip..ids.len() {
            let id = ids.get(if from == End::Top { step } else { ids.len() - 1 - step });
            if visit(Entry { id: id.into(), spelling: Spelling::Auto, score: Score::None })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl LazyList for ListedIds<'_> {
    fn read_list(&self, read: ReadList) -> Result<()> {
        read(self)
    }
}

/// A set that is searched from end to end. A page makes few probes, so that is quicker than building a hash table.
struct Members<'a, 'l> {
    list: &'a ListedIds<'l>,
    /// The [`word_of`] each id.
    words: Vec<u64>,
    work: &'a Work,
}

/// A word that stands for an id: a number itself, or else a hash. Two ids have the same word once in 2^64.
#[inline]
fn word_of(id: Id) -> u64 {
    match id {
        Id::Number(number) => number,
        Id::Text(text) => xxh3_64(text),
    }
}

impl Membership for Members<'_, '_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.work.spend(self.least_price(1))?;
        Ok(self.words.contains(&word_of(Id::new(id))))
    }

    fn least_price(&self, probes: usize) -> usize {
        probes.saturating_mul(10 + self.words.len() / 4)
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }
}

impl Listing for Members<'_, '_> {
    fn len(&self) -> usize {
        self.words.len()
    }

    fn ids(&self) -> Result<IdList> {
        let mut seen = ahash::AHashSet::new();
        Ok(self.list.ids().iter().filter(|id| seen.insert(*id)).collect())
    }
}
