//! Coefficients back to texels.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::Sh;
use super::sampler::Sampler;
use crate::error::Result;
use crate::exec::cancel::{Cancel, Cancelled};
use crate::exec::parallel::in_order;
use crate::sphere::basis::index;
use crate::sphere::chart::{Chart, Kind, ROWS_TO_NATIVE, azimuth, depression};
use crate::sphere::fold::{Fold, Octet, Patch};
use crate::sphere::raster::Raster;

/// The fewest folded texels that are worth another thread.
const LEAST_TASK: usize = 4096;
/// Up to this degree, a panorama's Fourier series are short enough to sum at every texel.
const FASTER_BY_ROWS: usize = 5;

/// The rows of texels, at most four, that are the mirror images of one folded row.
struct MirroredRows<'a> {
    patch: &'a Patch,
    number: usize,
    /// Each with its face and its y.
    rows: Vec<([usize; 2], &'a mut [[f32; 3]])>,
}

impl<'a> MirroredRows<'a> {
    /// Shares out the rows of `texels`, so that threads can fill them side by side.
    fn all(fold: &'a Fold, chart: Chart, texels: &'a mut [[f32; 3]]) -> Vec<Self> {
        let mut unshared: Vec<_> = texels.chunks_mut(chart.width()).map(Some).collect();
        let mut all = Vec::new();
        for patch in &fold.patches {
            for number in 0..fold.rows.len() {
                let places =
                    patch.mirrors.iter().map(|mirror| [mirror.face, mirror.at([0, number])[1]]);
                let take = |[face, y]: [usize; 2]| {
                    Some(([face, y], unshared[face * chart.height() + y].take()?))
                };
                all.push(Self { patch, number, rows: places.filter_map(take).collect() });
            }
        }
        all
    }

    fn fill(&mut self, values: &[Octet]) {
        for (place, row) in &mut self.rows {
            for (octant, mirror) in self.patch.mirrors.iter().enumerate() {
                if [mirror.face, mirror.at([0, self.number])[1]] == *place {
                    for (column, value) in values.iter().enumerate() {
                        row[mirror.at([column, 0])[0]] = value.colour(octant);
                    }
                }
            }
        }
    }
}

impl Sh {
    /// The function's value at the centre of every texel of `chart`. Ringing may leave some
    /// negative. What lies outside a disc is black.
    pub fn reconstruct(&self, chart: Chart) -> Raster {
        self.reconstruct_until(chart, &Cancel::new()).expect("nothing can cancel it")
    }

    /// As [`reconstruct`](Self::reconstruct), but `cancel` can stop it.
    pub fn reconstruct_until(&self, chart: Chart, cancel: &Cancel) -> Result<Raster> {
        let mut texels = vec![[0.0; 3]; chart.texels() as usize];
        if chart.kind() == Kind::Panorama && (self.degree() <= FASTER_BY_ROWS || !chart.folds()) {
            self.fill_panorama(chart, &mut texels, cancel)?;
        } else if chart.folds() {
            self.fill_folded(chart, &mut texels, cancel)?;
        } else {
            self.fill_each(chart, &mut texels, cancel)?;
        }
        Ok(Raster { chart, texels })
    }

    fn fill_each(
        &self,
        chart: Chart,
        texels: &mut [[f32; 3]],
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let sampler = Sampler::new(self, texels.len());
        texels.par_chunks_mut(chart.width()).enumerate().try_for_each(|(number, row)| {
            cancel.check()?;
            let (face, y) = (number / chart.height(), number % chart.height());
            let columns = chart.columns_in_use(y);
            let directions: Vec<_> = columns.clone().map(|x| chart.direction(face, x, y)).collect();
            row[columns].copy_from_slice(bytemuck::cast_slice(&sampler.at_each(&directions)));
            Ok(())
        })
    }

    /// Each direction in the first octant gives eight mirrored texels.
    fn fill_folded(
        &self,
        chart: Chart,
        texels: &mut [[f32; 3]],
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        let fold = Fold::of_texels(chart);
        let sampler = Sampler::new(self, fold.size().iter().product());
        let mut all = MirroredRows::all(&fold, chart, texels);
        let work = |task: &mut [MirroredRows]| {
            cancel.check()?;
            let mut values = vec![Octet::zeroed(); fold.columns.len()];
            for rows in task {
                let direction =
                    |column| fold.direction(rows.patch, column, &fold.rows[rows.number]);
                sampler.mirrored(&Vec::from_iter(fold.columns.iter().map(direction)), &mut values);
                rows.fill(&values);
            }
            Ok(())
        };
        in_order(all.chunks_mut(LEAST_TASK.div_ceil(fold.columns.len())), usize::MAX, work, Ok)
    }

    /// In the frame whose pole is +Y, a row is a Fourier series. Its left half mirrors its right.
    fn fill_panorama(
        &self,
        chart: Chart,
        texels: &mut [[f32; 3]],
        cancel: &Cancel,
    ) -> Result<(), Cancelled> {
        // Coefficients that overflow as they turn are far beyond the range of f32.
        let Ok(sh) = self.transformed(ROWS_TO_NATIVE.transpose()) else {
            texels.fill([f32::INFINITY; 3]);
            return Ok(());
        };
        let width = chart.width();
        let azimuths: Vec<_> =
            (width / 2..width).map(|x| azimuth(chart.columns().position(x))).collect();
        let wave = |m: usize| {
            azimuths.iter().map(|azimuth| DVec2::from_angle(m as f64 * azimuth)).collect()
        };
        let waves: Vec<Vec<DVec2>> = (0..=sh.degree()).map(wave).collect();
        texels.par_chunks_mut(width).enumerate().try_for_each(|(y, row)| {
            cancel.check()?;
            sh.fill_row(depression(chart.rows().position(y)), &waves, row);
            Ok(())
        })
    }

    /// `waves` has cos mφ and sin mφ for each m, at each column of the row's right half.
    fn fill_row(&self, depression: f64, waves: &[Vec<DVec2>], row: &mut [[f32; 3]]) {
        let (down, radius) = depression.sin_cos();
        // The cosine and sine sums of each channel, at each column.
        let mut sums = vec![[DVec2::ZERO; 3]; waves[0].len()];
        for (m, wave) in waves.iter().enumerate() {
            let (mut cosine, mut sine) = (DVec3::ZERO, DVec3::ZERO);
            self.basis().for_each_in_order(m, -down, |l, q| {
                cosine += self.coefficients[index(l, m as isize)] * q;
                sine += self.coefficients[index(l, -(m as isize))] * q;
            });
            let terms = [0, 1, 2]
                .map(|channel| DVec2::new(cosine[channel], sine[channel]) * radius.powi(m as i32));
            for (sums, wave) in sums.iter_mut().zip(wave) {
                for (sum, term) in sums.iter_mut().zip(terms) {
                    *sum += term * wave;
                }
            }
        }
        let width = row.len();
        for (x, sums) in (width / 2..).zip(sums) {
            row[x] = sums.map(|sum| (sum.x + sum.y) as f32);
            row[width - 1 - x] = sums.map(|sum| (sum.x - sum.y) as f32);
        }
    }
}
