//! Splitting an environment into a directional light and the rest of the sky.

pub(crate) mod search;

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::environment::Environment;
use crate::environment::cut_out::Removed;
use crate::error::Result;
use crate::project::projector::{Projector, Report};
use crate::sh::Sh;
use crate::sphere::basis::check_degree;
use crate::sphere::colour::LUMINANCE;

/// A compact source, as a directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "export", derive(serde::Serialize, serde::Deserialize))]
pub struct Sun {
    /// The unit direction towards it.
    pub direction: [f64; 3],
    /// The red, green and blue that fall on a surface facing it.
    pub irradiance: [f64; 3],
    /// The radius, in radians, of an even disc as bright as it is.
    pub angular_radius: f64,
}

impl Sun {
    /// The light that stands for what was taken from an image.
    fn of(removed: &Removed, direction: DVec3) -> Self {
        let irradiance = removed.sums[0] * (4.0 * PI).sqrt();
        // An even disc has (Σ L Ω)² / Σ L² Ω for its solid angle, and a faint halo hardly changes
        // that.
        let solid_angle = irradiance.dot(LUMINANCE).powi(2) / removed.energy;
        let angular_radius = 2.0 * (solid_angle / (2.0 * TAU)).sqrt().asin();
        Self { direction: direction.into(), irradiance: irradiance.into(), angular_radius }
    }

    /// What it sheds on a surface with this unit normal.
    pub fn irradiance_at(&self, normal: impl Into<DVec3>) -> DVec3 {
        DVec3::from(self.irradiance) * normal.into().dot(self.direction.into()).max(0.0)
    }
}

impl Projector {
    /// Finds the dominant compact source, and projects the rest of the sky. It reads the texels
    /// twice.
    ///
    /// The rest plus [`Sh::directional`] of the sun is the whole environment's projection up to
    /// degree 2: those bands keep the small difference between the source and a point. With no such
    /// source, the result is the ordinary projection.
    ///
    /// ```
    /// # #[cfg(feature = "read")] {
    /// let sky = shproj::Environment::open("assets/sunrise.hdr")?;
    /// let (rest, sun) = shproj::Projector::new(shproj::Backend::Auto)?.split_sun(&sky, 2)?;
    /// assert!(sun.unwrap().direction[1] > 0.0 && rest.sh.degree() == 2);
    /// # }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn split_sun(
        &self,
        environment: &Environment,
        degree: usize,
    ) -> Result<(Report, Option<Sun>)> {
        check_degree(degree)?;
        let Some(cut_out) = search::find(environment)? else {
            return Ok((self.project_and_report(environment, degree)?, None));
        };
        let (mut rest, removed) = self.project_without(environment, cut_out, degree)?;
        let (sh, sun) = split(&rest.sh, &removed)?;
        rest.sh = sh;
        Ok((rest, sun))
    }
}

/// The light that stands for what was `removed`, and `rest` with what that light leaves over.
pub(crate) fn split(rest: &Sh, removed: &Removed) -> Result<(Sh, Option<Sun>)> {
    let mut left_over = Sh::from_sums(removed.sums.to_vec())?;
    let sun = left_over.dominant_direction().map(|direction| Sun::of(removed, direction));
    if let Some(sun) = sun {
        left_over = left_over.minus(&Sh::directional(sun.direction, sun.irradiance, 2)?)?;
    }
    Ok((rest.plus(&left_over)?.with_degree(rest.degree())?, sun))
}
