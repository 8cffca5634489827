//! The sample grid: a small stand-in for a large image, with the same projection.
//!
//! Inside a small tile, basis x solid angle is a smooth function f of the texel's position, so the
//! polynomial through its values at 8x8 Chebyshev points p matches it to rounding:
//!
//! ```text
//! Σ_texels v(t) f(t)  =  Σ_texels v(t) Σ_p L_p(t) f(p)  =  Σ_p f(p) [Σ_texels v(t) L_p(t)]
//! ```
//!
//! The bracket, with the Lagrange weights L, is the sample at p. No smoothness is asked of the
//! image v, so a sun of one texel survives. Tiles divide the axis evenly, not the texels, which
//! keeps the samples mirror-symmetric at any size. A small image is its own grid.
//!
//! For the rate at which such polynomials converge, see Trefethen, "Approximation Theory and
//! Approximation Practice", SIAM 2013, chapter 8.

use std::f64::consts::PI;
use std::ops::Range;

use crate::sphere::chart::{Chart, Kind, azimuth, depression};
use crate::sphere::fold::{Fold, Line};
use crate::sphere::spacing::{Spacing, centre};

/// Samples along each side of a tile.
pub(crate) const POINTS: usize = 8;

/// Where a tile's samples are along each side, from -1 to 1.
pub(crate) fn chebyshev_points() -> [f64; POINTS] {
    std::array::from_fn(|k| -(PI * (k as f64 + 0.5) / POINTS as f64).cos())
}

/// The polynomials that are 1 at one of those points and 0 at the others.
fn lagrange_weights() -> impl Fn(f64) -> [f64; POINTS] {
    let points = chebyshev_points();
    let product = move |x: f64, k: usize| {
        (0..POINTS).filter(|&j| j != k).map(|j| x - points[j]).product::<f64>()
    };
    let scales: [f64; POINTS] = std::array::from_fn(|k| product(points[k], k).recip());
    move |x| std::array::from_fn(|k| product(x, k) * scales[k])
}

/// The samples that stand for a chart's texels.
pub(crate) struct Grid {
    pub chart: Chart,
    pub condensed: bool,
    pub columns: Axis,
    pub rows: Axis,
}

/// One direction of a grid. Tile k holds samples 8k to 8k+7.
pub(crate) struct Axis {
    /// The first texel of each tile, and then the number of texels.
    pub bounds: Vec<usize>,
    /// What each texel adds to the samples of its tile.
    pub weights: Vec<[f32; POINTS]>,
    samples: Vec<Line>,
}

impl Grid {
    /// The smallest grid that is exact up to `degree`, for a chart that [has one](Chart::has_grid).
    pub fn new(chart: Chart, degree: usize) -> Self {
        Self::with_tiles_up_to(chart, degree, f64::INFINITY)
    }

    /// The same, with tiles of at most `angle` radians.
    pub fn with_tiles_up_to(chart: Chart, degree: usize, angle: f64) -> Self {
        let height = chart.texel_angles().y * chart.height() as f64;
        let [across, down] = tiles(chart, degree);
        let down = down.max((height / angle).ceil() as usize);
        let across = across.max(if chart.kind() == Kind::Cube { down } else { 2 * down });
        if chart.folds() && across * down * POINTS * POINTS >= chart.width() * chart.height() {
            return Self::of_texels(chart);
        }
        // A panorama's solid angle vanishes at the poles. It goes into the weights, exactly, where
        // interpolating it would drown a lit texel there.
        Self {
            chart,
            condensed: true,
            columns: Axis::condensed(chart.columns(), across, |x| {
                chart.columns().share(x) * chart.column_measure()
            }),
            rows: Axis::condensed(chart.rows(), down, |y| chart.row_measure(y)),
        }
    }

    /// For a small panorama up to degree 3, one tile is exact: see [`Axis::around`] and
    /// [`Axis::from_pole_to_pole`]. With more rows, its sums in f32 would grow long.
    pub fn of_one_tile(chart: Chart, degree: usize) -> Option<Self> {
        let suits = chart.kind() == Kind::Panorama && degree <= 3 && chart.height() <= 256;
        suits.then(|| Self {
            chart,
            condensed: true,
            columns: Axis::around(chart),
            rows: Axis::from_pole_to_pole(chart),
        })
    }

    /// The grid whose samples are the texels.
    pub fn of_texels(chart: Chart) -> Self {
        let [columns, rows] = Line::of_texels(chart).map(Axis::of_texels);
        Self { chart, condensed: false, columns, rows }
    }

    pub fn fold(&self) -> Fold {
        Fold::new(self.chart, &self.columns.samples, &self.rows.samples)
    }

    /// About how many samples [`Grid::new`] gives, without the cost of making it.
    pub fn samples(chart: Chart, degree: usize) -> usize {
        let [across, down] = tiles(chart, degree);
        chart.faces() * (across * down * POINTS * POINTS).min(chart.width() * chart.height())
    }

    /// Tiles across and down one face.
    #[cfg(feature = "gpu")]
    pub fn tiles(&self) -> [usize; 2] {
        self.size().map(|samples| samples.div_ceil(POINTS))
    }

    /// Samples across and down one face.
    pub fn size(&self) -> [usize; 2] {
        [self.columns.samples.len(), self.rows.samples.len()]
    }
}

/// Tiles across and down a face. The fits keep any one lit texel within 2e-6, which a test checks.
fn tiles(chart: Chart, degree: usize) -> [usize; 2] {
    let fit = |slope: f64, offset: f64| (slope * degree as f64 + offset).ceil() as usize;
    // Large images get more tiles than accuracy needs: sums stay short and a GPU has work to share.
    let for_size = (chart.height() / 128).min(32);
    match chart.kind() {
        Kind::Cube => [fit(0.62, 2.75).max(4).max(for_size); 2],
        _ => [2, 1].map(|factor| factor * fit(0.96, 2.0).max(for_size)),
    }
}

impl Axis {
    fn of_texels(samples: Vec<Line>) -> Self {
        let texels = samples.len();
        Self {
            bounds: (0..texels).step_by(POINTS).chain([texels]).collect(),
            weights: (0..texels)
                .map(|i| std::array::from_fn(|k| f32::from(k == i % POINTS)))
                .collect(),
            samples,
        }
    }

    fn condensed(spacing: Spacing, tiles: usize, measure: impl Fn(usize) -> f64) -> Self {
        let (points, lagrange) = (chebyshev_points(), lagrange_weights());
        // A texel belongs to the tile that holds its centre.
        let first_of = |tile: usize| {
            let start = 2 * tile * spacing.cells() + tiles * usize::from(spacing.on_border);
            (start + tiles - 1) / (2 * tiles)
        };
        let bounds: Vec<_> = (0..tiles).map(first_of).chain([spacing.texels]).collect();
        let mut weights = Vec::with_capacity(spacing.texels);
        let mut samples = Vec::with_capacity(tiles * POINTS);
        for tile in 0..tiles {
            let middle = centre(tile, tiles);
            samples.extend(
                points.map(|point| Line { position: middle + point / tiles as f64, measure: 1.0 }),
            );
            weights.extend((bounds[tile]..bounds[tile + 1]).map(|i| {
                let (x, measure) = ((spacing.position(i) - middle) * tiles as f64, measure(i));
                lagrange(x).map(|weight| (weight * measure) as f32)
            }));
        }
        Self { bounds, weights, samples }
    }

    /// Along a row, the basis has frequencies up to 3. Eight even samples and Dirichlet's kernel
    /// give those exactly.
    fn around(chart: Chart) -> Self {
        let (spacing, positions) = (chart.columns(), std::array::from_fn(|k| centre(k, POINTS)));
        let dirichlet = |apart: f64| {
            let cosine = azimuth(apart).cos();
            // 1 + 2 (cos x + cos 2x + cos 3x)
            ((8.0 * cosine + 4.0) * cosine - 4.0) * cosine - 1.0
        };
        Self::of_one_tile(positions, spacing.texels, |x| {
            let measure = spacing.share(x) * chart.column_measure() / POINTS as f64;
            positions.map(|position| dirichlet(spacing.position(x) - position) * measure)
        })
    }

    /// Down a column it has them too. With t = tan(depression / 2), that times (1 + t²)³ is a
    /// polynomial of degree 6, which Lagrange's weights give exactly.
    fn from_pole_to_pole(chart: Chart) -> Self {
        let (points, lagrange) = (chebyshev_points(), lagrange_weights());
        let positions = points.map(|t| 2.0 * t.atan() / depression(1.0));
        let stretch = |t: f64| (1.0 + t * t).powi(3);
        Self::of_one_tile(positions, chart.height(), |y| {
            let t = (depression(chart.rows().position(y)) / 2.0).tan();
            let (weights, measure) = (lagrange(t), chart.row_measure(y) / stretch(t));
            std::array::from_fn(|k| weights[k] * stretch(points[k]) * measure)
        })
    }

    fn of_one_tile(
        positions: [f64; POINTS],
        texels: usize,
        weights: impl Fn(usize) -> [f64; POINTS],
    ) -> Self {
        Self {
            bounds: vec![0, texels],
            weights: (0..texels).map(|i| weights(i).map(|weight| weight as f32)).collect(),
            samples: positions.map(|position| Line { position, measure: 1.0 }).into(),
        }
    }

    /// The part of `texels` that lies in `tile`.
    pub fn texels_in(&self, tile: usize, texels: Range<usize>) -> Range<usize> {
        self.bounds[tile].max(texels.start)..self.bounds[tile + 1].min(texels.end)
    }

    /// The tiles that `length` texels from `start` touch.
    pub fn tiles_over(&self, start: usize, length: usize) -> Range<usize> {
        let tile_of = |texel| self.bounds.partition_point(|&bound| bound <= texel) - 1;
        tile_of(start)..tile_of(start + length - 1) + 1
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::sphere::basis::Basis;

    /// The error with which the samples of its tile stand for one lit texel of the first face.
    fn error(grid: &Grid, basis: &Basis, [x, y]: [usize; 2]) -> f64 {
        let chart = grid.chart;
        let exact: Vec<_> = basis
            .at(chart.direction(0, x, y))
            .iter()
            .map(|v| v * chart.solid_angle(x, y))
            .collect();
        let mut left = exact.clone();
        let points = |axis: &Axis, texel: usize| -> [(f64, f64); POINTS] {
            let first = axis.tiles_over(texel, 1).start * POINTS;
            std::array::from_fn(|k| {
                (axis.samples[first + k].position, axis.weights[texel][k].into())
            })
        };
        for (s, across) in points(&grid.columns, x) {
            for (t, down) in points(&grid.rows, y) {
                let (a, d) = (azimuth(s), depression(t));
                let (direction, density) = match chart.kind() {
                    Kind::Cube => (
                        DVec3::new(1.0, -t, -s),
                        chart.face_solid_angle(s, t) / chart.column_measure().powi(2),
                    ),
                    _ => (DVec3::new(a.sin(), -d.tan(), a.cos()), 1.0),
                };
                basis.for_each(direction.normalize(), |i, value| {
                    left[i] -= value * across * down * density
                });
            }
        }
        let norm = |values: &[f64]| values.iter().map(|v| v * v).sum::<f64>().sqrt();
        norm(&left) / norm(&exact)
    }

    #[test]
    fn one_tile_keeps_any_texel_of_a_small_panorama() {
        let chart = Chart::panorama(37, 19).unwrap();
        let grid = Grid::of_one_tile(chart, 3).unwrap();
        for i in 0..37 * 19 {
            assert!(error(&grid, Basis::shared(3), [i % 37, i / 37]) < 2e-7, "texel {i}");
        }
    }

    /// Interpolation is worst where the chart is coarsest: in the tiles at its middle.
    #[test]
    fn the_tiles_keep_one_lit_texel_within_two_millionths() {
        for degree in (0..=40).chain([63, 64, 100, 127, 128]) {
            // Few enough texels that the degree, not the size, sets the number of tiles.
            let size = 400 + 20 * degree;
            for chart in [Chart::cube(size).unwrap(), Chart::panorama(2 * size, size).unwrap()] {
                let (grid, basis) = (Grid::new(chart, degree), Basis::shared(degree));
                let along = |axis: &Axis, quarter: usize| {
                    let tile = &axis.bounds[(axis.bounds.len() - 1) / 2..];
                    tile[0] + (tile[1] - 1 - tile[0]) * quarter / 4
                };
                for i in 0..25 {
                    let error = error(
                        &grid,
                        basis,
                        [along(&grid.columns, i % 5), along(&grid.rows, i / 5)],
                    );
                    assert!(error < 2e-6, "{error:.1e} at degree {degree} on {chart:?}");
                }
            }
        }
    }
}
