//! What a bake is asked for, and what it gives.

use std::ops::RangeInclusive;

use glam::DMat3;

use crate::environment::remarks::Remarks;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::lighting::saved::Saved;
use crate::lighting::shaping::Shaping;
use crate::project::projector::Backend;
use crate::sh::frame::{Axes, Turn};
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;

/// The largest face. A panorama may be four times as wide.
pub(crate) const MAX_SIZE: usize = 4096;
const ROUGHNESSES: RangeInclusive<f64> = 0.02..=1.0;

/// One map to make.
///
/// ```
/// let mirror = shproj::Level::cube(256, 0.0)?;
/// assert_eq!((mirror.chart().faces(), mirror.roughness()), (6, 0.0));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    chart: Chart,
    roughness: f64,
}

impl Level {
    /// Faces of up to 4096², blurred by the GGX lobe of a perceptual roughness from 0.02 to 1. At 1
    /// that is irradiance / π. At 0 it is the image itself, averaged over each new texel.
    pub fn cube(size: usize, roughness: f64) -> Result<Self> {
        if roughness != 0.0 && !ROUGHNESSES.contains(&roughness) {
            return Err(Invalid::Roughness(roughness).into());
        }
        Ok(Self { chart: Chart::cube(checked(size, MAX_SIZE)?)?, roughness })
    }

    /// The image itself, as a panorama of up to 16384x8192.
    pub fn panorama(height: usize) -> Result<Self> {
        Ok(Self {
            chart: Chart::of_height(Kind::Panorama, checked(height, 2 * MAX_SIZE)?)?,
            roughness: 0.0,
        })
    }

    /// Its kind and size.
    pub fn chart(&self) -> Chart {
        self.chart
    }

    /// The square root of GGX's α.
    pub fn roughness(&self) -> f64 {
        self.roughness
    }
}

fn checked(size: usize, most: usize) -> Result<usize> {
    if !(1..=most).contains(&size) {
        return Err(Invalid::MapSize { size, most }.into());
    }
    Ok(size)
}

/// The maps to make, and what to do to the light first. See [`Projector::bake`](crate::Projector::bake).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bake {
    /// In any order.
    pub levels: Vec<Level>,
    /// Takes the sun out of every map, and gives it as a light.
    pub split_sun: bool,
    /// Moves the light by each in turn.
    pub turns: Vec<Turn>,
    /// Then changes the frame of the maps. The coefficients and the sun keep the native one.
    pub axes: Option<Axes>,
}

impl Bake {
    /// What is done to the coefficients.
    pub(super) fn shaping(&self) -> Shaping {
        Shaping { turns: self.turns.clone(), ..Shaping::default() }
    }

    /// Takes the image's directions to those of the maps.
    pub(super) fn turn(&self) -> DMat3 {
        Shaping { axes: self.axes, ..self.shaping() }.matrix()
    }
}

/// The maps of a [`Bake`], and how they were made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// One for each level. No value is negative.
    pub maps: Vec<Raster>,
    /// The same light to degree 2, with its sun.
    pub saved: Saved,
    /// The backend that blurred them; never `Auto`.
    pub backend: Backend,
    /// See [`Report::gpu_failure`](crate::Report::gpu_failure).
    pub gpu_failure: Option<String>,
    /// What was done to the texels.
    pub remarks: Remarks,
}
