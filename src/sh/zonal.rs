//! Kernels that depend only on the angle, and convolution with them.
//!
//! By the Funk-Hecke theorem, convolving with K multiplies band l by 2π ∫ K P(l) d cos θ.

use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

use super::Sh;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::check_degree;
use crate::sphere::quadrature::{gauss_legendre, legendre_polynomials};

/// The angle is first cut into so many parts, each with so many points.
const PARTS: usize = 64;
const POINTS: usize = 12;
/// The first part is halved so many times towards 0, where a narrow kernel has its peak.
const TOWARDS_PEAK: i32 = 20;
/// The most times that parts with an edge in them are cut in two.
const MOST_CUTS: usize = 2000;

/// A kernel that is round about its axis, as the factor by which it multiplies each band.
///
/// ```
/// use shproj::{Quantity, Sh, Zonal};
///
/// let lamp = Sh::directional([1.0, 2.0, 3.0], [1.0; 3], 8)?;
/// let lambert = Zonal::from_fn(8, |cosine| cosine.max(0.0))?;
/// assert!(lamp.convolved(&lambert)?.error_against(&lamp.to(Quantity::Irradiance)?) < 1e-12);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Zonal(Vec<f64>);

impl Zonal {
    /// From a finite factor for each band, from 0 up.
    pub fn new(factors: &[f64]) -> Result<Self> {
        check_degree(factors.len().saturating_sub(1))?;
        if factors.is_empty() || !factors.iter().all(|factor| factor.is_finite()) {
            return Err(
                Invalid::Range { what: "a kernel", range: "finite, and have band 0" }.into()
            );
        }
        Ok(Self(factors.into()))
    }

    /// From its value at each cosine of the angle to its axis. It may have steps, and a narrow peak
    /// on the axis.
    pub fn from_fn(degree: usize, kernel: impl Fn(f64) -> f64) -> Result<Self> {
        check_degree(degree)?;
        let rule: Vec<_> = gauss_legendre(POINTS).collect();
        let terms = |[from, to]: [f64; 2]| {
            let (kernel, half) = (&kernel, (to - from) / 2.0);
            rule.iter().map(move |&(node, weight)| {
                let (sine, cosine) = (from + half * (node + 1.0)).sin_cos();
                (cosine, TAU * kernel(cosine) * sine * weight * half)
            })
        };
        let integral = |part| terms(part).map(|(_, term)| term).sum::<f64>();
        let step = PI / PARTS as f64;
        let graded = (1..=TOWARDS_PEAK).rev().map(|halvings| step * 0.5_f64.powi(halvings));
        let edges: Vec<_> =
            [0.0].into_iter().chain(graded).chain((1..=PARTS).map(|i| step * i as f64)).collect();
        let mut parts: VecDeque<_> = edges.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        let tolerance = 1e-13 * parts.iter().map(|&part| integral(part).abs()).sum::<f64>();

        let (mut factors, mut cuts) = (vec![0.0; degree + 1], 0);
        while let Some(part @ [from, to]) = parts.pop_front() {
            // Uneven pieces have no points in common with the whole, even beside its ends.
            let cut = from + 0.43 * (to - from);
            let pieces = [[from, cut], [cut, to]];
            let miss = integral(pieces[0]) + integral(pieces[1]) - integral(part);
            if cuts < MOST_CUTS && miss.abs() > tolerance {
                parts.extend(pieces);
                cuts += 1;
                continue;
            }
            for (cosine, term) in terms(part) {
                for (factor, legendre) in factors.iter_mut().zip(legendre_polynomials(cosine)) {
                    *factor += term * legendre;
                }
            }
        }
        Self::new(&factors)
    }

    /// The same with an integral of 1, so that it keeps the light. Fails if its integral is 0.
    pub fn normalised(&self) -> Result<Self> {
        if self.0.iter().any(|factor| self.0[0].abs() <= 1e-12 * factor.abs()) {
            let what = "the integral of a kernel that is normalised";
            return Err(Invalid::Range { what, range: "other than 0" }.into());
        }
        Self::new(&Vec::from_iter(self.0.iter().map(|factor| factor / self.0[0])))
    }

    /// One for each band. The first is its integral over the sphere.
    pub fn factors(&self) -> &[f64] {
        &self.0
    }
}

/// Those of 1 within an angle: 2π sin²θ P'(l) / l(l+1), which keeps its digits in a narrow cap.
pub(super) fn cap_factors(angle: f64) -> impl Iterator<Item = f64> {
    let (sine, cosine) = angle.sin_cos();
    let (mut slope, mut below) = (0.0, 0.0);
    let above_0 =
        (1_u32..).map(f64::from).zip(legendre_polynomials(cosine)).map(move |(l, previous)| {
            (slope, below) = (below + (2.0 * l - 1.0) * previous, slope);
            TAU * sine * sine * slope / (l * (l + 1.0))
        });
    [2.0 * TAU * (angle / 2.0).sin().powi(2)].into_iter().chain(above_0)
}

impl Sh {
    /// Towards each n, the integral of this function times the kernel about n. The kernel needs as
    /// many bands as the function. The quantity stays: for the cosine lobe, use [`Sh::to`].
    pub fn convolved(&self, kernel: &Zonal) -> Result<Sh> {
        let (given, kernel) = (self.degree(), kernel.factors());
        if given >= kernel.len() {
            return Err(Invalid::KernelDegree { kernel: kernel.len() - 1, given }.into());
        }
        Self::checked(self.scale_bands(|l| kernel[l]), self.quantity)
    }
}
