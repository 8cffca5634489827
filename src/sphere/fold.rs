//! Folding: one evaluation of the basis for eight samples.
//!
//! Samples come in eights, mirrored in x, y and z, and each basis function is even or odd in each
//! axis. So a coefficient needs only the octant where x, y, z ≥ 0, and there the one signed sum of
//! the eight that matches its [`parity`](super::basis::parity).

use std::ops::{Add, Range, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::{DMat3, DVec3};

use super::chart::{Chart, Kind, azimuth, depression};
use super::spacing::centre;
use crate::exec::simd::level;

/// Octant o has x < 0 if bit 0 is set, y < 0 for bit 1 and z < 0 for bit 2.
pub(crate) const OCTANTS: usize = 8;

pub(crate) fn octant_of(direction: DVec3) -> usize {
    direction.is_negative_bitmask() as usize
}

/// Turns a value for each octant into the signed sum for each parity, which changes sign for each
/// axis that is both mirrored and odd. It is its own transpose, so it also goes the other way.
#[inline(always)]
pub(crate) fn sum_with_signs<T: Copy + Add<Output = T> + Sub<Output = T>>(
    values: &mut [T; OCTANTS],
) {
    for bit in [1, 2, 4] {
        for even in 0..OCTANTS {
            if even & bit == 0 {
                let (a, b) = (values[even], values[even + bit]);
                (values[even], values[even + bit]) = (a + b, a - b);
            }
        }
    }
}

/// A colour for each octant or for each parity: eight reds, eight greens and eight blues.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Octet(pub [[f32; OCTANTS]; 3]);

impl Octet {
    #[inline(always)]
    pub fn colour(&self, octant: usize) -> [f32; 3] {
        [self.0[0][octant], self.0[1][octant], self.0[2][octant]]
    }

    #[inline(always)]
    pub fn set_colour(&mut self, octant: usize, colour: [f32; 3]) {
        [self.0[0][octant], self.0[1][octant], self.0[2][octant]] = colour;
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        let [red, green, blue] = &self.0;
        [
            f32x8::from_slice(simd, red),
            f32x8::from_slice(simd, green),
            f32x8::from_slice(simd, blue),
        ]
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, channels: [f32x8<S>; 3]) {
        for (own, channel) in self.0.iter_mut().zip(channels) {
            channel.store_slice(own);
        }
    }
}

/// [`sum_with_signs`] for each channel of each.
pub(crate) fn mix_mirrors(octets: &mut [Octet]) {
    dispatch!(level(), _ => {
        for channel in bytemuck::cast_slice_mut::<_, [f32; OCTANTS]>(octets) {
            sum_with_signs(channel);
        }
    });
}

/// The face size from which the series for a texel's solid angle is within 1e-7.
pub(crate) const SERIES_FROM: usize = 64;

/// A column or row of samples.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    /// From -1 to 1 across or down the face.
    pub position: f64,
    /// The part of the texels' measure that is left to apply.
    pub measure: f64,
}

impl Line {
    /// The columns and the rows of a chart's texels.
    pub fn of_texels(chart: Chart) -> [Vec<Self>; 2] {
        let column =
            |x| Self { position: centre(x, chart.width()), measure: chart.column_measure() };
        let row = |y| Self { position: centre(y, chart.height()), measure: chart.row_measure(y) };
        [(0..chart.width()).map(column).collect(), (0..chart.height()).map(row).collect()]
    }
}

/// The samples' first octant: a quarter of three faces, or an eighth of a panorama.
pub(crate) struct Fold {
    chart: Chart,
    pub columns: Vec<Node>,
    pub rows: Vec<Node>,
    pub patches: Vec<Patch>,
}

/// A column or row of the octant.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// On a cube, the distance from the face's middle, and 1. On a panorama, the sine and cosine of
    /// the angle from +Z or from the horizon.
    pub position: [f64; 2],
    /// The measure that the samples lack.
    pub weight: f64,
    /// Such a line is read twice, and so has half the weight.
    pub is_own_mirror: bool,
}

/// The part of the octant that lies on one face.
pub(crate) struct Patch {
    /// Turns a cube's (column, row, 1) into a direction.
    pub axes: DMat3,
    pub mirrors: [Mirror; OCTANTS],
}

/// Some columns and rows of one patch.
pub(crate) struct Square {
    pub patch: usize,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

/// The patch's column i and row j are mirrored at `origin + step * [i, j]` on `face`.
#[derive(Clone, Copy)]
pub(crate) struct Mirror {
    pub face: usize,
    pub origin: [usize; 2],
    pub step: [isize; 2],
}

impl Fold {
    /// For the samples that are the own texels of a chart that [folds](Chart::folds).
    pub fn of_texels(chart: Chart) -> Self {
        let [columns, rows] = Line::of_texels(chart);
        Self::new(chart, &columns, &rows)
    }

    /// For samples where these columns and rows of each face cross. Each list must be symmetric.
    pub fn new(chart: Chart, columns: &[Line], rows: &[Line]) -> Self {
        let (width, height) = (columns.len(), rows.len());
        let signs = |octant: usize| {
            DVec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }))
        };
        let mirror =
            |face, (x, across), (y, down)| Mirror { face, origin: [x, y], step: [across, down] };
        match chart.kind() {
            Kind::Cube => {
                let patch = |axis: usize| Patch {
                    axes: chart.axes(2 * axis).abs(),
                    mirrors: std::array::from_fn(|octant| {
                        let face = 2 * axis + (octant >> axis & 1);
                        let towards = chart.axes(face).transpose() * signs(octant);
                        mirror(face, outwards(width, towards.x), outwards(height, towards.y))
                    }),
                };
                let nodes = upper_half(columns, |s| [s, 1.0]);
                Self {
                    chart,
                    columns: nodes.clone(),
                    rows: nodes,
                    patches: (0..3).map(patch).collect(),
                }
            }
            _ => {
                let mirrors = std::array::from_fn(|octant| {
                    let DVec3 { x, y, z } = signs(octant);
                    let from_edge = if x > 0.0 { (width - 1, -1) } else { (0, 1) };
                    mirror(
                        0,
                        if z > 0.0 { outwards(width, x) } else { from_edge },
                        outwards(height, -y),
                    )
                });
                // Half the columns fold again, about the x axis.
                let mut columns = upper_half(columns, |s| azimuth(s).sin_cos().into());
                let half = columns.len();
                columns.truncate(half.div_ceil(2));
                if half % 2 == 1 {
                    columns[half / 2].halve();
                }
                let rows = upper_half(rows, |t| depression(t).sin_cos().into());
                Self {
                    chart,
                    columns,
                    rows,
                    patches: vec![Patch { axes: DMat3::IDENTITY, mirrors }],
                }
            }
        }
    }

    /// Squares of up to `side` that cover the patches.
    pub fn squares(&self, side: usize) -> Vec<Square> {
        let parts = |length: usize| {
            (0..length).step_by(side).map(move |start| start..length.min(start + side))
        };
        let mut squares = Vec::new();
        for patch in 0..self.patches.len() {
            for rows in parts(self.rows.len()) {
                squares.extend(parts(self.columns.len()).map(|columns| Square {
                    patch,
                    columns,
                    rows: rows.clone(),
                }));
            }
        }
        squares
    }

    /// The columns and rows of each patch, and the number of patches.
    pub fn size(&self) -> [usize; 3] {
        [self.columns.len(), self.rows.len(), self.patches.len()]
    }

    /// The direction of a patch's column and row, of a length from 1 to √3.
    #[inline(always)]
    pub fn direction(&self, patch: &Patch, column: &Node, row: &Node) -> DVec3 {
        match self.chart.kind() {
            Kind::Cube => patch.axes * DVec3::new(column.position[0], row.position[0], 1.0),
            _ => {
                let ([east, north], [up, out]) = (column.position, row.position);
                DVec3::new(out * east, up, out * north)
            }
        }
    }

    /// What a sample at this column and row is to be multiplied by.
    #[inline(always)]
    pub fn solid_angle(&self, column: &Node, row: &Node) -> f64 {
        let measure = column.weight * row.weight;
        match self.chart.kind() {
            Kind::Cube => measure * self.density(column.position[0], row.position[0]),
            _ => measure,
        }
    }

    /// A cube texel's solid angle over its area, at (s, t). `shaders/fold.wgsl` has the series too.
    pub fn density(&self, s: f64, t: f64) -> f64 {
        let area = self.chart.column_measure().powi(2);
        if self.chart.width() < SERIES_FROM {
            return self.chart.face_solid_angle(s, t) / area;
        }
        let r2 = (1.0 + s * s + t * t).recip();
        r2 * r2.sqrt() * (1.0 + r2 * (3.0 - 5.0 * r2) * area / 8.0)
    }
}

impl Mirror {
    /// The column and row of folded column `i` and row `j`.
    #[inline(always)]
    pub fn at(&self, [i, j]: [usize; 2]) -> [usize; 2] {
        [
            self.origin[0].wrapping_add_signed(self.step[0] * i as isize),
            self.origin[1].wrapping_add_signed(self.step[1] * j as isize),
        ]
    }
}

impl Node {
    fn halve(&mut self) {
        self.weight /= 2.0;
        self.is_own_mirror = true;
    }
}

/// The start and step of a walk from the middle of `samples` to the end that `sign` points at.
fn outwards(samples: usize, sign: f64) -> (usize, isize) {
    if sign > 0.0 { (samples / 2, 1) } else { ((samples - 1) / 2, -1) }
}

fn upper_half(lines: &[Line], position: impl Fn(f64) -> [f64; 2]) -> Vec<Node> {
    let node = |line: &Line| Node {
        position: position(line.position),
        weight: line.measure,
        is_own_mirror: false,
    };
    let mut nodes: Vec<_> = lines[lines.len() / 2..].iter().map(node).collect();
    if lines.len() % 2 == 1 {
        nodes[0].halve();
    }
    nodes
}
