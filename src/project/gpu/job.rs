//! The dispatches that project some probes, and the buffers between them.

use std::ops::Range;

use wgpu::{BufferUsages, ComputePass};

use super::device::{buffer, buffer_limit};
use super::kernel::{Kernel, Loader, REDUCE_THREADS};
use super::limits::{ALIGNMENT, check_workgroups};
use super::pipelines::{Pipelines, part_of};
use super::plan::{ENTRY_BYTES, Prepared, Residence};
use crate::error::Result;
use crate::sphere::basis::count;

/// The most scratch memory in one buffer, unless one probe needs more. Larger batches go in rounds.
const MAX_SCRATCH_BYTES: u64 = 64 << 20;

/// How a plan's probes are fitted to a device.
pub(super) struct Rounds<'a> {
    pipelines: &'a Pipelines,
    prepared: &'a Prepared,
    /// The probes in one job.
    pub length: u32,
    /// The blocks that a job of few probes may share among them.
    spare_blocks: u32,
}

/// The buffers between the kernels. The grid must be zero before the first condensing.
pub(super) struct Scratch {
    pub grid: wgpu::Buffer,
    partials: wgpu::Buffer,
}

/// One round's projection, bound to the buffers that it works in. The caller binds the texels of a
/// chunk or a texture as group 1.
pub(super) struct Job<'a> {
    pipelines: &'a Pipelines,
    prepared: &'a Prepared,
    probes: u32,
    blocks: u32,
    plan_bindings: Option<wgpu::BindGroup>,
    sums_bindings: wgpu::BindGroup,
    // Compiled even if this job has one block, so that a later one of the same shape need not wait
    // for it.
    reduce: wgpu::ComputePipeline,
}

impl<'a> Rounds<'a> {
    /// For a batch of `probes` probes.
    pub fn new(pipelines: &'a Pipelines, prepared: &'a Prepared, probes: usize) -> Self {
        let (workload, workgroups) =
            (&prepared.workload, pipelines.limits.max_compute_workgroups_per_dimension);
        let room = buffer_limit(&pipelines.limits).min(MAX_SCRATCH_BYTES).saturating_sub(ALIGNMENT);
        let blocks_in_room = (room / prepared.output_bytes()) as u32;
        let length = u32::try_from(probes)
            .unwrap_or(u32::MAX)
            .min((room / prepared.grid_bytes().max(1)) as u32)
            .min(blocks_in_room / workload.blocks(workload.deepest))
            .min(workgroups / prepared.key.chart.faces() as u32)
            .min(workload.most_probes());
        // From the host a probe has the same blocks, and so the same bytes, in any alike.
        let spare_blocks = match prepared.key.residence {
            Residence::Host => 0,
            Residence::Texture { .. } => workload.busy_blocks().min(blocks_in_room).min(workgroups),
        };
        Self { pipelines, prepared, length: length.max(1), spare_blocks }
    }

    /// Buffers that serve any of the jobs. Those of `earlier` are taken if they are large enough.
    pub fn scratch(&self, earlier: Option<&Scratch>) -> Result<Scratch> {
        let at_least = |bytes: u64, earlier: Option<&wgpu::Buffer>| match earlier {
            Some(earlier) if earlier.size() >= bytes => Ok(earlier.clone()),
            _ => buffer(
                &self.pipelines.device,
                bytes.max(ENTRY_BYTES),
                BufferUsages::STORAGE | BufferUsages::COPY_DST,
            ),
        };
        let workload = &self.prepared.workload;
        let blocks = (self.length * workload.blocks(workload.deepest)).max(self.spare_blocks);
        let grid_bytes = u64::from(self.length) * self.prepared.grid_bytes();
        let partial_bytes = u64::from(blocks) * self.prepared.output_bytes();
        Ok(Scratch {
            grid: at_least(grid_bytes, earlier.map(|scratch| &scratch.grid))?,
            partials: at_least(partial_bytes, earlier.map(|scratch| &scratch.partials))?,
        })
    }

    /// A job that writes the coefficients of `probes` probes at `offset` in `output`.
    pub fn job(
        &self,
        probes: u32,
        scratch: &Scratch,
        output: &wgpu::Buffer,
        offset: u64,
    ) -> Result<Job<'a>> {
        let Self { pipelines, prepared, .. } = *self;
        let depth = prepared.workload.depth(self.spare_blocks / probes);
        let blocks = prepared.workload.blocks(depth);
        let skip = offset % ALIGNMENT;
        let resources = [
            prepared.uniform.as_entire_binding(),
            prepared.tables.as_entire_binding(),
            scratch.grid.as_entire_binding(),
            pipelines.number(0),
            pipelines.number(depth),
            pipelines.number(lanes(blocks)),
            pipelines.number((skip / ENTRY_BYTES) as u32),
            scratch.partials.as_entire_binding(),
            part_of(output, offset - skip, skip + u64::from(probes) * prepared.output_bytes()),
        ];
        let job = Job {
            pipelines,
            prepared,
            probes,
            blocks,
            plan_bindings: prepared
                .grid()
                .map(|_| pipelines.bind(&pipelines.plan_layout, &resources[..3])),
            sums_bindings: pipelines.bind(&pipelines.sums_layout, &resources),
            reduce: pipelines.get(Kernel::Reduce),
        };
        check_workgroups(&pipelines.limits, job.longest_dispatch())?;
        Ok(job)
    }
}

/// The threads that add up a coefficient's partial sums: a power of two, which leaves each about
/// four.
fn lanes(blocks: u32) -> u32 {
    (blocks / 4).next_power_of_two().min(REDUCE_THREADS as u32)
}

impl Job<'_> {
    /// Adds `regions` regions, each over at most `tiles` tiles, to the grid.
    pub fn condense(
        &self,
        pass: &mut ComputePass,
        loader: Loader,
        tiles: [usize; 2],
        regions: u32,
    ) {
        pass.set_pipeline(&self.pipelines.get(Kernel::Condense(loader)));
        pass.set_bind_group(0, &self.plan_bindings, &[]);
        pass.dispatch_workgroups(tiles[0] as u32, tiles[1] as u32, regions);
    }

    /// The groups of coefficients that are little enough work for one submit.
    pub fn slices(&self) -> impl Iterator<Item = Range<u32>> + use<> {
        self.prepared.workload.slices(self.probes)
    }

    /// Projects one of the slices. The last also completes the output.
    pub fn project(&self, pass: &mut ComputePass, groups: Range<u32>) {
        let kernel = self.prepared.kernel(self.pipelines.has_subgroups);
        pass.set_pipeline(&self.pipelines.get(kernel));
        pass.set_bind_group(0, &self.sums_bindings, &[groups.start * ALIGNMENT as u32]);
        pass.dispatch_workgroups(groups.len() as u32, self.blocks, self.probes);
        if groups.end == self.prepared.workload.groups && self.blocks > 1 {
            pass.set_pipeline(&self.reduce);
            pass.dispatch_workgroups(self.reducing_workgroups(), 1, self.probes);
        }
    }

    fn reducing_workgroups(&self) -> u32 {
        (count(self.prepared.key.degree) as u32 * lanes(self.blocks))
            .div_ceil(REDUCE_THREADS as u32)
    }

    /// The most workgroups along any axis of any dispatch.
    fn longest_dispatch(&self) -> u32 {
        let Prepared { key, workload, .. } = self.prepared;
        let [across, down] = self.prepared.grid().map_or([0; 2], |grid| grid.tiles());
        let layers = self.probes * key.chart.faces() as u32;
        let axes = [
            across as u32,
            down as u32,
            layers,
            workload.groups,
            self.blocks,
            self.reducing_workgroups(),
        ];
        axes.into_iter().fold(0, u32::max)
    }
}
