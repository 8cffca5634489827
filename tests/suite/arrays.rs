//! Strided arrays, and numpy's files as inputs. The Python package's tests hold both to numpy.

use assert_cmd::Command;
use proptest::prelude::*;
use shproj::{Array, Environment, Saved, Scalar};
use tempfile::{TempDir, tempdir};

use crate::support::*;

/// A file as numpy writes it.
fn npy(shape: &str, numbers: &[f32]) -> Vec<u8> {
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape}), }}")
    );
    [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), bytemuck::cast_slice(numbers)].concat()
}

/// What it prints, on stdout or else on stderr.
fn run(folder: &TempDir, line: &str, status: i32) -> String {
    let done =
        Command::new(program()).current_dir(folder).args(line.split(' ')).assert().code(status);
    let output = done.get_output();
    String::from_utf8_lossy(if output.stdout.is_empty() { &output.stderr } else { &output.stdout })
        .into()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn axes_in_any_order_and_sense_give_the_same_light(
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(), backwards: [bool; 4], gaps: [bool; 4], is_double: bool,
    ) {
        let (scene, shape) = (Scene::noisy(cube(5), 1), [6, 5, 5, 3]);
        let scalar = if is_double { Scalar::F64 } else { Scalar::F32 };
        let (mut strides, mut step) = ([0; 4], scalar.bytes() as isize);
        for axis in order {
            strides[axis] = if backwards[axis] { -step } else { step };
            step *= shape[axis] as isize + isize::from(gaps[axis]);
        }
        let extent = Array::extent(scalar, &shape, &strides).unwrap();
        let mut bytes = vec![0xff; extent.len()];
        for ([face, x, y], colour) in places(scene.chart).zip(&scene.texels) {
            for (channel, &value) in colour.iter().enumerate() {
                let at: isize = [face, y, x, channel].iter().zip(strides).map(|(&i, stride)| i as isize * stride).sum();
                let number = if is_double { &f64::from(value).to_le_bytes()[..] } else { &value.to_le_bytes()[..] };
                bytes[(at - extent.start) as usize..][..number.len()].copy_from_slice(number);
            }
        }
        let environments = Array::new(&bytes, scalar, &shape, &strides).unwrap().environments(None).unwrap();
        for projector in all_backends() {
            assert_close(&projector.project(&environments[0], 3).unwrap(), &reference(&scene.environment(), 3), 1e-5, strides);
        }
        prop_assert!(Array::new(&bytes[1..], scalar, &shape, &strides).is_err());
    }
}

#[test]
fn every_truncation_and_a_huge_shape_are_errors() {
    let project = |bytes: &[u8]| shproj::project(&Environment::from_bytes(bytes)?, 0);
    let file = npy("2, 4, 3", &[1.0; 24]);
    assert!((project(&file).unwrap().at([0.0, 1.0, 0.0]).x - 1.0).abs() < 1e-6);
    assert!((0..file.len()).all(|length| project(&file[..length]).is_err()));
    for shape in
        ["99999999999, 99999999999, 3", "18446744073709551615, 2, 4, 3", "0, 0", "-2, 4, 3", ""]
    {
        let mut file = npy(shape, &[1.0; 24]);
        assert!(project(&file).is_err(), "{shape}");
        file[21] = b'>';
        assert!(project(&file).is_err(), "{shape}");
    }
}

#[test]
fn an_array_of_coefficients_converts_as_its_saved_file_does() {
    let folder = tempdir().unwrap();
    std::fs::copy(in_repository("assets/sunrise.hdr"), folder.path().join("sky.hdr")).unwrap();
    run(&folder, "project sky.hdr --split-sun --quantity diffuse -o p.npy", 0);
    run(&folder, "project sky.hdr --split-sun -o p.json", 0);
    let saved = |line| Saved::from_json(&run(&folder, line, 0)).unwrap();
    let (converted, direct) = (
        saved("convert p.npy --holds diffuse --quantity radiance --source panorama"),
        saved("convert p.json"),
    );
    assert_close(&converted.sh, &direct.sh, 1e-6, ());
    assert_eq!(
        (converted.sun, converted.source.unwrap().kind),
        (direct.sun, shproj::Kind::Panorama)
    );

    run(&folder, "render p.npy --size 64 -o p.png", 0);
    assert_mentions(run(&folder, "project p.npy", 1), &["holds coefficients", "shproj convert"]);
    assert_mentions(run(&folder, "convert p.json --holds diffuse", 2), &["records radiance"]);
    assert_mentions(run(&folder, "convert p.json --source cube", 2), &["records panorama"]);
    assert_mentions(run(&folder, "render sky.hdr --source cube -o p.png", 2), &["an image"]);
}

#[test]
fn json_needs_no_source() {
    let text = r#"{"format": "shproj/1", "degree": 0, "quantity": "radiance", "coefficients": [[1, 2, 3]]}"#;
    let saved = Saved::from_json(text).unwrap();
    assert_eq!((saved.source, saved.sh.coefficients()), (None, &[[1.0, 2.0, 3.0]][..]));
}

#[test]
fn a_batch_takes_an_array_only_if_it_is_named_and_no_output_replaces_it() {
    let folder = tempdir().unwrap();
    std::fs::create_dir(folder.path().join("in")).unwrap();
    std::fs::write(folder.path().join("in/skies.npy"), npy("2, 2, 4, 3", &[1.0; 48])).unwrap();
    write_exr(folder.path().join("in/sky.exr"), 4, &[[1.0; 3]; 8]);
    let is_made = |name: &str| folder.path().join(name).exists();
    run(&folder, "batch in -o out -d 1 --stack all.npy", 0);
    assert!(is_made("out/sky.json") && !is_made("out/skies_0.json"));
    run(&folder, "batch in/skies.npy all.npy -o out -d 1", 0);
    assert!(is_made("out/skies_1.json") && !is_made("out/all.json"));
    assert_mentions(run(&folder, "project in/sky.exr -o in/skies.npy", 2), &["names an image"]);
}

#[test]
fn the_alpha_of_texels_in_memory_is_ignored() {
    let texels: Vec<u8> = (0..600 * 300).flat_map(|i| [255, 255, 255, i as u8]).collect();
    let sky = environment(panorama(600, 300), &texels, shproj::Channels::Rgba);
    for projector in all_backends() {
        let sh = projector.project(&sky, 0).unwrap();
        assert!((sh.at([0.0, 1.0, 0.0]).x - 1.0).abs() < 1e-5);
    }
}
