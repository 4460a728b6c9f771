//! The module's data types, the catalogue by which indexes are found, and the agenda of networks that need
//! upkeep.

mod agenda;
mod catalog;
mod data_types;
mod expected;
mod listing;
mod networks;
mod splits;

pub use agenda::{book_upkeep, next_upkeep, take_due_name};
pub use catalog::{note_index, note_rename_request};
pub use data_types::{BoardType, IndexType, LiveType, NetworkType, register_types};
pub use expected::{AnyIndex, any_index, read_hash, value_of, wrong_type};
pub use listing::{find_departed, index_keys, note_key};
pub use networks::{expire_aged, reclaim_until};
pub use splits::{forget_all_splits, forget_split, is_known_as_split};
