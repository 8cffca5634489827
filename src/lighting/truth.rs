//! The true diffuse light, and how far some coefficients are from it.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::irradiance::true_irradiance;
use super::saved::Saved;
use crate::error::Result;
use crate::exec::cancel::Cancel;
use crate::sh::quantity::Quantity;
use crate::sphere::chart::Chart;
use crate::sphere::raster::Raster;

/// The image is first reduced to texels of 0.18°, if it has finer ones.
pub(crate) const SOURCE_ROWS: usize = 1024;
/// The irradiance is compared at the normals of a panorama this high.
const NORMAL_ROWS: usize = 128;

/// One degree's irradiance, over all normals and channels.
///
/// The errors and the minimum are fractions of the true irradiance's RMS value. Black gives zeros.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "export", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Fit {
    /// The highest band kept.
    pub degree: usize,
    /// `rms_error` squared. With no shaping, that is the share of the squared irradiance that lies
    /// in higher bands.
    pub missed_energy: f64,
    /// The root mean square of the error.
    pub rms_error: f64,
    /// The worst error.
    pub max_error: f64,
    /// The least value. Below zero, the lighting rings.
    pub min_irradiance: f64,
}

impl Fit {
    /// Whether the irradiance is negative somewhere, by more than rounding.
    pub fn rings(&self) -> bool {
        self.min_irradiance < -1e-5
    }
}

/// The true irradiance at a chart's normals.
#[derive(Clone)]
pub(crate) struct Truth {
    chart: Chart,
    /// Each normal, and its share in the mean over the sphere and the three channels.
    normals: Vec<(DVec3, f64)>,
    values: Vec<DVec3>,
}

impl Truth {
    pub fn of(image: &Raster, cancel: &Cancel) -> Result<Self> {
        let chart = Chart::panorama(2 * NORMAL_ROWS, NORMAL_ROWS)?;
        let normals =
            chart.geometry().map(|(_, normal, solid_angle)| (normal, solid_angle / (12.0 * PI)));
        Ok(Self {
            chart,
            normals: normals.collect(),
            values: true_irradiance(image, chart, cancel)?,
        })
    }

    /// What a white surface shows.
    #[cfg(feature = "picture")]
    pub fn diffuse(&self) -> Raster {
        let texels = self.values.iter().map(|value| (value / PI).as_vec3().into());
        Raster { chart: self.chart, texels: texels.collect() }
    }

    /// That of some light in the image's own axes, with its sun.
    pub fn fit(&self, light: &Saved) -> Result<Fit> {
        let sky = light.sh.to(Quantity::Irradiance)?.reconstruct(self.chart).texels;
        let (mut squared_error, mut squared_truth, mut worst, mut least) =
            (0.0, 0.0, 0.0_f64, f64::MAX);
        for ((&sky, truth), &(normal, weight)) in sky.iter().zip(&self.values).zip(&self.normals) {
            let sunlight = light.sun.map_or(DVec3::ZERO, |sun| sun.irradiance_at(normal));
            let value = Vec3::from(sky).as_dvec3() + sunlight;
            squared_error += value.distance_squared(*truth) * weight;
            squared_truth += truth.length_squared() * weight;
            worst = worst.max((value - truth).abs().max_element());
            least = least.min(value.min_element());
        }
        let scale = squared_truth.sqrt().max(f64::MIN_POSITIVE);
        let rms_error = squared_error.sqrt() / scale;
        Ok(Fit {
            degree: light.sh.degree(),
            missed_energy: rms_error * rms_error,
            rms_error,
            max_error: worst / scale,
            min_irradiance: least / scale,
        })
    }
}
