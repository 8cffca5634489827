//! Turns and changes of axes, as they are written on the command line.

use std::fmt;
use std::str::FromStr;

use glam::{DMat3, DVec3};

use crate::basis::unit;
use crate::{Error, Result};

const NAMES: [&str; 3] = ["x", "y", "z"];

fn axis_named(name: &str) -> Option<DVec3> {
    let name = name.trim();
    let (sign, name) = name.strip_prefix('-').map_or((1.0, name.trim_start_matches('+')), |name| (-1.0, name));
    NAMES.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|axis| DVec3::AXES[axis] * sign + 0.0)
}

fn name_of(axis: DVec3) -> Option<String> {
    let named = DVec3::AXES.iter().position(|&known| known == axis.abs())?;
    Some(format!("{}{}", if axis[named] < 0.0 { "-" } else { "" }, NAMES[named]))
}

fn three<T>(text: &str, parse: impl Fn(&str) -> Option<T>) -> Option<[T; 3]> {
    text.split(',').map(parse).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A turn about an axis by the right-hand rule, written `y:90` or `1,2,3:50`, in degrees.
///
/// ```
/// let turn: shproj::Turn = "y:90".parse()?;
/// assert!((turn.matrix() * shproj::glam::DVec3::Z).abs_diff_eq([1.0, 0.0, 0.0].into(), 1e-15));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    axis: DVec3,
    degrees: f64,
}

impl Turn {
    /// What it does to a direction, for [`Sh::transformed`](crate::Sh::transformed).
    pub fn matrix(&self) -> DMat3 {
        DMat3::from_axis_angle(unit(self.axis), self.degrees.to_radians())
    }
}

impl FromStr for Turn {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let turn = text.split_once(':').and_then(|(axis, degrees)| {
            let axis =
                axis_named(axis).or_else(|| three(axis, |number| number.trim().parse().ok()).map(DVec3::from))?;
            Some(Self { axis, degrees: degrees.trim().parse().ok()? })
        });
        turn.filter(|turn| turn.matrix().is_finite()).ok_or_else(|| {
            Error::Argument(format!(
                "'{text}' is not AXIS:DEGREES, such as y:90 or 1,2,3:50, with an axis that is not zero"
            ))
        })
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let DVec3 { x, y, z } = self.axis;
        write!(f, "{}:{}", name_of(self.axis).unwrap_or(format!("{x},{y},{z}")), self.degrees)
    }
}

/// A change of frame, written `a,b,c`: the new direction (x, y, z) sees the old direction (a, b, c).
///
/// ```
/// // +Y up to +Z up: what the old +Y saw, the new +Z sees.
/// let axes: shproj::Axes = "-x,z,y".parse()?;
/// assert_eq!(axes.matrix() * shproj::glam::DVec3::Y, shproj::glam::DVec3::Z);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes(DMat3);

impl Axes {
    /// From old directions to new ones, for [`Sh::transformed`](crate::Sh::transformed).
    pub fn matrix(&self) -> DMat3 {
        self.0
    }
}

impl FromStr for Axes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let matrix = three(text, axis_named).map(|[a, b, c]| DMat3::from_cols(a, b, c));
        matrix.filter(|matrix| matrix.determinant() != 0.0).map(Self).ok_or_else(|| {
            Error::Argument(format!("'{text}' is not x, y and z, each once and with any signs, such as -x,z,y"))
        })
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&[0, 1, 2].map(|axis| name_of(self.0.col(axis)).unwrap_or_default()).join(","))
    }
}
