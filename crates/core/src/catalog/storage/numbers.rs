//! A block of numbers, with its slots in the order of their values.

use super::block::{Block, move_down, move_up, splice_tightly};
use super::key::Key;
use super::packed::Packed;
use reco_base::mover::Mover;
use std::ops::{Range, RangeInclusive};

/// A way to store short decimals as small integers. Each is a whole number of steps from a base.
///
/// Prices around 20.00 have two decimals and a step of 1, and take two bytes each. Dates without a time have a step of
/// one day, and take as little.
#[derive(Clone, Copy)]
struct Scale {
    decimals: usize,
    base: i64,
    step: i64,
}

impl Scale {
    /// Finds a scale that holds all these keys, if there is one.
    fn of(mut keys: impl Iterator<Item = Key> + Clone) -> Option<Self> {
        let decimals = keys.clone().try_fold(0, |least, key| key.decimals_from(least))?;
        let first = keys.next()?.mantissa(decimals)?;
        let (mut least, mut most, mut step) = (first, first, 0);
        for key in keys {
            let mantissa = key.mantissa(decimals)?;
            (least, most) = (least.min(mantissa), most.max(mantissa));
            let mut distance = (mantissa - first).abs();
            // Euclid's algorithm finds the greatest step that divides every distance.
            while step != 1 && distance != 0 {
                (step, distance) = (distance, step % distance);
            }
        }
        let step = step.max(1);
        Some(Self { decimals, step, base: least + (most - least) / step / 2 * step })
    }

    /// The cell for a key: 1, 2, 3 and 4 stand for 0, -1, 1 and -2 steps. `None` if the key is not on the scale.
    #[inline]
    fn cell_for(self, key: Key) -> Option<u64> {
        let distance = key.mantissa(self.decimals)? - self.base;
        let steps = if self.step == 1 { distance } else { distance / self.step };
        (steps * self.step == distance).then_some(((steps << 1) ^ (steps >> 63)) as u64 + 1)
    }

    #[inline(always)]
    fn key_in(self, cell: u64) -> Key {
        let zigzag = cell - 1;
        let steps = (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64);
        Key::of_decimal(self.base + steps * self.step, self.decimals)
    }
}

/// The numbers of one column in one segment.
#[derive(Clone, Default)]
pub struct NumberBlock {
    /// For each slot, 0 if it has no value. Otherwise its cell on the scale or, without a scale, its key's double.
    cells: Packed,
    scale: Option<Scale>,
    /// Each key's residual. They are all 0, and take no memory, unless there are integers beyond 2^53.
    residuals: Packed,
    /// The slots that have a value, by rising value and then by rising slot.
    order: Vec<u16>,
    /// The least and the greatest value, if there is any. Reads look at these in every block, so they are kept at hand.
    extremes: [Key; 2],
}

impl NumberBlock {
    #[inline(always)]
    pub fn key(&self, slot: u16) -> Option<Key> {
        match (self.cells.get(slot), self.scale) {
            (0, _) => None,
            (cell, Some(scale)) => Some(scale.key_in(cell)),
            (rounded, None) => Some(Key { rounded, residual: self.residuals.get(slot) as i16 }),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: u16) {
        self.cells.prefetch(slot);
    }

    #[inline(always)]
    pub fn order(&self) -> &[u16] {
        &self.order
    }

    /// The key at this position of [`Self::order`].
    #[inline(always)]
    pub fn key_at(&self, position: usize) -> Key {
        self.key(self.order[position]).unwrap_or_default()
    }

    #[inline(always)]
    pub fn extremes(&self) -> Option<[Key; 2]> {
        (!self.order.is_empty()).then_some(self.extremes)
    }

    /// Counts the values that are low. `is_low` must be true up to some value, and false from there on.
    #[inline]
    pub fn count_low(&self, is_low: impl Fn(Key) -> bool) -> usize {
        match self.extremes() {
            Some([_, greatest]) if is_low(greatest) => self.order.len(),
            Some([least, _]) if is_low(least) => {
                self.order.partition_point(|&slot| self.key(slot).is_some_and(&is_low))
            }
            _ => 0,
        }
    }

    /// The positions in [`Self::order`] of the slots whose values are in the range.
    pub fn positions_of(&self, keys: &RangeInclusive<Key>) -> Range<usize> {
        let start = self.count_low(|key| key < *keys.start());
        start..self.count_low(|key| key <= *keys.end()).max(start)
    }

    /// The position in [`Self::order`] at which a slot with this key stands, or would stand.
    fn position_for(&self, key: Key, slot: u16) -> usize {
        self.order.partition_point(|&other| (self.key(other), other) < (Some(key), slot))
    }

    pub fn set(&mut self, slot: u16, key: Option<Key>) {
        let old = self.key(slot);
        if old == key {
            return;
        }
        if let Some(old) = old {
            self.order.remove(self.position_for(old, slot));
        }
        self.store(slot, key);
        if let Some(key) = key {
            let position = self.position_for(key, slot);
            splice_tightly(&mut self.order, position..position, &[slot]);
        }
        self.note_extremes();
    }

    /// Writes a slot's cell. If the scale cannot hold the key, all the cells get a new one.
    fn store(&mut self, slot: u16, key: Option<Key>) {
        match (key, self.scale) {
            (None, _) => self.cells.set(slot, 0),
            (Some(key), None) if !self.order.is_empty() => {
                self.cells.set(slot, key.rounded);
                self.residuals.set(slot, (key.residual as u16).into());
            }
            (Some(key), scale) => match scale.and_then(|scale| scale.cell_for(key)) {
                Some(cell) => self.cells.set(slot, cell),
                None => {
                    let len = (self.cells.len() as u16).max(slot + 1);
                    let keys = (0..len).map(|other| if other == slot { Some(key) } else { self.key(other) });
                    self.store_all(&keys.collect::<Vec<_>>());
                }
            },
        }
    }

    fn store_all(&mut self, keys: &[Option<Key>]) {
        let scale = Scale::of(keys.iter().flatten().copied());
        let packed = |cell_for: &dyn Fn(Key) -> Option<u64>| {
            Packed::of(&keys.iter().map(|key| key.and_then(cell_for).unwrap_or(0)).collect::<Vec<_>>())
        };
        (self.cells, self.residuals) = match scale {
            Some(scale) => (packed(&|key| scale.cell_for(key)), Packed::default()),
            None => (packed(&|key| Some(key.rounded)), packed(&|key| Some((key.residual as u16).into()))),
        };
        self.scale = scale;
    }

    fn note_extremes(&mut self) {
        if let Some(last) = self.order.len().checked_sub(1) {
            self.extremes = [self.key_at(0), self.key_at(last)];
        }
    }
}

impl Block for NumberBlock {
    type Cell = Key;

    fn of(keys: &[Option<Key>]) -> Self {
        let mut block = Self::default();
        block.store_all(keys);
        // The slots start in rising order, and a stable sort keeps it among equal values.
        let mut sorted: Vec<_> =
            (0..).zip(keys).filter_map(|(slot, key)| Some(((*key)?.bits(), slot))).collect();
        sorted.sort_by_key(|&(bits, _)| bits);
        block.order = sorted.iter().map(|&(_, slot)| slot).collect();
        block.note_extremes();
        block
    }

    fn cell(&self, slot: u16) -> Option<Key> {
        self.key(slot)
    }

    fn open(&mut self, slot: u16) {
        self.cells.open(slot);
        self.residuals.open(slot);
        move_up(&mut self.order, slot);
    }

    fn close(&mut self, slot: u16) {
        self.cells.close(slot);
        self.residuals.close(slot);
        move_down(&mut self.order, slot);
        if self.order.len() <= self.order.capacity() / 2 {
            self.order.shrink_to_fit();
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.cells.bytes()
            + self.residuals.bytes()
            + self.order.capacity() * size_of::<u16>()
    }

    fn defragment(&mut self, mover: &mut impl Mover) {
        self.cells.defragment(mover);
        self.residuals.defragment(mover);
        mover.vec(&mut self.order);
    }
}
