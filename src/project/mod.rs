//! From an environment's texels to coefficients, on each backend.

pub(crate) mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;
pub(crate) mod grid;
mod memory;
pub(crate) mod projection;
pub(crate) mod projector;
mod rays;
mod reference;
