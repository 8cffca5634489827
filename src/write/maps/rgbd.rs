//! Faces as PNGs of RGBD, as Babylon.js reads them: the light is rgb^2.2 / a, and the bottom row
//! is first.

use glam::Vec3;
use png::{ColorType, Compression, Encoder};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::sphere::raster::Raster;

/// White over the least alpha.
pub(super) const BRIGHTEST: f32 = 255.0;

/// The six faces of each level in turn.
pub(super) fn pictures(levels: &[Raster]) -> Result<Vec<Vec<u8>>> {
    let each = (0..6 * levels.len()).into_par_iter().with_max_len(1);
    each.map(|number| picture(&levels[number / 6], number % 6).map_err(Error::encoder)).collect()
}

fn picture(level: &Raster, face: usize) -> Result<Vec<u8>, png::EncodingError> {
    let size = level.chart().width();
    let texels: Vec<_> = level.face(face).chunks(size).rev().flatten().map(packed).collect();
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, size as u32, size as u32);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(texels.as_flattened())?;
    writer.finish()?;
    Ok(file)
}

fn packed(texel: &[f32; 3]) -> [u8; 4] {
    // The greatest divisor that leaves every channel within 1.
    let divisor = ((BRIGHTEST / Vec3::from(*texel).max_element()) as u8).max(1);
    let scale = f32::from(divisor) / 255.0;
    let [r, g, b] = texel.map(|value| ((value * scale).powf(1.0 / 2.2) * 255.0 + 0.5) as u8);
    [r, g, b, divisor]
}
