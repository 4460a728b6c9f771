//! The module's data types, and what the module remembers about their keys.
//!
//! `model` says what a data structure from the core must offer to become a data type: a name, and hooks for the moments
//! in a value's life. `index`, `live`, `board`, `catalog`, `network`, `part` and `shop` offer that for their models,
//! and `all` lists them. A new data type needs such a file and a place in that list. `callbacks` then connects it to
//! the server.
//!
//! The module never scans the keyspace in normal work, so it keeps the key names that it will need again:
//!
//! - `known_keys` has the names of the indexes, catalogues, networks, parts and shops, and `splits` knows which indexes
//!   are split into shards.
//! - `agenda` has the names of the values that need *upkeep*, which is work between commands, and when that is due.
//! - `renames` keeps both sets of names right when a key is renamed, and `listing` checks them against the keyspace.
//!
//! A remembered name is only a hint, so whoever uses one opens the key and looks at what it holds. For example, after
//! `RENAME a b` of an index, both `a` and `b` are among the known keys. `index_keys` opens both, and lists only `b`.
//! A name too many thus costs a look-up, while a name that is missing would hide an index or leave a value without
//! upkeep.
//!
//! `expected` gets a value from an open key, and has the errors for a key that holds the wrong type.

mod agenda;
mod all;
mod board;
mod callbacks;
mod catalog;
mod expected;
mod index;
mod known_keys;
mod listing;
mod live;
mod model;
mod network;
mod part;
mod renames;
mod shop;
mod splits;

pub use agenda::{book_upkeep, next_upkeep, take_due_name};
pub use all::{apply_record, hooks_of, hooks_of_mut, register_types};
pub use board::BoardType;
pub use catalog::{CatalogType, live_table};
pub use expected::{AnyIndex, any_index, read_hash, unexpected_value, value_of, wrong_type};
pub use index::IndexType;
pub use listing::{find_renamed, index_keys, listed_keys, note_key};
pub use live::LiveType;
pub use model::{CreatedByWrites, Creation, Listed, Model, Tended, TypeOf, UpkeepTurn};
pub use network::{NetworkType, expire_aged};
pub use part::PartType;
pub use renames::note_rename_request;
pub use shop::{ShopType, ShopperType};
pub use splits::{forget_all_splits, forget_split, is_known_as_split};
