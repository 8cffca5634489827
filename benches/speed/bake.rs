//! A bake's blurred levels, on the GPU and on the CPU.

use shproj::glam::Vec3;
use shproj::gpu::Gpu;
use shproj::{Backend, Bake, Level, Projector};

use crate::cubes::Cubes;
use crate::rig::{Rig, best_of, seconds};

/// For faces of 1024², on an NVIDIA H100.
const TARGET_MILLISECONDS: f64 = 30.0;

/// Prints rows for the table of costs from the host.
pub fn time(rig: &Rig) {
    let size: usize = if rig.is_software { 64 } else { 1024 };
    let last = (size / 8).ilog2();
    let level = |l| Level::cube(size >> l, f64::from(l) / f64::from(last)).unwrap();
    let bake = Bake { levels: (1..=last).map(level).collect(), ..Bake::default() };
    let source = Cubes::new(size, 1);
    let run = |projector: &Projector| projector.bake(&source.environment(0), &bake).unwrap().maps;

    let gpu = Gpu::on_device(rig.device.clone(), rig.queue.clone()).timed().unwrap();
    let (gpu, cpu) = (Projector::on_gpu(gpu), Projector::new(Backend::Cpu).unwrap());
    for (found, expected) in run(&gpu).iter().zip(run(&cpu)) {
        for (&found, &expected) in found.texels().iter().zip(expected.texels()) {
            assert!(
                Vec3::from(found)
                    .abs_diff_eq(expected.into(), 1e-3 * Vec3::from(expected).max_element())
            );
        }
    }
    // The kernels have now run once.
    let kernels = gpu.gpu().and_then(Gpu::kernel_time);
    let kernels = kernels.map_or("-".into(), |time| format!("{:.1}", time.as_secs_f64() * 1e3));
    println!(
        "| kernels of a {size}² bake, ms; the H100 target for 1024² is {TARGET_MILLISECONDS} | {kernels} |"
    );
    let [on_gpu, on_cpu] = [&gpu, &cpu].map(|projector| best_of(2, || seconds(|| run(projector))));
    println!(
        "| all its blurred levels, s, on the GPU and on the CPU | {on_gpu:.2} and {on_cpu:.2} |"
    );
}
