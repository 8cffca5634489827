//! The GPU benchmark: one program that needs no files, so it can be copied to any machine.
//!
//! `speed [SIZE]` times a cube of SIZE x SIZE faces, a multiple of 256: by default 4096, or 512 on a
//! software adapter. Every answer that is timed is also checked.

mod baselines;
mod cubes;
mod rig;

use shproj::gpu::{Gpu, Output, Probes, TextureProjector};
use shproj::{Backend, Projector, promised_error, wgpu};

use baselines::TEXTBOOK_DEGREE;
use cubes::{Cubes, check};
use rig::{Rig, best_of, seconds};

fn main() {
    let rig = Rig::open();
    let size = std::env::args().find_map(|argument| argument.parse().ok());
    let cube = Cubes::new(size.unwrap_or(if rig.is_software { 512 } else { 4096 }), 1);
    let texture = rig.upload(&cube);
    println!(
        "\nOne resident cube of 6x{}² RGBA16F. Reading it takes {:.3} ms.",
        cube.size,
        baselines::read(&rig, &cube, &texture) * 1e3
    );
    resident(&rig, &cube, &texture, &[2, 4, 8, 16, 32, 64, 128]);
    from_host(&rig, &cube);
}

/// All passes of the projection of a texture, beside the textbook kernel.
fn resident(rig: &Rig, cubes: &Cubes, texture: &wgpu::Texture, degrees: &[usize]) {
    let answers = cubes.answers(Backend::Reference, TEXTBOOK_DEGREE);
    let projector = TextureProjector::new(&rig.device);
    println!("degree   shproj ms     error   textbook ms   times faster");
    for &degree in degrees {
        let buffer = rig.output(Output::size(degree, cubes.count as u32));
        let mut output = None;
        let ours = rig.time(|encoder| {
            output = Some(projector.record(encoder, &Probes::new(texture), degree, &buffer, 0).unwrap())
        });
        let results: Vec<_> =
            projector.read_blocking(&output.unwrap()).unwrap().into_iter().map(|probe| probe.unwrap().sh).collect();
        print!("{degree:6} {:11.3} {:9.1e}", ours * 1e3, check(&results, &answers, promised_error(degree)));
        if degree <= TEXTBOOK_DEGREE {
            let textbook = baselines::textbook(rig, texture, degree, &answers);
            print!(" {:13.3} {:14.1}", textbook * 1e3, textbook / ours);
        }
        println!();
    }
}

fn from_host(rig: &Rig, cube: &Cubes) {
    let projector = Projector::on_gpu(Gpu::on_device(rig.device.clone(), rig.queue.clone()));
    let (environment, mut results) = (cube.environment(0), Vec::new());
    let time = best_of(5, || seconds(|| results = vec![projector.project(&environment, 2).unwrap()]));
    let error = check(&results, &cube.answers(Backend::Reference, 2), promised_error(2));
    let rate = size_of_val(&cube.texels[..]) as f64 / time / 1e9;
    println!("\nFrom host memory, degree 2: {:.1} ms, {rate:.1} GB/s, error {error:.1e}", time * 1e3);
}
