//! The first step of a load, in which the workers read its file and turn it into an index's table or a catalogue's.

use super::pieces::{Pieces, await_piece, channel_for_pieces};
use crate::jobs::runner::{
    BUDGET, Effect, Inbox, Job, Step, WAIT_FOR_WORKER, parsers, unclaimed_memory, with_unfinished,
};
use crate::settings;
use reco_base::error::{Result, error};
use reco_core::index::Table;
use reco_ingest::catalog;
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

/// The parts of a file, which a reader opens one after another.
type Parts<'p, 'a> = &'p mut dyn Iterator<Item = Result<Part<'a>>>;

/// Reads an index file, and returns its table and whether the file ends with a line end. It notes in the job's report
/// what the file held.
pub async fn read_table(
    job: &Job,
    path: &Path,
    input: Input,
    preset: Option<Kind>,
    options: &LoadOptions,
) -> Result<(Table, bool)> {
    let name = file_name(path);
    let content = read_file(job, path, input, (preset, options), move |parts, options, progress, tally| {
        rows::read(&name, parts, options, parsers()?, progress, tally)
    });
    let Content { table, ids, layout, columns, has_last_line_end } = content.await?;
    job.report.borrow_mut().columns = columns;
    job.report.borrow_mut().note_ids(ids);
    job.report.borrow_mut().layout = Some(layout.word().to_lowercase());
    Ok((table, has_last_line_end))
}

/// Reads a product file.
pub async fn read_catalog(
    job: &Job,
    path: &Path,
    input: Input,
    options: &LoadOptions,
    request: catalog::Request,
) -> Result<catalog::Content> {
    read_file(job, path, input, (None, options), move |parts, options, progress, tally| {
        catalog::read(parts, &request, options, parsers()?, progress, tally)
    })
    .await
}

/// Has a worker read a load's file with `reader`, and returns its result. It counts the good and bad lines in the job's
/// report, even if the file is refused.
async fn read_file<T: Send + 'static>(
    job: &Job,
    path: &Path,
    input: Input,
    (preset, options): (Option<Kind>, &LoadOptions),
    reader: impl for<'a> FnOnce(Parts<'_, 'a>, &ReadOptions, &'a Progress, &mut Tally) -> Result<T>
    + Send
    + 'static,
) -> Result<T> {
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
    let (path, progress) = (path.to_owned(), watched.0.clone());
    let read = move || {
        let (mut tally, progress) = (Tally::default(), &*progress);
        let content = match source {
            Source::File => data_dir().and_then(DataDir::open).and_then(|dir| {
                let listing = dir.list(&path)?;
                progress.total.store(listing.bytes(), Relaxed);
                let content = reader(&mut dir.parts(&listing), &options, progress, &mut tally);
                // If the file has changed during the read, that is the likely cause of any other error, so it is
                // reported first.
                dir.require_unchanged(&listing).and(content)
            }),
            Source::Data(data) => {
                progress.total.store(data.bytes().len() as u64, Relaxed);
                reader(&mut Part::only(data.bytes()), &options, progress, &mut tally)
            }
            Source::Stream(pieces) => reader(&mut Part::only(pieces), &options, progress, &mut tally),
        };
        (content, tally)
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
    let content = content?;
    if job.inbox.is_some() {
        await_index(job).await?;
    }
    Ok(content)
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
