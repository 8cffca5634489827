//! A cube's samples to coefficients: fold a block, then run the recurrence across it.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, prelude::*};
use glam::DVec3;

use super::Transform;
use super::samples::Samples;
use crate::environment::Environment;
use crate::error::Result;
use crate::exec::simd::{LANES, level, load, store};
use crate::sh::Sh;
use crate::sphere::basis::parity;
use crate::sphere::fold::{Fold, OCTANTS};
use crate::sphere::legendre::{Legendre, Polar, Weighted};

/// Folded samples at a time: their working set fits the first-level cache.
const BLOCK: usize = 256;
/// Blocks x coefficients in one thread's task, about 100 µs.
const TASK: usize = 1 << 11;

/// Where the folded samples look, patch after patch and row after row.
pub(super) struct Directions(Vec<Block>);

/// The last block is padded with zero weights.
#[derive(Clone, Zeroable)]
#[repr(align(64))]
struct Block {
    polar: Polar<BLOCK>,
    /// cos φ and sin φ.
    turn: [[f32; BLOCK]; 2],
    solid_angle: [f32; BLOCK],
}

#[derive(Zeroable)]
#[repr(align(64))]
struct Workspace {
    /// The signed sums by parity, with room for a store to overhang.
    values: [[[f32; BLOCK + LANES]; 3]; OCTANTS],
    /// The solid angle times cos mφ and sin mφ.
    phase: [[f32; BLOCK]; 2],
    weighted: Weighted<BLOCK>,
    legendre: Legendre<BLOCK>,
}

impl Directions {
    pub fn new(fold: &Fold) -> Self {
        let area = fold.rows.len() * fold.columns.len();
        let mut blocks = vec![Block::zeroed(); (fold.patches.len() * area).div_ceil(BLOCK)];
        let nodes =
            fold.rows.iter().flat_map(|row| fold.columns.iter().map(move |column| (column, row)));
        for (within, (column, row)) in nodes.enumerate() {
            let on_face = DVec3::new(column.position[0], row.position[0], 1.0).normalize();
            let solid_angle = fold.solid_angle(column, row);
            for (side, patch) in fold.patches.iter().enumerate() {
                let direction = patch.axes * on_face;
                let (turn, sine) = direction.truncate().normalize_and_length();
                let (block, i) =
                    (&mut blocks[(side * area + within) / BLOCK], (side * area + within) % BLOCK);
                block.polar.set(i, direction.z, sine);
                [block.turn[0][i], block.turn[1][i]] = turn.as_vec2().into();
                block.solid_angle[i] = solid_angle as f32;
            }
        }
        Self(blocks)
    }

    pub fn project(
        &self,
        transform: &Transform,
        samples: &Samples,
        environment: &Environment,
    ) -> Result<Sh> {
        let blocks = (TASK / transform.steps.len().pow(2)).clamp(4, 32);
        transform.sum(environment, self.0.chunks(blocks).enumerate(), |(task, part), sums| {
            let mut workspace = Workspace::zeroed();
            for (number, block) in (task * blocks..).zip(part) {
                dispatch!(level(), simd => {
                    let points = workspace.fold(simd, &transform.fold, samples, number * BLOCK);
                    workspace.add_block(simd, transform, block, points, sums);
                });
            }
        })
    }
}

impl Workspace {
    /// Folds the block that starts at folded sample `first`, and returns its length.
    #[inline(always)]
    fn fold<S: Simd>(&mut self, simd: S, fold: &Fold, samples: &Samples, first: usize) -> usize {
        let (width, height) = (fold.columns.len(), fold.rows.len());
        let points = (fold.patches.len() * width * height - first).min(BLOCK);
        let mut filled = 0;
        while filled < points {
            let (column, row) = ((first + filled) % width, (first + filled) / width);
            let length = (width - column).min(points - filled);
            let folded = samples.row(&fold.patches[row / height].mirrors, row % height);
            for channel in 0..3 {
                for i in (0..length).step_by(S::f32s::LEN) {
                    for (sum, values) in
                        folded.sums(simd, channel, column + i).into_iter().zip(&mut self.values)
                    {
                        store::<S>(sum, &mut values[channel], filled + i);
                    }
                }
            }
            filled += length;
        }
        points
    }

    #[inline(always)]
    fn add_block<S: Simd>(
        &mut self,
        simd: S,
        transform: &Transform,
        block: &Block,
        points: usize,
        sums: &mut [DVec3],
    ) {
        for (m, steps) in transform.steps.iter().enumerate() {
            let parities =
                [0, 1].map(|k| [parity(m + k, m as isize), parity(m + k, -(m as isize))]);
            for i in (0..points.min(BLOCK)).step_by(S::f32s::LEN) {
                let phase = if m == 0 {
                    [load(simd, &block.solid_angle, i), S::f32s::splat(simd, 0.0)]
                } else {
                    let (cosine, sine) =
                        (load(simd, &self.phase[0], i), load(simd, &self.phase[1], i));
                    let (x, y) = (load(simd, &block.turn[0], i), load(simd, &block.turn[1], i));
                    [cosine.mul_sub(x, sine * y), cosine.mul_add(y, sine * x)]
                };
                for part in 0..2 {
                    store::<S>(phase[part], &mut self.phase[part], i);
                    for (weighted, parities) in self.weighted.iter_mut().zip(parities) {
                        for (weighted, values) in
                            weighted[part].iter_mut().zip(&self.values[parities[part] % OCTANTS])
                        {
                            store::<S>(load(simd, values, i) * phase[part], weighted, i);
                        }
                    }
                }
            }
            self.legendre.add_order(simd, (m, steps), &block.polar, &self.weighted, points, sums);
        }
    }
}
