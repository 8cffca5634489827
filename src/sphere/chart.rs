//! Where each texel looks, and how much of the sphere it covers.
//!
//! Cube faces follow Vulkan, OpenGL, Direct3D and KTX. Unfolded, with each face's rightward axis:
//!
//! ```text
//!          ┌───────┐
//!          │+Y  →+x│
//!  ┌───────┼───────┼───────┬───────┐
//!  │-X  →+z│+Z  →+x│+X  →-z│-Z  →-x│    ↓ -y
//!  └───────┼───────┼───────┴───────┘
//!          │-Y  →+x│
//!          └───────┘
//! ```
//!
//! A panorama reads like the middle row: +Y on top, +Z in the centre, +X three quarters across.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use glam::{DMat3, DVec2, DVec3};
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::spacing::{Spacing, centre};
use super::square;
use crate::error::limits::MAX_SIDE;
use crate::error::misfit::Misfit;
use crate::error::{Error, Result, unknown_name};

/// The faces' names, in order.
pub(crate) const FACE_NAMES: [&str; 6] = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"];

/// Each face's rightward, downward and outward axes.
const FACES: [DMat3; 6] = [
    DMat3::from_cols(DVec3::NEG_Z, DVec3::NEG_Y, DVec3::X),
    DMat3::from_cols(DVec3::Z, DVec3::NEG_Y, DVec3::NEG_X),
    DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y),
    DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::NEG_Y),
    DMat3::from_cols(DVec3::X, DVec3::NEG_Y, DVec3::Z),
    DMat3::from_cols(DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z),
];

/// A panorama's rows circle +Y. This takes the frame in which that is the polar axis to ours.
pub(crate) const ROWS_TO_NATIVE: DMat3 = DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y);

/// The ways of mapping the sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "export",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[derive(Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Kind>)]
#[non_exhaustive]
pub enum Kind {
    /// Six square faces, in the order +X -X +Y -Y +Z -Z.
    Cube,
    /// One equirectangular (latitude-longitude) image.
    Panorama,
    /// A disc with +Z at its centre, in which the angle from there grows evenly.
    Angular,
    /// A disc that shows a mirrored ball from afar, with -Z at its centre.
    MirrorBall,
    /// A square with +Y at its centre and -Y in its corners.
    Octahedral,
}

/// A map from texels to the sphere: six cube faces or one image, of a given size.
///
/// ```
/// let chart = shproj::Chart::cube(3)?;
/// assert_eq!(chart.direction(0, 1, 1), shproj::glam::DVec3::X);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chart {
    kind: Kind,
    width: usize,
    height: usize,
    /// The faces that are stored turned by 180°.
    turned: [bool; 6],
    /// As in OpenEXR, the outermost texels lie on the border and cover half a cell.
    on_border: bool,
}

impl Chart {
    /// Six faces of `size` x `size` texels, from 1 to 32768.
    pub fn cube(size: usize) -> Result<Self> {
        if !(1..=MAX_SIDE).contains(&size) {
            return Err(Misfit::FaceSize { size }.into());
        }
        Ok(Self::unchecked(Kind::Cube, size, size))
    }

    /// A panorama of up to 65536 x 32768 texels. It spans the whole sphere, whatever its shape.
    pub fn panorama(width: usize, height: usize) -> Result<Self> {
        Self::one_image(Kind::Panorama, width, height)
    }

    /// A chart of any kind, whose image or face is `height` texels high and has its usual shape.
    ///
    /// ```
    /// let probe = shproj::Chart::of_height(shproj::Kind::Angular, 9)?;
    /// assert_eq!(probe.direction(0, 4, 4), shproj::glam::DVec3::Z);
    /// assert_eq!(probe.solid_angle(0, 0), 0.0);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn of_height(kind: Kind, height: usize) -> Result<Self> {
        match kind {
            Kind::Cube => Self::cube(height),
            Kind::Panorama => Self::panorama(height.saturating_mul(2), height),
            _ => Self::one_image(kind, height, height),
        }
    }

    pub(crate) fn one_image(kind: Kind, width: usize, height: usize) -> Result<Self> {
        if !(1..=2 * MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
            return Err(Misfit::PanoramaSize { width, height }.into());
        }
        Ok(Self::unchecked(kind, width, height))
    }

    fn unchecked(kind: Kind, width: usize, height: usize) -> Self {
        Self { kind, width, height, turned: [false; 6], on_border: false }
    }

    /// With OpenEXR's texel centres. A single texel cannot lie on both borders.
    pub(crate) fn on_border(self) -> Self {
        Self { on_border: self.width > 1 && self.height > 1, ..self }
    }

    /// Whether a grid of samples can stand for its texels: their solid angle must be a smooth
    /// density times a measure for the column and one for the row.
    pub(crate) fn has_grid(&self) -> bool {
        self.kind == Kind::Panorama || self.kind == Kind::Cube && !self.on_border
    }

    /// Whether its own texels come in eights, mirrored in x, y and z.
    pub(crate) fn folds(&self) -> bool {
        let is_even = self.kind == Kind::Cube || self.width.is_multiple_of(2);
        self.has_grid() && !self.on_border && is_even
    }

    pub(crate) fn with_turned(self, turned: [bool; 6]) -> Self {
        Self { turned, ..self }
    }

    /// With no face turned, as every chart that the library gives out is.
    pub(crate) fn upright(self) -> Self {
        self.with_turned([false; 6])
    }

    pub(crate) fn is_turned(&self, face: usize) -> bool {
        self.turned[face]
    }

    /// How it maps the sphere.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The width of the image or of one face.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The height of the image or of one face.
    pub fn height(&self) -> usize {
        self.height
    }

    /// 6 for a cube, and otherwise 1.
    pub fn faces(&self) -> usize {
        if self.kind == Kind::Cube { 6 } else { 1 }
    }

    /// The number of its texels, with any that lie outside its disc.
    pub fn texels(&self) -> u64 {
        self.faces() as u64 * self.width as u64 * self.height as u64
    }

    /// The highest degree that its texels resolve. Higher bands are aliased.
    ///
    /// From pole to pole band l has l half-waves, and each needs two texels.
    pub fn resolved_degree(&self) -> usize {
        match self.kind {
            Kind::Cube => self.width,
            Kind::Panorama => (self.height / 2).min(self.width / 4),
            _ => self.width.min(self.height) / 4,
        }
    }

    /// A warning, if `degree` is above that.
    pub fn aliasing(&self, degree: usize) -> Option<String> {
        let most = self.resolved_degree();
        (degree > most).then(|| {
            format!(
                "degree {degree} is too high for this {self}, whose resolution suits degree {most}; \
                 higher bands are aliased"
            )
        })
    }

    /// The unit direction through the centre of the texel in column `x` and row `y`, from the top
    /// left.
    ///
    /// # Panics
    /// If a cube is asked for a face above 5.
    pub fn direction(&self, face: usize, x: usize, y: usize) -> DVec3 {
        self.direction_at(face, self.position(x, y))
    }

    /// The same for any position. Just past an edge, a cube or a panorama goes on over the seam.
    pub(crate) fn direction_at(&self, face: usize, at: DVec2) -> DVec3 {
        match self.kind {
            Kind::Cube => (self.axes(face) * at.extend(1.0)).normalize(),
            Kind::Panorama => on_panorama(azimuth(at.x).sin_cos(), depression(at.y).sin_cos()),
            Kind::Angular => square::angular(at).0,
            Kind::MirrorBall => square::mirror_ball(at).0,
            Kind::Octahedral => square::octahedral(at).0,
        }
    }

    /// The directions where these columns and rows cross, row after row.
    pub(crate) fn lattice(&self, face: usize, columns: &[f64], rows: &[f64]) -> Vec<DVec3> {
        let mut directions = Vec::with_capacity(columns.len() * rows.len());
        if self.kind == Kind::Panorama {
            let across: Vec<_> = columns.iter().map(|&s| azimuth(s).sin_cos()).collect();
            for down in rows.iter().map(|&t| depression(t).sin_cos()) {
                directions.extend(across.iter().map(|&across| on_panorama(across, down)));
            }
        } else {
            for &t in rows {
                directions
                    .extend(columns.iter().map(|&s| self.direction_at(face, DVec2::new(s, t))));
            }
        }
        directions
    }

    /// The solid angle of a texel, on any face, in steradians. It is exact for a cube or a
    /// panorama. Otherwise it goes by the texel's centre, and is zero if that is outside the disc.
    pub fn solid_angle(&self, x: usize, y: usize) -> f64 {
        match self.kind {
            Kind::Cube => {
                let ([left, right], [top, bottom]) =
                    (self.columns().edges(x), self.rows().edges(y));
                rectangle_solid_angle(DVec2::new(left, top), DVec2::new(right - left, bottom - top))
            }
            Kind::Panorama => self.columns().share(x) * self.column_measure() * self.row_measure(y),
            _ if self.columns_in_use(y).contains(&x) => self.look(0, x, y).1,
            _ => 0.0,
        }
    }

    /// The direction and the solid angle of a texel that is in use.
    #[inline]
    pub(crate) fn look(&self, face: usize, x: usize, y: usize) -> (DVec3, f64) {
        let (direction, density) = match self.kind {
            Kind::Angular => square::angular(self.position(x, y)),
            Kind::MirrorBall => square::mirror_ball(self.position(x, y)),
            Kind::Octahedral => square::octahedral(self.position(x, y)),
            _ => return (self.direction(face, x, y), self.solid_angle(x, y)),
        };
        (direction, density * 4.0 / (self.width * self.height) as f64)
    }

    pub(crate) fn is_disc(&self) -> bool {
        matches!(self.kind, Kind::Angular | Kind::MirrorBall)
    }

    /// The columns of row `y` whose centres are on the sphere.
    pub(crate) fn columns_in_use(&self, y: usize) -> Range<usize> {
        if !self.is_disc() {
            return 0..self.width;
        }
        let reach = (1.0 - centre(y, self.height).powi(2)).sqrt();
        let first = ((1.0 - reach) * self.width as f64 / 2.0 - 0.5).ceil().max(0.0) as usize;
        first..self.width - first
    }

    pub(crate) fn columns(&self) -> Spacing {
        Spacing { texels: self.width, on_border: self.on_border }
    }

    pub(crate) fn rows(&self) -> Spacing {
        Spacing { texels: self.height, on_border: self.on_border }
    }

    #[inline]
    fn position(&self, x: usize, y: usize) -> DVec2 {
        DVec2::new(self.columns().position(x), self.rows().position(y))
    }

    /// Every texel's face, column and row, in the order in which they are stored.
    pub(crate) fn places(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let (width, height) = (self.width, self.height);
        (0..self.faces() * height)
            .flat_map(move |row| (0..width).map(move |x| [row / height, x, row % height]))
    }

    /// Every texel's place, direction and solid angle, with each sine and arctangent taken only
    /// once.
    pub(crate) fn geometry(&self) -> impl Iterator<Item = ([usize; 3], DVec3, f64)> + use<> {
        let chart = *self;
        let solid_angles: Vec<_> = match self.kind {
            Kind::Panorama => (0..self.height).map(|y| chart.row_measure(y)).collect(),
            _ => {
                let face = self.places().take(self.width * self.height);
                face.map(|[_, x, y]| chart.solid_angle(x, y)).collect()
            }
        };
        let turns = |spacing: Spacing, angle: fn(f64) -> f64| {
            Vec::from_iter((0..spacing.texels).map(|i| angle(spacing.position(i)).sin_cos()))
        };
        let (across, down) = (turns(self.columns(), azimuth), turns(self.rows(), depression));
        let column_measure = self.column_measure();
        self.places().map(move |place @ [face, x, y]| match chart.kind {
            Kind::Panorama => {
                let solid_angle = chart.columns().share(x) * column_measure * solid_angles[y];
                (place, on_panorama(across[x], down[y]), solid_angle)
            }
            _ => (place, chart.direction(face, x, y), solid_angles[y * chart.width + x]),
        })
    }

    /// The face that `direction` falls on, and the position there, from -1 to 1 across and down.
    pub(crate) fn locate(&self, direction: DVec3) -> (usize, DVec2) {
        let DVec3 { x, y, z } = direction;
        let position = match self.kind {
            Kind::Cube => {
                let axis = direction.abs().max_position();
                let face = 2 * axis + usize::from(direction[axis] < 0.0);
                let on_face = self.axes(face).transpose() * direction;
                return (face, on_face.truncate() / on_face.z);
            }
            Kind::Panorama => {
                DVec2::new(x.atan2(z) / azimuth(1.0), (-y).atan2(x.hypot(z)) / depression(1.0))
            }
            Kind::Angular => square::on_angular(direction),
            Kind::MirrorBall => square::on_mirror_ball(direction),
            Kind::Octahedral => square::on_octahedral(direction),
        };
        (0, position)
    }

    /// The same mapping, with texels no smaller than those of a panorama of `rows` rows.
    pub(crate) fn reduced(&self, rows: usize) -> Self {
        let [width, height] = match self.kind {
            Kind::Cube => [rows / 2; 2],
            Kind::Panorama => [rows.saturating_mul(2), rows],
            _ => [rows.saturating_mul(2); 2],
        };
        let (width, height) = (width.clamp(1, self.width), height.clamp(1, self.height));
        let on_border = self.on_border && (width, height) == (self.width, self.height);
        Self { width, height, on_border, ..*self }
    }

    /// About the angles that its largest texels span, across and down.
    pub(crate) fn texel_angles(&self) -> DVec2 {
        let whole = match self.kind {
            Kind::Cube => DVec2::splat(2.0),
            Kind::Panorama => DVec2::new(TAU, PI),
            _ => DVec2::splat(TAU),
        };
        whole / DVec2::new(self.columns().cells() as f64, self.rows().cells() as f64)
    }

    /// A face's rightward, downward and outward axes, as it is stored.
    pub(crate) fn axes(&self, face: usize) -> DMat3 {
        let sign = if self.turned[face] { -1.0 } else { 1.0 };
        FACES[face] * DMat3::from_diagonal(DVec3::new(sign, sign, 1.0))
    }

    /// A whole column's width: in radians around a panorama, and otherwise in the image's plane.
    pub(crate) fn column_measure(&self) -> f64 {
        (if self.kind == Kind::Panorama { TAU } else { 2.0 }) / self.columns().cells() as f64
    }

    /// A row's height: along a panorama's y axis, and otherwise in the image's plane.
    pub(crate) fn row_measure(&self, y: usize) -> f64 {
        let [top, bottom] = self.rows().edges(y);
        let height = 2.0 * self.rows().share(y) / self.rows().cells() as f64;
        match self.kind {
            Kind::Panorama => {
                2.0 * depression((top + bottom) / 2.0).cos() * depression(height / 2.0).sin()
            }
            _ => height,
        }
    }

    /// The solid angle of a texel-sized square about (s, t) on a face.
    pub(crate) fn face_solid_angle(&self, s: f64, t: f64) -> f64 {
        let size = DVec2::splat(self.column_measure());
        rectangle_solid_angle(DVec2::new(s, t) - size / 2.0, size)
    }
}

/// The solid angle of a rectangle on a face.
///
/// It is the sum of two triangles by the formula of Van Oosterom and Strackee, "The Solid Angle of
/// a Plane Triangle", IEEE Transactions on Biomedical Engineering 30(2), 1983. That does not cancel
/// on large faces, as the difference of four arctangents does.
fn rectangle_solid_angle(start: DVec2, size: DVec2) -> f64 {
    let corner = |i: f64, j: f64| (start + size * DVec2::new(i, j)).extend(1.0);
    let triangle = |a: DVec3, b: DVec3, c: DVec3| {
        let (la, lb, lc) = (a.length(), b.length(), c.length());
        let below = la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb;
        2.0 * size.element_product().atan2(below)
    };
    let (first, last) = (corner(0.0, 0.0), corner(1.0, 1.0));
    triangle(first, corner(1.0, 0.0), last) + triangle(first, corner(0.0, 1.0), last)
}

/// Such as "cube of 64x64 faces" or "panorama of 1024x512".
impl std::fmt::Display for Chart {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { kind, width, height, .. } = self;
        match kind {
            Kind::Cube => write!(f, "cube of {width}x{height} faces"),
            Kind::Panorama => write!(f, "panorama of {width}x{height}"),
            _ => write!(f, "{kind} map of {width}x{height}"),
        }
    }
}

/// A panorama column's angle from +Z towards +X.
pub(crate) fn azimuth(s: f64) -> f64 {
    PI * s
}

/// A panorama row's angle below the horizon.
pub(crate) fn depression(t: f64) -> f64 {
    PI / 2.0 * t
}

/// The direction with these sines and cosines of its azimuth and its depression.
fn on_panorama((east, north): (f64, f64), (down, out): (f64, f64)) -> DVec3 {
    DVec3::new(out * east, -down, out * north)
}
