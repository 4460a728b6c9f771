//! The types in which a blend is asked for, and in which it answers.

use crate::list::{Filters, IdList, ReadList, Rows};
use ahash::AHashSet;
use reco_base::error::Result;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// The number of items on a page, if the call gives no `COUNT`.
pub const DEFAULT_COUNT: usize = 10;
/// The most seeds that one source may have.
pub const MOST_SEEDS: usize = 1000;

/// A ranked list that is read only if the blend gets as far as needing it.
pub trait LazyList {
    /// Lends the list to `read`. A blend may call this more than once.
    fn read_list(&self, read: ReadList) -> Result<()>;
}

/// The distinct ids whose rows a source reads, each with how much its row counts.
pub struct Seeds<'a> {
    pub(super) ids: Vec<&'a [u8]>,
    /// For each id, the factor by which the scores of its row are multiplied.
    pub(super) boosts: Vec<f64>,
    /// True under `DECAY`. Each row is then scaled so that its best score is 1, or the differences between the rows'
    /// own scales would drown the decay.
    pub(super) are_decayed: bool,
}

impl<'a> Seeds<'a> {
    /// Makes seeds from ids that may repeat. A repeated id keeps its first position and its first boost. `boosts` has
    /// one boost for each id, and without it every boost is 1.
    pub fn distinct(ids: &[&'a [u8]], boosts: Option<&[f64]>) -> Self {
        let mut seen = AHashSet::with_capacity(ids.len());
        let mut seeds = Self {
            ids: Vec::with_capacity(ids.len()),
            boosts: Vec::with_capacity(ids.len()),
            are_decayed: false,
        };
        for (place, &id) in ids.iter().enumerate() {
            if seen.insert(id) {
                seeds.ids.push(id);
                seeds.boosts.push(boosts.map_or(1.0, |boosts| boosts[place]));
            }
        }
        seeds
    }

    /// Makes later seeds count less, by multiplying the boosts by 1, `decay`, `decay`² and so on.
    pub fn decayed(mut self, decay: f64) -> Self {
        let mut share = 1.0;
        for boost in &mut self.boosts {
            *boost *= share;
            share *= decay;
        }
        self.are_decayed = true;
        self
    }
}

/// The lists that one source reads.
pub enum Lists<'a> {
    /// A single list: a row key, a sorted set or a board.
    One(&'a dyn LazyList),
    /// The rows that an index has for some seeds.
    OfSeeds(&'a dyn Rows, Seeds<'a>),
}

/// One input of a blend: some lists, and how their entries count.
pub struct Source<'a> {
    pub lists: Lists<'a>,
    /// True for an `ELSE` source, which is not merged with the others, and is read only if the page is still short.
    pub is_fallback: bool,
    /// How much the source counts in the merge.
    pub weight: f64,
    /// The most entries that are read from each list. It is at least 1.
    pub depth: usize,
    /// True if the source may be read past its depth while the page is short. Such a source must have only one list.
    pub reads_on: bool,
    /// Entries whose stored score is below this are ignored.
    pub min_score: f64,
    /// The value of `KEEPSEEDS`, which lets the seeds be recommended. Each seed is then added to its own row, with this
    /// multiple of the row's best score.
    pub kept_seeds: Option<f64>,
    /// True if the source's one seed comes from `OF`. That seed is the item whose page is being filled, so another
    /// source's `KEEPSEEDS` does not bring it back.
    pub names_the_page: bool,
}

impl<'a> Source<'a> {
    /// The ids whose rows the source reads. It is empty if the source is a single list.
    pub fn seeds(&self) -> &[&'a [u8]] {
        match &self.lists {
            Lists::One(_) => &[],
            Lists::OfSeeds(_, seeds) => &seeds.ids,
        }
    }

    /// The source's seeds if they are items, and none if the index is keyed by users.
    fn seed_items(&self) -> &[&'a [u8]] {
        match &self.lists {
            Lists::OfSeeds(rows, seeds) if rows.is_keyed_by_items() => &seeds.ids,
            _ => &[],
        }
    }

    pub(super) fn list_count(&self) -> usize {
        match &self.lists {
            Lists::One(_) => 1,
            Lists::OfSeeds(_, seeds) => seeds.ids.len(),
        }
    }
}

/// A method of merging the candidates of several sources into one order.
#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    /// By the sum of an item's weighted scores.
    Sum,
    /// By the largest of an item's weighted scores.
    Max,
    /// By reciprocal rank fusion, which adds up weight / (60 + place) over the sources.
    Rrf,
    /// In turns, in each of which a source gives as many items as its weight.
    Interleave,
}

/// The names of the groups that one item is in, each only once.
pub type GroupNames = SmallVec<[Vec<u8>; 1]>;

/// A way to sort items into groups, such as by brand, so that a cap can limit each group.
pub trait Groups {
    /// Gives the groups that this item is in. An item may be in none, and then always fits the cap.
    fn groups_of(&self, id: &[u8]) -> Result<GroupNames>;
}

/// A limit on how many items of any one group a result may have, from `PERGROUP` or `PERFIELD`.
pub struct GroupCap<'a> {
    pub groups: Box<dyn Groups + 'a>,
    pub most: usize,
}

/// A number for each item, by which the item's score is multiplied, as `FACTOR` asks.
pub trait Factor {
    fn of(&self, id: &[u8]) -> Result<f64>;
    /// A range that holds every number that [`Self::of`] can give, if one is known. With it, a blend can skip the items
    /// that are too far behind to reach the page.
    fn bounds(&self) -> Option<RangeInclusive<f64>>;
    /// Says that [`Self::of`] is about to be asked for these ids.
    fn prefetch(&self, _ids: &[&[u8]]) {}
}

/// An id that the call puts at a fixed place in the result, whether or not any source has it.
#[derive(Clone, Copy)]
pub struct Pin<'a> {
    /// The place, counted from 0 at the start of the first page, and so before any offset.
    pub place: usize,
    pub id: &'a [u8],
}

/// One recommendation, with all its keys open and ready to [run](Self::run).
pub struct Blend<'a> {
    /// The merged sources and the fallbacks, in the order in which the call gave them.
    pub sources: Vec<Source<'a>>,
    pub merge: Merge,
    /// True if each source's scores are divided by its best one, so that sources of different scales count alike.
    pub normalize: bool,
    pub filters: &'a Filters<'a>,
    /// The factor on each item's score. [`Merge::Interleave`] does not allow one.
    pub factor: Option<&'a dyn Factor>,
    pub caps: &'a [GroupCap<'a>],
    /// The pins, of which no two may have the same place or the same id.
    pub pins: Vec<Pin<'a>>,
    /// Items that are left out as if by a filter, but that end the page if it would otherwise be short. A pin holds
    /// for such an item too.
    pub resting: Option<&'a IdList>,
    /// The number of items, pins included, to skip before the page.
    pub offset: usize,
    /// The most items on the page.
    pub count: usize,
    /// True if each item of the page is to list the entries behind its score.
    pub explain: bool,
}

impl Blend<'_> {
    pub(super) fn list_count(&self) -> usize {
        self.sources.iter().map(Source::list_count).sum()
    }

    /// Whether negative scores would spoil the result, as they do when they are added up or multiplied. A single list
    /// without a factor is in the right order whatever the signs of its scores.
    pub(super) fn needs_positive_scores(&self) -> bool {
        self.factor.is_some() || self.list_count() > 1
    }

    /// The seeds that must not be recommended. They are the seeds of the sources without `KEEPSEEDS`, except those that
    /// are also seeds of a source with it. That exception does not hold for a seed that is named with `OF`.
    pub(super) fn dropped_seeds(&self) -> impl Iterator<Item = &[u8]> {
        let keeping = self.sources.iter().filter(|source| source.kept_seeds.is_some());
        let dropping = self.sources.iter().filter(|source| source.kept_seeds.is_none());
        let mut kept = AHashSet::<&[u8]>::new();
        if dropping.clone().any(|source| !source.seed_items().is_empty()) {
            kept.extend(keeping.flat_map(Source::seed_items).copied());
        }
        let seeds = dropping.flat_map(|source| source.seed_items().iter().map(move |seed| (source, seed)));
        seeds
            .filter(move |(source, seed)| source.names_the_page || !kept.contains(*seed))
            .map(|(_, seed)| *seed)
    }
}

/// The result of a blend.
pub struct Page {
    pub items: Vec<Recommendation>,
    /// True if the page is short because reading past a source's depth met one of the call's limits.
    pub was_cut_short: bool,
}

/// One item on the page of a blend.
pub struct Recommendation {
    pub id: SmallVec<[u8; 16]>,
    /// The item's final score, or `None` if the item is pinned.
    pub score: Option<f64>,
    /// The factor that `score` has been multiplied by, if the blend has one.
    pub factor: Option<f64>,
    /// The entries behind the score. It is empty unless an explanation was asked for.
    pub from: Vec<Reason>,
}

/// One entry of a list that counted towards an item's score.
#[derive(Clone, Copy)]
pub struct Reason {
    /// The position of the entry's source in [`Blend::sources`].
    pub source: usize,
    /// The position, among that source's seeds, of the seed whose row has the entry. `None` for a single list.
    pub seed: Option<usize>,
    /// What the entry counted after any scaling, and before its seed's boost.
    pub score: f64,
}
