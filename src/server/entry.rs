//! The function that the server calls to load the module.

use super::context::DETACHED;
use super::flavour::is_valkey;
use super::renames::RenameRequest;
use super::{
    Context, ERR, Event, Info, Keyspace, Level, OK, builtins, events, freeing, guard, log, selectors,
};
use crate::error::{Result, fail};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleString};
use std::ffi::{CStr, c_int};
use std::sync::atomic::{AtomicBool, Ordering};

/// What the server layer calls in the rest of the crate.
pub struct Module {
    pub name: &'static CStr,
    pub version: c_int,
    /// Registers settings, types and commands.
    pub start: fn(&Context) -> Result<()>,
    pub tick: fn(&Context),
    pub event: fn(&mut Keyspace, Event),
    /// Called in place of [`Event::RenamedTo`] on some servers, before the client's rights are checked.
    pub rename_requested: fn(RenameRequest),
    pub info: fn(&Context, &Info),
}

pub(super) fn hooks() -> &'static Module {
    &crate::MODULE
}

const VALKEY_HANDLE_ATOMIC_SLOT_MIGRATION: u32 = 1 << 5;

static LOADED: AtomicBool = AtomicBool::new(false);

#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnLoad(
    context: *mut RedisModuleCtx,
    _: *mut *mut RedisModuleString,
    argc: c_int,
) -> c_int {
    let Module { name, version, .. } = hooks();
    // Binding the API again would write its pointers while workers read them.
    if LOADED.load(Ordering::Relaxed) {
        return ERR;
    }
    // SAFETY: the server passes a live context. Nothing has allocated yet, as the allocator requires.
    if unsafe {
        raw::Export_RedisModule_Init(context, name.as_ptr(), *version, raw::REDISMODULE_APIVER_1 as c_int)
    } != OK
    {
        return ERR;
    }
    let started = guard(|| {
        start(&Context(context), argc)
            .inspect_err(|error| log(Level::Warning, &format!("reco: {}", error.message)))
    });
    if !matches!(started, Some(Ok(()))) {
        // The server is about to free the module that this context refers to.
        DETACHED.store(std::ptr::null_mut(), Ordering::Release);
        return ERR;
    }
    LOADED.store(true, Ordering::Relaxed);
    OK
}

fn start(context: &Context, argc: c_int) -> Result<()> {
    // SAFETY: the pointer is only read.
    if unsafe { raw::RedisModule_LoadConfigs }.is_none() {
        fail!("the module needs Redis 7.0 or later, or Valkey");
    }
    if argc > 0 {
        fail!("loadmodule takes no arguments; write settings as `reco.data-dir /path` lines");
    }
    let options = raw::REDISMODULE_OPTIONS_HANDLE_IO_ERRORS
        | raw::REDISMODULE_OPTION_NO_IMPLICIT_SIGNAL_MODIFIED
        | raw::REDISMODULE_OPTIONS_HANDLE_REPL_ASYNC_LOAD
        | if is_valkey() { VALKEY_HANDLE_ATOMIC_SLOT_MIGRATION } else { 0 };
    // SAFETY: the context is live.
    unsafe {
        api!(RedisModule_SetModuleOptions)(context.0, options as c_int);
        DETACHED.store(api!(RedisModule_GetDetachedThreadSafeContext)(context.0), Ordering::Release);
    }
    std::panic::set_hook(Box::new(|panic| {
        log(Level::Warning, &format!("internal error, please report: {panic}"))
    }));
    freeing::note_main_thread();
    builtins::look_up(context);
    selectors::look_for_unloaded_modules(context);
    (hooks().start)(context)?;
    events::subscribe(context)
}
