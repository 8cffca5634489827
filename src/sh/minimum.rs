//! The least value of each channel.

use glam::{DMat3, DVec3};

use super::{Sh, band};
use crate::sphere::chart::Chart;
use crate::sphere::raster::Raster;

/// The most dips that are followed to their bottom, in each channel.
const DIPS: usize = 12;

impl Sh {
    /// The least value of any channel in any direction.
    ///
    /// Up to degree 2 it is exact. Above that, a grid of six or more points to the shortest wave
    /// finds the dips, and a search follows the deepest to their bottom.
    pub fn minimum(&self) -> f64 {
        self.minima().min_element()
    }

    pub(super) fn is_quadratic(&self) -> bool {
        self.coefficients.iter().skip(band(2).end).all(|&colour| colour == DVec3::ZERO)
    }

    pub(super) fn minima(&self) -> DVec3 {
        // Dividing each channel by its largest brings any light into the range of f32.
        let scale =
            self.coefficients.iter().fold(DVec3::splat(1e-300), |most, c| most.max(c.abs()));
        let coefficients = self.coefficients.iter().map(|colour| colour / scale).collect();
        let scaled = Self { coefficients, quantity: self.quantity };
        if scaled.is_quadratic() {
            return scale
                * DVec3::from([0, 1, 2].map(|channel| scaled.least_of_quadratic(channel)));
        }
        let rows = (3 * self.degree()).max(32);
        let chart = Chart::panorama(2 * rows, rows).expect("a small chart");
        let raster = scaled.reconstruct(chart);
        let least = |channel| {
            let descend = |start| scaled.descend(channel, start, chart.column_measure() / 2.0);
            deepest_dips(&raster, channel).map(descend).fold(f64::INFINITY, f64::min)
        };
        scale * DVec3::from([0, 1, 2].map(least))
    }

    /// Bands 0 to 2 are c + b·n + n·An. For any λ that leaves A - λ positive definite, and with
    /// n = -(A - λ)⁻¹b / 2, the least on the sphere is at least c + λ + b·n / 2. The two are equal
    /// for the greatest λ with |n| ≤ 1: Moré and Sorensen, "Computing a Trust Region Step", 1983.
    ///
    /// `shaders/dering_low.wgsl` has the same steps.
    fn least_of_quadratic(&self, channel: usize) -> f64 {
        let p = self.polynomial().map(|colour| colour[channel]);
        let (constant, linear) = (p[0] - p[6], DVec3::new(p[3], p[1], p[2]));
        let [xy, yz, xz] = [p[4], p[5], p[7]].map(|term| term / 2.0);
        let matrix = DMat3::from_cols_array(&[p[8], xy, xz, xy, -p[8], yz, xz, yz, 3.0 * p[6]]);
        let reach = linear.length() + p[4..].iter().map(|term| 3.0 * term.abs()).sum::<f64>();
        let (mut below, mut above, mut bound) = (-reach, reach, -reach);
        for _ in 0..50 {
            let middle = below.midpoint(above);
            match solve_definite(matrix - DMat3::IDENTITY * middle, linear / -2.0) {
                Some(n) if n.length_squared() <= 1.0 => {
                    (below, bound) = (middle, middle + linear.dot(n) / 2.0);
                }
                _ => above = middle,
            }
        }
        constant + bound
    }

    /// A compass search, whose step halves whenever no neighbour is lower.
    fn descend(&self, channel: usize, mut direction: DVec3, mut step: f64) -> f64 {
        let mut least = self.at(direction)[channel];
        for _ in 0..24 {
            let (a, b) = direction.any_orthonormal_pair();
            let neighbours = [a, -a, b, -b].map(|side| (direction + side * step).normalize());
            match neighbours
                .into_iter()
                .map(|d| (self.at(d)[channel], d))
                .find(|(value, _)| *value < least)
            {
                Some(lower) => (least, direction) = lower,
                None => step /= 2.0,
            }
        }
        least
    }
}

/// The directions of a panorama's texels that are below their four neighbours, and promise to go
/// lowest.
fn deepest_dips(panorama: &Raster, channel: usize) -> impl Iterator<Item = DVec3> {
    let chart = panorama.chart();
    let (width, last_row) = (chart.width(), chart.height() - 1);
    let value = |x: usize, y: usize| {
        f64::from(panorama.texels[y.min(last_row) * width + x % width][channel])
    };
    let mut dips = Vec::new();
    for [_, x, y] in chart.places() {
        let middle = value(x, y);
        let across = [value(x + width - 1, y), value(x + 1, y)];
        let down = [value(x, y.saturating_sub(1)), value(x, y + 1)];
        if [across, down].as_flattened().iter().all(|&neighbour| neighbour >= middle) {
            dips.push((middle - fall(across, middle) - fall(down, middle), x, y));
        }
    }
    dips.sort_by(|a, b| a.0.total_cmp(&b.0));
    dips.into_iter().take(DIPS).map(move |(_, x, y)| chart.direction(0, x, y))
}

/// How far below `middle` the parabola through it and its two neighbours goes.
fn fall([before, after]: [f64; 2], middle: f64) -> f64 {
    (before - after).powi(2) / (8.0 * (before + after - 2.0 * middle)).max(f64::MIN_POSITIVE)
}

/// x with `matrix` x = `right`, by elimination, if the symmetric matrix is positive definite.
fn solve_definite(matrix: DMat3, right: DVec3) -> Option<DVec3> {
    let first = matrix.x_axis / matrix.x_axis.x;
    let [second, third] = [matrix.y_axis, matrix.z_axis].map(|column| column - first * column.x);
    let ratio = second.z / second.y;
    let last = third.z - ratio * third.y;
    let rest = right - first * right.x;
    let z = (rest.z - ratio * rest.y) / last;
    let y = rest.y / second.y - ratio * z;
    let x = right.x / matrix.x_axis.x - first.y * y - first.z * z;
    (matrix.x_axis.x > 0.0 && second.y > 0.0 && last > 0.0).then_some(DVec3::new(x, y, z))
}
