//! Coefficients that know what they represent.

mod arithmetic;
mod build;
mod extremes;
mod frame;
mod quantity;
mod reconstruct;
mod rotation;
mod window;

use std::ops::Range;

use glam::DVec3;

use crate::basis::{check_degree, count, direction_at, unit};
use crate::{Basis, Error, Result};

pub(crate) use extremes::LUMINANCE;
pub use frame::{Axes, Turn};
pub use quantity::Quantity;
pub use rotation::Rotation;
pub use window::{Taper, Window};

/// An RGB function on the sphere, as real spherical-harmonic coefficients.
///
/// ```
/// // A constant radiance of 1 has the single coefficient √(4π).
/// let white = shproj::Sh::new(&[[3.544908; 3]], shproj::Quantity::Radiance)?;
/// assert!((white.at([0.0, 1.0, 0.0]).x - 1.0).abs() < 1e-6);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sh {
    coefficients: Vec<DVec3>,
    quantity: Quantity,
}

impl Sh {
    /// Takes (degree+1)² finite rows of red, green and blue, ordered by [`index`](crate::index).
    pub fn new(coefficients: &[[f64; 3]], quantity: Quantity) -> Result<Self> {
        let degree = coefficients.len().isqrt().saturating_sub(1);
        check_degree(degree)?;
        if count(degree) != coefficients.len() {
            return Err(Error::Argument(format!(
                "{} coefficients make no whole degree; there must be 1, 4, 9, 16, ...",
                coefficients.len()
            )));
        }
        if !coefficients.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Error::Argument("a coefficient is NaN or infinite".into()));
        }
        Ok(Self { coefficients: bytemuck::cast_slice(coefficients).to_vec(), quantity })
    }

    /// The radiance that a projection of finite values summed to.
    pub(crate) fn from_sums(mut coefficients: Vec<DVec3>) -> Result<Self> {
        if !coefficients.iter().all(|sum| sum.is_finite()) {
            return Err(Error::Overflow);
        }
        // Adding zero turns -0 into 0.
        coefficients.iter_mut().for_each(|sum| *sum += 0.0);
        Ok(Self { coefficients, quantity: Quantity::Radiance })
    }

    /// The highest band.
    pub fn degree(&self) -> usize {
        self.coefficients.len().isqrt() - 1
    }

    /// What the function describes.
    pub fn quantity(&self) -> Quantity {
        self.quantity
    }

    /// Rows of red, green and blue, ordered by [`index`](crate::index).
    pub fn coefficients(&self) -> &[[f64; 3]] {
        bytemuck::cast_slice(&self.coefficients)
    }

    /// The function's value towards `direction`, which may have any length but zero.
    pub fn at(&self, direction: impl Into<DVec3>) -> DVec3 {
        let mut value = DVec3::ZERO;
        self.basis().for_each(unit(direction.into()), |i, y| value += self.coefficients[i] * y);
        value
    }

    /// The function's value at angle `theta` from +z and azimuth `phi` = atan2(y, x), in radians.
    pub fn at_angles(&self, theta: f64, phi: f64) -> DVec3 {
        self.at(direction_at(theta, phi))
    }

    /// norm(self - reference) / norm(reference), over all coefficients and channels.
    ///
    /// A band that only one side has counts as zero on the other. Black against black gives 0.
    pub fn error_against(&self, reference: &Sh) -> f64 {
        self.error_in(0..self.coefficients.len().max(reference.coefficients.len()), reference)
    }

    /// Each band's part of [`Sh::error_against`]: its own difference over the whole reference's norm.
    pub fn band_errors_against(&self, reference: &Sh) -> Vec<f64> {
        (0..=self.degree().max(reference.degree())).map(|l| self.error_in(band(l), reference)).collect()
    }

    fn error_in(&self, indices: Range<usize>, reference: &Sh) -> f64 {
        let difference: f64 = indices.map(|i| self.get(i).distance_squared(reference.get(i))).sum();
        let energy: f64 = reference.coefficients.iter().map(|c| c.length_squared()).sum();
        if difference == 0.0 { 0.0 } else { (difference / energy).sqrt() }
    }

    /// Coefficient `i`, which is zero above the degree.
    fn get(&self, i: usize) -> DVec3 {
        self.coefficients.get(i).copied().unwrap_or_default()
    }

    pub(crate) fn basis(&self) -> &'static Basis {
        Basis::shared(self.degree())
    }
}

/// The indices of band `l`.
pub(crate) fn band(l: usize) -> Range<usize> {
    l * l..count(l)
}
