//! A blurred level as it is defined: the sum over all texels, in f64.

use glam::{DMat3, DVec3};

use super::lobe::Lobe;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::exec::parallel::in_order;
use crate::sphere::chart::Chart;
use crate::sphere::raster::Raster;

/// The new texels in one thread's task.
const TASK: usize = 8;

pub(super) fn blur(
    environment: &Environment,
    turn: DMat3,
    lobe: Lobe,
    chart: Chart,
) -> Result<Raster> {
    let source = environment.thumbnail(usize::MAX)?;
    let mut rays = Vec::new();
    for ((_, direction, solid_angle), &colour) in source.chart().geometry().zip(&source.texels) {
        if colour != [0.0; 3] {
            rays.push((turn * direction, DVec3::from(colour.map(f64::from)) * solid_angle));
        }
    }
    let value = |&normal: &DVec3| {
        let terms = rays
            .iter()
            .map(|&(direction, light)| light * lobe.at(direction.distance_squared(normal)));
        terms.sum::<DVec3>().as_vec3().to_array()
    };
    let normals: Vec<_> = chart.geometry().map(|(_, normal, _)| normal).collect();
    let work = |normals: &[DVec3]| {
        environment.check_cancel()?;
        Ok::<_, Error>(Vec::from_iter(normals.iter().map(value)))
    };
    let mut texels = Vec::with_capacity(normals.len());
    in_order(normals.chunks(TASK), usize::MAX, work, |values| {
        texels.extend(values);
        Ok(())
    })?;
    Ok(Raster { chart, texels })
}
