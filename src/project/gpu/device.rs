//! The calls on a device that can fail, with errors where wgpu would panic or say nothing.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use wgpu::{BufferUsages, ErrorFilter};

use crate::error::gpu_fault::{Absence, GpuFault};
use crate::error::misuse::Misuse;
use crate::error::{Error, Result};

pub(super) fn failure(cause: impl ToString) -> Error {
    Error::Gpu(GpuFault::Refused(cause.to_string()))
}

/// wgpu tells only the device's owner of a loss. Others just find that submitting and mapping fail.
pub(super) fn lost() -> Error {
    Error::Gpu(GpuFault::Lost)
}

/// Runs `calls`, and keeps their errors from the device's handler, whose default is to panic.
///
/// Error scopes belong to a thread, so `calls` must not hand work to another.
pub(super) fn watched<T>(device: &wgpu::Device, calls: impl FnOnce() -> Result<T>) -> Result<T> {
    let filters = [ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation];
    // Scopes must be popped in reverse, as these variables also are if `calls` panics.
    let [memory, internal, validation] = filters.map(|filter| device.push_error_scope(filter));
    let result = calls();
    let invalid = pollster::block_on(validation.pop());
    let internal = pollster::block_on(internal.pop());
    let out_of_memory = pollster::block_on(memory.pop());
    // A resource that could not be made is invalid afterwards, so that error is the least telling.
    match out_of_memory.or(internal).or(invalid) {
        Some(error) => Err(failure(error.to_string().trim())),
        None => result,
    }
}

/// Waits for a submit, or with `None` for all so far.
pub(super) fn wait(
    device: &wgpu::Device,
    submission_index: Option<wgpu::SubmissionIndex>,
) -> Result<()> {
    // wgpu panics if it learns here that the device is lost. A panic in a callback is not ours to
    // stop.
    let poll =
        AssertUnwindSafe(|| device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
    match catch_unwind(poll) {
        Ok(status) => status.map(drop).map_err(failure),
        Err(panic)
            if panic.downcast_ref::<String>().is_some_and(|text| text.contains("Device::poll")) =>
        {
            Err(lost())
        }
        Err(panic) => resume_unwind(panic),
    }
}

/// Refuses to start what only [`wait`] can finish.
pub(super) fn check_can_wait() -> Result<()> {
    if cfg!(target_family = "wasm") {
        return Err(Error::NoAdapter(Absence::CannotWait));
    }
    Ok(())
}

/// A zeroed buffer, already mapped if it is for the host to write.
pub(super) fn buffer(
    device: &wgpu::Device,
    size: u64,
    usage: BufferUsages,
) -> Result<wgpu::Buffer> {
    create_buffer(device, size, usage, usage.contains(BufferUsages::MAP_WRITE))
}

/// A buffer that holds `contents`. wgpu's `create_buffer_init` would panic on a lost device.
pub(super) fn buffer_with(
    device: &wgpu::Device,
    contents: &[u8],
    usage: BufferUsages,
) -> Result<wgpu::Buffer> {
    let buffer = create_buffer(device, contents.len() as u64, usage, true)?;
    buffer.get_mapped_range_mut(..).map_err(|_| lost())?.copy_from_slice(contents);
    buffer.unmap();
    Ok(buffer)
}

fn create_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: BufferUsages,
    is_mapped: bool,
) -> Result<wgpu::Buffer> {
    if usage.contains(BufferUsages::STORAGE) {
        check_buffer_size(&device.limits(), size)?;
    }
    let descriptor = wgpu::BufferDescriptor {
        label: Some("shproj"),
        size,
        usage,
        mapped_at_creation: is_mapped,
    };
    Ok(device.create_buffer(&descriptor))
}

/// The size of the largest buffer that a kernel can bind.
pub(super) fn buffer_limit(limits: &wgpu::Limits) -> u64 {
    limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
}

pub(super) fn check_buffer_size(limits: &wgpu::Limits, needed: u64) -> Result<()> {
    let limit = buffer_limit(limits);
    if needed > limit { Err(Error::DeviceLimit { needed, limit }) } else { Ok(()) }
}

impl Misuse {
    pub(super) fn unless(self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(Error::Misuse(self)) }
    }
}
