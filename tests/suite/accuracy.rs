//! The fast backends against the reference, within the accuracy promise.

use proptest::prelude::*;
use shproj::glam::DVec3;
use shproj::{Chart, Error, Kind, promised_error};

use crate::support::*;

const SUN: [f32; 3] = [1e6, 8e5, 5e5];

/// Texels on a seam, in a corner, at the poles, and on and just beside +z and -z.
pub fn hard_places(chart: Chart) -> Vec<[usize; 3]> {
    let (right, bottom, x, y) =
        (chart.width() - 1, chart.height() - 1, chart.width() / 2, chart.height() / 2);
    let beside = |face, x: usize, step: usize| [face, (x + step).min(right), y];
    match chart.kind() {
        Kind::Cube => {
            vec![[0, right, y], [3, 0, 0], [2, x, y], [4, x, y], beside(4, x, 1), beside(5, x, 3)]
        }
        _ => {
            vec![
                [0, right, y / 2],
                [0, 0, 0],
                [0, x / 3, bottom],
                [0, x, y],
                beside(0, x, 2),
                beside(0, 0, 1),
            ]
        }
    }
}

#[test]
fn every_degree_holds() {
    let scenes = [Scene::noisy(cube(5), 1), Scene::noisy(panorama(14, 7), 2)];
    for degree in sweep(0..=128, 9) {
        assert_promise(&fast_backends(), &scenes[degree % 2].environment(), degree, "noise");
    }
}

#[test]
fn every_size_holds() {
    let cubes = [1, 2, 3, 31, 33, 63, 64, 65, 130].map(cube);
    let panoramas = [
        (1, 1),
        (2, 1),
        (3, 1),
        (4, 2),
        (6, 3),
        (63, 32),
        (130, 65),
        (301, 150),
        (7, 90),
        (900, 2),
    ];
    for chart in cubes.into_iter().chain(panoramas.map(|(width, height)| panorama(width, height))) {
        for degree in sweep([2, 0, 8, 4, 9, 33], 2) {
            assert_promise(
                &fast_backends(),
                &Scene::noisy(chart, 3).environment(),
                degree,
                "noise",
            );
        }
    }
}

#[test]
fn large_ordinary_images_are_near_rounding() {
    for chart in sweep([cube(1000), panorama(3000, 1500)], 2) {
        let scene = Scene::noisy(chart, 4);
        let expected = reference(&scene.environment(), 4);
        for projector in fast_backends() {
            assert_close(
                &projector.project(&scene.environment(), 4).unwrap(),
                &expected,
                5e-7,
                (projector, chart),
            );
        }
    }
}

/// Tries equal suns in one projection, each in the next channel. Among n of them one's error shows
/// as 1/√n of itself, so they get that much of the promised error.
fn assert_suns_hold(chart: Chart, places: &[[usize; 3]], degree: usize) {
    let mut scene = Scene::black(chart);
    for (number, &place) in places.iter().enumerate() {
        let sun = (1e6 * chart.solid_angle(0, 0) / chart.solid_angle(place[1], place[2])) as f32;
        let is_lit = |channel| places.len() == 1 || channel == number % 3;
        scene = scene.with(place, [0, 1, 2].map(|c| if is_lit(c) { sun } else { 0.0 }));
    }
    let expected = reference(&scene.environment(), degree);
    let tolerance = promised_error(degree) / (places.len() as f64).sqrt();
    for projector in fast_backends() {
        let result = projector.project(&scene.environment(), degree).unwrap();
        assert_close(&result, &expected, tolerance, (projector, chart, degree, places));
    }
}

#[test]
fn a_sun_of_one_texel_holds_anywhere() {
    let tiny = [cube(1), cube(2), cube(3)].map(|chart| (chart, 1, &[2, 8, 32, 128][..]));
    let small =
        [cube(63), cube(65), panorama(126, 63)].map(|chart| (chart, 3, &[2, 8, 32, 128][..]));
    let large = [cube(1000), panorama(4000, 2000)].map(|chart| (chart, 3, &[2, 16, 32][..]));
    let mut cases = Vec::new();
    for (chart, suns, degrees) in tiny.into_iter().chain(small).chain(large) {
        for places in hard_places(chart).chunks(suns) {
            cases.extend(degrees.iter().map(|&degree| (chart, places.to_vec(), degree)));
        }
    }
    for (chart, places, degree) in sweep(cases, 11) {
        assert_suns_hold(chart, &places, degree);
    }
}

#[test]
fn large_images_hold_at_high_degrees() {
    for (chart, degree) in
        sweep([(cube(1000), 64), (cube(1000), 128), (panorama(2400, 1200), 128)], 3)
    {
        assert_suns_hold(chart, &hard_places(chart), degree);
    }
}

proptest! {
    #![proptest_config(seeded(if is_exhaustive() { 60 } else { 12 }))]

    #[test]
    fn a_sun_holds_at_random(size in 1..400_usize, degree in 0..=32_usize, is_cube: bool, seed: u64) {
        let mut random = Random(seed);
        let chart = if is_cube { cube(size) } else { panorama(4 * size + random.below(4), 2 * size) };
        let place = [chart.faces(), chart.width(), chart.height()].map(|limit| random.below(limit));
        assert_promise(&fast_backends(), &Scene::black(chart).with(place, SUN).environment(), degree, place);
    }
}

#[test]
fn the_range_runs_from_black_to_1e30() {
    for (chart, degree) in
        [(cube(6), 128), (cube(200), 2), (panorama(12, 6), 128), (panorama(400, 200), 12)]
    {
        for projector in all_backends() {
            let black = projector.project(&Scene::black(chart).environment(), degree).unwrap();
            assert!(black.coefficients().as_flattened().iter().all(|c| c.to_bits() == 0));
        }
        for scale in [1e-20, 1e30] {
            let scene = Scene::from_fn(chart, |d| sky(d) / 5.0 * scale);
            assert_promise(&fast_backends(), &scene.environment(), degree, scale);
        }
    }
}

#[test]
fn a_sum_that_overflows_is_an_error() {
    let scene = Scene::from_fn(cube(4), |_| DVec3::splat(3e38));
    for projector in fast_backends() {
        assert!(
            matches!(projector.project(&scene.environment(), 2), Err(Error::Overflow)),
            "{projector:?}"
        );
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let cases =
        [(cube(400), 3), (cube(90), 20), (panorama(2200, 1100), 2), (panorama(300, 150), 20)];
    for (chart, degree) in sweep(cases, 3) {
        let scene = Scene::noisy(chart, 5);
        for projector in all_backends() {
            let on = |threads| {
                on_threads(threads, || projector.project(&scene.environment(), degree).unwrap())
            };
            assert_eq!(on(1), on(5), "{projector:?} on {chart:?}");
        }
    }
}
