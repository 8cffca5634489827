//! What `bake` and `batch --bake` write, and the files that they leave alone.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use shproj::glam::{DQuat, DVec3, Vec3};
use shproj::half::f16;
use shproj::strum::VariantArray;
use shproj::{Bake, Environment, Level, MapTarget, Raster, Saved};
use tempfile::{TempDir, tempdir};

use crate::bake::{light_of, texels};
use crate::cli::run;
use crate::pipeline::tree;
use crate::safety::{assert_refused, contents, folder_with};
use crate::support::*;

/// A folder with `sky.exr`, which has no symmetry.
fn folder_with_sky() -> (TempDir, Scene) {
    let (folder, scene) = (tempdir().unwrap(), Scene::from_fn(panorama(256, 128), sky));
    write_exr(folder.path().join("sky.exr"), 256, &scene.texels);
    (folder, scene)
}

fn levels(scene: &Scene, size: usize, roughnesses: &[f64], axes: &str) -> Vec<Raster> {
    let level = |(l, &roughness): (usize, &f64)| Level::cube(size >> l, roughness).unwrap();
    let levels = roughnesses.iter().enumerate().map(level).collect();
    let bake = Bake { levels, axes: axes.parse().ok(), ..Bake::default() };
    cpu().bake(&scene.environment(), &bake).unwrap().maps
}

fn opened(path: impl AsRef<Path>) -> Raster {
    Environment::open(path).unwrap().thumbnail(usize::MAX).unwrap()
}

#[track_caller]
fn assert_holds(found: &[[f32; 3]], expected: &[[f32; 3]], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        let (found, expected) = (Vec3::from(found), Vec3::from(expected));
        assert!(
            found.abs_diff_eq(expected, tolerance * expected.max_element()),
            "{found} {expected}"
        );
    }
}

fn halves(bytes: &[u8]) -> Vec<[f32; 3]> {
    let texel = |bytes: &[u8; 8]| {
        let [r, g, b, a] = bytemuck::cast::<_, [f16; 4]>(*bytes).map(f16::to_f32);
        assert_eq!(a, 1.0);
        [r, g, b]
    };
    bytes.as_chunks().0.iter().map(texel).collect()
}

fn rgbd(png: &[u8]) -> Vec<[f32; 3]> {
    let picture = image::load_from_memory(png).unwrap().flipv().into_rgba32f();
    picture.pixels().map(|rgbd| [0, 1, 2].map(|i| rgbd[i].powf(2.2) / rgbd[3])).collect()
}

#[test]
fn each_target_writes_its_files_and_shproj_reads_their_light_back() {
    let (folder, scene) = folder_with_sky();
    let light = light_of(&scene.environment().thumbnail(usize::MAX).unwrap());
    for &target in MapTarget::VARIANTS {
        let sizes =
            if target == MapTarget::Panorama { "--size 32" } else { "--size 32 --skybox 20" };
        run(folder.path(), &format!("bake sky.exr -o {target} --to {target} {sizes}"), 0);
        let (maps, mut names) =
            (folder.path().join(target.to_string()), vec!["sky.json".to_owned()]);
        names.extend(target.suffixes().iter().map(|suffix| format!("sky{suffix}")));
        for name in names[1..].iter().filter(|name| !name.ends_with(".gltf")) {
            let kept = light_of(&opened(maps.join(name))) / light;
            assert!(kept.abs_diff_eq(DVec3::ONE, 2e-3), "{kept} in {target}'s {name}");
        }
        names.sort();
        assert_eq!(tree(&maps), names);
        assert_eq!(Saved::open(maps.join("sky.json")).unwrap().sh.degree(), 2);
    }
}

#[test]
fn ktx2_dds_and_exr_hold_the_same_levels() {
    let (folder, scene) = folder_with_sky();
    let expected = levels(&scene, 32, &[0.0, 0.5, 1.0], "");
    let file = |target: &str| {
        run(folder.path(), &format!("bake sky.exr -o maps --to {target} --size 32"), 0);
        let diffuse = opened(folder.path().join(format!("maps/sky_diffuse.{target}")));
        assert_holds(diffuse.texels(), levels(&scene, 32, &[1.0], "")[0].texels(), 1e-3);
        fs::read(folder.path().join(format!("maps/sky_specular.{target}"))).unwrap()
    };

    let ktx2 = ktx2::Reader::new(file("ktx2")).unwrap();
    assert_eq!(ktx2.header().format, Some(ktx2::Format::R16G16B16A16_SFLOAT));
    assert_eq!(ktx2.transfer_function(), Some(ktx2::TransferFunction::Linear));
    assert_eq!((ktx2.header().face_count, ktx2.levels().len()), (6, 3));
    for (level, expected) in ktx2.levels().zip(&expected) {
        assert_holds(&halves(level.data), expected.texels(), 1e-3);
    }

    let by_face = (0..6).flat_map(|face| expected.iter().flat_map(move |level| level.face(face)));
    let dds = file("dds");
    let header = dds::header::Header::read(&mut &dds[..], &Default::default()).unwrap();
    assert!(header.is_cube_map() && header.mipmap_count().get() == 3);
    assert_holds(&halves(&dds[4 + header.byte_len()..]), &Vec::from_iter(by_face.copied()), 1e-3);

    file("exr");
    let path = folder.path().join("maps/sky_specular.exr");
    let parts = exr::prelude::read_all_flat_layers_from_file(path).unwrap().layer_data;
    assert_eq!(parts.len(), 3);
    for (part, expected) in parts.iter().zip(&expected) {
        let red = part.channel_data.list[2].sample_data.values_as_f32();
        assert!(red.eq(expected.texels().iter().map(|texel| texel[0])));
    }
}

/// The header's words, the first key with its value, and the length of a face at each level.
fn structure_of_ktx(file: &[u8]) -> (Vec<u32>, String, Vec<u32>) {
    let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap());
    let pair = if word(60) > 0 { &file[68..][..word(64) as usize] } else { &[] };
    let (mut at, mut lengths) = (64 + word(60) as usize, Vec::new());
    while at < file.len() {
        lengths.push(word(at));
        at += 4 + 6 * word(at) as usize;
    }
    assert_eq!(at, file.len());
    ((0..60).step_by(4).map(word).collect(), String::from_utf8_lossy(pair).into(), lengths)
}

#[test]
fn filaments_files_are_built_as_cmgens() {
    if !has_tool(&["cmgen", "--help"]) {
        return;
    }
    let (folder, _) = folder_with_sky();
    // cmgen misreads that file, which is tiled.
    run(folder.path(), "bake sky.exr -o . --to panorama", 0);
    for size in ["64", "16"] {
        run(folder.path(), &format!("bake sky.exr -o ours --to filament --size {size}"), 0);
        let mut cmgen = assert_cmd::Command::new("cmgen");
        cmgen.args(["--format=ktx", "--sh-window=no", "-s", size, "-x", "sky", "sky_panorama.exr"]);
        cmgen.current_dir(&folder).assert().success();
        for name in ["sky_ibl.ktx", "sky_skybox.ktx"] {
            let paths = ["ours", "sky"].map(|maker| folder.path().join(maker).join(name));
            let [ours, theirs] =
                paths.each_ref().map(|path| structure_of_ktx(&fs::read(path).unwrap()));
            assert_eq!((ours.0, ours.2), (theirs.0, theirs.2));
            // cmgen is about half a texel off.
            let [a, b] = paths.map(|path| reference(&Environment::open(path).unwrap(), 2));
            assert_close(&a, &b, 0.03, name);
            if name == "sky_ibl.ktx" {
                let [ours, theirs] = [ours.1, theirs.1].map(|pair| {
                    let lines = pair.strip_prefix("sh\0").unwrap().lines();
                    let row = |line: &str| {
                        Vec::from_iter(line.split(' ').map(|n| n.parse::<f64>().unwrap()))
                    };
                    Vec::from_iter(lines.map(|line| DVec3::from_slice(&row(line))))
                });
                let text = run(folder.path(), "project sky.exr --to filament", 0).stdout;
                assert_eq!((ours.len(), theirs.len()), (9, 9));
                for ((ours, theirs), line) in ours.iter().zip(theirs).zip(text.lines()) {
                    let red: f64 = line[1..19].trim().parse().unwrap();
                    assert!(
                        (ours.x - red).abs() < 1e-5 && ours.abs_diff_eq(theirs, 0.06),
                        "{ours} {theirs}"
                    );
                }
            }
        }
    }
}

#[test]
fn babylons_and_gltfs_levels_have_their_roughness_and_a_sun_is_a_light() {
    let (folder, scene) = folder_with_sky();
    let assert_levels = |pictures: Vec<Vec<u8>>, expected: Vec<Raster>| {
        let found: Vec<_> = pictures.iter().flat_map(|png| rgbd(png)).collect();
        let expected: Vec<_> = expected.iter().flat_map(Raster::texels).copied().collect();
        assert_holds(&found, &expected, 0.012);
    };
    run(folder.path(), "bake sky.exr -o env --to babylon --size 8", 0);
    let env = fs::read(folder.path().join("env/sky.env")).unwrap();
    let end = env.iter().position(|&byte| byte == 0).unwrap();
    let manifest: Value = serde_json::from_slice(&env[8..end]).unwrap();
    let picture = |place: &Value| {
        let [start, length] =
            ["position", "length"].map(|key| place[key].as_u64().unwrap() as usize);
        env[end + 1 + start..][..length].to_vec()
    };
    let pictures = manifest["specular"]["mipmaps"].as_array().unwrap().iter().map(picture);
    assert_levels(pictures.collect(), levels(&scene, 8, &[0.0, 0.545254, 0.840896, 1.0], ""));

    run(folder.path(), "bake sky.exr -o gltf --to gltf --size 64", 0);
    let gltf = read_json(folder.path().join("gltf/sky.gltf"));
    let light = &gltf["extensions"]["EXT_lights_image_based"]["lights"][0];
    let numbers: Vec<[usize; 6]> = serde_json::from_value(light["specularImages"].clone()).unwrap();
    let picture = |&number: &usize| {
        let uri = gltf["images"][number]["uri"].as_str().unwrap();
        BASE64_STANDARD.decode(uri.strip_prefix("data:image/png;base64,").unwrap()).unwrap()
    };
    assert_levels(
        numbers.as_flattened().iter().map(picture).collect(),
        levels(&scene, 64, &[0.0, 0.5, 1.0], ""),
    );
    assert_eq!((&light["specularImageSize"], gltf.get("nodes")), (&json!(64), None));

    run(folder.path(), "bake @/assets/sunrise.hdr -o gltf --to gltf --size 32 --split-sun", 0);
    let gltf = read_json(folder.path().join("gltf/sunrise.gltf"));
    let sun = Saved::open(folder.path().join("gltf/sunrise.json")).unwrap().sun.unwrap();
    let rotation =
        DQuat::from_array(serde_json::from_value(gltf["nodes"][0]["rotation"].clone()).unwrap());
    assert!((rotation * DVec3::Z).abs_diff_eq(sun.direction.into(), 1e-9));
    assert_eq!(
        gltf["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"],
        sun.irradiance[0]
    );
}

#[test]
fn a_texel_too_bright_keeps_its_hue_and_the_loss_is_told() {
    let folder = tempdir().unwrap();
    let scene = Scene::from_fn(cube(32), |_| DVec3::ONE).with([4, 16, 16], [4e5, 2e5, 1e5]);
    write_exr(folder.path().join("sun.exr"), 32, &scene.with([0, 1, 1], [-5.0; 3]).texels);
    for (target, name, most, lost) in [
        ("ktx2", "sun_specular.ktx2", 65504.0, "82.5%"),
        ("filament", "sun_ibl.ktx", 64512.0, "82.7%"),
        ("babylon", "sun.env", 255.0, "98.6%"),
    ] {
        let stderr =
            run(folder.path(), &format!("bake sun.exr -o {target} --to {target} --size 32"), 0)
                .stderr;
        assert_mentions(stderr, &[name, lost, "--split-sun"]);
        let map = opened(folder.path().join(target).join(name));
        let sun = texels(&map).map(|texel| texel.1).fold(DVec3::ZERO, DVec3::max);
        assert!((sun / most).abs_diff_eq(DVec3::new(1.0, 0.5, 0.25), 0.005), "{sun}");
        assert!(map.texels().as_flattened().iter().all(|&value| value >= 0.0));
    }
    for options in ["--split-sun", "--to exr"] {
        let stderr = run(
            folder.path(),
            &format!("bake sun.exr -o {} --size 32 {options}", &options[3..4]),
            0,
        )
        .stderr;
        assert!(!stderr.contains("warning"), "{stderr}");
    }
}

#[test]
fn what_a_target_cannot_have_is_refused_before_any_work() {
    let folder = folder_with(&["sky.exr"]);
    for (options, words) in [
        ("--size 0", "from 1 to 4096"),
        ("--skybox 5000", "from 1 to 4096"),
        ("--size 16 --levels 6", "from 1 to 5 levels"),
        ("--to three --levels 1", "from 2 to 9 levels"),
        ("--to babylon --size 100", "power of two"),
        ("--to babylon --levels 4", "all 9 levels"),
        ("--to bevy --axes x,z,y", "its own axes"),
        ("--to panorama --skybox 8", "no skybox"),
        ("--to panorama --size 7", "even width"),
    ] {
        assert_refused(folder.path(), &format!("bake sky.exr -o maps {options}"), 2, &[words]);
        assert_refused(folder.path(), &format!("batch . -o maps --bake {options}"), 2, &[words]);
    }
    for (options, words) in [
        ("--size 8", "need `--bake`"),
        ("--to bevy", "add `--bake`"),
        ("--bake --to npy", "leave out `--bake`"),
        ("--bake --dering", "cannot be used with"),
    ] {
        assert_refused(folder.path(), &format!("batch . -o maps {options}"), 2, &[words]);
    }
}

#[test]
fn only_its_own_unchanged_maps_are_replaced() {
    let (folder, _) = folder_with_sky();
    for &target in MapTarget::VARIANTS {
        for command in ["bake sky.exr", "batch sky.exr --bake"] {
            let job = format!("{command} -o {target} --to {target} --size 8");
            run(folder.path(), &job, 0);
            run(folder.path(), &format!("{job} --rotate y:10"), 0);
            let name = format!("{target}/sky{}", target.suffixes()[0]);
            let mut edited = fs::read(folder.path().join(&name)).unwrap();
            *edited.last_mut().unwrap() ^= 1;
            fs::write(folder.path().join(&name), edited).unwrap();
            let before = fs::read(folder.path().join(format!("{target}/sky.json"))).unwrap();
            assert_mentions(run(folder.path(), &job, 1).stderr, &[&name, "--force"]);
            assert_eq!(fs::read(folder.path().join(format!("{target}/sky.json"))).unwrap(), before);
            run(folder.path(), &format!("{job} --force"), 0);
        }
    }
    fs::write(folder.path().join("sky.json"), "{\"mine\": 1}").unwrap();
    assert_refused(folder.path(), "bake sky.exr -o . --size 8", 1, &["sky.json", "--force"]);
    let job = "bake babylon/sky.env -o babylon --to babylon --force";
    assert_refused(folder.path(), job, 2, &["would replace the input"]);
    fs::write(folder.path().join("sky.exr"), "half a file").unwrap();
    assert_refused(folder.path(), "bake sky.exr -o ktx2", 1, &["sky_specular.ktx2", "out of date"]);
}

#[test]
fn no_stale_file_is_left_to_be_read_with_new_ones() {
    let (folder, _) = folder_with_sky();
    run(folder.path(), "bake sky.exr -o fresh --size 8 --skybox 12 --rotate y:90", 0);
    run(folder.path(), "bake sky.exr -o again --size 8 --skybox 12", 0);
    run(folder.path(), "bake sky.exr -o again --size 8 --rotate y:90", 0);
    assert!(contents(&folder.path().join("again")) == contents(&folder.path().join("fresh")));

    let stderr = run(folder.path(), "bake sky.exr -o again --size 8 --to three", 0).stderr;
    assert_mentions(stderr, &["sky_diffuse.ktx2 is from an earlier bake"]);

    assert!(
        !run(folder.path(), "bake sky.exr -o fresh --to dds --size 16 --rotate y:90", 0)
            .stderr
            .contains("warning")
    );
    fs::write(folder.path().join("fresh/sky_skybox.ktx2"), "painted over").unwrap();
    assert_mentions(
        run(folder.path(), "bake sky.exr -o fresh --size 8", 0).stderr,
        &["skybox.ktx2 is not shproj's own"],
    );

    for (options, size) in
        [("--size 8", 8), ("--size 4", 4), ("--size 4 --skybox 12", 12), ("--size 8", 12)]
    {
        run(folder.path(), &format!("bake sky.exr -o ktx --to filament {options}"), 0);
        assert_eq!(opened(folder.path().join("ktx/sky_skybox.ktx")).chart().width(), size);
    }

    run(folder.path(), "bake @/assets/sunrise.hdr --size 8 -o split --split-sun", 0);
    assert_refused(
        folder.path(),
        "project sky.exr -o split/sunrise.json",
        1,
        &["holds the sun of"],
    );
    assert_mentions(
        run(folder.path(), "batch @/assets/sunrise.hdr -o split", 1).stderr,
        &["holds the sun of"],
    );
    assert_refused(folder.path(), "bake split/sunrise.json -o split", 2, &["the image itself"]);
    assert_refused(folder.path(), "bake sky.exr @/assets/sunrise.hdr -o two", 1, &["batch --bake"]);

    run(folder.path(), "project @/assets/sunrise.hdr --split-sun --to three -o sunrise.json", 0);
    run(folder.path(), "bake @/assets/sunrise.hdr --size 8 -o .", 0);
    assert_eq!(read_json(folder.path().join("sunrise.sun.json")), Value::Null);
}

#[test]
fn a_batch_bakes_what_changed_and_never_its_own_maps() {
    for &target in MapTarget::VARIANTS {
        let folder = folder_with(&["a.exr", "in/b.exr"]);
        let job = format!("batch . -o . --bake --to {target} --size 4");
        let count = || run(folder.path(), &job, 0).stderr;
        assert_mentions(count(), &["2 baked, 0 unchanged"]);
        let names = tree(folder.path());
        assert_mentions(count(), &["0 baked, 2 unchanged"]);
        fs::remove_file(folder.path().join("in/b.json")).unwrap();
        assert_mentions(count(), &["1 baked, 1 unchanged"]);
        fs::remove_dir_all(folder.path().join(".shproj")).unwrap();
        assert_mentions(count(), &["2 baked, 0 unchanged"]);
        assert_eq!(tree(folder.path()), names);

        run(folder.path(), &format!("bake in/b.exr -o alone --to {target} --size 4"), 0);
        for (name, bytes) in contents(&folder.path().join("alone")) {
            assert!(fs::read(folder.path().join("in").join(name)).unwrap() == bytes);
        }
    }
    let folder = folder_with(&["a.exr", "a_panorama.exr"]);
    let before = fs::read(folder.path().join("a_panorama.exr")).unwrap();
    let stderr = run(folder.path(), "batch . -o . --bake --to panorama --force", 1).stderr;
    assert_mentions(stderr, &["would replace the input"]);
    assert_eq!(fs::read(folder.path().join("a_panorama.exr")).unwrap(), before);
}

#[test]
fn the_metal_balls_go_from_a_mirror_to_matte() {
    let (folder, scene) = folder_with_sky();
    run(folder.path(), "render sky.exr --view balls --size 600 -o balls.exr", 0);
    let picture =
        exr::prelude::read_all_flat_layers_from_file(folder.path().join("balls.exr")).unwrap();
    let red =
        Vec::from_iter(picture.layer_data[0].channel_data.list[2].sample_data.values_as_f32());
    // The balls are 90 pixels wide, and this normal reflects the view to +X.
    let at = |ball: usize| red[51 * 600 + 100 * ball + 81];
    let matte = levels(&scene, 32, &[1.0], "")[0].at([1.0, 0.0, 1.0]).x;
    assert!((at(0) / sky(DVec3::X).x as f32 - 1.0).abs() < 0.04, "{}", at(0));
    assert!((at(5) / matte - 1.0).abs() < 0.04 && at(1) > at(3) && at(3) > at(5));
}
