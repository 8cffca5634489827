//! The GPU benchmark: one program that needs no files, so it can be copied to any machine.
//!
//! `speed [SIZE]` times a cube of SIZE x SIZE faces, a multiple of 256: by default 4096, or 512 on a
//! software adapter. Every answer that is timed is also checked.
//!
//! `speed survey` times the rest of the library, and the other subcommands serve `benches/peers`.

mod baselines;
mod cubes;
mod floor;
mod memory;
mod rig;
mod survey;

use shproj::gpu::{Gpu, Output, Probes, TextureProjector};
use shproj::{Backend, Projector, promised_error, wgpu};

use baselines::TEXTBOOK_DEGREE;
use cubes::{Cubes, check};
use rig::{Rig, best_of, seconds};

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["memory", ..] => memory::run(&arguments[1..]),
        ["floor", path] => floor::run(path),
        ["survey"] => survey::run(),
        size => on_gpu(size.first().map(|size| size.parse().expect("usage: speed [SIZE | survey]"))),
    }
}

fn on_gpu(size: Option<usize>) {
    let rig = Rig::open();
    let cube = Cubes::new(size.unwrap_or(if rig.is_software { 512 } else { 4096 }), 1);
    let texture = rig.upload(&cube);
    println!(
        "\nOne resident cube of 6x{}² RGBA16F. Reading it takes {:.3} ms.",
        cube.size,
        baselines::read(&rig, &cube, &texture) * 1e3
    );
    resident(&rig, &cube, &texture, &[2, 4, 8, 16, 32, 64, 128]);
    from_host(&rig, &cube);

    let count = (rig.device.limits().max_texture_array_layers as usize / 6).min(341);
    for size in [128, 32] {
        let probes = Cubes::new(size, if rig.is_software && size > 32 { 16 } else { count });
        println!("\n{} resident probes of 6x{size}² RGBA16F.", probes.count);
        resident(&rig, &probes, &rig.upload(&probes), &[2, 4, 8]);
    }
}

/// All passes of the projection of a texture, beside the textbook kernel.
fn resident(rig: &Rig, cubes: &Cubes, texture: &wgpu::Texture, degrees: &[usize]) {
    let answers = cubes.answers(Backend::Reference, TEXTBOOK_DEGREE);
    let projector = TextureProjector::new(&rig.device);
    println!("degree   shproj ms   recording µs     error   textbook ms   times faster");
    for &degree in degrees {
        let buffer = rig.output(Output::size(degree, cubes.count as u32));
        let mut output = None;
        let mut record = |encoder: &mut _| {
            output = Some(projector.record(encoder, &Probes::new(texture), degree, &buffer, 0).unwrap())
        };
        let ours = rig.time(&mut record);
        // wgpu defers most of its work to `finish`, so that counts too.
        let recording = best_of(50, || {
            seconds(|| {
                let mut encoder = rig.device.create_command_encoder(&Default::default());
                record(&mut encoder);
                encoder.finish()
            })
        });
        let results: Vec<_> =
            projector.read_blocking(&output.unwrap()).unwrap().into_iter().map(|probe| probe.unwrap().sh).collect();
        // The reference would take hours above degree 8, so there the CPU backend judges the rest.
        let judges = [&answers, &cubes.answers(Backend::Cpu, degree)];
        let error =
            judges.map(|answers| check(&results, answers, promised_error(degree))).into_iter().fold(0.0, f64::max);
        print!("{degree:6} {:11.3} {:14.0} {error:9.1e}", ours * 1e3, recording * 1e6);
        if degree <= TEXTBOOK_DEGREE {
            let textbook = baselines::textbook(rig, texture, degree, &answers);
            print!(" {:13.3} {:14.1}", textbook * 1e3, textbook / ours);
        }
        println!();
    }
}

fn from_host(rig: &Rig, cube: &Cubes) {
    let gpu = Projector::on_gpu(Gpu::on_device(rig.device.clone(), rig.queue.clone()));
    let (cpu, answers) = (Projector::new(Backend::Cpu).unwrap(), cube.answers(Backend::Reference, 2));
    println!("\nThe same cube from host memory, with the GPU already open.\ndegree   backend        ms      GB/s");
    for degree in [2, 128] {
        for (name, projector) in
            [("gpu", &gpu), ("cpu", &cpu)].into_iter().skip(usize::from(rig.is_software && degree > 2))
        {
            let (environment, mut results) = (cube.environment(0), Vec::new());
            let time = best_of(5, || seconds(|| results = vec![projector.project(&environment, degree).unwrap()]));
            check(&results, &answers, promised_error(degree));
            println!(
                "{degree:6} {name:>9} {:9.2} {:9.1}",
                time * 1e3,
                size_of_val(&cube.texels[..]) as f64 / time / 1e9
            );
        }
    }
}
