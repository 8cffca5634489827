//! One scene gives one answer, however it is laid out and stored.

use shproj::half::f16;
use shproj::{Channels, Environment, Error, Image, Layout};

use crate::support::*;

/// Draws the faces where `rows` names them: `X` is +X, `x` is -X, and `N` is -Z turned by 180°.
pub fn unfold(scene: &Scene, rows: &[&str]) -> (Vec<[f32; 3]>, usize, usize) {
    let size = scene.chart.width();
    let (width, height) = (rows[0].len() * size, rows.len() * size);
    let texel = |i: usize| {
        let (x, y) = (i % width, i / width);
        let within = y % size * size + x % size;
        match rows[y / size].as_bytes()[x / size] {
            b'.' => [0.0; 3],
            b'N' => scene.face(5)[size * size - 1 - within],
            name => scene.face(b"XxYyZz".iter().position(|&face| face == name).unwrap())[within],
        }
    };
    ((0..width * height).map(texel).collect(), width, height)
}

#[test]
fn crosses_and_strips_equal_their_faces() {
    let layouts: [(&[&str], _); 7] = [
        (&["XxY", "yZz"], Some(Layout::Grid)),
        (&["Xx", "Yy", "Zz"], Some(Layout::Grid)),
        (&[".Y..", "xZXz", ".y.."], None),
        (&[".Y.", "xZX", ".y.", ".N."], None),
        (&[".Y.", "xZX", ".y.", ".z."], Some(Layout::VerticalCrossUnturned)),
        (&["XxYyZz"], None),
        (&["X", "x", "Y", "y", "Z", "z"], None),
    ];
    for size in [1, 9, 131] {
        let scene = Scene::noisy(cube(size), 1);
        let expected = reference(&scene.environment(), 5);
        for (rows, layout) in layouts {
            let (texels, width, height) = unfold(&scene, rows);
            let image = Image::new(texels.as_flattened(), width, height, Channels::Rgb).unwrap();
            let environment = Environment::from_image(image, layout).unwrap();
            assert_close(&reference(&environment, 5), &expected, 1e-13, rows);
            assert_promise(&fast_backends(), &environment, 5, rows);
        }
    }
}

#[test]
fn a_panorama_equals_the_cube_of_the_same_scene() {
    let [cube, panorama] = [cube(256), panorama(1024, 512)]
        .map(|chart| reference(&Scene::from_fn(chart, sky).environment(), 4));
    // They differ by the midpoint rule's error on each chart.
    assert_close(&panorama, &cube, 2e-5, "sky");
}

#[test]
fn strides_channels_and_half_floats_change_nothing() {
    for (width, height) in [(10, 5), (202, 101)] {
        let mut scene = Scene::noisy(panorama(width, height), 2);
        scene
            .texels
            .as_flattened_mut()
            .iter_mut()
            .for_each(|v| *v = f16::from_f32(*v - 0.1).to_f32());
        let grey = Scene { texels: scene.texels.iter().map(|rgb| [rgb[0]; 3]).collect(), ..scene };
        for channels in [Channels::Grey, Channels::GreyAlpha, Channels::Rgb, Channels::Rgba] {
            // Alpha and padding are NaN, which must not matter.
            let (count, stride) = (channels as usize, width * channels as usize + 3);
            let colours = if count < 3 { 1 } else { 3 };
            let mut floats = vec![f32::NAN; stride * height - 3];
            for (i, rgb) in scene.texels.iter().enumerate() {
                floats[i / width * stride + i % width * count..][..colours]
                    .copy_from_slice(&rgb[..colours]);
            }
            let halves: Vec<_> = floats.iter().map(|&v| f16::from_f32(v)).collect();
            let expected = reference(&if count < 3 { &grey } else { &scene }.environment(), 3);
            for image in [
                Image::with_stride(&floats, width, height, channels, stride),
                Image::with_stride(&halves, width, height, channels, stride),
            ] {
                let environment = Environment::panorama(image.unwrap()).unwrap();
                assert_eq!(reference(&environment, 3), expected);
                assert_promise(&fast_backends(), &environment, 3, channels);
            }
        }
    }
}

#[test]
fn wrong_shapes_are_refused() {
    let zeros = [0.0_f32; 100];
    let image = |width, height| {
        Image::new(&zeros[..width * height], width, height, Channels::Grey).unwrap()
    };
    assert_mentions(
        Environment::from_image(image(10, 7), None).unwrap_err(),
        &["10x7", "2:1", "4:3", "6:1"],
    );
    assert_mentions(
        Environment::from_image(image(10, 5), Some(Layout::HorizontalCross)).unwrap_err(),
        &["10x5", "4x3"],
    );
    let faces = std::array::from_fn(|face| if face == 0 { image(3, 3) } else { image(4, 4) });
    assert_mentions(Environment::cube(faces).unwrap_err(), &["+X", "3x3", "4x4"]);
    for (width, height, stride) in
        [(0, 0, 0), (10, 11, 10), (10, 2, 9), (2, 3, usize::MAX), (usize::MAX, 2, usize::MAX)]
    {
        assert!(matches!(
            Image::with_stride(&zeros, width, height, Channels::Grey, stride),
            Err(Error::Argument(_))
        ));
    }
    assert!(Image::new(&zeros, 5, 5, Channels::Rgb).is_err(), "RGBA texels must not pass for RGB");
}
