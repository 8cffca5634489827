//! Light as weighted points, sorted into the tiles of a cube.
//!
//! A tile that gets more than 8x8 points condenses them into that many, as `project/grid.rs`
//! explains. Averaging them would move a sun.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_4;
use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;

use super::patch::Cap;
use crate::error::{Error, Result};
use crate::exec::cancel::Cancel;
use crate::exec::parallel::in_order;
use crate::exec::simd::level;
use crate::project::grid::{POINTS, chebyshev_points};
use crate::sphere::chart::Chart;

/// Tiles in one thread's task, when a cloud is made coarser.
const TASK: usize = 256;
/// (4/π)² - 1, which gives [`warped`] the slope of the angle in the middle of a face.
const WARP: f32 = 0.621;

/// A unit direction, and radiance times solid angle.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub direction: Vec3,
    pub light: Vec3,
}

pub(super) struct Cloud {
    tiling: Tiling,
    /// Face after face and row after row.
    tiles: Vec<(Cap, Vec<Point>)>,
}

#[derive(Clone, Copy)]
struct Tiling {
    /// Tiles along the side of a face.
    side: usize,
    /// Each face's rightward, downward and outward axes.
    axes: [Mat3; 6],
}

/// The sums of a condensed tile, by row, channel and column.
type Condensed = [[[f32; POINTS]; 3]; POINTS];

/// A tile that is being filled.
#[derive(Clone, Default)]
struct Bin {
    loose: Vec<Point>,
    condensed: Option<Box<Condensed>>,
}

impl Cloud {
    /// The points that `points_of` gives for each task, in tiles of at most `tile` radians.
    pub fn new<T>(
        tile: f64,
        tasks: impl Iterator<Item = T> + Send,
        points_of: impl Fn(T) -> Result<Vec<Point>> + Sync,
    ) -> Result<Self> {
        let tiling = Tiling::new(tile)?;
        let mut bins = vec![Bin::default(); 6 * tiling.side * tiling.side];
        let sort = |task| Ok::<_, Error>(tiling.sort(&points_of(task)?));
        in_order(tasks, usize::MAX, sort, |sorted| {
            for (number, bin) in sorted {
                bins[number].include(bin, &tiling, number);
            }
            Ok(())
        })?;
        let tiles =
            bins.into_par_iter().enumerate().map(|(number, bin)| tiling.finish(number, bin));
        Ok(Self { tiling, tiles: tiles.collect() })
    }

    /// The same light in wider tiles, unless that would save little.
    pub fn coarser(&self, tile: f64, cancel: &Cancel) -> Result<Option<Self>> {
        if 5 * Tiling::new(tile)?.side > 4 * self.tiling.side {
            return Ok(None);
        }
        let points_of = |tiles: &[(Cap, Vec<Point>)]| {
            cancel.check()?;
            Ok(tiles.iter().flat_map(|(_, points)| points).copied().collect())
        };
        Self::new(tile, self.tiles.chunks(TASK), points_of).map(Some)
    }

    /// Calls `visit` with the number and the points of each tile that may meet `cap`.
    pub fn for_each_near<'a>(&'a self, cap: Cap, mut visit: impl FnMut(usize, &'a [Point])) {
        let (side, radius) = (self.tiling.side, 2.0 * (cap.chord / 2.0).min(1.0).asin());
        for (face, axes) in self.tiling.axes.iter().enumerate() {
            // A face's corners are this far from its middle.
            if !cap.meets(Cap { centre: axes.z_axis, chord: 0.92 }) {
                continue;
            }
            let centre = axes.transpose() * cap.centre;
            // A column's planes turn about the face's downward axis, and a row's about the other.
            let [columns, rows] = [centre.x, centre.y].map(|across| {
                let sine = radius.min(1.5).sin() / across.hypot(centre.z);
                let reach = if sine < 0.99 { sine.asin() } else { f32::INFINITY };
                let [first, last] = [-reach, reach].map(|turn| {
                    let position =
                        (across.atan2(centre.z) + turn).clamp(-FRAC_PI_4, FRAC_PI_4).tan();
                    self.tiling.tile_at(warped(Vec2::splat(position), 1.0).x)
                });
                first..=last
            });
            for row in rows {
                for number in columns.clone().map(|column| (face * side + row) * side + column) {
                    let (own, points) = &self.tiles[number];
                    if !points.is_empty() && cap.meets(*own) {
                        visit(number, points);
                    }
                }
            }
        }
    }
}

impl Tiling {
    fn new(tile: f64) -> Result<Self> {
        let cube = Chart::cube((FRAC_PI_2 / tile).ceil() as usize)?;
        Ok(Self { side: cube.width(), axes: std::array::from_fn(|face| cube.axes(face).as_mat3()) })
    }

    fn tile_at(&self, position: f32) -> usize {
        (((position + 1.0) / 2.0 * self.side as f32) as usize).min(self.side - 1)
    }

    #[inline(always)]
    fn on_face(&self, face: usize, direction: Vec3) -> Vec2 {
        let local = self.axes[face].transpose() * direction;
        warped(local.truncate(), local.z)
    }

    #[inline(always)]
    fn number_of(&self, direction: Vec3) -> usize {
        let axis = direction.abs().max_position();
        let face = 2 * axis + usize::from(direction[axis] < 0.0);
        let at = self.on_face(face, direction);
        (face * self.side + self.tile_at(at.y)) * self.side + self.tile_at(at.x)
    }

    /// A tile's face, and its middle there.
    fn middle(&self, number: usize) -> (usize, Vec2) {
        let place = Vec2::new((number % self.side) as f32, (number / self.side % self.side) as f32);
        (number / (self.side * self.side), (2.0 * place + 1.0) / self.side as f32 - 1.0)
    }

    /// Neighbours in the list are mostly in one tile.
    fn sort(&self, points: &[Point]) -> BTreeMap<usize, Bin> {
        let numbers: Vec<_> = points.iter().map(|point| self.number_of(point.direction)).collect();
        let (mut bins, mut rest) = (BTreeMap::<_, Bin>::new(), points);
        for run in numbers.chunk_by(|a, b| a == b) {
            let points = rest.split_off(..run.len()).unwrap_or_default();
            bins.entry(run[0]).or_default().add(points, self, run[0]);
        }
        bins
    }

    fn condense(&self, number: usize, points: &[Point], sums: &mut Condensed) {
        let ((face, middle), lagrange) = (self.middle(number), &*LAGRANGE);
        dispatch!(level(), simd => {
            for point in points {
                let at = (self.on_face(face, point.direction) - middle) * self.side as f32;
                let (across, down) = (weights(simd, lagrange, at.x), weights(simd, lagrange, at.y));
                let light = [across * point.light.x, across * point.light.y, across * point.light.z];
                for (row, &weight) in sums.iter_mut().zip(down.as_slice()) {
                    for (sums, light) in row.iter_mut().zip(light) {
                        light.mul_add(weight, f32x8::from_slice(simd, sums)).store_slice(sums);
                    }
                }
            }
        });
    }

    fn finish(&self, number: usize, Bin { mut loose, condensed }: Bin) -> (Cap, Vec<Point>) {
        let ((face, middle), side) = (self.middle(number), self.side as f32);
        let direction = |offset: Vec2| {
            (self.axes[face] * unwarped(middle + offset / side).extend(1.0)).normalize()
        };
        if let Some(sums) = condensed {
            let nodes = chebyshev_points().map(|node| node as f32);
            for ([red, green, blue], t) in sums.iter().zip(nodes) {
                loose.extend((0..POINTS).map(|i| Point {
                    direction: direction(Vec2::new(nodes[i], t)),
                    light: Vec3::new(red[i], green[i], blue[i]),
                }));
            }
        }
        loose.shrink_to_fit();
        let corners = [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
        (Cap::around(direction(Vec2::ZERO), corners.map(direction)), loose)
    }
}

/// From a face's plane at this depth to nearly even angles, from -1 to 1. Plain tiles would be 60%
/// more.
#[inline(always)]
fn warped(across: Vec2, depth: f32) -> Vec2 {
    across * ((1.0 + WARP) / (depth * depth + WARP * across * across)).map(f32::sqrt)
}

fn unwarped(at: Vec2) -> Vec2 {
    at / (1.0 + WARP - WARP * at * at).map(f32::sqrt)
}

impl Bin {
    fn add(&mut self, points: &[Point], tiling: &Tiling, number: usize) {
        if self.condensed.is_none() && self.loose.len() + points.len() <= POINTS * POINTS {
            return self.loose.extend(points);
        }
        tiling.condense(number, points, self.sums(tiling, number));
    }

    /// Its sums, once its loose points are among them.
    fn sums(&mut self, tiling: &Tiling, number: usize) -> &mut Condensed {
        self.condensed.get_or_insert_with(|| {
            let mut sums = Box::default();
            tiling.condense(number, &std::mem::take(&mut self.loose), &mut sums);
            sums
        })
    }

    fn include(&mut self, other: Self, tiling: &Tiling, number: usize) {
        if self.loose.is_empty() && self.condensed.is_none() {
            *self = other;
        } else if let Some(more) = other.condensed {
            let sums = self.sums(tiling, number).as_flattened_mut().as_flattened_mut();
            for (sum, more) in sums.iter_mut().zip(more.as_flattened().as_flattened()) {
                *sum += more;
            }
        } else {
            self.add(&other.loose, tiling, number);
        }
    }
}

/// For each power, the highest first, its factor in each point's Lagrange polynomial.
static LAGRANGE: LazyLock<[[f32; POINTS]; POINTS]> = LazyLock::new(|| {
    let nodes = chebyshev_points();
    let polynomial = |k: usize| {
        let mut factors = [0.0; POINTS];
        factors[POINTS - 1] = 1.0;
        for other in (0..POINTS).filter(|&other| other != k).map(|other| nodes[other]) {
            let lower = |i: usize| factors.get(i + 1).copied().unwrap_or(0.0);
            factors = std::array::from_fn(|i| (lower(i) - other * factors[i]) / (nodes[k] - other));
        }
        factors
    };
    std::array::from_fn(|power| std::array::from_fn(|k| polynomial(k)[power] as f32))
});

#[inline(always)]
fn weights<S: Simd>(simd: S, lagrange: &[[f32; POINTS]; POINTS], at: f32) -> f32x8<S> {
    let mut sum = f32x8::from_slice(simd, &lagrange[0]);
    for factors in &lagrange[1..] {
        sum = sum.mul_add(at, f32x8::from_slice(simd, factors));
    }
    sum
}
