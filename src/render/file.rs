//! A canvas as the bytes of a file.

use std::error::Error;
use std::io::Cursor;
use std::path::Path;

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use image::codecs::hdr::HdrEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, Rgb};
use rayon::prelude::*;

use super::Canvas;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Radiance,
    OpenExr,
}

/// How a PNG's 0 to 255 stand for 0 to 1.
#[derive(Clone, Copy)]
pub enum Curve {
    Srgb,
    Linear,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "png" => Some(Self::Png),
            "hdr" => Some(Self::Radiance),
            "exr" => Some(Self::OpenExr),
            _ => None,
        }
    }

    /// `gain` and `curve` apply to PNG alone. Only OpenEXR keeps negative values.
    pub fn encode(self, canvas: &Canvas, gain: f32, curve: Curve) -> Result<Vec<u8>, Box<dyn Error>> {
        let (mut file, width, height) = (Cursor::new(Vec::new()), canvas.width, canvas.height());
        match self {
            Self::Png => {
                let bytes: Vec<_> =
                    canvas.pixels.as_flattened().par_iter().map(|value| curve.byte(value * gain)).collect();
                PngEncoder::new(&mut file).write_image(&bytes, width as u32, height as u32, ExtendedColorType::Rgb8)?;
            }
            Self::Radiance => {
                // The encoder rounds down, so add half of each pixel's step.
                let rounded = |pixel: &[f32; 3]| {
                    let step =
                        f32::from_bits(pixel[0].max(pixel[1]).max(pixel[2]).max(0.0).to_bits() & 0x7f80_0000) / 128.0;
                    Rgb(pixel.map(|value| value.max(0.0) + step / 2.0))
                };
                HdrEncoder::new(&mut file).encode(&Vec::from_iter(canvas.pixels.iter().map(rounded)), width, height)?;
            }
            Self::OpenExr => {
                // Uncompressed: deflating smooth floats would take longer than everything else.
                let channels = SpecificChannels::rgb(|Vec2(x, y): Vec2<usize>| {
                    <(f32, f32, f32)>::from(canvas.pixels[y * width + x])
                });
                Image::from_encoded_channels((width, height), Encoding::UNCOMPRESSED, channels)
                    .write()
                    .to_buffered(&mut file)?;
            }
        }
        Ok(file.into_inner())
    }
}

impl Curve {
    /// The nearest byte. A tie goes down, even when float noise has lifted it a little.
    pub fn byte(self, value: f32) -> u8 {
        let encoded = match self {
            Self::Srgb if value > 0.0031308 => 1.055 * value.powf(1.0 / 2.4) - 0.055,
            Self::Srgb => 12.92 * value,
            Self::Linear => value,
        };
        (encoded * 255.0 + 0.4999) as u8
    }
}
