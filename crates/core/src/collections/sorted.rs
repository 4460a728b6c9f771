//! A sorted list of small values, in runs, so that no insert moves more than one run.
//!
//! The caller gives the order with each search, since values are often numbers of things kept
//! elsewhere. A short list costs what a `Vec` does.

use reco_base::mover::Mover;
use reco_base::prefetch::prefetch_one;
use std::cmp::Ordering;

const LONGEST_RUN: usize = if cfg!(test) { 4 } else { 512 };

#[derive(Clone)]
pub enum Sorted<T> {
    Short(Vec<T>),
    Long(Box<Runs<T>>),
}

/// At least two, and none of them empty.
#[derive(Clone)]
pub struct Runs<T> {
    runs: Vec<Vec<T>>,
    len: usize,
}

/// Valid until the list changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    run: usize,
    at: usize,
}

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T> Sorted<T> {
    pub const EMPTY: Self = Self::Short(Vec::new());

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        match self {
            Self::Short(only) => mover.vec(only),
            Self::Long(long) => {
                mover.boxed(long);
                mover.vec(&mut long.runs);
                for run in &mut long.runs {
                    mover.vec(run);
                }
            }
        }
    }
}

/// Grows by an eighth, where `Vec` would double.
fn insert_tightly<T>(run: &mut Vec<T>, at: usize, value: T) {
    if run.len() == run.capacity() {
        run.reserve_exact((run.len() / 8).max(2));
    }
    run.insert(at, value);
}

impl<T: Copy> Sorted<T> {
    /// The runs are in order, and none is longer than those that `into_runs` gives.
    pub fn from_runs(mut runs: Vec<Vec<T>>) -> Self {
        runs.retain(|run| !run.is_empty());
        if runs.len() <= 1 {
            return Self::Short(runs.pop().unwrap_or_default());
        }
        Self::Long(Box::new(Runs { len: runs.iter().map(Vec::len).sum(), runs }))
    }

    pub fn into_runs(self) -> Vec<Vec<T>> {
        match self {
            Self::Short(only) => vec![only],
            Self::Long(long) => long.runs,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Short(run) => run.len(),
            Self::Long(long) => long.len,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn runs(&self) -> &[Vec<T>] {
        match self {
            Self::Short(run) => std::slice::from_ref(run),
            Self::Long(long) => &long.runs,
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.runs().iter().flatten().copied()
    }

    pub fn iter_from(&self, Place { run, at }: Place) -> impl Iterator<Item = T> {
        self.runs()[run][at..].iter().chain(self.runs()[run + 1..].iter().flatten()).copied()
    }

    pub fn get(&self, place: Place) -> T {
        self.runs()[place.run][place.at]
    }

    pub fn last(&self) -> Option<T> {
        self.runs().last()?.last().copied()
    }

    /// The index is below the length. The cost grows with it.
    pub fn place_at(&self, mut index: usize) -> Place {
        let runs = self.runs();
        let mut run = 0;
        while index >= runs[run].len() {
            index -= runs[run].len();
            run += 1;
        }
        Place { run, at: index }
    }

    pub fn index_of(&self, Place { run, at }: Place) -> usize {
        self.runs()[..run].iter().map(Vec::len).sum::<usize>() + at
    }

    pub fn before(&self, Place { run, at }: Place) -> Option<T> {
        let runs = self.runs();
        let earlier = if at > 0 { &runs[run][..at] } else { runs[..run].last()? };
        earlier.last().copied()
    }

    pub fn prefetch_end(&self) {
        if let Some(last) = self.runs().last().and_then(|run| run.last()) {
            prefetch_one(last);
        }
    }

    /// As `binary_search_by`. Most values belong at the end, so that is tried first.
    #[inline]
    pub fn search(&self, order: impl Fn(T) -> Ordering) -> Result<Place, Place> {
        let is_before = |run: &Vec<T>| run.last().is_none_or(|&last| order(last).is_lt());
        let runs = self.runs();
        let last = runs.len() - 1;
        if is_before(&runs[last]) {
            return Err(Place { run: last, at: runs[last].len() });
        }
        let run = runs[..last].partition_point(is_before);
        let found = runs[run].binary_search_by(|&value| order(value));
        found.map(|at| Place { run, at }).map_err(|at| Place { run, at })
    }

    pub fn insert(&mut self, Place { run, at }: Place, value: T) {
        match self {
            Self::Short(only) if only.len() < LONGEST_RUN => insert_tightly(only, at, value),
            Self::Short(only) => {
                *self = Self::Long(Box::new(Runs { len: only.len(), runs: vec![std::mem::take(only)] }));
                self.insert(Place { run, at }, value);
            }
            Self::Long(long) => {
                long.len += 1;
                if at >= LONGEST_RUN {
                    long.runs.insert(run + 1, vec![value]);
                    return;
                }
                let values = &mut long.runs[run];
                insert_tightly(values, at, value);
                if values.len() > LONGEST_RUN {
                    let second_half = values.split_off(LONGEST_RUN / 2);
                    values.shrink_to_fit();
                    long.runs.insert(run + 1, second_half);
                }
            }
        }
    }

    pub fn remove(&mut self, Place { run, at }: Place) -> T {
        let values = match self {
            Self::Short(only) => only,
            Self::Long(long) => &mut long.runs[run],
        };
        let value = values.remove(at);
        if values.len() <= values.capacity() / 2 {
            values.shrink_to_fit();
        }
        if let Self::Long(long) = self {
            long.len -= 1;
            if long.runs[run].is_empty() {
                long.runs.remove(run);
            }
            if let [only] = &mut long.runs[..] {
                *self = Self::Short(std::mem::take(only));
            }
        }
        value
    }

    /// Inserts at the place that a search gave, found or not.
    pub fn insert_at(&mut self, (Ok(place) | Err(place)): Result<Place, Place>, value: T) {
        self.insert(place, value);
    }

    /// Removes what a search found, if anything.
    pub fn remove_at(&mut self, found: Result<Place, Place>) -> Option<T> {
        found.ok().map(|place| self.remove(place))
    }
}

/// A list in the values' own order is a set.
impl<T: Copy + Ord> Sorted<T> {
    pub fn add(&mut self, value: T) {
        self.insert_at(self.search(|other| other.cmp(&value)), value);
    }

    pub fn discard(&mut self, value: T) {
        self.remove_at(self.search(|other| other.cmp(&value)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn random_edits_leave_it_equal_to_a_tree_set() {
        for mut rng in crate::random::rounds(20) {
            let (mut sorted, mut oracle) = (Sorted::default(), BTreeSet::new());
            for step in 0..1000 {
                let value = rng.u8(..60);
                if rng.usize(..1000) < step {
                    oracle.remove(&value);
                    sorted.discard(value);
                } else if oracle.insert(value) {
                    sorted.add(value);
                }
                let (Ok(place) | Err(place)) = sorted.search(|other| other.cmp(&value));
                assert_eq!(sorted.before(place), oracle.range(..value).next_back().copied());
                assert!(sorted.iter_from(place).eq(oracle.range(value..).copied()));
                assert!(sorted.iter().eq(oracle.iter().copied()) && sorted.len() == oracle.len());
                assert_eq!(sorted.index_of(place), oracle.range(..value).count());
                assert_eq!(sorted.last(), oracle.last().copied());
                assert!((0..sorted.len()).map(|index| sorted.get(sorted.place_at(index))).eq(sorted.iter()));
                if step % 100 == 0 {
                    let mut runs = sorted.into_runs();
                    runs.iter_mut().for_each(|run| run.retain(|&other| other > value));
                    oracle.retain(|&other| other > value);
                    sorted = Sorted::from_runs(runs);
                }
            }
        }
    }
}
