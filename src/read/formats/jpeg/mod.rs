//! JPEG, a stripe of rows at a time, with its gain map if it has one.

mod gain_law;
mod gain_map;

use std::io::{BufRead, BufReader, Cursor, Seek};
use std::sync::Arc;

use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZByteIoError;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus, ScanlineStatus};

use self::gain_map::UltraHdr;
use super::guard::guard;
use super::{
    Elements, MAX_DECODED_BYTES, REORIENT, RESAVE_UPRIGHT, check_decoded_size, check_exif, colour,
};
use crate::environment::meaning::Meaning;
use crate::environment::stripes::{Footprint, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;
use crate::read::input::{Input, Reader};

type Headers<'a> = JpegDecoder<BufReader<Reader<'a>>>;
type Decoder = JpegDecoder<Cursor<Vec<u8>>>;

struct Jpeg<'a> {
    input: Input<'a>,
    size: [usize; 2],
    meaning: Meaning,
    /// The file itself and, if it has several scans, all its coefficients.
    held_bytes: u64,
}

/// Makes one call into the `zune-jpeg` crate.
fn ask<T>(call: impl FnOnce() -> Result<T, DecodeErrors>) -> Result<T, Fault> {
    guard(call)?.map_err(|error| match error {
        DecodeErrors::IoErrors(ZByteIoError::StdIoError(error)) => error.into(),
        error if error.is_recoverable_eof() => Fault::Truncated,
        error => Fault::damaged(error),
    })
}

/// A decoder that has read the headers.
fn started<R: BufRead + Seek>(file: R) -> Result<JpegDecoder<R>, Fault> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    // Cameras leave padding between the segments, which only a lenient decoder passes over.
    let mut decoder = JpegDecoder::new_with_options(file, options.set_strict_mode(false));
    ask(|| decoder.decode_headers())?;
    // But that one would make up grey for bad data.
    decoder.set_options(options.set_strict_mode(true));
    Ok(decoder)
}

fn headers<'a>(input: &'a Input) -> Result<Headers<'a>, Fault> {
    started(BufReader::new(input.open_at(0)?))
}

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let headers = headers(input)?;
    let (picture, exif) = (Jpeg::new(input, &headers)?, headers.exif().map(Vec::as_slice));
    let Some((map, law)) = gain_map::find(input, &headers)? else {
        check_exif(exif, REORIENT)?;
        return Ok(vec![Arc::new(picture)]);
    };
    // Other programs would lose the gain map as they turned it.
    check_exif(exif, RESAVE_UPRIGHT)?;
    Ok(vec![Arc::new(UltraHdr::new(picture, map, law)?)])
}

impl<'a> Jpeg<'a> {
    fn new(input: &Input<'a>, headers: &Headers) -> Result<Self, Fault> {
        let (width, height) = headers.dimensions().unwrap_or_default();
        let texels = width as u64 * height as u64;
        let held_texels =
            if headers.buffers_all_coefficients() == Some(false) { 0 } else { texels };
        check_decoded_size(input.length()?.max(3 * held_texels))?;
        let held_bytes = input.length()? + 6 * held_texels;
        // Each block of 8x8 takes at least one bit.
        if 8 * input.length()? < texels / 64 {
            return Err(Fault::Truncated);
        }
        let meaning = headers.icc_profile().map(|icc| colour::of_profile(&icc)).unwrap_or_default();
        Ok(Self { input: input.clone(), size: [width, height], meaning, held_bytes })
    }

    /// It keeps stepping back in the file, which would empty a `BufReader` each time.
    fn decoder(&self) -> Result<Decoder, Fault> {
        started(Cursor::new(self.input.start(self.input.length()?.min(MAX_DECODED_BYTES))?))
    }

    /// Fills `bytes` with the next rows of RGB.
    fn read_rows(
        &self,
        decoder: &mut Decoder,
        mut bytes: &mut [u8],
        is_last: bool,
    ) -> Result<(), Fault> {
        let (mut scanlines, row_bytes) = (decoder.scanline_output(), 3 * self.size[0]);
        while !bytes.is_empty() {
            match ask(|| scanlines.read_scanlines(bytes, row_bytes))? {
                ScanlineReadStatus::RowsProcessed { rows }
                    if scanlines.output_row_bytes() == Some(row_bytes) =>
                {
                    bytes = &mut bytes[rows * row_bytes..];
                }
                ScanlineReadStatus::NeedMoreInput => return Err(Fault::Truncated),
                _ => return Err(Fault::damaged("it decodes to the wrong size")),
            }
        }
        if is_last && ask(|| scanlines.finish())? != ScanlineStatus::Complete {
            return Err(Fault::Truncated);
        }
        Ok(())
    }
}

impl Striped for Jpeg<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn meaning(&self) -> Meaning {
        self.meaning.clone()
    }

    fn footprint(&self, rows: usize) -> Footprint {
        Footprint { pass: self.held_bytes, ..Footprint::of_rows(self.size, rows, 3) }
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let (mut decoder, [width, height]) = (self.decoder()?, self.size);
        Ok(Box::new((0..height).step_by(rows).map(move |y| {
            let rows = rows.min(height - y);
            let mut bytes = vec![0; 3 * width * rows];
            self.read_rows(&mut decoder, &mut bytes, y + rows == height)?;
            Ok(Stripe::ready(y, Image::packed(bytes, [width, rows], Encoding::Srgb8, 3)))
        })))
    }
}
