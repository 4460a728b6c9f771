//! The Redis module API made safe. All `unsafe` is in this folder.
//!
//! Three invariants carry most of the safety arguments:
//! - A [`Context`] exists only during a callback from the server, so its holder has the server's lock.
//! - Keys and call replies borrow their context, and nothing with a reference count is `Send`.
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
mod call_reply;
mod command;
mod context;
mod data_type;
mod entry;
mod event_loop;
mod events;
mod info;
mod key;
mod prefetch;
mod priority;
mod reply;
mod settings;
mod syntax;
mod text;

pub use acl::{Access, User};
pub use args::Args;
pub use blocked::BlockedClient;
pub use call_reply::CallReply;
pub use command::{Call, Command, Keys, handler};
pub use context::{Context, Flag, Level, Locked, log, unix_millis};
pub use data_type::{DataType, Native};
pub use entry::Module;
pub use event_loop::{wake, wake_after, with_tick_context};
pub use events::Event;
pub use info::Info;
pub use key::{Key, KeyType, WritableKey};
pub use prefetch::{prefetch, prefetch_one};
pub use priority::lower_thread_priority;
pub use settings::{NumberSetting, PathSetting};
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
