//! What a panorama's texels count too much at its poles.
//!
//! With rows h high, the sum over their middles exceeds the integral of f by f(pole) 2π h²/24 at
//! each pole, by the Euler-Maclaurin formula. Under a sharp lobe that is a spot of up to 3%.

use std::f64::consts::TAU;

use glam::{DMat3, Vec3};
use rayon::prelude::*;

use super::lobe::Lobe;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;

/// A spot fainter than this, beside the sky, is left.
const FAINT: f64 = 2e-4;

/// Takes both spots out of `map`, which is a sum over the texels of `summed`. `copy` has their
/// light at any resolution.
pub(super) fn remove_spots(
    map: &mut Raster,
    lobe: Lobe,
    (summed, copy): (Chart, &Raster),
    turn: DMat3,
) {
    let solid_angle = TAU * summed.texel_angles().y.powi(2) / 24.0;
    if summed.kind() != Kind::Panorama || solid_angle * lobe.at(0.0) < FAINT {
        return;
    }
    // Only what a whole row shares is sky: one bright texel there keeps its light.
    let rows = copy.texels.chunks(copy.chart().width());
    let [top, bottom] = [rows.clone().next(), rows.last()].map(|row| {
        row.into_iter().flatten().map(|&texel| Vec3::from(texel)).fold(Vec3::MAX, Vec3::min)
    });
    let chart = map.chart();
    map.texels.par_chunks_mut(chart.width()).enumerate().for_each(|(row, texels)| {
        for (x, texel) in texels.iter_mut().enumerate() {
            let height =
                chart.direction(row / chart.height(), x, row % chart.height()).dot(turn.y_axis);
            let share = solid_angle * lobe.at(2.0 - 2.0 * height.abs());
            let sky = if height > 0.0 { top } else { bottom };
            *texel = (Vec3::from(*texel) - sky * share as f32).into();
        }
    });
}
