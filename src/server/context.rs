//! The handle through which a callback talks to the server.

use super::c_line;
use super::text::{OwnedText, Text};
use redis_module::raw::{self, RedisModuleCtx};
use std::cell::RefCell;
use std::ffi::CStr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Proof that the server's lock is held. Only callbacks make one, and they only lend it.
pub struct Context(pub(super) *mut RedisModuleCtx);

/// A context that outlives every callback, for logging and for setting timers.
pub(super) static DETACHED: AtomicPtr<RedisModuleCtx> = AtomicPtr::new(std::ptr::null_mut());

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

/// The two servers give different meanings to the options and flags that are newer than their fork.
pub(super) fn is_valkey() -> bool {
    static IS_VALKEY: LazyLock<bool> = LazyLock::new(|| {
        let mut function = std::ptr::null_mut::<std::ffi::c_void>();
        // SAFETY: the server writes one pointer, if it has a function of that name.
        unsafe {
            api!(RedisModule_GetApi)(c"ValkeyModule_GetContextFlags".as_ptr(), (&raw mut function).cast())
                == super::OK
        }
    });
    *IS_VALKEY
}

impl Context {
    fn flags(&self) -> u32 {
        // SAFETY: the context is live.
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
        // SAFETY: the context is live.
        unsafe { api!(RedisModule_GetSelectedDb)(self.0) }
    }

    pub fn select_db(&self, db: i32) {
        // SAFETY: the context is live; keys that are open keep their own database.
        unsafe { api!(RedisModule_SelectDb)(self.0, db) };
    }

    /// Sends a command to replicas and the AOF, and counts a change towards the save points.
    pub fn replicate(&self, command: &CStr, args: &[&Text]) {
        let args: smallvec::SmallVec<[_; 8]> = args.iter().map(|arg| arg.0).collect();
        // SAFETY: "v" takes an array of live strings and its length.
        unsafe {
            api!(RedisModule_Replicate)(self.0, command.as_ptr(), c"v".as_ptr(), args.as_ptr(), args.len())
        };
    }

    /// Tells `WATCH` and client-side caches that a key changed.
    pub fn signal_modified(&self, key: &Text) {
        // SAFETY: the context and the string are live.
        unsafe { api!(RedisModule_SignalModifiedKey)(self.0, key.0) };
    }

    /// Publishes a keyspace event in the class that the built-in event of that name has.
    pub fn notify(&self, event: &CStr, key: &Text) {
        let class = match event.to_bytes() {
            b"set" => raw::REDISMODULE_NOTIFY_STRING,
            b"del" | b"expire" | b"persist" => raw::REDISMODULE_NOTIFY_GENERIC,
            _ => raw::REDISMODULE_NOTIFY_MODULE,
        };
        // SAFETY: the context and both strings are live.
        unsafe { api!(RedisModule_NotifyKeyspaceEvent)(self.0, class, event.as_ptr(), key.0) };
    }

    /// `signal_modified`, then `notify`.
    pub fn announce(&self, event: &CStr, key: &Text) {
        self.signal_modified(key);
        self.notify(event, key);
    }

    pub fn replicate_expiry(&self, key: &Text, unix_millis: Option<i64>) {
        match unix_millis {
            Some(at) => self.replicate(c"PEXPIREAT", &[key, &OwnedText::new(itoa::Buffer::new().format(at))]),
            None => self.replicate(c"PERSIST", &[key]),
        }
    }

    /// Numeric fields of one section of `INFO`; 0 for one that the server lacks.
    pub fn server_info<const N: usize>(&self, section: &CStr, fields: [&CStr; N]) -> [u64; N] {
        // SAFETY: the data is freed once, after its last use; the error pointer may be null.
        unsafe {
            let data = api!(RedisModule_GetServerInfo)(self.0, section.as_ptr());
            let field = api!(RedisModule_ServerInfoGetFieldUnsigned);
            let values = fields.map(|name| field(data, name.as_ptr(), std::ptr::null_mut()));
            api!(RedisModule_FreeServerInfo)(self.0, data);
            values
        }
    }
}

pub fn unix_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

#[derive(Clone, Copy)]
pub enum Level {
    Notice,
    Warning,
}

/// Writes one line to the server's log, from any thread.
pub fn log(level: Level, message: &str) {
    let level = match level {
        Level::Notice => c"notice",
        Level::Warning => c"warning",
    };
    let (context, line) = (DETACHED.load(Ordering::Acquire), c_line(message));
    // SAFETY: logging needs no lock and accepts a null context; "%s" takes one C string.
    unsafe { api!(RedisModule_Log)(context, level.as_ptr(), c"%s".as_ptr(), line.as_ptr()) }
}

/// Module state that the server's own lock protects. Unlike a mutex, it cannot be held at a fork.
pub struct Locked<T>(RefCell<T>);

// SAFETY: the value is reached only with a `Context`, so by one thread at a time.
unsafe impl<T> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    pub fn with<R>(&self, _proof: &Context, body: impl FnOnce(&mut T) -> R) -> R {
        body(&mut self.0.borrow_mut())
    }
}
