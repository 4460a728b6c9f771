//! A hint to the processor. It has nothing to do with Redis, and is here because it needs `unsafe`.

/// Starts fetching the values into the cache without waiting, so that several misses overlap.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of_val(values)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch has no effect that a program can see, and every x86-64 has it.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().cast::<i8>().wrapping_add(offset)) };
    }
    #[cfg(target_arch = "aarch64")]
    for offset in (0..size_of_val(values)).step_by(64) {
        let address = values.as_ptr().cast::<u8>().wrapping_add(offset);
        // SAFETY: a prefetch has no effect that a program can see.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
        };
    }
}
