//! The module's data types, and the catalogue by which indexes are found.

mod catalog;
mod data_types;
mod expected;
mod listing;

pub use catalog::{has_shard_of, note_index, note_rename_request};
pub use data_types::{BoardType, IndexType, LiveType, NetworkType, register_types};
pub use expected::{AnyIndex, any_index, read_hash, value_of, wrong_type};
pub use listing::{find_departed, index_keys, note_if_index};
