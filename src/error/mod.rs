//! Everything that can go wrong. Each cause is data, and no message names an option of the command.

pub(crate) mod fault;
pub(crate) mod gpu_fault;
pub(crate) mod invalid;
pub(crate) mod limits;
pub(crate) mod misfit;
#[cfg(feature = "gpu")]
pub(crate) mod misuse;
pub(crate) mod room;

use std::path::PathBuf;

use self::fault::Fault;
use self::gpu_fault::{Absence, GpuFault};
use self::invalid::Invalid;
use self::limits::MAX_DEGREE;
use self::misfit::{LayoutError, Misfit};
use crate::exec::cancel::Cancelled;

/// The result of a fallible `shproj` call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message gives the cause and, where there is one, the remedy.
///
/// ```
/// use shproj::{Channels, Environment, Error, Image, Misfit};
///
/// let photo = Image::new(&[0.0_f32; 35], 7, 5, Channels::Grey)?;
/// let Err(Error::Layout(error)) = Environment::from_image(photo, None) else { panic!() };
/// assert_eq!(error.misfit, Misfit::NoLayout { width: 7, height: 5 });
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error("{}: {fault}", path.display())]
    File {
        /// The file, or the name of the bytes that stand for one.
        path: PathBuf,
        /// What is wrong with it.
        fault: Fault,
    },
    /// The images do not make a cube or a panorama.
    #[error("{0}")]
    Layout(LayoutError),
    /// Texels are NaN or infinite. See [`NonFinite`](crate::NonFinite) for ways to accept them.
    #[error("{count} NaN or infinite texel(s), the first at x = {x}, y = {y} in {image}")]
    NonFinite {
        /// How many texels have such a channel.
        count: u64,
        /// The file or face that holds the first.
        image: String,
        /// Its column, from the left.
        x: usize,
        /// Its row, from the top.
        y: usize,
    },
    /// A sum left the range of its number type.
    #[error("a sum overflowed; scale the input down, to 1e30 at most")]
    Overflow,
    /// The system will not grant the memory that the job needs. It was not started.
    #[error("the job needs about {} MiB of memory, and the system refuses that; make it smaller, or allow more", needed >> 20)]
    Memory {
        /// In bytes.
        needed: u64,
    },
    /// The degree is above [`MAX_DEGREE`].
    #[error("degree {0} is too high; the highest is {MAX_DEGREE}")]
    Degree(usize),
    /// An argument is out of range or contradicts another.
    #[error("{0}")]
    Argument(Invalid),
    /// The picture's format has no negative values, and it would be over 1% too bright without
    /// them.
    #[error(
        "the picture would gain {:.1}% of its light by losing its negative values, which Radiance \
         files cannot hold; save it as .exr, or apply a window", 100.0 * gain
    )]
    NegativeLight {
        /// The light that it would gain, as a fraction of what it has.
        gain: f64,
    },
    /// The encoder of a picture or a map refused it.
    #[error("cannot encode the image: {0}")]
    Encoder(String),
    /// The work's [`Cancel`](crate::Cancel) was used.
    #[error("the work was cancelled")]
    Cancelled,
    /// No GPU adapter is present, or none matches the one asked for.
    #[error("{0}")]
    NoAdapter(Absence),
    /// The job needs a larger buffer than the GPU device allows.
    #[error(
        "the job needs a GPU buffer of {needed} bytes and the device allows {limit}; raise its \
         max_buffer_size and max_storage_buffer_binding_size, lower the degree or use the CPU"
    )]
    DeviceLimit {
        /// The size of the buffer, in bytes.
        needed: u64,
        /// The device's limit, in bytes.
        limit: u64,
    },
    /// One of the GPU device's other limits is too tight. Nothing was recorded.
    #[error(
        "the GPU device is too small: its {limit} is {allowed}; request {needed}, or use the CPU"
    )]
    SmallDevice {
        /// The name of the field in `wgpu::Limits`.
        limit: &'static str,
        /// The value that would just do.
        needed: u64,
        /// The device's value.
        allowed: u64,
    },
    /// A texture or buffer does not suit the call. Nothing was recorded.
    #[cfg(feature = "gpu")]
    #[error("{0}")]
    Misuse(misuse::Misuse),
    /// The GPU could not be opened, or failed while it worked.
    #[error("the GPU failed: {0}; try another adapter, or the CPU")]
    Gpu(GpuFault),
}

impl Error {
    #[cfg(any(feature = "maps", feature = "picture"))]
    pub(crate) fn encoder(refusal: impl ToString) -> Self {
        Self::Encoder(refusal.to_string())
    }

    /// Names the file in an error of layout that names none yet.
    pub(crate) fn about(mut self, path: Option<&std::path::Path>) -> Self {
        if let Self::Layout(LayoutError { path: unnamed @ None, .. }) = &mut self {
            *unnamed = path.map(PathBuf::from);
        }
        self
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Argument(invalid)
    }
}

impl From<Misfit> for Error {
    fn from(misfit: Misfit) -> Self {
        Self::Layout(LayoutError { path: None, misfit })
    }
}

/// For calls that are otherwise all input and output.
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl Fault {
    pub(crate) fn in_file(self, path: impl Into<PathBuf>) -> Error {
        Error::File { path: path.into(), fault: self }
    }
}

impl Misfit {
    #[cfg(feature = "read")]
    pub(crate) fn in_file(self, path: impl Into<PathBuf>) -> Error {
        Error::Layout(LayoutError { path: Some(path.into()), misfit: self })
    }
}

/// The error for text that is none of an enum's names.
pub(crate) fn unknown_name<T: strum::VariantNames>(text: &str) -> Error {
    Invalid::Text { text: text.into(), expected: format!("one of {}", T::VARIANTS.join(", ")) }
        .into()
}
