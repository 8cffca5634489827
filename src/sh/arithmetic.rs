//! Sums and multiples.

use glam::DVec3;

use super::operators::Factor;
use super::{Sh, band};
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::{check_degree, count};

impl Sh {
    /// The sum, at the higher of the two degrees. Fails if the quantities differ.
    ///
    /// `+`, `-` and `*` do the same on values and references, but panic where these methods fail.
    ///
    /// ```
    /// use shproj::Sh;
    ///
    /// let sky = Sh::ambient([0.2; 3], 2)?;
    /// let sun = Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 2)?;
    /// assert_eq!(sky.plus(&sun.scaled(0.5)?)?, &sky + &sun * 0.5_f32);
    /// assert!(sun.scaled(f32::NAN).is_err());
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn plus(&self, other: &Sh) -> Result<Sh> {
        self.combine(other, |a, b| a + b)
    }

    /// The difference, at the higher of the two degrees. Fails if the quantities differ.
    pub fn minus(&self, other: &Sh) -> Result<Sh> {
        self.combine(other, |a, b| a - b)
    }

    /// Every channel times a number, or each times its own. Fails unless the result is finite.
    pub fn scaled(&self, factor: impl Factor) -> Result<Sh> {
        let tint = factor.tint();
        if !tint.is_finite() {
            return Err(Invalid::NotFinite("the factor").into());
        }
        Sh::checked(self.coefficients.iter().map(|c| c * tint).collect(), self.quantity)
    }

    /// `self` at 0 and `other` at 1, at the higher of the two degrees. Fails if the quantities
    /// differ.
    pub fn blend(&self, other: &Sh, amount: impl Into<f64>) -> Result<Sh> {
        let amount = amount.into();
        if !amount.is_finite() {
            return Err(Invalid::NotFinite("the amount").into());
        }
        self.combine(other, |a, b| a.lerp(b, amount))
    }

    /// Drops the bands above `degree`, or adds bands of zeros up to it.
    pub fn with_degree(&self, degree: usize) -> Result<Sh> {
        check_degree(degree)?;
        Ok(Sh {
            coefficients: (0..count(degree)).map(|i| self.or_zero(i)).collect(),
            quantity: self.quantity,
        })
    }

    /// The coefficients, with each band times its factor.
    pub(crate) fn scale_bands(&self, factor: impl Fn(usize) -> f64) -> Vec<DVec3> {
        let mut scaled = self.coefficients.clone();
        for l in 0..=self.degree() {
            let factor = factor(l);
            for coefficient in &mut scaled[band(l)] {
                // Adding zero turns -0 into 0.
                *coefficient = *coefficient * factor + 0.0;
            }
        }
        scaled
    }

    fn combine(&self, other: &Sh, combine: impl Fn(DVec3, DVec3) -> DVec3) -> Result<Sh> {
        if self.quantity != other.quantity {
            return Err(Invalid::Quantities(self.quantity.into(), other.quantity.into()).into());
        }
        let length = self.coefficients.len().max(other.coefficients.len());
        Sh::checked(
            (0..length).map(|i| combine(self.or_zero(i), other.or_zero(i))).collect(),
            self.quantity,
        )
    }
}
