//! A picture in linear RGB.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use rayon::prelude::*;
use shproj::glam::{DVec2, Vec3};

/// Samples along each side of a pixel that an edge may cross.
const SAMPLES: usize = 3;

pub struct Canvas {
    pub width: usize,
    pub pixels: Vec<[f32; 3]>,
}

/// The mean of `value` over the pixel at `x`, `y`.
pub fn smooth(x: usize, y: usize, value: impl Fn(DVec2) -> Vec3) -> Vec3 {
    let offset = |i: usize| (DVec2::new((i % SAMPLES) as f64, (i / SAMPLES) as f64) + 0.5) / SAMPLES as f64;
    let samples = (0..SAMPLES * SAMPLES).map(|i| value(DVec2::new(x as f64, y as f64) + offset(i)).as_dvec3());
    (samples.sum::<shproj::glam::DVec3>() / (SAMPLES * SAMPLES) as f64).as_vec3()
}

impl Canvas {
    pub fn new(width: usize, height: usize, colour: Vec3) -> Self {
        Self { width, pixels: vec![colour.into(); width * height] }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Sets each pixel of a rectangle from its column and row there, and its colour so far.
    pub fn paint(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        colour: impl Fn(usize, usize, Vec3) -> Vec3 + Sync,
    ) {
        self.pixels.par_chunks_mut(self.width).skip(top).take(height).enumerate().for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().skip(left).take(width).enumerate() {
                *pixel = colour(x, y, (*pixel).into()).into();
            }
        });
    }

    /// Writes a line of ASCII, `height` pixels high, centred on column `middle`.
    pub fn write(&mut self, text: &str, [middle, top]: [usize; 2], height: usize, ink: Vec3) {
        let (weight, size) = (FontWeight::Regular, RasterHeight::Size32);
        let glyphs: Vec<_> = text.chars().filter_map(|c| get_raster(c, weight, size)).collect();
        let (advance, scale) = (get_raster_width(weight, size), size.val() as f64 / height as f64);
        let coverage = |at: DVec2| {
            let [x, y] = (at * scale).to_array().map(|n| n as usize);
            let value = glyphs.get(x / advance).and_then(|glyph| glyph.pixel(x % advance, y));
            Vec3::splat(f32::from(value.unwrap_or(0)) / 255.0)
        };
        let width = ((glyphs.len() * advance) as f64 / scale).ceil() as usize;
        // Squaring the coverage undoes most of the boldness that the sRGB curve would add.
        self.paint([middle.saturating_sub(width / 2), top], [width, height], |x, y, under| {
            under.lerp(ink, smooth(x, y, coverage).x.powi(2))
        });
    }

    /// The factor that puts nearly all of the lit pixels below white.
    pub fn automatic_gain(&self) -> f32 {
        let mut levels: Vec<_> =
            self.pixels.iter().map(|&pixel| Vec3::from(pixel).max_element()).filter(|&level| level > 1e-30).collect();
        let rank = levels.len() * 98 / 100;
        if levels.is_empty() { 1.0 } else { 0.9 / *levels.select_nth_unstable_by(rank, f32::total_cmp).1 }
    }
}
