//! Saves a plain board as records, and loads it from them.
//!
//! The first record is JSON, with the settings and the next sequence number. Each later record holds a series of
//! members with their sort keys, best first.

use super::leaderboard::{Board, put_member};
use super::settings::{Settings, SortKey};
use super::tree::MOST_MEMBERS;
use crate::list::End;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Reader, Stored, damaged, require};

/// The size at which a record of members is ended, and the next one begun.
const RECORD_BYTES: usize = 64 << 10;

impl Board {
    /// Emits all the members in records, each of which starts with the bytes that `record` has.
    pub(super) fn emit_members(&self, mut record: Vec<u8>, emit: &mut dyn FnMut(&[u8])) {
        let start = record.len();
        self.order.each(End::Top, 0, |name, key| {
            put_member(&mut record, name, key);
            if record.len() >= RECORD_BYTES {
                emit(&record);
                record.truncate(start);
            }
            true
        });
        if record.len() > start {
            emit(&record);
        }
    }

    /// Stores the members that these bytes of a record hold, and tells `note` of each.
    pub(super) fn put_members<'a>(
        &mut self,
        members: &'a [u8],
        mut note: impl FnMut(&'a [u8]),
    ) -> Result<()> {
        let mut reader = Reader::new(members);
        while !reader.rest.is_empty() {
            let member = reader.bytes()?;
            let (words, _) = reader.take(8 * self.order.shape().width())?.as_chunks();
            let key: SortKey = words.iter().map(|&word| u64::from_le_bytes(word)).collect();
            require(self.settings.is_valid(&key) && self.len() < MOST_MEMBERS, "a board's score")?;
            self.put(member, self.order.find(member), &key);
            note(member);
        }
        self.apply_cap();
        Ok(())
    }
}

impl Stored for Board {
    /// Format 1 has only plain boards, with the same records.
    const FORMAT: u32 = 2;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        emit(&serde_json::to_vec(&(&self.settings, self.next_sequence)).expect("settings are plain data"));
        self.emit_members(Vec::new(), emit);
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let (settings, next_sequence): (Settings, u64) =
            serde_json::from_slice(record).map_err(|_| damaged("a board's settings"))?;
        Ok(Self { next_sequence, ..Self::new(settings)? })
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        self.put_members(record, |_| {})
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.order.bytes()
    }

    fn allocations(&self) -> usize {
        self.order.allocations()
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        if step == 0 {
            mover.vec(&mut self.settings.descends);
        }
        self.order.defragment(step, mover)
    }
}
