//! An open key, and the ways to read each type of value from it.

use super::data_type::DataType;
use crate::api::{Context, OK, OwnedText, Text, guard};
use reco_base::error::Result;
use redis_module::raw::{self, RedisModuleKey, RedisModuleString};
use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;
use std::ptr::null_mut;

/// The type of value that a key holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeyType {
    /// The key does not exist.
    Missing,
    String,
    List,
    Hash,
    Set,
    SortedSet,
    /// A stream, or a data type of this or another module.
    Other,
}

/// A key that is open and can be read. The key need not exist. Dropping this closes it.
pub struct Key<'a> {
    /// The server's handle. It is null if the key is missing and was opened only for reading.
    pub(crate) handle: *mut RedisModuleKey,
    pub context: &'a Context,
    pub name: &'a Text,
}

/// The greatest length, in bytes, at which any supported server may store a string *embedded*: in one allocation with
/// the value's header.
pub const LONGEST_EMBEDDED: usize = 128;

impl<'a> Key<'a> {
    /// Opens the named key. `mode` is a set of the API's flags, such as `REDISMODULE_READ`.
    ///
    /// # Safety
    /// Opening a key that has expired frees its value. So the same key must not be open already, unless it cannot have
    /// expired since it was first opened.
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

    /// Returns the number of bytes in a string, or of members in a collection. It is 0 for a missing key.
    #[allow(clippy::len_without_is_empty, reason = "`kind` tells whether there is a value")]
    pub fn len(&self) -> usize {
        // SAFETY: the server accepts a null handle here.
        unsafe { api!(RedisModule_ValueLength)(self.handle) }
    }

    /// Returns when the key expires, in Unix milliseconds. It is `None` if the key is missing or never expires.
    pub fn expiry(&self) -> Option<i64> {
        if self.handle.is_null() {
            return None;
        }
        // SAFETY: the handle is open.
        let at = unsafe { api!(RedisModule_GetAbsExpire)(self.handle) };
        if at < 0 { None } else { Some(at) }
    }

    /// Returns the bytes of a string key without copying them out. If the string is embedded in its header, the server
    /// first replaces it with a copy that is not, and frees the original.
    ///
    /// # Safety
    /// The key must hold a string. No other open handle may point to the string in its embedded form, and the bytes
    /// must not be used after a write to the key.
    #[inline]
    pub(crate) unsafe fn string_in_place(&self) -> &'a [u8] {
        let mut len = 0;
        // SAFETY: the caller promises that the key holds a string, so the server returns a pointer to `len` bytes. The
        // caller also promises not to use them after a write.
        unsafe {
            let data = api!(RedisModule_StringDMA)(self.handle, &mut len, raw::REDISMODULE_READ as c_int);
            std::slice::from_raw_parts(data.cast(), len)
        }
    }

    /// Returns a pointer to the key's value if it is of the data type `T`, and otherwise null.
    pub(crate) fn value_pointer<T: DataType>(&self) -> *mut T::Value {
        // SAFETY: both calls accept any handle, and answer null unless it holds a module's value.
        unsafe {
            let is_ours = api!(RedisModule_ModuleTypeGetType)(self.handle) == T::handle().get();
            if is_ours { api!(RedisModule_ModuleTypeGetValue)(self.handle).cast() } else { null_mut() }
        }
    }

    /// Returns the key's value, or `None` if the key is missing or holds another type than `T`.
    #[inline]
    pub fn value<T: DataType>(&self) -> Option<&T::Value> {
        // SAFETY: the pointer is null or points to a boxed `T::Value`. Changing the value takes an exclusive borrow of
        // this key or of the keyspace, so it cannot happen while the result is in use.
        unsafe { self.value_pointer::<T>().as_ref() }
    }

    /// Returns true if the key holds a hash that has this field.
    pub fn has_field(&self, field: &[u8]) -> bool {
        if self.kind() != KeyType::Hash {
            return false;
        }
        let field = OwnedText::new(field);
        let flags = raw::REDISMODULE_HASH_EXISTS as c_int;
        let mut exists: c_int = 0;
        // SAFETY: the handle is open. The function takes pairs of a field and a place for its answer, and then null.
        let status = unsafe {
            api!(RedisModule_HashGet)(self.handle, flags, field.0.0, &mut exists, null_mut::<c_void>())
        };
        status == OK && exists != 0
    }

    /// Returns the value of a hash's field, or `None` if the key holds no hash or the hash lacks the field.
    pub fn field(&self, field: &[u8]) -> Option<OwnedText> {
        if self.kind() != KeyType::Hash {
            return None;
        }
        let field = OwnedText::new(field);
        let mut value = null_mut::<raw::RedisModuleString>();
        // SAFETY: the handle is open. The function takes pairs of a field and a place for its value, and then null. It
        // writes a string that the caller owns, or null if there is no such field.
        unsafe { api!(RedisModule_HashGet)(self.handle, 0, field.0.0, &mut value, null_mut::<c_void>()) };
        if value.is_null() { None } else { Some(OwnedText(Text(value))) }
    }

    /// Calls `visit` with each member of a set, or each field name of a hash, in no particular order. It does nothing
    /// for a key of another type.
    pub fn each_name(&self, mut visit: &mut dyn FnMut(&[u8])) {
        unsafe extern "C" fn on_name(
            _key: *mut RedisModuleKey,
            name: *mut RedisModuleString,
            _value: *mut RedisModuleString,
            visit: *mut c_void,
        ) {
            // SAFETY: `visit` points to the closure that `each_name` was given, which nothing else uses during the
            // scan.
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

    /// Returns a member's score, or `None` if the key holds no sorted set or the set lacks the member.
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

    /// Calls `visit` with each member of a sorted set and its score, until `visit` breaks or fails. It starts at
    /// `first_score`, and goes to lower scores if `descending`, or else to higher. It does nothing for a key of another
    /// type.
    pub fn each_member(
        &self,
        first_score: f64,
        descending: bool,
        mut visit: impl FnMut(&[u8], f64) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        if self.kind() != KeyType::SortedSet {
            return Ok(());
        }
        let (low, high) =
            if descending { (f64::NEG_INFINITY, first_score) } else { (first_score, f64::INFINITY) };
        // SAFETY: the handle is open and holds a sorted set, which nothing changes meanwhile. Each member is returned
        // as a new string that the caller owns. The server frees the range's state when the key is closed.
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
        // SAFETY: the handle is closed only here, and the server accepts a null handle.
        unsafe { api!(RedisModule_CloseKey)(self.handle) }
    }
}
