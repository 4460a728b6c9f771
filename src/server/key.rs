//! Open keys. A write here is neither replicated nor announced: the caller does both.
//!
//! What a key lends stays valid only while nothing writes to that key, so code holds a
//! [`WritableKey`] alone, and closes it before it sends keyspace events.

use super::{CallReply, Context, Native, OK, OwnedText, Text};
use crate::error::Result;
use redis_module::raw::{self, RedisModuleKey};
use std::ffi::{c_int, c_void};
use std::ops::{ControlFlow, Deref};
use std::ptr::null_mut;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyType {
    Missing,
    String,
    List,
    Hash,
    Set,
    SortedSet,
    Other,
}

/// A key open for reading. Its handle is null if the key is missing.
pub struct Key<'a> {
    handle: *mut RedisModuleKey,
    pub context: &'a Context,
    pub name: &'a Text,
}

pub struct WritableKey<'a>(Key<'a>);

impl Context {
    #[inline]
    fn open<'a>(&'a self, name: &'a Text, mode: u32) -> Key<'a> {
        // SAFETY: the context and the name outlive the key.
        let handle = unsafe { api!(RedisModule_OpenKey)(self.0, name.0, mode as c_int) };
        Key { handle, context: self, name }
    }

    #[inline]
    pub fn read<'a>(&'a self, name: &'a Text) -> Key<'a> {
        self.open(name, raw::REDISMODULE_READ)
    }

    pub fn write<'a>(&'a self, name: &'a Text) -> WritableKey<'a> {
        WritableKey(self.open(name, raw::REDISMODULE_READ | raw::REDISMODULE_WRITE))
    }

    /// Opens a key for housekeeping, which counts neither as a use nor as a hit or a miss.
    pub fn inspect<'a>(&'a self, name: &'a Text) -> Key<'a> {
        // Write mode is the only way to stay out of the statistics on 7.0.
        self.open(name, raw::REDISMODULE_READ | raw::REDISMODULE_WRITE | raw::REDISMODULE_OPEN_KEY_NOTOUCH)
    }
}

/// The bytes of a string key.
pub enum StringValue<'a> {
    InPlace(&'a [u8]),
    Copied(CallReply<'a>),
}

impl Deref for StringValue<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::InPlace(bytes) => bytes,
            Self::Copied(reply) => reply.bytes(),
        }
    }
}

impl Key<'_> {
    #[inline]
    pub fn kind(&self) -> KeyType {
        // SAFETY: the server accepts a null handle here.
        match unsafe { api!(RedisModule_KeyType)(self.handle) } as isize {
            raw::REDISMODULE_KEYTYPE_EMPTY => KeyType::Missing,
            raw::REDISMODULE_KEYTYPE_STRING => KeyType::String,
            raw::REDISMODULE_KEYTYPE_LIST => KeyType::List,
            raw::REDISMODULE_KEYTYPE_HASH => KeyType::Hash,
            raw::REDISMODULE_KEYTYPE_SET => KeyType::Set,
            raw::REDISMODULE_KEYTYPE_ZSET => KeyType::SortedSet,
            _ => KeyType::Other,
        }
    }

    /// Bytes of a string, or members of a collection.
    pub fn len(&self) -> usize {
        // SAFETY: the server accepts a null handle here.
        unsafe { api!(RedisModule_ValueLength)(self.handle) }
    }

    /// When the key expires, in Unix milliseconds.
    pub fn expiry(&self) -> Option<i64> {
        // SAFETY: the handle is open.
        let at = (!self.handle.is_null()).then(|| unsafe { api!(RedisModule_GetAbsExpire)(self.handle) });
        at.filter(|&at| at >= 0)
    }

    /// The value of a key whose kind is `String`.
    #[inline]
    pub fn string(&self) -> StringValue<'_> {
        // Direct access re-encodes a string short enough to be embedded in its header. It is still the only
        // way where `GET` is refused, as in a job on a cluster's replica.
        const LONGEST_EMBEDDED: usize = 128;
        assert!(self.kind() == KeyType::String);
        if self.len() <= LONGEST_EMBEDDED
            && let Ok(reply) = self.context.call(c"GET", &[self.name])
        {
            return StringValue::Copied(reply);
        }
        let mut len = 0;
        // SAFETY: the key holds a string, whose bytes stay put while nothing writes to it.
        StringValue::InPlace(unsafe {
            let data = api!(RedisModule_StringDMA)(self.handle, &mut len, raw::REDISMODULE_READ as c_int);
            std::slice::from_raw_parts(data.cast(), len)
        })
    }

    fn native<T: Native>(&self) -> *mut T {
        // SAFETY: both calls accept any handle, and answer null unless it holds a module's value.
        unsafe {
            let is_ours = api!(RedisModule_ModuleTypeGetType)(self.handle) == T::data_type().handle();
            if is_ours { api!(RedisModule_ModuleTypeGetValue)(self.handle).cast() } else { null_mut() }
        }
    }

    /// The key's value, if it is a `T`.
    #[inline]
    pub fn value<T: Native>(&self) -> Option<&T> {
        // SAFETY: a value of this data type is a boxed `T`, which lives while nothing writes to the key.
        unsafe { self.native::<T>().as_ref() }
    }

    pub fn has_field(&self, field: &[u8]) -> bool {
        let (field, mut exists) = (OwnedText::new(field), 0 as c_int);
        let flags = raw::REDISMODULE_HASH_EXISTS as c_int;
        // SAFETY: the handle is open; the list of fields and their outputs ends with null.
        self.kind() == KeyType::Hash
            && unsafe {
                api!(RedisModule_HashGet)(self.handle, flags, field.0.0, &mut exists, null_mut::<c_void>())
            } == OK
            && exists != 0
    }

    pub fn field(&self, field: &[u8]) -> Option<OwnedText> {
        let (field, mut value) = (OwnedText::new(field), null_mut::<raw::RedisModuleString>());
        if self.kind() == KeyType::Hash {
            // SAFETY: the handle is open; the list ends with null; the value is ours, or null if
            // there is none.
            unsafe { api!(RedisModule_HashGet)(self.handle, 0, field.0.0, &mut value, null_mut::<c_void>()) };
        }
        (!value.is_null()).then(|| OwnedText(Text(value)))
    }

    pub fn member_score(&self, member: &[u8]) -> Option<f64> {
        let (member, mut score) = (OwnedText::new(member), 0.0);
        // SAFETY: the handle is open and holds a sorted set.
        let found = self.kind() == KeyType::SortedSet
            && unsafe { api!(RedisModule_ZsetScore)(self.handle, member.0.0, &mut score) } == OK;
        found.then_some(score)
    }

    /// Visits a sorted set's members from its highest or its lowest score.
    pub fn each_member(
        &self,
        descending: bool,
        mut visit: impl FnMut(&[u8], f64) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if self.kind() != KeyType::SortedSet {
            return Ok(());
        }
        let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
        // SAFETY: the handle is open and holds a sorted set, which nothing changes meanwhile. The
        // member is a new string of ours, and closing the key ends the range.
        unsafe {
            let (start, step) = if descending {
                (api!(RedisModule_ZsetLastInScoreRange), api!(RedisModule_ZsetRangePrev))
            } else {
                (api!(RedisModule_ZsetFirstInScoreRange), api!(RedisModule_ZsetRangeNext))
            };
            start(self.handle, low, high, 0, 0);
            while api!(RedisModule_ZsetRangeEndReached)(self.handle) == 0 {
                let mut score = 0.0;
                let member =
                    OwnedText(Text(api!(RedisModule_ZsetRangeCurrentElement)(self.handle, &mut score)));
                if visit(member.bytes(), score)?.is_break() {
                    break;
                }
                step(self.handle);
            }
        }
        Ok(())
    }
}

impl Drop for Key<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the handle is closed once; null is accepted.
        unsafe { api!(RedisModule_CloseKey)(self.handle) }
    }
}

impl<'a> Deref for WritableKey<'a> {
    type Target = Key<'a>;

    fn deref(&self) -> &Key<'a> {
        &self.0
    }
}

impl WritableKey<'_> {
    pub fn value_mut<T: Native>(&mut self) -> Option<&mut T> {
        // SAFETY: as for `value`, and a writable key is the only handle on its key.
        unsafe { self.native::<T>().as_mut() }
    }

    /// Replaces the key with a new value that does not expire.
    pub fn set_value<T: Native>(&mut self, value: T) {
        value.found_under(self.name.bytes());
        let value = Box::into_raw(Box::new(value));
        // SAFETY: the handle is open for writing; the type's `free` takes the box back.
        unsafe { api!(RedisModule_ModuleTypeSetValue)(self.handle, T::data_type().handle(), value.cast()) };
    }

    /// Replaces the key with a string that does not expire.
    pub fn set_string(&mut self, value: &Text) {
        // SAFETY: the handle is open for writing; the server takes its own reference to the value.
        unsafe { api!(RedisModule_StringSet)(self.handle, value.0) };
    }

    pub fn set_expiry(&mut self, unix_millis: Option<i64>) {
        let at = unix_millis.unwrap_or(raw::REDISMODULE_NO_EXPIRE.into());
        // SAFETY: the handle is open for writing.
        unsafe { api!(RedisModule_SetAbsExpire)(self.handle, at) };
    }

    /// Removes the key, freeing a large value in the background.
    pub fn unlink(&mut self) {
        // SAFETY: the handle is open for writing, and `&mut self` shows that nothing borrows the value.
        unsafe { api!(RedisModule_UnlinkKey)(self.handle) };
    }
}
