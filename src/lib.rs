//! Projects HDR cubemaps and panoramas onto real spherical harmonics.
//!
//! ```
//! # #[cfg(feature = "io")] {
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

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod analysis;
mod basis;
mod chart;
mod cpu;
mod environment;
mod error;
#[cfg(feature = "io")]
mod export;
#[cfg(feature = "gpu")]
pub mod gpu;
mod grid;
#[cfg(feature = "io")]
mod io;
mod layout;
mod parallel;
mod projector;
mod quadrature;
mod raster;
mod reference;
mod sh;
mod simd;
mod sun;
mod texels;

pub use analysis::{Analysis, Fit};
pub use basis::{Basis, MAX_DEGREE, index};
pub use chart::{Chart, Kind};
pub use environment::{Environment, NonFinite};
pub use error::{Error, Fault, Result};
#[cfg(feature = "io")]
pub use export::{Export, Target, npy_header};
#[cfg(feature = "io")]
pub use io::{Group, OpenOptions, Origin, Saved, group_images};
pub use layout::Layout;
pub use projector::{Backend, Projector, Report, project, promised_error};
pub use raster::Raster;
pub use sh::{Axes, Quantity, Rotation, Sh, Taper, Turn, Window};
pub use sun::Sun;
pub use texels::{Channels, Image, Sample};
#[cfg(feature = "gpu")]
pub use wgpu;
pub use {glam, half};

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/pipelines.md")]
struct Manual;
