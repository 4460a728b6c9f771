//! Reads fields from attributes that are stored as one JSON object for each item.
//!
//! Finding and parsing an object costs far more than applying a rule to it, and an item that reaches the page meets
//! every rule of the call. So the first items that a call reads are parsed once, for the fields of all its rules, and
//! kept. A call reads its best candidates first, so these are the items that are likely to reach the page.

use super::fields::{Binding, Fields, PerField, ReadValues};
use super::json::{Places, find_fields, lend_values};
use crate::work::{Work, price};
use ahash::AHashMap;
use reco_base::error::Result;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::cell::RefCell;

/// How many items are kept. A later item is parsed for one rule at a time: `FACTOR` can read thousands that no other
/// rule sees, and picking every rule's fields from those made such a call a fifth slower.
const MOST_ITEMS_KEPT: usize = 96;

/// A store of JSON texts by the ids of their items, such as a Redis hash.
pub trait JsonObjects {
    type Text: AsRef<[u8]>;

    /// The text that is stored for this item. It need not be valid JSON.
    fn object(&self, id: &[u8]) -> Option<Self::Text>;

    /// The number of items that have a text.
    fn len(&self) -> usize;
}

/// The fields of the objects in a [`JsonObjects`], for the rules of one call.
pub struct JsonFields<'w, O: JsonObjects> {
    pub objects: O,
    work: &'w Work,
    now: i64,
    /// What it costs to fetch one object and to start parsing it.
    price_of_fetching: usize,
    reading: RefCell<Reading>,
}

/// What a call has bound and read so far.
struct Reading {
    /// The fields of all the rules. A field's number is its place here.
    names: Vec<Box<[u8]>>,
    /// How many rules have been bound.
    rules: usize,
    /// The objects of the first items, by id. It stays empty in a call with only one rule.
    kept: AHashMap<SmallVec<[u8; 16]>, KeptObject>,
}

/// One item's attributes, with the places of the fields of all the call's rules.
struct KeptObject {
    /// The attributes as valid JSON, or `None` if the item has none.
    json: Option<Vec<u8>>,
    places: Places,
}

impl KeptObject {
    fn lend_values(&self, binding: &Binding, read: ReadValues) -> Result<()> {
        lend_values(self.json.as_deref(), binding.numbers.iter().map(|&number| &self.places[number]), read)
    }
}

impl<'w, O: JsonObjects> JsonFields<'w, O> {
    /// `now` is the time of the call, in Unix milliseconds.
    pub fn new(objects: O, work: &'w Work, now: i64) -> Self {
        let reading = RefCell::new(Reading { names: Vec::new(), rules: 0, kept: AHashMap::new() });
        Self { price_of_fetching: 100 + price::hash_probe(objects.len()), objects, work, now, reading }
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

/// What it costs to parse this much JSON, and to compare the name of each of its fields with this many wanted ones.
fn price_of_parsing(bytes: usize, wanted_fields: usize) -> usize {
    bytes * (2 + wanted_fields / 8)
}

impl<O: JsonObjects> Fields for JsonFields<'_, O> {
    fn bind(&self, names: &[&[u8]]) -> Result<Binding> {
        let reading = &mut *self.reading.borrow_mut();
        reading.rules += 1;
        // Objects that were parsed before this rule came lack its fields.
        reading.kept.clear();
        let numbers: PerField<_> = names.iter().map(|name| reading.number_of(name)).collect();
        Ok(Binding { names: names.iter().map(|&name| name.into()).collect(), numbers })
    }

    fn now(&self) -> i64 {
        self.now
    }

    fn read(&self, id: &[u8], binding: &Binding, read: ReadValues) -> Result<()> {
        let Reading { names, rules, kept } = &mut *self.reading.borrow_mut();
        if let Some(object) = kept.get(id) {
            return object.lend_values(binding, read);
        }
        let text = self.objects.object(id);
        let stored = text.as_ref().map_or(&[][..], O::Text::as_ref);
        self.work.spend(self.price_of_fetching + price_of_parsing(stored.len(), names.len()))?;
        let mut places = Places::new();
        let room = MOST_ITEMS_KEPT - kept.len();
        if *rules == 1 || room == 0 {
            let json = find_fields(stored, &binding.names, &mut places);
            return lend_values(json.as_deref(), places.iter(), read);
        }
        let object =
            KeptObject { json: find_fields(stored, names, &mut places).map(Cow::into_owned), places };
        object.lend_values(binding, read)?;
        kept.reserve(room);
        kept.insert(SmallVec::from_slice(id), object);
        Ok(())
    }

    fn work(&self) -> &Work {
        self.work
    }

    fn least_price(&self) -> usize {
        self.price_of_fetching
    }

    fn has_no_items(&self) -> bool {
        self.objects.len() == 0
    }
}
