//! Inserts, moves and removes the entries of a tree, and splits and merges its nodes to match.
//!
//! A leaf that gets thin is merged with a neighbour, but a branch is removed only when it is empty. That keeps the
//! height logarithmic, with far less code than rebalancing the branches would take.

use super::tree::{Branch, Count, FANOUT, LEAF_GROWTH, Leaf, Place, STARTS_RUN, Tree, count_of, index_of};

/// A sort key and a name, before which no entry of a node sorts. A branch keeps one for each child, to guide searches.
type LowerBound = (Vec<u64>, Box<[u8]>);

/// Works like [`Vec::split_off`], but gives the new vector room for as many values as the old one had, which is a full
/// node's worth.
fn split_off<T>(values: &mut Vec<T>, at: usize) -> Vec<T> {
    let mut rest = Vec::with_capacity(values.len());
    rest.extend(values.drain(at..));
    rest
}

/// Inserts a sort key at index `at` among keys that lie end to end. When `keys` is full, its room doubles exactly, so
/// that it always holds a whole number of keys.
fn insert_key(keys: &mut Vec<u64>, at: usize, key: &[u64]) {
    let (start, end) = (at * key.len(), keys.len());
    if end == keys.capacity() {
        keys.reserve_exact(end.max(key.len()));
    }
    keys.extend_from_slice(key);
    keys.copy_within(start..end, start + key.len());
    keys[start..start + key.len()].copy_from_slice(key);
}

impl Leaf {
    /// Resizes the leaf's room to hold `len` sort keys of `width` words, rounded up to a multiple of [`LEAF_GROWTH`]
    /// keys.
    fn fit(&mut self, len: usize, width: usize) {
        let room = len.next_multiple_of(LEAF_GROWTH) * width;
        self.keys.reserve_exact(room - self.keys.len());
        self.keys.shrink_to(room);
    }
}

impl Tree {
    /// Adds a member with this sort key, or moves the member to match the key. `place` is the member's present place,
    /// or `None` if the member is new.
    pub fn put(&mut self, name: &[u8], place: Option<Place>, key: &[u64]) {
        let member = match place {
            Some(place) => self.unlink(place),
            None => self.members.add(name, 0),
        };
        self.peak_members = self.peak_members.max(self.members.len());
        self.link(member, name, key);
    }

    /// Removes the entry at `place`, together with its member's name.
    pub fn remove(&mut self, place: Place) {
        let member = self.unlink(place);
        // Removing the name hands its number to another member, whose entry must be renumbered to match.
        let last = self.members.last_of_same_length(member);
        if member != last {
            let Place { leaf, at } = self.place_of(last);
            let entry = &mut self.leaves[leaf].members[at];
            *entry = (*entry & STARTS_RUN) | member;
        }
        self.members.swap_remove(member);
    }

    /// Inserts an entry for the member with the number `member` where its sort key and name belong, and updates the
    /// marks and counts of runs. The member must be in `self.members`, and have no entry.
    fn link(&mut self, member: u32, name: &[u8], key: &[u64]) {
        let place = loop {
            let seek = || self.seek(|other| other.cmp(key), |other| self.shape.order_of_names(other, name));
            let place = self.seek_in_likely_leaf(key).unwrap_or_else(seek);
            if self.leaves[place.leaf].members.len() < FANOUT {
                break place;
            }
            self.split_leaf(place);
        };
        let leaf = &mut self.leaves[place.leaf];
        if leaf.keys.len() == leaf.keys.capacity() {
            leaf.fit(leaf.members.len() + 1, key.len());
        }
        insert_key(&mut leaf.keys, place.at, key);
        leaf.members.insert(place.at, member);
        self.members.set_leaf(member, place.leaf);
        let is_tied = |other: &Place| self.shape.are_tied(self.key(*other), key);
        let starts_run = self.before(place).filter(is_tied).is_none();
        if starts_run {
            if let Some(next) = self.after(place).filter(is_tied) {
                self.flip_mark(next);
            }
            self.leaves[place.leaf].members[place.at] |= STARTS_RUN;
        }
        self.recount(place.leaf, 1, starts_run.into());
    }

    /// Takes the entry at `place` out of the tree, and returns its member's number. The name stays in `self.members`.
    /// If the entry started a run that has further entries, the next of them gets the mark.
    fn unlink(&mut self, place: Place) -> u32 {
        let is_marked = |tree: &Self, Place { leaf, at }| tree.leaves[leaf].members[at] & STARTS_RUN != 0;
        let started_run = is_marked(self, place);
        if started_run && let Some(next) = self.after(place).filter(|&next| !is_marked(self, next)) {
            self.flip_mark(next);
        }
        let leaf = &mut self.leaves[place.leaf];
        leaf.keys.drain(place.at * self.shape.width()..(place.at + 1) * self.shape.width());
        let member = leaf.members.remove(place.at) & !STARTS_RUN;
        if leaf.keys.len() + 2 * LEAF_GROWTH * self.shape.width() <= leaf.keys.capacity() {
            leaf.fit(leaf.members.len(), self.shape.width());
        }
        self.recount(place.leaf, -1, -i32::from(started_run));
        if self.leaves[place.leaf].members.len() < FANOUT / 3 {
            self.merge_leaf(place.leaf);
        }
        member
    }

    /// Sets an entry's [`STARTS_RUN`] mark if it is clear, or clears it if it is set, and updates the counts of runs.
    fn flip_mark(&mut self, Place { leaf, at }: Place) {
        let entry = &mut self.leaves[leaf].members[at];
        *entry ^= STARTS_RUN;
        let change = if *entry & STARTS_RUN != 0 { 1 } else { -1 };
        self.recount(leaf, 0, change);
    }

    /// Records that a leaf has gained this many entries and runs, in every branch above the leaf and in the tree's
    /// total of runs. Negative numbers are losses.
    pub(super) fn recount(&mut self, leaf: u32, entries: i32, runs: i32) {
        self.runs = self.runs.wrapping_add_signed(runs);
        let (mut child, mut parent) = (leaf, self.leaves[leaf].parent);
        while let Some(number) = parent {
            let branch = &mut self.branches[number];
            let count = &mut branch.counts[index_of(&branch.children, child)];
            *count = Count {
                entries: count.entries.wrapping_add_signed(entries),
                runs: count.runs.wrapping_add_signed(runs),
            };
            (child, parent) = (number, branch.parent);
        }
    }

    /// Returns a node's link to its parent. The node is a leaf if `level` is 0, and otherwise a branch.
    fn parent_mut(&mut self, node: u32, level: usize) -> &mut Option<u32> {
        if level == 0 { &mut self.leaves[node].parent } else { &mut self.branches[node].parent }
    }

    /// Counts the entries and runs under a node. The node is a leaf if `level` is 0, and otherwise a branch.
    fn count(&self, node: u32, level: usize) -> Count {
        if level == 0 {
            count_of(&self.leaves[node].members)
        } else {
            self.branches[node].counts.iter().copied().sum()
        }
    }

    /// Splits a full leaf in two, to make room for an entry that belongs at the given place.
    fn split_leaf(&mut self, Place { leaf: left, at }: Place) {
        let leaf = &mut self.leaves[left];
        // An entry at either end of the whole board suggests that entries are arriving in order, as they do from an
        // RDB. An uneven cut then leaves nearly full leaves behind, where an even one would leave them half empty.
        let cut = match (at, leaf.previous, leaf.next) {
            (FANOUT, _, None) => FANOUT * 7 / 8,
            (0, None, _) => FANOUT / 8,
            _ => FANOUT / 2,
        };
        let keys = leaf.keys.split_off(cut * self.shape.width());
        let members = leaf.members.drain(cut..).collect();
        leaf.fit(cut, self.shape.width());
        let next = leaf.next;
        let right =
            self.leaves.add(Box::new(Leaf { parent: None, previous: Some(left), next, keys, members }));
        self.leaves[left].next = Some(right);
        if let Some(next) = next {
            self.leaves[next].previous = Some(right);
        }
        for member in &self.leaves[right].members {
            self.members.set_leaf(member & !STARTS_RUN, right);
        }
        let first = Place { leaf: right, at: 0 };
        self.add_sibling(left, right, 0, (self.key(first).into(), self.name(first).into()));
    }

    /// Makes `right`, a node that has just been split from `left`, the next child of `left`'s parent. This adds a root
    /// if there is no parent, and splits a parent that becomes full.
    ///
    /// `level` is the height of the two nodes, which is 0 for leaves. The last argument is the lower bound of `right`.
    pub(super) fn add_sibling(&mut self, left: u32, right: u32, level: usize, (key, name): LowerBound) {
        let parent = match *self.parent_mut(left, level) {
            Some(parent) => parent,
            None => self.add_root_above(left),
        };
        for node in [left, right] {
            *self.parent_mut(node, level) = Some(parent);
        }
        let counts = [left, right].map(|node| self.count(node, level));
        let branch = &mut self.branches[parent];
        let at = index_of(&branch.children, left) + 1;
        branch.children.insert(at, right);
        branch.counts.splice(at - 1..at, counts);
        branch.names.insert(at, name);
        insert_key(&mut branch.keys, at, &key);
        if branch.children.len() == FANOUT {
            self.split_branch(parent, level + 1);
        }
    }

    /// Adds a new root whose only child is the old root, and returns its number. The caller must set the child's count
    /// and its link to the parent.
    fn add_root_above(&mut self, old_root: u32) -> u32 {
        self.root = self.branches.add(Branch {
            parent: None,
            children: vec![old_root],
            counts: vec![Count::default()],
            keys: vec![0; self.shape.width()],
            names: vec![[].into()],
        });
        self.height += 1;
        self.root
    }

    /// Moves the later half of a full branch's children to a new branch beside it. `level` is the branch's height above
    /// the leaves.
    fn split_branch(&mut self, left: u32, level: usize) {
        const CUT: usize = FANOUT / 2;
        let branch = &mut self.branches[left];
        let children = split_off(&mut branch.children, CUT);
        let counts = split_off(&mut branch.counts, CUT);
        let keys = split_off(&mut branch.keys, CUT * self.shape.width());
        let mut names = split_off(&mut branch.names, CUT);
        let bound = (keys[..self.shape.width()].into(), std::mem::take(&mut names[0]));
        let right =
            self.branches.add(Branch { parent: None, children: children.clone(), counts, keys, names });
        for child in children {
            *self.parent_mut(child, level - 1) = Some(right);
        }
        self.add_sibling(left, right, level, bound);
    }

    /// Removes a leaf if it is empty. Otherwise joins it with a neighbour under the same parent, provided that the
    /// joined leaf would have room to spare.
    fn merge_leaf(&mut self, leaf: u32) {
        let Some(parent) = self.leaves[leaf].parent else { return };
        let children = &self.branches[parent].children;
        let len = |leaf| self.leaves[leaf].members.len();
        let at = index_of(children, leaf);
        if len(leaf) == 0 {
            self.drop_leaf(leaf, parent);
            return;
        }
        let fits = |&right: &usize| {
            (1..children.len()).contains(&right)
                && len(children[right - 1]) + len(children[right]) <= FANOUT * 7 / 8
        };
        let Some(at) = [at, at + 1].into_iter().find(fits) else { return };
        let (left, right) = (children[at - 1], children[at]);
        let counts = &mut self.branches[parent].counts;
        counts[at - 1] = counts[at - 1..=at].iter().copied().sum();
        let Leaf { keys, members, .. } = self.drop_leaf(right, parent);
        for member in &members {
            self.members.set_leaf(member & !STARTS_RUN, left);
        }
        let left = &mut self.leaves[left];
        left.fit(left.members.len() + members.len(), self.shape.width());
        left.keys.extend(keys);
        left.members.extend(members);
    }

    /// Takes a leaf out of the chain of leaves and out of its parent, and returns the leaf.
    fn drop_leaf(&mut self, number: u32, parent: u32) -> Leaf {
        let leaf = self.leaves.take(number);
        if let Some(previous) = leaf.previous {
            self.leaves[previous].next = leaf.next;
        }
        if let Some(next) = leaf.next {
            self.leaves[next].previous = leaf.previous;
        }
        self.remove_child(parent, number);
        // A root with one child is replaced by that child. So a root branch always has two or more children, and
        // removing one never leaves it empty.
        while self.height > 0 && self.branches[self.root].children.len() == 1 {
            self.root = self.branches.take(self.root).children[0];
            self.height -= 1;
            *self.parent_mut(self.root, self.height) = None;
        }
        *leaf
    }

    /// Removes `child` from the branch with this `number`. A branch that becomes empty is removed from its own parent
    /// in turn.
    fn remove_child(&mut self, number: u32, child: u32) {
        let branch = &mut self.branches[number];
        let at = index_of(&branch.children, child);
        branch.children.remove(at);
        branch.counts.remove(at);
        branch.names.remove(at);
        branch.keys.drain(at * self.shape.width()..(at + 1) * self.shape.width());
        if branch.children.is_empty()
            && let Some(parent) = self.branches.take(number).parent
        {
            self.remove_child(parent, number);
        }
    }
}
