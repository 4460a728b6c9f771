//! The value under an index key, and the records in which it is saved and replicated.
//!
//! A new table is first *staged*: it is added to the value chunk by chunk, while reads see nothing of it. A manifest
//! that names the table then makes it part of the index in one step. Staged chunks are saved with the value, because a
//! save or a failover can fall in the middle of a load.

use super::earlier_formats::read_earlier_manifest;
use super::manifest::{Manifest, Serial, Version};
use super::table::Table;
use super::view::View;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Put, Reader, Stored, damaged, require};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// The first byte of a record that holds the manifest, as JSON.
const MANIFEST: u8 = b'M';
/// The first byte of a record that holds a table's serial, a chunk's number, and that chunk.
const CHUNK: u8 = b'C';
/// The only byte of a record that tells replicas that the primary is still at work on this index. It is never part of a
/// saved value.
const HEARTBEAT: u8 = b'H';

/// How long a replica believes that the primary is at work after the last record from it. A job sends a record at least
/// once a second, unless it has to wait.
const HEARTBEAT_LIFE: Duration = Duration::from_secs(3);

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
    table: Arc<Table>,
    /// The number of the table's chunks that belong to the value. While a primary stages a table it has all of it in
    /// memory, but only the chunks that it has replicated count here, and only those are saved.
    chunks: usize,
}

/// A loaded index, as it is stored under its key: a manifest, the tables that the manifest names, and any table that is
/// being staged.
pub struct Index {
    manifest: Manifest,
    tables: BTreeMap<Serial, HeldTable>,
    /// The rows of each kept version, in the order of the manifest's versions.
    views: Vec<View>,
    /// The position of the current version in `views`, so that a read need not compare labels.
    current: Option<usize>,
    /// A token whose address tells this value from any other that is, or later will be, under the same key.
    identity: Arc<()>,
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

    fn chunk_record(serial: Serial, table: &Table, number: usize) -> Vec<u8> {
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
            views: Vec::new(),
            current: None,
            identity: Arc::default(),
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
        let place = self.manifest.versions.iter().position(|kept| kept.table == version.table);
        &self.views[place.expect("the version is one of this index's")]
    }

    /// Rebuilds `views` and `current` from the manifest. The index must hold every table that the manifest names.
    fn open_views(&mut self) {
        let Manifest { versions, current, .. } = &self.manifest;
        self.views =
            versions.iter().map(|version| self.tables[&version.table].table.clone().into()).collect();
        self.current = versions.iter().position(|version| Some(&version.label) == current.as_ref());
    }

    /// The tables that the manifest names.
    pub fn tables(&self) -> BTreeMap<Serial, Arc<Table>> {
        self.manifest.tables().map(|serial| (serial, self.tables[&serial].table.clone())).collect()
    }

    /// A handle that is alive as long as this value is. By comparing handles, a job can tell whether its key has been
    /// given another value meanwhile.
    pub fn identity(&self) -> Weak<()> {
        Arc::downgrade(&self.identity)
    }

    /// The tables that are staged: the index holds them, but the manifest does not name them yet.
    fn staged(&self) -> impl Iterator<Item = (&Serial, &HeldTable)> {
        let named = self.tables();
        self.tables.iter().filter(move |(serial, _)| !named.contains_key(serial))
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
    pub fn stage(&mut self, serial: Serial, table: &Arc<Table>, number: usize) -> Vec<u8> {
        self.tables.insert(serial, HeldTable { table: table.clone(), chunks: number + 1 });
        Self::chunk_record(serial, table, number)
    }

    /// Replaces the manifest, and drops the tables that the new one does not name. It fails, and changes nothing, if
    /// the new manifest names a table that is missing or incomplete, or a current version that it does not list.
    fn adopt(&mut self, manifest: Manifest) -> Result<()> {
        let is_whole = |held: &HeldTable| held.table.is_complete() && held.chunks == held.table.chunks();
        let has_all = manifest.tables().all(|serial| self.tables.get(&serial).is_some_and(is_whole));
        require(has_all, "a table is missing")?;
        require(manifest.current.is_some() == manifest.current().is_some(), "the live version is missing")?;
        self.manifest = manifest;
        let named = self.tables();
        self.tables.retain(|serial, _| named.contains_key(serial));
        self.open_views();
        Ok(())
    }

    /// Adds one chunk to a staged table, from a chunk record after its first byte. Chunks must come in order.
    fn receive(&mut self, mut reader: Reader) -> Result<()> {
        let serial: Serial = reader.uint()?;
        let number: usize = reader.uint()?;
        if number == 0 {
            require(!self.tables.contains_key(&serial), "a table is sent twice")?;
            self.tables.insert(serial, HeldTable { table: Table::receiving(reader.rest)?.into(), chunks: 1 });
            return Ok(());
        }
        let held = match self.tables.get_mut(&serial) {
            Some(held) if held.chunks == number && !held.table.is_complete() => held,
            _ => return Err(damaged("a chunk is out of order")),
        };
        let table = Arc::get_mut(&mut held.table).ok_or_else(|| damaged("a chunk is for a table in use"))?;
        table.receive(reader.rest)?;
        held.chunks += 1;
        Ok(())
    }
}

impl Stored for Index {
    /// `earlier_formats` says how the formats before this one differ, and reads them.
    const FORMAT: u32 = 4;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        // An empty manifest creates the index. The real one can only follow the tables that it names.
        emit(&Self::manifest_record(&Manifest::new(self.manifest.key.clone())));
        for (serial, table) in self.tables() {
            for number in 0..table.chunks() {
                emit(&Self::chunk_record(serial, &table, number));
            }
        }
        emit(&Self::manifest_record(&self.manifest));
        for (&serial, held) in self.staged() {
            for number in 0..held.chunks {
                emit(&Self::chunk_record(serial, &held.table, number));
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
            _ => Err(damaged("an unknown record")),
        }
    }

    /// Makes a copy that shares the tables of this index, and leaves out any table that is staged.
    fn duplicate(&self) -> Self {
        let whole =
            |(serial, table): (Serial, Arc<Table>)| (serial, HeldTable { chunks: table.chunks(), table });
        let tables = self.tables().into_iter().map(whole).collect();
        Self {
            manifest: self.manifest.clone(),
            tables,
            views: self.views.clone(),
            current: self.current,
            ..Self::empty(&self.manifest)
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&self.views[..])
            + self.tables.values().map(|held| held.table.bytes()).sum::<usize>()
    }

    fn allocations(&self) -> usize {
        1 + self.tables.values().map(|held| held.chunks).sum::<usize>()
    }

    /// Offers all the tables to the defragmenter in a single step. A table that a job or a copy of the index shares
    /// stays where it is.
    fn defragment(&mut self, _step: u32, mover: &mut impl Mover) -> bool {
        // A table can move only while nothing else refers to it, and each view does.
        self.views.clear();
        for table in self.tables.values_mut().filter_map(|held| Arc::get_mut(&mut held.table)) {
            table.defragment(mover);
        }
        self.open_views();
        false
    }
}
