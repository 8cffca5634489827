//! OpenEXR: a part of floats for each level. A cube's faces are one above another.

use std::io::Cursor;

use exr::prelude::{
    Encoding, Image, ImageAttributes, IntegerBounds, Layer, LayerAttributes, SpecificChannels,
    Vec2, WritableImage,
};

use super::seal::BLANK;
use super::target::Container;
use crate::error::{Error, Result};
use crate::lighting::saved::Saved;
use crate::sphere::raster::Raster;

pub(super) fn container(suffix: &'static str) -> Container {
    Container { suffix, brightest: f32::MAX, encode }
}

/// Readers take `rgba` for the picture itself.
fn name_of_part(level: usize) -> String {
    if level == 0 { "rgba".into() } else { format!("level{level}") }
}

fn size_of_part(level: &Raster) -> (usize, usize) {
    (level.chart().width(), level.chart().faces() * level.chart().height())
}

/// Uncompressed: deflating would take longer than the bake.
fn encode(levels: &[Raster], _: &Saved) -> Result<Vec<u8>> {
    let mut parts = Vec::new();
    for (number, level) in levels.iter().enumerate() {
        let size @ (width, _) = size_of_part(level);
        let texel =
            move |Vec2(x, y): Vec2<usize>| <(f32, f32, f32)>::from(level.texels[y * width + x]);
        let attributes = LayerAttributes {
            layer_name: (levels.len() > 1).then(|| name_of_part(number).as_str().into()),
            software_name: (number == 0).then(|| BLANK.into()),
            ..LayerAttributes::default()
        };
        parts.push(Layer::new(
            size,
            attributes,
            Encoding::UNCOMPRESSED,
            SpecificChannels::rgb(texel),
        ));
    }
    let attributes = ImageAttributes::new(IntegerBounds::from_dimensions(size_of_part(&levels[0])));
    let mut file = Cursor::new(Vec::new());
    Image::from_layers(attributes, parts)
        .write()
        .to_unbuffered(&mut file)
        .map_err(Error::encoder)?;
    Ok(file.into_inner())
}
