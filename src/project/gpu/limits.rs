//! What the kernels need of a device.

use super::kernel::REDUCE_THREADS;
use super::plan::{ENTRY_BYTES, Plan};
use crate::error::{Error, Result};

/// WebGPU lets a device ask for bound offsets to be multiples of at most this.
pub(super) const ALIGNMENT: u64 = 256;
/// The numbers that can be passed to a kernel are those below this. The largest is that of lanes.
pub(super) const NUMBERS: u32 = REDUCE_THREADS as u32 + 1;

/// Refuses a device on which some kernel could not be made. `Limits::downlevel_defaults` pass.
pub(super) fn check_device(limits: &wgpu::Limits) -> Result<()> {
    macro_rules! at_least {
        ($($limit:ident: $needed:expr,)+) => {
            $(check_limit(stringify!($limit), $needed as u64, limits.$limit as u64)?;)+
        };
    }
    at_least! {
        max_compute_invocations_per_workgroup: REDUCE_THREADS,
        max_compute_workgroup_size_x: REDUCE_THREADS,
        max_compute_workgroup_size_y: 1,
        max_compute_workgroup_size_z: 1,
        // The stash and the totals of `project_any.wgsl`.
        max_compute_workgroup_storage_size: 15760,
        max_bind_groups: 2,
        max_bindings_per_bind_group: 9,
        max_storage_buffers_per_shader_stage: 4,
        max_uniform_buffers_per_shader_stage: 5,
        max_buffers_and_acceleration_structures_per_shader_stage: 9,
        max_dynamic_uniform_buffers_per_pipeline_layout: 1,
        max_sampled_textures_per_shader_stage: 1,
        max_uniform_buffer_binding_size: size_of::<Plan>(),
        max_storage_buffer_binding_size: ENTRY_BYTES,
        max_buffer_size: u64::from(NUMBERS) * ALIGNMENT,
    }
    for (limit, alignment) in [
        ("min_uniform_buffer_offset_alignment", limits.min_uniform_buffer_offset_alignment),
        ("min_storage_buffer_offset_alignment", limits.min_storage_buffer_offset_alignment),
    ] {
        if u64::from(alignment) > ALIGNMENT {
            return Err(Error::SmallDevice { limit, needed: ALIGNMENT, allowed: alignment.into() });
        }
    }
    Ok(())
}

/// Refuses a dispatch with so many workgroups along one axis.
pub(super) fn check_workgroups(limits: &wgpu::Limits, needed: u32) -> Result<()> {
    let allowed = limits.max_compute_workgroups_per_dimension;
    check_limit("max_compute_workgroups_per_dimension", needed.into(), allowed.into())
}

pub(super) fn check_storage_texture(limits: &wgpu::Limits) -> Result<()> {
    check_limit(
        "max_storage_textures_per_shader_stage",
        1,
        limits.max_storage_textures_per_shader_stage.into(),
    )
}

fn check_limit(limit: &'static str, needed: u64, allowed: u64) -> Result<()> {
    if needed > allowed { Err(Error::SmallDevice { limit, needed, allowed }) } else { Ok(()) }
}
