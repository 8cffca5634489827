//! Texels in an array of many dimensions, as numpy and PyTorch hold them.

#[cfg(any(feature = "read", feature = "export"))]
pub(crate) mod npy_header;
pub(crate) mod scalar;
mod strided;

use std::ops::Range;

use self::scalar::Scalar;
use self::strided::Strided;
use super::Environment;
use super::source::Source;
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::error::misfit::Misfit;
use crate::sphere::layout::Layout;

/// Strides of zero let a few bytes stand for any number of images.
const MAX_ENVIRONMENTS: usize = 1 << 24;

/// Borrowed texels with any strides: one environment, or a batch of them.
///
/// Its shape ends in (rows, columns, channels) for an image, or in (6, size, size, channels) for
/// the faces +X -X +Y -Y +Z -Z. Any dimensions before those are a batch. (rows, columns) alone is a
/// grey image.
///
/// ```
/// use shproj::{Array, Scalar};
///
/// // Five panoramas of 64x32, each in three planes.
/// let planes = vec![1.0_f64; 5 * 3 * 32 * 64];
/// let (shape, strides) = ([5, 32, 64, 3], [3 * 32 * 64 * 8, 64 * 8, 8, 32 * 64 * 8]);
/// let array = Array::new(bytemuck::cast_slice(&planes), Scalar::F64, &shape, &strides)?;
/// assert_eq!(array.batch_shape(None)?, [5]);
/// let sh = shproj::project(&array.environments(None)?[4], 0)?;
/// assert!((sh.at([0.0, 1.0, 0.0]).x - 1.0).abs() < 1e-6);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone)]
pub struct Array<'a> {
    bytes: &'a [u8],
    scalar: Scalar,
    is_linear: bool,
    /// Where the number at index zero starts.
    first: usize,
    shape: Vec<usize>,
    strides: Vec<isize>,
}

/// What the dimensions of a shape stand for.
pub(crate) struct Dimensions<'a> {
    pub batch: &'a [usize],
    pub is_cube: bool,
    pub size: [usize; 2],
    pub channels: usize,
}

impl<'a> Dimensions<'a> {
    pub fn of(shape: &'a [usize], layout: Option<Layout>) -> Result<Self, Misfit> {
        let (outer, height, width, channels) = match *shape {
            [height, width] => (&[][..], height, width, 1),
            [ref outer @ .., height, width, channels @ 1..=4] => (outer, height, width, channels),
            _ => return Err(Misfit::ArrayShape { shape: shape.into() }),
        };
        let may_be_faces = width == height && matches!(layout, None | Some(Layout::Faces));
        let (batch, is_cube) = match outer {
            [batch @ .., 6] if may_be_faces => (batch, true),
            _ => (outer, false),
        };
        Ok(Self { batch, is_cube, size: [width, height], channels })
    }

    pub fn environments(&self) -> usize {
        self.batch.iter().fold(1, |count, &length| count.saturating_mul(length))
    }
}

impl<'a> Array<'a> {
    /// `strides` are in bytes, and may be negative. `bytes` starts at the lowest address in use.
    pub fn new(
        bytes: &'a [u8],
        scalar: Scalar,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        let extent = Self::extent(scalar, shape, strides)?;
        if extent.len() > bytes.len() {
            return Err(Invalid::Strides.into());
        }
        let (first, shape, strides) = (extent.start.unsigned_abs(), shape.into(), strides.into());
        Ok(Self { bytes, scalar, is_linear: false, first, shape, strides })
    }

    /// The bytes that such an array uses, counted from its number at index zero.
    pub fn extent(scalar: Scalar, shape: &[usize], strides: &[isize]) -> Result<Range<isize>> {
        if shape.len() != strides.len() {
            return Err(Invalid::Strides.into());
        }
        if shape.contains(&0) {
            return Ok(0..0);
        }
        let widen = |extent: Range<isize>, (&length, &stride): (&usize, &isize)| {
            let reach = isize::try_from(length - 1).ok()?.checked_mul(stride)?;
            let start = extent.start.checked_add(reach.min(0))?;
            let end = extent.end.checked_add(reach.max(0))?;
            end.checked_sub(start).map(|_| start..end)
        };
        let extent = shape.iter().zip(strides).try_fold(0..scalar.bytes() as isize, widen);
        Ok(extent.ok_or(Invalid::Strides)?)
    }

    /// Takes integers as linear from 0 to 1, and not as sRGB.
    #[must_use]
    pub fn linear(self, is_linear: bool) -> Self {
        Self { is_linear, ..self }
    }

    /// The dimensions that are no part of an environment. With a `layout` for one image, six
    /// squares are a batch and not a cube.
    pub fn batch_shape(&self, layout: Option<Layout>) -> Result<&[usize]> {
        Ok(Dimensions::of(&self.shape, layout)?.batch)
    }

    /// Each environment, with the last dimension of the batch running fastest. With no `layout`,
    /// the shape decides.
    pub fn environments(&self, layout: Option<Layout>) -> Result<Vec<Environment<'a>>> {
        let dimensions = Dimensions::of(&self.shape, layout)?;
        if dimensions.environments() > MAX_ENVIRONMENTS {
            return Err(Invalid::Range { what: "a batch", range: "at most 16777216 long" }.into());
        }
        let environment = |number| {
            let (first, size) = (self.start_of(number, dimensions.batch), dimensions.size);
            if !dimensions.is_cube {
                return Environment::from_source(self.image(first, size, &dimensions), layout);
            }
            let face_stride = self.strides[dimensions.batch.len()];
            // As one strip, a small cube is set up with a third of the allocations.
            let row_stride = self.strides[dimensions.batch.len() + 1];
            if size[1] <= 64 && row_stride.checked_mul(size[1] as isize) == Some(face_stride) {
                let strip = self.image(first, [size[0], size[1].saturating_mul(6)], &dimensions);
                return Environment::from_source(strip, Some(Layout::VerticalStrip));
            }
            Environment::from_faces(std::array::from_fn(|face| {
                self.image(
                    first.wrapping_add_signed(face as isize * face_stride),
                    size,
                    &dimensions,
                )
            }))
        };
        (0..dimensions.environments()).map(environment).collect()
    }

    fn start_of(&self, mut number: usize, batch: &[usize]) -> usize {
        let mut start = self.first;
        for (&length, &stride) in batch.iter().zip(&self.strides).rev() {
            start = start.wrapping_add_signed((number % length) as isize * stride);
            number /= length;
        }
        start
    }

    fn image(&self, first: usize, size: [usize; 2], dimensions: &Dimensions) -> Source<'a> {
        let own = &self.strides[dimensions.batch.len() + usize::from(dimensions.is_cube)..];
        let encoding = self.scalar.encoding();
        let image = Strided {
            bytes: self.bytes,
            first,
            scalar: self.scalar,
            encoding: if self.is_linear { encoding.linear() } else { encoding },
            size,
            channels: dimensions.channels,
            row_stride: own[0],
            column_stride: own[1],
            channel_stride: own.get(2).copied().unwrap_or_default(),
        };
        image.in_place().map_or_else(|| Source::in_memory(image), Source::in_memory)
    }
}

impl std::fmt::Debug for Array<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Array({:?}, {})", self.shape, self.scalar)
    }
}
