//! Tiles joined into one image. It is written in order, so it need not be cleared first.

use std::ops::Range;

use exr::meta::attribute::SampleType;

use super::tile::{Tile, Word};
use crate::environment::texels::decode::half;
use crate::environment::texels::{Encoding, Image};

/// A rectangle of the data window, as far down as it is known.
pub(super) struct Joined {
    columns: Range<usize>,
    rows: Range<usize>,
    planes: usize,
    encoding: Encoding,
    words: Vec<Word>,
}

impl Joined {
    pub fn new([columns, rows]: [Range<usize>; 2], planes: usize, encoding: Encoding) -> Self {
        Self { columns, rows, planes, encoding, words: Vec::new() }
    }

    /// Adds the next row of tiles.
    pub fn add(&mut self, tiles: &[Tile]) {
        // Memory is taken only once the file has shown some texels.
        let samples = self.rows.len() * self.planes * self.columns.len();
        self.words.reserve_exact(samples * self.encoding.bytes() / 2 - self.words.len());

        let given = &tiles[0].rows;
        for y in self.rows.start.max(given.start)..self.rows.end.min(given.end) {
            for plane in 0..self.planes {
                for tile in tiles {
                    let start = self.words.len();
                    tile.append(plane, &self.columns, y, &mut self.words);
                    if self.encoding == Encoding::Float {
                        convert_to_floats(tile.sample_type(plane), &mut self.words, start);
                    }
                }
            }
        }
    }

    pub fn into_image(self) -> Image<'static> {
        let size = [self.columns.len(), self.rows.len()];
        Image::planar(self.words.into_flattened(), size, self.encoding, self.planes)
    }
}

/// Converts the samples from the word `start` on.
fn convert_to_floats(stored: SampleType, words: &mut Vec<Word>, start: usize) {
    match stored {
        SampleType::F32 => {}
        SampleType::F16 => {
            let halves = words.split_off(start);
            let floats = Vec::from_iter(halves.into_iter().map(|bytes| half(bytes).to_le_bytes()));
            words.extend_from_slice(bytemuck::cast_slice(&floats));
        }
        SampleType::U32 => {
            for sample in words[start..].as_flattened_mut().as_chunks_mut().0 {
                *sample = (u32::from_le_bytes(*sample) as f32).to_le_bytes();
            }
        }
    }
}
