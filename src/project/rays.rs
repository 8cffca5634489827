//! Texels as a list of directions and weights, for the charts that have no grid.

use glam::Vec3;

use crate::environment::stripes::Region;
use crate::sh::samples::Ray;
use crate::sphere::chart::Chart;

/// The texels that are not black. `None` if one is not finite.
pub(super) fn rays_of(chart: Chart, regions: &[Region]) -> Option<Vec<Ray>> {
    let texels = regions.iter().map(|region| region.image.width * region.image.height);
    let (mut rays, mut all_finite) = (Vec::with_capacity(texels.sum()), true);
    for region in regions {
        region.image.for_each(|x, y, colour| {
            let colour = Vec3::from(colour);
            all_finite &= colour.is_finite();
            if colour != Vec3::ZERO {
                let (direction, solid_angle) = chart.look(region.face, region.x + x, region.y + y);
                rays.push((direction, colour.as_dvec3() * solid_angle));
            }
        });
    }
    all_finite.then_some(rays)
}
