//! `speed survey`: the library at sizes and degrees that nothing was tuned for.

use std::hint::black_box;

use shproj::glam::{DQuat, DVec3};
use shproj::{Backend, Channels, Chart, Environment, Image, Projector, Quantity, Rotation, Sh};

use crate::cubes::check;
use crate::rig::{best_of, read_through, seconds};

const DEGREES: [usize; 6] = [0, 3, 5, 12, 40, 100];

/// The best time of `work`, which is repeated until the clock can see it.
fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    let repeats = (1e-3 / best_of(1, || seconds(&mut work))).ceil() as usize;
    best_of(5, || seconds(|| (0..repeats).for_each(|_| drop(black_box(work()))))) / repeats as f64
}

pub fn run() {
    println!(
        "| In memory, f32, ms | Reading | {} |",
        DEGREES.map(|degree| format!("Degree {degree}")).join(" | ")
    );
    println!("|{}", "---|".repeat(DEGREES.len() + 2));
    let cubes = [16, 100, 1000, 3000].map(|size| (format!("cube of {size}²"), size, 6 * size));
    let panoramas = [500, 5000]
        .map(|height| (format!("panorama of {}x{height}", 2 * height), 2 * height, height));
    let (auto, reference) =
        (Projector::new(Backend::Auto).unwrap(), Projector::new(Backend::Reference).unwrap());
    for (name, width, height) in cubes.into_iter().chain(panoramas) {
        let texels: Vec<_> = (0..3 * width * height).map(|i| (i % 1009) as f32).collect();
        let environment = Environment::from_image(
            Image::new(&texels, width, height, Channels::Rgb).unwrap(),
            None,
        )
        .unwrap();
        let answer = [reference.project(&environment, 3).unwrap()];
        let read = time(|| read_through(&texels));
        print!("| {name} | {:.3} |", read * 1e3);
        for degree in DEGREES {
            check(&[auto.project(&environment, degree).unwrap()], &answer, 1e-5);
            print!(" {:.3} |", time(|| auto.project(&environment, degree)) * 1e3);
        }
        println!();
    }

    println!("\n| Operation, µs | Degree 2 | Degree 12 | Degree 100 |\n|---|---|---|---|");
    let lights =
        [2, 12, 100].map(|degree| Sh::directional([1.0, 2.0, 3.0], [1.0; 3], degree).unwrap());
    let row = |name: &str, work: &dyn Fn(&Sh) -> f64| {
        println!(
            "| {name} | {} |",
            lights.each_ref().map(|sh| format!("{:.3}", work(sh) * 1e6)).join(" | ")
        );
    };
    let turn = DQuat::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 1.0);
    row("`at`", &|sh| time(|| sh.at(black_box(DVec3::ONE))));
    row("`to`", &|sh| time(|| sh.to(Quantity::Irradiance)));
    row("`Rotation::apply`", &|sh| {
        let rotation = Rotation::new(turn, sh.degree()).unwrap();
        time(|| rotation.apply(black_box(sh)))
    });
    row("`rotated`", &|sh| time(|| sh.rotated(turn)));
    row("`from_fn`", &|sh| time(|| Sh::from_fn(sh.degree(), DVec3::abs)));
    row("`from_smooth_fn`", &|sh| time(|| Sh::from_smooth_fn(sh.degree(), DVec3::abs)));
    row("`cone`", &|sh| time(|| Sh::cone(black_box(DVec3::ONE), 0.3, DVec3::ONE, sh.degree())));
    row("`sphere`", &|sh| time(|| Sh::sphere(black_box(DVec3::ONE), 0.3, DVec3::ONE, sh.degree())));
    row("`hemisphere`", &|sh| {
        time(|| Sh::hemisphere(black_box(DVec3::Y), DVec3::ONE, DVec3::X, sh.degree()))
    });
    let square = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y].map(|corner| corner + DVec3::ONE);
    row("`polygon` of four corners", &|sh| {
        time(|| Sh::polygon(black_box(&square), DVec3::ONE, sh.degree()))
    });
    row("`product`", &|sh| time(|| sh.product(black_box(sh), sh.degree())));
    let image = lights[1].reconstruct(Chart::panorama(256, 128).unwrap());
    let mask: Vec<_> = (0..256 * 128).map(|i| f32::from(i < 256 * 100)).collect();
    row("`fit_masked`, 256x128, at most degree 32", &|sh| {
        time(|| Sh::fit_masked(&image, &mask, sh.degree().min(32), 1e-5).unwrap())
    });
    row("`deringed`", &|sh| time(|| sh.deringed()));
    row("`reconstruct`, 1000x500", &|sh| {
        time(|| sh.reconstruct(Chart::panorama(1000, 500).unwrap()))
    });
    row("`reconstruct`, 6x288²", &|sh| time(|| sh.reconstruct(Chart::cube(288).unwrap())));
}
