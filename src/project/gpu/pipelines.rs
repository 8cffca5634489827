//! What is made once on a device: layouts, pipelines and plans.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use wgpu::{BindGroupLayout, BindingResource, BindingType, BufferBindingType, BufferUsages};

use super::device::buffer_with;
use super::kernel::{Kernel, LEAST_SUBGROUP, Loader};
use super::limits::{ALIGNMENT, NUMBERS, check_device};
use super::plan::{ENTRY_BYTES, PlanKey, Prepared};
use super::plan_cache::PlanCache;
use crate::error::Result;
use crate::exec::parallel::lock;

pub(super) struct Pipelines {
    pub device: wgpu::Device,
    pub limits: wgpu::Limits,
    pub has_subgroups: bool,
    /// Group 0: the bindings of `shaders/plan.wgsl`, alone or with those of `shaders/sums.wgsl`.
    pub plan_layout: BindGroupLayout,
    pub sums_layout: BindGroupLayout,
    /// Or those of `shaders/blur.wgsl`.
    pub blur_layout: BindGroupLayout,
    /// Group 1: the texels.
    chunk_layout: BindGroupLayout,
    texture_layout: BindGroupLayout,
    /// The number n at offset n x [`ALIGNMENT`]. An offset passes it with no write to a buffer,
    /// which would land before everything else in the same submit.
    numbers: wgpu::Buffer,
    compiled: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
    plans: Mutex<PlanCache>,
}

impl Pipelines {
    /// Fails if the device is too small.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let limits = device.limits();
        check_device(&limits)?;
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer {
            ty,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let [uniform, dynamic] =
            [false, true].map(|is_dynamic| buffer(BufferBindingType::Uniform, is_dynamic));
        let [read, write] =
            [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }, false));
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let numbers: Vec<_> = (0..NUMBERS).map(|n| [n; ALIGNMENT as usize / 4]).collect();
        Ok(Self {
            device: device.clone(),
            limits,
            has_subgroups: has_usable_subgroups(device),
            plan_layout: layout(device, &[uniform, read, write]),
            sums_layout: layout(
                device,
                &[uniform, read, write, dynamic, uniform, uniform, uniform, write, write],
            ),
            blur_layout: layout(device, &[read, write]),
            chunk_layout: layout(device, &[read, read]),
            texture_layout: layout(device, &[texture]),
            numbers: buffer_with(
                device,
                bytemuck::cast_slice(numbers.as_flattened()),
                BufferUsages::UNIFORM,
            )?,
            compiled: Mutex::default(),
            plans: Mutex::default(),
        })
    }

    pub fn prepare(&self, key: PlanKey) -> Result<Arc<Prepared>> {
        lock(&self.plans).get(&self.device, key)
    }

    /// A uniform that holds `number`.
    pub fn number(&self, number: u32) -> BindingResource<'_> {
        part_of(&self.numbers, u64::from(number) * ALIGNMENT, ENTRY_BYTES)
    }

    pub fn bind_chunk(&self, chunk: &wgpu::Buffer) -> wgpu::BindGroup {
        self.bind(&self.chunk_layout, &[chunk.as_entire_binding(), chunk.as_entire_binding()])
    }

    pub fn bind_texture(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.bind(&self.texture_layout, &[BindingResource::TextureView(view)])
    }

    pub fn bind(&self, layout: &BindGroupLayout, resources: &[BindingResource]) -> wgpu::BindGroup {
        let numbered = (0..).zip(resources.iter().cloned());
        let entries: Vec<_> = numbered
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub fn get(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        lock(&self.compiled).entry(kernel).or_insert_with(|| self.compile(kernel)).clone()
    }

    fn compile(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        let label = format!("shproj {}", kernel.name());
        let source = wgpu::ShaderSource::Wgsl(kernel.wgsl().into());
        let first = match kernel {
            Kernel::Condense(_) => &self.plan_layout,
            Kernel::Blur => &self.blur_layout,
            _ => &self.sums_layout,
        };
        let bind_group_layouts: &[_] = match kernel.loader() {
            Loader::Grid => &[Some(first)],
            Loader::Chunk => &[Some(first), Some(&self.chunk_layout)],
            Loader::Texture => &[Some(first), Some(&self.texture_layout)],
        };
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        // Those that share no bindings with others take the layout that their source gives.
        let is_alone = matches!(kernel, Kernel::Finish(_));
        let layout = (!is_alone).then(|| self.device.create_pipeline_layout(&layout));
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: layout.as_ref(),
            module: &self
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source }),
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

/// A browser would need `enable subgroups;`, which naga refuses, and not all have `subgroup_id`.
fn has_usable_subgroups(device: &wgpu::Device) -> bool {
    let adapter = device.adapter_info();
    device.features().contains(wgpu::Features::SUBGROUP)
        && adapter.subgroup_min_size >= LEAST_SUBGROUP as u32
        && adapter.backend != wgpu::Backend::BrowserWebGpu
}

fn layout(device: &wgpu::Device, types: &[BindingType]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

pub(super) fn part_of(buffer: &wgpu::Buffer, offset: u64, size: u64) -> BindingResource<'_> {
    BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset,
        size: wgpu::BufferSize::new(size),
    })
}
