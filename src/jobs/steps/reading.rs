//! The first step of a load, in which the workers read its file and turn it into a table.

use super::pieces::{Pieces, await_piece, channel_for_pieces};
use crate::jobs::runner::{
    BUDGET, Effect, Inbox, Job, Step, WAIT_FOR_WORKER, parsers, unclaimed_memory, with_unfinished,
};
use crate::settings;
use reco_base::error::{Result, error};
use reco_core::index::Table;
use reco_ingest::files::{DataDir, Part, Progress, file_name};
use reco_ingest::options::ReadOptions;
use reco_ingest::rows::{self, Content};
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::Kind;
use reco_protocol::reports::{Phase, Status, Tally};
use reco_server::{Context, Flag, OwnedText, SharedBytes};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// A job's handle on the progress of its worker. Dropping it tells the worker to stop, so a job that ends early leaves
/// no thread reading.
struct WatchedWorker(Arc<Progress>);

impl Drop for WatchedWorker {
    fn drop(&mut self) {
        self.0.stop.store(true, Relaxed);
    }
}

/// Returns the directory from which files may be loaded. Fails if `reco.data-dir` is not set.
pub fn data_dir() -> Result<PathBuf> {
    settings::DATA_DIR
        .get()
        .ok_or_else(|| error!("reco.data-dir is not set; set it in redis.conf, or send the file with DATA"))
}

/// The place from which a load gets the bytes of its file.
pub enum Input {
    /// The file that the load names, under `reco.data-dir`.
    File,
    /// The argument of the command's option `DATA`.
    Data(OwnedText),
    /// Pieces that are still to come, through the job's inbox.
    Stream,
}

/// A load's [`Input`] in a form that can be sent to a worker.
enum Source {
    File,
    Data(SharedBytes),
    Stream(Pieces),
}

/// Reads a load's file on the workers, and returns its table and whether the file ends with a line end. It notes in
/// the job's report what the file held, and counts the good and bad lines there even if the file is refused.
pub async fn read_table(
    job: &Job,
    path: &Path,
    input: Input,
    preset: Option<Kind>,
    options: &LoadOptions,
) -> Result<(Table, bool)> {
    match &job.inbox {
        Some(inbox) => await_first_piece(job, inbox).await?,
        None => await_reader(job).await?,
    }
    // Measure the free memory first. `maxmemory` may have changed since the last job, and the reader sizes its first
    // blocks by what is free.
    reco_server::with_tick_keyspace(|context| unclaimed_memory(context));
    let options = ReadOptions::new(options, preset, settings::MAX_FILE_BYTES.get(), &BUDGET)?;
    let (mut feeder, pieces) = channel_for_pieces();
    let source = match input {
        Input::File => Source::File,
        Input::Data(text) => {
            Source::Data(reco_server::with_tick_keyspace(|context| SharedBytes::new(text, context)))
        }
        Input::Stream => Source::Stream(pieces),
    };
    let watched = WatchedWorker(Arc::default());
    let request = ReadRequest { path: path.into(), options, progress: watched.0.clone() };
    let read = move || {
        let mut tally = Tally::default();
        (request.read(source, &mut tally), tally)
    };
    let attend = |context: &Context| {
        let done = watched.0.done.load(Relaxed);
        let Some(inbox) = &job.inbox else {
            job.progress.set((done, watched.0.total.load(Relaxed)));
            return Ok(Step::Wait(WAIT_FOR_WORKER));
        };
        job.progress.set((done, inbox.borrow().file_size().unwrap_or(u64::MAX)));
        feeder.feed(context, job, inbox)
    };
    let (content, tally) = job.on_worker_attended(read, attend).await?;

    job.report.borrow_mut().lines = tally;
    let Content { table, ids, layout, columns, has_last_line_end } = content?;
    job.report.borrow_mut().columns = columns;
    job.report.borrow_mut().note_ids(ids);
    job.report.borrow_mut().layout = Some(layout.word().to_lowercase());
    if job.inbox.is_some() {
        await_index(job).await?;
    }
    Ok((table, has_last_line_end))
}

/// All that a worker needs in order to read a load's file, apart from the bytes.
struct ReadRequest {
    path: PathBuf,
    options: ReadOptions,
    progress: Arc<Progress>,
}

impl ReadRequest {
    /// Reads the file from its source, and counts its lines in `tally`.
    fn read(&self, source: Source, tally: &mut Tally) -> Result<Content> {
        match source {
            Source::File => self.read_file(tally),
            Source::Data(data) => {
                self.progress.total.store(data.bytes().len() as u64, Relaxed);
                self.read_parts(Part::only(data.bytes()), tally)
            }
            Source::Stream(pieces) => self.read_parts(Part::only(pieces), tally),
        }
    }

    /// Reads the file, or the directory of parts, that the path names under `reco.data-dir`.
    fn read_file(&self, tally: &mut Tally) -> Result<Content> {
        let dir = DataDir::open(data_dir()?)?;
        let listing = dir.list(&self.path)?;
        self.progress.total.store(listing.bytes(), Relaxed);
        let content = self.read_parts(dir.parts(&listing), tally);
        // If the file has changed during the read, that is the likely cause of any other error, so it is reported
        // first.
        dir.require_unchanged(&listing)?;
        content
    }

    fn read_parts<'a>(
        &'a self,
        parts: impl Iterator<Item = Result<Part<'a>>>,
        tally: &mut Tally,
    ) -> Result<Content> {
        rows::read(&file_name(&self.path), parts, &self.options, parsers()?, &self.progress, tally)
    }
}

/// Waits until this job may read its file. Only a few jobs read at a time, and the oldest waiting job goes next.
///
/// Under `maxmemory` only one job may be reading or checking, since two might both be refused where each would fit
/// alone. A streamed load neither waits here nor counts, because its sender may be slow.
async fn await_reader(job: &Job) -> Result<()> {
    job.enter(Phase::AwaitingReader, 0);
    job.slices(Effect::Reads, |slice| {
        let most_unchecked = if slice.is(Flag::MemoryLimited) { 1 } else { 2 };
        let others = |is_in: &dyn Fn(&Job) -> bool| {
            with_unfinished(slice, |jobs| {
                jobs.iter().filter(|other| other.inbox.is_none() && is_in(other)).count()
            })
        };
        let waiting = others(&|other| other.phase.get() == Phase::AwaitingReader && other.id() < job.id());
        let reading = waiting + others(&|other| other.phase.get() == Phase::Reading);
        let unchecked = reading + others(&|other| other.phase.get() == Phase::Checking);
        if reading >= parsers()?.files_at_once() || unchecked >= most_unchecked {
            return Ok(Step::Idle("another file to be read"));
        }
        job.enter(Phase::Reading, 0);
        Ok(Step::Done(()))
    })
    .await
}

/// Waits for the first piece of a streamed file, so that the load takes no thread and no memory until its sender has
/// shown up.
async fn await_first_piece(job: &Job, inbox: &RefCell<Inbox>) -> Result<()> {
    job.enter(Phase::Reading, 0);
    job.slices(Effect::Reads, |_| {
        let inbox = inbox.borrow();
        if inbox.has_had_a_piece() { Ok(Step::Done(())) } else { await_piece(job, &inbox) }
    })
    .await
}

/// Waits until no other job is running on this job's index. A rollback or a verification may have started while the
/// streamed file was still arriving.
async fn await_index(job: &Job) -> Result<()> {
    let is_at_work_on_it = |other: &Job| {
        let is_on_it = other.db == job.db && other.index_key() == job.index_key();
        is_on_it && other.id() != job.id() && other.report.borrow().status == Status::Running
    };
    job.slices(Effect::Reads, |slice| {
        let is_taken = with_unfinished(slice, |jobs| jobs.iter().any(|other| is_at_work_on_it(other)));
        Ok(if is_taken { Step::Idle("another job on the index") } else { Step::Done(()) })
    })
    .await
}
