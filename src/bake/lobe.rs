//! The GGX lobe by which a level is blurred, with the view along the normal, and its parts.
//!
//! With α the roughness squared, and x = 2 - 2 cos θ the squared chord to the light:
//!
//! ```text
//! K(x) = max(1 - x/2, 0) / (α² + (1 - α²) x/4)²
//! ```
//!
//! K depends on the angle alone, so blurring multiplies each band by one factor. A sharp lobe has
//! too many bands, and is split at a rim. Within that, its far part is K's Taylor polynomial of order
//! 4 about the rim, which is smooth. The rest is zero beyond the rim, and is summed directly. That is split
//! again at smaller rims, into shells, so that each needs only about as many samples as the first.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::error::limits::MAX_DEGREE;
use crate::sphere::quadrature::{gauss_legendre, legendre_polynomials};

/// From this α, the bands up to the highest degree hold the whole lobe.
const SMOOTH_FROM: f64 = 0.06;
/// The chord of the first rim, 6.7°, within which they hold the polynomial.
const FIRST_RIM: f64 = 0.117;
/// Each rim over the next.
const RIM_RATIO: f64 = 2.5;
/// In α: the widest tile whose 8x8 samples stand for the lobe within 0.2% of its peak.
const TILE: f64 = 3.2;
/// No tile is wider than this, in radians.
const WIDEST_TILE: f64 = 0.07;

#[derive(Clone, Copy)]
pub(super) struct Lobe {
    alpha: f64,
    /// 1 / ∫K
    scale: f64,
}

/// What the polynomial about one rim leaves of the lobe. With u = 1 - x / x(rim), that is
/// u⁵ (a + b u) over the lobe's own denominator, and nothing beyond the rim.
#[derive(Clone, Copy)]
struct Remainder {
    chord: f64,
    a: f64,
    b: f64,
}

/// The difference of two remainders.
#[derive(Clone, Copy)]
pub(super) struct Shell {
    outer: Remainder,
    inner: Option<Remainder>,
    /// The widest tile, in radians, that its samples may come from.
    pub tile: f64,
}

impl Lobe {
    pub fn new(roughness: f64) -> Self {
        let unscaled = Self { alpha: roughness * roughness, scale: 1.0 };
        // The solid angle is π dx. Steps in the logarithm of x + α² follow a peak of any width.
        let start = unscaled.alpha.powi(2);
        let length = (1.0 + 2.0 / start).ln();
        let step = |(node, weight): (f64, f64)| {
            let shifted = start * (length * (node + 1.0) / 2.0).exp();
            unscaled.at(shifted - start) * shifted * weight * length / 2.0
        };
        Self { scale: (PI * gauss_legendre(48).map(step).sum::<f64>()).recip(), ..unscaled }
    }

    /// K / ∫K
    pub fn at(self, x: f64) -> f64 {
        let [constant, slope, scale] = self.constants();
        scale * (1.0 - x / 2.0).max(0.0) / (constant + slope * x).powi(2)
    }

    /// The two of the denominator, and 1 / ∫K.
    fn constants(self) -> [f64; 3] {
        let squared = self.alpha * self.alpha;
        [squared, (1.0 - squared) / 4.0, self.scale]
    }

    /// The widest texels, in radians, whose sum is within 3e-3 of the integral. Wider ones would
    /// show as dots.
    pub fn widest_texel(self) -> f64 {
        (1.2 * self.alpha).min(0.075)
    }

    fn remainder(self, chord: f64) -> Remainder {
        let (x, [constant, slope, scale]) = (chord * chord, self.constants());
        // The denominator is g² (1 - qu)². After n terms, the series of 1 / (1 - qu)² leaves
        // (qu)ⁿ (n + 1 - n qu) / (1 - qu)². The numerator is `level + rise u`.
        let q = slope * x / (constant + slope * x);
        let (level, rise) = (scale * (1.0 - x / 2.0), scale * x / 2.0);
        let a = q.powi(4) * (6.0 * q * level + 5.0 * rise);
        let b = -q.powi(5) * (5.0 * q * level + 4.0 * rise);
        Remainder { chord, a, b }
    }

    /// The lobe less the first shell's outer remainder, if it has one.
    fn far_part(self, x: f64) -> f64 {
        if self.alpha >= SMOOTH_FROM {
            return self.at(x);
        }
        let Remainder { chord, a, b } = self.remainder(FIRST_RIM);
        let ([constant, slope, _], u) = (self.constants(), (1.0 - x / (chord * chord)).max(0.0));
        self.at(x) - u.powi(5) * (a + b * u) / (constant + slope * x).powi(2)
    }

    /// What the bands leave out, from the outside in.
    pub fn shells(self) -> Vec<Shell> {
        if self.alpha >= SMOOTH_FROM {
            return Vec::new();
        }
        let tile = (TILE * self.alpha).min(WIDEST_TILE);
        let (mut shells, mut outer) = (Vec::new(), self.remainder(FIRST_RIM));
        while outer.chord > 4.0 * tile {
            let inner = self.remainder(outer.chord / RIM_RATIO);
            shells.push(Shell { outer, inner: Some(inner), tile: 0.8 * inner.chord });
            outer = inner;
        }
        shells.push(Shell { outer, inner: None, tile });
        shells
    }

    /// The far part's factor for each band: 2π ∫ K P(l) d cos θ, by the Funk-Hecke theorem.
    pub fn factors(self) -> Vec<f64> {
        let rim = 2.0 * (FIRST_RIM / 2.0).asin();
        let mut factors = vec![0.0; MAX_DEGREE + 1];
        for (from, to, nodes) in [(0.0, rim, 24), (rim, FRAC_PI_2, 128)] {
            for (node, weight) in gauss_legendre(nodes) {
                let (sine, cosine) = (from + (to - from) * (node + 1.0) / 2.0).sin_cos();
                let value = self.far_part(2.0 - 2.0 * cosine);
                let weight = TAU * value * sine * weight * (to - from) / 2.0;
                for (factor, legendre) in factors.iter_mut().zip(legendre_polynomials(cosine)) {
                    *factor += weight * legendre;
                }
            }
        }
        factors
    }

    /// What the far part has beyond its bands, at each cosine.
    pub fn missed_by_bands(self, cosines: impl Iterator<Item = f64>) -> Vec<f32> {
        let weight = |(l, factor): (usize, f64)| factor * (2 * l + 1) as f64 / (2.0 * TAU);
        let weights: Vec<_> = self.factors().into_iter().enumerate().map(weight).collect();
        let missed = |cosine| {
            let terms = weights
                .iter()
                .zip(legendre_polynomials(cosine))
                .map(|(weight, value)| weight * value);
            (self.far_part(2.0 - 2.0 * cosine) - terms.sum::<f64>()) as f32
        };
        Vec::from_iter(cosines).into_par_iter().map(missed).collect()
    }
}

impl Shell {
    /// The chord within which its points are needed. From there to the rim, u⁵ is below 3e-4.
    pub fn reach(&self) -> f32 {
        0.9 * self.outer.chord as f32
    }

    /// As the kernels take them: the denominator's two, and each remainder's -1 / x(rim), a and b.
    pub fn constants(&self, lobe: Lobe) -> [Vec3; 3] {
        let of = |Remainder { chord, a, b }| DVec3::new(-chord.powi(-2), a, b);
        let inner = self.inner.map_or(DVec3::ZERO, of);
        [lobe.constants().into(), of(self.outer), inner].map(|numbers| numbers.as_vec3())
    }
}
