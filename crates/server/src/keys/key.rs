//! What can be read from any open key.

use super::data_type::DataType;
use crate::api::{Context, OK, OwnedText, Text, guard};
use reco_base::error::Result;
use redis_module::raw::{self, RedisModuleKey, RedisModuleString};
use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;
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

/// An open key. Its handle is null if it is missing and was opened only for reading.
pub struct Key<'a> {
    pub(crate) handle: *mut RedisModuleKey,
    pub context: &'a Context,
    pub name: &'a Text,
}

/// No server embeds a longer string in the value's header.
pub(crate) const LONGEST_EMBEDDED: usize = 128;

impl<'a> Key<'a> {
    /// # Safety
    /// Opening must not free a value that another handle has, as it does when the key has expired since.
    #[inline]
    pub(crate) unsafe fn open(context: &'a Context, name: &'a Text, mode: u32) -> Self {
        // SAFETY: the context and the name outlive the key.
        let handle = unsafe { api!(RedisModule_OpenKey)(context.0, name.0, mode as c_int) };
        Self { handle, context, name }
    }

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
    #[allow(clippy::len_without_is_empty, reason = "`kind` tells whether there is a value")]
    pub fn len(&self) -> usize {
        // SAFETY: the server accepts a null handle here.
        unsafe { api!(RedisModule_ValueLength)(self.handle) }
    }

    /// When the key expires, in Unix milliseconds.
    pub fn expiry(&self) -> Option<i64> {
        if self.handle.is_null() {
            return None;
        }
        // SAFETY: the handle is open.
        let at = unsafe { api!(RedisModule_GetAbsExpire)(self.handle) };
        if at < 0 { None } else { Some(at) }
    }

    /// The bytes of a string key, where they are. An embedded string is first replaced by a copy that
    /// is not, and the original is freed.
    ///
    /// # Safety
    /// The key holds a string. No other handle has it in its embedded form, and the bytes are not used
    /// after a write to the key.
    #[inline]
    pub(crate) unsafe fn string_in_place(&self) -> &'a [u8] {
        let mut len = 0;
        // SAFETY: the caller's promise.
        unsafe {
            let data = api!(RedisModule_StringDMA)(self.handle, &mut len, raw::REDISMODULE_READ as c_int);
            std::slice::from_raw_parts(data.cast(), len)
        }
    }

    pub(crate) fn value_pointer<T: DataType>(&self) -> *mut T::Value {
        // SAFETY: both calls accept any handle, and answer null unless it holds a module's value.
        unsafe {
            let is_ours = api!(RedisModule_ModuleTypeGetType)(self.handle) == T::handle().get();
            if is_ours { api!(RedisModule_ModuleTypeGetValue)(self.handle).cast() } else { null_mut() }
        }
    }

    /// The key's value, if it is of this data type.
    #[inline]
    pub fn value<T: DataType>(&self) -> Option<&T::Value> {
        // SAFETY: a value of this data type is a boxed `T::Value`, and nothing can write to an open key.
        unsafe { self.value_pointer::<T>().as_ref() }
    }

    pub fn has_field(&self, field: &[u8]) -> bool {
        if self.kind() != KeyType::Hash {
            return false;
        }
        let field = OwnedText::new(field);
        let flags = raw::REDISMODULE_HASH_EXISTS as c_int;
        let mut exists: c_int = 0;
        // SAFETY: the handle is open; the list of fields and their outputs ends with null.
        let status = unsafe {
            api!(RedisModule_HashGet)(self.handle, flags, field.0.0, &mut exists, null_mut::<c_void>())
        };
        status == OK && exists != 0
    }

    pub fn field(&self, field: &[u8]) -> Option<OwnedText> {
        if self.kind() != KeyType::Hash {
            return None;
        }
        let field = OwnedText::new(field);
        let mut value = null_mut::<raw::RedisModuleString>();
        // SAFETY: the handle is open; the list ends with null; the value is ours, or null if there is none.
        unsafe { api!(RedisModule_HashGet)(self.handle, 0, field.0.0, &mut value, null_mut::<c_void>()) };
        if value.is_null() { None } else { Some(OwnedText(Text(value))) }
    }

    /// Visits a set's members, or a hash's fields, in no order.
    pub fn each_name(&self, mut visit: &mut dyn FnMut(&[u8])) {
        unsafe extern "C" fn on_name(
            _key: *mut RedisModuleKey,
            name: *mut RedisModuleString,
            _value: *mut RedisModuleString,
            visit: *mut c_void,
        ) {
            // SAFETY: the private data is `each_name`'s argument, which is not used meanwhile.
            guard(|| unsafe { (*visit.cast::<&mut dyn FnMut(&[u8])>())(Text(name).bytes()) });
        }
        if !matches!(self.kind(), KeyType::Set | KeyType::Hash) {
            return;
        }
        // SAFETY: the handle is open, and the cursor is freed once, after its last use.
        unsafe {
            let cursor = api!(RedisModule_ScanCursorCreate)();
            while api!(RedisModule_ScanKey)(self.handle, cursor, Some(on_name), (&raw mut visit).cast()) != 0
            {
            }
            api!(RedisModule_ScanCursorDestroy)(cursor);
        }
    }

    pub fn member_score(&self, member: &[u8]) -> Option<f64> {
        if self.kind() != KeyType::SortedSet {
            return None;
        }
        let member = OwnedText::new(member);
        let mut score = 0.0;
        // SAFETY: the handle is open and holds a sorted set.
        let status = unsafe { api!(RedisModule_ZsetScore)(self.handle, member.0.0, &mut score) };
        if status == OK { Some(score) } else { None }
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
