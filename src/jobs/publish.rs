//! The switch, and making the row keys match the version that it made live.

use super::admission::require_access;
use super::audit::{Finding, examine};
use super::changes::Plan;
use super::job::Phase;
use super::slices::{Effect, Slice};
use super::snapshot::{Snapshot, remove};
use super::{Job, Ownership};
use crate::error::Result;
use crate::index::{Manifest, Table, Version};
use crate::server::{self, Access, KeyType, OwnedText, Text};
use std::sync::Arc;

const SLOTS_MOVED: &str = "slots were moving, and their row keys were left as they were";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// A different version: write every row, and start its TTL.
    Replace,
    /// The same version: write only wrong rows, and start its TTL again.
    Renew,
    /// The same version: write only wrong rows and wrong expiries.
    Repair,
}

struct RowKeyWriter {
    expiry: Option<i64>,
    /// `PXAT` and the time.
    expiry_words: Option<[OwnedText; 2]>,
}

impl RowKeyWriter {
    /// Does all that `SET … PXAT` does, without the cost of a command.
    fn set(&self, slice: &Slice, name: &Text, row: &Text) {
        let mut key = slice.write(name);
        if !matches!(key.kind(), KeyType::String | KeyType::Missing) {
            key.unlink();
        }
        key.set_string(row);
        if self.expiry.is_some() {
            key.set_expiry(self.expiry);
        }
        drop(key);
        slice.announce(c"set", name);
        match &self.expiry_words {
            Some([pxat, at]) => {
                slice.notify(c"expire", name);
                slice.replicate(c"SET", &[name, row, pxat, at]);
            }
            None => slice.replicate(c"SET", &[name, row]),
        }
        slice.count_sent(name.bytes().len() + row.bytes().len());
    }

    fn set_expiry(&self, slice: &Slice, name: &Text) {
        slice.write(name).set_expiry(self.expiry);
        slice.announce(if self.expiry.is_some() { c"expire" } else { c"persist" }, name);
        slice.replicate_expiry(name, self.expiry);
        slice.count_sent(name.bytes().len());
    }
}

/// Switches to `manifest`, writes its rows, removes stale ones, and records that all is done.
pub async fn publish(
    job: &Job,
    snapshot: &mut Snapshot<'_>,
    mut manifest: Manifest,
    mode: Mode,
    rate: Option<u64>,
) -> Result<()> {
    let plan = Plan::new(&manifest, snapshot);
    let effect = if plan.live.is_some() { Effect::Grows } else { Effect::Shrinks };
    job.slice(effect, |slice| {
        let now = server::unix_millis();
        // An index whose own TTL was extended can outlive its rows' time.
        if mode != Mode::Repair || manifest.expiry().is_some_and(|at| at <= now) {
            manifest.published_at = now;
            manifest.publishing = true;
        }
        snapshot.commit(slice, manifest.clone())?;
        job.enter(Phase::Publishing, plan.len());
        if mode == Mode::Replace {
            slice.notify(c"reco.switch", &snapshot.key);
        }
        Ok(())
    })
    .await?;

    let expiry = manifest.expiry();
    let writer =
        RowKeyWriter { expiry, expiry_words: expiry.map(|at| ["PXAT", &at.to_string()].map(OwnedText::new)) };
    let has_met_all = plan
        .visit(job, snapshot, effect, rate, |slice, name, row| {
            let finding = match row {
                Some(_) if mode == Mode::Replace => Finding::Different,
                _ => examine(&slice.inspect(name), row, expiry),
            };
            job.audit.update(|audit| audit.count(&finding));
            match (finding, row) {
                (Finding::Right | Finding::Gone, _) => {}
                (Finding::WrongExpiry, _) => writer.set_expiry(slice, name),
                (_, Some(row)) => {
                    writer.set(slice, name, row);
                    job.report.borrow_mut().written += 1;
                }
                (_, None) => remove_row(job, slice, name),
            }
            Ok(())
        })
        .await?;

    manifest.settle();
    job.slice(Effect::Shrinks, |slice| {
        let slots = manifest.live().and_then(Version::slots);
        if slots.is_some() && (!has_met_all || Ownership::steady_slots(slice)?.as_ref() != slots) {
            return Err(job.interrupted(SLOTS_MOVED));
        }
        snapshot.close(slice, manifest.clone())
    })
    .await
}

fn remove_row(job: &Job, slice: &Slice, name: &Text) {
    remove(slice.write(name));
    slice.count_sent(name.bytes().len());
    job.report.borrow_mut().removed += 1;
}

/// Removes an index key that another has superseded, and those of its row keys that `successor` lacks.
pub async fn retire(job: &Job, snapshot: &Snapshot<'_>, successor: Option<Arc<Table>>) -> Result<()> {
    let plan = Plan { spared: successor, ..Plan::new(&snapshot.manifest, snapshot).keys_only() };
    let slots = job.slice(Effect::Reads, |slice| Ownership::steady_slots(slice)).await?;
    require_access(job, snapshot, &plan, Access::Write).await?;
    job.enter(Phase::Publishing, plan.len());
    plan.visit(job, snapshot, Effect::Shrinks, None, |slice, name, _| {
        if examine(&slice.inspect(name), None, None) == Finding::Stale {
            remove_row(job, slice, name);
        }
        Ok(())
    })
    .await?;
    job.slice(Effect::Shrinks, |slice| {
        if slots.is_none() || Ownership::steady_slots(slice)? != slots {
            return Err(job.interrupted(SLOTS_MOVED));
        }
        snapshot.open(slice).map(remove)
    })
    .await
}
