//! Windows, which fade the high bands to trade sharpness for less ringing.
//!
//! They are those of Sloan, "Stupid Spherical Harmonics (SH) Tricks", GDC 2008, and of Filament.

use std::f64::consts::PI;
use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::Sh;
use crate::error::invalid::Invalid;
use crate::error::{Error, Result, unknown_name};

/// The curve by which a [`Window`] fades, from 1 at x = l/width = 0 to 0 at x = 1.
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
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Taper>)]
#[non_exhaustive]
pub enum Taper {
    /// (1 + cos πx) / 2
    Hann,
    /// sinc x = sin πx / πx
    Lanczos,
    /// sinc⁴ x, as in Filament.
    Sinc4,
}

/// A factor for each band. Band 0 keeps its value, and bands from the width up become zero.
///
/// ```
/// use shproj::{Sh, Taper, Window};
///
/// let window: Window = "hann:4".parse()?;
/// assert_eq!(window, Window::new(Taper::Hann, 4.0)?);
/// let softer = Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 3)?.windowed(window);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    taper: Taper,
    width: f64,
}

impl Window {
    /// The width is any positive number; a smaller one blurs more.
    pub fn new(taper: Taper, width: f64) -> Result<Self> {
        if !(width > 0.0 && width.is_finite()) {
            return Err(Invalid::WindowWidth(width).into());
        }
        Ok(Self { taper, width })
    }

    /// What band `l` is multiplied by.
    pub fn factor(&self, l: usize) -> f64 {
        let angle = PI * l as f64 / self.width;
        match self.taper {
            _ if l == 0 => 1.0,
            _ if l as f64 >= self.width => 0.0,
            Taper::Hann => (1.0 + angle.cos()) / 2.0,
            Taper::Lanczos => angle.sin() / angle,
            Taper::Sinc4 => (angle.sin() / angle).powi(4),
        }
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (name, width) = text.split_once(':')?;
            Some((name.trim().parse().ok()?, width.trim().parse().ok()?))
        };
        let expected = "hann:WIDTH, lanczos:WIDTH or sinc4:WIDTH";
        let (taper, width) = parse()
            .ok_or_else(|| Invalid::Text { text: text.into(), expected: expected.into() })?;
        Self::new(taper, width)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.taper, self.width)
    }
}

impl Sh {
    /// Each band times the window's factor.
    pub fn windowed(&self, window: Window) -> Sh {
        Sh { coefficients: self.scale_bands(|l| window.factor(l)), quantity: self.quantity }
    }
}
