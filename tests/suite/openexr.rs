//! Our PIZ, ZIP and DWA decoders, against the `exr` crate's on blocks that it wrote.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Blocks, Compression, Encoding, FlatSamples, Image, Layer, LineOrder,
    ReadChannels, ReadLayers, Vec2, WritableImage, f16, read,
};
use proptest::prelude::*;
use shproj::{Input, Layout, OpenOptions};

use crate::support::*;

/// How a channel's values are spread, which decides the shape of its Huffman code.
#[derive(Clone, Copy, Debug)]
enum Content {
    /// One long run.
    Flat,
    /// Few enough words for the signed wavelet.
    Smooth,
    /// So many words that the wavelet wraps, and some blocks do not shrink.
    Noise,
    /// Runs among noise, where a scout's guesses go wrong.
    Patchy,
    /// Each value is half as likely as the last, so some codes are long.
    Skewed,
    /// Every code has the same length, so a scout may never fall into step.
    Even,
}

const CONTENTS: [Content; 6] = {
    use Content::*;
    [Flat, Smooth, Noise, Patchy, Skewed, Even]
};

const DWAA: Compression = Compression::DWAA(None);

impl Content {
    fn value(self, [x, y]: [usize; 2], random: &mut Random) -> f32 {
        let unit = random.unit() as f32;
        match self {
            Self::Flat => 0.25,
            Self::Smooth => 2.0 + (x as f32 / 40.0 + y as f32 / 9.0).sin() + unit / 50.0,
            Self::Noise => (30.0 * unit - 15.0).exp2() * if x % 3 == 0 { -1.0 } else { 1.0 },
            Self::Patchy if (x / 97 + y / 5) % 3 > 0 => 0.0,
            Self::Patchy => unit,
            Self::Skewed => (-unit.max(1e-9).log2()).floor(),
            Self::Even => (unit * 8.0).floor(),
        }
    }
}

fn file(size: [usize; 2], encoding: Encoding, content: Content, seed: u64) -> Vec<u8> {
    let mut random = Random(seed);
    let kinds = [[0; 4], [1; 4], [0; 4].map(|_| random.below(3))][random.below(3)];
    let channel = |(name, kind)| {
        let values = (0..size[0] * size[1]).map(|i| [i % size[0], i / size[0]]);
        let values = values.map(|place| content.value(place, &mut random));
        let samples = match kind {
            0 => FlatSamples::F16(values.map(f16::from_f32).collect()),
            1 => FlatSamples::F32(values.collect()),
            _ => FlatSamples::U32(values.map(|value| (value * 100.0) as u32).collect()),
        };
        AnyChannel::new(name, samples)
    };
    // Of the other layers, one is stored before the picture and one after it.
    let names = ["R", "G", "B", "A", "AO.R", "AO.G", "AO.B", "Y", "Z", "n.R", "n.G", "n.B"];
    let names = names.into_iter().take([3, 4, 3, 12][seed as usize % 4]);
    let channels = AnyChannels::sort(names.zip(kinds.into_iter().cycle()).map(channel).collect());
    let layer = Layer::new((size[0], size[1]), Default::default(), encoding, channels);
    let mut bytes = Cursor::new(Vec::new());
    Image::from_layer(layer).write().non_parallel().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn ours(bytes: &[u8]) -> shproj::Result<Vec<[f32; 3]>> {
    let options = OpenOptions::new().layout(Layout::Panorama);
    Ok(options.read([Input::bytes(bytes)])?.thumbnail(1 << 20)?.face(0).to_vec())
}

fn theirs(bytes: &[u8]) -> Vec<[f32; 3]> {
    let reader = read().no_deep_data().largest_resolution_level().all_channels();
    let image = reader.first_valid_layer().all_attributes().non_parallel();
    let layer = image.from_buffered(Cursor::new(bytes)).unwrap().layer_data;
    let plane = |name: &str| {
        let channel = layer.channel_data.list.iter().find(|channel| channel.name.eq(name));
        Vec::from_iter(channel.unwrap().sample_data.values_as_f32())
    };
    let [red, green, blue] = ["R", "G", "B"].map(plane);
    (0..red.len()).map(|i| [red[i], green[i], blue[i]]).collect()
}

fn lines(compression: Compression) -> Encoding {
    Encoding { compression, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing }
}

proptest! {
    #![proptest_config(seeded(if is_exhaustive() { 4500 } else { 450 }))]

    #[test]
    fn small_blocks_of_any_shape_decode_as_in_exr(
        size in [1..140_usize, 1..70_usize],
        tile in proptest::option::of((1..80_usize, 1..80_usize)),
        compression in proptest::sample::select(&[
            Compression::PIZ, Compression::PIZ, Compression::ZIP16, Compression::ZIP1,
            DWAA, Compression::DWAB(Some(900.0)),
        ]),
        content in proptest::sample::select(&CONTENTS),
        seed: u64,
    ) {
        let blocks = tile.map_or(Blocks::ScanLines, |(x, y)| Blocks::Tiles(Vec2(x, y)));
        let bytes = file(size, Encoding { blocks, ..lines(compression) }, content, seed);
        prop_assert!(ours(&bytes).unwrap() == theirs(&bytes));
    }
}

/// These are long enough for many trips of the scouts.
#[test]
fn wide_blocks_decode_as_in_exr() {
    for content in CONTENTS {
        for seed in sweep(0..24, 7) {
            let size = [2000 + 111 * seed as usize, 33 + seed as usize];
            for compression in [Compression::PIZ, DWAA] {
                let bytes = file(size, lines(compression), content, seed);
                let is_same = ours(&bytes).unwrap() == theirs(&bytes);
                assert!(is_same, "{compression}, {content:?}, seed {seed}");
            }
        }
    }
}

/// A Huffman stream has no checksum, so a changed bit may give other texels.
#[test]
fn a_changed_wide_block_gives_texels_or_an_error() {
    for compression in [Compression::PIZ, DWAA] {
        let (mut random, mut refusals) = (Random(1), 0);
        for content in CONTENTS {
            let whole = file([900, 32], lines(compression), content, 2);
            for _ in 0..60 {
                let mut bytes = whole.clone();
                bytes[whole.len() - 1 - random.below(whole.len() / 2)] ^= 1 << random.below(8);
                refusals += usize::from(ours(&bytes).is_err());
            }
        }
        assert!(refusals > 60, "{compression}: {refusals}");
    }
}

/// Run with `--ignored` to start the fuzzer off.
#[test]
#[ignore = "it writes to fuzz/corpus"]
fn write_fuzz_seeds() {
    for (name, compression) in [("piz", Compression::PIZ), ("dwa", DWAA)] {
        let folder = in_repository("fuzz/corpus").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        for (i, content) in CONTENTS.into_iter().enumerate() {
            for (seed, size) in (0..).zip([[14, 7], [66, 33], [38, 19], [126, 63]]) {
                let bytes = file(size, lines(compression), content, seed);
                std::fs::write(folder.join(format!("{i}-{seed}")), bytes).unwrap();
            }
        }
    }
}
