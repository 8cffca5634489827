//! The nodes that some directions reach, and with what weights.

use std::f64::consts::{FRAC_PI_4, SQRT_2};

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::DVec3;

use super::bump::{POLYNOMIALS, WIDTH};
use crate::exec::simd::{load, store};

/// Directions at a time. It also bounds the runs of f32 additions into one node.
pub(super) const RUN: usize = 256;

/// Along one of the mesh's two axes.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Reach {
    /// The number of each point's first node.
    pub first: [f32; RUN],
    /// How far each point is beyond that number and a half.
    offset: [f32; RUN],
    /// By node, and then by point.
    pub weights: [[f32; RUN]; WIDTH],
}

/// Along φ and along θ.
#[derive(Zeroable)]
pub(super) struct Stencils(pub [Reach; 2]);

impl Stencils {
    /// Takes up to [`RUN`] directions with no negative part. Their lengths must be about 1.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, simd: S, directions: &[DVec3], nodes_a_radian: f64) {
        let [around, down] = &mut self.0;
        for (i, &DVec3 { x, y, z }) in directions[..directions.len().min(RUN)].iter().enumerate() {
            let from_axis = (x * x + y * y).sqrt();
            let length = (x * x + y * y + z * z).sqrt();
            around.place(i, angle(x, y, from_axis) * nodes_a_radian);
            down.place(i, angle(z, from_axis, length) * nodes_a_radian);
        }
        around.weigh(simd, directions.len());
        down.weigh(simd, directions.len());
    }
}

impl Reach {
    #[inline(always)]
    fn place(&mut self, point: usize, position: f64) {
        let first = position.max(0.0).floor();
        self.first[point] = first as f32;
        self.offset[point] = (position - first - 0.5) as f32;
    }

    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, points: usize) {
        let polynomials = &*POLYNOMIALS;
        for i in (0..points.min(RUN)).step_by(S::f32s::LEN) {
            let offset = load(simd, &self.offset, i);
            for (weights, polynomial) in self.weights.iter_mut().zip(polynomials) {
                let mut weight = S::f32s::splat(simd, polynomial[0]);
                for &factor in &polynomial[1..] {
                    weight = weight.mul_add(offset, factor);
                }
                store::<S>(weight, weights, i);
            }
        }
    }
}

/// atan2(y, x) to 1e-9, for x, y ≥ 0 with this hypotenuse. Unlike the library's, it vectorises.
#[inline(always)]
fn angle(x: f64, y: f64, hypotenuse: f64) -> f64 {
    // The tangent of half the angle from the diagonal is at most 0.42, where Taylor's series
    // serves.
    let tangent = (y - x) / (y + x + SQRT_2 * hypotenuse + 1e-150);
    let mut series = 0.0;
    for k in (0..10).rev() {
        series = 1.0 / f64::from(2 * k + 1) - tangent * tangent * series;
    }
    FRAC_PI_4 + 2.0 * tangent * series
}
