//! Starts fetching memory into the processor's cache without waiting, so that several misses overlap.

const CACHE_LINE: usize = 64;

#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    let start = values.as_ptr().cast::<u8>();
    for offset in (0..size_of_val(values)).step_by(CACHE_LINE) {
        prefetch_address(start.wrapping_add(offset));
    }
}

/// For one small value, which can lie across two cache lines.
#[inline(always)]
pub fn prefetch_one<T>(value: &T) {
    let first = (&raw const *value).cast::<u8>();
    prefetch_address(first);
    prefetch_address(first.wrapping_add(size_of::<T>().saturating_sub(1)));
}

#[inline(always)]
pub fn prefetch_address(address: *const u8) {
    const INTO_NEAREST_CACHE: i32 = 0;
    branches::prefetch_read_data::<u8, INTO_NEAREST_CACHE>(address);
}
