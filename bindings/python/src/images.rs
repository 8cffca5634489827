//! The calls that take images.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use shproj::{Backend, Bake, Level, MapSet, Quantity, Saved, Shaping};

use crate::arrays::{self, Shaped};
use crate::errors::{Raised, Result, warn, warn_about};
use crate::lights::Lights;
use crate::runtime::{self, LONG};
use crate::source::{Opened, Source};

/// One item's coefficients, and the warnings about them.
type Outcome = (Saved, Vec<String>);

/// The lights, and the shape of their batch.
#[pyfunction]
pub fn project(
    py: Python,
    source: &Source,
    degree: usize,
    backend: &str,
    split_sun: bool,
) -> Result<(Lights, Vec<usize>)> {
    let backend = backend.parse()?;
    let projector = runtime::projector(py, backend)?;
    let Opened { environments, batch_shape, steps } = source.open(py)?;
    Lights::check_room(environments.len(), degree)?;
    if let Some(warning) = environments.first().and_then(|first| first.chart().aliasing(degree)) {
        warn(py, warning)?;
    }
    let is_quick = matches!(backend, Backend::Auto | Backend::Cpu) && !split_sun && degree <= 16;
    let outcomes = runtime::run(py, if is_quick { steps } else { LONG }, |cancel| {
        let environments: Vec<_> =
            environments.into_iter().map(|own| own.cancelled_by(cancel)).collect();
        if split_sun {
            let shaping = Shaping { split_sun, ..Shaping::default() };
            return arrays::map(environments.len(), cancel, |item| {
                let shaped = projector.project_shaped(&environments[item], degree, &shaping)?;
                Ok((shaped.saved, shaped.remarks.warnings(shaped.gpu_failure.as_deref())))
            });
        }
        let reports = arrays::all(projector.project_batch_and_report(&environments, degree)?)?;
        let outcomes = reports.into_iter().zip(&environments).map(|(report, environment)| {
            let warnings = report.remarks.warnings(report.gpu_failure.as_deref());
            (Saved::new(report.sh, environment.chart()), warnings)
        });
        Ok(outcomes.collect())
    })?;
    Ok((lights_of(py, outcomes, degree)?, batch_shape))
}

fn lights_of(py: Python, outcomes: Vec<Outcome>, degree: usize) -> Result<Lights> {
    let count = outcomes.len();
    let mut items = Vec::with_capacity(count);
    for (saved, warnings) in outcomes {
        warn_about(py, items.len(), count, warnings)?;
        items.push(saved);
    }
    Ok(Lights::new(items, degree, Quantity::Radiance))
}

/// `masks` are one for all the images, or one for each.
#[pyfunction]
pub fn fit(
    py: Python,
    source: &Source,
    masks: &Source,
    degree: usize,
    damping: f64,
) -> Result<(Lights, Vec<usize>)> {
    let Opened { environments: images, batch_shape, .. } = source.open(py)?;
    Lights::check_room(images.len(), degree)?;
    let fits = |masks: &Opened| masks.batch_shape.is_empty() || masks.batch_shape == batch_shape;
    let Some(Opened { environments: masks, .. }) = masks.open(py).ok().filter(fits) else {
        return Err(Raised::value(
            "the mask must have the shape of one image or of all, without the channels",
        ));
    };
    let outcomes = runtime::run(py, LONG, |cancel| {
        arrays::map(images.len(), cancel, |item| {
            let image = images[item].clone().cancelled_by(cancel);
            let (sh, remarks) = image.fit(&masks[item % masks.len()], degree, damping)?;
            Ok((Saved::new(sh, image.chart()), remarks.warnings(None)))
        })
    })?;
    Ok((lights_of(py, outcomes, degree)?, batch_shape))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Moving {
    split_sun: bool,
    rotate: Option<String>,
    axes: Option<String>,
}

impl Moving {
    fn bake(&self, levels: Vec<Level>) -> Result<Bake> {
        let turn = self.rotate.as_deref().map(str::parse).transpose()?;
        let axes = self.axes.as_deref().map(str::parse).transpose()?;
        Ok(Bake { levels, split_sun: self.split_sun, turns: Vec::from_iter(turn), axes })
    }
}

/// A cube for each (size, roughness).
#[pyfunction]
pub fn prefilter<'py>(
    py: Python<'py>,
    source: &Source,
    levels: Vec<(usize, f64)>,
    moving: Moving,
    backend: &str,
) -> Result<Vec<Shaped<'py, f32>>> {
    let levels = levels.into_iter().map(|(size, roughness)| Level::cube(size, roughness));
    let bake = moving.bake(arrays::all(levels.collect())?)?;
    let projector = runtime::projector(py, backend.parse()?)?;
    let environment = source.open_one(py, "prefilter")?;
    let baked = runtime::run(py, LONG, |cancel| {
        Ok(projector.bake(&environment.cancelled_by(cancel), &bake)?)
    })?;
    warn_about(py, 0, 1, baked.remarks.warnings(baked.gpu_failure.as_deref()))?;
    let array = |map: shproj::Raster| {
        let shape = arrays::shape_of(map.chart());
        arrays::shaped(py, map.into_texels().into_flattened(), &[&shape, &[3]])
    };
    baked.maps.into_iter().map(array).collect()
}

/// Each file, after what follows the environment's name.
#[pyfunction]
pub fn bake<'py>(
    py: Python<'py>,
    source: &Source,
    target: &str,
    sizes: [Option<usize>; 3],
    moving: Moving,
    backend: &str,
) -> Result<Vec<(&'static str, Bound<'py, PyBytes>)>> {
    let ([size, levels, skybox], Bake { split_sun, turns, axes, .. }) =
        (sizes, moving.bake(Vec::new())?);
    let set = MapSet { target: target.parse()?, size, levels, skybox, split_sun, turns, axes };
    let projector = runtime::projector(py, backend.parse()?)?;
    let environment = source.open_one(py, "bake")?;
    let maps = runtime::run(py, LONG, |cancel| {
        Ok(set.bake(&projector, &environment.cancelled_by(cancel))?)
    })?;
    warn_about(py, 0, 1, maps.remarks.warnings(maps.gpu_failure.as_deref()))?;
    let mut files = vec![(".json", PyBytes::new(py, maps.saved.to_json().as_bytes()))];
    for file in maps.files {
        if let Some(loss) = file.loss() {
            warn(
                py,
                format!("{}: {loss}; if they are a sun's, split_sun=True avoids it", file.suffix),
            )?;
        }
        files.push((file.suffix, PyBytes::new(py, &file.data)));
    }
    Ok(files)
}
