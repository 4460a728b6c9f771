//! Reads a product file, and decides whether it may change the catalogue.

use super::patch::patch;
use super::replace::replace;
use crate::jobs::runner::{Effect, Job};
use crate::jobs::steps::{CatalogKey, Input, read_catalog};
use reco_base::error::{Result, fail, quoted};
use reco_core::catalog::{Origin, Patch, Table, field_name, require_same_fields};
use reco_ingest::catalog::{Content, Request};
use reco_protocol::catalog::CatalogOptions;
use reco_protocol::options::LoadOptions;
use reco_protocol::reports::{FieldTypes, Phase, Status};
use reco_protocol::shrinking::{DEFAULT_MAX_SHRINK, require_no_shrinking};
use std::path::PathBuf;

/// A request to load a product file into the catalogue under its job's key, which [`CatalogLoad::run`] carries out.
pub struct CatalogLoad {
    /// The file's path under `reco.data-dir`. For a file that is sent with `DATA` or `STREAM`, it is only a name.
    pub path: PathBuf,
    pub input: Input,
    pub options: LoadOptions,
    pub catalog: CatalogOptions,
}

impl CatalogLoad {
    /// Carries out the load as `job`, and returns the status that it ends with.
    pub async fn run(mut self, job: &Job) -> Result<Status> {
        let request = self.with_live(job, |live| Ok(self.request(live))).await?;
        let input = std::mem::replace(&mut self.input, Input::File);
        let Content { mut items, id_header, has_last_line_end } =
            read_catalog(job, &self.path, input, &self.options, request).await?;
        job.enter(Phase::Checking, 0);
        let id_column = field_name(id_header.as_bytes()).map_or("id".into(), String::from);
        note_content(job, &items.table, id_header);

        let mut origin =
            Origin { id_column, loaded_at: reco_server::unix_millis(), ttl: 0, has_last_line_end };
        let checked = self.with_live(job, |live| {
            if self.catalog.is_patch {
                self.check_patch(live, &items, &origin)
            } else {
                self.check(live, &items.table, &origin)
            }
        });
        let outcome = match checked.await {
            Ok(ttl) => {
                (origin.ttl, job.report.borrow_mut().ttl) = (ttl, ttl);
                if self.options.dry_run {
                    Ok(Status::Checked)
                } else if self.catalog.is_patch {
                    patch(job, &items).await
                } else {
                    items.table.origin = Some(origin);
                    replace(job, std::mem::take(&mut items.table)).await
                }
            }
            Err(error) => Err(error),
        };
        reco_server::free_large(Box::new(items));
        outcome
    }

    /// Lends `read` the live table, which is blank if the key is missing. Fails for a patch of a missing key.
    async fn with_live<T>(&self, job: &Job, read: impl Fn(&Table) -> Result<T>) -> Result<T> {
        job.slice(Effect::Reads, |slice| {
            CatalogKey::look(slice, job, |catalog| match catalog.map(|catalog| &catalog.live) {
                Some(live) if !live.is_blank() => read(live),
                _ if self.catalog.is_patch => {
                    fail!("there is no catalogue {} to patch", quoted(job.key.bytes()))
                }
                _ => read(&Table::default()),
            })
        })
        .await
    }

    fn request(&self, live: &Table) -> Request {
        Request {
            options: self.catalog.clone(),
            live_fields: live.fields().cloned().collect(),
            live_id_column: live.origin.as_ref().map(|origin| origin.id_column.clone()),
        }
    }

    /// Fails if the loaded table may not replace the live one. Otherwise it gives the key's TTL.
    fn check(&self, live: &Table, loaded: &Table, origin: &Origin) -> Result<u64> {
        self.require_same_ids(live, loaded, origin)?;
        let retyped: Vec<_> = self.catalog.types.iter().map(|(name, _)| &name[..]).collect();
        require_same_fields(live, loaded, self.catalog.fields.is_some(), &retyped)?;
        let may_be_cut =
            live.origin.as_ref().is_some_and(|last| last.has_last_line_end && !origin.has_last_line_end);
        let counts = [live, loaded].map(|table| table.len() as u64);
        require_no_shrinking("items", counts, &self.options, DEFAULT_MAX_SHRINK, may_be_cut)?;
        Ok(self.options.ttl.or(live.origin.as_ref().map(|last| last.ttl)).unwrap_or(0))
    }

    /// Does what [`Self::check`] does, for a patch.
    fn check_patch(&self, live: &Table, patch: &Patch, origin: &Origin) -> Result<u64> {
        self.require_same_ids(live, &patch.table, origin)?;
        patch.new_fields(live)?;
        Ok(live.origin.as_ref().map_or(0, |last| last.ttl))
    }

    /// Fails if the file's ids seem to be of another kind than the catalogue's, as SKUs are beside numbers: their
    /// column has another name, which is that of one of the catalogue's fields, or most of a sample of them are
    /// unknown.
    fn require_same_ids(&self, live: &Table, loaded: &Table, origin: &Origin) -> Result<()> {
        const SAMPLE: usize = 1000;
        let ids = loaded.ids();
        let len = ids.len().min(SAMPLE);
        let sample = (0..len).map(|number| ids.place_at(number * ids.len() / len));
        let known = sample.filter(|&item| live.ids().find(ids.id(item)).is_some());
        if let Some(last) = live.origin.as_ref().filter(|_| self.catalog.id.is_none())
            && last.id_column != origin.id_column
            && (live.column(&origin.id_column).is_some() || 2 * known.count() < len)
        {
            let [old, new] = [last, origin].map(|origin| quoted(&origin.id_column));
            fail!(
                "the catalogue has its ids from a column {old}, and this file's column {new} seems to hold others; if \
                 they are right, add ID {new}"
            );
        }
        Ok(())
    }
}

fn note_content(job: &Job, table: &Table, id_header: String) {
    let mut report = job.report.borrow_mut();
    (report.rows, report.items) = (table.len() as u64, table.len() as u64);
    report.entries = table.columns().iter().map(|column| column.len() as u64).sum();
    report.columns = vec![id_header];
    report.fields = Some(FieldTypes::of(table));
}
