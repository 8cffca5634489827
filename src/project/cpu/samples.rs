//! A grid's samples in memory.

use std::convert::Infallible;

use fearless_simd::prelude::*;

use crate::environment::stripes::Region;
use crate::exec::parallel::in_order;
use crate::exec::simd::{LANES, load};
use crate::project::grid::Grid;
use crate::sphere::fold::{Mirror, OCTANTS, Octet, sum_with_signs};

/// The texels that one thread decodes at a time.
const TASK: usize = 1 << 18;

/// Rows of samples, face after face. A row is all its red, then its green, then its blue.
pub(super) struct Samples {
    /// Has a vector's margin at each end, so that a load may overhang.
    values: Vec<f32>,
    /// Where the first sample is: at the start of a cache line.
    origin: usize,
    faces: usize,
    width: usize,
    height: usize,
}

/// What one region adds to a rectangle of samples, in the same order.
pub(super) struct Piece {
    pub face: usize,
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub values: Vec<f32>,
}

impl Samples {
    /// Samples that [`Self::zero_the_rest`] or [`Self::set`] must complete before they are folded.
    pub fn new(grid: &Grid) -> Self {
        let ([width, height], faces) = (grid.size(), grid.chart.faces());
        let values = Vec::<f32>::with_capacity(faces * height * 3 * width + 3 * LANES);
        let origin = 2 * LANES - values.as_ptr().addr() / size_of::<f32>() % LANES;
        Self { values, origin, faces, width, height }
    }

    #[inline(always)]
    fn start(&self, face: usize, y: usize) -> usize {
        self.origin + 3 * (face * self.height + y) * self.width
    }

    /// Zeroing each row as it is reached costs half the page faults of adding to fresh memory.
    fn zero_up_to(&mut self, length: usize) {
        self.values.resize(length.max(self.values.len()), 0.0);
    }

    pub fn clear(&mut self) {
        self.values.clear();
    }

    pub fn zero_the_rest(&mut self) {
        self.zero_up_to(self.start(self.faces, 0) + LANES);
    }

    pub fn add(&mut self, piece: &Piece) {
        let start = self.start(piece.face, piece.y);
        self.zero_up_to(start + piece.values.len() / piece.width * self.width);
        for (run, addends) in
            self.values[start..].chunks_mut(self.width).zip(piece.values.chunks(piece.width))
        {
            for (sum, addend) in run[piece.x..].iter_mut().zip(addends) {
                *sum += addend;
            }
        }
    }

    /// Takes a whole face's texels as its samples.
    pub fn set(&mut self, region: &Region) {
        self.zero_the_rest();
        let (start, image) = (self.start(region.face, 0), &region.image);
        let rows = TASK.div_ceil(self.width);
        let tasks = (0..image.height)
            .step_by(rows)
            .zip(self.values[start..].chunks_mut(3 * rows * self.width));
        let decode = |(y, planes): (usize, &mut [f32])| {
            image
                .crop([0, y], [image.width, rows.min(image.height - y)])
                .decode(planes, self.width);
            Ok::<_, Infallible>(())
        };
        let Ok(()) = in_order(tasks, usize::MAX, decode, Ok);
    }

    /// Prepares to fold folded row `j` of a patch.
    #[inline(always)]
    pub fn row(&self, mirrors: &[Mirror; OCTANTS], j: usize) -> FoldedRow<'_> {
        let mut starts = [(0, false); OCTANTS];
        for (start, mirror) in starts.iter_mut().zip(mirrors) {
            let [x, y] = mirror.at([0, j]);
            *start = (self.start(mirror.face, y) + x, mirror.step[0] > 0);
        }
        FoldedRow { samples: self, starts }
    }
}

pub(super) struct FoldedRow<'a> {
    samples: &'a Samples,
    /// Each octant's first red sample, and whether the others lie to its right.
    starts: [(usize, bool); OCTANTS],
}

impl FoldedRow<'_> {
    /// Sets `octet` to the mirror images of folded column `i`, times `factor`.
    #[inline(always)]
    pub fn read(&self, i: usize, factor: f32, octet: &mut Octet) {
        let Samples { values, width, .. } = self.samples;
        for (octant, &(start, rightwards)) in self.starts.iter().enumerate() {
            let red = if rightwards { start + i } else { start - i };
            let colour = [values[red], values[red + width], values[red + 2 * width]];
            octet.set_colour(octant, colour.map(|value| value * factor));
        }
    }

    /// One channel's signed sums, by parity, from folded column `i` on. Lanes past the row's end
    /// hold other samples.
    #[inline(always)]
    pub fn sums<S: Simd>(&self, simd: S, channel: usize, i: usize) -> [S::f32s; OCTANTS] {
        let mut sums = [S::f32s::splat(simd, 0.0); OCTANTS];
        let plane = &self.samples.values[channel * self.samples.width..];
        let last = plane.len().checked_sub(S::f32s::LEN).expect("there is a margin");
        for (sum, &(start, rightwards)) in sums.iter_mut().zip(&self.starts) {
            // The limit is never reached. It replaces a bounds check, which would cost a fifth
            // more.
            debug_assert!(start + i <= last || !rightwards);
            *sum = if rightwards {
                load(simd, plane, (start + i).min(last))
            } else {
                load(simd, plane, (start - i + 1 - S::f32s::LEN).min(last)).reverse()
            };
        }
        sum_with_signs(&mut sums);
        sums
    }
}
