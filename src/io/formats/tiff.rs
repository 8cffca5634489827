//! TIFF's first image, a few strips or tiles at a time.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tiff::decoder::{ChunkType, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::{CONVERT, Pictures, check_decoded_size, check_orientation, rectangles};
use crate::environment::{Band, Bands, Picture};
use crate::parallel::lock;
use crate::texels::Encoding;
use crate::{Fault, Image};

type Decoder = tiff::decoder::Decoder<BufReader<File>>;

struct Tiff {
    path: PathBuf,
    size: [usize; 2],
    chunk: [usize; 2],
    encoding: Encoding,
    /// The numbers in a texel of one chunk, and the chunks that we read for each texel.
    interleaved: usize,
    planes: usize,
}

fn fault(error: TiffError) -> Fault {
    match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(what) => Fault::unsupported(format!("this kind of TIFF ({what})"), CONVERT),
        error => Fault::damaged(error),
    }
}

fn decoder(path: &Path) -> Result<Decoder, Fault> {
    // `open` limits the size of a chunk, and checks that the file holds it.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    Ok(Decoder::new(BufReader::new(File::open(path)?)).map_err(fault)?.with_limits(limits))
}

pub(super) fn open(path: &Path) -> Result<Pictures, Fault> {
    let mut decoder = decoder(path)?;
    let mut first = |tag| {
        Ok::<_, Fault>(
            decoder.find_tag_unsigned_vec::<u16>(tag).map_err(fault)?.and_then(|values| values.first().copied()),
        )
    };
    check_orientation(first(Tag::Orientation)?)?;
    let (number_format, is_planar) =
        (first(Tag::SampleFormat)?.unwrap_or(1), first(Tag::PlanarConfiguration)? == Some(2));
    let colour = decoder.colortype().map_err(fault)?;
    let unsupported = || Fault::unsupported(format!("a TIFF of {colour:?} in sample format {number_format}"), CONVERT);
    let (bits, channels) = match colour {
        ColorType::Gray(bits) => (bits, 1),
        ColorType::GrayA(bits) | ColorType::Multiband { bit_depth: bits, num_samples: 2 } => (bits, 2),
        ColorType::RGB(bits) => (bits, 3),
        ColorType::RGBA(bits) => (bits, 4),
        _ => return Err(unsupported()),
    };
    let encoding = match (number_format, bits) {
        (1, 8) => Encoding::Srgb8,
        (1, 16) => Encoding::Srgb16,
        (3, 16) => Encoding::Half,
        (3, 32) => Encoding::Float,
        _ => return Err(unsupported()),
    };
    let (interleaved, planes) = if is_planar { (1, if channels < 3 { 1 } else { 3 }) } else { (channels, 1) };
    let size: [u32; 2] = decoder.dimensions().map_err(fault)?.into();
    let is_tiled = decoder.get_chunk_type() == ChunkType::Tile;
    let (width, height) = decoder.chunk_dimensions();
    let chunk = [width, if is_tiled { height } else { height.min(size[1]) }].map(|n| n as usize);
    check_decoded_size((chunk[0] as u64 * chunk[1] as u64).saturating_mul((channels * encoding.bytes()) as u64))?;

    let tags =
        if is_tiled { [Tag::TileOffsets, Tag::TileByteCounts] } else { [Tag::StripOffsets, Tag::StripByteCounts] };
    let [offsets, counts] = tags.map(|tag| decoder.get_tag_u64_vec(tag).map_err(fault));
    let length = path.metadata()?.len();
    if offsets?.into_iter().zip(counts?).any(|(offset, count)| offset.saturating_add(count) > length) {
        return Err(Fault::Truncated);
    }
    Ok(vec![Arc::new(Tiff { path: path.into(), size: size.map(|n| n as usize), chunk, encoding, interleaved, planes })])
}

impl Tiff {
    /// Decodes the chunks that make up a rectangle.
    fn assemble(&self, decoder: &mut Decoder, [columns, rows]: [Range<usize>; 2]) -> Result<Band<'static>, Fault> {
        let [across, down] = [0, 1].map(|axis| self.size[axis].div_ceil(self.chunk[axis]));
        let texel_bytes = self.interleaved * self.encoding.bytes();
        let run = columns.len() * texel_bytes;
        let mut bytes = vec![0; rows.len() * self.planes * run];
        for (plane, y) in
            (0..self.planes).flat_map(|plane| rows.clone().step_by(self.chunk[1]).map(move |y| (plane, y)))
        {
            for x in columns.clone().step_by(self.chunk[0]) {
                let index = (plane * down + y / self.chunk[1]) * across + x / self.chunk[0];
                let row_bytes = self.chunk[0].min(columns.end - x) * texel_bytes;
                // The crate leaves the rows of padding in the bottom tiles of all planes but the first.
                let layout = decoder.image_chunk_buffer_layout(index as u32).map_err(fault)?;
                let height = self.chunk[1].min(rows.end - y);
                if layout.row_stride.map(usize::from) != Some(row_bytes) || layout.len < height * row_bytes {
                    return Err(Fault::damaged("a strip or tile has the wrong size"));
                }
                let mut texels = vec![0; layout.len];
                decoder.read_chunk_bytes(index as u32, &mut texels).map_err(fault)?;
                for (row, texels) in (y - rows.start..).zip(texels.chunks(row_bytes).take(height)) {
                    bytes[(row * self.planes + plane) * run + (x - columns.start) * texel_bytes..][..row_bytes]
                        .copy_from_slice(texels);
                }
            }
        }
        let size = [columns.len(), rows.len()];
        let image = if self.planes > 1 {
            Image::planar(bytes, size, self.encoding, 3)
        } else {
            Image::packed(bytes, size, self.encoding, self.interleaved)
        };
        Ok(Band { x: columns.start, y: rows.start, image })
    }
}

impl Picture for Tiff {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn bands(&self, rows: usize) -> Result<Bands<'_>, Fault> {
        // Each thread borrows a decoder of its own.
        let idle = Arc::new(Mutex::new(Vec::new()));
        Ok(Box::new(rectangles(self.size.map(|length| 0..length), self.chunk, rows).map(move |rectangle| {
            let idle = idle.clone();
            Ok(Box::new(move || {
                let taken = lock(&idle).pop();
                let mut decoder = taken.map_or_else(|| decoder(&self.path), Ok)?;
                let band = self.assemble(&mut decoder, rectangle);
                lock(&idle).push(decoder);
                band
            }) as _)
        })))
    }
}
