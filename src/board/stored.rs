//! A board's records: its settings as JSON, then runs of members with their keys, best first.

use super::{Board, Key, Settings};
use crate::error::Result;
use crate::mover::Mover;
use crate::record::{Put, Reader, Stored, damaged, require};

const RECORD_BYTES: usize = 64 << 10;

pub(super) fn put_member(record: &mut Vec<u8>, member: &[u8], key: &[u64]) {
    record.put_bytes(member);
    key.iter().for_each(|word| record.extend(word.to_le_bytes()));
}

impl Stored for Board {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        emit(&serde_json::to_vec(&(&self.settings, self.next_sequence)).expect("settings are plain data"));
        let mut record = Vec::new();
        for place in std::iter::successors(self.tree.at_position(0), |&place| self.tree.after(place)) {
            put_member(&mut record, self.tree.name(place), self.tree.key(place));
            if record.len() >= RECORD_BYTES || self.tree.after(place).is_none() {
                emit(&record);
                record.clear();
            }
        }
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        let (settings, next_sequence): (Settings, u64) =
            serde_json::from_slice(record).map_err(|_| damaged("a board's settings"))?;
        Ok(Self { next_sequence, ..Self::new(settings)? })
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        let mut reader = Reader::new(record);
        while !reader.rest.is_empty() {
            let member = reader.bytes()?;
            let key: Key = reader
                .take(8 * self.tree.width)?
                .as_chunks()
                .0
                .iter()
                .map(|&word| u64::from_le_bytes(word))
                .collect();
            require(self.settings.is_valid(&key) && self.len() < super::MOST_MEMBERS, "a board's score")?;
            self.put(member, self.tree.find(member), &key);
        }
        self.apply_cap();
        Ok(())
    }

    fn duplicate(&self) -> Self {
        self.clone()
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.tree.bytes()
    }

    fn allocations(&self) -> usize {
        self.tree.allocations()
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        if step == 0 {
            mover.vec(&mut self.settings.descends);
        }
        let mut has_found_any = self.tree.members.defragment(step, mover);
        if let Some(leaf) = self.tree.leaves.defragment(step, mover) {
            mover.vec(&mut leaf.keys);
            mover.vec(&mut leaf.members);
            has_found_any = true;
        }
        if let Some(branch) = self.tree.branches.defragment(step, mover) {
            mover.vec(&mut branch.children);
            mover.vec(&mut branch.counts);
            mover.vec(&mut branch.keys);
            mover.vec(&mut branch.names);
            branch.names.iter_mut().for_each(|name| mover.slice(name));
            has_found_any = true;
        }
        has_found_any
    }
}
