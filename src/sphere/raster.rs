//! A whole sphere of texels in memory: a reconstruction, or an environment made small.

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;

use super::chart::{Chart, Kind};
use super::layout::Layout;
use super::spacing::centre;
use crate::error::Result;
use crate::exec::cancel::Cancel;

/// Linear RGB texels on a chart.
///
/// ```
/// use shproj::{Chart, Sh};
///
/// let map = Sh::ambient([0.5; 3], 2)?.reconstruct(Chart::cube(16)?);
/// assert_eq!(map.face(0).len(), 16 * 16);
/// assert!((map.at([1.0, 2.0, 3.0]).x - 0.5).abs() < 1e-6);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub(crate) chart: Chart,
    pub(crate) texels: Vec<[f32; 3]>,
}

impl Raster {
    /// Its kind and size.
    pub fn chart(&self) -> Chart {
        self.chart
    }

    /// All faces, one after another.
    pub fn texels(&self) -> &[[f32; 3]] {
        &self.texels
    }

    /// The same, with no copy.
    pub fn into_texels(self) -> Vec<[f32; 3]> {
        self.texels
    }

    /// One face's rows, top first. Any chart but a cube has only face 0.
    ///
    /// # Panics
    /// If the chart has no such face.
    pub fn face(&self, face: usize) -> &[[f32; 3]] {
        let area = self.chart.width() * self.chart.height();
        &self.texels[face * area..][..area]
    }

    /// The colour towards `direction`, interpolated between the four nearest texels.
    pub fn at(&self, direction: impl Into<DVec3>) -> Vec3 {
        let (face, position) = self.chart.locate(direction.into());
        self.on_face(face, position)
    }

    /// The same at a position on a face, from -1 to 1 each way.
    #[inline]
    pub(crate) fn on_face(&self, face: usize, position: DVec2) -> Vec3 {
        let at = DVec2::new(
            self.chart.columns().texel_at(position.x),
            self.chart.rows().texel_at(position.y),
        );
        let ([left, top], share) =
            (at.floor().to_array().map(|i| i as isize), (at - at.floor()).as_vec2());
        let row =
            |y| self.texel_near(face, left, y).lerp(self.texel_near(face, left + 1, y), share.x);
        row(top).lerp(row(top + 1), share.y + self.lean(top) * share.y * (1.0 - share.y))
    }

    /// Between two rows of a panorama, a straight blend would give the one nearer the pole up to
    /// 12% more light than it has. Bending it by 1/4 to 1/3 of the solid angle's relative slope,
    /// by how finely it is sampled, gives each its own.
    #[inline]
    fn lean(&self, top: isize) -> f32 {
        let (rows, between) = (self.chart.rows(), top as f64 + 0.5);
        let [above, below] = [between - rows.texel_at(-1.0), rows.texel_at(1.0) - between];
        if self.chart.kind() != Kind::Panorama || above.min(below) < 0.25 {
            return 0.0;
        }
        (0.29 * (below - above) / (above * below)) as f32
    }

    /// A texel, which may lie just over a seam.
    #[inline]
    fn texel_near(&self, face: usize, x: isize, y: isize) -> Vec3 {
        let chart = self.chart;
        if (x as usize) < chart.width() && (y as usize) < chart.height() {
            return self.texel_in_use(face, x as usize, y as usize);
        }
        let mut place = (face, DVec2::new(x as f64, y as f64));
        if chart.has_grid() {
            let at = DVec2::new(
                chart.columns().position_of(place.1.x),
                chart.rows().position_of(place.1.y),
            );
            let (face, at) = chart.locate(chart.direction_at(face, at));
            place = (
                face,
                DVec2::new(chart.columns().texel_at(at.x), chart.rows().texel_at(at.y)).round(),
            );
        }
        let (x, y) = (
            (place.1.x as usize).min(chart.width() - 1),
            (place.1.y as usize).min(chart.height() - 1),
        );
        self.texel_in_use(place.0, x, y)
    }

    /// A texel or, outside a disc, the nearest in its row that is inside.
    #[inline]
    pub(crate) fn texel_in_use(&self, face: usize, x: usize, y: usize) -> Vec3 {
        let in_use = self.chart.columns_in_use(y);
        let x = x.min(in_use.end.saturating_sub(1)).max(in_use.start.min(self.chart.width() - 1));
        self.texels[(face * self.chart.height() + y) * self.chart.width() + x].into()
    }

    /// The same on a finer chart of its kind, interpolated.
    pub(crate) fn enlarged(&self, chart: Chart, cancel: &Cancel) -> Result<Self> {
        let (width, height) = (chart.width(), chart.height());
        let mut texels = vec![[0.0; 3]; chart.texels() as usize];
        texels.par_chunks_mut(width).enumerate().try_for_each(|(row, texels)| {
            for (x, texel) in texels.iter_mut().enumerate() {
                let position = DVec2::new(centre(x, width), centre(row % height, height));
                *texel = self.on_face(row / height, position).into();
            }
            cancel.check()
        })?;
        Ok(Self { chart, texels })
    }

    /// The rows of one image: for a cube, a horizontal cross with black in its unused cells.
    pub fn into_picture(self) -> Vec<[f32; 3]> {
        if self.chart.kind() != Kind::Cube {
            return self.texels;
        }
        let size = self.chart.width();
        let (_, cells) =
            Layout::HorizontalCross.place(4 * size, 3 * size).expect("the faces are a chart's");
        let mut picture = vec![[0.0; 3]; 12 * size * size];
        for cell in cells {
            let rows = picture[cell.y * 4 * size..].chunks_mut(4 * size);
            for (row, texels) in rows.zip(self.face(cell.face).chunks(size)) {
                row[cell.x..][..size].copy_from_slice(texels);
            }
        }
        picture
    }

    /// The same light, with no face turned.
    pub(crate) fn upright(mut self) -> Self {
        let area = self.chart.width() * self.chart.height();
        for (face, texels) in self.texels.chunks_mut(area).enumerate() {
            if self.chart.is_turned(face) {
                texels.reverse();
            }
        }
        Self { chart: self.chart.upright(), ..self }
    }
}
