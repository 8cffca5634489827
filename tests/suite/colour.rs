//! Declared curves and primaries, and HDR that is packed into bytes.

use std::borrow::Cow;

use exr::prelude::{AttributeValue, Encoding, Vec2, WritableImage, attribute};
use moxcms::{ColorProfile, ToneReprCurve};
use shproj::glam::{DMat3, DVec3, Vec3};
use shproj::{Chart, Error, Fault, Input, Misfit, OpenOptions, Packing, Sh};
use tempfile::tempdir;

use crate::cli::run;
use crate::files::exr_layer;
use crate::samples::{CODES, Texture, words};
use crate::support::*;
use crate::texture_host::srgb;

/// Published matrices to Rec. 709, row by row. ACES's are with Bradford's adaptation.
const FROM_AP0: [f64; 9] =
    [2.52169, -1.13413, -0.38756, -0.27648, 1.37272, -0.09624, -0.01538, -0.15298, 1.16835];
const FROM_AP1: [f64; 9] =
    [1.70505, -0.62179, -0.08326, -0.13026, 1.1408, -0.01055, -0.024, -0.12897, 1.15297];
const FROM_REC_2020: [f64; 9] =
    [1.6605, -0.5876, -0.0728, -0.1246, 1.1329, -0.0083, -0.0182, -0.1006, 1.1187];
const FROM_ADOBE_RGB: [f64; 9] = [1.39835, -0.39835, 0.0, 0.0, 1.0, 0.0, 0.0, -0.04293, 1.04293];
const SAME: [f64; 9] = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
const REC_2020: [f32; 8] = [0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329];

/// Random RGBA bytes on a chart.
pub struct Bytes {
    pub chart: Chart,
    pub texels: Vec<[u8; 4]>,
}

impl Bytes {
    pub fn with_alpha(chart: Chart) -> Self {
        let mut random = Random(1);
        let mut texel = |_| [250, 150, 90, 255].map(|limit| 1 + random.below(limit) as u8);
        Self { chart, texels: (0..chart.texels()).map(&mut texel).collect() }
    }

    pub fn opaque(chart: Chart) -> Self {
        let mut bytes = Self::with_alpha(chart);
        bytes.texels.iter_mut().for_each(|texel| texel[3] = 255);
        bytes
    }

    /// The scene in which a texel's numbers, from 0 to 1, give `light`.
    pub fn scene(&self, light: impl Fn(Vec3, f32) -> Vec3) -> Scene {
        let texel = |texel: &[u8; 4]| {
            let [red, green, blue, alpha] = texel.map(|byte| f32::from(byte) / 255.0);
            light(Vec3::new(red, green, blue), alpha).into()
        };
        Scene { chart: self.chart, texels: self.texels.iter().map(texel).collect() }
    }

    /// A strip of faces, or the panorama, with these chunks.
    pub fn png(&self, chunks: &[(&[u8; 4], Vec<u8>)], profile: Option<Vec<u8>>) -> Vec<u8> {
        let (width, mut file) = (self.chart.width(), Vec::new());
        let mut info = png::Info::with_size(width as u32, (self.texels.len() / width) as u32);
        (info.color_type, info.icc_profile) = (png::ColorType::Rgba, profile.map(Cow::Owned));
        let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
        for (name, data) in chunks {
            writer.write_chunk(png::chunk::ChunkType(**name), data).unwrap();
        }
        writer.write_image_data(self.texels.as_flattened()).unwrap();
        writer.finish().unwrap();
        file
    }

    pub fn face(&self, face: usize) -> Self {
        let side = self.chart.width();
        let texels = self.texels.chunks(side * side).nth(face).unwrap().to_vec();
        Self { chart: panorama(side, side), texels }
    }
}

fn converted(scene: &Scene, rows: [f64; 9]) -> Scene {
    let matrix = DMat3::from_cols_array(&rows).transpose().as_mat3();
    let texels = scene.texels.iter().map(|&rgb| (matrix * Vec3::from(rgb)).into()).collect();
    Scene { chart: scene.chart, texels }
}

pub fn project_bytes(options: OpenOptions, file: &[u8]) -> shproj::Result<Sh> {
    cpu().project(&options.read([Input::bytes(file)])?, 3)
}

#[track_caller]
pub fn assert_holds(options: OpenOptions, file: &[u8], scene: &Scene, tolerance: f64, what: &str) {
    let environment =
        options.read([Input::bytes(file)]).unwrap_or_else(|error| panic!("{what}: {error}"));
    for projector in all_backends() {
        let result =
            projector.project(&environment, 3).unwrap_or_else(|error| panic!("{what}: {error}"));
        assert_close(&result, &reference(&scene.environment(), 3), tolerance, (what, projector));
    }
}

fn big_endian(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| ((number * 1e5).round() as u32).to_be_bytes()).collect()
}

fn profile_with(curve: ToneReprCurve) -> Vec<u8> {
    let mut profile = ColorProfile::new_srgb();
    (profile.red_trc, profile.green_trc) = (Some(curve.clone()), Some(curve.clone()));
    (profile.blue_trc, profile.cicp) = (Some(curve), None);
    profile.encode().unwrap()
}

#[test]
fn a_png_is_what_its_chunks_say() {
    let bytes = Bytes::opaque(panorama(20, 10));
    let (linear, srgb) = (bytes.scene(|rgb, _| rgb), bytes.scene(|rgb, _| rgb.map(srgb)));
    let power = |exponent| bytes.scene(|rgb, _| rgb.powf(exponent));
    let gamma = |gamma| (b"gAMA", big_endian(&[gamma]));
    let white_first = (b"cHRM", big_endian(&[&REC_2020[6..], &REC_2020[..6]].concat()));
    let adobe = ColorProfile::new_adobe_rgb().encode().unwrap();
    for (what, chunks, profile, scene, primaries) in [
        ("nothing", vec![], None, &srgb, SAME),
        ("gamma 1", vec![gamma(1.0)], None, &linear, SAME),
        ("gamma 1.8", vec![gamma(1.0 / 1.8)], None, &power(1.8), SAME),
        ("sRGB as gamma", vec![gamma(0.45455)], None, &srgb, SAME),
        ("sRGB first", vec![(b"sRGB", vec![0]), gamma(1.0)], None, &srgb, SAME),
        ("cHRM", vec![white_first], None, &srgb, FROM_REC_2020),
        ("profile first", vec![gamma(1.0)], Some(adobe.clone()), &power(2.19922), FROM_ADOBE_RGB),
        ("cICP first", vec![(b"cICP", vec![9, 8, 0, 1])], Some(adobe), &linear, FROM_REC_2020),
        ("linear profile", vec![], Some(profile_with(ToneReprCurve::Lut(vec![]))), &linear, SAME),
    ] {
        let (file, options) = (bytes.png(&chunks, profile), OpenOptions::new());
        assert_holds(options, &file, &converted(scene, primaries), 3e-4, what);
        assert_holds(options.keep_primaries(true), &file, scene, 1e-4, what);
        assert_holds(options.keep_primaries(true).srgb(true), &file, &srgb, 1e-6, what);
        assert_holds(options.keep_primaries(true).linear(true), &file, &linear, 1e-6, what);
    }
}

#[test]
fn an_srgb_profile_changes_no_bit() {
    let bytes = Bytes::opaque(panorama(20, 10));
    let table = (0..64).map(|step| (srgb(step as f32 / 63.0) * 65535.0).round() as u16).collect();
    for profile in
        [ColorProfile::new_srgb().encode().unwrap(), profile_with(ToneReprCurve::Lut(table))]
    {
        let [with, without] = [Some(profile), None]
            .map(|profile| project_bytes(OpenOptions::new(), &bytes.png(&[], profile)).unwrap());
        assert_eq!(with, without);
    }
}

#[test]
fn a_curve_that_gives_no_light_is_refused_until_one_is_chosen() {
    let bytes = Bytes::opaque(panorama(20, 10));
    let hdr_profile = ColorProfile::new_bt2020_pq().encode().unwrap();
    for (file, word) in [
        (bytes.png(&[(b"cICP", vec![9, 16, 0, 1])], None), "PQ"),
        (bytes.png(&[(b"cICP", vec![9, 18, 0, 1])], None), "HLG"),
        (bytes.png(&[(b"cICP", vec![1, 13, 0, 0])], None), "narrow"),
        (bytes.png(&[], Some(hdr_profile)), "PQ"),
        (bytes.png(&[], Some(vec![7; 200])), "damaged colour profile"),
        (bytes.png(&[(b"iCCP", b"a\0\0not zlib".to_vec())], None), "damaged colour profile"),
        (ktx2_saying([1, 10], CODES[5]).0, "PQ"),
        (ktx2_saying([1, 2], CODES[0]).0, "floats"),
    ] {
        let error = project_bytes(OpenOptions::new().keep_primaries(true), &file).unwrap_err();
        assert!(matches!(error, Error::File { fault: Fault::Curve(_), .. }), "{error}");
        assert_mentions(error, &[word]);
        assert!(project_bytes(OpenOptions::new().linear(true).keep_primaries(true), &file).is_ok());
    }
}

/// With a descriptor that has these primaries and this curve.
fn ktx2_saying(
    colour: [u8; 2],
    codes: (shproj::wgpu::TextureFormat, [usize; 5]),
) -> (Vec<u8>, Scene) {
    let mut texture = Texture::new(cube(4), 1, codes);
    let mut file = texture.ktx2(false);
    let place = words(&[file.len(), 28]);
    file[48..56].copy_from_slice(&place);
    file.extend(
        [words(&[28, 0, 24 << 16 | 2]), vec![1, colour[0], colour[1], 0], vec![0; 12]].concat(),
    );
    (file, texture.scenes.swap_remove(0))
}

#[test]
fn a_texture_is_what_its_descriptor_says() {
    let (file, scene) = ktx2_saying([4, 1], CODES[0]);
    assert_holds(OpenOptions::new(), &file, &converted(&scene, FROM_REC_2020), 2e-4, "Rec. 2020");
    let [linear, srgb] = [1, 2].map(|curve| ktx2_saying([1, curve], CODES[5]));
    assert_holds(OpenOptions::new(), &srgb.0, &srgb.1, 1e-6, "sRGB");
    assert_eq!(
        project_bytes(OpenOptions::new(), &linear.0).unwrap(),
        project_bytes(OpenOptions::new().linear(true), &srgb.0).unwrap()
    );
}

fn exr_saying(scene: &Scene, points: Option<[f32; 8]>, name: Option<&str>) -> Vec<u8> {
    let layer =
        exr_layer(&scene.texels, scene.chart.width(), &["R", "G", "B"], Encoding::default());
    let mut image = exr::prelude::Image::from_layer(layer);
    image.attributes.chromaticities = points.map(|points| {
        let [red, green, blue, white] = [0, 2, 4, 6].map(|i| Vec2(points[i], points[i + 1]));
        attribute::Chromaticities { red, green, blue, white }
    });
    let name = name.map(|name| ("colorInteropID".into(), AttributeValue::Text(name.into())));
    image.layer_data.attributes.other.extend(name);
    let mut file = std::io::Cursor::new(Vec::new());
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

#[test]
fn floats_have_their_primaries_and_their_scale() {
    let scene = Scene::noisy(panorama(20, 10), 1);
    let ap0 = [0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767];
    let (texels, radiance) = crate::files::rgbe_scene(20, 10);
    let hdr = |line: &str| {
        [format!("#?ANY\n{line}\n\n-Y 10 +X 20\n").as_bytes(), texels.as_flattened()].concat()
    };
    let rows = scene.texels.rchunks(20).flatten().flatten().flat_map(|value| value.to_be_bytes());
    for (what, file, scene, matrix) in [
        ("chromaticities", exr_saying(&scene, Some(ap0), None), &scene, FROM_AP0),
        ("a name", exr_saying(&scene, Some(ap0), Some("lin_ap1_scene")), &scene, FROM_AP1),
        ("data", exr_saying(&scene, None, Some("data")), &scene, SAME),
        (
            "Radiance",
            hdr("PRIMARIES= .708 .292 .17 .797 .131 .046 .3127 .329"),
            &radiance,
            FROM_REC_2020,
        ),
        ("Photoshop's zeros", hdr("PRIMARIES=0 0 0 0 0 0 0 0"), &radiance, SAME),
        (
            "PFM",
            b"PF\n20 10\n4.0\n".iter().copied().chain(rows).collect(),
            &scene,
            SAME.map(|n| 4.0 * n),
        ),
    ] {
        assert_holds(OpenOptions::new(), &file, &converted(scene, matrix), 1e-4, what);
    }
    let flat = exr_saying(&scene, Some([0.3; 8]), None);
    assert_mentions(project_bytes(OpenOptions::new(), &flat).unwrap_err(), &["span no colours"]);
    assert_holds(OpenOptions::new().keep_primaries(true), &flat, &scene, 1e-6, "kept");
}

#[test]
fn the_sun_and_the_thumbnail_are_in_rec_709_too() {
    let stored = Scene::from_fn(panorama(256, 128), sky).with([0, 70, 40], [9e4, 5e4, 2e4]);
    let (file, scene) =
        (exr_saying(&stored, Some(REC_2020), None), converted(&stored, FROM_REC_2020));
    let environments = [shproj::Environment::from_bytes(&file).unwrap(), scene.environment()];
    let [(rest, sun), (true_rest, true_sun)] =
        environments.each_ref().map(|sky| cpu().split_sun(sky, 4).unwrap());
    assert_close(&rest.sh, &true_rest.sh, 2e-4, "the rest");
    let [sun, true_sun] = [sun, true_sun].map(|sun| DVec3::from(sun.unwrap().irradiance));
    assert!(sun.abs_diff_eq(true_sun, 2e-4 * true_sun.x), "{sun} {true_sun}");
    let [small, true_small] =
        environments.map(|sky| reference(&sky.thumbnail(16).unwrap().environment(), 2));
    assert_close(&small, &true_small, 2e-4, "the thumbnail");
}

#[test]
fn faces_must_share_their_primaries() {
    let face = Scene::noisy(panorama(4, 4), 1);
    let faces =
        || (0..6).map(|i| Input::bytes(exr_saying(&face, (i == 3).then_some(REC_2020), None)));
    let Err(Error::Layout(error)) = OpenOptions::new().read(faces()) else {
        panic!("they were taken")
    };
    assert_eq!((error.misfit, error.path.unwrap()), (Misfit::UnequalPrimaries, "face -Y".into()));
    assert!(OpenOptions::new().keep_primaries(true).read(faces()).is_ok());
}

#[test]
fn each_packing_has_its_formula_and_none_is_assumed() {
    let bytes = Bytes::with_alpha(panorama(70, 35));
    // Packing goes before any curve that the file has been labelled with.
    let file = bytes.png(&[(b"sRGB", vec![0])], None);
    let error = project_bytes(OpenOptions::new(), &file).unwrap_err();
    assert!(matches!(error, Error::File { fault: Fault::VaryingAlpha, .. }), "{error}");
    for (name, scene) in [
        ("none", bytes.scene(|rgb, _| rgb.map(srgb))),
        ("rgbm:16", bytes.scene(|rgb, alpha| rgb * alpha * 16.0)),
        ("rgbm-sqrt:7.5", bytes.scene(|rgb, alpha| (rgb * alpha * 7.5).powf(2.0))),
        ("rgbd", bytes.scene(|rgb, alpha| rgb.powf(2.2) / alpha)),
    ] {
        let packing: Packing = name.parse().unwrap();
        assert_eq!(packing.to_string(), name);
        assert_holds(OpenOptions::new().packing(packing), &file, &scene, 1e-6, name);
    }
    for wrong in ["rgbm", "rgbm:0", "rgbm:nan", "rgbd:4", "rgbe"] {
        assert_mentions(wrong.parse::<Packing>().unwrap_err(), &[wrong, "rgbm:R"]);
    }
}

#[test]
fn a_packing_leaves_other_kinds_of_file_alone() {
    let jpeg = std::fs::read(in_repository("tests/files/baseline.jpg")).unwrap();
    for file in [jpeg, babylon(4).0] {
        let [with, without] = [Some(Packing::Rgbm(16.0)), None]
            .map(|packing| project_bytes(OpenOptions::new().packing(packing), &file).unwrap());
        assert_eq!(with, without);
    }
}

#[test]
fn floats_that_declare_a_curve_take_the_one_that_is_chosen() {
    let scene = Scene::noisy(panorama(8, 4), 1);
    let decoded = Scene { texels: scene.texels.iter().map(|rgb| rgb.map(srgb)).collect(), ..scene };
    let options = OpenOptions::new().srgb(true);
    assert_holds(
        options,
        &exr_saying(&scene, None, Some("srgb_rec709_scene")),
        &decoded,
        1e-6,
        "sRGB",
    );
    assert_holds(options, &exr_saying(&scene, None, None), &scene, 1e-6, "no curve");
}

#[test]
fn a_tga_has_the_gamma_of_its_extension() {
    let mut file = std::fs::read(in_repository("tests/files/plain.tga")).unwrap();
    let start = words(&[file.len(), 0]);
    file.extend(
        [&[0; 478][..], &[18, 0, 10, 0], &[0; 13], &start, b"TRUEVISION-XFILE.\0"].concat(),
    );
    let scene = crate::samples::ramp(|rgb| rgb.map(|number| number.powf(1.8)));
    assert_holds(OpenOptions::new(), &file, &scene, 1e-6, "gamma 1.8");
}

#[test]
fn one_texel_of_another_alpha_is_found_anywhere() {
    for place in [0, 15, 16, 69, 70 * 35 - 1] {
        let mut bytes = Bytes::opaque(panorama(70, 35));
        bytes.texels[place][3] = 250;
        assert!(
            project_bytes(OpenOptions::new(), &bytes.png(&[], None)).is_ok(),
            "a codec's noise"
        );
        bytes.texels[place][3] = 200;
        assert!(project_bytes(OpenOptions::new(), &bytes.png(&[], None)).is_err(), "{place}");
    }
}

#[test]
fn cmgens_faces_are_known_by_their_extension() {
    let folder = tempdir().unwrap();
    let mut words = Texture::new(cube(6), 1, CODES[3]);
    let floats =
        Bytes { chart: cube(6), texels: bytemuck::pod_collect_to_vec(&words.images.concat()) };
    let bytes = Bytes::with_alpha(cube(6));
    for (extension, bytes, scene) in [
        ("rgbm", &bytes, bytes.scene(|rgb, alpha| (rgb * alpha * 16.0).powf(2.0))),
        ("rgb32f", &floats, words.scenes.swap_remove(0)),
    ] {
        std::fs::create_dir(folder.path().join(extension)).unwrap();
        for (face, name) in ["px", "nx", "py", "ny", "pz", "nz"].into_iter().enumerate() {
            let path = folder.path().join(format!("{extension}/{name}.{extension}"));
            std::fs::write(path, bytes.face(face).png(&[], None)).unwrap();
        }
        let saved = run(folder.path(), &format!("project {extension}"), 0).json();
        assert_close(
            &sh_from_json(&saved["coefficients"]),
            &reference(&scene.environment(), 2),
            1e-6,
            extension,
        );
    }
    std::fs::write(folder.path().join("sky.png"), bytes.png(&[], None)).unwrap();
    assert_mentions(
        run(folder.path(), "project sky.png", 1).stderr,
        &["sky.png", "--packing none|rgbm:R"],
    );
}

/// Babylon.js's container, and the scene in it.
pub fn babylon(size: usize) -> (Vec<u8>, Scene) {
    let bytes = Bytes::with_alpha(cube(size));
    let (mut images, mut list) = (Vec::new(), Vec::new());
    for face in 0..6 {
        let upright = bytes.face(face);
        let texels = upright.texels.rchunks(size).flatten().copied().collect();
        let file = Bytes { texels, ..upright }.png(&[], None);
        list.push(serde_json::json!({ "position": images.len(), "length": file.len() }));
        images.extend(file);
    }
    let manifest =
        serde_json::json!({ "version": 2, "width": size, "specular": { "mipmaps": list } });
    let file =
        [b"\x86\x16\x87\x96\xf6\xd6\x96\x36", manifest.to_string().as_bytes(), b"\0", &images]
            .concat();
    (file, bytes.scene(|rgb, alpha| rgb.powf(2.2) / alpha))
}

#[test]
fn a_large_env_file_has_its_stripes_turned() {
    let (file, scene) = babylon(130);
    assert_holds(OpenOptions::new(), &file, &scene, 1e-6, "env");
}
