//! A tree built from entries that are in order already, which takes no search.

use super::members::Members;
use super::shape::Shape;
use super::tree::{FANOUT, Leaf, STARTS_RUN, Tree, count_of};
use reco_base::prefetch::prefetch;
use smallvec::SmallVec;

/// Some room is left, so that the next few writes split nothing.
const ENTRIES_PER_LEAF: usize = FANOUT * 7 / 8;

impl Tree {
    /// Names with their keys. The names are distinct.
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
            // The leaf is counted as if it were split from the one before.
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
