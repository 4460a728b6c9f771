//! The job that loads a file: it reads and checks the whole file, stages its table, and then publishes it.

use crate::jobs::cluster::{Placement, current_version_here};
use crate::jobs::runner::{BUDGET, Effect, Job};
use crate::jobs::steps::{
    Input, Intent, KeyedRows, Plan, PublishMode, Publishing, Snapshot, admit, count_removals, measure_change,
    read_table, require_no_overlap, retire, stage_and_publish,
};
use crate::settings;
use crate::types::forget_split;
use reco_base::error::{Result, fail, quoted};
use reco_core::index::{Description, Serial, Shard, SlotRanges, Table, Version, View};
use reco_core::list::{Blocking, IdList};
use reco_ingest::files::file_name;
use reco_protocol::options::LoadOptions;
use reco_protocol::presets::{date_in, time_label};
use reco_protocol::reports::{Phase, Status};
use reco_protocol::target::{CurrentChoices, Size, Target};
use reco_server::{Access, Flag, Keyspace, OwnedText};
use std::path::PathBuf;
use std::sync::Arc;

/// A request to load one file into one index, which [`Load::run`] carries out.
pub struct Load {
    /// The index to load, as the command names it: by a preset, or by its key.
    pub target: Target,
    /// The index's key, row keys and TTL. At first they are what the command says. A `RECO.LOAD` without `ROWPREFIX`
    /// keeps the choices of the current version, and the job fills those in when it runs.
    pub description: Description,
    /// The file's path under `reco.data-dir`. For a file that is sent with `DATA` or `STREAM`, it is only a name.
    pub(super) path: PathBuf,
    pub input: Input,
    pub options: LoadOptions,
    /// Whether the file ends with a line end. It is false until the file has been read.
    has_last_line_end: bool,
}

/// A load's [`Placement`], with a snapshot in place of each key's name.
struct Destination<'a> {
    /// The key to load into, or `None` if no part of the index belongs on this node.
    index: Option<Snapshot<'a>>,
    /// For a shard, the slots whose rows it keeps.
    slots: Option<SlotRanges>,
    /// The other keys on this node that hold the same index, and that the load is to remove.
    superseded: Vec<Snapshot<'a>>,
}

impl Destination<'_> {
    /// Returns true if this node has nothing to load and nothing to remove.
    fn is_nowhere(&self) -> bool {
        self.index.is_none() && self.superseded.is_empty()
    }
}

impl Load {
    pub fn new(target: Target, path: PathBuf, input: Input, options: LoadOptions) -> Self {
        Self {
            description: target.description(&options),
            target,
            path,
            input,
            options,
            has_last_line_end: false,
        }
    }

    /// Returns the name by which messages call the load's file.
    pub fn file_name(&self) -> String {
        file_name(&self.path)
    }

    /// Carries out the load as `job`, and returns the status that it ends with.
    pub async fn run(mut self, job: &Job) -> Result<Status> {
        // The destination is worked out twice: here in order to fail early, and again after the reading, which can take
        // so long that keys and slots have changed.
        if job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?.is_nowhere() {
            self.forget_earlier_split();
            return Ok(Status::Elsewhere);
        }
        // The reading takes over the bytes that came with `DATA`, so that they are freed as soon as they are parsed.
        let input = std::mem::replace(&mut self.input, Input::File);
        let (mut table, has_last_line_end) =
            read_table(job, &self.path, input, self.target.kind(), &self.options).await?;
        self.has_last_line_end = has_last_line_end;
        job.enter(Phase::Checking, 0);
        let Destination { index, slots, superseded } =
            job.slice(Effect::Reads, |slice| self.destination(slice, job)).await?;

        // A new shard is not checked for shrinking against a whole index that it replaces. Only one node has that
        // index, so the nodes could reach different verdicts. The client, which sees all nodes, makes that check.
        let comparable =
            superseded.iter().filter(|old| slots.is_none() || old.key.bytes() != job.key.bytes());
        if let Some((size, current)) =
            index.iter().chain(comparable).find_map(|kept| kept.current_size().zip(kept.manifest.current()))
        {
            let may_be_cut = current.has_last_line_end && !has_last_line_end;
            self.target.require_no_shrinking(&self.options, size, Size::from(table.counts), may_be_cut)?;
        }
        // A node that only gives up its part of the index leaves `MAXCHANGE` to the node that takes the index.
        if index.is_some()
            && let Some(current) =
                index.iter().chain(&superseded).find(|kept| kept.manifest.current().is_some())
        {
            // The client judges `--max-change` for a cluster's shards by their dry runs.
            let must_be_exact = self.options.max_change.is_some() || self.options.dry_run;
            table = measure_change(job, current, table, must_be_exact).await?;
            self.options.require_little_change(job.report.borrow().changed)?;
        }
        let (status, published) = match index {
            Some(index) => self.install(job, index, table, slots, blocks_of(&superseded)).await?,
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

    /// Makes this node forget that the index was split into shards, if this load really makes it whole.
    fn forget_earlier_split(&self) {
        if self.description.stays_whole() && !self.options.dry_run {
            forget_split(self.description.key.as_bytes());
        }
    }

    /// Fails if this load cannot be split into shards. A brace in the index key would keep a shard's hash tag from
    /// working, and `MAXCHANGE` needs all the rows.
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
        self.require_no_limit_on_change()
    }

    /// Fails if the load has `MAXCHANGE`. It is for a load into a shard.
    pub(super) fn require_no_limit_on_change(&self) -> Result<()> {
        if self.options.max_change.is_some() {
            fail!(
                "a shard knows only its own rows, so it cannot judge MAXCHANGE; `reco load --max-change` \
                 judges all shards together"
            );
        }
        Ok(())
    }

    /// Returns the description for a `RECO.LOAD` without `ROWPREFIX`, which keeps choices of the index's current
    /// version, such as its row prefix and its TTL. Fails if that would split the index over a cluster.
    fn description_over_current(&self, keyspace: &mut Keyspace) -> Result<Description> {
        let Some(current) = current_version_here(keyspace, &self.description.key) else {
            return Ok(self.target.description(&self.options));
        };
        let (target, options) = self.target.spelled_out(&self.options, CurrentChoices::from(&current));
        let description = target.description(&options);
        // The nodes would disagree: one that has no shard yet could not know the row prefix, and would load the index
        // whole.
        if keyspace.is(Flag::Cluster) && !description.stays_whole() {
            fail!(
                "the index is split over the cluster, so give its ROWPREFIX again, or NOKEYS to remove its row \
                 keys; `reco load` gives the prefix by itself"
            );
        }
        Ok(description)
    }

    /// Works out where the load goes on this node, and takes snapshots of those keys. Fails if the index would overlap
    /// another, if the user may not write one of the keys, or if one of them holds something other than this index.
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

    /// Makes the table the current version of the snapshot's key, and publishes its row keys. If `slots` are given, it
    /// first cuts the table down to a shard. `blocking` is a record of further ids to block. A dry run stops after the
    /// checks.
    ///
    /// Returns the job's status, and the rows that the new version has row keys for, if it has any.
    async fn install(
        &self,
        job: &Job,
        mut snapshot: Snapshot<'_>,
        table: Table,
        slots: Option<SlotRanges>,
        blocking: Option<Vec<u8>>,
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
        let current = snapshot
            .manifest
            .current()
            .filter(|current| current.patch.is_none())
            .map(|current| current.table);
        job.report.borrow_mut().previous = snapshot.manifest.current().map(|current| current.label.clone());
        let kept = find_kept_copy(job, &snapshot, table.clone()).await?;
        let serial = kept.unwrap_or_else(|| snapshot.manifest.unused_serial());
        snapshot.contents.tables.entry(serial).or_insert(table.into());

        let mut manifest = snapshot.manifest.clone();
        manifest.load(self.version(serial, shard, copy_digest), settings::KEEP_VERSIONS.get() as usize);
        snapshot.describe_current_of(&manifest);
        let plan = Plan::new(&manifest, &snapshot, None);
        let overwrites = self.options.overwrite;
        let staged_bytes = if kept.is_none() { snapshot.contents.tables[&serial].bytes() } else { 0 };
        admit(job, &snapshot, &plan, Intent { refuses_foreign_keys: !overwrites, staged_bytes }).await?;
        let published = plan.current.clone();
        if self.options.dry_run {
            count_removals(job, &snapshot, plan).await?;
            return Ok((Status::Checked, published));
        }

        let mode = if current == Some(serial) { PublishMode::Renew } else { PublishMode::Replace };
        // The plan refers to the old tables, which should be freed as soon as the index lets go of them.
        drop(plan);
        let publishing = Publishing { mode, overwrites, rate: self.options.rate, blocking };
        stage_and_publish(job, &mut snapshot, kept.is_none().then_some(serial), manifest, publishing).await?;
        Ok((Status::Loaded, published))
    }

    /// Computes the table's digest if the index may be one of several copies under different hash tags. The client
    /// compares the digests to see whether the copies agree.
    async fn copy_digest(&self, job: &Job, table: Arc<Table>) -> Result<Option<u64>> {
        if !self.description.may_be_a_copy() {
            return Ok(None);
        }
        job.on_worker(move || table.digest(&BUDGET)).await?.map(Some)
    }

    /// Describes the new version. Its label is the load's `VERSION`, or else the date in the file's name, or else the
    /// present time.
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
            has_last_line_end: self.has_last_line_end,
            replaced: None,
            patch: None,
        }
    }
}

/// Makes the record that blocks what these keys of the same index block, for the key that takes their place. Returns
/// `None` if they block nothing.
fn blocks_of(superseded: &[Snapshot]) -> Option<Vec<u8>> {
    let blocked: Vec<_> = superseded.iter().map(|old| old.contents.blocked.sorted()).collect();
    let mut ids = blocked.iter().flat_map(IdList::iter).peekable();
    ids.peek().is_some().then(|| Blocking::Block.record(ids))
}

/// Returns the serial of a table that the index already keeps and that has the same content as `table`, if there is
/// one. It prefers the current version's. A load of such content needs no staging.
async fn find_kept_copy(job: &Job, snapshot: &Snapshot<'_>, table: Arc<Table>) -> Result<Option<Serial>> {
    let versions = snapshot.manifest.current().into_iter().chain(&snapshot.manifest.versions);
    let full_loads = versions.filter(|version| version.patch.is_none());
    let kept: Vec<_> =
        full_loads.map(|version| (version.table, snapshot.contents.view_of(version))).collect();
    let search = move || {
        let loaded = View::from(table);
        let same = kept.iter().find(|(_, kept)| loaded.has_content_of(kept));
        same.map(|&(serial, _)| serial)
    };
    job.on_worker(search).await
}
