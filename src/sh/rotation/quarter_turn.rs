//! The turn about y by 90°, which every panorama needs. Its matrix is used as it is made, and half
//! of it is zero, so it takes a tenth of the time of another angle.
//!
//! Wigner's d(m,n) for band l at 90° comes from its last column, downwards:
//!
//! ```text
//! d(m,l) = √C(2l, l+m) / 2ˡ
//! s(n) d(m,n-1) = -2m d(m,n) - s(n+1) d(m,n+1)      s(n) = √((l+n)(l-n+1))
//! ```
//!
//! See Trapani and Navaza, "Calculation of spherical harmonics and Wigner d functions by FFT", Acta
//! Crystallographica A62, 2006. Among real coefficients, 2 d(m,n) joins the cosine parts if l+m+n
//! is even, and the sine parts if it is odd.

use std::f64::consts::FRAC_1_SQRT_2;

use fearless_simd::{dispatch, f64x8, prelude::*};
use glam::DVec3;

use crate::exec::simd::level;

/// The orders m in one vector. They are all even or all odd.
const ORDERS: usize = 8;

/// The tables of one band.
#[derive(Default)]
pub(super) struct QuarterTurn {
    /// 2 d(m,l) for each m.
    last_column: Vec<f64>,
    /// For n = l, l-1, ... 0.
    stages: Vec<Stage>,
}

struct Stage {
    /// The cosine and sine parts of order n.
    parts: [DVec3; 2],
    /// The factors of m d(m,n) and of d(m,n+1) in d(m,n-1).
    step: [f64; 2],
}

impl QuarterTurn {
    pub fn apply(&mut self, band: &[DVec3], turned: &mut [DVec3]) {
        let l = band.len() / 2;
        self.prepare(l, band);
        let firsts = (0..=l).step_by(2 * ORDERS).flat_map(|even| [even, even + 1]);
        for first in firsts.filter(|&first| first <= l) {
            let sums = dispatch!(level(), simd => self.rows_from(simd, first));
            for (lane, m) in (first..=l).step_by(2).take(ORDERS).enumerate() {
                let [cosine, sine] = sums.map(|part| DVec3::from(part.map(|sums| sums[lane])));
                (turned[l - m], turned[l + m]) = (sine, cosine * scale(m));
            }
        }
    }

    fn prepare(&mut self, l: usize, band: &[DVec3]) {
        self.last_column.clear();
        self.last_column.resize(l + 2 * ORDERS, 0.0);
        let mut square = 4.0 * 0.25_f64.powi(l as i32);
        for m in (0..=l).rev() {
            self.last_column[m] = square.sqrt();
            square *= (l + m) as f64 / (l - m + 1) as f64;
        }
        self.stages.clear();
        let mut above = 0.0;
        for n in (0..=l).rev() {
            let s = (((l + n) * (l - n + 1)) as f64).sqrt();
            let parts = [band[l + n] * scale(n), if n == 0 { DVec3::ZERO } else { band[l - n] }];
            self.stages.push(Stage { parts, step: [-2.0 / s, -above / s] });
            above = s;
        }
    }

    /// The cosine and sine parts of each channel, for m = `first`, `first` + 2, ...
    #[inline(always)]
    fn rows_from<S: Simd>(&self, simd: S, first: usize) -> [[[f64; ORDERS]; 3]; 2] {
        let orders: [usize; ORDERS] = std::array::from_fn(|lane| first + 2 * lane);
        let m = f64x8::from_slice(simd, &orders.map(|m| m as f64));
        let zero = f64x8::splat(simd, 0.0);
        let mut d = f64x8::from_slice(simd, &orders.map(|m| self.last_column[m]));
        let mut d_above = zero;
        // The two parts take turns. At n = l, it is that of the cosines if m is even.
        let (mut part, mut sums, mut other_sums) = (first % 2, [zero; 3], [zero; 3]);
        for Stage { parts, step } in &self.stages {
            for (sum, value) in sums.iter_mut().zip(parts[part].to_array()) {
                *sum += d * value;
            }
            (d, d_above) = (d * (m * step[0]) + d_above * step[1], d);
            (part, sums, other_sums) = (1 - part, other_sums, sums);
        }
        let by_part = if part == 0 { [sums, other_sums] } else { [other_sums, sums] };
        by_part.map(|sums| sums.map(Into::into))
    }
}

/// Order 0 lacks the √2 of the other real basis functions.
fn scale(order: usize) -> f64 {
    if order == 0 { FRAC_1_SQRT_2 } else { 1.0 }
}
