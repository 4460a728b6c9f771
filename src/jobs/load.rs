//! A load: read and check the whole file, stage its table, then publish it.

use super::Job;
use super::admission::{require_access, require_memory};
use super::changes::Plan;
use super::cluster::Placement;
use super::job::Phase;
use super::pace::Throttle;
use super::publish::{Mode, publish, retire};
use super::report::Status;
use super::slices::{Effect, Step, refusal_to_write};
use super::snapshot::Snapshot;
use crate::error::{Result, fail};
use crate::index::{Family, Serial, Shard, SlotRanges, Table, Version};
use crate::ingest::IdMode;
use crate::server::{self, Access, Flag, Keyspace, OwnedText};
use crate::settings;
use std::path::PathBuf;
use std::sync::Arc;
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

impl Load {
    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy().into()
    }

    pub async fn run(mut self, job: &Job) -> Result<Status> {
        // Asked twice: first to fail early, and again because reading can take long.
        if let (None, _, superseded) = job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?
            && superseded.is_empty()
        {
            return Ok(Status::Elsewhere);
        }
        let table = self.read(job).await?;
        job.enter(Phase::Checking, 0);
        let (snapshot, slots, superseded) =
            job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?;

        // Only one node has a whole index, so it cannot be what the nodes judge their shards by.
        let comparable =
            superseded.iter().filter(|old| slots.is_none() || old.key.bytes() != job.key.bytes());
        if let Some(live) = snapshot.iter().chain(comparable).find_map(Snapshot::live_size) {
            self.require_no_shrinking(&table, live)?;
        }
        let (status, published) = match snapshot {
            Some(snapshot) => self.install(job, snapshot, table, slots).await?,
            None => (Status::Elsewhere, None),
        };
        for old in superseded.iter().filter(|_| !self.options.dry_run) {
            retire(job, old, published.clone()).await?;
        }
        Ok(status)
    }

    /// The index to load into, the slots whose rows it keeps, and the indexes that it supersedes.
    fn destination<'a>(
        &self,
        keyspace: &mut Keyspace,
        job: &'a Job,
    ) -> Result<(Option<Snapshot<'a>>, Option<SlotRanges>, Vec<Snapshot<'a>>)> {
        let Placement { key, slots, superseded } =
            Placement::decide(keyspace, &self.family, !self.options.no_keys)?;
        let mut grant = job.user.grant(keyspace, job.db);
        let mut take = |key: &OwnedText| {
            grant.require(keyspace, Access::Write, key)?;
            let snapshot = Snapshot::take(keyspace, job, key)?
                .unwrap_or_else(|| Snapshot::of_new_index(job, key, self.family.clone()));
            snapshot.require_at_home().map(|()| snapshot)
        };
        job.report.borrow_mut().index = key.as_ref().unwrap_or(&job.key).bytes().into();
        Ok((
            key.as_ref().map(&mut take).transpose()?,
            slots,
            superseded.iter().map(take).collect::<Result<_>>()?,
        ))
    }

    /// Makes the table the live version. Gives the table that the row keys now copy, if any.
    async fn install(
        &self,
        job: &Job,
        mut snapshot: Snapshot<'_>,
        table: Table,
        slots: Option<SlotRanges>,
    ) -> Result<(Status, Option<Arc<Table>>)> {
        let (table, shard) = match slots {
            Some(slots) => {
                let row_prefix = self.family.row_prefix();
                let (table, shard) = job.on_worker(move || table.into_shard(&row_prefix, slots)).await??;
                (Arc::new(table), Some(shard))
            }
            None => (Arc::new(table), None),
        };
        let live = snapshot.manifest.live().map(|live| live.table);
        let (kept, text_ids) = find_kept_copy(job, &snapshot, table.clone()).await?;
        let serial = kept.unwrap_or_else(|| snapshot.manifest.unused_serial());
        snapshot.tables.entry(serial).or_insert(table);

        let mut manifest = snapshot.manifest.clone();
        manifest.load(self.version(serial, shard), settings::KEEP_VERSIONS.get() as usize);
        if let Some(version) = manifest.live() {
            let mut report = job.report.borrow_mut();
            report.note_version(version, &snapshot.tables[&serial]);
            report.text_ids = text_ids;
        }
        let plan = Plan::new(&manifest, &snapshot);
        require_access(job, &snapshot, &plan, Access::Write).await?;
        require_memory(job, &snapshot, &plan).await?;
        if self.options.dry_run {
            return Ok((Status::Checked, None));
        }

        let mode = if live == Some(serial) { Mode::Renew } else { Mode::Replace };
        let published = plan.live.clone();
        // It holds the old tables, which should be freed as soon as the index lets go of them.
        drop(plan);
        let outcome = async {
            if kept.is_none() {
                self.stage(job, &mut snapshot, serial).await?;
            }
            publish(job, &mut snapshot, manifest, mode, self.options.rate).await
        };
        let outcome = outcome.await;
        if outcome.is_err() && job.phase.get() == Phase::Staging {
            server::with_tick_keyspace(|keyspace| discard_staged(keyspace, &mut snapshot));
        }
        outcome.map(|()| (Status::Loaded, published))
    }

    fn require_no_shrinking(&self, table: &Table, (rows, entries): (usize, usize)) -> Result<()> {
        let limit = self.options.max_shrink.unwrap_or(self.family.kind.default_max_shrink());
        let sizes = [("rows", table.shape.rows, rows), ("entries", table.shape.entries, entries)];
        for (what, new, old) in sizes {
            if new < old && (old - new) as f64 * 100.0 >= limit * old as f64 {
                fail!(
                    "its {what} would fall from {old} to {new}, by {limit}% or more; if that is \
                     right, add MAXSHRINK 100"
                );
            }
        }
        Ok(())
    }

    fn version(&self, table: Serial, shard: Option<Shard>) -> Version {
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
            shard,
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
                    snapshot.require_unchanged(slice)?;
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
    job.on_worker(search).await
}

/// If the server cannot be written to now, the chunks stay until the next job on the index.
fn discard_staged(keyspace: &mut Keyspace, snapshot: &mut Snapshot) {
    if !keyspace.is(Flag::Replica) && refusal_to_write(keyspace, &snapshot.key).is_none() {
        let _ = match snapshot.manifest.tables().count() {
            0 => snapshot.close(keyspace, snapshot.manifest.clone()),
            _ => snapshot.clear_staging(keyspace),
        };
    }
}
