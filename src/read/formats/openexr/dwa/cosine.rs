//! The inverse cosine transform of eight values, in each lane of a vector.
//!
//! Sample n is Σₖ Xₖ·½cos((2n + 1)kπ/16), with X₀ over √2. Mirroring n keeps the terms of even k
//! and negates those of odd k, so four samples' terms give all eight.

use fearless_simd::prelude::*;

/// ½cos(kπ/16) for each k.
#[derive(Clone, Copy)]
pub(super) struct Cosines([f32; 8]);

impl Cosines {
    pub fn new() -> Self {
        #[expect(clippy::approx_constant, reason = "OpenEXR's transform has no more digits")]
        const PI: f32 = 3.14159;
        Self(std::array::from_fn(|k| 0.5 * (k as f32 * PI / 16.0).cos()))
    }

    #[inline(always)]
    pub fn samples<S: Simd>(self, x: [S::f32s; 8]) -> [S::f32s; 8] {
        let [_, c1, c2, c3, c4, c5, c6, c7] = self.0;
        let (outer, inner) = ((x[0] + x[4]) * c4, (x[0] - x[4]) * c4);
        let (outer_swing, inner_swing) = (x[2] * c2 + x[6] * c6, x[2] * c6 - x[6] * c2);
        let even =
            [outer + outer_swing, inner + inner_swing, inner - inner_swing, outer - outer_swing];
        let odd = [
            x[1] * c1 + x[3] * c3 + x[5] * c5 + x[7] * c7,
            x[1] * c3 - x[3] * c7 - x[5] * c1 - x[7] * c5,
            x[1] * c5 - x[3] * c1 + x[5] * c7 + x[7] * c3,
            x[1] * c7 - x[3] * c5 + x[5] * c3 - x[7] * c1,
        ];
        let mut samples = x;
        for n in 0..4 {
            (samples[n], samples[7 - n]) = (even[n] + odd[n], even[n] - odd[n]);
        }
        samples
    }
}
