//! A block of texts or of lists of texts, with the slots that hold each text.

use super::block::{Block, move_down, move_up, splice_tightly};
use super::jagged::Jagged;
use super::packed::Packed;
use reco_base::mover::Mover;
use smallvec::SmallVec;

/// The dictionary's codes for the distinct texts of one value. A plain text counts as a list of one.
pub type Codes = SmallVec<[u32; 4]>;

/// The cell of a slot whose codes are in [`TextBlock::lists`]. A slot with exactly one code has that code plus
/// [`FIRST_CODE`] as its cell, and a slot without a value has 0.
const IN_LISTS: u64 = 1;
const FIRST_CODE: u64 = 2;

/// The texts or lists of one column in one segment.
#[derive(Clone, Default)]
pub struct TextBlock {
    cells: Packed,
    /// For each slot, its codes if it has several.
    lists: Jagged<u32>,
    /// The codes that any slot has, in rising order.
    codes: Vec<u32>,
    /// For each of those codes, the slots that have it, in rising order.
    slots: Jagged<u16>,
}

/// Splits a value into its cell and its part in [`TextBlock::lists`].
fn stored(codes: Option<&Codes>) -> (u64, &[u32]) {
    match codes.map(Codes::as_slice) {
        None => (0, &[]),
        Some(&[only]) => (FIRST_CODE + u64::from(only), &[]),
        Some(codes) => (IN_LISTS, codes),
    }
}

impl TextBlock {
    #[inline(always)]
    pub fn holds(&self, slot: u16, code: u32) -> bool {
        match self.cells.get(slot) {
            IN_LISTS => self.lists.get(slot.into()).contains(&code),
            cell => cell == FIRST_CODE + u64::from(code),
        }
    }

    /// False only if no slot has a value.
    pub fn may_have_values(&self) -> bool {
        self.cells.len() > 0
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u16) {
        self.cells.prefetch(slot);
    }

    #[inline]
    pub fn slots_with(&self, code: u32) -> &[u16] {
        self.codes.binary_search(&code).map_or(&[], |at| self.slots.get(at))
    }

    pub fn set(&mut self, slot: u16, codes: Option<&Codes>) {
        let (old, new) = (self.cell(slot).unwrap_or_default(), codes.map_or(&[][..], Codes::as_slice));
        for &code in old.iter().filter(|code| !new.contains(code)) {
            self.unlist(slot, code);
        }
        for &code in new.iter().filter(|code| !old.contains(code)) {
            self.list(slot, code);
        }
        let (cell, several) = stored(codes);
        self.cells.set(slot, cell);
        if self.lists.get(slot.into()) != several {
            self.lists.set(slot.into(), several);
        }
    }

    /// Notes that the slot has the code.
    fn list(&mut self, slot: u16, code: u32) {
        let at = self.codes.binary_search(&code).unwrap_or_else(|at| {
            splice_tightly(&mut self.codes, at..at, &[code]);
            self.slots.open(at);
            at
        });
        let position = self.slots.get(at).partition_point(|&other| other < slot);
        self.slots.splice(at, position..position, &[slot]);
    }

    /// Undoes [`Self::list`].
    fn unlist(&mut self, slot: u16, code: u32) {
        let at = self.codes.partition_point(|&other| other < code);
        let position = self.slots.get(at).partition_point(|&other| other < slot);
        self.slots.splice(at, position..position + 1, &[]);
        if self.slots.get(at).is_empty() {
            splice_tightly(&mut self.codes, at..at + 1, &[]);
            self.slots.close(at);
        }
    }
}

impl Block for TextBlock {
    type Cell = Codes;

    fn of(values: &[Option<Codes>]) -> Self {
        let parts = || values.iter().map(|codes| stored(codes.as_ref()));
        let with_lists = parts().rposition(|(_, several)| !several.is_empty()).map_or(0, |last| last + 1);
        let mut pairs: Vec<(u32, u16)> = Vec::with_capacity(values.len());
        for (slot, codes) in (0..).zip(values) {
            pairs.extend(codes.iter().flatten().map(|&code| (code, slot)));
        }
        // The slots start in rising order, and a stable sort keeps it for each code.
        pairs.sort_by_key(|&(code, _)| code);
        let by_code = || pairs.chunk_by(|one, next| one.0 == next.0);
        let mut codes: Vec<_> = by_code().map(|pairs| pairs[0].0).collect();
        codes.shrink_to_fit();
        Self {
            cells: Packed::of(&parts().map(|(cell, _)| cell).collect::<Vec<_>>()),
            lists: Jagged::of(parts().take(with_lists).map(|(_, several)| several.iter().copied())),
            slots: Jagged::of(by_code().map(|pairs| pairs.iter().map(|&(_, slot)| slot))),
            codes,
        }
    }

    #[inline]
    fn cell(&self, slot: u16) -> Option<Codes> {
        match self.cells.get(slot) {
            0 => None,
            IN_LISTS => Some(Codes::from_slice(self.lists.get(slot.into()))),
            cell => Some(Codes::from_slice(&[(cell - FIRST_CODE) as u32])),
        }
    }

    fn open(&mut self, slot: u16) {
        self.cells.open(slot);
        self.lists.open(slot.into());
        move_up(&mut self.slots.elements, slot);
    }

    fn close(&mut self, slot: u16) {
        self.cells.close(slot);
        self.lists.close(slot.into());
        move_down(&mut self.slots.elements, slot);
    }

    fn bytes(&self) -> usize {
        let index = self.codes.capacity() * size_of::<u32>() + self.slots.bytes();
        size_of::<Self>() + self.cells.bytes() + self.lists.bytes() + index
    }

    fn defragment(&mut self, mover: &mut impl Mover) {
        self.cells.defragment(mover);
        self.lists.defragment(mover);
        mover.vec(&mut self.codes);
        self.slots.defragment(mover);
    }
}
