//! The memory that a projection takes.

use super::cpu::{STRIPE, rays};
use super::grid::Grid;
use crate::environment::Environment;
use crate::sphere::basis::count;

/// A sample of the grid, its share of the directions, and its copy on the way there.
const BYTES_A_SAMPLE: u64 = 28;
/// A texel in a list of rays, and its share of the rings.
const BYTES_A_RAY: u64 = 96;
/// Each thread's sums, the result, and its text.
const BYTES_A_COEFFICIENT: u64 = 256;
/// The thumbnail in which a sun is looked for, and small buffers.
const OTHER_BYTES: u64 = 3 << 20;

impl Environment<'_> {
    /// About the most bytes that projecting it takes, on the current pool's threads. It does not
    /// count texels that are already in memory, or a GPU's buffers.
    ///
    /// ```
    /// # #[cfg(feature = "read")] {
    /// let sky = shproj::Environment::open("assets/sunrise.hdr")?;
    /// assert!(sky.memory_needed(2) < 16 << 20);
    /// # }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn memory_needed(&self, degree: usize) -> u64 {
        let degree = degree.min(crate::error::limits::MAX_DEGREE);
        let sums = count(degree) as u64 * BYTES_A_COEFFICIENT;
        if !self.chart().has_grid() {
            let held = rays::STRIPE.texels * rayon::current_num_threads().min(rays::STRIPE.at_once);
            let rays = self.chart().texels().min(held as u64) * BYTES_A_RAY;
            return self.reading_bytes(rays::STRIPE) + rays + sums + OTHER_BYTES;
        }
        let samples = Grid::samples(self.chart(), degree) as u64;
        self.reading_bytes(STRIPE) + samples * BYTES_A_SAMPLE + sums + OTHER_BYTES
    }
}
