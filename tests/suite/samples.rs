//! A small file in each format, with the scenes that it holds.

use std::fs;

use shproj::wgpu::TextureFormat::{self, *};

use crate::files::{rgbe_scene, run_length_row};
use crate::support::*;
use crate::texture_host::{random_scene, srgb};

pub struct Sample {
    pub name: String,
    pub bytes: Vec<u8>,
    pub scenes: Vec<Scene>,
    pub tolerance: f64,
}

pub fn words(words: &[usize]) -> Vec<u8> {
    words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
}

pub fn patched(mut bytes: Vec<u8>, at: usize, with: &[u8]) -> Vec<u8> {
    bytes[at..at + with.len()].copy_from_slice(with);
    bytes
}

/// Mip level 0 of some scenes, and each format's number in DXGI, Vulkan and OpenGL.
pub struct Texture {
    pub images: Vec<Vec<u8>>,
    pub scenes: Vec<Scene>,
    pub format: TextureFormat,
    pub codes: [usize; 5],
}

pub const CODES: [(TextureFormat, [usize; 5]); 7] = [
    (Rgba16Float, [10, 97, 0x140b, 0x1908, 0x881a]),
    (Rgba32Float, [2, 109, 0x1406, 0x1908, 0x8814]),
    (R16Float, [54, 76, 0x140b, 0x1903, 0x822d]),
    (Rg11b10Ufloat, [26, 122, 0x8c3b, 0x1907, 0x8c3a]),
    (Rgb9e5Ufloat, [67, 123, 0x8c3e, 0x1907, 0x8c3d]),
    (Rgba8UnormSrgb, [29, 43, 0x1401, 0x1908, 0x8c43]),
    (Bc6hRgbUfloat, [95, 143, 0, 0, 0x8e8f]),
];

impl Texture {
    pub fn new(
        chart: shproj::Chart,
        count: u64,
        (format, codes): (TextureFormat, [usize; 5]),
    ) -> Self {
        let (bytes, scenes): (Vec<_>, _) =
            (0..count).map(|seed| random_scene(chart, format, &mut Random(seed))).unzip();
        let images = bytes
            .iter()
            .flat_map(|bytes| bytes.chunks(bytes.len() / chart.faces()).map(<[u8]>::to_vec))
            .collect();
        Self { images, scenes, format, codes }
    }

    /// Width, height, depth, layers and faces, as KTX counts them.
    pub fn counts(&self) -> [usize; 5] {
        let chart = self.scenes[0].chart;
        [
            chart.width(),
            chart.height(),
            0,
            if self.scenes.len() > 1 { self.scenes.len() } else { 0 },
            chart.faces(),
        ]
    }

    /// With a second mip level after each image.
    pub fn dds(&self) -> Vec<u8> {
        let [width, height, _, _, faces] = self.counts();
        let side = self.format.block_dimensions().0 as usize;
        let mip = vec![
            0x7f;
            (width / 2).div_ceil(side)
                * (height / 2).div_ceil(side)
                * self.format.block_copy_size(None).unwrap() as usize
        ];
        let (caps, flags) = if faces == 6 { (0xfe00, 4) } else { (0, 0) };
        let start = words(&[0x20534444, 124, 0x21007, height, width, 0, 0, 2]);
        let end = words(&[
            32,
            4,
            0x30315844,
            0,
            0,
            0,
            0,
            0,
            0x401008,
            caps,
            0,
            0,
            0,
            self.codes[0],
            3,
            flags,
            self.scenes.len(),
            0,
        ]);
        [start, vec![0; 44], end, self.images.join(&mip[..]), mip].concat()
    }

    pub fn ktx(&self, metadata: &[u8]) -> Vec<u8> {
        let rows = self.counts()[1].div_ceil(self.format.block_dimensions().0 as usize);
        let pad = |row: &[u8]| [row, &[0xff; 3][..row.len().wrapping_neg() % 4]].concat();
        let data: Vec<u8> = self
            .images
            .iter()
            .flat_map(|image| image.chunks(image.len() / rows).flat_map(pad))
            .collect();
        let length =
            if self.scenes.len() > 1 { data.len() } else { data.len() / self.images.len() };
        let start = words(&[0x04030201, self.codes[2], 1, self.codes[3], self.codes[4], 0x1908]);
        [
            b"\xabKTX 11\xbb\r\n\x1a\n",
            &start[..],
            &words(&self.counts()),
            &words(&[1, metadata.len()]),
            metadata,
            &words(&[length]),
            &data,
        ]
        .concat()
    }

    pub fn ktx2(&self, zstd: bool) -> Vec<u8> {
        let plain = self.images.concat();
        let data = if zstd {
            ruzstd::encoding::compress_to_vec(
                &plain[..],
                ruzstd::encoding::CompressionLevel::Fastest,
            )
        } else {
            plain.clone()
        };
        let (start, scheme) = (words(&[self.codes[1], 1]), words(&[1, 2 * usize::from(zstd)]));
        let level = words(&[104, 0, data.len(), 0, plain.len(), 0]);
        [
            b"\xabKTX 20\xbb\r\n\x1a\n",
            &start[..],
            &words(&self.counts()),
            &scheme,
            &[0; 32],
            &level,
            &data,
        ]
        .concat()
    }
}

pub fn textures(chart: shproj::Chart, count: u64) -> impl Iterator<Item = Sample> {
    CODES.into_iter().flat_map(move |codes| {
        let texture = Texture::new(chart, count, codes);
        let files = [
            ("dds", texture.dds()),
            ("ktx", texture.ktx(&[])),
            ("ktx2", texture.ktx2(false)),
            ("zstd.ktx2", texture.ktx2(true)),
        ];
        files.map(|(kind, bytes)| Sample {
            name: format!("{:?}.{kind}", codes.0),
            bytes,
            scenes: texture.scenes.clone(),
            tolerance: 3e-7,
        })
    })
}

pub fn ramp(colour: impl Fn([f32; 3]) -> [f32; 3]) -> Scene {
    let texel = |[_, x, y]: [usize; 3]| {
        colour([40 + 6 * x, 30 + 12 * y, 220 - 3 * x - 5 * y].map(|byte| byte as f32 / 255.0))
    };
    Scene { chart: panorama(34, 17), texels: places(panorama(34, 17)).map(texel).collect() }
}

pub fn small_samples() -> Vec<Sample> {
    let sample = |name: &str, bytes, scene: &Scene, tolerance| Sample {
        name: name.into(),
        bytes,
        scenes: vec![scene.clone()],
        tolerance,
    };
    let mut samples: Vec<_> = textures(cube(3), 1).chain(textures(cube(2), 2).take(4)).collect();
    for name in crate::pipeline::tree(&in_repository("tests/files"))
        .iter()
        .filter(|name| !name.ends_with(".md"))
    {
        let scene = ramp(|rgb| if name.starts_with("grey") { [rgb[0]; 3] } else { rgb }.map(srgb));
        let is_lossy = ["jpg", "dwaa", "b44", "lossy"].iter().any(|lossy| name.contains(lossy));
        let tolerance = if name.contains("etc2") {
            2.5e-2
        } else if is_lossy {
            1e-2
        } else if name.contains("half") || name.ends_with("exr") {
            3e-4
        } else {
            3e-7
        };
        samples.push(sample(
            name,
            fs::read(in_repository("tests/files").join(name)).unwrap(),
            &scene,
            tolerance,
        ));
    }
    let (texels, scene) = rgbe_scene(18, 9);
    samples.push(sample(
        "runs.hdr",
        [
            b"#?RADIANCE\n\n-Y 9 +X 18\n".to_vec(),
            texels.chunks(18).flat_map(run_length_row).collect(),
        ]
        .concat(),
        &scene,
        0.0,
    ));
    samples.push(sample(
        "flat.hdr",
        [b"#?RGBE\n\n-Y 9 +X 18\n", texels.as_flattened()].concat(),
        &scene,
        0.0,
    ));
    for (header, bytes) in [
        ("PF\n18 9\n-1.0\n", f32::to_le_bytes as fn(f32) -> _),
        ("PF\r\n# big\r\n18\r\n9\r\n1\r\n", f32::to_be_bytes),
    ] {
        let rows = scene.texels.rchunks(18).flatten().flatten().flat_map(|&value| bytes(value));
        samples.push(sample("sky.pfm", header.bytes().chain(rows).collect(), &scene, 1e-14));
    }
    let ((env, cube), (jpeg, brightened)) =
        (crate::colour::babylon(4), crate::containers::ultra_hdr(32, 16, false));
    samples.extend([
        sample("sky.env", env, &cube, 3e-7),
        sample("gain-map.jpg", jpeg, &brightened, 2e-2),
    ]);
    samples
}
