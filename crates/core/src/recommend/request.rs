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

    /// Makes the seeds count 1, `decay`, `decay`² and so on times their boosts.
    pub fn decayed(mut self, decay: f64) -> Self {
        let mut share = 1.0;
        for boost in &mut self.boosts {
            *boost *= share;
            share *= decay;
        }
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
}

impl<'a> Source<'a> {
    /// Empty if the source is one list.
    pub fn seeds(&self) -> &[&'a [u8]] {
        match &self.lists {
            Lists::One(_) => &[],
            Lists::OfSeeds(_, seeds) => &seeds.ids,
        }
    }

    /// Those that are never recommended.
    pub(super) fn dropped_seeds(&self) -> &[&'a [u8]] {
        match &self.lists {
            Lists::OfSeeds(rows, seeds) if self.kept_seeds.is_none() && rows.is_keyed_by_items() => {
                &seeds.ids
            }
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
    pub pins: &'a [Pin<'a>],
    pub offset: usize,
    pub count: usize,
    pub explain: bool,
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
    pub score: f64,
}
