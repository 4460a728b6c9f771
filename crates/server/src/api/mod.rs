//! The ground that the rest stands on. Nothing here opens a key.

mod allocator;
mod builtins;
mod c;
mod call_reply;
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
pub(crate) use builtins::{CONFIG, GET, PERSIST, PEXPIREAT, RENAME, RENAMENX, SET, UNLINK, look_up_builtins};
pub use builtins::{KeyQuery, SISMEMBER, SMISMEMBER, ZCOUNT, ZRANGE, ZRANK, ZREVRANGE, ZREVRANK};
pub(crate) use c::{ERR, OK, c_line, kept_c_line, last_errno};
pub use call_reply::CallReply;
pub(crate) use context::DETACHED;
pub use context::{Context, Flag, unix_millis};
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
