//! A job's access to the key of a catalogue. Every write that a load makes to that key goes through here.

use crate::jobs::cluster::Ownership;
use crate::jobs::runner::{Job, Slice, refusal_to_write};
use crate::types::{CatalogType, Model, value_of};
use reco_base::error::Result;
use reco_base::record::Stored;
use reco_core::catalog::{Catalog, Table};
use reco_server::{Expiry, Flag, Keyspace};
use std::sync::Weak;

/// The catalogue under a job's key, from the job's first write on. Clients can replace or remove the key between the
/// job's turns, so each use checks that it still holds the same value, and interrupts the job if it does not.
pub struct CatalogKey<'a> {
    job: &'a Job,
    identity: Weak<()>,
}

fn require_slot(keyspace: &Keyspace, job: &Job) -> Result<()> {
    if Ownership::of_this_tick(keyspace)?.is_some_and(|ownership| !ownership.slots.holds(job.key.bytes())) {
        return Err(job.interrupted("the key's slot is moving to another node"));
    }
    Ok(())
}

impl<'a> CatalogKey<'a> {
    /// Lends `read` the catalogue under the job's key, if there is one. Fails if the key holds another type, or if its
    /// slot is not this node's.
    pub fn look<T>(
        keyspace: &mut Keyspace,
        job: &Job,
        read: impl FnOnce(Option<&Catalog>) -> Result<T>,
    ) -> Result<T> {
        require_slot(keyspace, job)?;
        read(value_of::<CatalogType>(&keyspace.inspect(&job.key), Catalog::DESCRIPTION)?)
    }

    /// Takes hold of the catalogue under the job's key. If the key is missing, it gets a blank one, which reads as a
    /// missing key does.
    pub fn take(keyspace: &mut Keyspace, job: &'a Job) -> Result<Self> {
        if let Some(identity) = Self::look(keyspace, job, |catalog| Ok(catalog.map(Catalog::identity)))? {
            return Ok(Self { job, identity });
        }
        let blank = Catalog::default();
        let identity = blank.identity();
        blank.records(&mut |record| keyspace.replicate_record::<CatalogType>(&job.key, record));
        keyspace.write(&job.key).set_value::<CatalogType>(blank);
        keyspace.signal_modified(&job.key);
        Ok(Self { job, identity })
    }

    /// Lends `change` the catalogue. The caller must replicate whatever that changes.
    fn with<T>(&self, keyspace: &mut Keyspace, change: impl FnOnce(&mut Catalog) -> Result<T>) -> Result<T> {
        require_slot(keyspace, self.job)?;
        let mut key = keyspace.write(&self.job.key);
        match key.value_mut::<CatalogType>().filter(|catalog| catalog.identity().ptr_eq(&self.identity)) {
            Some(catalog) => change(catalog),
            None => Err(self.job.interrupted("the key was replaced, deleted, renamed, evicted or expired")),
        }
    }

    fn send(&self, slice: &mut Slice, record: &[u8]) {
        slice.replicate_record::<CatalogType>(&self.job.key, record);
        slice.count_sent(record.len());
    }

    /// Applies and replicates the record that `make` gives for the catalogue as it is now, if it gives one.
    pub fn write(
        &self,
        slice: &mut Slice,
        make: impl FnOnce(&Catalog) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let record = self.with(slice, |catalog| {
            let record = make(catalog)?;
            record.iter().try_for_each(|record| catalog.apply(record)).map(|()| record)
        })?;
        record.iter().for_each(|record| self.send(slice, record));
        Ok(())
    }

    /// Replicates the next record of the staged table, after making `first` that table if it is given. Returns how many
    /// items have been sent, or `None` if no record was left.
    pub fn stage(&self, slice: &mut Slice, first: Option<Table>) -> Result<Option<usize>> {
        let next = self.with(slice, |catalog| {
            first.into_iter().for_each(|table| catalog.stage(table));
            Ok(catalog.next_staged_record())
        })?;
        Ok(next.inspect(|(record, _)| self.send(slice, record)).map(|(_, items)| items))
    }

    /// Makes the staged table live, and lets the key expire after `ttl` seconds, or never if that is 0.
    pub fn switch(&self, slice: &mut Slice, ttl: u64) -> Result<()> {
        self.write(slice, |_| Ok(Some(Catalog::SWITCH_RECORD.into())))?;
        let expiry =
            (ttl > 0).then(|| Expiry::new(reco_server::unix_millis().saturating_add_unsigned(1000 * ttl)));
        if expiry.is_some() || slice.inspect(&self.job.key).expiry().is_some() {
            slice.expire(&self.job.key, expiry.as_ref());
        }
        Ok(())
    }

    /// Removes what a failed job has staged, and the key too if it holds nothing else. If the server cannot take a
    /// write now, the staged table stays until the next load.
    pub fn discard_staged(&self, keyspace: &mut Keyspace) {
        let key = &self.job.key;
        if keyspace.is(Flag::Replica) || refusal_to_write(keyspace, key).is_some() {
            return;
        }
        // An error here is ignored, because the job has failed already and its first error is the one to report.
        let discard =
            |catalog: &mut Catalog| catalog.apply(Catalog::DISCARD_RECORD).map(|()| catalog.live.is_blank());
        match self.with(keyspace, discard) {
            Ok(true) => keyspace.remove(key),
            Ok(false) => keyspace.replicate_record::<CatalogType>(key, Catalog::DISCARD_RECORD),
            Err(_) => {}
        }
    }
}
