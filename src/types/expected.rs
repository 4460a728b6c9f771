//! Gets the value that a command expects from a key, and makes the errors for a key that holds another type.

use super::index::IndexType;
use super::live::LiveType;
use super::part::PartType;
use reco_base::error::{Error, Result, error, fail, quoted};
use reco_core::index::Index;
use reco_core::live::LiveIndex;
use reco_server::{Call, DataType, Key, KeyType, SharedKey, Text};

/// Makes the `WRONGTYPE` error for a key that does not hold what is `expected`, which is a phrase such as "a board".
pub fn wrong_type(key: &Text, expected: &str) -> Error {
    error!(WrongType, "the key {} does not hold {expected}", quoted(key.bytes()))
}

/// Does what [`wrong_type`] does, but says how to reach a split network if the key holds a part of one.
#[cold]
pub fn unexpected_value(key: &Key, expected: &str) -> Error {
    if key.value::<PartType>().is_none() {
        return wrong_type(key.name, expected);
    }
    let name = quoted(key.name.bytes());
    error!(WrongType, "the key {name} holds a part of a split network, which only `reco gateway` serves")
}

/// Returns the key's value, or `None` if the key is missing. Fails if the key holds another type than `T`, which
/// `expected` describes for the error.
pub fn value_of<'a, T: DataType>(key: &'a Key, expected: &str) -> Result<Option<&'a T::Value>> {
    match key.value::<T>() {
        None if key.kind() != KeyType::Missing => Err(unexpected_value(key, expected)),
        value => Ok(value),
    }
}

/// The value of a key that a command reads as an index, which can be of either kind.
pub enum AnyIndex<'a> {
    /// An index that is loaded from files, or `None` if the key is missing.
    Loaded(Option<&'a Index>),
    /// An index that learns from events.
    Live(&'a LiveIndex),
}

/// Returns the key's index, of either kind. `label` names the version that the command asks for, if any.
///
/// Fails if a version is asked of a live index, which has none, or if the key holds no index. `expected` describes what
/// it should hold, for that error.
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

/// Opens a key that must hold a hash or be missing. `option` is the keyword that named the key, for the error.
pub fn read_hash<'a>(call: &'a Call, name: &'a Text, option: &str) -> Result<SharedKey<'a>> {
    let key = call.read(name);
    match key.kind() {
        KeyType::Hash | KeyType::Missing => Ok(key),
        _ => Err(wrong_type(key.name, &format!("a hash, which {option} needs"))),
    }
}
