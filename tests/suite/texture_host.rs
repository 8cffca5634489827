//! A program that owns a device and its textures, and texels in each format.

use std::sync::LazyLock;

use shproj::Chart;
use shproj::glam::{DVec3, Vec4};
use shproj::gpu::{Output, Probe, Probes, TextureProjector};
use shproj::half::f16;
use shproj::wgpu::util::DeviceExt;
use shproj::wgpu::{self, BufferUsages, Features, TextureFormat, TextureUsages};

use crate::support::*;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub projector: TextureProjector,
}

/// A device whose only optional feature is the one that BC6H textures need.
pub fn host() -> Option<&'static Host> {
    static HOST: LazyLock<Host> =
        LazyLock::new(|| Host::new(Features::TEXTURE_COMPRESSION_BC, Default::default()).unwrap());
    adapter().map(|_| &*HOST)
}

/// That device and, at the degrees that use them, one with subgroups.
pub fn hosts(degree: usize) -> Vec<&'static Host> {
    static WITH_SUBGROUPS: LazyLock<Host> =
        LazyLock::new(|| Host::new(Features::SUBGROUP, Default::default()).unwrap());
    let Some(plain) = host() else { return Vec::new() };
    if degree <= 4 { vec![plain, &WITH_SUBGROUPS] } else { vec![plain] }
}

pub fn descriptor(
    chart: Chart,
    probes: usize,
    format: TextureFormat,
) -> wgpu::TextureDescriptor<'static> {
    let [width, height, depth_or_array_layers] =
        [chart.width(), chart.height(), probes * chart.faces()].map(|n| n as u32);
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub fn rgba(scenes: &[Scene]) -> Vec<u8> {
    let texels: Vec<_> = scenes
        .iter()
        .flat_map(|scene| &scene.texels)
        .map(|&[r, g, b]| [r, g, b, f32::NAN])
        .collect();
    bytemuck::cast_slice(&texels).to_vec()
}

impl Host {
    pub fn new(features: Features, limits: wgpu::Limits) -> Option<Self> {
        device(features, limits).map(|(device, queue)| Self {
            projector: TextureProjector::new(&device),
            device,
            queue,
        })
    }

    pub fn upload(&self, descriptor: &wgpu::TextureDescriptor, bytes: &[u8]) -> wgpu::Texture {
        self.device.create_texture_with_data(
            &self.queue,
            descriptor,
            wgpu::util::TextureDataOrder::MipMajor,
            bytes,
        )
    }

    pub fn floats(&self, scenes: &[Scene]) -> wgpu::Texture {
        self.upload(
            &descriptor(scenes[0].chart, scenes.len(), TextureFormat::Rgba32Float),
            &rgba(scenes),
        )
    }

    /// A storage buffer that starts with `entries`.
    pub fn buffer(&self, entries: &[[f32; 4]]) -> wgpu::Buffer {
        let (contents, usage) =
            (bytemuck::cast_slice(entries), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let recorded = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        recorded
    }

    pub fn read(&self, output: &Output) -> Vec<Probe> {
        self.projector.read_blocking(output).unwrap().into_iter().map(Result::unwrap).collect()
    }

    pub fn project(&self, probes: &Probes, count: usize, degree: usize) -> Vec<Probe> {
        let buffer = self.buffer(&vec![[0.0; 4]; count * (degree + 1).pow(2)]);
        let probes =
            self.read(&self.submit(|encoder| {
                self.projector.record(encoder, probes, degree, &buffer, 0).unwrap()
            }));
        assert_eq!(probes.len(), count);
        probes
    }

    pub fn download(&self, buffer: &wgpu::Buffer) -> Vec<[f32; 4]> {
        let (size, usage) = (buffer.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mapped = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &mapped, 0, size));
        let (done, wait) = std::sync::mpsc::channel();
        mapped.map_async(wgpu::MapMode::Read, .., move |mapped| done.send(mapped).unwrap());
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        wait.recv().unwrap().unwrap();
        bytemuck::pod_collect_to_vec(&mapped.get_mapped_range(..).unwrap())
    }

    /// The value of a WGSL expression in `d` at each direction. `buffers` are bound from 1 on.
    pub fn evaluate(
        &self,
        library: &str,
        expression: &str,
        buffers: &[&wgpu::Buffer],
        directions: &[DVec3],
    ) -> Vec<DVec3> {
        let resources: Vec<_> = buffers.iter().map(|buffer| buffer.as_entire_binding()).collect();
        self.evaluate_with(library, expression, &resources, directions)
    }

    pub fn evaluate_with(
        &self,
        library: &str,
        expression: &str,
        resources: &[wgpu::BindingResource],
        directions: &[DVec3],
    ) -> Vec<DVec3> {
        let source = format!(
            "{library}
            @group(0) @binding(0) var<storage, read_write> io: array<vec4f>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                let d = io[id.x].xyz;
                io[id.x] = vec4({expression}, 0.0);
            }}"
        );
        let module = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(module),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let io =
            self.buffer(&Vec::from_iter(directions.iter().map(|d| d.as_vec3().extend(0.0).into())));
        let resources = [&[io.as_entire_binding()], resources].concat();
        let entries = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let (layout, entries) = (&pipeline.get_bind_group_layout(0), &Vec::from_iter(entries));
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        self.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(directions.len() as u32, 1, 1);
        });
        self.download(&io)
            .into_iter()
            .map(|value| Vec4::from(value).truncate().as_dvec3())
            .collect()
    }
}

/// Random bytes for one texel or block, and the colours that the format's specification gives them.
pub fn random_block(format: TextureFormat, random: &mut Random) -> (Vec<u8>, Vec<[f32; 3]>) {
    let bits = random.below(1 << 32) as u32;
    let field = |shift: u32, width: u32| bits >> shift & ((1 << width) - 1);
    let floats = [0; 4].map(|_| f16::from_f64(10.0 * random.unit()));
    let rgb = [0, 1, 2].map(|c| floats[c].to_f32());
    let (bytes, colour) = match format {
        TextureFormat::Rgba16Float => (bytemuck::bytes_of(&floats).to_vec(), rgb),
        TextureFormat::Rgba32Float => (bytemuck::bytes_of(&floats.map(f16::to_f32)).to_vec(), rgb),
        TextureFormat::R16Float => (floats[0].to_le_bytes().to_vec(), [rgb[0]; 3]),
        TextureFormat::R32Float => (rgb[0].to_le_bytes().to_vec(), [rgb[0]; 3]),
        TextureFormat::R8Unorm => (vec![bits as u8], [field(0, 8) as f32 / 255.0; 3]),
        TextureFormat::Rgba8UnormSrgb => (
            (bits | 0xff << 24).to_le_bytes().to_vec(),
            [0, 8, 16].map(|shift| srgb(field(shift, 8) as f32 / 255.0)),
        ),
        TextureFormat::Rgb9e5Ufloat => (
            bits.to_le_bytes().to_vec(),
            [0, 9, 18].map(|shift| field(shift, 9) as f32 * 2_f32.powi(field(27, 5) as i32 - 24)),
        ),
        TextureFormat::Rg11b10Ufloat => {
            // These are half floats without the sign and the last bits of the mantissa.
            let [r, g, b] = [0, 1, 2].map(|c| u32::from(floats[c].to_bits()) >> [4, 4, 5][c]);
            (
                (r | g << 11 | b << 22).to_le_bytes().to_vec(),
                [r << 4, g << 4, b << 5].map(|bits| f16::from_bits(bits as u16).to_f32()),
            )
        }
        _ => {
            // BC6H's mode 11, in which any bits are valid.
            let mut block = [0; 16].map(|_| random.below(256) as u8);
            block[0] = block[0] & 0xe0 | 3;
            let mut colours = [[0.0; 3]; 16];
            bcdec_rs::bc6h_float(&block, colours.as_flattened_mut(), 12, false);
            return (block.to_vec(), colours.to_vec());
        }
    };
    (bytes, vec![colour])
}

pub fn srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn random_scene(chart: Chart, format: TextureFormat, random: &mut Random) -> (Vec<u8>, Scene) {
    let side = format.block_dimensions().0 as usize;
    let (mut bytes, mut scene) = (Vec::new(), Scene::black(chart));
    for [face, x, y] in places(chart).filter(|[_, x, y]| x % side == 0 && y % side == 0) {
        let (block, colours) = random_block(format, random);
        bytes.extend(block);
        for (i, colour) in colours
            .into_iter()
            .enumerate()
            .filter(|(i, _)| x + i % side < chart.width() && y + i / side < chart.height())
        {
            scene = scene.with([face, x + i % side, y + i / side], colour);
        }
    }
    (bytes, scene)
}
