//! Everything about an index but its rows: which versions it keeps, and which row keys are
//! still to be written or removed.
//!
//! The primary decides each change and replicates the whole manifest, so no replica's settings or
//! clock can make it decide otherwise.

use super::description::RowKeys;
use super::shard::{Shard, SlotRanges, holds_index};
use reco_base::error::{Result, error, quoted};
use serde::{Deserialize, Serialize};

/// The most bytes in a label: room for a load's `VERSION`, and for the `.2` that is added to a label in use.
pub const LONGEST_LABEL: usize = 256;

/// A table's number within its index.
pub type Serial = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub label: String,
    pub table: Serial,
    /// In Unix milliseconds.
    pub loaded_at: i64,
    /// In seconds; 0 is never.
    pub ttl: u64,
    pub row_keys: Option<RowKeys>,
    /// As in its [`Description`](super::Description).
    pub is_for_users: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Only if its description [may be a copy](super::Description::may_be_a_copy).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_digest: Option<u64>,
}

impl Version {
    /// Of the whole file, where that is compared with what other nodes have.
    pub fn digest(&self) -> Option<u64> {
        self.shard.as_ref().map(|shard| shard.digest).or(self.copy_digest)
    }

    pub fn slots(&self) -> Option<&SlotRanges> {
        self.shard.as_ref().map(|shard| &shard.slots)
    }

    pub fn row_key_set(&self) -> Option<RowKeySet> {
        let prefix = self.row_keys.as_ref()?.prefix.clone();
        Some(RowKeySet { table: self.table, prefix })
    }

    /// Shards compare their whole files, so that all nodes agree on what is a new version.
    fn has_content_of(&self, other: &Self) -> bool {
        match (&self.shard, &other.shard) {
            (Some(ours), Some(theirs)) => ours.digest == theirs.digest,
            _ => self.table == other.table,
        }
    }
}

/// The row keys that copy a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowKeySet {
    pub table: Serial,
    pub prefix: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The index key that it was loaded as.
    pub key: String,
    /// Newest load first.
    pub versions: Vec<Version>,
    /// The label of the version that readers see.
    #[serde(rename = "live")]
    pub current: Option<String>,
    /// When the current version's TTL last started, in Unix milliseconds.
    pub published_at: i64,
    /// The row keys may differ from the current version.
    pub publishing: bool,
    /// Row keys that may still exist although the current version lacks them.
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

    /// False under the name of a copied or renamed index, whose row keys belong to its original name.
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

    /// The current version's row keys.
    pub fn published(&self) -> Option<RowKeySet> {
        self.current()?.row_key_set()
    }

    /// Those under which row keys may exist now.
    pub fn row_prefixes(&self) -> impl Iterator<Item = &str> {
        let current =
            self.current().and_then(|current| current.row_keys.as_ref()).map(|keys| keys.prefix.as_str());
        current.into_iter().chain(self.stale.iter().map(|stale| stale.prefix.as_str()))
    }

    /// When the row keys expire, in Unix milliseconds.
    pub fn expiry(&self) -> Option<i64> {
        let ttl = self.current()?.ttl;
        if ttl == 0 {
            return None;
        }
        Some(self.published_at.saturating_add_unsigned(ttl.saturating_mul(1000)).max(1))
    }

    pub fn tables(&self) -> impl Iterator<Item = Serial> {
        self.versions.iter().map(|version| version.table).chain(self.stale.iter().map(|stale| stale.table))
    }

    pub fn unused_serial(&self) -> Serial {
        let used: ahash::AHashSet<Serial> = self.tables().collect();
        (0..).find(|serial| !used.contains(serial)).unwrap_or_default()
    }

    /// Makes a loaded table current, keeping `keep` versions. The table of a kept version makes no new
    /// version if that one is current, or has the label asked for.
    pub fn load(&mut self, mut loaded: Version, keep: usize) {
        let was_current = self.current.clone();
        let was_published = self.published();
        if self.current().is_some_and(|current| current.slots() != loaded.slots()) {
            // The slots may have come from a node that had not removed an older version's row keys. A
            // prefix that the index has given up may be another's by now.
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
            // The oldest goes first, but the version that was current goes last.
            let is_spare =
                |version: &Version| version.label != label && Some(&version.label) != was_current.as_ref();
            let oldest_spare = self.versions.iter().rposition(is_spare);
            self.versions.remove(oldest_spare.unwrap_or(self.versions.len() - 1));
        }
        self.switch(Some(label), was_published);
    }

    /// The label that was asked for, with `.2`, `.3` and so on while other content has it.
    fn free_label(&self, loaded: &Version) -> String {
        let mut label = loaded.label.clone();
        let mut attempt = 1;
        while self.version(&label).is_some_and(|kept| !kept.has_content_of(loaded)) {
            attempt += 1;
            label = format!("{}.{attempt}", loaded.label);
        }
        label
    }

    pub fn require_version(&self, label: &str) -> Result<&Version> {
        let missing = || error!("there is no version {}; the index keeps {:?}", quoted(label), self.labels());
        self.version(label).ok_or_else(missing)
    }

    /// Makes the named version current, or the one loaded before the current one.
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

    /// Drops every version, leaving only the duty to remove their row keys.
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

    fn switch(&mut self, current: Option<String>, was_published: Option<RowKeySet>) {
        self.current = current;
        self.publishing = true;
        self.mark_stale(was_published);
        let published = self.published();
        self.stale.retain(|stale| Some(stale) != published.as_ref());
    }

    /// Records that the row keys match the current version.
    pub fn settle(&mut self) {
        self.publishing = false;
        self.stale.clear();
    }
}
