//! How well each degree lights a scene.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::irradiance::true_irradiance;
use super::sun::Sun;
use crate::environment::Environment;
use crate::environment::remarks::Remarks;
use crate::error::Result;
use crate::project::projector::Projector;
use crate::sh::Sh;
use crate::sh::quantity::Quantity;
use crate::sphere::chart::Chart;

/// The image is first reduced to texels of 0.18°, if it has finer ones.
const SOURCE_ROWS: usize = 1024;
/// The irradiance is compared at the normals of a panorama this high.
const NORMAL_ROWS: usize = 128;

/// How the irradiance at each degree compares with the true cosine-weighted integral.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "export", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Analysis {
    /// One entry for each degree from 0 up.
    pub degrees: Vec<Fit>,
    /// See [`Sh::dominant_direction`](crate::Sh::dominant_direction).
    pub dominant_direction: Option<[f64; 3]>,
    /// What [`Projector::split_sun`] would find.
    pub sun: Option<Sun>,
    /// See [`Report::gpu_failure`](crate::Report::gpu_failure).
    #[cfg_attr(feature = "export", serde(skip))]
    pub gpu_failure: Option<String>,
    /// What was done to the texels.
    #[cfg_attr(feature = "export", serde(skip))]
    pub remarks: Remarks,
}

/// One degree's irradiance, over all normals and channels.
///
/// The errors and the minimum are fractions of the true irradiance's RMS value. Black gives zeros.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "export", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Fit {
    /// The highest band kept.
    pub degree: usize,
    /// The share of the squared irradiance that lies in higher bands: `rms_error` squared.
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

impl Projector {
    /// Measures every degree up to `degree`. It reads the texels twice.
    ///
    /// ```
    /// # #[cfg(feature = "read")] {
    /// let room = shproj::Environment::open("assets/interior-cube")?;
    /// let analysis = shproj::Projector::new(shproj::Backend::Auto)?.analyze(&room, 2)?;
    /// assert!(analysis.degrees[2].missed_energy < 0.01);
    /// # }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn analyze(&self, environment: &Environment, degree: usize) -> Result<Analysis> {
        let report = self.project_and_report(environment, degree.max(1))?;
        let irradiance = report.sh.to(Quantity::Irradiance)?;
        let thumbnail = environment.thumbnail(SOURCE_ROWS)?;
        let normals = Chart::panorama(2 * NORMAL_ROWS, NORMAL_ROWS)?;
        let truth =
            Truth::new(normals, true_irradiance(&thumbnail, normals, &environment.cancel())?);
        let mut degrees = Vec::with_capacity(degree + 1);
        for degree in 0..=degree {
            environment.check_cancel()?;
            degrees.push(truth.fit(&irradiance.with_degree(degree)?));
        }
        Ok(Analysis {
            degrees,
            dominant_direction: irradiance.dominant_direction().map(Into::into),
            sun: self.split_sun(&thumbnail.environment(), 0)?.1,
            gpu_failure: report.gpu_failure,
            remarks: report.remarks,
        })
    }
}

/// The true irradiance at a chart's normals.
struct Truth {
    normals: Chart,
    values: Vec<DVec3>,
    /// Each normal's share in the mean over the sphere and the three channels.
    weights: Vec<f64>,
}

impl Truth {
    fn new(normals: Chart, values: Vec<DVec3>) -> Self {
        let weights =
            normals.geometry().map(|(.., solid_angle)| solid_angle / (12.0 * PI)).collect();
        Self { normals, values, weights }
    }

    fn rms(&self, values: &[DVec3]) -> f64 {
        values
            .iter()
            .zip(&self.weights)
            .map(|(value, weight)| value.length_squared() * weight)
            .sum::<f64>()
            .sqrt()
    }

    fn fit(&self, irradiance: &Sh) -> Fit {
        let scale = self.rms(&self.values).max(f64::MIN_POSITIVE);
        let values = irradiance.reconstruct(self.normals).texels;
        let error = |(&value, truth): (&[f32; 3], &DVec3)| Vec3::from(value).as_dvec3() - truth;
        let errors: Vec<_> = values.iter().zip(&self.values).map(error).collect();
        let rms_error = self.rms(&errors) / scale;
        let worst = errors.iter().map(|error| error.abs().max_element()).fold(0.0, f64::max);
        let least = values.as_flattened().iter().copied().fold(f32::INFINITY, f32::min);
        Fit {
            degree: irradiance.degree(),
            missed_energy: rms_error * rms_error,
            rms_error,
            max_error: worst / scale,
            min_irradiance: f64::from(least) / scale,
        }
    }
}
