//! Radiance from samples in any directions.

use std::f64::consts::PI;

use bytemuck::Zeroable;
use glam::DVec3;

use super::Sh;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::{Basis, check_degree, count, unit};
use crate::sphere::fold::{Octet, octant_of};
use crate::sphere::rings::{self, Cluster, Spreader};

/// Samples that are held at a time.
const HELD: usize = 1 << 16;
/// Samples in one thread's task.
const TASK: usize = 2048;
/// The octant is divided into so many bins along each axis, to bring near samples together.
const BINS: usize = 12;
/// The seconds that adding one sample to one coefficient takes.
const DIRECT_TERM: f64 = 0.9e-9;

/// A unit direction, and radiance times solid angle.
pub(crate) type Ray = (DVec3, DVec3);

impl Sh {
    /// From (direction, colour) samples spread uniformly over the sphere: 4π/N Σ basis x colour.
    pub fn from_samples(
        samples: impl IntoIterator<Item = (impl Into<DVec3>, impl Into<DVec3>)>,
        degree: usize,
    ) -> Result<Sh> {
        let mut count = 0_u64;
        let weighted = samples
            .into_iter()
            .map(|(direction, colour)| (direction, colour, 4.0 * PI))
            .inspect(|_| count += 1);
        let sum = Self::from_weighted_samples(weighted, degree)?;
        if count == 0 {
            return Err(Invalid::NoSamples.into());
        }
        sum.scaled((count as f64).recip())
    }

    /// From (direction, colour, solid angle) samples: Σ basis x colour x solid angle.
    ///
    /// Directions may have any length but zero. For importance sampling the weight is 1/(N pdf).
    /// Many samples at a high degree are summed in f32, within
    /// [`promised_error`](crate::promised_error).
    pub fn from_weighted_samples(
        samples: impl IntoIterator<Item = (impl Into<DVec3>, impl Into<DVec3>, impl Into<f64>)>,
        degree: usize,
    ) -> Result<Sh> {
        check_degree(degree)?;
        let (mut rays, mut sums) = (Vec::new(), vec![DVec3::ZERO; count(degree)]);
        for (i, (direction, colour, weight)) in samples.into_iter().enumerate() {
            let (direction, light) = (unit(direction.into()), colour.into() * weight.into());
            if !direction.is_finite() || !light.is_finite() {
                return Err(Invalid::Sample(i).into());
            }
            rays.push((direction, light));
            if rays.len() == HELD {
                add_rays(&rays, degree, &mut sums)?;
                rays.clear();
            }
        }
        add_rays(&rays, degree, &mut sums)?;
        Self::from_sums(sums)
    }
}

/// Adds the rays to the coefficients, by the faster way.
pub(crate) fn add_rays(rays: &[Ray], degree: usize, sums: &mut [DVec3]) -> Result<()> {
    if rings::are_faster(rays.len(), degree, DIRECT_TERM * count(degree) as f64) {
        return add_through_rings(rays, degree, sums);
    }
    let basis = Basis::shared(degree);
    for &(direction, light) in rays {
        basis.for_each(direction, |i, y| sums[i] += light * y);
    }
    Ok(())
}

fn add_through_rings(rays: &[Ray], degree: usize, sums: &mut [DVec3]) -> Result<()> {
    // Dividing by the brightest brings any light into the range of f32.
    let brightest =
        rays.iter().map(|(_, light)| light.abs().max_element()).fold(f64::MIN_POSITIVE, f64::max);
    let cluster = |numbers: &[u32]| {
        let mut cluster = Cluster {
            directions: Vec::with_capacity(numbers.len()),
            light: vec![Octet::zeroed(); numbers.len()],
        };
        for (&number, octet) in numbers.iter().zip(&mut cluster.light) {
            let (direction, light) = rays[number as usize];
            cluster.directions.push(direction.abs());
            octet.set_colour(octant_of(direction), (light / brightest).as_vec3().into());
        }
        Ok(cluster)
    };
    let scaled = Spreader::new(degree).project(near_together(rays).chunks(TASK), cluster)?;
    for (sum, scaled) in sums.iter_mut().zip(scaled) {
        *sum += scaled * brightest;
    }
    Ok(())
}

/// The rays' numbers, in an order in which neighbours are near once they are folded.
fn near_together(rays: &[Ray]) -> Vec<u32> {
    let mut bins = vec![Vec::new(); BINS * BINS];
    // The share rises with the angle from the first axis towards the second.
    let bin = |first: f32, second: f32| {
        ((second / (first + second) * BINS as f32) as usize).min(BINS - 1)
    };
    for (number, (direction, _)) in (0..).zip(rays) {
        let folded = direction.abs().as_vec3();
        let (around, down) = (bin(folded.x, folded.y), bin(folded.z, folded.truncate().length()));
        // Every other row runs backwards, so that it starts where the last one ended.
        let down = if around % 2 == 0 { down } else { BINS - 1 - down };
        bins[around * BINS + down].push(number);
    }
    bins.concat()
}
