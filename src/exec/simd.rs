//! Vectors of the width that was chosen at run time.

use std::sync::LazyLock;

use fearless_simd::Level;
use fearless_simd::prelude::*;

/// The widest vector, in f32. Runs are padded to a multiple of it.
pub(crate) const LANES: usize = 16;

/// The best instructions that the processor has, or the narrower ones that `SHPROJ_SIMD` names.
pub(crate) fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let name = std::env::var("SHPROJ_SIMD").unwrap_or_default();
        narrowed(Level::new(), &name).unwrap_or_else(Level::new)
    });
    *LEVEL
}

#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn narrowed(best: Level, name: &str) -> Option<Level> {
    match name {
        #[cfg(target_arch = "x86_64")]
        "sse2" => best.as_sse2().map(Level::Sse2),
        #[cfg(target_arch = "x86_64")]
        "sse4_2" => best.as_sse4_2().map(Level::Sse4_2),
        #[cfg(target_arch = "x86_64")]
        "avx2" => best.as_avx2().map(Level::Avx2),
        _ => None,
    }
}

/// The numbers in a vector of f32.
pub(crate) fn lanes() -> usize {
    fn of<S: Simd>(_: S) -> usize {
        S::f32s::LEN
    }
    fearless_simd::dispatch!(level(), simd => of(simd))
}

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
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                    address.cast(),
                );
            }
        );
        hint(sse2, address);
    }
}

#[cfg(test)]
mod tests {
    /// Otherwise the runs at each width could all be at the widest.
    #[test]
    fn the_kernels_take_the_width_that_is_named() {
        let allowed: &[usize] = match std::env::var("SHPROJ_SIMD").as_deref() {
            Ok("sse2" | "sse4_2") => &[4],
            Ok("avx2") => &[8],
            Ok(other) => panic!("no level is named {other}"),
            Err(_) => &[4, 8, super::LANES],
        };
        assert!(allowed.contains(&super::lanes()), "{} lanes", super::lanes());
    }
}
