//! The module's data types, and the list of names under which indexes have been seen.

use crate::board::Board;
use crate::error::{Error, Result, error, quoted};
use crate::feed::Network;
use crate::index::Index;
use crate::server::{Context, DataType, Flag, Key, KeyType, Native, OwnedText, Text};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

/// A hundred years, in seconds.
pub const LONGEST_TTL: u64 = 3_153_600_000;

pub fn register(context: &Context) -> Result<()> {
    context.register_type::<Index>()?;
    context.register_type::<Board>()?;
    context.register_type::<Network>()
}

pub fn wrong_type(key: &Key, expected: &str) -> Error {
    error!(WrongType, "the key {} does not hold {expected}", quoted(key.name.bytes()))
}

/// The key's value, or `None` if the key is missing.
pub fn value_of<'a, T: Native>(key: &'a Key, expected: &str) -> Result<Option<&'a T>> {
    match key.value() {
        None if key.kind() != KeyType::Missing => Err(wrong_type(key, expected)),
        value => Ok(value),
    }
}

impl Native for Board {
    fn data_type() -> &'static DataType {
        static TYPE: DataType = DataType::new(c"recoboard");
        &TYPE
    }
}

impl Native for Network {
    fn data_type() -> &'static DataType {
        static TYPE: DataType = DataType::new(c"recofeed1");
        &TYPE
    }
}

impl Native for Index {
    fn data_type() -> &'static DataType {
        static TYPE: DataType = DataType::new(c"recoindex");
        &TYPE
    }

    fn found_under(&self, key: &[u8]) {
        let mut catalog = catalog();
        let values = catalog.names.entry(key.into()).or_default();
        values.retain(|value| value.strong_count() > 0 && !value.ptr_eq(&self.identity()));
        values.push(self.identity());
        if catalog.names.len() > 2 * catalog.len_when_pruned + 16 {
            catalog.prune();
        }
    }
}

/// A name stays while any value seen under it lives, in whichever database or under whichever name.
struct Catalog {
    names: BTreeMap<Box<[u8]>, Vec<Weak<()>>>,
    len_when_pruned: usize,
}

impl Catalog {
    fn prune(&mut self) {
        self.names.retain(|_, values| values.iter().any(|value| value.strong_count() > 0));
        self.len_when_pruned = self.names.len();
    }
}

/// Only taken under the server's lock, so never held at a fork.
fn catalog() -> MutexGuard<'static, Catalog> {
    static CATALOG: Mutex<Catalog> = Mutex::new(Catalog { names: BTreeMap::new(), len_when_pruned: 0 });
    CATALOG.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note_rename(context: &Context, key: &Text) {
    if let Some(index) = context.inspect(key).value::<Index>() {
        index.found_under(key.bytes());
    }
}

/// The index keys of the selected database, in order.
pub fn index_keys(context: &Context) -> Vec<OwnedText> {
    catalog().prune();
    let mut names: Vec<_> = catalog().names.keys().map(OwnedText::new).collect();
    // A cluster's transaction or script may be bound to one slot, and would look for the others in it.
    if !(context.is(Flag::Cluster) && (context.is(Flag::InMulti) || context.is(Flag::InScript))) {
        names.retain(|name| context.inspect(name).value::<Index>().is_some());
    }
    names
}
