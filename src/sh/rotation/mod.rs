//! Rotation and mirroring at any degree.
//!
//! A rotation is a turn about z, one about y, and one about z again. About z, the pair
//! (c(l,m), c(l,-m)) turns as a plane vector by m times the angle. About y, each band is multiplied
//! by a matrix: see `tilt`, and `quarter_turn` for the angle that exchanges axes.

mod quarter_turn;
mod tilt;

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec2, DVec3};

use self::quarter_turn::QuarterTurn;
use self::tilt::{AboutY, for_each_band};
use super::precision::Widen;
use super::{Sh, band};
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::sphere::basis::check_degree;

/// A rotation or mirroring of coefficients, prepared so that it is cheap to apply many times.
///
/// ```
/// use shproj::glam::DQuat;
/// use shproj::{Quantity, Rotation, Sh};
///
/// let towards_z = Sh::new(&[[0.0; 3], [0.0; 3], [1.0; 3], [0.0; 3]], Quantity::Radiance)?;
/// let quarter_turn = Rotation::new(DQuat::from_rotation_y(90_f64.to_radians()), 1)?;
/// let towards_x = quarter_turn.apply(&towards_z)?;
/// assert!(towards_x.at([1.0, 0.0, 0.0]).abs_diff_eq(towards_z.at([0.0, 0.0, 1.0]), 1e-12));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rotation {
    angles: EulerAngles,
    bands: Vec<AboutY>,
}

/// Everything but the turn about y.
#[derive(Clone, Debug)]
struct EulerAngles {
    /// (cos, sin) of m times the first and the last angle about z.
    about_z: Vec<[DVec2; 2]>,
    /// The angle about y.
    tilt: f64,
    mirrored: bool,
}

impl Rotation {
    /// Moves light from each direction d to `rotation * d`, in bands up to `degree`.
    pub fn new(rotation: impl Widen<DQuat>, degree: usize) -> Result<Self> {
        Self::from_matrix(matrix_of(rotation.widen()), degree)
    }

    /// Moves light from d to `matrix * d`. The matrix must be orthogonal, and may be a mirror.
    pub fn from_matrix(matrix: impl Widen<DMat3>, degree: usize) -> Result<Self> {
        check_degree(degree)?;
        let angles = EulerAngles::new(matrix.widen(), degree)?;
        let mut bands = Vec::new();
        for_each_band(angles.tilt, degree, |_, about_y| bands.push(about_y.clone()));
        Ok(Self { angles, bands })
    }

    /// The moved coefficients. Fails if their degree is above the one prepared.
    pub fn apply(&self, sh: &Sh) -> Result<Sh> {
        let Some(bands) = self.bands.get(..=sh.degree()) else {
            let (prepared, given) = (self.bands.len() - 1, sh.degree());
            return Err(Invalid::RotationDegree { prepared, given }.into());
        };
        let (mut moved, mut scratch) = (sh.coefficients.clone(), sh.coefficients.clone());
        for (l, about_y) in bands.iter().enumerate().skip(1) {
            self.angles
                .apply(&mut moved[band(l)], &mut scratch, |from, to| about_y.apply(from, to));
        }
        Sh::checked(moved, sh.quantity)
    }

    /// The matrix that takes a column of coefficients to the moved ones, as (row, column, value).
    /// It is zero outside each band's own square, and those entries are left out.
    ///
    /// ```
    /// let mirror = shproj::Rotation::from_matrix(-shproj::glam::DMat3::IDENTITY, 1)?;
    /// let (_, _, along_z) = mirror.entries().find(|&(row, column, _)| (row, column) == (2, 2)).unwrap();
    /// assert!((along_z + 1.0).abs() < 1e-12);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let columns = (0..self.bands.len()).flat_map(|l| band(l).map(move |column| (l, column)));
        columns.flat_map(|(l, column)| {
            let (mut moved, mut scratch) =
                (vec![DVec3::ZERO; 2 * l + 1], vec![DVec3::ZERO; 2 * l + 1]);
            moved[column - l * l] = DVec3::ONE;
            self.angles.apply(&mut moved, &mut scratch, |from, to| self.bands[l].apply(from, to));
            band(l).zip(moved).map(move |(row, value)| (row, column, value.x))
        })
    }
}

impl Sh {
    /// Moves light from each direction d to `rotation * d`. [`Rotation`] prepares this for reuse.
    pub fn rotated(&self, rotation: impl Widen<DQuat>) -> Result<Sh> {
        self.transformed(matrix_of(rotation.widen()))
    }

    /// Moves light from d to `matrix * d`. The matrix must be orthogonal, and may be a mirror.
    pub fn transformed(&self, matrix: impl Widen<DMat3>) -> Result<Sh> {
        let angles = EulerAngles::new(matrix.widen(), self.degree())?;
        let (mut moved, mut scratch) =
            (self.coefficients.clone(), vec![DVec3::ZERO; 2 * self.degree() + 1]);
        if (angles.tilt - FRAC_PI_2).abs() < 4.0 * f64::EPSILON {
            let mut quarter_turn = QuarterTurn::default();
            for l in 0..=self.degree() {
                angles.apply(&mut moved[band(l)], &mut scratch, |from, to| {
                    quarter_turn.apply(from, to)
                });
            }
        } else {
            for_each_band(angles.tilt, self.degree(), |l, about_y| {
                angles.apply(&mut moved[band(l)], &mut scratch, |from, to| about_y.apply(from, to));
            });
        }
        Sh::checked(moved, self.quantity)
    }
}

fn matrix_of(rotation: DQuat) -> DMat3 {
    DMat3::from_quat(rotation / rotation.length())
}

/// An orthogonal matrix as a rotation, and whether d -> -d follows it. That negates the odd bands.
pub(crate) fn split_mirror(matrix: DMat3) -> Result<(DQuat, bool)> {
    // Loose enough for a matrix that was made in f32.
    if !(matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY, 1e-4) {
        return Err(Invalid::NotOrthogonal.into());
    }
    let mirrored = matrix.determinant() < 0.0;
    Ok((DQuat::from_mat3(&if mirrored { -matrix } else { matrix }), mirrored))
}

impl EulerAngles {
    fn new(matrix: DMat3, degree: usize) -> Result<Self> {
        let (q, mirrored) = split_mirror(matrix)?;
        let (sum, difference) = (q.z.atan2(q.w), (-q.x).atan2(q.y));
        let about_z = (0..=degree)
            .map(|m| [sum - difference, sum + difference].map(|a| DVec2::from_angle(m as f64 * a)));
        Ok(Self {
            about_z: about_z.collect(),
            tilt: 2.0 * q.x.hypot(q.y).atan2(q.z.hypot(q.w)),
            mirrored,
        })
    }

    /// Moves a band in place, with `about_y` for the middle step. `scratch` is at least as long.
    #[inline]
    fn apply(
        &self,
        band: &mut [DVec3],
        scratch: &mut [DVec3],
        about_y: impl FnOnce(&[DVec3], &mut [DVec3]),
    ) {
        let (l, scratch) = (band.len() / 2, &mut scratch[..band.len()]);
        let turn = |by: DVec2, cosine: DVec3, sine: DVec3| {
            (cosine * by.x - sine * by.y, sine * by.x + cosine * by.y)
        };
        for m in 0..=l {
            (scratch[l + m], scratch[l - m]) = turn(self.about_z[m][0], band[l + m], band[l - m]);
        }
        about_y(scratch, band);
        let sign = if self.mirrored && l % 2 == 1 { -1.0 } else { 1.0 };
        for m in 0..=l {
            let (cosine, sine) = turn(self.about_z[m][1] * sign, band[l + m], band[l - m]);
            // Adding zero turns -0 into 0.
            (band[l - m], band[l + m]) = (sine + 0.0, cosine + 0.0);
        }
    }
}
