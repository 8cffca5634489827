//! Probes in a caller's buffer.

use wgpu::BufferUsages;

use super::plan::ENTRY_BYTES;
use crate::error::Result;
use crate::error::misuse::Misuse;
use crate::sphere::basis::{check_degree, count};

/// Where in a buffer the coefficients of some probes lie.
///
/// The layout is an `array<vec4f>`: (degree+1)² entries for each probe, by [`index`](crate::index).
/// `xyz` is red, green and blue. `w` is the count of non-finite texels in a probe's first entry,
/// and 0 in the others.
#[derive(Clone, Debug)]
pub struct Output {
    pub(super) buffer: wgpu::Buffer,
    pub(super) offset: u64,
    pub(super) degree: usize,
    pub(super) probes: u32,
}

impl Output {
    /// Probes that no one `record` wrote: a blend's history, or a grid that is updated in parts.
    ///
    /// The buffer needs the usage `STORAGE` and [`size`](Self::size) bytes from `offset`, a multiple
    /// of 16.
    pub fn new(buffer: &wgpu::Buffer, offset: u64, degree: usize, probes: u32) -> Result<Self> {
        check_degree(degree)?;
        let end = offset.saturating_add(Self::size(degree, probes));
        Misuse::NoProbes.unless(probes > 0)?;
        Misuse::StorageUsage.unless(buffer.usage().contains(BufferUsages::STORAGE))?;
        Misuse::Offset(offset).unless(offset.is_multiple_of(ENTRY_BYTES))?;
        Misuse::BufferSize(end).unless(end <= buffer.size())?;
        Ok(Self { buffer: buffer.clone(), offset, degree, probes })
    }

    /// The bytes that `probes` probes take at `degree`.
    pub const fn size(degree: usize, probes: u32) -> u64 {
        count(degree) as u64 * ENTRY_BYTES * probes as u64
    }
}
