//! The Redis module API made safe. This is the only crate with `unsafe`, and the only one that uses
//! `redis-module`. It knows no model, and of Reco's commands only the internal ones: it defines the two
//! `RECO.PROBE` commands and sends `RECO.APPLY`. The module hands it all the others.
//!
//! | folder | holds |
//! |---|---|
//! | `module` | the entry point, settings, events and ticks |
//! | `commands` | registration, and one call: its arguments, the keys it reads, its reply |
//! | `keys` | opening and changing keys; data types; replication |
//! | `acl` | permissions for keys that the server does not check itself |
//! | `api` | the context, strings, the allocator, the log, running built-in commands |
//!
//! Four invariants carry most of the safety arguments:
//! - A [`Context`] exists only during a callback from the server, so its holder has the server's lock.
//! - A callback has one [`Keyspace`]. Open keys borrow it, and whatever can change or free a value
//!   borrows it exclusively.
//! - Nothing with a reference count is `Send`.
//! - Every callback runs inside [`guard`], so no panic unwinds into C.

/// A function of the module API that every supported server has.
macro_rules! api {
    ($name:ident) => {
        redis_module::raw::$name.expect(stringify!($name))
    };
}

mod acl;
mod api;
mod commands;
mod keys;
mod module;

pub use acl::User;
pub use api::{
    Context, Flag, FreshText, Level, Locked, OwnedText, SISMEMBER, SMISMEMBER, SharedBytes, Text, ZCOUNT,
    ZRANGE, ZRANK, ZREVRANGE, ZREVRANK, free_large, guard, internal_error, is_redis_before, log_user_data,
    require_expiry_times, unix_millis,
};
pub use commands::{Args, BlockedClient, Call, Command, Keys, Replicator, SharedKey, handler, take_any_time};
pub use keys::{
    DataType, Expiry, InspectedKey, Key, KeyEdit, KeyType, Keyspace, TypeHandle, WritableKey,
    string_allocation,
};
pub use module::{
    Event, Info, Module, NumberSetting, PathSetting, RenameRequest, on_load, wake, wake_at,
    with_tick_keyspace,
};
pub use reco_base::args::Access;
