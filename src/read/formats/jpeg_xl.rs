//! JPEG XL, decoded whole. Its orientation is part of the picture, so the decoder applies it.

use std::io::BufReader;

use jxl::api::{
    Endianness, Event, ExtraChannel, JxlBitDepth, JxlColorEncoding, JxlColorProfile, JxlColorType,
    JxlDataFormat, JxlDecoder, JxlDecoderOptions, JxlOutputBuffer, JxlPixelFormat,
    JxlTransferFunction, ProfileLevel,
};

use super::guard::guard;
use super::whole::Whole;
use super::{Elements, MAX_DECODED_BYTES, STILL, colour};
use crate::environment::meaning::{Meaning, Primaries, Transfer};
use crate::environment::texels::Encoding;
use crate::error::fault::Fault;
use crate::read::input::{Input, Reader};
use crate::sphere::colour::Chromaticities;

/// A decoder that has read the header, and knows the form in which the texels are wanted.
struct Started<'a> {
    file: BufReader<Reader<'a>>,
    decoder: JxlDecoder,
}

fn fault(error: jxl::error::Error) -> Fault {
    match error {
        jxl::error::Error::IOError(error) => error.into(),
        error => Fault::damaged(error),
    }
}

/// A bare codestream, or one in boxes.
pub(super) fn is_one(start: &[u8]) -> bool {
    start.starts_with(b"\xff\x0a") || start.starts_with(b"\0\0\0\x0cJXL \r\n\x87\n")
}

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let (started, encoding, channels) = Started::new(input)?;
    let (Some(info), Some(profile)) =
        (started.decoder.basic_info(), started.decoder.output_color_profile())
    else {
        return Err(Fault::Truncated);
    };
    if info.animation.is_some() {
        return Err(Fault::unsupported("an animated JPEG XL", STILL));
    }
    let (input, (width, height)) = (input.clone(), info.size);
    let decode = move |bytes: &mut [u8]| {
        let (mut started, row_bytes) = (Started::new(&input)?.0, bytes.len() / height);
        let mut buffers = [JxlOutputBuffer::new(bytes, height, row_bytes)];
        while !matches!(started.advance(Some(&mut buffers))?, Event::FrameComplete { .. }) {}
        Ok(())
    };
    let (meaning, decode) = (meaning_of(profile), Box::new(decode));
    Whole { size: [width, height], encoding, channels, meaning, working_bytes: 16, decode }
        .into_elements()
}

impl<'a> Started<'a> {
    /// Also gives the texels' encoding and their number of channels.
    fn new(input: &'a Input) -> Result<(Self, Encoding, usize), Fault> {
        let mut options = JxlDecoderOptions::default();
        options.sample_limit = Some(MAX_DECODED_BYTES as usize / 2);
        options.max_profile_level = ProfileLevel::Main10;
        let file = BufReader::with_capacity(1 << 16, input.open_at(0)?);
        let mut started = Self { file, decoder: JxlDecoder::new(options) };
        started.advance(None)?;
        let info = started.decoder.basic_info().ok_or(Fault::Truncated)?;

        let endianness = Endianness::LittleEndian;
        let (encoding, numbers) = match info.bit_depth {
            JxlBitDepth::Float { .. } => (Encoding::Float, JxlDataFormat::F32 { endianness }),
            JxlBitDepth::Int { bits_per_sample: 8 } => {
                (Encoding::Srgb8, JxlDataFormat::U8 { bit_depth: 8 })
            }
            JxlBitDepth::Int { .. } => {
                (Encoding::Srgb16, JxlDataFormat::U16 { endianness, bit_depth: 16 })
            }
        };
        let has_alpha =
            info.extra_channels.iter().any(|extra| extra.ec_type == ExtraChannel::Alpha);
        let (color_type, channels) =
            if has_alpha { (JxlColorType::Rgba, 4) } else { (JxlColorType::Rgb, 3) };
        let extra_channel_format = vec![None; info.extra_channels.len()];
        let format =
            JxlPixelFormat { color_type, color_data_format: Some(numbers), extra_channel_format };
        guard(|| started.decoder.set_pixel_format(format))?.map_err(fault)?;
        Ok((started, encoding, channels))
    }

    fn advance(&mut self, buffers: Option<&mut [JxlOutputBuffer]>) -> Result<Event, Fault> {
        match guard(|| self.decoder.process(&mut self.file, buffers, None))?.map_err(fault)? {
            Event::NeedMoreInput { .. } | Event::Complete => Err(Fault::Truncated),
            event => Ok(event),
        }
    }
}

fn meaning_of(profile: &JxlColorProfile) -> Meaning {
    let primaries = match profile {
        JxlColorProfile::Icc(icc) => return colour::of_profile(icc),
        JxlColorProfile::Simple(JxlColorEncoding::RgbColorSpace {
            white_point, primaries, ..
        }) => {
            let [red, green, blue] = primaries.to_xy_coords();
            let points = [red, green, blue, white_point.to_xy_coords()];
            Chromaticities(points.map(|(x, y)| [x.into(), y.into()])).into()
        }
        JxlColorProfile::Simple(JxlColorEncoding::GrayscaleColorSpace { .. }) => Primaries::Rec709,
        JxlColorProfile::Simple(_) => Primaries::Unusable("XYB colours".into()),
    };
    let curve = profile.transfer_function().map(|curve| match *curve {
        JxlTransferFunction::Linear => Transfer::Linear,
        JxlTransferFunction::SRGB => Transfer::Srgb,
        JxlTransferFunction::BT709 => colour::video_curve(),
        JxlTransferFunction::DCI => Transfer::power(2.6),
        JxlTransferFunction::Gamma(gamma) => colour::of_gamma(gamma.into()),
        JxlTransferFunction::PQ => colour::without_white("PQ"),
        JxlTransferFunction::HLG => colour::without_white("HLG"),
    });
    Meaning { curve, primaries, packing: None }
}
