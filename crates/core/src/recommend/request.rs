//! What a blend is asked for, and what it answers.

use crate::list::{Filters, ReadList, Rows};
use ahash::AHashSet;
use reco_base::error::Result;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

pub const DEFAULT_COUNT: usize = 10;
/// For each source.
pub const MOST_SEEDS: usize = 1000;

/// A list that is opened only if the blend gets as far as reading it.
pub trait LazyList {
    fn read_list(&self, read: ReadList) -> Result<()>;
}

/// Distinct ids, whose rows a source reads.
pub struct Seeds<'a> {
    pub(super) ids: Vec<&'a [u8]>,
    /// One for each id. It multiplies the scores of that id's row.
    pub(super) boosts: Vec<f64>,
    /// Each row is then scaled so that its best score is 1, or the rows' own scales would drown the decay.
    pub(super) are_decayed: bool,
}

impl<'a> Seeds<'a> {
    /// An id that repeats keeps its first place and its first boost. `boosts` has one for each id.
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

    /// Makes the seeds count 1, `decay`, `decay`² and so on times their boosts.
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

pub enum Lists<'a> {
    One(&'a dyn LazyList),
    OfSeeds(&'a dyn Rows, Seeds<'a>),
}

/// One input of a blend.
pub struct Source<'a> {
    pub lists: Lists<'a>,
    /// It is not merged, but read only while the page is short.
    pub is_fallback: bool,
    pub weight: f64,
    /// How many entries of each list are read. At least 1.
    pub depth: usize,
    /// It may be read past its depth while the page is short. It then has one list.
    pub reads_on: bool,
    /// Entries below it are ignored.
    pub min_score: f64,
    /// `KEEPSEEDS`: the share of its row's best score that a seed gets as an entry of that row.
    pub kept_seeds: Option<f64>,
    /// Its one seed comes from `OF`, and so is the item whose page this is.
    pub names_the_page: bool,
}

impl<'a> Source<'a> {
    /// Empty if the source is one list.
    pub fn seeds(&self) -> &[&'a [u8]] {
        match &self.lists {
            Lists::One(_) => &[],
            Lists::OfSeeds(_, seeds) => &seeds.ids,
        }
    }

    /// Its seeds, unless they are not items.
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

#[derive(Clone, Copy, PartialEq)]
pub enum Merge {
    Sum,
    Max,
    Rrf,
    Interleave,
}

/// No name is there twice.
pub type GroupNames = SmallVec<[Vec<u8>; 1]>;

pub trait Groups {
    fn groups_of(&self, id: &[u8]) -> Result<GroupNames>;
}

/// The most items that any one group may have.
pub struct GroupCap<'a> {
    pub groups: Box<dyn Groups + 'a>,
    pub most: usize,
}

/// What each candidate's score is multiplied by.
pub trait Factor {
    fn of(&self, id: &[u8]) -> Result<f64>;
    /// Of all that `of` can give, if they are known.
    fn bounds(&self) -> Option<RangeInclusive<f64>>;
}

#[derive(Clone, Copy)]
pub struct Pin<'a> {
    /// From 0, at the start of the first page.
    pub place: usize,
    pub id: &'a [u8],
}

pub struct Blend<'a> {
    /// In the order in which they were given.
    pub sources: Vec<Source<'a>>,
    pub merge: Merge,
    pub normalize: bool,
    pub filters: &'a Filters<'a>,
    /// Not with [`Merge::Interleave`].
    pub factor: Option<&'a dyn Factor>,
    pub caps: &'a [GroupCap<'a>],
    /// No two have the same place or the same id.
    pub pins: Vec<Pin<'a>>,
    pub offset: usize,
    pub count: usize,
    pub explain: bool,
}

impl Blend<'_> {
    pub(super) fn list_count(&self) -> usize {
        self.sources.iter().map(Source::list_count).sum()
    }

    /// One list without a factor is in the right order whatever the signs of its scores.
    pub(super) fn needs_positive_scores(&self) -> bool {
        self.factor.is_some() || self.list_count() > 1
    }

    /// The seeds that are never recommended. One that a source keeps stays, unless another names it with `OF`.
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

pub struct Page {
    pub items: Vec<Recommendation>,
    /// It is short because reading on has met one of the call's limits.
    pub was_cut_short: bool,
}

pub struct Recommendation {
    pub id: SmallVec<[u8; 16]>,
    /// `None` for a pin.
    pub score: Option<f64>,
    /// What the score has been multiplied by.
    pub factor: Option<f64>,
    /// Empty unless an explanation was asked for.
    pub from: Vec<Reason>,
}

/// One entry that counted towards an item's score.
#[derive(Clone, Copy)]
pub struct Reason {
    pub source: usize,
    /// Its place among the source's seeds.
    pub seed: Option<usize>,
    /// What it counted, before its seed's boost.
    pub score: f64,
}
