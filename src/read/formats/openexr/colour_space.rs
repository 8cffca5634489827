//! The colour space that an OpenEXR file declares.

use exr::meta::attribute::{AttributeValue, Text};
use exr::meta::header::Header;

use crate::environment::meaning::{Meaning, Primaries, Transfer};
use crate::sphere::colour::Chromaticities;

/// The Color Interop Forum's name for it goes before the chromaticities, which programs that know
/// nothing of them copy from their input.
pub(super) fn meaning_of(header: &Header) -> Meaning {
    let key = Text::from("colorInteropID");
    let name =
        match header.own_attributes.other.get(&key).or(header.shared_attributes.other.get(&key)) {
            Some(AttributeValue::Text(name)) => name.to_string(),
            _ => String::new(),
        };
    let chromaticities = header.shared_attributes.chromaticities.map(|points| {
        let points = [points.red, points.green, points.blue, points.white];
        Chromaticities(points.map(|point| [point.0.into(), point.1.into()]))
    });
    let unusable = || format!("the colour space {name:?}");
    // A name is its curve, its primaries, and `scene` or `display`.
    let [curve, primaries, "scene" | "display"] = name.split('_').collect::<Vec<_>>()[..] else {
        return Meaning {
            primaries: chromaticities.map(Into::into).unwrap_or_default(),
            ..Meaning::default()
        };
    };
    let primaries = match primaries {
        "rec709" => Primaries::Rec709,
        "ap0" => Chromaticities::AP0.into(),
        "ap1" => Chromaticities::AP1.into(),
        "p3d65" => Chromaticities::DISPLAY_P3.into(),
        "rec2020" => Chromaticities::REC_2020.into(),
        "adobergb" => Chromaticities::ADOBE_RGB.into(),
        _ => chromaticities.map_or_else(|| Primaries::Unusable(unusable()), Into::into),
    };
    Meaning {
        curve: (curve != "lin").then(|| Transfer::Unusable(unusable())),
        primaries,
        packing: None,
    }
}
