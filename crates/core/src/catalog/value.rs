//! The value of a catalogue's key.

use super::changing::Edit;
use super::records::{self, BEGIN, COLUMN, Cursor, EDITS, FIELDS, IDS, Side};
use super::storage::{Field, Table};
use crate::host::free_large;
use crate::identity::Identity;
use reco_base::error::Result;
use reco_base::mover::Mover;
use reco_base::record::{Stored, damaged, require};
use std::sync::Weak;

const BLANK_RECORD: &[u8] = b"H";

/// A table that a load is putting into the key. No read sees it.
struct Staged {
    table: Table,
    /// On the primary, which has the whole table from the start, how much of it has been sent to replicas and the AOF.
    /// A save holds only that much, since the other records follow it. `None` once all has been sent, and on a replica.
    sent: Option<Cursor>,
}

/// A catalogue: the table that commands read and write, and perhaps the one that is to replace it.
#[derive(Default)]
pub struct Catalog {
    pub live: Table,
    staged: Option<Staged>,
    identity: Identity,
}

/// Calls `emit` with the first `count` records of a table.
fn emit_table(table: &Table, count: usize, emit: &mut dyn FnMut(&[u8])) {
    let mut cursor = Cursor::default();
    while cursor.records < count
        && let Some(record) = cursor.next(table)
    {
        emit(&record);
    }
}

impl Catalog {
    /// The record that makes the staged table the live one.
    pub const SWITCH_RECORD: &[u8] = b"W";
    /// The record that discards any staged table.
    pub const DISCARD_RECORD: &[u8] = b"D";

    pub fn fields_record(side: Side, fields: &[Field]) -> Vec<u8> {
        records::fields_record(side, fields)
    }

    pub fn edits_record(side: Side, edits: &[Edit]) -> Vec<u8> {
        records::edits_record(side, edits)
    }

    /// A weak reference that stays alive exactly as long as this value, and so tells it from any that takes its place.
    pub fn identity(&self) -> Weak<()> {
        self.identity.handle()
    }

    pub fn staged(&self) -> Option<&Table> {
        Some(&self.staged.as_ref()?.table)
    }

    /// Takes a whole table as the staged one. The caller must replicate the first record from
    /// [`Self::next_staged_record`] at once, and all the others before it changes the table or switches to it.
    pub fn stage(&mut self, table: Table) {
        self.replace_staged(Some(Staged { table, sent: Some(Cursor::default()) }));
    }

    /// Gives the next record of the staged table, with the number of items that have been sent. `None` after the last.
    pub fn next_staged_record(&mut self) -> Option<(Vec<u8>, usize)> {
        let Staged { table, sent } = self.staged.as_mut()?;
        let cursor = sent.as_mut()?;
        let next = cursor.next(table).map(|record| (record, cursor.items));
        sent.take_if(|_| next.is_none());
        next
    }

    fn replace_staged(&mut self, staged: Option<Staged>) {
        if let Some(old) = std::mem::replace(&mut self.staged, staged) {
            free_large(Box::new(old));
        }
    }

    /// The staged table, for a record to change it.
    fn staged_mut(&mut self) -> Result<&mut Table> {
        match &mut self.staged {
            Some(Staged { table, sent: None }) => Ok(table),
            _ => Err(damaged("no table is being staged")),
        }
    }

    fn side_mut(&mut self, side: u8) -> Result<&mut Table> {
        require(side <= Side::Staged as u8, "a record for an unknown table")?;
        if side == Side::Live as u8 { Ok(&mut self.live) } else { self.staged_mut() }
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        std::iter::once(&self.live).chain(self.staged())
    }
}

impl Stored for Catalog {
    const FORMAT: u32 = 1;

    fn records(&self, emit: &mut dyn FnMut(&[u8])) {
        emit(BLANK_RECORD);
        if !self.live.is_blank() || self.live.origin.is_some() {
            emit_table(&self.live, usize::MAX, emit);
            emit(Self::SWITCH_RECORD);
        }
        if let Some(Staged { table, sent }) = &self.staged {
            emit_table(table, sent.as_ref().map_or(usize::MAX, |sent| sent.records), emit);
        }
    }

    fn from_record(record: &[u8]) -> Result<Self> {
        require(record == BLANK_RECORD, "a catalogue's first record")?;
        Ok(Self::default())
    }

    fn apply(&mut self, record: &[u8]) -> Result<()> {
        match record {
            [BEGIN, content @ ..] => {
                self.replace_staged(Some(Staged { table: records::begin(content)?, sent: None }))
            }
            [IDS, content @ ..] => records::apply_ids(self.staged_mut()?, content)?,
            [COLUMN, content @ ..] => records::apply_column(self.staged_mut()?, content)?,
            [FIELDS, side, content @ ..] => records::apply_fields(self.side_mut(*side)?, content)?,
            [EDITS, side, content @ ..] => records::apply_edits(self.side_mut(*side)?, content)?,
            Self::SWITCH_RECORD => {
                let staged = std::mem::take(self.staged_mut()?);
                let old = std::mem::replace(&mut self.live, staged);
                self.staged = None;
                if !old.is_blank() {
                    free_large(Box::new(old));
                }
            }
            Self::DISCARD_RECORD => self.replace_staged(None),
            _ => return Err(damaged("a record of an unknown kind")),
        }
        Ok(())
    }

    fn duplicate(&self) -> Self {
        Self { live: self.live.clone(), ..Self::default() }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.tables().map(Table::bytes).sum::<usize>()
    }

    fn allocations(&self) -> usize {
        self.tables().map(Table::allocations).sum()
    }

    fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.live.defragment(step, mover)
    }
}
