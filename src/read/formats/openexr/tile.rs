//! One block's samples, decompressed. ZIP and PIZ are ours, for speed, and the rest is `exr`'s.

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::header::Header;

use super::piz::{self, Plane};
use super::zip;
use crate::error::fault::Fault;
use crate::read::formats::guard::guard;

pub(super) struct Tile {
    pub width: usize,
    pub height: usize,
    arrangement: Arrangement,
    /// The bytes that the channels before each one take in a texel, and then all of them.
    channel_starts: Vec<usize>,
}

enum Arrangement {
    /// Each row has a run for each channel.
    RowsOfBytes(Vec<u8>),
    RowsOfWords(Vec<u16>),
    /// Each channel has all its rows.
    Planes(Vec<u16>),
}

impl Tile {
    /// Decompresses at least the `wanted` channels of the chunk, which must be that of the
    /// full-size level of `part` at `position`.
    pub fn decompress(
        chunk: Chunk,
        meta: &MetaData,
        part: usize,
        position: Vec2<usize>,
        wanted: &[usize],
    ) -> Result<Self, Fault> {
        let header = &meta.headers[part];
        let misplaced = || Fault::damaged("its offset table points at the wrong block");
        let stored = match &chunk.compressed_block {
            CompressedBlock::ScanLine(block) if chunk.layer_index == part => {
                &block.compressed_pixels_le
            }
            CompressedBlock::Tile(block) if chunk.layer_index == part => {
                &block.compressed_pixels_le
            }
            _ => return Err(misplaced()),
        };
        let place = guard(|| header.get_block_data_indices(&chunk.compressed_block))??;
        let bounds = guard(|| header.get_absolute_block_pixel_coordinates(place))??;
        if (place.level_index, bounds.position.to_usize("a block's place")?)
            != (Vec2(0, 0), position)
        {
            return Err(misplaced());
        }
        let Vec2(width, height) = bounds.size;
        let length = width * height * header.channels.bytes_per_pixel;
        // A block that would not shrink is stored as it is.
        let compression =
            if stored.len() == length { Compression::Uncompressed } else { header.compression };
        let arrangement = match compression {
            Compression::ZIP1 | Compression::ZIP16 => {
                Arrangement::RowsOfWords(zip::decompress(stored, length / 2)?)
            }
            Compression::PIZ => Arrangement::Planes(piz::decompress(
                stored,
                [width, height],
                &planes(header, wanted),
            )?),
            _ => {
                if matches!(compression, Compression::DWAA(_) | Compression::DWAB(_)) {
                    check_dwa_sizes(stored, bounds.size, header)?;
                }
                let block = guard(|| UncompressedBlock::decompress_chunk(chunk, meta, false))??;
                if block.data.len() != length {
                    return Err(Fault::damaged("a block has the wrong size"));
                }
                Arrangement::RowsOfBytes(block.data)
            }
        };
        let mut channel_starts = vec![0];
        for channel in &header.channels.list {
            channel_starts.push(
                channel_starts[channel_starts.len() - 1] + channel.sample_type.bytes_per_sample(),
            );
        }
        Ok(Self { width, height, arrangement, channel_starts })
    }

    /// A channel's samples from the start of row `y`.
    pub fn run(&self, channel: usize, y: usize) -> &[u8] {
        let (start, end) = (self.channel_starts[channel], self.channel_starts[channel + 1]);
        let in_rows = self.width * (y * self.channel_starts[self.channel_starts.len() - 1] + start);
        match &self.arrangement {
            Arrangement::RowsOfBytes(bytes) => &bytes[in_rows..],
            Arrangement::RowsOfWords(words) => &bytemuck::cast_slice(words)[in_rows..],
            Arrangement::Planes(words) => &bytemuck::cast_slice(words)
                [self.width * (self.height * start + y * (end - start))..],
        }
    }
}

fn planes(header: &Header, wanted: &[usize]) -> Vec<Plane> {
    let channels = header.channels.list.iter().enumerate();
    channels
        .map(|(number, channel)| Plane {
            words_a_sample: channel.sample_type.bytes_per_sample() / 2,
            is_wanted: wanted.contains(&number),
        })
        .collect()
}

/// A DWA block starts with a version and ten sizes and counts, which `exr` allocates by unchecked.
fn check_dwa_sizes(
    stored: &[u8],
    Vec2(width, height): Vec2<usize>,
    header: &Header,
) -> Result<(), Fault> {
    // Its squares of 8x8 overhang the block, and run-length coding can double the data.
    let most = 2 * (width + 8) * (height + 8) * header.channels.bytes_per_pixel + stored.len();
    let mut sizes = stored.as_chunks().0.iter().take(11).map(|&size| u64::from_le_bytes(size));
    if sizes.any(|size| size > most as u64) {
        return Err(Fault::damaged("a DWA block claims more than it can hold"));
    }
    Ok(())
}
