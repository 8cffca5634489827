//! Gauss-Legendre quadrature.

use std::f64::consts::PI;

/// The points and weights that integrate polynomials below degree 2n exactly, from -1 to 1.
pub(crate) fn gauss_legendre(n: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..n).map(move |k| {
        // Newton's method on P_n, from a guess good enough that five steps reach rounding.
        let (mut z, mut slope) = ((PI * (k as f64 + 0.75) / (n as f64 + 0.5)).cos(), 0.0);
        for _ in 0..5 {
            let (value, below) = (1..=n)
                .map(|l| l as f64)
                .fold((1.0, 0.0), |(value, below), l| (((2.0 * l - 1.0) * z * value - (l - 1.0) * below) / l, value));
            slope = n as f64 * (below - z * value) / (1.0 - z * z);
            z -= value / slope;
        }
        (z, 2.0 / ((1.0 - z * z) * slope * slope))
    })
}
