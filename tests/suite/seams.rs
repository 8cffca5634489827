//! Faces that are not where their names or places say.

use shproj::glam::DVec3;
use shproj::{Environment, Layout, OpenOptions, Rearrangement};
use tempfile::tempdir;

use crate::cli::run;
use crate::files::write_faces;
use crate::layouts::unfold;
use crate::support::*;

/// The repository's photographs as cubes, and a smooth sky with noise and a sun.
fn scenes() -> Vec<Scene> {
    let mut scenes = Vec::new();
    for (name, size) in [("interior.exr", 32), ("interior.exr", 200), ("sunrise.hdr", 64)] {
        let photo = Environment::open(in_repository("assets").join(name)).unwrap();
        let small = photo.thumbnail(2 * size).unwrap();
        scenes.push(Scene::from_fn(cube(size), |d| small.at(d).as_dvec3()));
    }
    let mut random = Random(1);
    let grainy = Scene::from_fn(cube(101), |d| sky(d) * (1.0 + 0.05 * random.unit()));
    scenes.push(grainy.with([0, 30, 40], [1e5; 3]));
    scenes
}

#[track_caller]
fn assert_taken(environment: &Environment, scene: &Scene, way: Option<Rearrangement>) {
    let context = (scene.chart, way);
    for projector in all_backends() {
        let report = projector.project_and_report(environment, 3).unwrap();
        assert_eq!(report.remarks.rearranged, way, "{context:?}");
        assert_close(&report.sh, &reference(&scene.environment(), 3), 1e-5, context);
    }
    let [ours, theirs] = [environment, &scene.environment()];
    assert_eq!(ours.thumbnail(1000).unwrap(), theirs.thumbnail(1000).unwrap(), "{context:?}");
    let [(rest, sun), (true_rest, true_sun)] =
        [ours, theirs].map(|sky| cpu().split_sun(sky, 2).unwrap());
    assert_close(&rest.sh, &true_rest.sh, 1e-4, context);
    assert_eq!(sun.is_some(), true_sun.is_some());
}

#[test]
fn six_files_are_taken_as_their_seams_join() {
    for scene in scenes() {
        for (names, way) in [
            ("right,left,up,down,front,back", None),
            ("left,right,up,down,front,back", Some(Rearrangement::LeftAndRight)),
            ("right,left,up,down,back,front", Some(Rearrangement::FrontAndBack)),
            ("0,1,2,3,4,5", None),
            ("1,3,4,5,0,2", Some(Rearrangement::Around)),
        ] {
            let folder = tempdir().unwrap();
            write_faces(folder.path(), &scene, "sky_*.exr", names);
            assert_taken(&Environment::open(folder.path()).unwrap(), &scene, way);
        }
    }
}

#[test]
fn strips_and_crosses_are_taken_as_their_seams_join() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sky.exr");
    for scene in scenes() {
        for (rows, way) in [
            (&["XxYyZz"][..], None),
            (&["ZXzxYy"], Some(Rearrangement::Around)),
            (&["x", "X", "Y", "y", "Z", "z"], Some(Rearrangement::LeftAndRight)),
            (&[".Y.", "xZX", ".y.", ".N."], None),
            (&[".Y.", "xZX", ".y.", ".z."], Some(Rearrangement::UnturnedBack)),
        ] {
            let (texels, width, _) = unfold(&scene, rows);
            write_exr(&path, width, &texels);
            assert_taken(&Environment::open(&path).unwrap(), &scene, way);
        }
    }
}

#[test]
fn a_bottom_that_was_painted_over_hides_nothing() {
    let folder = tempdir().unwrap();
    let scene =
        Scene::from_fn(
            cube(40),
            |d| if d.abs().max_element() == -d.y { DVec3::ZERO } else { sky(d) },
        );
    write_faces(folder.path(), &scene, "*.exr", "left,right,up,down,front,back");
    assert_taken(
        &Environment::open(folder.path()).unwrap(),
        &scene,
        Some(Rearrangement::LeftAndRight),
    );
}

/// The photographs with each texel changed, in a stitcher's order and with front and back exchanged.
fn assert_found_despite(change: impl Fn(usize, [f32; 3], &mut Random) -> [f32; 3]) {
    let mut random = Random(2);
    for mut scene in scenes() {
        let area = scene.texels.len() / 6;
        for (i, texel) in scene.texels.iter_mut().enumerate() {
            *texel = change(i / area, *texel, &mut random);
        }
        for names in ["0,1,2,3,4,5", "1,3,4,5,0,2", "0,1,2,3,5,4"] {
            let folder = tempdir().unwrap();
            write_faces(folder.path(), &scene, "*.exr", names);
            match cpu().project(&Environment::open(folder.path()).unwrap(), 2) {
                Ok(sh) => assert_close(
                    &sh,
                    &reference(&scene.environment(), 2),
                    1e-5,
                    (scene.chart, names),
                ),
                Err(error) => {
                    assert_eq!(names, "0,1,2,3,5,4", "{error}");
                    assert_mentions(error, &["equally well", "px nx"]);
                }
            }
        }
    }
}

#[test]
fn exposure_noise_and_placeholders_mislead_nothing() {
    let gains = [1.0, 1.25, 0.8, 1.0, 1.1, 0.9];
    assert_found_despite(|face, rgb, _| rgb.map(|value| value * gains[face]));
    assert_found_despite(|_, rgb, random| {
        rgb.map(|value| value * (0.6 + 0.8 * random.unit() as f32))
    });
    assert_found_despite(|face, rgb, _| if face / 2 == 1 { [0.5; 3] } else { rgb });
}

#[test]
fn where_nothing_joins_the_names_stand() {
    let flat = |lit: usize| {
        let colour = |[face, ..]: [usize; 3]| [(lit >> face & 1) as f32; 3];
        Scene { chart: cube(16), texels: places(cube(16)).map(colour).collect() }
    };
    for scene in
        sweep(0..64, 3).map(flat).chain([1, 2, 3, 16].map(|size| Scene::noisy(cube(size), 1)))
    {
        let folder = tempdir().unwrap();
        write_faces(folder.path(), &scene, "*.exr", "0,1,2,3,4,5");
        let report =
            cpu().project_and_report(&Environment::open(folder.path()).unwrap(), 1).unwrap();
        assert_eq!(report.remarks.rearranged, None, "{:?}", &scene.texels[..1]);
    }
}

#[test]
fn the_commands_say_so_and_a_layout_keeps_the_names() {
    let (folder, scene) = (tempdir().unwrap(), Scene::from_fn(cube(24), sky));
    std::fs::create_dir(folder.path().join("sky")).unwrap();
    write_faces(&folder.path().join("sky"), &scene, "*.exr", "left,right,up,down,front,back");
    for job in ["project sky", "analyze sky", "render sky -o sky.png", "batch sky -o out"] {
        assert_mentions(run(folder.path(), job, 0).stderr, &["warning", "Unity"]);
        assert!(!run(folder.path(), &format!("{job} --layout faces"), 0).stderr.contains("Unity"));
    }
    let named =
        OpenOptions::new().layout(Layout::Faces).open(&[folder.path().join("sky")]).unwrap();
    assert_eq!(named.thumbnail(48).unwrap().face(0), scene.face(1));
}
