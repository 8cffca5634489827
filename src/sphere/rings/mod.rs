//! Coefficients from points in any directions, and values in any directions from coefficients, in
//! time that grows as points + degree³.
//!
//! Up to degree L, a basis function is a sum of waves of at most L cycles in θ and in φ. A bump ψ
//! interpolates any such wave from evenly spaced nodes x(j), once it is divided by ψ's spectrum:
//!
//! ```text
//! cos kx  =  Σ_j ψ(x - x(j)) cos kx(j) / ψ̂(k)      and so for the sine, to about 1e-7
//! ```
//!
//! So a projection is four linear steps, and an evaluation is their transposes in reverse:
//!
//! 1. Each point is spread over the 7x7 nodes around it: see `mesh`.
//! 2. The nodes of each ring become Fourier sums, one for each m.
//! 3. Each of those is resampled from the nodes' rings to the L/2 + 1 that determine it.
//! 4. The Legendre recurrence runs on those.
//!
//! This is the method of Reinecke, Belkner and Carron, "Improved cosmic microwave background
//! (de-)lensing using general spherical harmonic transforms", Astronomy & Astrophysics 678, 2023.
//! Here it is folded: the mesh covers one octant, and a node holds all eight mirror images in one
//! vector. Each parity has only half of the waves, few enough that plain matrix products serve in
//! place of FFTs.

mod bump;
mod mesh;
mod stencils;
mod table;

use std::f64::consts::{FRAC_PI_2, PI};

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use glam::{DVec2, DVec3};

use self::bump::{OVERSAMPLING, WIDTH, position_of, spectrum};
pub(crate) use self::mesh::Mesh;
use self::table::Table;
use super::basis::{Basis, count, parity};
use super::fold::{OCTANTS, Octet, mix_mirrors};
use super::legendre::{Legendre, Polar, Weighted};
use crate::error::limits::MAX_DEGREE;
use crate::error::{Error, Result};
use crate::exec::parallel::in_order;
use crate::exec::simd::{LANES, level};

const MOST_RINGS: usize = (MAX_DEGREE / 2 + 1).next_multiple_of(LANES);

/// Points that lie close together. No direction has a negative part, and each is about 1 long.
#[derive(Default)]
pub(crate) struct Cluster {
    pub directions: Vec<DVec3>,
    /// Radiance times solid angle, at each direction's mirror images.
    pub light: Vec<Octet>,
}

/// The shape of the transform at one degree.
#[derive(Clone, Copy)]
struct Rings {
    degree: usize,
    nodes_a_radian: f64,
    /// The nodes along each axis of the mesh.
    nodes: usize,
    /// The rings that determine a function, and also the waves of one parity.
    count: usize,
}

/// Projects clusters of points, at one degree.
pub(crate) struct Spreader {
    rings: Rings,
    around: Table,
    down: Table,
}

impl Spreader {
    pub fn new(degree: usize) -> Self {
        let rings = Rings::new(degree);
        let (around, down) = rings.matrices();
        Self {
            rings,
            around: Table::new(rings.nodes, rings.count, |node, m| around[m * rings.nodes + node]),
            down: Table::new(rings.nodes, rings.count, |node, ring| {
                down[node * rings.count + ring]
            }),
        }
    }

    /// The coefficients of the clusters that `cluster` makes from the tasks, side by side.
    pub fn project<T>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        cluster: impl Fn(T) -> Result<Cluster> + Sync,
    ) -> Result<Vec<DVec3>> {
        let Rings { nodes_a_radian, nodes, .. } = self.rings;
        let mut mesh = Mesh::zeros(nodes_a_radian, [0; 2], [nodes; 2]);
        let spread = |task| {
            let Cluster { directions, light } = cluster(task)?;
            Ok(Mesh::of_points(nodes_a_radian, &directions, &light))
        };
        in_order(tasks, usize::MAX, spread, |part| {
            mesh.add(&part);
            Ok::<_, Error>(())
        })?;
        mix_mirrors(&mut mesh.nodes);
        let by_order = self.down.times(&self.around.times(&mesh.nodes));
        Ok(self.rings.coefficients(&by_order))
    }
}

impl Mesh {
    /// The mesh from which the function with these coefficients can be gathered.
    pub fn of_function(coefficients: &[DVec3]) -> Self {
        let rings = Rings::new(coefficients.len().isqrt() - 1);
        let (around, down) = rings.matrices();
        let around = Table::new(rings.count, rings.nodes, |m, node| around[m * rings.nodes + node]);
        let down =
            Table::new(rings.count, rings.nodes, |ring, node| down[node * rings.count + ring]);
        let mut nodes = down.times(&around.times(&rings.fourier_terms(coefficients)));
        mix_mirrors(&mut nodes);
        Self { nodes_a_radian: rings.nodes_a_radian, corner: [0; 2], size: [rings.nodes; 2], nodes }
    }
}

/// About how long either transform takes on one thread, with so many points in the first octant.
pub(crate) fn seconds(points: usize, degree: usize) -> f64 {
    const A_POINT: f64 = 50e-9;
    /// With what few points cost beyond many, since they share fewer nodes.
    const A_NODE: f64 = 150e-9;
    /// One term of a matrix product.
    const A_TERM: f64 = 0.5e-9;
    let Rings { nodes, count, .. } = Rings::new(degree);
    let terms = nodes * count * (nodes + 2 * count);
    A_POINT * points as f64 + A_NODE * (nodes * nodes) as f64 + A_TERM * terms as f64
}

/// Whether they beat a direct sum that takes `seconds_a_point`. The number of threads has no say,
/// or it would change the result's last bits.
pub(crate) fn are_faster(points: usize, degree: usize, seconds_a_point: f64) -> bool {
    seconds(points, degree) < points as f64 * seconds_a_point
}

/// Of a basis function with this parity, whether m is odd.
fn has_odd_order(parity: usize) -> bool {
    (parity ^ parity >> 1) & 1 == 1
}

/// The waves in φ of a parity: whether they are sines, and whether their frequencies are odd.
fn kind_around(parity: usize) -> (bool, bool) {
    (parity & 2 != 0, has_odd_order(parity))
}

/// In θ, the factor sinᵐθ makes them sines for an odd m. Their frequencies are odd if l is.
fn kind_down(parity: usize) -> (bool, bool) {
    (has_odd_order(parity), has_odd_order(parity) != (parity & 4 != 0))
}

/// A number for each parity.
type Lanes = [f32; OCTANTS];

impl Rings {
    fn new(degree: usize) -> Self {
        let nodes_a_radian = OVERSAMPLING * degree.max(1) as f64 / PI;
        // The margin allows for rounding in an angle of π/2.
        let nodes = (nodes_a_radian * FRAC_PI_2 + 1e-3) as usize + WIDTH;
        Self { degree, nodes_a_radian, nodes, count: degree / 2 + 1 }
    }

    /// The rings are evenly spaced, so that the waves of one kind are orthogonal on them.
    fn polar_angle(&self, ring: usize) -> f64 {
        (ring as f64 + 0.5) * FRAC_PI_2 / self.count as f64
    }

    /// The matrices of steps 2 and 3: by m/2 and node, and by node and ring.
    fn matrices(&self) -> (Vec<Lanes>, Vec<Lanes>) {
        let nodes: Vec<_> =
            (0..self.nodes).map(|node| position_of(node) / self.nodes_a_radian).collect();
        let on_nodes = self.waves(&nodes, |k| spectrum(k as f64 / self.nodes_a_radian).recip());
        let rings: Vec<_> = (0..self.count).map(|ring| self.polar_angle(ring)).collect();
        let on_rings = self.waves(&rings, |k| if k == 0 { 1.0 } else { 2.0 } / self.count as f64);

        // Step 3 sums over the waves: those on the nodes, times their analysis on the rings.
        let analysis = by_parity(&on_rings, kind_down);
        let analysis =
            Table::new(self.count, self.count, |k, ring| analysis[k * self.count + ring]);
        let waves: Vec<_> =
            by_parity(&on_nodes, kind_down).into_iter().map(|wave| Octet([wave; 3])).collect();
        let down = analysis.times(&waves).into_iter().map(|entry| entry.0[0]).collect();
        (by_parity(&on_nodes, kind_around), down)
    }

    /// For each k/2 and each angle, the cosine and sine of k times it, for the even and the odd k.
    /// They are scaled by `factor`, and are zero above the degree.
    fn waves(&self, angles: &[f64], factor: impl Fn(usize) -> f64) -> Vec<[[f32; 2]; 2]> {
        let turns: Vec<_> = angles.iter().copied().map(DVec2::from_angle).collect();
        let mut phases = vec![DVec2::X; angles.len()];
        let mut waves = vec![[[0.0; 2]; 2]; self.count * angles.len()];
        for k in 0..=self.degree {
            let factor = factor(k);
            let row = &mut waves[k / 2 * angles.len()..];
            for ((wave, phase), turn) in row.iter_mut().zip(&mut phases).zip(&turns) {
                wave[k % 2] = (*phase * factor).as_vec2().into();
                *phase = phase.rotate(*turn);
            }
        }
        waves
    }

    fn polar(&self) -> Polar<MOST_RINGS> {
        let mut polar = Polar::zeroed();
        for ring in 0..self.count {
            let (sine, cosine) = self.polar_angle(ring).sin_cos();
            polar.set(ring, cosine, sine);
        }
        polar
    }

    /// Step 4, from the Fourier sums by m/2 and ring.
    fn coefficients(&self, by_order: &[Octet]) -> Vec<DVec3> {
        let (polar, mut legendre) = (self.polar(), Legendre::zeroed());
        let mut coefficients = vec![DVec3::ZERO; count(self.degree)];
        let mut values = Weighted::zeroed();
        for m in 0..=self.degree {
            let sums = &by_order[m / 2 * self.count..][..self.count];
            for (channels, parity) in values.as_flattened_mut().iter_mut().zip(parities_of(m)) {
                for (channel, run) in channels.iter_mut().enumerate() {
                    for (value, sum) in run.iter_mut().zip(sums) {
                        *value = sum.0[channel][parity % OCTANTS];
                    }
                }
            }
            let order = (m, &Basis::shared(self.degree).steps(m)[..]);
            dispatch!(level(), simd => {
                legendre.add_order(simd, order, &polar, &values, self.count, &mut coefficients);
            });
        }
        coefficients
    }

    /// The transpose of step 4.
    fn fourier_terms(&self, coefficients: &[DVec3]) -> Vec<Octet> {
        let (polar, mut legendre) = (self.polar(), Legendre::zeroed());
        let mut by_order = vec![Octet::zeroed(); self.count * self.count];
        for m in 0..=self.degree {
            let order = (m, &Basis::shared(self.degree).steps(m)[..]);
            let values = dispatch!(level(), simd => {
                legendre.evaluate_order(simd, order, &polar, coefficients, self.count)
            });
            let terms = &mut by_order[m / 2 * self.count..][..self.count];
            for (channels, parity) in values.as_flattened().iter().zip(parities_of(m)) {
                for (channel, run) in channels.iter().enumerate() {
                    for (value, term) in run.iter().zip(&mut *terms) {
                        term.0[channel][parity % OCTANTS] += value;
                    }
                }
            }
        }
        by_order
    }
}

/// The parities of order ±m, as [`Weighted`] holds them.
fn parities_of(m: usize) -> [usize; 4] {
    let order = m as isize;
    [parity(m, order), parity(m, -order), parity(m + 1, order), parity(m + 1, -order)]
}

fn by_parity(waves: &[[[f32; 2]; 2]], kind: impl Fn(usize) -> (bool, bool)) -> Vec<Lanes> {
    let pick = |wave: &[[f32; 2]; 2], parity| {
        let (is_sine, is_odd) = kind(parity);
        wave[usize::from(is_odd)][usize::from(is_sine)]
    };
    waves.iter().map(|wave| std::array::from_fn(|parity| pick(wave, parity))).collect()
}
