//! Keeps a board's entries in order, in whichever of two forms suits their number, and switches between the forms.

use super::flat::{Flat, LONGEST_FLAT_NAME, MOST_FLAT_MEMBERS};
use super::shape::Shape;
use super::tree::{Place, Prefetch, Tree};
use crate::collections::first_not_before;
use crate::host::free_large;
use crate::list::End;
use reco_base::mover::Mover;
use std::cmp::Ordering;
use std::ops::Range;

/// The size above which a discarded tree is handed to the host to be freed on another thread. For a smaller tree,
/// handing it over would cost more than freeing it.
const MOST_MEMBERS_FREED_IN_PLACE: usize = 100_000;

/// A board's members with their sort keys, best first. Both forms give the same answers, so callers need not know which
/// one a board has.
#[derive(Clone)]
pub enum SortedMembers {
    /// The form for a few members with short names. A [`Place`] in it has the leaf 0, and the entry's position as its
    /// index.
    Flat(Flat),
    /// The form for a board of any size.
    Tree(Box<Tree>),
}

/// One entry of a board, borrowed: a member's name and its sort key.
pub type Listed<'a> = (&'a [u8], &'a [u64]);

impl SortedMembers {
    pub fn new(shape: Shape) -> Self {
        Self::Flat(Flat::new(shape))
    }

    /// Builds the form that suits these entries. They must be sorted best first, and no name may repeat.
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

    /// Finds a member as [`Self::find`] does, when the member is about to get a new sort key. It also starts loading
    /// the memory that the move will touch. `likely_key` is the new key if that is known already, and is only a hint.
    #[inline]
    pub fn find_to_move(&mut self, name: &[u8], likely_key: Option<&[u64]>) -> Option<Place> {
        match self {
            Self::Flat(_) => self.find(name),
            Self::Tree(tree) => tree.find_to_move(name, likely_key),
        }
    }

    /// Starts loading the memory into which an entry with this sort key will go. It serves an increment, whose new key
    /// is not yet known when [`Self::find_to_move`] is called.
    #[inline]
    pub fn prefetch_place_for(&mut self, key: &[u64]) {
        if let Self::Tree(tree) = self {
            tree.prefetch_leaf_for(key);
        }
    }

    /// Starts loading one stage of what a look-up of this member's sort key will read.
    #[inline]
    pub fn prefetch_member(&self, name: &[u8], stage: Prefetch) {
        if let Self::Tree(tree) = self {
            tree.prefetch_member(name, stage);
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

    /// Returns the position of the entry at `place`, counted from 0 at the best.
    #[inline]
    pub fn position(&self, place: Place) -> usize {
        match self {
            Self::Flat(_) => place.at,
            Self::Tree(tree) => tree.entries_before(place),
        }
    }

    /// Returns the place of the entry at this position, which must be less than the number of entries.
    #[inline]
    fn place(&self, position: usize) -> Place {
        match self {
            Self::Flat(_) => Place { leaf: 0, at: position },
            Self::Tree(tree) => tree.at_position(position),
        }
    }

    /// Calls `visit` with each entry's name and sort key until it returns false. The walk starts at the end `from`, and
    /// leaves out the first `skip` entries.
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

    /// Calls `visit` with the name and the sort key of each of the best `count` entries, best first.
    #[inline]
    pub fn head<'a>(&'a self, count: usize, mut visit: impl FnMut(&'a [u8], &'a [u64])) {
        match self {
            Self::Flat(flat) => (0..count.min(flat.len())).for_each(|at| visit(flat.name(at), flat.key(at))),
            Self::Tree(tree) => tree.head(count, visit),
        }
    }

    /// Counts the entries whose sort keys pass `is_before`, by binary search. All the entries that pass must come
    /// before all that do not.
    pub fn count_while(&self, is_before: impl Fn(&[u64]) -> bool) -> usize {
        let by_key = |key: &[u64]| if is_before(key) { Ordering::Less } else { Ordering::Greater };
        match self {
            Self::Flat(flat) => first_not_before(0..flat.len(), |at| is_before(flat.key(at))),
            Self::Tree(tree) => tree.entries_before(tree.seek(by_key, |_| Ordering::Equal)),
        }
    }

    /// Counts the entries that do not come after one with this sort key and name, whether or not there is such an
    /// entry.
    pub fn count_through(&self, key: &[u64], name: &[u8]) -> usize {
        let by_name = |other: &[u8]| self.shape().order_of_names(other, name).then(Ordering::Less);
        match self {
            Self::Flat(flat) => first_not_before(0..flat.len(), |at| {
                flat.key(at).cmp(key).then_with(|| by_name(flat.name(at))).is_lt()
            }),
            Self::Tree(tree) => tree.entries_before(tree.seek(|other| other.cmp(key), by_name)),
        }
    }

    /// Counts the runs of equal scores from the top of the board down to this position, including the run that the
    /// position is in.
    pub fn runs_through(&self, position: usize) -> usize {
        let Place { leaf, at } = self.place(position);
        match self {
            Self::Flat(flat) => flat.run_starts().take_while(|&start| start <= at).count(),
            Self::Tree(tree) => tree.count_before(Place { leaf, at: at + 1 }).runs as usize,
        }
    }

    /// Returns the position at which a run of equal scores starts. Runs are numbered from 0 at the top. If there is no
    /// such run, it returns the number of entries.
    pub fn start_of_run(&self, run: usize) -> usize {
        match self {
            Self::Flat(flat) => flat.run_starts().nth(run).unwrap_or(flat.len()),
            Self::Tree(tree) => tree.start_of_run(run as u32),
        }
    }

    /// Adds a member with this sort key, or moves the member to match the key. `place` is the member's present place,
    /// or `None` if the member is new. A flat board that has no room for a new member becomes a tree.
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

    /// Removes the entries at these positions. If more than half of the board goes, it is rebuilt from the rest, so the
    /// cost depends on the number removed or the number kept, whichever is smaller.
    pub fn remove_positions(&mut self, positions: Range<usize>) {
        if 2 * positions.len() > self.len() {
            return self.rebuild_without(positions);
        }
        for _ in 0..positions.len() {
            self.remove(self.place(positions.start));
        }
    }

    /// Builds the board anew from all its entries except those at `positions`, in the form that suits what is left.
    fn rebuild_without(&mut self, positions: Range<usize>) {
        let kept = [self.listed(0..positions.start), self.listed(positions.end..self.len())].concat();
        let old = std::mem::replace(self, Self::of_sorted(self.shape(), &kept));
        if old.len() > MOST_MEMBERS_FREED_IN_PLACE {
            free_large(Box::new(old));
        }
    }

    /// Returns the entries at these positions, best first.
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
