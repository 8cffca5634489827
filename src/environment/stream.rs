//! One pass over an environment's texels: read in order, worked on in parallel, merged in order.

use std::ops::Range;

use super::Environment;
use super::corners::Swatches;
use super::cut_out::Removed;
use super::memory::StripeSize;
use super::non_finite::{Flaws, NonFinite};
use super::remarks::Remarks;
use super::seams::Rims;
use super::stripes::{Pending, Region, Stripe};
use crate::error::fault::Fault;
use crate::error::misfit::Misfit;
use crate::error::room::check_room;
use crate::error::{Error, Result};
use crate::exec::parallel::in_order;
use crate::sphere::layout::Cell;

/// Lossy codecs leave an opaque alpha a few steps short of 255.
const OPAQUE: u8 = 248;

/// What a pass gives beside the backend's result.
#[derive(Default)]
pub(crate) struct Byproducts {
    /// What the cut-out took, in Rec. 709.
    pub removed: Removed,
    /// If they have a rearrangement, the result is wrong, and the pass must be made again with it.
    pub remarks: Remarks,
}

/// What a pass learns about the texels, beside the backend's work.
#[derive(Default)]
struct Findings {
    flaws: Flaws,
    swatches: Swatches,
    rims: Rims,
    /// The least and the greatest alpha, each with its part.
    alphas: Vec<(u8, usize)>,
    removed: Removed,
}

impl Findings {
    fn include(&mut self, other: Self) {
        self.flaws.include(other.flaws);
        self.swatches.include(other.swatches);
        self.rims.include(other.rims);
        self.alphas.extend(other.alphas);
        self.removed.include(other.removed);
    }
}

impl Environment<'_> {
    /// Calls `work` on the regions of each stripe, and `merge` on the results in a fixed order. The
    /// regions hold linear light in the primaries that they are stored in.
    ///
    /// `work` returns `None` if it met a NaN or an infinity, which most backends learn for free
    /// from their sums. Only then is the stripe searched, repaired and offered again.
    pub(crate) fn stream<T>(
        &self,
        size: StripeSize,
        work: impl Fn(&[Region]) -> Option<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Byproducts> {
        self.check_cancel()?;
        check_room(self.reading_bytes(size))?;
        let mut all = Findings::default();
        in_order(
            self.stripes(size),
            self.stripes_at_once(size),
            |(part, pending)| self.work_on(part, pending, &work),
            |(result, findings)| {
                all.include(findings);
                merge(result)
            },
        )?;
        self.conclude(all)
    }

    /// Every stripe, with the number of the part that it is from.
    fn stripes(
        &self,
        size: StripeSize,
    ) -> impl Iterator<Item = (usize, Result<Pending<'_>, Fault>)> + Send {
        self.parts.iter().enumerate().flat_map(move |(part, (source, _))| {
            let stripes = source.image.stripes_or_fault(size.rows_of(&*source.image));
            stripes.map(move |pending| (part, pending))
        })
    }

    fn work_on<T>(
        &self,
        part: usize,
        pending: Result<Pending, Fault>,
        work: impl Fn(&[Region]) -> Option<T>,
    ) -> Result<(T, Findings)> {
        self.check_cancel()?;
        let (source, cells) = &self.parts[part];
        let blame = |fault: Fault| fault.in_file(source.name(None));
        let mut stripe = pending.and_then(|finish| finish()).map_err(blame)?;
        let mut findings = Findings::default();
        if source.decoding.checks_alpha() && !source.is_in_memory {
            let regions = self.regions_in(&stripe, cells);
            let ranges = regions.iter().filter_map(|region| region.image.alphas());
            let range = ranges.reduce(|a, b| *a.start().min(b.start())..=*a.end().max(b.end()));
            findings.alphas.extend(
                range.iter().flat_map(|range| [(*range.start(), part), (*range.end(), part)]),
            );
        }
        stripe.image = source.decoding.apply(stripe.image).map_err(blame)?;
        if self.check_corners {
            findings.swatches = Swatches::of(&stripe, self.chart.width());
        }

        let mut regions = self.regions_in(&stripe, cells);
        if !self.doubts.is_empty() {
            for region in &regions {
                findings.rims.add(region, self.chart.width());
            }
        }
        self.cut(&mut regions, &mut findings.removed);
        let mut result = work(&regions);
        if result.is_none() {
            findings.flaws = self.repair(part, &mut regions);
            // A texel that has been clamped may belong to the sun.
            self.cut(&mut regions, &mut findings.removed);
            result = work(&regions);
        }
        self.advance(
            regions
                .iter()
                .map(|region| region.image.width as u64 * region.image.height as u64)
                .sum(),
        );
        Ok((result.ok_or(Error::Overflow)?, findings))
    }

    fn conclude(&self, findings: Findings) -> Result<Byproducts> {
        let Findings { flaws, swatches, rims, alphas, removed } = findings;
        let (source, cells) = &self.parts[0];
        if swatches.show_a_picture_outside(cells) {
            return Err(Error::from(Misfit::PictureAroundCross).about(source.path.as_deref()));
        }
        if let (Some(&(least, part)), Some(&(most, _))) = (alphas.iter().min(), alphas.iter().max())
            && least < most.min(OPAQUE)
        {
            return Err(Fault::VaryingAlpha.in_file(self.parts[part].0.name(None)));
        }
        if let (Some([part, y, x]), NonFinite::Error) = (flaws.first, self.non_finite) {
            let (image, y) = self.name_of_row(part, y);
            return Err(Error::NonFinite { count: flaws.count, image, x, y });
        }
        let blame = |misfit| Error::from(misfit).about(source.path.as_deref());
        let rearranged = rims.judge(self.chart, self.doubts).map_err(blame)?;
        Ok(Byproducts { removed, remarks: Remarks { repaired: flaws.count, rearranged } })
    }

    /// The file or the face that holds a row of a part, and the row's number there.
    fn name_of_row(&self, part: usize, y: usize) -> (String, usize) {
        let ((source, cells), size) = (&self.parts[part], self.chart.height());
        // Six faces in memory may be held as one column.
        if source.is_in_memory
            && cells.len() == 6
            && cells.iter().all(|cell| cell.y == cell.face * size)
        {
            return (source.name(Some(y / size)), y % size);
        }
        (source.name((self.parts.len() > 1).then_some(part)), y)
    }

    /// Each whole face, if all are in memory and need no pass. The texels have not been searched
    /// for NaN.
    pub(crate) fn resident(&self) -> Option<Vec<Region<'_>>> {
        if self.cut_out.is_some() || self.check_corners || self.check_cancel().is_err() {
            return None;
        }
        let size = [self.chart.width(), self.chart.height()];
        let mut faces = Vec::with_capacity(6);
        for (source, cells) in &self.parts {
            // A dome's image covers half of its chart.
            let image = source.image.resident().filter(|image| image.height >= size[1])?;
            for cell in cells {
                faces.push(Region {
                    face: cell.face,
                    x: 0,
                    y: 0,
                    image: image.crop([cell.x, cell.y], size),
                });
            }
        }
        Some(faces)
    }

    /// Reports that so many more texels are done.
    pub(crate) fn advance(&self, texels: u64) {
        if let Some(progress) = &self.progress {
            progress(texels);
        }
    }

    /// The parts of `stripe` that lie on the sphere.
    fn regions_in<'b>(&self, stripe: &'b Stripe, cells: &[Cell]) -> Vec<Region<'b>> {
        let mut regions = Vec::new();
        for cell in cells {
            let within = |start: usize, length: usize, cell_start: usize, range: Range<usize>| {
                let first = start.max(cell_start + range.start);
                first..(start + length).min(cell_start + range.end).max(first)
            };
            let held = within(stripe.y, stripe.image.height, cell.y, 0..self.chart.height());
            for rows in self.runs_of_rows(cell.face, held.start - cell.y..held.end - cell.y) {
                let in_use = self.chart.columns_in_use(rows.start);
                let columns = within(stripe.x, stripe.image.width, cell.x, in_use);
                if !columns.is_empty() && !rows.is_empty() {
                    let corner = [columns.start - stripe.x, cell.y + rows.start - stripe.y];
                    let image = stripe.image.crop(corner, [columns.len(), rows.len()]);
                    let x = columns.start - cell.x;
                    regions.push(Region { face: cell.face, x, y: rows.start, image });
                }
            }
        }
        regions
    }

    /// Each row of a disc makes a region, and so do the rows that a cut-out may touch.
    fn runs_of_rows(&self, face: usize, rows: Range<usize>) -> Vec<Range<usize>> {
        if self.chart.is_disc() {
            return rows.map(|y| y..y + 1).collect();
        }
        let apart = self.cut_out.as_ref().map_or(0..0, |cut_out| cut_out.rows[face].clone());
        let [first, end] = [apart.start, apart.end].map(|y| y.clamp(rows.start, rows.end));
        vec![rows.start..first, first..end, end..rows.end]
    }

    fn cut(&self, regions: &mut [Region], removed: &mut Removed) {
        if let Some(cut_out) = &self.cut_out {
            for region in regions {
                cut_out.apply(self.chart, self.to_rec_709().unwrap_or_default(), region, removed);
            }
        }
    }

    fn repair(&self, part: usize, regions: &mut [Region]) -> Flaws {
        let mut flaws = Flaws::default();
        for cell in &self.parts[part].1 {
            for region in regions.iter_mut().filter(|region| region.face == cell.face) {
                let (left, top) = (cell.x + region.x, cell.y + region.y);
                let found = |x, y| {
                    flaws.include(Flaws { count: 1, first: Some([part, top + y, left + x]) })
                };
                region.image = self.non_finite.repair(&region.image, found);
            }
        }
        flaws
    }
}
