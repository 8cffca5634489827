//! The sums over l for one m, on vectors of points in f32.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use glam::DVec3;

use super::basis::{Step, index};
use crate::exec::simd::{load, store};

/// Where sinᵐθ falls below this, nothing that grows from it by degree 128 reaches 1e-8. Dropping it
/// spares the processor subnormal numbers.
const NEGLIGIBLE: f32 = 1e-35;

/// Values at N points that have been weighted by cos mφ and sin mφ.
/// The indices are the parity along the polar axis, cosine or sine, and the channel.
pub(crate) type Weighted<const N: usize> = [[[[f32; N]; 3]; 2]; 2];

/// The polar angles of N points.
#[derive(Clone, Zeroable)]
#[repr(align(64))]
pub(crate) struct Polar<const N: usize> {
    /// 1 - cos θ
    u: [f32; N],
    sine: [f32; N],
}

impl<const N: usize> Polar<N> {
    pub fn set(&mut self, point: usize, cosine: f64, sine: f64) {
        (self.u[point], self.sine[point]) = ((1.0 - cosine) as f32, sine as f32);
    }
}

/// The recurrence's state at N points.
#[derive(Zeroable)]
#[repr(align(64))]
pub(crate) struct Legendre<const N: usize> {
    /// sinᵐθ for the next m.
    power: [f32; N],
    q: [f32; N],
    d: [f32; N],
}

impl<const N: usize> Legendre<N> {
    /// Adds the first `points` points to each coefficient of order ±m. Call it for each m in turn.
    #[inline(always)]
    pub fn add_order<S: Simd>(
        &mut self,
        simd: S,
        (m, steps): (usize, &[Step]),
        polar: &Polar<N>,
        values: &Weighted<N>,
        points: usize,
        sums: &mut [DVec3],
    ) {
        let vectors = (0..points.min(N)).step_by(S::f32s::LEN);
        self.start_order(simd, m, polar, points);
        for (k, &step) in steps.iter().enumerate() {
            let values = values[k % 2].as_flattened();
            let mut totals = [S::f32s::splat(simd, 0.0); 6];
            for i in vectors.clone() {
                let q = self.advance(simd, step, polar, i);
                for (total, values) in totals.iter_mut().zip(values) {
                    *total = load(simd, values, i).mul_add(q, *total);
                }
            }
            sums[index(m + k, m as isize)] += colour::<S>(&totals[..3]);
            if m > 0 {
                sums[index(m + k, -(m as isize))] += colour::<S>(&totals[3..]);
            }
        }
    }

    /// The transpose: what multiplies cos mφ and sin mφ at each point. Call it for each m in turn.
    #[inline(always)]
    pub fn evaluate_order<S: Simd>(
        &mut self,
        simd: S,
        (m, steps): (usize, &[Step]),
        polar: &Polar<N>,
        coefficients: &[DVec3],
        points: usize,
    ) -> Weighted<N> {
        let mut values = Weighted::zeroed();
        self.start_order(simd, m, polar, points);
        for (k, &step) in steps.iter().enumerate() {
            let cosine = coefficients[index(m + k, m as isize)];
            let sine = if m > 0 { coefficients[index(m + k, -(m as isize))] } else { DVec3::ZERO };
            let factors = [cosine.as_vec3().to_array(), sine.as_vec3().to_array()];
            let values = values[k % 2].as_flattened_mut();
            for i in (0..points.min(N)).step_by(S::f32s::LEN) {
                let q = self.advance(simd, step, polar, i);
                for (values, &factor) in values.iter_mut().zip(factors.as_flattened()) {
                    store::<S>(q.mul_add(factor, load(simd, values, i)), values, i);
                }
            }
        }
        values
    }

    #[inline(always)]
    fn start_order<S: Simd>(&mut self, simd: S, m: usize, polar: &Polar<N>, points: usize) {
        let zero = S::f32s::splat(simd, 0.0);
        for i in (0..points.min(N)).step_by(S::f32s::LEN) {
            let power = if m == 0 { zero + 1.0 } else { load(simd, &self.power, i) };
            let next = power * load(simd, &polar.sine, i);
            store::<S>(next.simd_lt(NEGLIGIBLE).select(zero, next), &mut self.power, i);
            store::<S>(power, &mut self.q, i);
            store::<S>(zero, &mut self.d, i);
        }
    }

    /// Goes on to the next l at the points from `i`, and returns sinᵐθ Q(l,m) there.
    #[inline(always)]
    fn advance<S: Simd>(
        &mut self,
        simd: S,
        Step { g, a, r }: Step,
        polar: &Polar<N>,
        i: usize,
    ) -> S::f32s {
        let q = load(simd, &self.q, i);
        let d = load(simd, &self.d, i).mul_sub(g, load(simd, &polar.u, i) * a * q);
        let q = q.mul_add(r, d);
        store::<S>(d, &mut self.d, i);
        store::<S>(q, &mut self.q, i);
        q
    }
}

#[inline(always)]
fn colour<S: Simd>(totals: &[S::f32s]) -> DVec3 {
    DVec3::new(
        totals[0].reduce_sum().into(),
        totals[1].reduce_sum().into(),
        totals[2].reduce_sum().into(),
    )
}
