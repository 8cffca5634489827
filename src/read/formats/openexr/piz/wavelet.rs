//! Undoing PIZ's Haar wavelet, from the coarsest level to the finest.
//!
//! Each square of 2x2 samples holds a mean and three differences, and an odd last row or column
//! holds pairs of a mean and a difference. The squares' means are a plane of half the size, which
//! is transformed in the same way until one of its sides is 1.

use fearless_simd::{i16x32, prelude::*, u16x32, u32x16};

/// With no more ranks than this, words were transformed as signed numbers, and else modulo 2¹⁶.
const MOST_SMALL_RANKS: usize = 1 << 14;
/// The words in a vector.
const RUN: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Wavelet<S> {
    simd: S,
    words_a_sample: usize,
    is_signed: bool,
}

impl<S: Simd> Wavelet<S> {
    /// `ranks` is the number of different words that went into the transform.
    #[inline(always)]
    pub fn new(simd: S, words_a_sample: usize, ranks: usize) -> Self {
        Self { simd, words_a_sample, is_signed: ranks <= MOST_SMALL_RANKS }
    }

    #[inline(always)]
    pub fn undo(self, plane: &mut [u16], [width, height]: [usize; 2]) {
        let levels = width.min(height).ilog2();
        // Each level is copied out, so that its samples are side by side.
        let mut pyramid: Vec<Vec<u16>> = Vec::new();
        for level in 0..levels {
            let finer = pyramid.last().map_or(&*plane, |finer| finer);
            pyramid.push(self.means_of(finer, width >> level));
        }
        for level in (0..levels).rev() {
            let means = pyramid.pop().unwrap_or_default();
            let finer = pyramid.last_mut().map_or(&mut *plane, |finer| finer);
            self.undo_level(finer, width >> level, &means);
        }
    }

    #[inline(always)]
    fn means_of(self, plane: &[u16], width: usize) -> Vec<u16> {
        let (row, half_row) = (width * self.words_a_sample, width / 2 * self.words_a_sample);
        let mut means = vec![0; half_row * (plane.len() / row / 2)];
        for (means, rows) in means.chunks_mut(half_row).zip(plane.chunks(2 * row)) {
            for (means, pairs) in means.chunks_mut(RUN).zip(rows.chunks(2 * RUN)) {
                store(self.load_pairs(pairs).0, means);
            }
        }
        means
    }

    #[inline(always)]
    fn undo_level(self, plane: &mut [u16], width: usize, means: &[u16]) {
        let (row, half_row) = (width * self.words_a_sample, width / 2 * self.words_a_sample);
        let mut row_pairs = plane.chunks_exact_mut(2 * row);
        for (means, rows) in means.chunks(half_row).zip(&mut row_pairs) {
            let (top, bottom) = rows.split_at_mut(row);
            let (top, top_end) = top.split_at_mut(2 * half_row);
            let (bottom, bottom_end) = bottom.split_at_mut(2 * half_row);
            let squares = top.chunks_mut(2 * RUN).zip(bottom.chunks_mut(2 * RUN));
            for ((top, bottom), means) in squares.zip(means.chunks(RUN)) {
                let ((_, across), (down, diagonal)) =
                    (self.load_pairs(top), self.load_pairs(bottom));
                let (top_mean, bottom_mean) = self.undo_pairs(self.load(means), down);
                let (top_across, bottom_across) = self.undo_pairs(across, diagonal);
                self.store_pairs(self.undo_pairs(top_mean, top_across), top);
                self.store_pairs(self.undo_pairs(bottom_mean, bottom_across), bottom);
            }
            let (upper, lower) = self.undo_pairs(self.load(top_end), self.load(bottom_end));
            store(upper, top_end);
            store(lower, bottom_end);
        }
        let odd_row = row_pairs.into_remainder().get_mut(..2 * half_row).unwrap_or_default();
        for pairs in odd_row.chunks_mut(2 * RUN) {
            let (means, differences) = self.load_pairs(pairs);
            self.store_pairs(self.undo_pairs(means, differences), pairs);
        }
    }

    /// Pairs of samples, from their means and their differences.
    #[inline(always)]
    fn undo_pairs(self, means: u16x32<S>, differences: u16x32<S>) -> Pairs<S> {
        if self.is_signed {
            let halves: u16x32<S> = (differences.bitcast::<i16x32<S>>() >> 1).bitcast();
            (means - halves + differences, means - halves)
        } else {
            let second = means - (differences >> 1);
            ((second + differences) ^ 0x8000, second)
        }
    }

    /// The first words, or all and then zeros.
    #[inline(always)]
    fn load(self, words: &[u16]) -> u16x32<S> {
        if let Some(run) = words.first_chunk::<RUN>() {
            return u16x32::from_slice(self.simd, run);
        }
        let mut padded = [0; RUN];
        padded[..words.len()].copy_from_slice(words);
        u16x32::from_slice(self.simd, &padded)
    }

    /// The even samples and the odd ones.
    #[inline(always)]
    fn load_pairs(self, words: &[u16]) -> Pairs<S> {
        let (left, right) = (self.load(words), self.load(words.get(RUN..).unwrap_or_default()));
        if self.words_a_sample == 1 {
            return left.deinterleave(right);
        }
        let (even, odd) = left.bitcast::<u32x16<S>>().deinterleave(right.bitcast::<u32x16<S>>());
        (even.bitcast(), odd.bitcast())
    }

    #[inline(always)]
    fn store_pairs(self, (even, odd): Pairs<S>, words: &mut [u16]) {
        let (left, right) = if self.words_a_sample == 1 {
            even.interleave(odd)
        } else {
            let (left, right) = even.bitcast::<u32x16<S>>().interleave(odd.bitcast::<u32x16<S>>());
            (left.bitcast(), right.bitcast())
        };
        store(left, words);
        store(right, words.get_mut(RUN..).unwrap_or_default());
    }
}

type Pairs<S> = (u16x32<S>, u16x32<S>);

/// Stores as much of the vector as fits.
#[inline(always)]
fn store<S: Simd>(vector: u16x32<S>, words: &mut [u16]) {
    match words.first_chunk_mut::<RUN>() {
        Some(run) => vector.store_slice(run),
        None => words.copy_from_slice(&vector.as_slice()[..words.len()]),
    }
}
