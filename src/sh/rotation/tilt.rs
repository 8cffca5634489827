//! The turn about y, by any angle: Wigner's d matrix for each band.
//!
//! It comes from Risbo's recursion, which costs O(L³) and holds 1e-13 at degree 128: Risbo,
//! "Fourier Transform Summation of Legendre Series and D-Functions", Journal of Geodesy 70, 1996.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec3;

/// One band's turn about y. Entry (m, n) multiplies the cosine part and the sine part of order n.
#[derive(Clone, Debug, Default)]
pub(super) struct AboutY(Vec<[f64; 2]>);

impl AboutY {
    #[inline]
    pub fn apply(&self, band: &[DVec3], turned: &mut [DVec3]) {
        let l = band.len() / 2;
        for (m, row) in self.0.chunks_exact(l + 1).enumerate() {
            let (mut cosine, mut sine) = (DVec3::ZERO, DVec3::ZERO);
            for (n, entry) in row.iter().enumerate() {
                cosine += band[l + n] * entry[0];
                sine += band[l - n] * entry[1];
            }
            // At m = 0 the two parts share a place, and the cosine part is written last.
            (turned[l - m], turned[l + m]) = (sine, cosine);
        }
    }
}

/// Calls `visit` with each band's turn by `angle` about y.
///
/// Risbo's step j makes a matrix e with indices 0..=j, and d(m,n) = e(l-m, l-n) at j = 2l:
///
/// ```text
/// j e'(i,k) = √(j-i) (q √(j-k) e(i,k)   - p √k e(i,k-1))
///           + √i     (p √(j-k) e(i-1,k) + q √k e(i-1,k-1))      p, q = sin, cos of half the angle
/// ```
///
/// Only m ≥ 0 is needed, so only the rows i ≤ j/2 are made.
pub(super) fn for_each_band(angle: f64, degree: usize, mut visit: impl FnMut(usize, &AboutY)) {
    let (p, q) = (angle / 2.0).sin_cos();
    let roots: Vec<_> = (0..=2 * degree).map(|n| (n as f64).sqrt()).collect();
    let falling: Vec<_> = roots.iter().rev().copied().collect();
    // e(i,k) stands at row i+1 and column k+1, inside a border of zeros.
    let pitch = 2 * degree + 3;
    let (mut old, mut new) = (vec![0.0; (degree + 2) * pitch], vec![0.0; (degree + 2) * pitch]);
    old[pitch + 1] = 1.0;
    let mut about_y = AboutY(vec![[1.0, 0.0]]);
    visit(0, &about_y);
    for j in 1..=2 * degree {
        let l = j / 2;
        if j % 2 == 0 {
            // The old matrix's row l, from e(j-1-i, j-1-k) = (-1)^(i-k) e(i,k).
            for k in 0..j {
                old[(l + 1) * pitch + 1 + k] = alternate(l + k) * old[l * pitch + j - k];
            }
        }
        for i in 0..=l {
            let (from_same, from_above) = (roots[j - i] / j as f64, roots[i] / j as f64);
            let (above, same) = (&old[i * pitch..][..j + 2], &old[(i + 1) * pitch..][..j + 2]);
            let (rising, falling) = (&roots[..j + 1], &falling[2 * degree - j..][..j + 1]);
            for (k, entry) in new[(i + 1) * pitch + 1..][..j + 1].iter_mut().enumerate() {
                *entry = falling[k] * (from_same * q * same[k + 1] + from_above * p * above[k + 1])
                    + rising[k] * (from_above * q * above[k] - from_same * p * same[k]);
            }
        }
        std::mem::swap(&mut old, &mut new);
        if j % 2 == 0 {
            let scale = |order| if order == 0 { FRAC_1_SQRT_2 } else { 1.0 };
            about_y.0.clear();
            for m in 0..=l {
                let row = &old[(l - m + 1) * pitch + 1..];
                about_y.0.extend((0..=l).map(|n| {
                    let (direct, opposite) = (row[l - n], alternate(n) * row[l + n]);
                    [
                        scale(m) * scale(n) * (direct + opposite),
                        if m == 0 { 0.0 } else { direct - opposite },
                    ]
                }));
            }
            visit(l, &about_y);
        }
    }
}

/// (-1)ⁿ
fn alternate(n: usize) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}
