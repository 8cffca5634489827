//! The first bands in the small forms that engines store.

use glam::DVec3;

use super::Sh;
use super::quantity::Quantity;
use crate::error::Result;
use crate::sphere::basis::{Basis, unit};
use crate::sphere::colour::LUMINANCE;

impl Sh {
    /// The unit direction towards most of the light, from the luminance's linear band. Several
    /// lights blend into one direction, and light that is even all round has none.
    ///
    /// ```
    /// let sh = shproj::Sh::directional([0.0, 3.0, 4.0], [1.0; 3], 2)?;
    /// assert!(sh.dominant_direction().unwrap().abs_diff_eq([0.0, 0.6, 0.8].into(), 1e-12));
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn dominant_direction(&self) -> Option<DVec3> {
        let luminance = |i| self.or_zero(i).dot(LUMINANCE);
        let linear = DVec3::new(-luminance(3), -luminance(1), luminance(2));
        // Below this, the vector is the rounding of an f32 projection.
        (linear.length() > 1e-5 * luminance(0).abs()).then(|| linear.normalize() + 0.0)
    }

    /// The factors of the terms 1, y, z, x, xy, yz, 3z²-1, xz and x²-y², which shaders sum as they
    /// are.
    pub(crate) fn polynomial(&self) -> [DVec3; 9] {
        let direction @ DVec3 { x, y, z } = DVec3::new(2.0, 3.0, 6.0) / 7.0;
        let terms = [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y];
        let mut factors = [DVec3::ZERO; 9];
        Basis::shared(2)
            .for_each(direction, |i, y| factors[i] = self.or_zero(i) * y / terms[i] + 0.0);
        factors
    }
}

/// Bands 0 and 1 as twelve numbers: a white surface with normal n shows `constant` + Σ n `linear`.
///
/// ```
/// use shproj::{L1, Sh};
///
/// let lamp = L1::new(&Sh::directional([0.0, 1.0, 0.0], [std::f64::consts::PI; 3], 2)?)?;
/// assert!(lamp.diffuse([0.0, -1.0, 0.0]).x < -0.24 && lamp.geomerics([0.0, -1.0, 0.0]).x < 1e-9);
/// assert!((lamp.geomerics([0.0, 1.0, 0.0]).x - 1.0).abs() < 1e-9);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct L1 {
    /// The mean colour.
    pub constant: DVec3,
    /// The colours that x, y and z multiply.
    pub linear: [DVec3; 3],
}

impl L1 {
    /// From any quantity. Higher bands are dropped.
    pub fn new(sh: &Sh) -> Result<Self> {
        let [constant, y, z, x, ..] = sh.with_degree(1)?.to(Quantity::Diffuse)?.polynomial();
        Ok(Self { constant, linear: [x, y, z] })
    }

    /// What a white surface shows by the plain sum, which is negative behind a strong light. The
    /// normal may have any length but zero.
    pub fn diffuse(&self, normal: impl Into<DVec3>) -> DVec3 {
        self.constant + self.along(unit(normal.into()))
    }

    /// The same by Hazel's curve, which is never negative and keeps the mean: "Reconstructing
    /// Diffuse Lighting from Spherical Harmonic Data", Geomerics, CEDEC 2015.
    pub fn geomerics(&self, normal: impl Into<DVec3>) -> DVec3 {
        let normal = unit(normal.into());
        let of_channel = |channel: usize| {
            let (mean, vector) =
                (self.constant[channel], DVec3::from(self.linear.map(|c| c[channel])));
            if mean <= 0.0 {
                return 0.0;
            }
            let ratio = (vector.length() / (2.0 * mean)).min(1.0);
            let facing = ((1.0 + normal.dot(vector.normalize_or_zero())) / 2.0).max(0.0);
            let (power, floor) = (1.0 + 2.0 * ratio, (1.0 - ratio) / (1.0 + ratio));
            mean * (floor + (1.0 - floor) * (power + 1.0) * facing.powf(power))
        };
        [0, 1, 2].map(of_channel).into()
    }

    fn along(&self, direction: DVec3) -> DVec3 {
        let [x, y, z] = self.linear;
        x * direction.x + y * direction.y + z * direction.z
    }

    /// Towards most of the luminance, or +Z if its linear band is zero.
    fn axis(&self) -> DVec3 {
        DVec3::from(self.linear.map(|colour| colour.dot(LUMINANCE))).normalize_or(DVec3::Z)
    }
}

/// Bands 0 and 1, and the part of band 2 that is round about the main light: Roughton, Sloan,
/// Silvennoinen, Iwanicki and Shirley, "ZH3: Quadratic Zonal Harmonics", I3D 2024.
///
/// ```
/// use shproj::{Quantity, Sh, Zh3};
///
/// // One light loses nothing.
/// let lamp = Sh::directional([1.0, 2.0, 2.0], [1.0; 3], 2)?;
/// let whole = lamp.to(Quantity::Diffuse)?.at([0.0, 1.0, 0.0]);
/// assert!(Zh3::new(&lamp)?.diffuse([0.0, 1.0, 0.0]).abs_diff_eq(whole, 1e-12));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zh3 {
    /// Its luminance gives the axis d.
    pub l1: L1,
    /// The colour that 3 (d·n)² - 1 multiplies, in the light of a white surface.
    pub zonal: DVec3,
}

impl Zh3 {
    /// From any quantity, by projecting its band 2.
    pub fn new(sh: &Sh) -> Result<Self> {
        let (l1, diffuse) = (L1::new(sh)?, sh.with_degree(2)?.to(Quantity::Diffuse)?);
        // On the axis, only the round part of band 2 is not zero.
        Ok(Self { l1, zonal: (diffuse.at(l1.axis()) - l1.diffuse(l1.axis())) / 2.0 })
    }

    /// With band 2 guessed from band 1, by the paper's curve, so that nothing more is stored.
    pub fn estimated(l1: L1) -> Self {
        // The ratio of the radiance's coefficients for bands 1 and 0.
        let ratio = l1.along(l1.axis()).abs() / l1.constant * 0.75_f64.sqrt();
        let zonal = l1.constant * (0.08 * ratio + 0.6 * ratio * ratio) * 5_f64.sqrt() / 8.0;
        Self { l1, zonal: DVec3::select(l1.constant.cmpgt(DVec3::ZERO), zonal, DVec3::ZERO) }
    }

    /// What a white surface shows. The normal may have any length but zero.
    pub fn diffuse(&self, normal: impl Into<DVec3>) -> DVec3 {
        let normal = unit(normal.into());
        self.l1.diffuse(normal) + self.zonal * (3.0 * normal.dot(self.l1.axis()).powi(2) - 1.0)
    }
}

/// What a white surface shows when it faces +X, -X, +Y, -Y, +Z and -Z: McTaggart, "Half-Life 2 /
/// Valve Source Shading", GDC 2004.
///
/// ```
/// let sky = shproj::Sh::hemisphere([0.0, 1.0, 0.0], [1.0; 3], [0.0; 3], 2)?;
/// assert!((shproj::AmbientCube::new(&sky)?.diffuse([1.0, 1.0, 0.0]).x - 0.75).abs() < 1e-12);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AmbientCube(pub [DVec3; 6]);

impl AmbientCube {
    /// From all bands of any quantity. Negative values become zero.
    pub fn new(sh: &Sh) -> Result<Self> {
        let diffuse = sh.to(Quantity::Diffuse)?;
        let axis = |side: usize| DVec3::AXES[side / 2] * [1.0, -1.0][side % 2];
        Ok(Self(std::array::from_fn(|side| diffuse.at(axis(side)).max(DVec3::ZERO))))
    }

    /// The three sides that a normal faces, by its squares. It may have any length but zero.
    pub fn diffuse(&self, normal: impl Into<DVec3>) -> DVec3 {
        let normal = unit(normal.into());
        let part =
            |axis: usize| self.0[2 * axis + usize::from(normal[axis] < 0.0)] * normal[axis].powi(2);
        part(0) + part(1) + part(2)
    }
}
