//! The value under an index key, and the records in which it is saved and replicated.
//!
//! A new table is first *staged*: it is added to the value chunk by chunk, while reads see nothing of it. A manifest
//! that names the table then makes it part of the index in one step. Staged chunks are saved with the value, because a
//! save or a failover can fall in the middle of a load.

use super::contents::Contents;
use super::counts::Counts;
use super::earlier_formats::read_earlier_manifest;
use super::layer::Layer;
use super::manifest::Manifest;
use super::table::{MOST_SEGMENTS, Table};
use super::version::{Serial, Version};
use super::view::View;
use crate::identity::Identity;
use crate::list::{Blocked, Blocking, ids_of_record, record_of_ids};
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

/// The first byte of a record that holds the manifest, as JSON.
const MANIFEST: u8 = b'M';
/// The first byte of a record that holds a table's serial, a chunk's number, and that chunk.
const CHUNK: u8 = b'C';
/// The first byte of a record that holds the ids of rows to erase. It is never part of a saved value.
const ERASURE: u8 = b'E';
/// The only byte of a record that tells replicas that the primary is still at work on this index. It is never part of a
/// saved value.
const HEARTBEAT: u8 = b'H';

/// More layers than patches can make, since their sizes double from each to the next.
const MOST_PATCH_TABLES: usize = 40;

/// How long a replica believes that the primary is at work after the last record from it. A job sends a record at least
/// once a second, unless it has to wait.
const HEARTBEAT_LIFE: Duration = Duration::from_secs(3);

/// The set that all indexes share until they block an id. Defragmentation could not move one for each of them.
static NOTHING_BLOCKED: LazyLock<Arc<Blocked>> = LazyLock::new(Arc::default);

/// Whether an index is finished and, if it is not, whether a job is finishing it. `RECO.INFO` shows this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// The index has a current version, its row keys are up to date, and nothing is staged.
    Ready,
    /// The index is unfinished, and a job is at work on it, on this server or on the primary.
    Publishing,
    /// The index is unfinished, and no job is at work on it.
    Interrupted,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Publishing => "publishing",
            Self::Interrupted => "interrupted",
        }
    }
}

/// A table that an index holds, whole or in part.
struct HeldTable {
    layer: Layer,
    /// The number of the table's chunks that belong to the value. While a primary stages a table it has all of it in
    /// memory, but only the chunks that it has replicated count here, and only those are saved.
    chunks: usize,
}

/// A loaded index, as it is stored under its key: a manifest, the tables that the manifest names, any table that is
/// being staged, and the blocked ids.
pub struct Index {
    manifest: Manifest,
    tables: BTreeMap<Serial, HeldTable>,
    blocked: Arc<Blocked>,
    /// How often ids have been blocked, unblocked or erased since the value came to this server. Those changes do not
    /// show in the manifest, so this is how a job notices them.
    pub revision: u64,
    /// The rows of each kept version, in the order of the manifest's versions.
    views: Vec<View>,
    /// The position of the current version in `views`, so that a read need not compare labels.
    current: Option<usize>,
    identity: Identity,
    /// A handle that is alive exactly while a job on this server is changing the index.
    pub publisher: Weak<()>,
    /// When the index last took a record. On a replica, a recent one shows that the primary is at work on it.
    last_heard: Option<Instant>,
}

impl Index {
    /// The record that tells replicas that a job is still at work on an index. It changes nothing in the value.
    pub const HEARTBEAT_RECORD: &[u8] = &[HEARTBEAT];

    /// Makes the record that replaces an index's manifest with this one.
    pub fn manifest_record(manifest: &Manifest) -> Vec<u8> {
        let mut record = vec![MANIFEST];
        serde_json::to_writer(&mut record, manifest).expect("a manifest is plain data");
        record
    }

    /// Reads a manifest's JSON, in the format of this release or of any earlier one.
    pub fn read_manifest(json: &[u8]) -> Result<Manifest> {
        serde_json::from_slice(json)
            .or_else(|_| read_earlier_manifest(json))
            .map_err(|_| damaged("the manifest"))
    }

    /// Makes the record that erases the rows with these ids from every version.
    pub fn erasure_record<'a>(ids: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        record_of_ids(ERASURE, ids)
    }

    fn chunk_record(serial: Serial, table: &Layer, number: usize) -> Vec<u8> {
        let mut record = vec![CHUNK];
        record.put_uint(serial.into());
        record.put_uint(number as u64);
        table.put_chunk(number, &mut record);
        record
    }

    /// Makes an index without versions, for the index key that this manifest names.
    fn empty(manifest: &Manifest) -> Self {
        Self {
            manifest: Manifest::new(manifest.key.clone()),
            tables: BTreeMap::new(),
            blocked: NOTHING_BLOCKED.clone(),
            revision: 0,
            views: Vec::new(),
            current: None,
            identity: Identity::default(),
            publisher: Weak::new(),
            last_heard: None,
        }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The rows of the version that reads see, if there is one.
    #[inline]
    pub fn current(&self) -> Option<&View> {
        Some(&self.views[self.current?])
    }

    /// Whether the newest version is one node's part of an index that is split over a cluster.
    #[inline]
    pub fn is_shard(&self) -> bool {
        self.manifest.versions.first().is_some_and(|version| version.shard.is_some())
    }

    /// The rows of one of the versions in this index's manifest.
    pub fn view_of(&self, version: &Version) -> &View {
        let place = self.manifest.versions.iter().position(|kept| kept.label == version.label);
        &self.views[place.expect("the version is one of this index's")]
    }

    /// Rebuilds `views` and `current` from the manifest. The index must hold every table that the manifest names.
    fn open_views(&mut self) {
        let (Manifest { versions, current, .. }, contents) = (&self.manifest, self.contents());
        self.views = versions.iter().map(|version| contents.view_of(version)).collect();
        self.current = versions.iter().position(|version| Some(&version.label) == current.as_ref());
    }

    /// The tables that the manifest names, and the blocked ids.
    pub fn contents(&self) -> Contents {
        let tables =
            self.manifest.tables().map(|serial| (serial, self.tables[&serial].layer.clone())).collect();
        Contents { tables, blocked: self.blocked.clone() }
    }

    pub fn blocked(&self) -> &Blocked {
        &self.blocked
    }

    /// Applies a record that blocks or unblocks ids, or that erases rows. Gives how many of its ids have made a
    /// difference. After an error, nothing has changed.
    pub fn edit(&mut self, record: &[u8]) -> Result<usize> {
        let edited = if Blocking::of_record(record).is_some() {
            // Whatever a view shares would have to be copied before it could change.
            self.views.clear();
            Arc::make_mut(&mut self.blocked).apply(record)
        } else {
            ids_of_record(record).map(|ids| self.erase(ids))
        };
        self.open_views();
        self.revision += 1;
        edited
    }

    /// Erases these rows from all the tables that the manifest names, and gives how many of them some version had with
    /// its entries. The views must then be opened again.
    fn erase(&mut self, mut ids: Vec<&[u8]>) -> usize {
        ids.sort_unstable();
        ids.dedup();
        let is_held =
            |id: &&&[u8]| self.views.iter().any(|view| view.row(id).is_some_and(|row| row.len() > 0));
        let held = ids.iter().filter(is_held).count();
        for (version, view) in self.manifest.versions.iter_mut().zip(self.views.drain(..)) {
            if let Some(patch) = &mut version.patch {
                let rows = ids.iter().filter_map(|id| view.row(id));
                patch.counts = rows.fold(patch.counts, |counts, row| counts.minus(row.counts()));
            }
        }
        let named: BTreeSet<_> = self.manifest.tables().collect();
        for (_, held) in self.tables.iter_mut().filter(|(serial, _)| named.contains(serial)) {
            ids.iter().for_each(|id| held.layer.erase(id));
        }
        held
    }

    /// A handle that is alive as long as this value is. By comparing handles, a job can tell whether its key has been
    /// given another value meanwhile.
    pub fn identity(&self) -> Weak<()> {
        self.identity.handle()
    }

    /// The tables that are staged: the index holds them, but the manifest does not name them yet.
    fn staged(&self) -> impl Iterator<Item = (&Serial, &HeldTable)> {
        let named: BTreeSet<_> = self.manifest.tables().collect();
        self.tables.iter().filter(move |(serial, _)| !named.contains(serial))
    }

    pub fn staged_chunks(&self) -> usize {
        self.staged().map(|(_, held)| held.chunks).sum()
    }

    /// Notes that the index has just taken a record, so that a replica can tell that its primary is at work.
    pub fn note_heard(&mut self, now: Instant) {
        self.last_heard = Some(now);
    }

    /// Whether the index is ready and, if not, whether a job is at work on it. A replica takes a record in the last few
    /// seconds as the sign of a job on its primary.
    pub fn state(&self, on_replica: bool, now: Instant) -> State {
        let hears_primary = on_replica && self.last_heard.is_some_and(|at| now - at < HEARTBEAT_LIFE);
        if self.current.is_some() && !self.manifest.publishing && self.staged_chunks() == 0 {
            State::Ready
        } else if self.publisher.strong_count() > 0 || hears_primary {
            State::Publishing
        } else {
            State::Interrupted
        }
    }

    /// Stages one chunk of a table on the primary, and gives the record that stages it on a replica. Nothing is copied:
    /// the index shares the whole table, and counts the chunks up to `number` as its own.
    pub fn stage(&mut self, serial: Serial, table: &Layer, number: usize) -> Vec<u8> {
        self.tables.insert(serial, HeldTable { layer: table.clone(), chunks: number + 1 });
        Self::chunk_record(serial, table, number)
    }

    /// Replaces the manifest, and drops the tables that the new one does not name. It fails, and changes nothing, if
    /// the new manifest names a table that is missing or incomplete, or a current version that it does not list.
    fn adopt(&mut self, manifest: Manifest) -> Result<()> {
        let is_whole =
            |held: &HeldTable| held.layer.table.is_complete() && held.chunks == held.layer.chunks();
        let has_all = manifest.tables().all(|serial| self.tables.get(&serial).is_some_and(is_whole));
        require(has_all, "a table is missing")?;
        require(manifest.current.is_some() == manifest.current().is_some(), "the live version is missing")?;
        require(
            manifest.versions.iter().all(|version| self.has_sound_patches(version)),
            "a version's patches",
        )?;
        let named: BTreeSet<_> = manifest.tables().collect();
        self.tables.retain(|serial, _| named.contains(serial));
        self.manifest = manifest;
        self.open_views();
        Ok(())
    }

    /// Whether a version's patches are few, can be addressed by a scan's cursor, and have what its counts claim. The
    /// index must hold all the version's tables.
    fn has_sound_patches(&self, version: &Version) -> bool {
        let Some(patch) = &version.patch else { return true };
        let tables =
            || patch.tables.iter().chain([&version.table]).map(|serial| &self.tables[serial].layer.table);
        let most = tables().fold(Counts::default(), |most, table| most.plus(table.counts));
        patch.tables.len() <= MOST_PATCH_TABLES
            && tables().map(|table| table.segments.len()).sum::<usize>() <= MOST_SEGMENTS
            && patch.counts.minus(most) == Counts::default()
    }

    /// Adds one chunk to a staged table, from a chunk record after its first byte. Chunks must come in order.
    fn receive(&mut self, mut reader: Reader) -> Result<()> {
        let serial: Serial = reader.uint()?;
        let number: usize = reader.uint()?;
        if number == 0 {
            require(!self.tables.contains_key(&serial), "a table is sent twice")?;
            self.tables.insert(serial, HeldTable { layer: Table::receiving(reader.rest)?.into(), chunks: 1 });
            return Ok(());
        }
        let held = match self.tables.get_mut(&serial) {
            Some(held) if held.chunks == number && !held.layer.table.is_complete() => held,
            _ => return Err(damaged("a chunk is out of order")),
        };
        let table =
            Arc::get_mut(&mut held.layer.table).ok_or_else(|| damaged("a chunk is for a table in use"))?;
        table.receive(reader.rest)?;
        held.chunks += 1;
        Ok(())
    }
}

impl Stored for Index {
    /// `earlier_formats` says how the formats before this one differ, and reads them.
    const FORMAT: u32 = 5;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        // An empty manifest creates the index. The real one can only follow the tables that it names.
        emit(&Self::manifest_record(&Manifest::new(self.manifest.key.clone())));
        for (serial, table) in self.contents().tables {
            for number in 0..table.chunks() {
                emit(&Self::chunk_record(serial, &table, number));
            }
        }
        emit(&Self::manifest_record(&self.manifest));
        self.blocked.records(emit);
        for (&serial, held) in self.staged() {
            for number in 0..held.chunks {
                emit(&Self::chunk_record(serial, &held.layer, number));
            }
        }
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let [MANIFEST, json @ ..] = record else { return Err(damaged("an index starts with its manifest")) };
        let manifest = Self::read_manifest(json)?;
        let mut index = Self::empty(&manifest);
        index.adopt(manifest)?;
        Ok(index)
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        match record {
            [MANIFEST, json @ ..] => self.adopt(Self::read_manifest(json)?),
            [CHUNK, chunk @ ..] => self.receive(Reader::new(chunk)),
            [HEARTBEAT] => Ok(()),
            [ERASURE, ..] => self.edit(record).map(drop),
            _ if Blocking::of_record(record).is_some() => self.edit(record).map(drop),
            _ => Err(damaged("an unknown record")),
        }
    }

    /// Makes a copy that shares the tables of this index, and leaves out any table that is staged.
    fn duplicate(&self) -> Self {
        let whole = |(serial, layer): (Serial, Layer)| (serial, HeldTable { chunks: layer.chunks(), layer });
        Self {
            manifest: self.manifest.clone(),
            tables: self.contents().tables.into_iter().map(whole).collect(),
            blocked: self.blocked.clone(),
            views: self.views.clone(),
            current: self.current,
            ..Self::empty(&self.manifest)
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.views[..])
            + self.tables.values().map(|held| held.layer.bytes()).sum::<usize>()
            + self.blocked.bytes()
    }

    fn allocations(&self) -> usize {
        1 + self.blocked.len() + self.tables.values().map(|held| held.chunks).sum::<usize>()
    }

    /// Offers all the tables to the defragmenter in a single step. A table that a job or a copy of the index shares
    /// stays where it is.
    fn defragment(&mut self, _step: u32, mover: &mut impl Mover) -> bool {
        // A table can move only while nothing else refers to it, and each view does.
        self.views.clear();
        for table in self.tables.values_mut().filter_map(|held| Arc::get_mut(&mut held.layer.table)) {
            table.defragment(mover);
        }
        self.open_views();
        mover.vec(&mut self.views);
        self.views.iter_mut().for_each(|view| mover.vec(&mut view.layers));
        mover.vec(&mut self.manifest.versions);
        false
    }
}
