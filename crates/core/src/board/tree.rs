//! The order of a large board: a B+ tree that counts, best first. This file reads it; `edit` changes it.
//!
//! A `key` here is a sort key: a score as words that rise from best to worst.
//!
//! A member knows its leaf, so its rank is found by climbing, with no comparison at all. Each entry
//! that starts a run of equal scores is marked, and branches count marks as they count entries:
//! a dense rank is a count of marks, and a shared rank is the position of one.

use super::flat::MOST_FLAT_MEMBERS;
use super::members::Members;
use super::shape::Shape;
use crate::collections::{Arena, first_not_before};
use crate::list::End;
use reco_base::mover::Mover;
use reco_base::prefetch::{prefetch, prefetch_address};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// Entries of a leaf, and children of a branch.
pub(super) const FANOUT: usize = 64;
/// A leaf has room for a multiple of this many keys, which are sizes that allocators have.
pub(super) const LEAF_GROWTH: usize = 8;
/// In a leaf's member number: the entry before has another score.
pub(super) const STARTS_RUN: u32 = 1 << 31;
pub const MOST_MEMBERS: usize = STARTS_RUN as usize;

/// Entries, and the runs that they start.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub entries: u32,
    pub runs: u32,
}

impl std::iter::Sum for Count {
    #[inline]
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, count| Self {
            entries: sum.entries + count.entries,
            runs: sum.runs + count.runs,
        })
    }
}

#[inline]
pub(super) fn count_of(members: &[u32]) -> Count {
    Count { entries: members.len() as u32, runs: members.iter().map(|member| member >> 31).sum() }
}

/// Never empty, unless it is the root.
#[derive(Clone, Default)]
pub(super) struct Leaf {
    pub parent: Option<u32>,
    pub previous: Option<u32>,
    pub next: Option<u32>,
    pub keys: Vec<u64>,
    /// In the leaf itself, which spares a rank one cache miss.
    pub members: SmallVec<[u32; FANOUT]>,
}

#[derive(Clone)]
pub(super) struct Branch {
    pub parent: Option<u32>,
    pub children: Vec<u32>,
    pub counts: Vec<Count>,
    /// With `names`, a lower bound for each child. That of the first child means nothing.
    pub keys: Vec<u64>,
    pub names: Vec<Box<[u8]>>,
}

impl Branch {
    #[inline]
    fn prefetch_counts(&self) {
        prefetch(&self.children);
        prefetch(&self.counts);
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub(super) leaf: u32,
    pub(super) at: usize,
}

/// Entries are in rising order of their keys, and then in the order of their names.
#[derive(Clone)]
pub struct Tree {
    pub(super) members: Members,
    pub(super) leaves: Arena<Box<Leaf>>,
    pub(super) branches: Arena<Branch>,
    pub(super) root: u32,
    /// Levels of branches.
    pub(super) height: usize,
    pub(super) runs: u32,
    pub(super) shape: Shape,
    /// That it has ever had.
    pub(super) peak_members: usize,
    /// Where the last key that was fetched ahead for belongs. It may be out of date, or no leaf any longer.
    pub(super) likely_leaf: u32,
}

/// `iter().position`, in blocks that the compiler turns into vector instructions.
#[inline]
pub(super) fn index_of(numbers: &[u32], wanted: u32) -> usize {
    const BLOCK: usize = 16;
    let is_it = |number: &u32| number & !STARTS_RUN == wanted;
    let lacks_it = |block: &&[u32; BLOCK]| !block.iter().fold(false, |any, number| any | is_it(number));
    let (blocks, _) = numbers.as_chunks::<BLOCK>();
    let start = BLOCK * blocks.iter().take_while(lacks_it).count();
    start + numbers[start..].iter().position(is_it).expect("a node is listed by its parent")
}

impl Tree {
    pub fn new(shape: Shape) -> Self {
        let mut leaves = Arena::default();
        let root = leaves.add(Box::default());
        Self {
            members: Members::default(),
            leaves,
            branches: Arena::default(),
            root,
            height: 0,
            runs: 0,
            shape,
            peak_members: 0,
            likely_leaf: root,
        }
    }

    /// Names and leaves shrink with the board, but branches and the places of lost leaves stay. They are worth
    /// the pause of a rebuild once they outweigh the rest, or when the board could be flat again.
    pub fn is_worth_rebuilding(&self) -> bool {
        let len = self.members.len();
        len < self.peak_members / 32 || (len <= MOST_FLAT_MEMBERS / 2 && len <= self.peak_members / 2)
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Place> {
        Some(self.place_of(self.members.find(name)?))
    }

    /// Also starts fetching the keys that moving the member will shift, and the leaf for the key that it is likely
    /// to get. The cache misses of the two searches then overlap.
    #[inline]
    pub fn find_to_move(&mut self, name: &[u8], likely_key: Option<&[u64]>) -> Option<Place> {
        if let Some(key) = likely_key {
            self.members.prefetch_search(name);
            self.prefetch_leaf_for(key);
        }
        let member = self.members.find(name)?;
        prefetch(&self.prefetched_leaf(self.members.leaf(member)).keys);
        Some(self.place_of(member))
    }

    /// Starts fetching all of it, before the first of its fields is waited for.
    #[inline]
    fn prefetched_leaf(&self, number: u32) -> &Leaf {
        let leaf: &Leaf = &self.leaves[number];
        prefetch(std::slice::from_ref(leaf));
        leaf
    }

    #[inline]
    pub(super) fn place_of(&self, member: u32) -> Place {
        let leaf = self.members.leaf(member);
        let Leaf { parent, members, .. } = self.prefetched_leaf(leaf);
        if let Some(parent) = *parent {
            self.branches[parent].prefetch_counts();
        }
        Place { leaf, at: index_of(members, member) }
    }

    #[inline]
    pub fn key(&self, Place { leaf, at }: Place) -> &[u64] {
        self.shape.key_at(&self.leaves[leaf].keys, at)
    }

    #[inline]
    pub fn name(&self, Place { leaf, at }: Place) -> &[u8] {
        self.members.name(self.leaves[leaf].members[at] & !STARTS_RUN)
    }

    #[inline]
    pub fn before(&self, Place { leaf, at }: Place) -> Option<Place> {
        if at > 0 {
            return Some(Place { leaf, at: at - 1 });
        }
        self.leaves[leaf].previous.map(|leaf| Place { leaf, at: self.leaves[leaf].members.len() - 1 })
    }

    #[inline]
    pub fn after(&self, Place { leaf, at }: Place) -> Option<Place> {
        if at + 1 < self.leaves[leaf].members.len() {
            return Some(Place { leaf, at: at + 1 });
        }
        self.leaves[leaf].next.map(|leaf| Place { leaf, at: 0 })
    }

    /// Visits the first `count` entries, at less cost than `each`. It is for a visitor that reads the names later,
    /// since each is only on its way from memory.
    #[inline]
    pub fn head<'a>(&'a self, count: usize, mut visit: impl FnMut(&'a [u8], &'a [u64])) {
        let mut next = Some(self.first_leaf());
        let mut left = count;
        while left > 0
            && let Some(leaf) = next
        {
            let leaf = &self.leaves[leaf];
            for (at, &member) in leaf.members.iter().take(left).enumerate() {
                let name = self.members.name(member & !STARTS_RUN);
                prefetch_address(name.as_ptr());
                visit(name, self.shape.key_at(&leaf.keys, at));
            }
            left = left.saturating_sub(leaf.members.len());
            next = leaf.next;
        }
    }

    #[inline]
    fn first_leaf(&self) -> u32 {
        (0..self.height).fold(self.root, |node, _| self.branches[node].children[0])
    }

    /// Visits the entries from a place on, away from this end, while `visit` gives true.
    #[inline]
    pub fn each<'a>(&'a self, start: Place, from: End, mut visit: impl FnMut(&'a [u8], &'a [u64]) -> bool) {
        // Names lie anywhere, so each is fetched some entries ahead.
        const AHEAD: usize = 10;
        let mut next = Some(start);
        while let Some(Place { leaf, at: first }) = next {
            let Leaf { keys, members, .. } = &*self.leaves[leaf];
            let members = &members[..];
            let left = if from == End::Top { members.len() - first } else { first + 1 };
            let index = |step: usize| if from == End::Top { first + step } else { first - step };
            let member = |step: usize| members[index(step)] & !STARTS_RUN;
            for step in 0..left.min(AHEAD) {
                self.members.prefetch(member(step));
            }
            for step in 0..left {
                if !visit(self.members.name(member(step)), self.shape.key_at(keys, index(step))) {
                    return;
                }
                if step + AHEAD < left {
                    self.members.prefetch(member(step + AHEAD));
                }
            }
            let last = Place { leaf, at: index(left - 1) };
            next = if from == End::Top { self.after(last) } else { self.before(last) };
        }
    }

    /// The entries of [`Self::count_before`], which cost less alone.
    #[inline]
    pub fn entries_before(&self, Place { leaf, at }: Place) -> usize {
        at + self.count_before(Place { leaf, at: 0 }).entries as usize
    }

    /// What comes before a place.
    #[inline]
    pub fn count_before(&self, Place { leaf, at }: Place) -> Count {
        let mut count = count_of(&self.leaves[leaf].members[..at]);
        let (mut child, mut parent) = (leaf, self.leaves[leaf].parent);
        while let Some(number) = parent {
            let branch = &self.branches[number];
            let earlier_siblings = &branch.counts[..index_of(&branch.children, child)];
            count = earlier_siblings.iter().copied().chain([count]).sum();
            (child, parent) = (number, branch.parent);
        }
        count
    }

    /// The leaf with the `nth` of what `measure` counts, and how many of those precede it there.
    #[inline]
    fn descend_to(&self, mut nth: u32, measure: impl Fn(&Count) -> u32) -> (u32, usize) {
        let mut node = self.root;
        for _ in 0..self.height {
            let branch = &self.branches[node];
            let mut at = 0;
            while nth >= measure(&branch.counts[at]) {
                nth -= measure(&branch.counts[at]);
                at += 1;
            }
            node = branch.children[at];
        }
        (node, nth as usize)
    }

    /// The position is below the length.
    #[inline]
    pub fn at_position(&self, position: usize) -> Place {
        let (leaf, at) = self.descend_to(position as u32, |count| count.entries);
        Place { leaf, at }
    }

    /// The position at which a run starts; for the run after the last, the length.
    pub fn start_of_run(&self, run: u32) -> usize {
        if run >= self.runs {
            return self.members.len();
        }
        let (leaf, nth) = self.descend_to(run, |count| count.runs);
        let members = &self.leaves[leaf].members;
        let mut starts = (0..members.len()).filter(|&at| members[at] & STARTS_RUN != 0);
        let at = starts.nth(nth).expect("a branch counts the runs of its leaves");
        self.entries_before(Place { leaf, at })
    }

    #[inline]
    pub fn prefetch_leaf_for(&mut self, key: &[u64]) {
        self.likely_leaf = self.leaf_for(|other| other[0].cmp(&key[0]), |_| Ordering::Equal);
    }

    /// Also starts fetching what a change to that leaf will touch.
    #[inline]
    fn leaf_for(&self, by_key: impl Fn(&[u64]) -> Ordering, by_name: impl Fn(&[u8]) -> Ordering) -> u32 {
        let mut node = self.root;
        for _ in 0..self.height {
            let branch @ Branch { children, keys, names, .. } = &self.branches[node];
            prefetch(keys);
            branch.prefetch_counts();
            let is_before =
                |at: usize| by_key(self.shape.key_at(keys, at)).then_with(|| by_name(&names[at])).is_le();
            node = children[first_not_before(1..children.len(), is_before) - 1];
        }
        prefetch(&self.prefetched_leaf(node).keys);
        node
    }

    /// The gap after the entries that are not greater: by their key, or if that is equal by name.
    /// It can be at the end of a leaf.
    #[inline]
    pub fn seek(&self, by_key: impl Fn(&[u64]) -> Ordering, by_name: impl Fn(&[u8]) -> Ordering) -> Place {
        let node = self.leaf_for(&by_key, &by_name);
        let key_order = |keys: &[u64], at: usize| by_key(self.shape.key_at(keys, at));
        let Leaf { keys, members, .. } = &*self.leaves[node];
        let is_before = |at| {
            key_order(keys, at).then_with(|| by_name(self.members.name(members[at] & !STARTS_RUN))).is_le()
        };
        Place { leaf: node, at: first_not_before(0..members.len(), is_before) }
    }

    /// The gap for a key whose first word lies strictly between two in the likely leaf. That spares a descent.
    #[inline]
    pub(super) fn seek_in_likely_leaf(&self, key: &[u64]) -> Option<Place> {
        let Leaf { keys, members, .. } = &**self.leaves.get(self.likely_leaf)?;
        let first_word = |at: usize| keys[at * self.shape.width()];
        let at = first_not_before(0..members.len(), |at| first_word(at) < key[0]);
        let is_between = (1..members.len()).contains(&at) && first_word(at) != key[0];
        if is_between { Some(Place { leaf: self.likely_leaf, at }) } else { None }
    }

    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        let members_have_more_steps = self.members.defragment(step, mover);
        if let Some(leaf) = self.leaves.defragment(step, mover) {
            mover.boxed(leaf);
            mover.vec(&mut leaf.keys);
        }
        if let Some(branch) = self.branches.defragment(step, mover) {
            mover.vec(&mut branch.children);
            mover.vec(&mut branch.counts);
            mover.vec(&mut branch.keys);
            mover.vec(&mut branch.names);
            for name in &mut branch.names {
                mover.slice(name);
            }
        }
        members_have_more_steps || step < self.leaves.span().max(self.branches.span())
    }

    pub fn bytes(&self) -> usize {
        let key_bytes = 8 * self.shape.width();
        let room_in_leaves = self.members.len() + self.leaves.len() * LEAF_GROWTH / 2;
        let room_in_branches = (self.branches.len() * FANOUT).min(2 * self.leaves.span() as usize);
        let nodes = self.leaves.bytes() + self.leaves.len() * size_of::<Leaf>() + self.branches.bytes();
        self.members.bytes() + nodes + room_in_leaves * key_bytes + room_in_branches * (44 + key_bytes)
    }

    pub fn allocations(&self) -> usize {
        2 * self.leaves.len() + self.members.allocations()
    }
}
