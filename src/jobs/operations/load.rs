//! A load: read and check the whole file, stage its table, then publish it.

use crate::jobs::cluster::{Placement, current_version_here};
use crate::jobs::runner::{BUDGET, Effect, Job};
use crate::jobs::steps::{
    Input, Intent, KeyedRows, Plan, PublishMode, Publishing, Snapshot, admit, count_removals, discard_staged,
    measure_change, publish, read_table, require_no_overlap, retire, stage,
};
use crate::settings;
use crate::types::forget_split;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Description, Serial, Shard, SlotRanges, Table, Version};
use reco_ingest::files::file_name;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{date_in, time_label};
use reco_protocol::reports::{Phase, Status};
use reco_protocol::target::{CurrentChoices, Size, Target};
use reco_server::{Access, Flag, Keyspace, OwnedText};
use std::path::PathBuf;
use std::sync::Arc;

pub struct Load {
    pub target: Target,
    /// As the command gives it, until the job has added what it keeps of the current version.
    pub description: Description,
    path: PathBuf,
    pub input: Input,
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
    pub fn new(target: Target, path: PathBuf, input: Input, options: LoadOptions) -> Self {
        Self { description: target.description(&options), target, path, input, options }
    }

    pub fn file_name(&self) -> String {
        file_name(&self.path)
    }

    pub async fn run(mut self, job: &Job) -> Result<Status> {
        // Asked twice: first to fail early, and again because reading can take long.
        if job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?.is_nowhere() {
            self.forget_earlier_split();
            return Ok(Status::Elsewhere);
        }
        // The read owns an upload, so that it is freed as soon as it has been parsed.
        let input = std::mem::replace(&mut self.input, Input::File);
        let mut table = read_table(job, &self.path, input, self.target.kind(), &self.options).await?;
        job.enter(Phase::Checking, 0);
        let Destination { index, slots, superseded } =
            job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?;

        // Only one node has a whole index, so it cannot be what the nodes judge their shards by. The client,
        // which sees them all, makes that check.
        let comparable =
            superseded.iter().filter(|old| slots.is_none() || old.key.bytes() != job.key.bytes());
        if let Some(current) = index.iter().chain(comparable).find_map(Snapshot::current_size) {
            self.target.require_no_shrinking(&self.options, current, Size::from(&table))?;
        }
        // A node that only gives up its shard leaves this verdict to the one that takes the index.
        if index.is_some()
            && let Some(current) =
                index.iter().chain(&superseded).find(|kept| kept.manifest.current().is_some())
        {
            table = measure_change(job, current, table).await?;
            self.options.require_little_change(job.report.borrow().changed)?;
        }
        let (status, published) = match index {
            Some(index) => self.install(job, index, table, slots).await?,
            None => (Status::Elsewhere, None),
        };
        for old in &superseded {
            let plan = Plan::of_retiring(old, published.clone());
            if self.options.dry_run {
                count_removals(job, old, plan).await?;
            } else {
                retire(job, old, plan).await?;
            }
        }
        self.forget_earlier_split();
        Ok(status)
    }

    fn forget_earlier_split(&self) {
        if self.description.stays_whole() && !self.options.dry_run {
            forget_split(self.description.key.as_bytes());
        }
    }

    fn require_shardable(&self) -> Result<()> {
        let Self { description, options, .. } = self;
        if matches!(self.target, Target::Preset(_)) && options.prefix.contains('{') {
            fail!("PREFIX {} has a brace but no hash tag", quoted(&options.prefix));
        }
        if description.key.contains('{') {
            fail!(
                "the index key {} has a brace, but no hash tag that its row prefix shares",
                quoted(&description.key)
            );
        }
        if options.max_change.is_some() {
            fail!(
                "a shard knows only its own rows, so it cannot judge MAXCHANGE; `reco load --max-change` \
                 judges all shards together"
            );
        }
        Ok(())
    }

    /// The description of a load that keeps the current version's choices.
    fn description_over_current(&self, keyspace: &mut Keyspace) -> Result<Description> {
        let Some(current) = current_version_here(keyspace, &self.description.key) else {
            return Ok(self.target.description(&self.options));
        };
        let (target, options) = self.target.spelled_out(&self.options, CurrentChoices::from(&current));
        let description = target.description(&options);
        // A node without a shard could not know the prefix, and would load the index whole.
        if keyspace.is(Flag::Cluster) && !description.stays_whole() {
            fail!(
                "the index is split over the cluster, so give its ROWPREFIX again, or NOKEYS to remove its row \
                 keys; `reco load` gives the prefix by itself"
            );
        }
        Ok(description)
    }

    fn destination<'a>(&mut self, keyspace: &mut Keyspace, job: &'a Job) -> Result<Destination<'a>> {
        if self.target.keeps_current_choices() {
            self.description = self.description_over_current(keyspace)?;
        }
        let description = &self.description;
        if keyspace.is(Flag::Cluster) && !description.stays_whole() {
            self.require_shardable()?;
        }
        require_no_overlap(keyspace, job, &description.key, description.row_keys.as_ref())?;
        let Placement { key, slots, superseded } = Placement::decide(keyspace, description)?;
        job.report.borrow_mut().index = key.as_ref().unwrap_or(&job.key).bytes().into();

        let mut grant = job.user.grant(keyspace, job.db);
        let mut open = |key: &OwnedText| {
            grant.require(keyspace, Access::Write, key)?;
            let snapshot = match Snapshot::take(keyspace, job, key)? {
                Some(existing) => existing,
                None => Snapshot::of_new_index(job, key, &description.key),
            };
            snapshot.require_at_home()?;
            snapshot.require_part_of(&description.key)?;
            Ok(snapshot)
        };
        let index = match &key {
            Some(key) => Some(open(key)?),
            None => None,
        };
        let superseded = superseded.iter().map(open).collect::<Result<_>>()?;
        Ok(Destination { index, slots, superseded })
    }

    /// Makes the table the current version. Gives its row keys, if it has any.
    async fn install(
        &self,
        job: &Job,
        mut snapshot: Snapshot<'_>,
        table: Table,
        slots: Option<SlotRanges>,
    ) -> Result<(Status, Option<KeyedRows>)> {
        let (table, shard) = match (slots, self.description.row_keys.clone()) {
            (Some(slots), Some(keys)) => {
                let (table, shard) =
                    job.on_worker(move || table.into_shard(&keys.prefix, slots, &BUDGET)).await??;
                (Arc::new(table), Some(shard))
            }
            _ => (Arc::new(table), None),
        };
        let copy_digest = self.copy_digest(job, table.clone()).await?;
        let current = snapshot.manifest.current().map(|current| current.table);
        job.report.borrow_mut().previous = snapshot.manifest.current().map(|current| current.label.clone());
        let kept = find_kept_copy(job, &snapshot, table.clone()).await?;
        let serial = kept.unwrap_or_else(|| snapshot.manifest.unused_serial());
        snapshot.tables.entry(serial).or_insert(table);

        let mut manifest = snapshot.manifest.clone();
        manifest.load(self.version(serial, shard, copy_digest), settings::KEEP_VERSIONS.get() as usize);
        if let Some(version) = manifest.current() {
            job.report.borrow_mut().note_version(version, &snapshot.tables[&serial]);
        }
        let plan = Plan::new(&manifest, &snapshot);
        let overwrites = self.options.overwrite;
        let staged_bytes = if kept.is_none() { snapshot.tables[&serial].bytes() } else { 0 };
        admit(job, &snapshot, &plan, Intent { refuses_foreign_keys: !overwrites, staged_bytes }).await?;
        let published = plan.current.clone();
        if self.options.dry_run {
            count_removals(job, &snapshot, plan).await?;
            return Ok((Status::Checked, published));
        }

        let mode = if current == Some(serial) { PublishMode::Renew } else { PublishMode::Replace };
        // It holds the old tables, which should be freed as soon as the index lets go of them.
        drop(plan);
        let stage_and_publish = async {
            if kept.is_none() {
                // With no row keys to throttle, RATE paces the rows on their way to the replicas.
                let rate = if published.is_none() { self.options.rate } else { None };
                stage(job, &mut snapshot, serial, rate).await?;
            }
            publish(job, &mut snapshot, manifest, Publishing { mode, overwrites, rate: self.options.rate })
                .await
        };
        if let Err(error) = stage_and_publish.await {
            if job.phase.get() == Phase::Staging {
                reco_server::with_tick_keyspace(|keyspace| discard_staged(keyspace, &mut snapshot));
            }
            return Err(error);
        }
        Ok((Status::Loaded, published))
    }

    async fn copy_digest(&self, job: &Job, table: Arc<Table>) -> Result<Option<u64>> {
        if !self.description.may_be_a_copy() {
            return Ok(None);
        }
        job.on_worker(move || table.digest(&BUDGET)).await?.map(Some)
    }

    fn version(&self, table: Serial, shard: Option<Shard>, copy_digest: Option<u64>) -> Version {
        let now = jiff::Timestamp::now();
        let label = match &self.options.version {
            Some(label) => label.clone(),
            None => date_in(&self.file_name()).map_or_else(|| time_label(now), String::from),
        };
        Version {
            label,
            table,
            loaded_at: now.as_millisecond(),
            ttl: self.description.ttl,
            row_keys: self.description.row_keys.clone(),
            is_for_users: self.description.is_for_users,
            shard,
            copy_digest,
        }
    }
}

/// The kept table with the same content, the current one first.
async fn find_kept_copy(job: &Job, snapshot: &Snapshot<'_>, table: Arc<Table>) -> Result<Option<Serial>> {
    let versions = snapshot.manifest.current().into_iter().chain(&snapshot.manifest.versions);
    let kept: Vec<_> =
        versions.map(|version| (version.table, snapshot.tables[&version.table].clone())).collect();
    let search = move || {
        let same = kept.iter().find(|(_, kept)| table.same_content(kept));
        same.map(|&(serial, _)| serial)
    };
    job.on_worker(search).await
}
