//! The ids that a blank such as `@view` stands for, in each role that a key can have: seeds, a source and a filter.

use crate::list::{
    End, Entry, IdList, Listing, Membership, RankedList, ReadList, Score, Spelling, Visit, short_word,
};
use crate::recommend::LazyList;
use crate::work::Work;
use reco_base::error::Result;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

/// A list of ids that a call has at hand, newest or most important first.
pub struct ListedIds<'a> {
    /// The blank that stands for the list, which `EXPLAIN` gives in place of a key.
    pub name: &'a str,
    pub ids: IdList,
}

impl RankedList for ListedIds<'_> {
    fn len(&self) -> Result<usize> {
        Ok(self.ids.len())
    }

    fn scan<'a>(&'a self, from: End, skip: usize, visit: Visit<Entry<'a>>) -> Result<()> {
        for step in skip..self.ids.len() {
            let at = if from == End::Top { step } else { self.ids.len() - 1 - step };
            if visit(Entry { id: self.ids.get(at).into(), spelling: Spelling::Auto, score: Score::None })?
                .is_break()
            {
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

impl ListedIds<'_> {
    /// The ids as a set that pays for its probes from `work`.
    pub fn as_set<'s>(&'s self, work: &'s Work) -> impl Membership + 's {
        Members { ids: &self.ids, words: self.ids.iter().map(word_of).collect(), work }
    }
}

/// A set that is searched from end to end. A page makes few probes, so that is quicker than building a hash table.
struct Members<'a> {
    ids: &'a IdList,
    /// The [`word_of`] each id.
    words: SmallVec<[u64; 16]>,
    work: &'a Work,
}

/// A word that is the same for equal ids, and almost never for others.
fn word_of(id: &[u8]) -> u64 {
    short_word(id).unwrap_or_else(|| xxh3_64(id))
}

impl Membership for Members<'_> {
    fn contains(&self, id: &[u8]) -> Result<bool> {
        self.work.spend(self.least_price(1))?;
        let word = word_of(id);
        let is_the_id = |(at, &other): (usize, &u64)| other == word && self.ids.get(at) == id;
        Ok(self.words.contains(&word) && self.words.iter().enumerate().any(is_the_id))
    }

    fn least_price(&self, probes: usize) -> usize {
        probes.saturating_mul(10 + self.words.len() / 4)
    }

    fn listing(&self) -> Option<&dyn Listing> {
        Some(self)
    }
}

impl Listing for Members<'_> {
    fn len(&self) -> usize {
        self.ids.len()
    }

    fn ids(&self) -> Result<IdList> {
        let mut seen = ahash::AHashSet::new();
        Ok(self.ids.iter().filter(|id| seen.insert(*id)).collect())
    }
}
