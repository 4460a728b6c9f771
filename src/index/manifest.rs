//! Everything about an index but its rows: which versions it keeps, and what its row keys owe.
//!
//! The primary decides each change and replicates the whole manifest, so no replica's settings or
//! clock can make it decide otherwise.

use super::{Family, Shard, SlotRanges};
use crate::error::{Result, error, quoted};
use serde::{Deserialize, Serialize};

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
    pub has_row_keys: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

impl Version {
    pub fn slots(&self) -> Option<&SlotRanges> {
        self.shard.as_ref().map(|shard| &shard.slots)
    }

    /// Shards compare their whole files, so that all nodes agree on what is a new version.
    fn has_content_of(&self, other: &Self) -> bool {
        match (&self.shard, &other.shard) {
            (Some(ours), Some(theirs)) => ours.digest == theirs.digest,
            _ => self.table == other.table,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub family: Family,
    /// Newest load first.
    pub versions: Vec<Version>,
    /// The label of the version that readers see.
    pub live: Option<String>,
    /// When the live version's TTL last started, in Unix milliseconds.
    pub published_at: i64,
    /// The row keys may differ from the live version.
    pub publishing: bool,
    /// Tables whose row keys may still exist although the live version lacks them.
    pub owed: Vec<Serial>,
}

impl Manifest {
    pub fn new(family: Family) -> Self {
        Self {
            family,
            versions: Vec::new(),
            live: None,
            published_at: 0,
            publishing: false,
            owed: Vec::new(),
        }
    }

    pub fn version(&self, label: &str) -> Option<&Version> {
        self.versions.iter().find(|version| version.label == label)
    }

    #[inline]
    pub fn live(&self) -> Option<&Version> {
        self.version(self.live.as_ref()?)
    }

    pub fn labels(&self) -> Vec<&str> {
        self.versions.iter().map(|version| version.label.as_str()).collect()
    }

    /// The table that the row keys copy.
    pub fn published(&self) -> Option<Serial> {
        self.live().filter(|live| live.has_row_keys).map(|live| live.table)
    }

    /// When the row keys expire, in Unix milliseconds.
    pub fn expiry(&self) -> Option<i64> {
        let ttl = self.live()?.ttl;
        (ttl > 0).then(|| self.published_at.saturating_add_unsigned(ttl.saturating_mul(1000)).max(1))
    }

    pub fn tables(&self) -> impl Iterator<Item = Serial> {
        self.versions.iter().map(|version| version.table).chain(self.owed.iter().copied())
    }

    pub fn unused_serial(&self) -> Serial {
        let used: ahash::AHashSet<Serial> = self.tables().collect();
        (0..).find(|serial| !used.contains(serial)).unwrap_or_default()
    }

    /// Makes a loaded table live, keeping `keep` versions. The table of a kept version makes no new
    /// version if that one is live, or has the label asked for.
    pub fn load(&mut self, mut loaded: Version, keep: usize) {
        let (was_live, was_published) = (self.live.clone(), self.published());
        if self.live().is_some_and(|live| live.slots() != loaded.slots()) {
            // The slots may have come from a node that had not removed an older version's row keys.
            let older: Vec<_> = self.versions.iter().map(|version| version.table).collect();
            older.into_iter().for_each(|table| self.owe(table));
        }
        if let Some(live) = self.live().filter(|live| live.has_content_of(&loaded)) {
            (loaded.label, loaded.loaded_at) = (live.label.clone(), live.loaded_at);
        } else {
            let wanted = loaded.label.clone();
            for attempt in 2.. {
                if self.version(&loaded.label).is_none_or(|version| version.has_content_of(&loaded)) {
                    break;
                }
                loaded.label = format!("{wanted}.{attempt}");
            }
        }
        let label = loaded.label.clone();
        match self.versions.iter_mut().find(|version| version.label == label) {
            Some(live) if was_live.as_ref() == Some(&label) => *live = loaded,
            _ => {
                self.versions.retain(|version| version.label != label);
                self.versions.insert(0, loaded);
            }
        }
        while self.versions.len() > keep.max(1) {
            // The oldest goes first, but the version that was live goes last.
            let is_spare =
                |version: &Version| version.label != label && Some(&version.label) != was_live.as_ref();
            let oldest_spare = self.versions.iter().rposition(is_spare);
            self.versions.remove(oldest_spare.unwrap_or(self.versions.len() - 1));
        }
        self.switch(Some(label), was_published);
    }

    /// Makes the named version live, or the one loaded before the live one.
    pub fn roll_back(&mut self, label: Option<&str>) -> Result<()> {
        let target = match label {
            Some(label) => self.version(label),
            None => {
                self.versions.iter().skip_while(|version| Some(&version.label) != self.live.as_ref()).nth(1)
            }
        };
        let target = target.ok_or_else(|| {
            let wanted = label.map_or("older than the live one".into(), quoted);
            error!("there is no version {wanted}; the index keeps {:?}", self.labels())
        })?;
        self.switch(Some(target.label.clone()), self.published());
        Ok(())
    }

    /// Drops every version, leaving only the duty to remove their row keys.
    pub fn clear(&mut self) {
        let was_published = self.published();
        self.versions.clear();
        self.switch(None, was_published);
    }

    fn owe(&mut self, table: Serial) {
        if !self.owed.contains(&table) {
            self.owed.push(table);
        }
    }

    fn switch(&mut self, live: Option<String>, was_published: Option<Serial>) {
        self.live = live;
        self.publishing = true;
        was_published.into_iter().for_each(|table| self.owe(table));
        let published = self.published();
        self.owed.retain(|&table| Some(table) != published);
    }

    /// Records that the row keys match the live version.
    pub fn settle(&mut self) {
        self.publishing = false;
        self.owed.clear();
    }
}
