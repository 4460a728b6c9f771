//! The handle through which a callback talks to the server.

use super::c::OK;
use super::flavour::is_valkey;
use redis_module::raw::{self, RedisModuleCtx};
use std::ffi::CStr;
use std::sync::atomic::AtomicPtr;

/// Proof that the server's lock is held. Only callbacks make one, and they only lend it. It opens no
/// key, so it can be used while one is open.
pub struct Context(pub(crate) *mut RedisModuleCtx);

/// A context that outlives every callback, for logging and for setting timers.
pub(crate) static DETACHED: AtomicPtr<RedisModuleCtx> = AtomicPtr::new(std::ptr::null_mut());

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Flag {
    InScript = raw::REDISMODULE_CTX_FLAGS_LUA,
    InMulti = raw::REDISMODULE_CTX_FLAGS_MULTI,
    CannotBlock = raw::REDISMODULE_CTX_FLAGS_DENY_BLOCKING,
    Replica = raw::REDISMODULE_CTX_FLAGS_SLAVE,
    FromPrimary = raw::REDISMODULE_CTX_FLAGS_REPLICATED,
    Loading = raw::REDISMODULE_CTX_FLAGS_LOADING,
    Cluster = raw::REDISMODULE_CTX_FLAGS_CLUSTER,
    MemoryLimited = raw::REDISMODULE_CTX_FLAGS_MAXMEMORY,
    OutOfMemory = raw::REDISMODULE_CTX_FLAGS_OOM,
    Resp3 = raw::REDISMODULE_CTX_FLAGS_RESP3,
}

impl Context {
    fn flags(&self) -> u32 {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_GetContextFlags)(self.0) as u32 }
    }

    pub fn is(&self, flag: Flag) -> bool {
        self.flags() & flag as u32 != 0
    }

    /// True for a command that was accepted once already: it comes from the primary, from the AOF, or
    /// from the node whose slots this one is importing.
    pub fn is_replayed(&self) -> bool {
        const VALKEY_SLOT_IMPORT: u32 = 1 << 25;
        let importing = if is_valkey() { VALKEY_SLOT_IMPORT } else { 0 };
        self.flags() & (Flag::FromPrimary as u32 | Flag::Loading as u32 | importing) != 0
    }

    /// True during `CLIENT PAUSE`, a failover or a shutdown, when replicating aborts the server.
    pub fn writes_paused(&self) -> bool {
        // SAFETY: the lock is held.
        unsafe { api!(RedisModule_AvoidReplicaTraffic)() != 0 }
    }

    pub fn db(&self) -> i32 {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_GetSelectedDb)(self.0) }
    }

    /// Gives false if there is no such database.
    pub fn select_db(&self, db: i32) -> bool {
        // SAFETY: the context is valid; keys that are open keep their own database.
        unsafe { api!(RedisModule_SelectDb)(self.0, db) == OK }
    }

    /// One section of `INFO`. It works with that command renamed too.
    pub fn server_info(&self, section: &CStr) -> ServerInfo<'_> {
        // SAFETY: the context and the name are valid.
        let data = unsafe { api!(RedisModule_GetServerInfo)(self.0, section.as_ptr()) };
        ServerInfo { data, context: self }
    }
}

pub struct ServerInfo<'a> {
    data: *mut raw::RedisModuleServerInfoData,
    context: &'a Context,
}

impl ServerInfo<'_> {
    /// 0 for a field that the server lacks.
    pub fn number(&self, field: &CStr) -> u64 {
        // SAFETY: the data is valid, and the error pointer may be null.
        unsafe {
            api!(RedisModule_ServerInfoGetFieldUnsigned)(self.data, field.as_ptr(), std::ptr::null_mut())
        }
    }

    pub(crate) fn text(&self, field: &CStr) -> Option<&str> {
        // SAFETY: the value is null, or a C string that belongs to the data.
        unsafe {
            let value = api!(RedisModule_ServerInfoGetFieldC)(self.data, field.as_ptr());
            if value.is_null() { None } else { CStr::from_ptr(value).to_str().ok() }
        }
    }
}

impl Drop for ServerInfo<'_> {
    fn drop(&mut self) {
        // SAFETY: the data is freed once, and nothing borrows it any more.
        unsafe { api!(RedisModule_FreeServerInfo)(self.context.0, self.data) }
    }
}

pub fn unix_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
