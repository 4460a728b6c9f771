//! What the server tells the module.

use super::entry::hooks;
use super::info::on_info;
use super::{Context, Keyspace, OK, Text, guard, renames, selectors};
use crate::error::{Result, fail};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleEvent};
use std::ffi::c_void;

pub enum Event<'a> {
    RoleChanged,
    /// An RDB or an AOF is about to replace the data.
    Loading,
    /// One database, or all of them.
    Flushed(Option<i32>),
    Swapped(i32, i32),
    RenamedTo(&'a Text),
    /// The data has been loaded, and keys may have been renamed meanwhile with no word of it.
    LoadedUnwatched,
}

pub(super) fn subscribe(context: &Context) -> Result<()> {
    let events = [
        raw::REDISMODULE_EVENT_REPLICATION_ROLE_CHANGED,
        raw::REDISMODULE_EVENT_LOADING,
        raw::REDISMODULE_EVENT_FLUSHDB,
        raw::REDISMODULE_EVENT_SWAPDB,
        raw::REDISMODULE_EVENT_MODULE_CHANGE,
    ];
    // SAFETY: the context is live, and the callbacks have the signatures that the server expects.
    let subscribed = unsafe {
        let subscribe = api!(RedisModule_SubscribeToServerEvent);
        events
            .iter()
            .all(|&id| subscribe(context.0, RedisModuleEvent { id, dataver: 1 }, Some(on_server_event)) == OK)
            && api!(RedisModule_RegisterInfoFunc)(context.0, Some(on_info)) == OK
    };
    if !subscribed || !renames::subscribe(context) {
        fail!("cannot subscribe to the server's events");
    }
    Ok(())
}

unsafe extern "C" fn on_server_event(
    context: *mut RedisModuleCtx,
    event: RedisModuleEvent,
    phase: u64,
    data: *mut c_void,
) {
    let event = match event.id {
        raw::REDISMODULE_EVENT_REPLICATION_ROLE_CHANGED => Event::RoleChanged,
        raw::REDISMODULE_EVENT_LOADING if phase < raw::REDISMODULE_SUBEVENT_LOADING_ENDED => Event::Loading,
        raw::REDISMODULE_EVENT_LOADING if !renames::are_seen_while_loading() => Event::LoadedUnwatched,
        raw::REDISMODULE_EVENT_MODULE_CHANGE if phase == raw::REDISMODULE_SUBEVENT_MODULE_UNLOADED => {
            guard(selectors::note_unloaded_module);
            return;
        }
        raw::REDISMODULE_EVENT_FLUSHDB if phase == raw::REDISMODULE_SUBEVENT_FLUSHDB_START => {
            // SAFETY: this event comes with this structure.
            let db = unsafe { (*data.cast::<raw::RedisModuleFlushInfo>()).dbnum };
            Event::Flushed((db >= 0).then_some(db))
        }
        raw::REDISMODULE_EVENT_SWAPDB => {
            // SAFETY: this event comes with this structure.
            let swap = unsafe { &*data.cast::<raw::RedisModuleSwapDbInfo>() };
            Event::Swapped(swap.dbnum_first, swap.dbnum_second)
        }
        _ => return,
    };
    guard(|| (hooks().event)(&mut Keyspace(Context(context)), event));
}
