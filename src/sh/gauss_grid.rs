//! Rings at Gauss-Legendre heights, on which projecting is exact in f64.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use crate::sphere::basis::{Basis, count, index};
use crate::sphere::quadrature::gauss_legendre;

pub(super) struct GaussGrid {
    /// Each ring's z, and the weight of that.
    pub rings: Vec<(f64, f64)>,
    /// The cosine and sine of each step round a ring.
    pub turns: Vec<DVec2>,
}

impl GaussGrid {
    /// One that integrates every band up to this one exactly.
    pub fn exact_to(band: usize) -> Self {
        let rings = band / 2 + 1;
        let turn = |k| DVec2::from_angle(TAU * k as f64 / (2 * rings) as f64);
        Self { rings: gauss_legendre(rings).collect(), turns: (0..2 * rings).map(turn).collect() }
    }

    /// Each point's direction, ring after ring.
    pub fn directions(&self) -> impl Iterator<Item = DVec3> {
        self.rings.iter().flat_map(|&(z, _)| {
            let radius = (1.0 - z * z).sqrt();
            self.turns.iter().map(move |turn| (turn * radius).extend(z))
        })
    }

    /// The solid angle of a point on this ring.
    pub fn solid_angle(&self, ring: usize) -> f64 {
        self.rings[ring].1 * TAU / self.turns.len() as f64
    }

    /// The wave of order m, round a ring.
    fn wave(&self, m: usize) -> impl Iterator<Item = DVec2> {
        let (steps, mut k) = (self.turns.len(), 0);
        let stride = m % steps;
        (0..steps).map(move |_| {
            let turn = self.turns[k];
            k += stride;
            k -= if k >= steps { steps } else { 0 };
            turn
        })
    }

    /// From a value at each point to coefficients.
    pub fn project(&self, values: &[DVec3], degree: usize) -> Vec<DVec3> {
        let mut sums = vec![DVec3::ZERO; count(degree)];
        for (ring, values) in values.chunks(self.turns.len()).enumerate() {
            let (z, mut scale) = (self.rings[ring].0, self.solid_angle(ring));
            for m in 0..=degree {
                let (mut cosine, mut sine) = (DVec3::ZERO, DVec3::ZERO);
                for (value, turn) in values.iter().zip(self.wave(m)) {
                    (cosine, sine) = (cosine + value * turn.x, sine + value * turn.y);
                }
                Basis::shared(degree).for_each_in_order(m, z, |l, q| {
                    sums[index(l, m as isize)] += cosine * (q * scale);
                    sums[index(l, -(m as isize))] += sine * (q * scale);
                });
                scale *= (1.0 - z * z).sqrt();
            }
        }
        sums
    }

    /// From coefficients to a value at each point.
    pub fn evaluate(&self, coefficients: &[DVec3]) -> Vec<DVec3> {
        let degree = coefficients.len().isqrt() - 1;
        let mut values = vec![DVec3::ZERO; self.rings.len() * self.turns.len()];
        for (values, &(z, _)) in values.chunks_mut(self.turns.len()).zip(&self.rings) {
            let mut scale = 1.0;
            for m in 0..=degree {
                let (mut cosine, mut sine) = (DVec3::ZERO, DVec3::ZERO);
                Basis::shared(degree).for_each_in_order(m, z, |l, q| {
                    cosine += coefficients[index(l, m as isize)] * (q * scale);
                    sine += coefficients[index(l, -(m as isize))] * (q * scale);
                });
                for (value, turn) in values.iter_mut().zip(self.wave(m)) {
                    *value += cosine * turn.x + sine * turn.y;
                }
                scale *= (1.0 - z * z).sqrt();
            }
        }
        values
    }
}
