//! The least value of each channel.

use glam::{DMat3, DVec2, DVec3};

use super::sampler::Sampler;
use super::{Sh, band};
use crate::sphere::chart::Chart;
use crate::sphere::raster::Raster;

const ROUNDS: usize = 24;
/// The most dips that are followed in each channel, for each row of the grid.
const DIPS_A_ROW: usize = 4;
/// The search's compass turns by this each round, so that it can follow a valley.
const GOLDEN_ANGLE: f64 = 2.399963;

/// A point of one channel, on its way down.
#[derive(Clone, Copy)]
struct Dip {
    channel: usize,
    direction: DVec3,
    value: f32,
    /// The angle to the next points to try, and how much higher the last ones were.
    step: f64,
    rise: f32,
}

impl Sh {
    /// The least value of any channel in any direction.
    ///
    /// Up to degree 2 it is exact. Above that, a grid of six or more points to the shortest wave
    /// finds the dips, and a search follows them to their bottom.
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
        let mut dips: Vec<_> = (0..3).flat_map(|channel| dips_of(&raster, channel)).collect();
        let sampler = Sampler::new(&scaled, 16 * dips.len());
        for round in 0..ROUNDS {
            descend(&mut dips, &sampler, DVec2::from_angle(GOLDEN_ANGLE * round as f64));
        }
        let mut least = DVec3::INFINITY;
        for Dip { channel, direction, .. } in
            [0, 1, 2].into_iter().filter_map(|channel| deepest(&dips, channel))
        {
            least[channel] = scaled.at(direction)[channel];
        }
        scale * least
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
}

/// A panorama's texels that promise to go lowest. A valley has few that are below all their
/// neighbours, so it is enough to be below those on one axis.
fn dips_of(panorama: &Raster, channel: usize) -> Vec<Dip> {
    let chart = panorama.chart();
    let (width, last_row) = (chart.width(), chart.height() - 1);
    let at = |x: usize, y: usize| panorama.texels[y.min(last_row) * width + x % width][channel];
    let mut bottoms = Vec::new();
    for [_, x, y] in chart.places() {
        let pairs =
            [[at(x + width - 1, y), at(x + 1, y)], [at(x, y.saturating_sub(1)), at(x, y + 1)]];
        let bottom = pairs.into_iter().filter_map(|pair| bottom_of_parabola(pair, at(x, y)));
        bottoms.extend(bottom.reduce(f32::min).map(|bottom| (bottom, x, y)));
    }
    bottoms.sort_by(|a, b| a.0.total_cmp(&b.0));
    let dip = |&(_, x, y): &(f32, usize, usize)| {
        let (direction, step) = (chart.direction(0, x, y), chart.column_measure() / 2.0);
        Dip { channel, direction, value: at(x, y), step, rise: 0.0 }
    };
    bottoms.iter().take(DIPS_A_ROW * chart.height()).map(dip).collect()
}

/// That through three values, if the middle one is the least.
fn bottom_of_parabola([before, after]: [f32; 2], middle: f32) -> Option<f32> {
    let fall =
        (before - after).powi(2) / (8.0 * (before + after - 2.0 * middle)).max(f32::MIN_POSITIVE);
    (middle <= before.min(after)).then_some(middle - fall)
}

fn deepest(dips: &[Dip], channel: usize) -> Option<Dip> {
    dips.iter()
        .copied()
        .filter(|dip| dip.channel == channel)
        .min_by(|a, b| a.value.total_cmp(&b.value))
}

/// One round of a compass search for each dip, whose step shrinks if no neighbour is lower. Those
/// that can no longer be the deepest are dropped.
fn descend(dips: &mut Vec<Dip>, sampler: &Sampler, compass: DVec2) {
    let neighbours = |dip: &Dip| {
        let (a, b) = dip.direction.any_orthonormal_pair();
        let sides = [compass, compass.perp(), -compass, -compass.perp()];
        sides.map(|side| (dip.direction + (a * side.x + b * side.y) * dip.step).normalize())
    };
    let tried: Vec<_> = dips.iter().flat_map(neighbours).collect();
    let values = sampler.at_each(&tried);
    for (dip, (tried, values)) in dips.iter_mut().zip(tried.chunks(4).zip(values.chunks(4))) {
        let (before, mut highest) = (dip.value, dip.value);
        for (&direction, value) in tried.iter().zip(values.iter().map(|colour| colour[dip.channel]))
        {
            highest = highest.max(value);
            if value < dip.value {
                (dip.direction, dip.value) = (direction, value);
            }
        }
        dip.rise = highest - dip.value;
        dip.step *= if dip.value < before { 1.0 } else { 0.55 };
    }
    let least = [0, 1, 2].map(|channel| deepest(dips, channel).map_or(f32::MAX, |dip| dip.value));
    dips.retain(|dip| dip.value - 2.0 * dip.rise <= least[dip.channel]);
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
