//! An image on another chart, with each new texel the mean of the area that it covers.
//!
//! Each old texel is drawn on the new chart as the quadrilateral between its corners, and shares
//! its light among the new texels by the exact areas of overlap. So a sun keeps its light wherever
//! it falls, and even light stays even.

use glam::{DMat3, DVec2, DVec3, Vec2, Vec3};

use super::overlap::{Lattice, Overlaps};
use super::patch::{Cap, Rectangle};
use super::pieces::PieceBlock;
use crate::error::{Error, Result};
use crate::exec::cancel::Cancel;
use crate::exec::parallel::in_order;
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::raster::Raster;

/// The new texels along each side of one thread's task.
const TASK: usize = 128;
/// The widest piece, in radians, whose edges are straight enough.
const WIDEST_PIECE: f64 = 0.02;

struct Resampling<'a> {
    source: &'a Raster,
    /// Takes the source's directions to the new chart's.
    turn: DMat3,
    chart: Chart,
    /// Whether the pieces are interpolated, since whole texels would show as blocks.
    is_enlarging: bool,
}

/// The light that `source` has towards d, towards `turn` d on `chart`: a cube or a panorama.
pub(super) fn resample(
    source: &Raster,
    turn: DMat3,
    chart: Chart,
    cancel: &Cancel,
) -> Result<Raster> {
    if chart == source.chart() && turn == DMat3::IDENTITY {
        return Ok(source.clone());
    }
    let (old, new) = (source.chart().texel_angles(), chart.texel_angles().max_element());
    let cuts = (old / new.min(WIDEST_PIECE) - 1e-6).ceil().to_array().map(|cuts| cuts as usize);
    let is_enlarging = old.max_element() > 1.001 * new;
    let resampling = Resampling { source, turn, chart, is_enlarging };
    let has_new_poles = chart.kind() == Kind::Panorama && !resampling.keeps_poles();
    let poles = has_new_poles.then(|| turn.row(1).as_vec3());
    let blocks = PieceBlock::covering(source.chart(), cuts, poles);

    let work = |area: Rectangle| {
        cancel.check()?;
        Ok::<_, Error>((resampling.means(&area, &blocks), area))
    };
    let mut texels = vec![[0.0; 3]; chart.texels() as usize];
    // A panorama's task must leave room for its seam elsewhere.
    let widest = if chart.kind() == Kind::Cube { TASK } else { chart.width().div_ceil(4) };
    let tasks = Rectangle::covering(chart, [TASK.min(widest), TASK]);
    in_order(tasks.into_iter(), usize::MAX, work, |(means, area)| {
        for (number, mean) in area.numbers(chart).zip(means) {
            texels[number] = mean.into();
        }
        Ok(())
    })?;
    Ok(Raster { chart, texels })
}

impl Resampling<'_> {
    fn keeps_poles(&self) -> bool {
        self.source.chart().kind() == Kind::Panorama && self.turn.y_axis.y.abs() > 1.0 - 1e-15
    }

    /// The means of the new texels in `area`.
    fn means(&self, area: &Rectangle, blocks: &[PieceBlock]) -> Vec<Vec3> {
        let is_cube = self.chart.kind() == Kind::Cube;
        let widest = if is_cube { f32::INFINITY } else { self.chart.width() as f32 / 2.0 };
        let mut overlaps = Overlaps::new([area.columns.len(), area.rows.len()], widest);
        let (to_source, own) = (self.turn.transpose().as_mat3(), area.cap(self.chart));
        let own = Cap { centre: to_source * own.centre, ..own };
        let sides: Vec<_> = area.sides(self.chart).iter().map(|&side| to_source * side).collect();
        let mut lattice = Lattice::default();
        for block @ PieceBlock { cap, .. } in blocks {
            if cap.meets(own) && sides.iter().all(|side| side.dot(cap.centre) >= -cap.chord) {
                self.draw(block, area, &mut lattice, &mut overlaps);
            }
        }
        // A texel with no mean lies within the piece that a panorama's pole is in.
        let at_centre = |[x, y]: [usize; 2]| {
            self.source.at(self.turn.transpose() * self.chart.direction(area.face, x, y))
        };
        let texels = area.texels().zip(overlaps.means());
        texels.map(|(texel, mean)| mean.unwrap_or_else(|| at_centre(texel))).collect()
    }

    fn draw(
        &self,
        block: &PieceBlock,
        area: &Rectangle,
        lattice: &mut Lattice,
        overlaps: &mut Overlaps,
    ) {
        let (old, [across, down]) = (self.source.chart(), block.cuts);
        let ([columns, rows], block) = (block.edges(old), &block.pieces);
        self.place(block.face, [&columns, &rows], area, lattice);
        overlaps.draw(lattice, |[first, j], colours| {
            if across == 1 && !self.is_enlarging && !old.is_disc() {
                let row = (block.rows.start + j) / down;
                let texels =
                    &self.source.face(block.face)[row * old.width() + block.columns.start..];
                for (colour, &texel) in colours.iter_mut().zip(&texels[first..]) {
                    *colour = Vec3::from(texel).extend(1.0);
                }
                return;
            }
            for (i, colour) in (first..).zip(colours) {
                let own = if self.is_enlarging {
                    let (s, t) =
                        (columns[i].midpoint(columns[i + 1]), rows[j].midpoint(rows[j + 1]));
                    self.source.on_face(block.face, DVec2::new(s, t))
                } else {
                    let (x, y) =
                        ((block.columns.start + i) / across, (block.rows.start + j) / down);
                    self.source.texel_in_use(block.face, x, y)
                };
                *colour = own.extend(1.0);
            }
        });
    }

    /// Finds where these columns and rows of an old face cross, in texels from the corner of `area`.
    fn place(
        &self,
        face: usize,
        [columns, rows]: [&[f64]; 2],
        area: &Rectangle,
        lattice: &mut Lattice,
    ) {
        let size = DVec2::new(self.chart.width() as f64, self.chart.height() as f64);
        let corner = DVec2::new(area.columns.start as f64, area.rows.start as f64);
        let in_texels = |position: DVec2| (position + 1.0) * (size / 2.0) - corner;
        let old = self.source.chart();
        if self.chart.kind() == Kind::Cube {
            let to_face = self.chart.axes(area.face).transpose() * self.turn;
            let on_face = |direction| {
                let local: DVec3 = to_face * direction;
                let depth = if local.z > 0.1 { local.z } else { f64::NAN };
                (in_texels(local.truncate() / depth).as_vec2(), depth.powi(3) as f32)
            };
            return lattice
                .set(columns.len(), old.lattice(face, columns, rows).into_iter().map(on_face));
        }
        // The seam is put opposite the area.
        let middle = area.columns.len() as f64 / 2.0;
        let on_panorama = |direction: DVec3| {
            let turned = self.turn * direction;
            let at = in_texels(self.chart.locate(turned).1);
            let x = at.x - ((at.x - middle) / size.x).round() * size.x;
            (at.with_x(x).as_vec2(), (1.0 - turned.y * turned.y).max(0.0).sqrt() as f32)
        };
        let each = |columns, rows| old.lattice(face, columns, rows).into_iter().map(on_panorama);
        if !self.keeps_poles() {
            return lattice.set(columns.len(), each(columns, rows));
        }
        // With the same poles, columns stay columns and rows stay rows.
        let (across, down) =
            (Vec::from_iter(each(columns, &[0.0])), Vec::from_iter(each(&[0.0], rows)));
        let crossings = down.iter().flat_map(|&(row, density)| {
            across.iter().map(move |(column, _)| (Vec2::new(column.x, row.y), density))
        });
        lattice.set(columns.len(), Vec::from_iter(crossings).into_iter());
    }
}
