//! A device's pipelines and plans, each made once, and the dispatches that use them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages};

use super::plan::{ENTRY_BYTES, NUMBERS, Prepared};
use super::source::{Kernel, Loader, REDUCE_THREADS};
use crate::basis::{check_degree, count};
use crate::grid::Grid;
use crate::parallel::lock;
use crate::{Chart, Result};

/// Bound offsets must be multiples of at most this, on every device.
const ALIGNMENT: u64 = NUMBERS as u64 * ENTRY_BYTES;
/// The most scratch memory in one buffer. Larger batches go in rounds.
const MAX_SCRATCH_BYTES: u64 = 64 << 20;

/// Which samples the basis kernels fold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sampling {
    Texels,
    Smallest,
}

pub(super) struct Kernels {
    pub device: wgpu::Device,
    has_subgroups: bool,
    shared_layout: wgpu::BindGroupLayout,
    chunk_layout: wgpu::BindGroupLayout,
    texture_layout: wgpu::BindGroupLayout,
    /// The number n at offset n x [`ALIGNMENT`]. An offset passes it with no write to a buffer, which
    /// would land before everything else in the same submit.
    numbers: wgpu::Buffer,
    pipelines: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
    plans: Mutex<HashMap<(Chart, usize, Sampling), Arc<Prepared>>>,
}

/// Some probes' projection, bound to the buffers that it works in.
pub(super) struct Job<'a> {
    kernels: &'a Kernels,
    prepared: &'a Prepared,
    probes: u32,
    bindings: wgpu::BindGroup,
    /// The coefficients between the start of the bound output and ours.
    output_skip: u32,
}

/// The buffers between the kernels. The grid must be zero before the first condensing.
pub(super) struct Scratch {
    pub grid: wgpu::Buffer,
    pub partials: wgpu::Buffer,
}

impl Kernels {
    pub fn new(device: wgpu::Device) -> Self {
        let layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let [plan, number] = [false, true].map(|dynamic| buffer(BufferBindingType::Uniform, dynamic));
        let [read, write] = [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }, false));
        let numbers: Vec<_> = (0..NUMBERS).map(|n| [n; ALIGNMENT as usize / 4]).collect();
        Self {
            has_subgroups: device.features().contains(wgpu::Features::SUBGROUP)
                && device.adapter_info().subgroup_min_size >= 4,
            shared_layout: layout(&[plan, read, number, write, write, write]),
            chunk_layout: layout(&[read, read]),
            texture_layout: layout(&[BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: false },
                view_dimension: wgpu::TextureViewDimension::D2Array,
                multisampled: false,
            }]),
            numbers: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("shproj numbers"),
                contents: bytemuck::cast_slice(numbers.as_flattened()),
                usage: BufferUsages::UNIFORM,
            }),
            pipelines: Mutex::default(),
            plans: Mutex::default(),
            device,
        }
    }

    pub fn prepare(&self, chart: Chart, degree: usize, sampling: Sampling) -> Result<Arc<Prepared>> {
        check_degree(degree)?;
        let mut plans = lock(&self.plans);
        if let Some(prepared) = plans.get(&(chart, degree, sampling)) {
            return Ok(prepared.clone());
        }
        let grid = if sampling == Sampling::Texels { Grid::of_texels(chart) } else { Grid::new(chart, degree) };
        let prepared = Arc::new(Prepared::new(&self.device, grid, degree)?);
        plans.insert((chart, degree, sampling), prepared.clone());
        Ok(prepared)
    }

    /// How many probes one job can take, if each needs `grid_bytes` of the grid.
    pub fn probes_per_round(&self, prepared: &Prepared, grid_bytes: u64) -> u32 {
        let room = super::buffer_limit(&self.device).min(MAX_SCRATCH_BYTES).saturating_sub(ALIGNMENT);
        let layers = self.device.limits().max_compute_workgroups_per_dimension;
        ((room / grid_bytes.max(prepared.partial_bytes())) as u32)
            .min(layers / prepared.grid.chart.faces() as u32)
            .max(1)
    }

    /// A job that writes the coefficients of `probes` probes at `offset` in `output`.
    pub fn job<'a>(
        &'a self,
        prepared: &'a Prepared,
        probes: u32,
        scratch: &Scratch,
        output: &wgpu::Buffer,
        offset: u64,
    ) -> Job<'a> {
        let range = |buffer, offset, size| {
            BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) })
        };
        let skip = offset % ALIGNMENT;
        let resources = [
            prepared.uniform.as_entire_binding(),
            prepared.tables.as_entire_binding(),
            range(&self.numbers, 0, ENTRY_BYTES),
            scratch.grid.as_entire_binding(),
            scratch.partials.as_entire_binding(),
            range(output, offset - skip, skip + u64::from(probes) * prepared.output_bytes()),
        ];
        let bindings = self.bind(&self.shared_layout, resources);
        Job { kernels: self, prepared, probes, bindings, output_skip: (skip / ENTRY_BYTES) as u32 }
    }

    pub fn bind_chunk(&self, chunk: &wgpu::Buffer) -> wgpu::BindGroup {
        self.bind(&self.chunk_layout, [chunk.as_entire_binding(), chunk.as_entire_binding()])
    }

    pub fn bind_texture(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.bind(&self.texture_layout, [BindingResource::TextureView(view)])
    }

    fn bind<const N: usize>(&self, layout: &wgpu::BindGroupLayout, resources: [BindingResource; N]) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    fn pipeline(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        lock(&self.pipelines).entry(kernel).or_insert_with(|| self.compile(kernel)).clone()
    }

    fn compile(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        let label = format!("shproj {kernel:?}");
        let source = wgpu::ShaderSource::Wgsl(kernel.wgsl().into());
        let texels = match kernel.loader() {
            Loader::Grid => None,
            Loader::Chunk => Some(&self.chunk_layout),
            Loader::Texture { .. } => Some(&self.texture_layout),
        };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: Some(&self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&self.shared_layout), texels],
                ..Default::default()
            })),
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source }),
            entry_point: None,
            // Every kernel writes its shared memory before it uses what it reads.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

impl Scratch {
    pub fn empty(device: &wgpu::Device) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some("shproj"), size: ENTRY_BYTES, usage, mapped_at_creation: false };
        Self { grid: device.create_buffer(&descriptor), partials: device.create_buffer(&descriptor) }
    }

    /// Replaces a buffer that is too small by a zeroed one.
    pub fn grow(&mut self, device: &wgpu::Device, grid_bytes: u64, partial_bytes: u64) -> Result<()> {
        for (buffer, bytes) in [(&mut self.grid, grid_bytes), (&mut self.partials, partial_bytes)] {
            if buffer.size() < bytes {
                *buffer = super::buffer(device, bytes, buffer.usage())?;
            }
        }
        Ok(())
    }
}

/// The caller binds the texels of a chunk or a texture as group 1.
impl Job<'_> {
    /// Adds `windows` windows, each over at most `tiles` tiles, to the grid.
    pub fn condense(&self, pass: &mut wgpu::ComputePass, loader: Loader, tiles: [usize; 2], windows: u32) {
        self.dispatch(pass, Kernel::Condense(loader), 0, [tiles[0] as u32, tiles[1] as u32, windows]);
    }

    /// Makes the partial sums of one of the plan's slices.
    pub fn project(&self, pass: &mut wgpu::ComputePass, loader: Loader, slice: u32) {
        let (kernel, plan) =
            (Kernel::project(loader, self.prepared.degree, self.kernels.has_subgroups), &self.prepared.plan);
        self.dispatch(pass, kernel, slice, [plan.partials, plan.groups.div_ceil(plan.slices), self.probes]);
    }

    /// Adds up the partial sums into the output.
    pub fn reduce(&self, pass: &mut wgpu::ComputePass) {
        let threads = count(self.prepared.degree) as u32 * self.prepared.plan.lanes;
        self.dispatch(
            pass,
            Kernel::Reduce,
            self.output_skip,
            [threads.div_ceil(REDUCE_THREADS as u32), 1, self.probes],
        );
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass, kernel: Kernel, number: u32, [x, y, z]: [u32; 3]) {
        pass.set_pipeline(&self.kernels.pipeline(kernel));
        pass.set_bind_group(0, &self.bindings, &[number * ALIGNMENT as u32]);
        pass.dispatch_workgroups(x, y, z);
    }
}
