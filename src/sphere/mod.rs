//! The sphere: its harmonics, the ways to map it, and texels on it.

pub(crate) mod basis;
pub(crate) mod chart;
pub(crate) mod colour;
pub(crate) mod fold;
pub(crate) mod layout;
pub(crate) mod legendre;
pub(crate) mod quadrature;
pub(crate) mod raster;
pub(crate) mod rings;
pub(crate) mod spacing;
mod square;
