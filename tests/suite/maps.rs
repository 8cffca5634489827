//! Light probes, octahedral maps, domes and OpenEXR's own charts.

use std::f64::consts::PI;

use shproj::glam::{DVec3, Vec3};
use shproj::{
    Channels, Chart, Environment, Image, Kind, Layout, Misfit, NonFinite, Saved, Sh, promised_error,
};
use tempfile::tempdir;

use crate::cli::run;
use crate::support::*;

const SQUARES: [(Layout, Kind); 3] = [
    (Layout::Angular, Kind::Angular),
    (Layout::MirrorBall, Kind::MirrorBall),
    (Layout::Octahedral, Kind::Octahedral),
];

pub fn placed(texels: &[[f32; 3]], width: usize, layout: Layout) -> Environment<'_> {
    let image = Image::new(texels.as_flattened(), width, texels.len() / width, Channels::Rgb);
    Environment::from_image(image.unwrap(), Some(layout)).unwrap()
}

/// The charts that are not a plain cube or panorama, each with its layout.
pub fn charts(size: usize) -> Vec<(Layout, Chart)> {
    let of = |layout, width: usize, height: usize| {
        (layout, placed(&vec![[0.0; 3]; width * height], width, layout).chart())
    };
    let mut charts = Vec::from(SQUARES.map(|(layout, _)| of(layout, size, size)));
    charts.push(of(Layout::OpenExrPanorama, 2 * size, size));
    charts.push(of(Layout::OpenExrCube, size / 2, size / 2 * 6));
    charts
}

/// OpenEXR's cube stores -X first, and its caps turned.
pub fn stored(scene: &Scene) -> Vec<[f32; 3]> {
    if scene.chart.faces() == 1 {
        return scene.texels.clone();
    }
    let turned = |face| scene.face(face).iter().rev().copied().collect::<Vec<_>>();
    [scene.face(1), scene.face(0), &turned(2), &turned(3), scene.face(4), scene.face(5)].concat()
}

#[test]
fn the_landmarks_are_where_the_manual_says() {
    use DVec3 as D;
    // The centre, and half way from there to the right and to the bottom.
    let ball = 0.75_f64.sqrt();
    for (kind, landmarks) in [
        (Kind::Angular, [D::Z, D::X, D::NEG_Y]),
        (Kind::MirrorBall, [D::NEG_Z, D::new(ball, 0.0, -0.5), D::new(0.0, -ball, -0.5)]),
        (Kind::Octahedral, [D::Y, D::new(1.0, 1.0, 0.0), D::new(0.0, 1.0, 1.0)]),
    ] {
        let chart = Chart::of_height(kind, 4001).unwrap();
        for ([x, y], landmark) in
            [[2000, 2000], [3000, 2000], [2000, 3000]].into_iter().zip(landmarks)
        {
            assert!(chart.direction(0, x, y).abs_diff_eq(landmark.normalize(), 1e-3), "{kind}");
        }
    }
    assert!(Chart::of_height(Kind::Octahedral, 4001).unwrap().direction(0, 0, 0).y < -0.999);
}

#[test]
fn one_scene_gives_one_answer_in_every_layout() {
    let exact = Sh::from_fn(4, sky).unwrap();
    for (layout, chart) in charts(400) {
        let texels = stored(&Scene::from_fn(chart, sky));
        let environment = placed(&texels, chart.width(), layout);
        // A disc's rim is ragged.
        let tolerance = if layout == Layout::MirrorBall { 1e-3 } else { 1e-4 };
        assert_close(&cpu().project(&environment, 4).unwrap(), &exact, tolerance, layout);
        let small = environment.thumbnail(64).unwrap();
        assert_close(&reference(&small.environment(), 4), &exact, 40.0 * tolerance, layout);
        for direction in
            [DVec3::new(0.3, -0.5, -0.2), DVec3::new(-0.6, 0.4, 0.5)].map(DVec3::normalize)
        {
            assert!(small.at(direction).abs_diff_eq(sky(direction).as_vec3(), 0.01), "{layout}");
        }
    }
}

#[test]
fn openexrs_texels_lie_on_the_border_and_cover_the_sphere_exactly() {
    for size in [4, 5, 30] {
        for (_, chart) in &charts(size)[3..] {
            let total: f64 = places(*chart).map(|[_, x, y]| chart.solid_angle(x, y)).sum();
            assert!((total - 4.0 * PI).abs() < 1e-12, "{chart}");
            let corner = if chart.faces() == 1 { DVec3::Y } else { DVec3::ONE.normalize() };
            assert!(chart.direction(0, 0, 0).abs_diff_eq(corner, 1e-15), "{chart}");
        }
    }
}

#[test]
fn every_backend_keeps_the_promise() {
    let mut cases = Vec::new();
    for (size, degree) in [(2, 1), (7, 0), (8, 9), (33, 40), (64, 2), (101, 32), (420, 7)] {
        cases.extend(charts(size).into_iter().map(|chart| (chart, degree)));
    }
    cases.extend(charts(21).into_iter().take(SQUARES.len()).map(|chart| (chart, 128)));
    for ((layout, chart), degree) in sweep(cases, 3) {
        let texels = stored(&Scene::noisy(chart, 1));
        assert_promise(&fast_backends(), &placed(&texels, chart.width(), layout), degree, layout);

        let (x, y) = (chart.width() - 1, chart.height() / 2);
        let texels = stored(&Scene::black(chart).with([0, x, y], [1e6; 3]));
        let light = DVec3::splat(1e6 * chart.solid_angle(x, y));
        let exact = Sh::directional(chart.direction(0, x, y), light, degree).unwrap();
        for projector in all_backends() {
            let result =
                projector.project(&placed(&texels, chart.width(), layout), degree).unwrap();
            assert_close(&result, &exact, promised_error(degree), (layout, chart, projector));
        }
    }
}

#[test]
fn what_lies_outside_a_disc_does_not_count_and_a_nan_inside_is_named() {
    let chart = Chart::of_height(Kind::MirrorBall, 50).unwrap();
    let clean = Scene::noisy(chart, 1);
    let outside = places(chart).filter(|&[_, x, y]| chart.solid_angle(x, y) == 0.0);
    let framed = outside.fold(clean.clone(), |scene, place| scene.with(place, [f32::NAN; 3]));
    let spoiled = framed.clone().with([0, 20, 31], [f32::INFINITY; 3]);
    for projector in all_backends() {
        let project = |scene: &Scene, policy| {
            projector.project_and_report(
                &placed(&scene.texels, 50, Layout::MirrorBall).non_finite(policy),
                2,
            )
        };
        let [with, without] =
            [&framed, &clean].map(|scene| project(scene, NonFinite::Error).unwrap().sh);
        assert_eq!(with, without);
        assert_mentions(
            project(&spoiled, NonFinite::Error).unwrap_err(),
            &["1 NaN", "x = 20, y = 31"],
        );
        assert_eq!(project(&spoiled, NonFinite::Zero).unwrap().remarks.repaired, 1);
    }
}

#[test]
fn the_sun_is_split_and_a_map_is_reconstructed_on_each() {
    for (layout, chart) in charts(300) {
        let (x, y) = (chart.width() * 2 / 3, chart.height() / 3);
        let texels = stored(&Scene::from_fn(chart, sky).with([0, x, y], [1e6; 3]));
        let environment = placed(&texels, chart.width(), layout);
        let (rest, sun) = cpu().split_sun(&environment, 2).unwrap();
        let sun = sun.unwrap_or_else(|| panic!("{layout} has no sun"));
        assert!(DVec3::from(sun.direction).abs_diff_eq(chart.direction(0, x, y), 1e-9), "{layout}");
        let whole = &rest.sh + Sh::directional(sun.direction, sun.irradiance, 2).unwrap();
        assert_close(&whole, &reference(&environment, 2), 1e-5, layout);

        let sh = Random(1).sh(9);
        let value = Vec3::from(sh.reconstruct(chart).face(0)[y * chart.width() + x]);
        assert!(value.abs_diff_eq(sh.at(chart.direction(0, x, y)).as_vec3(), 1e-4), "{layout}");
    }
}

#[test]
fn a_dome_is_a_panorama_with_a_black_ground() {
    for height in [3, 300] {
        let mut scene = Scene::noisy(panorama(4 * height, 2 * height), 1);
        scene.texels[4 * height * height..].fill([0.0; 3]);
        let dome = placed(&scene.texels[..4 * height * height], 4 * height, Layout::Dome);
        assert_close(&reference(&dome, 3), &reference(&scene.environment(), 3), 1e-13, height);
        assert_promise(&fast_backends(), &dome, 3, height);
    }
}

#[test]
fn a_shape_that_proves_nothing_is_refused_with_the_layouts_that_fit() {
    let folder = tempdir().unwrap();
    for ([width, height], names) in [
        ([12, 12], vec!["angular", "mirror-ball", "octahedral"]),
        ([48, 12], vec!["dome"]),
        ([12, 18], vec!["grid"]),
        ([18, 12], vec!["grid"]),
    ] {
        write_exr(folder.path().join("sky.exr"), width, &vec![[1.0; 3]; width * height]);
        let Err(shproj::Error::Layout(error)) = Environment::open(folder.path().join("sky.exr"))
        else {
            panic!("{width}x{height} was taken")
        };
        assert_eq!(error.misfit, Misfit::AmbiguousShape { width, height, layouts: names.clone() });
        let advice = run(folder.path(), "project sky.exr", 1).stderr;
        assert!(!advice.contains("panorama"), "{advice}");
        for name in names {
            assert_mentions(&advice, &[&format!("`--layout {name}`")]);
            run(folder.path(), &format!("project sky.exr --layout {name} -o sky.json"), 0);
            let kind = Saved::open(folder.path().join("sky.json")).unwrap().source.unwrap().kind;
            assert!(kind.to_string() == name || ["dome", "grid"].contains(&name));
            for job in ["analyze sky.exr", "render sky.exr -o sky.png --size 64"] {
                run(folder.path(), &format!("{job} --layout {name}"), 0);
            }
        }
    }
}
