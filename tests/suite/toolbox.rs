//! Lights, kernels, products, fits and compact forms, each against its integral.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use shproj::glam::{DQuat, DVec3};
use shproj::{AmbientCube, Error, Invalid, L1, Quantity, Saved, Sh, Shaping, Zh3, Zonal};

use crate::support::*;

const COLOUR: DVec3 = DVec3::new(1.0, 0.6, 0.2);

/// By the midpoint rule, over a cap.
fn cap_by_sum(towards: DVec3, angle: f64, degree: usize) -> Sh {
    let (turn, steps) = (DQuat::from_rotation_arc(DVec3::Z, towards), 2000);
    let samples = (0..steps * 24).map(|i| {
        let (polar, azimuth) =
            (angle * ((i / 24) as f64 + 0.5) / steps as f64, TAU * i as f64 / 24.0);
        let direction =
            DVec3::new(azimuth.cos(), azimuth.sin(), 0.0) * polar.sin() + DVec3::Z * polar.cos();
        (turn * direction, COLOUR, polar.sin() * angle / steps as f64 * TAU / 24.0)
    });
    Sh::from_weighted_samples(samples, degree).unwrap()
}

/// By the midpoint rule, over a parallelogram.
fn patch_by_sum(corner: DVec3, [across, down]: [DVec3; 2], degree: usize) -> Sh {
    let samples = (0..300 * 300).map(|i| {
        let at =
            corner + (across * ((i % 300) as f64 + 0.5) + down * ((i / 300) as f64 + 0.5)) / 300.0;
        (at, COLOUR, across.cross(down).dot(at).abs() / at.length().powi(3) / 9e4)
    });
    Sh::from_weighted_samples(samples, degree).unwrap()
}

fn least(sh: &Sh) -> DVec3 {
    let map = sh.to(Quantity::Irradiance).unwrap().reconstruct(cube(400));
    map.texels().iter().map(|texel| DVec3::from(texel.map(f64::from))).fold(DVec3::MAX, DVec3::min)
}

/// A few coloured lights, which ring.
pub fn lights(random: &mut Random, degree: usize) -> Sh {
    let light = |power| {
        (random.direction(), 0.2 + DVec3::new(random.unit(), random.unit(), random.unit()), power)
    };
    Sh::from_weighted_samples([1.0, 0.02, 0.001].map(light), degree).unwrap()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_cone_is_its_integral(seed: u64, degree in 0..20_usize, angle in prop_oneof![1e-9..1e-6, 0.01..PI]) {
        let towards = Random(seed).direction();
        let cone = Sh::cone(towards * 3.0, angle, COLOUR, degree).unwrap();
        assert_close(&cone, &cap_by_sum(towards, angle, degree), 2e-5, angle);
    }

    #[test]
    fn a_polygon_is_its_integral_either_way_round(seed: u64, degree in 0..14_usize, size in prop_oneof![Just(1e-5), 0.1..1.0]) {
        let mut random = Random(seed);
        let (corner, [across, down]) = (2.0 * random.direction(), [0; 2].map(|_| size * random.direction()));
        // An L, which is concave.
        let places = [(1.0, 0.0), (1.0, 0.5), (0.5, 0.5), (0.5, 1.0), (0.0, 1.0), (0.0, 0.0), (0.0, 0.0)];
        let mut corners = places.map(|(s, t)| corner + s * across + t * down);
        let notch = patch_by_sum(corner + (across + down) / 2.0, [across / 2.0, down / 2.0], degree);
        let expected = patch_by_sum(corner, [across, down], degree) - notch;
        for _ in 0..2 {
            assert_close(&Sh::polygon(&corners, COLOUR, degree).unwrap(), &expected, 1e-4, size);
            corners.reverse();
        }
    }

    #[test]
    fn a_product_is_that_of_the_values(seed: u64, a in 0..7_usize, b in 0..4_usize, kept in 0..5_usize) {
        let (first, second) = (Random(seed).sh(a), Random(!seed).sh(b));
        let expected = Sh::from_smooth_fn(kept, |d| first.at(d) * second.at(d)).unwrap();
        assert_close(&first.product(&second, kept).unwrap(), &expected, 1e-12, (a, b, kept));
        let d = Random(seed).direction();
        prop_assert!(second.product(&first, a + b).unwrap().at(d).abs_diff_eq(first.at(d) * second.at(d), 1e-11));
    }

    #[test]
    fn a_convolution_is_its_integral(seed: u64, degree in 0..9_usize) {
        let (sh, normal) = (Random(seed).sh(degree), Random(!seed).direction());
        let kernel = |cosine: f64| (4.0 * cosine).exp();
        let mean = Sh::from_smooth_fn(0, |d| sh.at(d) * kernel(d.dot(normal))).unwrap().at(normal);
        let convolved = sh.convolved(&Zonal::from_fn(8, kernel).unwrap()).unwrap();
        prop_assert!(convolved.at(normal).abs_diff_eq(4.0 * PI * mean, 1e-9));
    }

    #[test]
    fn a_fit_leaves_an_error_that_no_harmonic_can_lessen(seed: u64, degree in 0..7_usize, damping in prop_oneof![Just(0.0), Just(1e-3)]) {
        let mut random = Random(seed);
        let sample = |_| (random.direction() + 0.6 * DVec3::Y, random.direction(), random.unit());
        let samples: Vec<_> = (0..400).map(sample).collect();
        let sh = Sh::fit(samples.iter().copied(), degree, damping).unwrap();
        let total: f64 = samples.iter().map(|sample| sample.2).sum();
        let errors = samples.iter().map(|&(d, colour, weight)| (d, colour - sh.at(d), 4.0 * PI * weight / total));
        let slope = Sh::from_weighted_samples(errors, degree).unwrap();
        for (l, m) in (0..=degree).flat_map(|l| (-(l as isize)..=l as isize).map(move |m| (l, m))) {
            let pull = damping * (l * (l + 1)).pow(2) as f64 * sh[(l, m)];
            prop_assert!(slope[(l, m)].abs_diff_eq(pull, 1e-9));
        }
    }

    #[test]
    fn the_compact_forms_are_their_definitions(seed: u64) {
        let (sh, normal) = (lights(&mut Random(seed), 4), Random(!seed).direction());
        let diffuse = sh.to(Quantity::Diffuse).unwrap();
        let (l1, zh3, cube) = (L1::new(&sh).unwrap(), Zh3::new(&diffuse).unwrap(), AmbientCube::new(&sh).unwrap());
        prop_assert!(l1.diffuse(normal).abs_diff_eq(diffuse.with_degree(1).unwrap().at(normal), 1e-12));
        let mean = Sh::from_smooth_fn(0, |n| l1.geomerics(n)).unwrap().at(normal);
        prop_assert!(mean.abs_diff_eq(l1.constant, 1e-5) && l1.geomerics(normal).min_element() >= 0.0);

        // ZH3's error has no part along its own shape, whose mean square is 4/5.
        let axis = sh.dominant_direction().unwrap();
        let along = Sh::from_smooth_fn(0, |n| diffuse.at(n) * (3.0 * n.dot(axis).powi(2) - 1.0)).unwrap();
        prop_assert!(zh3.zonal.abs_diff_eq(along.at(normal) / 0.8, 1e-12));
        prop_assert!((Zh3::estimated(l1).zonal / zh3.zonal).abs_diff_eq(DVec3::splat(0.86), 0.15));

        for axis in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            prop_assert!(cube.diffuse(axis).abs_diff_eq(diffuse.at(axis).max(DVec3::ZERO), 1e-12));
        }
    }
}

proptest! {
    #![proptest_config(seeded(if is_exhaustive() { 300 } else { 40 }))]

    #[test]
    fn deringing_is_enough_and_no_more(seed: u64, degree in prop_oneof![1..5_usize, 4..20_usize, 20..70_usize]) {
        let sh = lights(&mut Random(seed), degree);
        let (deringed, factors) = sh.deringed().unwrap();
        let (least, mean) = (least(&deringed), sh[(0, 0)] * PI.sqrt() / 2.0);
        // The reconstruction is in f32.
        prop_assert!((least / mean).min_element() > -1e-5, "{least}");
        prop_assert_eq!(deringed[(0, 0)], sh[(0, 0)]);
        if let Some(factors) = factors {
            prop_assert!((least / mean).min_element() < 3e-4 && factors == DVec3::splat(factors.x));
            prop_assert!(deringed[(1, 1)].abs_diff_eq(sh[(1, 1)] * factors, 1e-15));
        }
    }
}

#[test]
fn a_lone_light_keeps_its_peak_and_a_brighter_sun_is_never_dimmer() {
    let peak = |sh: &Sh| sh.deringed().unwrap().0.to(Quantity::Irradiance).unwrap().at(DVec3::Y).x;
    assert!((peak(&Sh::directional(DVec3::Y, DVec3::ONE, 2).unwrap()) - 0.951).abs() < 1e-3);
    for degree in [1, 2, 4, 8] {
        let day = |step: i32| {
            let sun = Sh::directional(DVec3::Y, DVec3::splat(1.05_f64.powi(step)), degree).unwrap();
            peak(&(sun + Sh::ambient([0.2; 3], 0).unwrap()))
        };
        let peaks: Vec<_> = (0..140).map(day).collect();
        assert!(
            peaks.windows(2).all(|pair| (1.0..1.0501).contains(&(pair[1] / pair[0]))),
            "{degree}"
        );
    }
}

#[test]
fn a_faint_channel_gets_its_own_factor_and_gains_its_say_gradually() {
    let with_blue = |blue: f64| {
        let light = Sh::ambient([1.0, 1.0, 0.0], 2).unwrap()
            + Sh::directional(DVec3::X, [1.0, 1.0, blue], 2).unwrap();
        light.deringed().unwrap()
    };
    let (faint, factors) = with_blue(1e-3);
    assert!(
        factors.unwrap().abs_diff_eq(DVec3::new(1.0, 1.0, 0.8633), 1e-4) && least(&faint).z >= 0.0
    );
    assert!(with_blue(1.0).1.unwrap().abs_diff_eq(DVec3::splat(0.8633), 1e-4));
    let reds: Vec<_> =
        (1..400).map(|step| with_blue(f64::from(step) * 1e-3).1.unwrap().x).collect();
    assert!(reds.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 1e-3));
    assert_eq!(least(&with_blue(-1e-9).0).z, 0.0);
    assert!(Sh::ambient([1.0, 1.0, -0.5], 2).unwrap().deringed().is_err());
}

#[test]
fn a_window_leaves_deringed_light_deringed() {
    let cone = Sh::cone(DVec3::Y, 60_f64.to_radians(), [1.0; 3], 2).unwrap();
    let (deringed, window) = (Saved::from(cone).deringed().unwrap(), "hann:8".parse().unwrap());
    assert!(least(&deringed.sh.windowed(window)).x < -1e-3);
    let shaped = Shaping { window: Some(window), ..Shaping::default() }.apply(deringed).unwrap();
    assert!(least(&shaped.sh).x >= 0.0);
}

#[test]
fn a_polygon_is_black_from_its_own_plane() {
    let l = [(1.0, 0.0), (1.0, 0.5), (0.5, 0.5), (0.5, 1.0), (0.0, 1.0), (0.0, 0.0)];
    // In its notch, inside it and on an edge.
    for (x, z) in [(0.6, 0.6), (0.25, 0.25), (0.5, 0.0)] {
        let mut corners = l.map(|(s, t)| DVec3::new(s - x, 0.0, t - z));
        for _ in 0..corners.len() {
            assert_eq!(Sh::polygon(&corners, COLOUR, 2).unwrap().coefficients(), [[0.0; 3]; 9]);
            corners.rotate_left(1);
        }
    }
}

#[test]
fn corners_in_a_strips_order_are_refused() {
    let strip = [[-1.0, 1.0, -1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, 1.0]];
    assert_mentions(Sh::polygon(&strip, COLOUR, 2).unwrap_err(), &["cross itself"]);
}

#[test]
fn a_kernel_with_no_integral_cannot_be_normalised() {
    let error = Zonal::from_fn(2, |cosine| cosine).unwrap().normalised().unwrap_err();
    assert!(error.to_string().contains("other than 0"), "{error}");
}

#[test]
fn splitting_the_sun_leaves_the_dominant_direction() {
    let sky = shproj::Environment::open("assets/sunrise.hdr").unwrap();
    let projector = shproj::Projector::new(shproj::Backend::Cpu).unwrap();
    let [whole, split] = [false, true].map(|split_sun| {
        let analysis =
            projector.analyze_shaped(&sky, 1, &Shaping { split_sun, ..Shaping::default() });
        DVec3::from(analysis.unwrap().dominant_direction.unwrap())
    });
    assert!(whole.abs_diff_eq(split, 1e-5), "{whole} {split}");
}

#[test]
fn a_quadratics_minimum_is_exact_at_any_scale() {
    let mut random = Random(16);
    // In the first two the linear part is zero or across the lowest axis, which is the hard case.
    let hard = [|d: DVec3| [d.x * d.y; 3], |d: DVec3| [d.z * d.z - d.x * d.x + 0.3 * d.z; 3]];
    let hard = hard.map(|function| Sh::from_smooth_fn(2, function).unwrap());
    for sh in hard.into_iter().chain((0..20).map(|i| random.sh(1 + i % 2))) {
        let sampled = sh
            .reconstruct(cube(300))
            .texels()
            .as_flattened()
            .iter()
            .copied()
            .fold(f32::MAX, f32::min);
        for scale in [1.0, 1e-200, 1e200] {
            let above = f64::from(sampled) - (&sh * scale).minimum() / scale;
            assert!((-1e-6..1e-4).contains(&above), "{above}");
        }
    }
}

#[test]
fn a_function_keeps_a_light_as_small_as_the_sun_and_its_edges() {
    let mut random = Random(3);
    let places = [DVec3::Z, DVec3::X, DVec3::new(0.004, 0.0, -1.0).normalize()];
    for towards in places.into_iter().chain(sweep(0..40, 8).map(|_| random.direction())) {
        let light =
            |d: DVec3| if d.dot(towards) > 0.00465_f64.cos() { 1e5 * COLOUR } else { DVec3::ZERO };
        let rest =
            Sh::from_fn(3, |d| sky(d) + light(d)).unwrap() - Sh::from_smooth_fn(3, sky).unwrap();
        assert_close(&rest, &Sh::cone(towards, 0.00465, 1e5 * COLOUR, 3).unwrap(), 0.01, towards);
    }
    let up = random.direction();
    let halves = Sh::from_fn(6, |d| if d.dot(up) > 0.0 { COLOUR } else { DVec3::Z }).unwrap();
    assert_close(&halves, &Sh::hemisphere(up, COLOUR, DVec3::Z, 6).unwrap(), 2e-4, "a horizon");
}

#[test]
fn lights_hold_at_the_highest_degree() {
    // Six faces of a box around the origin are an even sky.
    let mut whole = Sh::ambient([0.0; 3], 128).unwrap();
    for axis in 0..3 {
        let [a, b, c] = [0, 1, 2].map(|i| DVec3::AXES[(axis + i) % 3]);
        for side in [a, -a] {
            let corners =
                [b + c, b - c, -b - c, c - b].map(|at| at + side + DVec3::new(0.9, -0.3, 0.5));
            whole += Sh::polygon(&corners, COLOUR, 128).unwrap();
        }
    }
    assert_close(&whole, &Sh::ambient(COLOUR, 128).unwrap(), 1e-10, "a box");
    let round = (0..400)
        .map(|i| DVec3::Z + 0.3 * (DQuat::from_rotation_z(TAU * f64::from(i) / 400.0) * DVec3::X));
    let cone = Sh::cone(DVec3::Z, 0.3_f64.atan(), COLOUR, 40).unwrap();
    assert_close(&Sh::polygon(&Vec::from_iter(round), COLOUR, 40).unwrap(), &cone, 5e-4, "a disc");

    for angle in [1e-4, 0.03, 1.0, 2.5] {
        let cap = Zonal::from_fn(128, |cosine| f64::from(cosine > f64::cos(angle))).unwrap();
        let lamp = Sh::directional(DVec3::ONE, COLOUR, 128).unwrap().convolved(&cap).unwrap();
        assert_close(&lamp, &Sh::cone(DVec3::ONE, angle, COLOUR, 128).unwrap(), 1e-4, angle);
        assert_eq!(cap.normalised().unwrap().factors()[0], 1.0);
    }
}

#[test]
fn a_masked_fit_ignores_what_is_masked_and_damping_bridges_any_gap() {
    let sh = Random(4).sh(5);
    let spoiled =
        Scene::from_fn(cube(48), |d| if d.y < -0.7 { DVec3::splat(1e6) } else { sh.at(d) });
    let image = spoiled.environment().thumbnail(usize::MAX).unwrap();
    let mask: Vec<_> = image.texels().iter().map(|texel| f32::from(texel[0] < 1e5)).collect();
    assert_close(&Sh::fit_masked(&image, &mask, 5, 0.0).unwrap(), &sh, 1e-5, "a tripod");
    assert!(Sh::fit_masked(&image, &mask[1..], 5, 0.0).is_err());

    let few = [DVec3::X, DVec3::Y].map(|d| (d, COLOUR, 1.0));
    assert!(matches!(Sh::fit(few, 2, 0.0), Err(Error::Argument(Invalid::Underdetermined(2)))));
    assert_close(
        &Sh::fit(few, 32, 1e-5).unwrap(),
        &Sh::ambient(COLOUR, 32).unwrap(),
        1e-9,
        "two samples",
    );
}

#[test]
fn what_makes_no_sense_is_an_error() {
    let (sky, none) = (Sh::ambient(COLOUR, 2).unwrap(), [(DVec3::X, COLOUR, 0.0)]);
    let irradiance = sky.to(Quantity::Irradiance).unwrap();
    assert_mentions(irradiance.dot(&sky).unwrap_err(), &["cosine"]);
    assert_eq!(sky.product(&irradiance, 2).unwrap().quantity(), Quantity::Irradiance);
    for (number, result) in [
        irradiance.product(&irradiance, 2),
        sky.product(&sky, 129),
        sky.convolved(&Zonal::new(&[1.0, 0.5]).unwrap()),
        Sh::cone(DVec3::ZERO, 1.0, COLOUR, 2),
        Sh::cone(DVec3::X, 45.0, COLOUR, 2),
        Sh::cone(DVec3::X, f64::NAN, COLOUR, 2),
        Sh::sphere(DVec3::NAN, 1.0, COLOUR, 2),
        Sh::sphere(DVec3::X, -1.0, COLOUR, 2),
        Sh::polygon(&[DVec3::X, DVec3::Y], COLOUR, 2),
        Sh::polygon(&[DVec3::X, DVec3::Y, DVec3::ZERO], COLOUR, 2),
        Sh::polygon(&DVec3::AXES, DVec3::NAN, 2),
        Sh::fit(none, 0, 0.0),
        Sh::fit([(DVec3::X, COLOUR, -1.0)], 0, 0.0),
        Sh::fit([(DVec3::X, COLOUR, 1.0)], 33, 1.0),
        Sh::fit([(DVec3::X, COLOUR, 1.0)], 0, -1.0),
    ]
    .iter()
    .enumerate()
    {
        assert!(result.is_err(), "case {number}");
    }
    assert!(Zonal::new(&[]).is_err() && Zonal::from_fn(2, |_| f64::NAN).is_err());
    assert_eq!(Sh::sphere(DVec3::X, 2.0, COLOUR, 2).unwrap(), sky);
}
