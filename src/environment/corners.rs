//! Telling a cross from another picture of the same shape: its unused cells are blank.

use glam::Vec3;

use super::Band;
use crate::layout::Cell;

/// Each cell is probed at 8x8 points, away from its edges, into which lossy codecs bleed.
const PROBES: usize = 8;
const MARGIN: usize = 2;

/// The colours at the probes, by cell.
#[derive(Default)]
pub(super) struct Probes(Vec<([usize; 2], Vec3)>);

impl Probes {
    /// Those that lie in `band`, for cells of `size` texels.
    pub fn of(band: &Band, size: usize) -> Self {
        let along = |start: usize, length: usize| {
            let in_cell =
                move |cell| (0..PROBES).map(move |i| cell * size + (i + MARGIN) * size / (PROBES + 2 * MARGIN - 1));
            (0..4).flat_map(in_cell).filter(move |at| (start..start + length).contains(at))
        };
        let probe = |[x, y]: [usize; 2]| {
            let mut colour = [0.0; 3];
            band.image.crop([x - band.x, y - band.y], [1, 1]).decode(&mut colour, 1);
            (
                [x, y].map(|at| at / size * size),
                Some(Vec3::from(colour)).filter(|colour| colour.is_finite()).unwrap_or_default(),
            )
        };
        Self(
            along(band.y, band.image.height)
                .flat_map(|y| along(band.x, band.image.width).map(move |x| [x, y]))
                .map(probe)
                .collect(),
        )
    }

    pub fn include(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Whether, in any unused cell, over a quarter of the probes depart from the common fill. The
    /// fill may be any colour, and a small label passes.
    pub fn show_a_picture_outside(self, cells: &[Cell]) -> bool {
        let (used, unused): (Vec<_>, Vec<_>) =
            self.0.into_iter().partition(|(at, _)| cells.iter().any(|cell| [cell.x, cell.y] == *at));
        let median = |probes: &[(_, Vec3)]| {
            Vec3::from([0, 1, 2].map(|channel| {
                let mut values: Vec<_> = probes.iter().map(|(_, colour)| colour[channel]).collect();
                values.sort_by(f32::total_cmp);
                values.get(values.len() / 2).copied().unwrap_or_default()
            }))
        };
        let fill = median(&unused);
        let noise = 0.03 * fill.abs().max_element() + 0.01 * median(&used).abs().max_element();
        let mut departing: Vec<_> =
            unused.iter().filter(|(_, colour)| !colour.abs_diff_eq(fill, noise)).map(|(cell, _)| cell).collect();
        departing.sort();
        departing.chunk_by(|a, b| a == b).any(|in_cell| in_cell.len() > PROBES * PROBES / 4)
    }
}
