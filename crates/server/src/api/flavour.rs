//! Which server this is. Redis and Valkey give different meanings to what is newer than their fork.

use super::c::OK;
use reco_base::error::{Result, fail};
use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::LazyLock;

/// A function of the API that our bindings lack, if this server has it.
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

/// True for a Redis older than this release.
pub fn is_redis_before(major: i32, minor: i32) -> bool {
    // SAFETY: this gives a constant, as 0x00MMmmpp.
    let version = unsafe { api!(RedisModule_GetServerVersion)() };
    !is_valkey() && version < (major << 16 | minor << 8)
}

/// Fails on the first releases of Redis 7.0, where a module cannot read or set the time of an expiry.
pub fn require_expiry_times() -> Result<()> {
    // SAFETY: the pointer is only read.
    if unsafe { redis_module::raw::RedisModule_SetAbsExpire }.is_none() {
        fail!("this needs Redis 7.0.5 or later");
    }
    Ok(())
}
