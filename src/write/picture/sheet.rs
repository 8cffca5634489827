//! The environment, over balls that show it at each degree.

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3, Vec3};
use rayon::prelude::*;

use super::ball::normals_of_ball;
use super::canvas::{Curve, Picture, check_width};
use crate::environment::Environment;
use crate::error::Result;
use crate::exec::cancel::Cancel;
use crate::lighting::saved::{Lighting, Saved};
use crate::lighting::shaping::Shaping;
use crate::lighting::sun;
use crate::lighting::truth::Truth;
use crate::sh::Sh;
use crate::sh::quantity::Quantity;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;
use crate::sphere::spacing::centre;

/// Degrees 0 to 3, and the highest.
const MOST_DEGREES: usize = 5;
/// The fewest rows of the original that the truth is taken from.
const LEAST_ROWS: usize = 256;
const INK: f32 = 0.8;
/// The ring around the sun: its colour, and its radius in radians.
const MARK: Vec3 = Vec3::new(0.0, 0.45, 0.9);
const MARK_RADIUS: f64 = 0.14;
const LEGEND: &str =
    "Each column is one SH degree. Magenta is negative light, and a blue ring the sun.";

struct Row {
    name: &'static str,
    is_diffuse: bool,
    /// Seen from -Z.
    is_far: bool,
}

const ROWS: [Row; 4] = [
    Row { name: "radiance", is_diffuse: false, is_far: false },
    Row { name: "diffuse", is_diffuse: true, is_far: false },
    Row { name: "far radiance", is_diffuse: false, is_far: true },
    Row { name: "far diffuse", is_diffuse: true, is_far: true },
];

/// A panorama over balls of radiance and of diffuse light, at degrees 0 to 3 and the highest. With
/// the original, it also has the true balls and each degree's RMS error.
///
/// A ball is seen from +Z with +X on the right, so that it reads like the middle of the panorama.
/// Its far side is seen from -Z. A PNG of it has a tone curve, and shows negative light in magenta.
///
/// ```
/// use shproj::picture::Sheet;
/// use shproj::{Saved, Sh, Shaping};
///
/// let lamp = Saved::from(Sh::directional([1.0, 1.0, 1.0], [1.0; 3], 4)?);
/// let shaping = Shaping { dering: true, ..Shaping::default() };
/// assert_eq!(Sheet { shaping, ..Sheet::new(&lamp) }.draw(100)?.width(), 100);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sheet<'a> {
    /// The coefficients, before `shaping`.
    pub saved: &'a Saved,
    /// The image that they came from. With none, the panorama is their reconstruction.
    pub original: Option<Environment<'a>>,
    /// Applied to each degree by itself.
    pub shaping: Shaping,
    /// In stops. With none, the brightest diffuse light is 1.
    pub exposure: Option<f32>,
    /// A line of text at the foot, such as the file and the options.
    pub caption: String,
    /// Stops the drawing.
    pub cancel: Cancel,
}

/// One degree's balls.
struct Column {
    degree: usize,
    /// Saved irradiance above degree 2 has none.
    radiance: Option<Sh>,
    lighting: Lighting,
    /// Of its diffuse light, if the truth is known.
    error: Option<f64>,
}

/// A sheet's measures, in pixels.
struct Measures {
    panorama_height: usize,
    column_width: usize,
    diameter: usize,
    margin: usize,
    text_height: usize,
}

impl Measures {
    fn new(width: usize) -> Self {
        let column_width = width / (MOST_DEGREES + 1);
        Self {
            panorama_height: width.div_ceil(2),
            column_width,
            diameter: column_width * 3 / 4,
            margin: column_width / 18,
            text_height: (column_width / 11).max(1),
        }
    }

    /// The top of a row of balls. The caption stands in the place of the row after the last.
    fn top_of(&self, row: usize) -> usize {
        let row_height = self.margin + self.diameter + self.margin / 2 + self.text_height;
        self.panorama_height + row * row_height + self.margin
    }
}

impl<'a> Sheet<'a> {
    /// The sheet of these coefficients alone, as they are.
    pub fn new(saved: &'a Saved) -> Self {
        Self {
            saved,
            original: None,
            shaping: Shaping::default(),
            exposure: None,
            caption: String::new(),
            cancel: Cancel::new(),
        }
    }

    /// A picture from 4 to 8192 pixels wide.
    pub fn draw(&self, width: usize) -> Result<Picture> {
        check_width(width)?;
        let measures = Measures::new(width);
        let chart = Chart::panorama(width, measures.panorama_height)?;
        let original = self.original(chart)?;
        let truth =
            self.original.as_ref().map(|_| Truth::of(&original, &self.cancel)).transpose()?;
        let columns = self.columns(truth.as_ref())?;
        let gain = match self.exposure {
            Some(stops) => stops.exp2(),
            None => gain_for(&columns[columns.len() - 1].lighting)?,
        };
        let height = measures.top_of(ROWS.len()) + 3 * measures.text_height + measures.margin;
        let mut picture = Picture::blank(width, height, Vec3::splat(0.012 / gain))?;
        (picture.gain, picture.curve) = (Some(gain), Curve::ForJudging);
        self.paint_panorama(&mut picture, chart, &original)?;

        let count = columns.len() + usize::from(truth.is_some());
        let middle = |i| {
            (width - count * measures.column_width) / 2 + (2 * i + 1) * measures.column_width / 2
        };
        let (to_original, diffuse) =
            (self.shaping.matrix().transpose(), truth.map(|truth| truth.diffuse()));
        for (number, &Row { name, is_diffuse, is_far }) in ROWS.iter().enumerate() {
            let turn = if is_far { DVec3::new(-1.0, 1.0, -1.0) } else { DVec3::ONE };
            let normals: Vec<_> =
                normals_of_ball(measures.diameter).into_iter().map(|n| n * turn).collect();
            let mut ball = |i, colours: Vec<Vec3>, label: String| {
                let top = measures.top_of(number);
                picture.paint_ball(
                    [middle(i) - measures.diameter / 2, top],
                    measures.diameter,
                    &self.cancel,
                    &colours,
                )?;
                let below = [middle(i), top + measures.diameter + measures.margin / 2];
                picture.write(&label, below, measures.text_height, Vec3::splat(INK / gain))
            };
            for (i, Column { degree, radiance, lighting, error }) in columns.iter().enumerate() {
                let label = match error.filter(|_| is_diffuse && !is_far) {
                    Some(error) => format!("{name} {degree}: {:.1}% off", 100.0 * error),
                    None => format!("{name} {degree}"),
                };
                match radiance {
                    _ if is_diffuse => ball(i, lighting.at_each(&normals), label)?,
                    Some(radiance) => ball(i, radiance.at_each(&normals), label)?,
                    None => ball(i, vec![Vec3::ZERO; normals.len()], label + ": lost")?,
                }
            }
            if let Some(diffuse) = &diffuse {
                let map = if is_diffuse { diffuse } else { &original };
                let colours =
                    normals.par_iter().map(|&normal| map.at(to_original * normal).max(Vec3::ZERO));
                ball(columns.len(), colours.collect(), format!("true {name}"))?;
            }
        }
        for (line, text) in [self.caption.as_str(), LEGEND].into_iter().enumerate() {
            let top = measures.top_of(ROWS.len()) + line * 3 * measures.text_height / 2;
            picture.write(text, [width / 2, top], measures.text_height, Vec3::splat(INK / gain))?;
        }
        Ok(picture)
    }

    /// With a ring around the sun.
    fn paint_panorama(&self, picture: &mut Picture, chart: Chart, original: &Raster) -> Result<()> {
        let (width, height, turn) = (chart.width(), chart.height(), self.shaping.matrix());
        let needs_no_angles = turn == DMat3::IDENTITY && original.chart().kind() == Kind::Panorama;
        let is_image = self.original.is_some();
        picture.paint([0, 0], [width, height], &self.cancel, |x, y, _| {
            let colour = if needs_no_angles {
                original.on_face(0, DVec2::new(centre(x, width), centre(y, height)))
            } else {
                original.at(turn.transpose() * chart.direction(0, x, y))
            };
            // A lossy file has slightly negative texels, which are not ringing.
            if is_image { colour.max(Vec3::ZERO) } else { colour }
        })?;

        let sun = match self.saved.sun {
            None if is_image => {
                sun::search::find(&original.environment())?.map(|found| found.centre)
            }
            sun => sun.map(|sun| sun.direction.into()),
        };
        let Some(sun) = sun.map(|sun| turn * sun) else { return Ok(()) };
        let (pixel, mark) = (PI / height as f64, MARK / picture.gain());
        let row_at = |angle: f64| (angle / pixel).clamp(0.0, height as f64) as usize;
        let [top, bottom] =
            [-2.0, 2.0].map(|side| row_at(sun.y.clamp(-1.0, 1.0).acos() + side * MARK_RADIUS));
        picture.paint([0, top], [width, bottom - top], &self.cancel, |x, y, under| {
            let from_ring = (chart.direction(0, x, top + y).angle_between(sun) - MARK_RADIUS).abs();
            if from_ring < pixel.max(MARK_RADIUS / 24.0) { mark } else { under }
        })
    }

    fn columns(&self, truth: Option<&Truth>) -> Result<Vec<Column>> {
        let highest = self.shaping.degree.unwrap_or(self.saved.sh.degree());
        let mut columns = Vec::new();
        for degree in (0..highest.min(MOST_DEGREES - 1)).chain([highest]) {
            self.cancel.check()?;
            let in_place = self.shaping.in_place(degree).apply(self.saved.clone())?;
            let error =
                truth.map(|truth| truth.fit(&in_place)).transpose()?.map(|fit| fit.rms_error);
            let rest =
                Shaping { degree: None, window: None, dering: false, ..self.shaping.clone() };
            let shaped = rest.apply(in_place)?;
            let radiance = shaped.sh.to(Quantity::Radiance).ok();
            columns.push(Column { degree, radiance, lighting: shaped.lighting()?, error });
        }
        Ok(columns)
    }

    fn original(&self, chart: Chart) -> Result<Raster> {
        match &self.original {
            Some(environment) => environment
                .clone()
                .cancelled_by(&self.cancel)
                .thumbnail(chart.height().max(LEAST_ROWS)),
            None => self.saved.sh.reconstruct_until(chart, &self.cancel),
        }
    }
}

/// The gain at which a white surface is white where it is brightest.
fn gain_for(lighting: &Lighting) -> Result<f32> {
    let normals = Chart::cube(8)?.geometry().map(|(_, normal, _)| normal);
    let peak = normals.map(|normal| lighting.at(normal).max_element()).fold(0.0, f64::max) as f32;
    Ok(if peak > 1e-30 { peak.recip() } else { 1.0 })
}
