//! The order of a board: a B+ tree that counts, best first. This file reads it; `edit` changes it.
//!
//! A `key` here is a sort key: a score as words that rise from best to worst.
//!
//! A member knows its leaf, so its rank is found by climbing, with no comparison at all. Each entry
//! that starts a run of equal scores is marked, and branches count marks as they count entries:
//! a dense rank is a count of marks, and a shared rank is the position of one.

use super::members::Members;
use crate::collections::Arena;
use reco_base::prefetch::prefetch;
use std::cmp::Ordering;

/// Entries of a leaf, and children of a branch.
pub(super) const FANOUT: usize = 64;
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
    pub members: Vec<u32>,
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
    pub(super) leaves: Arena<Leaf>,
    pub(super) branches: Arena<Branch>,
    pub(super) root: u32,
    /// Levels of branches.
    pub(super) height: usize,
    pub(super) runs: u32,
    /// Words in a key, and how many of them are the score.
    pub(super) width: usize,
    pub(super) score_width: usize,
    pub(super) names_fall: bool,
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

/// The first index of the range that is not before.
#[inline]
fn first_not_before(mut range: std::ops::Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = (range.start + range.end) / 2;
        range = if is_before(middle) { middle + 1..range.end } else { range.start..middle };
    }
    range.start
}

impl Tree {
    pub fn new(width: usize, score_width: usize, names_fall: bool) -> Self {
        let mut leaves = Arena::default();
        let root = leaves.add(Leaf::default());
        Self {
            members: Members::default(),
            leaves,
            branches: Arena::default(),
            root,
            height: 0,
            runs: 0,
            width,
            score_width,
            names_fall,
        }
    }

    pub fn total(&self) -> Count {
        Count { entries: self.members.len() as u32, runs: self.runs }
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Place> {
        Some(self.place_of(self.members.find(name)?))
    }

    /// Also starts fetching the keys that moving the member will shift.
    #[inline]
    pub fn find_to_move(&self, name: &[u8]) -> Option<Place> {
        let member = self.members.find(name)?;
        prefetch(&self.leaves[self.members.leaf(member)].keys);
        Some(self.place_of(member))
    }

    #[inline]
    pub(super) fn place_of(&self, member: u32) -> Place {
        let leaf = self.members.leaf(member);
        let Leaf { parent, members, .. } = &self.leaves[leaf];
        prefetch(members);
        if let Some(parent) = *parent {
            self.branches[parent].prefetch_counts();
        }
        Place { leaf, at: index_of(members, member) }
    }

    #[inline]
    pub fn key(&self, Place { leaf, at }: Place) -> &[u64] {
        &self.leaves[leaf].keys[at * self.width..][..self.width]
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

    #[inline]
    pub fn at_position(&self, position: usize) -> Option<Place> {
        if position >= self.members.len() {
            return None;
        }
        let (leaf, at) = self.descend_to(position as u32, |count| count.entries);
        Some(Place { leaf, at })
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
        self.count_before(Place { leaf, at }).entries as usize
    }

    #[inline]
    pub(super) fn prefetch_leaf_for(&self, key: &[u64]) {
        self.leaf_for(|other| other.cmp(key), |_| Ordering::Equal);
    }

    /// Also starts fetching what a change to that leaf will touch.
    #[inline]
    fn leaf_for(&self, by_key: impl Fn(&[u64]) -> Ordering, by_name: impl Fn(&[u8]) -> Ordering) -> u32 {
        let mut node = self.root;
        for _ in 0..self.height {
            let branch @ Branch { children, keys, names, .. } = &self.branches[node];
            prefetch(keys);
            branch.prefetch_counts();
            let is_before = |at: usize| {
                by_key(&keys[at * self.width..][..self.width]).then_with(|| by_name(&names[at])).is_le()
            };
            node = children[first_not_before(1..children.len(), is_before) - 1];
        }
        prefetch(&self.leaves[node].keys);
        prefetch(&self.leaves[node].members);
        node
    }

    /// The gap after the entries that are not greater: by their key, or if that is equal by name.
    /// It can be at the end of a leaf.
    #[inline]
    pub fn seek(&self, by_key: impl Fn(&[u64]) -> Ordering, by_name: impl Fn(&[u8]) -> Ordering) -> Place {
        let node = self.leaf_for(&by_key, &by_name);
        let key_order = |keys: &[u64], at: usize| by_key(&keys[at * self.width..][..self.width]);
        let Leaf { keys, members, .. } = &self.leaves[node];
        let is_before = |at| {
            key_order(keys, at).then_with(|| by_name(self.members.name(members[at] & !STARTS_RUN))).is_le()
        };
        Place { leaf: node, at: first_not_before(0..members.len(), is_before) }
    }

    pub fn bytes(&self) -> usize {
        let leaf_len = if self.height == 0 { self.leaves[self.root].members.capacity() } else { FANOUT };
        let leaves = self.leaves.bytes() + self.leaves.len() * leaf_len * (4 + 8 * self.width);
        self.members.bytes()
            + leaves
            + self.branches.bytes()
            + self.branches.len() * FANOUT * (44 + 8 * self.width)
    }

    pub fn allocations(&self) -> usize {
        3 * self.leaves.len() + self.members.allocations()
    }
}
