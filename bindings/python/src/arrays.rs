//! Numbers to and from numpy.

use numpy::{Element, IntoPyArray, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use rayon::prelude::*;
use shproj::glam::DMat3;
use shproj::{Cancel, Chart, Error};

use crate::errors::{Raised, Result};

pub type Flat<'py, T> = Bound<'py, PyArray1<T>>;
pub type Shaped<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// The numbers of a contiguous array, `N` at a time.
pub fn groups<'a, T: Element, const N: usize>(
    array: &'a PyReadonlyArrayDyn<T>,
) -> Result<&'a [[T; N]]> {
    Ok(array.as_slice().map_err(PyErr::from)?.as_chunks().0)
}

/// numpy holds a matrix row by row.
pub fn matrix_of(rows: &[f64; 9]) -> DMat3 {
    DMat3::from_cols_array(rows).transpose()
}

/// Raises `MemoryError` where Rust would end the process.
pub fn check_room<T>(shape: &[usize]) -> Result<usize> {
    let length = shape.iter().fold(1_usize, |length, &axis| length.saturating_mul(axis));
    match Vec::<T>::new().try_reserve_exact(length) {
        Ok(()) => Ok(length),
        Err(_) => {
            Err(PyMemoryError::new_err(format!("no room for an array of shape {shape:?}")).into())
        }
    }
}

/// An array of this shape, whose parts of `part` numbers are filled in parallel.
pub fn fill<T: Clone + Default + Send>(
    shape: &[usize],
    part: usize,
    cancel: &Cancel,
    work: impl Fn(usize, &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    let mut numbers = vec![T::default(); check_room::<T>(shape)?];
    numbers.par_chunks_mut(part.max(1)).enumerate().try_for_each(|(i, part)| {
        check(cancel)?;
        work(i, part)
    })?;
    Ok(numbers)
}

/// `work` on each number below `count`, in parallel. An error names the first item at fault.
pub fn map<T: Send>(
    count: usize,
    cancel: &Cancel,
    work: impl Fn(usize) -> shproj::Result<T> + Sync,
) -> Result<Vec<T>> {
    let results = (0..count).into_par_iter().map(|item| check(cancel).and_then(|()| work(item)));
    all(results.collect())
}

pub fn all<T>(results: Vec<shproj::Result<T>>) -> Result<Vec<T>> {
    let count = results.len();
    let named = |(item, result): (_, shproj::Result<T>)| {
        result.map_err(|error| Raised::in_item(item, count, error))
    };
    results.into_iter().enumerate().map(named).collect()
}

fn check(cancel: &Cancel) -> shproj::Result<()> {
    if cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

/// The shape of a chart's texels: only a cube has an axis of faces.
pub fn shape_of(chart: Chart) -> Vec<usize> {
    let faces = Some(chart.faces()).filter(|&faces| faces > 1);
    faces.into_iter().chain([chart.height(), chart.width()]).collect()
}

pub fn shaped<'py, T: Element>(
    py: Python<'py>,
    numbers: Vec<T>,
    shape: &[&[usize]],
) -> Result<Shaped<'py, T>> {
    Ok(numbers.into_pyarray(py).reshape(shape.concat())?)
}
