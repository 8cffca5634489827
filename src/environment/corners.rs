//! Telling a cross from another picture of the same shape: its unused cells are blank.

use glam::Vec3;

use super::stripes::Stripe;
use crate::sphere::layout::Cell;

/// Each cell is sampled at 8x8 points, away from its edges, into which lossy codecs bleed.
const SWATCHES: usize = 8;
const MARGIN: usize = 2;

/// The colours at those points.
#[derive(Default)]
pub(super) struct Swatches(Vec<Swatch>);

struct Swatch {
    /// The top left texel of its cell.
    cell: [usize; 2],
    colour: Vec3,
}

impl Swatches {
    /// Those that lie in `stripe`, for cells of `size` texels.
    pub fn of(stripe: &Stripe, size: usize) -> Self {
        let mut swatches = Vec::new();
        for y in positions(size, stripe.y, stripe.image.height) {
            for x in positions(size, stripe.x, stripe.image.width) {
                let colour = stripe.image.colour(x - stripe.x, y - stripe.y);
                swatches.push(Swatch { cell: [x / size * size, y / size * size], colour });
            }
        }
        Self(swatches)
    }

    pub fn include(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Whether, in any unused cell, over a quarter of the swatches depart from the common fill. The
    /// fill may be any colour, and a small label passes.
    pub fn show_a_picture_outside(self, cells: &[Cell]) -> bool {
        let is_used = |swatch: &Swatch| cells.iter().any(|cell| [cell.x, cell.y] == swatch.cell);
        let (used, unused): (Vec<_>, Vec<_>) = self.0.into_iter().partition(is_used);
        let fill = median(&unused);
        let noise = 0.03 * fill.abs().max_element() + 0.01 * median(&used).abs().max_element();
        let departing = unused.iter().filter(|swatch| !swatch.colour.abs_diff_eq(fill, noise));
        let mut their_cells: Vec<_> = departing.map(|swatch| swatch.cell).collect();
        their_cells.sort();
        their_cells.chunk_by(|a, b| a == b).any(|in_cell| in_cell.len() > SWATCHES * SWATCHES / 4)
    }
}

/// Where the swatches lie along one axis, among `length` texels from `start`.
fn positions(size: usize, start: usize, length: usize) -> impl Iterator<Item = usize> {
    let position = move |i: usize| {
        i / SWATCHES * size + (i % SWATCHES + MARGIN) * size / (SWATCHES + 2 * MARGIN - 1)
    };
    (0..4 * SWATCHES).map(position).filter(move |at| (start..start + length).contains(at))
}

fn median(swatches: &[Swatch]) -> Vec3 {
    Vec3::from([0, 1, 2].map(|channel| {
        let mut values: Vec<_> = swatches.iter().map(|swatch| swatch.colour[channel]).collect();
        values.sort_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or_default()
    }))
}
