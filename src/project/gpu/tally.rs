//! The proof that a projection from the host counted every texel.
//!
//! Each texel that a kernel loads adds 1 to a count, which then takes the colours' way through the
//! grid and the reductions to every coefficient. So work that was dropped, cut short or done twice
//! shows there, even where the driver reports success. Each upload adds a stamp of its own as well,
//! or else a dropped copy would have the last upload's texels counted in its place.

use std::sync::atomic::{AtomicU16, Ordering};

use super::read_back::Entry;
use crate::error::gpu_fault::GpuFault;
use crate::error::{Error, Result};

/// Another stamp than any recent upload's, on any `Gpu`: a dropped read-back may find the memory of
/// another's. Stamps are small, since the kernels divide sums of them.
pub(crate) fn next_stamp() -> u32 {
    static STAMPS: AtomicU16 = AtomicU16::new(0);
    STAMPS.fetch_add(1, Ordering::Relaxed).into()
}

/// What one probe's count must come to. It wraps, as the kernels' does.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally(u32);

impl Tally {
    pub fn of_upload(texels: usize, stamp: u32) -> Self {
        Self((texels as u32).wrapping_add(stamp))
    }

    pub fn include(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }

    pub fn check(self, entries: &[Entry]) -> Result<()> {
        if entries.iter().all(|entry| entry.count == self.0) {
            Ok(())
        } else {
            Err(Error::Gpu(GpuFault::DroppedWork))
        }
    }
}
