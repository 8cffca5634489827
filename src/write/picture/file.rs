//! A picture as the bytes of a file.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use glam::Vec3;
use image::codecs::hdr::HdrEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgb};
use rayon::prelude::*;
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::canvas::Picture;
use crate::error::invalid::Invalid;
use crate::error::{Error, Result, unknown_name};

/// The most that a picture may gain by losing its negative values.
const MOST_GAIN: f64 = 0.01;

/// A kind of file that a [`Picture`] can be saved as. Its name is its extension.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<ImageFormat>)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Eight bits, at the picture's exposure, for looking at.
    Png,
    /// `.hdr`: linear values, but no negative ones.
    #[strum(to_string = "hdr")]
    Radiance,
    /// `.exr`: the linear values as they are.
    #[strum(to_string = "exr")]
    OpenExr,
}

impl ImageFormat {
    /// The format that a path's extension stands for.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        path.as_ref().extension()?.to_str()?.parse().ok()
    }
}

impl Picture {
    /// The bytes of a file. Radiance fails if losing the negative values would add over 1% to the
    /// light.
    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>> {
        if !self.pixels().as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Error::Overflow);
        }
        let mut file = Cursor::new(Vec::new());
        match format {
            ImageFormat::Png => self.write_png(&mut file)?,
            ImageFormat::Radiance => self.write_radiance(&mut file)?,
            ImageFormat::OpenExr => self.write_openexr(&mut file)?,
        }
        Ok(file.into_inner())
    }

    fn write_png(&self, file: &mut Cursor<Vec<u8>>) -> Result<()> {
        let gain = self.gain();
        if !gain.is_finite() {
            return Err(Invalid::NotFinite("the exposure").into());
        }
        let shown = |&pixel: &[f32; 3]| self.curve.shown(Vec3::from(pixel) * gain).to_array();
        let bytes: Vec<_> = self
            .pixels()
            .par_iter()
            .map(|pixel| shown(pixel).map(|value| self.curve.byte(value)))
            .collect();
        let (width, height) = (self.width() as u32, self.height() as u32);
        PngEncoder::new(file)
            .write_image(bytes.as_flattened(), width, height, ExtendedColorType::Rgb8)
            .map_err(Error::encoder)
    }

    fn write_radiance(&self, file: &mut Cursor<Vec<u8>>) -> Result<()> {
        let gain = self.negative_share();
        if gain > MOST_GAIN {
            return Err(Error::NegativeLight { gain });
        }
        let pixels: Vec<_> = self.pixels().iter().map(centred_in_its_step).collect();
        HdrEncoder::new(file).encode(&pixels, self.width(), self.height()).map_err(Error::encoder)
    }

    /// Uncompressed: deflating smooth floats would take longer than everything else.
    fn write_openexr(&self, file: &mut Cursor<Vec<u8>>) -> Result<()> {
        let pixel =
            |Vec2(x, y): Vec2<usize>| <(f32, f32, f32)>::from(self.pixels()[y * self.width() + x]);
        let size = (self.width(), self.height());
        let image = Image::from_encoded_channels(
            size,
            Encoding::UNCOMPRESSED,
            SpecificChannels::rgb(pixel),
        );
        image.write().to_buffered(file).map_err(Error::encoder)
    }
}

/// The RGBE encoder rounds down, so this adds half of the pixel's step: 1/128 of its leading bit.
fn centred_in_its_step(pixel: &[f32; 3]) -> Rgb<f32> {
    let brightest = pixel.iter().copied().fold(0.0, f32::max);
    let step = f32::from_bits(brightest.to_bits() & 0x7f80_0000) / 128.0;
    Rgb(pixel.map(|value| value.max(0.0) + step / 2.0))
}
