//! A Lambert cube of side 20 at the origin, in a right-handed perspective with +Y up.

use glam::{DMat3, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::canvas::{Curve, Picture, smooth};
use crate::error::Result;
use crate::error::invalid::Invalid;
use crate::exec::cancel::Cancel;
use crate::lighting::saved::Lighting;

const HALF_SIDE: f64 = 10.0;
/// From closer than this, the corners do not all fit in view.
const LEAST_DISTANCE: f64 = 1.8 * HALF_SIDE;
const FACES: [(&str, DVec3); 6] = [
    ("right, +X", DVec3::X),
    ("left, -X", DVec3::NEG_X),
    ("top, +Y", DVec3::Y),
    ("bottom, -Y", DVec3::NEG_Y),
    ("front, +Z", DVec3::Z),
    ("back, -Z", DVec3::NEG_Z),
];

/// A cube of side 20 at the origin, whose faces show ambient + diffuse x max(cos θ, 0) + the
/// lighting.
///
/// ```
/// use shproj::picture::LambertCube;
///
/// let cube = LambertCube { light: [1.0, 0.0, 0.0].into(), ..LambertCube::default() };
/// assert_eq!(cube.visible_faces()?[0].bytes(0.0), [76, 255, 127]);
/// assert_eq!(cube.draw(64)?.height(), 64);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LambertCube {
    /// Light on every face.
    pub ambient: DVec3,
    /// Light on a face that is turned to `light`.
    pub diffuse: DVec3,
    /// The direction towards the light, of any length.
    pub light: DVec3,
    /// Where the camera is. It looks at the origin with +Y up, in a right-handed perspective.
    pub camera: DVec3,
    /// An environment's light. With none, a PNG has no curve, so that a colour picker can check it.
    pub lighting: Option<Lighting>,
    /// Stops the drawing.
    pub cancel: Cancel,
}

/// A face of a [`LambertCube`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// Such as "top, +Y".
    pub name: &'static str,
    /// The way that it faces.
    pub normal: DVec3,
    /// Of the angle between the normal and the light.
    pub cosine: f64,
    /// What it shows.
    pub colour: Vec3,
}

impl Face {
    /// Its colour in a PNG with no curve, at this exposure.
    pub fn bytes(&self, stops: f32) -> [u8; 3] {
        self.colour.to_array().map(|value| Curve::Linear.byte(value * stops.exp2()))
    }
}

/// A green light and a grey ambient, and no environment.
impl Default for LambertCube {
    fn default() -> Self {
        Self {
            ambient: DVec3::splat(0.2),
            diffuse: DVec3::new(0.1, 0.8, 0.3),
            light: DVec3::new(-10.0, 6.0, 10.0),
            camera: DVec3::new(25.0, 60.0, 100.0),
            lighting: None,
            cancel: Cancel::new(),
        }
    }
}

impl LambertCube {
    /// A cube that nothing else lights.
    pub fn lit_by(lighting: Lighting) -> Self {
        Self {
            ambient: DVec3::ZERO,
            diffuse: DVec3::ZERO,
            lighting: Some(lighting),
            ..Self::default()
        }
    }

    /// The faces that the camera sees. Fails if the light has no direction, or the camera is too
    /// near.
    pub fn visible_faces(&self) -> Result<Vec<Face>> {
        let light = self.light.try_normalize().ok_or(Invalid::Direction("the light"))?;
        if !(LEAST_DISTANCE..f64::INFINITY).contains(&self.camera.length()) {
            return Err(Invalid::CameraDistance { least: LEAST_DISTANCE }.into());
        }
        let face = |(name, normal): (_, DVec3)| {
            let cosine = normal.dot(light) + 0.0;
            let around = self.lighting.as_ref().map_or(DVec3::ZERO, |lighting| lighting.at(normal));
            Face {
                name,
                normal,
                cosine,
                colour: (self.ambient + self.diffuse * cosine.max(0.0) + around).as_vec3(),
            }
        };
        Ok(FACES
            .into_iter()
            .filter(|(_, normal)| normal.dot(self.camera) > HALF_SIDE)
            .map(face)
            .collect())
    }

    /// A square picture, from 4 to 8192 pixels wide.
    pub fn draw(&self, width: usize) -> Result<Picture> {
        let faces = self.visible_faces()?;
        let to_ray = self.pixel_to_ray(width);
        let outlines: Vec<_> =
            faces.iter().map(|face| Outline::new(face, self.camera, to_ray)).collect();
        let colour = |at: DVec2| {
            let hit = outlines.iter().find(|outline| outline.depth(at) >= 0.0);
            hit.map_or(Vec3::ZERO, |outline| outline.colour)
        };
        let mut picture = Picture::blank(width, width, Vec3::ZERO)?;
        picture.paint([0, 0], [width; 2], &self.cancel, |x, y, _| {
            let middle = DVec2::new(x as f64, y as f64) + 0.5;
            let is_on_edge = outlines.iter().any(|outline| outline.depth(middle).abs() < 1.0);
            if is_on_edge { smooth(x, y, colour) } else { colour(middle) }
        })?;
        if self.lighting.is_none() {
            (picture.curve, picture.gain) = (Curve::Linear, Some(1.0));
        }
        Ok(picture)
    }

    /// Takes (column, row, 1) to the direction in which the camera sees that place.
    fn pixel_to_ray(&self, width: usize) -> DMat3 {
        let (backward, distance) = self.camera.normalize_and_length();
        let right = DVec3::Y.cross(backward).normalize_or(DVec3::X);
        let down = right.cross(backward);
        // The view just holds the sphere around the cube.
        let reach = 1.05 * (3_f64.sqrt() * HALF_SIDE / distance).asin().tan();
        let pixel = 2.0 * reach / width as f64;
        DMat3::from_cols(right * pixel, down * pixel, -backward - (right + down) * reach)
    }
}

/// A face as the camera sees it.
struct Outline {
    /// Each gives the distance in pixels from (column, row, 1) to an edge's line, positive inwards.
    edges: [DVec3; 4],
    colour: Vec3,
}

impl Outline {
    fn new(face: &Face, camera: DVec3, pixel_to_ray: DMat3) -> Self {
        let to_middle = face.normal * HALF_SIDE - camera;
        let across = face.normal.yzx();
        let up = face.normal.cross(across);
        let edge = |outwards: DVec3| {
            // The normal of the plane through the camera and the edge.
            let plane = (to_middle + outwards * HALF_SIDE).cross(outwards.cross(face.normal));
            let line = pixel_to_ray.transpose() * plane * plane.dot(to_middle).signum();
            line / line.truncate().length()
        };
        Self { edges: [across, up, -across, -up].map(edge), colour: face.colour }
    }

    /// How far inside it a place is. It is negative outside.
    fn depth(&self, at: DVec2) -> f64 {
        let [a, b, c, d] = self.edges.map(|edge| edge.dot(at.extend(1.0)));
        a.min(b).min(c.min(d))
    }
}
