//! An image's texels, cut into pieces that are small enough to be drawn on another chart.

use std::ops::Range;

use glam::{DVec2, Vec3};
use rayon::prelude::*;

use super::patch::{Cap, Rectangle};
use crate::sphere::chart::Chart;
use crate::sphere::spacing::Spacing;

/// The pieces along each side of a block.
const SIDE: usize = 32;
/// Around a panorama's pole, blocks are so many times smaller, and their pieces too.
const FINER: usize = 16;

/// Some pieces, which are drawn or passed over together.
pub(super) struct PieceBlock {
    pub pieces: Rectangle,
    /// The pieces that each texel is cut into, across and down.
    pub cuts: [usize; 2],
    pub cap: Cap,
}

impl PieceBlock {
    /// Those that cover a chart. Near the axis of `poles`, if there is one, pieces are smaller,
    /// since their edges are drawn straight.
    pub fn covering(chart: Chart, cuts: [usize; 2], poles: Option<Vec3>) -> Vec<Self> {
        let (columns, rows) = (0..chart.width() * cuts[0], 0..chart.height() * cuts[1]);
        let face = |face| Rectangle { face, columns: columns.clone(), rows: rows.clone() };
        let all: Vec<_> =
            (0..chart.faces()).flat_map(|number| face(number).parts([SIDE; 2])).collect();
        let is_near_pole = |block: &Self| {
            let near = block.cap.widened(block.cap.chord);
            poles.is_some_and(|pole| {
                [pole, -pole].iter().any(|&centre| near.meets(Cap { centre, chord: 0.0 }))
            })
        };
        let blocks_of = |pieces: Rectangle| {
            let block = Self::new(chart, pieces, cuts);
            if !is_near_pole(&block) {
                return vec![block];
            }
            let parts =
                block.pieces.parts([SIDE / FINER; 2]).map(|part| Self::new(chart, part, cuts));
            parts.map(|part| if is_near_pole(&part) { part.finer() } else { part }).collect()
        };
        all.into_par_iter().flat_map_iter(blocks_of).collect()
    }

    fn new(chart: Chart, pieces: Rectangle, cuts: [usize; 2]) -> Self {
        let corner =
            |i, j| DVec2::new(edge(chart.columns(), i, cuts[0]), edge(chart.rows(), j, cuts[1]));
        let Rectangle { face, columns, rows } = &pieces;
        let corners = [corner(columns.start, rows.start), corner(columns.end, rows.end)];
        Self { cap: Cap::over(chart, *face, corners), pieces, cuts }
    }

    fn finer(self) -> Self {
        let Self { pieces: Rectangle { face, columns, rows }, cuts, cap } = self;
        let [columns, rows] = [columns, rows].map(|range| FINER * range.start..FINER * range.end);
        Self { pieces: Rectangle { face, columns, rows }, cuts: cuts.map(|cuts| FINER * cuts), cap }
    }

    /// The positions of the edges of its columns, and of its rows.
    pub fn edges(&self, chart: Chart) -> [Vec<f64>; 2] {
        let along = |spacing, pieces: &Range<usize>, cuts| {
            (pieces.start..=pieces.end).map(|piece| edge(spacing, piece, cuts)).collect()
        };
        [
            along(chart.columns(), &self.pieces.columns, self.cuts[0]),
            along(chart.rows(), &self.pieces.rows, self.cuts[1]),
        ]
    }
}

/// Where a piece starts, or the last one ends.
fn edge(spacing: Spacing, piece: usize, cuts: usize) -> f64 {
    let texel = (piece / cuts).min(spacing.texels - 1);
    let [start, end] = spacing.edges(texel);
    start + (end - start) * (piece - texel * cuts) as f64 / cuts as f64
}
