//! `render`, `analyze` and the shaping options.

use std::path::Path;

use serde_json::json;
use shproj::glam::DVec3;
use shproj::{Environment, Quantity, Saved, Sh};
use tempfile::tempdir;

use crate::cli::{run, shproj};
use crate::support::*;

fn png(folder: &Path, name: &str) -> image::RgbImage {
    image::open(folder.join(name)).unwrap().into_rgb8()
}

#[test]
fn the_lambert_cube_has_its_textbook_colours() {
    let folder = tempdir().unwrap();
    for (light, normal, pixel, cosine, expected) in [
        ([1.0, 0.0, 0.0], DVec3::X, (392, 280), "1.00000", [76, 255, 127]),
        ([-10.0, 6.0, 10.0], DVec3::Y, (256, 130), "0.39057", [61, 131, 81]),
        ([-10.0, 6.0, 10.0], DVec3::Z, (220, 320), "0.65094", [68, 184, 101]),
    ] {
        let [x, y, z] = light;
        let arguments = format!(
            "render --view cube --ambient 0.2,0.2,0.2 --diffuse 0.1,0.8,0.3 --camera 25,60,100 \
             --light {x},{y},{z} -o cube.png"
        );
        let [r, g, b] = expected;
        assert_mentions(
            run(folder.path(), &arguments, 0).stdout,
            &[cosine, &format!("{r}, {g}, {b}")],
        );
        assert_eq!(png(folder.path(), "cube.png").get_pixel(pixel.0, pixel.1).0, expected);

        let lights = Sh::ambient([0.2; 3], 128)
            .unwrap()
            .plus(&(Sh::directional(light, [0.1, 0.8, 0.3], 128).unwrap() * std::f64::consts::PI));
        let through_sh = lights.unwrap().to(Quantity::Diffuse).unwrap().at(normal) * 255.0;
        assert!(through_sh.abs_diff_eq(expected.map(f64::from).into(), 1.0), "{through_sh}");
    }
}

#[test]
fn maps_project_back_to_their_coefficients() {
    let folder = tempdir().unwrap();
    run(
        folder.path(),
        "project @/assets/interior-cube -d 4 --dering --quantity diffuse -o saved.json",
        0,
    );
    let saved = Saved::open(folder.path().join("saved.json")).unwrap();
    for (arguments, name, tolerance) in
        [("--view cross", "map.exr", 1e-4), ("--view panorama", "map.hdr", 3e-4)]
    {
        run(folder.path(), &format!("render saved.json {arguments} --size 512 -o {name}"), 0);
        assert_close(
            &reference(&Environment::open(folder.path().join(name)).unwrap(), 4),
            &saved.sh,
            tolerance,
            name,
        );
    }
}

#[test]
fn a_uniform_sky_is_one_grey_all_over_the_sheet() {
    let folder = tempdir().unwrap();
    for (level, options, expected) in [(0.25, " --exposure -1", 99), (0.25, "", 225), (0.0, "", 0)]
    {
        write_exr(folder.path().join("sky.exr"), 128, &[[level; 3]; 128 * 64]);
        run(folder.path(), &format!("render sky.exr --size 500 -o sheet.png{options}"), 0);
        let sheet = png(folder.path(), "sheet.png");
        assert_eq!(sheet.width(), 500);
        for (x, y) in [42, 125, 208, 291, 374, 457]
            .into_iter()
            .flat_map(|x| [100, 285, 360, 435, 510].map(|y| (x, y)))
        {
            assert_eq!(sheet.get_pixel(x, y).0, [expected; 3], "at {x}, {y}");
        }
    }
    for view in ["sheet", "panorama", "cross", "cube"] {
        run(
            folder.path(),
            &format!("render sky.exr --view {view} --size 4 --split-sun --dering -o tiny.png"),
            0,
        );
    }
}

#[test]
fn an_option_that_a_view_would_ignore_is_refused() {
    for arguments in [
        "-o a.png",
        "x.hdr -o a.jpg",
        "x.hdr --light 1,0,0 -o a.png",
        "x.hdr --quantity diffuse -o a.png",
        "x.hdr --exposure 1 -o a.exr",
        "x.hdr --view cross --size 30 -o a.png",
        "--view cube --dering -o a.png",
        "--view cube --camera 1,1,1 -o a.png",
        "--view cube --light 0,0,0 -o a.png",
    ] {
        run(tempdir().unwrap().path(), &format!("render {arguments}"), 2);
    }
}

#[test]
fn shaping_runs_in_order_carries_the_sun_and_is_recorded() {
    let plain =
        Saved::from_json(&shproj("project assets/sunrise.hdr --split-sun", 0).stdout).unwrap();
    let run = shproj(
        "project assets/sunrise.hdr --window hann:4 --axes -x,z,y --rotate y:90 --rotate \
         -1,0,0:90 --split-sun --quantity irradiance",
        0,
    );
    assert_eq!(
        run.json()["shaping"],
        json!([{ "rotate": "y:90" }, { "rotate": "-x:90" }, { "axes": "-x,z,y" }, { "window": "hann:4" }])
    );
    let shaped = Saved::from_json(&run.stdout).unwrap();
    assert_eq!(shaped.to_json(), run.stdout);

    // (x,y,z) turns to (z,y,-x), then to (z,-x,-y), and the new axes call that (-z,-y,-x).
    let moved = |d: DVec3| DVec3::new(-d.z, -d.y, -d.x);
    let [before, after] = [&plain, &shaped].map(|saved| DVec3::from(saved.sun.unwrap().direction));
    assert!(after.abs_diff_eq(moved(before), 1e-12));
    let expected = plain.sh.windowed("hann:4".parse().unwrap()).to(Quantity::Irradiance).unwrap();
    assert!(shaped.sh.at(after).abs_diff_eq(expected.at(before), 1e-12));
    assert_eq!(shproj("project tests/golden --split-sun", 0).json().get("sun"), Some(&json!(null)));
}

#[test]
fn analyze_advises() {
    let advice = |options: &str| {
        let report = shproj(&format!("analyze {options} --json"), 0).json();
        let steps = report["advice"].as_array().unwrap().clone();
        (
            Vec::from_iter(steps.iter().map(|step| step["remedy"].as_str().unwrap().to_owned())),
            steps,
            report,
        )
    };
    // Taking the advice gives what it promised, and leaves no more to give.
    let (remedies, steps, _) = advice("assets/sunrise.hdr");
    let (left, _, taken) = advice("assets/sunrise.hdr -d 2 --split-sun --rotate y:90");
    assert_eq!((remedies, left.len()), (vec!["split-sun".to_owned()], 0));
    let [before, after, found] = [&steps[0]["before"], &steps[0]["after"], &taken["degrees"][2]]
        .map(|fit| fit["rms_error"].as_f64().unwrap());
    assert!(before > 8.0 * after && (after / found - 1.0).abs() < 1e-3);
    assert!(taken["sun"]["direction"][2].as_f64().unwrap() < -0.5);

    // A wide light rings, and is no sun.
    let (folder, wide) = (tempdir().unwrap(), |d: DVec3| DVec3::splat(f64::from(d.x > 0.9)));
    write_exr(
        folder.path().join("wide.exr"),
        256,
        &Scene::from_fn(panorama(256, 128), wide).texels,
    );
    let text = run(folder.path(), "analyze wide.exr -d 2", 0).stdout;
    assert!(text.contains("--dering lifts") && !text.contains("--split-sun"), "{text}");
    assert_mentions(
        run(folder.path(), "analyze wide.exr --dering", 0).stdout,
        &["would help little"],
    );

    let report = shproj("analyze assets/interior-cube --json", 0).json();
    let degrees = report["degrees"].as_array().unwrap();
    assert_eq!((degrees.len(), &degrees[3]["degree"]), (9, &json!(3)));
    for field in ["missed_energy", "rms_error", "max_error", "min_irradiance"] {
        assert!(degrees[3][field].is_f64() && degrees[3][field] == degrees[2][field], "{field}");
    }
}

#[test]
fn the_sheet_marks_negative_light_and_the_sun_and_names_its_file() {
    let folder = tempdir().unwrap();
    let sheet = |options: &str| {
        run(folder.path(), &format!("render @/assets/sunrise.hdr --size 600{options} -o s.png"), 0);
        png(folder.path(), "s.png")
    };
    let count = |picture: &image::RgbImage, rows: std::ops::Range<u32>, is: fn([u8; 3]) -> bool| {
        picture.enumerate_pixels().filter(|(_, y, pixel)| rows.contains(y) && is(pixel.0)).count()
    };
    let (magenta, ring) =
        (|[r, g, b]: [u8; 3]| r == b && r > 80 && g == 0, |[r, _, b]: [u8; 3]| r == 0 && b > 200);
    let (plain, deringed) = (sheet(""), sheet(" --dering"));
    let (far_diffuse, foot) = (578..655, 668..682);
    assert!(
        count(&plain, far_diffuse.clone(), magenta) > 500
            && count(&deringed, far_diffuse, magenta) == 0
    );
    assert!(count(&plain, 120..152, ring) > 100 && count(&plain, 160..300, ring) == 0);
    let ink = |[r, ..]: [u8; 3]| r > 80;
    assert!(count(&deringed, foot.clone(), ink) > count(&plain, foot, ink));
}

#[test]
fn help_lists_no_option_that_is_refused() {
    assert!(!shproj("convert --help", 0).stdout.contains("--split-sun"));
    assert!(!shproj("analyze --help", 0).stdout.contains("--quantity"));
}
