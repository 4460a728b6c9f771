//! The first step of a load: its file becomes a table, on the workers.

use super::admission::free_memory;
use super::job::Phase;
use super::slices::{Effect, Step};
use super::{Job, Load, Source, queue, workers};
use crate::error::{Result, error};
use crate::index::Table;
use crate::ingest::{self, DataDir, Part, Progress, Tally};
use crate::server::{self, Flag, SharedBytes};
use crate::settings;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const DEFAULT_MAX_BAD_PERCENT: f64 = 1.0;

/// Stops the worker when the job stops waiting for it.
struct Watched(Arc<Progress>);

impl Drop for Watched {
    fn drop(&mut self) {
        self.0.stop.store(true, Relaxed);
    }
}

pub fn data_dir() -> Result<PathBuf> {
    settings::DATA_DIR
        .get()
        .ok_or_else(|| error!("reco.data-dir is not set; set it in redis.conf, or send the file with DATA"))
}

impl Load {
    pub(super) async fn read(&mut self, job: &Job) -> Result<Table> {
        let free = await_reader(job).await?;
        let options = ingest::Options {
            kind: self.family.kind,
            ids: self.options.ids,
            sort: self.options.sort,
            encoding: self.options.encoding,
            max_bad_percent: self.options.max_bad.unwrap_or(DEFAULT_MAX_BAD_PERCENT),
            max_bytes: settings::MAX_FILE_BYTES.get(),
            max_memory: free.map_or(usize::MAX, |free| free.max(0) as usize),
        };
        let data = match std::mem::replace(&mut self.source, Source::File) {
            Source::Data(text) => Some(server::with_tick_keyspace(|context| SharedBytes::new(text, context))),
            Source::File => None,
        };
        let watched = Watched(Arc::default());
        let (name, path, progress) = (self.file_name(), self.path.clone(), watched.0.clone());
        let read = move |tally: &mut Tally| {
            if let Some(data) = data {
                progress.total.store(data.bytes().len() as u64, Relaxed);
                let part = Part { label: String::new(), bytes: Box::new(data.bytes()) };
                return workers::parsers()?
                    .install(|| ingest::read(&name, [Ok(part)].into_iter(), &options, &progress, tally));
            }
            let dir = DataDir::open(data_dir()?)?;
            let listing = dir.list(&path)?;
            progress.total.store(listing.bytes(), Relaxed);
            let table = workers::parsers()?
                .install(|| ingest::read(&name, dir.parts(&listing), &options, &progress, tally));
            dir.require_unchanged(&listing).and(table)
        };
        let read_and_tally = || {
            let mut tally = Tally::default();
            (read(&mut tally), tally)
        };
        let follow = || job.progress.set((watched.0.done.load(Relaxed), watched.0.total.load(Relaxed)));
        let (table, tally) = job.on_worker_watched(read_and_tally, follow).await?;
        job.report.borrow_mut().lines = tally;
        table
    }
}

/// Waits for a turn to read, oldest job first, and gives the bytes that are free under `maxmemory`.
/// Two readers keep the parsers busy, but only one at a time can be held to a budget.
async fn await_reader(job: &Job) -> Result<Option<i64>> {
    job.enter(Phase::AwaitingReader, 0);
    job.slices(Effect::Reads, |slice| {
        let is_ahead = |other: &Job| match other.phase.get() {
            Phase::AwaitingReader => other.id() < job.id(),
            phase => phase == Phase::Reading || phase == Phase::Checking,
        };
        let readers = if slice.is(Flag::MemoryLimited) { 1 } else { 2 };
        if queue::with_unfinished(slice, |jobs| jobs.iter().filter(|other| is_ahead(other)).count())
            >= readers
        {
            return Ok(Step::Idle("another file to be read"));
        }
        job.enter(Phase::Reading, 0);
        Ok(Step::Done(free_memory(slice, job)))
    })
    .await
}
