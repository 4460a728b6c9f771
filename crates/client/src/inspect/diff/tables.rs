//! Reads a kept version or a file into a packed table, so that it is compared just as the server would compare
//! it.

use crate::caller::{Activity, Cancellation, Task};
use crate::datasets::versions::Labels;
use crate::datasets::{Dataset, Row, scan};
use crate::input::{Source, name_of};
use crate::messages::with_hint;
use crate::servers::Primaries;
use anyhow::{Result, anyhow};
use reco_core::budget::UNLIMITED;
use reco_core::index::{Batch, Builder, Shaping, Table};
use reco_core::list::{End, JsonList, RankedList, go_on_if};
use reco_ingest::files::{Part, Progress};
use reco_ingest::options::ReadOptions;
use reco_ingest::rows;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::Kind;
use reco_protocol::reports::Tally;
use std::path::Path;

/// Reads the version that has these labels from the servers.
pub fn of_version(
    index: &Dataset,
    labels: &Labels,
    primaries: &mut Primaries,
    task: &mut dyn Task,
    cancellation: &dyn Cancellation,
) -> Result<Table> {
    let mut builder = Builder::of_lists(Shaping::default());
    let mut batch = Batch::default();
    let mut rows_read = 0;
    scan::each_page(index, labels, primaries, cancellation, |rows| {
        for Row { key, entries, .. } in rows {
            JsonList(entries.as_bytes()).scan(End::Top, 0, &mut |entry| {
                batch.push_id(&entry.id);
                if let Some(score) = entry.score.first_column() {
                    batch.push_score(score);
                }
                go_on_if(true)
            })?;
            batch.end_row(key.as_bytes());
        }
        rows_read += rows.len();
        task.show(Activity::Reading, scan::percent_of(index, rows_read));
        Ok(builder.add(std::slice::from_mut(&mut batch))?)
    })?;
    Ok(builder.finish(false)?.table)
}

/// Reads a file as a load would. `kind` is that of the index, if the index is a preset. Also returns a sentence
/// for each of the first lines that a load would leave out.
pub fn of_file(
    path: &Path,
    kind: Option<Kind>,
    options: &LoadOptions,
    task: &mut dyn Task,
) -> Result<(Table, Vec<String>)> {
    options.require_columns_of_an_index()?;
    let source = Source::new(&[path.into()], options)?;
    let options = ReadOptions::new(options, kind, u64::MAX, &UNLIMITED)?;
    let parsers = rayon::ThreadPoolBuilder::new().build()?;
    let (progress, mut tally) = (Progress::default(), Tally::default());
    let content = source.pipe_to(task, |text| {
        rows::read(&name_of(path), Part::only(text), &options, &parsers, &progress, &mut tally)
    })?;
    let content = content.map_err(|error| anyhow!("{}: {}", name_of(path), with_hint(&error.message)))?;
    Ok((content.table, tally.errors))
}
