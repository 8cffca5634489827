//! Projection by WGSL compute shaders.
//!
//! [`Gpu`] takes environments from files or memory. [`TextureProjector`] takes textures that are
//! already on your device, and leaves the result there.

mod adapter;
pub(crate) mod auto;
mod device;
mod finish;
pub(crate) mod host;
mod job;
pub(crate) mod kernel;
mod limits;
mod low_basis;
mod output;
mod pipelines;
mod plan;
mod plan_cache;
mod rays;
pub(crate) mod read_back;
mod stopwatch;
mod submits;
pub(crate) mod tally;
mod texture;
mod unroll;
mod upload;
mod volume;
mod workload;

pub use crate::error::misuse::Misuse;
pub use adapter::adapters;
pub use host::Gpu;
pub use kernel::kernel_sources;
pub use output::Output;
pub use read_back::Probe;
pub use texture::{Probes, TextureProjector};
pub use volume::Volume;

/// WGSL functions that evaluate a [`TextureProjector`]'s output. Append them to your shader.
///
/// | Function | Value |
/// |---|---|
/// | `sh_radiance(probe, degree, direction)` | the light that arrives from a unit direction |
/// | `sh_irradiance(probe, degree, normal)` | the light on a surface; multiply by albedo / π |
/// | `sh_non_finite(probe, degree)` | the count of NaN and infinite texels |
/// | `sh_l1_irradiance(volume, sampler, position, normal)` | the light on a surface, from a [`Volume::L1`] |
/// | `sh_geomerics_irradiance`, `sh_zh3_irradiance` | the same by [`L1::geomerics`](crate::L1::geomerics) or [`Zh3::estimated`](crate::Zh3::estimated) |
/// | `sh_l2_irradiance`, `sh_ambient_cube_irradiance` | the same from the other volumes |
///
/// Declare `sh_coefficients` even if you read only volumes. It need not then be bound.
///
/// ```
/// let mine = "@group(0) @binding(0) var<storage> sh_coefficients: array<vec4f>;
///     fn ambient(probe: u32, normal: vec3f) -> vec3f {
///         return sh_irradiance(probe, 2, normal) / 3.14159;
///     }";
/// let source = [mine, shproj::gpu::EVALUATE_WGSL].concat();
/// # shproj::wgpu::naga::front::wgsl::parse_str(&source).unwrap();
/// ```
pub const EVALUATE_WGSL: &str = kernel::EVALUATE;
