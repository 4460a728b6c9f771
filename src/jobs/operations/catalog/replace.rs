//! Replaces a catalogue's table with a loaded one, without losing what the file does not have.
//!
//! The loaded table is staged and sent to the replicas. Two kinds of edit then complete it: the values of the fields
//! that are kept, and the writes in the job's journal. The switch comes in the slice in which the journal runs empty.

use crate::jobs::runner::{Effect, Job, Slice, Step};
use crate::jobs::steps::CatalogKey;
use reco_base::error::Result;
use reco_core::catalog::{Catalog, Column, Field, Side, Table, carried_edits, fields_to_keep};
use reco_protocol::reports::{Phase, Status};

/// How many items are carried over in one record.
const BATCH: usize = 64;

pub async fn replace(job: &Job, table: Table) -> Result<Status> {
    let ttl = table.origin.as_ref().map_or(0, |origin| origin.ttl);
    job.enter(Phase::Staging, table.len());
    let mut table = Some(table);
    let key = job
        .slice(Effect::Grows, |slice| {
            let key = CatalogKey::take(slice, job)?;
            key.stage(slice, table.take()).map(|_| key)
        })
        .await?;
    let complete = async {
        send_staged(job, &key).await?;
        carry_over(job, &key).await?;
        catch_up_and_switch(job, &key, ttl).await
    };
    let outcome = complete.await;
    if outcome.is_err() {
        reco_server::with_tick_keyspace(|keyspace| key.discard_staged(keyspace));
    }
    outcome.map(|()| Status::Loaded)
}

fn staged(catalog: &Catalog) -> Result<&Table> {
    catalog.staged().ok_or_else(reco_server::internal_error)
}

async fn send_staged(job: &Job, key: &CatalogKey<'_>) -> Result<()> {
    job.slices(Effect::Grows, |slice| {
        while let Some(items) = key.stage(slice, None)? {
            job.progress.update(|(_, total)| (items as u64, total));
            if slice.is_over() {
                return Ok(Step::More);
            }
        }
        Ok(Step::Done(()))
    })
    .await
}

/// Adds the fields that are kept to the staged table. Returns those that have values, and the memory that they take.
fn keep_fields(slice: &mut Slice, key: &CatalogKey) -> Result<(Vec<Field>, usize)> {
    let (mut with_values, mut bytes) = (Vec::new(), 0);
    key.write(slice, |catalog| {
        let kept = fields_to_keep(&catalog.live, staged(catalog)?);
        let columns = kept.iter().filter_map(|field| catalog.live.column(&field.name));
        let columns: Vec<_> = columns.filter(|column| column.len() > 0).collect();
        bytes = columns.iter().copied().map(Column::bytes).sum();
        with_values = columns.iter().map(|column| column.field.clone()).collect();
        staged(catalog)?.require_room_for_fields(kept.len())?;
        Ok((!kept.is_empty()).then(|| Catalog::fields_record(Side::Staged, &kept)))
    })?;
    Ok((with_values, bytes))
}

/// Copies the values of the fields that are kept. It goes by ids, since commands may move items between its slices.
async fn carry_over(job: &Job, key: &CatalogKey<'_>) -> Result<()> {
    let kept = job.slice(Effect::Grows, |slice| {
        let (kept, bytes) = keep_fields(slice, key)?;
        job.reserve(slice, bytes as u64, "the fields that it keeps").map(|()| kept)
    });
    let kept = kept.await?;
    // The id of the last item that has been looked at, or `None` when none is left.
    let mut last_id = (!kept.is_empty()).then(Vec::new);
    job.slices(Effect::Grows, |slice| {
        while let Some(after) = last_id.take() {
            key.write(slice, |catalog| {
                let ids = catalog.live.ids();
                let items: Vec<_> = ids.items_from(ids.place_after(&after)).take(BATCH).collect();
                last_id = items.last().map(|&item| ids.id(item).into());
                let edits = carried_edits(&catalog.live, &items, &kept, staged(catalog)?);
                Ok((!edits.is_empty()).then(|| Catalog::edits_record(Side::Staged, &edits)))
            })?;
            if slice.is_over() {
                return Ok(Step::More);
            }
        }
        Ok(Step::Done(()))
    })
    .await
}

async fn catch_up_and_switch(job: &Job, key: &CatalogKey<'_>, ttl: u64) -> Result<()> {
    let journal = job.journal.as_ref().ok_or_else(reco_server::internal_error)?;
    let mut left_by_last_slice = usize::MAX;
    job.slices(Effect::Grows, |slice| {
        // Each slice leaves less than the last one did, however quickly clients write, so the journal runs empty.
        while journal.borrow().len() >= left_by_last_slice || !slice.is_over() {
            let Some((id, writes)) = journal.borrow_mut().pop() else { break };
            let written = key.write(slice, |catalog| {
                let edits: Vec<_> = writes.edits(&id, staged(catalog)?).collect();
                Ok(Some(Catalog::edits_record(Side::Staged, &edits)))
            });
            written.map_err(|error| {
                error.within(|cause| format!("a write made meanwhile would be lost, as {cause}"))
            })?;
        }
        left_by_last_slice = journal.borrow().len();
        if left_by_last_slice > 0 {
            return Ok(Step::More);
        }
        // A command may have made a field, and removed its values again.
        keep_fields(slice, key)?;
        key.switch(slice, ttl)?;
        slice.announce(c"reco.catalog.load", &job.key);
        Ok(Step::Done(()))
    })
    .await
}
