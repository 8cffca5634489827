//! Radiance and OpenEXR files, and sets of faces.

use std::path::{Path, PathBuf};

use exr::prelude::*;
use shproj::{Environment, Error, Fault, Layout, OpenOptions, Sh};
use tempfile::tempdir;

use crate::layouts::unfold;
use crate::support::*;

pub fn project_file(path: &Path) -> shproj::Result<Sh> {
    shproj::Projector::new(shproj::Backend::Reference)?.project(&Environment::open(path)?, 3)
}

#[track_caller]
pub fn assert_reads_as(path: &Path, scene: &Scene, context: impl std::fmt::Debug) {
    let environment =
        Environment::open(path).unwrap_or_else(|error| panic!("{context:?}: {error}"));
    assert_close(&reference(&environment, 3), &reference(&scene.environment(), 3), 1e-13, &context);
    assert_promise(&fast_backends(), &environment, 3, context);
}

/// RGBE texels with stretches of equal ones, and what they stand for.
pub fn rgbe_scene(width: usize, height: usize) -> (Vec<[u8; 4]>, Scene) {
    let mut random = Random(1);
    let mut texels = Vec::new();
    while texels.len() < width * height {
        let [r, g, b] = [128, 256, 256].map(|limit| random.below(limit) as u8);
        let exponent = if random.below(9) == 0 { 0 } else { 125 + random.below(8) as u8 };
        let repeats = if random.below(20) == 0 { 1 + random.below(300) } else { 1 };
        texels.extend(std::iter::repeat_n([128 + r, g, b, exponent], repeats));
    }
    texels.truncate(width * height);
    let value = |t: &[u8; 4]| {
        [0, 1, 2].map(|c| {
            if t[3] == 0 { 0.0 } else { f32::from(t[c]) * 2_f32.powi(i32::from(t[3]) - 136) }
        })
    };
    let scene =
        Scene { chart: panorama(width, height), texels: texels.iter().map(value).collect() };
    (texels, scene)
}

pub fn run_length_row(row: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = [[2, 2], (row.len() as u16).to_be_bytes()].concat();
    for channel in 0..4 {
        for part in Vec::from_iter(row.iter().map(|texel| texel[channel])).chunks(127) {
            let run = part.iter().take_while(|&&value| value == part[0]).count();
            bytes.extend([128 + run as u8, part[0]]);
            if run < part.len() {
                bytes.push((part.len() - run) as u8);
                bytes.extend(&part[run..]);
            }
        }
    }
    bytes
}

fn old_run_length_row(row: &[[u8; 4]]) -> Vec<u8> {
    let run = |run: &[[u8; 4]]| {
        let [high, low] = (run.len() as u16 - 1).to_be_bytes();
        [run[0], [1, 1, 1, low], [1, 1, 1, high]]
            [..1 + usize::from(run.len() > 1) + usize::from(high > 0)]
            .concat()
    };
    row.chunk_by(|a, b| a == b).flat_map(run).collect()
}

#[test]
fn radiance_reads_in_all_its_forms() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("named-wrongly.exr");
    let (texels, scene) = rgbe_scene(700, 350);
    let rows = |encode: fn(&[[u8; 4]]) -> Vec<u8>| Vec::from_iter(texels.chunks(700).map(encode));
    let plain = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 350 +X 700\n";
    for (header, rows) in [
        (plain, rows(run_length_row)),
        (plain, rows(<[_]>::concat)),
        (plain, rows(old_run_length_row)),
        (
            "#?RGBE\n#?RGBE\n# é\nEXPOSURE=0\nFORMAT= 32-bit_rle_rgbe \n\n-Y      350 +X      700\n",
            rows(run_length_row),
        ),
        ("#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 350 +X 700\r\n", rows(run_length_row)),
        ("#?RADIANCE\n\n+Y 350 +X 700\n", rows(run_length_row).into_iter().rev().collect()),
        (
            "#?RADIANCE\n\n-Y 350 -X 700\n",
            rows(|row| run_length_row(&Vec::from_iter(row.iter().copied().rev()))),
        ),
    ] {
        std::fs::write(&path, [header.as_bytes(), &rows.concat()].concat()).unwrap();
        assert_reads_as(&path, &scene, header);
    }
}

#[test]
fn radiance_that_we_cannot_read_is_named() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sky.hdr");
    for (file, words) in [
        (&b"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 2\n12345678"[..], &["XYZE", "RGBE"][..]),
        (b"#?RADIANCE\n\n+X 2 -Y 1\n12345678", &["column by column"]),
        (b"#?RADIANCE\n\n-Y 3 +X 3\n", &["3x3", "give its layout"]),
        (b"#?RADIANCE\n\n-Y 40000 +X 80000\n", &["limits", "65536x32768"]),
        (b"#?RADIANCE\n\n-Y 32768 +X 65536\n1234", &["truncated"]),
        (b"#?RADIANCE\n\n-Y 4 +X 8\n\x02\x02\x00\x08\x89\x01", &["damaged", "past the end"]),
        (b"#?RADIANCE\n\n-Y 4 +X 8\n\x02\x02\x00\x09\x88\x01", &["damaged", "length"]),
        (b"<!DOCTYPE html><title>404</title>", &["web page"]),
        (b"8BPS and so on and so forth", &["a format other than Radiance, OpenEXR"]),
    ] {
        std::fs::write(&path, file).unwrap();
        assert_mentions(project_file(&path).unwrap_err(), &[&["sky.hdr"], words].concat());
    }
}

/// A layer whose channels are named `names`, and take red, green, blue and red again in turn.
pub fn exr_layer(
    texels: &[[f32; 3]],
    width: usize,
    names: &[&str],
    encoding: Encoding,
) -> Layer<AnyChannels<FlatSamples>> {
    let channel = |(c, name): (usize, &&str)| {
        let values = texels.iter().map(|rgb| rgb[c % 3]);
        // A name in lower case makes the channel half, so that types can mix.
        let half = name.ends_with(char::is_lowercase);
        AnyChannel::new(
            *name,
            if half {
                FlatSamples::F16(values.map(f16::from_f32).collect())
            } else {
                FlatSamples::F32(values.collect())
            },
        )
    };
    let channels = AnyChannels::sort(names.iter().enumerate().map(channel).collect());
    Layer::new((width, texels.len() / width), LayerAttributes::default(), encoding, channels)
}

#[test]
fn openexr_reads_in_all_its_forms() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sky.exr");
    // Eight-bit mantissas are exact as half floats and in PXR24.
    let (_, scene) = rgbe_scene(150, 75);
    let grey = Scene { texels: scene.texels.iter().map(|rgb| [rgb[0]; 3]).collect(), ..scene };
    let tiles = Blocks::Tiles(Vec2(32, 20));
    for (names, compression, blocks, line_order) in [
        (&["R", "G", "B"][..], Compression::Uncompressed, Blocks::ScanLines, LineOrder::Increasing),
        (&["R", "G", "B", "A"], Compression::ZIP1, Blocks::ScanLines, LineOrder::Decreasing),
        (&["r", "g", "b"], Compression::ZIP16, Blocks::ScanLines, LineOrder::Decreasing),
        (&["R", "g", "B", "Z"], Compression::PIZ, tiles, LineOrder::Unspecified),
        (
            &["View.Combined.R", "View.Combined.G", "View.Combined.B", "View.Depth.Z"],
            Compression::RLE,
            tiles,
            LineOrder::Increasing,
        ),
        (
            &["R", "G", "B", "diffuse.B", "diffuse.R", "diffuse.G"],
            Compression::PXR24,
            Blocks::ScanLines,
            LineOrder::Increasing,
        ),
        (&["Y", "A"], Compression::ZIP16, tiles, LineOrder::Decreasing),
    ] {
        let layer =
            exr_layer(&scene.texels, 150, names, Encoding { compression, blocks, line_order });
        Image::from_layer(layer).write().to_file(&path).unwrap();
        assert_reads_as(&path, if names.len() < 3 { &grey } else { &scene }, names);
    }
    for (names, word) in [
        (&["a.R", "a.G", "a.B", "b.R", "b.G", "b.B"][..], "[\"a\", \"b\"]"),
        (&["Y", "RY", "BY"], "luminance-chroma"),
    ] {
        Image::from_layer(exr_layer(&scene.texels, 150, names, Encoding::default()))
            .write()
            .to_file(&path)
            .unwrap();
        assert_mentions(project_file(&path).unwrap_err(), &[word]);
    }
}

#[test]
fn two_colour_parts_are_ambiguous() {
    let folder = tempdir().unwrap();
    let parts = ["albedo", "normal"].map(|name| Layer {
        attributes: LayerAttributes::named(name),
        ..exr_layer(&[[1.0; 3]; 8], 4, &["R", "G", "B"], Encoding::default())
    });
    Image::from_layers(ImageAttributes::with_size((4, 2)), parts.to_vec())
        .write()
        .to_file(folder.path().join("sky.exr"))
        .unwrap();
    assert_mentions(
        project_file(&folder.path().join("sky.exr")).unwrap_err(),
        &["albedo", "normal"],
    );
}

#[test]
fn the_display_window_is_the_picture() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("sky.exr");
    let (_, data) = rgbe_scene(60, 50);
    for (left, top) in [(5, 3), (-20, -7), (40, -30), (500, 0)] {
        let mut expected = Scene::black(panorama(80, 40));
        for (i, &colour) in data.texels.iter().enumerate() {
            if let (x @ 0..80, y @ 0..40) = (left + i as i32 % 60, top + i as i32 / 60) {
                expected = expected.with([0, x as usize, y as usize], colour);
            }
        }
        for encoding in [
            Encoding::SMALL_LOSSLESS,
            Encoding { blocks: Blocks::Tiles(Vec2(16, 16)), ..Encoding::default() },
        ] {
            let mut image =
                Image::from_layer(exr_layer(&data.texels, 60, &["R", "G", "B"], encoding));
            image.attributes.display_window = IntegerBounds::new((-17, 33), (80, 40));
            image.layer_data.attributes.layer_position = Vec2(left - 17, top + 33);
            image.write().to_file(&path).unwrap();
            assert_reads_as(&path, &expected, (left, top));
        }
    }
}

#[test]
fn an_openexr_cube_is_not_a_strip() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("cube.exr");
    // OpenEXR's own table of faces, in a world that is ours mirrored in x.
    let texel = |[face, x, y]: [usize; 3]| {
        let [s, t] = [x, y].map(|i| 2.0 * i as f64 / 7.0 - 1.0);
        let [x, y, z] = [
            [1.0, -t, s],
            [-1.0, -t, -s],
            [s, 1.0, -t],
            [s, -1.0, t],
            [-s, -t, 1.0],
            [s, -t, -1.0],
        ][face];
        sky(shproj::glam::DVec3::new(-x, y, z).normalize()).as_vec3().into()
    };
    let mut layer = exr_layer(
        &Vec::from_iter(places(cube(8)).map(texel)),
        8,
        &["R", "G", "B"],
        Encoding::default(),
    );
    layer.attributes.environment_map = Some(attribute::EnvironmentMap::Cube);
    Image::from_layer(layer).write().to_file(&path).unwrap();
    let chart = Environment::open(&path).unwrap().chart();
    let exact = chart_sum(chart, |place| sky(chart.direction(place[0], place[1], place[2])), 3);
    assert_close(&reference(&Environment::open(&path).unwrap(), 3), &exact, 1e-7, "envmap");
    assert_eq!(chart.direction(0, 0, 0), shproj::glam::DVec3::ONE.normalize());
}

#[test]
fn a_cross_streams_from_a_file() {
    let folder = tempdir().unwrap();
    let scene = Scene::noisy(cube(101), 1);
    let (texels, width, _) = unfold(&scene, &[".Y.", "xZX", ".y.", ".N."]);
    write_exr(folder.path().join("cross.exr"), width, &texels);
    assert_reads_as(&folder.path().join("cross.exr"), &scene, "cross");
}

/// Writes a face to each name in `names`, in which `*` of `pattern` is replaced.
pub fn write_faces(folder: &Path, scene: &Scene, pattern: &str, names: &str) -> Vec<PathBuf> {
    let write = |(face, name)| {
        let path = folder.join(pattern.replace('*', name));
        write_exr(&path, scene.chart.width(), scene.face(face % 6));
        path
    };
    names.split(',').enumerate().map(write).collect()
}

#[test]
fn faces_are_matched_by_name() {
    let scene = Scene::noisy(cube(4), 1);
    for (pattern, names) in [
        ("*.exr", "px,nx,py,ny,pz,nz"),
        ("Sky2_*_512px.EXR", "PX,NX,PY,NY,PZ,NZ"),
        ("backyard*.exr", "Right,Left,Top,Bottom,Front,Back"),
        ("top_*.exr", "right,left,up,down,front,back"),
        ("*.exr", "pos-x,neg-x,pos-y,neg-y,pos-z,neg-z"),
        ("a.*.exr", "posx,negx,posy,negy,posz,negz"),
        ("sky*.exr", "+X,-X,+Y,-Y,+Z,-Z"),
        ("é 空_*.exr", "xpos,xneg,ypos,yneg,zpos,zneg"),
        ("m00_c*.exr", "00,01,02,03,04,05"),
        ("*.exr", "1,2,3,4,5,6"),
        ("cam_*.exr", "2_Left+X,3_Right-X,4_Up+Y,5_Down-Y,0_Front+Z,1_Back-Z"),
    ] {
        let folder = tempdir().unwrap();
        let mut paths = write_faces(folder.path(), &scene, pattern, names);
        std::fs::write(folder.path().join("px.txt"), "not an image").unwrap();
        assert_reads_as(folder.path(), &scene, names);
        paths.reverse();
        assert_eq!(
            reference(&OpenOptions::new().open(&paths).unwrap(), 2),
            reference(&scene.environment(), 2),
            "{names}"
        );
    }
}

#[test]
fn faces_that_make_no_cube_are_explained() {
    let scene = Scene::noisy(cube(4), 1);
    for (names, words) in [
        ("px.exr,nx.exr,py.exr,pz.exr,nz.exr", &["-Y (ny)"][..]),
        ("px.exr,nx.exr,py.exr,ny.exr,pz.exr,nz.exr,px.hdr", &["px.exr", "px.hdr", "+X"]),
        ("a_rt,a_lf,a_up,a_dn,a_bk,a_ft", &["Quake", "turned"]),
        ("0,1,2,3,4,5,6", &["no six faces"]),
        ("day_px,day_nx,day_py,night_ny,night_pz,night_nz", &["no face -Y"]),
        ("a,b,c,d,e,f", &["no six faces", "`faces`"]),
        ("apx,anx,apy,any,apz,anz,bpx,bnx,bpy,bny,bpz,bnz", &["more than one cube"]),
    ] {
        let folder = tempdir().unwrap();
        let paths = write_faces(folder.path(), &scene, "*", names);
        assert_mentions(OpenOptions::new().open(&paths).unwrap_err(), words);
        assert_mentions(Environment::open(folder.path()).unwrap_err(), words);
    }
    let folder = tempdir().unwrap();
    let paths = write_faces(folder.path(), &scene, "*.exr", "f,e,d,c,b,a");
    let insisting = OpenOptions::new().layout(Layout::Faces);
    assert_eq!(reference(&insisting.open(&paths).unwrap(), 2), reference(&scene.environment(), 2));
    write_exr(&paths[2], 2, &[[0.0; 3]; 4]);
    assert_mentions(insisting.open(&paths).unwrap_err(), &["d.exr: face +Y is 2x2, not 4x4"]);
}

#[test]
fn a_missing_file_is_named() {
    let error = Environment::open("no/such.hdr").unwrap_err();
    assert!(
        matches!(&error, Error::File { fault: Fault::Io(_), path } if path == Path::new("no/such.hdr"))
    );
}

#[test]
fn a_truncated_file_is_an_error() {
    let folder = tempdir().unwrap();
    for asset in ["assets/sunrise.hdr", "assets/interior.exr"] {
        let bytes = std::fs::read(in_repository(asset)).unwrap();
        for length in [0, 20, bytes.len() / 2, bytes.len() - 1] {
            std::fs::write(folder.path().join("cut"), &bytes[..length]).unwrap();
            for projector in all_backends() {
                let result = Environment::open(folder.path().join("cut"))
                    .and_then(|cut| projector.project(&cut, 0));
                assert!(
                    matches!(result, Err(Error::File { fault: Fault::Truncated, .. })),
                    "{asset} at {length}: {result:?}"
                );
            }
        }
    }
}
