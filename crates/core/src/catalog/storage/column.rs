//! The values that all items have in one field, and the searches among them.

use super::block::{Block, Recut};
use super::dictionary::Dictionary;
use super::field::Field;
use super::ids::Item;
use super::key::Key;
use super::numbers::NumberBlock;
use super::texts::{Codes, TextBlock};
use crate::expression::{Date, FieldType, Number, Scalar, Value};
use reco_base::mover::Mover;
use std::ops::RangeInclusive;

/// The values that a search looks for in one column.
#[derive(Clone)]
pub enum Wanted {
    /// The numbers, booleans or dates in this range.
    Keys(RangeInclusive<Key>),
    /// The text with this code, as the whole value or as an element of a list.
    Code(u32),
}

/// One field of all the items. Of its two lists of blocks, the one that suits its type has a block for each segment,
/// and the other is empty. Every value that it is given must be absent, or have its type.
#[derive(Clone)]
pub struct Column {
    pub field: Field,
    numbers: Vec<NumberBlock>,
    texts: Vec<TextBlock>,
    dictionary: Dictionary,
    /// How many items have a value.
    len: usize,
}

/// The key under which a number, a boolean or a date is stored.
#[inline]
fn key_of(value: &Value) -> Option<Key> {
    match value {
        Value::Date(date) => Some(Key::of(Number::Integer(date.to_integer()))),
        other => other.as_number().map(Key::of),
    }
}

/// Counts one more item with each distinct text of a value, and gives their codes.
#[inline]
fn acquire(dictionary: &mut Dictionary, value: &Value) -> Option<Codes> {
    let mut codes = Codes::new();
    for element in value.elements() {
        let Value::Text(text) = element else { return None };
        match dictionary.acquire(text) {
            code if codes.contains(&code) => dictionary.release(code),
            code => codes.push(code),
        }
    }
    Some(codes)
}

/// Rebuilds a block with new cells from the slot `start` on, and gives how many of those have a value.
fn fill<B: Block>(block: &mut B, start: u16, cells: impl Iterator<Item = Option<B::Cell>>) -> usize {
    let all: Vec<_> = (0..start).map(|slot| block.cell(slot)).chain(cells).collect();
    *block = B::of(&all);
    all[start.into()..].iter().flatten().count()
}

impl Column {
    /// Makes a column without values, for a table of this many segments.
    pub fn new(field: Field, segments: usize) -> Self {
        let mut column =
            Self { field, numbers: Vec::new(), texts: Vec::new(), dictionary: Dictionary::default(), len: 0 };
        (0..segments).for_each(|_| column.append());
        column
    }

    /// How many items have a value.
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn has_texts(&self) -> bool {
        matches!(self.field.field_type, FieldType::Text | FieldType::List)
    }

    /// False only if no item of the segment has a value.
    pub fn may_have_values_in(&self, segment: u32) -> bool {
        let segment = segment as usize;
        if self.has_texts() {
            self.texts[segment].may_have_values()
        } else {
            !self.numbers[segment].order().is_empty()
        }
    }

    /// The blocks of a column of numbers, booleans or dates.
    pub fn number_blocks(&self) -> &[NumberBlock] {
        &self.numbers
    }

    #[inline(always)]
    pub fn key(&self, item: Item) -> Option<Key> {
        self.numbers.get(item.segment as usize)?.key(item.slot)
    }

    #[inline(always)]
    pub fn prefetch(&self, Item { segment, slot }: Item) {
        let segment = segment as usize;
        if self.has_texts() {
            self.texts[segment].prefetch(slot)
        } else {
            self.numbers[segment].prefetch(slot)
        }
    }

    #[inline]
    fn codes(&self, item: Item) -> Option<Codes> {
        self.texts.get(item.segment as usize)?.cell(item.slot)
    }

    #[inline]
    pub fn value(&self, item: Item) -> Value<'_> {
        let text = |&code: &u32| Value::Text(self.dictionary.text(code).into());
        let value = match self.field.field_type {
            FieldType::Text => self.codes(item).map(|codes| text(&codes[0])),
            FieldType::List => self.codes(item).map(|codes| Value::List(codes.iter().map(text).collect())),
            _ => self.key(item).map(|key| self.value_of(key)),
        };
        value.unwrap_or(Value::UNKNOWN)
    }

    /// The value that is stored under this key.
    #[inline]
    pub fn value_of(&self, key: Key) -> Value<'static> {
        match (self.field.field_type, key.number()) {
            (FieldType::Boolean, number) => Value::Scalar(Scalar::Boolean(number == Number::Integer(1))),
            (FieldType::Date, Number::Integer(integer)) => {
                Date::from_integer(integer).map_or(Value::UNKNOWN, Value::Date)
            }
            (_, number) => Value::Scalar(Scalar::Number(number)),
        }
    }

    /// The least and the greatest key, if there is any.
    pub fn extremes(&self) -> Option<[Key; 2]> {
        let of_blocks = self.numbers.iter().filter_map(NumberBlock::extremes);
        of_blocks.reduce(|[least, most], [low, high]| [least.min(low), most.max(high)])
    }

    /// The search for a text. `None` if no item has it.
    pub fn wanting_text(&self, text: &[u8]) -> Option<Wanted> {
        self.dictionary.find(text).map(Wanted::Code)
    }

    /// A search for each value that this item has: none, one, or one for each element of its list.
    pub fn wanting_values_of(&self, item: Item) -> impl Iterator<Item = Wanted> {
        let texts = self.codes(item).into_iter().flatten().map(Wanted::Code);
        texts.chain(self.key(item).map(|key| Wanted::Keys(key..=key)))
    }

    #[inline(always)]
    pub fn holds(&self, item: Item, wanted: &Wanted) -> bool {
        match wanted {
            Wanted::Keys(keys) => self
                .key(item)
                .is_some_and(|key| (keys.start().bits() <= key.bits()) & (key.bits() <= keys.end().bits())),
            &Wanted::Code(code) => self.texts[item.segment as usize].holds(item.slot, code),
        }
    }

    /// Keeps the items that hold a wanted value. It has no branch on a value, so its reads of memory overlap.
    pub fn retain(&self, items: &mut Vec<Item>, wanted: &Wanted) {
        let mut kept = 0;
        for at in 0..items.len() {
            let item = items[at];
            items[kept] = item;
            kept += usize::from(self.holds(item, wanted));
        }
        items.truncate(kept);
    }

    /// The slots of a segment that hold a wanted value. If only one value is wanted, they are in rising order.
    #[inline]
    pub fn slots_with(&self, segment: usize, wanted: &Wanted) -> &[u16] {
        match wanted {
            Wanted::Keys(keys) => &self.numbers[segment].order()[self.numbers[segment].positions_of(keys)],
            &Wanted::Code(code) => self.texts[segment].slots_with(code),
        }
    }

    /// Counts the items that hold a wanted value. For a range of keys, that takes a search in each segment.
    pub fn count(&self, wanted: &Wanted) -> usize {
        match wanted {
            Wanted::Keys(keys) => self.numbers.iter().map(|block| block.positions_of(keys).len()).sum(),
            &Wanted::Code(code) => self.dictionary.count(code),
        }
    }

    pub fn set(&mut self, item: Item, value: &Value) {
        let segment = item.segment as usize;
        let had_a_value = if self.has_texts() {
            let (old, new) = (self.codes(item), acquire(&mut self.dictionary, value));
            self.texts[segment].set(item.slot, new.as_ref());
            old.iter().flatten().for_each(|&code| self.dictionary.release(code));
            old.is_some()
        } else {
            let old = self.key(item);
            self.numbers[segment].set(item.slot, key_of(value));
            old.is_some()
        };
        self.len = self.len + usize::from(!value.is_unknown()) - usize::from(had_a_value);
    }

    /// Sets the values of many neighbouring items, much more quickly than [`Self::set`] would. No slot of the segment
    /// from `start` on may have a value yet.
    pub fn fill<'v>(&mut self, start: Item, values: impl Iterator<Item = &'v Value<'v>>) {
        let segment = start.segment as usize;
        self.len += if self.has_texts() {
            fill(
                &mut self.texts[segment],
                start.slot,
                values.map(|value| acquire(&mut self.dictionary, value)),
            )
        } else {
            fill(&mut self.numbers[segment], start.slot, values.map(key_of))
        };
    }

    /// Adds a segment without values at the end.
    pub(super) fn append(&mut self) {
        if self.has_texts() {
            self.texts.push(TextBlock::default())
        } else {
            self.numbers.push(NumberBlock::default())
        }
    }

    /// Makes room for a new item, which has no value.
    pub(super) fn open(&mut self, Item { segment, slot }: Item) {
        let segment = segment as usize;
        if self.has_texts() { self.texts[segment].open(slot) } else { self.numbers[segment].open(slot) }
    }

    pub(super) fn remove(&mut self, item: Item) {
        self.set(item, &Value::UNKNOWN);
        let (segment, slot) = (item.segment as usize, item.slot);
        if self.has_texts() { self.texts[segment].close(slot) } else { self.numbers[segment].close(slot) }
    }

    pub(super) fn recut(&mut self, recut: &Recut) {
        if self.has_texts() { recut.apply(&mut self.texts) } else { recut.apply(&mut self.numbers) }
    }

    pub fn bytes(&self) -> usize {
        let blocks: usize =
            self.numbers.iter().map(Block::bytes).chain(self.texts.iter().map(Block::bytes)).sum();
        size_of::<Self>() + blocks + self.dictionary.bytes()
    }

    pub(super) fn allocations(&self) -> usize {
        2 * self.numbers.len() + 4 * self.texts.len() + self.dictionary.allocations()
    }

    /// Takes one step of defragmentation. Returns false once `step` is past all the blocks and texts.
    pub(super) fn defragment(&mut self, step: u32, mover: &mut impl Mover) -> bool {
        if step == 0 {
            mover.vec(&mut self.numbers);
            mover.vec(&mut self.texts);
        }
        let numbers = self.numbers.get_mut(step as usize).map(|block| block.defragment(mover));
        let texts = self.texts.get_mut(step as usize).map(|block| block.defragment(mover));
        self.dictionary.defragment(step, mover) || numbers.or(texts).is_some()
    }
}
