//! Radiance from functions and simple lights.

use std::f64::consts::TAU;

use glam::DVec3;

use super::Sh;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::{Basis, check_degree, count, index};
use crate::sphere::quadrature::gauss_legendre;

impl Sh {
    /// The same radiance from every direction.
    pub fn ambient(colour: impl Into<DVec3>, degree: usize) -> Result<Sh> {
        Self::from_samples([(DVec3::Z, colour)], 0)?.with_degree(degree)
    }

    /// A distant light. `towards` points at it, and `irradiance` is what falls on a surface facing
    /// it.
    ///
    /// ```
    /// use shproj::{Quantity, Sh};
    ///
    /// let sun = Sh::directional([0.0, 1.0, 0.0], [2.0; 3], 64)?.to(Quantity::Irradiance)?;
    /// assert!((sun.at([0.0, 1.0, 3_f64.sqrt()]).x - 1.0).abs() < 0.01); // 2 cos 60°
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn directional(
        towards: impl Into<DVec3>,
        irradiance: impl Into<DVec3>,
        degree: usize,
    ) -> Result<Sh> {
        Self::from_weighted_samples([(towards, irradiance, 1.0)], degree)
    }

    /// From a function of the unit direction, which is called about 2 (degree + 64)² times.
    ///
    /// Gauss-Legendre quadrature makes this exact for a function with nothing above band degree +
    /// 127.
    ///
    /// ```
    /// let sh = shproj::Sh::from_fn(2, |d| [d.y * d.y, 0.0, 1.0])?;
    /// assert!(sh.at([0.0, 1.0, 0.0]).abs_diff_eq([1.0, 0.0, 1.0].into(), 1e-12));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn from_fn<C: Into<DVec3>>(
        degree: usize,
        mut radiance: impl FnMut(DVec3) -> C,
    ) -> Result<Sh> {
        check_degree(degree)?;
        let (rings, mut sums) = (degree + 64, vec![DVec3::ZERO; count(degree)]);
        let turns: Vec<_> =
            (0..2 * rings).map(|k| (TAU * k as f64 / (2 * rings) as f64).sin_cos()).collect();
        for (z, weight) in gauss_legendre(rings) {
            let radius = (1.0 - z * z).sqrt();
            let ring: Vec<DVec3> = turns
                .iter()
                .map(|(y, x)| radiance(DVec3::new(radius * x, radius * y, z)).into())
                .collect();
            if !ring.iter().all(|value| value.is_finite()) {
                return Err(Invalid::NotFinite("a value of the function").into());
            }
            for m in 0..=degree {
                let (mut cosine, mut sine) = (DVec3::ZERO, DVec3::ZERO);
                for (k, &value) in ring.iter().enumerate() {
                    let (y, x) = turns[m * k % turns.len()];
                    (cosine, sine) = (cosine + value * x, sine + value * y);
                }
                let scale = weight * TAU / turns.len() as f64 * radius.powi(m as i32);
                Basis::shared(degree).for_each_in_order(m, z, |l, q| {
                    sums[index(l, m as isize)] += cosine * (q * scale);
                    sums[index(l, -(m as isize))] += sine * (q * scale);
                });
            }
        }
        Self::from_sums(sums)
    }
}
