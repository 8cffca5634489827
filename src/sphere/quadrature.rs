//! Legendre's polynomials, and Gauss-Legendre quadrature.

use std::f64::consts::PI;

/// The points and weights that integrate polynomials below degree 2n exactly, from -1 to 1.
pub(crate) fn gauss_legendre(n: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..n).map(move |k| {
        // Newton's method on P_n, from a guess good enough that five steps reach rounding.
        let mut z = (PI * (k as f64 + 0.75) / (n as f64 + 0.5)).cos();
        let mut slope = 0.0;
        for _ in 0..5 {
            let (value, below) = legendre(n, z);
            slope = n as f64 * (below - z * value) / (1.0 - z * z);
            z -= value / slope;
        }
        (z, 2.0 / ((1.0 - z * z) * slope * slope))
    })
}

/// P_n(z) and P_(n-1)(z)
fn legendre(n: usize, z: f64) -> (f64, f64) {
    legendre_polynomials(z).take(n + 1).fold((0.0, 0.0), |(below, _), value| (value, below))
}

/// P_0(z), P_1(z) and so on, by Bonnet's recurrence.
pub(crate) fn legendre_polynomials(z: f64) -> impl Iterator<Item = f64> {
    let (mut next, mut value) = (1.0, 0.0);
    (1_u32..).map(f64::from).map(move |l| {
        (next, value) = (((2.0 * l - 1.0) * z * next - (l - 1.0) * value) / l, next);
        value
    })
}
