//! Asks for memory ahead of time.

/// Starts loading `_address` into the cache. It is only a hint, so the address need not be valid.
#[allow(unsafe_code)]
#[inline]
pub fn prefetch<T>(_address: *const T) {
    // SAFETY: every such processor has the instruction, which never faults and changes nothing in sight.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
    // SAFETY: likewise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}
