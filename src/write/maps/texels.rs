//! A level's texels, in the formats of GPUs.

use ::dds::{ColorFormat, EncodeOptions, Format, ImageView, Size};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::sphere::raster::Raster;

/// The greatest half float, and the greatest float of ten bits.
pub(super) const BRIGHTEST_HALF: f32 = 65504.0;
pub(super) const BRIGHTEST_PACKED: f32 = 64512.0;

/// Dims each texel that has a channel above `brightest`, and gives the share of the light that
/// this takes.
pub(super) fn limit(map: &mut Raster, brightest: f32) -> f64 {
    if !map.texels.as_flattened().iter().any(|&value| value > brightest) {
        return 0.0;
    }
    let (mut before, mut after) = (DVec3::ZERO, DVec3::ZERO);
    for ((_, _, solid_angle), texel) in map.chart().geometry().zip(&mut map.texels) {
        let colour = Vec3::from(*texel);
        let dimmed = colour * (brightest / colour.max_element()).min(1.0);
        *texel = dimmed.min(Vec3::splat(brightest)).into();
        before += colour.as_dvec3() * solid_angle;
        after += dimmed.as_dvec3() * solid_angle;
    }
    1.0 - after.element_sum() / before.element_sum()
}

/// The six faces of a level, rounded to the nearest, with an alpha of 1 if the format has one.
pub(super) fn faces(level: &Raster, format: Format) -> Result<Vec<Vec<u8>>> {
    let side = level.chart().width() as u32;
    let encode = |face| {
        let bytes = bytemuck::cast_slice(level.face(face));
        let image = ImageView::new(bytes, Size::new(side, side), ColorFormat::RGB_F32);
        let (image, mut encoded) = (image.expect("a face has its chart's size"), Vec::new());
        ::dds::encode(&mut encoded, image, format, None, &EncodeOptions::default())
            .map_err(Error::encoder)?;
        Ok(encoded)
    };
    (0..6).into_par_iter().map(encode).collect()
}
