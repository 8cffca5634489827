//! A grid and a degree, in the form that the kernels read.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::source::{BLOCK_COLUMNS, LOW_DEGREE, REDUCE_THREADS, RUN};
use crate::basis::count;
use crate::grid::{Axis, Fold, Grid, OCTANTS, SERIES_FROM};
use crate::{Basis, Kind, Result};

/// The size of a `vec4f`: a table entry, a sample, a partial sum or a coefficient.
pub(super) const ENTRY_BYTES: u64 = 16;
/// The most parts into which one projection is cut, and the values that `number` can take.
pub(super) const NUMBERS: u32 = 16;
/// Folded samples x groups of coefficients in one part: milliseconds on a small GPU.
const SLICE_WORK: usize = 1 << 23;

/// See `shaders/plan.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Mirror {
    origin: [i32; 2],
    step: [i32; 2],
    face: [u32; 4],
}

/// See `shaders/plan.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Plan {
    axes: [[[f32; 4]; 3]; 3],
    mirrors: [[Mirror; OCTANTS]; 3],
    samples: [u32; 2],
    folded: [u32; 2],
    blocks: [u32; 2],
    block_rows: u32,
    pub partials: u32,
    pub lanes: u32,
    faces: u32,
    degree: u32,
    pub groups: u32,
    pub slices: u32,
    area: f32,
    column_nodes: u32,
    row_nodes: u32,
    densities: u32,
    column_tiles: u32,
    row_tiles: u32,
    column_weights: u32,
    row_weights: u32,
    group_table: u32,
    padding: [u32; 2],
}

/// A plan on the device. It never changes, so any number of projections can share it.
pub(super) struct Prepared {
    pub grid: Grid,
    pub degree: usize,
    pub plan: Plan,
    pub uniform: wgpu::Buffer,
    pub tables: wgpu::Buffer,
}

#[derive(Default)]
struct Tables(Vec<[f32; 4]>);

impl Tables {
    /// Appends a table and returns where it starts. Whole numbers are exact: all are below 2²⁴.
    fn add(&mut self, entries: impl IntoIterator<Item = [f32; 4]>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(entries);
        start
    }

    fn add_tiles_and_weights(&mut self, axis: &Axis) -> (u32, u32) {
        let tiles = axis.bounds.windows(2).map(|tile| [tile[0] as f32, tile[1] as f32, 0.0, 0.0]);
        (self.add(tiles), self.add(bytemuck::cast_slice(&axis.weights).iter().copied()))
    }

    /// Appends each m's steps, padded to whole runs, and returns the table of runs.
    fn add_steps(&mut self, degree: usize) -> Vec<[f32; 4]> {
        let mut groups = Vec::new();
        for m in 0..=degree {
            let mut steps: Vec<_> = Basis::shared(degree).steps(m).iter().map(|s| [s.g, s.a, s.r, 0.0]).collect();
            steps.resize(steps.len().next_multiple_of(RUN), [0.0; 4]);
            let runs = (0..steps.len()).step_by(RUN);
            let first = self.add(steps) as f32;
            groups.extend(runs.map(|run| [m as f32, first, first + run as f32, 0.0]));
        }
        groups
    }
}

impl Prepared {
    pub fn new(device: &wgpu::Device, grid: Grid, degree: usize) -> Result<Self> {
        let (chart, fold) = (grid.chart, Fold::new(&grid));
        let mut plan = Plan::zeroed();
        for (side, patch) in fold.patches.iter().enumerate() {
            plan.axes[side] = [0, 1, 2].map(|axis| patch.axes.col(axis).as_vec3().extend(0.0).into());
            plan.mirrors[side] = patch.mirrors.map(|mirror| Mirror {
                origin: mirror.origin.map(|n| n as i32),
                step: mirror.step.map(|n| n as i32),
                face: [mirror.face as u32, 0, 0, 0],
            });
        }

        let mut tables = Tables::default();
        [plan.column_nodes, plan.row_nodes] = [&fold.columns, &fold.rows].map(|nodes| {
            tables.add(nodes.iter().map(|n| [n.position[0], n.position[1], n.weight, n.share].map(|v| v as f32)))
        });
        if chart.kind() == Kind::Cube && chart.width() < SERIES_FROM {
            let pairs = fold.rows.iter().flat_map(|row| fold.columns.iter().map(move |column| (column, row)));
            plan.densities = tables.add(pairs.map(|(s, t)| [fold.density(s.position[0], t.position[0]) as f32; 4]));
        }
        (plan.column_tiles, plan.column_weights) = tables.add_tiles_and_weights(&grid.columns);
        (plan.row_tiles, plan.row_weights) = tables.add_tiles_and_weights(&grid.rows);
        let groups = if degree > LOW_DEGREE { tables.add_steps(degree) } else { vec![[0.0; 4]] };
        plan.groups = groups.len() as u32;
        plan.group_table = tables.add(groups);

        // A thread sums 32 folded samples. A condensed grid at a low degree would then leave most of a
        // GPU idle, so it takes 8. At high degrees, taking 128 keeps the partial sums small.
        let block_rows = match degree {
            ..=16 if grid.condensed => 8,
            ..=32 => 32,
            _ => 128,
        };
        let folded = [fold.columns.len(), fold.rows.len()];
        let work = folded[0] * folded[1] * fold.patches.len() * plan.groups as usize;
        plan.samples = grid.size().map(|n| n as u32);
        plan.folded = folded.map(|n| n as u32);
        plan.block_rows = block_rows as u32;
        plan.blocks = [folded[0].div_ceil(BLOCK_COLUMNS) as u32, folded[1].div_ceil(block_rows) as u32];
        plan.partials = plan.blocks[0] * plan.blocks[1] * fold.patches.len() as u32;
        plan.lanes = (plan.partials / 8).next_power_of_two().min(REDUCE_THREADS as u32);
        plan.slices = (work.div_ceil(SLICE_WORK) as u32).min(NUMBERS).min(plan.groups);
        plan.faces = chart.faces() as u32;
        plan.degree = degree as u32;
        plan.area = chart.column_measure().powi(2) as f32;

        super::check_buffer_size(device, tables.0.len() as u64 * ENTRY_BYTES)?;
        let upload = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some("shproj plan"), contents, usage })
        };
        let uniform = upload(bytemuck::bytes_of(&plan), BufferUsages::UNIFORM);
        let tables = upload(bytemuck::cast_slice(&tables.0), BufferUsages::STORAGE);
        Ok(Self { grid, degree, plan, uniform, tables })
    }

    /// The size of one probe's samples.
    pub fn grid_bytes(&self) -> u64 {
        let [width, height] = self.grid.size();
        (self.grid.chart.faces() * width * height) as u64 * ENTRY_BYTES
    }

    /// The size of one probe's partial sums.
    pub fn partial_bytes(&self) -> u64 {
        u64::from(self.plan.partials) * self.output_bytes()
    }

    /// The size of one probe's coefficients.
    pub fn output_bytes(&self) -> u64 {
        count(self.degree) as u64 * ENTRY_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::source::assert_shared_layout;

    #[test]
    fn structs_match_the_shaders() {
        assert_shared_layout!(Mirror: origin step face);
        assert_shared_layout!(Plan: axes mirrors samples folded blocks block_rows partials lanes faces degree groups
            slices area column_nodes row_nodes densities column_tiles row_tiles column_weights row_weights group_table);
    }
}
