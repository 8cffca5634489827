//! Sums, multiples and products.

use std::ops::Mul;

use glam::DVec3;

use super::{Sh, band};
use crate::basis::{check_degree, count};
use crate::{Error, Result};

impl Sh {
    /// The sum, at the higher of the two degrees. Fails if the quantities differ.
    ///
    /// ```
    /// use shproj::Sh;
    ///
    /// let light = Sh::ambient([0.2; 3], 2)?.plus(&Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 2)?)?;
    /// let dimmer = light * 0.5;
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn plus(&self, other: &Sh) -> Result<Sh> {
        self.combine(other, |a, b| a + b)
    }

    /// `self` at 0 and `other` at 1, at the higher of the two degrees. Fails if the quantities differ.
    pub fn blend(&self, other: &Sh, amount: f64) -> Result<Sh> {
        self.combine(other, |a, b| a.lerp(b, amount))
    }

    /// Drops the bands above `degree`, or adds bands of zeros up to it.
    pub fn with_degree(&self, degree: usize) -> Result<Sh> {
        check_degree(degree)?;
        Ok(Sh { coefficients: (0..count(degree)).map(|i| self.get(i)).collect(), quantity: self.quantity })
    }

    /// The integral over the sphere of the two functions' product, in each channel.
    pub fn dot(&self, other: &Sh) -> DVec3 {
        self.coefficients.iter().zip(&other.coefficients).map(|(a, b)| a * b).sum()
    }

    pub(crate) fn scale_bands(&self, factor: impl Fn(usize) -> f64) -> Sh {
        let mut scaled = self.clone();
        for l in 0..=self.degree() {
            let factor = factor(l);
            // Adding zero turns -0 into 0.
            scaled.coefficients[band(l)].iter_mut().for_each(|c| *c = *c * factor + 0.0);
        }
        scaled
    }

    fn combine(&self, other: &Sh, combine: impl Fn(DVec3, DVec3) -> DVec3) -> Result<Sh> {
        if self.quantity != other.quantity {
            let (ours, theirs) = (self.quantity, other.quantity);
            return Err(Error::Argument(format!("{ours:?} and {theirs:?} do not mix; convert one with `Sh::to`")));
        }
        let length = self.coefficients.len().max(other.coefficients.len());
        Ok(Sh {
            coefficients: (0..length).map(|i| combine(self.get(i), other.get(i))).collect(),
            quantity: self.quantity,
        })
    }
}

/// Scales every channel.
impl Mul<f64> for Sh {
    type Output = Sh;

    fn mul(self, factor: f64) -> Sh {
        self * DVec3::splat(factor)
    }
}

/// Scales red, green and blue apart.
impl Mul<DVec3> for Sh {
    type Output = Sh;

    fn mul(mut self, tint: DVec3) -> Sh {
        self.coefficients.iter_mut().for_each(|c| *c *= tint);
        self
    }
}
