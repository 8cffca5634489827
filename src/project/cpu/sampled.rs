//! A projection that keeps its samples, and shares its pass with other work.

use bytemuck::Zeroable;
use glam::Vec3;

use super::Transform;
use super::samples::Samples;
use crate::environment::Environment;
use crate::environment::stripes::Region;
use crate::error::Result;
use crate::project::grid::Grid;
use crate::project::projection::Projection;
use crate::sphere::fold::{Fold, OCTANTS, Octet, Square};

/// Folded samples along each side of a block.
const SIDE: usize = 32;
pub(crate) const MOST_IN_BLOCK: usize = OCTANTS * SIDE * SIDE;

pub(crate) struct Sampled {
    pub projection: Projection,
    pub samples: Weighted,
}

/// Samples that can be taken as directions, each with radiance times solid angle.
pub(crate) struct Weighted {
    fold: Fold,
    samples: Samples,
}

/// Projects to a degree, through tiles no wider than an angle if one is given. `work` and `merge`
/// are as in [`Environment::stream`].
pub(crate) fn project<T>(
    environment: &Environment,
    (degree, tile): (usize, Option<f64>),
    work: impl Fn(&[Region]) -> Option<T> + Sync,
    merge: impl FnMut(T) + Send,
) -> Result<Sampled> {
    let grid =
        Grid::with_tiles_up_to(environment.stored_chart(), degree, tile.unwrap_or(f64::INFINITY));
    let transform = Transform::on_grid(grid, degree);
    let mut samples = Samples::new(&transform.grid);
    let projection = transform.project_streamed(environment, &mut samples, work, merge)?;
    Ok(Sampled { projection, samples: Weighted { fold: transform.fold, samples } })
}

impl Weighted {
    pub fn blocks(&self) -> Vec<Square> {
        self.fold.squares(SIDE)
    }

    /// Visits those of a block that are not black, one mirror image after another.
    pub fn for_each_in(&self, square: Square, mut visit: impl FnMut(Vec3, Vec3)) {
        let (fold, patch) = (&self.fold, &self.fold.patches[square.patch]);
        let mut folded = Vec::with_capacity(SIDE * SIDE);
        for j in square.rows {
            let (row, samples) = (&fold.rows[j], self.samples.row(&patch.mirrors, j));
            for i in square.columns.clone() {
                let (column, mut light) = (&fold.columns[i], Octet::zeroed());
                samples.read(i, fold.solid_angle(column, row) as f32, &mut light);
                folded.push((fold.direction(patch, column, row).normalize().as_vec3(), light));
            }
        }
        for octant in 0..OCTANTS {
            let signs = Vec3::from([1, 2, 4].map(|bit| if octant & bit == 0 { 1.0 } else { -1.0 }));
            for (direction, light) in &folded {
                let light = Vec3::from(light.colour(octant));
                if light != Vec3::ZERO {
                    visit(direction * signs, light);
                }
            }
        }
    }
}
