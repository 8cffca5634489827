//! How the step from samples to coefficients is divided into workgroups and submits.
//!
//! A workgroup takes one group of coefficients over one block of one probe's octant. It walks the
//! block in steps, of one sample or a few to each thread.

use std::ops::Range;

use super::kernel::{HELD, RUN, SQUARE, THREADS};
use super::low_basis::{self, LOW_DEGREE};

/// The most folded samples x coefficients in a submit. Each is about 8 instructions, so a small
/// integrated GPU needs some 30 ms, where a watchdog allows 600 or more.
const SUBMIT_WORK: u64 = 1 << 30;
/// Loading and folding a sample costs about as much as this many coefficients.
const FOLD_WORK: usize = 32;
/// Workgroups enough to fill a large GPU.
const BUSY: u32 = 1024;

/// One probe's work.
#[derive(Clone, Copy, Debug)]
pub(super) struct Workload {
    pub groups: u32,
    pub steps: u32,
    /// The most steps in a block. It keeps the runs of f32 sums short.
    pub deepest: u32,
    /// So few steps take less time than a second dispatch, to add up blocks, would.
    undivided_steps: u32,
    /// The groups that are dispatched together, so that the cache serves all but the first.
    joined_groups: u32,
    /// The work of the largest group.
    group_work: u64,
}

impl Workload {
    /// For an octant of `sides` sides, each of `columns` x `rows` folded samples.
    pub fn new([columns, rows, sides]: [usize; 3], degree: usize) -> Self {
        if degree <= LOW_DEGREE {
            let steps = sides * columns.div_ceil(SQUARE) * rows.div_ceil(SQUARE);
            let groups = low_basis::groups(degree) as u32;
            let group_work =
                steps as u64 * (THREADS * (low_basis::slots(degree) + FOLD_WORK)) as u64;
            Self {
                groups,
                steps: steps as u32,
                deepest: 32,
                undivided_steps: 16,
                joined_groups: groups,
                group_work,
            }
        } else {
            Self::by_order(sides * columns * rows, degree)
        }
    }

    /// For the kernel that gives each order to a group of its own.
    pub fn by_order(samples: usize, degree: usize) -> Self {
        let steps = samples.div_ceil(THREADS * HELD);
        let coefficients = 2 * (degree + 1).next_multiple_of(RUN);
        Self {
            groups: degree as u32 + 1,
            steps: steps as u32,
            deepest: 16,
            undivided_steps: 1,
            joined_groups: 1,
            group_work: steps as u64 * (THREADS * HELD * (coefficients + FOLD_WORK)) as u64,
        }
    }

    pub fn blocks(&self, depth: u32) -> u32 {
        self.steps.div_ceil(depth)
    }

    /// The blocks, over all probes, that are enough to fill a large GPU.
    pub fn busy_blocks(&self) -> u32 {
        BUSY / self.groups
    }

    /// The steps in a block, if each probe may have `blocks` blocks. It gets more if it needs them.
    pub fn depth(&self, blocks: u32) -> u32 {
        if self.steps <= self.undivided_steps {
            return self.steps;
        }
        self.steps.div_ceil(blocks.max(1)).min(self.deepest)
    }

    /// The most probes whose work can still be sliced into submits.
    pub fn most_probes(&self) -> u32 {
        (SUBMIT_WORK / (self.group_work * u64::from(self.joined_groups))).max(1) as u32
    }

    /// The groups in each submit.
    pub fn slices(&self, probes: u32) -> impl Iterator<Item = Range<u32>> + use<> {
        let groups = self.groups;
        let length = (SUBMIT_WORK / (self.group_work * u64::from(probes))).max(1) as u32;
        (0..groups).step_by(length as usize).map(move |first| first..groups.min(first + length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::limits::MAX_DEGREE;
    use crate::project::grid::Grid;
    use crate::sphere::chart::Chart;

    #[test]
    fn a_submit_is_bounded_whatever_the_probes() {
        let cubes = [1, 32, 128, 700, 32768].map(|size| Chart::cube(size).unwrap());
        for chart in cubes.into_iter().chain([Chart::panorama(65536, 32768).unwrap()]) {
            for degree in [0, 4, 8, 9, 40, MAX_DEGREE] {
                let size = Grid::new(chart, degree).fold().size();
                let workload = Workload::new(size, degree);
                let coefficients_in = |group: u32| match degree {
                    ..=LOW_DEGREE => low_basis::coefficients(degree, group as usize).len(),
                    _ => 2 * (degree + 1 - group as usize),
                };
                for probes in [1, 300, 65535].map(|probes| workload.most_probes().min(probes)) {
                    assert!(workload.slices(probes).flatten().eq(0..workload.groups));
                    for slice in workload.slices(probes) {
                        let work = size.iter().product::<usize>()
                            * slice.map(coefficients_in).sum::<usize>();
                        assert!(
                            work as u64 * u64::from(probes) <= SUBMIT_WORK,
                            "{probes} of {chart:?} at {degree}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn a_lone_probe_is_spread_out_and_a_small_one_is_left_whole() {
        let blocks = |side: usize, probes: u32| {
            let workload = Workload::new([side / 2, side / 2, 3], 2);
            workload.blocks(workload.depth(workload.busy_blocks() / probes))
        };
        assert_eq!(
            [blocks(128, 1), blocks(128, 341), blocks(32, 1), blocks(32, 341)],
            [192, 6, 1, 1]
        );
    }
}
