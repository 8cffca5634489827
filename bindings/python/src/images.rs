//! The calls that take images.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use shproj::{Backend, Bake, Chart, Environment, Level, MapSet, Saved, Sh, Shaping};

use crate::arrays::{self, Shaped};
use crate::errors::{Raised, Result, remark, warn};
use crate::lights::Lights;
use crate::runtime::{self, LONG};
use crate::source::{Opened, Source};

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
    let chart = environments.first().map(Environment::chart);
    let is_quick = matches!(backend, Backend::Auto | Backend::Cpu) && !split_sun && degree <= 16;
    let results = runtime::run(py, if is_quick { steps } else { LONG }, |cancel| {
        let environments: Vec<_> =
            environments.into_iter().map(|own| own.cancelled_by(cancel)).collect();
        if split_sun {
            let shaping = Shaping { split_sun, ..Shaping::default() };
            return arrays::map(environments.len(), cancel, |item| {
                let shaped = projector.project_shaped(&environments[item], degree, &shaping)?;
                Ok((shaped.saved, shaped.remarks, shaped.gpu_failure))
            });
        }
        let reports = arrays::all(projector.project_batch_and_report(&environments, degree)?)?;
        let results = reports.into_iter().zip(&environments).map(|(report, environment)| {
            (Saved::new(report.sh, environment.chart()), report.remarks, report.gpu_failure)
        });
        Ok(results.collect())
    })?;
    if let Some(chart) = chart {
        warn_of_aliasing(py, chart, degree)?;
    }
    let mut items = Vec::with_capacity(results.len());
    for (saved, remarks, gpu_failure) in results {
        remark(py, remarks, gpu_failure.as_deref())?;
        items.push(saved);
    }
    Ok((Lights::new(items, degree, shproj::Quantity::Radiance), batch_shape))
}

fn warn_of_aliasing(py: Python, chart: Chart, degree: usize) -> Result<()> {
    let most = chart.resolved_degree();
    if degree > most {
        warn(
            py,
            format!("this {chart} suits degree {most}, so the bands up to {degree} are aliased"),
        )?;
    }
    Ok(())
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
    let (images, masks) = (source.open(py)?, masks.open(py)?);
    let charts = |opened: &Opened| opened.environments.first().map(Environment::chart);
    let is_one_each = masks.batch_shape.is_empty() || masks.batch_shape == images.batch_shape;
    if !is_one_each || charts(&images).is_some_and(|chart| Some(chart) != charts(&masks)) {
        return Err(Raised::value(
            "the mask must have the shape of one image or of all, without the channels",
        ));
    }
    let results = runtime::run(py, LONG, |cancel| {
        let whole = |own: &Environment| own.clone().cancelled_by(cancel).thumbnail(usize::MAX);
        arrays::map(images.environments.len(), cancel, |item| {
            let image = whole(&images.environments[item])?;
            let mask = whole(&masks.environments[item % masks.environments.len()])?;
            let weights: Vec<_> = mask.texels().iter().map(|grey| grey[0]).collect();
            Ok(Saved::new(
                Sh::fit_masked_until(&image, &weights, degree, damping, cancel)?,
                image.chart(),
            ))
        })
    })?;
    Ok((Lights::new(results, degree, shproj::Quantity::Radiance), images.batch_shape))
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
    remark(py, baked.remarks, baked.gpu_failure.as_deref())?;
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
    remark(py, maps.remarks, maps.gpu_failure.as_deref())?;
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
