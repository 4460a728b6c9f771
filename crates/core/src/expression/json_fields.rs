//! Reads fields from attributes that are stored as one JSON object for each item.
//!
//! Finding and parsing an object costs far more than applying a rule to it. So an object is parsed for the fields of
//! all the call's rules at once, and is kept for the other rules where they are likely to ask for it.

use super::fields::{Binding, Fields, PerField, ReadValues};
use super::json::PickedObject;
use ahash::AHashMap;
use reco_base::error::{Result, fail};
use smallvec::SmallVec;
use std::cell::RefCell;

/// The most bytes that one call's rules may read and evaluate, which takes a few tenths of a second.
const MOST_BYTES: usize = 50_000_000;
/// The number of bytes that finding one item's object counts as.
const BYTES_FOR_A_LOOK_UP: usize = 100;
/// A blend reads its best candidates first, and `FACTOR` may read many more before any reaches the page and its
/// other rules. So the objects of this many first items are kept to the end of the call.
const FIRST_ITEMS_KEPT: usize = 96;

/// A store of JSON texts by the ids of their items, such as a Redis hash.
pub trait JsonObjects {
    type Text: AsRef<[u8]>;

    /// The text that is stored for this item. It need not be valid JSON.
    fn object(&self, id: &[u8]) -> Option<Self::Text>;

    fn is_empty(&self) -> bool;
}

/// The fields of the objects in a [`JsonObjects`], for the rules of one call.
pub struct JsonFields<O: JsonObjects> {
    pub objects: O,
    reading: RefCell<Reading<O::Text>>,
}

type Id = SmallVec<[u8; 16]>;

/// What a call has bound and read so far.
struct Reading<T> {
    /// The fields of all the rules. A field's number is its place here.
    names: Vec<Box<[u8]>>,
    rules: usize,
    bytes_read: usize,
    first_items: AHashMap<Id, PickedObject<T>>,
    /// The last item that was read and found no room in `first_items`. The caps read an item right after the filter.
    latest_item: Option<(Id, PickedObject<T>)>,
}

impl<O: JsonObjects> JsonFields<O> {
    pub fn new(objects: O) -> Self {
        let reading = Reading {
            names: Vec::new(),
            rules: 0,
            bytes_read: 0,
            first_items: AHashMap::new(),
            latest_item: None,
        };
        Self { objects, reading: RefCell::new(reading) }
    }
}

impl<T> Reading<T> {
    fn number_of(&mut self, name: &[u8]) -> usize {
        self.names.iter().position(|known| **known == *name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    fn kept(&self, id: &[u8]) -> Option<&PickedObject<T>> {
        match &self.latest_item {
            Some((latest, object)) if **latest == *id => Some(object),
            _ => self.first_items.get(id),
        }
    }

    fn keep(&mut self, id: &[u8], object: PickedObject<T>) {
        let room = FIRST_ITEMS_KEPT - self.first_items.len();
        if room > 0 {
            self.first_items.reserve(room);
            self.first_items.insert(Id::from_slice(id), object);
        } else {
            self.latest_item = Some((Id::from_slice(id), object));
        }
    }

    /// Counts one rule's read of an object against the call's limit. A kept object counts like any other, so that
    /// the limit does not depend on what was kept.
    fn count_read(&mut self, object_bytes: usize, binding: &Binding) -> Result<()> {
        self.bytes_read += BYTES_FOR_A_LOOK_UP + object_bytes + binding.rule_bytes;
        if self.bytes_read > MOST_BYTES {
            fail!(
                Limit,
                "one call may read at most {MOST_BYTES} bytes of attributes and expressions; shorten them, or \
                 test fewer entries"
            );
        }
        Ok(())
    }
}

impl<O: JsonObjects> Fields for JsonFields<O> {
    fn bind(&self, names: &[&[u8]], rule_bytes: usize) -> Binding {
        let reading = &mut *self.reading.borrow_mut();
        reading.rules += 1;
        // Objects that were parsed before this rule came lack its fields.
        reading.first_items.clear();
        reading.latest_item = None;
        let numbers: PerField<_> = names.iter().map(|name| reading.number_of(name)).collect();
        Binding { numbers, rule_bytes }
    }

    fn read(&self, id: &[u8], binding: &Binding, read: ReadValues) -> Result<()> {
        let reading = &mut *self.reading.borrow_mut();
        if let Some(bytes) = reading.kept(id).map(|object| object.stored_bytes) {
            reading.count_read(bytes, binding)?;
            reading.kept(id).expect("it was kept a moment ago").lend_values(&binding.numbers, read);
            return Ok(());
        }
        let stored = self.objects.object(id);
        reading.count_read(stored.as_ref().map_or(0, |text| text.as_ref().len()), binding)?;
        let object = PickedObject::new(stored, &reading.names);
        object.lend_values(&binding.numbers, read);
        if reading.rules > 1 {
            reading.keep(id, object);
        }
        Ok(())
    }

    fn has_no_items(&self) -> bool {
        self.objects.is_empty()
    }
}
