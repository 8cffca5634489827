//! Every format: right when whole, and an error or a result, never a panic, when it is not.

use std::fs;

use shproj::glam::DVec3;
use shproj::{Channels, Environment, Image, Input, Layout, OpenOptions, Saved};
use tempfile::tempdir;

use crate::cli::run;
use crate::layouts::unfold;
use crate::samples::*;
use crate::support::*;

#[test]
fn every_format_reads_on_every_backend() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("no-extension");
    for sample in small_samples()
        .into_iter()
        .chain(textures(cube(9), 3))
        .chain(textures(panorama(1100, 550), 1).skip(20))
    {
        fs::write(&path, &sample.bytes).unwrap();
        let environments = OpenOptions::new()
            .open_all(&[&path])
            .unwrap_or_else(|error| panic!("{}: {error}", sample.name));
        assert_eq!(environments.len(), sample.scenes.len());
        for (environment, scene) in environments.iter().zip(&sample.scenes) {
            assert_close(
                &reference(environment, 3),
                &reference(&scene.environment(), 3),
                sample.tolerance,
                &sample.name,
            );
            assert_promise(&fast_backends(), environment, 3, &sample.name);
        }
        for input in
            [Input::bytes(&sample.bytes), Input::reader(std::io::Cursor::new(&sample.bytes))]
        {
            let in_memory = OpenOptions::new().read_all([input]).unwrap();
            let project = |all: &[Environment]| {
                Vec::from_iter(all.iter().map(|one| cpu().project(one, 3).unwrap()))
            };
            assert_eq!(project(&in_memory), project(&environments), "{}", sample.name);
        }
    }
}

#[test]
fn a_truncated_file_never_gives_another_answer() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("cut");
    let project = || {
        cpu()
            .project_batch(&OpenOptions::new().open_all(&[&path])?, 0)?
            .into_iter()
            .collect::<shproj::Result<Vec<_>>>()
    };
    for sample in small_samples() {
        fs::write(&path, &sample.bytes).unwrap();
        let (whole, file) =
            (project().unwrap(), fs::File::options().write(true).open(&path).unwrap());
        for length in (0..sample.bytes.len() as u64).rev() {
            file.set_len(length).unwrap();
            match project() {
                Ok(result) => assert_eq!(result, whole, "{} cut to {length}", sample.name),
                Err(error) => assert_mentions(error, &["cut: ", "; "]),
            }
        }
    }
}

#[test]
fn changed_bytes_give_a_result_or_an_error() {
    let folder = tempdir().unwrap();
    let (path, mut random) = (folder.path().join("changed"), Random(1));
    for sample in small_samples() {
        for trial in 0..300 {
            let mut bytes = sample.bytes.clone();
            for _ in 0..=trial % 3 {
                let at =
                    random.below(if trial % 2 == 0 { bytes.len().min(400) } else { bytes.len() });
                bytes[at] = [0, 1, 0x7f, 0xff, random.below(256) as u8][random.below(5)];
            }
            fs::write(&path, bytes).unwrap();
            match Environment::open(&path).and_then(|environment| cpu().project(&environment, 1)) {
                Ok(sh) => {
                    assert!(sh.coefficients().as_flattened().iter().all(|value| value.is_finite()))
                }
                Err(error) => assert!(
                    matches!(error, shproj::Error::Overflow)
                        || error.to_string().contains("changed"),
                    "{error}"
                ),
            }
        }
    }
}

/// Run with `--ignored` to start the fuzzer off.
#[test]
#[ignore = "it writes to fuzz/corpus"]
fn write_fuzz_seeds() {
    for (i, sample) in small_samples().into_iter().enumerate() {
        let folder = in_repository("fuzz/corpus").join(sample.name.rsplit('.').next().unwrap());
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(i.to_string()), sample.bytes))
            .unwrap();
    }
}

#[test]
fn what_we_do_not_decode_is_named_with_a_remedy() {
    let folder = tempdir().unwrap();
    let texture = Texture::new(cube(4), 1, CODES[0]);
    let (jpeg, exr) = (
        fs::read(in_repository("tests/files/baseline.jpg")).unwrap(),
        fs::read(in_repository("tests/files/piz.exr")).unwrap(),
    );
    let find = |bytes: &[u8], text: &[u8]| {
        bytes.windows(text.len()).position(|window| window == text).unwrap() + text.len()
    };
    let with_segment = |data: &[u8]| {
        [b"\xff\xd8\xff\xe1", &(data.len() as u16 + 2).to_be_bytes()[..], data, &jpeg[2..]].concat()
    };
    for (bytes, word) in [
        (patched(texture.ktx2(false), 12, &[0]), "Basis"),
        (patched(texture.ktx2(false), 12, &words(&[1000066000])), "ASTC_4x4_SFLOAT"),
        (patched(texture.ktx2(false), 44, &[1]), "BasisLZ"),
        (patched(texture.ktx2(false), 28, &[4]), "volume"),
        (texture.ktx(b"\x10\0\0\0KTXswizzle\0bgra\0"), "swizzled"),
        (patched(texture.dds(), 128, &[83]), "BC5"),
        (patched(exr.clone(), find(&exr, b"compression\0compression\0") + 4, &[10]), "HTJ2K"),
        (
            with_segment(b"http://ns.adobe.com/xap/1.0/\0 xmlns:hdrgm=\"http://ns.adobe.com/hdr-gain-map/1.0/\""),
            "gain map",
        ),
        (with_segment(b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0"), "orientation"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "git lfs pull"),
        // Headers that promise more than the file holds, or than the limits allow.
        (patched(texture.dds(), 12, &words(&[30000, 30000])), "truncated"),
        (patched(texture.dds(), 140, &words(&[60000])), "truncated"),
        (patched(jpeg.clone(), find(&jpeg, b"\xff\xc0") + 3, b"\x20\0\x40\0"), "truncated"),
        (patched(jpeg.clone(), find(&jpeg, b"\xff\xc0") - 1, b"\xc2\0\x11\x08\x7f\0\xfe\0"), "3 GiB"),
        (patched(std::fs::read(in_repository("tests/files/dwaa.exr")).unwrap(), 477, &[128]), "DWA"),
        (b"PF\n65536 32768\n-1\n1234".to_vec(), "truncated"),
    ] {
        fs::write(folder.path().join("sky"), bytes).unwrap();
        assert_mentions(crate::files::project_file(&folder.path().join("sky")).unwrap_err(), &["sky: ", word, "; "]);
    }
}

#[test]
fn a_texture_may_be_stored_bottom_up() {
    let folder = tempdir().unwrap();
    let texture = Texture::new(panorama(10, 5), 1, CODES[2]);
    fs::write(folder.path().join("up.ktx"), texture.ktx(b"\x17\0\0\0KTXorientation\0S=r,T=u\0\0"))
        .unwrap();
    let flipped = Scene {
        chart: panorama(10, 5),
        texels: texture.scenes[0].texels.rchunks(10).flatten().copied().collect(),
    };
    crate::files::assert_reads_as(&folder.path().join("up.ktx"), &flipped, "T=u");
}

#[test]
fn a_batch_gives_each_cube_of_an_array_and_project_says_so() {
    let folder = tempdir().unwrap();
    let texture = Texture::new(cube(4), 11, CODES[0]);
    fs::write(folder.path().join("probes.ktx2"), texture.ktx2(true)).unwrap();
    assert_mentions(run(folder.path(), "project probes.ktx2", 1).stderr, &["array of 11", "batch"]);
    run(folder.path(), "batch probes.ktx2 -o out", 0);
    for (i, scene) in texture.scenes.iter().enumerate() {
        assert_close(
            &Saved::open(folder.path().join(format!("out/probes_{i:02}.json"))).unwrap().sh,
            &reference(&scene.environment(), 2),
            1e-5,
            i,
        );
    }
}

#[test]
fn linear_skips_the_curve_and_a_high_degree_warns() {
    let run = crate::cli::shproj("project tests/files/16-bit.png --linear -d 9", 0);
    assert_close(
        &sh_from_json(&run.json()["coefficients"]),
        &reference(&ramp(|rgb| rgb).environment(), 9),
        1e-5,
        "linear",
    );
    assert_mentions(run.stderr, &["warning", "16-bit.png", "degree 9"]);
    assert!(
        !crate::cli::shproj("project tests/files/16-bit.png -d 8", 0).stderr.contains("warning")
    );
}

#[test]
fn a_picture_in_the_unused_cells_is_no_cross() {
    let scene = Scene::from_fn(cube(24), |d| (sky(d) + DVec3::ONE) * 1e-4);
    let project = |(texels, width, height): &(Vec<[f32; 3]>, usize, usize), layout| {
        cpu().project(
            &Environment::from_image(
                Image::new(texels.as_flattened(), *width, *height, Channels::Rgb)?,
                layout,
            )?,
            2,
        )
    };
    for rows in
        [&["..Y.", "zxZX", "..y."][..], &["XYxy", "xZXz", "ZyzY"], &[".Y.", ".Z.", "xyX", ".z."]]
    {
        assert_mentions(project(&unfold(&scene, rows), None).unwrap_err(), &["unused cells"]);
        let layout = if rows.len() == 3 { Layout::HorizontalCross } else { Layout::VerticalCross };
        assert!(project(&unfold(&scene, rows), Some(layout)).is_ok());
    }
    for fill in [[1.0; 3], [1.0, 0.0, 1.0], [f32::NAN; 3]] {
        let mut cross = unfold(&scene, &[".Y..", "xZXz", ".y.."]);
        cross.0.iter_mut().filter(|texel| **texel == [0.0; 3]).for_each(|texel| *texel = fill);
        // A label.
        cross.0[96 * 12..][..20].fill([0.5; 3]);
        assert_close(
            &project(&cross, None).unwrap(),
            &reference(&scene.environment(), 2),
            1e-5,
            fill,
        );
    }
}

#[test]
fn what_the_fuzzer_found_is_an_ordinary_error() {
    let folder = tempdir().unwrap();
    let stderr = run(folder.path(), "batch @/tests/fuzzed @/tests/files/piz.exr -o out", 1).stderr;
    assert_eq!(stderr.matches("the file is damaged").count(), 4, "{stderr}");
    assert!(!stderr.contains("panic") && folder.path().join("out/piz.json").exists(), "{stderr}");
}
