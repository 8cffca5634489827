//! Blurred and sharp levels, against their definition.

use std::f64::consts::PI;

use rayon::prelude::*;
use shproj::glam::{DVec3, Vec3};
use shproj::{Backend, Bake, Cancel, Environment, Error, Level, Projector, Raster, Turn};

use crate::maps::{charts, placed, stored};
use crate::support::*;

fn tilt() -> Turn {
    Turn::new([1.0, 2.0, 3.0], 50.0).unwrap()
}

fn cubes(size: usize, roughnesses: &[f64]) -> Bake {
    let levels = roughnesses.iter().map(|&roughness| Level::cube(size, roughness).unwrap());
    Bake { levels: levels.collect(), ..Bake::default() }
}

/// The normalised lobe as a function of the cosine, with its integral in closed form.
fn lobe(roughness: f64) -> impl Fn(f64) -> f64 + Sync {
    let squared = roughness.powi(4);
    let (slope, at_edge) = ((squared - 1.0) / 2.0, (squared + 1.0) / 2.0);
    let integral = if roughness == 1.0 {
        0.5
    } else {
        ((squared / at_edge).ln() + at_edge / squared - 1.0) / (slope * slope)
    };
    move |cosine| cosine.max(0.0) / (at_edge + slope * cosine).powi(2) / (2.0 * PI * integral)
}

/// Each texel's direction, colour and solid angle.
pub fn texels(map: &Raster) -> impl Iterator<Item = (DVec3, DVec3, f64)> {
    let chart = map.chart();
    places(chart).zip(map.texels()).map(move |([face, x, y], &colour)| {
        (chart.direction(face, x, y), Vec3::from(colour).as_dvec3(), chart.solid_angle(x, y))
    })
}

pub fn light_of(map: &Raster) -> DVec3 {
    texels(map).map(|(_, colour, solid_angle)| colour * solid_angle).sum()
}

fn sum_over_texels(source: &Raster, roughness: f64, normals: &[DVec3]) -> Vec<DVec3> {
    let (rays, lobe) = (Vec::from_iter(texels(source)), lobe(roughness));
    let sum = |&normal: &DVec3| {
        rays.iter()
            .map(|&(d, colour, solid_angle)| colour * solid_angle * lobe(d.dot(normal)))
            .sum()
    };
    normals.par_iter().map(sum).collect()
}

fn error(found: DVec3, expected: DVec3) -> f64 {
    (found - expected).abs().max_element() / expected.max_element()
}

#[track_caller]
fn assert_accurate(mut errors: Vec<f64>, context: impl std::fmt::Debug) {
    errors.sort_by(f64::total_cmp);
    let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
    assert!(median < 1e-3 && worst < 0.05, "median {median}, worst {worst}: {context:?}");
}

fn real_panoramas() -> [Environment<'static>; 2] {
    ["assets/sunrise.hdr", "assets/interior.exr"]
        .map(|name| Environment::open(in_repository(name)).unwrap())
}

#[test]
fn real_panoramas_give_the_sum_over_their_texels() {
    for environment in real_panoramas() {
        let source = environment.thumbnail(usize::MAX).unwrap();
        let brightest = texels(&source).max_by(|a, b| a.1.x.total_cmp(&b.1.x)).unwrap().0;
        for roughness in sweep([0.08, 0.1, 0.14, 0.2, 0.25, 0.24, 0.5, 0.75, 1.0], 4) {
            for projector in fast_backends() {
                let size = if projector.gpu().is_some() { 12 } else { 64 };
                let map =
                    &projector.bake(&environment, &cubes(size, &[roughness])).unwrap().maps[0];
                // Some texels from all around, and those nearest the sun.
                let mut all = Vec::from_iter(texels(map));
                all.sort_by(|a, b| b.0.dot(brightest).total_cmp(&a.0.dot(brightest)));
                let chosen: Vec<_> = all[..60]
                    .iter()
                    .step_by(3)
                    .chain(all.iter().step_by(all.len() / 100))
                    .collect();
                let normals: Vec<_> = chosen.iter().map(|texel| texel.0).collect();
                let expected = sum_over_texels(&source, roughness, &normals);
                let errors = chosen.iter().zip(expected).map(|(texel, sum)| error(texel.1, sum));
                assert_accurate(errors.collect(), (&environment, roughness, projector));
            }
        }
    }
}

#[test]
fn the_sharpest_lobes_agree_with_the_reference() {
    let bake = Bake { turns: vec![tilt()], ..cubes(if is_exhaustive() { 8 } else { 3 }, &[0.05]) };
    for environment in sweep(real_panoramas(), 2) {
        let maps = |projector: &Projector| projector.bake(&environment, &bake).unwrap().maps;
        let expected = maps(&Projector::new(Backend::Reference).unwrap());
        for projector in fast_backends() {
            let found = maps(projector);
            let errors = texels(&found[0]).zip(texels(&expected[0])).map(|(a, b)| error(a.1, b.1));
            assert_accurate(errors.collect(), (&environment, projector));
        }
    }
}

#[test]
fn a_sun_does_not_ring_in_a_dark_sky() {
    // It sheds 700 times the sky's light.
    let scene =
        Scene::from_fn(panorama(512, 256), |_| DVec3::splat(0.05)).with([0, 300, 70], [1e6; 3]);
    let sun = (scene.chart.direction(0, 300, 70), 1e6 * scene.chart.solid_angle(300, 70));
    let roughnesses = [0.12, 0.2, 0.25, 0.5, 0.75, 1.0];
    for (map, roughness) in cpu()
        .bake(&scene.environment(), &cubes(48, &roughnesses))
        .unwrap()
        .maps
        .iter()
        .zip(roughnesses)
    {
        let expected =
            |normal: DVec3| DVec3::splat(0.05 + sun.1 * lobe(roughness)(normal.dot(sun.0)));
        let errors = texels(map).map(|(normal, colour, _)| error(colour, expected(normal)));
        assert_accurate(errors.collect(), roughness);
    }
}

#[test]
fn the_reference_is_the_definition() {
    let scene = Scene::noisy(panorama(128, 64), 1);
    let source = scene.environment().thumbnail(usize::MAX).unwrap();
    let bake = Bake { turns: vec![tilt()], ..cubes(4, &[0.3, 1.0]) };
    let baked =
        Projector::new(Backend::Reference).unwrap().bake(&scene.environment(), &bake).unwrap();
    assert_eq!(baked.backend, Backend::Reference);
    for (map, roughness) in baked.maps.iter().zip([0.3, 1.0]) {
        let normals: Vec<_> =
            texels(map).map(|texel| tilt().matrix().transpose() * texel.0).collect();
        for (texel, sum) in texels(map).zip(sum_over_texels(&source, roughness, &normals)) {
            assert!(error(texel.1, sum) < 1e-6, "{texel:?} is not {sum}");
        }
    }
}

#[test]
fn a_lone_texel_gives_the_lobe_at_a_pole_a_seam_or_a_corner() {
    let (flat, fine, box_) = (panorama(1024, 512), panorama(2560, 1280), cube(300));
    let cases = [
        (flat, [0, 100, 0], 0.1),
        (fine, [0, 700, 500], 0.05),
        (box_, [2, 299, 0], 0.08),
        (flat, [0, 0, 256], 0.125),
        (flat, [0, 640, 156], 0.2),
        (box_, [4, 150, 150], 0.15),
        (flat, [0, 512, 256], 0.075),
        (box_, [1, 0, 100], 0.24),
        (flat, [0, 31, 511], 0.25),
        (cube(64), [3, 5, 9], 1.0),
    ];
    for (chart, place @ [face, x, y], roughness) in cases {
        let scene = Scene::black(chart).with(place, [1.0; 3]);
        let (light, solid_angle, lobe) =
            (chart.direction(face, x, y), chart.solid_angle(x, y), lobe(roughness));
        for projector in fast_backends() {
            let size = if projector.gpu().is_some() { 9 } else { 129 };
            // This puts the light on the middle of a texel, so that the peak is among them.
            let on_texel = cube(size).direction(4, size - 1, 1);
            let turn =
                Turn::from_quaternion(shproj::glam::DQuat::from_rotation_arc(light, on_texel));
            let bake = Bake { turns: vec![turn.unwrap()], ..cubes(size, &[roughness]) };
            let map = &projector.bake(&scene.environment(), &bake).unwrap().maps[0];
            for (normal, colour, _) in texels(map) {
                let miss = (colour.x / solid_angle - lobe(normal.dot(on_texel))).abs() / lobe(1.0);
                assert!(miss < 0.005, "{miss} at {normal}: {chart}, {roughness}, {projector:?}");
            }
        }
    }
}

/// Calls `check` with this radiance on each kind of chart.
fn on_every_chart(size: usize, radiance: fn(DVec3) -> DVec3, check: impl Fn(Environment)) {
    for chart in [cube(size / 2), panorama(2 * size + 1, size)] {
        check(Scene::from_fn(chart, radiance).environment());
    }
    for (layout, chart) in charts(size) {
        check(placed(&stored(&Scene::from_fn(chart, radiance)), chart.width(), layout));
    }
}

#[test]
fn a_constant_sky_stays_constant_however_coarse() {
    for size in sweep([8, 4, 100], 2) {
        on_every_chart(
            size,
            |_| DVec3::splat(2.0),
            |environment| {
                let mut bake = Bake { turns: vec![tilt()], ..cubes(13, &[0.0, 0.12, 0.3, 1.0]) };
                bake.levels.extend(
                    [Level::cube(1, 0.0), Level::cube(150, 0.0), Level::panorama(70)]
                        .map(Result::unwrap),
                );
                for (map, level) in
                    cpu().bake(&environment, &bake).unwrap().maps.iter().zip(&bake.levels)
                {
                    let worst = texels(map)
                        .map(|texel| error(texel.1, DVec3::splat(2.0)))
                        .fold(0.0, f64::max);
                    assert!(worst < 3e-3, "{worst}: {environment:?}, {level:?}");
                }
            },
        );
    }
}

#[test]
fn any_chart_becomes_any_other_with_no_blocks_seams_or_poles() {
    on_every_chart(128, sky, |environment| {
        for turns in [vec![], vec![tilt()], vec!["y:33".parse().unwrap()]] {
            let to_source =
                turns.first().map_or(Default::default(), |turn: &Turn| turn.matrix().transpose());
            let levels = [Level::cube(40, 0.0), Level::cube(200, 0.0), Level::panorama(300)];
            let bake = Bake { levels: levels.map(Result::unwrap).into(), turns, ..Bake::default() };
            for map in cpu().bake(&environment, &bake).unwrap().maps {
                // A mirror ball's rim holds all of +Z in very few texels.
                let is_ball = environment.chart().kind() == shproj::Kind::MirrorBall;
                let seen = texels(&map).map(|(d, colour, _)| (to_source * d, colour));
                let errors = seen
                    .filter(|(d, _)| !is_ball || d.z < 0.5)
                    .map(|(d, colour)| error(colour, sky(d)));
                let worst = errors.fold(0.0, f64::max);
                // The nearest texel would be 3% off.
                let allowed = if environment.chart().faces() == 6 { 0.008 } else { 0.025 };
                assert!(worst < allowed, "{worst}: {environment:?} to {}", map.chart());
            }
        }
    });
}

#[test]
fn a_sharp_level_keeps_a_suns_light_and_its_place() {
    let mut random = Random(15);
    for chart in [panorama(2048, 1024), panorama(256, 128), cube(300), cube(24)] {
        for turns in [vec![], vec![tilt()]] {
            let place @ [face, x, y] =
                [chart.faces(), chart.width(), chart.height()].map(|limit| random.below(limit));
            let scene = Scene::black(chart).with(place, [1e5; 3]);
            let towards =
                turns.iter().fold(chart.direction(face, x, y), |d, turn: &Turn| turn.matrix() * d);
            let levels = [Level::cube(16, 0.0), Level::cube(100, 0.0), Level::panorama(200)];
            let bake = Bake { levels: levels.map(Result::unwrap).into(), turns, ..Bake::default() };
            for map in cpu().bake(&scene.environment(), &bake).unwrap().maps {
                let context = format!("{place:?} of {chart} on {}", map.chart());
                let kept = light_of(&map).x / (1e5 * chart.solid_angle(x, y));
                assert!((kept - 1.0).abs() < 2e-3, "{kept}: {context}");
                let mean: DVec3 = texels(&map).map(|(d, colour, area)| d * colour.x * area).sum();
                assert!(
                    mean.angle_between(towards) < 1.6 / map.chart().height() as f64,
                    "{context}"
                );
            }
        }
    }
}

#[test]
fn a_sun_at_a_pole_a_seam_or_a_corner_keeps_its_light() {
    for (chart, place @ [_, x, y], turn) in [
        (cube(64), [2, 32, 32], "y:0"),
        (cube(64), [2, 0, 0], "y:0"),
        (panorama(128, 64), [0, 9, 0], "x:70"),
        (panorama(256, 128), [0, 9, 127], "z:50"),
        (cube(65), [3, 32, 32], "y:10"),
        (panorama(512, 256), [0, 256, 128], "x:90"),
        (panorama(512, 256), [0, 0, 100], "y:0.3"),
    ] {
        let scene = Scene::black(chart).with(place, [1.0; 3]);
        let levels = [40, 150, 400].map(|height| Level::panorama(height).unwrap()).into();
        let bake = Bake { levels, turns: vec![turn.parse().unwrap()], ..Bake::default() };
        for map in cpu().bake(&scene.environment(), &bake).unwrap().maps {
            let kept = light_of(&map).x / chart.solid_angle(x, y);
            assert!((kept - 1.0).abs() < 0.025, "{kept}: {chart} on {}", map.chart());
        }
    }
}

#[test]
fn a_split_sun_and_the_maps_hold_all_the_light_once() {
    let [sunrise, _] = real_panoramas();
    let bake = Bake { turns: vec![tilt()], ..cubes(32, &[0.0, 0.2, 1.0]) };
    let whole = cpu().bake(&sunrise, &bake).unwrap();
    let split = cpu().bake(&sunrise, &Bake { split_sun: true, ..bake }).unwrap();
    let sun = split.saved.sun.unwrap();
    assert!(whole.saved.sun.is_none() && sun.irradiance[0] > light_of(&split.maps[0]).x);
    for level in [0, 2] {
        let together = light_of(&split.maps[level]) + DVec3::from(sun.irradiance);
        assert!(error(together, light_of(&whole.maps[level])) < 2e-3);
    }
    for ((normal, rest, _), (_, all, _)) in texels(&split.maps[2]).zip(texels(&whole.maps[2])) {
        // The sun has a size, so its shadow's edge is softer than a light's.
        assert!(
            (rest + sun.irradiance_at(normal) / PI).abs_diff_eq(all, 0.01 * sun.irradiance[0] / PI)
        );
    }
    let peak = |map: &Raster| texels(map).map(|texel| texel.1.x).fold(0.0, f64::max);
    assert!(peak(&split.maps[1]) < 0.05 * peak(&whole.maps[1]));

    let shaping = shproj::Shaping { split_sun: true, turns: vec![tilt()], ..Default::default() };
    let projected = cpu().project_shaped(&sunrise, 2, &shaping).unwrap().saved;
    assert_close(&split.saved.sh, &projected.sh, 1e-5, "the coefficients");
}

#[test]
fn the_maps_are_the_same_on_any_number_of_threads() {
    let scene = Scene::noisy(panorama(1500, 750), 2);
    let bake = Bake { turns: vec![tilt()], ..cubes(140, &[0.0, 0.15, 0.6]) };
    let maps =
        |threads| on_threads(threads, || cpu().bake(&scene.environment(), &bake).unwrap().maps);
    assert!(maps(1) == maps(5));
}

#[test]
fn what_cannot_be_baked_is_an_error() {
    for (size, roughness) in [(0, 0.5), (4097, 0.5), (8, 0.01), (8, 1.1), (8, f64::NAN)] {
        assert!(matches!(Level::cube(size, roughness), Err(Error::Argument(_))));
    }
    let chart = panorama(256, 128);
    for projector in all_backends() {
        let spoiled = Scene::noisy(chart, 3).with([0, 5, 6], [f32::NAN; 3]);
        let outcome = projector.bake(&spoiled.environment(), &cubes(2, &[0.0, 0.5]));
        assert!(matches!(outcome, Err(Error::NonFinite { .. })), "{projector:?}");

        let (scene, cancel) = (Scene::noisy(chart, 3), Cancel::new());
        cancel.cancel();
        let outcome = projector.bake(&scene.environment().cancelled_by(&cancel), &cubes(2, &[0.5]));
        assert!(matches!(outcome, Err(Error::Cancelled)), "{projector:?}");
    }
}
