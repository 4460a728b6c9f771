//! Tells the module when a key is renamed.
//!
//! On Redis, a keyspace event says so after the rename. On Valkey, the module must not subscribe to that class of
//! events, because a client that uses `COPY` or `MOVE` would then be left in the destination database
//! (valkey-io/valkey#4024). So there a command filter sees each request for a rename before it runs.

use super::hooks::{Event, RenameRequest, hooks};
use crate::api::{Context, OK, RENAME, RENAMENX, Text, guard, is_valkey};
use crate::keys::Keyspace;
use redis_module::raw::{self, RedisModuleCommandFilterCtx, RedisModuleCtx, RedisModuleString};
use std::ffi::{CStr, c_char, c_int};

/// Returns true if the module is told of the renames in an AOF that is being loaded. On Valkey it is not, because
/// commands from the AOF do not pass through command filters.
pub(crate) fn are_seen_while_loading() -> bool {
    !is_valkey()
}

/// Registers the callback by which this server can tell of renames. Returns false if the server refuses it.
pub(crate) fn subscribe(context: &Context) -> bool {
    // SAFETY: the context is valid, and the callbacks have the signatures that the server expects.
    unsafe {
        if is_valkey() {
            return !api!(RedisModule_RegisterCommandFilter)(context.0, Some(on_command), 0).is_null();
        }
        let subscribe = api!(RedisModule_SubscribeToKeyspaceEvents);
        subscribe(context.0, raw::REDISMODULE_NOTIFY_GENERIC, Some(on_key_event)) == OK
    }
}

/// The callback for keyspace events on Redis. It passes the new name of a renamed key on to the module.
unsafe extern "C" fn on_key_event(
    context: *mut RedisModuleCtx,
    _class: c_int,
    event: *const c_char,
    key: *mut RedisModuleString,
) -> c_int {
    // SAFETY: an event's name is a C string.
    if unsafe { CStr::from_ptr(event) } == c"rename_to" {
        guard(|| (hooks().event)(&mut Keyspace(Context(context)), Event::RenamedTo(&Text(key))));
    }
    OK
}

/// The command filter on Valkey, which passes any command that may be a rename on to the module. It runs before every
/// command of every client, so it must be very quick.
unsafe extern "C" fn on_command(filter: *mut RedisModuleCommandFilterCtx) {
    guard(|| {
        // SAFETY: the filter's context is valid.
        if unsafe { api!(RedisModule_CommandFilterArgsCount)(filter) } != 3 {
            return;
        }
        // SAFETY: the command has three words, which outlive this call.
        let word = |place| Text(unsafe { api!(RedisModule_CommandFilterArgGet)(filter, place) });
        let command = word(0);
        let is_rename = [&RENAME, &RENAMENX]
            .iter()
            .any(|known| command.bytes().eq_ignore_ascii_case(known.name.to_bytes()));
        if is_rename || !RENAME.is_present() || !RENAMENX.is_present() {
            let (from, to) = (word(1), word(2));
            (hooks().rename_requested)(RenameRequest {
                from: from.bytes(),
                to: to.bytes(),
                is_certain: is_rename,
            });
        }
    });
}
