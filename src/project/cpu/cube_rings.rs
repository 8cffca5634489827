//! A cube's samples to coefficients at a high degree: as scattered points, through rings.

use bytemuck::Zeroable;

use super::samples::Samples;
use crate::environment::Environment;
use crate::error::Result;
use crate::sh::Sh;
use crate::sphere::fold::{Fold, Octet, Patch};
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
    let mut squares = Vec::new();
    for patch in &fold.patches {
        for top in (0..fold.rows.len()).step_by(SIDE) {
            for left in (0..fold.columns.len()).step_by(SIDE) {
                squares.push((patch, [left, top]));
            }
        }
    }
    let sums = spreader.project(squares.into_iter(), |(patch, corner)| {
        environment.check_cancel()?;
        Ok(cluster(fold, samples, patch, corner))
    })?;
    Sh::from_sums(sums)
}

fn cluster(fold: &Fold, samples: &Samples, patch: &Patch, [left, top]: [usize; 2]) -> Cluster {
    let (right, bottom) = (fold.columns.len().min(left + SIDE), fold.rows.len().min(top + SIDE));
    let points = (right - left) * (bottom - top);
    let mut directions = Vec::with_capacity(points);
    let mut light = vec![Octet::zeroed(); points];
    for start in (left..right).step_by(STRIP) {
        for j in top..bottom {
            let (row, folded) = (fold.rows[j], samples.row(&patch.mirrors, j));
            for i in start..right.min(start + STRIP) {
                let column = fold.columns[i];
                let solid_angle = fold.solid_angle(&column, &row);
                folded.read(i, solid_angle as f32, &mut light[directions.len()]);
                directions.push(fold.direction(patch, &column, &row));
            }
        }
    }
    Cluster { directions, light }
}
