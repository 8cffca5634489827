//! What an image's stored numbers mean: their curve, their primaries and their alpha.

#![cfg_attr(not(feature = "read"), allow(dead_code))]

use std::sync::Arc;

use glam::DMat3;

use super::packing::Packing;
use super::texels::Image;
use super::texels::tone::Tone;
use crate::error::fault::Fault;
use crate::sphere::colour::{Chromaticities, from_srgb};

/// What is not declared is sRGB for integers, linear for floats, and Rec. 709.
#[derive(Clone, Default)]
pub(crate) struct Meaning {
    pub curve: Option<Transfer>,
    pub primaries: Primaries,
    /// With none, alpha must be the same everywhere.
    pub packing: Option<Packing>,
}

/// The way from a stored number to light.
#[derive(Clone)]
pub(crate) enum Transfer {
    Linear,
    Srgb,
    Other(Arc<Tone>),
    /// What it is, and why it is of no use.
    Unusable(String),
}

#[derive(Clone, Default)]
pub(crate) enum Primaries {
    #[default]
    Rec709,
    /// With the matrix that gives Rec. 709.
    Other(DMat3),
    Unusable(String),
}

impl Transfer {
    /// The curve that gives each channel's `light` for a number from 0 to 1. A profile's table or
    /// rounded constants stand for the exact curve that they are close to.
    pub fn of(light: impl Fn(usize, f64) -> f64 + Send + Sync + 'static) -> Self {
        let follows = |known: fn(f64) -> f64| {
            let numbers = (0..=32).map(|step| f64::from(step) / 32.0);
            let is_close = |number| (0..3).all(|c| (light(c, number) - known(number)).abs() < 1e-3);
            numbers.into_iter().all(is_close)
        };
        if follows(from_srgb) {
            Self::Srgb
        } else if follows(|number| number) {
            Self::Linear
        } else {
            Self::Other(Arc::new(Tone::new(light, None)))
        }
    }

    pub fn power(exponent: f64) -> Self {
        Self::of(move |_, number| number.powf(exponent))
    }
}

impl Primaries {
    /// Profiles round Rec. 709's own by up to about 1e-3.
    pub fn of(to_rec_709: DMat3) -> Self {
        if to_rec_709.abs_diff_eq(DMat3::IDENTITY, 2e-3) {
            Self::Rec709
        } else if (1e-3..1e3).contains(&to_rec_709.determinant().abs()) {
            Self::Other(to_rec_709)
        } else {
            Self::Unusable("primaries that span no colours".into())
        }
    }

    pub fn matrix(&self) -> Result<Option<DMat3>, Fault> {
        match self {
            Self::Rec709 => Ok(None),
            Self::Other(matrix) => Ok(Some(*matrix)),
            Self::Unusable(what) => Err(Fault::Primaries(what.clone())),
        }
    }
}

/// Some programs write zeros to say nothing.
impl From<Chromaticities> for Primaries {
    fn from(chromaticities: Chromaticities) -> Self {
        if chromaticities.0 == [[0.0; 2]; 4] {
            return Self::Rec709;
        }
        Self::of(chromaticities.to_rec_709())
    }
}

/// What is done to each stripe of a source, to give linear light in its own primaries.
#[derive(Clone, Default)]
pub(crate) struct Decoding {
    integers: Option<Transfer>,
    /// Unless they are linear.
    floats: Option<Transfer>,
    unpacking: Option<Arc<Tone>>,
    packing: Option<Packing>,
    /// The file itself says that it is packed, so that holds even with its alpha stripped.
    is_always_packed: bool,
}

impl Decoding {
    /// The caller's `curve` goes before the file's, and the caller's `packing` after the file's,
    /// since one batch may hold files of several kinds.
    pub fn new(declared: &Meaning, curve: Option<Transfer>, packing: Option<Packing>) -> Self {
        // Some programs mean a curve on floats, and others leave a camera's profile on linear data.
        let doubt = "a transfer curve for its floats, which may be linear all the same";
        let floats = match (&declared.curve, &curve) {
            (None | Some(Transfer::Linear), _) => None,
            (Some(Transfer::Unusable(_)), None) => declared.curve.clone(),
            (_, None) => Some(Transfer::Unusable(doubt.into())),
            (_, insisted) => insisted.clone(),
        };
        let own = declared.packing.filter(|&packing| packing != Packing::None);
        let packing = own.or(packing).or(declared.packing);
        let (integers, unpacking) = (curve.or(declared.curve.clone()), packing.and_then(unpacking));
        Self { integers, floats, unpacking, packing, is_always_packed: own.is_some() }
    }

    pub fn checks_alpha(&self) -> bool {
        self.packing.is_none()
    }

    pub fn apply<'a>(&self, image: Image<'a>) -> Result<Image<'a>, Fault> {
        let is_integer = image.encoding.is_integer();
        if is_integer && (self.is_always_packed || image.alpha().is_some()) {
            if self.packing == Some(Packing::Rgb32f) {
                return image
                    .into_words()
                    .ok_or(Fault::Damaged("rgb32f needs texels of four bytes".into()));
            } else if let Some(unpacking) = &self.unpacking {
                return Ok(unpacking.apply(image));
            }
        }
        Ok(match if is_integer { &self.integers } else { &self.floats } {
            Some(Transfer::Unusable(what)) => return Err(Fault::Curve(what.clone())),
            Some(Transfer::Linear) => image.linear(),
            Some(Transfer::Other(tone)) => tone.apply(image),
            Some(Transfer::Srgb) if !is_integer => {
                image.map(|_, _, rgb| rgb.map(|number| from_srgb(number.into()) as f32))
            }
            Some(Transfer::Srgb) | None => image,
        })
    }

    /// The memory that it may take for each texel.
    pub fn texel_bytes(&self) -> u64 {
        let is_copied =
            self.unpacking.is_some() || matches!(self.integers, Some(Transfer::Other(_)));
        if is_copied { size_of::<[f32; 3]>() as u64 } else { 0 }
    }
}

fn unpacking(packing: Packing) -> Option<Arc<Tone>> {
    let (power, factor): (f64, Box<dyn Fn(f64) -> f64 + Send + Sync>) = match packing {
        Packing::None | Packing::Rgb32f => return None,
        Packing::Rgbm(range) => (1.0, Box::new(move |alpha| alpha * range)),
        Packing::RgbmSqrt(range) => (2.0, Box::new(move |alpha| (alpha * range).powi(2))),
        // No encoder gives an alpha of zero, so such a texel is empty.
        Packing::Rgbd => (2.2, Box::new(|alpha| if alpha > 0.0 { alpha.recip() } else { 0.0 })),
    };
    Some(Arc::new(Tone::new(move |_, number| number.powf(power), Some(factor))))
}
