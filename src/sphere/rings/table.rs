//! Matrices with one entry for each parity, and their products with a grid of colours.

use std::convert::Infallible;

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x8, prelude::*};

use crate::exec::parallel::in_order;
use crate::exec::simd::level;
use crate::sphere::fold::{OCTANTS, Octet};

/// Outputs that are summed side by side: with three channels, they fill twelve registers.
const ABREAST: usize = 4;
/// Entries x outputs in one thread's task, about 30 µs.
const TASK: usize = 1 << 16;

#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
struct Bundle([[f32; OCTANTS]; ABREAST]);

/// For each parity, the factor by which each input goes into each output.
pub(super) struct Table {
    inputs: usize,
    outputs: usize,
    /// For each bundle of outputs, each input's factors.
    bundles: Vec<Bundle>,
}

impl Table {
    pub fn new(
        inputs: usize,
        outputs: usize,
        entry: impl Fn(usize, usize) -> [f32; OCTANTS],
    ) -> Self {
        let mut bundles = vec![Bundle::zeroed(); inputs * outputs.div_ceil(ABREAST)];
        for output in 0..outputs {
            for (input, bundle) in
                bundles[output / ABREAST * inputs..][..inputs].iter_mut().enumerate()
            {
                bundle.0[output % ABREAST] = entry(input, output);
            }
        }
        Self { inputs, outputs, bundles }
    }

    /// Takes a grid with a row for each input, and makes a row of outputs from each of its columns.
    /// So two products transform both axes, and leave them in their order.
    pub fn times(&self, grid: &[Octet]) -> Vec<Octet> {
        let columns = grid.len() / self.inputs;
        let each = (TASK / (self.inputs * self.outputs)).max(1);
        let mut product = Vec::with_capacity(columns * self.outputs);
        let work = |first: usize| {
            let mut rows = Vec::with_capacity(each.min(columns) * self.outputs);
            for column in first..columns.min(first + each) {
                let inputs: Vec<_> = grid[column..].iter().step_by(columns).copied().collect();
                dispatch!(level(), simd => self.push_outputs(simd, &inputs, &mut rows));
            }
            Ok::<_, Infallible>(rows)
        };
        let Ok(()) = in_order((0..columns).step_by(each), usize::MAX, work, |rows| {
            product.extend(rows);
            Ok(())
        });
        product
    }

    #[inline(always)]
    fn push_outputs<S: Simd>(&self, simd: S, inputs: &[Octet], outputs: &mut Vec<Octet>) {
        let end = outputs.len() + self.outputs;
        for bundles in self.bundles.chunks(self.inputs) {
            let mut sums = [[f32x8::splat(simd, 0.0); 3]; ABREAST];
            for (input, bundle) in inputs.iter().zip(bundles) {
                let input = input.load(simd);
                for (sums, factors) in sums.iter_mut().zip(&bundle.0) {
                    let factors = f32x8::from_slice(simd, factors);
                    for (sum, channel) in sums.iter_mut().zip(input) {
                        *sum = channel.mul_add(factors, *sum);
                    }
                }
            }
            let mut finished = [Octet::zeroed(); ABREAST];
            for (octet, sums) in finished.iter_mut().zip(sums) {
                octet.store(sums);
            }
            outputs.extend(&finished[..ABREAST.min(end - outputs.len())]);
        }
    }
}
