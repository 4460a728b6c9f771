//! What a manifest records about one version of an index, and about the row keys that copy it.

use super::counts::Counts;
use super::description::RowKeys;
use super::shard::{Shard, SlotRanges};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The most bytes in a version's label. It leaves room for the longest `VERSION` of a load, for the suffix such as `.2`
/// that is added if the label is in use, and for the number of a patch.
pub const LONGEST_LABEL: usize = 256;

/// The number by which a manifest names one of its index's tables.
pub type Serial = u32;

/// What a manifest records about one version of an index: the content of a full load and any patches, under a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub label: String,
    /// The table of the full load. Versions can share one.
    pub table: Serial,
    /// When the full load was made, in Unix milliseconds.
    pub loaded_at: i64,
    /// The time to live in seconds, counted from the manifest's `published_at`, or 0 for no expiry.
    pub ttl: u64,
    /// The row keys that copy the version while it is current, or `None` if it has none.
    pub row_keys: Option<RowKeys>,
    /// True if the rows' ids are users and not items, so that seeds are not dropped from a recommendation.
    pub is_for_users: bool,
    /// Which part of the file the table holds, if the index is split over the nodes of a cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The hash of the table's rows, by which the client compares copies. It is set only for an index that [may be a
    /// copy](super::Description::may_be_a_copy).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_digest: Option<u64>,
    /// True if the version's file is known to have ended with a line end. A later file that does not may have been cut
    /// off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_last_line_end: bool,
    /// The label of the version that was current when this one was made, to which a rollback returns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced: Option<String>,
    /// How the version differs from its full load, or `None` if it is a full load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<Patch>,
}

/// What a version records if patches have made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    /// The label of the full load.
    pub of: String,
    /// Which patch of that load this is, from 1.
    pub number: u64,
    /// The tables that lie over that of the full load, oldest first.
    pub tables: Vec<Serial>,
    /// The counts of the whole version.
    pub counts: Counts,
    /// When the last patch was loaded, in Unix milliseconds.
    pub patched_at: i64,
    /// The hash of the last patch's rows, by which a patch that is sent again is known.
    pub file_digest: u64,
}

impl Version {
    /// The hash of all the rows of the version's file, for comparing it with other nodes. Only a shard or a possible
    /// copy has one.
    pub fn digest(&self) -> Option<u64> {
        self.shard.as_ref().map(|shard| shard.digest).or(self.copy_digest)
    }

    /// The slots whose rows the version holds, if it is a shard.
    pub fn slots(&self) -> Option<&SlotRanges> {
        self.shard.as_ref().map(|shard| &shard.slots)
    }

    /// The row keys that exist while this version is current, if it has any.
    pub fn row_key_set(&self) -> Option<RowKeySet> {
        let prefix = self.row_keys.as_ref()?.prefix.clone();
        Some(RowKeySet { table: self.table, patches: self.patch_tables().into(), prefix })
    }

    pub fn patch_tables(&self) -> &[Serial] {
        self.patch.as_ref().map_or(&[], |patch| &patch.tables)
    }

    /// The label of the version's full load, which may be the version itself.
    pub(super) fn full_label(&self) -> &str {
        self.patch.as_ref().map_or(&self.label, |patch| &patch.of)
    }

    /// Whether another version differs from this one by patches alone. A switch between such versions leaves the TTL
    /// and most row keys as they are.
    pub fn differs_by_patches(&self, other: &Self) -> bool {
        let load = |version: &Self| (version.table, version.loaded_at, version.ttl);
        self.label != other.label && load(self) == load(other) && self.row_keys == other.row_keys
    }

    /// Whether this version's last patch was the one with this digest.
    pub(super) fn ends_with_patch(&self, file_digest: u64) -> bool {
        self.patch.as_ref().is_some_and(|patch| patch.file_digest == file_digest)
    }

    /// Changes what a shard or a copy knows of the whole index, for a further patch that leaves it with `new` rows in
    /// place of `old`. Each figure follows from what all the nodes know, so that they go on agreeing.
    pub(super) fn note_patch_for_all_nodes(&mut self, file_digest: u64, [old, new]: [Counts; 2]) {
        let chained = |digest: u64| xxh3_64_with_seed(&file_digest.to_le_bytes(), digest);
        self.copy_digest = self.copy_digest.map(chained);
        if let Some(shard) = &mut self.shard {
            shard.digest = chained(shard.digest);
            shard.entries = shard.entries_with_rows(old.all_rows(), new.all_rows());
        }
    }

    /// Whether two versions have the same rows. Two shards compare the digests of their whole files and not their own
    /// parts, so that all nodes agree on whether a load makes a new version.
    pub(super) fn has_content_of(&self, other: &Self) -> bool {
        match (&self.shard, &other.shard) {
            (Some(ours), Some(theirs)) => ours.digest == theirs.digest,
            _ => self.table == other.table && self.patch_tables() == other.patch_tables(),
        }
    }
}

/// Names a whole set of row keys: one for each row of a version's tables, under a prefix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowKeySet {
    pub table: Serial,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patches: Vec<Serial>,
    pub prefix: String,
}
