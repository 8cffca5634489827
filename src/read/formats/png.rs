//! PNG, a stripe of rows at a time unless it is interlaced.

use std::io::{BufReader, Read};
use std::sync::Arc;

use png::{BitDepth, DecodingError, Info, Transformations};

use super::guard::guard;
use super::whole::Whole;
use super::{Elements, MAX_DEFLATION, RESAVE_UPRIGHT, STILL, check_exif, colour};
use crate::environment::meaning::{Meaning, Transfer};
use crate::environment::stripes::{Footprint, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;
use crate::read::input::{Input, Reader};
use crate::sphere::colour::Chromaticities;

struct Png<'a> {
    input: Input<'a>,
    size: [usize; 2],
    encoding: Encoding,
    channels: usize,
    meaning: Meaning,
}

fn fault(error: DecodingError) -> Fault {
    match error {
        DecodingError::IoError(error) => error.into(),
        error => Fault::damaged(error),
    }
}

fn reader<'a>(input: &'a Input) -> Result<png::Reader<BufReader<Reader<'a>>>, Fault> {
    let mut decoder = png::Decoder::new(BufReader::with_capacity(1 << 16, input.open_at(0)?));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    guard(|| decoder.read_info())?.map_err(fault)
}

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let reader = reader(input)?;
    let info = reader.info();
    if info.animation_control.is_some() {
        return Err(Fault::unsupported("an animated PNG", STILL));
    }
    check_exif(info.exif_metadata.as_deref(), RESAVE_UPRIGHT)?;
    let (size, meaning) =
        ([info.width as usize, info.height as usize], meaning_of(info, has_profile(input)?));
    let (colour, depth) = reader.output_color_type();
    let encoding = if depth == BitDepth::Sixteen { Encoding::Srgb16 } else { Encoding::Srgb8 };
    let (input, channels) = (input.clone(), colour.samples());
    if !info.interlaced {
        return Ok(vec![Arc::new(Png { input, size, encoding, channels, meaning })]);
    }
    let stored_bytes = info.raw_row_length() as u64 * u64::from(info.height);
    let is_truncated = stored_bytes / MAX_DEFLATION > input.length()?;
    let decode = Box::new(move |bytes: &mut [u8]| {
        let mut reader = self::reader(&input)?;
        guard(|| reader.next_frame(bytes))?.map_err(fault)?;
        encoding.swap_bytes(bytes);
        Ok(())
    });
    let elements =
        Whole { size, encoding, channels, meaning, working_bytes: 0, decode }.into_elements()?;
    if is_truncated { Err(Fault::Truncated) } else { Ok(elements) }
}

/// The `png` crate passes over a profile that does not inflate.
fn has_profile(input: &Input) -> Result<bool, Fault> {
    let (mut file, mut header) = (BufReader::new(input.open_at(8)?), [0; 8]);
    loop {
        file.read_exact(&mut header)?;
        let [a, b, c, d, name @ ..] = header;
        if let b"iCCP" | b"IDAT" = &name {
            return Ok(&name == b"iCCP");
        }
        // Its data, and its checksum.
        file.seek_relative(i64::from(u32::from_be_bytes([a, b, c, d])) + 4)?;
    }
}

/// The chunks take precedence in this order: see section 4.3 of the specification's third edition.
fn meaning_of(info: &Info, has_profile: bool) -> Meaning {
    if let Some(points) = info.coding_independent_code_points {
        let mut meaning = colour::of_code_points(points.color_primaries, points.transfer_function);
        if !points.is_video_full_range_image {
            meaning.curve = Some(Transfer::Unusable("the narrow range of video".into()));
        }
        return meaning;
    }
    if has_profile {
        return colour::of_profile(info.icc_profile.as_deref().unwrap_or_default());
    }
    let primaries = info.chromaticities().map(|points| {
        let points = [points.red, points.green, points.blue, points.white];
        Chromaticities(points.map(|(x, y)| [x, y].map(|part| part.into_value().into()))).into()
    });
    let gamma = info.gamma().map(|gamma| gamma.into_value()).filter(|&gamma| gamma > 0.0);
    let curve = gamma.map(|gamma| colour::of_gamma(gamma.into()));
    Meaning { curve, primaries: primaries.unwrap_or_default(), packing: None }
}

impl Striped for Png<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn meaning(&self) -> Meaning {
        self.meaning.clone()
    }

    fn footprint(&self, rows: usize) -> Footprint {
        Footprint::of_rows(self.size, rows, self.channels * self.encoding.bytes())
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let (mut reader, [width, height]) = (reader(&self.input)?, self.size);
        let row_bytes = width * self.channels * self.encoding.bytes();
        Ok(Box::new((0..height).step_by(rows).map(move |y| {
            let rows = rows.min(height - y);
            let mut bytes = vec![0; row_bytes * rows];
            for row in bytes.chunks_mut(row_bytes) {
                guard(|| reader.read_row(row))?.map_err(fault)?.ok_or(Fault::Truncated)?;
            }
            Ok(Box::new(move || {
                self.encoding.swap_bytes(&mut bytes);
                let image = Image::packed(bytes, [width, rows], self.encoding, self.channels);
                Ok(Stripe { x: 0, y, image })
            }) as _)
        })))
    }
}
