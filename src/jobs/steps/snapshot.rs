//! A job's view of its index key, and every write to that key.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Job, Slice};
use crate::types::{IndexType, LiveType, value_of};
use reco_base::error::{Result, fail, quoted};
use reco_base::record::Stored;
use reco_core::index::{Index, Manifest, RowKeySet, Serial, Table, View};
use reco_protocol::target::Size;
use reco_server::{Context, Expiry, Key, KeyType, Keyspace, OwnedText, Text, WritableKey};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// How long a first load that never switches leaves its staged chunks behind.
const STAGING_LIFE_MILLIS: i64 = 7 * 86_400_000;

pub struct Snapshot<'a> {
    job: &'a Job,
    pub key: OwnedText,
    /// As last read from the key, or written to it.
    pub manifest: Manifest,
    pub tables: BTreeMap<Serial, Arc<Table>>,
    /// `None` while the key does not exist.
    identity: Option<Weak<()>>,
    publisher: Arc<()>,
}

impl<'a> Snapshot<'a> {
    /// `None` if the key is missing.
    pub fn take(keyspace: &mut Keyspace, job: &'a Job, name: &Text) -> Result<Option<Self>> {
        let key = keyspace.inspect(name);
        if key.value::<LiveType>().is_some() {
            fail!(
                WrongType,
                "the key {} holds a live index, which has no loads or versions",
                quoted(name.bytes())
            );
        }
        Ok(value_of::<IndexType>(&key, "an index")?.map(|index| Self {
            job,
            key: name.retain(),
            manifest: index.manifest().clone(),
            tables: index.tables(),
            identity: Some(index.identity()),
            publisher: Arc::default(),
        }))
    }

    pub fn of_new_index(job: &'a Job, key: &Text, index_key: &str) -> Self {
        Self {
            job,
            key: key.retain(),
            manifest: Manifest::new(index_key.into()),
            tables: BTreeMap::new(),
            identity: None,
            publisher: Arc::default(),
        }
    }

    pub fn is_at_home(&self) -> bool {
        self.manifest.is_at_home(self.key.bytes())
    }

    /// A renamed or copied index can be read, but its row keys belong to its original name.
    pub fn require_at_home(&self) -> Result<()> {
        if !self.is_at_home() {
            let key = quoted(self.key.bytes());
            let home = quoted(&self.manifest.key);
            fail!("{key} holds an index that was loaded as {home}; rename it back, or delete it");
        }
        Ok(())
    }

    /// An index key may be spelled as a shard of another index is.
    pub fn require_part_of(&self, index_key: &str) -> Result<()> {
        if self.manifest.key != index_key {
            let key = quoted(self.key.bytes());
            fail!("{key} is taken by the index {}; choose another name", quoted(&self.manifest.key));
        }
        Ok(())
    }

    /// The rows of the version, kept or being loaded, that has this table.
    pub fn view_of(&self, table: Serial) -> View {
        self.tables[&table].clone().into()
    }

    pub fn current_view(&self) -> Option<View> {
        Some(self.view_of(self.manifest.current()?.table))
    }

    /// Of the current version's whole file.
    pub fn current_size(&self) -> Option<Size> {
        let current = self.manifest.current()?;
        let mut size = Size::from(&*self.tables[&current.table]);
        if let Some(shard) = &current.shard {
            size.entries = shard.entries as u64;
        }
        Some(size)
    }

    /// The row keys that the index is known to have written, and that may still exist. After an interruption,
    /// there is no telling which of the current version's those are.
    pub fn own_row_keys(&self) -> impl Iterator<Item = RowKeySet> {
        let manifest = &self.manifest;
        let finished = manifest.published().filter(|_| !manifest.publishing);
        finished.into_iter().chain(manifest.stale.iter().cloned())
    }

    /// Fails if the key no longer holds the value that the job started with, or is leaving this node.
    pub fn require_unchanged(&self, keyspace: &mut Keyspace) -> Result<()> {
        self.require_same(&keyspace.inspect(&self.key))
    }

    fn require_same(&self, key: &Key) -> Result<()> {
        let ownership = Ownership::of_this_tick(key.context)?;
        if ownership.is_some_and(|ownership| !ownership.slots.holds(self.key.bytes())) {
            return Err(self.job.interrupted("the index key's slot is moving to another node"));
        }
        let is_same = match (key.value::<IndexType>(), &self.identity) {
            (Some(index), Some(identity)) => {
                index.identity().ptr_eq(identity) && *index.manifest() == self.manifest
            }
            (None, None) => key.kind() == KeyType::Missing,
            _ => false,
        };
        if !is_same {
            return Err(self
                .job
                .interrupted("the index key was changed, deleted, renamed, evicted or expired"));
        }
        Ok(())
    }

    fn open<'k>(&'k self, keyspace: &'k mut Keyspace) -> Result<WritableKey<'k>> {
        let key = keyspace.write(&self.key);
        self.require_same(&key)?;
        Ok(key)
    }

    /// Replaces the manifest, which also discards staged chunks that it does not name.
    pub fn commit(&mut self, keyspace: &mut Keyspace, manifest: Manifest) -> Result<()> {
        self.write(keyspace, manifest, true)
    }

    /// Discards staged chunks, creating the key if need be. An expiry set by hand stays as it is.
    pub fn clear_staging(&mut self, keyspace: &mut Keyspace) -> Result<()> {
        self.write(keyspace, self.manifest.clone(), false)
    }

    fn write(&mut self, keyspace: &mut Keyspace, manifest: Manifest, sets_expiry: bool) -> Result<()> {
        let record = Index::manifest_record(&manifest);
        let mut key = self.open(keyspace)?;
        let expiry = match key.value_mut::<IndexType>() {
            None => {
                key.set_value::<IndexType>(Index::from_record(&record)?);
                Some(reco_server::unix_millis() + STAGING_LIFE_MILLIS)
            }
            Some(index) => {
                index.apply(&record)?;
                if sets_expiry { self.expiry_under(&manifest, key.expiry()) } else { key.expiry() }
            }
        };
        let index = key.value_mut::<IndexType>().ok_or_else(reco_server::internal_error)?;
        index.publisher = Arc::downgrade(&self.publisher);
        let identity = index.identity();
        let expiry_changed = key.expiry() != expiry;
        key.set_expiry(expiry);
        drop(key);
        keyspace.replicate_record::<IndexType>(&self.key, &record);
        if expiry_changed {
            keyspace.replicate_expiry(&self.key, expiry.map(Expiry::new).as_ref());
        }
        keyspace.signal_modified(&self.key);
        self.manifest = manifest;
        self.identity = Some(identity);
        Ok(())
    }

    /// When the index key is to expire once it has this manifest. `None` is never.
    fn expiry_under(&self, manifest: &Manifest, current: Option<i64>) -> Option<i64> {
        if manifest.current().is_none() {
            return current;
        }
        let has_older_row_keys = self.manifest.published().is_some() || !self.manifest.stale.is_empty();
        if manifest.publishing && has_older_row_keys {
            // The index must outlive every row key, also those not yet rewritten.
            return match (current, manifest.expiry()) {
                (Some(current), Some(new)) => Some(current.max(new)),
                (None, _) | (_, None) => None,
            };
        }
        manifest.expiry()
    }

    pub fn stage(&self, slice: &mut Slice, serial: Serial, number: usize) -> Result<()> {
        let mut key = self.open(slice)?;
        let index = key.value_mut::<IndexType>().ok_or_else(reco_server::internal_error)?;
        let record = index.stage(serial, &self.tables[&serial], number);
        drop(key);
        slice.replicate_record::<IndexType>(&self.key, &record);
        slice.count_sent(record.len());
        Ok(())
    }

    /// Lets replicas tell `publishing` from `interrupted`.
    pub fn send_heartbeat(&self, context: &Context) {
        context.replicate_record::<IndexType>(&self.key, Index::HEARTBEAT_RECORD);
    }

    /// Commits a manifest that needs no more work, or removes the key if nothing is left in it.
    pub fn close(&mut self, keyspace: &mut Keyspace, manifest: Manifest) -> Result<()> {
        if manifest.tables().next().is_some() {
            return self.commit(keyspace, manifest);
        }
        self.remove(keyspace)
    }

    pub fn remove(&self, keyspace: &mut Keyspace) -> Result<()> {
        self.require_unchanged(keyspace)?;
        if self.identity.is_some() {
            keyspace.remove(&self.key);
        }
        Ok(())
    }
}
