//! One block's samples, decompressed. ZIP, PIZ and DWA are ours, for speed, and the rest is `exr`'s.

use exr::block::UncompressedBlock;
use exr::block::chunk::{Chunk, CompressedBlock};
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;

use super::piz::{self, Plane};
use super::{dwa, zip};
use crate::error::fault::Fault;
use crate::read::formats::guard::guard;

pub(super) struct Tile {
    pub width: usize,
    pub height: usize,
    arrangement: Arrangement,
    /// Each wanted channel's type, and the bytes that the channels before it take in a texel.
    wanted: Vec<(SampleType, usize)>,
    bytes_a_texel: usize,
}

enum Arrangement {
    /// Each row has a run for each channel.
    RowsOfBytes(Vec<u8>),
    RowsOfWords(Vec<u16>),
    /// Each channel has all its rows.
    Planes(Vec<u16>),
    /// Likewise the wanted channels alone, as half floats whatever their type.
    HalfPlanes(Vec<u16>),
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
        let size = [width, height];
        let ours = match compression {
            Compression::ZIP1 | Compression::ZIP16 => {
                Some(Arrangement::RowsOfWords(zip::decompress(stored, length / 2)?))
            }
            Compression::PIZ => {
                Some(Arrangement::Planes(piz::decompress(stored, size, &planes(header, wanted))?))
            }
            Compression::DWAA(_) | Compression::DWAB(_) => {
                dwa::decompress(stored, size, &header.channels, wanted)?
                    .map(Arrangement::HalfPlanes)
            }
            _ => None,
        };
        let arrangement = match ours {
            Some(arrangement) => arrangement,
            None => Arrangement::RowsOfBytes(decompress_in_exr(chunk, meta, length)?),
        };
        let channels = Vec::from_iter(header.channels.channels_with_byte_offset());
        let wanted = wanted.iter().map(|&number| channels[number]);
        Ok(Self {
            width,
            height,
            arrangement,
            wanted: wanted.map(|(start, channel)| (channel.sample_type, start)).collect(),
            bytes_a_texel: header.channels.bytes_per_pixel,
        })
    }

    /// The type of one of the wanted channels, and its samples along a row from a texel on.
    pub fn run(&self, plane: usize, [x, y]: [usize; 2]) -> (SampleType, &[u8]) {
        let (sample_type, start) = match self.arrangement {
            Arrangement::HalfPlanes(_) => (SampleType::F16, 2 * plane),
            _ => self.wanted[plane],
        };
        let size = sample_type.bytes_per_sample();
        let in_rows = self.width * (y * self.bytes_a_texel + start);
        let in_planes = self.width * (self.height * start + y * size);
        let row = match &self.arrangement {
            Arrangement::RowsOfBytes(bytes) => &bytes[in_rows..],
            Arrangement::RowsOfWords(words) => &bytemuck::cast_slice(words)[in_rows..],
            Arrangement::Planes(words) | Arrangement::HalfPlanes(words) => {
                &bytemuck::cast_slice(words)[in_planes..]
            }
        };
        (sample_type, &row[x * size..])
    }
}

fn decompress_in_exr(chunk: Chunk, meta: &MetaData, length: usize) -> Result<Vec<u8>, Fault> {
    let block = guard(|| UncompressedBlock::decompress_chunk(chunk, meta, false))??;
    if block.data.len() != length {
        return Err(Fault::damaged("a block has the wrong size"));
    }
    Ok(block.data)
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
