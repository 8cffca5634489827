//! The same function in the arrays of other libraries.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::{DMat3, DVec3};
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::Sh;
use super::quantity::Quantity;
use crate::error::invalid::Invalid;
use crate::error::limits::MAX_DEGREE;
use crate::error::{Error, Result, unknown_name};
use crate::sphere::basis::{count, index};

/// Another library's basis and order. That library then gives the same value towards each (x, y,
/// z), or at each angle from +z and azimuth atan2(y, x).
///
/// ```
/// use shproj::{Convention, Quantity, Sh};
///
/// let sh = Sh::ambient([0.5; 3], 1)?;
/// let (shape, numbers) = (Convention::Pyshtools.shape(1), Convention::Pyshtools.pack(&sh)?);
/// assert!(shape == [3, 2, 2, 2] && (numbers[0] - 0.5).abs() < 1e-15);
/// assert!(Convention::Pyshtools.unpack(&numbers, Quantity::Radiance)?.error_against(&sh) < 1e-15);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Convention>)]
#[non_exhaustive]
pub enum Convention {
    /// Our rows of RGB, without the Condon-Shortley phase.
    Plain,
    /// pyshtools' default for each channel: `[cosine or sine, l, m]`, 4π-normalised, with no phase.
    Pyshtools,
    /// ducc0's and HEALPix's complex a(l,m) for each channel, by m and then l, as pairs.
    Ducc0,
    /// Rows of RGB for e3nn's functions, normalised by their integral. Their polar axis is +y.
    E3nn,
    /// The rows of RGB of a Gaussian splat, whose colour is their sum plus 0.5.
    Splat,
}

/// Takes a direction to e3nn's frame, in which its functions are ours without the phase.
const TO_E3NN: DMat3 = DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::X);

/// Where one of our numbers goes.
struct Slot {
    ours: (usize, usize),
    theirs: usize,
    factor: f64,
    offset: f64,
}

impl Convention {
    /// The shape of its array at a degree.
    pub fn shape(self, degree: usize) -> Vec<usize> {
        match self {
            Self::Plain | Self::E3nn | Self::Splat => vec![count(degree), 3],
            Self::Pyshtools => vec![3, 2, degree + 1, degree + 1],
            Self::Ducc0 => vec![3, (degree + 1) * (degree + 2) / 2, 2],
        }
    }

    /// The degree at which its array holds so many numbers.
    pub fn degree_of(self, numbers: usize) -> Result<usize> {
        let degree = (0..=MAX_DEGREE).find(|&degree| self.numbers(degree) == numbers);
        Ok(degree.ok_or(Invalid::ConventionLength { convention: self.into(), numbers })?)
    }

    /// The numbers of its array, with the last axis fastest.
    pub fn pack(self, sh: &Sh) -> Result<Vec<f64>> {
        let sh = if self == Self::E3nn { &sh.transformed(TO_E3NN)? } else { sh };
        let mut numbers = vec![0.0; self.numbers(sh.degree())];
        for Slot { ours: (i, channel), theirs, factor, offset } in self.slots(sh.degree()) {
            numbers[theirs] = sh.coefficients[i][channel] * factor + offset;
        }
        Ok(numbers)
    }

    /// The way back.
    pub fn unpack(self, numbers: &[f64], quantity: Quantity) -> Result<Sh> {
        let degree = self.degree_of(numbers.len())?;
        let mut rows = vec![[0.0; 3]; count(degree)];
        for Slot { ours: (i, channel), theirs, factor, offset } in self.slots(degree) {
            rows[i][channel] = (numbers[theirs] - offset) / factor;
        }
        let sh = Sh::new(&rows, quantity)?;
        if self == Self::E3nn { sh.transformed(TO_E3NN.transpose()) } else { Ok(sh) }
    }

    fn numbers(self, degree: usize) -> usize {
        self.shape(degree).iter().product()
    }

    fn slots(self, degree: usize) -> impl Iterator<Item = Slot> {
        let functions =
            (0..=degree).flat_map(|l| (-(l as isize)..=l as isize).map(move |m| (l, m)));
        functions
            .flat_map(move |(l, m)| (0..3).map(move |channel| self.slot(degree, l, m, channel)))
    }

    fn slot(self, degree: usize, l: usize, m: isize, channel: usize) -> Slot {
        let (bands, order, sine) = (degree + 1, m.unsigned_abs(), usize::from(m < 0));
        let (i, root_of_sphere) = (index(l, m), (4.0 * PI).sqrt());
        let phase = if order % 2 == 1 { -1.0 } else { 1.0 };
        let (theirs, factor) = match self {
            Self::Plain | Self::E3nn => (3 * i + channel, phase),
            Self::Splat => (3 * i + channel, 1.0),
            Self::Pyshtools => {
                (((2 * channel + sine) * bands + l) * bands + order, phase / root_of_sphere)
            }
            Self::Ducc0 => {
                // a(l,m) = (c(l,m) - i c(l,-m)) / √2, and a(l,0) = c(l,0).
                let pair =
                    channel * bands * (bands + 1) / 2 + order * (2 * bands - 1 - order) / 2 + l;
                (2 * pair + sine, if m == 0 { 1.0 } else { m.signum() as f64 * FRAC_1_SQRT_2 })
            }
        };
        let offset = if self == Self::Splat && l == 0 { -0.5 * root_of_sphere } else { 0.0 };
        Slot { ours: (i, channel), theirs, factor, offset }
    }
}
