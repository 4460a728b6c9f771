//! A key that holds something else than a command expects.

use super::index::IndexType;
use super::live::LiveType;
use reco_base::error::{Error, Result, error, fail, quoted};
use reco_core::index::Index;
use reco_core::live::LiveIndex;
use reco_server::{Call, DataType, Key, KeyType, SharedKey, Text};

/// The error for a key that holds another type than `expected`, which reads like "a board".
pub fn wrong_type(key: &Text, expected: &str) -> Error {
    error!(WrongType, "the key {} does not hold {expected}", quoted(key.bytes()))
}

/// The key's value, or `None` if the key is missing.
pub fn value_of<'a, T: DataType>(key: &'a Key, expected: &str) -> Result<Option<&'a T::Value>> {
    match key.value::<T>() {
        None if key.kind() != KeyType::Missing => Err(wrong_type(key.name, expected)),
        value => Ok(value),
    }
}

pub enum AnyIndex<'a> {
    /// `None` if the key is missing.
    Loaded(Option<&'a Index>),
    Live(&'a LiveIndex),
}

/// For a read that either kind of index serves. `label` is that of the version asked for.
#[inline]
pub fn any_index<'a>(key: &'a Key, label: Option<&str>, expected: &str) -> Result<AnyIndex<'a>> {
    match key.value::<LiveType>() {
        Some(_) if label.is_some() => {
            fail!("the key {} holds a live index, which has no VERSION", quoted(key.name.bytes()))
        }
        Some(index) => Ok(AnyIndex::Live(index)),
        None => value_of::<IndexType>(key, expected).map(AnyIndex::Loaded),
    }
}

/// Opens the key that an option names, which must be a hash or missing.
pub fn read_hash<'a>(call: &'a Call, name: &'a Text, option: &str) -> Result<SharedKey<'a>> {
    let key = call.read(name);
    match key.kind() {
        KeyType::Hash | KeyType::Missing => Ok(key),
        _ => Err(wrong_type(key.name, &format!("a hash, which {option} needs"))),
    }
}
