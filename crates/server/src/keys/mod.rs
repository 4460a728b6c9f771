//! Opens and changes keys, registers the data types of their values, and replicates changes.
//!
//! A [`Keyspace`], from `keyspace`, is a callback's right to open keys. It opens one key at a time: as an
//! [`InspectedKey`] for housekeeping, or as a [`WritableKey`] for a change. Both can be read as a [`Key`], from `key`.
//! Only a command can have several keys open for reading, through `commands/shared_key.rs`.
//!
//! A change through a `WritableKey` is silent, so a complete write has three steps:
//!
//! 1. Change the key.
//! 2. Replicate the change, so that replicas and the AOF get it.
//! 3. Close the key and announce the change, to `WATCH`, to client-side caches and to subscribers of keyspace events.
//!
//! For setting a string, setting an expiry and removing a key, `replication` has methods that do all three. `strings`
//! does the writing of a string, and `tables` estimates what new keys cost the server's own hash tables.
//!
//! The module describes each of its data types in a [`DataType`], from `data_type`. `type_methods` and `defrag` turn
//! that into the callbacks with which the server saves, loads, copies, defragments and frees a value.

mod data_type;
mod defrag;
mod key;
mod keyspace;
mod replication;
mod strings;
mod tables;
mod type_methods;

pub use data_type::{DataType, TypeHandle};
pub use key::LONGEST_EMBEDDED;
pub use key::{Key, KeyType};
pub use keyspace::{InspectedKey, Keyspace, WritableKey};
pub use replication::{Expiry, KeyEdit};
pub use strings::string_allocation;
