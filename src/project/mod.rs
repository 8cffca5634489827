//! From an environment's texels to coefficients, on each backend.

mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;
mod grid;
mod memory;
mod projection;
pub(crate) mod projector;
mod rays;
mod reference;
