//! TIFF's first image, a few strips or tiles at a time.

use std::io::BufReader;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use tiff::decoder::ifd::Value;
use tiff::decoder::{ChunkType, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::guard::guard;
use super::{
    EXPORT, Elements, MAX_DEFLATION, REORIENT, check_decoded_size, check_orientation, colour,
    rectangles,
};
use crate::environment::meaning::Meaning;
use crate::environment::stripes::{Footprint, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;
use crate::exec::parallel::lock;
use crate::read::input::{Input, Reader};
use crate::sphere::colour::Chromaticities;

type Decoder<'a> = tiff::decoder::Decoder<BufReader<Reader<'a>>>;

struct Tiff<'a> {
    input: Input<'a>,
    size: [usize; 2],
    chunk: [usize; 2],
    encoding: Encoding,
    /// The numbers in a texel of one chunk, and the chunks that we read for each texel.
    interleaved: usize,
    planes: usize,
    meaning: Meaning,
}

/// Makes one call into the `tiff` crate.
fn ask<T>(call: impl FnOnce() -> Result<T, TiffError>) -> Result<T, Fault> {
    guard(call)?.map_err(|error| match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(what) => {
            Fault::unsupported(format!("this kind of TIFF ({what})"), EXPORT)
        }
        error => Fault::damaged(error),
    })
}

fn decoder<'a>(input: &'a Input) -> Result<Decoder<'a>, Fault> {
    // `open` limits the size of a chunk, and checks that the file holds it.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    let file = BufReader::new(input.open_at(0)?);
    Ok(ask(|| Decoder::new(file))?.with_limits(limits))
}

/// Either byte order, with offsets of 32 or 64 bits.
pub(super) fn is_one(start: &[u8]) -> bool {
    matches!(start, [b'I', b'I', b'*' | b'+', 0, ..] | [b'M', b'M', 0, b'*' | b'+', ..])
}

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let mut decoder = decoder(input)?;
    check_is_the_picture(&mut decoder, input)?;
    check_orientation(first_of(&mut decoder, Tag::Orientation)?, REORIENT)?;
    let (encoding, channels) = texel_form(&mut decoder)?;
    let is_planar = first_of(&mut decoder, Tag::PlanarConfiguration)? == Some(2);
    // The crate drops channels that are not colour or alpha before it undoes the predictor.
    let stored_channels = first_of(&mut decoder, Tag::SamplesPerPixel)?.unwrap_or(1);
    let has_predictor = first_of(&mut decoder, Tag::Predictor)?.is_some_and(|kind| kind > 1);
    if usize::from(stored_channels) > channels && has_predictor && !is_planar {
        return Err(Fault::unsupported(
            "a TIFF with a predictor and channels beyond colour and alpha",
            "drop them with `oiiotool IN --ch 0,1,2 -o OUT.tif`",
        ));
    }
    let (interleaved, planes) = if is_planar { (1, channels) } else { (channels, 1) };

    let (width, height) = ask(|| decoder.dimensions())?;
    let is_tiled = decoder.get_chunk_type() == ChunkType::Tile;
    let (chunk_width, chunk_height) = guard(|| decoder.chunk_dimensions())?;
    let chunk = [chunk_width, if is_tiled { chunk_height } else { chunk_height.min(height) }]
        .map(|n| n as usize);
    check_decoded_size(
        (chunk[0] as u64 * chunk[1] as u64).saturating_mul((channels * encoding.bytes()) as u64),
    )?;
    let (size, meaning) = ([width as usize, height as usize], meaning_of(&mut decoder)?);
    let tiff = Tiff { input: input.clone(), size, chunk, encoding, interleaved, planes, meaning };
    tiff.check_chunks(&mut decoder, is_tiled)?;
    Ok(vec![Arc::new(tiff)])
}

/// A camera's raw file is a TIFF too, whose first image is a preview.
fn check_is_the_picture(decoder: &mut Decoder, input: &Input) -> Result<(), Fault> {
    const DNG_VERSION: u16 = 50706;
    let is_dng = ask(|| decoder.find_tag(Tag::from_u16_exhaustive(DNG_VERSION)))?.is_some();
    let is_canons = input.start(10)?.ends_with(b"CR");
    let kind = ask(|| decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType))?;
    if is_dng || is_canons || kind.is_some_and(|kind| kind & 1 == 1) {
        return Err(Fault::unsupported(
            "a DNG, a camera's raw file or another TIFF that starts with a preview",
            "export the picture itself as OpenEXR or a plain TIFF",
        ));
    }
    Ok(())
}

fn meaning_of(decoder: &mut Decoder) -> Result<Meaning, Fault> {
    const WHITE_POINT: u16 = 318;
    const PRIMARY_CHROMATICITIES: u16 = 319;
    if let Some(icc) =
        ask(|| decoder.find_tag(Tag::IccProfile)?.map(Value::into_u8_vec).transpose())?
    {
        return Ok(colour::of_profile(&icc));
    }
    let mut numbers = Vec::new();
    for tag in [PRIMARY_CHROMATICITIES, WHITE_POINT] {
        if let Some(Value::List(values)) = ask(|| decoder.find_tag(Tag::from_u16_exhaustive(tag)))?
        {
            numbers.extend(values.iter().filter_map(|value| match *value {
                Value::Rational(above, below) => Some(f64::from(above) / f64::from(below)),
                _ => None,
            }));
        }
    }
    let primaries =
        <[f64; 8]>::try_from(numbers).map(|numbers| Chromaticities(bytemuck::cast(numbers)).into());
    Ok(Meaning { primaries: primaries.unwrap_or_default(), ..Meaning::default() })
}

fn first_of(decoder: &mut Decoder, tag: Tag) -> Result<Option<u16>, Fault> {
    Ok(ask(|| decoder.find_tag_unsigned_vec::<u16>(tag))?
        .and_then(|values| values.first().copied()))
}

/// What the numbers mean, and how many a texel has.
fn texel_form(decoder: &mut Decoder) -> Result<(Encoding, usize), Fault> {
    let number_format = first_of(decoder, Tag::SampleFormat)?.unwrap_or(1);
    let colour = ask(|| decoder.colortype())?;
    let unsupported = |remedy| {
        Fault::unsupported(format!("a TIFF of {colour:?} in sample format {number_format}"), remedy)
    };
    let (bits, channels) = match colour {
        ColorType::Gray(bits) => (bits, 1),
        ColorType::GrayA(bits) | ColorType::Multiband { bit_depth: bits, num_samples: 2 } => {
            (bits, 2)
        }
        ColorType::RGB(bits) => (bits, 3),
        ColorType::RGBA(bits) => (bits, 4),
        _ => return Err(unsupported(EXPORT)),
    };
    let encoding = match (number_format, bits) {
        (1, 8) => Encoding::Srgb8,
        (1, 16) => Encoding::Srgb16,
        (3, 16) => Encoding::Half,
        (3, 32) => Encoding::Float,
        (1, _) => return Err(unsupported("convert it with `oiiotool IN -d uint16 -o OUT.tif`")),
        (3, 64) => return Err(unsupported("convert it with `oiiotool IN -d float -o OUT.tif`")),
        _ => return Err(unsupported(EXPORT)),
    };
    Ok((encoding, channels))
}

impl Tiff<'_> {
    /// Checks that the file holds every chunk, and that each is long enough for its texels.
    fn check_chunks(&self, decoder: &mut Decoder, is_tiled: bool) -> Result<(), Fault> {
        let tags = if is_tiled {
            [Tag::TileOffsets, Tag::TileByteCounts]
        } else {
            [Tag::StripOffsets, Tag::StripByteCounts]
        };
        let [offsets, counts] = tags.map(|tag| ask(|| decoder.get_tag_u64_vec(tag)));
        let most_shrinking = match first_of(decoder, Tag::Compression)?.unwrap_or(1) {
            1 => 1,
            // LZW gives up to 4096 bytes for each code of 12 bits.
            5 => 4096 * 8 / 12,
            // Deflate has two numbers, and PackBits shrinks less.
            8 | 32946 | 32773 => MAX_DEFLATION,
            other => {
                let remedy = "convert it with `oiiotool IN --compression zip -o OUT.tif`";
                return Err(Fault::unsupported(format!("TIFF compression {other}"), remedy));
            }
        };
        let (length, down) = (self.input.length()?, self.size[1].div_ceil(self.chunk[1].max(1)));
        let row_bytes = self.chunk[0] as u64 * (self.interleaved * self.encoding.bytes()) as u64;
        for (number, (offset, count)) in offsets?.into_iter().zip(counts?).enumerate() {
            let rows_left = self.size[1] - number % down.max(1) * self.chunk[1];
            let rows = if is_tiled { self.chunk[1] } else { self.chunk[1].min(rows_left) };
            if offset.saturating_add(count) > length
                || count * most_shrinking < rows as u64 * row_bytes
            {
                return Err(Fault::Truncated);
            }
        }
        Ok(())
    }

    /// Decodes the chunks that make up a rectangle.
    fn assemble(
        &self,
        decoder: &mut Decoder,
        [columns, rows]: [Range<usize>; 2],
    ) -> Result<Stripe<'static>, Fault> {
        let [across, down] = [0, 1].map(|axis| self.size[axis].div_ceil(self.chunk[axis]));
        let texel_bytes = self.interleaved * self.encoding.bytes();
        let run = columns.len() * texel_bytes;
        let mut bytes = vec![0; rows.len() * self.planes * run];
        for (plane, y) in (0..self.planes)
            .flat_map(|plane| rows.clone().step_by(self.chunk[1]).map(move |y| (plane, y)))
        {
            for x in columns.clone().step_by(self.chunk[0]) {
                let index = (plane * down + y / self.chunk[1]) * across + x / self.chunk[0];
                let row_bytes = self.chunk[0].min(columns.end - x) * texel_bytes;
                // The crate leaves the rows of padding in the bottom tiles of all planes but the
                // first.
                let layout = ask(|| decoder.image_chunk_buffer_layout(index as u32))?;
                let height = self.chunk[1].min(rows.end - y);
                if layout.row_stride.map(usize::from) != Some(row_bytes)
                    || layout.len < height * row_bytes
                {
                    return Err(Fault::damaged("a strip or tile has the wrong size"));
                }
                let mut texels = vec![0; layout.len];
                ask(|| decoder.read_chunk_bytes(index as u32, &mut texels))?;
                for (row, texels) in (y - rows.start..).zip(texels.chunks(row_bytes).take(height)) {
                    bytes[(row * self.planes + plane) * run + (x - columns.start) * texel_bytes..]
                        [..row_bytes]
                        .copy_from_slice(texels);
                }
            }
        }
        let size = [columns.len(), rows.len()];
        let image = if self.planes > 1 {
            Image::planar(bytes, size, self.encoding, self.planes)
        } else {
            Image::packed(bytes, size, self.encoding, self.interleaved)
        };
        Ok(Stripe { x: columns.start, y: rows.start, image })
    }
}

impl Striped for Tiff<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn meaning(&self) -> Meaning {
        self.meaning.clone()
    }

    /// A stripe is whole chunks, each of which is decoded beside it.
    fn footprint(&self, rows: usize) -> Footprint {
        let texel_bytes = self.planes * self.interleaved * self.encoding.bytes();
        let chunk = self.chunk[0] as u64 * self.chunk[1] as u64 * texel_bytes as u64;
        Footprint {
            pass: 0,
            stripe: Footprint::of_rows(self.size, rows, texel_bytes).stripe + 2 * chunk,
        }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        // Each thread borrows a decoder of its own.
        let idle = Arc::new(Mutex::new(Vec::new()));
        Ok(Box::new(rectangles(self.size.map(|length| 0..length), self.chunk, rows).map(
            move |rectangle| {
                let idle = idle.clone();
                Ok(Box::new(move || {
                    let taken = lock(&idle).pop();
                    let mut decoder = taken.map_or_else(|| decoder(&self.input), Ok)?;
                    let stripe = self.assemble(&mut decoder, rectangle);
                    lock(&idle).push(decoder);
                    stripe
                }) as _)
            },
        )))
    }
}
