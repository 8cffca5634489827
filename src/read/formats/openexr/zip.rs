//! ZIP and ZIPS. Before it was deflated, a block's even bytes were put before its odd ones, and
//! each but the first was replaced by 128 plus its difference from the one before.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::error::fault::Fault;
use crate::exec::simd::level;
use crate::read::formats::guard::guard;

/// A block's 16-bit words, whose bytes are still apart.
pub(super) struct SplitWords {
    bytes: Vec<u8>,
    count: usize,
}

impl SplitWords {
    pub fn get(&self, range: Range<usize>) -> impl Iterator<Item = u16> {
        let (even, odd) = self.bytes.split_at(self.count);
        let pairs = even[range.clone()].iter().zip(&odd[range]);
        pairs.map(|(&low, &high)| u16::from(low) | u16::from(high) << 8)
    }
}

pub(super) fn decompress(block: &[u8], count: usize) -> Result<SplitWords, Fault> {
    // The spare room shows a block that inflates to too much.
    let mut bytes = vec![0; (2 * count + 1).next_multiple_of(64)];
    if guard(|| inflate(block, &mut bytes))? != Some(2 * count) {
        return Err(Fault::damaged("a ZIP block does not inflate to its size"));
    }
    dispatch!(level(), simd => add_up(simd, &mut bytes));
    Ok(SplitWords { bytes, count })
}

fn inflate(block: &[u8], bytes: &mut [u8]) -> Option<usize> {
    let mut inflater = fdeflate::Decompressor::new();
    let (_, length) = inflater.read(block, bytes, 0, true).ok()?;
    inflater.is_done().then_some(length)
}

/// Undoes the differences. Within a vector that takes six doublings of the distance.
#[inline(always)]
fn add_up<S: Simd>(simd: S, bytes: &mut [u8]) {
    let mut before = u8x64::splat(simd, 128);
    for run in bytes.as_chunks_mut::<64>().0 {
        let mut sums = u8x64::from_slice(simd, run) ^ 128;
        sums += sums.shift_elements_right::<1>(0);
        sums += sums.shift_elements_right::<2>(0);
        sums += sums.shift_elements_right::<4>(0);
        sums += sums.shift_elements_right::<8>(0);
        sums += sums.shift_elements_right::<16>(0);
        sums += sums.shift_elements_right::<32>(0);
        (sums + before).store_slice(run);
        before += u8x64::splat(simd, sums[63]);
    }
}
