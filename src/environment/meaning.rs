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
    is_linear: bool,
    tone: Option<Arc<Tone>>,
    is_rgb32f: bool,
    refuses_floats: bool,
    pub checks_alpha: bool,
}

impl Decoding {
    /// `insisted` is the caller's curve for integers, with which floats are linear.
    pub fn new(declared: &Meaning, insisted: Option<Transfer>) -> Result<Self, Fault> {
        let has_curve = !matches!(declared.curve, None | Some(Transfer::Linear));
        let refuses_floats = has_curve && insisted.is_none();
        let transfer = declared.packing.and_then(unpacking).or(insisted).or(declared.curve.clone());
        let (is_linear, tone) = match transfer {
            None | Some(Transfer::Srgb) => (false, None),
            Some(Transfer::Linear) => (true, None),
            Some(Transfer::Other(tone)) => (false, Some(tone)),
            Some(Transfer::Unusable(what)) => return Err(Fault::Curve(what)),
        };
        let is_rgb32f = declared.packing == Some(Packing::Rgb32f);
        Ok(Self {
            is_linear,
            tone,
            is_rgb32f,
            refuses_floats,
            checks_alpha: declared.packing.is_none(),
        })
    }

    pub fn apply<'a>(&self, image: Image<'a>) -> Result<Image<'a>, Fault> {
        if !image.encoding.is_integer() {
            // Some programs mean such a curve, and others leave a camera's profile on linear data.
            let doubt = "a transfer curve for its floats, which may be linear all the same";
            return if self.refuses_floats { Err(Fault::Curve(doubt.into())) } else { Ok(image) };
        }
        if self.is_rgb32f {
            let not_words = || Fault::Damaged("rgb32f needs texels of four bytes".into());
            return image.into_words().ok_or_else(not_words);
        }
        Ok(match &self.tone {
            Some(tone) => tone.apply(image),
            None if self.is_linear => image.linear(),
            None => image,
        })
    }

    /// The memory that it takes for each texel.
    pub fn texel_bytes(&self) -> u64 {
        if self.tone.is_some() { size_of::<[f32; 3]>() as u64 } else { 0 }
    }
}

fn unpacking(packing: Packing) -> Option<Transfer> {
    let (power, factor): (f64, Box<dyn Fn(f64) -> f64 + Send + Sync>) = match packing {
        Packing::None | Packing::Rgb32f => return None,
        Packing::Rgbm(range) => (1.0, Box::new(move |alpha| alpha * range)),
        Packing::RgbmSqrt(range) => (2.0, Box::new(move |alpha| (alpha * range).powi(2))),
        // No encoder gives an alpha of zero, so such a texel is empty.
        Packing::Rgbd => (2.2, Box::new(|alpha| if alpha > 0.0 { alpha.recip() } else { 0.0 })),
    };
    Some(Transfer::Other(Arc::new(Tone::new(move |_, number| number.powf(power), Some(factor)))))
}
