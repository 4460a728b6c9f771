//! Keys: opening and changing them, the data types of their values, and what replicas are told.

mod data_type;
mod defrag;
mod key;
mod keyspace;
mod replication;
mod strings;
mod tables;
mod type_methods;

pub use data_type::{DataType, TypeHandle};
pub(crate) use key::LONGEST_EMBEDDED;
pub use key::{Key, KeyType};
pub use keyspace::{InspectedKey, Keyspace, WritableKey};
pub use replication::{Expiry, KeyEdit};
pub use strings::string_allocation;
