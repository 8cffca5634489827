//! Building, combining, rotating, convolving and windowing coefficients.

use std::f64::consts::PI;

use proptest::prelude::*;
use shproj::glam::{DMat3, DQuat, DVec3, Vec3};
use shproj::{Axes, Quantity, Rotation, Sh, Turn, Window, index};

use crate::support::*;

fn energies(sh: &Sh) -> Vec<f64> {
    (0..=sh.degree())
        .map(|l| {
            sh.coefficients()[l * l..(l + 1) * (l + 1)].as_flattened().iter().map(|c| c * c).sum()
        })
        .collect()
}

/// The integral over the sphere, by the midpoint rule.
fn integral(value: impl Fn(DVec3) -> DVec3) -> DVec3 {
    let chart = cube(96);
    places(chart)
        .map(|[face, x, y]| value(chart.direction(face, x, y)) * chart.solid_angle(x, y))
        .sum()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn rotating_equals_projecting_the_rotated_scene(seed: u64, degree in 0..10_usize, angle in -7.0..7.0, mirrored: bool) {
        let matrix = DMat3::from_axis_angle(Random(seed).direction(), angle) * if mirrored { -1.0 } else { 1.0 };
        let (sh, expected) = (Sh::from_smooth_fn(degree, sky).unwrap(), Sh::from_smooth_fn(degree, |d| sky(matrix.transpose() * d)).unwrap());
        assert_close(&sh.transformed(matrix).unwrap(), &expected, 1e-12, "once");
        assert_close(&Rotation::from_matrix(matrix, 9).unwrap().apply(&sh).unwrap(), &expected, 1e-12, "prepared");
    }

    #[test]
    fn rotation_holds_at_degree_128(seed: u64, tilt in prop_oneof![Just(0.0), Just(1e-9), Just(PI / 2.0), Just(PI), 0.0..PI]) {
        let mut random = Random(seed);
        let rotation = DQuat::from_rotation_z(random.unit() * 7.0) * DQuat::from_rotation_y(tilt) * DQuat::from_rotation_z(1.0);
        let sh = random.sh(128);
        let rotated = sh.rotated(rotation).unwrap();
        for (before, after) in energies(&sh).into_iter().zip(energies(&rotated)) {
            prop_assert!((after / before - 1.0).abs() < 1e-11);
        }
        for d in [0; 8].map(|_| random.direction()) {
            prop_assert!(rotated.at(rotation * d).abs_diff_eq(sh.at(d), 1e-9));
        }
    }

    #[test]
    fn dot_is_the_integral_of_the_product(seed: u64, ours in 0..5_usize, theirs in 0..5_usize) {
        let (a, b) = (Random(seed).sh(ours), Random(!seed).sh(theirs));
        prop_assert!(a.dot(&b).unwrap().abs_diff_eq(integral(|d| a.at(d) * b.at(d)), 2e-3));
    }

    #[test]
    fn projecting_a_reconstruction_returns_the_coefficients(seed: u64, degree in 0..12_usize, odd in 0..2_usize) {
        let sh = Random(seed).sh(degree);
        assert_close(&Sh::from_smooth_fn(degree, |d| sh.at(d)).unwrap(), &sh, 1e-12, "quadrature");
        for chart in [cube(200 + odd), panorama(800 + odd, 500 + odd)] {
            let raster = sh.reconstruct(chart);
            assert_close(&cpu().project(&raster.environment(), degree).unwrap(), &sh, 2e-4, chart);
            for [face, x, y] in places(chart).step_by(997) {
                let d = chart.direction(face, x, y);
                prop_assert!(Vec3::from(raster.face(face)[y * chart.width() + x]).abs_diff_eq(sh.at(d).as_vec3(), 1e-5));
                prop_assert!(raster.at(d).abs_diff_eq(sh.at(d).as_vec3(), 1e-4));
            }
        }
    }

    #[test]
    fn irradiance_agrees_with_brute_force(seed: u64, degree in 0..9_usize) {
        let (sh, normal) = (Random(seed).sh(degree), Random(!seed).direction());
        let expected = integral(|d| sh.at(d) * d.dot(normal).max(0.0));
        prop_assert!(sh.to(Quantity::Irradiance).unwrap().at(normal).abs_diff_eq(expected, 1e-3));
        prop_assert!(sh.to(Quantity::Diffuse).unwrap().at(normal).abs_diff_eq(expected / PI, 1e-3));
    }
}

#[test]
fn rotation_matches_googles() {
    let rotated = sh_from_json(&golden()["native"]["cube"])
        .transformed("1,2,3:50".parse::<Turn>().unwrap().matrix());
    assert_close(
        &rotated.unwrap(),
        &sh_from_json(&golden()["tools"]["google_cube_rotated"]["values"]),
        1e-12,
        "google",
    );
}

#[test]
fn a_quarter_turn_is_the_same_by_either_recursion() {
    let (sh, axes) = (Random(1).sh(128), "z,x,y".parse::<Axes>().unwrap().matrix());
    let prepared = Rotation::from_matrix(axes, 128).unwrap().apply(&sh).unwrap();
    assert_close(&sh.transformed(axes).unwrap(), &prepared, 1e-13, "degree 128");
}

#[test]
fn axes_say_what_each_new_direction_sees() {
    let (sh, d) = (Random(1).sh(6), DVec3::new(0.2, -0.5, 0.7));
    for (text, seen) in [
        ("-x,z,y", [-d.x, d.z, d.y]),
        ("-y,z,-x", [-d.y, d.z, -d.x]),
        ("x,y,-z", [d.x, d.y, -d.z]),
        ("z,x,y", [d.z, d.x, d.y]),
    ] {
        let axes: Axes = text.parse().unwrap();
        assert!(
            sh.transformed(axes.matrix()).unwrap().at(d).abs_diff_eq(sh.at(seen), 1e-12),
            "{text}"
        );
        assert_eq!(axes.to_string(), text);
    }
}

#[test]
fn nonsense_is_refused() {
    assert!(["x,x,y", "x,y", "x,y,w", ""].iter().all(|text| text.parse::<Axes>().is_err()));
    assert!(
        ["0,0,0:5", "y", "y:nan", "1,2:5", "w:1", "1,2,inf:5"]
            .iter()
            .all(|text| text.parse::<Turn>().is_err())
    );
    assert!(
        ["hann", "hann:0", "hann:-1", "hann:inf", "box:3"]
            .iter()
            .all(|text| text.parse::<Window>().is_err())
    );
    let sh = Random(1).sh(3);
    assert!(
        sh.transformed(DMat3::IDENTITY * 2.0).is_err()
            && sh.rotated(DQuat::from_array([0.0; 4])).is_err()
    );
    assert!(Rotation::new(DQuat::IDENTITY, 2).unwrap().apply(&sh).is_err());
    assert!(
        Sh::directional([0.0; 3], [1.0; 3], 2).is_err()
            && Sh::from_fn(2, |_| [f64::NAN; 3]).is_err()
    );
    assert!(
        Sh::from_samples(Vec::<(DVec3, DVec3)>::new(), 2).is_err()
            && Sh::ambient([1.0; 3], 129).is_err()
    );
    assert!(Sh::ambient([-1.0; 3], 2).unwrap().deringed().is_err());
}

#[test]
fn a_value_knows_its_quantity() {
    let sh = Random(1).sh(4);
    let irradiance = sh.to(Quantity::Irradiance).unwrap();
    assert_eq!(irradiance.to(Quantity::Irradiance).unwrap(), irradiance);
    assert_close(
        &irradiance.to(Quantity::Diffuse).unwrap(),
        &sh.to(Quantity::Diffuse).unwrap(),
        1e-15,
        "diffuse",
    );
    assert_mentions(irradiance.to(Quantity::Radiance).unwrap_err(), &["degree 4"]);
    assert_close(
        &irradiance.with_degree(2).unwrap().to(Quantity::Radiance).unwrap(),
        &sh.with_degree(2).unwrap(),
        1e-15,
        "back",
    );
    assert!(sh.plus(&irradiance).is_err() && sh.blend(&irradiance, 0.5).is_err());
}

#[test]
fn sums_and_blends_are_pointwise() {
    let (a, b, d) = (Random(1).sh(2), Random(2).sh(5), [0.3, 0.4, -0.5]);
    assert!(a.plus(&(b.clone() * 2.0)).unwrap().at(d).abs_diff_eq(a.at(d) + 2.0 * b.at(d), 1e-13));
    assert!(a.blend(&b, 0.25).unwrap().at(d).abs_diff_eq(0.75 * a.at(d) + 0.25 * b.at(d), 1e-13));
    assert!(
        (b.clone() * DVec3::new(1.0, 2.0, 0.0))
            .at(d)
            .abs_diff_eq(b.at(d) * DVec3::new(1.0, 2.0, 0.0), 1e-13)
    );
}

#[test]
fn samples_and_functions_agree() {
    let spiral = (0..20_000).map(|i| {
        let z = 1.0 - (2 * i + 1) as f64 / 20_000.0;
        (shproj::glam::DVec2::from_angle(i as f64 * 2.399963229728653) * (1.0 - z * z).sqrt())
            .extend(z)
    });
    assert_close(
        &Sh::from_samples(spiral.map(|d| (d, sky(d))), 4).unwrap(),
        &Sh::from_fn(4, sky).unwrap(),
        1e-4,
        "spiral",
    );
    let sun = Sh::directional([1.0, 2.0, 3.0], [1.0; 3], 128).unwrap();
    let peak = |d: DVec3| sun.at(d);
    assert_close(
        &Sh::from_smooth_fn(40, peak).unwrap(),
        &sun.with_degree(40).unwrap(),
        1e-11,
        "band-limited",
    );
    assert_close(
        &Sh::from_smooth_fn(128, sky).unwrap(),
        &Sh::from_fn(30, sky).unwrap().with_degree(128).unwrap(),
        1e-11,
        "smooth",
    );
}

#[test]
fn windows_have_their_formulas() {
    let sh = Sh::new(&[[1.0; 3]; 36], Quantity::Radiance).unwrap();
    for (text, halfway) in
        [("hann:4", 0.5), ("lanczos:4", 2.0 / PI), ("sinc4:4", (2.0 / PI).powi(4))]
    {
        let windowed = sh.windowed(text.parse().unwrap());
        for (l, expected) in [(0, 1.0), (2, halfway), (4, 0.0), (5, 0.0)] {
            assert!(
                (windowed.coefficients()[index(l, 0)][1] - expected).abs() < 1e-15,
                "{text} at band {l}"
            );
        }
    }
}

#[test]
fn black_and_uniform_light_need_nothing() {
    for level in [0.0, 2.0] {
        let scene = Scene::from_fn(cube(16), |_| DVec3::splat(level));
        let (rest, sun) = cpu().split_sun(&scene.environment(), 3).unwrap();
        assert_eq!((sun, rest.sh.dominant_direction()), (None, None));
        assert_eq!(rest.sh.deringed().unwrap(), (rest.sh, None));
        for fit in cpu().analyze(&scene.environment(), 2).unwrap().degrees {
            assert!(
                fit.max_error < 2e-3 && (fit.min_irradiance - level / 2.0).abs() < 2e-3,
                "{fit:?}"
            );
        }
    }
}

/// For a point light, ∫ max(cos θ, 0)² = 2π/3 and band l holds A(l)² (2l+1)/4π of that.
#[test]
fn the_analysis_of_a_point_light_has_a_closed_form() {
    for chart in [cube(300), panorama(3000, 1500)] {
        let analysis = cpu()
            .analyze(&Scene::black(chart).with([0, 77, 201], [1e6; 3]).environment(), 4)
            .unwrap();
        for (fit, missed) in analysis.degrees.iter().zip([
            5.0 / 8.0,
            1.0 / 8.0,
            1.0 / 128.0,
            1.0 / 128.0,
            1.0 / 512.0,
        ]) {
            assert!((fit.missed_energy / missed - 1.0).abs() < 2e-3, "{fit:?}");
        }
        // At degree 1 the light is 1/4 + cos θ / 2, and the true RMS value is 1/√6.
        let Some(&shproj::Fit { max_error, min_irradiance, .. }) = analysis.degrees.get(1) else {
            panic!()
        };
        assert!(
            (max_error - 0.25 * 6_f64.sqrt()).abs() < 5e-3
                && (min_irradiance + 0.25 * 6_f64.sqrt()).abs() < 5e-3
        );
        assert!(
            DVec3::from(analysis.dominant_direction.unwrap())
                .abs_diff_eq(chart.direction(0, 77, 201), 1e-5)
        );
    }
}
