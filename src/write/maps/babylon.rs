//! Babylon.js's `.env`: a signature, JSON that ends in a zero byte, and the faces of each level.

use serde_json::{Value, json};

use super::rgbd;
use super::seal::BLANK;
use super::target::Container;
use crate::error::Result;
use crate::lighting::saved::Saved;
use crate::sh::Sh;
use crate::sh::quantity::Quantity;
use crate::sphere::raster::Raster;

/// Its `lodGenerationScale`.
pub(super) const LEVELS_AN_OCTAVE: f64 = 0.8;

pub(super) const CONTAINER: Container =
    Container { suffix: ".env", brightest: rgbd::BRIGHTEST, encode };

fn encode(levels: &[Raster], light: &Saved) -> Result<Vec<u8>> {
    let (pictures, mut position, mut places) = (rgbd::pictures(levels)?, 0, Vec::new());
    for picture in &pictures {
        places.push(json!({ "length": picture.len(), "position": position }));
        position += picture.len();
    }
    let manifest = json!({
        "version": 2,
        "generator": BLANK,
        "width": levels[0].chart().width(),
        "imageType": "image/png",
        "irradiance": irradiance(&light.sh)?,
        "specular": { "mipmaps": places, "lodGenerationScale": LEVELS_AN_OCTAVE },
    });
    let start =
        [b"\x86\x16\x87\x96\xf6\xd6\x96\x36", manifest.to_string().as_bytes(), b"\0"].concat();
    Ok([start, pictures.concat()].concat())
}

/// Its polynomial has the cosine lobe applied twice, and its shaders undo one.
fn irradiance(radiance: &Sh) -> Result<Value> {
    let once = Sh::new(radiance.to(Quantity::Diffuse)?.coefficients(), Quantity::Radiance)?;
    let p = once.to(Quantity::Diffuse)?.polynomial();
    let terms = [
        ("x", p[3]),
        ("y", p[1]),
        ("z", p[2]),
        ("xx", p[0] - p[6] + p[8]),
        ("yy", p[0] - p[6] - p[8]),
        ("zz", p[0] + 2.0 * p[6]),
        ("yz", p[5]),
        ("zx", p[7]),
        ("xy", p[4]),
    ];
    Ok(terms.map(|(name, colour)| (name, json!(colour.to_array()))).into_iter().collect())
}
