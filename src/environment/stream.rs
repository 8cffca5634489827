//! One pass over an environment's texels: read in order, worked on in parallel, merged in order.

use super::corners::Probes;
use super::cut_out::Removed;
use super::non_finite::Flaws;
use super::{Band, Environment, NonFinite, Pending};
use crate::layout::Cell;
use crate::parallel::{in_order, lock};
use crate::{Error, Fault, Image, Result};

/// A rectangle of one face of the chart. A band gives its regions in the order of their faces.
pub(crate) struct Region<'a> {
    pub face: usize,
    pub x: usize,
    pub y: usize,
    pub image: Image<'a>,
}

/// How much a backend likes to be given at once. It must not depend on the number of threads.
#[derive(Clone, Copy)]
pub(crate) struct BandSize {
    pub texels: usize,
    /// Bands are a multiple of this many rows, where the file's own blocks allow.
    pub rows: usize,
    /// The most bands in memory at a time, however many threads there are.
    pub at_once: usize,
}

/// What a pass learns about the texels, beside the backend's work.
#[derive(Default)]
struct Findings {
    flaws: Flaws,
    probes: Probes,
    removed: Removed,
}

impl Environment<'_> {
    /// Calls `work` on the regions of each band, and `merge` on the results in a fixed order.
    ///
    /// `work` returns `None` if it met a NaN or an infinity, which most backends learn for free from
    /// their sums. Only then is the band searched, repaired and offered again.
    pub(crate) fn stream<T>(
        &self,
        size: BandSize,
        work: impl Fn(&[Region]) -> Option<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let bands = self.parts.iter().enumerate().flat_map(|(part, (source, _))| {
            let rows = (size.texels / source.picture.size()[0]).max(1).next_multiple_of(size.rows);
            let bands = source.picture.bands(rows).unwrap_or_else(|fault| Box::new(std::iter::once(Err(fault))));
            bands.map(move |band| (part, band))
        });
        let work_on_band = |(part, band): (usize, Result<Pending, Fault>)| {
            let (source, cells) = &self.parts[part];
            let mut band = band.and_then(|finish| finish()).map_err(|fault| fault.in_file(source.name(None)))?;
            if source.linear {
                band.image = band.image.linear();
            }
            let mut findings = Findings::default();
            if self.check_corners {
                findings.probes = Probes::of(&band, self.chart.width());
            }
            let mut regions: Vec<_> = cells.iter().flat_map(|cell| self.cut(&band, cell)).collect();
            let mut attempt = |regions: &mut [Region]| {
                if let Some(cut_out) = &self.cut_out {
                    regions.iter_mut().for_each(|region| cut_out.apply(self.chart, region, &mut findings.removed));
                }
                work(regions)
            };
            let result = attempt(&mut regions).or_else(|| {
                findings.flaws = self.repair(part, &mut regions);
                attempt(&mut regions)
            });
            self.advance(regions.iter().map(|region| (region.image.width * region.image.height) as u64).sum());
            Ok((result.ok_or(Error::Overflow)?, findings))
        };
        let mut all = Findings::default();
        in_order(bands, size.at_once, work_on_band, |(result, Findings { flaws, probes, removed })| {
            all.flaws.include(flaws);
            all.probes.include(probes);
            all.removed.include(removed);
            merge(result)
        })?;
        self.conclude(all)
    }

    fn conclude(&self, Findings { flaws, probes, removed }: Findings) -> Result<()> {
        self.cut_out.iter().for_each(|cut_out| *lock(&cut_out.removed) = removed);
        let (source, cells) = &self.parts[0];
        if probes.show_a_picture_outside(cells) {
            return Err(Error::Layout(format!(
                "{} has the shape of a cross, but its unused cells hold a picture, so it fits no layout; \
                 if it is a cross all the same, give that layout",
                source.name(None)
            )));
        }
        match flaws.first {
            Some([part, y, x]) if self.non_finite == NonFinite::Error => {
                let image = self.parts[part].0.name((self.parts.len() > 1).then_some(part));
                Err(Error::NonFinite { count: flaws.count, image, x, y })
            }
            _ => Ok(()),
        }
    }

    /// Each whole face, if all are in memory. The texels have not been searched for NaN.
    pub(crate) fn resident(&self) -> Option<Vec<Region<'_>>> {
        let mut faces = Vec::with_capacity(6);
        for (source, cells) in &self.parts {
            let (image, size) = (
                source.picture.resident().filter(|_| self.cut_out.is_none() && !self.check_corners)?,
                [self.chart.width(), self.chart.height()],
            );
            faces.extend(cells.iter().map(|cell| Region {
                face: cell.face,
                x: 0,
                y: 0,
                image: image.crop([cell.x, cell.y], size),
            }));
        }
        Some(faces)
    }

    /// Reports that so many more texels are done.
    pub(crate) fn advance(&self, texels: u64) {
        self.progress.iter().for_each(|progress| progress(texels));
    }

    /// The part of `band` that lies in `cell`. The rows that a cut-out may touch make a region of their own.
    fn cut<'b>(&self, band: &'b Band, cell: &'b Cell) -> impl Iterator<Item = Region<'b>> {
        let columns = band.x.max(cell.x)..(band.x + band.image.width).min(cell.x + self.chart.width());
        let apart = self.cut_out.as_ref().map_or(0..0, |cut_out| cut_out.rows[cell.face].clone());
        [0..apart.start, apart.clone(), apart.end..self.chart.height()].into_iter().filter_map(move |rows| {
            let rows = band.y.max(cell.y + rows.start)..(band.y + band.image.height).min(cell.y + rows.end);
            (!columns.is_empty() && !rows.is_empty()).then(|| Region {
                face: cell.face,
                x: columns.start - cell.x,
                y: rows.start - cell.y,
                image: band.image.crop([columns.start - band.x, rows.start - band.y], [columns.len(), rows.len()]),
            })
        })
    }

    fn repair(&self, part: usize, regions: &mut [Region]) -> Flaws {
        let mut flaws = Flaws::default();
        for cell in &self.parts[part].1 {
            for region in regions.iter_mut().filter(|region| region.face == cell.face) {
                let (left, top) = (cell.x + region.x, cell.y + region.y);
                let found = |x, y| flaws.include(Flaws { count: 1, first: Some([part, top + y, left + x]) });
                region.image = self.non_finite.repair(&region.image, found);
            }
        }
        flaws
    }
}
