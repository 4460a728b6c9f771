//! Sets a patch's values in the live table, a few items at a time. So its cost follows the patch and not the catalogue,
//! and replicas are sent only what changes.

use crate::jobs::runner::{Effect, Job, Step};
use crate::jobs::steps::CatalogKey;
use reco_base::error::{Result, fail};
use reco_core::catalog::{Catalog, Patch, Side};
use reco_protocol::reports::{Phase, Status};

/// About how many values are looked at for one record.
const VALUES_IN_A_BATCH: usize = 64;

pub async fn patch(job: &Job, patch: &Patch) -> Result<Status> {
    let journal = job.journal.as_ref().ok_or_else(reco_server::internal_error)?;
    let key = job.slice(Effect::Grows, |slice| {
        if CatalogKey::look(slice, job, |catalog| Ok(catalog.is_none()))? {
            fail!("the catalogue has been removed meanwhile");
        }
        job.reserve(slice, patch.table.bytes() as u64, "its values")?;
        let key = CatalogKey::take(slice, job)?;
        key.write(slice, |catalog| {
            let fields = patch.new_fields(&catalog.live)?;
            Ok((!fields.is_empty()).then(|| Catalog::fields_record(Side::Live, &fields)))
        })?;
        slice.signal_modified(&job.key);
        Ok(key)
    });
    let key = key.await?;
    job.enter(Phase::Publishing, patch.table.len());

    let mut items = patch.table.ids().items().peekable();
    let batch = VALUES_IN_A_BATCH.div_ceil(patch.table.columns().len().max(1));
    job.slices(Effect::Grows, |slice| {
        loop {
            key.write(slice, |catalog| {
                let edit = |item| patch.edit(item, &catalog.live, &journal.borrow());
                let edits: Vec<_> = items.by_ref().take(batch).filter_map(edit).collect();
                job.report.borrow_mut().written += edits.len() as u64;
                Ok((!edits.is_empty()).then(|| Catalog::edits_record(Side::Live, &edits)))
            })?;
            job.advance(batch as u64);
            if items.peek().is_none() {
                slice.announce(c"reco.catalog.load", &job.key);
                return Ok(Step::Done(Status::Loaded));
            }
            if slice.is_over() {
                slice.signal_modified(&job.key);
                return Ok(Step::More);
            }
        }
    })
    .await
}
