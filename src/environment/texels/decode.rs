//! Stored texels to linear f32. The loops are plain so that each SIMD level vectorises them.

use std::slice::ChunksMut;
use std::sync::LazyLock;

use fearless_simd::{Simd, dispatch};
use glam::Vec3;

use super::{Encoding, Image};
use crate::exec::simd::{level, prefetch};
use crate::sphere::colour::from_srgb;

/// Bytes to prefetch ahead: a page, whose edge the processor's own prefetcher does not cross.
const AHEAD: usize = 4096;

impl Image<'_> {
    /// The texels as rows of f32, each with all its red, then its green, then its blue.
    pub(crate) fn to_planes(&self) -> Vec<f32> {
        let mut planes = vec![0.0; 3 * self.width * self.height];
        self.decode(&mut planes, self.width);
        planes
    }

    /// A copy in f32.
    #[cfg(feature = "gpu")]
    pub(crate) fn to_floats(&self) -> Image<'static> {
        Image::of_planes(self.to_planes(), self.width)
    }

    /// One texel, or black if it is not finite.
    pub(crate) fn colour(&self, x: usize, y: usize) -> Vec3 {
        let mut colour = [0.0; 3];
        self.crop([x, y], [1, 1]).decode(&mut colour, 1);
        Some(Vec3::from(colour)).filter(|colour| colour.is_finite()).unwrap_or_default()
    }

    /// Writes channel c of row y to `planes[(3y + c) * pitch..]`.
    pub(crate) fn decode(&self, planes: &mut [f32], pitch: usize) {
        dispatch!(level(), simd => self.decode_inline(simd, planes, pitch));
    }

    /// Calls `visit` with each texel's column, row and colour.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize, usize, [f32; 3])) {
        let mut row = vec![0.0; 3 * self.width];
        for y in 0..self.height {
            self.crop([0, y], [self.width, 1]).decode(&mut row, self.width);
            for x in 0..self.width {
                visit(x, y, [0, 1, 2].map(|channel| row[channel * self.width + x]));
            }
        }
    }

    /// A copy in f32, with each texel as `change` returns it from its column, row and colour.
    pub(crate) fn map(
        &self,
        mut change: impl FnMut(usize, usize, [f32; 3]) -> [f32; 3],
    ) -> Image<'static> {
        let mut bytes = Vec::with_capacity(self.width * self.height * size_of::<[f32; 3]>());
        self.for_each(|x, y, colour| {
            bytes.extend_from_slice(bytemuck::bytes_of(&change(x, y, colour)))
        });
        Image::packed(bytes, [self.width, self.height], Encoding::Float, 3)
    }

    /// [`Self::decode`], for a caller that has chosen the SIMD level.
    #[inline(always)]
    pub(crate) fn decode_inline<S: Simd>(&self, simd: S, planes: &mut [f32], pitch: usize) {
        // Each form has its own loop over the rows, or choosing would cost more than a short row.
        let rows = Rows { simd, image: self, planes: planes.chunks_mut(3 * pitch), pitch, y: 0 };
        match self.encoding {
            Encoding::Rgbe => {
                for (y, rgb) in rows {
                    self.decode_rgbe(y, rgb);
                }
            }
            Encoding::Half => self.decode_rows(rows, half),
            Encoding::Float => self.decode_rows(rows, f32::from_le_bytes),
            Encoding::Srgb8 | Encoding::Srgb16 => self.decode_srgb(rows),
            Encoding::Unorm8 => self.decode_rows(rows, |[n]| f32::from(n) / 255.0),
            Encoding::Unorm16 => {
                self.decode_rows(rows, |n| f32::from(u16::from_le_bytes(n)) / 65535.0)
            }
            Encoding::Rg11b10 => self.decode_words(rows, rg11b10),
            Encoding::Rgb9e5 => self.decode_words(rows, rgb9e5),
        }
    }

    #[inline(always)]
    fn decode_rgbe(&self, y: usize, rgb: [&mut [f32]; 3]) {
        for (channel, plane) in rgb.into_iter().enumerate() {
            for ((value, &mantissa), &exponent) in
                plane.iter_mut().zip(self.run(y, channel)).zip(self.run(y, 3))
            {
                // 2^(e-128) is built from its bits; e = 0 means black.
                let scale = f32::from_bits(u32::from(exponent.saturating_sub(1)) << 23);
                *value = f32::from(mantissa) * (1.0 / 256.0) * scale;
            }
        }
    }

    /// Not inlined, so that the look-ups stay scalar: gather instructions are slower.
    #[inline(never)]
    fn decode_srgb(&self, rows: Rows<impl Simd>) {
        if self.encoding == Encoding::Srgb8 {
            let table = &*SRGB8;
            self.decode_rows(rows, |[n]| table[usize::from(n)]);
        } else {
            let table = &SRGB16[..1 << 16];
            self.decode_rows(rows, |n| table[usize::from(u16::from_le_bytes(n))]);
        }
    }

    #[inline(always)]
    fn decode_words(&self, rows: Rows<impl Simd>, value: impl Fn(u32, u32) -> f32) {
        for (y, rgb) in rows {
            for (channel, plane) in (0..).zip(rgb) {
                for (out, word) in plane.iter_mut().zip(self.run(y, 0).as_chunks().0) {
                    *out = value(u32::from_le_bytes(*word), channel);
                }
            }
        }
    }

    #[inline(always)]
    fn decode_rows<const BYTES: usize>(
        &self,
        rows: Rows<impl Simd>,
        value: impl Fn([u8; BYTES]) -> f32,
    ) {
        if self.planes > 1 {
            for (y, rgb) in rows {
                for (channel, plane) in rgb.into_iter().enumerate() {
                    let stored = self.run(y, if self.planes < 3 { 0 } else { channel });
                    for (out, number) in plane.iter_mut().zip(stored.as_chunks().0) {
                        *out = value(*number);
                    }
                }
            }
            return;
        }
        match self.interleaved {
            1 => self.decode_interleaved::<BYTES, 1>(rows, value),
            2 => self.decode_interleaved::<BYTES, 2>(rows, value),
            3 => self.decode_interleaved::<BYTES, 3>(rows, value),
            _ => self.decode_interleaved::<BYTES, 4>(rows, value),
        }
    }

    #[inline(always)]
    fn decode_interleaved<const BYTES: usize, const CHANNELS: usize>(
        &self,
        rows: Rows<impl Simd>,
        value: impl Fn([u8; BYTES]) -> f32,
    ) {
        let bytes = self.bytes.get();
        for (y, [red, green, blue]) in rows {
            let numbers = bytes[y * self.row_stride..].as_chunks().0;
            separate::<BYTES, CHANNELS>(numbers, red, green, blue, &value);
        }
    }
}

/// Each row's number, and where its red, green and blue go. It prefetches the stored rows.
struct Rows<'a, S> {
    simd: S,
    image: &'a Image<'a>,
    planes: ChunksMut<'a, f32>,
    pitch: usize,
    y: usize,
}

impl<'a, S: Simd> Iterator for Rows<'a, S> {
    type Item = (usize, [&'a mut [f32]; 3]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (y, width) = (self.y, self.image.width);
        if y == self.image.height {
            return None;
        }
        self.y += 1;
        let run = self.image.run(y, 0);
        for line in 0..run.len().div_ceil(64) {
            prefetch(self.simd, run.as_ptr().wrapping_add(AHEAD + 64 * line));
        }
        let (red, rest) = self.planes.next()?.split_at_mut(self.pitch);
        let (green, blue) = rest.split_at_mut(self.pitch);
        Some((y, [&mut red[..width], &mut green[..width], &mut blue[..width]]))
    }
}

/// Not `inline(always)`, which would lose the knowledge that these slices do not overlap.
#[inline]
fn separate<const BYTES: usize, const CHANNELS: usize>(
    numbers: &[[u8; BYTES]],
    red: &mut [f32],
    green: &mut [f32],
    blue: &mut [f32],
    value: impl Fn([u8; BYTES]) -> f32,
) {
    let step = usize::from(CHANNELS >= 3);
    for (((texel, red), green), blue) in
        numbers.as_chunks::<CHANNELS>().0.iter().zip(red).zip(green).zip(blue)
    {
        (*red, *green, *blue) = (value(texel[0]), value(texel[step]), value(texel[2 * step]));
    }
}

/// A half float, without branches: `half`'s own conversion does not vectorise inside our loops.
#[inline(always)]
pub(crate) fn half(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    let magnitude = bits & 0x7fff;
    let bias = if magnitude >= 0x7c00 { 224 << 23 } else { 112 << 23 };
    let subnormal = magnitude as i32 as f32 * (1.0 / 16_777_216.0);
    let positive = if magnitude < 0x400 { subnormal.to_bits() } else { (magnitude << 13) + bias };
    f32::from_bits(positive | (bits & 0x8000) << 16)
}

/// Each channel is a half float without its sign and the last bits of its mantissa.
#[inline(always)]
fn rg11b10(word: u32, channel: u32) -> f32 {
    let bits = if channel == 2 { word >> 22 << 5 } else { (word >> (11 * channel) & 0x7ff) << 4 };
    half((bits as u16).to_le_bytes())
}

#[inline(always)]
fn rgb9e5(word: u32, channel: u32) -> f32 {
    (word >> (9 * channel) & 0x1ff) as i32 as f32 * f32::from_bits(((word >> 27) + 127 - 24) << 23)
}

static SRGB8: LazyLock<[f32; 1 << 8]> =
    LazyLock::new(|| std::array::from_fn(|n| from_srgb(n as f64 / 255.0) as f32));
static SRGB16: LazyLock<Box<[f32]>> =
    LazyLock::new(|| (0..=u16::MAX).map(|n| from_srgb(f64::from(n) / 65535.0) as f32).collect());

impl Encoding {
    /// Whether a run of half or single floats is free of NaN and infinity, by their exponent bits.
    pub(crate) fn is_finite(self, run: &[u8]) -> bool {
        dispatch!(level(), _ => match self {
            Self::Half => {
                let unsigned = run.as_chunks().0.iter().map(|&n| u16::from_le_bytes(n) << 1);
                unsigned.fold(0, u16::max) < 0xf800
            }
            Self::Float => {
                let unsigned = run.as_chunks().0.iter().map(|&n| u32::from_le_bytes(n) << 1);
                unsigned.fold(0, u32::max) < 0xff00_0000
            }
            _ => true,
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_half_float_decodes_as_the_half_crate_says() {
        for bits in 0..=u16::MAX {
            let (ours, theirs) =
                (super::half(bits.to_le_bytes()), half::f16::from_bits(bits).to_f32());
            assert!(
                ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan(),
                "{bits:#x}"
            );
        }
    }
}
