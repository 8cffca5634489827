//! The constant factors of a projection or a rotation, for use under autograd.

use numpy::PyReadonlyArrayDyn;
use pyo3::prelude::*;
use shproj::{Basis, Chart, Rotation};

use crate::arrays::{self, Shaped};
use crate::errors::{Raised, Result};
use crate::runtime;

/// A row for each direction.
#[pyfunction]
pub fn basis<'py>(
    py: Python<'py>,
    directions: PyReadonlyArrayDyn<f64>,
    degree: usize,
) -> Result<Shaped<'py, f64>> {
    let (basis, directions) = (Basis::new(degree)?, arrays::groups::<_, 3>(&directions)?);
    let shape @ [length, count] = [directions.len(), (degree + 1).pow(2)];
    let values = runtime::run(py, 4 * length * count, |cancel| {
        arrays::fill(&shape, count, cancel, |i, row| {
            row.copy_from_slice(&basis.at(directions[i]));
            Ok(())
        })
    })?;
    arrays::shaped(py, values, &[&shape])
}

#[pyfunction]
pub fn rotation_matrices<'py>(
    py: Python<'py>,
    matrices: PyReadonlyArrayDyn<f64>,
    degree: usize,
) -> Result<Shaped<'py, f64>> {
    let (count, matrices) = ((Basis::new(degree)?.degree() + 1).pow(2), arrays::groups(&matrices)?);
    let shape = [matrices.len(), count, count];
    let values = runtime::run(py, 20 * matrices.len() * count * count, |cancel| {
        arrays::fill(&shape, count * count, cancel, |item, square| {
            let rotation = Rotation::from_matrix(arrays::matrix_of(&matrices[item]), degree);
            let rotation =
                rotation.map_err(|error| Raised::in_item(item, matrices.len(), error))?;
            for (row, column, value) in rotation.entries() {
                square[row * count + column] = value;
            }
            Ok(())
        })
    })?;
    arrays::shaped(py, values, &[&shape])
}

/// Each texel's x, y, z and solid angle.
#[pyfunction]
pub fn texels<'py>(py: Python<'py>, kind: &str, height: usize) -> Result<Shaped<'py, f64>> {
    let chart = Chart::of_height(kind.parse()?, height)?;
    let shape = [arrays::shape_of(chart), vec![4]].concat();
    let values = runtime::run(py, 100 * chart.texels() as usize, |cancel| {
        arrays::fill(&shape, 4 * chart.width(), cancel, |row, numbers| {
            let (face, y) = (row / height, row % height);
            for (x, texel) in numbers.as_chunks_mut().0.iter_mut().enumerate() {
                *texel = chart.direction(face, x, y).extend(chart.solid_angle(x, y)).into();
            }
            Ok(())
        })
    })?;
    arrays::shaped(py, values, &[&shape])
}
