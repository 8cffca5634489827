//! One image of an array. Where a projection cannot read it in place, each stripe is gathered.

use std::convert::identity;
use std::ops::Range;

use fearless_simd::dispatch;

use super::scalar::{Scalar, narrow};
use crate::environment::stripes::{Footprint, Stripe, Striped, Stripes};
use crate::environment::texels::{Encoding, Image};
use crate::error::fault::Fault;
use crate::exec::simd::level;

/// Where it is the columns that are contiguous, so many are gathered down all rows before the next.
/// Their cache lines then serve every row.
const COLUMNS: usize = 64;

/// Its strides are in bytes.
pub(super) struct Strided<'a> {
    pub bytes: &'a [u8],
    pub first: usize,
    pub scalar: Scalar,
    pub encoding: Encoding,
    pub size: [usize; 2],
    pub channels: usize,
    pub row_stride: isize,
    pub column_stride: isize,
    pub channel_stride: isize,
}

impl<'a> Strided<'a> {
    /// The same as an [`Image`], if its rows run forwards and are contiguous, or their planes are.
    pub fn in_place(&self) -> Option<Image<'a>> {
        let row_stride = usize::try_from(self.row_stride).ok()?;
        let bytes = self.bytes.get(self.first..)?;
        if self.scalar == Scalar::F64 || self.size.contains(&0) {
            None
        } else if self.has_contiguous_rows() {
            Some(Image::packed(bytes, self.size, self.encoding, self.channels).apart(row_stride, 0))
        } else if self.column_stride == self.scalar.bytes() as isize {
            let planes = Image::planar(bytes, self.size, self.encoding, self.channels);
            Some(planes.apart(row_stride, self.channel_stride.try_into().ok()?))
        } else {
            None
        }
    }

    fn has_contiguous_rows(&self) -> bool {
        let number = self.scalar.bytes() as isize;
        self.column_stride == self.channels as isize * number
            && (self.channels == 1 || self.channel_stride == number)
    }

    fn gather(&self, rows: Range<usize>) -> Image<'static> {
        dispatch!(level(), _ => match self.scalar.bytes() {
            1 => self.gather_as::<1, 1>(rows, identity),
            2 => self.gather_as::<2, 2>(rows, identity),
            4 => self.gather_as::<4, 4>(rows, identity),
            _ => self.gather_as(rows, narrow),
        })
    }

    #[inline(always)]
    fn gather_as<const FROM: usize, const TO: usize>(
        &self,
        rows: Range<usize>,
        convert: impl Fn([u8; FROM]) -> [u8; TO],
    ) -> Image<'static> {
        let size @ [width, height] = [self.size[0], rows.len()];
        let mut numbers = Vec::with_capacity(width * height * self.channels);
        if self.has_contiguous_rows() {
            for y in rows {
                let row = &self.bytes[self.place(0, y, 0)..].as_chunks().0[..width * self.channels];
                numbers.extend(row.iter().map(|&number| convert(number)));
            }
            return Image::packed(numbers.into_flattened(), size, self.encoding, self.channels);
        }
        let planes = if self.channels < 3 { 1 } else { 3 };
        numbers.resize(width * height * planes, [0; TO]);
        let columns =
            if self.column_stride.abs() < self.row_stride.abs() { width } else { COLUMNS };
        for left in (0..width).step_by(columns) {
            for (i, run) in numbers.chunks_mut(width).enumerate() {
                let start = self.place(left, rows.start + i / planes, i % planes);
                self.gather_run(start, &mut run[left..width.min(left + columns)], &convert);
            }
        }
        Image::planar(numbers.into_flattened(), size, self.encoding, planes)
    }

    /// One channel of some neighbouring texels. A step that is known when compiling is vectorised.
    #[inline(always)]
    fn gather_run<const FROM: usize, T>(
        &self,
        start: usize,
        run: &mut [T],
        convert: impl Fn([u8; FROM]) -> T,
    ) {
        let numbers = self.bytes[start..].as_chunks().0;
        let done = match usize::try_from(self.column_stride) {
            Ok(stride) if stride == 3 * FROM => firsts::<3, _, _>(numbers, run, &convert),
            Ok(stride) if stride == 4 * FROM => firsts::<4, _, _>(numbers, run, &convert),
            _ => 0,
        };
        for (x, number) in run.iter_mut().enumerate().skip(done) {
            let at = start.wrapping_add_signed(x as isize * self.column_stride);
            *number = convert(*self.bytes[at..].first_chunk().expect("it is in the extent"));
        }
    }

    fn place(&self, x: usize, y: usize, channel: usize) -> usize {
        self.first.wrapping_add_signed(
            x as isize * self.column_stride
                + y as isize * self.row_stride
                + channel as isize * self.channel_stride,
        )
    }
}

/// Converts the first of each whole group of `STEP`, and says how many those were.
#[inline(always)]
fn firsts<const STEP: usize, N: Copy, T>(
    numbers: &[N],
    run: &mut [T],
    convert: impl Fn(N) -> T,
) -> usize {
    let groups = numbers.as_chunks::<STEP>().0;
    for (out, group) in run.iter_mut().zip(groups) {
        *out = convert(group[0]);
    }
    groups.len().min(run.len())
}

impl Striped for Strided<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn footprint(&self, rows: usize) -> Footprint {
        Footprint::of_rows(self.size, rows, self.channels * self.encoding.bytes())
    }

    fn stripes(&self, rows: usize) -> Result<Stripes<'_>, Fault> {
        let height = self.size[1];
        let stripe = move |y: usize| {
            let gather =
                move || Ok(Stripe { x: 0, y, image: self.gather(y..height.min(y + rows)) });
            Ok(Box::new(gather) as _)
        };
        Ok(Box::new((0..height).step_by(rows).map(stripe)))
    }
}
