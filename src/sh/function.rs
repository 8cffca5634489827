//! Radiance from a function of the direction.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use glam::{DVec2, DVec3};

use super::Sh;
use super::gauss_grid::GaussGrid;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::check_degree;

/// A grid that is exact up to this band has points 0.28° apart, so the sun cannot fall between them.
const FINE_BAND: usize = 1279;
/// So many cells that have an edge in them are sampled again, at so many points.
const MOST_CELLS: usize = 8192;
const POINTS: usize = 377;

impl Sh {
    /// From a function of the unit direction, which may have edges and small lights.
    ///
    /// It is called 0.8 million times, 0.28° apart, and up to 3 million more along its edges. So a
    /// light of 0.4° or more is always found, and one as wide as the sun keeps its light within 1%.
    /// Beyond a hundred or so of them, the faintest are sampled only coarsely. Add smaller ones with
    /// [`Sh::cone`].
    ///
    /// ```
    /// let sun = |d: shproj::glam::DVec3| [if d.y > 0.0047_f64.cos() { 1.0 } else { 0.0 }; 3];
    /// let exact = shproj::Sh::cone([0.0, 1.0, 0.0], 0.0047, [1.0; 3], 2)?;
    /// assert!(shproj::Sh::from_fn(2, sun)?.error_against(&exact) < 0.01);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn from_fn<C: Into<DVec3>>(
        degree: usize,
        mut radiance: impl FnMut(DVec3) -> C,
    ) -> Result<Sh> {
        check_degree(degree)?;
        static GRID: LazyLock<GaussGrid> = LazyLock::new(|| GaussGrid::exact_to(FINE_BAND));
        let grid = &*GRID;
        let mut values = Vec::with_capacity(grid.rings.len() * grid.turns.len());
        grid.directions().for_each(|direction| values.push(radiance(direction).into()));
        for cell in cells_with_edges(grid, &values) {
            let samples = points_in(grid, cell).map(|direction| radiance(direction).into());
            values[cell] = samples.sum::<DVec3>() / POINTS as f64;
        }
        Self::from_values(grid, &values, degree)
    }

    /// The same for a function that you know to be smooth, in under a tenth of the time. It is called
    /// about 2 (degree + 64)² times, and the result is exact if it has nothing above band degree +
    /// 127. A light of a few degrees can be lost.
    ///
    /// ```
    /// let sh = shproj::Sh::from_smooth_fn(2, |d| [d.y * d.y, 0.0, 1.0])?;
    /// assert!(sh.at([0.0, 1.0, 0.0]).abs_diff_eq([1.0, 0.0, 1.0].into(), 1e-12));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn from_smooth_fn<C: Into<DVec3>>(
        degree: usize,
        radiance: impl FnMut(DVec3) -> C,
    ) -> Result<Sh> {
        check_degree(degree)?;
        let grid = GaussGrid::exact_to(2 * degree + 127);
        Self::from_values(
            &grid,
            &Vec::from_iter(grid.directions().map(radiance).map(Into::into)),
            degree,
        )
    }

    fn from_values(grid: &GaussGrid, values: &[DVec3], degree: usize) -> Result<Sh> {
        if !values.iter().all(|value| value.is_finite()) {
            return Err(Invalid::NotFinite("a value of the function").into());
        }
        Self::from_sums(grid.project(values, degree))
    }
}

/// Those beside a step, the ones with the most light at stake first.
fn cells_with_edges(grid: &GaussGrid, values: &[DVec3]) -> Vec<usize> {
    let (width, height) = (grid.turns.len(), grid.rings.len());
    // Unequal weights also see a change of hue.
    let levels: Vec<_> = values.iter().map(|value| value.dot(DVec3::new(0.7, 1.0, 0.43))).collect();
    let slight = 1e-3 * levels.iter().map(|level| level.abs()).sum::<f64>() / levels.len() as f64;
    // A smooth function's fourth difference is small beside its range, and a step's is not.
    let step = |five @ [a, b, c, d, e]: [f64; 5]| {
        let fourth = (a + e - 4.0 * (b + d) + 6.0 * c).abs();
        let range = || five.map(|value| (value - c).abs()).into_iter().fold(0.0, f64::max);
        if fourth > slight && fourth > 0.5 * range() { range() } else { 0.0 }
    };
    let mut cells = Vec::new();
    for (y, &(z, _)) in grid.rings.iter().enumerate() {
        let row = &levels[y * width..][..width];
        let around = [&row[width - 2..], row, &row[..2]].concat();
        let column = &levels[y.saturating_sub(2).min(height - 5) * width..];
        // A small disc can reach into a cell with no point of that row or column in it. Towards a
        // pole the cells are narrower, and at it they all touch.
        let reach = if y == 0 || y == height - 1 {
            width / 2
        } else {
            (1.0 - z * z).sqrt().recip().ceil() as usize
        };
        let mut jumps = vec![0.0_f64; width];
        for (x, &along) in around.windows(5).filter_map(|five| five.first_chunk()).enumerate() {
            let jump = step(along).max(step([0, 1, 2, 3, 4].map(|j| column[j * width + x])));
            if jump > 0.0 {
                for x in (x + width - reach..=x + width + reach).map(|x| x % width) {
                    jumps[x] = jumps[x].max(jump);
                }
            }
        }
        let stakes =
            (y * width..).zip(jumps).map(|(cell, jump)| (cell, jump * grid.solid_angle(y)));
        cells.extend(stakes.filter(|&(_, stake)| stake > 0.0));
    }
    cells.sort_by(|a, b| b.1.total_cmp(&a.1));
    cells.into_iter().take(MOST_CELLS).map(|(cell, _)| cell).collect()
}

/// Points that are even over a cell. A ring's weight is the height of its cells.
fn points_in(grid: &GaussGrid, cell: usize) -> impl Iterator<Item = DVec3> {
    let (ring, column) = (cell / grid.turns.len(), cell % grid.turns.len());
    let top = 1.0 - grid.rings[..ring].iter().map(|(_, weight)| weight).sum::<f64>();
    let (height, width) = (grid.rings[ring].1, TAU / grid.turns.len() as f64);
    (0..POINTS).map(move |i| {
        // A Fibonacci lattice, which has no rows for an edge to run along.
        let (down, across) = ((i as f64 + 0.5) / POINTS as f64, (i * 233 % POINTS) as f64 + 0.5);
        let (z, azimuth) =
            (top - height * down, width * (column as f64 + across / POINTS as f64 - 0.5));
        (DVec2::from_angle(azimuth) * (1.0 - z * z).sqrt()).extend(z)
    })
}
