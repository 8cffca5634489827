//! The projection as it is defined, in f64. It judges the fast paths and shares no shortcut with
//! them.

use glam::{DVec3, Vec3};

use super::projection::Projection;
use crate::environment::Environment;
use crate::environment::memory::StripeSize;
use crate::environment::stripes::Region;
use crate::error::Result;
use crate::sh::Sh;
use crate::sphere::basis::{Basis, count};

/// c(l,m) = Σ value x Y(l,m)(direction) x solid angle, over all texels.
pub(crate) fn project(environment: &Environment, degree: usize) -> Result<Projection> {
    let (basis, chart) = (Basis::new(degree)?, environment.stored_chart());
    let integrate = |regions: &[Region]| {
        let mut sums = vec![DVec3::ZERO; count(degree)];
        for region in regions {
            region.image.for_each(|x, y, value| {
                if value != [0.0; 3] {
                    let (x, y) = (region.x + x, region.y + y);
                    let light = Vec3::from(value).as_dvec3() * chart.solid_angle(x, y);
                    basis.for_each(chart.direction(region.face, x, y), |i, basis| {
                        sums[i] += light * basis
                    });
                }
            });
        }
        sums[0].is_finite().then_some(sums)
    };
    let mut total = vec![DVec3::ZERO; count(degree)];
    let byproducts = environment.stream(
        StripeSize { texels: 1 << 13, rows: 1, at_once: usize::MAX },
        integrate,
        |sums| {
            total.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
            Ok(())
        },
    )?;
    Ok(Projection { sh: Sh::from_sums(total)?, byproducts })
}
