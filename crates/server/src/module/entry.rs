//! The entry point, which the server calls to load the module.

use super::events;
use super::hooks::{Module, hooks, set_hooks};
use super::log_setting::read_log_setting;
use crate::acl::look_for_unloaded_modules;
use crate::api::{
    Context, DETACHED, ERR, Level, OK, guard, is_valkey, log, log_user_data, look_up_builtins,
    note_main_thread,
};
use reco_base::error::{Result, fail};
use redis_module::raw::{self, RedisModuleCtx};
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};

/// Valkey's option by which a module declares that it works with atomic slot migration.
const VALKEY_HANDLE_ATOMIC_SLOT_MIGRATION: u32 = 1 << 5;

/// True once the module has started. A second attempt to load it is then refused.
static LOADED: AtomicBool = AtomicBool::new(false);

/// Defines and exports `RedisModule_OnLoad`, the function by which the server loads a module. The argument is the name
/// of a `static` of the type [`Module`].
#[macro_export]
macro_rules! entry_point {
    ($module:path) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn RedisModule_OnLoad(
            context: *mut std::ffi::c_void,
            _argv: *mut std::ffi::c_void,
            argc: std::ffi::c_int,
        ) -> std::ffi::c_int {
            // SAFETY: only the server calls this function, as it loads the module.
            unsafe { $crate::on_load(&$module, context.cast(), argc) }
        }
    };
}

/// Binds the API and starts the module. It returns the status for the server, and logs the cause if the start fails.
/// Only `entry_point!` should call it.
///
/// # Safety
/// `context` must be the one with which the server is loading the module. The module must not have allocated anything
/// yet, because binding the API switches it to the server's allocator.
#[doc(hidden)]
pub unsafe fn on_load(module: &'static Module, context: *mut RedisModuleCtx, argc: c_int) -> c_int {
    // A second load is refused, because binding the API again would write its pointers while workers read them.
    if LOADED.load(Ordering::Relaxed) {
        return ERR;
    }
    set_hooks(module);
    let api_version = raw::REDISMODULE_APIVER_1 as c_int;
    // SAFETY: the context is valid. Nothing has allocated yet, as the allocator requires.
    if unsafe { raw::Export_RedisModule_Init(context, module.name.as_ptr(), module.version, api_version) }
        != OK
    {
        return ERR;
    }
    let has_started = guard(|| match start(&Context(context), argc) {
        Ok(()) => true,
        Err(error) => {
            log(Level::Warning, &format!("reco: {}", error.message));
            false
        }
    });
    if has_started != Some(true) {
        // After a failed start the server frees the module, to which the detached context refers.
        DETACHED.store(std::ptr::null_mut(), Ordering::Release);
        return ERR;
    }
    LOADED.store(true, Ordering::Relaxed);
    OK
}

/// Checks that the server is supported, prepares this crate, and calls the module's own `start`. `argc` is the number
/// of arguments that `loadmodule` gave.
fn start(context: &Context, argc: c_int) -> Result<()> {
    // SAFETY: the function pointer is only read, and binding the API, which wrote it, is over.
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
    // SAFETY: the context is valid.
    unsafe {
        api!(RedisModule_SetModuleOptions)(context.0, options as c_int);
        DETACHED.store(api!(RedisModule_GetDetachedThreadSafeContext)(context.0), Ordering::Release);
    }
    std::panic::set_hook(Box::new(|panic| {
        const HEADING: &str = "internal error, please report";
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        log_user_data(
            Level::Warning,
            &format!("{HEADING}: {panic}"),
            &format!("{HEADING}: panicked at {place}"),
        );
    }));
    note_main_thread();
    look_up_builtins(context);
    read_log_setting(context);
    look_for_unloaded_modules(context);
    (hooks().start)(context)?;
    events::subscribe(context)
}
