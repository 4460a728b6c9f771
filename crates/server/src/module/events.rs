//! Subscribes to the server's events and to its requests for `INFO`, and passes them on to the module.

use super::hooks::{Event, hooks};
use super::info::Info;
use super::log_setting::read_log_setting;
use super::renames;
use crate::acl::note_unloaded_module;
use crate::api::{Context, DETACHED, OK, guard};
use crate::keys::Keyspace;
use reco_base::error::{Result, fail};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleEvent, RedisModuleInfoCtx};
use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering;

/// Registers the callbacks for server events, for `INFO` and for renames. Fails if the server refuses any of them.
pub(crate) fn subscribe(context: &Context) -> Result<()> {
    let events = [
        raw::REDISMODULE_EVENT_REPLICATION_ROLE_CHANGED,
        raw::REDISMODULE_EVENT_LOADING,
        raw::REDISMODULE_EVENT_FLUSHDB,
        raw::REDISMODULE_EVENT_SWAPDB,
        raw::REDISMODULE_EVENT_MODULE_CHANGE,
        raw::REDISMODULE_EVENT_CONFIG,
    ];
    // SAFETY: the context is valid, and the callback has the signature that the server expects.
    let subscribe_to = |id| unsafe {
        let event = RedisModuleEvent { id, dataver: 1 };
        api!(RedisModule_SubscribeToServerEvent)(context.0, event, Some(on_server_event)) == OK
    };
    let has_events = events.into_iter().all(subscribe_to);
    // SAFETY: the context is valid, and `on_info` has the signature that the server expects.
    let has_info = unsafe { api!(RedisModule_RegisterInfoFunc)(context.0, Some(on_info)) } == OK;
    if !has_events || !has_info || !renames::subscribe(context) {
        fail!("cannot subscribe to the server's events");
    }
    Ok(())
}

/// The callback for server events. It deals with those that concern only this crate, and passes the others that matter
/// to the module as an [`Event`].
unsafe extern "C" fn on_server_event(
    context: *mut RedisModuleCtx,
    event: RedisModuleEvent,
    phase: u64,
    data: *mut c_void,
) {
    let event = match event.id {
        raw::REDISMODULE_EVENT_REPLICATION_ROLE_CHANGED => Event::RoleChanged,
        raw::REDISMODULE_EVENT_LOADING if phase < raw::REDISMODULE_SUBEVENT_LOADING_ENDED => Event::Loading,
        raw::REDISMODULE_EVENT_LOADING => {
            Event::Loaded { may_have_missed_renames: !renames::are_seen_while_loading() }
        }
        raw::REDISMODULE_EVENT_CONFIG => {
            guard(|| read_log_setting(&Context(context)));
            return;
        }
        raw::REDISMODULE_EVENT_MODULE_CHANGE if phase == raw::REDISMODULE_SUBEVENT_MODULE_UNLOADED => {
            guard(note_unloaded_module);
            return;
        }
        raw::REDISMODULE_EVENT_FLUSHDB if phase == raw::REDISMODULE_SUBEVENT_FLUSHDB_START => {
            // SAFETY: the data of a flush event is a `RedisModuleFlushInfo`, which is valid during the callback.
            let db = unsafe { (*data.cast::<raw::RedisModuleFlushInfo>()).dbnum };
            Event::Flushed(if db < 0 { None } else { Some(db) })
        }
        raw::REDISMODULE_EVENT_SWAPDB => {
            // SAFETY: the data of a swap event is a `RedisModuleSwapDbInfo`, which is valid during the callback.
            let swap = unsafe { &*data.cast::<raw::RedisModuleSwapDbInfo>() };
            Event::Swapped(swap.dbnum_first, swap.dbnum_second)
        }
        _ => return,
    };
    guard(|| (hooks().event)(&mut Keyspace(Context(context)), event));
}

/// The callback that adds the module's section to `INFO`.
unsafe extern "C" fn on_info(info: *mut RedisModuleInfoCtx, for_crash_report: c_int) {
    // The section is left out of a crash report, which any thread may write without holding the server's lock.
    if for_crash_report == 0 {
        guard(|| {
            // SAFETY: `info` is valid during this callback. With an empty name, the section is named after the module.
            if unsafe { api!(RedisModule_InfoAddSection)(info, c"".as_ptr()) } == OK {
                let context = Context(DETACHED.load(Ordering::Acquire));
                (hooks().info)(&context, &Info(info));
            }
        });
    }
}
