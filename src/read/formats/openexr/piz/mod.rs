//! PIZ, which is a wavelet transform and then a Huffman code. A block holds:
//!
//! | Bytes | Content |
//! |---|---|
//! | 2, 2 | the first and the last byte of the bitmap that are not zero |
//! | | those bytes. Bit n is set if the 16-bit word n occurs; the word 0 always does |
//! | 4 | the length of the rest |
//! | | the coded wavelet transform of each word's rank among those that occur |
//!
//! The channels come one after another. Each word of a 32-bit sample is transformed by itself.
//!
//! `exr` decodes this too, but several times more slowly, and the tests hold us to its texels.

mod wavelet;

use std::ops::Range;

use fearless_simd::dispatch;

use self::wavelet::Wavelet;
use super::huffman;
use crate::error::fault::Fault;
use crate::exec::simd::level;

const BITMAP_BYTES: usize = 1 << 13;

/// One channel of a block.
pub(super) struct Plane {
    pub words_a_sample: usize,
    /// Other channels are left half decoded.
    pub is_wanted: bool,
}

/// A block's 16-bit words, plane after plane, which are still to be looked up.
pub(super) struct RankedWords {
    ranks: Vec<u16>,
    /// No longer than it must be, since a whole row of small tiles is held at once.
    by_rank: Vec<u16>,
}

impl RankedWords {
    pub fn get(&self, range: Range<usize>) -> impl Iterator<Item = u16> {
        let by_rank = &*self.by_rank;
        self.ranks[range]
            .iter()
            .map(move |&rank| by_rank.get(usize::from(rank)).copied().unwrap_or(0))
    }
}

pub(super) fn decompress(
    block: &[u8],
    [width, height]: [usize; 2],
    planes: &[Plane],
) -> Result<RankedWords, Fault> {
    let (bitmap, coded) =
        split(block).ok_or_else(|| Fault::damaged("a PIZ block has no valid bitmap"))?;
    let by_rank = words_in(&bitmap);
    let length_of = |plane: &Plane| width * height * plane.words_a_sample;
    let mut ranks = huffman::decode(coded, planes.iter().map(length_of).sum())?;
    let mut start = 0;
    for plane in planes {
        let ranks = &mut ranks[start..][..length_of(plane)];
        start += ranks.len();
        if plane.is_wanted {
            dispatch!(level(), simd => {
                Wavelet::new(simd, plane.words_a_sample, by_rank.len()).undo(ranks, [width, height]);
            });
        }
    }
    Ok(RankedWords { ranks, by_rank })
}

/// The whole bitmap, and the coded data.
fn split(block: &[u8]) -> Option<([u8; BITMAP_BYTES], &[u8])> {
    let (first, rest) = block.split_first_chunk()?;
    let (last, mut rest) = rest.split_first_chunk()?;
    let [first, last] = [first, last].map(|bytes| usize::from(u16::from_le_bytes(*bytes)));
    let mut bitmap = [0; BITMAP_BYTES];
    if first <= last {
        bitmap.get_mut(first..=last)?.copy_from_slice(rest.split_off(..=last - first)?);
    }
    bitmap[0] |= 1;
    Some((bitmap, rest.get(4..)?))
}

/// The words that occur, in order.
fn words_in(bitmap: &[u8; BITMAP_BYTES]) -> Vec<u16> {
    let mut words = Vec::new();
    for (i, &bytes) in bitmap.as_chunks().0.iter().enumerate() {
        let mut bits = u64::from_le_bytes(bytes);
        while bits != 0 {
            words.push(64 * i as u16 + bits.trailing_zeros() as u16);
            bits &= bits - 1;
        }
    }
    words
}
