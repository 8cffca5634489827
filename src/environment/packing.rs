//! HDR colours that are packed into four bytes.

use std::fmt;
use std::str::FromStr;

use crate::error::invalid::Invalid;
use crate::error::{Error, Result};

/// How integer RGBA texels, with channels from 0 to 1, stand for light.
///
/// ```
/// assert_eq!("rgbm:16".parse::<shproj::Packing>()?, shproj::Packing::Rgbm(16.0));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Packing {
    /// `none`: alpha is ignored.
    None,
    /// `rgbm:R`: rgb a R. three.js has R = 16.
    Rgbm(f64),
    /// `rgbm-sqrt:R`: (rgb a R)². PlayCanvas has R = 8, and cmgen 16.
    RgbmSqrt(f64),
    /// `rgbd`: rgb^2.2 / a, as in Babylon.js and glTF lights.
    Rgbd,
    /// `rgb32f`: the four bytes are one little-endian R11G11B10 float, as cmgen writes by default.
    Rgb32f,
}

impl FromStr for Packing {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower_case = text.to_ascii_lowercase();
        let (name, range) = lower_case.split_once(':').unwrap_or((&lower_case, ""));
        let positive = range.parse().ok().filter(|range| (1e-6..=1e6).contains(range));
        match (name, range, positive) {
            ("none", "", _) => Ok(Self::None),
            ("rgbd", "", _) => Ok(Self::Rgbd),
            ("rgb32f", "", _) => Ok(Self::Rgb32f),
            ("rgbm", _, Some(range)) => Ok(Self::Rgbm(range)),
            ("rgbm-sqrt", _, Some(range)) => Ok(Self::RgbmSqrt(range)),
            _ => {
                let expected =
                    "none, rgbm:R, rgbm-sqrt:R, rgbd or rgb32f, with a range R such as 16";
                Err(Invalid::Text { text: text.into(), expected: expected.into() }.into())
            }
        }
    }
}

impl fmt::Display for Packing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Rgbm(range) => write!(f, "rgbm:{range}"),
            Self::RgbmSqrt(range) => write!(f, "rgbm-sqrt:{range}"),
            Self::Rgbd => f.write_str("rgbd"),
            Self::Rgb32f => f.write_str("rgb32f"),
        }
    }
}
