//! Evenly spaced nodes over the first octant: spreading points onto them, and its transpose.

use bytemuck::Zeroable;
use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::DVec3;

use super::bump::WIDTH;
use super::stencils::{RUN, Reach, Stencils};
use crate::exec::simd::level;
use crate::sphere::fold::Octet;

/// A rectangle of the nodes, meridian after meridian. The two axes are φ and θ.
pub(crate) struct Mesh {
    pub(super) nodes_a_radian: f64,
    pub(super) corner: [usize; 2],
    pub(super) size: [usize; 2],
    pub(super) nodes: Vec<Octet>,
}

impl Mesh {
    pub(super) fn zeros(nodes_a_radian: f64, corner: [usize; 2], size: [usize; 2]) -> Self {
        Self { nodes_a_radian, corner, size, nodes: vec![Octet::zeroed(); size[0] * size[1]] }
    }

    /// The least rectangle that holds these points' light. They should lie close together.
    pub(super) fn of_points(nodes_a_radian: f64, directions: &[DVec3], light: &[Octet]) -> Self {
        let mut stencils = Stencils::zeroed();
        let mut parts = Vec::new();
        for (directions, light) in directions.chunks(RUN).zip(light.chunks(RUN)) {
            dispatch!(level(), simd => {
                stencils.set(simd, directions, nodes_a_radian);
                let [around, down] = stencils.0.each_ref().map(|reach| span(reach, light.len()));
                let mut part = Self::zeros(nodes_a_radian, [around.0, down.0], [around.1, down.1]);
                part.spread(simd, &stencils, light);
                parts.push(part);
            });
        }
        let start = |axis: usize| parts.iter().map(|part| part.corner[axis]).min().unwrap_or(0);
        let end = |axis: usize| {
            parts.iter().map(|part| part.corner[axis] + part.size[axis]).max().unwrap_or(0)
        };
        let size = [0, 1].map(|axis| end(axis) - start(axis));
        let mut whole = Self::zeros(nodes_a_radian, [0, 1].map(start), size);
        for part in &parts {
            whole.add(part);
        }
        whole
    }

    /// Adds a rectangle that lies within this one.
    pub(super) fn add(&mut self, part: &Mesh) {
        dispatch!(level(), _ => {
            for (meridian, addends) in part.nodes.chunks(part.size[1].max(1)).enumerate() {
                let start = self.index_of([part.corner[0] + meridian, part.corner[1]]);
                let sums: &mut [f32] = bytemuck::cast_slice_mut(&mut self.nodes[start..]);
                for (sum, addend) in sums.iter_mut().zip(bytemuck::cast_slice::<_, f32>(addends)) {
                    *sum += addend;
                }
            }
        });
    }

    #[inline(always)]
    fn index_of(&self, [around, down]: [usize; 2]) -> usize {
        (around - self.corner[0]) * self.size[1] + down - self.corner[1]
    }

    #[inline(always)]
    fn first_node(&self, Stencils([around, down]): &Stencils, point: usize) -> usize {
        self.index_of([around.first[point] as u32 as usize, down.first[point] as u32 as usize])
    }

    #[inline(always)]
    fn spread<S: Simd>(&mut self, simd: S, stencils: &Stencils, light: &[Octet]) {
        let Stencils([around, down]) = stencils;
        for (point, light) in (0..RUN).zip(light) {
            let first = self.first_node(stencils, point);
            let down = weights_of(simd, down, point);
            for meridian in 0..WIDTH {
                let mut share = light.load(simd);
                for channel in &mut share {
                    *channel *= around.weights[meridian][point];
                }
                let nodes = &mut self.nodes[first + meridian * self.size[1]..][..WIDTH];
                for (node, weight) in nodes.iter_mut().zip(down) {
                    for (sum, share) in node.0.iter_mut().zip(share) {
                        share.mul_add(weight, f32x8::from_slice(simd, sum)).store_slice(sum);
                    }
                }
            }
        }
    }

    /// Sets `values` to those at each direction's mirror images. No direction has a negative part.
    pub fn gather(&self, directions: &[DVec3], values: &mut [Octet]) {
        let mut stencils = Stencils::zeroed();
        for (directions, values) in directions.chunks(RUN).zip(values.chunks_mut(RUN)) {
            dispatch!(level(), simd => {
                stencils.set(simd, directions, self.nodes_a_radian);
                for (point, value) in (0..RUN).zip(values) {
                    value.store(self.value_at(simd, &stencils, point));
                }
            });
        }
    }

    #[inline(always)]
    fn value_at<S: Simd>(&self, simd: S, stencils: &Stencils, point: usize) -> [f32x8<S>; 3] {
        let Stencils([around, down]) = stencils;
        let first = self.first_node(stencils, point);
        let down = weights_of(simd, down, point);
        let mut total = [f32x8::splat(simd, 0.0); 3];
        for meridian in 0..WIDTH {
            let mut sums = [f32x8::splat(simd, 0.0); 3];
            let nodes = &self.nodes[first + meridian * self.size[1]..][..WIDTH];
            for (node, weight) in nodes.iter().zip(down) {
                for (sum, channel) in sums.iter_mut().zip(node.load(simd)) {
                    *sum = channel.mul_add(weight, *sum);
                }
            }
            for (total, sum) in total.iter_mut().zip(sums) {
                *total = sum.mul_add(around.weights[meridian][point], *total);
            }
        }
        total
    }
}

#[inline(always)]
fn weights_of<S: Simd>(simd: S, reach: &Reach, point: usize) -> [f32x8<S>; WIDTH] {
    let mut weights = [f32x8::splat(simd, 0.0); WIDTH];
    for (weight, by_point) in weights.iter_mut().zip(&reach.weights) {
        *weight = f32x8::splat(simd, by_point[point]);
    }
    weights
}

/// The first node that so many points reach, and the number of nodes from there to the last.
#[inline(always)]
fn span(reach: &Reach, points: usize) -> (usize, usize) {
    // Floats that are not negative are ordered as their bits are, which vectorises.
    let bits = reach.first[..points].iter().map(|first| first.to_bits());
    let [least, most] =
        [bits.clone().min(), bits.max()].map(|bits| f32::from_bits(bits.unwrap_or(0)) as usize);
    (least, most - least + WIDTH)
}
