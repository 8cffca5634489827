//! A glTF scene with one light in `EXT_lights_image_based`, and any sun in `KHR_lights_punctual`.
//!
//! The former's text fixes neither signs, axes nor π, so this follows Babylon.js's loader.

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use super::rgbd;
use super::seal::BLANK;
use super::target::Container;
use crate::error::Result;
use crate::lighting::saved::Saved;
use crate::lighting::sun::Sun;
use crate::sh::quantity::Quantity;
use crate::sphere::raster::Raster;

const IMAGE_BASED: &str = "EXT_lights_image_based";
const PUNCTUAL: &str = "KHR_lights_punctual";

pub(super) const CONTAINER: Container =
    Container { suffix: ".gltf", brightest: rgbd::BRIGHTEST, encode };

fn encode(levels: &[Raster], light: &Saved) -> Result<Vec<u8>> {
    let uri = |picture| format!("data:image/png;base64,{}", BASE64_STANDARD.encode(picture));
    let images = rgbd::pictures(levels)?.into_iter().map(|picture| json!({ "uri": uri(picture) }));
    let numbers = Vec::from_iter(0..6 * levels.len());
    let mut file = json!({
        "asset": { "version": "2.0", "generator": BLANK },
        "extensionsUsed": [IMAGE_BASED],
        "extensions": { IMAGE_BASED: { "lights": [{
            "intensity": 1,
            "irradianceCoefficients": light.sh.to(Quantity::Irradiance)?.coefficients(),
            "specularImageSize": levels[0].chart().width(),
            "specularImages": numbers.as_chunks::<6>().0,
        }] } },
        "scene": 0,
        "scenes": [{ "extensions": { IMAGE_BASED: { "light": 0 } } }],
    });
    if let Some(sun) = light.sun {
        add_sun(&mut file, sun);
    }
    file["images"] = images.collect();
    Ok(file.to_string().into())
}

fn add_sun(file: &mut Value, sun: Sun) {
    // Its light travels along the node's -z, and glTF's x is the mirror of the maps'.
    let towards = DVec3::from(sun.direction) * DVec3::new(-1.0, 1.0, 1.0);
    let irradiance = DVec3::from(sun.irradiance).max(DVec3::ZERO);
    let intensity = irradiance.max_element().max(f64::MIN_POSITIVE);
    file["extensionsUsed"] = json!([IMAGE_BASED, PUNCTUAL]);
    file["extensions"][PUNCTUAL] = json!({ "lights": [{
        "type": "directional",
        "color": (irradiance / intensity).to_array(),
        "intensity": intensity,
    }] });
    file["nodes"] = json!([{
        "name": "sun",
        "rotation": DQuat::from_rotation_arc(DVec3::Z, towards).to_array(),
        "extensions": { PUNCTUAL: { "light": 0 } },
    }]);
    file["scenes"][0]["nodes"] = json!([0]);
}
