//! Two small errors of a blurred level, which are known and so can be taken out.
//!
//! **Poles.** With a panorama's rows h high, the sum over their middles exceeds the integral of f
//! by f(pole) 2π h²/24 at each pole, by the Euler-Maclaurin formula. That is a spot of up to 3%.
//!
//! **Ringing.** The bands miss up to 0.2% of a lobe, mostly where it ends. Behind a sun in a dark
//! sky that is more than the sky's own light, so the brightest points add what was missed.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3, Vec3};
use rayon::prelude::*;

use super::cloud::Point;
use super::lobe::Lobe;
use crate::sh::Sh;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;

/// A spot fainter than this, beside the sky, is left.
const FAINT_SPOT: f64 = 2e-4;
/// Bright texels in a cell of this size are one point. It is an eighth of the shortest wave.
const CELL: f32 = 0.006;
/// A texel is bright if it has this share of all the light, and a point if it has this share of
/// what is not bright.
const OF_ALL: f64 = 2e-4;
const OF_REST: f32 = 0.1;
const MOST_POINTS: usize = 48;
/// What the bands miss is tabulated at so many steps.
const STEPS: usize = 2048;

/// What is known of the light, in the axes of the maps.
pub(super) struct Mender {
    /// Towards the top pole, and the light that is too much there and at the bottom one.
    up: Vec3,
    excess: [Vec3; 2],
    pole_solid_angle: f64,
    brightest: Vec<Point>,
}

impl Mender {
    /// For sums over the texels of `summed`, whose light is `sh`. `copy` has it too.
    pub fn new(summed: Chart, sh: &Sh, copy: &Raster, turn: DMat3) -> Self {
        let is_panorama = summed.kind() == Kind::Panorama;
        let pole_solid_angle =
            if is_panorama { TAU * summed.texel_angles().y.powi(2) / 24.0 } else { 0.0 };
        // Only what a whole row shares is sky: one bright texel there keeps its light.
        let mut rows = copy.texels.chunks(copy.chart().width());
        let excess = [rows.clone().next(), rows.next_back()].map(|row| {
            let texels = row.into_iter().flatten().map(|&texel| Vec3::from(texel));
            texels.fold(Vec3::MAX, Vec3::min) * pole_solid_angle as f32
        });
        let total = sh[(0, 0)].element_sum() * (4.0 * PI).sqrt();
        let brightest = brightest_points(copy, total, turn);
        Self { up: turn.y_axis.as_vec3(), excess, pole_solid_angle, brightest }
    }

    pub fn mend(&self, map: &mut Raster, lobe: Lobe) {
        let has_spots = self.pole_solid_angle * lobe.at(0.0) >= FAINT_SPOT;
        if !has_spots && self.brightest.is_empty() {
            return;
        }
        let steps = (0..=STEPS + 1).map(|step| cosine_at(step as f64).max(-1.0));
        let (missed, chart) = (lobe.missed_by_bands(steps), map.chart());
        map.texels.par_chunks_mut(chart.width()).enumerate().for_each(|(row, texels)| {
            for (x, texel) in texels.iter_mut().enumerate() {
                let normal =
                    chart.direction(row / chart.height(), x, row % chart.height()).as_vec3();
                let mut colour = Vec3::from(*texel);
                if has_spots {
                    let pole = normal.dot(self.up).signum() * self.up;
                    let share = lobe.at(normal.distance_squared(pole).into());
                    colour -= self.excess[usize::from(pole != self.up)] * share as f32;
                }
                for Point { direction, light } in &self.brightest {
                    let step = step_at(normal.dot(*direction));
                    let (below, above) = (missed[step as usize], missed[step as usize + 1]);
                    colour += light * (below + (above - below) * (step - step as usize as f32));
                }
                *texel = colour.into();
            }
        });
    }
}

/// From 0 at the light to [`STEPS`] opposite it, nearly evenly in the angle.
fn step_at(cosine: f32) -> f32 {
    let from_axis = (1.0 - cosine.abs()).max(0.0).sqrt();
    STEPS as f32 / 2.0 * if cosine > 0.0 { from_axis } else { 2.0 - from_axis }
}

fn cosine_at(step: f64) -> f64 {
    let along = 2.0 * step / STEPS as f64;
    if along < 1.0 { 1.0 - along * along } else { (2.0 - along).powi(2) - 1.0 }
}

/// The few that outshine the rest of the sky. `total` is the light of all channels together.
fn brightest_points(copy: &Raster, total: f64, turn: DMat3) -> Vec<Point> {
    let chart = copy.chart();
    let least = (OF_ALL * total / chart.texel_angles().element_product()) as f32;
    let rows = copy.texels.par_chunks(chart.width()).enumerate().with_min_len(64);
    let bright = rows.flat_map_iter(|(row, texels)| {
        let (face, y) = (row / chart.height(), row % chart.height());
        let bright = texels
            .iter()
            .enumerate()
            .filter(move |(_, [r, g, b])| least > 0.0 && r + g + b > least);
        bright.map(move |(x, &texel)| Point {
            direction: (turn * chart.direction(face, x, y)).as_vec3(),
            light: Vec3::from(texel) * chart.solid_angle(x, y) as f32,
        })
    });
    let (mut cells, mut rest) = (BTreeMap::<_, (DVec3, Vec3)>::new(), total);
    for Point { direction, light } in bright.collect::<Vec<_>>() {
        let (moment, sum) =
            cells.entry((direction / CELL).floor().as_ivec3().to_array()).or_default();
        *moment += direction.as_dvec3() * f64::from(light.element_sum());
        *sum += light;
        rest -= f64::from(light.element_sum());
    }
    let point = |(moment, light): (DVec3, Vec3)| Point {
        direction: moment.normalize_or_zero().as_vec3(),
        light,
    };
    let mut points: Vec<_> = cells.into_values().map(point).collect();
    points.retain(|point| point.light.element_sum() > OF_REST * rest as f32);
    points.sort_by(|a, b| b.light.element_sum().total_cmp(&a.light.element_sum()));
    points.truncate(MOST_POINTS);
    points
}
