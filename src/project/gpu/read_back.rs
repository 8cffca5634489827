//! Coefficients from a GPU buffer to the host.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use wgpu::BufferUsages;

use super::device::{buffer, lost, wait, watched};
use crate::error::Result;
use crate::exec::parallel::lock;
use crate::sh::Sh;

/// One probe's coefficients, read back from the GPU.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The radiance, with non-finite texels counted as black.
    pub sh: Sh,
    /// How many texels were NaN or infinite. Above 2²⁴ the count is rounded.
    pub non_finite: u64,
}

/// One coefficient, as `write_output` in `shaders/sums.wgsl` leaves it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Entry {
    pub colour: Vec3,
    /// From the host, a tally. From a texture, the bits of a float.
    pub count: u32,
}

impl Probe {
    pub(super) fn from_entries(entries: &[Entry]) -> Result<Self> {
        Ok(Self { sh: coefficients(entries)?, non_finite: f32::from_bits(entries[0].count) as u64 })
    }
}

pub(super) fn coefficients(entries: &[Entry]) -> Result<Sh> {
    Sh::from_sums(entries.iter().map(|entry| entry.colour.as_dvec3()).collect())
}

/// Submits a copy of part of `source`. The future is ready once the device has been polled past it.
pub(super) fn read(
    device: &wgpu::Device,
    source: &wgpu::Buffer,
    offset: u64,
    bytes: u64,
) -> Result<impl Future<Output = Result<Vec<Entry>>> + Send + use<>> {
    let mapped = buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
    let state = Arc::new(Mutex::new((None, Waker::noop().clone())));
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(source, offset, &mapped, 0, bytes);
    // A browser gives no index even on success.
    if device.queue().submit([encoder.finish()]).is_none() && !cfg!(target_family = "wasm") {
        return Err(lost());
    }
    let signal = state.clone();
    mapped.map_async(wgpu::MapMode::Read, .., move |outcome| {
        let (_, waker) =
            std::mem::replace(&mut *lock(&signal), (Some(outcome), Waker::noop().clone()));
        waker.wake();
    });
    Ok(async move {
        let outcome = poll_fn(|context| {
            let (outcome, waker) = &mut *lock(&state);
            waker.clone_from(context.waker());
            outcome.take().map_or(Poll::Pending, Poll::Ready)
        });
        outcome.await.map_err(|_| lost())?;
        Ok(bytemuck::pod_collect_to_vec(&mapped.get_mapped_range(..).map_err(|_| lost())?))
    })
}

/// Waits for the device to finish what it has, and then for `future`.
pub(super) fn block_on<T>(
    device: &wgpu::Device,
    future: impl Future<Output = Result<T>>,
) -> Result<T> {
    wait(device, None)?;
    pollster::block_on(future)
}

/// All of a buffer, once the GPU has written it.
pub(super) fn wait_for(device: &wgpu::Device, source: &wgpu::Buffer) -> Result<Vec<Entry>> {
    block_on(device, watched(device, || read(device, source, 0, source.size()))?)
}
