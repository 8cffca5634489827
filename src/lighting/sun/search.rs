//! Finding the sun in a thumbnail.
//!
//! Each bright spot is judged by a cap around it, against the ring from one to two cap
//! radii. The one that stands out with the most light wins.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use crate::environment::Environment;
use crate::environment::cut_out::CutOut;
use crate::error::Result;
use crate::sphere::colour::LUMINANCE;
use crate::sphere::raster::Raster;

/// Texels of 1.4°: about ten across the cap.
const ROWS: usize = 128;
/// The cap's radius: 8°, or two texels of a coarser image, up to 30°.
const RADIUS: f64 = 8.0 * PI / 180.0;
const MAX_RADIUS: f64 = 30.0 * PI / 180.0;
/// A source is what is brighter than this many times the ring's median and this part of its own
/// peak.
const OVER_BACKGROUND: f64 = 4.0;
const OF_PEAK: f64 = 1e-3;
/// It is distinct if its peak is this many times the ring's median.
const CONTRAST: f64 = 16.0;
/// It is compact if the ring holds at most this much such light, relative to the cap.
const SPILL: f64 = 0.25;
/// It is dominant if it gives at least this part of all the light.
const SHARE: f64 = 0.05;

struct Texel {
    face: usize,
    row: usize,
    direction: DVec3,
    colour: Vec3,
    luminance: f64,
    solid_angle: f64,
}

struct Spot {
    centre: DVec3,
    background: Vec3,
    threshold: f64,
    flux: f64,
}

pub(crate) fn find(environment: &Environment) -> Result<Option<CutOut>> {
    let thumbnail = environment.stored_thumbnail(ROWS)?;
    let chart = thumbnail.chart();
    let texel_angle = chart.texel_angles().max_element();
    let radius = RADIUS.max(2.0 * texel_angle);
    if radius > MAX_RADIUS {
        return Ok(None);
    }
    let texels = texels_of(&thumbnail);
    let Some(spot) = best_spot(&texels, radius) else { return Ok(None) };

    // The rows of the full image under the cap, and a margin for the size of the thumbnail's
    // texels.
    let reach = (radius + 2.0 * texel_angle).cos();
    let near: Vec<_> =
        texels.iter().filter(|texel| texel.direction.dot(spot.centre) >= reach).collect();
    let full_height = environment.chart().height();
    let rows = std::array::from_fn(|face| {
        let rows = near.iter().filter(|texel| texel.face == face).map(|texel| texel.row);
        let (first, end) = (rows.clone().min().unwrap_or(0), rows.max().map_or(0, |last| last + 1));
        first * full_height / chart.height()..(end * full_height).div_ceil(chart.height())
    });
    let Spot { centre, background, threshold, .. } = spot;
    Ok(Some(CutOut { centre, cosine: radius.cos(), rows, threshold, fill: background }))
}

fn texels_of(thumbnail: &Raster) -> Vec<Texel> {
    let mut texels = Vec::with_capacity(thumbnail.texels.len());
    for (([face, _, row], direction, solid_angle), &colour) in
        thumbnail.chart().geometry().zip(&thumbnail.texels)
    {
        let colour = Vec3::from(colour);
        texels.push(Texel {
            face,
            row,
            direction,
            solid_angle,
            colour,
            luminance: colour.as_dvec3().dot(LUMINANCE),
        });
    }
    texels.retain(|texel| texel.solid_angle > 0.0);
    texels
}

fn best_spot(texels: &[Texel], radius: f64) -> Option<Spot> {
    let total: f64 = texels.iter().map(|texel| texel.luminance.max(0.0) * texel.solid_angle).sum();
    // Texels dimmer than this could not give the share even if they filled the cap.
    let least = SHARE * total / (PI * radius * radius);
    let mut bright: Vec<_> = texels.iter().filter(|texel| texel.luminance > least).collect();
    bright.sort_by(|a, b| a.luminance.total_cmp(&b.luminance));
    let mut spots = Vec::new();
    while let Some(peak) = bright.pop() {
        let spot = judge(texels, peak, radius).filter(|spot| spot.flux >= SHARE * total);
        // A speck that fails must not hide a lamp beside it.
        let settled = if spot.is_some() { radius } else { radius / 3.0 }.cos();
        bright.retain(|texel| texel.direction.dot(peak.direction) < settled);
        spots.extend(spot);
    }
    spots.into_iter().max_by(|a, b| a.flux.total_cmp(&b.flux))
}

fn judge(texels: &[Texel], peak: &Texel, radius: f64) -> Option<Spot> {
    let (inner, outer, reach) = (radius.cos(), (2.0 * radius).cos(), (3.0 * radius).cos());
    let near: Vec<_> =
        texels.iter().filter(|texel| texel.direction.dot(peak.direction) >= reach).collect();
    // The peak may lie on the edge of an even disc, so move to the middle of what is nearly as
    // bright.
    let core = near.iter().filter(|texel| {
        texel.luminance > peak.luminance / 2.0 && texel.direction.dot(peak.direction) >= inner
    });
    let centre = core.map(|texel| texel.direction * texel.solid_angle).sum::<DVec3>().normalize();
    let around = near.into_iter().filter(|texel| texel.direction.dot(centre) >= outer);
    let (cap, mut ring): (Vec<&Texel>, Vec<_>) =
        around.partition(|texel| texel.direction.dot(centre) >= inner);
    ring.sort_by(|a, b| a.luminance.total_cmp(&b.luminance));
    let median = ring.get(ring.len() / 2)?;
    let threshold = (OVER_BACKGROUND * median.luminance).max(OF_PEAK * peak.luminance);
    let flux_in = |texels: &[&Texel]| -> f64 {
        let source = texels.iter().filter(|texel| texel.luminance > threshold);
        source.map(|texel| (texel.luminance - median.luminance) * texel.solid_angle).sum()
    };
    let flux = flux_in(&cap);
    let stands_out =
        peak.luminance >= CONTRAST * median.luminance && flux_in(&ring) <= SPILL * flux;
    stands_out.then_some(Spot { centre, background: median.colour, threshold, flux })
}
