//! A picture in linear RGB, and the ways to draw on it.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec3};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use rayon::prelude::*;

use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::exec::cancel::Cancel;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::colour::to_srgb;
use crate::sphere::raster::Raster;

/// Samples along each side of a pixel that an edge may cross.
const SAMPLES: usize = 3;
/// Of white. Less than this below zero is not marked.
const SLIGHTLY_NEGATIVE: f32 = 2e-4;
const WIDTHS: RangeInclusive<usize> = 4..=8192;

/// Linear RGB pixels, top row first, and how bright to show them. See the [module](super) for an
/// example.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    width: usize,
    pixels: Vec<[f32; 3]>,
    /// What a PNG's values are multiplied by, if that is not automatic.
    pub(super) gain: Option<f32>,
    pub(super) curve: Curve,
    /// If the picture is a map of the sphere, its chart.
    chart: Option<Chart>,
}

/// How a PNG's 0 to 255 stand for 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Curve {
    Srgb,
    Linear,
    /// sRGB after a shoulder that never quite reaches white, with negative light in magenta.
    ForJudging,
}

impl Curve {
    /// What it shows of a pixel, before [`byte`](Self::byte).
    pub fn shown(self, colour: Vec3) -> Vec3 {
        if self != Self::ForJudging {
            return colour;
        }
        let depth = -colour.min_element();
        if depth > SLIGHTLY_NEGATIVE {
            return Vec3::new(1.0, 0.0, 1.0) * (0.09 + 0.3 * depth).min(0.22);
        }
        colour.map(|value| if value > 0.5 { 1.0 - 0.25 / value } else { value })
    }

    /// The nearest byte. A tie goes down, even when float noise has lifted it a little.
    pub fn byte(self, value: f32) -> u8 {
        let encoded = if self == Self::Linear { value } else { to_srgb(value) };
        (encoded * 255.0 + 0.4999) as u8
    }
}

/// A cube becomes a horizontal cross, with black in its unused cells.
impl From<Raster> for Picture {
    fn from(raster: Raster) -> Self {
        let chart = raster.chart();
        let width = if chart.kind() == Kind::Cube { 4 * chart.width() } else { chart.width() };
        Self {
            width,
            pixels: raster.into_picture(),
            gain: None,
            curve: Curve::Srgb,
            chart: Some(chart),
        }
    }
}

impl Picture {
    /// In pixels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// In pixels.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Its rows, top first.
    pub fn pixels(&self) -> &[[f32; 3]] {
        &self.pixels
    }

    /// Has a PNG show each value times 2^`stops`.
    #[must_use]
    pub fn with_exposure(self, stops: f32) -> Self {
        Self { gain: Some(stops.exp2()), ..self }
    }

    /// Fixes the exposure, if it has none yet, at one that puts nearly all of the lit pixels below
    /// white.
    #[must_use]
    pub fn exposed(self) -> Self {
        Self { gain: Some(self.gain()), ..self }
    }

    /// The stops by which a PNG of it is brightened.
    pub fn exposure(&self) -> f32 {
        self.gain().log2()
    }

    pub(super) fn gain(&self) -> f32 {
        self.gain.unwrap_or_else(|| self.automatic_gain())
    }

    fn automatic_gain(&self) -> f32 {
        let levels = self.pixels.iter().map(|&pixel| Vec3::from(pixel).max_element());
        let mut lit: Vec<_> = levels.filter(|&level| level > 1e-30).collect();
        if lit.is_empty() {
            return 1.0;
        }
        let rank = lit.len() * 98 / 100;
        0.9 / *lit.select_nth_unstable_by(rank, f32::total_cmp).1
    }

    /// The light in its negative values, as a fraction of all its light. A map is weighed by solid
    /// angle.
    pub(super) fn negative_share(&self) -> f64 {
        let (mut negative, mut total) = (0.0, 0.0);
        for (y, row) in self.pixels.chunks(self.width).enumerate() {
            let row_weight = self.chart.map_or(1.0, |chart| chart.row_measure(y % chart.height()));
            for (x, &pixel) in row.iter().enumerate() {
                let light = Vec3::from(pixel).as_dvec3() * row_weight * self.density(x, y);
                negative -= light.min(DVec3::ZERO).element_sum();
                total += light.element_sum();
            }
        }
        negative / total.max(f64::MIN_POSITIVE)
    }

    /// What a pixel's solid angle is in proportion to, beyond its row's measure.
    fn density(&self, x: usize, y: usize) -> f64 {
        match self.chart.map(|chart| (chart, chart.kind())) {
            None | Some((_, Kind::Panorama)) => 1.0,
            // It falls as cos³ of the angle from the middle of the face.
            Some((cube, Kind::Cube)) => {
                cube.direction(0, x % cube.width(), y % cube.height()).x.powi(3)
            }
            Some((chart, _)) => chart.solid_angle(x, y),
        }
    }

    /// A picture of one colour. Fails if its width is out of range.
    pub(super) fn blank(width: usize, height: usize, colour: Vec3) -> Result<Self> {
        check_width(width)?;
        Ok(Self {
            width,
            pixels: vec![colour.into(); width * height],
            gain: None,
            curve: Curve::Srgb,
            chart: None,
        })
    }

    /// Sets each pixel of a rectangle from its column and row there, and its colour so far.
    pub(super) fn paint(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        cancel: &Cancel,
        colour: impl Fn(usize, usize, Vec3) -> Vec3 + Sync,
    ) -> Result<()> {
        let rows = self.pixels.par_chunks_mut(self.width).skip(top).take(height);
        rows.enumerate().try_for_each(|(y, row)| {
            cancel.check()?;
            for (x, pixel) in row.iter_mut().skip(left).take(width).enumerate() {
                *pixel = colour(x, y, (*pixel).into()).into();
            }
            Ok(())
        })
    }

    /// Writes a line, `height` pixels high, centred on column `middle`. It is smaller if that would
    /// not fit, and has `?` for what is not ASCII.
    pub(super) fn write(
        &mut self,
        text: &str,
        [middle, top]: [usize; 2],
        height: usize,
        ink: Vec3,
    ) -> Result<()> {
        let (weight, size) = (FontWeight::Regular, RasterHeight::Size32);
        let glyphs: Vec<_> = text
            .chars()
            .filter_map(|c| get_raster(c, weight, size).or(get_raster('?', weight, size)))
            .collect();
        let (advance, scale) = (get_raster_width(weight, size), size.val() as f64 / height as f64);
        let scale = scale.max((glyphs.len() * advance) as f64 / self.width as f64);
        let coverage = |at: DVec2| {
            let [x, y] = (at * scale).to_array().map(|n| n as usize);
            let value = glyphs.get(x / advance).and_then(|glyph| glyph.pixel(x % advance, y));
            Vec3::splat(f32::from(value.unwrap_or(0)) / 255.0)
        };
        let width = ((glyphs.len() * advance) as f64 / scale).ceil() as usize;
        // Squaring the coverage undoes most of the boldness that the sRGB curve would add.
        self.paint(
            [middle.saturating_sub(width / 2), top],
            [width, height],
            &Cancel::new(),
            |x, y, under| under.lerp(ink, smooth(x, y, coverage).x.powi(2)),
        )
    }
}

pub(super) fn check_width(width: usize) -> Result<()> {
    if !WIDTHS.contains(&width) {
        return Err(
            Invalid::PictureWidth { width, least: *WIDTHS.start(), most: *WIDTHS.end() }.into()
        );
    }
    Ok(())
}

/// The mean of `value` over the pixel at `x`, `y`.
pub(super) fn smooth(x: usize, y: usize, value: impl Fn(DVec2) -> Vec3) -> Vec3 {
    let offset =
        |i: usize| (DVec2::new((i % SAMPLES) as f64, (i / SAMPLES) as f64) + 0.5) / SAMPLES as f64;
    let samples = (0..SAMPLES * SAMPLES)
        .map(|i| value(DVec2::new(x as f64, y as f64) + offset(i)).as_dvec3());
    (samples.sum::<DVec3>() / (SAMPLES * SAMPLES) as f64).as_vec3()
}
