//! Coefficients from a GPU buffer to the host.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use glam::Vec4;
use wgpu::BufferUsages;

use super::{buffer, failure};
use crate::parallel::lock;
use crate::{Result, Sh};

/// One probe's coefficients, read back from the GPU.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// The radiance, with non-finite texels counted as black.
    pub sh: Sh,
    /// How many texels were NaN or infinite. Above 2²⁴ the count is rounded.
    pub non_finite: u64,
}

impl Probe {
    pub(super) fn from_entries(entries: &[[f32; 4]]) -> Result<Self> {
        let sums = entries.iter().map(|&entry| Vec4::from(entry).truncate().as_dvec3());
        Ok(Self { sh: Sh::from_sums(sums.collect())?, non_finite: entries[0][3] as u64 })
    }
}

/// Submits a copy of part of `source`. The future is ready once the device has been polled past it.
pub(super) fn read(
    device: &wgpu::Device,
    source: &wgpu::Buffer,
    offset: u64,
    bytes: u64,
) -> Result<impl Future<Output = Result<Vec<[f32; 4]>>> + Send + use<>> {
    let mapped = buffer(device, bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
    let state = Arc::new(Mutex::new((None, Waker::noop().clone())));
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(source, offset, &mapped, 0, bytes);
    device.queue().submit([encoder.finish()]);
    let signal = state.clone();
    mapped.map_async(wgpu::MapMode::Read, .., move |outcome| {
        let (_, waker) = std::mem::replace(&mut *lock(&signal), (Some(outcome), Waker::noop().clone()));
        waker.wake();
    });
    Ok(async move {
        let outcome = poll_fn(|context| {
            let (outcome, waker) = &mut *lock(&state);
            waker.clone_from(context.waker());
            outcome.take().map_or(Poll::Pending, Poll::Ready)
        });
        outcome.await.map_err(failure)?;
        Ok(bytemuck::pod_collect_to_vec(&mapped.get_mapped_range(..).map_err(failure)?))
    })
}

/// Waits for the device to finish what it has, and then for `future`.
pub(super) fn block_on<T>(device: &wgpu::Device, future: impl Future<Output = Result<T>>) -> Result<T> {
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(failure)?;
    pollster::block_on(future)
}
