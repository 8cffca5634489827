//! Splitting off the sun.

use std::f64::consts::TAU;

use shproj::glam::DVec3;
use shproj::{NonFinite, Sh};

use crate::support::*;

const COLOUR: DVec3 = DVec3::new(1.0, 0.8, 0.5);

/// A disc that sheds `power` times [`COLOUR`].
fn disc(centre: DVec3, degrees: f64, power: f64) -> impl Fn(DVec3) -> DVec3 {
    let (centre, edge) = (centre.normalize(), degrees.to_radians().cos());
    move |d| if d.dot(centre) > edge { COLOUR * power / (TAU * (1.0 - edge)) } else { DVec3::ZERO }
}

#[test]
fn a_sun_comes_off_anywhere() {
    for chart in [cube(256), panorama(1201, 600)] {
        let clear = cpu().project(&Scene::from_fn(chart, sky).environment(), 8).unwrap();
        // A pole, the seams of both charts, a corner, and a source far larger than our sun.
        for (centre, degrees) in [
            ([0.0, 1.0, 0.0], 1.5),
            ([0.0, 0.3, -1.0], 1.5),
            ([1.0, 0.2, 1.0], 1.5),
            ([-1.0, -1.0, 1.0], 1.5),
            ([0.3, 0.5, 0.2], 6.0),
        ] {
            let (centre, light) = (DVec3::from(centre), disc(centre.into(), degrees, 30.0));
            let scene = Scene::from_fn(chart, |d| sky(d) + light(d));
            let whole = cpu().project(&scene.environment(), 2).unwrap();
            // The texels draw the disc only roughly, so measure how much of it they hold.
            let drawn = (whole.coefficients()[0][0] - clear.coefficients()[0][0]) * 3.544908 / 30.0;
            for projector in fast_backends() {
                let (rest, sun) = projector.split_sun(&scene.environment(), 8).unwrap();
                let sun = sun.unwrap_or_else(|| panic!("no sun at {centre} on {chart:?}"));
                assert!(
                    DVec3::from(sun.direction).abs_diff_eq(centre.normalize(), 2e-3),
                    "{sun:?}"
                );
                assert!(
                    DVec3::from(sun.irradiance).abs_diff_eq(30.0 * drawn * COLOUR, 0.03),
                    "{sun:?}"
                );
                assert!(
                    (sun.angular_radius.to_degrees() / degrees - drawn.sqrt()).abs() < 0.01,
                    "{sun:?}"
                );
                assert_close(
                    &rest.sh,
                    &clear,
                    if degrees < 2.0 { 3e-3 } else { 5e-2 },
                    (chart, centre),
                );
                let together = rest
                    .sh
                    .with_degree(2)
                    .unwrap()
                    .plus(&Sh::directional(sun.direction, sun.irradiance, 2).unwrap());
                assert_close(&together.unwrap(), &whole, 1e-5, (chart, centre));
            }
        }
    }
}

#[test]
fn one_texel_is_a_sun_at_any_resolution() {
    for chart in [cube(8), cube(33), cube(700), panorama(64, 32), panorama(3000, 1500)] {
        let (x, y) = (chart.width() - 1, chart.height() / 3);
        let scene =
            Scene::noisy(chart, 1).with([0, x, y], [(50.0 / chart.solid_angle(x, y)) as f32; 3]);
        let sun = cpu()
            .split_sun(&scene.environment(), 0)
            .unwrap()
            .1
            .unwrap_or_else(|| panic!("no sun on {chart:?}"));
        assert!(DVec3::from(sun.direction).abs_diff_eq(chart.direction(0, x, y), 1e-9), "{sun:?}");
        assert!(DVec3::from(sun.irradiance).abs_diff_eq(DVec3::splat(50.0), 0.1), "{sun:?}");
    }
}

#[test]
fn the_source_with_most_light_wins() {
    let (strong, piercing) = (disc(DVec3::X, 4.0, 30.0), disc(DVec3::Y, 0.5, 10.0));
    let scene = Scene::from_fn(cube(200), |d| sky(d) + strong(d) + piercing(d));
    assert!(cpu().split_sun(&scene.environment(), 2).unwrap().1.unwrap().direction[0] > 0.999);
}

#[test]
fn without_a_compact_source_nothing_changes() {
    let (window, speck) = (disc(DVec3::X, 25.0, 100.0), disc(DVec3::Y, 1.0, 0.1));
    let tube = |d: DVec3| DVec3::splat(if d.y.abs() < 0.01 && d.x > 0.5 { 1e3 } else { 0.1 });
    let chart = panorama(600, 300);
    for scene in [
        Scene::noisy(chart, 1),
        Scene::from_fn(chart, |d| sky(d) + window(d)),
        Scene::from_fn(chart, |d| sky(d) + speck(d)),
        Scene::from_fn(chart, tube),
    ] {
        let (rest, sun) = cpu().split_sun(&scene.environment(), 3).unwrap();
        assert_eq!((sun, rest.sh), (None, cpu().project(&scene.environment(), 3).unwrap()));
    }
}

#[test]
fn a_sun_that_overflowed_follows_the_policy() {
    let scene = Scene::noisy(cube(64), 1).with([2, 9, 9], [f32::INFINITY; 3]);
    assert!(matches!(
        cpu().split_sun(&scene.environment(), 2),
        Err(shproj::Error::NonFinite { count: 1, .. })
    ));
    let sun =
        cpu().split_sun(&scene.environment().non_finite(NonFinite::Clamp), 2).unwrap().1.unwrap();
    assert!((sun.irradiance[0] / (65504.0 * cube(64).solid_angle(9, 9)) - 1.0).abs() < 1e-4);
}

#[test]
fn bright_specks_do_not_hide_a_lamp() {
    let (chart, towards) = (panorama(512, 256), DVec3::new(0.3, 0.5, 0.2).normalize());
    let lamp = disc(towards, 4.0, 8.0);
    let mut scene = Scene::from_fn(chart, |d| sky(d) + lamp(d));
    // Each outshines the lamp and has a twentieth of its light. The first is 7° from it.
    let beside = [0, 336, 61];
    for place in [beside].into_iter().chain((0..40).map(|i| [0, 12 * i + 5, 140 + 15 * (i % 3)])) {
        scene = scene.with(place, [3000.0; 3]);
    }
    let sun = cpu().split_sun(&scene.environment(), 2).unwrap().1.unwrap();
    assert!(DVec3::from(sun.direction).abs_diff_eq(towards, 0.02), "{sun:?}");
    assert!((sun.irradiance[0] / 8.0 - 1.0).abs() < 0.1, "{sun:?}");
}
