//! The forms in which a texture stores its texels, and their decoders.

use astc_decode::astc_decode_block;
use dds::{ColorFormat, Format, PixelInfo, Precision};
use texture2ddecoder::{decode_etc2_rgb_block, decode_etc2_rgba1_block, decode_etc2_rgba8_block};

use super::guard::guard;
use crate::environment::array::scalar::narrow;
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;

pub(super) const TEXTURE_REMEDY: &str = "export it again as RGBA16F";

/// The blocks of ASTC, in the order in which Vulkan, OpenGL and DXGI number them.
#[rustfmt::skip]
const ASTC_BLOCKS: [[usize; 2]; 14] = [
    [4, 4], [5, 4], [5, 5], [6, 5], [6, 6], [8, 5], [8, 6], [8, 8],
    [10, 5], [10, 6], [10, 8], [10, 10], [12, 10], [12, 12],
];

#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// As the projectors read them, with so many numbers to a texel.
    Plain(Encoding, usize),
    /// So many f64 to a texel.
    Doubles(usize),
    /// In a form for the `dds` crate to decode.
    Coded(Format),
    /// With so many bits of alpha. It includes ETC1.
    Etc2(u8),
    /// Its LDR profile, with blocks of this size.
    Astc([usize; 2]),
}

impl Storage {
    pub fn astc(number: u32) -> Self {
        Self::Astc(ASTC_BLOCKS[number as usize])
    }

    /// The width and height of a block, and its size in bytes.
    pub fn block(self) -> ([usize; 2], usize) {
        match self {
            Self::Plain(encoding, numbers) => ([1, 1], numbers * encoding.bytes()),
            Self::Doubles(numbers) => ([1, 1], numbers * size_of::<f64>()),
            Self::Coded(format) => match PixelInfo::from(format) {
                PixelInfo::Block(block) => ([4, 4], block.bytes_per_block().into()),
                other => ([1, 1], other.bits_per_pixel() as usize / 8),
            },
            Self::Etc2(alpha_bits) => ([4, 4], if alpha_bits == 8 { 16 } else { 8 }),
            Self::Astc(size) => (size, 16),
        }
    }

    pub fn block_height(self) -> usize {
        self.block().0[1]
    }

    /// The bytes in a row of blocks, without padding.
    pub fn row_bytes(self, width: usize) -> usize {
        let ([block_width, _], bytes) = self.block();
        width.div_ceil(block_width) * bytes
    }

    /// The most bytes that a texel takes while it is decoded.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::Plain(..) => self.block().1,
            Self::Doubles(numbers) => numbers * (size_of::<f64>() + size_of::<f32>()),
            Self::Coded(format) => 2 * usize::from(format.color().bytes_per_pixel()),
            Self::Etc2(_) | Self::Astc(_) => 5,
        }
    }

    /// The image in these tightly packed rows of blocks.
    pub fn decode(self, bytes: Vec<u8>, size: [usize; 2]) -> Result<Image<'static>, Fault> {
        match self {
            Self::Plain(encoding, numbers) => Ok(Image::packed(bytes, size, encoding, numbers)),
            Self::Doubles(numbers) => {
                let floats: Vec<_> = bytes.as_chunks().0.iter().copied().map(narrow).collect();
                Ok(Image::packed(floats.into_flattened(), size, Encoding::Float, numbers))
            }
            Self::Coded(format) => decode_by_dds(format, &bytes, size),
            Self::Etc2(alpha_bits) => self.decode_blocks(&bytes, size, |block, texels| {
                decode_etc2(alpha_bits, block, texels)
            }),
            Self::Astc(footprint) => self
                .decode_blocks(&bytes, size, |block, texels| decode_astc(footprint, block, texels)),
        }
    }

    fn decode_blocks(
        self,
        bytes: &[u8],
        [width, height]: [usize; 2],
        decode: impl Fn(&[u8], &mut [[u8; 4]]) -> Result<(), Fault>,
    ) -> Result<Image<'static>, Fault> {
        let ([across, down], block_bytes) = self.block();
        let (mut texels, mut own) = (vec![0; 4 * width * height], vec![[0; 4]; across * down]);
        let all_rows = texels.as_chunks_mut().0.chunks_mut(down * width);
        for (blocks, rows) in bytes.chunks(self.row_bytes(width)).zip(all_rows) {
            for (block, left) in blocks.chunks(block_bytes).zip((0..).step_by(across)) {
                decode(block, &mut own)?;
                let kept = across.min(width - left);
                for (row, own) in rows.chunks_mut(width).zip(own.chunks(across)) {
                    row[left..][..kept].copy_from_slice(&own[..kept]);
                }
            }
        }
        Ok(Image::packed(texels, [width, height], Encoding::Srgb8, 4))
    }
}

fn decode_by_dds(format: Format, bytes: &[u8], size: [usize; 2]) -> Result<Image<'static>, Fault> {
    let colour @ ColorFormat { channels, precision } = format.color();
    let encoding = match precision {
        Precision::U8 => Encoding::Srgb8,
        Precision::U16 => Encoding::Srgb16,
        Precision::F32 => Encoding::Float,
    };
    let mut texels = vec![0; size[0] * size[1] * usize::from(colour.bytes_per_pixel())];
    let view =
        dds::ImageViewMut::new(&mut texels, dds::Size::new(size[0] as u32, size[1] as u32), colour);
    let view = view.expect("the buffer has the view's size");
    guard(|| dds::decode(&mut &*bytes, view, format, &Default::default()))?
        .map_err(Fault::damaged)?;
    Ok(Image::packed(texels, size, encoding, channels.count().into()))
}

fn decode_etc2(alpha_bits: u8, block: &[u8], texels: &mut [[u8; 4]]) -> Result<(), Fault> {
    let mut words = [0; 16];
    guard(|| match alpha_bits {
        0 => decode_etc2_rgb_block(block, &mut words),
        1 => decode_etc2_rgba1_block(block, &mut words),
        _ => decode_etc2_rgba8_block(block, &mut words),
    })?;
    for (texel, [blue, green, red, alpha]) in texels.iter_mut().zip(words.map(u32::to_le_bytes)) {
        *texel = [red, green, blue, alpha];
    }
    Ok(())
}

fn decode_astc(
    [across, down]: [usize; 2],
    block: &[u8],
    texels: &mut [[u8; 4]],
) -> Result<(), Fault> {
    let block = block.first_chunk().expect("a block has 16 bytes");
    let footprint = astc_decode::Footprint::new(across as u32, down as u32);
    let write = |x, y, texel| texels[y as usize * across + x as usize] = texel;
    let is_valid = guard(|| astc_decode_block(block, footprint, write))?;
    // The decoder paints an HDR partition magenta. True magenta alone would be a void-extent block.
    let mode = u16::from_le_bytes([block[0], block[1]]);
    let (is_void_extent, has_partitions) = (mode & 0x1ff == 0x1fc, mode >> 11 & 3 > 0);
    let magenta = texels.iter().filter(|&&texel| texel == [255, 0, 255, 255]).count();
    let is_hdr = !is_void_extent && (magenta == texels.len() || has_partitions && magenta > 0);
    if !is_valid || is_hdr {
        return Err(Fault::unsupported("ASTC with HDR or damaged blocks", TEXTURE_REMEDY));
    }
    Ok(())
}
