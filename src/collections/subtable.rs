//! A small hash table of numbers, by linear probing.
//!
//! A slot holds its hash beside its number, so a look-up costs one cache miss, where a general
//! table's costs two, and growing never reads a name.

use crate::mover::Mover;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slot {
    /// Never 0, which marks a free slot.
    pub hash: u32,
    pub number: u32,
}

#[derive(Clone, Default)]
pub struct Subtable {
    slots: Box<[Slot]>,
    len: usize,
}

impl FromIterator<Slot> for Subtable {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let slots: Vec<_> = slots.into_iter().collect();
        let mut subtable = Self { slots: vec![Slot::default(); slots.len() * 8 / 5 + 4].into(), len: 0 };
        slots.into_iter().for_each(|slot| subtable.insert(slot));
        subtable
    }
}

impl Subtable {
    pub fn taken(&self) -> impl Iterator<Item = Slot> {
        self.slots.iter().copied().filter(|slot| slot.hash != 0)
    }

    /// By the hash's high bits, since its low ones chose the subtable.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.slots.len() { 0 } else { at + 1 }
    }

    /// Where the search ends: at the wanted slot, or at a free one.
    #[inline]
    fn probe(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        while self
            .slots
            .get(at)
            .is_some_and(|slot| slot.hash != 0 && !(slot.hash == hash && is_it(slot.number)))
        {
            at = self.after(at);
        }
        at
    }

    #[inline]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        self.slots.get(self.probe(hash, is_it)).filter(|slot| slot.hash != 0).map(|slot| slot.number)
    }

    pub fn insert(&mut self, slot: Slot) {
        if (self.len + 1) * 5 > self.slots.len() * 4 {
            *self = self.taken().collect();
        }
        self.slots[self.probe(slot.hash, |_| false)] = slot;
        self.len += 1;
    }

    /// Removes a slot that is there, and moves back those that probed past it.
    pub fn remove(&mut self, slot: Slot) {
        let mut hole = self.probe(slot.hash, |number| number == slot.number);
        let mut at = self.after(hole);
        while self.slots[at].hash != 0 {
            let distance = |from: usize| (at + self.slots.len() - from) % self.slots.len();
            if distance(self.home(self.slots[at].hash)) >= distance(hole) {
                self.slots[hole] = self.slots[at];
                hole = at;
            }
            at = self.after(at);
        }
        self.slots[hole] = Slot::default();
        self.len -= 1;
    }

    pub fn defragment(&mut self, mover: &mut impl Mover) {
        mover.slice(&mut self.slots);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.slots)
    }
}
