//! A chart that has no grid, texel by texel.

use glam::DVec3;

use crate::environment::Environment;
use crate::environment::memory::StripeSize;
use crate::environment::stripes::Region;
use crate::error::{Error, Result};
use crate::project::projection::Projection;
use crate::project::rays::rays_of;
use crate::sh::Sh;
use crate::sh::samples::add_rays;
use crate::sphere::basis::count;

/// Enough texels to repay a transform through rings at the highest degree.
pub(crate) const STRIPE: StripeSize = StripeSize { texels: 1 << 17, rows: 1, at_once: 24 };

pub(super) fn project(environment: &Environment, degree: usize) -> Result<Projection> {
    let mut total = vec![DVec3::ZERO; count(degree)];
    let work = |regions: &[Region]| {
        let mut sums = vec![DVec3::ZERO; count(degree)];
        let rays = rays_of(environment.stored_chart(), regions)?;
        Some(add_rays(&rays, degree, &mut sums).map(|()| sums))
    };
    let byproducts = environment.stream(STRIPE, work, |sums: Result<_, Error>| {
        for (total, sum) in total.iter_mut().zip(sums?) {
            *total += sum;
        }
        Ok(())
    })?;
    Ok(Projection { sh: Sh::from_sums(total)?, byproducts })
}
