//! A panorama's samples to coefficients, separably: Fourier sums along each row, then Legendre sums
//! down the rows.
//!
//! The rows circle +Y, so the sums are made in a frame whose (x, y, z) is our (z, x, y), and one
//! exact rotation brings them back. The separation is that of Driscoll and Healy, "Computing
//! Fourier Transforms and Convolutions on the 2-Sphere", Advances in Applied Mathematics 15(2),
//! 1994.

use std::iter::StepBy;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};
use glam::{DVec2, DVec3};

use super::Transform;
use super::samples::Samples;
use crate::environment::Environment;
use crate::error::Result;
use crate::error::limits::MAX_DEGREE;
use crate::exec::simd::{LANES, level, load, store};
use crate::sh::Sh;
use crate::sphere::basis::parity;
use crate::sphere::chart::ROWS_TO_NATIVE;
use crate::sphere::fold::{Fold, OCTANTS};
use crate::sphere::legendre::{Legendre, Polar, Weighted};

/// Folded rows in one thread's task.
const ROWS: usize = 64;
/// The columns that are summed in one run. Longer runs would lose digits.
const RUN: usize = 64;
/// The most orders in one series, with padding.
const MOST_ORDERS: usize = (MAX_DEGREE / 2 + 1).next_multiple_of(LANES);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Aligned([f32; LANES]);

/// Each folded column's weight times cos mφ and sin mφ.
pub(super) struct Waves(Vec<Series>);

/// The cosines or the sines of every other m. They have the same parities, so they multiply the
/// same signed sums, and a vector can hold several m.
struct Series {
    is_sine: bool,
    orders: StepBy<Range<usize>>,
    /// A padded run of the orders for each column.
    waves: Vec<Aligned>,
}

/// For even and odd l + m and each channel, a number for each of a series' orders.
type Totals = [[f32; MOST_ORDERS]; 6];

impl Series {
    fn new(fold: &Fold, is_sine: bool, orders: StepBy<Range<usize>>) -> Self {
        let waves = vec![Aligned::zeroed(); fold.columns.len() * orders.len().div_ceil(LANES)];
        Self { is_sine, orders, waves }
    }

    fn pitch(&self) -> usize {
        self.orders.len().next_multiple_of(LANES)
    }

    /// The parity of its signed sums when l + m is even. Mirroring our y makes it odd.
    fn parity(&self, m: usize) -> usize {
        // In the rows' frame, x is our z and y our x.
        let theirs = parity(m, if self.is_sine { -(m as isize) } else { m as isize });
        (theirs & 1) << 2 | theirs >> 1
    }

    /// The Fourier sums of one row, from its six runs of signed sums.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, runs: [&[f32]; 6]) -> Totals {
        let (mut totals, mut order) = (Totals::zeroed(), 0);
        while order + S::f32s::LEN < self.orders.len() {
            self.add::<S, 2>(simd, runs, order, &mut totals);
            order += 2 * S::f32s::LEN;
        }
        if order < self.orders.len() {
            self.add::<S, 1>(simd, runs, order, &mut totals);
        }
        totals
    }

    /// Adds to the totals of N vectors of orders, from number `order` on.
    #[inline(always)]
    fn add<S: Simd, const N: usize>(
        &self,
        simd: S,
        runs: [&[f32]; 6],
        order: usize,
        totals: &mut Totals,
    ) {
        let (pitch, zero) = (self.pitch(), S::f32s::splat(simd, 0.0));
        let waves: &[f32] = bytemuck::cast_slice(&self.waves);
        for first in (0..runs[0].len()).step_by(RUN) {
            let length = RUN.min(runs[0].len() - first);
            let runs = runs.map(|run| &run[first..][..length]);
            let mut sums = [[zero; N]; 6];
            for column in 0..length {
                let wave = &waves[(first + column) * pitch + order..][..N * S::f32s::LEN];
                for (sums, run) in sums.iter_mut().zip(runs) {
                    for (vector, sum) in sums.iter_mut().enumerate() {
                        *sum = load(simd, wave, vector * S::f32s::LEN).mul_add(run[column], *sum);
                    }
                }
            }
            for (totals, sums) in totals.iter_mut().zip(sums) {
                for (at, sum) in (order..).step_by(S::f32s::LEN).zip(sums) {
                    store::<S>(load(simd, totals, at) + sum, totals, at);
                }
            }
        }
    }
}

impl Waves {
    pub fn new(fold: &Fold, degree: usize) -> Self {
        let mut all: Vec<_> = [(false, 0), (false, 1), (true, 1), (true, 2)]
            .into_iter()
            .filter(|&(_, first)| first <= degree)
            .map(|(is_sine, first)| Series::new(fold, is_sine, (first..degree + 1).step_by(2)))
            .collect();
        let mut phases: Vec<_> =
            fold.columns.iter().map(|column| DVec2::new(column.weight, 0.0)).collect();
        for m in 0..=degree {
            for series in &mut all {
                let Some(order) = series.orders.clone().position(|own| own == m) else { continue };
                let (pitch, part) = (series.pitch(), usize::from(series.is_sine));
                let waves: &mut [f32] = bytemuck::cast_slice_mut(&mut series.waves);
                for (run, phase) in waves.chunks_exact_mut(pitch).zip(&phases) {
                    run[order] = phase[part] as f32;
                }
            }
            for (phase, column) in phases.iter_mut().zip(&fold.columns) {
                *phase = phase.rotate(DVec2::new(column.position[1], column.position[0]));
            }
        }
        Self(all)
    }

    pub fn project(
        &self,
        transform: &Transform,
        samples: &Samples,
        environment: &Environment,
    ) -> Result<Sh> {
        let tasks = (0..transform.fold.rows.len()).step_by(ROWS);
        let work = |first, sums: &mut [DVec3]| {
            dispatch!(level(), simd => self.add_rows(simd, transform, samples, first, sums));
        };
        transform.sum(environment, tasks, work)?.transformed(ROWS_TO_NATIVE)
    }

    #[inline(always)]
    fn add_rows<S: Simd>(
        &self,
        simd: S,
        transform: &Transform,
        samples: &Samples,
        first: usize,
        sums: &mut [DVec3],
    ) {
        let rows = &transform.fold.rows[first..transform.fold.rows.len().min(first + ROWS)];
        let mut weighted: Vec<Weighted<ROWS>> =
            vec![[[[[0.0; ROWS]; 3]; 2]; 2]; transform.steps.len()];
        let columns = transform.fold.columns.len();
        let pitch = columns.next_multiple_of(LANES);
        let mut folded = vec![Aligned::zeroed(); OCTANTS * 3 * pitch / LANES];
        let folded: &mut [f32] = bytemuck::cast_slice_mut(&mut folded);
        let (mut polar, mut legendre) = (Polar::zeroed(), Legendre::zeroed());
        for (j, row) in rows.iter().enumerate() {
            polar.set(j, row.position[0], row.position[1]);
            fold_row(simd, &transform.fold, samples, first + j, folded);
            for series in &self.0 {
                let even = series.parity(series.orders.clone().next().unwrap());
                let run = |k: usize| &folded[(3 * (even + k / 3 * 2) + k % 3) * pitch..][..columns];
                let totals = series.sums(simd, std::array::from_fn(run));
                for (order, m) in series.orders.clone().enumerate() {
                    for (k, totals) in totals.iter().enumerate() {
                        weighted[m][k / 3][usize::from(series.is_sine)][k % 3][j] = totals[order];
                    }
                }
            }
        }
        for (m, (steps, weighted)) in transform.steps.iter().zip(&weighted).enumerate() {
            legendre.add_order(simd, (m, steps), &polar, weighted, rows.len(), sums);
        }
    }
}

/// Writes the weighted signed sums of folded row `j`, by parity and then by channel.
#[inline(always)]
fn fold_row<S: Simd>(simd: S, fold: &Fold, samples: &Samples, j: usize, folded: &mut [f32]) {
    let (row, weight) = (samples.row(&fold.patches[0].mirrors, j), fold.rows[j].weight as f32);
    let pitch = fold.columns.len().next_multiple_of(LANES);
    for channel in 0..3 {
        for i in (0..fold.columns.len()).step_by(S::f32s::LEN) {
            for (parity, sum) in row.sums(simd, channel, i).into_iter().enumerate() {
                store::<S>(sum * weight, folded, (3 * parity + channel) * pitch + i);
            }
        }
    }
}
