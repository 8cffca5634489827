//! What a texel's red, green and blue mean: linear light, with the primaries of ITU-R BT.709.

use glam::{DMat3, DVec3};

/// The weights of red, green and blue in luminance.
pub(crate) const LUMINANCE: DVec3 = DVec3::new(0.2126, 0.7152, 0.0722);

// The sRGB curve of IEC 61966-2-1 is a line up to its knee, and a power above it.
const KNEE: f64 = 0.04045;
const SLOPE: f64 = 12.92;
const OFFSET: f64 = 0.055;
const GAMMA: f64 = 2.4;

/// The light that an sRGB value stands for. Both run from 0 to 1.
pub(crate) fn from_srgb(encoded: f64) -> f64 {
    if encoded <= KNEE {
        encoded / SLOPE
    } else {
        ((encoded + OFFSET) / (1.0 + OFFSET)).powf(GAMMA)
    }
}

/// The inverse of [`from_srgb`], to the precision that a picture needs.
#[cfg(feature = "picture")]
pub(crate) fn to_srgb(light: f32) -> f32 {
    if light <= (KNEE / SLOPE) as f32 {
        light * SLOPE as f32
    } else {
        (1.0 + OFFSET) as f32 * light.powf(GAMMA.recip() as f32) - OFFSET as f32
    }
}

/// The CIE xy of a colour space's red, green, blue and white.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "read"), allow(dead_code))]
pub(crate) struct Chromaticities(pub [[f64; 2]; 4]);

#[cfg_attr(not(feature = "read"), allow(dead_code))]
impl Chromaticities {
    const D65: [f64; 2] = [0.3127, 0.329];
    const ACES_WHITE: [f64; 2] = [0.32168, 0.33767];
    /// The white of an ICC profile's XYZ.
    const D50: [f64; 2] = [0.34570, 0.35854];

    pub const REC_709: Self = Self([[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], Self::D65]);
    pub const REC_2020: Self = Self([[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], Self::D65]);
    pub const EBU: Self = Self([[0.64, 0.33], [0.29, 0.6], [0.15, 0.06], Self::D65]);
    pub const SMPTE_C: Self = Self([[0.63, 0.34], [0.31, 0.595], [0.155, 0.07], Self::D65]);
    pub const DISPLAY_P3: Self = Self([[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], Self::D65]);
    pub const DCI_P3: Self = Self([[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], [0.314, 0.351]]);
    pub const ADOBE_RGB: Self = Self([[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], Self::D65]);
    pub const AP0: Self = Self([[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077], Self::ACES_WHITE]);
    pub const AP1: Self = Self([[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], Self::ACES_WHITE]);
    pub const XYZ: Self = Self([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]]);

    /// The matrix that gives the same colours in Rec. 709, with white kept white. It is not finite
    /// if they span no colours.
    pub fn to_rec_709(self) -> DMat3 {
        Self::xyz_to_rec_709(self.0[3]) * self.to_xyz()
    }

    /// From the XYZ that an ICC profile leads to.
    pub fn icc_to_rec_709() -> DMat3 {
        Self::xyz_to_rec_709(Self::D50)
    }

    fn to_xyz(self) -> DMat3 {
        let [red, green, blue, white] = self.0.map(xyz_of);
        let primaries = DMat3::from_cols(red, green, blue);
        primaries * DMat3::from_diagonal(primaries.inverse() * white / white.y)
    }

    /// It adapts `white` to D65 by scaling Bradford's cone responses: see ICC.1:2010, annex E.
    fn xyz_to_rec_709(white: [f64; 2]) -> DMat3 {
        let rows =
            [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]];
        let to_cones = DMat3::from_cols_array_2d(&rows).transpose();
        let [from, to] = [white, Self::D65].map(|white| to_cones * xyz_of(white) / white[1]);
        let adapt = to_cones.inverse() * DMat3::from_diagonal(to / from) * to_cones;
        Self::REC_709.to_xyz().inverse() * adapt
    }
}

fn xyz_of([x, y]: [f64; 2]) -> DVec3 {
    DVec3::new(x, y, 1.0 - x - y)
}
