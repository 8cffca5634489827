//! A function's values in many directions.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Sh;
use crate::sphere::basis::{count, parity, unit};
use crate::sphere::fold::{OCTANTS, Octet, octant_of, sum_with_signs};
use crate::sphere::rings::{self, Mesh};

/// Directions in one thread's task.
const TASK: usize = 1024;
/// The seconds that a direct sum takes for each direction, and for each of its terms.
const DIRECT_START: f64 = 25e-9;
const DIRECT_TERM: f64 = 1.2e-9;

/// A function that is ready to be evaluated many times.
pub(super) enum Sampler<'a> {
    /// With the parity of each coefficient.
    Direct(&'a Sh, Vec<usize>),
    Meshed(Mesh),
}

impl<'a> Sampler<'a> {
    /// The fastest for so many points. A direction and its mirror images count as one.
    pub fn new(sh: &'a Sh, points: usize) -> Self {
        let direct_seconds = DIRECT_START + DIRECT_TERM * count(sh.degree()) as f64;
        if rings::are_faster(points, sh.degree(), direct_seconds) {
            return Self::Meshed(Mesh::of_function(&sh.coefficients));
        }
        let orders = |l: usize| (-(l as isize)..=l as isize).map(move |m| parity(l, m));
        Self::Direct(sh, (0..=sh.degree()).flat_map(orders).collect())
    }

    /// The values at the mirror images of directions that have no negative part.
    pub fn mirrored(&self, directions: &[DVec3], values: &mut [Octet]) {
        match self {
            Self::Meshed(mesh) => mesh.gather(directions, values),
            Self::Direct(sh, parities) => {
                for (direction, value) in directions.iter().zip(values) {
                    *value = sum_mirrored(sh, parities, direction.normalize());
                }
            }
        }
    }

    /// The values at unit directions.
    pub fn at_each(&self, directions: &[DVec3]) -> Vec<Vec3> {
        if let Self::Direct(sh, _) = self {
            return directions.iter().map(|&direction| sh.at(direction).as_vec3()).collect();
        }
        let folded: Vec<_> = directions.iter().map(|direction| direction.abs()).collect();
        let mut values = vec![Octet::zeroed(); directions.len()];
        self.mirrored(&folded, &mut values);
        let pick = |(&direction, value): (&DVec3, &Octet)| {
            if direction.is_finite() {
                value.colour(octant_of(direction)).into()
            } else {
                Vec3::NAN
            }
        };
        directions.iter().zip(&values).map(pick).collect()
    }
}

/// One evaluation of the basis, split by parity, gives all eight.
fn sum_mirrored(sh: &Sh, parities: &[usize], direction: DVec3) -> Octet {
    let mut sums = [DVec3::ZERO; OCTANTS];
    sh.basis().for_each(direction, |i, y| sums[parities[i] % OCTANTS] += sh.coefficients[i] * y);
    sum_with_signs(&mut sums);
    Octet([0, 1, 2].map(|channel| sums.map(|sum| sum[channel] as f32)))
}

impl Sh {
    /// As [`at_f32`](Self::at_f32) for each direction. With many, the time for each does not grow
    /// with the degree, and the error is about 1e-6 of the largest value.
    ///
    /// ```
    /// let lamp = shproj::Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 32)?;
    /// let normals = vec![[0.0, 2.0, 0.0]; 10_000];
    /// assert!(lamp.at_each(&normals)[9_999].abs_diff_eq(lamp.at_f32([0.0, 1.0, 0.0]), 1e-3));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn at_each(&self, directions: &[impl Into<DVec3> + Copy + Sync]) -> Vec<Vec3> {
        let sampler = Sampler::new(self, directions.len());
        let mut values = vec![Vec3::ZERO; directions.len()];
        values.par_chunks_mut(TASK).zip(directions.par_chunks(TASK)).for_each(
            |(values, directions)| {
                let units: Vec<_> =
                    directions.iter().map(|&direction| unit(direction.into())).collect();
                values.copy_from_slice(&sampler.at_each(&units));
            },
        );
        values
    }
}
