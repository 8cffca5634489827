//! DWAA and DWAB, which code colours much as JPEG does. A block holds:
//!
//! | Part | Content |
//! |---|---|
//! | counts | eleven u64, as in [`Counts`] |
//! | rules | which channels are lossy, and which of those are red, green and blue |
//! | others | deflated channels |
//! | AC | all but the first coefficient of each square of 8x8, Huffman-coded |
//! | DC | the first coefficients, as a ZIP block |
//! | runs | run-length coded channels, such as alpha |
//!
//! The trios of red, green and blue come first in AC and DC, one after another. The format is
//! defined by OpenEXR's `internal_dwa_compressor.h` and `internal_dwa_decoder.h`.
//!
//! Only the trios are decoded here, where `exr` is several times slower. The tests hold us to its
//! texels.

mod cosine;
mod rules;
mod squares;

use bytemuck::{AnyBitPattern, pod_read_unaligned};
use exr::meta::attribute::ChannelList;

use self::squares::{SIDE, Tokens};
use super::{huffman, zip};
use crate::error::fault::Fault;

/// Sizes are in bytes, and counts in 16-bit words.
#[derive(Clone, Copy, AnyBitPattern)]
#[repr(C)]
struct Counts {
    version: u64,
    _inflated_others_size: u64,
    others_size: u64,
    ac_size: u64,
    dc_size: u64,
    _runs_sizes: [u64; 3],
    ac_count: u64,
    dc_count: u64,
    ac_coder: u64,
}

/// The first version whose blocks carry their rules.
const VERSION: u64 = 2;
const HUFFMAN_CODER: u64 = 0;

fn damaged(cause: &str) -> Fault {
    Fault::damaged(format!("a DWA block {cause}"))
}

/// The half floats of the `wanted` channels, plane after plane. `None` leaves the block to `exr`,
/// if they are not a lossy trio or are coded in a way that OpenEXR no longer writes.
pub(super) fn decompress(
    block: &[u8],
    size: [usize; 2],
    channels: &ChannelList,
    wanted: &[usize],
) -> Result<Option<Vec<u16>>, Fault> {
    let (counts, rest) = checked_counts(block, size, channels)?;
    if (counts.version, counts.ac_coder) != (VERSION, HUFFMAN_CODER) {
        return Ok(None);
    }
    let (rules, mut rest) = rules::read(rest).ok_or_else(|| damaged("has no valid rules"))?;
    let trios = rules::trios(&rules, channels);
    let Some(trios_before) = trios.iter().position(|trio| trio == wanted) else { return Ok(None) };

    let too_short = || damaged("is too short");
    let mut take = |size: u64| rest.split_off(..size as usize).ok_or_else(too_short);
    take(counts.others_size)?;
    let ac = huffman::decode(take(counts.ac_size)?, counts.ac_count as usize)?;
    let dc_count = counts.dc_count as usize;
    let dc = Vec::from_iter(zip::decompress(take(counts.dc_size)?, dc_count)?.get(0..dc_count));

    let squares_a_trio = 3 * size[0].div_ceil(SIDE) * size[1].div_ceil(SIDE);
    let dc = dc.chunks_exact(squares_a_trio).nth(trios_before).ok_or_else(too_short)?;
    let mut ac = Tokens(&ac);
    ac.skip(trios_before * squares_a_trio).ok_or_else(too_short)?;
    squares::decode(dc, ac, size).ok_or_else(too_short).map(Some)
}

/// The counts, and the bytes after them. Memory is taken by the counts, here and in `exr`.
fn checked_counts<'a>(
    block: &'a [u8],
    [width, height]: [usize; 2],
    channels: &ChannelList,
) -> Result<(Counts, &'a [u8]), Fault> {
    let (counts, rest) =
        block.split_at_checked(size_of::<Counts>()).ok_or_else(|| damaged("is too short"))?;
    let counts = pod_read_unaligned::<[u64; 11]>(counts).map(u64::from_le);
    // The squares overhang the block, and run-length coding can double the data.
    let most = 2 * (width + SIDE) * (height + SIDE) * channels.bytes_per_pixel + block.len();
    if counts.iter().any(|&count| count > most as u64) {
        return Err(damaged("claims more than it can hold"));
    }
    Ok((bytemuck::cast(counts), rest))
}
