//! Quadrilaterals drawn on a grid of texels, by their exact areas of overlap.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::{Vec2, Vec3, Vec4};

use crate::exec::simd::{LANES, level};

/// The corners of a sheet of quadrilaterals, row after row, in texels.
#[derive(Default)]
pub(super) struct Lattice {
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// What the solid angle of a unit of area there is in proportion to.
    densities: Vec<f32>,
    /// Corners in a row.
    width: usize,
}

/// For each texel, the sums of light and of solid angle.
pub(super) struct Overlaps {
    size: [usize; 2],
    /// A quadrilateral that is wider than this lies across a seam, and is left out.
    widest: f32,
    sums: Vec<Vec4>,
}

/// One coordinate of the four corners of a vector of quadrilaterals, in order around each.
type Quads<S> = [f32x16<S>; 4];

impl Lattice {
    /// Each corner is a place, which is NaN if it has none, and a density.
    pub fn set(&mut self, width: usize, corners: impl ExactSizeIterator<Item = (Vec2, f32)>) {
        self.width = width;
        // The last vector reads past the last corner.
        for values in [&mut self.xs, &mut self.ys, &mut self.densities] {
            values.resize(corners.len() + LANES, 0.0);
        }
        let slots = self.xs.iter_mut().zip(&mut self.ys).zip(&mut self.densities);
        for (((x, y), own), (place, density)) in slots.zip(corners) {
            (*x, *y, *own) = (place.x, place.y, density);
        }
    }

    /// Quadrilaterals down it.
    fn rows(&self) -> usize {
        (self.xs.len() - LANES) / self.width - 1
    }

    #[inline(always)]
    fn around<S: Simd>(&self, simd: S, values: &[f32], [i, j]: [usize; 2]) -> Quads<S> {
        let (above, below) = (&values[j * self.width + i..], &values[(j + 1) * self.width + i..]);
        [
            f32x16::from_slice(simd, &above[..LANES]),
            f32x16::from_slice(simd, &above[1..=LANES]),
            f32x16::from_slice(simd, &below[1..=LANES]),
            f32x16::from_slice(simd, &below[..LANES]),
        ]
    }
}

impl Overlaps {
    pub fn new(size: [usize; 2], widest: f32) -> Self {
        Self { size, widest, sums: vec![Vec4::ZERO; size[0] * size[1]] }
    }

    /// Each texel's mean colour, if anything was drawn on it.
    pub fn means(self) -> impl Iterator<Item = Option<Vec3>> {
        self.sums.into_iter().map(|sum| (sum.w > 0.0).then(|| sum.truncate() / sum.w))
    }

    /// `colours` fills in those of a row's quadrilaterals, from a column on.
    pub fn draw(&mut self, lattice: &Lattice, colours: impl Fn([usize; 2], &mut [Vec4])) {
        dispatch!(level(), simd => {
            for j in 0..lattice.rows() {
                for i in (0..lattice.width - 1).step_by(LANES) {
                    self.draw_vector(simd, lattice, [i, j], &colours);
                }
            }
        });
    }

    #[inline(always)]
    fn draw_vector<S: Simd>(
        &mut self,
        simd: S,
        lattice: &Lattice,
        first: [usize; 2],
        colours: &impl Fn([usize; 2], &mut [Vec4]),
    ) {
        let (zero, count) = (f32x16::splat(simd, 0.0), LANES.min(lattice.width - 1 - first[0]));
        let xs = lattice.around(simd, &lattice.xs, first);
        let ys = lattice.around(simd, &lattice.ys, first);
        let (left, columns, width) = span(simd, xs, self.size[0]);
        let (top, rows, _) = span(simd, ys, self.size[1]);
        let area = (xs[2] - xs[0]) * (ys[3] - ys[1]) - (ys[2] - ys[0]) * (xs[3] - xs[1]);
        // An area that is NaN fails its test.
        let is_drawn = area.abs().simd_gt(0.0)
            & width.simd_lt(self.widest)
            & columns.min(rows).simd_gt(0.0)
            & f32x16::from_fn(simd, |lane| lane as f32).simd_lt(count as f32);
        if !is_drawn.any_true() {
            return;
        }
        let (columns, rows) = (is_drawn.select(columns, zero), is_drawn.select(rows, zero));
        let [a, b, c, d] = lattice.around(simd, &lattice.densities, first);
        let density = (a + b + c + d).copysign(area);
        let corner = is_drawn.select(top.mul_add(self.size[0] as f32, left), zero);
        let corners: [usize; LANES] = std::array::from_fn(|lane| corner[lane] as u32 as usize);
        let mut lights = [Vec4::ZERO; LANES];
        colours(first, &mut lights[..count]);

        let xs = [xs[0] - left, xs[1] - left, xs[2] - left, xs[3] - left];
        let last = self.sums.len() - 1;
        let mut y = 0;
        while rows.simd_gt(y as f32).any_true() {
            let row = RowOfEdges::new(simd, xs, ys, top + y as f32);
            let (mut x, mut beyond) = (0, row.area_beyond(simd, 0.0));
            while columns.simd_gt(x as f32).any_true() {
                let rest = row.area_beyond(simd, x as f32 + 1.0);
                let is_within = columns.simd_gt(x as f32) & rows.simd_gt(y as f32);
                let weights = is_within.select(((beyond - rest) * density).max(zero), zero);
                for ((corner, light), weight) in corners.iter().zip(&lights).zip(weights.as_slice())
                {
                    self.sums[last.min(corner + y * self.size[0] + x)] += light * weight;
                }
                (x, beyond) = (x + 1, rest);
            }
            y += 1;
        }
    }
}

/// Along one side of so many texels: the first that each meets, how many, and its own length.
#[inline(always)]
fn span<S: Simd>(simd: S, at: Quads<S>, texels: usize) -> (f32x16<S>, f32x16<S>, f32x16<S>) {
    let least = at[0].min(at[1]).min(at[2].min(at[3]));
    let most = at[0].max(at[1]).max(at[2].max(at[3]));
    let first = least.floor().max(f32x16::splat(simd, 0.0));
    (first, most.ceil().min(f32x16::splat(simd, texels as f32)) - first, most - least)
}

/// The four edges of each quadrilateral, cut to one row of texels.
struct RowOfEdges<S: Simd> {
    /// The least and the greatest x of each, and 1 over their difference.
    near: Quads<S>,
    far: Quads<S>,
    per_length: Quads<S>,
    /// How far each goes down.
    drop: Quads<S>,
}

impl<S: Simd> RowOfEdges<S> {
    #[inline(always)]
    fn new(simd: S, xs: Quads<S>, ys: Quads<S>, top: f32x16<S>) -> Self {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let mut row = Self { near: xs, far: xs, per_length: xs, drop: xs };
        for edge in 0..4 {
            let next = (edge + 1) % 4;
            let (from, to) = (ys[edge] - top, ys[next] - top);
            let (start, end) = (from.max(zero).min(one), to.max(zero).min(one));
            let slope = start.simd_eq(end).select(zero, (xs[next] - xs[edge]) / (to - from));
            let first = (start - from).mul_add(slope, xs[edge]);
            let last = (end - from).mul_add(slope, xs[edge]);
            (row.near[edge], row.far[edge]) = (first.min(last), first.max(last));
            row.per_length[edge] = one / ((last - first).abs() + 1e-20);
            row.drop[edge] = end - start;
        }
        row
    }

    /// Twice the signed area to the right of `x`: ∮ max(x' - x, 0) dy, by Green's theorem.
    #[inline(always)]
    fn area_beyond(&self, simd: S, x: f32) -> f32x16<S> {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let mut area = zero;
        for edge in 0..4 {
            let (near, far) = ((self.near[edge] - x).max(zero), (self.far[edge] - x).max(zero));
            let share = (far * self.per_length[edge]).min(one);
            area = (self.drop[edge] * share).mul_add(near + far, area);
        }
        area
    }
}
