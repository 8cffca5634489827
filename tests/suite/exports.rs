//! Each target against what the real engine produced, and one coefficient at a time.

use std::f64::consts::PI;

use serde_json::{Value, json};
use shproj::glam::DVec3;
use shproj::{Kind, Quantity, Saved, Sh, Sun, Target};
use tempfile::tempdir;

use crate::cli::{run, shproj};
use crate::support::*;

const ENGINES: [Target; 6] = [
    Target::Three,
    Target::Babylon,
    Target::Playcanvas,
    Target::Gltf,
    Target::Filament,
    Target::Unity,
];

fn text(target: Target, saved: &Saved) -> String {
    String::from_utf8(target.export(saved).unwrap().data).unwrap()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(
        || vec![value.as_f64().unwrap()],
        |items| items.iter().flat_map(numbers).collect(),
    )
}

/// The 27 numbers of an engine's file, in its order.
fn values(target: Target, text: &str) -> Vec<f64> {
    let json = || serde_json::from_str::<Value>(text).unwrap();
    match target {
        Target::Filament => text
            .lines()
            .flat_map(|line| line[1..line.find(')').unwrap()].split(','))
            .map(|n| n.trim().parse().unwrap())
            .collect(),
        Target::Gltf => numbers(&json()["irradianceCoefficients"]),
        Target::Unity => numbers(&json()["coefficients"]),
        _ => numbers(&json()),
    }
}

/// What each engine's shader makes of its file at a normal, written from that shader.
fn shade(target: Target, text: &str, DVec3 { x, y, z }: DVec3) -> DVec3 {
    let values = values(target, text);
    let sum = |terms: [f64; 9]| {
        values.chunks(3).zip(terms).map(|(rgb, term)| DVec3::from_slice(rgb) * term).sum::<DVec3>()
    };
    let terms = [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y];
    let scaled = |factors: [f64; 9]| sum(std::array::from_fn(|i| terms[i] * factors[i]));
    let basis = [
        0.28209479,
        -0.48860251,
        0.48860251,
        -0.48860251,
        1.09254843,
        -1.09254843,
        0.31539157,
        -1.09254843,
        0.54627422,
    ];
    match target {
        Target::Three => {
            scaled([
                0.886227, 1.023328, 1.023328, 1.023328, 0.858086, 0.858086, 0.247708, 0.858086,
                0.429043,
            ]) / PI
        }
        Target::Babylon => scaled(basis),
        Target::Gltf => scaled(basis) / PI,
        Target::Playcanvas => {
            sum([1.0, x, y, z, x * z, z * y, y * x, 3.0 * z * z - 1.0, x * x - y * y])
        }
        Target::Filament => sum(terms),
        _ => {
            let json: Value = serde_json::from_str(text).unwrap();
            let dot = |name: String, with: &[f64]| {
                numbers(&json[name]).iter().zip(with).map(|(a, b)| a * b).sum::<f64>()
            };
            DVec3::from([0, 1, 2].map(|c| {
                let name = ["r", "g", "b"][c];
                let from_vectors = dot(format!("unity_SHA{name}"), &[x, y, z, 1.0])
                    + dot(format!("unity_SHB{name}"), &[x * y, y * z, z * z, z * x])
                    + numbers(&json["unity_SHC"])[c] * terms[8];
                assert!(
                    (from_vectors
                        - values[9 * c..].iter().zip(terms).map(|(a, b)| a * b).sum::<f64>())
                    .abs()
                        < 1e-12
                );
                from_vectors
            }))
        }
    }
}

#[test]
fn engines_get_what_they_make_themselves() {
    use Target::*;
    for (entry, target) in [
        ("three_cube", Three),
        ("three_pano", Three),
        ("three_cube_render", Three),
        ("babylon_cube_harmonics", Babylon),
        ("babylon_cube_render", Babylon),
        ("babylon_pano_render", Babylon),
        ("gltf_cube_render", Gltf),
        ("playcanvas_cube_render", Playcanvas),
        ("cmgen_cube_shader", Filament),
        ("cmgen_cube_shader_window_6", Filament),
        ("cmgen_pano_shader_enlarged", Filament),
    ] {
        let input = if entry.contains("pano") { "tests/golden/pano.exr" } else { "tests/golden" };
        let window = if entry.ends_with("window_6") { " --window sinc4:6" } else { "" };
        let text = shproj(
            &format!("project {input} --to {}{window}", format!("{target:?}").to_lowercase()),
            0,
        )
        .stdout;
        let normals = numbers(&golden()["normals"]);
        let shaded = || {
            normals
                .chunks(3)
                .flat_map(|normal| shade(target, &text, DVec3::from_slice(normal)).to_array())
                .collect()
        };
        let ours: Vec<_> = if entry.ends_with("render") { shaded() } else { values(target, &text) };
        let theirs = numbers(&golden()["tools"][entry]["values"]);
        let limit = golden()["tools"][entry]["tolerance"].as_f64().unwrap()
            * theirs.iter().fold(0.0, |most, v| v.abs().max(most));
        assert!(
            ours.len() == theirs.len()
                && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= limit),
            "{entry}: {ours:?}"
        );
    }
}

#[test]
fn the_filament_text_is_laid_out_as_cmgens() {
    let entry = &golden()["tools"]["cmgen_cube_shader_auto"];
    let ours =
        shproj(&format!("project tests/golden --to filament --window sinc4:{}", entry["width"]), 0)
            .stdout;
    let blank_digits = |text: &str| {
        Vec::from_iter(
            text.lines().map(|line| line[..59].replace(char::is_numeric, "0") + &line[59..]),
        )
    };
    assert_eq!(blank_digits(&ours), blank_digits(entry["text"].as_str().unwrap()));
}

#[test]
fn each_coefficient_and_the_sun_reach_the_right_side() {
    let normal = DVec3::new(2.0, -3.0, 6.0) / 7.0;
    let DVec3 { x, y, z } = normal;
    for (target, kind) in
        ENGINES.into_iter().flat_map(|target| [(target, Kind::Cube), (target, Kind::Panorama)])
    {
        // The native direction that the engine's normal sees.
        let seen = match (target, kind) {
            (Target::Three, Kind::Panorama) => [z, y, x],
            (Target::Unity, Kind::Panorama) => [-z, y, x],
            (Target::Three | Target::Playcanvas | Target::Filament, _) => [-x, y, z],
            _ => [x, y, z],
        };
        for i in 0..27 {
            let mut rows = [[0.0; 3]; 9];
            rows[i / 3][i % 3] = 1.0;
            let sh = Sh::new(&rows, Quantity::Radiance).unwrap();
            let expected = sh.to(Quantity::Diffuse).unwrap().at(seen);
            assert!(
                shade(target, &text(target, &Saved::new(sh, kind)), normal)
                    .abs_diff_eq(expected, 1e-6),
                "{target:?}, {kind:?}, {i}"
            );
        }
        let sun = Sun { direction: seen, irradiance: [1.0, 2.0, 3.0], angular_radius: 0.01 };
        let export = target.export(&Saved::new(Random(1).sh(1), kind).with_sun(Some(sun))).unwrap();
        let given = export.sun.map_or_else(
            || serde_json::from_slice::<Value>(&export.data).unwrap()["sun"].take(),
            |sun| serde_json::from_str(&sun).unwrap(),
        );
        assert_eq!(
            serde_json::from_value::<Sun>(given).unwrap(),
            Sun { direction: normal.into(), ..sun },
            "{target:?}, {kind:?}"
        );
    }
}

fn with_sun(degree: usize) -> Saved {
    Saved::new(Random(1).sh(degree), Kind::Cube).with_sun(Some(Sun {
        direction: [0.0, 0.6, 0.8],
        irradiance: [3.0, 2.0, 1e-9],
        angular_radius: 0.01,
    }))
}

#[test]
fn the_wgsl_function_runs_and_equals_sh() {
    let Some(host) = crate::texture_host::host() else { return };
    let mut random = Random(2);
    let normals = [0; 40].map(|_| random.direction());
    for saved in [0, 1, 2, 5, 8].map(with_sun) {
        let lit = "sh_diffuse(d) + SH_SUN_IRRADIANCE * max(dot(d, SH_SUN_DIRECTION), 0.0)";
        for (value, normal) in
            host.evaluate(&text(Target::Wgsl, &saved), lit, &[], &normals).into_iter().zip(normals)
        {
            let expected = saved.sh.to(Quantity::Diffuse).unwrap().at(normal)
                + saved.sun.unwrap().irradiance_at(normal);
            assert!(value.abs_diff_eq(expected, 1e-5), "{value} for {expected}");
        }
    }
}

#[test]
fn the_glsl_and_hlsl_functions_compile() {
    if !has_tool(&["glslangValidator", "--version"]) {
        return;
    }
    let folder = tempdir().unwrap();
    for saved in [0, 2, 8].map(with_sun) {
        let (glsl, hlsl) = (text(Target::Glsl, &saved), text(Target::Hlsl, &saved));
        for (source, options) in [
            (
                format!(
                    "#version 300 es\nprecision highp float;\n{glsl}in vec3 n; out vec3 c; void main() {{ c = sh_diffuse(n) + SH_SUN_IRRADIANCE; }}"
                ),
                &[][..],
            ),
            (
                format!(
                    "{hlsl}float3 main(float3 n : NORMAL) : SV_Target {{ return sh_diffuse(n) + SH_SUN_IRRADIANCE; }}"
                ),
                &["-D", "-V", "-e", "main"],
            ),
        ] {
            std::fs::write(folder.path().join("test.frag"), source).unwrap();
            assert_cmd::Command::new("glslangValidator")
                .current_dir(folder.path())
                .args(options)
                .arg("test.frag")
                .assert()
                .success();
        }
    }
}

#[test]
fn numpy_loads_the_arrays() {
    if !has_tool(&["python3", "-c", "import numpy"]) {
        return;
    }
    let folder = tempdir().unwrap();
    run(folder.path(), "project @/tests/golden -d 8 -o one.npy", 0);
    run(folder.path(), "batch @/tests/golden -d 8 -o out --stack all.npy", 0);
    let script = "import json, sys, numpy as np
native = json.load(open(sys.argv[1]))['native']
one, stack = np.load('one.npy'), np.load('all.npy')
assert (one.dtype, one.shape, stack.dtype, stack.shape) == ('float32', (81, 3), 'float32', (2, 81, 3))
assert json.load(open('all.names.json')) == ['golden', 'pano']
assert np.allclose([one, *stack], [native['cube'], native['cube'], native['pano']], atol=1e-5)";
    let mut python = assert_cmd::Command::new("python3");
    python
        .current_dir(folder.path())
        .args(["-c", script])
        .arg(in_repository("tests/golden/expected.json"))
        .assert()
        .success();
}

#[test]
fn what_a_target_cannot_honour_is_an_error() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str, status| run(folder.path(), arguments, status);
    for options in [
        "--to three -d 3",
        "--to unity --axes -x,y,z",
        "--to gltf --quantity radiance",
        "--to three --split-sun",
        "-o a.wgsl -d 9",
        "--to three -o a.npy",
        "-o a.png",
    ] {
        run(&format!("project @/tests/golden {options}"), 2);
    }
    run("project @/tests/golden --axes z,y,x -o turned.json", 0);
    assert_mentions(run("convert turned.json --to babylon", 1).stderr, &["axes"]);
    assert_mentions(run("convert turned.json -d 3", 1).stderr, &["holds degree 2"]);
    run("convert turned.json --split-sun", 2);
    run("convert turned.json -o turned.json", 2);
    run("project @/assets/sunrise.hdr --split-sun -o a.sun.json", 0);
    run("convert a.sun.json --to three --force -o a.json", 2);
    assert!(Target::Three.export(&with_sun(3)).is_err());
}

#[test]
fn converting_equals_projecting_and_keeps_the_sun() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str, status| run(folder.path(), arguments, status);
    run("project @/assets/sunrise.hdr -d 4 --split-sun --quantity irradiance -o saved.json", 0);
    run("convert saved.json --to three", 2);
    run("convert saved.json --rotate y:30 --to three -o later.json", 0);
    run("project @/assets/sunrise.hdr --split-sun --rotate y:30 --to three -o direct.json", 0);
    let [later, direct] =
        ["later.json", "direct.json"].map(|name| numbers(&read_json(folder.path().join(name))));
    assert!(later.iter().zip(direct).all(|(a, b)| (a - b).abs() < 1e-5));
    assert_eq!(
        read_json(folder.path().join("later.sun.json")),
        read_json(folder.path().join("direct.sun.json"))
    );
    assert_eq!(run("convert saved.json --to gltf", 0).json()["intensity"], json!(1));
}

#[test]
fn saved_files_read_as_people_save_them() {
    let folder = tempdir().unwrap();
    let (path, saved) = (folder.path().join("saved.json"), with_sun(1));
    let text = format!("\u{feff}{}", saved.to_json().replace('\n', "\r\n"));
    for bytes in
        [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Saved::open(&path).unwrap(), saved);
    }
    for (from, to, word) in [
        ("shproj/1", "shproj/2", "\"shproj/2\""),
        ("\"degree\": 1", "\"degree\": 2", "says degree 2"),
        ("radiance\"", "lux\"", "lux"),
        ("format", "form", "saved JSON"),
        ("]\r\n}", "", "truncated"),
    ] {
        std::fs::write(&path, text.replace(from, to)).unwrap();
        assert_mentions(Saved::open(&path).unwrap_err(), &["saved.json", word]);
    }
}

/// `tests/saved/version-1.json` must never change, and every later release must read it whole.
#[test]
fn version_1_stays_readable() {
    let path = in_repository("tests/saved/version-1.json");
    let (saved, stored) = (Saved::open(&path).unwrap(), read_json(&path));
    assert_eq!(
        (saved.sh.quantity(), saved.source),
        (Quantity::Irradiance, Some(panorama(1024, 512).into()))
    );
    assert_eq!(
        (json!(saved.sh.coefficients()), json!(saved.sun)),
        (stored["coefficients"].clone(), stored["sun"].clone())
    );
    assert_eq!(saved.to_json(), std::fs::read_to_string(path).unwrap());
}

#[test]
fn a_file_that_was_deringed_by_a_window_stays_whole() {
    let path = in_repository("tests/saved/version-1-deringed.json");
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(Saved::open(&path).unwrap().to_json(), text);
    let cut = shproj("convert tests/saved/version-1-deringed.json -d 1", 0).json();
    assert_eq!(cut["shaping"][0], read_json(path)["shaping"][0]);
    assert_mentions(&cut["shaping"][1]["dering"], &["scale:0."]);
}

#[test]
fn deringed_coefficients_stay_so_when_bands_are_dropped() {
    let folder = tempdir().unwrap();
    run(folder.path(), "project @/assets/sunrise.hdr -d 8 --dering -o saved.json", 0);
    let diffuse = sh_from_json(&run(folder.path(), "convert saved.json --to babylon", 0).json());
    assert!(diffuse.minimum() >= -1e-12);
}
