//! The blend: read the sources, filter, score, merge, fall back, vary.
//!
//! The result is as if filters ran first, but each step is pulled from the page backwards, so an
//! item is probed only once it could reach the page, and a fallback is read only if it is needed.

mod items;
mod merge;
mod order;
mod scored;

use crate::error::Result;
use crate::index::RowList;
use crate::list::{Filters, RankedList};
use ahash::AHashMap;
use items::{ItemNumber, Items};
use scored::Scored;
use smallvec::SmallVec;

/// What one key holds: a list, or an index's rows.
pub trait Lists {
    fn only(&self, read: &mut dyn FnMut(&dyn RankedList) -> Result<()>) -> Result<()>;

    fn rows(&self, seeds: &[Seed]) -> Vec<Option<RowList<'_>>>;
}

/// An id and its boost.
pub type Seed = (SmallVec<[u8; 16]>, f64);

pub struct Source<'a> {
    pub lists: &'a dyn Lists,
    /// Distinct. `None` if the source is one list.
    pub seeds: Option<&'a [Seed]>,
    pub weight: f64,
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Sum,
    Max,
    Rrf,
    Interleave,
}

pub trait Groups {
    fn group_of(&self, id: &[u8]) -> Option<Vec<u8>>;
}

pub struct Blend<'a> {
    /// The first `merged` are merged; the rest are fallbacks.
    pub sources: Vec<Source<'a>>,
    pub merged: usize,
    pub merge: Merge,
    pub normalize: bool,
    pub filters: &'a Filters<'a>,
    /// With the most items that one group may have.
    pub per_group: Option<(&'a dyn Groups, usize)>,
    pub offset: usize,
    pub count: usize,
    pub explain: bool,
}

pub struct Recommendation {
    pub id: Vec<u8>,
    pub score: f64,
    /// Empty unless an explanation was asked for.
    pub from: Vec<Reason>,
}

/// One entry that counted towards an item's score.
#[derive(Clone, Copy)]
pub struct Reason {
    pub source: usize,
    /// Its place among the source's seeds.
    pub seed: Option<usize>,
    pub score: f64,
}

/// An item that a merge or a fallback offers, with the one source of its score if there is only one.
struct Offer {
    item: ItemNumber,
    score: f64,
    source: Option<usize>,
}

/// The last step: takes offers in order, and keeps those that land on the page.
struct Page<'a> {
    per_group: Option<(&'a dyn Groups, usize)>,
    group_sizes: AHashMap<Vec<u8>, usize>,
    to_skip: usize,
    count: usize,
    offers: Vec<Offer>,
}

impl Page<'_> {
    fn is_full(&self) -> bool {
        self.offers.len() >= self.count
    }

    fn consider(&mut self, offer: Offer, items: &Items) {
        if let Some((groups, most)) = self.per_group
            && let Some(group) = groups.group_of(items.id(offer.item))
        {
            let size = self.group_sizes.entry(group).or_default();
            *size += 1;
            if *size > most {
                return;
            }
        }
        if self.to_skip == 0 { self.offers.push(offer) } else { self.to_skip -= 1 }
    }
}

impl Blend<'_> {
    pub fn run(&self) -> Result<Vec<Recommendation>> {
        let lists = self.sources.iter().map(|source| source.seeds.map_or(1, <[_]>::len)).sum();
        let mut items = Items::new(self.filters, lists, self.explain);
        for (seed, _) in self.sources.iter().filter_map(|source| source.seeds).flatten() {
            items.ban(seed);
        }
        let (per_group, count) = (self.per_group, self.count);
        let mut page =
            Page { per_group, group_sizes: AHashMap::new(), to_skip: self.offset, count, offers: Vec::new() };

        let merged = (0..self.merged)
            .map(|source| Scored::read(self, source, &mut items))
            .collect::<Result<Vec<_>>>()?;
        match self.merge {
            Merge::Sum | Merge::Max => merge::by_score(&merged, self.merge, &mut items, &mut page)?,
            Merge::Rrf => merge::by_reciprocal_rank(&merged, &mut items, &mut page)?,
            Merge::Interleave => merge::in_turns(&merged, &mut items, &mut page)?,
        }
        for source in self.merged..self.sources.len() {
            if !page.is_full() {
                merge::in_turns(&[Scored::read(self, source, &mut items)?], &mut items, &mut page)?;
            }
        }

        let mut reasons = items.reasons_for(page.offers.iter().map(|offer| offer.item));
        let recommend = |offer: &Offer| {
            let mut from = reasons.remove(&offer.item).unwrap_or_default();
            from.retain(|reason| {
                offer.source.map_or(reason.source < self.merged, |only| reason.source == only)
            });
            Recommendation { id: items.id(offer.item).into(), score: offer.score, from }
        };
        Ok(page.offers.iter().map(recommend).collect())
    }
}
