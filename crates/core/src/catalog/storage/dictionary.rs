//! Keeps each distinct text of a column once, under a *code*.

use crate::collections::Arena;
use crate::list::NumberedIds;
use reco_base::mover::Mover;
use std::num::NonZeroU32;

/// The texts that a column's items have. The codes differ between servers, so nothing saved or replied depends on them.
#[derive(Clone, Default)]
pub struct Dictionary {
    texts: NumberedIds,
    /// For each code, how many items have its text.
    counts: Arena<NonZeroU32>,
}

impl Dictionary {
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        self.texts.find(text)
    }

    #[inline]
    pub fn text(&self, code: u32) -> &[u8] {
        self.texts.get(code)
    }

    pub fn count(&self, code: u32) -> usize {
        self.counts[code].get() as usize
    }

    /// Counts one more item with this text, and gives the text's code.
    #[inline]
    pub fn acquire(&mut self, text: &[u8]) -> u32 {
        if let Some(code) = self.find(text) {
            self.counts[code] = self.counts[code].saturating_add(1);
            return code;
        }
        let code = self.counts.add(NonZeroU32::MIN);
        self.texts.insert(text, code);
        code
    }

    /// Counts one item less with this code, and forgets a text that no item has any more.
    pub fn release(&mut self, code: u32) {
        match NonZeroU32::new(self.counts[code].get() - 1) {
            Some(count) => self.counts[code] = count,
            None => {
                self.counts.take(code);
                self.texts.remove(code);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.texts.bytes() + self.counts.bytes()
    }

    pub fn allocations(&self) -> usize {
        self.texts.allocations()
    }

    /// Takes one step of defragmentation. Returns false once `step` is past all the codes.
    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.texts.defragment(step, mover);
        self.counts.defragment(step, mover);
        step < self.counts.span()
    }
}
