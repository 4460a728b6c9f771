//! The [`Keyspace`], which opens keys and announces changes, and the two kinds of open key that it gives.

use super::data_type::DataType;
use super::key::{Key, KeyType, LONGEST_EMBEDDED};
use crate::api::{Context, OwnedText, Text, guard};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleKey, RedisModuleString};
use std::ffi::{CStr, c_void};
use std::ops::Deref;

/// A callback's right to open and change the keys of the selected database. It can also be used as a [`Context`].
///
/// A callback has only one, and every open key borrows it. So the compiler keeps a value from being changed or freed
/// while it is being read. This compiles:
///
/// ```
/// # use reco_base::record::Stored;
/// # use reco_server::{Keyspace, DataType, Text};
/// fn size_before_removal<T: DataType>(keyspace: &mut Keyspace, name: &Text) -> Option<usize> {
///     let size = keyspace.inspect(name).value::<T>().map(Stored::bytes);
///     keyspace.write(name).unlink();
///     size
/// }
/// ```
///
/// This does not, because it would read the value after its removal:
///
/// ```compile_fail,E0499
/// # use reco_base::record::Stored;
/// # use reco_server::{Keyspace, DataType, Text};
/// fn size_after_removal<T: DataType>(keyspace: &mut Keyspace, name: &Text) -> Option<usize> {
///     let key = keyspace.inspect(name);
///     let value = key.value::<T>();
///     keyspace.write(name).unlink();
///     value.map(Stored::bytes)
/// }
/// ```
///
/// Nor can a command write while it has a key open for reading:
///
/// ```compile_fail,E0502
/// # use reco_base::record::Stored;
/// # use reco_server::{Call, DataType, Text};
/// fn size_after_removal<T: DataType>(call: &mut Call, name: &Text) -> Option<usize> {
///     let key = call.read(name);
///     let value = key.value::<T>();
///     call.write(name).unlink();
///     value.map(Stored::bytes)
/// }
/// ```
pub struct Keyspace(pub(crate) Context);

impl Deref for Keyspace {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.0
    }
}

const READ_WRITE: u32 = raw::REDISMODULE_READ | raw::REDISMODULE_WRITE;

impl Keyspace {
    /// Opens a key as the only open one.
    #[inline]
    fn open_alone<'a>(&'a mut self, name: &'a Text, mode: u32) -> Key<'a> {
        // SAFETY: the exclusive borrow shows that no other key is open.
        unsafe { Key::open(&self.0, name, mode) }
    }

    /// Opens a key for writing. A change through it is neither replicated nor announced, so the caller must do both.
    #[inline]
    pub fn write<'a>(&'a mut self, name: &'a Text) -> WritableKey<'a> {
        WritableKey(self.open_alone(name, READ_WRITE))
    }

    /// Opens a key for writing, but first shows it to `is_spared`. Returns `None` if `is_spared` returns true.
    #[inline]
    pub(super) fn write_unless<'a>(
        &'a mut self,
        name: &'a Text,
        is_spared: impl FnOnce(&mut InspectedKey) -> bool,
    ) -> Option<WritableKey<'a>> {
        let mut key = InspectedKey(self.open_alone(name, READ_WRITE));
        if is_spared(&mut key) { None } else { Some(WritableKey(key.0)) }
    }

    /// Opens a key for housekeeping. That leaves the key's idle time alone, and counts neither as a hit nor as a miss.
    ///
    /// No other key can be open meanwhile. Outside a command the server's clock moves on, so opening the same key a
    /// second time could expire it and free the value that the first handle points to.
    pub fn inspect<'a>(&'a mut self, name: &'a Text) -> InspectedKey<'a> {
        // On Redis 7.0, only a key that is opened for writing stays out of the statistics of hits and misses.
        InspectedKey(self.open_alone(name, READ_WRITE | raw::REDISMODULE_OPEN_KEY_NOTOUCH))
    }

    /// Tells the server that a key has changed, which fails any `WATCH` of it and invalidates it in client-side caches.
    pub fn signal_modified(&mut self, key: &Text) {
        // SAFETY: the context and the string are valid.
        unsafe { api!(RedisModule_SignalModifiedKey)(self.0.0, key.0) };
    }

    /// Publishes a keyspace event. An event that the server also has, such as `set` or `del`, is sent in the same class
    /// as the server's, and any other in the class for modules.
    ///
    /// Another module may answer the event with a write, so this borrows the keyspace exclusively: no key can be open.
    pub fn notify(&mut self, event: &CStr, key: &Text) {
        let class = match event.to_bytes() {
            b"set" => raw::REDISMODULE_NOTIFY_STRING,
            b"del" | b"expire" | b"persist" => raw::REDISMODULE_NOTIFY_GENERIC,
            _ => raw::REDISMODULE_NOTIFY_MODULE,
        };
        // SAFETY: the context and both strings are valid.
        unsafe { api!(RedisModule_NotifyKeyspaceEvent)(self.0.0, class, event.as_ptr(), key.0) };
    }

    /// Tells clients of a change to a key in both ways: by [`Self::signal_modified`], and then by [`Self::notify`].
    pub fn announce(&mut self, event: &CStr, key: &Text) {
        self.signal_modified(key);
        self.notify(event, key);
    }

    /// Calls `visit` once with each database selected. Afterwards it selects the original database again.
    pub fn in_each_db(&mut self, mut visit: impl FnMut(&mut Self)) {
        let selected = self.db();
        let mut db = 0;
        while self.select_db(db) {
            visit(self);
            db += 1;
        }
        self.select_db(selected);
    }

    /// Calls `visit` with every key of the selected database. The server serves no client until the scan is over.
    pub fn scan(&mut self, mut visit: &mut dyn FnMut(&Key)) {
        unsafe extern "C" fn on_key(
            context: *mut RedisModuleCtx,
            name: *mut RedisModuleString,
            handle: *mut RedisModuleKey,
            visit: *mut c_void,
        ) {
            let (context, name) = (&Context(context), &Text(name));
            // The server closes this handle itself, so the key must not be dropped.
            let key = std::mem::ManuallyDrop::new(Key { handle, context, name });
            // SAFETY: `visit` points to the closure that `scan` was given, which nothing else uses during the scan.
            guard(|| unsafe { (*visit.cast::<&mut dyn FnMut(&Key)>())(&key) });
        }
        // SAFETY: the context is valid, and the cursor is freed once, after its last use.
        unsafe {
            let cursor = api!(RedisModule_ScanCursorCreate)();
            while api!(RedisModule_Scan)(self.0.0, cursor, Some(on_key), (&raw mut visit).cast()) != 0 {}
            api!(RedisModule_ScanCursorDestroy)(cursor);
        }
    }
}

/// A key that is open for the module's own housekeeping, and is the only open key. See [`Keyspace::inspect`].
pub struct InspectedKey<'a>(Key<'a>);

impl<'a> Deref for InspectedKey<'a> {
    type Target = Key<'a>;

    fn deref(&self) -> &Key<'a> {
        &self.0
    }
}

impl InspectedKey<'_> {
    /// Returns the key's value for a change that should not count as a use of the key, such as upkeep. It is `None` if
    /// the key is missing or holds another type than `T`.
    pub fn value_mut<T: DataType>(&mut self) -> Option<&mut T::Value> {
        // SAFETY: a value of this data type is a boxed `T::Value`, and this is the only open key.
        unsafe { self.value_pointer::<T>().as_mut() }
    }

    /// Returns the bytes of a string key, or `None` for any other key. Unlike `GET`, it does not count as a use of the
    /// key.
    pub fn string(&mut self) -> Option<&[u8]> {
        if self.kind() != KeyType::String {
            return None;
        }
        // Reading a short string in place makes the server replace it with a copy, and Redis 7.0 then forgets the key's
        // idle time. So the idle time is noted here, and put back below.
        let idle_before = if self.len() <= LONGEST_EMBEDDED { Some(self.idle_millis()) } else { None };
        // SAFETY: the key holds a string, and this is the only open key. The bytes borrow `self`, so nothing can write
        // to the key while they are in use.
        let bytes = unsafe { self.0.string_in_place() };
        if let Some(idle) = idle_before
            && self.idle_millis() < idle
        {
            // SAFETY: the handle is open.
            unsafe { api!(RedisModule_SetLRU)(self.handle, idle) };
        }
        Some(bytes)
    }

    /// Returns for how many milliseconds the key has not been used, or -1 under an LFU eviction policy.
    fn idle_millis(&self) -> i64 {
        let mut idle = -1;
        // SAFETY: the handle is open.
        unsafe { api!(RedisModule_GetLRU)(self.handle, &mut idle) };
        idle
    }
}

/// A key that is open for writing, and is the only open key. Changes through it are neither replicated nor announced.
pub struct WritableKey<'a>(Key<'a>);

impl<'a> Deref for WritableKey<'a> {
    type Target = Key<'a>;

    #[inline]
    fn deref(&self) -> &Key<'a> {
        &self.0
    }
}

impl WritableKey<'_> {
    /// Returns the key's value for a change, or `None` if the key is missing or holds another type than `T`.
    pub fn value_mut<T: DataType>(&mut self) -> Option<&mut T::Value> {
        // SAFETY: a value of this data type is a boxed `T::Value`, and this is the only open key.
        unsafe { self.value_pointer::<T>().as_mut() }
    }

    /// Stores a value of the data type `T` under the key, in place of whatever it held. The key then has no expiry.
    pub fn set_value<T: DataType>(&mut self, value: T::Value) {
        T::found_under(&value, self.name.bytes());
        let value = Box::into_raw(Box::new(value));
        // SAFETY: the handle is open for writing. The server takes over the box, and later hands it to the `free`
        // callback of the same data type.
        unsafe { api!(RedisModule_ModuleTypeSetValue)(self.handle, T::handle().get(), value.cast()) };
    }

    /// Adds a member to a sorted set or changes its score, as `ZADD` does. The key must be missing or hold a sorted
    /// set, and the score must not be NaN.
    pub fn add_member(&mut self, member: &[u8], score: f64) {
        let member = OwnedText::new(member);
        // SAFETY: the handle is open for writing, and the server copies the member.
        unsafe { api!(RedisModule_ZsetAdd)(self.handle, score, member.0.0, std::ptr::null_mut()) };
    }

    /// Sets when the key expires, in Unix milliseconds. `None` makes it never expire.
    pub fn set_expiry(&mut self, unix_millis: Option<i64>) {
        // SAFETY: the handle is open for writing.
        unsafe {
            match unix_millis {
                Some(at) => api!(RedisModule_SetAbsExpire)(self.handle, at),
                // `SetAbsExpire` could do this too, but Redis lacks that function before 7.0.5.
                None => api!(RedisModule_SetExpire)(self.handle, raw::REDISMODULE_NO_EXPIRE.into()),
            }
        };
    }

    /// Removes the key. As with `UNLINK`, the server frees a large value in the background.
    pub fn unlink(&mut self) {
        // SAFETY: the handle is open for writing, and `&mut self` shows that nothing borrows the value.
        unsafe { api!(RedisModule_UnlinkKey)(self.handle) };
    }
}
