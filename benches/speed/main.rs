//! The GPU benchmark: one program that needs no files, so it can be copied to any machine.
//!
//! `speed [SIZE]` times a cube of SIZE x SIZE faces, a multiple of 256: by default 4096, or 512 on
//! a software adapter. Every answer that is timed is also checked.
//!
//! `speed survey` times the rest of the library, and the other subcommands serve `benches/peers`.

mod bake;
mod baselines;
mod cubes;
mod finish;
mod floor;
mod host;
mod memory;
mod resident;
mod rig;
mod survey;
mod targets;

use cubes::Cubes;
use rig::Rig;

fn main() {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["project", input, output, width, height, degree] => {
            memory::project(input, output, [width, height, degree]);
        }
        ["reconstruct", input, output, size] => memory::reconstruct(input, output, size),
        ["floor", path] => floor::run(path),
        ["start"] => host::start(),
        ["survey"] => survey::run(),
        [] => on_gpu(None),
        [size, ..] => match size.parse::<usize>() {
            Ok(size) if size > 0 && size.is_multiple_of(256) => on_gpu(Some(size)),
            _ => {
                eprintln!("usage: speed [SIZE | survey], where SIZE is a multiple of 256");
                std::process::exit(2);
            }
        },
    }
}

fn on_gpu(size: Option<usize>) {
    // Before this process has compiled anything that the driver might cache.
    let starts = host::time_starts();
    let rig = Rig::open();
    let mut rows = Vec::new();
    let most_probes = rig.device.limits().max_texture_array_layers as usize / 6;
    for target in &targets::RESIDENT {
        let (mut side, mut count) = (target.size, target.count.min(most_probes));
        if side == targets::LARGE {
            side = size.unwrap_or(if rig.is_software { 512 } else { side });
        } else if rig.is_software && side > 32 {
            count = count.min(16);
        }
        let cubes = Cubes::new(side, count);
        rows.push(targets::Row {
            size: side,
            count,
            seconds: resident::time(&rig, &cubes, target.degrees()),
        });
    }
    let costs = host::time(&rig, &Cubes::new(rows[0].size, 1));
    targets::print(&rig, &rows, &costs, starts);
    bake::time(&rig);
    finish::time(&rig);
}
