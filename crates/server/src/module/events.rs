//! What the server tells the module.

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
    // SAFETY: the same.
    let has_info = unsafe { api!(RedisModule_RegisterInfoFunc)(context.0, Some(on_info)) } == OK;
    if !has_events || !has_info || !renames::subscribe(context) {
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
            // SAFETY: this event comes with this structure.
            let db = unsafe { (*data.cast::<raw::RedisModuleFlushInfo>()).dbnum };
            Event::Flushed(if db < 0 { None } else { Some(db) })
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

unsafe extern "C" fn on_info(info: *mut RedisModuleInfoCtx, for_crash_report: c_int) {
    // A crash report is written without the lock, and from any thread.
    if for_crash_report == 0 {
        guard(|| {
            // SAFETY: the context is valid. An empty name gives the section the module's.
            if unsafe { api!(RedisModule_InfoAddSection)(info, c"".as_ptr()) } == OK {
                let context = Context(DETACHED.load(Ordering::Acquire));
                (hooks().info)(&context, &Info(info));
            }
        });
    }
}
