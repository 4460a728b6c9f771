//! Keeps the entries of a large board in a B+ tree, best first. This file has the types and the reads, and `edit` has
//! the changes.
//!
//! Each branch counts the entries under each of its children, and each member knows which leaf it is in. So a member's
//! position is found by climbing from its leaf and adding up the counts to the left, without comparing any keys.
//!
//! An entry that starts a run of equal scores has a *mark*, and branches count the marks as they count the entries. A
//! dense rank is then a count of marks, and a shared rank is the position of a mark, however many members are tied.
//!
//! A `key` in this file is always a sort key.

use super::flat::MOST_FLAT_MEMBERS;
use super::members::Members;
use super::shape::Shape;
use crate::collections::{Arena, first_not_before};
use crate::list::End;
use reco_base::mover::Mover;
use reco_base::prefetch::{prefetch, prefetch_address};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// The most entries in a leaf, and the number of children at which a branch splits.
pub(super) const FANOUT: usize = 64;
/// The step, in keys, by which a leaf's room for sort keys grows and shrinks. Its multiples are sizes that allocators
/// serve with little waste.
pub(super) const LEAF_GROWTH: usize = 8;
/// The bit that marks an entry as the first of a run of equal scores. It is stored in the member's number in a leaf,
/// and must be masked off before that number is used.
pub(super) const STARTS_RUN: u32 = 1 << 31;
/// The most members that a board holds. The top bit of a member's number is taken by the mark for runs.
pub const MOST_MEMBERS: usize = STARTS_RUN as usize;

/// The size of a part of the tree: how many entries it has, and how many of them start a run of equal scores.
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

/// Counts the entries and the starts of runs in a slice of a leaf's `members`.
#[inline]
pub(super) fn count_of(members: &[u32]) -> Count {
    Count { entries: members.len() as u32, runs: members.iter().map(|member| member >> 31).sum() }
}

/// A node at the bottom of the tree, which holds up to [`FANOUT`] entries in order. A leaf is never empty, unless it is
/// the root.
#[derive(Clone, Default)]
pub(super) struct Leaf {
    /// The number of the branch above. It is `None` if the leaf is the root.
    pub parent: Option<u32>,
    /// The number of the neighbouring leaf towards the top of the board.
    pub previous: Option<u32>,
    /// The number of the neighbouring leaf towards the bottom of the board.
    pub next: Option<u32>,
    /// The entries' sort keys, end to end.
    pub keys: Vec<u64>,
    /// For each entry, its member's number, with [`STARTS_RUN`] set if the entry starts a run. The numbers are stored
    /// inside the leaf, which spares one cache miss when a rank is looked up.
    pub members: SmallVec<[u32; FANOUT]>,
}

/// A node above the leaves. Its vectors hold one item for each of its children, in order.
#[derive(Clone)]
pub(super) struct Branch {
    pub parent: Option<u32>,
    /// The children's numbers. They are leaves in the lowest level of branches, and branches in the other levels.
    pub children: Vec<u32>,
    /// For each child, the entries and runs under it.
    pub counts: Vec<Count>,
    /// The sort keys of the children's lower bounds, end to end. A child's lower bound is a key and a name, before
    /// which none of its entries sorts. The first child's bound is never consulted, and may be anything.
    pub keys: Vec<u64>,
    /// The member's name in each child's lower bound. It decides between entries whose sort keys are equal.
    pub names: Vec<Box<[u8]>>,
}

impl Branch {
    #[inline]
    fn prefetch_counts(&self) {
        prefetch(&self.children);
        prefetch(&self.counts);
    }
}

/// The location of an entry, or of a gap into which one could go: the number of a leaf, and an index within that leaf.
/// Any change to the board makes it invalid.
#[derive(Clone, Copy)]
pub struct Place {
    pub(super) leaf: u32,
    pub(super) at: usize,
}

/// One of the stages in which a member is looked up. Each reads memory whose address the one before has fetched.
#[derive(Clone, Copy)]
pub enum Prefetch {
    Bucket,
    Name,
    Leaf,
    Keys,
}

impl Prefetch {
    pub const ALL: [Self; 4] = [Self::Bucket, Self::Name, Self::Leaf, Self::Keys];
}

/// The entries of a large board, as a B+ tree that counts them. They are in rising order of their sort keys, which is
/// best first. Entries with equal keys are ordered by name.
#[derive(Clone)]
pub struct Tree {
    pub(super) members: Members,
    pub(super) leaves: Arena<Box<Leaf>>,
    pub(super) branches: Arena<Branch>,
    /// The number of the top node, which is a leaf if `height` is 0 and otherwise a branch.
    pub(super) root: u32,
    /// The number of levels of branches above the leaves.
    pub(super) height: usize,
    /// The number of runs of equal scores in the whole tree.
    pub(super) runs: u32,
    pub(super) shape: Shape,
    /// The largest number of members that the tree has had since it was built.
    pub(super) peak_members: usize,
    /// A hint at where the next insertion will go: the leaf that [`Self::prefetch_leaf_for`] found last. It may be out
    /// of date, and may even be the number of a leaf that has been removed.
    pub(super) likely_leaf: u32,
}

/// Returns the index of `wanted` among a branch's children or a leaf's members, ignoring the marks for runs. The number
/// must be there. The search goes in blocks, which the compiler turns into vector instructions.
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

    /// Returns true if the tree has shrunk so far that building it anew is worth the pause.
    ///
    /// The memory of names and leaves is given back as members go, but thin branches and the slots of removed leaves
    /// stay. A rebuild pays once that waste outweighs the rest, or once the board could be flat again with room to
    /// spare.
    pub fn is_worth_rebuilding(&self) -> bool {
        let len = self.members.len();
        len < self.peak_members / 32 || (len <= MOST_FLAT_MEMBERS / 2 && len <= self.peak_members / 2)
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<Place> {
        Some(self.place_of(self.members.find(name)?))
    }

    /// Finds the place of a member that is about to get a new sort key. It also starts loading the keys that the move
    /// will shift, and the leaf in which `likely_key` belongs. The waits for the old place and the new one then
    /// overlap.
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

    /// Starts loading one stage of what a look-up of this member's sort key will read.
    #[inline]
    pub fn prefetch_member(&self, name: &[u8], stage: Prefetch) {
        match stage {
            Prefetch::Bucket => self.members.prefetch_search(name),
            Prefetch::Name => self.members.prefetch_likely(name),
            Prefetch::Leaf => {
                if let Some(member) = self.members.find_likely(name) {
                    self.prefetched_leaf(self.members.leaf(member));
                }
            }
            Prefetch::Keys => {
                if let Some(member) = self.members.find_likely(name) {
                    prefetch(self.key(self.place_of(member)));
                }
            }
        }
    }

    /// Returns a leaf, and starts loading all of the leaf into the processor's cache, so that reading its fields costs
    /// one wait for memory and not several in a row.
    #[inline]
    fn prefetched_leaf(&self, number: u32) -> &Leaf {
        let leaf: &Leaf = &self.leaves[number];
        prefetch(std::slice::from_ref(leaf));
        leaf
    }

    /// Returns the place of the entry of the member with this number.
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

    /// Calls `visit` with the name and the sort key of each of the best `count` entries, at less cost than
    /// [`Self::each`]. It suits a visitor that only collects the names and reads them later, because a name has only
    /// just begun to load into the cache when it is visited.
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

    /// Calls `visit` with each entry's name and sort key until it returns false. The walk begins at `start`, and goes
    /// down the board if `from` is the top, or up the board if `from` is the bottom.
    #[inline]
    pub fn each<'a>(&'a self, start: Place, from: End, mut visit: impl FnMut(&'a [u8], &'a [u64]) -> bool) {
        // Names are scattered in memory, so each is prefetched this many entries before it is visited.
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

    /// Counts the entries before a place, which gives the place's position. It is cheaper than [`Self::count_before`],
    /// because it need not count the marks in the leaf.
    #[inline]
    pub fn entries_before(&self, Place { leaf, at }: Place) -> usize {
        at + self.count_before(Place { leaf, at: 0 }).entries as usize
    }

    /// Counts the entries before a place, and the runs that those entries start.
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

    /// Finds the leaf that holds the `nth` entry of the tree, or the start of its `nth` run, counting from 0. `measure`
    /// chooses between entries and runs. Returns the leaf's number, and how many entries or starts of runs come before
    /// the wanted one in that leaf.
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

    /// Returns the place of the entry at this position, which must be less than the number of entries.
    #[inline]
    pub fn at_position(&self, position: usize) -> Place {
        let (leaf, at) = self.descend_to(position as u32, |count| count.entries);
        Place { leaf, at }
    }

    /// Returns the position at which a run of equal scores starts. Runs are numbered from 0 at the top. If there is no
    /// such run, it returns the number of entries.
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

    /// Starts loading the leaf in which this sort key probably belongs, going by the key's first word alone. The leaf
    /// is remembered for [`Self::seek_in_likely_leaf`].
    #[inline]
    pub fn prefetch_leaf_for(&mut self, key: &[u64]) {
        self.likely_leaf = self.leaf_for(|other| other[0].cmp(&key[0]), |_| Ordering::Equal);
    }

    /// Descends to the leaf in which a sought entry belongs, and returns the leaf's number. `by_key` and `by_name` are
    /// as for [`Self::seek`]. On the way, it starts loading what a change to that leaf will touch.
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

    /// Returns the gap that follows all the entries which sort before a sought entry or equal it. The gap can be at the
    /// end of a leaf, where there is no entry.
    ///
    /// `by_key` says how a stored sort key compares with the sought one. Where the two are equal, `by_name` says how
    /// the stored name compares with the sought one.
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

    /// Returns the gap in which a sort key belongs, if the leaf in `likely_leaf` settles that without a descent from
    /// the root. It does if the key's first word lies strictly between the first words of two neighbouring entries
    /// there. Otherwise the result is `None`.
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

    /// Estimates the tree's memory in bytes, from its numbers of members and nodes and without visiting the nodes.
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
