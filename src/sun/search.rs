//! Finding the sun in a thumbnail.
//!
//! Each of the brightest spots is judged by a cap around it, against the ring from one to two cap
//! radii. The one that stands out with the most light wins.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use crate::environment::CutOut;
use crate::sh::LUMINANCE;
use crate::{Environment, Result};

/// Cells of 1.4°: about ten across the cap.
const ROWS: usize = 128;
/// The cap's radius: 8°, or two cells of a coarser image, up to 30°.
const RADIUS: f64 = 8.0 * PI / 180.0;
const MAX_RADIUS: f64 = 30.0 * PI / 180.0;
const CANDIDATES: usize = 8;
/// A source is what is brighter than this many times the ring's median and this part of its own peak.
const OVER_BACKGROUND: f64 = 4.0;
const OF_PEAK: f64 = 1e-3;
/// It is distinct if its peak is this many times the ring's median.
const CONTRAST: f64 = 16.0;
/// It is compact if the ring holds at most this much such light, relative to the cap.
const SPILL: f64 = 0.25;
/// It is dominant if it gives at least this part of all the light.
const SHARE: f64 = 0.05;

struct Cell {
    place: [usize; 3],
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

pub(super) fn find(environment: &Environment) -> Result<Option<CutOut>> {
    let thumbnail = environment.thumbnail(ROWS)?;
    let chart = thumbnail.chart();
    let cell_angle = chart.column_measure().max(chart.row_measure(chart.height() / 2));
    let radius = RADIUS.max(2.0 * cell_angle);
    let cell = |((place, direction, solid_angle), &colour): (_, &[f32; 3])| Cell {
        place,
        direction,
        solid_angle,
        colour: colour.into(),
        luminance: Vec3::from(colour).as_dvec3().dot(LUMINANCE),
    };
    let cells: Vec<_> = chart.geometry().zip(&thumbnail.texels).map(cell).collect();
    let total: f64 = cells.iter().map(|cell| cell.luminance.max(0.0) * cell.solid_angle).sum();

    // Cells dimmer than this could not give the share even if they filled the cap.
    let least = SHARE * total / (PI * radius * radius);
    let mut bright: Vec<_> = cells.iter().filter(|cell| cell.luminance > least && radius <= MAX_RADIUS).collect();
    let spots = std::iter::from_fn(|| {
        let peak = *bright.iter().max_by(|a, b| a.luminance.total_cmp(&b.luminance))?;
        bright.retain(|cell| cell.direction.dot(peak.direction) < radius.cos());
        Some(judge(&cells, peak, radius))
    });
    let best = spots
        .take(CANDIDATES)
        .flatten()
        .filter(|spot| spot.flux >= SHARE * total)
        .max_by(|a, b| a.flux.total_cmp(&b.flux));

    Ok(best.map(|spot| {
        let (full, reach) = (environment.chart().height(), (radius + 2.0 * cell_angle).cos());
        let near: Vec<_> =
            cells.iter().filter(|cell| cell.direction.dot(spot.centre) >= reach).map(|cell| cell.place).collect();
        let rows = std::array::from_fn(|face| {
            let rows = near.iter().filter(|place| place[0] == face).map(|place| place[2]);
            rows.clone().min().unwrap_or(0) * full / chart.height()
                ..(rows.max().map_or(0, |row| row + 1) * full).div_ceil(chart.height())
        });
        CutOut {
            centre: spot.centre,
            cosine: radius.cos(),
            rows,
            threshold: spot.threshold,
            fill: spot.background,
            removed: Default::default(),
        }
    }))
}

fn judge(cells: &[Cell], peak: &Cell, radius: f64) -> Option<Spot> {
    let (inner, outer, reach) = (radius.cos(), (2.0 * radius).cos(), (3.0 * radius).cos());
    let near: Vec<_> = cells.iter().filter(|cell| cell.direction.dot(peak.direction) >= reach).collect();
    // The peak may lie on the edge of an even disc, so move to the middle of what is nearly as bright.
    let core =
        near.iter().filter(|cell| cell.luminance > peak.luminance / 2.0 && cell.direction.dot(peak.direction) >= inner);
    let centre = core.map(|cell| cell.direction * cell.solid_angle).sum::<DVec3>().normalize();
    let (cap, mut ring): (Vec<&Cell>, Vec<_>) = (near.into_iter().filter(|cell| cell.direction.dot(centre) >= outer))
        .partition(|cell| cell.direction.dot(centre) >= inner);
    ring.sort_by(|a, b| a.luminance.total_cmp(&b.luminance));
    let median = ring.get(ring.len() / 2)?;
    let threshold = (OVER_BACKGROUND * median.luminance).max(OF_PEAK * peak.luminance);
    let flux_in = |cells: &[&Cell]| -> f64 {
        let source = cells.iter().filter(|cell| cell.luminance > threshold);
        source.map(|cell| (cell.luminance - median.luminance) * cell.solid_angle).sum()
    };
    let flux = flux_in(&cap);
    let stands_out = peak.luminance >= CONTRAST * median.luminance && flux_in(&ring) <= SPILL * flux;
    stands_out.then_some(Spot { centre, background: median.colour, threshold, flux })
}
