//! One blurred level on the CPU: its bands, and then the direct sums over its shells.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::Vec3;

use super::cloud::{Cloud, Point};
use super::lobe::{Lobe, Shell};
use super::patch::{Cap, Rectangle};
use crate::error::{Error, Result};
use crate::exec::cancel::Cancel;
use crate::exec::parallel::in_order;
use crate::exec::simd::{LANES, level};
use crate::sh::Sh;
use crate::sphere::chart::Chart;
use crate::sphere::raster::Raster;

/// The side of the square of texels in one vector.
const SIDE: usize = 4;
/// The texels across and down one thread's task.
const TASK: [usize; 2] = [64, 32];

/// All that a blurred level is made from.
pub(super) struct Blur<'a> {
    pub chart: Chart,
    pub lobe: Lobe,
    /// The light, already multiplied by the far part's factors.
    pub far: Sh,
    pub shells: Vec<(Shell, &'a Cloud)>,
}

impl Blur<'_> {
    pub fn on_cpu(&self, cancel: &Cancel) -> Result<Raster> {
        let mut raster = self.far.reconstruct_until(self.chart, cancel)?;
        if self.shells.is_empty() {
            return Ok(raster);
        }
        let work = |task: Rectangle| {
            cancel.check()?;
            let squares = task.parts([SIDE; 2]).map(|square| (self.near_sums(&square), square));
            Ok::<_, Error>(Vec::from_iter(squares))
        };
        in_order(Rectangle::covering(self.chart, TASK).into_iter(), usize::MAX, work, |squares| {
            for ([red, green, blue], square) in squares {
                for (lane, number) in square.numbers(self.chart).enumerate() {
                    let near = Vec3::new(red[lane], green[lane], blue[lane]);
                    raster.texels[number] = (Vec3::from(raster.texels[number]) + near).into();
                }
            }
            Ok(())
        })?;
        Ok(raster)
    }

    /// The directions of a rectangle's texels, and a cap that holds them.
    pub fn targets(&self, square: &Rectangle) -> (Vec<Vec3>, Cap) {
        let direction = |[x, y]: [usize; 2]| self.chart.direction(square.face, x, y).as_vec3();
        let directions: Vec<_> = square.texels().map(direction).collect();
        let centre = (directions[0] + directions[directions.len() - 1]).normalize_or(directions[0]);
        let cap = Cap::around(centre, directions.iter().copied());
        (directions, cap)
    }

    fn near_sums(&self, square: &Rectangle) -> [[f32; LANES]; 3] {
        let (directions, cap) = self.targets(square);
        let targets = [0, 1, 2]
            .map(|axis| std::array::from_fn(|lane| directions[lane % directions.len()][axis]));
        let (mut sums, mut runs) = ([[0.0; LANES]; 3], Vec::new());
        for (shell, cloud) in &self.shells {
            runs.clear();
            cloud.for_each_near(cap.widened(shell.reach()), |_, points| runs.push(points));
            let [lobe, outer, inner] = shell.constants(self.lobe);
            // Each call has its own copy of the loop, and the commonest has no inner remainder.
            dispatch!(level(), simd => if inner == Vec3::ZERO {
                add_shell(simd, [lobe, outer], None, &targets, &runs, &mut sums);
            } else {
                add_shell(simd, [lobe, outer], Some(inner), &targets, &runs, &mut sums);
            });
        }
        sums
    }
}

/// `shaders/blur.wgsl` has the same sum.
#[inline(always)]
fn add_shell<S: Simd>(
    simd: S,
    [lobe, outer]: [Vec3; 2],
    inner: Option<Vec3>,
    targets: &[[f32; LANES]; 3],
    runs: &[&[Point]],
    sums: &mut [[f32; LANES]; 3],
) {
    let [x, y, z] = [0, 1, 2].map(|axis| f32x16::from_slice(simd, &targets[axis]));
    let mut totals = [f32x16::splat(simd, 0.0); 3];
    for &run in runs {
        for Point { direction, light } in run {
            let (dx, dy, dz) = (x - direction.x, y - direction.y, z - direction.z);
            let squared = dx.mul_add(dx, dy.mul_add(dy, dz * dz));
            let root = squared.mul_add(lobe.y, f32x16::splat(simd, lobe.x));
            let mut value = numerator(simd, outer, squared);
            if let Some(inner) = inner {
                value -= numerator(simd, inner, squared);
            }
            value /= root * root;
            totals[0] = value.mul_add(light.x, totals[0]);
            totals[1] = value.mul_add(light.y, totals[1]);
            totals[2] = value.mul_add(light.z, totals[2]);
        }
    }
    for (sums, total) in sums.iter_mut().zip(totals) {
        (f32x16::from_slice(simd, sums) + total).store_slice(sums);
    }
}

/// u⁵ (a + b u)
#[inline(always)]
fn numerator<S: Simd>(simd: S, remainder: Vec3, squared: f32x16<S>) -> f32x16<S> {
    let u = squared.mul_add(remainder.x, f32x16::splat(simd, 1.0)).max(f32x16::splat(simd, 0.0));
    let square = u * u;
    square * square * (u * u.mul_add(remainder.z, f32x16::splat(simd, remainder.y)))
}
