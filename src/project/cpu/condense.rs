//! Texels to samples; `project/grid.rs` has the mathematics.
//!
//! Nearly all the time goes into the vertical half, 24 multiply-adds a texel, which runs down
//! several rows at once with the sums in registers. The columns are combined once for each stripe.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::samples::Piece;
use crate::environment::stripes::Region;
use crate::environment::texels::{Encoding, Image};
use crate::exec::simd::{LANES, level, load, prefetch, store};
use crate::project::grid::{Axis, Grid, POINTS};

/// Rows read side by side: enough to repay loading the sums, and few enough for the prefetcher.
const ROWS: usize = 8;
/// The bytes of a row that one [`Sums`] is for.
const BLOCK: usize = 4 * LANES;
/// Columns decoded at once, which stay in the first-level cache.
const DECODED: usize = 256;
/// Columns whose sums are kept at once, in the second-level cache.
const COLUMNS: usize = 4096;
/// Bytes to prefetch ahead, which carries the reading over the edges of pages.
const AHEAD: usize = 1536;
/// Just ahead of a row of so few bytes is the next, which is being read already.
const SHORT_ROW: usize = 2048;
/// The longest run of f32 additions across columns.
const RUN: usize = 64;

/// The sums down 16 neighbouring numbers of a row, for each point.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sums([[f32; LANES]; POINTS]);

#[repr(align(64))]
struct Decoded([f32; ROWS * 3 * DECODED]);

/// What a region adds to the samples, or `None` if that is not finite.
pub(super) fn region(grid: &Grid, region: &Region) -> Option<Piece> {
    let Region { face, x, y, image } = region;
    let piece = if grid.condensed {
        let (across, down) =
            (grid.columns.tiles_over(*x, image.width), grid.rows.tiles_over(*y, image.height));
        let width = across.len() * POINTS;
        let values = vec![0.0; down.len() * POINTS * 3 * width];
        let mut piece =
            Piece { face: *face, x: across.start * POINTS, y: down.start * POINTS, width, values };
        dispatch!(level(), simd => condense(simd, grid, region, &mut piece));
        piece
    } else {
        Piece { face: *face, x: *x, y: *y, width: image.width, values: image.to_planes() }
    };
    Encoding::Float.is_finite(bytemuck::cast_slice(&piece.values)).then_some(piece)
}

#[inline(always)]
fn condense<S: Simd>(simd: S, grid: &Grid, region: &Region, piece: &mut Piece) {
    let Region { x, y, image, .. } = region;
    let mut down = Down::new(image);
    let tile_rows = piece.values.chunks_mut(POINTS * 3 * piece.width);
    for (tile, out) in (piece.y / POINTS..).zip(tile_rows) {
        let rows = grid.rows.texels_in(tile, *y..y + image.height);
        if rows.is_empty() {
            continue;
        }
        for columns in parts(*x..x + image.width, COLUMNS) {
            for group in parts(rows.clone(), ROWS) {
                let block =
                    image.crop([columns.start - x, group.start - y], [columns.len(), group.len()]);
                let pass = Pass::new(&grid.rows.weights[group.clone()], group.start == rows.start);
                down.add(simd, &pass, &block);
            }
            let across =
                Across { axis: &grid.columns, columns, sums: &down.sums, first_sample: piece.x };
            down.hand_over(simd, &across, out);
        }
    }
}

/// The vertical half: the sums down each column of some rows of one tile.
struct Down {
    sums: Vec<Sums>,
    /// The numbers in a texel, if rows of f32 can be read where they are.
    in_place: Option<usize>,
    decoded: Decoded,
    /// The length of a channel's run of decoded columns.
    pitch: usize,
}

impl Down {
    #[inline(always)]
    fn new(image: &Image) -> Self {
        let pitch = image.width.next_multiple_of(LANES).min(DECODED);
        let in_place = image.floats_per_texel();
        let numbers = image.width.min(COLUMNS).next_multiple_of(pitch) * in_place.unwrap_or(3);
        let sums = vec![Sums([[0.0; LANES]; POINTS]); numbers / LANES];
        Self { sums, in_place, decoded: Decoded([0.0; ROWS * 3 * DECODED]), pitch }
    }

    /// Adds a block of up to [`ROWS`] rows. A short one is filled up with its last row.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, pass: &Pass, block: &Image) {
        let last = block.height - 1;
        if self.in_place.is_some() {
            return pass.add(
                simd,
                std::array::from_fn(|row| block.run(row.min(last), 0)),
                &mut self.sums,
            );
        }
        let row_length = 3 * self.pitch;
        for (columns, sums) in
            parts(0..block.width, DECODED).zip(self.sums.chunks_mut(3 * DECODED / LANES))
        {
            let part = block.crop([columns.start, 0], [columns.len(), block.height]);
            part.decode_inline(simd, &mut self.decoded.0, self.pitch);
            let row = |row: usize| {
                bytemuck::cast_slice(&self.decoded.0[row_length * row.min(last)..][..row_length])
            };
            pass.add(simd, std::array::from_fn(row), sums);
        }
    }

    /// Tells the horizontal half where each column's channels are among the sums.
    #[inline(always)]
    fn hand_over<S: Simd>(&self, simd: S, across: &Across, out: &mut [f32]) {
        let decoded = |column: usize, channel: usize| {
            (column / DECODED * 3 + channel) * self.pitch + column % DECODED
        };
        match self.in_place {
            Some(floats @ (1 | 2)) => across.add(simd, out, |column, _| column * floats),
            Some(floats) => across.add(simd, out, |column, channel| column * floats + channel),
            None => across.add(simd, out, decoded),
        }
    }
}

/// `range` in consecutive parts of at most `length`.
#[inline(always)]
fn parts(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(length).map(move |start| start..(start + length).min(range.end))
}

/// One group of rows on its way into the sums.
struct Pass {
    /// Zero for the rows that a short block lacks.
    weights: [[f32; POINTS]; ROWS],
    /// The first group replaces the sums, and the others add to them.
    is_first: bool,
}

impl Pass {
    #[inline(always)]
    fn new(weights: &[[f32; POINTS]], is_first: bool) -> Self {
        let padded = std::array::from_fn(|row| weights.get(row).copied().unwrap_or_default());
        Self { weights: padded, is_first }
    }

    /// Adds rows that are flat runs of f32, whatever the numbers mean.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, rows: [&[u8]; ROWS], sums: &mut [Sums]) {
        let rows = rows.map(|row| row.as_chunks::<BLOCK>());
        let whole = rows[0].0.len();
        let ahead = if whole * BLOCK <= SHORT_ROW { ROWS * whole * BLOCK } else { AHEAD };
        // A known length unrolls the loop over rows. That helps narrow vectors, but with AVX-512
        // on Zen 5 it reads memory a third more slowly.
        let weights =
            if S::f32s::LEN < LANES { &self.weights } else { black_box(&self.weights[..]) };
        for (i, sums) in (0..whole).zip(&mut sums[..whole]) {
            // Slicing first lets the compiler check each row's length once, outside the loop.
            let blocks: [_; ROWS] = std::array::from_fn(|row| &rows[row].0[..whole][i]);
            for block in blocks {
                prefetch(simd, block.as_ptr().wrapping_add(ahead));
            }
            self.add_block(simd, blocks, weights, sums);
        }
        if !rows[0].1.is_empty() {
            let mut padded = [[0; BLOCK]; ROWS];
            for (padded, (_, rest)) in padded.iter_mut().zip(rows) {
                padded[..rest.len()].copy_from_slice(rest);
            }
            self.add_block(simd, padded.each_ref(), weights, &mut sums[whole]);
        }
    }

    #[inline(always)]
    fn add_block<S: Simd>(
        &self,
        simd: S,
        rows: [&[u8; BLOCK]; ROWS],
        weights: &[[f32; POINTS]],
        sums: &mut Sums,
    ) {
        for lane in (0..LANES).step_by(S::f32s::LEN) {
            let mut totals = [S::f32s::splat(simd, 0.0); POINTS];
            if !self.is_first {
                for (total, sum) in totals.iter_mut().zip(&sums.0) {
                    *total = load(simd, sum, lane);
                }
            }
            for (row, weights) in rows.iter().zip(weights) {
                let bytes = &row[4 * lane..][..S::u8s::LEN];
                let texels: S::f32s = S::u8s::from_slice(simd, bytes).bitcast();
                for (total, &weight) in totals.iter_mut().zip(weights) {
                    *total = texels.mul_add(weight, *total);
                }
            }
            for (total, sum) in totals.into_iter().zip(&mut sums.0) {
                store::<S>(total, sum, lane);
            }
        }
    }
}

/// The horizontal half: some columns' sums on their way into one row of tiles.
struct Across<'a> {
    axis: &'a Axis,
    columns: Range<usize>,
    sums: &'a [Sums],
    /// The grid's column in which the row of tiles starts.
    first_sample: usize,
}

const _: () = assert!(POINTS == 8, "a tile's points are the lanes of an `f32x8`");

impl Across<'_> {
    /// `number` gives the place in the rows of a column's channel. Alpha and padding are never
    /// read.
    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, out: &mut [f32], number: impl Fn(usize, usize) -> usize) {
        let width = out.len() / (POINTS * 3);
        for tile in self.axis.tiles_over(self.columns.start, self.columns.len()) {
            for run in parts(self.axis.texels_in(tile, self.columns.clone()), RUN) {
                for channel in 0..3 {
                    let mut totals = [f32x8::splat(simd, 0.0); POINTS];
                    for (column, weights) in
                        (run.start - self.columns.start..).zip(&self.axis.weights[run.clone()])
                    {
                        let (weights, number) =
                            (f32x8::from_slice(simd, weights), number(column, channel));
                        for (total, sum) in totals.iter_mut().zip(&self.sums[number / LANES].0) {
                            *total = weights.mul_add(sum[number % LANES], *total);
                        }
                    }
                    for (point, total) in totals.into_iter().enumerate() {
                        let samples = &mut out
                            [(3 * point + channel) * width + tile * POINTS - self.first_sample..]
                            [..POINTS];
                        (f32x8::from_slice(simd, samples) + total).store_slice(samples);
                    }
                }
            }
        }
    }
}
