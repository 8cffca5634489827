//! Renders a room into a grid of light probes, projects and derings them, blends them into a
//! history, stores that in a volume and shades from it, all in one command encoder.
//!
//! `cargo run --release --example probe_grid [PICTURE.png]`

use shproj::glam::{Mat4, Vec3, camera};
use shproj::gpu::{EVALUATE_WGSL, Output, Probes, TextureProjector, Volume};
use shproj::wgpu::util::{BufferInitDescriptor, DeviceExt};
use shproj::wgpu::{self, BindingResource, BufferUsages, TextureFormat, TextureUsages};
use shproj::{Channels, Chart, Environment, Image};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const GRID: [u32; 3] = [3, 3, 2];
const PROBES: u32 = GRID[0] * GRID[1] * GRID[2];
const WINDOW: &str = "hann:12";
const FACE_SIZE: u32 = 64;
const PICTURE_SIZE: u32 = 512;
/// The walls, in the order +X -X +Y -Y +Z -Z, and the window.
const COLOURS: [[f32; 3]; 7] = [
    [0.05, 0.5, 0.08],
    [0.55, 0.04, 0.03],
    [0.5; 3],
    [0.12, 0.1, 0.08],
    [0.3; 3],
    [0.06, 0.12, 0.5],
    [4.0, 3.4, 2.4],
];

/// Each face's forward and up directions, in the order of a cube's layers.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

/// The camera for one face. It is left-handed whatever your world is, because cube faces are. In a
/// right-handed engine it therefore reverses the winding, so cull the other side in these passes.
fn face_camera(position: Vec3, (forward, up): (Vec3, Vec3)) -> Mat4 {
    camera::lh::proj::directx::perspective(90_f32.to_radians(), 1.0, 0.01, 10.0)
        * camera::lh::view::look_to_mat4(position, forward, up)
}

fn positions() -> impl Iterator<Item = Vec3> + Clone {
    (0..PROBES)
        .map(|i| Vec3::new((i % 3) as f32, (i / 3 % 3) as f32, (i / 9 * 2) as f32) * 0.62 - 0.62)
}

fn main() -> Result {
    let adapter = shproj::gpu::adapters().into_iter().next().ok_or("no GPU adapter")?;
    run(&adapter, std::env::args_os().nth(1).unwrap_or("probe_grid.png".into()).as_ref())
}

fn run(adapter: &wgpu::Adapter, path: &std::path::Path) -> Result {
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let buffer = |size, usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    };
    let cubes = target(
        &device,
        FACE_SIZE,
        6 * PROBES,
        TextureFormat::Rgba16Float,
        TextureUsages::TEXTURE_BINDING,
    );
    let picture =
        target(&device, PICTURE_SIZE, 1, TextureFormat::Rgba8UnormSrgb, TextureUsages::COPY_SRC);
    let coefficients = buffer(Output::size(2, PROBES), BufferUsages::STORAGE);
    let history = Output::new(
        &buffer(Output::size(2, PROBES), BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        0,
        2,
        PROBES,
    )?;
    let volume = device.create_texture(&Volume::L2.descriptor(GRID));
    let linear = wgpu::FilterMode::Linear;
    let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: linear,
        min_filter: linear,
        ..Default::default()
    });
    let pixels = buffer(
        (4 * PICTURE_SIZE * PICTURE_SIZE).into(),
        BufferUsages::MAP_READ | BufferUsages::COPY_DST,
    );

    let cameras = positions()
        .flat_map(|position| FACES.map(|face| face_camera(position, face).to_cols_array()));
    let vectors =
        positions().chain(COLOURS.map(Vec3::from)).map(|vector| vector.extend(1.0).to_array());
    let scene: Vec<f32> = cameras.flatten().chain(vectors.flatten()).collect();
    let scene = BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&scene),
        usage: BufferUsages::UNIFORM,
    };
    let scene = device.create_buffer_init(&scene);
    let room = Pass::new(&device, "room", &cubes, &[scene.as_entire_binding()]);
    let view = volume.create_view(&Default::default());
    let resources = [
        scene.as_entire_binding(),
        BindingResource::TextureView(&view),
        BindingResource::Sampler(&sampler),
    ];
    let shading = Pass::new(&device, "picture", &picture, &resources);
    let projector = TextureProjector::new(&device);

    // One frame.
    let mut encoder = device.create_command_encoder(&Default::default());
    for layer in 0..6 * PROBES {
        room.draw(&mut encoder, &cubes, layer, 14);
    }
    let fresh = projector.record(&mut encoder, &Probes::new(&cubes), 2, &coefficients, 0)?;
    projector.window(&mut encoder, &fresh, WINDOW.parse()?)?;
    projector.dering(&mut encoder, &fresh)?;
    // The first frame starts the history. Later ones would take 0.1 or so.
    projector.blend(&mut encoder, &fresh, &history, 1.0)?;
    projector.store(&mut encoder, &history, Volume::L2, &volume)?;
    shading.draw(&mut encoder, &picture, 0, 3);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * PICTURE_SIZE), ..Default::default() };
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
        picture.size(),
    );
    encoder.map_buffer_on_submit(&pixels, wgpu::MapMode::Read, .., |_| {});
    queue.submit([encoder.finish()]);

    // A face that is turned, mirrored or out of order would disagree with rays cast on the CPU.
    for (probe, position) in projector.read_blocking(&history)?.into_iter().zip(positions()) {
        let (expected, _) = cast_rays(position)?.windowed(WINDOW.parse()?).deringed()?;
        let error = probe?.sh.error_against(&expected);
        assert!(error < 0.01, "the probe at {position} is {error} off");
    }
    image::save_buffer(
        path,
        &pixels.get_mapped_range(..)?,
        PICTURE_SIZE,
        PICTURE_SIZE,
        image::ColorType::Rgba8,
    )?;
    println!("{PROBES} probes agree with rays cast on the CPU; wrote {}", path.display());
    Ok(())
}

fn cast_rays(position: Vec3) -> Result<shproj::Sh> {
    let size = FACE_SIZE as usize;
    let chart = Chart::cube(size)?;
    let colour = |i: usize| {
        let ray = chart.direction(i / (size * size), i % size, i / size % size).as_vec3();
        let exits = (ray.signum() - position) / ray;
        let (hit, axis) = (position + ray * exits.min_element(), exits.min_position());
        let in_window = hit.x < -0.999 && (hit.y - 0.3).abs() < 0.4 && (hit.z + 0.3).abs() < 0.4;
        COLOURS[if in_window { 6 } else { 2 * axis + usize::from(ray[axis] < 0.0) }]
    };
    let strip: Vec<f32> = (0..6 * size * size).flat_map(colour).collect();
    Ok(shproj::project(
        &Environment::from_image(Image::new(&strip, size, 6 * size, Channels::Rgb)?, None)?,
        2,
    )?)
}

fn target(
    device: &wgpu::Device,
    size: u32,
    layers: u32,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// A pair of entry points in `probe_grid.wgsl`, with what they bind.
struct Pass(wgpu::RenderPipeline, wgpu::BindGroup);

impl Pass {
    fn new(
        device: &wgpu::Device,
        name: &str,
        target: &wgpu::Texture,
        resources: &[BindingResource],
    ) -> Self {
        let source =
            format!("const PROBES = {PROBES};\n{}{EVALUATE_WGSL}", include_str!("probe_grid.wgsl"));
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let (vertex, fragment) = (format!("{name}_vertex"), format!("{name}_fragment"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&fragment),
                compilation_options: Default::default(),
                targets: &[Some(target.format().into())],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let entries = (0..)
            .zip(resources.iter().cloned())
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let (layout, entries) = (&pipeline.get_bind_group_layout(0), &Vec::from_iter(entries));
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
        Self(pipeline, bindings)
    }

    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        layer: u32,
        vertices: u32,
    ) {
        let view = &target.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let attachment = wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.draw(0..vertices, layer..layer + 1);
    }
}

#[test]
fn it_runs() {
    match shproj::gpu::adapters().first() {
        Some(adapter) => {
            run(adapter, &tempfile::tempdir().unwrap().path().join("probe_grid.png")).unwrap()
        }
        None if std::env::var_os("SHPROJ_REQUIRE_GPU").is_some() => {
            panic!("there is no GPU adapter")
        }
        None => std::io::Write::write_all(
            &mut std::io::stderr(),
            b"SKIPPED: probe_grid, for lack of an adapter\n",
        )
        .unwrap(),
    }
}
