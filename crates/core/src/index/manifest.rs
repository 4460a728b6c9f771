//! Keeps track of everything about an index except its rows: which versions it has, which of them is current, and which
//! row keys are still to be written or removed.
//!
//! The primary decides each change and replicates the whole manifest, so a replica's own settings and clock cannot lead
//! to a different decision.

use super::description::RowKeys;
use super::shard::{Shard, SlotRanges, holds_index};
use reco_base::error::{Result, error, quoted};
use serde::{Deserialize, Serialize};

/// The most bytes in a version's label. It leaves room for the longest `VERSION` of a load, and for the suffix such as
/// `.2` that is added if the label is in use.
pub const LONGEST_LABEL: usize = 256;

/// The number by which a manifest names one of its index's tables.
pub type Serial = u32;

/// What a manifest records about one version of an index: the content of one load, under a label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub label: String,
    /// The table that holds the version's rows. Versions with the same content can share one.
    pub table: Serial,
    /// When the version was loaded, in Unix milliseconds.
    pub loaded_at: i64,
    /// The time to live in seconds, counted from [`Manifest::published_at`], or 0 for no expiry.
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
    /// True if the version's file is known to have ended with a line end. A later file that does not may have been cut off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_last_line_end: bool,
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
        Some(RowKeySet { table: self.table, prefix })
    }

    /// Whether two versions have the same rows. Two shards compare the digests of their whole files and not their own
    /// parts, so that all nodes agree on whether a load makes a new version.
    fn has_content_of(&self, other: &Self) -> bool {
        match (&self.shard, &other.shard) {
            (Some(ours), Some(theirs)) => ours.digest == theirs.digest,
            _ => self.table == other.table,
        }
    }
}

/// Names a whole set of row keys: one for each row of a table, under a prefix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowKeySet {
    pub table: Serial,
    pub prefix: String,
}

/// The record of an index's versions, and of how far its row keys match the current one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The index key that the load named. The value can be under another name, as a shard or after `COPY` or `RENAME`.
    pub key: String,
    /// The versions that are kept, with the newest load first.
    pub versions: Vec<Version>,
    /// The label of the version that reads see. `None` before the first load has switched, and during a drop.
    #[serde(rename = "live")]
    pub current: Option<String>,
    /// When the current version was last published, which is when its TTL started, in Unix milliseconds.
    pub published_at: i64,
    /// True from a switch of versions until the row keys have been brought up to date with it.
    pub publishing: bool,
    /// The row keys of versions that were current before. Any of them that the current version lacks must still be
    /// removed, so their tables are kept until then.
    pub stale: Vec<RowKeySet>,
}

impl Manifest {
    pub fn new(key: String) -> Self {
        Self {
            key,
            versions: Vec::new(),
            current: None,
            published_at: 0,
            publishing: false,
            stale: Vec::new(),
        }
    }

    /// Whether `key` is the key that the index was loaded as, or the key of one of its shards. It is false for a copied
    /// or renamed index, whose row keys belong to the original name.
    pub fn is_at_home(&self, key: &[u8]) -> bool {
        holds_index(key, &self.key)
    }

    pub fn version(&self, label: &str) -> Option<&Version> {
        self.versions.iter().find(|version| version.label == label)
    }

    #[inline]
    pub fn current(&self) -> Option<&Version> {
        self.version(self.current.as_ref()?)
    }

    pub fn labels(&self) -> Vec<&str> {
        self.versions.iter().map(|version| version.label.as_str()).collect()
    }

    /// The row keys of the current version, if there is a current version and it has any.
    pub fn published(&self) -> Option<RowKeySet> {
        self.current()?.row_key_set()
    }

    /// The prefixes under which the index may have row keys: the current version's, and those of the stale sets. A
    /// prefix can come more than once.
    pub fn row_prefixes(&self) -> impl Iterator<Item = &str> {
        let current =
            self.current().and_then(|current| current.row_keys.as_ref()).map(|keys| keys.prefix.as_str());
        current.into_iter().chain(self.stale.iter().map(|stale| stale.prefix.as_str()))
    }

    /// When the current version and its row keys expire, in Unix milliseconds. `None` if they never do.
    pub fn expiry(&self) -> Option<i64> {
        let ttl = self.current()?.ttl;
        if ttl == 0 {
            return None;
        }
        Some(self.published_at.saturating_add_unsigned(ttl.saturating_mul(1000)).max(1))
    }

    /// The serials of the tables that the index must keep, for its versions and for its stale row keys. A serial can
    /// come more than once.
    pub fn tables(&self) -> impl Iterator<Item = Serial> {
        self.versions.iter().map(|version| version.table).chain(self.stale.iter().map(|stale| stale.table))
    }

    pub fn unused_serial(&self) -> Serial {
        let used: ahash::AHashSet<Serial> = self.tables().collect();
        (0..).find(|serial| !used.contains(serial)).unwrap_or_default()
    }

    /// Makes a newly loaded version current, and drops the oldest versions until at most `keep` are left.
    ///
    /// A load with the content of the current version replaces that version, under its label and its time of loading. A
    /// load with the label and the content of another kept version replaces that one. If a kept version has the label
    /// but other content, the new label gets a suffix such as `.2`.
    pub fn load(&mut self, mut loaded: Version, keep: usize) {
        let was_current = self.current.clone();
        let was_published = self.published();
        if self.current().is_some_and(|current| current.slots() != loaded.slots()) {
            // This node's slots have changed. A slot may have come from a node that had not yet removed the row keys of
            // an older version, so those count as stale. A prefix that the index has given up is left alone, since
            // another index may be using it.
            let mut older: Vec<_> = self.versions.iter().filter_map(Version::row_key_set).collect();
            let own_prefixes = [was_published.clone(), loaded.row_key_set()];
            older.retain(|set| own_prefixes.iter().flatten().any(|own| own.prefix == set.prefix));
            for set in older {
                self.mark_stale(Some(set));
            }
        }
        match self.current() {
            Some(current) if current.has_content_of(&loaded) => {
                loaded.label = current.label.clone();
                loaded.loaded_at = current.loaded_at;
            }
            _ => loaded.label = self.free_label(&loaded),
        }

        let label = loaded.label.clone();
        match self.versions.iter_mut().find(|version| version.label == label) {
            Some(current) if was_current.as_ref() == Some(&label) => *current = loaded,
            _ => {
                self.versions.retain(|version| version.label != label);
                self.versions.insert(0, loaded);
            }
        }
        while self.versions.len() > keep.max(1) {
            // The oldest version is dropped first, but the one that was current is kept as long as possible.
            let is_spare =
                |version: &Version| version.label != label && Some(&version.label) != was_current.as_ref();
            let oldest_spare = self.versions.iter().rposition(is_spare);
            self.versions.remove(oldest_spare.unwrap_or(self.versions.len() - 1));
        }
        self.switch(Some(label), was_published);
    }

    /// The label for a loaded version: the one that was asked for or, if a version with other content has that label,
    /// the first of `label.2`, `label.3` and so on that no other content has.
    fn free_label(&self, loaded: &Version) -> String {
        let mut label = loaded.label.clone();
        let mut attempt = 1;
        while self.version(&label).is_some_and(|kept| !kept.has_content_of(loaded)) {
            attempt += 1;
            label = format!("{}.{attempt}", loaded.label);
        }
        label
    }

    /// Gives the version with this label, or an error that lists the labels that are kept.
    pub fn require_version(&self, label: &str) -> Result<&Version> {
        let missing = || error!("there is no version {}; the index keeps {:?}", quoted(label), self.labels());
        self.version(label).ok_or_else(missing)
    }

    /// Makes the version with this label current. Without a label, it takes the version that was loaded before the
    /// current one.
    pub fn roll_back(&mut self, label: Option<&str>) -> Result<()> {
        let target = match label {
            Some(label) => self.require_version(label)?,
            None => self.before_current().ok_or_else(|| {
                error!("there is no version older than the live one; the index keeps {:?}", self.labels())
            })?,
        };
        self.switch(Some(target.label.clone()), self.published());
        Ok(())
    }

    fn before_current(&self) -> Option<&Version> {
        let current = self.current.as_ref()?;
        let place = self.versions.iter().position(|version| version.label == *current)?;
        self.versions.get(place + 1)
    }

    /// Drops every version. The row keys of the current one are marked as stale, so that they are still removed.
    pub fn clear(&mut self) {
        let was_published = self.published();
        self.versions.clear();
        self.switch(None, was_published);
    }

    fn mark_stale(&mut self, row_keys: Option<RowKeySet>) {
        if let Some(row_keys) = row_keys
            && !self.stale.contains(&row_keys)
        {
            self.stale.push(row_keys);
        }
    }

    /// Makes the version with the label `current` the one that reads see, and notes that the row keys must follow.
    /// `was_published` is the set of row keys from before the change, which becomes stale unless it is still in use.
    fn switch(&mut self, current: Option<String>, was_published: Option<RowKeySet>) {
        self.current = current;
        self.publishing = true;
        self.mark_stale(was_published);
        let published = self.published();
        self.stale.retain(|stale| Some(stale) != published.as_ref());
    }

    /// Records that the row keys match the current version, and that no stale ones are left.
    pub fn settle(&mut self) {
        self.publishing = false;
        self.stale.clear();
    }
}
