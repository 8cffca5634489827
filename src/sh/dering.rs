//! Lifting the irradiance to zero where it is negative, by scaling the bands above 0.
//!
//! With mean a and minimum b < 0, the factor a / (a - b) does that. It is continuous in the light,
//! so that a day cycle does not pop. `shaders/dering.wgsl` has the same steps, but cannot fail.

use glam::DVec3;

use super::Sh;
use super::quantity::Quantity;
use crate::error::Result;
use crate::error::invalid::Invalid;

/// A channel below the first share of the brightest has no say in the common factor, and one above
/// the second has its full say.
pub(crate) const SAY: [f64; 2] = [0.002, 0.02];
/// How much less the factor is, for rounding in f32 and for a minimum that had to be searched for.
const EXACT_MARGIN: f64 = 1e-6;
const SEARCH_MARGIN: f64 = 1e-4;

impl Sh {
    /// Scales every band above 0 by the largest factor up to 1 that leaves the irradiance nowhere
    /// negative, and returns each channel's factor. Where none is needed, nothing changes.
    ///
    /// The channels share one factor, which keeps the hue. One that is below 2% of the brightest
    /// gets its own where that is smaller, and holds back the others less, or from 0.2% not at all. Such a channel
    /// becomes black if its mean is negative, and that fails for any other.
    ///
    /// ```
    /// let sun = shproj::Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 2)?;
    /// let (smooth, factors) = sun.deringed()?;
    /// assert!(smooth.to(shproj::Quantity::Irradiance)?.minimum() >= 0.0);
    /// assert!((factors.unwrap().x - 0.863).abs() < 1e-3);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn deringed(&self) -> Result<(Sh, Option<DVec3>)> {
        let irradiance = self.to(Quantity::Irradiance)?;
        let (means, minima) = (irradiance.polynomial()[0], irradiance.minima());
        let brightest = means.max_element().max(f64::MIN_POSITIVE);
        if means.min_element() < -SAY[0] * brightest {
            return Err(Invalid::NegativeMean.into());
        }
        let margin = if irradiance.is_quadratic() { EXACT_MARGIN } else { SEARCH_MARGIN };
        let (lit, dip) = (means.max(DVec3::ZERO), (means - minima) * (1.0 + margin));
        let own = DVec3::select(dip.cmpgt(lit), lit / dip, DVec3::ONE);
        if own == DVec3::ONE && lit == means {
            return Ok((self.clone(), None));
        }
        let say = ((means / brightest - SAY[0]) / (SAY[1] - SAY[0])).clamp(DVec3::ZERO, DVec3::ONE);
        let common = (own + (1.0 - say) * (1.0 - own)).min_element();
        let factors = own.min(DVec3::splat(common));

        let mut coefficients = Vec::from_iter(self.coefficients.iter().map(|c| c * factors + 0.0));
        coefficients[0] = self.coefficients[0].max(DVec3::ZERO);
        Ok((Sh { coefficients, quantity: self.quantity }, Some(factors)))
    }
}
