//! A sorted list that stays quick to change however long it is.

use reco_base::mover::Mover;
use reco_base::prefetch::prefetch;
use std::cmp::Ordering;

/// A good greatest length for a run: shifting this many small values takes well under a microsecond.
pub const USUAL_LONGEST_RUN: usize = 512;

/// A sorted list of small values, which is kept in *runs*, so that an insert or a removal shifts the values
/// of only one run. A list of one run costs what a `Vec` does.
///
/// The values are often the numbers of things that are kept elsewhere, so the caller gives the order with
/// each search. The caller also gives the greatest length of a run with each insert, so that millions of
/// lists need not each store it. Both must be the same throughout the life of a list.
#[derive(Clone)]
pub enum Sorted<T> {
    Short(Vec<T>),
    Long(Box<Runs<T>>),
}

/// The content of a list that has two runs or more. No run is empty.
#[derive(Clone)]
pub struct Runs<T> {
    runs: Vec<Vec<T>>,
    /// The number of values in all the runs.
    len: usize,
}

/// A position in a `Sorted`, at a value or just past the last. It is valid until the list changes. The
/// default is the start of the list.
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

/// Inserts into a run. A full run grows by an eighth, where a `Vec` would double, to waste less memory.
fn insert_tightly<T>(run: &mut Vec<T>, at: usize, value: T) {
    if run.len() == run.capacity() {
        run.reserve_exact((run.len() / 8).max(2));
    }
    run.insert(at, value);
}

impl<T: Copy> Sorted<T> {
    /// Puts a list together again from the runs that `into_runs` gave. Values may have been removed from
    /// them meanwhile, but none added.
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

    /// The runs, in order. An empty list has one empty run.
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

    /// The values from the one with this index on. There are none if the list is not that long.
    pub fn iter_from_index(&self, index: usize) -> impl Iterator<Item = T> {
        let first = (index < self.len()).then(|| self.place_at(index));
        first.into_iter().flat_map(|place| self.iter_from(place))
    }

    pub fn get(&self, place: Place) -> T {
        self.runs()[place.run][place.at]
    }

    pub fn last(&self) -> Option<T> {
        self.runs().last()?.last().copied()
    }

    /// The place of the value at `index`, which must be below the length. It takes a step for each run before
    /// that value.
    pub fn place_at(&self, mut index: usize) -> Place {
        let runs = self.runs();
        let mut run = 0;
        while index >= runs[run].len() {
            index -= runs[run].len();
            run += 1;
        }
        Place { run, at: index }
    }

    /// How many values come before the place. It takes a step for each run before the place.
    pub fn index_of(&self, Place { run, at }: Place) -> usize {
        self.runs()[..run].iter().map(Vec::len).sum::<usize>() + at
    }

    /// The value just before the place, or `None` at the start of the list.
    pub fn before(&self, Place { run, at }: Place) -> Option<T> {
        let runs = self.runs();
        let earlier = if at > 0 { &runs[run][..at] } else { runs[..run].last()? };
        earlier.last().copied()
    }

    /// Starts fetching the first values into the processor's cache.
    pub fn prefetch_start(&self) {
        const USUAL_LEN: usize = 64;
        let first = &self.runs()[0];
        prefetch(&first[..first.len().min(USUAL_LEN)]);
    }

    /// Finds the place of the value that `is_it` accepts. A short list is walked, which is quicker than a search whose
    /// comparisons each miss the cache. A long one is left to `search`.
    #[inline]
    pub fn find(
        &self,
        is_it: impl Fn(T) -> bool,
        search: impl FnOnce() -> Result<Place, Place>,
    ) -> Option<Place> {
        match self {
            Self::Short(only) => only.iter().position(|&value| is_it(value)).map(|at| Place { run: 0, at }),
            Self::Long(_) => search().ok(),
        }
    }

    /// Makes room in an empty list for this many values, as far as they fit in one run. Any other list is left to grow
    /// as usual.
    pub fn reserve(&mut self, more: usize, longest_run: usize) {
        if let Self::Short(only) = self
            && only.is_empty()
        {
            only.reserve_exact(more.min(longest_run));
        }
    }

    /// Finds a value as `slice::binary_search_by` does: `order` compares a value of the list with the wanted
    /// one. Returns `Ok` with the place of a match, or `Err` with the place where the value belongs.
    ///
    /// Most new values belong at the end, so the end is tried first.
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

    /// Inserts the value at the place, and splits a run that would have more than `longest_run` values.
    pub fn insert(&mut self, Place { run, at }: Place, value: T, longest_run: usize) {
        match self {
            Self::Short(only) if only.len() < longest_run => insert_tightly(only, at, value),
            Self::Short(only) => {
                *self = Self::Long(Box::new(Runs { len: only.len(), runs: vec![std::mem::take(only)] }));
                self.insert(Place { run, at }, value, longest_run);
            }
            Self::Long(long) => {
                long.len += 1;
                // A value past the end of a full run starts a new run, so that appending leaves runs full.
                if at >= longest_run {
                    long.runs.insert(run + 1, vec![value]);
                    return;
                }
                let values = &mut long.runs[run];
                insert_tightly(values, at, value);
                if values.len() > longest_run {
                    let second_half = values.split_off(longest_run / 2);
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

    /// Inserts the value at the place that `search` returned, whether or not it found a match there.
    pub fn insert_at(&mut self, searched: Result<Place, Place>, value: T, longest_run: usize) {
        let (Ok(place) | Err(place)) = searched;
        self.insert(place, value, longest_run);
    }

    /// Removes and returns the value that `search` found. Does nothing if it found none.
    pub fn remove_at(&mut self, found: Result<Place, Place>) -> Option<T> {
        found.ok().map(|place| self.remove(place))
    }
}

/// A list that is sorted by the values themselves, and so serves as a set.
impl<T: Copy + Ord> Sorted<T> {
    /// Inserts a value, which must not be in the list yet.
    pub fn add(&mut self, value: T, longest_run: usize) {
        self.insert_at(self.search(|other| other.cmp(&value)), value, longest_run);
    }

    /// Removes the value if it is in the list.
    pub fn discard(&mut self, value: T) {
        self.remove_at(self.search(|other| other.cmp(&value)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    /// Edits a list of values below `values`, first mostly adding and then mostly removing. Every `stride`
    /// steps it walks the whole list. Returns the most runs that the list had.
    fn compare_with_a_tree_set(
        rng: &mut fastrand::Rng,
        longest_run: usize,
        values: u32,
        stride: usize,
    ) -> usize {
        let (mut sorted, mut oracle) = (Sorted::default(), BTreeSet::new());
        let steps = 1000 * stride;
        let mut most_runs = 0;
        for step in 0..steps {
            let value = rng.u32(..values);
            if rng.usize(..steps) < step {
                oracle.remove(&value);
                sorted.discard(value);
            } else if oracle.insert(value) {
                sorted.add(value, longest_run);
            }
            let (Ok(place) | Err(place)) = sorted.search(|other| other.cmp(&value));
            assert_eq!(sorted.before(place), oracle.range(..value).next_back().copied());
            assert_eq!(sorted.last(), oracle.last().copied());
            assert!(sorted.runs().iter().all(|run| run.len() <= longest_run));
            most_runs = most_runs.max(sorted.runs().len());
            if step % stride == 0 {
                assert!(sorted.iter_from(place).eq(oracle.range(value..).copied()));
                assert!(sorted.iter().eq(oracle.iter().copied()) && sorted.len() == oracle.len());
                assert_eq!(sorted.index_of(place), oracle.range(..value).count());
                assert!((0..sorted.len()).map(|index| sorted.get(sorted.place_at(index))).eq(sorted.iter()));
            }
            if step % (100 * stride) == 0 {
                let mut runs = sorted.into_runs();
                runs.iter_mut().for_each(|run| run.retain(|&other| other > value));
                oracle.retain(|&other| other > value);
                sorted = Sorted::from_runs(runs);
            }
        }
        most_runs
    }

    #[test]
    fn random_edits_leave_it_equal_to_a_tree_set() {
        for mut rng in crate::random::rounds(20) {
            assert!(compare_with_a_tree_set(&mut rng, 4, 60, 1) > 3);
        }
    }

    #[test]
    fn random_edits_leave_it_equal_to_a_tree_set_with_runs_of_the_usual_length() {
        for mut rng in crate::random::rounds(3) {
            assert!(compare_with_a_tree_set(&mut rng, USUAL_LONGEST_RUN, 6000, 50) > 3);
        }
    }
}
