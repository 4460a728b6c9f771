//! A board's entries in order, best first: flat while they are few, and in a tree when they are more.

use super::flat::{Flat, LONGEST_FLAT_NAME, MOST_FLAT_MEMBERS};
use super::shape::Shape;
use super::tree::{Place, Tree};
use crate::collections::first_not_before;
use crate::host::free_large;
use crate::list::End;
use reco_base::mover::Mover;
use std::cmp::Ordering;
use std::ops::Range;

/// Handing a smaller tree to another thread would cost more than freeing it.
const MOST_MEMBERS_FREED_IN_PLACE: usize = 100_000;

#[derive(Clone)]
pub enum SortedMembers {
    /// A place in it has leaf 0.
    Flat(Flat),
    Tree(Box<Tree>),
}

/// A name and its sort key.
pub type Listed<'a> = (&'a [u8], &'a [u64]);

impl SortedMembers {
    pub fn new(shape: Shape) -> Self {
        Self::Flat(Flat::new(shape))
    }

    /// The entries are in order, with distinct names.
    pub fn of_sorted(shape: Shape, entries: &[Listed]) -> Self {
        if entries.len() > MOST_FLAT_MEMBERS || entries.iter().any(|(name, _)| name.len() > LONGEST_FLAT_NAME)
        {
            return Self::Tree(Box::new(Tree::of_sorted(shape, entries)));
        }
        let mut flat = Flat::new(shape);
        for (name, key) in entries {
            flat.insert(name, key);
        }
        Self::Flat(flat)
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        match self {
            Self::Flat(flat) => flat.shape,
            Self::Tree(tree) => tree.shape,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Flat(flat) => flat.len(),
            Self::Tree(tree) => tree.members.len(),
        }
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Place> {
        match self {
            Self::Flat(flat) => flat.find(name).map(|at| Place { leaf: 0, at }),
            Self::Tree(tree) => tree.find(name),
        }
    }

    /// The same, for a member that is about to get another key.
    #[inline]
    pub fn find_to_move(&mut self, name: &[u8], likely_key: Option<&[u64]>) -> Option<Place> {
        match self {
            Self::Flat(_) => self.find(name),
            Self::Tree(tree) => tree.find_to_move(name, likely_key),
        }
    }

    /// For a key that `find_to_move` could not be told.
    #[inline]
    pub fn prefetch_place_for(&mut self, key: &[u64]) {
        if let Self::Tree(tree) = self {
            tree.prefetch_leaf_for(key);
        }
    }

    pub fn contains(&self, name: &[u8]) -> bool {
        match self {
            Self::Flat(flat) => flat.find(name).is_some(),
            Self::Tree(tree) => tree.members.find(name).is_some(),
        }
    }

    #[inline]
    pub fn key(&self, place: Place) -> &[u64] {
        match self {
            Self::Flat(flat) => flat.key(place.at),
            Self::Tree(tree) => tree.key(place),
        }
    }

    #[inline]
    pub fn position(&self, place: Place) -> usize {
        match self {
            Self::Flat(_) => place.at,
            Self::Tree(tree) => tree.entries_before(place),
        }
    }

    /// The position is below the length.
    #[inline]
    fn place(&self, position: usize) -> Place {
        match self {
            Self::Flat(_) => Place { leaf: 0, at: position },
            Self::Tree(tree) => tree.at_position(position),
        }
    }

    /// Visits the entries from one end, after the first `skip`, while `visit` gives true.
    #[inline]
    pub fn each<'a>(&'a self, from: End, skip: usize, mut visit: impl FnMut(&'a [u8], &'a [u64]) -> bool) {
        let len = self.len();
        let from_top = |position| if from == End::Top { position } else { len - 1 - position };
        match self {
            Self::Flat(flat) => {
                for at in (skip..len).map(from_top) {
                    if !visit(flat.name(at), flat.key(at)) {
                        break;
                    }
                }
            }
            Self::Tree(tree) if skip < len => tree.each(tree.at_position(from_top(skip)), from, visit),
            Self::Tree(_) => {}
        }
    }

    /// Visits the first `count` entries.
    #[inline]
    pub fn head<'a>(&'a self, count: usize, mut visit: impl FnMut(&'a [u8], &'a [u64])) {
        match self {
            Self::Flat(flat) => (0..count.min(flat.len())).for_each(|at| visit(flat.name(at), flat.key(at))),
            Self::Tree(tree) => tree.head(count, visit),
        }
    }

    /// How many entries at the top have a key of which `is_before` holds.
    pub fn count_while(&self, is_before: impl Fn(&[u64]) -> bool) -> usize {
        let by_key = |key: &[u64]| if is_before(key) { Ordering::Less } else { Ordering::Greater };
        match self {
            Self::Flat(flat) => first_not_before(0..flat.len(), |at| is_before(flat.key(at))),
            Self::Tree(tree) => tree.entries_before(tree.seek(by_key, |_| Ordering::Equal)),
        }
    }

    /// The runs of equal scores that start at this position or before it.
    pub fn runs_through(&self, position: usize) -> usize {
        let Place { leaf, at } = self.place(position);
        match self {
            Self::Flat(flat) => flat.run_starts().take_while(|&start| start <= at).count(),
            Self::Tree(tree) => tree.count_before(Place { leaf, at: at + 1 }).runs as usize,
        }
    }

    /// For the run after the last, the length.
    pub fn start_of_run(&self, run: usize) -> usize {
        match self {
            Self::Flat(flat) => flat.run_starts().nth(run).unwrap_or(flat.len()),
            Self::Tree(tree) => tree.start_of_run(run as u32),
        }
    }

    /// Gives a member its key. `place` is where it is now, if it is on the board.
    #[inline]
    pub fn put(&mut self, name: &[u8], place: Option<Place>, key: &[u64]) {
        match (&mut *self, place) {
            (Self::Tree(tree), _) => tree.put(name, place, key),
            (Self::Flat(flat), Some(place)) => {
                flat.remove(place.at);
                flat.insert(name, key);
            }
            (Self::Flat(flat), None) if flat.has_room_for(name) => flat.insert(name, key),
            (Self::Flat(_), None) => {
                let mut tree = Tree::of_sorted(self.shape(), &self.listed(0..self.len()));
                tree.put(name, None, key);
                *self = Self::Tree(Box::new(tree));
            }
        }
    }

    pub fn remove(&mut self, place: Place) {
        match self {
            Self::Flat(flat) => flat.remove(place.at),
            Self::Tree(tree) => {
                tree.remove(place);
                if tree.is_worth_rebuilding() {
                    self.rebuild_without(0..0);
                }
            }
        }
    }

    /// Costs no more than the fewer of those that go and those that stay.
    pub fn remove_positions(&mut self, positions: Range<usize>) {
        if 2 * positions.len() > self.len() {
            return self.rebuild_without(positions);
        }
        for _ in 0..positions.len() {
            self.remove(self.place(positions.start));
        }
    }

    fn rebuild_without(&mut self, positions: Range<usize>) {
        let kept = [self.listed(0..positions.start), self.listed(positions.end..self.len())].concat();
        let old = std::mem::replace(self, Self::of_sorted(self.shape(), &kept));
        if old.len() > MOST_MEMBERS_FREED_IN_PLACE {
            free_large(Box::new(old));
        }
    }

    fn listed(&self, positions: Range<usize>) -> Vec<Listed<'_>> {
        let mut entries = Vec::with_capacity(positions.len());
        if !positions.is_empty() {
            self.each(End::Top, positions.start, |name, key| {
                entries.push((name, key));
                entries.len() < positions.len()
            });
        }
        entries
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        match self {
            Self::Flat(flat) => {
                flat.defragment(mover);
                false
            }
            Self::Tree(tree) => {
                if step == 0 {
                    mover.boxed(tree);
                }
                tree.defragment(step, mover)
            }
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Flat(flat) => flat.bytes(),
            Self::Tree(tree) => size_of::<Tree>() + tree.bytes(),
        }
    }

    pub fn allocations(&self) -> usize {
        match self {
            Self::Flat(_) => 3,
            Self::Tree(tree) => tree.allocations(),
        }
    }
}
