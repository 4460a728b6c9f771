//! Cuts a version down to a *shard*, which is one cluster node's part of it.
//!
//! A shard has the rows whose row keys are in the node's slots, and only the ids of all the other rows. Those ids are
//! kept because slots move: a node that gains a slot must be able to tell which of the row keys that came with it are
//! missing from the next version, and so must be removed.
//!
//! A shard's key is the index key followed by a number in braces, such as `reco:i2i:swing{42}`. The number is a hash
//! tag that puts the key in one of the node's slots.

use super::description::RowKeyNames;
use super::row::Row;
use super::table::Table;
use crate::budget::{Budget, rounded_up};
use reco_base::error::Result;
use reco_base::slot::slot_of;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Gives the index key within a shard's key, by removing the number in braces from its end. Any other key is given back
/// as it is.
pub fn without_shard_tag(key: &[u8]) -> &[u8] {
    if let Some(unclosed) = key.strip_suffix(b"}")
        && let Some(brace) = unclosed.iter().rposition(|byte| !byte.is_ascii_digit())
        && unclosed[brace] == b'{'
    {
        return &key[..brace];
    }
    key
}

/// True if `key` is `index_key` itself, or the key of one of that index's shards.
pub fn holds_index(key: &[u8], index_key: &str) -> bool {
    key == index_key.as_bytes() || without_shard_tag(key) == index_key.as_bytes()
}

/// A set of cluster slots. Each range holds its first and its last slot. The ranges are in order, and none touches the
/// next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SlotRanges(Vec<(u16, u16)>);

impl SlotRanges {
    /// Adds the slots from `first` to `last`, which must lie above all the slots that are here already.
    pub fn push(&mut self, first: u16, last: u16) {
        match self.0.last_mut() {
            _ if first > last => {}
            Some((_, end)) if end.checked_add(1) == Some(first) => *end = last,
            _ => self.0.push((first, last)),
        }
    }

    /// Whether this key's slot is in the set.
    pub fn holds(&self, key: &[u8]) -> bool {
        let slot = slot_of(key);
        let ranges_below = self.0.partition_point(|&(_, last)| last < slot);
        self.0.get(ranges_below).is_some_and(|&(first, _)| first <= slot)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes the key for a new shard of an index, or gives `None` if there are no slots. The key is in the highest slot
    /// of the set, since resharding takes the lowest slots away first.
    pub fn shard_key(&self, index_key: &str) -> Option<String> {
        let &(_, highest) = self.0.last()?;
        // Each of the cluster's slots has a number below 110,000 that hashes to it, as the test below shows.
        let tag =
            (0..110_000).find(|&tag: &u32| slot_of(itoa::Buffer::new().format(tag).as_bytes()) == highest)?;
        Some(format!("{index_key}{{{tag}}}"))
    }
}

/// What a version records if its table is one node's part of a file: which part, and what the whole file was like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// The slots that the node had at the time of the load.
    pub slots: SlotRanges,
    /// The number of entries in the whole file, so that all nodes judge alike whether the next file has shrunk.
    pub entries: usize,
    /// The hash of all the file's rows, so that all nodes judge alike whether the next file is new.
    pub digest: u64,
}

impl Shard {
    /// Estimates the entries of the whole index once it has `new` rows in place of `old`. A shard does not know how
    /// long the rows of other nodes are, so it takes them to be as long as before.
    pub fn entries_with_rows(&self, old: usize, new: usize) -> usize {
        (self.entries as f64 * new as f64 / old.max(1) as f64).round() as usize
    }
}

impl Table {
    /// Computes a hash of the table's content. Tables with the same rows have the same digest, whatever the order of
    /// their rows and dictionaries.
    pub fn digest(&self, budget: &Budget) -> Result<u64> {
        const ENTRY_BYTES: usize = 16;
        let hashes = self.dictionary.len() * size_of::<u64>();
        let _claim = budget.claim(rounded_up(hashes + 2 * ENTRY_BYTES * self.longest_row()))?;
        let ids: Vec<_> = (0..self.dictionary.len()).map(|id| xxh3_64(self.dictionary.get(id))).collect();
        let mut entries = Vec::new();
        let of_row = |row: Row| {
            entries.clear();
            for at in 0..row.len {
                entries.extend(ids[row.number(at)].to_le_bytes());
                entries.extend(row.score(at).unwrap_or(f64::INFINITY).to_le_bytes());
            }
            xxh3_64_with_seed(&entries, xxh3_64(row.id))
        };
        Ok(self.rows().map(of_row).fold(self.shape.quotes_all.into(), u64::wrapping_add))
    }

    /// Cuts the table down to a shard, in which only the rows whose row keys are in `slots` keep their entries. Gives
    /// the new table, and the record of the shard for its version.
    pub fn into_shard(self, row_prefix: &str, slots: SlotRanges, budget: &Budget) -> Result<(Self, Shard)> {
        let shard = Shard { slots, entries: self.shape.entries, digest: self.digest(budget)? };
        let _claim = budget.claim(self.most_bytes_of_a_copy(self.shape.rows))?;
        let mut names = RowKeyNames::new(row_prefix);
        let is_own = |row_id: &[u8]| shard.slots.holds(names.of(row_id));
        Ok((self.emptied_unless(is_own)?, shard))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slot_has_a_shard_key() {
        let slots: std::collections::BTreeSet<_> =
            (0..110_000).map(|tag| slot_of(tag.to_string().as_bytes())).collect();
        assert_eq!(slots.len(), usize::from(reco_base::slot::SLOTS));
        let key = SlotRanges(vec![(3, 9), (70, 71)]).shard_key("a:b").unwrap();
        assert_eq!((slot_of(key.as_bytes()), without_shard_tag(key.as_bytes())), (71, &b"a:b"[..]));
    }
}
