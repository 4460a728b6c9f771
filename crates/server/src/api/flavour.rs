//! Finds out whether the server is Redis or Valkey, and which release. The two share the API as it was when Valkey was
//! forked, but give different meanings to flags that were added later.

use super::c::OK;
use reco_base::error::{Result, fail};
use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::LazyLock;

/// Looks up an API function by name, for functions that the `redis-module` bindings lack. Returns `None` if this server
/// does not have it.
pub(crate) fn api_function(name: &CStr) -> Option<NonNull<c_void>> {
    let mut function = std::ptr::null_mut::<c_void>();
    // SAFETY: the server writes one pointer, if it has a function of that name.
    let status = unsafe { api!(RedisModule_GetApi)(name.as_ptr(), (&raw mut function).cast()) };
    if status == OK { NonNull::new(function) } else { None }
}

pub(crate) fn is_valkey() -> bool {
    static IS_VALKEY: LazyLock<bool> =
        LazyLock::new(|| api_function(c"ValkeyModule_GetContextFlags").is_some());
    *IS_VALKEY
}

/// Returns true if the server is a Redis older than `major.minor`. It is always false for Valkey.
pub fn is_redis_before(major: i32, minor: i32) -> bool {
    // SAFETY: the function takes nothing, and returns a constant: the version, as 0x00MMmmpp.
    let version = unsafe { api!(RedisModule_GetServerVersion)() };
    !is_valkey() && version < (major << 16 | minor << 8)
}

/// Fails on Redis 7.0.0 to 7.0.4, where a module cannot read or set the absolute time at which a key expires.
pub fn require_expiry_times() -> Result<()> {
    // SAFETY: the function pointer is only read, and nothing writes it after the module has started.
    if unsafe { redis_module::raw::RedisModule_SetAbsExpire }.is_none() {
        fail!("this needs Redis 7.0.5 or later");
    }
    Ok(())
}
