//! The module's data types.

use crate::board::Board;
use crate::error::{Error, Result, error, quoted};
use crate::feed::Network;
use crate::index::Index;
use crate::server::{Context, DataType, Key, KeyType, Native};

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
        crate::catalog::note(key, self);
    }

    fn left(&self, key: &[u8]) {
        crate::catalog::note_departure(key, self);
    }
}
