//! Headers and side data as real programs write them.

use std::io::{Cursor, Write};

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use shproj::glam::Vec3;
use shproj::{Environment, OpenOptions};
use tempfile::tempdir;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::cli::run;
use crate::colour::{Bytes, assert_holds, project_bytes};
use crate::files::exr_layer;
use crate::samples::{CODES, Texture, patched, words};
use crate::support::*;
use crate::texture_host::srgb;

/// A cube in the old header, whose faces each have a full chain of levels if `has_levels`.
fn old_dds(
    bytes: &Bytes,
    form: [usize; 7],
    has_levels: bool,
    store: impl Fn(&[[u8; 4]]) -> Vec<u8>,
) -> Vec<u8> {
    let size = bytes.chart.width();
    let pitch = store(&bytes.texels[..size]).len();
    let start = words(&[0x20534444, 124, 0x100f, size, size, pitch, 0, 0]);
    let mut file =
        [start, vec![0; 44], words(&[32]), words(&form), words(&[0x1008, 0xfe00, 0, 0, 0])]
            .concat();
    for face in bytes.texels.chunks(size * size) {
        file.extend(face.chunks(size).flat_map(&store));
        for side in (1..=size.ilog2()).map(|level| size >> level).filter(|_| has_levels) {
            file.extend(store(&vec![[9; 4]; side]).repeat(side));
        }
    }
    file
}

#[test]
fn a_dds_file_is_read_as_its_writer_meant() {
    let bytes = Bytes::with_alpha(cube(7));
    let (srgb, linear) = (bytes.scene(|rgb, _| rgb.map(srgb)), bytes.scene(|rgb, _| rgb));
    let padded = |row: &[[u8; 4]]| {
        let mut bytes: Vec<_> = row.iter().flat_map(|&[r, g, b, _]| [b, g, r]).collect();
        bytes.resize(bytes.len().next_multiple_of(4), 0xee);
        bytes
    };
    let wide = |row: &[[u8; 4]]| {
        row.iter().flat_map(|&[r, g, b, _]| [r, r, g, g, b, b, 255, 255]).collect()
    };
    for has_levels in [false, true] {
        let file =
            old_dds(&bytes, [0x40, 0, 32, 0xff, 0xff00, 0xff0000, 0], has_levels, <[_]>::concat);
        assert_holds(OpenOptions::new(), &file, &srgb, 1e-6, "X8B8G8R8");
        let file = old_dds(&bytes, [0x40, 0, 24, 0xff0000, 0xff00, 0xff, 0], has_levels, padded);
        assert_holds(OpenOptions::new(), &file, &srgb, 1e-6, "padded rows");
        let file = old_dds(&bytes, [4, 36, 0, 0, 0, 0, 0], has_levels, wide);
        assert_holds(OpenOptions::new(), &file, &linear, 1e-6, "16 bits");
    }

    let texture = Texture::new(cube(8), 1, CODES[0]);
    for (what, at, value) in [
        ("no size", 140, 0),
        ("a size of 6", 140, 6),
        ("only caps", 136, 0),
        ("too few levels", 28, 1),
    ] {
        let file = patched(texture.dds(), at, &words(&[value]));
        assert_holds(OpenOptions::new(), &file, &texture.scenes[0], 1e-6, what);
    }
}

#[test]
fn a_dds_cube_whose_length_fits_no_levels_is_not_guessed_at() {
    let file = Texture::new(cube(8), 1, CODES[0]).dds();
    let with_excess = |file: Vec<u8>| [file, vec![0; 4]].concat();
    assert!(Environment::from_bytes(with_excess(file.clone())).is_ok());
    assert_mentions(
        Environment::from_bytes(patched(file.clone(), 28, &[3])).unwrap_err(),
        &["truncated"],
    );
    assert_mentions(
        Environment::from_bytes(with_excess(patched(file, 28, &[1]))).unwrap_err(),
        &["mip levels"],
    );
}

#[test]
fn ktx_blocks_are_opaque_or_linear_where_the_header_shows_it() {
    // BC1's mode of three colours: the first is the dimmer, and index 3 is black.
    let block = [0x10, 0x84, 0xff, 0xff, 0xf0, 0xf0, 0xf0, 0xf0];
    let file = |kind| {
        let header = words(&[0x04030201, kind, 1, 0, 0x83f0, 0x1907, 8, 4, 0, 0, 1, 1, 0, 16]);
        [&b"\xabKTX 11\xbb\r\n\x1a\n"[..], &header, &block, &block].concat()
    };
    let linear = project_bytes(OpenOptions::new().linear(true), &file(0)).unwrap();
    assert_ne!(project_bytes(OpenOptions::new(), &file(0)).unwrap(), linear);
    assert_eq!(project_bytes(OpenOptions::new(), &file(0x8c3a)).unwrap(), linear, "cmgen's");
}

#[test]
fn ktx2_may_be_deflated() {
    let texture = Texture::new(cube(9), 1, CODES[0]);
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    encoder.write_all(&texture.images.concat()).unwrap();
    let data = encoder.finish().unwrap();
    let header = patched(patched(texture.ktx2(false), 44, &[3]), 88, &words(&[data.len()]));
    assert_holds(
        OpenOptions::new(),
        &[&header[..104], &data].concat(),
        &texture.scenes[0],
        1e-6,
        "zlib",
    );
}

#[test]
fn astc_with_hdr_blocks_is_refused() {
    let file = std::fs::read(in_repository("tests/files/lossy-astc.ktx")).unwrap();
    let last = file.len() - 16;
    // One colour in half floats, and a block whose endpoints are in HDR mode 11.
    for start in [&[0xfc, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff][..], &[0x42, 0x60, 0x01]] {
        let error =
            project_bytes(OpenOptions::new(), &patched(file.clone(), last, start)).unwrap_err();
        assert_mentions(error, &["ASTC with HDR"]);
    }
}

fn tiff(bytes: &Bytes, tags: &[(u16, u32)]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let (width, height) = (bytes.chart.width() as u32, bytes.chart.height() as u32);
    let mut image = encoder.new_image::<colortype::RGBA8>(width, height).unwrap();
    for &(tag, value) in tags {
        image.encoder().write_tag(Tag::from_u16_exhaustive(tag), value).unwrap();
    }
    image.write_data(bytes.texels.as_flattened()).unwrap();
    file.into_inner()
}

#[test]
fn a_tiff_is_not_taken_for_more_than_it_holds() {
    let bytes = Bytes::opaque(panorama(20, 10));
    assert_holds(
        OpenOptions::new(),
        &tiff(&bytes, &[]),
        &bytes.scene(|rgb, _| rgb.map(srgb)),
        1e-6,
        "plain",
    );
    let width = 256;
    for (tags, word) in [
        (&[(254, 1)][..], "preview"),
        (&[(50706, 0x0401)], "DNG"),
        (&[(259, 50000)], "--compression zip"),
        (&[(width, 60000)], "truncated"),
        (&[(width, 60000), (259, 8)], "truncated"),
    ] {
        assert_mentions(Environment::from_bytes(tiff(&bytes, tags)).unwrap_err(), &[word]);
    }
}

#[test]
fn a_renderers_finished_picture_is_chosen_among_its_passes() {
    use exr::prelude::{Encoding, Image, WritableImage};
    let scene = Scene::noisy(panorama(8, 4), 1);
    let names = [
        "View.AO.G",
        "View.AO.B",
        "View.AO.R",
        "View.Combined.R",
        "View.Combined.G",
        "View.Combined.B",
    ];
    let mut file = Cursor::new(Vec::new());
    Image::from_layer(exr_layer(&scene.texels, 8, &names, Encoding::default()))
        .write()
        .to_buffered(&mut file)
        .unwrap();
    assert_holds(OpenOptions::new(), file.get_ref(), &scene, 1e-6, "Combined");
}

#[test]
fn a_png_with_an_orientation_is_ambiguous() {
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0".to_vec();
    let file = Bytes::opaque(panorama(4, 2)).png(&[(b"eXIf", exif)], None);
    assert_mentions(Environment::from_bytes(file).unwrap_err(), &["orientation tag 3"]);
}

/// A JPEG of this colour at each position from 0 to 1, with application segments.
fn jpeg(width: usize, colour: impl Fn(f32, f32) -> Vec3, segments: &[(u8, &[u8])]) -> Vec<u8> {
    let texel = |[_, x, y]: [usize; 3]| {
        let colour = colour((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) * 2.0 / width as f32);
        (colour * 255.0).round().as_u8vec3().to_array()
    };
    let bytes: Vec<_> = places(panorama(width, width / 2)).flat_map(texel).collect();
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    encoder.encode(&bytes, width as u32, width as u32 / 2, ExtendedColorType::Rgb8).unwrap();
    for &(marker, data) in segments {
        let segment = [&[0xff, marker][..], &(data.len() as u16 + 2).to_be_bytes(), data].concat();
        file.splice(2..2, segment);
    }
    file
}

#[test]
fn padding_between_a_jpegs_segments_changes_nothing() {
    let plain = jpeg(32, base, &[(0xfe, b"text")]);
    let padded = [&plain[..10], &[0; 9], &plain[10..]].concat();
    let [plain, padded] =
        [plain, padded].map(|file| project_bytes(OpenOptions::new(), &file).unwrap());
    assert_eq!(plain, padded);
}

fn base(x: f32, y: f32) -> Vec3 {
    Vec3::new(0.2 + 0.6 * x, 0.9 - 0.5 * y, 0.5)
}

fn gain(x: f32, y: f32) -> Vec3 {
    Vec3::new(0.9 - 0.7 * y, 0.1 + 0.7 * x, 0.4 + 0.2 * x)
}

fn xmp(attributes: &str, elements: &str) -> Vec<u8> {
    let namespaces = r#"xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:g="http://ns.adobe.com/hdr-gain-map/1.0/""#;
    format!("http://ns.adobe.com/xap/1.0/\0<r:Description {namespaces} g:Version='1.0' {attributes}>{elements}</r:Description>").into()
}

/// A picture with a gain map of `map_width`, whose recipe is in this segment, and what it holds.
pub fn ultra_hdr(width: usize, map_width: usize, is_iso: bool) -> (Vec<u8>, Scene) {
    let list =
        "<g:GainMapMax><r:Seq><r:li>9</r:li> <r:li>8</r:li> <r:li>7</r:li></r:Seq></g:GainMapMax>";
    let in_xmp = xmp("g:GainMapMin='-1' g:Gamma='2' g:OffsetHDR='0.5'", list);
    let channel = |most: i32| [-1, 1, most, 1, 2, 1, 1, 64, 1, 2];
    let numbers = [&[0, 1, 9, 1][..], &channel(9), &channel(8), &channel(7)].concat();
    let numbers = Vec::from_iter(numbers.into_iter().flat_map(i32::to_be_bytes));
    let versions = b"urn:iso:std:iso:ts:21496:-1\0\0\0\0\0";
    let (marker, announcement, recipe) = if is_iso {
        (0xe2, versions.to_vec(), [&versions[..], &[0xc0], &numbers].concat())
    } else {
        (0xe1, xmp("", ""), in_xmp)
    };
    let preview = jpeg(8, gain, &[]);
    let file = [
        jpeg(width, base, &[(marker, &announcement)]),
        preview,
        jpeg(map_width, gain, &[(marker, &recipe)]),
    ];
    let light = |[_, x, y]: [usize; 3]| {
        let (x, y) = ((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) * 2.0 / width as f32);
        let stops = -1.0 + (Vec3::new(9.0, 8.0, 7.0) + 1.0) * gain(x, y).powf(0.5);
        ((base(x, y).map(srgb) + 1.0 / 64.0) * stops.map(f32::exp2) - 0.5).into()
    };
    let chart = panorama(width, width / 2);
    (file.concat(), Scene { chart, texels: places(chart).map(light).collect() })
}

#[test]
fn a_gain_map_applies_in_full() {
    for (map_width, is_iso) in [(256, false), (64, false), (100, true)] {
        let (file, scene) = ultra_hdr(256, map_width, is_iso);
        assert_holds(OpenOptions::new(), &file, &scene, 5e-3, &format!("a map of {map_width}"));
    }
    let announcing = jpeg(16, base, &[(0xe1, &xmp("", ""))]);
    let with = |recipe: &[u8]| [announcing.clone(), jpeg(16, gain, &[(0xe1, recipe)])].concat();
    for (file, word) in [
        (announcing.clone(), "has none"),
        (with(&xmp("", "")), "GainMapMax"),
        (with(&xmp("g:GainMapMax='2' g:Gamma='0'", "")), "out of range"),
        (with(&xmp("g:GainMapMax='2' g:BaseRenditionIsHDR='True'", "")), "from HDR"),
        (
            with(b"http://ns.adobe.com/xap/1.0/\0<a xmlns='http://ns.apple.com/HDRGainMap/1.0/'/>"),
            "Apple",
        ),
    ] {
        assert_mentions(Environment::from_bytes(file).unwrap_err(), &[word]);
    }
}

#[test]
fn a_batch_names_each_image_that_it_cannot_read() {
    let folder = tempdir().unwrap();
    for name in ["a.avif", "b.dpx", "c.psd", "d.pic", "notes.txt", "settings.env"] {
        std::fs::write(folder.path().join(name), [b'x'; 99]).unwrap();
    }
    let errors = run(folder.path(), "batch . -o out", 1).stderr;
    assert_mentions(&errors, &["a.avif", "b.dpx", "c.psd", "d.pic"]);
    assert!(!errors.contains("notes") && !errors.contains("settings"), "{errors}");
}

#[test]
fn the_commands_say_how_many_texels_they_changed() {
    let folder = tempdir().unwrap();
    let scene = Scene::noisy(panorama(40, 20), 1)
        .with([0, 1, 2], [f32::NAN; 3])
        .with([0, 3, 4], [f32::INFINITY; 3]);
    write_exr(folder.path().join("sky.exr"), 40, &scene.texels);
    for job in [
        "project sky.exr --split-sun",
        "analyze sky.exr",
        "render sky.exr -o a.png",
        "batch sky.exr -o out",
    ] {
        for policy in ["zero", "clamp"] {
            let said = run(folder.path(), &format!("{job} --non-finite {policy}"), 0).stderr;
            assert_mentions(said, &["sky.exr: changed 2 NaN or infinite"]);
        }
    }
}
