//! An environment made small, and the way back.

use glam::Vec3;
use rayon::prelude::*;

use super::Environment;
use super::memory::StripeSize;
use super::source::Source;
use super::stream::Byproducts;
use super::stripes::Region;
use super::texels::{Encoding, Image};
use crate::error::Result;
use crate::error::room::check_room;
use crate::sphere::chart::Chart;
use crate::sphere::raster::Raster;
use crate::sphere::spacing::Spacing;

const STRIPE: StripeSize = StripeSize { texels: 1 << 18, rows: 16, at_once: 24 };

impl Raster {
    /// A view of it that can be projected.
    pub fn environment(&self) -> Environment<'_> {
        let size = [self.chart.width(), self.chart.height()];
        let source = |face| {
            Source::from(Image::packed(
                bytemuck::cast_slice(self.face(face)),
                size,
                Encoding::Float,
                3,
            ))
        };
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
    fn all(cells: Spacing, texels: Spacing, measure: impl Fn(usize) -> f64) -> Vec<Self> {
        // In units of which the axis has a whole number for the edges of both.
        let cell_start = |cell: usize| cells.start(cell) as u64 * texels.cells() as u64;
        let texel_start = |i: usize| texels.start(i) as u64 * cells.cells() as u64;
        let mut first = 0;
        let span = |cell: usize| {
            let (start, end) = (cell_start(cell), cell_start(cell + 1));
            while texel_start(first + 1) <= start {
                first += 1;
            }
            let weight = |i: usize| {
                let covered = end.min(texel_start(i + 1)) - start.max(texel_start(i));
                covered as f64 * measure(i) / texels.share(i)
            };
            let covered = (first..).take_while(|&i| texel_start(i) < end);
            let total: f64 = covered.clone().map(weight).sum();
            Self { first, weights: covered.map(|i| (weight(i) / total) as f32).collect() }
        };
        (0..cells.texels).map(span).collect()
    }

    /// Those among `length` texels from `start`, counted from there.
    fn within(&self, start: usize, length: usize) -> impl Iterator<Item = (usize, f32)> {
        (self.first..start + length)
            .zip(&self.weights)
            .filter_map(move |(i, &weight)| Some((i.checked_sub(start)?, weight)))
    }
}

impl Environment<'_> {
    /// A copy with texels of about 180° / `rows` or larger, each the mean of the area that it
    /// covers, in linear Rec. 709.
    pub fn thumbnail(&self, rows: usize) -> Result<Raster> {
        Ok(self.stored_thumbnail(rows)?.upright())
    }

    /// A thumbnail with its faces turned as they are stored.
    pub(crate) fn stored_thumbnail(&self, rows: usize) -> Result<Raster> {
        Ok(self.thumbnail_and_byproducts(rows)?.0)
    }

    pub(crate) fn thumbnail_and_byproducts(&self, rows: usize) -> Result<(Raster, Byproducts)> {
        let reduction = Reduction::new(self.chart, rows);
        check_room(reduction.small.texels() * size_of::<[f32; 3]>() as u64)?;
        let mut small = reduction.blank();
        let byproducts = self.stream(
            STRIPE,
            |regions| reduction.of_each(regions),
            |means| {
                Reduction::add(&mut small, means);
                Ok(())
            },
        )?;
        let Some(rearrangement) = byproducts.remarks.rearranged else {
            return Ok((self.in_rec_709(small), byproducts));
        };
        let (small, again) = self.rearranged(rearrangement).thumbnail_and_byproducts(rows)?;
        Ok((small, Byproducts { remarks: byproducts.remarks, ..again }))
    }

    /// Converts texels that are in its own primaries.
    pub(crate) fn in_rec_709(&self, mut raster: Raster) -> Raster {
        if let Some(to_rec_709) = self.to_rec_709().map(|matrix| matrix.as_mat3()) {
            for texel in &mut raster.texels {
                *texel = (to_rec_709 * Vec3::from(*texel)).into();
            }
        }
        raster
    }
}

/// From a chart to a smaller one.
pub(crate) struct Reduction {
    small: Chart,
    columns: Vec<Span>,
    rows: Vec<Span>,
}

/// What is to be added to some small rows, each by its number over all faces.
type Means = Vec<(usize, Vec<Vec3>)>;

impl Reduction {
    pub fn new(chart: Chart, rows: usize) -> Self {
        let small = chart.reduced(rows);
        Self {
            small,
            columns: Span::all(small.columns(), chart.columns(), |x| chart.columns().share(x)),
            rows: Span::all(small.rows(), chart.rows(), |y| chart.row_measure(y)),
        }
    }

    pub fn blank(&self) -> Raster {
        // Zeros that were never written would take two page faults, to be read and then added to.
        let texels = rayon::iter::repeat_n([0.0; 3], self.small.texels() as usize);
        Raster { chart: self.small, texels: texels.with_min_len(1 << 16).collect() }
    }

    /// `None` if that is not finite.
    pub fn of_each(&self, regions: &[Region]) -> Option<Means> {
        let mut means = Vec::new();
        for region in regions {
            means.extend(self.of(region)?);
        }
        Some(means)
    }

    pub fn add(small: &mut Raster, means: Means) {
        for (row, means) in means {
            for (texel, mean) in small.texels[row * small.chart.width()..].iter_mut().zip(means) {
                *texel = (Vec3::from(*texel) + mean).into();
            }
        }
    }

    fn of(&self, Region { face, x, y, image }: &Region) -> Option<Means> {
        let first = self.rows.partition_point(|span| span.first + span.weights.len() <= *y);
        let end = self.rows.partition_point(|span| span.first < y + image.height);
        let mut decoded = vec![0.0; 3 * image.width];
        let mut added = Vec::new();
        for small_row in first..end {
            let mut sums = vec![0.0; decoded.len()];
            for (row, weight) in self.rows[small_row].within(*y, image.height) {
                image.crop([0, row], [image.width, 1]).decode(&mut decoded, image.width);
                for (sum, value) in sums.iter_mut().zip(&decoded) {
                    *sum += weight * value;
                }
            }
            let column =
                |i: usize| Vec3::new(sums[i], sums[image.width + i], sums[2 * image.width + i]);
            let mean = |span: &Span| {
                span.within(*x, image.width).map(|(i, weight)| column(i) * weight).sum()
            };
            let means: Vec<Vec3> = self.columns.iter().map(mean).collect();
            if !means.iter().all(|mean| mean.is_finite()) {
                return None;
            }
            added.push((face * self.small.height() + small_row, means));
        }
        Some(added)
    }
}
