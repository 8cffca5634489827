//! Rectangles of texels, in the form in which they are stored.

pub(crate) mod decode;
#[cfg(feature = "image")]
mod image_crate;
pub(crate) mod tone;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use half::f16;

use crate::error::Result;
use crate::error::invalid::Invalid;

const _: () =
    assert!(cfg!(target_endian = "little"), "files, slices and GPU buffers share one byte order");

/// What the stored numbers mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Radiance's three mantissas and an exponent, in planes: m 2^(e-136).
    Rgbe,
    Half,
    Float,
    Srgb8,
    Srgb16,
    Unorm8,
    Unorm16,
    /// Three unsigned floats in one word, of 11, 11 and 10 bits.
    Rg11b10,
    /// Three mantissas of 9 bits and an exponent in one word: m 2^(e-24).
    Rgb9e5,
}

impl Encoding {
    /// The size of one stored number.
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Rgbe | Self::Srgb8 | Self::Unorm8 => 1,
            Self::Half | Self::Srgb16 | Self::Unorm16 => 2,
            Self::Float | Self::Rg11b10 | Self::Rgb9e5 => 4,
        }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Srgb8 | Self::Srgb16 | Self::Unorm8 | Self::Unorm16)
    }

    /// Turns big-endian numbers into ours.
    #[cfg(feature = "read")]
    pub(crate) fn swap_bytes(self, numbers: &mut [u8]) {
        match self.bytes() {
            2 => {
                for number in numbers.as_chunks_mut().0 {
                    *number = u16::from_be_bytes(*number).to_le_bytes();
                }
            }
            4 => {
                for number in numbers.as_chunks_mut().0 {
                    *number = u32::from_be_bytes(*number).to_le_bytes();
                }
            }
            _ => {}
        }
    }

    /// The same numbers, with no sRGB curve.
    pub(crate) fn linear(self) -> Self {
        match self {
            Self::Srgb8 => Self::Unorm8,
            Self::Srgb16 => Self::Unorm16,
            other => other,
        }
    }
}

/// The channels of a texel, in the order in which they are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    /// One value, which stands for red, green and blue alike.
    Grey = 1,
    /// Grey, and an alpha that is ignored.
    GreyAlpha = 2,
    /// Red, green, blue.
    Rgb = 3,
    /// Red, green, blue, and an alpha that is ignored.
    Rgba = 4,
}

/// A number type that an [`Image`] can hold.
///
/// `f32` and [`f16`](half::f16) are linear. `u8` and `u16` are sRGB, unless [`Image::linear`] says
/// otherwise.
pub trait Sample: bytemuck::Pod + Send + Sync + std::panic::RefUnwindSafe {
    #[doc(hidden)]
    const ENCODING: Encoding;
}

impl Sample for f32 {
    const ENCODING: Encoding = Encoding::Float;
}

impl Sample for f16 {
    const ENCODING: Encoding = Encoding::Half;
}

impl Sample for u8 {
    const ENCODING: Encoding = Encoding::Srgb8;
}

impl Sample for u16 {
    const ENCODING: Encoding = Encoding::Srgb16;
}

/// Texels in memory, top row first. It borrows them or owns them.
///
/// ```
/// use shproj::{Channels, Image};
///
/// let texels = vec![1.0_f32; 64 * 32 * 4];
/// let whole = Image::new(&texels, 64, 32, Channels::Rgba)?;
/// let left_half = Image::with_stride(&texels, 32, 32, Channels::Rgba, 64 * 4)?;
/// let owned: Image<'static> = Image::from_vec(texels.clone(), 64, 32, Channels::Rgba)?;
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone)]
pub struct Image<'a> {
    bytes: Bytes<'a>,
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) encoding: Encoding,
    /// Numbers side by side in each texel of a plane.
    interleaved: usize,
    /// A row is this many runs: one, or one for each channel.
    planes: usize,
    plane_stride: usize,
    row_stride: usize,
}

/// Cloning an image copies none of the texels that a caller gave it.
#[derive(Clone)]
enum Bytes<'a> {
    Plain(Cow<'a, [u8]>),
    Shared(Arc<dyn Texels>),
}

/// A vector of any sample type, which cannot be turned into one of bytes without a copy.
trait Texels: Send + Sync + std::panic::RefUnwindSafe {
    fn bytes(&self) -> &[u8];
}

impl<T: Sample> Texels for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

impl Texels for (Arc<Vec<u8>>, Range<usize>) {
    fn bytes(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl Bytes<'_> {
    #[inline(always)]
    fn get(&self) -> &[u8] {
        match self {
            Self::Plain(bytes) => bytes,
            Self::Shared(texels) => texels.bytes(),
        }
    }
}

impl Image<'static> {
    /// As [`new`](Self::new), but takes the texels over, with no copy. Its clones share them.
    pub fn from_vec<T: Sample>(
        samples: Vec<T>,
        width: usize,
        height: usize,
        channels: Channels,
    ) -> Result<Self> {
        Image::new(&samples, width, height, channels)?;
        let empty = Self::packed(Vec::new(), [width, height], T::ENCODING, channels as usize);
        Ok(Self { bytes: Bytes::Shared(Arc::new(samples)), ..empty })
    }

    /// Rows of f32, each with all its red, then its green, then its blue.
    pub(crate) fn of_planes(planes: Vec<f32>, width: usize) -> Self {
        let empty =
            Self::planar(Vec::new(), [width, planes.len() / (3 * width)], Encoding::Float, 3);
        Self { bytes: Bytes::Shared(Arc::new(planes)), ..empty }
    }

    /// The same shape, over a part of some bytes that others use too.
    #[cfg(feature = "read")]
    pub(crate) fn sharing(self, bytes: Arc<Vec<u8>>, part: Range<usize>) -> Self {
        Self { bytes: Bytes::Shared(Arc::new((bytes, part))), ..self }
    }
}

impl<'a> Image<'a> {
    /// Borrows tightly packed rows. The slice must hold exactly `width` x `height` texels.
    pub fn new<T: Sample>(
        samples: &'a [T],
        width: usize,
        height: usize,
        channels: Channels,
    ) -> Result<Self> {
        let row = width.saturating_mul(channels as usize);
        if row.saturating_mul(height) != samples.len() {
            let (channels, needed, given) =
                (channels as usize, row.saturating_mul(height), samples.len());
            return Err(Invalid::SliceLength { width, height, channels, needed, given }.into());
        }
        Self::with_stride(samples, width, height, channels, row)
    }

    /// Borrows rows that start `stride` numbers apart. The last row needs no padding.
    pub fn with_stride<T: Sample>(
        samples: &'a [T],
        width: usize,
        height: usize,
        channels: Channels,
        stride: usize,
    ) -> Result<Self> {
        let row = width.saturating_mul(channels as usize);
        let needed = stride.saturating_mul(height.saturating_sub(1)).saturating_add(row);
        if width == 0 || height == 0 || stride < row || needed > samples.len() {
            let (channels, given) = (channels as usize, samples.len());
            return Err(Invalid::Stride { width, height, channels, stride, given }.into());
        }
        let bytes: &[u8] = bytemuck::cast_slice(samples);
        let image = Self::packed(bytes, [width, height], T::ENCODING, channels as usize);
        Ok(Self { row_stride: stride.saturating_mul(size_of::<T>()), ..image })
    }

    /// Takes integers as linear from 0 to 1, as in an occlusion map, and not as sRGB. Floats always
    /// are.
    #[must_use]
    pub fn linear(self) -> Self {
        Self { encoding: self.encoding.linear(), ..self }
    }

    /// Takes each texel of four bytes as one word of three small floats.
    pub(crate) fn into_words(self) -> Option<Self> {
        let has_words = self.encoding.bytes() == 1 && self.interleaved == 4;
        has_words.then_some(Self { encoding: Encoding::Rg11b10, interleaved: 1, ..self })
    }

    /// Tightly packed texels of `interleaved` numbers each.
    pub(crate) fn packed(
        bytes: impl Into<Cow<'a, [u8]>>,
        size: [usize; 2],
        encoding: Encoding,
        interleaved: usize,
    ) -> Self {
        let [width, height] = size;
        let row_stride = width * interleaved * encoding.bytes();
        let bytes = Bytes::Plain(bytes.into());
        Self { bytes, width, height, encoding, interleaved, planes: 1, plane_stride: 0, row_stride }
    }

    /// Rows that hold all of one channel, then all of the next.
    pub(crate) fn planar(
        bytes: impl Into<Cow<'a, [u8]>>,
        size: [usize; 2],
        encoding: Encoding,
        planes: usize,
    ) -> Self {
        let plane = Self::packed(bytes, size, encoding, 1);
        Self {
            planes,
            plane_stride: plane.row_stride,
            row_stride: planes * plane.row_stride,
            ..plane
        }
    }

    /// The same with other distances, in bytes, between its rows and between its planes.
    pub(crate) fn apart(self, row_stride: usize, plane_stride: usize) -> Self {
        Self { row_stride, plane_stride, ..self }
    }

    /// The rectangle whose top left texel is at `x`, `y`.
    #[inline(always)]
    pub(crate) fn crop(&self, [x, y]: [usize; 2], [width, height]: [usize; 2]) -> Image<'_> {
        debug_assert!(x + width <= self.width && y + height <= self.height);
        let bytes = Bytes::Plain(Cow::Borrowed(
            &self.bytes.get()[y * self.row_stride + x * self.texel_bytes()..],
        ));
        Image { bytes, width, height, ..*self }
    }

    /// A copy with its rows in the other order.
    #[cfg(feature = "read")]
    pub(crate) fn upside_down(&self) -> Image<'static> {
        let runs = (0..self.height)
            .rev()
            .flat_map(|y| (0..self.planes).map(move |plane| self.run(y, plane)));
        let (bytes, run) = (Vec::from_iter(runs).concat(), self.width * self.texel_bytes());
        Image {
            bytes: Bytes::Plain(bytes.into()),
            plane_stride: run,
            row_stride: self.planes * run,
            ..*self
        }
    }

    /// The distance between neighbouring texels in a plane.
    pub(crate) fn texel_bytes(&self) -> usize {
        self.interleaved * self.encoding.bytes()
    }

    /// The numbers in a texel, if each row is already one run of f32.
    pub(crate) fn floats_per_texel(&self) -> Option<usize> {
        (self.encoding == Encoding::Float && self.planes == 1).then_some(self.interleaved)
    }

    /// The stored bytes of one plane of row `y`.
    #[inline(always)]
    pub(crate) fn run(&self, y: usize, plane: usize) -> &[u8] {
        &self.bytes.get()[y * self.row_stride + plane * self.plane_stride..]
            [..self.width * self.texel_bytes()]
    }

    /// The stored bytes without padding: each plane of each row.
    #[cfg(feature = "gpu")]
    pub(crate) fn runs(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.height).flat_map(move |y| (0..self.planes).map(move |plane| self.run(y, plane)))
    }

    /// The distances in bytes between rows, and between a texel's colours, once [`Self::runs`] are
    /// joined.
    #[cfg(feature = "gpu")]
    pub(crate) fn joined_strides(&self) -> [usize; 2] {
        let run = self.width * self.texel_bytes();
        match (self.planes, self.interleaved) {
            (1, 1 | 2) => [run, 0],
            (1, _) => [run, self.encoding.bytes()],
            (2, _) => [2 * run, 0],
            (planes, _) => [planes * run, run],
        }
    }
}

impl std::fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({}x{}, {:?})", self.width, self.height, self.encoding)
    }
}
