//! Coefficients that know what they represent.

mod arithmetic;
pub(crate) mod compact;
pub(crate) mod convention;
pub(crate) mod dering;
mod fit;
pub(crate) mod frame;
mod function;
mod gauss_grid;
mod lights;
mod minimum;
pub(crate) mod operators;
pub(crate) mod precision;
mod product;
pub(crate) mod quantity;
mod reconstruct;
pub(crate) mod rotation;
mod sampler;
pub(crate) mod samples;
pub(crate) mod window;
pub(crate) mod zonal;

use std::ops::Range;

use glam::{DMat3, DVec3};

use crate::error::invalid::Invalid;
use crate::error::{Error, Result};
use crate::sh::quantity::Quantity;
use crate::sphere::basis::{Basis, check_degree, count, direction_at, index, unit};

/// An RGB function on the sphere, as real spherical-harmonic coefficients. They are always finite.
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
            return Err(Invalid::CoefficientCount(coefficients.len()).into());
        }
        if !coefficients.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Invalid::NotFinite("a coefficient").into());
        }
        Ok(Self { coefficients: bytemuck::cast_slice(coefficients).to_vec(), quantity })
    }

    /// The radiance that a projection of finite values summed to.
    pub(crate) fn from_sums(mut coefficients: Vec<DVec3>) -> Result<Self> {
        for sum in &mut coefficients {
            // Adding zero turns -0 into 0.
            *sum += 0.0;
        }
        Self::checked(coefficients, Quantity::Radiance)
    }

    /// The result of arithmetic on finite values, which only an overflow can spoil.
    fn checked(coefficients: Vec<DVec3>, quantity: Quantity) -> Result<Self> {
        check_overflow(&coefficients)?;
        Ok(Self { coefficients, quantity })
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

    /// The coefficient (l, m), if l is within the degree and m from -l to l. `sh[(l, m)]` panics if
    /// not.
    pub fn get(&self, l: usize, m: isize) -> Option<DVec3> {
        self.position(l, m).ok().map(|i| self.coefficients[i])
    }

    /// Replaces the coefficient (l, m). Fails if there is none, or if `colour` is not finite.
    ///
    /// ```
    /// let mut sh = shproj::Sh::ambient([1.0; 3], 1)?;
    /// sh.set(1, -1, [0.1, 0.2, 0.3])?;
    /// assert_eq!((sh[(1, -1)].y, sh.get(2, 0)), (0.2, None));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn set(&mut self, l: usize, m: isize, colour: impl Into<DVec3>) -> Result<()> {
        let (i, colour) = (self.position(l, m)?, colour.into());
        if !colour.is_finite() {
            return Err(Invalid::NotFinite("a coefficient").into());
        }
        self.coefficients[i] = colour;
        Ok(())
    }

    fn position(&self, l: usize, m: isize) -> Result<usize> {
        let degree = self.degree();
        if l > degree || m.unsigned_abs() > l {
            return Err(Invalid::NoSuchCoefficient { l, m, degree }.into());
        }
        Ok(index(l, m))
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

    /// Each band's part of [`Sh::error_against`]: its own difference over the whole reference's
    /// norm.
    pub fn band_errors_against(&self, reference: &Sh) -> Vec<f64> {
        (0..=self.degree().max(reference.degree()))
            .map(|l| self.error_in(band(l), reference))
            .collect()
    }

    fn error_in(&self, indices: Range<usize>, reference: &Sh) -> f64 {
        let difference: f64 =
            indices.map(|i| self.or_zero(i).distance_squared(reference.or_zero(i))).sum();
        let energy: f64 = reference.coefficients.iter().map(|c| c.length_squared()).sum();
        if difference == 0.0 { 0.0 } else { (difference / energy).sqrt() }
    }

    /// Coefficient `i`, which is zero above the degree.
    fn or_zero(&self, i: usize) -> DVec3 {
        self.coefficients.get(i).copied().unwrap_or_default()
    }

    /// Each colour times a matrix, if there is one.
    pub(crate) fn with_colours(self, matrix: Option<DMat3>) -> Result<Self> {
        let Some(matrix) = matrix else { return Ok(self) };
        Self::checked(
            self.coefficients.iter().map(|&colour| matrix * colour).collect(),
            self.quantity,
        )
    }

    pub(crate) fn basis(&self) -> &'static Basis {
        Basis::shared(self.degree())
    }
}

/// The indices of band `l`.
pub(crate) fn band(l: usize) -> Range<usize> {
    l * l..count(l)
}

fn check_overflow(coefficients: &[DVec3]) -> Result<()> {
    // Adding one to an exponent carries into the sign only if it is that of NaN and infinity.
    // Unlike a comparison, this vectorises at every SIMD level.
    let carry = |value: &f64| value.abs().to_bits() + (1 << 52);
    let values: &[f64] = bytemuck::cast_slice(coefficients);
    let carries = values.iter().fold(0, |all, value| all | carry(value));
    if carries >> 63 == 0 { Ok(()) } else { Err(Error::Overflow) }
}
