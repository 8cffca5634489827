//! Coefficients, maps and pictures as the bytes of files.

#[cfg(feature = "export")]
mod bare;
#[cfg(feature = "export")]
pub(crate) mod export;
#[cfg(feature = "export")]
pub(crate) mod form;
#[cfg(feature = "export")]
mod json;
#[cfg(feature = "maps")]
pub(crate) mod maps;
#[cfg(feature = "export")]
pub(crate) mod npy;
#[cfg(feature = "picture")]
pub mod picture;
#[cfg(feature = "export")]
mod saved_format;
