//! A key that holds something else than a command expects.

use reco_base::error::{Error, Result, error, quoted};
use reco_server::{Call, DataType, Key, KeyType, SharedKey, Text};

pub fn wrong_type(key: &Key, expected: &str) -> Error {
    error!(WrongType, "the key {} does not hold {expected}", quoted(key.name.bytes()))
}

/// The key's value, or `None` if the key is missing.
pub fn value_of<'a, T: DataType>(key: &'a Key, expected: &str) -> Result<Option<&'a T::Value>> {
    match key.value::<T>() {
        None if key.kind() != KeyType::Missing => Err(wrong_type(key, expected)),
        value => Ok(value),
    }
}

/// Opens the key that an option names, which must be a hash or missing.
pub fn read_hash<'a>(call: &'a Call, name: &'a Text, option: &str) -> Result<SharedKey<'a>> {
    let key = call.read(name);
    match key.kind() {
        KeyType::Hash | KeyType::Missing => Ok(key),
        _ => Err(wrong_type(&key, &format!("a hash, which {option} needs"))),
    }
}
