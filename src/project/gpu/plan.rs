//! A grid and a degree, in the form that the kernels read.

use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages;

use super::device::{buffer_limit, buffer_with};
use super::kernel::{Kernel, Loader, RUN};
use super::low_basis::{self, LOW_DEGREE};
use super::workload::Workload;
use crate::error::Result;
use crate::project::grid::{Axis, Grid};
use crate::sphere::basis::{Basis, count};
use crate::sphere::chart::{Chart, Kind};
use crate::sphere::fold::{Fold, Node, Patch, SERIES_FROM};

/// The size of a `vec4f`: a table entry, a sample, a partial sum or a coefficient.
pub(super) const ENTRY_BYTES: u64 = 16;

/// The most rays that are projected at a time.
const MOST_RAYS: u64 = 1 << 17;

/// All that a plan depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PlanKey {
    pub chart: Chart,
    pub degree: usize,
    pub residence: Residence,
}

/// Where the texels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Residence {
    Host,
    Texture { is_grey: bool },
}

/// See `shaders/plan.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Side {
    axes: [[f32; 4]; 3],
    origin: [i32; 3],
    face: u32,
    step: [i32; 3],
    mirrors: u32,
}

/// See `shaders/plan.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Plan {
    sides: [Side; 3],
    samples: [u32; 2],
    folded: [u32; 2],
    side_count: u32,
    faces: u32,
    degree: u32,
    steps: u32,
    is_grey: u32,
    is_tally: u32,
    area: f32,
    column_nodes: u32,
    row_nodes: u32,
    densities: u32,
    column_tiles: u32,
    row_tiles: u32,
    column_weights: u32,
    row_weights: u32,
    group_table: u32,
    padding: u32,
}

/// A plan on the device. It never changes, so any number of projections can share it.
pub(super) struct Prepared {
    pub key: PlanKey,
    pub sampling: Sampling,
    pub workload: Workload,
    pub uniform: wgpu::Buffer,
    pub tables: wgpu::Buffer,
}

/// What the basis is evaluated at.
pub(super) enum Sampling {
    Grid(Box<Grid>),
    /// So many texels at a time, each as a direction and a colour.
    Rays(usize),
}

impl PlanKey {
    /// On a texture the basis costs less than condensing does up to degree 4, and on a small one up
    /// to 8.
    fn grid(&self) -> Grid {
        let largest_uncondensed = match (self.residence, self.degree) {
            (Residence::Texture { .. }, 0..=4) => 4096,
            (Residence::Texture { .. }, 5..=LOW_DEGREE) => 128,
            _ => 0,
        };
        if self.chart.height() <= largest_uncondensed {
            Grid::of_texels(self.chart)
        } else {
            Grid::new(self.chart, self.degree)
        }
    }
}

impl From<&Patch> for Side {
    /// Two mirror images that walk the same way are on the same lines, and others on their
    /// reflections.
    fn from(patch: &Patch) -> Self {
        let (front, back) = (patch.mirrors[0], patch.mirrors[4]);
        let mut mirrors = 0;
        for (octant, mirror) in patch.mirrors.iter().enumerate() {
            let across = if octant < 4 { front.step[0] } else { back.step[0] };
            let differs = [
                mirror.step[0] != across,
                mirror.step[1] != front.step[1],
                mirror.face != front.face,
            ];
            for (bit, differs) in (3 * octant..).zip(differs) {
                mirrors |= u32::from(differs) << bit;
            }
        }
        Self {
            axes: [0, 1, 2].map(|axis| patch.axes.col(axis).as_vec3().extend(0.0).into()),
            origin: [front.origin[0], back.origin[0], front.origin[1]].map(|line| line as i32),
            face: front.face as u32,
            step: [front.step[0], back.step[0], front.step[1]].map(|step| step as i32),
            mirrors,
        }
    }
}

impl Plan {
    /// Appends the tables that it refers to.
    fn new(
        key: PlanKey,
        grid: &Grid,
        fold: &Fold,
        workload: &Workload,
        tables: &mut Tables,
    ) -> Self {
        let [columns, rows, side_count] = fold.size().map(|n| n as u32);
        let mut plan = Self {
            samples: grid.size().map(|n| n as u32),
            folded: [columns, rows],
            side_count,
            faces: key.chart.faces() as u32,
            degree: key.degree as u32,
            steps: workload.steps,
            is_grey: (key.residence == Residence::Texture { is_grey: true }).into(),
            is_tally: (key.residence == Residence::Host).into(),
            area: key.chart.column_measure().powi(2) as f32,
            column_nodes: tables.add_nodes(&fold.columns),
            row_nodes: tables.add_nodes(&fold.rows),
            column_tiles: tables.add_tiles(&grid.columns),
            row_tiles: tables.add_tiles(&grid.rows),
            column_weights: tables.add_weights(&grid.columns),
            row_weights: tables.add_weights(&grid.rows),
            group_table: tables.add_groups(key.degree),
            ..Self::zeroed()
        };
        if key.chart.kind() == Kind::Cube && key.chart.width() < SERIES_FROM {
            plan.densities = tables.add_densities(fold);
        }
        for (side, patch) in plan.sides.iter_mut().zip(&fold.patches) {
            *side = patch.into();
        }
        plan
    }

    /// The rays are the columns of one row.
    fn of_rays(rays: usize, degree: usize, workload: &Workload, tables: &mut Tables) -> Self {
        Self {
            folded: [rays as u32, 1],
            side_count: 1,
            degree: degree as u32,
            steps: workload.steps,
            is_tally: 1,
            group_table: tables.add_orders(degree),
            ..Self::zeroed()
        }
    }
}

/// Each method appends a table and returns where it starts. Whole numbers are exact: all are below
/// 2²⁴.
#[derive(Default)]
struct Tables(Vec<[f32; 4]>);

impl Tables {
    fn add(&mut self, entries: impl IntoIterator<Item = [f32; 4]>) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend(entries);
        start
    }

    fn add_nodes(&mut self, nodes: &[Node]) -> u32 {
        let entry = |node: &Node| {
            [node.position[0], node.position[1], node.weight, node.is_own_mirror.into()]
        };
        self.add(nodes.iter().map(|node| entry(node).map(|number| number as f32)))
    }

    fn add_densities(&mut self, fold: &Fold) -> u32 {
        let pairs =
            fold.rows.iter().flat_map(|row| fold.columns.iter().map(move |column| (column, row)));
        self.add(pairs.map(|(s, t)| [fold.density(s.position[0], t.position[0]) as f32; 4]))
    }

    fn add_tiles(&mut self, axis: &Axis) -> u32 {
        self.add(axis.bounds.windows(2).map(|tile| [tile[0] as f32, tile[1] as f32, 0.0, 0.0]))
    }

    fn add_weights(&mut self, axis: &Axis) -> u32 {
        self.add(bytemuck::cast_slice(&axis.weights).iter().copied())
    }

    /// At a low degree, each group's coefficients by slot. Otherwise each group is an order.
    fn add_groups(&mut self, degree: usize) -> u32 {
        if degree > LOW_DEGREE {
            return self.add_orders(degree);
        }
        let mut numbers = Vec::new();
        for group in 0..low_basis::groups(degree) {
            numbers.extend(
                low_basis::coefficients(degree, group).into_iter().map(|index| index as f32),
            );
            numbers.resize((group + 1) * low_basis::slots(degree), -1.0);
        }
        self.add(numbers.into_iter().map(|number| [number; 4]))
    }

    /// Where each order's steps start.
    fn add_orders(&mut self, degree: usize) -> u32 {
        let starts: Vec<_> = (0..=degree).map(|m| [self.add_steps(degree, m) as f32; 4]).collect();
        self.add(starts)
    }

    /// One order's recurrence, padded to whole runs.
    fn add_steps(&mut self, degree: usize, m: usize) -> u32 {
        let mut steps: Vec<_> =
            Basis::shared(degree).steps(m).iter().map(|s| [s.g, s.a, s.r, 0.0]).collect();
        steps.resize(steps.len().next_multiple_of(RUN), [0.0; 4]);
        self.add(steps)
    }
}

impl Prepared {
    pub fn new(device: &wgpu::Device, key: PlanKey) -> Result<Self> {
        let mut tables = Tables::default();
        let (plan, workload, sampling) = if key.chart.has_grid() {
            let grid = key.grid();
            let fold = grid.fold();
            let workload = Workload::new(fold.size(), key.degree);
            let plan = Plan::new(key, &grid, &fold, &workload, &mut tables);
            (plan, workload, Sampling::Grid(Box::new(grid)))
        } else {
            let room = buffer_limit(&device.limits()) / (2 * ENTRY_BYTES);
            let rays = key.chart.texels().min(MOST_RAYS).min(room) as usize;
            let workload = Workload::by_order(rays, key.degree);
            (
                Plan::of_rays(rays, key.degree, &workload, &mut tables),
                workload,
                Sampling::Rays(rays),
            )
        };
        let tables = buffer_with(device, bytemuck::cast_slice(&tables.0), BufferUsages::STORAGE)?;
        let uniform = buffer_with(device, bytemuck::bytes_of(&plan), BufferUsages::UNIFORM)?;
        Ok(Self { key, sampling, workload, uniform, tables })
    }

    /// The grid that the texels are condensed into. Those of a cube or a panorama from the host
    /// always are.
    pub fn grid(&self) -> Option<&Grid> {
        match &self.sampling {
            Sampling::Grid(grid) if grid.condensed || self.key.residence == Residence::Host => {
                Some(grid)
            }
            _ => None,
        }
    }

    /// The kernel that takes its samples to coefficients.
    pub fn kernel(&self, has_subgroups: bool) -> Kernel {
        match (&self.sampling, self.grid()) {
            (Sampling::Rays(_), _) => Kernel::Rays,
            (_, Some(_)) => Kernel::project(Loader::Grid, self.key.degree, has_subgroups),
            (_, None) => Kernel::project(Loader::Texture, self.key.degree, has_subgroups),
        }
    }

    /// The size of one probe's samples in the grid's buffer.
    pub fn grid_bytes(&self) -> u64 {
        let entries = match (&self.sampling, self.grid()) {
            (Sampling::Rays(rays), _) => 2 * rays,
            (_, Some(grid)) => self.key.chart.faces() * grid.size().iter().product::<usize>(),
            (_, None) => 0,
        };
        entries as u64 * ENTRY_BYTES
    }

    /// The size of one probe's coefficients, or of one block's partial sums.
    pub fn output_bytes(&self) -> u64 {
        count(self.key.degree) as u64 * ENTRY_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::gpu::kernel::assert_shared_layout;

    #[test]
    fn structs_match_the_shaders() {
        assert_shared_layout!(Side: axes origin face step mirrors);
        assert_shared_layout!(Plan: sides samples folded side_count faces degree steps is_grey
            is_tally area column_nodes row_nodes densities column_tiles row_tiles
            column_weights row_weights group_table);
    }
}
