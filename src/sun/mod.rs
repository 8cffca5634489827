//! Splitting an environment into a directional light and the rest of the sky.

mod search;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::DVec3;

use crate::parallel::lock;
use crate::sh::LUMINANCE;
use crate::{Environment, Projector, Report, Result, Sh};

/// A compact source, as a directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "io", derive(serde::Serialize, serde::Deserialize))]
pub struct Sun {
    /// The unit direction towards it.
    pub direction: [f64; 3],
    /// The red, green and blue that fall on a surface facing it.
    pub irradiance: [f64; 3],
    /// The radius, in radians, of an even disc as bright as it is.
    pub angular_radius: f64,
}

impl Sun {
    /// What it sheds on a surface with this unit normal.
    pub fn irradiance_at(&self, normal: impl Into<DVec3>) -> DVec3 {
        DVec3::from(self.irradiance) * normal.into().dot(self.direction.into()).max(0.0)
    }
}

impl Projector {
    /// Finds the dominant compact source, and projects the rest of the sky. It reads the texels twice.
    ///
    /// The rest plus [`Sh::directional`] of the sun is the whole environment's projection up to
    /// degree 2: those bands keep the small difference between the source and a point. With no such
    /// source, the result is the ordinary projection.
    ///
    /// ```
    /// # #[cfg(feature = "io")] {
    /// let sky = shproj::Environment::open("assets/sunrise.hdr")?;
    /// let (rest, sun) = shproj::Projector::new(shproj::Backend::Auto)?.split_sun(&sky, 2)?;
    /// assert!(sun.unwrap().direction[1] > 0.0 && rest.sh.degree() == 2);
    /// # }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn split_sun(&self, environment: &Environment, degree: usize) -> Result<(Report, Option<Sun>)> {
        crate::basis::check_degree(degree)?;
        let Some(cut_out) = search::find(environment)?.map(Arc::new) else {
            return Ok((self.project_and_report(environment, degree)?, None));
        };
        let mut rest = self.project_and_report(&environment.without(cut_out.clone()), degree)?;
        let removed = *lock(&cut_out.removed);
        let source = Sh::from_sums(removed.sums.to_vec())?;
        let sun = source.dominant_direction().map(|direction| {
            let irradiance = removed.sums[0] * (4.0 * PI).sqrt();
            // An even disc has (Σ L Ω)² / Σ L² Ω for its solid angle, and a faint halo hardly changes that.
            let solid_angle = irradiance.dot(LUMINANCE).powi(2) / removed.energy;
            let angular_radius = 2.0 * (solid_angle / (2.0 * TAU)).sqrt().asin();
            Sun { direction: direction.into(), irradiance: irradiance.into(), angular_radius }
        });
        let point = Sh::from_weighted_samples(sun.map(|sun| (sun.direction, sun.irradiance, -1.0)), 2)?;
        rest.sh = rest.sh.plus(&source.plus(&point)?)?.with_degree(degree)?;
        Ok((rest, sun))
    }
}
