//! A load: read and check the whole file, stage its table, then publish it.

use super::admission::{free_memory, require_access, require_memory};
use super::changes::Plan;
use super::job::Phase;
use super::pace::Throttle;
use super::publish::{Mode, publish};
use super::report::Status;
use super::slices::{Effect, Step};
use super::snapshot::Snapshot;
use super::{Job, queue, workers};
use crate::error::{Result, error, fail};
use crate::index::{Family, Serial, Table, Version};
use crate::ingest::{self, DataDir, IdMode, Part, Progress, Tally};
use crate::server::{self, Access, Context, Flag, OwnedText, SharedBytes};
use crate::settings;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

#[derive(Clone, Default)]
pub struct LoadOptions {
    pub ttl: Option<u64>,
    pub version: Option<String>,
    pub no_keys: bool,
    pub prefix: String,
    pub dry_run: bool,
    pub max_bad: Option<f64>,
    pub max_shrink: Option<f64>,
    pub ids: IdMode,
    pub sort: bool,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub rate: Option<u64>,
    pub is_async: bool,
}

pub enum Source {
    /// The file that the load names, under `reco.data-dir`.
    File,
    Data(OwnedText),
}

pub struct Load {
    pub family: Family,
    pub path: PathBuf,
    pub source: Source,
    pub options: LoadOptions,
}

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
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into()
    }

    pub async fn run(mut self, job: &Job) -> Result<Status> {
        job.slice(Effect::Reads, |slice| self.snapshot(slice, job)).await?;
        let table = Arc::new(self.read(job).await?);

        job.enter(Phase::Checking, 0);
        let mut snapshot = job.slice(Effect::Reads, |slice| self.snapshot(slice, job)).await?;
        let live = snapshot.manifest.live().map(|live| live.table);
        if let Some(live) = live {
            self.require_no_shrinking(&table, &snapshot.tables[&live])?;
        }
        let (kept, text_ids) = find_kept_copy(job, &snapshot, table.clone()).await?;
        let serial = kept.unwrap_or_else(|| snapshot.manifest.unused_serial());
        snapshot.tables.entry(serial).or_insert(table);

        let mut manifest = snapshot.manifest.clone();
        manifest.load(self.version(serial), settings::KEEP_VERSIONS.get() as usize);
        if let Some(version) = manifest.live() {
            let mut report = job.report.borrow_mut();
            report.describe(version, &snapshot.tables[&serial]);
            report.text_ids = text_ids;
        }
        let plan = Plan::new(&manifest, &snapshot);
        require_access(job, &snapshot, &plan, Access::Write).await?;
        require_memory(job, &snapshot, &plan).await?;
        if self.options.dry_run {
            return Ok(Status::Checked);
        }

        let mode = if live == Some(serial) { Mode::Renew } else { Mode::Replace };
        let outcome = async {
            if kept.is_none() {
                self.stage(job, &mut snapshot, serial).await?;
            }
            publish(job, &mut snapshot, manifest, mode, self.options.rate).await
        };
        let outcome = outcome.await;
        if outcome.is_err() && job.phase.get() == Phase::Staging {
            server::with_tick_context(|context| discard_staged(context, &mut snapshot));
        }
        outcome.map(|()| Status::Loaded)
    }

    fn snapshot<'a>(&self, context: &Context, job: &'a Job) -> Result<Snapshot<'a>> {
        let snapshot =
            Snapshot::take(context, job)?.unwrap_or_else(|| Snapshot::of_new_index(job, self.family.clone()));
        snapshot.require_at_home()?;
        Ok(snapshot)
    }

    async fn read(&mut self, job: &Job) -> Result<Table> {
        let free = await_reader(job).await?;
        let options = ingest::Options {
            kind: self.family.kind,
            ids: self.options.ids,
            sort: self.options.sort,
            encoding: self.options.encoding,
            max_bad_percent: self.options.max_bad.unwrap_or(1.0),
            max_bytes: settings::MAX_FILE_BYTES.get(),
            max_memory: free.map_or(usize::MAX, |free| free.max(0) as usize),
        };
        let data = match std::mem::replace(&mut self.source, Source::File) {
            Source::Data(text) => Some(server::with_tick_context(|context| SharedBytes::new(text, context))),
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
        let (table, tally) = job.on_worker(read_and_tally, follow).await?;
        job.report.borrow_mut().lines = tally;
        table
    }

    fn require_no_shrinking(&self, table: &Table, live: &Table) -> Result<()> {
        let limit = self.options.max_shrink.unwrap_or(self.family.kind.default_max_shrink());
        let sizes = [
            ("rows", table.shape.rows, live.shape.rows),
            ("entries", table.shape.entries, live.shape.entries),
        ];
        for (what, new, old) in sizes {
            if new < old && (old - new) as f64 * 100.0 >= limit * old as f64 {
                fail!(
                    "its {what} would fall from {old} to {new}, by {limit}% or more; if that is right, add MAXSHRINK 100"
                );
            }
        }
        Ok(())
    }

    fn version(&self, table: Serial) -> Version {
        let now = jiff::Timestamp::now();
        let label = self
            .options
            .version
            .clone()
            .or_else(|| super::nightly::date_in(&self.file_name()).map(String::from));
        Version {
            label: label.unwrap_or_else(|| now.strftime("%Y%m%dT%H%M%SZ").to_string()),
            table,
            loaded_at: now.as_millisecond(),
            ttl: self.options.ttl.unwrap_or(self.family.default_ttl()),
            has_row_keys: !self.options.no_keys,
        }
    }

    /// Sends the table to replicas and the AOF. Readers see nothing of it yet.
    async fn stage(&self, job: &Job, snapshot: &mut Snapshot<'_>, serial: Serial) -> Result<()> {
        let (chunks, rows) = (snapshot.tables[&serial].chunks(), snapshot.tables[&serial].shape.rows);
        job.enter(Phase::Staging, chunks);
        job.slice(Effect::Grows, |slice| snapshot.clear_staging(slice)).await?;
        // With no row keys to throttle, RATE paces the rows on their way to the replicas.
        let mut throttle = Throttle::new(self.options.rate.filter(|_| self.options.no_keys));
        let (mut next, mut last_heartbeat) = (0, Instant::now());
        job.slices(Effect::Grows, |slice| {
            while next < chunks {
                if !throttle.is_open() {
                    drop(snapshot.open(slice)?);
                    if last_heartbeat.elapsed().as_secs() >= 1 {
                        snapshot.send_heartbeat(slice);
                        last_heartbeat = Instant::now();
                    }
                    return Ok(Step::Idle(Throttle::WAIT));
                }
                snapshot.stage(slice, serial, next)?;
                throttle.spend(rows as f64 / chunks as f64);
                next += 1;
                job.advance(1);
                if slice.is_over() {
                    return Ok(Step::More);
                }
            }
            Ok(Step::Done(()))
        })
        .await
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

/// The kept table with the same content, the live one first, and the table's number of text ids.
async fn find_kept_copy(
    job: &Job,
    snapshot: &Snapshot<'_>,
    table: Arc<Table>,
) -> Result<(Option<Serial>, usize)> {
    let versions = snapshot.manifest.live().into_iter().chain(&snapshot.manifest.versions);
    let kept: Vec<_> =
        versions.map(|version| (version.table, snapshot.tables[&version.table].clone())).collect();
    let search = move || {
        let same = kept.iter().find(|(_, kept)| table.same_content(kept));
        (same.map(|&(serial, _)| serial), table.text_ids())
    };
    job.on_worker(search, || {}).await
}

/// If the server cannot be written to now, the chunks stay until the next job on the index.
fn discard_staged(context: &Context, snapshot: &mut Snapshot) {
    if !context.is(Flag::Replica) && !context.writes_paused() {
        let _ = match snapshot.manifest.tables().count() {
            0 => snapshot.close(context, snapshot.manifest.clone()),
            _ => snapshot.clear_staging(context),
        };
    }
}
