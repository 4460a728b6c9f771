//! A safe Rust interface to the Redis module API. This is the only crate with `unsafe` code, and the only one that uses
//! `redis-module`.
//!
//! In this crate, *the server* is Redis or Valkey, and *the module* is the `reco` crate, which is built on this one.
//! The module describes itself in a [`Module`], and registers its [`Command`]s and [`DataType`]s as it starts. From
//! then on the server calls back into this crate, which wraps the raw pointers in safe types and calls the module. This
//! crate knows no model. Of Reco's commands it knows only the internal ones: it defines the two `RECO.PROBE` commands,
//! and sends `RECO.APPLY` to replicas.
//!
//! | folder | holds |
//! |---|---|
//! | `module` | the entry point, the settings, the server's events, and the timers for background work |
//! | `commands` | the registration of commands, and one call: its arguments, the keys that it reads, and its reply |
//! | `keys` | the opening and changing of keys, the callbacks of data types, and replication |
//! | `acl` | permissions for the keys that the server does not check by itself |
//! | `api` | the context, strings, the allocator, the log, and the running of the server's own commands |
//!
//! Most of the safety arguments rest on four invariants:
//!
//! - A [`Context`] exists only during a callback from the server. So its pointer is valid, and whoever has one holds
//!   the server's global lock. This is what a safety comment means by "the context is valid".
//! - A callback has only one [`Keyspace`]. Every open key borrows it, and whatever can change or free a value borrows
//!   it exclusively. So the compiler rules out a reference to a value that has been freed.
//! - The server's reference counts are not atomic, so no type that can change one is `Send`.
//! - Every callback that can panic runs inside [`guard`], so no panic unwinds into C.

/// Gives the named function of the module API, and panics if the server lacks it. Where a supported server may lack a
/// function, test its pointer first.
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
    require_expiry_times, unix_micros, unix_millis,
};
pub use commands::{Args, BlockedClient, Call, Command, Keys, Replicator, SharedKey, handler};
pub use keys::{
    DataType, Expiry, InspectedKey, Key, KeyEdit, KeyType, Keyspace, LONGEST_EMBEDDED, TypeHandle,
    WritableKey, string_allocation,
};
pub use module::{
    Event, Info, Module, NumberSetting, PathSetting, RenameRequest, on_load, wake, wake_at,
    with_tick_keyspace,
};
pub use reco_base::args::Access;
