//! Least squares, for samples that do not cover the sphere evenly.
//!
//! The normal matrix is Σ w Y(i) Y(j). A product of two harmonics has no band above 2L, so the
//! weights matter only through their own projection to 2L, and a sample costs L² and not L⁴.

use std::f64::consts::PI;

use glam::DVec3;

use super::Sh;
use super::gauss_grid::GaussGrid;
use crate::error::invalid::Invalid;
use crate::error::{Error, Result};
use crate::exec::cancel::Cancel;
use crate::exec::parallel::in_order;
use crate::sphere::basis::{Basis, count, unit};
use crate::sphere::raster::Raster;

const HIGHEST_DEGREE: usize = 32;
/// Texels in one thread's task.
const TASK: usize = 1 << 14;
/// A pivot below this, beside the 1 of an even cover, is rounding.
const LEAST_PIVOT: f64 = 1e-11;

/// What a fit needs to know of its samples.
struct Moments {
    degree: usize,
    /// Σ w Y up to twice the degree, and Σ w colour Y.
    weights: Vec<f64>,
    light: Vec<DVec3>,
}

impl Sh {
    /// The radiance that comes closest to (direction, colour, weight) samples, up to degree 32.
    /// Unlike a projection, it does not take the gaps between them for black.
    ///
    /// It minimises the weighted mean of the squared error, plus `damping` times the mean squared
    /// Laplacian, which keeps it smooth across gaps. Start with 1e-3 at degree 2. With none, it fails if many
    /// functions fit equally well.
    ///
    /// ```
    /// use shproj::{Sh, glam::DVec3};
    ///
    /// // Four samples fix degree 1.
    /// let directions = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X];
    /// let sh = Sh::fit(directions.map(|d| (d, [2.0 + d.y; 3], 1.0)), 1, 0.0)?;
    /// assert!((sh.at(DVec3::NEG_Y).x - 1.0).abs() < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn fit(
        samples: impl IntoIterator<Item = (impl Into<DVec3>, impl Into<DVec3>, impl Into<f64>)>,
        degree: usize,
        damping: f64,
    ) -> Result<Sh> {
        check_fit(degree, damping)?;
        let mut moments = Moments::new(degree);
        for (number, (direction, colour, weight)) in samples.into_iter().enumerate() {
            moments.add(number, unit(direction.into()), colour.into(), weight.into())?;
        }
        moments.solve(damping)
    }

    /// The same for an image's texels, each weighted by its solid angle times its number in `mask`.
    /// Those with 0, such as a tripod's, have no part in it.
    ///
    /// ```
    /// use shproj::{Chart, Sh};
    ///
    /// let sky = Sh::hemisphere([0.0, 1.0, 0.0], [1.0; 3], [0.2; 3], 2)?;
    /// let image = sky.reconstruct(Chart::panorama(64, 32)?);
    /// let upper_half: Vec<f32> = (0..64 * 32).map(|i| if i < 64 * 16 { 1.0 } else { 0.0 }).collect();
    /// assert!(Sh::fit_masked(&image, &upper_half, 2, 0.0)?.error_against(&sky) < 1e-5);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn fit_masked(image: &Raster, mask: &[f32], degree: usize, damping: f64) -> Result<Sh> {
        Self::fit_masked_until(image, mask, degree, damping, &Cancel::new())
    }

    /// As [`fit_masked`](Self::fit_masked), unless `cancel` stops it.
    pub(crate) fn fit_masked_until(
        image: &Raster,
        mask: &[f32],
        degree: usize,
        damping: f64,
        cancel: &Cancel,
    ) -> Result<Sh> {
        check_fit(degree, damping)?;
        let (chart, texels) = (image.chart(), image.texels.len());
        if mask.len() != texels {
            return Err(Invalid::MaskLength { texels, given: mask.len() }.into());
        }
        let work = |first: usize| {
            cancel.check()?;
            let mut moments = Moments::new(degree);
            for i in (first..texels.min(first + TASK)).filter(|&i| mask[i] != 0.0) {
                let (x, row) = (i % chart.width(), i / chart.width());
                let (face, y) = (row / chart.height(), row % chart.height());
                let (colour, weight) = (image.texels[i].map(f64::from), f64::from(mask[i]));
                moments.add(
                    i,
                    chart.direction(face, x, y),
                    colour.into(),
                    weight * chart.solid_angle(x, y),
                )?;
            }
            Ok::<_, Error>(moments)
        };
        let mut total = Moments::new(degree);
        in_order((0..texels).step_by(TASK), usize::MAX, work, |moments| {
            total.include(&moments);
            Ok(())
        })?;
        total.solve(damping)
    }
}

fn check_fit(degree: usize, damping: f64) -> Result<()> {
    if degree > HIGHEST_DEGREE {
        return Err(Invalid::Range { what: "a fit's degree", range: "at most 32" }.into());
    }
    if !(damping >= 0.0 && damping.is_finite()) {
        return Err(Invalid::Range { what: "the damping", range: "0 or more" }.into());
    }
    Ok(())
}

impl Moments {
    fn new(degree: usize) -> Self {
        Self {
            degree,
            weights: vec![0.0; count(2 * degree)],
            light: vec![DVec3::ZERO; count(degree)],
        }
    }

    fn add(&mut self, number: usize, direction: DVec3, colour: DVec3, weight: f64) -> Result<()> {
        let light = colour * weight;
        if !direction.is_finite() || !light.is_finite() {
            return Err(Invalid::Sample(number).into());
        }
        if weight < 0.0 {
            return Err(Invalid::Range { what: "a fit's weights", range: "0 or more" }.into());
        }
        Basis::shared(2 * self.degree).for_each(direction, |i, y| {
            self.weights[i] += weight * y;
            if let Some(sum) = self.light.get_mut(i) {
                *sum += light * y;
            }
        });
        Ok(())
    }

    fn include(&mut self, other: &Self) {
        for (sum, more) in self.weights.iter_mut().zip(&other.weights) {
            *sum += more;
        }
        for (sum, more) in self.light.iter_mut().zip(&other.light) {
            *sum += more;
        }
    }

    fn solve(self, damping: f64) -> Result<Sh> {
        if self.weights[0] <= 0.0 {
            return Err(Invalid::NoSamples.into());
        }
        // With this, an even cover of the sphere gives the unit matrix.
        let scale = (4.0 * PI).sqrt() / self.weights[0];
        let mut matrix = self.normal_matrix(scale);
        for (i, row) in matrix.iter_mut().enumerate() {
            row[i] += damping * ((i.isqrt() * (i.isqrt() + 1)) as f64).powi(2);
        }
        let right = self.light.iter().map(|sum| sum * scale).collect();
        Sh::from_sums(
            solve_by_cholesky(matrix, right).ok_or(Invalid::Underdetermined(self.degree))?,
        )
    }

    /// Each row is the projection of the weights times one harmonic.
    fn normal_matrix(&self, scale: f64) -> Vec<Vec<f64>> {
        let grid = GaussGrid::exact_to(4 * self.degree);
        let weights = grid
            .evaluate(&Vec::from_iter(self.weights.iter().map(|sum| DVec3::splat(sum * scale))));
        // The three channels make three rows at a time.
        let three_rows = |first: usize| {
            let harmonic =
                |i: usize| DVec3::AXES.get(i.wrapping_sub(first)).copied().unwrap_or_default();
            let values = grid.evaluate(&Vec::from_iter((0..self.light.len()).map(harmonic)));
            let values: Vec<_> =
                values.iter().zip(&weights).map(|(value, weight)| value * weight).collect();
            let sums = grid.project(&values, self.degree);
            [0, 1, 2].map(|channel| Vec::from_iter(sums.iter().map(|sum| sum[channel])))
        };
        (0..self.light.len()).step_by(3).flat_map(three_rows).take(self.light.len()).collect()
    }
}

/// `None` unless the symmetric matrix is positive definite.
fn solve_by_cholesky(mut matrix: Vec<Vec<f64>>, mut values: Vec<DVec3>) -> Option<Vec<DVec3>> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for i in 0..matrix.len() {
        let (above, [row, ..]) = matrix.split_at_mut(i) else { break };
        for (j, other) in above.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], other)) / other[j];
        }
        row[i] = Some(row[i] - dot(&row[..i], row)).filter(|&pivot| pivot > LEAST_PIVOT)?.sqrt();
        let known: DVec3 =
            values[..i].iter().zip(&*row).map(|(value, factor)| value * factor).sum();
        values[i] = (values[i] - known) / row[i];
    }
    for (i, row) in matrix.iter().enumerate().rev() {
        let solved = values[i] / row[i];
        for (value, factor) in values[..i].iter_mut().zip(row) {
            *value -= solved * factor;
        }
        values[i] = solved;
    }
    Some(values)
}
