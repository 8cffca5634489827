//! `_shproj.native`, which the Python package `shproj` calls. Batches are flat lists here, and the
//! package gives them their shapes. `package/_shproj/native.pyi` has the types.

mod arrays;
mod errors;
mod geometry;
mod images;
mod lights;
mod runtime;
mod source;

use pyo3::prelude::*;

#[pymodule]
mod native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        geometry::{basis, rotation_matrices, texels},
        images::{bake, fit, prefilter, project},
        lights::{Lights, convention_shape},
        runtime::set_threads,
        source::Source,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn command(arguments: Vec<std::ffi::OsString>) -> u8 {
        shproj::cli::main(arguments)
    }
}
