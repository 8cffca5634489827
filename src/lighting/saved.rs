//! Coefficients with the record of what they mean. Changes carry the sun along and are recorded.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, Vec3};

use super::sun::Sun;
use crate::error::Result;
use crate::sh::Sh;
use crate::sh::frame::{Axes, Turn};
use crate::sh::precision::Widen;
use crate::sh::quantity::Quantity;
use crate::sh::rotation::split_mirror;
use crate::sh::window::Window;
use crate::sphere::chart::{Chart, Kind};

/// The image that coefficients were projected from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "export", derive(serde::Serialize, serde::Deserialize))]
pub struct Origin {
    /// How it mapped the sphere.
    pub kind: Kind,
    /// The width of the image or of one face, if it is known.
    pub width: Option<usize>,
    /// The height of the image or of one face, if it is known.
    pub height: Option<usize>,
}

impl From<Chart> for Origin {
    fn from(chart: Chart) -> Self {
        Self { kind: chart.kind(), width: Some(chart.width()), height: Some(chart.height()) }
    }
}

impl From<Kind> for Origin {
    fn from(kind: Kind) -> Self {
        Self { kind, width: None, height: None }
    }
}

/// Coefficients with the record of what they mean, as a saved file holds them.
///
/// ```
/// use shproj::{Saved, Sh, Turn};
///
/// let lamp = Saved::from(Sh::directional([0.0, 0.0, 1.0], [1.0; 3], 2)?);
/// let turned = lamp.rotated(Turn::new([0.0, 1.0, 0.0], 90.0)?)?;
/// assert!(turned.sh.dominant_direction().unwrap().x > 0.999);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saved {
    /// The coefficients.
    pub sh: Sh,
    /// The image that they came from. With none, an engine's export keeps their axes as they are.
    pub source: Option<Origin>,
    /// The light that was split from them.
    pub sun: Option<Sun>,
    /// Whether a sun was looked for in vain.
    pub(crate) is_sunless: bool,
    pub(crate) changes: Vec<Change>,
}

/// One entry of a saved file's `shaping`, in the notation that its value is parsed from.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "export",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub(crate) enum Change {
    Rotate(String),
    Axes(String),
    Window(String),
    /// The factors that were needed, if any, as `scale:R,G,B`. A file may also have a window here.
    Dering(Option<String>),
}

/// Coefficients that come from no image.
impl From<Sh> for Saved {
    fn from(sh: Sh) -> Self {
        Self { sh, source: None, sun: None, is_sunless: false, changes: Vec::new() }
    }
}

impl Saved {
    /// Coefficients just as they were projected from `source`: a [`Chart`], or only a [`Kind`].
    pub fn new(sh: Sh, source: impl Into<Origin>) -> Self {
        Self { source: Some(source.into()), ..sh.into() }
    }

    /// Records what [`Projector::split_sun`](crate::Projector::split_sun) found.
    #[must_use]
    pub fn with_sun(self, sun: Option<Sun>) -> Self {
        Self { sun, is_sunless: sun.is_none(), ..self }
    }

    /// Whether a sun was looked for, whether or not there was one.
    pub fn is_split(&self) -> bool {
        self.sun.is_some() || self.is_sunless
    }

    /// Moves all light, the sun's too, from d to `turn.matrix() * d`.
    pub fn rotated(self, turn: Turn) -> Result<Self> {
        self.moved(turn.matrix(), Change::Rotate(turn.to_string()))
    }

    /// The same for an orthogonal matrix. A mirror is recorded as a turn and a change of axes.
    pub fn transformed(self, matrix: impl Widen<DMat3>) -> Result<Self> {
        let (rotation, mirrored) = split_mirror(matrix.widen())?;
        let turned = self.rotated(Turn::from_quaternion(rotation)?)?;
        if mirrored { turned.in_axes("-x,-y,-z".parse()?) } else { Ok(turned) }
    }

    /// The same light in another frame.
    pub fn in_axes(self, axes: Axes) -> Result<Self> {
        self.moved(axes.matrix(), Change::Axes(axes.to_string()))
    }

    /// See [`Sh::windowed`].
    #[must_use]
    pub fn windowed(mut self, window: Window) -> Self {
        self.sh = self.sh.windowed(window);
        self.changes.push(Change::Window(window.to_string()));
        self
    }

    /// See [`Sh::deringed`].
    pub fn deringed(mut self) -> Result<Self> {
        let (sh, factors) = self.sh.deringed()?;
        self.changes
            .push(Change::Dering(factors.map(|DVec3 { x, y, z }| format!("scale:{x},{y},{z}"))));
        Ok(Self { sh, ..self })
    }

    /// See [`Sh::with_degree`]. Dropping bands can bring ringing back, which a
    /// [`Shaping`](crate::Shaping) with a degree mends.
    pub fn with_degree(self, degree: usize) -> Result<Self> {
        Ok(Self { sh: self.sh.with_degree(degree)?, ..self })
    }

    /// The sky and its sun together.
    pub fn lighting(&self) -> Result<Lighting> {
        Ok(Lighting { diffuse: self.sh.to(Quantity::Diffuse)?, sun: self.sun })
    }

    fn moved(mut self, matrix: DMat3, change: Change) -> Result<Self> {
        self.sh = self.sh.transformed(matrix)?;
        if let Some(sun) = &mut self.sun {
            sun.direction = (matrix * DVec3::from(sun.direction) + 0.0).into();
        }
        self.changes.push(change);
        Ok(self)
    }
}

/// The light on a white Lambert surface, from coefficients and the sun that was split from them.
///
/// ```
/// use shproj::{Saved, Sh, Sun};
///
/// let irradiance = [std::f64::consts::PI; 3];
/// let sun = Sun { direction: [0.0, 1.0, 0.0], irradiance, angular_radius: 0.0 };
/// let lighting = Saved::from(Sh::ambient([0.5; 3], 2)?).with_sun(Some(sun)).lighting()?;
/// assert!((lighting.at([0.0, 1.0, 0.0]).x - 1.5).abs() < 1e-12);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    diffuse: Sh,
    sun: Option<Sun>,
}

impl Lighting {
    /// What such a surface shows if it has this unit normal.
    pub fn at(&self, normal: impl Into<DVec3>) -> DVec3 {
        let normal = normal.into();
        self.diffuse.at(normal) + self.sunlight(normal)
    }

    /// The same for many unit normals: see [`Sh::at_each`].
    pub fn at_each(&self, normals: &[impl Into<DVec3> + Copy + Sync]) -> Vec<Vec3> {
        let mut values = self.diffuse.at_each(normals);
        for (value, &normal) in values.iter_mut().zip(normals) {
            *value += self.sunlight(normal.into()).as_vec3();
        }
        values
    }

    fn sunlight(&self, normal: DVec3) -> DVec3 {
        self.sun.map_or(DVec3::ZERO, |sun| sun.irradiance_at(normal) / PI)
    }
}
