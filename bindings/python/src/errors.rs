//! The library's errors and remarks, as Python's exceptions and warnings.

use std::ffi::CString;

use pyo3::exceptions::{
    PyMemoryError, PyOSError, PyOverflowError, PyRuntimeError, PyUserWarning, PyValueError,
};
use pyo3::prelude::*;
use shproj::{Error, Fault, Misfit};

pub type Result<T> = std::result::Result<T, Raised>;

/// An exception, which `?` makes from either side's errors.
pub struct Raised(PyErr);

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Raised {
    fn from(error: Error) -> Self {
        Self::about(String::new(), error)
    }
}

impl Raised {
    pub fn value(message: impl Into<String>) -> Self {
        Self(PyValueError::new_err(message.into()))
    }

    /// The error of one of `count` items.
    pub fn in_item(item: usize, count: usize, error: Error) -> Self {
        Self::about(name_of_item(item, count), error)
    }

    fn about(subject: String, error: Error) -> Self {
        let advice = advice(&error).map(|advice| format!(" ({advice})")).unwrap_or_default();
        let message = format!("{subject}{error}{advice}");
        Self(match error {
            // From its number, Python picks a class such as `FileNotFoundError`.
            Error::File { path, fault: Fault::Io(cause) } if cfg!(unix) => {
                PyOSError::new_err((cause.raw_os_error(), cause.to_string(), path.into_os_string()))
            }
            Error::File { fault: Fault::Io(cause), .. } => {
                std::io::Error::new(cause.kind(), message).into()
            }
            Error::File { fault: Fault::Truncated | Fault::Damaged(_), .. } => {
                PyOSError::new_err(message)
            }
            Error::Memory { .. } => PyMemoryError::new_err(message),
            Error::Overflow => PyOverflowError::new_err(message),
            Error::NoAdapter(_)
            | Error::Gpu(_)
            | Error::DeviceLimit { .. }
            | Error::SmallDevice { .. } => PyRuntimeError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

fn name_of_item(item: usize, count: usize) -> String {
    if count > 1 { format!("item {item}: ") } else { String::new() }
}

/// The keyword that would help.
fn advice(error: &Error) -> Option<String> {
    let advice = match error {
        Error::Layout(error) => match &error.misfit {
            Misfit::AmbiguousShape { layouts, .. } => {
                return Some(format!("pass layout='{}'", layouts.join("' or layout='")));
            }
            Misfit::NoLayout { .. } => "layout='panorama' insists that it spans the whole sphere",
            Misfit::PictureAroundCross => "pass layout='hcross' or layout='vcross'",
            Misfit::UnnamedFaces => {
                "a list of files is one cube's faces; layout='faces' takes six in order"
            }
            _ => return None,
        },
        Error::NonFinite { .. } => "non_finite='zero' counts them as black",
        Error::File { fault: Fault::VaryingAlpha, .. } => {
            "pass packing='none', 'rgbm:R', 'rgbm-sqrt:R' or 'rgbd'"
        }
        Error::File { fault: Fault::Curve(_), .. } => "pass linear=True or srgb=True",
        Error::File { fault: Fault::Primaries(_), .. } => "pass keep_primaries=True",
        Error::File { fault: Fault::Coefficients, .. } => "shproj.load reads them",
        _ => return None,
    };
    Some(advice.into())
}

/// The warnings about one of `count` items.
pub fn warn_about(py: Python, item: usize, count: usize, warnings: Vec<String>) -> Result<()> {
    warnings.into_iter().try_for_each(|warning| warn(py, name_of_item(item, count) + &warning))
}

pub fn warn(py: Python, message: String) -> Result<()> {
    // Level 1 is the package's own function, and level 2 its caller.
    let message = CString::new(message).map_err(PyErr::from)?;
    Ok(PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2)?)
}
