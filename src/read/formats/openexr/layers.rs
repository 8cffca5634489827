//! Which of an OpenEXR file's channels are the picture.

use std::collections::HashMap;

use exr::meta::header::Header;

use super::CHROMA;
use crate::error::fault::Fault;

/// The most layers that a message lists.
const MOST_NAMED: usize = 40;

/// The part and channels that hold the image: plain R, G and B, or else the finished picture
/// among a renderer's passes, or else the one colour layer, or else the one channel but alpha.
pub(super) fn colour_layer(headers: &[Header]) -> Result<(usize, Vec<usize>), Fault> {
    let mut layers: Vec<(String, usize, Vec<usize>)> = Vec::new();
    let mut others = Vec::new();
    for (part, header) in headers.iter().enumerate() {
        let names: Vec<_> =
            header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
        let split: Vec<_> =
            names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
        let is = |name: &str, colour: &str| {
            name.eq_ignore_ascii_case(colour) || name.eq_ignore_ascii_case(&colour[..1])
        };
        let of_colour = |colour| -> HashMap<&str, usize> {
            let channels = split.iter().enumerate().filter(|(_, (_, name))| is(name, colour));
            channels.map(|(channel, &(layer, _))| (layer, channel)).collect()
        };
        let (greens, blues) = (of_colour("green"), of_colour("blue"));
        for (channel, &(layer, name)) in split.iter().enumerate() {
            if name == "RY" || name == "BY" {
                return Err(Fault::unsupported("luminance-chroma OpenEXR", CHROMA));
            } else if let (true, Some(&green), Some(&blue)) =
                (is(name, "red"), greens.get(layer), blues.get(layer))
            {
                layers.push((layer.into(), part, vec![channel, green, blue]));
            } else if !is(name, "alpha") {
                others.push((names[channel].clone(), part, vec![channel]));
            }
        }
    }
    let candidates = if layers.is_empty() { others } else { layers };
    let plain: Vec<_> = candidates.iter().filter(|(layer, ..)| layer.is_empty()).collect();
    let finished: Vec<_> =
        candidates.iter().filter(|(layer, part, _)| is_finished(layer, &headers[*part])).collect();
    match (&plain[..], &finished[..], &candidates[..]) {
        ([(_, part, channels)], ..)
        | (_, [(_, part, channels)], _)
        | (.., [(_, part, channels)]) => Ok((*part, channels.clone())),
        _ => {
            let names: Vec<_> = candidates
                .iter()
                .take(MOST_NAMED)
                .map(|(name, part, _)| match &headers[*part].own_attributes.layer_name {
                    Some(part) if name.is_empty() => part.to_string(),
                    _ => name.clone(),
                })
                .collect();
            Err(Fault::unsupported(
                format!("an OpenEXR file with no single colour layer (it has {names:?})"),
                "keep one with `oiiotool IN --ch R=LAYER.R,G=LAYER.G,B=LAYER.B -o OUT.exr`, or \
                 one part with `oiiotool IN --subimage PART -o OUT.exr`",
            ))
        }
    }
}

/// Blender calls it Combined, and other renderers beauty or rgba.
fn is_finished(layer: &str, header: &Header) -> bool {
    let part =
        header.own_attributes.layer_name.as_ref().map(ToString::to_string).unwrap_or_default();
    let pass = if layer.is_empty() { &part } else { layer }.rsplit('.').next().unwrap_or_default();
    ["combined", "beauty", "rgba"].iter().any(|name| pass.eq_ignore_ascii_case(name))
}
