//! A cube's samples to coefficients at a high degree: as scattered points, through rings.

use bytemuck::Zeroable;

use super::samples::Samples;
use crate::environment::Environment;
use crate::error::Result;
use crate::sh::Sh;
use crate::sphere::fold::{Fold, Octet, Square};
use crate::sphere::rings::{Cluster, Spreader};

/// Folded samples along each side of one thread's task.
const SIDE: usize = 48;
/// Its points are taken in strips of so many columns, so that each run of them is compact.
const STRIP: usize = 16;

pub(super) fn project(
    spreader: &Spreader,
    fold: &Fold,
    samples: &Samples,
    environment: &Environment,
) -> Result<Sh> {
    let sums = spreader.project(fold.squares(SIDE).into_iter(), |square| {
        environment.check_cancel()?;
        Ok(cluster(fold, samples, square))
    })?;
    Sh::from_sums(sums)
}

fn cluster(fold: &Fold, samples: &Samples, Square { patch, columns, rows }: Square) -> Cluster {
    let (patch, points) = (&fold.patches[patch], columns.len() * rows.len());
    let mut directions = Vec::with_capacity(points);
    let mut light = vec![Octet::zeroed(); points];
    for start in columns.clone().step_by(STRIP) {
        for j in rows.clone() {
            let (row, folded) = (fold.rows[j], samples.row(&patch.mirrors, j));
            for i in start..columns.end.min(start + STRIP) {
                let column = fold.columns[i];
                let solid_angle = fold.solid_angle(&column, &row);
                folded.read(i, solid_angle as f32, &mut light[directions.len()]);
                directions.push(fold.direction(patch, &column, &row));
            }
        }
    }
    Cluster { directions, light }
}
