//! Integer texels to light, through tables: for any curve but sRGB's, and for packed HDR.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use fearless_simd::dispatch;

use super::Image;
use crate::exec::simd::level;

type OfAlpha = Box<dyn Fn(f64) -> f64 + Send + Sync>;

/// Light is a function of each channel's number, perhaps times one of alpha. Numbers run from 0
/// to 1.
pub(crate) struct Tone {
    of_colour: Box<dyn Fn(usize, f64) -> f64 + Send + Sync>,
    of_alpha: Option<OfAlpha>,
    /// For 8 and for 16 bits: red's, green's, blue's and alpha's.
    tables: [OnceLock<[Vec<f32>; 4]>; 2],
}

impl Tone {
    pub fn new(
        of_colour: impl Fn(usize, f64) -> f64 + Send + Sync + 'static,
        of_alpha: Option<OfAlpha>,
    ) -> Self {
        Self { of_colour: Box::new(of_colour), of_alpha, tables: Default::default() }
    }

    fn tables(&self, bytes: usize) -> &[Vec<f32>; 4] {
        let most = (1_u32 << (8 * bytes)) - 1;
        let table = |channel| {
            let entry = |code| match (channel, f64::from(code) / f64::from(most)) {
                (3, alpha) => self.of_alpha.as_ref().map_or(1.0, |of_alpha| of_alpha(alpha)),
                (_, number) => (self.of_colour)(channel, number),
            };
            (0..=most).map(|code| entry(code) as f32).collect()
        };
        self.tables[bytes - 1].get_or_init(|| [0, 1, 2, 3].map(table))
    }

    pub fn apply(&self, image: Image) -> Image<'static> {
        match image.encoding.bytes() {
            1 => self.look_up(&image, |[code]| code.into()),
            _ => self.look_up(&image, |code| u16::from_le_bytes(code).into()),
        }
    }

    fn look_up<const BYTES: usize>(
        &self,
        image: &Image,
        code: impl Fn([u8; BYTES]) -> usize + Copy,
    ) -> Image<'static> {
        let [tables @ .., of_alpha] = self.tables(BYTES);
        let mut planes = Vec::with_capacity(3 * image.width * image.height);
        let mut factors = vec![of_alpha[of_alpha.len() - 1]; image.width];
        for y in 0..image.height {
            if let Some(alpha) = image.alpha().filter(|_| self.of_alpha.is_some()) {
                for (factor, number) in factors.iter_mut().zip(image.numbers(y, alpha)) {
                    *factor = of_alpha[code(number)];
                }
            }
            for (channel, table) in tables.iter().enumerate() {
                let numbers = image.numbers(y, if image.channels() < 3 { 0 } else { channel });
                planes.extend(numbers.zip(&factors).map(|(number, by)| table[code(number)] * by));
            }
        }
        Image::of_planes(planes, image.width)
    }
}

impl Image<'_> {
    fn channels(&self) -> usize {
        self.planes * self.interleaved
    }

    /// Which channel is an integer alpha.
    pub(crate) fn alpha(&self) -> Option<usize> {
        let has_alpha = self.encoding.is_integer() && self.channels().is_multiple_of(2);
        has_alpha.then(|| self.channels() - 1)
    }

    /// One stored channel of row `y`.
    #[inline(always)]
    fn numbers<const BYTES: usize>(
        &self,
        y: usize,
        channel: usize,
    ) -> impl Iterator<Item = [u8; BYTES]> {
        let (plane, within) = if self.planes > 1 { (channel, 0) } else { (0, channel) };
        let texels = self.run(y, plane).as_chunks().0.chunks_exact(self.interleaved);
        texels.map(move |texel| texel[within])
    }

    /// The least and the greatest integer alpha, out of 255.
    pub(crate) fn alphas(&self) -> Option<RangeInclusive<u8>> {
        let (plane, step) = (self.alpha()? / self.interleaved, self.texel_bytes());
        // An alpha's high byte ends its texel, so each byte of a long run has one channel.
        let (mut least, mut most) = ([u8::MAX; 64], [0; 64]);
        dispatch!(level(), _ => {
            for y in 0..self.height {
                let (runs, rest) = self.run(y, plane).as_chunks::<64>();
                for run in runs {
                    widen(&mut least, &mut most, run);
                }
                widen(&mut least, &mut most, rest);
            }
        });
        let of_alpha = |bytes: [u8; 64]| bytes.into_iter().skip(step - 1).step_by(step);
        Some(of_alpha(least).min()?..=of_alpha(most).max()?)
    }
}

#[inline(always)]
fn widen(least: &mut [u8; 64], most: &mut [u8; 64], bytes: &[u8]) {
    for ((least, most), &byte) in least.iter_mut().zip(most).zip(bytes) {
        (*least, *most) = (byte.min(*least), byte.max(*most));
    }
}
