//! Everything about an index but its rows: which versions it keeps, and which row keys are
//! still to be written or removed.
//!
//! The primary decides each change and replicates the whole manifest, so no replica's settings or
//! clock can make it decide otherwise.

use super::description::Description;
use super::earlier_formats::read_description;
use super::shard::{Shard, SlotRanges};
use reco_base::error::{Result, fail, quoted};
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
    #[serde(alias = "family", deserialize_with = "read_description")]
    pub description: Description,
    /// Newest load first.
    pub versions: Vec<Version>,
    /// The label of the version that readers see.
    pub live: Option<String>,
    /// When the live version's TTL last started, in Unix milliseconds.
    pub published_at: i64,
    /// The row keys may differ from the live version.
    pub publishing: bool,
    /// Tables whose row keys may still exist although the live version lacks them.
    #[serde(alias = "owed")]
    pub stale_tables: Vec<Serial>,
}

impl Manifest {
    pub fn new(description: Description) -> Self {
        Self {
            description,
            versions: Vec::new(),
            live: None,
            published_at: 0,
            publishing: false,
            stale_tables: Vec::new(),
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
        if ttl == 0 {
            return None;
        }
        Some(self.published_at.saturating_add_unsigned(ttl.saturating_mul(1000)).max(1))
    }

    pub fn tables(&self) -> impl Iterator<Item = Serial> {
        self.versions.iter().map(|version| version.table).chain(self.stale_tables.iter().copied())
    }

    pub fn unused_serial(&self) -> Serial {
        let used: ahash::AHashSet<Serial> = self.tables().collect();
        (0..).find(|serial| !used.contains(serial)).unwrap_or_default()
    }

    /// Makes a loaded table live, keeping `keep` versions. The table of a kept version makes no new
    /// version if that one is live, or has the label asked for.
    pub fn load(&mut self, mut loaded: Version, keep: usize) {
        let was_live = self.live.clone();
        let was_published = self.published();
        if self.live().is_some_and(|live| live.slots() != loaded.slots()) {
            // The slots may have come from a node that had not removed an older version's row keys.
            for place in 0..self.versions.len() {
                self.mark_stale(self.versions[place].table);
            }
        }
        match self.live() {
            Some(live) if live.has_content_of(&loaded) => {
                loaded.label = live.label.clone();
                loaded.loaded_at = live.loaded_at;
            }
            _ => loaded.label = self.free_label(&loaded),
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

    /// Makes the named version live, or the one loaded before the live one.
    pub fn roll_back(&mut self, label: Option<&str>) -> Result<()> {
        let target = match label {
            Some(label) => self.version(label),
            None => self.before_live(),
        };
        let Some(target) = target else {
            let wanted = label.map_or("older than the live one".into(), quoted);
            fail!("there is no version {wanted}; the index keeps {:?}", self.labels());
        };
        self.switch(Some(target.label.clone()), self.published());
        Ok(())
    }

    fn before_live(&self) -> Option<&Version> {
        let live = self.live.as_ref()?;
        let place = self.versions.iter().position(|version| version.label == *live)?;
        self.versions.get(place + 1)
    }

    /// Drops every version, leaving only the duty to remove their row keys.
    pub fn clear(&mut self) {
        let was_published = self.published();
        self.versions.clear();
        self.switch(None, was_published);
    }

    fn mark_stale(&mut self, table: Serial) {
        if !self.stale_tables.contains(&table) {
            self.stale_tables.push(table);
        }
    }

    fn switch(&mut self, live: Option<String>, was_published: Option<Serial>) {
        self.live = live;
        self.publishing = true;
        if let Some(table) = was_published {
            self.mark_stale(table);
        }
        let published = self.published();
        self.stale_tables.retain(|&table| Some(table) != published);
    }

    /// Records that the row keys match the live version.
    pub fn settle(&mut self) {
        self.publishing = false;
        self.stale_tables.clear();
    }
}
