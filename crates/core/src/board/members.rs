//! A board's members: name to number, and number to name and leaf. Numbers have no gaps.

use crate::collections::{Lookup, Slab};
use reco_base::mover::Mover;

const LONGEST_INLINE: usize = 18;

/// 24 bytes either way.
#[derive(Clone)]
enum Member {
    Short { len: u8, name: [u8; LONGEST_INLINE], leaf: u32 },
    Long { name: Box<[u8]>, leaf: u32 },
}

impl Member {
    #[inline]
    fn name(&self) -> &[u8] {
        match self {
            Self::Short { len, name, .. } => &name[..usize::from(*len)],
            Self::Long { name, .. } => name,
        }
    }
}

#[derive(Clone, Default)]
pub struct Members {
    records: Slab<Member>,
    lookup: Lookup,
    long_name_bytes: usize,
}

fn heap_bytes(name: &[u8]) -> usize {
    if name.len() > LONGEST_INLINE { name.len().next_multiple_of(8) } else { 0 }
}

impl Members {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub fn name(&self, number: u32) -> &[u8] {
        self.records[number].name()
    }

    #[inline]
    pub fn leaf(&self, number: u32) -> u32 {
        let (Member::Short { leaf, .. } | Member::Long { leaf, .. }) = self.records[number];
        leaf
    }

    #[inline]
    pub fn set_leaf(&mut self, number: u32, to: u32) {
        let (Member::Short { leaf, .. } | Member::Long { leaf, .. }) = &mut self.records[number];
        *leaf = to;
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        self.lookup.find(name, |number| self.name(number))
    }

    /// Adds a name that is not there yet. Its leaf is still to be set.
    pub fn add(&mut self, name: &[u8]) -> u32 {
        let member = if name.len() <= LONGEST_INLINE {
            let mut inline = [0; LONGEST_INLINE];
            inline[..name.len()].copy_from_slice(name);
            Member::Short { len: name.len() as u8, name: inline, leaf: 0 }
        } else {
            Member::Long { name: name.into(), leaf: 0 }
        };
        self.long_name_bytes += heap_bytes(name);
        let number = self.records.push(member);
        self.lookup.insert(name, number);
        number
    }

    /// The member with the last number takes over this one.
    pub fn swap_remove(&mut self, number: u32) {
        let last = self.len() as u32 - 1;
        self.long_name_bytes -= heap_bytes(self.name(number));
        self.lookup.remove(self.records[number].name(), number);
        if let Some(moved) = self.records.pop()
            && number != last
        {
            self.lookup.remove(moved.name(), last);
            self.lookup.insert(moved.name(), number);
            self.records[number] = moved;
        }
    }

    /// Gives false past the last member.
    pub fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        self.lookup.defragment(step, mover);
        let Some(member) = self.records.defragment(step, mover) else { return false };
        if let Member::Long { name, .. } = member {
            mover.slice(name);
        }
        true
    }

    pub fn bytes(&self) -> usize {
        self.records.bytes() + self.long_name_bytes + self.lookup.bytes()
    }

    pub fn allocations(&self) -> usize {
        self.lookup.allocations() + self.long_name_bytes / 32
    }
}
