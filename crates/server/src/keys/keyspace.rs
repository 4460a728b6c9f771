//! The right to open keys and to change them.

use super::data_type::DataType;
use super::key::{Key, KeyType, LONGEST_EMBEDDED};
use crate::api::{Context, OwnedText, Text, guard};
use redis_module::raw::{self, RedisModuleCtx, RedisModuleKey, RedisModuleString};
use std::ffi::{CStr, c_void};
use std::ops::Deref;

/// The keys of the selected database. A callback has one, so the compiler keeps a value from being
/// changed while it is borrowed. This compiles:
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
/// This does not:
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
/// Nor does a write while a command reads:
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
    #[inline]
    fn open_alone<'a>(&'a mut self, name: &'a Text, mode: u32) -> Key<'a> {
        // SAFETY: the exclusive borrow shows that no other key is open.
        unsafe { Key::open(&self.0, name, mode) }
    }

    /// A write through the key is neither replicated nor announced: the caller does both.
    #[inline]
    pub fn write<'a>(&'a mut self, name: &'a Text) -> WritableKey<'a> {
        WritableKey(self.open_alone(name, READ_WRITE))
    }

    /// The same, unless `is_spared` says so of what the key holds.
    #[inline]
    pub(super) fn write_unless<'a>(
        &'a mut self,
        name: &'a Text,
        is_spared: impl FnOnce(&mut InspectedKey) -> bool,
    ) -> Option<WritableKey<'a>> {
        let mut key = InspectedKey(self.open_alone(name, READ_WRITE));
        if is_spared(&mut key) { None } else { Some(WritableKey(key.0)) }
    }

    /// Opens a key for housekeeping, which counts neither as a use nor as a hit or a miss. It is the
    /// only open key, since outside a command time moves on, and opening a key again can expire it.
    pub fn inspect<'a>(&'a mut self, name: &'a Text) -> InspectedKey<'a> {
        // Write mode is the only way to stay out of the statistics on 7.0.
        InspectedKey(self.open_alone(name, READ_WRITE | raw::REDISMODULE_OPEN_KEY_NOTOUCH))
    }

    /// Tells `WATCH` and client-side caches that a key changed.
    pub fn signal_modified(&mut self, key: &Text) {
        // SAFETY: the context and the string are valid.
        unsafe { api!(RedisModule_SignalModifiedKey)(self.0.0, key.0) };
    }

    /// Publishes a keyspace event in the class that the built-in event of that name has. Another module
    /// may answer it with a write, so no key is open.
    pub fn notify(&mut self, event: &CStr, key: &Text) {
        let class = match event.to_bytes() {
            b"set" => raw::REDISMODULE_NOTIFY_STRING,
            b"del" | b"expire" | b"persist" => raw::REDISMODULE_NOTIFY_GENERIC,
            _ => raw::REDISMODULE_NOTIFY_MODULE,
        };
        // SAFETY: the context and both strings are valid.
        unsafe { api!(RedisModule_NotifyKeyspaceEvent)(self.0.0, class, event.as_ptr(), key.0) };
    }

    /// `signal_modified`, then `notify`.
    pub fn announce(&mut self, event: &CStr, key: &Text) {
        self.signal_modified(key);
        self.notify(event, key);
    }

    /// Selects each database in turn, and then again the one that was selected.
    pub fn in_each_db(&mut self, mut visit: impl FnMut(&mut Self)) {
        let selected = self.db();
        let mut db = 0;
        while self.select_db(db) {
            visit(self);
            db += 1;
        }
        self.select_db(selected);
    }

    /// Visits every key of the selected database, in one go.
    pub fn scan(&mut self, mut visit: &mut dyn FnMut(&Key)) {
        unsafe extern "C" fn on_key(
            context: *mut RedisModuleCtx,
            name: *mut RedisModuleString,
            handle: *mut RedisModuleKey,
            visit: *mut c_void,
        ) {
            let (context, name) = (&Context(context), &Text(name));
            // The server closes this handle itself.
            let key = std::mem::ManuallyDrop::new(Key { handle, context, name });
            // SAFETY: the private data is `scan`'s argument, which is not used meanwhile.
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

pub struct InspectedKey<'a>(Key<'a>);

impl<'a> Deref for InspectedKey<'a> {
    type Target = Key<'a>;

    fn deref(&self) -> &Key<'a> {
        &self.0
    }
}

impl InspectedKey<'_> {
    /// For upkeep, which is no use of the key.
    pub fn value_mut<T: DataType>(&mut self) -> Option<&mut T::Value> {
        // SAFETY: a value of this data type is a boxed `T::Value`, and this is the only open key.
        unsafe { self.value_pointer::<T>().as_mut() }
    }

    /// The key's value, if it is a string. `GET` would count as a use.
    pub fn string(&mut self) -> Option<&[u8]> {
        if self.kind() != KeyType::String {
            return None;
        }
        // Redis 7.0 forgets the idle time of an embedded string that it replaces.
        let idle_before = if self.len() <= LONGEST_EMBEDDED { Some(self.idle_millis()) } else { None };
        // SAFETY: it is a string, this is the only handle, and the bytes borrow it.
        let bytes = unsafe { self.0.string_in_place() };
        if let Some(idle) = idle_before
            && self.idle_millis() < idle
        {
            // SAFETY: the handle is open.
            unsafe { api!(RedisModule_SetLRU)(self.handle, idle) };
        }
        Some(bytes)
    }

    /// -1 under an LFU policy.
    fn idle_millis(&self) -> i64 {
        let mut idle = -1;
        // SAFETY: the handle is open.
        unsafe { api!(RedisModule_GetLRU)(self.handle, &mut idle) };
        idle
    }
}

pub struct WritableKey<'a>(Key<'a>);

impl<'a> Deref for WritableKey<'a> {
    type Target = Key<'a>;

    #[inline]
    fn deref(&self) -> &Key<'a> {
        &self.0
    }
}

impl WritableKey<'_> {
    pub fn value_mut<T: DataType>(&mut self) -> Option<&mut T::Value> {
        // SAFETY: a value of this data type is a boxed `T::Value`, and this is the only open key.
        unsafe { self.value_pointer::<T>().as_mut() }
    }

    /// Replaces the key with a new value that does not expire.
    pub fn set_value<T: DataType>(&mut self, value: T::Value) {
        T::found_under(&value, self.name.bytes());
        let value = Box::into_raw(Box::new(value));
        // SAFETY: the handle is open for writing; the type's `free` takes the box back.
        unsafe { api!(RedisModule_ModuleTypeSetValue)(self.handle, T::handle().get(), value.cast()) };
    }

    /// `ZADD`, for a key that is missing or holds a sorted set. The score is not NaN.
    pub fn add_member(&mut self, member: &[u8], score: f64) {
        let member = OwnedText::new(member);
        // SAFETY: the handle is open for writing, and the server copies the member.
        unsafe { api!(RedisModule_ZsetAdd)(self.handle, score, member.0.0, std::ptr::null_mut()) };
    }

    pub fn set_expiry(&mut self, unix_millis: Option<i64>) {
        // SAFETY: the handle is open for writing.
        unsafe {
            match unix_millis {
                Some(at) => api!(RedisModule_SetAbsExpire)(self.handle, at),
                // Unlike the other, it is there before Redis 7.0.5.
                None => api!(RedisModule_SetExpire)(self.handle, raw::REDISMODULE_NO_EXPIRE.into()),
            }
        };
    }

    /// Removes the key, freeing a large value in the background.
    pub fn unlink(&mut self) {
        // SAFETY: the handle is open for writing, and `&mut self` shows that nothing borrows the value.
        unsafe { api!(RedisModule_UnlinkKey)(self.handle) };
    }
}
