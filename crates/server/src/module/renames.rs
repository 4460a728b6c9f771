//! How the module learns that a key is renamed.
//!
//! Redis sends a keyspace event. On Valkey, subscribing to that class of events leaves a client that
//! uses `COPY` or `MOVE` in the other database (valkey-io/valkey#4024), so there a command filter sees
//! the request instead.

use super::hooks::{Event, RenameRequest, hooks};
use crate::api::{Context, OK, RENAME, RENAMENX, Text, guard, is_valkey};
use crate::keys::Keyspace;
use redis_module::raw::{self, RedisModuleCommandFilterCtx, RedisModuleCtx, RedisModuleString};
use std::ffi::{CStr, c_char, c_int};

/// False if the AOF's renames go unseen, as it passes no filter.
pub(crate) fn are_seen_while_loading() -> bool {
    !is_valkey()
}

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

/// Runs before every command of every client, so it does next to nothing.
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
