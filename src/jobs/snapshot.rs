//! A job's view of its index key, and every write to that key.

use super::slices::Slice;
use super::{Job, Ownership};
use crate::error::{Result, fail, quoted};
use crate::index::{Family, Index, Manifest, Serial, Table};
use crate::record::Stored;
use crate::server::{self, Context, Expiry, Key, Keyspace, OwnedText, Text, WritableKey};
use crate::types::value_of;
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
        Ok(value_of::<Index>(&key, "an index")?.map(|index| Self {
            job,
            key: name.retain(),
            manifest: index.manifest().clone(),
            tables: index.tables(),
            identity: Some(index.identity()),
            publisher: Arc::default(),
        }))
    }

    pub fn of_new_index(job: &'a Job, key: &Text, family: Family) -> Self {
        Self {
            job,
            key: key.retain(),
            manifest: Manifest::new(family),
            tables: BTreeMap::new(),
            identity: None,
            publisher: Arc::default(),
        }
    }

    pub fn is_at_home(&self) -> bool {
        self.manifest.family.is_key(self.key.bytes())
    }

    /// A renamed or copied index can be read, but its row keys belong to its original name.
    pub fn require_at_home(&self) -> Result<()> {
        if !self.is_at_home() {
            let (key, home) = (quoted(self.key.bytes()), quoted(self.manifest.family.index_key()));
            fail!("{key} holds an index that was loaded as {home}; rename it back, or delete it");
        }
        Ok(())
    }

    /// The rows and the entries of the live version's whole file.
    pub fn live_size(&self) -> Option<(usize, usize)> {
        let live = self.manifest.live()?;
        let shape = self.tables[&live.table].shape;
        Some((shape.rows, live.shard.as_ref().map_or(shape.entries, |shard| shard.entries)))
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
        let is_same = match (key.value::<Index>(), &self.identity) {
            (Some(index), Some(identity)) => {
                index.identity().ptr_eq(identity) && *index.manifest() == self.manifest
            }
            (None, None) => key.kind() == server::KeyType::Missing,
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
        let expiry = match (manifest.live().filter(|_| sets_expiry), key.value_mut::<Index>()) {
            (_, None) => {
                key.set_value(Index::from_record(&record)?);
                Some(server::unix_millis() + STAGING_LIFE_MILLIS)
            }
            (live, Some(index)) => {
                index.apply(&record)?;
                let has_older_row_keys =
                    self.manifest.published().is_some() || !self.manifest.owed.is_empty();
                match live {
                    None => key.expiry(),
                    // The index must outlive every row key, also those not yet rewritten.
                    Some(_) if manifest.publishing && has_older_row_keys => {
                        key.expiry().zip(manifest.expiry()).map(|(a, b)| a.max(b))
                    }
                    Some(_) => manifest.expiry(),
                }
            }
        };
        let identity = key.value_mut::<Index>().map(|index| {
            index.publisher = Arc::downgrade(&self.publisher);
            index.identity()
        });
        let expiry_changed = key.expiry() != expiry;
        key.set_expiry(expiry);
        drop(key);
        keyspace.replicate_record::<Index>(&self.key, &record);
        if expiry_changed {
            keyspace.replicate_expiry(&self.key, expiry.map(Expiry::new).as_ref());
        }
        keyspace.signal_modified(&self.key);
        (self.manifest, self.identity) = (manifest, identity);
        Ok(())
    }

    pub fn stage(&self, slice: &mut Slice, serial: Serial, number: usize) -> Result<()> {
        let record = self
            .open(slice)?
            .value_mut::<Index>()
            .map(|index| index.stage(serial, &self.tables[&serial], number));
        let record = record.ok_or_else(server::internal_error)?;
        slice.replicate_record::<Index>(&self.key, &record);
        slice.count_sent(record.len());
        Ok(())
    }

    /// Lets replicas tell `publishing` from `interrupted`.
    pub fn send_heartbeat(&self, context: &Context) {
        context.replicate_record::<Index>(&self.key, Index::HEARTBEAT_RECORD);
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
