//! PNG, a band of rows at a time unless it is interlaced.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use png::{BitDepth, DecodingError, Transformations};

use super::{CONVERT, Pictures, bands_of, check_decoded_size};
use crate::environment::{Band, Bands, Picture};
use crate::texels::Encoding;
use crate::{Fault, Image};

/// Deflate shrinks nothing by more than this factor.
const MAX_COMPRESSION: u64 = 1032;

struct Png {
    path: PathBuf,
    size: [usize; 2],
}

fn fault(error: DecodingError) -> Fault {
    match error {
        DecodingError::IoError(error) => error.into(),
        error => Fault::damaged(error),
    }
}

fn reader(path: &Path) -> Result<png::Reader<BufReader<File>>, Fault> {
    let mut decoder = png::Decoder::new(BufReader::with_capacity(1 << 16, File::open(path)?));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.read_info().map_err(fault)
}

pub(super) fn open(path: &Path) -> Result<Pictures, Fault> {
    let reader = reader(path)?;
    let info = reader.info();
    // These are H.273's numbers for the PQ and HLG curves.
    if info.coding_independent_code_points.is_some_and(|points| matches!(points.transfer_function, 16 | 18)) {
        return Err(Fault::unsupported(
            "an HDR PNG (PQ or HLG)",
            "decode it to linear OpenEXR in the tool that made it",
        ));
    }
    if info.animation_control.is_some() {
        return Err(Fault::unsupported("an animated PNG", CONVERT));
    }
    let size = [info.width as usize, info.height as usize];
    if info.interlaced {
        check_decoded_size(reader.output_buffer_size().map_or(u64::MAX, |bytes| bytes as u64))?;
        if info.raw_row_length() as u64 * u64::from(info.height) / MAX_COMPRESSION > path.metadata()?.len() {
            return Err(Fault::Truncated);
        }
    }
    Ok(vec![Arc::new(Png { path: path.into(), size })])
}

impl Picture for Png {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn bands(&self, rows: usize) -> Result<Bands<'_>, Fault> {
        let (mut reader, [width, height]) = (reader(&self.path)?, self.size);
        let (colour, depth) = reader.output_color_type();
        let encoding = if depth == BitDepth::Sixteen { Encoding::Srgb16 } else { Encoding::Srgb8 };
        let row_bytes = width * colour.samples() * encoding.bytes();
        let image = move |mut bytes: Vec<u8>| {
            encoding.swap_bytes(&mut bytes);
            let rows = bytes.len() / row_bytes;
            Image::packed(bytes, [width, rows], encoding, colour.samples())
        };
        if reader.info().interlaced {
            let mut bytes = vec![0; row_bytes * height];
            reader.next_frame(&mut bytes).map_err(fault)?;
            return Ok(bands_of(bytes, height, rows, image));
        }
        Ok(Box::new((0..height).step_by(rows).map(move |y| {
            let mut bytes = vec![0; row_bytes * rows.min(height - y)];
            for row in bytes.chunks_mut(row_bytes) {
                reader.read_row(row).map_err(fault)?.ok_or(Fault::Truncated)?;
            }
            Ok(Box::new(move || Ok(Band { x: 0, y, image: image(bytes) })) as _)
        })))
    }
}
