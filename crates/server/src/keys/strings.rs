//! Writes a string key. Where it can, it copies the new bytes over the old ones, which is quicker than replacing the
//! value.

use super::key::{KeyType, LONGEST_EMBEDDED};
use super::keyspace::WritableKey;
use crate::api::Text;
use reco_base::prefetch::prefetch_address;
use redis_module::raw;
use std::ffi::c_int;
use std::ops::RangeInclusive;

/// The lengths of the strings that are written over each other. A shorter one may be embedded. As for longer ones,
/// `overwrite` relies on the server doubling the allocation of a string that grows, which it does only up to a megabyte.
const OVERWRITTEN_LENGTHS: RangeInclusive<usize> = LONGEST_EMBEDDED + 1..=512 << 10;
/// The most bytes of an old string that are fetched ahead. The processor fetches the rest of a long one by itself.
const MOST_BYTES_FETCHED: usize = 1024;

/// Estimates the bytes that the server allocates for a string of `len` bytes. It adds the string's header, and rounds
/// up as jemalloc does, which has four sizes between one power of two and the next.
pub fn string_allocation(len: usize) -> usize {
    const HEADER_AT_MOST: usize = 10;
    let size = len + HEADER_AT_MOST;
    size.next_multiple_of((size.next_power_of_two() / 8).max(16))
}

impl WritableKey<'_> {
    /// Makes the key hold this string, whatever it held before. `expiry` is in Unix milliseconds, and `None` is never.
    pub(super) fn set_string(&mut self, value: &Text, expiry: Option<i64>) {
        let bytes = value.bytes();
        match self.kind() {
            KeyType::String if OVERWRITTEN_LENGTHS.contains(&bytes.len()) => {
                // SAFETY: the key holds a string and is the only open one. The bytes are not used after this block.
                let old_len = unsafe {
                    let old = self.string_in_place();
                    // The old bytes are fetched into the processor's cache while the server sets the expiry.
                    (0..bytes.len().min(MOST_BYTES_FETCHED))
                        .step_by(64)
                        .for_each(|offset| prefetch_address(old.as_ptr().wrapping_add(offset)));
                    old.len()
                };
                if can_overwrite(old_len, bytes.len()) {
                    self.set_expiry(expiry);
                    return self.overwrite(old_len, bytes);
                }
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

    /// Resizes the key's string, and copies `value` over it. The usual way, `StringSet`, takes the key out of the
    /// server's tables of keys and of expiries and puts it back, which costs twice as much.
    fn overwrite(&mut self, old_len: usize, value: &[u8]) {
        // SAFETY: the key is the only open one, is open for writing and holds a string. If the string is shared, the
        // server first makes a copy for this key alone. The slice has the length that the server returns.
        let stored = unsafe {
            // The server keeps an allocation that is at least half used. So a string that needs a smaller one is first
            // cut to one byte, and then grown.
            let needs_less = string_allocation(value.len()) < string_allocation(old_len);
            if needs_less {
                api!(RedisModule_StringTruncate)(self.handle, 1);
            }
            if needs_less || value.len() > old_len {
                // Grow by one byte too many, so that the next call shortens the string. If the allocation was too
                // small, the server doubles it here. Shortening then finds more than half of it unused, and gives that
                // back.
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

/// Returns true if a string of `old_len` bytes may be overwritten with one of `new_len` bytes.
fn can_overwrite(old_len: usize, new_len: usize) -> bool {
    OVERWRITTEN_LENGTHS.contains(&old_len)
        // `INFO keysizes` counts strings by powers of two, and early releases of Redis 8 would not move an overwritten
        // key from one count to another.
        && old_len.ilog2() == new_len.ilog2()
}
