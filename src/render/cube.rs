//! A Lambert cube of side 20 at the origin, in a right-handed perspective with +Y up.

use shproj::glam::{DVec2, DVec3, Vec3};

use super::canvas::smooth;
use super::{Canvas, Lighting};

const HALF_SIDE: f64 = 10.0;
const FACES: [(&str, DVec3); 6] = [
    ("right, +X", DVec3::X),
    ("left, -X", DVec3::NEG_X),
    ("top, +Y", DVec3::Y),
    ("bottom, -Y", DVec3::NEG_Y),
    ("front, +Z", DVec3::Z),
    ("back, -Z", DVec3::NEG_Z),
];

pub struct Cube {
    pub ambient: DVec3,
    pub diffuse: DVec3,
    /// The unit direction towards the light.
    pub light: DVec3,
    pub camera: DVec3,
    pub environment: Option<Lighting>,
}

pub struct Face {
    pub name: &'static str,
    normal: DVec3,
    pub cosine: f64,
    pub colour: Vec3,
}

impl Cube {
    /// From closer than this, the corners do not all fit in view.
    pub const LEAST_DISTANCE: f64 = 1.8 * HALF_SIDE;

    /// The faces that the camera sees: ambient + diffuse x max(cos θ, 0) + the environment.
    pub fn visible_faces(&self) -> Vec<Face> {
        let face = |(name, normal): (_, DVec3)| {
            let cosine = normal.dot(self.light) + 0.0;
            let environment = self.environment.as_ref().map_or(DVec3::ZERO, |lighting| lighting.at(normal));
            Face {
                name,
                normal,
                cosine,
                colour: (self.ambient + self.diffuse * cosine.max(0.0) + environment).as_vec3(),
            }
        };
        FACES.into_iter().filter(|(_, normal)| normal.dot(self.camera) > HALF_SIDE).map(face).collect()
    }

    pub fn draw(&self, size: usize) -> Canvas {
        let (faces, distance) = (self.visible_faces(), self.camera.length());
        let forward = -self.camera / distance;
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        // The view just holds the sphere around the cube.
        let reach = 1.05 * (3_f64.sqrt() * HALF_SIDE / distance).asin().tan();
        let colour = |pixel: DVec2| {
            let at = (pixel * 2.0 / size as f64 - 1.0) * reach;
            let ray = forward + right * at.x + forward.cross(right) * at.y;
            let is_hit = |face: &&Face| {
                let hit = self.camera + ray * (HALF_SIDE - self.camera.dot(face.normal)) / ray.dot(face.normal);
                (hit - face.normal * HALF_SIDE).abs().max_element() <= HALF_SIDE
            };
            faces.iter().find(is_hit).map_or(Vec3::ZERO, |face| face.colour)
        };
        let mut canvas = Canvas::new(size, size, Vec3::ZERO);
        canvas.paint([0, 0], [size; 2], |x, y, _| smooth(x, y, colour));
        canvas
    }
}
