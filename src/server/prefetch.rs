//! A hint to the processor. It has nothing to do with Redis, and is here because it needs `unsafe`.

/// Starts fetching the values into the cache without waiting, so that several misses overlap.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    (0..size_of_val(values))
        .step_by(64)
        .for_each(|offset| hint(values.as_ptr().cast::<u8>().wrapping_add(offset)));
}

/// The same for one small value, which can lie across two cache lines.
#[inline(always)]
pub fn prefetch_one<T>(value: &T) {
    let first = (&raw const *value).cast::<u8>();
    hint(first);
    hint(first.wrapping_add(size_of::<T>().saturating_sub(1)));
}

#[inline(always)]
pub(super) fn hint(address: *const u8) {
    // SAFETY: a prefetch has no effect that a program can see, and every x86-64 has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast())
    };
    // SAFETY: a prefetch has no effect that a program can see.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
    };
}
