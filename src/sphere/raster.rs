//! A whole sphere of texels in memory: a reconstruction, or an environment made small.

use glam::{DVec2, DVec3, Vec3};

use super::chart::{Chart, Kind};
use super::layout::Layout;
use super::spacing::Spacing;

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

    /// One face's rows, top first. Any chart but a cube has only face 0.
    ///
    /// # Panics
    /// If the chart has no such face.
    pub fn face(&self, face: usize) -> &[[f32; 3]] {
        let area = self.chart.width() * self.chart.height();
        &self.texels[face * area..][..area]
    }

    /// The colour towards `direction`, interpolated linearly within a face.
    pub fn at(&self, direction: impl Into<DVec3>) -> Vec3 {
        let (face, position) = self.chart.locate(direction.into());
        self.on_face(face, position)
    }

    /// The same at a position on a face, from -1 to 1 each way.
    pub(crate) fn on_face(&self, face: usize, position: DVec2) -> Vec3 {
        let neighbours = |at: f64, spacing: Spacing| {
            let at = spacing.texel_at(at).clamp(0.0, (spacing.texels - 1) as f64);
            (at as usize, at.ceil() as usize, at.fract() as f32)
        };
        let (left, right, across) = neighbours(position.x, self.chart.columns());
        let (top, bottom, down) = neighbours(position.y, self.chart.rows());
        let texel = |x, y| Vec3::from(self.face(face)[y * self.chart.width() + x]);
        let row = |y| texel(left, y).lerp(texel(right, y), across);
        row(top).lerp(row(bottom), down)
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
