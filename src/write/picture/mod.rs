//! Pictures of coefficients and of reflections, and their files.
//!
//! ```
//! use shproj::picture::{ImageFormat, Picture};
//! use shproj::{Chart, Sh};
//!
//! let map = Picture::from(Sh::ambient([0.5; 3], 2)?.reconstruct(Chart::panorama(64, 32)?));
//! assert!(map.encode(ImageFormat::OpenExr)?.len() > 64 * 32 * 12);
//! # Ok::<(), shproj::Error>(())
//! ```

mod ball;
mod canvas;
mod cube;
mod file;
mod metal;
mod sheet;

pub use canvas::Picture;
pub use cube::{Face, LambertCube};
pub use file::ImageFormat;
pub use metal::MetalBalls;
pub use sheet::Sheet;
