//! A key that holds something else than a command expects.

use reco_base::error::{Error, Result, error, quoted};
use reco_server::{DataType, Key, KeyType};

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
