//! Windows, deringing, blends and volumes on the GPU, against the CPU's.

use std::f64::consts::PI;

use shproj::glam::{DVec3, UVec3};
use shproj::gpu::{EVALUATE_WGSL, Misuse, Output, Volume};
use shproj::{AmbientCube, Error, L1, Quantity, Sh, Zh3, wgpu};

use crate::support::*;
use crate::texture_host::{Host, host};
use crate::toolbox::lights;

/// Entries before and after the probes, which must stay as they are.
const GUARD: usize = 19;

/// The probes in a buffer, with 7 non-finite texels each.
fn upload(host: &Host, probes: &[Sh]) -> (wgpu::Buffer, Output) {
    let mut entries = vec![[9.0; 4]; GUARD];
    for probe in probes {
        let counts = [7.0].into_iter().chain(std::iter::repeat(0.0));
        entries.extend(probe.to_f32().into_iter().zip(counts).map(|([r, g, b], w)| [r, g, b, w]));
    }
    entries.extend([[9.0; 4]; GUARD]);
    let buffer = host.buffer(&entries);
    let output = Output::new(&buffer, 16 * GUARD as u64, probes[0].degree(), probes.len() as u32);
    (buffer, output.unwrap())
}

#[track_caller]
fn assert_holds(
    host: &Host,
    (buffer, output): &(wgpu::Buffer, Output),
    expected: &[Sh],
    tolerance: f64,
) {
    for (number, (probe, expected)) in host.read(output).iter().zip(expected).enumerate() {
        assert_close(&probe.sh, expected, tolerance, (number, expected.degree()));
        assert_eq!(probe.non_finite, 7);
    }
    let entries = host.download(buffer);
    assert!(
        entries[..GUARD]
            .iter()
            .chain(&entries[entries.len() - GUARD..])
            .all(|entry| *entry == [9.0; 4])
    );
}

#[test]
fn a_window_and_a_blend_are_the_cpus() {
    let Some(host) = host() else { return };
    let (mut random, window) = (Random(1), "hann:90".parse().unwrap());
    // The last has more workgroups than one row holds.
    for (degree, count) in [(0, 3), (2, 70), (128, 17)] {
        let [fresh, earlier] =
            [0; 2].map(|_| Vec::from_iter((0..count).map(|_| random.sh(degree))));
        let (on_gpu, history) = (upload(host, &fresh), upload(host, &earlier));
        host.submit(|encoder| {
            host.projector.window(encoder, &on_gpu.1, window).unwrap();
            host.projector.blend(encoder, &on_gpu.1, &history.1, 0.25).unwrap();
        });
        let windowed: Vec<_> = fresh.iter().map(|sh| sh.windowed(window)).collect();
        assert_holds(host, &on_gpu, &windowed, 1e-6);
        let blended = earlier.iter().zip(&windowed).map(|(old, new)| old.blend(new, 0.25).unwrap());
        assert_holds(host, &history, &Vec::from_iter(blended), 1e-6);
    }
    let ((_, fresh), spoiled) = (upload(host, &[random.sh(0)]), host.buffer(&[[f32::NAN; 4]]));
    let history = Output::new(&spoiled, 0, 0, 1).unwrap();
    host.submit(|encoder| host.projector.blend(encoder, &fresh, &history, 1.0).unwrap());
    assert_eq!(host.read(&history), host.read(&fresh));
}

#[test]
fn deringing_is_the_cpus_and_leaves_nothing_negative() {
    let Some(host) = host() else { return };
    let mut random = Random(2);
    for degree in 0..=8 {
        let count = if degree <= 3 || is_exhaustive() { 150 } else { 12 };
        let mut probes: Vec<_> = (0..count).map(|_| lights(&mut random, degree)).collect();
        let lamp = Sh::directional(DVec3::Z, DVec3::ONE, degree).unwrap();
        let even = Sh::ambient([1.0, 1.0, 0.0], degree).unwrap();
        let pair = &lamp + Sh::directional(DVec3::NEG_Z, DVec3::ONE, degree).unwrap();
        probes.extend([
            &lamp * 0.0,
            &lamp * 1e-12,
            &lamp * 1e20,
            &even + &lamp * 1e-3,
            &even + &lamp * 0.1,
            even,
            pair,
        ]);
        let on_gpu = upload(host, &probes);
        host.submit(|encoder| host.projector.dering(encoder, &on_gpu.1).unwrap());
        assert_holds(
            host,
            &on_gpu,
            &Vec::from_iter(probes.iter().map(|sh| sh.deringed().unwrap().0)),
            if degree <= 3 { 2e-5 } else { 2e-3 },
        );
        for probe in host.read(&on_gpu.1) {
            let least = probe.sh.to(Quantity::Irradiance).unwrap().minimum();
            assert!(least >= 0.0, "{least} at degree {degree}");
        }
    }
}

#[test]
fn each_volume_reads_back_as_its_form_on_the_cpu() {
    let Some(host) = host() else { return };
    let (mut random, grid) = (Random(3), UVec3::new(3, 2, 4));
    let library = format!(
        "@group(0) @binding(1) var volume: texture_3d<f32>; @group(0) @binding(2) var blend: sampler;
        @group(1) @binding(0) var<storage> sh_coefficients: array<vec4f>; {EVALUATE_WGSL}"
    );
    let linear = wgpu::FilterMode::Linear;
    let sampler =
        wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
    let sampler = host.device.create_sampler(&sampler);
    let normals = [0; 12].map(|_| random.direction());
    type Diffuse = fn(&Sh, DVec3) -> DVec3;
    let forms: [(Volume, &str, Diffuse); 5] = [
        (Volume::L1, "l1", |sh, n| L1::new(sh).unwrap().diffuse(n)),
        (Volume::L1, "geomerics", |sh, n| L1::new(sh).unwrap().geomerics(n)),
        (Volume::L1, "zh3", |sh, n| Zh3::estimated(L1::new(sh).unwrap()).diffuse(n)),
        (Volume::L2, "l2", |sh, n| sh.with_degree(2).unwrap().to(Quantity::Diffuse).unwrap().at(n)),
        (Volume::AmbientCube, "ambient_cube", |sh, n| AmbientCube::new(sh).unwrap().diffuse(n)),
    ];
    for degree in [1, 4] {
        let sky = Sh::ambient([0.1; 3], 0).unwrap();
        let mut probes: Vec<_> = (0..24).map(|_| lights(&mut random, degree) + &sky).collect();
        probes[2] *= 0.0;
        let (_, output) = upload(host, &probes);
        for (volume, name, diffuse) in forms {
            let texture = host.device.create_texture(&volume.descriptor(grid.into()));
            host.submit(|encoder| {
                host.projector.store(encoder, &output, volume, &texture).unwrap()
            });
            let view = texture.create_view(&Default::default());
            let resources = [
                wgpu::BindingResource::TextureView(&view),
                wgpu::BindingResource::Sampler(&sampler),
            ];
            // On a probe, half way to the next along z, and beyond two corners.
            for (position, sh) in [
                ("0.5, 0.75, 0.625", probes[16].clone()),
                ("0.5, 0.25, 0.25", probes[1].blend(&probes[7], 0.5).unwrap()),
                ("1.0, 1.5, 1.0", probes[23].clone()),
                ("1.0, 0.0, -1.0", probes[2].clone()),
            ] {
                let call = format!("sh_{name}_irradiance(volume, blend, vec3({position}), d)");
                for (value, normal) in
                    host.evaluate_with(&library, &call, &resources, &normals).iter().zip(normals)
                {
                    let expected = PI * diffuse(&sh, normal).max(DVec3::ZERO);
                    // A sampler rounds its coordinates, so a black probe gets a trace of the next.
                    assert!(
                        value.abs_diff_eq(expected, (3e-3 * sh[(0, 0)].max_element()).max(1e-6)),
                        "{call}: {value} {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_ambient_cube_lies_where_bevys_shader_looks() {
    let Some(host) = host() else { return };
    let probes = [1, 2].map(|seed| lights(&mut Random(seed), 2));
    let texture = host.device.create_texture(&Volume::AmbientCube.descriptor([1, 2, 1]));
    host.submit(|encoder| {
        host.projector
            .store(encoder, &upload(host, &probes).1, Volume::AmbientCube, &texture)
            .unwrap()
    });
    let view = texture.create_view(&Default::default());
    let texels: Vec<_> =
        (0..12).map(|i| DVec3::new(0.0, f64::from(i % 4), f64::from(i / 4))).collect();
    let values = host.evaluate_with(
        "@group(0) @binding(1) var volume: texture_3d<f32>;",
        "textureLoad(volume, vec3u(d), 0).rgb",
        &[wgpu::BindingResource::TextureView(&view)],
        &texels,
    );
    for (i, value) in values.into_iter().enumerate() {
        let normal = DVec3::AXES[i / 4] * if i % 4 < 2 { 1.0 } else { -1.0 };
        let expected = probes[i % 2].to(Quantity::Diffuse).unwrap().at(normal).max(DVec3::ZERO);
        assert!(value.abs_diff_eq(expected, 5e-4), "texel {i}");
    }
}

#[test]
fn misuse_is_named_and_records_nothing() {
    let Some(host) = host() else { return };
    let probes = [Random(1).sh(9)];
    let (high, (_, low)) = (upload(host, &probes), upload(host, &[Random(1).sh(2)]));
    let texture = |descriptor| host.device.create_texture(&descriptor);
    let right = Volume::L1.descriptor([1; 3]);
    let unwritable =
        texture(wgpu::TextureDescriptor { usage: wgpu::TextureUsages::TEXTURE_BINDING, ..right });
    let projector = &host.projector;
    host.submit(|encoder| {
        for (result, expected) in [
            (projector.dering(encoder, &high.1), Misuse::DeringDegree(9)),
            (projector.blend(encoder, &low, &high.1, 0.5), Misuse::Blend),
            (projector.blend(encoder, &low, &low, 0.5), Misuse::Blend),
            (projector.store(encoder, &low, Volume::L1, &unwritable), Misuse::VolumeTexture),
            (
                projector.store(encoder, &low, Volume::L2, &texture(right.clone())),
                Misuse::VolumeSize { size: [1, 1, 3], probes: 1 },
            ),
            (Output::new(&high.0, 0, 2, 0).map(drop), Misuse::NoProbes),
        ] {
            assert!(
                matches!(&result, Err(Error::Misuse(found)) if *found == expected),
                "{result:?}"
            );
        }
        assert!(projector.blend(encoder, &upload(host, &probes).1, &high.1, f32::NAN).is_err());
    });
    assert_holds(host, &high, &probes, 1e-7);
}
