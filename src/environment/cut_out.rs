//! Taking a bright spot out of an environment as it streams.

use std::ops::Range;

use glam::{DMat3, DVec3, Vec3};

use super::stripes::Region;
use crate::sphere::basis::Basis;
use crate::sphere::chart::Chart;
use crate::sphere::colour::LUMINANCE;

/// Replaces the texels in a cap that are brighter than a threshold. Its colours are Rec. 709.
pub(crate) struct CutOut {
    pub centre: DVec3,
    /// The cosine of the cap's radius.
    pub cosine: f64,
    /// The rows of each face that the cap may touch.
    pub rows: [Range<usize>; 6],
    pub threshold: f64,
    /// What they become. It is below the threshold, so cutting twice takes nothing more.
    pub fill: Vec3,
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
        for (sum, more) in self.sums.iter_mut().zip(other.sums) {
            *sum += more;
        }
        self.energy += other.energy;
    }

    fn add_texel(&mut self, direction: DVec3, solid_angle: f64, excess: DVec3) {
        Basis::shared(2)
            .for_each(direction, |i, basis| self.sums[i] += excess * solid_angle * basis);
        self.energy += excess.dot(LUMINANCE).powi(2) * solid_angle;
    }
}

impl CutOut {
    /// Leaves non-finite texels alone, for the stream to find.
    pub(super) fn apply(
        &self,
        chart: Chart,
        to_rec_709: DMat3,
        region: &mut Region,
        removed: &mut Removed,
    ) {
        let Region { face, x: left, y: top, ref image } = *region;
        if !self.rows[face].contains(&top) {
            return;
        }
        let direction = |x: usize, y: usize| chart.direction(face, left + x, top + y);
        let (weights, threshold) =
            ((to_rec_709.transpose() * LUMINANCE).as_vec3(), self.threshold as f32);
        let fill = (to_rec_709.inverse() * self.fill.as_dvec3()).as_vec3();
        let is_taken = |x: usize, y: usize, colour: Vec3| {
            colour.dot(weights) > threshold
                && colour.is_finite()
                && direction(x, y).dot(self.centre) >= self.cosine
        };
        let mut any_is_taken = false;
        image.for_each(|x, y, colour| any_is_taken |= is_taken(x, y, colour.into()));
        if !any_is_taken {
            return;
        }
        region.image = image.map(|x, y, colour| {
            if !is_taken(x, y, colour.into()) {
                return colour;
            }
            let excess = to_rec_709 * (Vec3::from(colour).as_dvec3() - fill.as_dvec3());
            removed.add_texel(direction(x, y), chart.solid_angle(left + x, top + y), excess);
            fill.into()
        });
    }
}
