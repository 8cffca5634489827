//! The mappings that put the whole sphere in one square, or in the disc within it.
//!
//! A position (s, t) runs from -1 to 1 rightwards and downwards, and r is its length. The density
//! is the solid angle for each unit of ds dt.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

/// A position's unit direction and its density.
type Look = (DVec3, f64);

/// The angle from +Z is πr.
pub(super) fn angular(at: DVec2) -> Look {
    let r = at.length().min(1.0);
    let (sine, cosine) = (PI * r).sin_cos();
    let stretch = if r > 0.0 { sine / at.length() } else { PI };
    (DVec3::new(at.x * stretch, -at.y * stretch, cosine), PI * stretch)
}

pub(super) fn on_angular(direction: DVec3) -> DVec2 {
    let across = DVec2::new(direction.x, -direction.y);
    across.normalize_or(DVec2::X) * across.length().atan2(direction.z) / PI
}

/// A ray along +Z is reflected where the ball's normal is (s, -t, -√(1 - r²)).
pub(super) fn mirror_ball(at: DVec2) -> Look {
    let depth = (1.0 - at.length_squared()).max(0.0).sqrt();
    (DVec3::new(2.0 * depth * at.x, -2.0 * depth * at.y, 1.0 - 2.0 * depth * depth), 4.0)
}

pub(super) fn on_mirror_ball(direction: DVec3) -> DVec2 {
    let normal = (direction.normalize() - DVec3::Z).normalize_or(DVec3::X);
    DVec2::new(normal.x, -normal.y)
}

/// The octahedron |x| + |y| + |z| = 1 seen from +Y, with its lower half folded out to the corners.
pub(super) fn octahedral(at: DVec2) -> Look {
    let height = 1.0 - at.abs().element_sum();
    let across = if height < 0.0 { folded(at) } else { at };
    let (direction, length) = DVec3::new(across.x, height, across.y).normalize_and_length();
    (direction, length.powi(-3))
}

pub(super) fn on_octahedral(direction: DVec3) -> DVec2 {
    let across = direction.xz() / direction.abs().element_sum();
    if direction.y < 0.0 { folded(across) } else { across }
}

/// The reflection in the nearest edge of the diamond |s| + |t| = 1.
fn folded(at: DVec2) -> DVec2 {
    DVec2::new(1.0 - at.y.abs(), 1.0 - at.x.abs()).copysign(at)
}
