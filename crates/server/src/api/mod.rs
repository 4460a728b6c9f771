//! The basic wrappers of the module API, on which the other folders are built. Nothing here opens a key.
//!
//! - `context` has the [`Context`], which the server passes to each callback and which proves that the server's lock is
//!   held. `locked` uses that proof to protect global state, and `guard` keeps a callback's panic away from the server.
//! - `text` wraps the server's strings, `c` deals with C's statuses and strings, and `log` writes to the server's log.
//! - `allocator` takes all memory from the server, and `freeing` decides on which thread a large value is freed.
//! - `flavour` tells Redis from Valkey, and old releases from new ones.
//!
//! For some questions the API has no function, and the module runs a command to get the answer. `call_reply` runs a
//! command, and `builtins` knows which of the server's own commands are available. `probes` finds out in this way
//! whether a read or a write would be allowed, and `replicas` how far behind the replicas are.

mod allocator;
mod builtins;
mod c;
mod call_reply;
mod connection;
mod context;
mod flavour;
mod freeing;
mod guard;
mod locked;
mod log;
mod probes;
mod replicas;
mod text;

pub(crate) use allocator::WORD;
pub(crate) use builtins::{
    CONFIG, GET, PERSIST, PEXPIREAT, RENAME, RENAMENX, SET, UNLINK, ZINTERCARD, look_up_builtins,
};
pub use builtins::{KeyQuery, SISMEMBER, SMISMEMBER, ZCOUNT, ZRANGE, ZRANK, ZREVRANGE, ZREVRANK};
pub(crate) use c::{ERR, OK, c_line, kept_c_line, last_errno};
pub use call_reply::CallReply;
pub(crate) use context::DETACHED;
pub use context::{Context, Flag, unix_micros, unix_millis};
pub(crate) use flavour::{api_function, is_valkey};
pub use flavour::{is_redis_before, require_expiry_times};
pub use freeing::free_large;
pub(crate) use freeing::{is_over_maxmemory, note_main_thread, reported_effort};
pub use guard::{guard, internal_error};
pub use locked::Locked;
pub use log::{Level, log_user_data};
pub(crate) use log::{log, log_hides_user_data, set_log_hides_user_data};
pub(crate) use probes::{READ_PROBE, WRITE_PROBE, can_read};
pub(crate) use text::pointers;
pub use text::{FreshText, OwnedText, SharedBytes, Text};
