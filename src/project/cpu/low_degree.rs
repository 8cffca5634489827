//! A small grid's samples to the first nine coefficients: the weighted basis is a table, and the
//! sums stay in registers. This is what many small probes need.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, prelude::*};
use glam::DVec3;

use super::samples::Samples;
use crate::error::Result;
use crate::exec::simd::{LANES, level, load};
use crate::sh::Sh;
use crate::sphere::basis::{Basis, count, parity};
use crate::sphere::fold::Fold;

const LOW_DEGREE: usize = 2;
const COUNT: usize = count(LOW_DEGREE);
const PARITIES: [usize; COUNT] = {
    let (mut parities, mut i) = ([0; COUNT], 0);
    while i < COUNT {
        let l = i.isqrt();
        parities[i] = parity(l, i as isize - (l * l + l) as isize);
        i += 1;
    }
    parities
};

/// Each basis function times solid angle, at neighbouring folded columns.
#[derive(Clone, Zeroable)]
#[repr(align(64))]
struct Weights([[f32; LANES]; COUNT]);

/// For each patch, row after row. Each row is padded with zeros.
pub(super) struct WeightedBasis(Vec<Vec<Weights>>);

impl WeightedBasis {
    /// With more samples the table would outgrow the cache, and its sums in f32 would grow long.
    pub fn suits(fold: &Fold, degree: usize) -> bool {
        degree <= LOW_DEGREE && fold.size().iter().product::<usize>() <= 2048
    }

    pub fn new(fold: &Fold) -> Self {
        let per_row = fold.columns.len().div_ceil(LANES);
        let mut tables =
            vec![vec![Weights::zeroed(); fold.rows.len() * per_row]; fold.patches.len()];
        let basis = Basis::shared(LOW_DEGREE);
        for (j, row) in fold.rows.iter().enumerate() {
            for (i, column) in fold.columns.iter().enumerate() {
                let solid_angle = fold.solid_angle(column, row);
                for (patch, table) in fold.patches.iter().zip(&mut tables) {
                    let Weights(weights) = &mut table[j * per_row + i / LANES];
                    basis.for_each(fold.direction(patch, column, row).normalize(), |k, y| {
                        weights[k][i % LANES] = (y * solid_angle) as f32;
                    });
                }
            }
        }
        Self(tables)
    }

    pub fn project(&self, fold: &Fold, samples: &Samples, degree: usize) -> Result<Sh> {
        let mut sums = vec![DVec3::ZERO; COUNT];
        dispatch!(level(), simd => self.add(simd, fold, samples, &mut sums));
        sums.truncate(count(degree));
        Sh::from_sums(sums)
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, fold: &Fold, samples: &Samples, sums: &mut [DVec3]) {
        let (columns, per_row) = (fold.columns.len(), fold.columns.len().div_ceil(LANES));
        for (patch, table) in fold.patches.iter().zip(&self.0) {
            for channel in 0..3 {
                let mut totals = [S::f32s::splat(simd, 0.0); COUNT];
                for (j, weights) in table.chunks_exact(per_row).enumerate() {
                    let row = samples.row(&patch.mirrors, j);
                    for i in (0..columns).step_by(S::f32s::LEN) {
                        let by_parity = row.sums(simd, channel, i);
                        for k in 0..COUNT {
                            let weight = load(simd, &weights[i / LANES].0[k], i % LANES);
                            totals[k] = by_parity[PARITIES[k]].mul_add(weight, totals[k]);
                        }
                    }
                }
                for (sum, total) in sums.iter_mut().zip(totals) {
                    sum[channel] += f64::from(total.reduce_sum());
                }
            }
        }
    }
}
