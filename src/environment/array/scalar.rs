//! The number types of arrays.

use strum::{Display, EnumString, VariantArray, VariantNames};

use crate::environment::texels::Encoding;
use crate::error::{Error, unknown_name};

/// The type of an [`Array`](crate::Array)'s numbers.
///
/// ```
/// assert_eq!(shproj::Scalar::of_numpy(b'f', 2), Some("f16".parse()?));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Scalar>)]
#[non_exhaustive]
pub enum Scalar {
    /// Linear.
    F16,
    /// Linear.
    F32,
    /// Linear. Each is rounded to f32 as it is read.
    F64,
    /// sRGB, by default.
    U8,
    /// sRGB, by default.
    U16,
}

impl Scalar {
    /// The one that numpy knows by this `dtype.kind` and `dtype.itemsize`.
    pub fn of_numpy(kind: u8, bytes: usize) -> Option<Self> {
        let own_kind = |scalar: Self| if scalar.encoding().is_integer() { b'u' } else { b'f' };
        <Self as VariantArray>::VARIANTS
            .iter()
            .copied()
            .find(|&own| (own_kind(own), own.bytes()) == (kind, bytes))
    }

    /// The size of one number.
    pub fn bytes(self) -> usize {
        if self == Self::F64 { size_of::<f64>() } else { self.encoding().bytes() }
    }

    /// The form in which a projection takes it.
    pub(crate) fn encoding(self) -> Encoding {
        match self {
            Self::F16 => Encoding::Half,
            Self::F32 | Self::F64 => Encoding::Float,
            Self::U8 => Encoding::Srgb8,
            Self::U16 => Encoding::Srgb16,
        }
    }
}

/// An f64 as an f32.
#[inline(always)]
pub(crate) fn narrow(bytes: [u8; 8]) -> [u8; 4] {
    (f64::from_le_bytes(bytes) as f32).to_le_bytes()
}
