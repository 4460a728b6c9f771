//! Builds a whole tree from entries that are already sorted, leaf by leaf and without any search.

use super::members::Members;
use super::shape::Shape;
use super::tree::{FANOUT, Leaf, STARTS_RUN, Tree, count_of};
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;

/// How many entries each new leaf gets. Some room is left, so that the next few writes split no leaf.
const ENTRIES_PER_LEAF: usize = FANOUT * 7 / 8;

impl Tree {
    /// Builds a tree from members' names and their sort keys. The entries must be sorted best first, and no name may
    /// repeat.
    pub fn of_sorted(shape: Shape, entries: &[(&[u8], &[u64])]) -> Self {
        let mut tree = Self { members: Members::with_room_for(entries.len()), ..Self::new(shape) };
        let mut last_key: Option<&[u64]> = None;
        let mut previous = None;
        for leaf_entries in entries.chunks(ENTRIES_PER_LEAF) {
            let number = if previous.is_some() { tree.leaves.add(Box::default()) } else { tree.root };
            let mut keys = Vec::with_capacity(leaf_entries.len() * shape.width());
            let mut members = SmallVec::new();
            for (name, _) in leaf_entries {
                prefetch(name);
            }
            for (name, key) in leaf_entries {
                tree.members.prefetch_search(name);
                prefetch(key);
            }
            for &(name, key) in leaf_entries {
                let is_tied = last_key.is_some_and(|last| shape.are_tied(last, key));
                last_key = Some(key);
                members.push(tree.members.add(name, number) | if is_tied { 0 } else { STARTS_RUN });
                keys.extend_from_slice(key);
            }
            let count = count_of(&members);
            *tree.leaves[number] = Leaf { parent: None, previous, next: None, keys, members };
            // `add_sibling` expects a leaf that was split from the one before it, whose entries the branches above have
            // therefore counted already. So the new entries are first counted as part of the previous leaf.
            tree.recount(previous.unwrap_or(number), count.entries as i32, count.runs as i32);
            if let Some(previous) = previous {
                tree.leaves[previous].next = Some(number);
                tree.add_sibling(previous, number, 0, (leaf_entries[0].1.into(), leaf_entries[0].0.into()));
            }
            previous = Some(number);
        }
        tree.peak_members = entries.len();
        tree
    }
}
