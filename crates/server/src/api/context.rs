//! The handle through which a callback talks to the server, and what it can ask about the server's state.

use super::c::OK;
use super::flavour::is_valkey;
use redis_module::raw::{self, RedisModuleCtx};
use std::ffi::CStr;
use std::sync::atomic::AtomicPtr;

/// The handle through which one callback calls the server. It also proves that the server's lock is held, because only
/// a callback from the server makes one, and other code only borrows it.
///
/// A context cannot open keys, which takes a [`Keyspace`](crate::Keyspace). So it is safe to use while a key is open.
pub struct Context(pub(crate) *mut RedisModuleCtx);

/// A context that belongs to no callback and is never freed. It serves where the server passes none: for logging, for
/// setting the timer of a tick, and for `INFO`. It is null until the module starts.
pub(crate) static DETACHED: AtomicPtr<RedisModuleCtx> = AtomicPtr::new(std::ptr::null_mut());

/// A fact about the server, or about the caller of the running command, that [`Context::is`] can test.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Flag {
    /// The command was called by a script.
    InScript = raw::REDISMODULE_CTX_FLAGS_LUA,
    /// The command is part of a `MULTI` transaction.
    InMulti = raw::REDISMODULE_CTX_FLAGS_MULTI,
    /// The command's caller must be answered at once, and may not be blocked.
    CannotBlock = raw::REDISMODULE_CTX_FLAGS_DENY_BLOCKING,
    /// This server is a replica.
    Replica = raw::REDISMODULE_CTX_FLAGS_SLAVE,
    /// The command came over the replication link.
    FromPrimary = raw::REDISMODULE_CTX_FLAGS_REPLICATED,
    /// The server is loading an RDB or an AOF.
    Loading = raw::REDISMODULE_CTX_FLAGS_LOADING,
    /// This server is a node of a cluster.
    Cluster = raw::REDISMODULE_CTX_FLAGS_CLUSTER,
    /// The server has a `maxmemory` limit.
    MemoryLimited = raw::REDISMODULE_CTX_FLAGS_MAXMEMORY,
    /// The server uses more memory than `maxmemory` allows.
    OutOfMemory = raw::REDISMODULE_CTX_FLAGS_OOM,
    /// The command's caller speaks RESP3.
    Resp3 = raw::REDISMODULE_CTX_FLAGS_RESP3,
}

impl Context {
    fn flags(&self) -> u32 {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_GetContextFlags)(self.0) as u32 }
    }

    /// Returns true if the fact that `flag` stands for holds at this moment.
    pub fn is(&self, flag: Flag) -> bool {
        self.flags() & flag as u32 != 0
    }

    /// Returns true if the running command is *replayed*, which means that a server has accepted it before. Such a
    /// command comes from the primary, from the AOF, or from the node whose slots this node is importing.
    pub fn is_replayed(&self) -> bool {
        const VALKEY_SLOT_IMPORT: u32 = 1 << 25;
        let importing = if is_valkey() { VALKEY_SLOT_IMPORT } else { 0 };
        self.flags() & (Flag::FromPrimary as u32 | Flag::Loading as u32 | importing) != 0
    }

    /// Returns true while writes are paused, by `CLIENT PAUSE`, a failover or a shutdown. Replicating anything during
    /// such a pause aborts the server.
    pub fn writes_paused(&self) -> bool {
        // SAFETY: the function needs only the server's lock, and `self` proves that the lock is held.
        unsafe { api!(RedisModule_AvoidReplicaTraffic)() != 0 }
    }

    /// Returns the number of the selected database.
    pub fn db(&self) -> i32 {
        // SAFETY: the context is valid.
        unsafe { api!(RedisModule_GetSelectedDb)(self.0) }
    }

    /// Selects the database in which keys are opened from here on. Returns false if there is no such database.
    pub fn select_db(&self, db: i32) -> bool {
        // SAFETY: the context is valid; keys that are open keep their own database.
        unsafe { api!(RedisModule_SelectDb)(self.0, db) == OK }
    }

    /// Returns the fields of one section of `INFO`. This works even if the `INFO` command is renamed.
    pub fn server_info(&self, section: &CStr) -> ServerInfo<'_> {
        // SAFETY: the context and the name are valid.
        let data = unsafe { api!(RedisModule_GetServerInfo)(self.0, section.as_ptr()) };
        ServerInfo { data, context: self }
    }
}

/// The fields of one section of the server's `INFO`, as they were when the section was asked for.
pub struct ServerInfo<'a> {
    data: *mut raw::RedisModuleServerInfoData,
    context: &'a Context,
}

impl ServerInfo<'_> {
    /// Returns a field's value as an unsigned integer, or 0 if the section has no such field.
    pub fn number(&self, field: &CStr) -> u64 {
        // SAFETY: the data lives as long as `self`, and the function accepts null as the place for its error.
        unsafe {
            api!(RedisModule_ServerInfoGetFieldUnsigned)(self.data, field.as_ptr(), std::ptr::null_mut())
        }
    }

    /// Returns a field's value as text, or `None` if the section has no such field.
    pub(crate) fn text(&self, field: &CStr) -> Option<&str> {
        // SAFETY: the value is null, or else a C string that belongs to the data, which the result borrows.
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

/// Returns the time on the system's clock, in milliseconds since the Unix epoch.
pub fn unix_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// Returns the time on the system's clock, in microseconds since the Unix epoch.
pub fn unix_micros() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}
