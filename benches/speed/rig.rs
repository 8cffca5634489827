//! A device, and the ways to time work on it.

use std::time::Instant;

use rayon::prelude::*;
use shproj::wgpu::{self, BufferUsages, Features};

use crate::cubes::Cubes;

/// Metal allows only about 2000 passes in a submit, and some work takes four.
const MOST_REPEATS: u32 = 400;

pub struct Rig {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub is_software: bool,
    timestamps: Option<wgpu::QuerySet>,
}

/// The least time of several runs after a first one, in seconds.
pub fn best_of(runs: usize, mut run: impl FnMut() -> f64) -> f64 {
    run();
    (0..runs).map(|_| run()).fold(f64::INFINITY, f64::min)
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

impl Rig {
    /// Opens the best adapter, with all its limits, and names it.
    pub fn open() -> Self {
        let adapter =
            shproj::gpu::adapters().into_iter().next().expect("the benchmark needs a GPU adapter");
        let info = adapter.get_info();
        let is_software = info.device_type == wgpu::DeviceType::Cpu;
        let caution = if is_software {
            "\nThis is a SOFTWARE adapter: these are not a GPU's times."
        } else {
            ""
        };
        println!(
            "{}, {:?}, {} {}{caution}",
            info.name, info.backend, info.driver, info.driver_info
        );
        let timing = Features::TIMESTAMP_QUERY | Features::TIMESTAMP_QUERY_INSIDE_ENCODERS;
        let required_features = adapter.features() & (Features::SUBGROUP | timing);
        let descriptor = wgpu::DeviceDescriptor {
            required_features,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        let queries =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let timestamps =
            required_features.contains(timing).then(|| device.create_query_set(&queries));
        let clock = if timestamps.is_some() {
            "timestamp queries"
        } else {
            "the CPU's clock, around whole submits"
        };
        println!("Resident textures are timed by {clock}.");
        Self { device, queue, is_software, timestamps }
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn output(&self, size: u64) -> wgpu::Buffer {
        self.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub fn upload(&self, cubes: &Cubes) -> wgpu::Texture {
        let side = cubes.size as u32;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: 6 * cubes.count as u32,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba16Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let bytes = bytemuck::cast_slice(&cubes.texels);
        wgpu::util::DeviceExt::create_texture_with_data(
            &self.device,
            &self.queue,
            &descriptor,
            Default::default(),
            bytes,
        )
    }

    /// The seconds that the recorded work takes on the GPU. Short work is repeated within a submit,
    /// to fill about 50 ms, and the best of several averages is taken.
    pub fn time(&self, mut record: impl FnMut(&mut wgpu::CommandEncoder)) -> f64 {
        let mut run = |repeats: u32| {
            self.time_once(|encoder| (0..repeats).for_each(|_| record(encoder)))
                / f64::from(repeats)
        };
        let once = best_of(1, || run(1));
        if once > 0.5 {
            once
        } else {
            best_of(5, || run(((0.05 / once).ceil() as u32).min(MOST_REPEATS)))
        }
    }

    /// The seconds between timestamps before and after the recorded work, or else for its whole
    /// submit.
    pub fn time_once(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> f64 {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let Some(queries) = &self.timestamps else {
            record(&mut encoder);
            return self.submit(encoder);
        };
        let resolved = self.buffer(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        encoder.write_timestamp(queries, 0);
        record(&mut encoder);
        encoder.write_timestamp(queries, 1);
        encoder.resolve_query_set(queries, 0..2, &resolved, 0);
        self.submit(encoder);
        let [first, last]: [u64; 2] = self.download(&resolved)[0];
        assert!(last > first, "the GPU's clock did not advance");
        (last - first) as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9
    }

    fn submit(&self, encoder: wgpu::CommandEncoder) -> f64 {
        let commands = encoder.finish();
        seconds(|| {
            self.queue.submit([commands]);
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap()
        })
    }

    pub fn download<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        let mapped = self.buffer(buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &mapped, 0, buffer.size());
        encoder.map_buffer_on_submit(&mapped, wgpu::MapMode::Read, .., Result::unwrap);
        self.submit(encoder);
        bytemuck::pod_collect_to_vec(&mapped.get_mapped_range(..).unwrap())
    }
}

/// Reads every number on every thread, and does nearly nothing with them.
pub fn read_through(texels: &[f32]) -> Option<u32> {
    let combine = |part: &[f32]| part.iter().fold(0, |bits, value| bits ^ value.to_bits());
    texels.par_chunks(1 << 18).map(combine).max()
}
