//! A window, deringing, a blend and a volume, for a grid of resident probes.

use shproj::Sh;
use shproj::gpu::{Output, TextureProjector, Volume};
use shproj::wgpu::BufferUsages;

use crate::cubes::check;
use crate::rig::Rig;

const GRID: [u32; 3] = [16; 3];
const PROBES: u32 = GRID[0] * GRID[1] * GRID[2];
/// On an NVIDIA H100.
const TARGET_MILLISECONDS: f64 = 0.05;

/// Prints a row for the table of costs.
pub fn time(rig: &Rig) {
    let light = |i| Sh::directional([f64::from(i), 99.0, -700.0], [1.0, 0.8, 0.5], 2).unwrap();
    let lights: Vec<_> = (0..PROBES).map(light).collect();
    let entries: Vec<_> =
        lights.iter().flat_map(Sh::to_f32).map(|[r, g, b]| [r, g, b, 0.0]).collect();
    let size = Output::size(2, PROBES);
    let buffers =
        [rig.buffer(size, BufferUsages::STORAGE | BufferUsages::COPY_DST), rig.output(size)];
    rig.queue.write_buffer(&buffers[0], 0, bytemuck::cast_slice(&entries));
    let [fresh, history] = buffers.map(|buffer| Output::new(&buffer, 0, 2, PROBES).unwrap());
    let texture = rig.device.create_texture(&Volume::L2.descriptor(GRID));
    let (projector, window) = (TextureProjector::new(&rig.device), "hann:40".parse().unwrap());
    let record = |encoder: &mut _, amount| {
        projector.window(encoder, &fresh, window).unwrap();
        projector.dering(encoder, &fresh).unwrap();
        projector.blend(encoder, &fresh, &history, amount).unwrap();
        projector.store(encoder, &history, Volume::L2, &texture).unwrap();
    };

    rig.time_once(|encoder| record(encoder, 1.0));
    let found =
        projector.read_blocking(&history).unwrap().into_iter().map(|probe| probe.unwrap().sh);
    let expected = lights.iter().map(|light| light.windowed(window).deringed().unwrap().0);
    check(&Vec::from_iter(found), &Vec::from_iter(expected), 2e-4);
    // The kernels do the same work whatever the values are.
    let milliseconds = 1e3 * rig.time(|encoder| record(encoder, 0.1));
    println!(
        "| window, dering, blend and store {PROBES} probes, ms; the H100 target is \
         {TARGET_MILLISECONDS} | {milliseconds:.3} |"
    );
}
