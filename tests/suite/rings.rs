//! What goes through rings, at sizes and degrees that take it there, against plain sums in f64.

use shproj::glam::{DVec3, Vec3};
use shproj::{Chart, Sh, promised_error};

use crate::accuracy::hard_places;
use crate::support::*;

/// On the axes and the planes that the fold mirrors in, beside them, and anywhere.
fn hard_directions() -> Vec<DVec3> {
    let mut random = Random(1);
    let special = [DVec3::Z, DVec3::NEG_X, DVec3::Y, DVec3::new(1.0, -1.0, 0.0), -DVec3::ONE];
    let beside = [DVec3::new(1e-3, 2e-3, -1.0), DVec3::new(1e-30, -1e-30, 1.0)];
    special.into_iter().chain(beside).chain((0..5).map(|_| random.direction())).collect()
}

fn one_by_one(samples: &[(DVec3, DVec3, f64)], degree: usize) -> Sh {
    let lights = samples.iter().map(|&(direction, colour, weight)| {
        Sh::directional(direction, colour * weight, degree).unwrap()
    });
    lights.reduce(|sum, light| sum + light).unwrap()
}

#[test]
fn one_lit_texel_of_a_cube_keeps_the_promise() {
    let mut cases = Vec::new();
    for (size, degree) in [(255, 32), (256, 31), (129, 64), (130, 127), (200, 128), (700, 45)] {
        cases.extend(hard_places(cube(size)).into_iter().map(|place| (size, degree, place)));
    }
    for (size, degree, [face, x, y]) in sweep(cases, 5) {
        let (chart, colour) = (cube(size), [1e6, 8e5, 5e5]);
        let light = Vec3::from(colour).as_dvec3() * chart.solid_angle(x, y);
        let exact = Sh::directional(chart.direction(face, x, y), light, degree).unwrap();
        let scene = Scene::black(chart).with([face, x, y], colour);
        let result = cpu().project(&scene.environment(), degree).unwrap();
        assert_close(&result, &exact, promised_error(degree), (size, degree, [face, x, y]));
    }
}

#[test]
fn a_cube_holds_from_black_to_1e30() {
    let of = |scale: f64| {
        let scene = Scene::from_fn(cube(120), |d| sky(d) / 5.0 * scale);
        cpu().project(&scene.environment(), 100).unwrap()
    };
    assert!(of(0.0).coefficients().as_flattened().iter().all(|c| c.to_bits() == 0));
    for scale in [1e-20, 1e30] {
        assert_close(&(of(scale) / scale), &of(1.0), 1e-5, scale);
    }
}

#[test]
fn one_lit_sample_among_many_keeps_the_promise() {
    for degree in sweep([8, 17, 32, 64, 127, 128], 2) {
        for (direction, scale) in hard_directions().into_iter().zip([1.0, 1e200, 1e-200].repeat(4))
        {
            let mut random = Random(2);
            let lit = (direction, DVec3::new(1.0, -2.0, 3.0), scale);
            let dark = (0..3000).map(|_| (random.direction(), DVec3::ZERO, 1.0));
            let result = Sh::from_weighted_samples(dark.chain([lit]), degree).unwrap();
            let exact = one_by_one(&[(lit.0, lit.1, 1.0)], degree);
            assert_close(&(result / scale), &exact, promised_error(degree), (degree, direction));
        }
    }
}

/// Equal terms round the same way each time, which is the worst case for a sum in f32.
#[test]
fn samples_in_one_direction_add_up() {
    for direction in hard_directions() {
        let samples = std::iter::repeat_n((direction, DVec3::splat(0.1), 1.0), 70_000);
        let exact = one_by_one(&[(direction, DVec3::splat(0.1), 70_000.0)], 20);
        assert_close(&Sh::from_weighted_samples(samples, 20).unwrap(), &exact, 1e-5, direction);
    }
}

#[test]
fn scattered_samples_add_up() {
    let mut random = Random(3);
    let directions = Vec::from_iter((0..5000).map(|_| random.direction()));
    let samples = Vec::from_iter(directions.iter().map(|&d| (d * 3.0, sky(d), random.unit())));
    for degree in [9, 40] {
        let result = Sh::from_weighted_samples(samples.iter().copied(), degree).unwrap();
        assert_close(&result, &one_by_one(&samples, degree), 2e-6, degree);
    }
}

#[track_caller]
fn assert_values(sh: &Sh, values: impl Iterator<Item = (DVec3, Vec3)>) {
    let (mut worst, mut largest) = (0.0_f64, 0.0_f64);
    for (direction, value) in values {
        let exact = sh.at(direction);
        assert!(value.is_finite(), "{direction}");
        worst = worst.max((value.as_dvec3() - exact).abs().max_element());
        largest = largest.max(exact.abs().max_element());
    }
    assert!(worst <= 1e-5 * largest, "{worst:e} of {largest:e} at degree {}", sh.degree());
}

#[test]
fn many_values_are_those_of_the_function() {
    let mut random = Random(4);
    let mut directions = hard_directions();
    directions.extend((0..3000).map(|_| random.direction() * 7.0));
    for degree in sweep(0..=128, 16).chain([1, 5]) {
        let lamp = Sh::directional(directions[degree % 12], [1.0, 2.0, 3.0], degree).unwrap();
        for sh in [random.sh(degree), lamp] {
            let values = sh.at_each(&directions);
            assert_eq!(values.len(), directions.len());
            assert_values(&sh, directions.iter().copied().zip(values).take(300));
        }
    }
}

#[test]
fn a_direction_that_is_none_spoils_only_its_own_value() {
    let mut directions = vec![DVec3::ONE; 3000];
    directions[..3].copy_from_slice(&[DVec3::ZERO, DVec3::NAN, DVec3::INFINITY]);
    for degree in [2, 30] {
        let values = Random(5).sh(degree).at_each(&directions);
        assert!(values[..3].iter().all(|value| value.is_nan()));
        assert!(values[3..].iter().all(|value| value.is_finite()));
    }
}

#[test]
fn a_reconstruction_of_any_size_has_the_values_of_the_function() {
    let cubes = [1, 2, 7, 64, 101].map(cube);
    let panoramas = [(2, 1), (6, 3), (200, 100), (202, 101), (201, 100), (64, 301)];
    for chart in cubes.into_iter().chain(panoramas.map(|(width, height)| panorama(width, height))) {
        for degree in sweep([2, 5, 6, 33, 128], 2) {
            let sh = Random(6).sh(degree);
            let map = sh.reconstruct(chart);
            let some = places(chart).step_by(1 + chart.texels() as usize / 400);
            let value = |[face, x, y]: [usize; 3]| {
                (chart.direction(face, x, y), map.face(face)[y * chart.width() + x].into())
            };
            assert_values(&sh, some.chain(hard_places(chart)).map(value));
            // No texel was left out.
            assert!((0..chart.faces()).all(|face| !map.face(face).contains(&[0.0; 3])));
        }
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let (scene, mut random) = (Scene::noisy(cube(300), 7), Random(7));
    let directions = Vec::from_iter((0..80_000).map(|_| random.direction()));
    let everything = || {
        let sh = cpu().project(&scene.environment(), 50).unwrap();
        let sampled = Sh::from_samples(directions.iter().map(|&d| (d, sky(d))), 20).unwrap();
        (sh.reconstruct(Chart::cube(150).unwrap()), sh.at_each(&directions), sh, sampled)
    };
    assert!(on_threads(1, everything) == on_threads(5, everything));
}
