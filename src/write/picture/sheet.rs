//! The environment, over balls that show it at each degree.

use glam::{DMat3, DVec2, Vec3};

use super::ball::normals_of_ball;
use super::canvas::{Picture, check_width};
use crate::environment::Environment;
use crate::error::Result;
use crate::exec::cancel::Cancel;
use crate::lighting::saved::{Lighting, Saved};
use crate::lighting::shaping::Shaping;
use crate::sh::Sh;
use crate::sh::quantity::Quantity;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;
use crate::sphere::spacing::centre;

/// Degrees 0 to 3, and the highest.
const MOST_COLUMNS: usize = 5;

/// A panorama over balls of radiance and of diffuse light, at degrees 0 to 3 and the highest.
///
/// A ball is seen from +Z with +X on the right, so that it reads like the middle of the panorama.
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
    /// In stops. With none, the brightest diffuse light is white.
    pub exposure: Option<f32>,
    /// Stops the drawing.
    pub cancel: Cancel,
}

/// One degree's pair of balls.
struct Column {
    degree: usize,
    /// Saved irradiance above degree 2 has none.
    radiance: Option<Sh>,
    lighting: Lighting,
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
        let column_width = width / MOST_COLUMNS;
        Self {
            panorama_height: width.div_ceil(2),
            column_width,
            diameter: column_width * 8 / 10,
            margin: column_width / 14,
            text_height: (column_width / 12).max(1),
        }
    }

    /// The top of a row of balls. That of the row after the last is the picture's height.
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
            cancel: Cancel::new(),
        }
    }

    /// A picture from 4 to 8192 pixels wide.
    pub fn draw(&self, width: usize) -> Result<Picture> {
        check_width(width)?;
        let (columns, measures) = (self.columns()?, Measures::new(width));
        let gain = match self.exposure {
            Some(stops) => stops.exp2(),
            None => gain_for(&columns[columns.len() - 1].lighting)?,
        };
        let mut picture = Picture::blank(width, measures.top_of(2), Vec3::splat(0.012 / gain))?;
        picture.gain = Some(gain);

        let chart = Chart::panorama(width, measures.panorama_height)?;
        let (original, to_original) = (self.original(chart)?, self.shaping.matrix().transpose());
        let needs_no_angles =
            to_original == DMat3::IDENTITY && original.chart().kind() == Kind::Panorama;
        picture.paint([0, 0], [width, chart.height()], &self.cancel, |x, y, _| {
            if needs_no_angles {
                original.on_face(0, DVec2::new(centre(x, width), centre(y, chart.height())))
            } else {
                original.at(to_original * chart.direction(0, x, y))
            }
        })?;

        let normals = normals_of_ball(measures.diameter);
        let left = (width - columns.len() * measures.column_width) / 2;
        for (i, Column { degree, radiance, lighting }) in columns.iter().enumerate() {
            let middle = left + i * measures.column_width + measures.column_width / 2;
            let mut ball = |row, name: &str, colours: Vec<Vec3>| {
                let top = measures.top_of(row);
                let corner = [middle - measures.diameter / 2, top];
                picture.paint_ball(corner, measures.diameter, &self.cancel, &colours)?;
                let below = [middle, top + measures.diameter + measures.margin / 2];
                picture.write(
                    &format!("{name}, degree {degree}"),
                    below,
                    measures.text_height,
                    Vec3::splat(0.8 / gain),
                )
            };
            match radiance {
                Some(radiance) => ball(0, "radiance", radiance.at_each(&normals))?,
                None => ball(0, "lost", vec![Vec3::ZERO; normals.len()])?,
            }
            ball(1, "diffuse", lighting.at_each(&normals))?;
        }
        Ok(picture)
    }

    fn columns(&self) -> Result<Vec<Column>> {
        let highest = self.shaping.degree.unwrap_or(self.saved.sh.degree());
        let mut columns = Vec::new();
        for degree in (0..highest.min(MOST_COLUMNS - 1)).chain([highest]) {
            self.cancel.check()?;
            let shaped = Shaping { degree: Some(degree), ..self.shaping.clone() }
                .apply(self.saved.clone())?;
            columns.push(Column {
                degree,
                radiance: shaped.sh.to(Quantity::Radiance).ok(),
                lighting: shaped.lighting()?,
            });
        }
        Ok(columns)
    }

    fn original(&self, chart: Chart) -> Result<Raster> {
        match &self.original {
            Some(environment) => {
                environment.clone().cancelled_by(&self.cancel).thumbnail(chart.height())
            }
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
