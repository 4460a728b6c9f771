//! Writing a string key.

use super::key::{KeyType, LONGEST_EMBEDDED};
use super::keyspace::WritableKey;
use crate::api::Text;
use redis_module::raw;
use std::ffi::c_int;

/// Past a megabyte the server no longer doubles a string that grows, which `overwrite` relies on.
const LONGEST_OVERWRITTEN: usize = 512 << 10;

/// What jemalloc gives a string: it has four sizes to each doubling.
pub fn string_allocation(len: usize) -> usize {
    const HEADER_AT_MOST: usize = 10;
    let size = len + HEADER_AT_MOST;
    size.next_multiple_of((size.next_power_of_two() / 8).max(16))
}

impl WritableKey<'_> {
    /// Replaces the key, whatever it holds, with a string that expires at these Unix milliseconds, or never.
    pub(super) fn set_string(&mut self, value: &Text, expiry: Option<i64>) {
        match self.kind() {
            KeyType::String if can_overwrite(self.len(), value.bytes().len()) => {
                self.overwrite(value.bytes());
                return self.set_expiry(expiry);
            }
            KeyType::String | KeyType::Missing => {}
            _ => self.unlink(),
        }
        // SAFETY: the handle is open for writing; the server takes its own reference to the value.
        unsafe { api!(RedisModule_StringSet)(self.handle, value.0) };
        if expiry.is_some() {
            self.set_expiry(expiry);
        }
    }

    /// `StringSet` would take the key out of the server's two tables and put it back, at twice the cost.
    fn overwrite(&mut self, value: &[u8]) {
        // SAFETY: the handle is the only one, is open for writing and holds a string. The server unshares
        // the string first, and the slice has the length that the server gives.
        let stored = unsafe {
            if value.len() > self.len() {
                // If the allocation is too small after all, the server doubles it. The cut that follows
                // then finds more than half of it unused, and gives that back.
                api!(RedisModule_StringTruncate)(self.handle, value.len() + 1);
            }
            api!(RedisModule_StringTruncate)(self.handle, value.len());
            let mut len = 0;
            let data = api!(RedisModule_StringDMA)(self.handle, &mut len, raw::REDISMODULE_WRITE as c_int);
            std::slice::from_raw_parts_mut(data.cast::<u8>(), len)
        };
        stored.copy_from_slice(value);
    }
}

/// True if the key would take about the same memory either way.
fn can_overwrite(old_len: usize, new_len: usize) -> bool {
    old_len.min(new_len) > LONGEST_EMBEDDED
        && new_len <= LONGEST_OVERWRITTEN
        && string_allocation(old_len) == string_allocation(new_len)
        // Early versions of Redis 8 would not move the key to its new count in `INFO keysizes`.
        && old_len.ilog2() == new_len.ilog2()
}
