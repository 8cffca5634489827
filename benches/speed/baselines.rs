//! The kernels of `baselines.wgsl`. Their last reduction runs on the host and is not timed.

use shproj::glam::{DVec3, Vec4};
use shproj::{Quantity, Sh, wgpu};

use crate::cubes::{Cubes, check};
use crate::rig::Rig;

/// The highest degree that the textbook kernel is run at.
pub const TEXTBOOK_DEGREE: usize = 8;

/// The time of reading every texel and nothing else.
pub fn read(rig: &Rig, cubes: &Cubes, texture: &wgpu::Texture) -> f64 {
    let (seconds, sums) = run(rig, texture, "read", 0, [64, 256], 1);
    let expected: f64 = cubes.texels.iter().map(|texel| texel[0].to_f64()).sum();
    assert!((sums[0][0].x / expected - 1.0).abs() < 1e-5, "the read kernel missed texels");
    seconds
}

pub fn textbook(rig: &Rig, texture: &wgpu::Texture, degree: usize, answers: &[Sh]) -> f64 {
    let (seconds, sums) = run(rig, texture, "textbook", degree, [16, 16], answers.len());
    let results: Vec<_> =
        sums.iter().map(|sums| Sh::new(bytemuck::cast_slice(sums), Quantity::Radiance).unwrap()).collect();
    // Its usual r³ weights are about 5e-4 off at 32 texels a side.
    check(&results, answers, 1e-3);
    seconds
}

fn run(
    rig: &Rig,
    texture: &wgpu::Texture,
    entry: &str,
    degree: usize,
    block: [u32; 2],
    probes: usize,
) -> (f64, Vec<Vec<DVec3>>) {
    let source = format!("const DEGREE = {degree};\n{}", include_str!("baselines.wgsl"));
    let module = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
    let pipeline = rig.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &rig.device.create_shader_module(module),
        entry_point: Some(entry),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[],
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    });
    let [x, y, z] = [texture.width() / block[0], texture.height() / block[1], texture.depth_or_array_layers()];
    let count = (degree + 1).pow(2);
    let partials = rig.output(u64::from(x * y * z) * count as u64 * 16);
    let view = texture.create_view(&Default::default());
    let bindings = rig.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
            wgpu::BindGroupEntry { binding: 1, resource: partials.as_entire_binding() },
        ],
    });
    let seconds = rig.time(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(x, y, z);
    });
    let partials = rig.download(&partials);
    let total = |probe: &[[f32; 4]], i| {
        probe.iter().skip(i).step_by(count).map(|&sum| Vec4::from(sum).truncate().as_dvec3()).sum()
    };
    (
        seconds,
        partials.chunks(partials.len() / probes).map(|probe| (0..count).map(|i| total(probe, i)).collect()).collect(),
    )
}
