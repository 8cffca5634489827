//! The bump by which a point is spread over the nearest nodes of an evenly spaced line.
//!
//! It is the "exponential of semicircle" of Barnett, Magland and af Klinteberg, "A Parallel
//! Nonuniform Fast Fourier Transform Library Based on an 'Exponential of Semicircle' Kernel", SIAM
//! Journal on Scientific Computing 41(5), 2019. Distances are in nodes.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::sphere::quadrature::gauss_legendre;

/// The nodes that a point reaches.
pub(super) const WIDTH: usize = 7;
/// How much closer the nodes are than the shortest wave needs.
pub(super) const OVERSAMPLING: f64 = 2.2;
/// The terms of the polynomial that stands for the bump between two nodes.
const TERMS: usize = 9;

const HALF_WIDTH: f64 = WIDTH as f64 / 2.0;
/// As in the paper, the spectrum ends just short of the first wave that aliases.
const SHARPNESS: f64 = 0.98 * PI * WIDTH as f64 * (1.0 - 0.5 / OVERSAMPLING);

fn bump(distance: f64) -> f64 {
    (SHARPNESS * ((1.0 - (distance / HALF_WIDTH).powi(2)).sqrt() - 1.0)).exp()
}

/// Where a node stands. A point at u reaches the `WIDTH` nodes from number floor(u).
pub(super) fn position_of(node: usize) -> f64 {
    node as f64 + 1.0 - HALF_WIDTH
}

/// The bump's Fourier transform, at a frequency in radians a node.
pub(super) fn spectrum(frequency: f64) -> f64 {
    static QUADRATURE: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
        let right_half = gauss_legendre(32).take(16).map(|(z, weight)| (z * HALF_WIDTH, weight));
        right_half.map(|(x, weight)| (x, 2.0 * HALF_WIDTH * weight * bump(x))).collect()
    });
    QUADRATURE.iter().map(|(x, weight)| weight * (frequency * x).cos()).sum()
}

/// For each node that a point at u reaches, its weight as a polynomial in u - floor(u) - 1/2. The
/// highest power comes first.
pub(super) static POLYNOMIALS: LazyLock<[[f32; TERMS]; WIDTH]> = LazyLock::new(|| {
    std::array::from_fn(|node| interpolate(|x| bump(x + 0.5 - position_of(node))))
});

/// The polynomial through `f` at the Chebyshev points from -1/2 to 1/2, by Lagrange's formula.
fn interpolate(f: impl Fn(f64) -> f64) -> [f32; TERMS] {
    let points: [f64; TERMS] =
        std::array::from_fn(|k| (PI * (k as f64 + 0.5) / TERMS as f64).cos() / 2.0);
    let mut sum = [0.0; TERMS];
    for own in points {
        let mut term = [0.0; TERMS];
        term[TERMS - 1] = f(own);
        for other in points.into_iter().filter(|&other| other != own) {
            // Multiplies by (x - other) / (own - other).
            for i in 0..TERMS {
                term[i] = (term.get(i + 1).unwrap_or(&0.0) - other * term[i]) / (own - other);
            }
        }
        for (sum, term) in sum.iter_mut().zip(term) {
            *sum += term;
        }
    }
    sum.map(|factor| factor as f32)
}
