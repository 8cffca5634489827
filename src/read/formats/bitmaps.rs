//! WebP, BMP and TGA, through the `image` crate. The last two stream if they are plain rows.

use std::io::BufReader;

use dds::Format::{B8G8R8_UNORM, B8G8R8A8_UNORM, B8G8R8X8_UNORM};
use image::codecs::webp::WebPDecoder;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::guard::guard;
use super::storage::Storage;
use super::surfaces::Surfaces;
use super::whole::Whole;
use super::{EXPORT, Elements, RESAVE_UPRIGHT, STILL, check_orientation, colour};
use crate::environment::texels::Encoding;
use crate::error::fault::Fault;
use crate::read::input::Input;

const TGA_HEADER_BYTES: u64 = 18;

/// Makes one call into the `image` crate.
fn ask<T>(call: impl FnOnce() -> Result<T, ImageError>) -> Result<T, Fault> {
    guard(call)?.map_err(|error| match error {
        ImageError::IoError(error) => error.into(),
        ImageError::Unsupported(what) => {
            Fault::unsupported(format!("this kind of picture ({what})"), EXPORT)
        }
        error => Fault::damaged(error),
    })
}

fn decoder<'a>(input: &'a Input, format: ImageFormat) -> Result<impl ImageDecoder + 'a, Fault> {
    let mut reader = ImageReader::with_format(BufReader::new(input.open_at(0)?), format);
    // `Whole` has the limit.
    reader.no_limits();
    ask(|| reader.into_decoder())
}

fn whole<'a>(input: &Input<'a>, format: ImageFormat) -> Result<Whole<'a>, Fault> {
    let mut header = decoder(input, format)?;
    check_orientation(Some(ask(|| header.orientation())?.to_exif().into()), RESAVE_UPRIGHT)?;
    let profile = ask(|| header.icc_profile())?;
    let (width, height) = header.dimensions();
    let (encoding, channels) = Encoding::of_color(header.color_type());
    let input = input.clone();
    Ok(Whole {
        size: [width as usize, height as usize],
        encoding,
        channels,
        meaning: profile.map(|icc| colour::of_profile(&icc)).unwrap_or_default(),
        working_bytes: if format == ImageFormat::WebP { 4 } else { 0 },
        decode: Box::new(move |bytes| {
            let decoder = decoder(&input, format)?;
            ask(|| decoder.read_image(bytes))
        }),
    })
}

pub(super) fn is_webp(start: &[u8]) -> bool {
    start.starts_with(b"RIFF") && start.get(8..12) == Some(b"WEBP")
}

pub(super) fn open_webp<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    if 8 + u64::from(word(&input.start(8)?, 4)) > input.length()? {
        return Err(Fault::Truncated);
    }
    let file = BufReader::new(input.open_at(0)?);
    if ask(|| WebPDecoder::new(file))?.has_animation() {
        return Err(Fault::unsupported("an animated WebP", STILL));
    }
    whole(input, ImageFormat::WebP)?.into_elements()
}

/// Text may start with BM too, so this looks at the length of the second header.
pub(super) fn is_bmp(start: &[u8]) -> bool {
    start.starts_with(b"BM") && matches!(word(start, 14), 12 | 40 | 52 | 56 | 108 | 124)
}

pub(super) fn open_bmp<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let (whole, header) = (whole(input, ImageFormat::Bmp)?, input.start(34)?);
    let (is_modern, bits, compression) =
        (word(&header, 14) >= 40, word(&header, 28), word(&header, 30));
    let format = match (is_modern, bits as u16, compression) {
        (true, 24, 0) => B8G8R8_UNORM,
        (true, 32, 0) => B8G8R8X8_UNORM,
        _ => return whole.into_elements(),
    };
    let rows = plain_rows(input, whole, format, word(&header, 10).into());
    let bottom_up = word(&header, 22).cast_signed() > 0;
    Surfaces { bottom_up, row_stride: rows.row_stride.next_multiple_of(4), ..rows }.into_elements()
}

/// TGA has no signature, so its header must make sense.
pub(super) fn is_tga(start: &[u8]) -> bool {
    let Some(header) = start.first_chunk::<{ TGA_HEADER_BYTES as usize }>() else { return false };
    let fits_its_palette = match (header[1], header[2]) {
        (0, 2 | 3 | 10 | 11) => header[5..7] == [0, 0],
        (1, 1 | 9) => matches!(header[7], 15 | 16 | 24 | 32),
        _ => false,
    };
    let has_texels = header[12..14] != [0, 0] && header[14..16] != [0, 0];
    fits_its_palette && has_texels && matches!(header[16], 8 | 15 | 16 | 24 | 32) && header[17] < 64
}

pub(super) fn open_tga<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let (mut whole, header) = (whole(input, ImageFormat::Tga)?, input.start(TGA_HEADER_BYTES)?);
    whole.meaning.curve = tga_exponent(input).map(|exponent| colour::of_gamma(exponent.recip()));
    let [is_right_to_left, is_top_down] = [16, 32].map(|bit| header[17] & bit != 0);
    let format = match (header[2], header[16], is_right_to_left) {
        (2, 24, false) => B8G8R8_UNORM,
        (2, 32, false) => B8G8R8A8_UNORM,
        // A run of 128 texels takes at least two bytes.
        _ if whole.size[0] as u64 * whole.size[1] as u64 > 64 * input.length()? => {
            return Err(Fault::Truncated);
        }
        _ => return whole.into_elements(),
    };
    let rows = plain_rows(input, whole, format, TGA_HEADER_BYTES + u64::from(header[0]));
    Surfaces { bottom_up: !is_top_down, ..rows }.into_elements()
}

/// A footer may point to an extension, which has the gamma as a fraction at byte 478.
fn tga_exponent(input: &Input) -> Option<f64> {
    let footer = input.part(input.length().ok()?.checked_sub(26)?, 26).ok()?.start(26).ok()?;
    let extension = Some(word(&footer, 0)).filter(|&at| at > 0 && footer.ends_with(b"XFILE.\0"))?;
    let fraction = word(&input.part(u64::from(extension) + 478, 4).ok()?.start(4).ok()?, 0);
    Some(f64::from(fraction & 0xffff) / f64::from(fraction >> 16)).filter(|gamma| gamma.is_normal())
}

fn plain_rows<'a>(
    input: &Input<'a>,
    whole: Whole,
    format: dds::Format,
    start: u64,
) -> Surfaces<'a> {
    let size = whole.size.map(|length| length as u32);
    Surfaces { meaning: whole.meaning, ..Surfaces::new(input, size, Storage::Coded(format), start) }
}

/// The little-endian number at `offset`, or zero if that is past the end.
fn word(bytes: &[u8], offset: usize) -> u32 {
    let four = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    four.copied().map_or(0, u32::from_le_bytes)
}
