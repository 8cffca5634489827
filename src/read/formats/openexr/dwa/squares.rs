//! From the coefficients of squares of 8x8 to red, green and blue.
//!
//! Squares that lie side by side are decoded together, one in each lane, so nothing is transposed.

use std::sync::LazyLock;

use fearless_simd::{dispatch, prelude::*};
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use super::cosine::Cosines;
use crate::exec::simd::{LANES, level, load, store};
use crate::read::formats::openexr::huffman::{ByWord, by_word};

pub(super) const SIDE: usize = 8;
const AREA: usize = SIDE * SIDE;

/// For each of a square's coefficients or samples, row by row, its value in each lane.
type Squares<T> = [[T; LANES]; AREA];

/// The place in a square of each coefficient, as they are stored: JPEG's zigzag.
const ZIGZAG: [u8; AREA] = {
    let (mut places, mut count, mut diagonal) = ([0; AREA], 0, 0);
    while count < AREA {
        let mut step = 0;
        while step <= diagonal {
            let row = if diagonal % 2 == 1 { step } else { diagonal - step };
            if row < SIDE && diagonal - row < SIDE {
                places[count] = (SIDE * row + diagonal - row) as u8;
                count += 1;
            }
            step += 1;
        }
        diagonal += 1;
    }
    places
};

/// The light that each half float stands for: a power up to 1, and then an exponential.
static LIGHT: LazyLock<Box<ByWord>> = LazyLock::new(|| {
    let (mut table, base) = (by_word(), 2.2_f64.exp() as f32);
    for bits in 0..f16::INFINITY.to_bits() {
        let coded = f16::from_bits(bits).to_f32();
        let light = if coded <= 1.0 { coded.powf(2.2) } else { base.powf(coded - 1.0) };
        table[usize::from(bits)] = f16::from_f32(light).to_bits();
        table[usize::from(bits | 0x8000)] = f16::from_f32(-light).to_bits();
    }
    table
});

/// This NaN stands for zeros to the end of the square, and the nth after it for n zeros.
const ZEROS: u16 = 0xff00;

/// The AC coefficients that are still to be read, as half floats.
pub(super) struct Tokens<'a>(pub &'a [u16]);

impl Tokens<'_> {
    pub fn skip(&mut self, squares: usize) -> Option<()> {
        (0..squares).try_for_each(|_| self.read_square(|_, _| ()))
    }

    /// Gives each token with its place. Zeros are no exception, since a branch would be a guess.
    #[inline(always)]
    fn read_square(&mut self, mut put: impl FnMut(usize, u16)) -> Option<()> {
        let (mut number, mut tokens) = (1, self.0.iter());
        while number < AREA {
            let token = *tokens.next()?;
            if token == ZEROS {
                break;
            }
            put(usize::from(ZIGZAG[number]) % AREA, token);
            number += usize::from(token.max(ZEROS + 1) - ZEROS);
        }
        self.0 = tokens.as_slice();
        Some(())
    }
}

/// The three planes of a block. `dc` has all squares of one component and then those of the next,
/// and `ac` all components of one square. `None` if `ac` runs out.
pub(super) fn decode(dc: &[u16], mut ac: Tokens, [width, height]: [usize; 2]) -> Option<Vec<u16>> {
    let (across, down) = (width.div_ceil(SIDE), height.div_ceil(SIDE));
    let (cosines, mut planes) = (Cosines::new(), vec![0; 3 * width * height]);
    let mut floats: [Squares<f32>; 3] = [[[0.0; LANES]; AREA]; 3];
    let mut halves: [Squares<u16>; 3] = [[[0; LANES]; AREA]; 3];
    for row in 0..down {
        for first in (0..across).step_by(LANES) {
            halves.as_flattened_mut().as_flattened_mut().fill(0);
            for lane in 0..LANES.min(across - first) {
                for (component, squares) in halves.iter_mut().enumerate() {
                    squares[0][lane] = dc[(component * down + row) * across + first + lane];
                    ac.read_square(|place, token| squares[place][lane] = token)?;
                }
            }
            transform(cosines, &mut halves, &mut floats);
            for (squares, plane) in halves.iter().zip(planes.chunks_exact_mut(width * height)) {
                let lines = plane[SIDE * row * width..].chunks_exact_mut(width);
                for (samples, line) in squares.as_chunks().0.iter().zip(lines) {
                    put_light(samples, &mut line[SIDE * first..]);
                }
            }
        }
    }
    Some(planes)
}

/// Turns the tokens of luma and two chromas into coded red, green and blue.
fn transform(cosines: Cosines, halves: &mut [Squares<u16>; 3], floats: &mut [Squares<f32>; 3]) {
    let tokens = halves.as_flattened_mut().as_flattened_mut();
    for token in &mut *tokens {
        *token = if *token > ZEROS { 0 } else { *token };
    }
    let halves = tokens.reinterpret_cast_mut::<f16>();
    halves.convert_to_f32_slice(floats.as_flattened_mut().as_flattened_mut());
    dispatch!(level(), simd => {
        for squares in &mut *floats {
            undo_cosines(simd, cosines, squares);
        }
        undo_chroma(floats);
    });
    halves.convert_from_f32_slice(floats.as_flattened().as_flattened());
}

#[inline(always)]
fn undo_cosines<S: Simd>(simd: S, cosines: Cosines, squares: &mut Squares<f32>) {
    for lane in (0..LANES).step_by(S::f32s::LEN) {
        for row in 0..SIDE {
            undo_line(simd, cosines, squares, lane, |k| SIDE * row + k);
        }
        for column in 0..SIDE {
            undo_line(simd, cosines, squares, lane, |k| SIDE * k + column);
        }
    }
}

#[inline(always)]
fn undo_line<S: Simd>(
    simd: S,
    cosines: Cosines,
    squares: &mut Squares<f32>,
    lane: usize,
    place: impl Fn(usize) -> usize,
) {
    let mut coefficients = [S::f32s::splat(simd, 0.0); SIDE];
    for (k, coefficient) in coefficients.iter_mut().enumerate() {
        *coefficient = load(simd, &squares[place(k)], lane);
    }
    for (n, &sample) in cosines.samples::<S>(coefficients).iter().enumerate() {
        store::<S>(sample, &mut squares[place(n)], lane);
    }
}

/// Rec. 709's matrix, to OpenEXR's digits.
#[inline(always)]
fn undo_chroma(components: &mut [Squares<f32>; 3]) {
    let [first, second, third] = components.each_mut().map(|squares| squares.as_flattened_mut());
    for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
        let (luma, blueness, redness) = (*first, *second, *third);
        *first = luma + 1.5747 * redness;
        *second = luma - 0.1873 * blueness - 0.4682 * redness;
        *third = luma + 1.8556 * blueness;
    }
}

/// Puts one row of each square at the start of `line`, as far as that goes.
fn put_light(samples: &[[u16; LANES]; SIDE], line: &mut [u16]) {
    let light = &**LIGHT;
    let put = |texels: &mut [u16], lane: usize| {
        for (texel, coded) in texels.iter_mut().zip(samples) {
            *texel = light[usize::from(coded[lane])];
        }
    };
    let (whole, cut) = line.as_chunks_mut::<SIDE>();
    for (lane, texels) in (0..LANES).zip(&mut *whole) {
        put(texels, lane);
    }
    if whole.len() < LANES {
        put(cut, whole.len());
    }
}
