//! The Redis module API made safe. All `unsafe` is in this folder.
//!
//! Four invariants carry most of the safety arguments:
//! - A [`Context`] exists only during a callback from the server, so its holder has the server's lock.
//! - A callback has one [`Keyspace`]. Open keys borrow it, and whatever can change or free a value
//!   borrows it exclusively.
//! - Nothing with a reference count is `Send`.
//! - Every callback runs inside [`guard`], so no panic unwinds into C.
#![allow(unsafe_code)]

/// A function of the module API that every supported server has.
macro_rules! api {
    ($name:ident) => {
        redis_module::raw::$name.expect(stringify!($name))
    };
}

mod acl;
mod allocator;
mod args;
mod blocked;
mod builtins;
mod call;
mod call_reply;
mod command;
mod context;
mod data_type;
mod defrag;
mod entry;
mod event_loop;
mod events;
mod flavour;
mod freeing;
mod info;
mod key;
mod keyspace;
mod later_keys;
mod prefetch;
mod probes;
mod renames;
mod replicas;
mod replication;
mod reply;
mod selectors;
mod settings;
mod shared_key;
mod syntax;
mod text;

pub use acl::{Access, Grant, User};
pub use args::Args;
pub use blocked::BlockedClient;
pub use builtins::{SISMEMBER, SMISMEMBER, ZCOUNT, ZRANGE, ZRANK, ZREVRANGE, ZREVRANK};
pub use call::{Call, Replicator, handler};
pub use command::{Command, Keys};
pub use context::{Context, Flag, Level, Locked, log, unix_millis};
pub use data_type::{DataType, Native};
pub use entry::Module;
pub use event_loop::{wake, wake_after, with_tick_keyspace};
pub use events::Event;
pub use flavour::require_expiry_times;
pub use freeing::free_large;
pub use info::Info;
pub use key::{Key, KeyType};
pub use keyspace::{InspectedKey, Keyspace, WritableKey};
pub use prefetch::{prefetch, prefetch_one};
pub use renames::RenameRequest;
pub use replication::{Expiry, KeyEdit};
pub use settings::{NumberSetting, PathSetting};
pub use shared_key::SharedKey;
pub use text::{FreshText, OwnedText, SharedBytes, Text};

use std::panic::{AssertUnwindSafe, catch_unwind};

const OK: i32 = redis_module::raw::REDISMODULE_OK as i32;
const ERR: i32 = redis_module::raw::REDISMODULE_ERR as i32;

/// Runs `body`, giving `None` if it panics. The panic hook has logged the cause by then.
pub fn guard<T>(body: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body)).ok()
}

/// What a user is told when [`guard`] caught a panic.
pub fn internal_error() -> crate::error::Error {
    crate::error::error!("internal error in the reco module; the server's log has the details")
}

/// Text as a C string of one line.
fn c_line(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(crate::error::one_line(text)).unwrap_or_default()
}

/// Why the last call of the API failed, where it says so in `errno`.
fn last_errno() -> i32 {
    std::io::Error::last_os_error().raw_os_error().unwrap_or_default()
}
