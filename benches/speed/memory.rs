//! The library's side of `benches/peers`. Each job reads one raw file, writes its result to
//! another as rows of f64 RGB, and prints its best time in seconds.

use shproj::{Backend, Channels, Chart, Environment, Image, Projector, Quantity, Sh};

use crate::rig::{best_of, seconds};

const RUNS: usize = 30;

/// `speed project IN OUT WIDTH HEIGHT DEGREE`, on the CPU. The input holds f32 RGB images:
/// panoramas or, if they are square, the faces of cubes.
pub fn project(input: &str, output: &str, sizes: [&str; 3]) {
    let texels: Vec<f32> = bytemuck::pod_collect_to_vec(&std::fs::read(input).unwrap());
    let [width, height, degree] = sizes.map(|size| size.parse().unwrap());
    let images = texels
        .chunks(3 * width * height)
        .map(|image| Image::new(image, width, height, Channels::Rgb).unwrap());
    let images: Vec<_> = images.collect();
    let environments: Vec<_> = if width == height {
        images.as_chunks().0.iter().map(|faces| Environment::cube(faces.clone()).unwrap()).collect()
    } else {
        images.into_iter().map(|image| Environment::panorama(image).unwrap()).collect()
    };
    let projector = Projector::new(Backend::Cpu).unwrap();
    let work = || projector.project_batch(&environments, degree).unwrap();
    println!("{}", best_of(RUNS, || seconds(work)));
    write(output, work().into_iter().flat_map(|sh| sh.unwrap().coefficients().to_vec()));
}

/// `speed reconstruct IN OUT SIZE`, to a cube. The input holds coefficients.
pub fn reconstruct(input: &str, output: &str, size: &str) {
    let rows: Vec<[f64; 3]> = bytemuck::pod_collect_to_vec(&std::fs::read(input).unwrap());
    let sh = Sh::new(&rows, Quantity::Radiance).unwrap();
    let chart = Chart::cube(size.parse().unwrap()).unwrap();
    println!("{}", best_of(RUNS, || seconds(|| sh.reconstruct(chart))));
    let cube = sh.reconstruct(chart);
    write(output, (0..6).flat_map(|face| cube.face(face)).map(|texel| texel.map(f64::from)));
}

fn write(path: &str, rows: impl Iterator<Item = [f64; 3]>) {
    std::fs::write(path, bytemuck::cast_slice(&rows.collect::<Vec<_>>())).unwrap();
}
