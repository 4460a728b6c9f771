//! What a blend is asked for, and what it answers.

use crate::list::{Filters, ReadList, Rows};
use ahash::AHashSet;
use reco_base::error::Result;

/// A list that is opened only if the blend gets as far as reading it.
pub trait LazyList {
    fn read_list(&self, read: ReadList) -> Result<()>;
}

/// Distinct ids, whose rows a source reads.
pub struct Seeds<'a> {
    pub(super) ids: Vec<&'a [u8]>,
    /// One for each id. It multiplies the scores of that id's row.
    pub(super) boosts: Vec<f64>,
}

impl<'a> Seeds<'a> {
    /// An id that repeats keeps its first place and its first boost. `boosts` has one for each id.
    pub fn distinct(ids: &[&'a [u8]], boosts: Option<&[f64]>) -> Self {
        let mut seen = AHashSet::with_capacity(ids.len());
        let mut seeds = Self { ids: Vec::with_capacity(ids.len()), boosts: Vec::with_capacity(ids.len()) };
        for (place, &id) in ids.iter().enumerate() {
            if seen.insert(id) {
                seeds.ids.push(id);
                seeds.boosts.push(boosts.map_or(1.0, |boosts| boosts[place]));
            }
        }
        seeds
    }
}

pub enum Lists<'a> {
    One(&'a dyn LazyList),
    OfSeeds(&'a dyn Rows, Seeds<'a>),
}

/// One input of a blend.
pub struct Source<'a> {
    pub lists: Lists<'a>,
    pub weight: f64,
    /// How many entries of each list are read. At least 1.
    pub depth: usize,
}

impl<'a> Source<'a> {
    /// Empty if the source is one list.
    pub fn seeds(&self) -> &[&'a [u8]] {
        match &self.lists {
            Lists::One(_) => &[],
            Lists::OfSeeds(_, seeds) => &seeds.ids,
        }
    }

    /// The seeds that are items, which are never recommended.
    pub(super) fn seed_items(&self) -> &[&'a [u8]] {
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

pub trait Groups {
    fn group_of(&self, id: &[u8]) -> Option<Vec<u8>>;
}

/// `PERGROUP`: the most items that any one group may have.
#[derive(Clone, Copy)]
pub struct GroupCap<'a> {
    pub groups: &'a dyn Groups,
    pub most: usize,
}

pub struct Blend<'a> {
    /// The first `merged` are merged; the rest are fallbacks.
    pub sources: Vec<Source<'a>>,
    pub merged: usize,
    pub merge: Merge,
    pub normalize: bool,
    pub filters: &'a Filters<'a>,
    pub group_cap: Option<GroupCap<'a>>,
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
