//! An environment made small, and the way back.

use glam::Vec3;

use super::{BandSize, Environment, Region, Source};
use crate::texels::Encoding;
use crate::{Image, Raster, Result};

impl Raster {
    /// A view of it that can be projected.
    pub fn environment(&self) -> Environment<'_> {
        let size = [self.chart.width(), self.chart.height()];
        let source =
            |face| Source::from(Image::packed(bytemuck::cast_slice(self.face(face)), size, Encoding::Float, 3));
        Environment::on_chart(self.chart, (0..self.chart.faces()).map(source))
    }
}

/// The texels that one cell of a smaller axis covers, and their weights in its mean.
struct Span {
    first: usize,
    weights: Vec<f32>,
}

impl Span {
    /// A texel counts by its measure and by the part of it that is covered, so light is conserved.
    fn all(cells: usize, texels: usize, measure: impl Fn(usize) -> f64) -> Vec<Self> {
        let span = |cell: usize| {
            // In units of which a texel has `cells`, and a cell `texels`.
            let (start, end) = (cell * texels, (cell + 1) * texels);
            let weight = |i: usize| (end.min((i + 1) * cells) - start.max(i * cells)) as f64 * measure(i);
            let covered = start / cells..end.div_ceil(cells);
            let total: f64 = covered.clone().map(weight).sum();
            Self { first: covered.start, weights: covered.map(|i| (weight(i) / total) as f32).collect() }
        };
        (0..cells).map(span).collect()
    }

    /// Those among `length` texels from `start`, counted from there.
    fn within(&self, start: usize, length: usize) -> impl Iterator<Item = (usize, f32)> {
        (self.first..start + length)
            .zip(&self.weights)
            .filter_map(move |(i, &weight)| Some((i.checked_sub(start)?, weight)))
    }
}

impl Environment<'_> {
    /// A copy with texels of about 180° / `rows` or larger, each the mean of the area that it covers.
    pub fn thumbnail(&self, rows: usize) -> Result<Raster> {
        let (chart, small) = (self.chart(), self.chart().reduced(rows));
        let columns = Span::all(small.width(), chart.width(), |_| 1.0);
        let rows = Span::all(small.height(), chart.height(), |y| chart.row_measure(y));
        let reduce = |Region { face, x, y, image }: &Region| {
            let mut decoded = vec![0.0; 3 * image.width];
            let reduce_row = |cell: usize| {
                let mut sums = vec![0.0; decoded.len()];
                for (row, weight) in rows[cell].within(*y, image.height) {
                    image.crop([0, row], [image.width, 1]).decode(&mut decoded, image.width);
                    sums.iter_mut().zip(&decoded).for_each(|(sum, value)| *sum += weight * value);
                }
                let weighted = |(i, weight): (usize, f32)| {
                    Vec3::from([0, 1, 2].map(|channel| sums[channel * image.width + i])) * weight
                };
                let means: Vec<Vec3> =
                    columns.iter().map(|span| span.within(*x, image.width).map(weighted).sum()).collect();
                means.iter().all(|mean| mean.is_finite()).then_some((face * small.height() + cell, means))
            };
            let cells =
                y * small.height() / chart.height()..((y + image.height) * small.height()).div_ceil(chart.height());
            cells.map(reduce_row).collect::<Option<Vec<_>>>()
        };
        let mut texels = vec![[0.0; 3]; small.texels() as usize];
        let work = |regions: &[Region]| regions.iter().map(reduce).collect::<Option<Vec<_>>>();
        self.stream(BandSize { texels: 1 << 18, rows: 16, at_once: 24 }, work, |regions| {
            for (row, means) in regions.into_iter().flatten() {
                let texels = texels[row * small.width()..].iter_mut();
                texels.zip(means).for_each(|(texel, mean)| *texel = (Vec3::from(*texel) + mean).into());
            }
            Ok(())
        })?;
        Ok(Raster { chart: small, texels })
    }
}
