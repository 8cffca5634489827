//! Taking a bright spot out of an environment as it streams.

use std::ops::Range;
use std::sync::Mutex;

use glam::{DVec3, Vec3};

use super::Region;
use crate::sh::LUMINANCE;
use crate::{Basis, Chart};

/// Replaces the texels in a cap that are brighter than a threshold.
pub(crate) struct CutOut {
    pub centre: DVec3,
    /// The cosine of the cap's radius.
    pub cosine: f64,
    /// The rows of each face that the cap may touch.
    pub rows: [Range<usize>; 6],
    pub threshold: f64,
    /// What they become. It is below the threshold, so cutting twice takes nothing more.
    pub fill: Vec3,
    /// What the last complete pass took.
    pub removed: Mutex<Removed>,
}

/// The light above the fill.
#[derive(Clone, Copy, Default)]
pub(crate) struct Removed {
    /// Its projection to degree 2.
    pub sums: [DVec3; 9],
    /// Σ luminance² x solid angle.
    pub energy: f64,
}

impl Removed {
    pub fn include(&mut self, other: Self) {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, more)| *sum += more);
        self.energy += other.energy;
    }
}

impl CutOut {
    /// Leaves non-finite texels alone, for the stream to find.
    pub(super) fn apply(&self, chart: Chart, region: &mut Region, removed: &mut Removed) {
        let Region { face, x: left, y: top, ref image } = *region;
        if !self.rows[face].contains(&top) {
            return;
        }
        let (weights, threshold) = (LUMINANCE.as_vec3(), self.threshold as f32);
        let direction_if_taken = |x: usize, y: usize, colour: Vec3| {
            let is_bright = colour.dot(weights) > threshold && colour.is_finite();
            is_bright.then(|| chart.direction(face, left + x, top + y)).filter(|d| d.dot(self.centre) >= self.cosine)
        };
        let mut any = false;
        image.for_each(|x, y, colour| any |= direction_if_taken(x, y, colour.into()).is_some());
        if any {
            region.image = image.map(|x, y, colour| {
                let Some(direction) = direction_if_taken(x, y, colour.into()) else { return colour };
                let (excess, solid_angle) =
                    (Vec3::from(colour).as_dvec3() - self.fill.as_dvec3(), chart.solid_angle(left + x, top + y));
                Basis::shared(2).for_each(direction, |i, basis| removed.sums[i] += excess * solid_angle * basis);
                removed.energy += excess.dot(LUMINANCE).powi(2) * solid_angle;
                self.fill.into()
            });
        }
    }
}
