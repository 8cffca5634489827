//! Projection by WGSL compute shaders.
//!
//! [`Gpu`] takes environments from files or memory. [`TextureProjector`] takes textures that are
//! already on your device, and leaves the result there.

mod adapter;
mod auto;
mod host;
mod kernels;
mod plan;
mod read_back;
mod source;
mod texture;
mod upload;

pub use adapter::adapters;
pub(crate) use auto::Auto;
pub use host::Gpu;
pub use read_back::Probe;
pub use texture::{Misuse, Output, Probes, TextureProjector};

use crate::{Error, Result};

/// WGSL functions that evaluate a [`TextureProjector`]'s output. Append them to your shader.
///
/// | Function | Value |
/// |---|---|
/// | `sh_radiance(probe, degree, direction)` | the light that arrives from a unit direction |
/// | `sh_irradiance(probe, degree, normal)` | the light that falls on a surface; multiply by albedo / π |
/// | `sh_non_finite(probe, degree)` | the count of NaN and infinite texels |
///
/// ```
/// let mine = "@group(0) @binding(0) var<storage> sh_coefficients: array<vec4f>;
///     fn ambient(probe: u32, normal: vec3f) -> vec3f { return sh_irradiance(probe, 2, normal) / 3.14159; }";
/// let source = [mine, shproj::gpu::EVALUATE_WGSL].concat();
/// # shproj::wgpu::naga::front::wgsl::parse_str(&source).unwrap();
/// ```
pub const EVALUATE_WGSL: &str = include_str!("../../shaders/evaluate.wgsl");

fn failure(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}

/// The size of the largest buffer that a kernel can bind.
fn buffer_limit(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
}

fn check_buffer_size(device: &wgpu::Device, needed: u64) -> Result<()> {
    let limit = buffer_limit(device);
    if needed > limit { Err(Error::DeviceLimit { needed, limit }) } else { Ok(()) }
}

/// A zeroed buffer, already mapped if it is for the host to write.
fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer> {
    if usage.contains(wgpu::BufferUsages::STORAGE) {
        check_buffer_size(device, size)?;
    }
    let mapped_at_creation = usage.contains(wgpu::BufferUsages::MAP_WRITE);
    Ok(device.create_buffer(&wgpu::BufferDescriptor { label: Some("shproj"), size, usage, mapped_at_creation }))
}
