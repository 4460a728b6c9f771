//! A job's view of its index key. Every write that a job makes to that key goes through here.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Effect, Job, Slice};
use crate::types::{IndexType, LiveType, value_of};
use reco_base::error::{Result, error, fail, quoted};
use reco_base::record::Stored;
use reco_core::index::{Contents, Index, Manifest, RowKeySet, Serial, View};
use reco_core::list::Blocking;
use reco_protocol::target::Size;
use reco_server::{Context, Expiry, Key, KeyType, Keyspace, OwnedText, Text, WritableKey};
use std::ffi::CStr;
use std::sync::{Arc, Weak};

/// The TTL that an index key gets when a first load creates it. If that load is cut off before its switch, the key and
/// its staged chunks expire after this long.
const STAGING_LIFE_MILLIS: i64 = 7 * 86_400_000;

/// The keyspace event that announces a record which blocks or unblocks ids, or erases rows.
pub fn event_of(record: &[u8]) -> &'static CStr {
    match Blocking::of_record(record) {
        Some(Blocking::Block) => c"reco.block",
        Some(Blocking::Unblock) => c"reco.unblock",
        None => c"reco.erase",
    }
}

/// A job's own copy of what an index key holds: its manifest, and shared references to its tables.
///
/// Clients can change the key between the job's turns. So before each write, the snapshot checks that the key still
/// holds the same value with the same manifest, and interrupts the job if it does not.
pub struct Snapshot<'a> {
    job: &'a Job,
    /// The name of the key, which in a cluster may be that of a shard.
    pub key: OwnedText,
    /// The manifest as the job last read it from the key, or wrote it there.
    pub manifest: Manifest,
    /// The tables that the manifest named when the snapshot was taken, and the one that the job is loading; and
    /// the blocked ids.
    pub contents: Contents,
    /// The [revision](Index::revision) of those contents.
    revision: u64,
    /// The identity of the key's value, which tells it from any value that later takes its place. It is `None` while
    /// the key does not exist.
    identity: Option<Weak<()>>,
    /// A token to which the index gets a weak reference when the job writes to it. While the token lives, the index's
    /// state is `publishing` and not `interrupted`.
    publisher: Arc<()>,
}

impl<'a> Snapshot<'a> {
    /// Takes a snapshot of the named key, or returns `None` if the key is missing. Fails if it holds anything but a
    /// loaded index.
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
            contents: index.contents(),
            revision: index.revision,
            identity: Some(index.identity()),
            publisher: Arc::default(),
        }))
    }

    /// Takes a snapshot of the job's own key, and fails if that holds no index.
    pub async fn of_existing(job: &'a Job) -> Result<Self> {
        let snapshot = job.slice(Effect::Reads, |slice| Self::take(slice, job, &job.key)).await?;
        snapshot.ok_or_else(|| error!("there is no such index; RECO.INDEXES lists them"))
    }

    /// Makes the snapshot of a key that does not exist yet. `index_key` names the whole index, and differs from `key`
    /// if that is a shard's.
    pub fn of_new_index(job: &'a Job, key: &Text, index_key: &str) -> Self {
        Self {
            job,
            key: key.retain(),
            manifest: Manifest::new(index_key.into()),
            contents: Contents::default(),
            revision: 0,
            identity: None,
            publisher: Arc::default(),
        }
    }

    /// Returns true if the key is the one that the index was loaded as, or a shard of that. It is false after `RENAME`
    /// or `COPY` to another name.
    pub fn is_at_home(&self) -> bool {
        self.manifest.is_at_home(self.key.bytes())
    }

    /// Fails if the index has been renamed or copied to this key. Such an index can be read, but no job may change it,
    /// because its row keys belong to its original name.
    pub fn require_at_home(&self) -> Result<()> {
        if !self.is_at_home() {
            let key = quoted(self.key.bytes());
            let home = quoted(&self.manifest.key);
            fail!("{key} holds an index that was loaded as {home}; rename it back, or delete it");
        }
        Ok(())
    }

    /// Fails unless the key holds the index `index_key` or a shard of it. The key's name does not prove that: `a{1}`
    /// can be a shard of the index `a`, or an index of its own.
    pub fn require_part_of(&self, index_key: &str) -> Result<()> {
        if self.manifest.key != index_key {
            let key = quoted(self.key.bytes());
            fail!("{key} is taken by the index {}; choose another name", quoted(&self.manifest.key));
        }
        Ok(())
    }

    /// Returns true if the current version is one node's part of an index.
    pub fn is_shard(&self) -> bool {
        self.manifest.current().is_some_and(|current| current.shard.is_some())
    }

    /// Notes the snapshot's current version in the job's report.
    pub fn describe_current(&self) {
        self.describe_current_of(&self.manifest);
    }

    /// Notes the current version of a manifest in the job's report. The snapshot must have its tables.
    pub fn describe_current_of(&self, manifest: &Manifest) {
        if let Some(current) = manifest.current() {
            self.job.report.borrow_mut().note_version(current, self.contents.view_of(current).counts);
        }
    }

    /// Returns the rows of the current version, if there is one.
    pub fn current_view(&self) -> Option<View> {
        Some(self.contents.view_of(self.manifest.current()?))
    }

    /// Returns the numbers of rows and entries in the current version, if there is one. For a shard, they are those of
    /// the whole file.
    pub fn current_size(&self) -> Option<Size> {
        let current = self.manifest.current()?;
        Some(Size::of_version(current, self.contents.view_of(current).counts))
    }

    /// Returns the sets of row keys that the index is known to have written, and that may still exist. The current
    /// version's are left out if its publishing was interrupted, since there is no telling which of them were written.
    pub fn own_row_keys(&self) -> impl Iterator<Item = RowKeySet> {
        let manifest = &self.manifest;
        let finished = manifest.published().filter(|_| !manifest.publishing);
        finished.into_iter().chain(manifest.stale.iter().cloned())
    }

    /// Interrupts the job if the key no longer holds the value and the manifest that the snapshot has, or if the key's
    /// slot is leaving this node.
    pub fn require_unchanged(&self, keyspace: &mut Keyspace) -> Result<()> {
        self.require_same(&keyspace.inspect(&self.key))
    }

    /// Makes the checks of [`Self::require_unchanged`] on the key, which is open already.
    fn require_same(&self, key: &Key) -> Result<()> {
        let ownership = Ownership::of_this_tick(key.context)?;
        if ownership.is_some_and(|ownership| !ownership.slots.holds(self.key.bytes())) {
            return Err(self.job.interrupted("the index key's slot is moving to another node"));
        }
        let is_same = match (key.value::<IndexType>(), &self.identity) {
            (Some(index), Some(identity)) => {
                index.identity().ptr_eq(identity)
                    && index.revision == self.revision
                    && *index.manifest() == self.manifest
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

    /// Opens the key for writing, and interrupts the job if the key has changed.
    fn open<'k>(&'k self, keyspace: &'k mut Keyspace) -> Result<WritableKey<'k>> {
        let key = keyspace.write(&self.key);
        self.require_same(&key)?;
        Ok(key)
    }

    /// Replaces the key's manifest, and gives the key the expiry that suits it. Any table that the manifest does not
    /// name is discarded, including one that is partly staged.
    pub fn commit(&mut self, keyspace: &mut Keyspace, manifest: Manifest) -> Result<()> {
        self.write(keyspace, manifest, true)
    }

    /// Does what [`Self::commit`] does, but leaves the key's expiry as it is.
    pub fn amend(&mut self, keyspace: &mut Keyspace, manifest: Manifest) -> Result<()> {
        self.write(keyspace, manifest, false)
    }

    /// Applies a record that blocks or unblocks ids, or erases rows. If the job's report counts what is `affected`, it
    /// adds those that the record has made a difference to.
    pub fn edit(&mut self, slice: &mut Slice, record: &[u8]) -> Result<()> {
        self.require_unchanged(slice)?;
        // Whatever the snapshot shares with the index would have to be copied before it could change.
        self.contents.blocked = Arc::default();
        self.manifest.tables().for_each(|serial| _ = self.contents.tables.remove(&serial));
        let mut key = slice.write(&self.key);
        let index = key.value_mut::<IndexType>().ok_or_else(reco_server::internal_error)?;
        let edited = index.edit(record);
        let Contents { tables, blocked } = index.contents();
        self.contents.tables.extend(tables);
        (self.contents.blocked, self.revision) = (blocked, index.revision);
        self.manifest = index.manifest().clone();
        drop(key);
        let newly_affected = edited? as u64;
        if let Some(affected) = &mut self.job.report.borrow_mut().affected {
            *affected += newly_affected;
        }
        slice.replicate_record::<IndexType>(&self.key, record);
        slice.count_sent(record.len());
        slice.announce(event_of(record), &self.key);
        Ok(())
    }

    /// Discards any staged chunks, and creates the key if it is missing. An existing key keeps its expiry.
    pub fn clear_staging(&mut self, keyspace: &mut Keyspace) -> Result<()> {
        self.write(keyspace, self.manifest.clone(), false)
    }

    /// Writes a manifest to the key, and replicates it. A missing key is created, and expires after
    /// [`STAGING_LIFE_MILLIS`]. An existing key's expiry is only changed if `sets_expiry`.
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

    /// Returns when the index key is to expire once it has this manifest. `present` is when it expires so far. Both
    /// times are in Unix milliseconds, and `None` is never.
    fn expiry_under(&self, manifest: &Manifest, present: Option<i64>) -> Option<i64> {
        if manifest.current().is_none() {
            return present;
        }
        let has_older_row_keys = self.manifest.published().is_some() || !self.manifest.stale.is_empty();
        if manifest.publishing && has_older_row_keys {
            // The index key must outlive every row key, including those that still have the old version's expiry.
            return match (present, manifest.expiry()) {
                (Some(present), Some(new)) => Some(present.max(new)),
                (None, _) | (_, None) => None,
            };
        }
        manifest.expiry()
    }

    /// Adds the chunk `number` of the table `serial` to the key, and replicates it. Chunks must be staged in order.
    pub fn stage(&self, slice: &mut Slice, serial: Serial, number: usize) -> Result<()> {
        let mut key = self.open(slice)?;
        let index = key.value_mut::<IndexType>().ok_or_else(reco_server::internal_error)?;
        let record = index.stage(serial, &self.contents.tables[&serial], number);
        drop(key);
        slice.replicate_record::<IndexType>(&self.key, &record);
        slice.count_sent(record.len());
        Ok(())
    }

    /// Tells replicas that a job is still at work on the index, so that they show it as `publishing` and not as
    /// `interrupted`.
    pub fn send_heartbeat(&self, context: &Context) {
        context.replicate_record::<IndexType>(&self.key, Index::HEARTBEAT_RECORD);
    }

    /// Ends a job's writes by committing this manifest, which must need no more work. If the manifest names no table,
    /// as after a drop, the key is removed instead.
    pub fn close(&mut self, keyspace: &mut Keyspace, manifest: Manifest) -> Result<()> {
        if manifest.tables().next().is_some() {
            return self.commit(keyspace, manifest);
        }
        self.remove(keyspace)
    }

    /// Removes the key, and leaves its row keys alone. It interrupts the job if the key has changed.
    pub fn remove(&self, keyspace: &mut Keyspace) -> Result<()> {
        self.require_unchanged(keyspace)?;
        if self.identity.is_some() {
            keyspace.remove(&self.key);
        }
        Ok(())
    }
}
