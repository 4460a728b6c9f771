//! A load: read and check the whole file, stage its table, then publish it.

use crate::jobs::cluster::Placement;
use crate::jobs::runner::{Effect, Job};
use crate::jobs::steps::{
    Input, Plan, PublishMode, Snapshot, discard_staged, publish, read_table, require_access, require_memory,
    retire, stage,
};
use crate::settings;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Description, Serial, Shard, SlotRanges, Table, Version};
use reco_ingest::files::file_name;
use reco_ingest::options::LoadOptions;
use reco_ingest::presets::{Kind, Preset, date_in, time_label};
use reco_ingest::reports::{Phase, Status};
use reco_server::{Access, Flag, Keyspace, OwnedText};
use std::path::PathBuf;
use std::sync::Arc;

pub struct Load {
    pub description: Description,
    /// How the file's lines are read.
    kind: Kind,
    path: PathBuf,
    input: Input,
    pub options: LoadOptions,
}

/// A load's [`Placement`], with what its keys hold now.
struct Destination<'a> {
    index: Option<Snapshot<'a>>,
    slots: Option<SlotRanges>,
    superseded: Vec<Snapshot<'a>>,
}

impl Destination<'_> {
    /// True if this node has nothing to load and nothing to remove.
    fn is_nowhere(&self) -> bool {
        self.index.is_none() && self.superseded.is_empty()
    }
}

impl Load {
    pub fn of_preset(preset: &Preset, path: PathBuf, input: Input, options: LoadOptions) -> Self {
        Self { description: preset.description(&options.prefix), kind: preset.kind, path, input, options }
    }

    pub fn file_name(&self) -> String {
        file_name(&self.path)
    }

    pub async fn run(mut self, job: &Job) -> Result<Status> {
        // Asked twice: first to fail early, and again because reading can take long.
        if job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?.is_nowhere() {
            return Ok(Status::Elsewhere);
        }
        // The read owns an upload, so that it is freed as soon as it has been parsed.
        let input = std::mem::replace(&mut self.input, Input::File);
        let table = read_table(job, &self.path, input, self.kind, &self.options).await?;
        job.enter(Phase::Checking, 0);
        let Destination { index, slots, superseded } =
            job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?;

        // Only one node has a whole index, so it cannot be what the nodes judge their shards by.
        let comparable =
            superseded.iter().filter(|old| slots.is_none() || old.key.bytes() != job.key.bytes());
        if let Some(live) = index.iter().chain(comparable).find_map(Snapshot::live_size) {
            self.require_no_shrinking(&table, live)?;
        }
        let (status, published) = match index {
            Some(index) => self.install(job, index, table, slots).await?,
            None => (Status::Elsewhere, None),
        };
        if !self.options.dry_run {
            for old in &superseded {
                retire(job, old, published.clone()).await?;
            }
        }
        Ok(status)
    }

    fn destination<'a>(&self, keyspace: &mut Keyspace, job: &'a Job) -> Result<Destination<'a>> {
        let has_row_keys = !self.options.no_keys;
        let is_sharded = keyspace.is(Flag::Cluster) && !self.description.stays_whole(has_row_keys);
        if is_sharded && self.options.prefix.contains('{') {
            fail!("PREFIX {} has a brace but no hash tag", quoted(&self.options.prefix));
        }
        let Placement { key, slots, superseded } =
            Placement::decide(keyspace, &self.description, has_row_keys)?;
        job.report.borrow_mut().index = key.as_ref().unwrap_or(&job.key).bytes().into();

        let mut grant = job.user.grant(keyspace, job.db);
        let mut open = |key: &OwnedText| {
            grant.require(keyspace, Access::Write, key)?;
            let snapshot = match Snapshot::take(keyspace, job, key)? {
                Some(existing) => existing,
                None => Snapshot::of_new_index(job, key, self.description.clone()),
            };
            snapshot.require_at_home()?;
            snapshot.require_row_keys_like(&self.description)?;
            Ok(snapshot)
        };
        let index = match &key {
            Some(key) => Some(open(key)?),
            None => None,
        };
        let superseded = superseded.iter().map(open).collect::<Result<_>>()?;
        Ok(Destination { index, slots, superseded })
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
                let row_prefix = self.description.row_prefix.clone();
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
            report.text_ids = text_ids as u64;
        }
        let plan = Plan::new(&manifest, &snapshot);
        require_access(job, &snapshot, &plan, Access::Write).await?;
        require_memory(job, &snapshot, &plan).await?;
        if self.options.dry_run {
            return Ok((Status::Checked, None));
        }

        let mode = if live == Some(serial) { PublishMode::Renew } else { PublishMode::Replace };
        let published = plan.live.clone();
        // It holds the old tables, which should be freed as soon as the index lets go of them.
        drop(plan);
        let stage_and_publish = async {
            if kept.is_none() {
                // With no row keys to throttle, RATE paces the rows on their way to the replicas.
                let rate = if self.options.no_keys { self.options.rate } else { None };
                stage(job, &mut snapshot, serial, rate).await?;
            }
            publish(job, &mut snapshot, manifest, mode, self.options.rate).await
        };
        if let Err(error) = stage_and_publish.await {
            if job.phase.get() == Phase::Staging {
                reco_server::with_tick_keyspace(|keyspace| discard_staged(keyspace, &mut snapshot));
            }
            return Err(error);
        }
        Ok((Status::Loaded, published))
    }

    fn require_no_shrinking(&self, table: &Table, (rows, entries): (usize, usize)) -> Result<()> {
        let limit = self.options.max_shrink.unwrap_or(self.kind.default_max_shrink());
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
        let label = match &self.options.version {
            Some(label) => label.clone(),
            None => date_in(&self.file_name()).map_or_else(|| time_label(now), String::from),
        };
        Version {
            label,
            table,
            loaded_at: now.as_millisecond(),
            ttl: self.options.ttl.unwrap_or(self.description.ttl),
            has_row_keys: !self.options.no_keys,
            shard,
        }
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
