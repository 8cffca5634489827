//! Projects HDR cubemaps and panoramas onto real spherical harmonics.
//!
//! ```
//! # #[cfg(feature = "read")] {
//! let sky = shproj::Environment::open("assets/sunrise.hdr")?;
//! let sh = shproj::project(&sky, 2)?;
//! println!("light from above: {}", sh.at([0.0, 1.0, 0.0]));
//! # }
//! # Ok::<(), shproj::Error>(())
//! ```
//!
//! # Conventions
//!
//! - The basis is real and orthonormal, with the Condon-Shortley phase and polar axis +z.
//! - Degree L means bands 0 to L: (L+1)² coefficients, at [`index`] l(l+1)+m.
//! - A coefficient is the sum over texels of value x basis at the centre x exact solid angle.
//! - Images have +Y up. [`Chart`] gives each texel's direction, and [`Layout`] each face's place.
//! - The enums of choices, such as [`Layout`], parse and print by name. [`strum`]'s traits list
//!   them.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

// The command uses the library by its public names, as any other program does.
#[cfg(feature = "cli")]
extern crate self as shproj;

mod bake;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod environment;
mod error;
mod exec;
mod lighting;
mod project;
#[cfg(feature = "read")]
mod read;
mod sh;
mod sphere;
mod write;

pub use bake::plan::{Bake, Baked, Level};
pub use environment::Environment;
pub use environment::array::Array;
pub use environment::array::scalar::Scalar;
pub use environment::non_finite::NonFinite;
pub use environment::packing::Packing;
pub use environment::remarks::Remarks;
pub use environment::seams::Rearrangement;
pub use environment::texels::{Channels, Image, Sample};
pub use error::fault::Fault;
pub use error::gpu_fault::{Absence, GpuFault};
pub use error::invalid::Invalid;
pub use error::limits::MAX_DEGREE;
pub use error::misfit::{LayoutError, Misfit};
pub use error::{Error, Result};
pub use exec::cancel::Cancel;
pub use lighting::analysis::{Advice, Analysis, Remedy};
pub use lighting::saved::{Lighting, Origin, Saved};
pub use lighting::shaping::{Shaped, Shaping};
pub use lighting::sun::Sun;
pub use lighting::truth::Fit;
#[cfg(feature = "gpu")]
pub use project::gpu;
pub use project::projector::{Backend, Projector, Report, project, promised_error};
#[cfg(feature = "read")]
pub use read::{
    formats::{has_image_extension, starts_like_image},
    group::{Group, group_images},
    input::Input,
    open::OpenOptions,
    search::{Found, Search},
};
pub use sh::Sh;
pub use sh::compact::{AmbientCube, L1, Zh3};
pub use sh::convention::Convention;
pub use sh::frame::{Axes, Turn};
pub use sh::operators::Factor;
pub use sh::precision::Widen;
pub use sh::quantity::Quantity;
pub use sh::rotation::Rotation;
pub use sh::window::{Taper, Window};
pub use sh::zonal::Zonal;
pub use sphere::basis::{Basis, index};
pub use sphere::chart::{Chart, Kind};
pub use sphere::layout::Layout;
pub use sphere::raster::Raster;
#[cfg(feature = "gpu")]
pub use wgpu;
#[cfg(feature = "maps")]
pub use write::maps::{
    set::{MapFile, MapFiles, MapSet},
    target::MapTarget,
};
#[cfg(feature = "picture")]
pub use write::picture;
#[cfg(feature = "export")]
pub use write::{
    export::{Export, Target},
    form::Form,
    npy::NpyStack,
};
pub use {glam, half, strum};

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/pipelines.md")]
#[doc = include_str!("../docs/toolbox.md")]
struct Manual;
