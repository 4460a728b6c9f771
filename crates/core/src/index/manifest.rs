//! Keeps track of everything about an index except its rows: which versions it has, which of them is current, and which
//! row keys are still to be written or removed.
//!
//! Of the versions that patches make of one full load, at most two are kept: the newest, and the one that it was made
//! from. They are dropped with their full load. The list has the newest version first:
//!
//! ```text
//! load a, patch three times    a+3  a+2  a
//! load b                       b  a+3  a
//! ```
//!
//! The primary decides each change and replicates the whole manifest, so a replica's own settings and clock cannot lead
//! to a different decision.

use super::counts::Counts;
use super::patching::Patched;
use super::shard::holds_index;
use super::version::{Patch, RowKeySet, Serial, Version};
use reco_base::error::{Result, error, quoted};
use serde::{Deserialize, Serialize};

/// What a manifest must know about the file of a patch.
pub struct PatchFile {
    /// The label that the user has asked for, if any.
    pub label: Option<String>,
    /// The [digest](super::Table::digest) of all the file's rows.
    pub digest: u64,
    /// The present time, in Unix milliseconds.
    pub loaded_at: i64,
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
        let of_versions = self.versions.iter().map(|version| (version.table, version.patch_tables()));
        let of_stale = self.stale.iter().map(|stale| (stale.table, &stale.patches[..]));
        of_versions.chain(of_stale).flat_map(|(table, patches)| patches.iter().copied().chain([table]))
    }

    pub fn unused_serial(&self) -> Serial {
        let used: ahash::AHashSet<Serial> = self.tables().collect();
        (0..).find(|serial| !used.contains(serial)).unwrap_or_default()
    }

    /// Makes a newly loaded version current, and drops the oldest full loads until at most `keep` are left.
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
                loaded.replaced = current.replaced.clone();
            }
            _ => {
                loaded.label = self.free_label(&loaded.label, |kept| kept.has_content_of(&loaded));
                loaded.replaced = was_current.clone();
                self.drop_other_patches();
            }
        }
        let was_based_on = self.current().map(|current| current.full_label().to_owned());

        let label = loaded.label.clone();
        match self.versions.iter_mut().find(|version| version.label == label) {
            Some(current) if was_current.as_ref() == Some(&label) => *current = loaded,
            _ => {
                self.versions.retain(|version| version.label != label);
                self.versions.insert(0, loaded);
            }
        }
        let full_loads = self.versions.iter().filter(|version| version.patch.is_none());
        let mut kept: Vec<_> = full_loads.map(|version| version.label.clone()).collect();
        // The oldest load is dropped first, but the one that was current is kept as long as possible.
        kept.sort_by_key(|kept| (*kept != label, Some(kept) != was_based_on.as_ref()));
        kept.truncate(keep.max(1));
        self.versions.retain(|version| kept.iter().any(|kept| kept == version.full_label()));
        self.switch(Some(label), was_published);
    }

    /// Makes a new version of the current one, with `patched` laid over it, and makes that current. `serial` is that of
    /// the new layer, and `old_counts` are those of the current version. Without a `label`, the version is called by
    /// its full load and the patch's number, as in `20260101+3`.
    ///
    /// The same patch again replaces the version that it has made. So a retry leaves the patch undoable, and lets a
    /// node that has missed it catch up with the others.
    pub fn patch(&mut self, patched: &Patched, serial: Serial, old_counts: Counts, file: PatchFile) {
        let Some(current) = self.current().cloned() else { return };
        let of = current.full_label().to_owned();
        let patches = self.versions.iter().filter_map(|version| version.patch.as_ref());
        let last_number = patches.filter(|patch| patch.of == of).map(|patch| patch.number).max().unwrap_or(0);
        let is_repeated = current.ends_with_patch(file.digest);
        let number = last_number.saturating_add(u64::from(!is_repeated));
        let default_label = format!("{of}+{number}");
        let patch = Patch {
            of,
            number,
            tables: [&current.patch_tables()[..patched.kept_patches], &[serial]].concat(),
            counts: patched.counts,
            patched_at: file.loaded_at,
            file_digest: file.digest,
        };
        let mut version = Version { patch: Some(patch), ..current.clone() };
        if !is_repeated {
            version.note_patch_for_all_nodes(file.digest, [old_counts, patched.counts]);
            self.drop_other_patches();
            version.label = self.free_label(&file.label.unwrap_or(default_label), |_| false);
            version.replaced = Some(current.label.clone());
        }
        let (label, place) = (version.label.clone(), self.place_of_current().unwrap_or(0));
        self.versions.splice(place..place + usize::from(is_repeated), [version]);
        self.switch(Some(label), current.row_key_set());
    }

    /// Drops the versions that patches have made of the current version's full load, except the current one.
    fn drop_other_patches(&mut self) {
        let Some(current) = self.current().cloned() else { return };
        self.versions.retain(|version| {
            version.patch.is_none() || version.full_label() != current.full_label() || *version == current
        });
    }

    /// The first of `wanted`, `wanted.2`, `wanted.3` and so on that no version has, or only one that `may_replace`
    /// accepts.
    fn free_label(&self, wanted: &str, may_replace: impl Fn(&Version) -> bool) -> String {
        let mut label = wanted.to_owned();
        let mut attempt = 1;
        while self.version(&label).is_some_and(|kept| !may_replace(kept)) {
            attempt += 1;
            label = format!("{wanted}.{attempt}");
        }
        label
    }

    /// Gives the version with this label, or an error that lists the labels that are kept.
    pub fn require_version(&self, label: &str) -> Result<&Version> {
        let missing = || error!("there is no version {}; the index keeps {:?}", quoted(label), self.labels());
        self.version(label).ok_or_else(missing)
    }

    /// Makes the version with this label current. Without a label, it takes the [previous](Self::previous) one.
    pub fn roll_back(&mut self, label: Option<&str>) -> Result<()> {
        let target = match label {
            Some(label) => self.require_version(label)?,
            None => self.previous().ok_or_else(|| {
                error!("there is no version older than the live one; the index keeps {:?}", self.labels())
            })?,
        };
        self.switch(Some(target.label.clone()), self.published());
        Ok(())
    }

    fn place_of_current(&self) -> Option<usize> {
        self.versions.iter().position(|version| Some(&version.label) == self.current.as_ref())
    }

    /// The version that was current before the current one was made. If that is not kept, it is a patch's full load, or
    /// the next older version.
    pub fn previous(&self) -> Option<&Version> {
        let (current, older) = self.versions[self.place_of_current()?..].split_first()?;
        let replaced = older.iter().find(|version| Some(&version.label) == current.replaced.as_ref());
        let full_load = current.patch.as_ref().and_then(|patch| self.version(&patch.of));
        replaced.or(full_load).or(older.first())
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
