//! Hints that have the processor start loading memory into its cache, without waiting for it.
//!
//! Code that is about to read several scattered places prefetches them all first, so that the waits for memory overlap.
//! A prefetch never changes a result.

const CACHE_LINE: usize = 64;

/// Starts loading a slice into the cache, with one hint for each 64 bytes.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    let start = values.as_ptr().cast::<u8>();
    for offset in (0..size_of_val(values)).step_by(CACHE_LINE) {
        prefetch_address(start.wrapping_add(offset));
    }
}

/// Starts loading one small value into the cache. It asks for the first byte and the last, because even a small value
/// can lie across two cache lines.
#[inline(always)]
pub fn prefetch_one<T>(value: &T) {
    let first = (&raw const *value).cast::<u8>();
    prefetch_address(first);
    prefetch_address(first.wrapping_add(size_of::<T>().saturating_sub(1)));
}

/// Starts loading the cache line that holds `address`. The address need not be valid.
#[inline(always)]
pub fn prefetch_address(address: *const u8) {
    const INTO_NEAREST_CACHE: i32 = 0;
    branches::prefetch_read_data::<u8, INTO_NEAREST_CACHE>(address);
}
