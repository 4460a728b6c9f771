//! Reads fields from attributes that are stored as one JSON object for each item.
//!
//! Finding and parsing an object costs far more than applying a rule to it, and an item that reaches the page meets
//! every rule of the call. So the first items that a call reads are parsed once, for the fields of all its rules, and
//! kept. A call reads its best candidates first, so these are the items that are likely to reach the page.

use super::fields::{Binding, Fields, PerField, ReadValues};
use super::json::{Places, find_fields, lend_values};
use ahash::AHashMap;
use reco_base::error::{Result, fail};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::cell::RefCell;

/// The most bytes that one call's rules may read and evaluate, which takes a few tenths of a second.
const MOST_BYTES: usize = 50_000_000;
/// The number of bytes that finding one item's object counts as.
const BYTES_FOR_A_LOOK_UP: usize = 100;
/// How many items are kept. A later item is parsed for one rule at a time: `FACTOR` can read thousands that no other
/// rule sees, and picking every rule's fields from those made such a call a fifth slower.
const MOST_ITEMS_KEPT: usize = 96;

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
    reading: RefCell<Reading>,
}

/// What a call has bound and read so far.
struct Reading {
    /// The fields of all the rules. A field's number is its place here.
    names: Vec<Box<[u8]>>,
    /// How many rules have been bound.
    rules: usize,
    /// What the reads so far count towards [`MOST_BYTES`].
    bytes_read: usize,
    /// The objects of the first items, by id. It stays empty in a call with only one rule.
    kept: AHashMap<SmallVec<[u8; 16]>, KeptObject>,
}

/// One item's attributes, with the places of the fields of all the call's rules.
struct KeptObject {
    /// The length of the stored text, or 0 if the item has none.
    stored_bytes: usize,
    /// The attributes as valid JSON, or `None` if the item has none.
    json: Option<Vec<u8>>,
    places: Places,
}

impl KeptObject {
    fn lend_values(&self, binding: &Binding, read: ReadValues) {
        lend_values(self.json.as_deref(), binding.numbers.iter().map(|&number| &self.places[number]), read);
    }
}

impl<O: JsonObjects> JsonFields<O> {
    pub fn new(objects: O) -> Self {
        let reading = Reading { names: Vec::new(), rules: 0, bytes_read: 0, kept: AHashMap::new() };
        Self { objects, reading: RefCell::new(reading) }
    }
}

impl Reading {
    fn number_of(&mut self, name: &[u8]) -> usize {
        self.names.iter().position(|known| **known == *name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }
}

/// Counts one rule's read of an object against the call's limit. A kept object counts like any other, so that the
/// limit does not depend on what was kept.
fn count_read(bytes_read: &mut usize, object_bytes: usize, binding: &Binding) -> Result<()> {
    *bytes_read += BYTES_FOR_A_LOOK_UP + object_bytes + binding.rule_bytes;
    if *bytes_read > MOST_BYTES {
        fail!(
            Limit,
            "one call may read at most {MOST_BYTES} bytes of attributes and expressions; shorten them, or test \
             fewer entries"
        );
    }
    Ok(())
}

impl<O: JsonObjects> Fields for JsonFields<O> {
    fn bind(&self, names: &[&[u8]], rule_bytes: usize) -> Binding {
        let reading = &mut *self.reading.borrow_mut();
        reading.rules += 1;
        // Objects that were parsed before this rule came lack its fields.
        reading.kept.clear();
        let numbers: PerField<_> = names.iter().map(|name| reading.number_of(name)).collect();
        Binding { names: names.iter().map(|&name| name.into()).collect(), numbers, rule_bytes }
    }

    fn read(&self, id: &[u8], binding: &Binding, read: ReadValues) -> Result<()> {
        let Reading { names, rules, bytes_read, kept } = &mut *self.reading.borrow_mut();
        if let Some(object) = kept.get(id) {
            count_read(bytes_read, object.stored_bytes, binding)?;
            object.lend_values(binding, read);
            return Ok(());
        }
        let text = self.objects.object(id);
        let stored = text.as_ref().map_or(&[][..], O::Text::as_ref);
        count_read(bytes_read, stored.len(), binding)?;
        let mut places = Places::new();
        let room = MOST_ITEMS_KEPT - kept.len();
        if *rules > 1 && room > 0 {
            let json = find_fields(stored, names, &mut places).map(Cow::into_owned);
            let object = KeptObject { stored_bytes: stored.len(), json, places };
            object.lend_values(binding, read);
            kept.reserve(room);
            kept.insert(SmallVec::from_slice(id), object);
        } else {
            let json = find_fields(stored, &binding.names, &mut places);
            lend_values(json.as_deref(), places.iter(), read);
        }
        Ok(())
    }

    fn has_no_items(&self) -> bool {
        self.objects.is_empty()
    }
}
