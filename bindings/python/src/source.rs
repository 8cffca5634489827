//! An image as Python gives it: an array, a file's bytes or some paths.

use std::path::PathBuf;

use numpy::npyffi::_PyArray_GET_ITEM_DATA;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use shproj::{Array, Environment, Input, Layout, NonFinite, OpenOptions, Scalar};

use crate::errors::{Raised, Result};
use crate::runtime::{self, LONG};

#[derive(FromPyObject)]
enum Data {
    Array(Py<PyUntypedArray>),
    Bytes(PyBackedBytes),
    Paths(Vec<PathBuf>),
}

#[pyclass(frozen, module = "_shproj.native")]
pub struct Source {
    data: Data,
    layout: Option<Layout>,
    linear: bool,
    non_finite: NonFinite,
    for_files: OpenOptions,
}

/// A source's environments.
pub struct Opened<'a> {
    pub environments: Vec<Environment<'a>>,
    pub batch_shape: Vec<usize>,
    /// What reading them costs, in [`runtime::run`]'s measure.
    pub steps: usize,
}

#[pymethods]
impl Source {
    #[new]
    #[pyo3(signature = (data, *, layout=None, linear=false, srgb=false, keep_primaries=false, packing=None, non_finite="error"))]
    fn new(
        data: Data,
        layout: Option<&str>,
        linear: bool,
        srgb: bool,
        keep_primaries: bool,
        packing: Option<&str>,
        non_finite: &str,
    ) -> Result<Self> {
        if (packing.is_some() || srgb) && matches!(data, Data::Array(_)) {
            return Err(Raised::value(
                "packing= and srgb= are for files; an array's integers are sRGB, and its floats linear",
            ));
        }
        if linear && srgb {
            return Err(Raised::value("give linear= or srgb=, not both"));
        }
        let layout = layout.map(str::parse).transpose()?;
        let non_finite = non_finite.parse()?;
        let for_files = OpenOptions::new()
            .layout(layout)
            .linear(linear)
            .srgb(srgb)
            .keep_primaries(keep_primaries)
            .packing(packing.map(str::parse).transpose()?)
            .non_finite(non_finite);
        Ok(Self { data, layout, linear, non_finite, for_files })
    }
}

impl Source {
    pub fn open<'a>(&'a self, py: Python<'a>) -> Result<Opened<'a>> {
        let environments = match &self.data {
            Data::Array(array) => return self.open_array(array.bind(py)),
            Data::Bytes(bytes) => {
                runtime::run(py, 0, |_| Ok(self.for_files.read_all([Input::bytes(bytes)])?))?
            }
            Data::Paths(paths) => runtime::run(py, 0, |_| Ok(self.for_files.open_all(paths)?))?,
        };
        let batch_shape = Vec::from_iter(Some(environments.len()).filter(|&length| length > 1));
        Ok(Opened { environments, batch_shape, steps: LONG })
    }

    /// Its one environment, for a `job` that takes no batch.
    pub fn open_one<'a>(&'a self, py: Python<'a>, job: &str) -> Result<Environment<'a>> {
        let Opened { mut environments, batch_shape, .. } = self.open(py)?;
        if !batch_shape.is_empty() {
            return Err(Raised::value(format!(
                "{job} takes one environment, not a batch of shape {batch_shape:?}"
            )));
        }
        Ok(environments.swap_remove(0))
    }

    fn open_array<'a>(&self, array: &'a Bound<PyUntypedArray>) -> Result<Opened<'a>> {
        let steps = array.len();
        let array = borrow(array)?.linear(self.linear);
        let environments = array.environments(self.layout)?.into_iter();
        Ok(Opened {
            environments: environments.map(|own| own.non_finite(self.non_finite)).collect(),
            batch_shape: array.batch_shape(self.layout)?.into(),
            steps,
        })
    }
}

fn borrow<'a>(array: &'a Bound<PyUntypedArray>) -> Result<Array<'a>> {
    let (dtype, shape, strides) = (array.dtype(), array.shape(), array.strides());
    let scalar = Scalar::of_numpy(dtype.kind(), dtype.itemsize());
    let scalar =
        scalar.filter(|_| dtype.is_native_byteorder() != Some(false)).ok_or_else(|| {
            PyTypeError::new_err(format!(
                "texels must be float16, float32, float64, uint8 or uint16, not {dtype}"
            ))
        })?;
    let extent = Array::extent(scalar, shape, strides)?;
    if extent.is_empty() {
        return Ok(Array::new(&[], scalar, shape, strides)?);
    }
    // SAFETY: all that an array's strides reach lies in one allocation, which lives as long as the
    // array. As with numpy's own functions, the caller must not write to it during the call.
    let bytes = unsafe {
        let first = (*_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast::<u8>();
        std::slice::from_raw_parts(first.offset(extent.start), extent.len())
    };
    Ok(Array::new(bytes, scalar, shape, strides)?)
}
