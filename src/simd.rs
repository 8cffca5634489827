//! Vectors of the width that was chosen at run time.

use fearless_simd::prelude::*;

/// The widest vector, in f32. Runs are padded to a multiple of it.
pub(crate) const LANES: usize = 16;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, run: &[f32], at: usize) -> S::f32s {
    S::f32s::from_slice(simd, &run[at..at + S::f32s::LEN])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vector: S::f32s, run: &mut [f32], at: usize) {
    vector.store_slice(&mut run[at..at + S::f32s::LEN]);
}

/// Asks for the cache line at `address`, which need not be valid. Only x86 has this in stable Rust.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<S: Simd>(simd: S, address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: *const u8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
            }
        );
        hint(sse2, address);
    }
}
