//! One block's samples, decompressed. ZIP, PIZ and DWA are ours, for speed, and the rest is `exr`'s.

use std::ops::Range;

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

/// A half float, or half of another sample.
pub(super) type Word = [u8; 2];

pub(super) struct Tile {
    /// Its place in the data window.
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    arrangement: Arrangement,
    /// Each wanted channel's type, and the words that the channels before it take in a texel.
    wanted: Vec<(SampleType, usize)>,
    words_a_texel: usize,
}

enum Arrangement {
    /// Each row has a run for each channel.
    RowsOfBytes(Vec<u8>),
    RowsOfWords(zip::SplitWords),
    /// Each channel has all its rows.
    Planes(piz::RankedWords),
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
            columns: position.0..position.0 + width,
            rows: position.1..position.1 + height,
            arrangement,
            wanted: wanted.map(|(start, channel)| (channel.sample_type, start / 2)).collect(),
            words_a_texel: header.channels.bytes_per_pixel / 2,
        })
    }

    /// The type in which one of the wanted channels is given.
    pub fn sample_type(&self, plane: usize) -> SampleType {
        self.channel(plane).0
    }

    fn channel(&self, plane: usize) -> (SampleType, usize) {
        match self.arrangement {
            Arrangement::HalfPlanes(_) => (SampleType::F16, plane),
            _ => self.wanted[plane],
        }
    }

    /// Appends what the tile has of a run of one wanted channel. A decoder's last step is taken
    /// here, which saves a copy.
    pub fn append(&self, plane: usize, columns: &Range<usize>, y: usize, out: &mut Vec<Word>) {
        let (sample_type, before) = self.channel(plane);
        let (size, width) = (sample_type.bytes_per_sample() / 2, self.columns.len());
        let y = y - self.rows.start;
        let row = match self.arrangement {
            Arrangement::RowsOfBytes(_) | Arrangement::RowsOfWords(_) => {
                width * (y * self.words_a_texel + before)
            }
            _ => width * (self.rows.len() * before + y * size),
        };
        let word_at = |x: usize| row + size * x.saturating_sub(self.columns.start).min(width);
        let run = word_at(columns.start)..word_at(columns.end);
        match &self.arrangement {
            Arrangement::RowsOfBytes(bytes) => out.extend_from_slice(&bytes.as_chunks().0[run]),
            Arrangement::RowsOfWords(words) => out.extend(words.get(run).map(u16::to_le_bytes)),
            Arrangement::Planes(words) => out.extend(words.get(run).map(u16::to_le_bytes)),
            Arrangement::HalfPlanes(words) => {
                out.extend(words[run].iter().map(|word| word.to_le_bytes()))
            }
        }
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
