//! The first step of a load: its file becomes a table, on the workers.

use super::admission::free_memory;
use crate::jobs::runner::{Effect, Job, Step, parsers, with_unfinished};
use crate::settings;
use reco_base::error::{Result, error};
use reco_core::index::Table;
use reco_ingest::files::{DataDir, Part, Progress, file_name};
use reco_ingest::options::{LoadOptions, ReadOptions};
use reco_ingest::presets::Kind;
use reco_ingest::reports::{Phase, Tally};
use reco_ingest::rows;
use reco_server::{Flag, OwnedText, SharedBytes};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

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

/// Where a load's bytes are.
pub enum Input {
    /// In the file that the load names, under `reco.data-dir`.
    File,
    Data(OwnedText),
}

/// Also notes the counts of lines in the job's report.
pub async fn read_table(
    job: &Job,
    path: &Path,
    input: Input,
    kind: Kind,
    options: &LoadOptions,
) -> Result<Table> {
    let free = await_reader(job).await?;
    let max_memory = free.map_or(usize::MAX, |free| free.max(0) as usize);
    let options = options.for_reading(kind, settings::MAX_FILE_BYTES.get(), max_memory)?;
    let data = match input {
        Input::Data(text) => Some(reco_server::with_tick_keyspace(|context| SharedBytes::new(text, context))),
        Input::File => None,
    };
    let watched = Watched(Arc::default());
    let reading = ReadRequest { path: path.into(), options, progress: watched.0.clone() };
    let read = move || {
        let mut tally = Tally::default();
        let table = match data {
            Some(data) => reading.of_data(data.bytes(), &mut tally),
            None => reading.of_file(&mut tally),
        };
        (table, tally)
    };
    let follow = || job.progress.set((watched.0.done.load(Relaxed), watched.0.total.load(Relaxed)));
    let (table, tally) = job.on_worker_watched(read, follow).await?;
    job.report.borrow_mut().lines = tally;
    table
}

/// The worker's side.
struct ReadRequest {
    path: PathBuf,
    options: ReadOptions,
    progress: Arc<Progress>,
}

impl ReadRequest {
    fn of_data(&self, data: &[u8], tally: &mut Tally) -> Result<Table> {
        self.progress.total.store(data.len() as u64, Relaxed);
        let parts = [Ok(Part { label: String::new(), bytes: Box::new(data) })].into_iter();
        parsers()?.install(|| rows::read(&file_name(&self.path), parts, &self.options, &self.progress, tally))
    }

    fn of_file(&self, tally: &mut Tally) -> Result<Table> {
        let dir = DataDir::open(data_dir()?)?;
        let listing = dir.list(&self.path)?;
        self.progress.total.store(listing.bytes(), Relaxed);
        let parts = dir.parts(&listing);
        let table = parsers()?
            .install(|| rows::read(&file_name(&self.path), parts, &self.options, &self.progress, tally));
        // A change explains any fault that the read met.
        dir.require_unchanged(&listing)?;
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
        let ahead = with_unfinished(slice, |jobs| jobs.iter().filter(|other| is_ahead(other)).count());
        if ahead >= readers {
            return Ok(Step::Idle("another file to be read"));
        }
        job.enter(Phase::Reading, 0);
        Ok(Step::Done(free_memory(slice, job)))
    })
    .await
}
